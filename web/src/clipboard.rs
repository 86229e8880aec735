//! Copying, and pasting what has been copied but has not reached the clipboard yet.

use crate::browser::{call, property};
use crate::connection;
use crate::state::app;
use leptos::prelude::*;
use protocol::EditCommand;
use std::cell::Cell;

thread_local!(static WRITES_UNDER_WAY: Cell<u32> = const { Cell::new(0) });

pub fn copy(text: String) {
    app().copied.set(text.clone());
    WRITES_UNDER_WAY.set(WRITES_UNDER_WAY.get() + 1);
    leptos::task::spawn_local(async move {
        let clipboard = property(&window().navigator(), "clipboard");
        let written = call(&clipboard, "writeText", &[text.into()]).await;
        WRITES_UNDER_WAY.set(WRITES_UNDER_WAY.get() - 1);
        match written {
            Ok(_) => app().tell("Copied.", false),
            Err(_) => app().tell(
                "The browser did not allow copying. Allow the clipboard for this site, and try \
                 again.",
                true,
            ),
        }
    });
}

/// What a paste means: the last thing copied, wherever that has got to.
pub fn paste(on_clipboard: String) -> EditCommand {
    if app().screen.read_untracked().handled < connection::last_copy_sent() {
        EditCommand::PasteLastCopy
    } else if WRITES_UNDER_WAY.get() > 0 {
        EditCommand::Paste(app().copied.get_untracked())
    } else {
        EditCommand::Paste(on_clipboard)
    }
}
