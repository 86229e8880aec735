//! What the page does with each thing that the engine says.

use crate::state::{Busy, Dialog, FormState, app};
use crate::{browser, clipboard, connection, device};
use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Event, Screen};
use wasm_bindgen::JsCast;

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

fn show(screen: Screen) {
    let app = app();
    let is_first = screen.settled && connection::note_started();
    if screen.settled && screen.handled >= connection::commands_sent() {
        app.waiting.set(false);
        app.has_edit_on_its_way.set(false);
        if !device::is_running() {
            app.busy.set(None);
        }
    }
    // The first screen after a restart leaves the page's own notice standing.
    let is_news = screen.notice != app.screen.read_untracked().notice
        && !(is_first && screen.notice.is_none());
    if !answer_form(&screen) && is_news {
        app.notice.set(screen.notice.clone());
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
        Event::Selected(selected) => app.selected.set(Some(selected)),
        Event::Found(None) => app.tell("No cell holds that text.", false),
        Event::Found(place) => app.found.set(place),
        Event::Profile(profile) => app.profile.set(Some(profile)),
        Event::Clusters { column, clusters } => app.open_dialog(Dialog::Clusters(column, clusters)),
        Event::Clipboard(None) => app.tell(
            "That is more than 2,000,000 cells. Download the table instead.",
            true,
        ),
        Event::Clipboard(Some(text)) => clipboard::copy(text),
        Event::Download { name } => browser::save(&name, &message.get(1).unchecked_into()),
        Event::OnDevice { prompt, constraint } => spawn_local(device::answer(prompt, constraint)),
        Event::Models { provider, models } => list_models(&provider, models),
        Event::SignedOut => app.google.set(None),
        Event::Committed => connection::tell_other_tabs(),
    }
}
