//! The inside of a worker that does one job.

use crate::parcel::{Delivery, Message, Received, TableChannel};
use engine::jobs::{JobError, ReadJob, WriteJob};
use futures::StreamExt;
use futures::channel::mpsc;
use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::cell::Cell;

const REPORT_MILLISECONDS: f64 = 100.0;

#[derive(Serialize, Deserialize)]
pub enum FileJob {
    Read(Box<ReadJob>),
    Write(WriteJob),
    Hash,
}

#[derive(Serialize, Deserialize)]
pub enum FileOutcome {
    Read(formats::Book),
    Written(Vec<String>),
    Hashed(ledger::Digest),
    Failed(JobError),
}

/// Tells the engine how far the job is, which also shows that it has not stalled.
pub fn report(done: f32) {
    thread_local!(static LAST: Cell<f64> = const { Cell::new(0.0) });
    let now = js_sys::Date::now();
    if now - LAST.get() >= REPORT_MILLISECONDS {
        LAST.set(now);
        let _ =
            crate::scope().post_message(&Array::of1(&crate::json(&Message::<()>::Progress(done))));
    }
}

/// The way to the engine.
pub struct EngineLink {
    pub channel: TableChannel<fn(&Array, &Array)>,
    messages: mpsc::UnboundedReceiver<Array>,
}

impl EngineLink {
    /// Waits until all that was given to the channel has gone.
    pub async fn catch_up(&mut self) {
        while self.channel.is_waiting_for_buffers() {
            self.receive::<()>().await;
        }
    }

    async fn receive<Job: DeserializeOwned>(&mut self) -> Received<Job> {
        let received = self
            .messages
            .next()
            .await
            .and_then(|message| self.channel.take(&message));
        received.unwrap_or_else(|| wasm_bindgen::throw_str("unreadable job"))
    }
}

pub fn serve<Job: DeserializeOwned, Outcome: Serialize>(
    work: impl AsyncFnOnce(Delivery<Job>, &mut EngineLink) -> Delivery<Outcome> + 'static,
) {
    let post = |message: &Array, buffers: &Array| {
        _ = crate::scope().post_message_with_transfer(message, buffers)
    };
    let mut link = EngineLink {
        channel: TableChannel::new(post),
        messages: crate::messages(),
    };
    wasm_bindgen_futures::spawn_local(async move {
        let job = loop {
            if let Received::Whole(job) = link.receive().await {
                break job;
            }
        };
        let outcome = work(job, &mut link).await;
        link.channel.send(outcome);
        link.catch_up().await;
    });
}
