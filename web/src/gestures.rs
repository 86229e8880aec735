//! Keys, clicks, drops and pastes that concern the whole page.

use crate::browser;
use crate::commands::{attach, turn};
use crate::state::app;
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use protocol::Command;
use std::time::Duration;
use wasm_bindgen::JsCast;
use web_sys::Element;

/// The buttons that approve or discard.
const DECISIVE: &str = ".decision button:not([type=submit]), .send button, button.discards";
const FIELDS: &str = "input:not([type=checkbox], [type=radio], [type=file]), textarea";
/// A double tap does not always count its presses, so two presses this close are taken for one.
const DOUBLE_MILLISECONDS: f64 = 500.0;
const DOUBLE_PIXELS: i32 = 2;

fn closest(event: &web_sys::Event, selector: &str) -> Option<Element> {
    event
        .target()?
        .dyn_into::<Element>()
        .ok()?
        .closest(selector)
        .ok()?
}

fn is_within(event: &web_sys::Event, selector: &str) -> bool {
    closest(event, selector).is_some()
}

struct Press {
    click: ev::MouseEvent,
    /// Of the button, as it was then.
    label: Option<String>,
}

impl Press {
    fn is_second(&self, earlier: Option<&Press>) -> bool {
        let click = &self.click;
        let follows = |earlier: &Press| {
            earlier.label != self.label
                && click.time_stamp() - earlier.click.time_stamp() < DOUBLE_MILLISECONDS
                && (click.client_x() - earlier.click.client_x()).abs() <= DOUBLE_PIXELS
                && (click.client_y() - earlier.click.client_y()).abs() <= DOUBLE_PIXELS
        };
        // A click made with the keyboard counts 0.
        click.detail() > 1 || (click.detail() == 1 && earlier.is_some_and(follows))
    }
}

/// The first press can bring a new button under the pointer or the focus. The user has not yet seen
/// what it decides.
fn ignore_repeated_presses() {
    let earlier = StoredValue::new_local(None);
    let on_click = browser::listener(move |click: ev::MouseEvent| {
        let label = closest(&click, "button").and_then(|button| button.text_content());
        let press = Press { click, label };
        if is_within(&press.click, DECISIVE) && press.is_second(earlier.read_value().as_ref()) {
            press.click.prevent_default();
            press.click.stop_propagation();
        } else {
            earlier.set_value(Some(press));
        }
    });
    let on_key = browser::listener(|key: ev::KeyboardEvent| {
        if key.repeat() && matches!(&*key.key(), "Enter" | " ") && is_within(&key, "button") {
            key.prevent_default();
        }
    });
    // Presses with something else between them are two.
    window_event_listener(ev::change, move |_| earlier.set_value(None));
    let _ = window().add_event_listener_with_callback_and_bool("click", &on_click, true);
    let _ = window().add_event_listener_with_callback_and_bool("keydown", &on_key, true);
}

fn is_shortcut(event: &ev::KeyboardEvent) -> bool {
    (event.ctrl_key() || event.meta_key()) && !event.alt_key()
}

fn undo_or_redo(event: ev::KeyboardEvent) {
    if !is_shortcut(&event) {
        return;
    }
    // A field has an undo of its own. The grid's text area is a field only while a cell is being
    // typed in.
    let is_typing = is_within(&event, FIELDS) && !is_within(&event, ".editor:not(.editing)");
    let can_turn = !is_typing && !untrack(|| app().shows_dialog());
    let command = match &*event.key().to_lowercase() {
        "z" if can_turn && !event.shift_key() => Command::Undo,
        "z" | "y" if can_turn => Command::Redo,
        _ => return,
    };
    event.prevent_default();
    // Held down, it would run through every edit and on into the history.
    if !event.repeat() {
        turn(command);
    }
}

/// Ctrl+Enter. The button waits for any edit that is on its way, and so does the focus.
fn go_to_approve_on_request() {
    let is_requested = RwSignal::new(false);
    // Whatever the user does next must not have the focus taken from under it.
    window_event_listener(ev::pointerdown, move |_| is_requested.set(false));
    window_event_listener(ev::keydown, move |event| {
        let is_request = is_shortcut(&event) && event.key() == "Enter";
        if is_request {
            event.prevent_default();
        }
        is_requested.set(is_request);
    });
    Effect::new(move || {
        if is_requested.get() && !app().waiting.get() {
            // The button is drawn first.
            set_timeout(
                move || {
                    if is_requested.get_untracked() && !app().waiting.get_untracked() {
                        is_requested.set(false);
                        browser::focus_now(".stack:not([hidden]) > .decision button.primary");
                    }
                },
                Duration::ZERO,
            );
        }
    });
}

/// A range pasted anywhere but into a field becomes a table.
fn paste(event: ev::ClipboardEvent) {
    let text = event
        .clipboard_data()
        .and_then(|data| data.get_data("text/plain").ok())
        .unwrap_or_default();
    if !is_within(&event, "input, textarea") && text.trim().contains(['\t', '\n']) {
        attach(browser::text_file("Pasted.tsv", &text));
    }
}

pub fn listen() {
    ignore_repeated_presses();
    go_to_approve_on_request();
    window_event_listener(ev::keydown, undo_or_redo);
    window_event_listener(ev::paste, paste);
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, |event| {
        event.prevent_default();
        if let Some(files) = event.data_transfer().and_then(|data| data.files()) {
            attach(Array::from(&files));
        }
    });
    window_event_listener(ev::beforeunload, |event| {
        if app().has_unapproved_work() {
            event.prevent_default();
        }
    });
}
