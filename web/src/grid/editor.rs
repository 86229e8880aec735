//! Typing and pasting into a cell.
//!
//! Focus rests in a text area over the active cell, unseen until something is typed. That is what
//! lets an input method start composing at the first key.

use super::Sheet;
use super::opening::{self, Amending};
use crate::clipboard;
use crate::state::app;
use leptos::ev;
use leptos::prelude::*;
use protocol::{Amended, Area, EditCommand};

/// Closes the editor, and returns what was in it.
pub fn cancel(sheet: Sheet) -> Option<String> {
    sheet.amending.set(Amending::No);
    let editor = sheet
        .editor
        .get_untracked()
        .filter(|_| sheet.is_editing.get_untracked())?;
    let text = editor.value();
    sheet.is_editing.set(false);
    editor.set_value("");
    Some(text)
}

pub fn commit(sheet: Sheet) {
    let keystrokes = opening::waiting_keystrokes(sheet);
    let Some(text) = cancel(sheet) else { return };
    match keystrokes {
        Some(keystrokes) if keystrokes.is_empty() => {}
        Some(keystrokes) => {
            expect_row(sheet, &Amended::new("", &keystrokes).text());
            sheet.edit(EditCommand::Amend(keystrokes));
        }
        None if is_unchanged(sheet, &text) => {}
        None => {
            expect_row(sheet, &text);
            sheet.edit(EditCommand::Type(text));
        }
    }
}

fn is_unchanged(sheet: Sheet, text: &str) -> bool {
    untrack(|| sheet.settled_selection()).is_some_and(|selected| selected.entry == text)
}

fn expect_row(sheet: Sheet, text: &str) {
    if !text.is_empty() {
        sheet.expect_lines(sheet.active().0 + 1);
    }
}

fn paste(sheet: Sheet, on_clipboard: String) {
    let command = clipboard::paste(on_clipboard);
    let height = match &command {
        // A line break inside a cell makes this too many, which is the safe side.
        EditCommand::Paste(text) => text.lines().count() as u32,
        _ => sheet.lines_copied.get_value(),
    };
    let first_line = sheet.cursor.get_untracked().area().lines.start;
    sheet.expect_lines(first_line.saturating_add(height));
    sheet.edit(command);
}

pub fn insert_line_break(sheet: Sheet) {
    let Some(editor) = sheet.editor.get_untracked() else {
        return;
    };
    let start = editor.selection_start().ok().flatten().unwrap_or(0);
    let end = editor.selection_end().ok().flatten().unwrap_or(0);
    let _ = editor.set_range_text_with_start_and_end_and_mode("\n", start, end, "end");
}

fn position(sheet: Sheet) -> String {
    let (line, column) = sheet.cursor.get().active;
    let visible = sheet.view.visible.read();
    // The line after the visible ones may be the one for a new row.
    if (visible.lines.start..=visible.lines.end).contains(&line)
        && visible.columns.contains(&column)
    {
        sheet.view.rectangle(&Area {
            lines: line..line + 1,
            columns: column..column + 1,
        })
    } else {
        // Out of view, it waits in the corner, where focusing it scrolls nothing.
        "left:0;top:0".to_owned()
    }
}

fn label(sheet: Sheet) -> String {
    let (line, column) = sheet.cursor.get().active;
    let grid = sheet.grid.read();
    let name = grid
        .columns
        .get(column as usize)
        .map_or("", |column| &column.name);
    let text: String = app()
        .selected
        .read()
        .iter()
        .flat_map(|selected| selected.text.chars())
        .take(200)
        .collect();
    format!("Cell: {name}, line {}. {text}", line + 1)
}

pub fn editor(sheet: Sheet) -> impl IntoView {
    opening::fill_when_text_arrives(sheet);
    let on_paste = move |event: ev::ClipboardEvent| {
        let text = event
            .clipboard_data()
            .and_then(|data| data.get_data("text/plain").ok());
        if let Some(text) = text.filter(|_| !sheet.is_editing.get_untracked()) {
            event.prevent_default();
            paste(sheet, text);
        }
    };
    let begin = move |_| {
        if !sheet.is_editing.get_untracked() {
            sheet.is_editing.set(true);
            sheet.select(sheet.active(), false);
            sheet.view.reveal(sheet.active());
        }
    };
    let leave = move |_| {
        // The grid itself may be going.
        if sheet.is_editing.try_get_untracked().is_some() {
            commit(sheet);
        }
    };
    view! {
        <textarea
            class="editor"
            class:editing=sheet.is_editing
            tabindex="-1"
            spellcheck="false"
            node_ref=sheet.editor
            aria-label=move || label(sheet)
            style=move || position(sheet)
            readonly=move || !sheet.grid.read().editable
            on:input=begin
            on:paste=on_paste
            on:blur=leave
        ></textarea>
    }
}
