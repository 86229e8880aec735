//! The long-lived worker that holds the workspace.

use engine::{Attached, Engine};
use futures::StreamExt;
use js_sys::Array;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use worker::host::{Browser, random};
use worker::opfs::{BrowserStore, Opfs};

fn main() {
    let mut messages = worker::messages();
    spawn_local(async move {
        let store = Opfs::open(random()).await.map_or_else(
            || BrowserStore::Memory(Default::default()),
            BrowserStore::Opfs,
        );
        let durable = matches!(store, BrowserStore::Opfs(_));
        let engine = Rc::new(Engine::new(Browser::default(), store, durable));
        while let Some(message) = messages.next().await {
            let text = |index| message.get(index).as_string().unwrap_or_default();
            // A command comes with its files and key. Anything else is a helper's name, script and
            // module.
            let Some(command) = worker::from_json(&message) else {
                engine.host().equip(&text(0), text(1), message.get(2));
                continue;
            };
            let files = Array::from(&message.get(1))
                .into_iter()
                .filter_map(|file| file.dyn_into::<web_sys::File>().ok());
            let files = files
                .map(|file| Attached {
                    name: file.name(),
                    file: file.into(),
                })
                .collect();
            let engine = engine.clone();
            let key = planner::Key::new(&text(2));
            spawn_local(async move { engine.handle(command, files, key).await });
        }
    });
}
