//! Starts helper workers, and ends each when its job is done, dropped or stalled.

use crate::parcel::{Delivery, Received, TableChannel};
use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::{Either, select};
use js_sys::Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker};

pub enum Lost {
    Stalled,
    Crashed,
}

/// The page supplies the compiled module and a `blob:` script, from which a worker inherits the
/// page's CSP.
#[derive(Default)]
pub struct Pool {
    /// A module of null says that it could not be loaded.
    kit: RefCell<Option<(String, JsValue)>>,
    spare: RefCell<Option<Helper>>,
    finished: RefCell<Option<Helper>>,
}

struct Helper {
    worker: Worker,
    /// `None` says that it crashed.
    messages: mpsc::UnboundedReceiver<Option<Array>>,
    _listener: Closure<dyn FnMut(Event)>,
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Pool {
    pub fn equip(&self, script: String, module: JsValue) {
        self.kit.replace(Some((script, module)));
        self.spare.replace(self.start());
    }

    /// Returns whether the page must supply a kit. If it could not last time, it gets another try.
    pub fn ask_for_kit(&self) -> bool {
        let mut kit = self.kit.borrow_mut();
        kit.take_if(|(_, module)| module.is_null());
        kit.is_none()
    }

    fn start(&self) -> Option<Helper> {
        let kit = self.kit.borrow();
        let (script, module) = kit.as_ref().filter(|(_, module)| !module.is_null())?;
        let worker = Worker::new(script).ok()?;
        let (sender, messages) = mpsc::unbounded();
        let listener = Closure::<dyn FnMut(Event)>::new(move |event: Event| {
            // Otherwise a helper's crash would count as this worker's.
            event.prevent_default();
            let _ = sender.unbounded_send(
                event
                    .dyn_ref::<MessageEvent>()
                    .map(|message| message.data().unchecked_into()),
            );
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        worker.post_message(module).ok()?;
        Some(Helper {
            worker,
            messages,
            _listener: listener,
        })
    }

    pub async fn run<Job: Serialize, Outcome: DeserializeOwned>(
        &self,
        job: Delivery<Job>,
        patience_seconds: u32,
        progress: impl Fn(f32),
    ) -> Result<Delivery<Outcome>, Lost> {
        while self.kit.borrow().is_none() {
            crate::sleep(10).await;
        }
        let mut helper = self
            .spare
            .take()
            .or_else(|| self.start())
            .ok_or(Lost::Crashed)?;
        let mut channel = TableChannel::new(|message, buffers| {
            _ = helper.worker.post_message_with_transfer(message, buffers)
        });
        channel.send(job);
        let mut quiet_seconds = 0;
        let outcome = loop {
            // Counted in ticks, so that a laptop's sleep, or this worker being busy, is not taken
            // for a stall.
            match select(helper.messages.next(), std::pin::pin!(crate::sleep(1_000))).await {
                Either::Left((message, _)) => {
                    quiet_seconds = 0;
                    match message.flatten().and_then(|message| channel.take(&message)) {
                        Some(Received::Progress(done)) => progress(done),
                        Some(Received::More) => {}
                        Some(Received::Whole(outcome)) => break outcome,
                        None => return Err(Lost::Crashed),
                    }
                }
                Either::Right(_) if quiet_seconds + 1 == patience_seconds => {
                    return Err(Lost::Stalled);
                }
                Either::Right(_) => quiet_seconds += 1,
            }
        };
        self.finished.replace(Some(helper));
        Ok(outcome)
    }

    /// Ends the worker that has done its job, and has another waiting for the next.
    pub fn restock(&self) {
        self.finished.take();
        let mut spare = self.spare.borrow_mut();
        if spare.is_none() {
            *spare = self.start();
        }
    }
}
