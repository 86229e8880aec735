//! Selecting with the mouse.

use super::{Place, Sheet, editor, opening};
use leptos::ev;
use leptos::prelude::*;
use std::cell::Cell;
use std::rc::Rc;

pub fn until_release(moving: WindowListenerHandle) {
    let handles = Rc::new(Cell::new(Vec::new()));
    let own = handles.clone();
    let releasing = window_event_listener(ev::pointerup, move |_| {
        // A listener cannot be dropped while it runs.
        let handles: Vec<WindowListenerHandle> = own.take();
        queue_microtask(move || handles.into_iter().for_each(WindowListenerHandle::remove));
    });
    handles.set(vec![moving, releasing]);
}

pub fn press(sheet: Sheet, event: &ev::MouseEvent) {
    let Some((place, on_numbers)) = sheet
        .view
        .place_at(event, false)
        .filter(|_| event.button() == 0)
    else {
        return;
    };
    event.prevent_default();
    // The first press may have ended an edit and moved the columns. The second is meant for the same cell.
    if event.detail() > 1 && !event.shift_key() {
        return;
    }
    editor::commit(sheet);
    sheet.run_start.set_value(None);
    sheet.focus();
    sheet.point_at(
        if on_numbers { (place.0, 0) } else { place },
        event.shift_key(),
    );
    let whole_row = move |(line, _): Place| sheet.select((line, u32::MAX), true);
    if on_numbers {
        whole_row(place);
    }
    until_release(window_event_listener(
        ev::pointermove,
        move |event| match sheet.view.place_at(&event, true) {
            Some((place, _)) if on_numbers => whole_row(place),
            Some((place, _)) => sheet.go_to(place, true),
            None => {}
        },
    ));
}

pub fn double_click(sheet: Sheet, event: &ev::MouseEvent) {
    if sheet.view.place_at(event, false).is_some() {
        opening::amend(sheet);
    }
}
