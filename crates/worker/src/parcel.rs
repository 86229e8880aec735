//! Tables between workers. Parts go ahead in batches, so that one side copies in while the other
//! copies out.
//!
//! A few buffers go back and forth. A browser frees used ones too late, and new ones are slow to
//! touch.

use js_sys::{Array, Uint8Array};
use origin::Outline;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use table::parcel::{Part, Parts};
use table::{CellsBuilder, Table};
use wasm_bindgen::{JsCast, JsValue};

const BATCH_BYTES: usize = 1 << 20;
const BUFFERS: usize = 8;

#[derive(Serialize, Deserialize)]
pub enum Message<T> {
    Progress(f32),
    /// The length of each part in the buffer beside it.
    Parts(Vec<usize>),
    /// That buffer, coming back.
    Emptied,
    /// A file may be beside it.
    Last(T, Vec<Outline>),
}

pub struct Delivery<T> {
    pub body: T,
    pub tables: Vec<Table>,
    pub file: Option<web_sys::Blob>,
}

pub enum Received<T> {
    Progress(f32),
    More,
    Whole(Delivery<T>),
}

/// One side of an exchange of one delivery each way.
pub struct TableChannel<Post> {
    /// Takes a message and the buffers to transfer.
    post: Post,
    outgoing: Parts,
    sent: usize,
    last: Option<Array>,
    emptied: Vec<Uint8Array>,
    buffers_away: usize,
    incoming: Vec<Part>,
    batch: Vec<u8>,
}

impl<Post: Fn(&Array, &Array)> TableChannel<Post> {
    pub fn new(post: Post) -> Self {
        TableChannel {
            post,
            outgoing: Parts::default(),
            sent: 0,
            last: None,
            emptied: Vec::new(),
            buffers_away: 0,
            incoming: Vec::new(),
            batch: Vec::new(),
        }
    }

    /// Sends what is finished of columns that the delivery is likely to hold.
    pub fn send_ahead(&mut self, columns: &[CellsBuilder]) {
        for column in columns.iter() {
            self.outgoing.add_finished(column);
        }
        self.send_more();
    }

    /// Starts the delivery. The rest goes as `take` gets buffers back.
    pub fn send<T: Serialize>(&mut self, Delivery { body, tables, file }: Delivery<T>) {
        let outlines = tables
            .iter()
            .map(|table| Outline::of(table, &mut self.outgoing))
            .collect();
        self.last = Some(Array::of2(
            &crate::json(&Message::Last(body, outlines)),
            &file.map_or(JsValue::NULL, Into::into),
        ));
        self.send_more();
    }

    pub fn is_waiting_for_buffers(&self) -> bool {
        self.sent < self.outgoing.len()
    }

    fn send_more(&mut self) {
        while self.is_waiting_for_buffers() && self.buffers_away < BUFFERS {
            self.send_batch();
        }
        if !self.is_waiting_for_buffers()
            && let Some(last) = self.last.take()
        {
            (self.post)(&last, &Array::new());
        }
    }

    fn send_batch(&mut self) {
        let mut lengths = Vec::new();
        self.batch.clear();
        while let Some(part) = self
            .outgoing
            .get(self.sent)
            .filter(|_| self.batch.len() < BATCH_BYTES)
        {
            let start = self.batch.len();
            part.write(&mut self.batch);
            lengths.push(self.batch.len() - start);
            self.sent += 1;
        }
        let length = self.batch.len() as u32;
        let buffer = self
            .emptied
            .pop()
            .filter(|buffer| buffer.length() >= length);
        let buffer =
            buffer.unwrap_or_else(|| Uint8Array::new_with_length(length + BATCH_BYTES as u32));
        buffer.subarray(0, length).copy_from(&self.batch);
        self.buffers_away += 1;
        self.hand_over(&Message::Parts(lengths), &buffer);
    }

    fn hand_over(&self, message: &Message<()>, buffer: &Uint8Array) {
        (self.post)(
            &Array::of2(&crate::json(message), buffer),
            &Array::of1(&buffer.buffer()),
        );
    }

    /// `None` if the message makes no sense.
    pub fn take<T: DeserializeOwned>(&mut self, message: &Array) -> Option<Received<T>> {
        Some(match crate::from_json(message)? {
            Message::Progress(done) => Received::Progress(done),
            Message::Parts(lengths) => {
                let buffer: Uint8Array = message.get(1).dyn_into().ok()?;
                let length = lengths
                    .iter()
                    .try_fold(0usize, |sum, length| sum.checked_add(*length));
                self.batch.resize(
                    length.filter(|length| *length <= buffer.length() as usize)?,
                    0,
                );
                buffer
                    .subarray(0, self.batch.len() as u32)
                    .copy_to(&mut self.batch);
                self.hand_over(&Message::Emptied, &buffer);
                let mut rest = &self.batch[..];
                for length in lengths {
                    self.incoming
                        .push(Part::from_bytes(rest.split_off(..length)?).ok()?);
                }
                Received::More
            }
            Message::Emptied => {
                self.emptied.push(message.get(1).dyn_into().ok()?);
                self.buffers_away = self.buffers_away.checked_sub(1)?;
                self.send_more();
                Received::More
            }
            Message::Last(body, outlines) => {
                let tables = outlines
                    .into_iter()
                    .map(|outline| outline.assemble(&self.incoming).ok())
                    .collect::<Option<_>>()?;
                Received::Whole(Delivery {
                    body,
                    tables,
                    file: message.get(1).dyn_into().ok(),
                })
            }
        })
    }
}
