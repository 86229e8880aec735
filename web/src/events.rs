//! What the page does with each thing that the engine says.

use crate::state::{Busy, Dialog, FormState, app};
use crate::{browser, clipboard, connection, device};
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Event, Notice, Screen};
use std::cell::RefCell;
use wasm_bindgen::JsCast;

thread_local! {
    /// The engine's latest notice, and how many commands had been sent when it came.
    static LAST_NOTICE: RefCell<(Option<Notice>, u32)> = RefCell::default();
}

/// Closes the form that this screen answers, or brings it back. Returns whether the form took the
/// notice.
fn answer_form(screen: &Screen) -> bool {
    let FormState::Submitted(number) = app().form.get_untracked() else {
        return false;
    };
    if screen.handled < number {
        return false;
    }
    let error = screen.notice.as_ref().filter(|notice| notice.is_error);
    match error {
        Some(notice) => app().form.set(FormState::Refused(notice.text.clone())),
        None => app().close_dialog(),
    }
    error.is_some()
}

/// The engine's notice lasts until its next command. An error outlasts the commands that were sent
/// before it could be seen, or a key pressed ahead would hide the refusal of the one before.
fn show_notice(screen: &Screen) {
    let app = app();
    let is_news = app.screen.with_untracked(|earlier| {
        screen.notice != earlier.notice || screen.notice_turn != earlier.notice_turn
    });
    let shown = app.notice.get_untracked();
    let (told, sent_by_then) = LAST_NOTICE.with_borrow(Clone::clone);
    match &screen.notice {
        Some(notice) if is_news => {
            app.notice.set(Some(notice.clone()));
            LAST_NOTICE.set((Some(notice.clone()), connection::commands_sent()));
        }
        // What the page itself has said is not the engine's to take away.
        None if shown == told => {
            let is_error = told.is_some_and(|notice| notice.is_error);
            if !is_error || screen.handled > sent_by_then {
                app.notice.set(None);
            }
        }
        _ => {}
    }
}

fn show(screen: Screen) {
    let app = app();
    clipboard::give_up_through(screen.handled);
    if screen.settled {
        connection::note_started();
    }
    if screen.settled && screen.handled >= connection::commands_sent() {
        app.waiting.set(false);
        app.has_edit_on_its_way.set(false);
        if !device::is_running() {
            app.busy.set(None);
        }
    }
    if !answer_form(&screen) {
        show_notice(&screen);
    }
    app.screen.set(screen);
}

fn list_models(provider: &str, models: Vec<String>) {
    app().tell(
        format!(
            "Found {}. Pick one under Model.",
            protocol::counted(models.len(), "model")
        ),
        false,
    );
    if let Some(own) = app()
        .catalogue
        .write()
        .providers
        .iter_mut()
        .find(|own| own.id == provider)
    {
        own.models = models;
    }
}

pub fn receive(message: &Array) {
    let Some(event) = message
        .get(0)
        .as_string()
        .and_then(|json| serde_json::from_str(&json).ok())
    else {
        return;
    };
    let app = app();
    match event {
        Event::Catalogue(catalogue) => app.catalogue.set(catalogue),
        Event::Screen(screen) => show(*screen),
        Event::FirstRows(grid) => app.screen.update(|screen| {
            screen.grid = Some(grid);
            screen.page = None;
        }),
        Event::Busy { label, stoppable } => app.busy.set(Some(Busy {
            label,
            stoppable,
            done: None,
        })),
        Event::Progress(done) => {
            if let Some(busy) = app.busy.write().as_mut() {
                busy.done = Some(done);
            }
        }
        Event::Stopping => connection::cancel_stop_timer(),
        Event::Checkpoint(checkpoint) => connection::keep_checkpoint(checkpoint),
        Event::Replayable(changes) => app.open_dialog(Dialog::Recipe(changes)),
        Event::Window(window) => app.window.set(window),
        Event::NeedsCalculator => connection::load_calculator(),
        Event::Selected(selected) => app.selected.set(Some(selected)),
        Event::Found(None) => app.tell("No cell holds that text.", false),
        Event::Found(place) => app.found.set(place),
        Event::Profile(profile) => app.profile.set(Some(profile)),
        Event::Clusters { column, clusters } => app.open_dialog(Dialog::Clusters(column, clusters)),
        Event::Clipboard(None) => app.tell(
            "That is more than 2,000,000 cells. Download the table instead.",
            true,
        ),
        Event::Clipboard(Some(text)) => clipboard::deliver(text),
        Event::Download { name } => browser::save(&name, &message.get(1).unchecked_into()),
        Event::OnDevice { prompt, constraint } => spawn_local(device::answer(prompt, constraint)),
        Event::Models { provider, models } => list_models(&provider, models),
        Event::SignedOut => app.google.set(None),
        Event::Forgotten => app.forget_cells(),
        Event::Committed => {
            connection::tell_other_tabs();
            browser::ask_to_keep_storage();
        }
    }
}
