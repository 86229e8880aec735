//! Copying, and pasting what has been copied but has not reached the clipboard yet.
//!
//! Safari allows a write only during a click or a key press, and the text comes from the engine
//! later. So the write begins at once, with a promise of the text.

use crate::browser::{call, property};
use crate::connection;
use crate::state::app;
use js_sys::{Array, Function, Object, Promise, Reflect};
use leptos::prelude::*;
use protocol::EditCommand;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag};

const PLAIN: &str = "text/plain";

/// A write that waits for the engine to answer a command.
struct Promised {
    command: u32,
    write: u32,
    keep: Function,
    give_up: Function,
}

#[derive(Default)]
struct Writes {
    promised: Vec<Promised>,
    begun: u32,
    /// The last write that has its text and has not ended.
    under_way: Option<(u32, String)>,
}

thread_local!(static WRITES: RefCell<Writes> = RefCell::default());

/// Calls one of the clipboard's methods before it returns. Returns the number of the write.
fn begin(method: &str, argument: JsValue) -> u32 {
    let written = call(
        &property(&window().navigator(), "clipboard"),
        method,
        &[argument],
    );
    let number = WRITES.with_borrow_mut(|writes| {
        writes.begun += 1;
        writes.begun
    });
    leptos::task::spawn_local(async move { report(number, written.await.is_ok()) });
    number
}

fn report(number: u32, is_written: bool) {
    let text = WRITES.with_borrow_mut(|writes| {
        // A write that was refused before it had its text is tried again once that comes.
        writes.promised.retain(|own| own.write != number);
        writes.under_way.take_if(|(own, _)| *own == number)
    });
    match text {
        Some(_) if is_written => app().tell("Copied.", false),
        Some(_) => app().tell(
            "The browser did not allow copying. Allow the clipboard for this site, and try again.",
            true,
        ),
        None => {}
    }
}

/// Begins to copy the text that the command just sent will give.
pub fn promise() {
    let Ok(item_class) = property(&window(), "ClipboardItem").dyn_into::<Function>() else {
        return;
    };
    let mut settlers = None;
    let text = Promise::new(&mut |keep, give_up| settlers = Some((keep, give_up)));
    let types = Object::new();
    let _ = Reflect::set(&types, &PLAIN.into(), &text);
    let (Some((keep, give_up)), Ok(item)) = (
        settlers,
        Reflect::construct(&item_class, &Array::of1(&types)),
    ) else {
        return;
    };
    let promised = Promised {
        command: connection::commands_sent(),
        write: begin("write", Array::of1(&item).into()),
        keep,
        give_up,
    };
    WRITES.with_borrow_mut(|writes| writes.promised.push(promised));
}

/// Copies what the engine has given for the command that it is handling.
pub fn deliver(text: String) {
    let command = app().screen.read_untracked().handled + 1;
    let promised = WRITES.with_borrow_mut(|writes| {
        let place = writes
            .promised
            .iter()
            .position(|own| own.command == command)?;
        Some(writes.promised.remove(place))
    });
    let options = BlobPropertyBag::new();
    options.set_type(PLAIN);
    let blob =
        Blob::new_with_str_sequence_and_options(&Array::of1(&text.as_str().into()), &options);
    let (Some(promised), Ok(blob)) = (promised, blob) else {
        return copy(text);
    };
    WRITES.with_borrow_mut(|writes| writes.under_way = Some((promised.write, text)));
    let _ = promised.keep.call1(&JsValue::NULL, &blob);
}

/// Ends the writes whose commands, up to this number, gave no text.
pub fn give_up_through(command: u32) {
    let unkept: Vec<Promised> = WRITES.with_borrow_mut(|writes| {
        writes
            .promised
            .extract_if(.., |own| own.command <= command)
            .collect()
    });
    for promised in unkept {
        let _ = promised.give_up.call0(&JsValue::NULL);
    }
}

pub fn copy(text: String) {
    let number = begin("writeText", text.as_str().into());
    WRITES.with_borrow_mut(|writes| writes.under_way = Some((number, text)));
}

/// What a paste means: the last thing copied, wherever that has got to.
pub fn paste(on_clipboard: String) -> EditCommand {
    if app().screen.read_untracked().handled < connection::last_copy_sent() {
        return EditCommand::PasteLastCopy;
    }
    let under_way = WRITES.with_borrow(|writes| writes.under_way.clone());
    EditCommand::Paste(under_way.map_or(on_clipboard, |(_, text)| text))
}
