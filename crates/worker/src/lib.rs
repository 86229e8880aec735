//! The browser's side of the engine's traits.
//!
//! Four workers are built from here. `engine` lives as long as the page. `files`, `script` and
//! `recalc` each do one job for it and are then terminated, as they are on Stop or when they stall.

pub mod blob;
pub mod helper;
pub mod host;
mod locks;
pub mod opfs;
pub mod parcel;
mod pool;
pub mod stream;

use futures::channel::mpsc;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Every message is a list: JSON first, then whatever travels beside it.
pub fn messages() -> mpsc::UnboundedReceiver<js_sys::Array> {
    let (sender, messages) = mpsc::unbounded();
    let listener = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        _ = sender.unbounded_send(event.data().unchecked_into())
    });
    scope().set_onmessage(Some(listener.into_js_value().unchecked_ref()));
    messages
}

pub fn json(value: &impl serde::Serialize) -> JsValue {
    serde_json::to_string(value).unwrap_or_default().into()
}

pub fn from_json<T: serde::de::DeserializeOwned>(message: &js_sys::Array) -> Option<T> {
    serde_json::from_str(&message.get(0).as_string()?).ok()
}

pub fn describe(error: &JsValue) -> String {
    js_sys::Reflect::get(error, &"message".into())
        .ok()
        .and_then(|message| message.as_string())
        .unwrap_or("an unknown error".into())
}

pub async fn sleep(milliseconds: u32) {
    let timer = js_sys::Promise::new(&mut |wake, _| {
        _ = scope()
            .set_timeout_with_callback_and_timeout_and_arguments_0(&wake, milliseconds as i32)
    });
    let _ = wasm_bindgen_futures::JsFuture::from(timer).await;
}

/// Grows wasm's memory once. The allocator would do it in a thousand slow steps.
pub fn make_room(bytes: usize) {
    let mut room = Vec::<u8>::new();
    let _ = room.try_reserve(bytes);
    std::hint::black_box(room);
}

/// For a table about to be read.
pub fn make_room_for(file: &web_sys::Blob) {
    make_room((file.size() as u64).min(origin::limits::FILE_BYTES.max) as usize);
}
