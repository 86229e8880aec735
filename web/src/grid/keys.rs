//! The grid's keys, which are a spreadsheet's.

use super::opening::{self, Amending};
use super::{Place, Sheet, editor};
use crate::browser::focus_now;
use crate::commands::send;
use crate::state::app;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use protocol::{Command, EditCommand};
use std::cell::Cell;

thread_local! {
    /// Tab is on its way out of the grid, so focus is not handed back to the text area.
    static LEAVING: Cell<bool> = const { Cell::new(false) };
}

struct Press {
    key: String,
    control: bool,
    shift: bool,
    alt: bool,
}

pub fn take_focus(sheet: Sheet) {
    if !LEAVING.take() {
        sheet.focus();
    }
}

/// Where a key moves to, from a place.
fn target(sheet: Sheet, press: &Press, (line, column): Place) -> Option<Place> {
    let page = sheet.view.page_lines();
    let last_line = sheet.last_line();
    Some(match (&*press.key, press.control) {
        ("ArrowUp", true) => (0, column),
        ("ArrowDown", true) => (last_line, column),
        ("ArrowLeft", true) | ("Home", false) => (line, 0),
        ("ArrowRight", true) | ("End", false) => (line, sheet.last_column()),
        ("Home", true) => (0, 0),
        ("End", true) => (last_line, sheet.last_column()),
        ("PageUp", _) => (line.saturating_sub(page), column),
        ("PageDown", _) => ((line + page).min(last_line), column),
        ("ArrowUp", _) => (line.saturating_sub(1), column),
        ("Enter", false) if press.shift => (line.saturating_sub(1), column),
        ("ArrowDown" | "Enter", false) => (line + 1, column),
        // Staying in the cell would let the next value overwrite the one that was just typed.
        ("Tab", _) if press.shift && column == 0 && line > 0 => (line - 1, sheet.last_column()),
        ("Tab", _) if !press.shift && column == sheet.last_column() => (line + 1, 0),
        ("ArrowLeft", _) => (line, column.saturating_sub(1)),
        ("Tab", _) if press.shift => (line, column.saturating_sub(1)),
        ("ArrowRight" | "Tab", _) => (line, column + 1),
        _ => return None,
    })
}

/// As in Excel, Tab goes on along a row that is being typed, and Enter then starts the next.
fn move_cursor(sheet: Sheet, press: &Press) -> bool {
    let cursor = sheet.cursor.get_untracked();
    let run_start = sheet.run_start.get_value();
    let extend = press.shift && !matches!(&*press.key, "Enter" | "Tab");
    let from = match run_start {
        Some(column) if press.key == "Enter" => (cursor.active.0, column),
        _ if extend => cursor.corner,
        _ => cursor.active,
    };
    let Some(place) = target(sheet, press, from) else {
        return false;
    };
    sheet
        .run_start
        .set_value((press.key == "Tab").then(|| run_start.unwrap_or(cursor.active.1)));
    sheet.go_to(place, extend);
    true
}

/// These return whether the key was used.
fn while_typing(sheet: Sheet, press: &Press) -> bool {
    let is_amending = sheet.amending.get_untracked() != Amending::No;
    match &*press.key {
        "Escape" => {
            editor::cancel(sheet);
            sheet.run_start.set_value(None);
        }
        "F2" => opening::amend(sheet),
        "Enter" if press.alt => editor::insert_line_break(sheet),
        "c" | "C" | "x" | "X" if press.control && opening::waiting_keystrokes(sheet).is_some() => {
            app().tell(
                "The cell was still opening, so nothing was copied or cut. Try again.",
                true,
            );
        }
        "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" if is_amending => return false,
        "ArrowLeft" | "ArrowRight" if press.shift || press.control => return false,
        "Enter" | "Tab" | "ArrowUp" | "ArrowDown" | "ArrowLeft" | "ArrowRight" => {
            editor::commit(sheet);
            move_cursor(sheet, press);
        }
        _ => return false,
    }
    true
}

fn select_between(sheet: Sheet, active: Place, corner: Place) {
    sheet.select(active, false);
    sheet.select(corner, true);
}

fn note_copied_height(sheet: Sheet) {
    let height = sheet.cursor.get_untracked().area().lines.len();
    sheet.lines_copied.set_value(height as u32);
}

fn while_selecting(sheet: Sheet, press: &Press) -> bool {
    let (line, column) = sheet.active();
    let is_in_run = sheet.run_start.get_value().is_some() && !press.shift;
    match (&*press.key, press.control) {
        ("Tab", _) if !is_in_run => {
            LEAVING.set(true);
            focus_now(".grid");
            return false;
        }
        ("Escape", _) => {
            editor::cancel(sheet);
            sheet.run_start.set_value(None);
        }
        ("ArrowDown", _) if press.alt => {
            sheet.menu.set(
                sheet
                    .grid
                    .read_untracked()
                    .columns
                    .get(column as usize)
                    .map(|column| column.id),
            );
        }
        ("F2", _) => opening::amend(sheet),
        ("Delete" | "Backspace", _) => sheet.edit(EditCommand::Clear),
        ("a" | "A", true) => select_between(sheet, (0, 0), (u32::MAX, u32::MAX)),
        (" ", true) => select_between(sheet, (0, column), (u32::MAX, column)),
        (" ", false) if press.shift => select_between(sheet, (line, 0), (line, u32::MAX)),
        ("c" | "C", true) => {
            note_copied_height(sheet);
            send(Command::Copy(sheet.cursor.get_untracked()));
        }
        ("x" | "X", true) => {
            note_copied_height(sheet);
            sheet.edit(EditCommand::Cut);
        }
        ("f" | "F", true) => focus_now("#find"),
        _ if move_cursor(sheet, press) => _ = editor::cancel(sheet),
        (key, false) if key.chars().count() == 1 && !sheet.grid.read_untracked().editable => {
            super::refuse_edit();
        }
        _ => return false,
    }
    true
}

pub fn key(sheet: Sheet, event: &KeyboardEvent) {
    // Safari ends a composition before it reports the key that ended it.
    if event.is_composing() || event.key_code() == 229 {
        return;
    }
    let press = Press {
        key: event.key(),
        control: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
        alt: event.alt_key(),
    };
    let is_typing = sheet.is_editing.get_untracked();
    let is_used = if is_typing {
        opening::keep_for_later(sheet, event) || while_typing(sheet, &press)
    } else {
        while_selecting(sheet, &press)
    };
    if is_used {
        event.prevent_default();
    }
}
