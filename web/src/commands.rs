//! The ways in which the page tells the engine what the user wants.

use crate::state::{FormState, app};
use crate::{browser, connection};
use js_sys::Array;
use leptos::prelude::*;
use protocol::{AskCommand, Command, Query};

pub fn send_with(command: Command, files: Array, key: &str) {
    let is_in_background = matches!(
        command,
        Command::Query(_)
            | Command::Stop
            | Command::Refresh
            | Command::Ask(AskCommand::Compose { .. })
    );
    let has_brief_notice = app()
        .notice
        .read_untracked()
        .as_ref()
        .is_some_and(|notice| !notice.is_error);
    if has_brief_notice && !is_in_background {
        app().notice.set(None);
    }
    connection::post_command(&command, &files, key);
}

pub fn send(command: Command) {
    send_with(command, Array::new(), "");
}

pub fn query(query: Query) {
    send(Command::Query(query));
}

/// Sends a command that would drop unapproved work, after asking.
pub fn go(command: Command) {
    if app().may_leave() {
        app().close_dialog();
        send(command);
    }
}

/// Sends a form's command. The form comes back as it was filled in if the engine refuses.
pub fn submit(command: Command) {
    send(command);
    app()
        .form
        .set(FormState::Submitted(connection::commands_sent()));
}

/// As `submit`, for a command that would drop unapproved work.
pub fn submit_and_go(command: Command) {
    if app().may_leave() {
        submit(command);
    }
}

/// Undo or Redo. Within a plan they lose nothing, so there is nothing to ask.
pub fn turn(command: Command) {
    let is_planning = app().screen.read_untracked().plan().is_some();
    // An edit that is still on its way may be about to begin a plan.
    if is_planning || app().has_edit_on_its_way.get_untracked() {
        app().close_dialog();
        send(command);
    } else {
        go(command);
    }
}

pub fn discard() {
    let has_handwork = app()
        .screen
        .read_untracked()
        .plan()
        .is_some_and(|plan| plan.has_handwork);
    if !(has_handwork || app().has_edit_on_its_way.get_untracked())
        || browser::confirm(
            "Discard the changes that you made by hand? They cannot be brought back.",
        )
    {
        send(Command::Discard);
    }
}

pub fn attach(files: Array) {
    let is_asked_for = app()
        .screen
        .read_untracked()
        .download()
        .is_some_and(|download| download.needs_original);
    if files.length() > 0 && (is_asked_for || app().may_leave()) {
        app().close_dialog();
        send_with(Command::Attach, files, "");
    }
}
