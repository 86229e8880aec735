//! Opening a cell with its own text in it.
//!
//! The text comes from the engine, which may be busy. The cell counts as open at once, and keys
//! that are pressed meanwhile are kept until there is a text to apply them to.

use super::Sheet;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use protocol::{Amended, Keystroke, Reach, TextUnit};

#[derive(Clone, Default, PartialEq)]
pub enum Amending {
    #[default]
    No,
    AwaitingText(Vec<Keystroke>),
    Yes,
}

pub fn amend(sheet: Sheet) {
    if !sheet.grid.read_untracked().editable || sheet.amending.get_untracked() != Amending::No {
        return;
    }
    if sheet.is_editing.get_untracked() {
        sheet.amending.set(Amending::Yes);
    } else {
        sheet.amending.set(Amending::AwaitingText(Vec::new()));
        sheet.is_editing.set(true);
        sheet.view.reveal(sheet.active());
    }
}

/// The keys that await the cell's text, ending with what has been typed since the last of them.
pub fn waiting_keystrokes(sheet: Sheet) -> Option<Vec<Keystroke>> {
    let Amending::AwaitingText(mut keystrokes) = sheet.amending.get_untracked() else {
        return None;
    };
    let typed = sheet.editor.get_untracked()?.value();
    if !typed.is_empty() {
        keystrokes.push(Keystroke::Insert(typed));
    }
    Some(keystrokes)
}

/// `None` for a key that needs no text to act on, such as a letter.
fn keystroke_of(event: &KeyboardEvent) -> Option<Keystroke> {
    let key = event.key();
    let is_command = event.ctrl_key() || event.meta_key();
    let unit = match &*key {
        "a" | "A" if is_command && !event.alt_key() => return Some(Keystroke::SelectAll),
        "Home" | "End" | "ArrowUp" | "ArrowDown" if is_command => TextUnit::Everything,
        "ArrowUp" | "ArrowDown" => TextUnit::Row,
        "Home" | "End" => TextUnit::Line,
        "ArrowLeft" | "ArrowRight" | "Backspace" | "Delete" => match event.meta_key() {
            true => TextUnit::Line,
            false if event.ctrl_key() || event.alt_key() => TextUnit::Word,
            false => TextUnit::Character,
        },
        _ => return None,
    };
    let backwards = matches!(&*key, "Home" | "ArrowUp" | "ArrowLeft" | "Backspace");
    let reach = Reach { unit, backwards };
    Some(match &*key {
        "Backspace" | "Delete" => Keystroke::Erase(reach),
        _ if event.shift_key() => Keystroke::Select(reach),
        _ => Keystroke::Move(reach),
    })
}

/// Returns whether the key has to wait for the cell's text.
pub fn keep_for_later(sheet: Sheet, event: &KeyboardEvent) -> bool {
    let (Some(keystroke), Some(mut keystrokes), Some(editor)) = (
        keystroke_of(event),
        waiting_keystrokes(sheet),
        sheet.editor.get_untracked(),
    ) else {
        return false;
    };
    keystrokes.push(keystroke);
    editor.set_value("");
    sheet.amending.set(Amending::AwaitingText(keystrokes));
    true
}

pub fn fill_when_text_arrives(sheet: Sheet) {
    Effect::new(move || {
        sheet.amending.track();
        if let Some(keystrokes) = waiting_keystrokes(sheet)
            && let Some(selected) = sheet.settled_selection()
            && let Some(editor) = sheet.editor.get_untracked()
        {
            let amended = Amended::new(&selected.entry, &keystrokes);
            let (anchor, caret) = amended.anchor_and_caret();
            let direction = if caret < anchor {
                "backward"
            } else {
                "forward"
            };
            editor.set_value(&amended.text());
            let _ = editor.set_selection_range_with_direction(
                anchor.min(caret),
                anchor.max(caret),
                direction,
            );
            sheet.amending.set(Amending::Yes);
        }
    });
}
