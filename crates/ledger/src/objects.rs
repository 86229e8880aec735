//! Immutable objects by hash: one file that they are appended to, and one that says where each is.

use crate::head::Head;
use crate::{Digest, LedgerError, Store};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;
use table::parcel::Part;

const RECORD_BYTES: usize = 32 + 8 + 8;
const BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub enum Object {
    Text(Arc<str>),
    Part(Part),
}

impl Object {
    pub fn digest(&self) -> Digest {
        match self {
            Object::Text(text) => Digest::of(&**text),
            Object::Part(part) => Digest(
                *part
                    .fingerprint()
                    .get_or_init(|| Digest::of(part.to_bytes()).0),
            ),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Object::Text(text) => text.as_bytes().to_vec(),
            Object::Part(part) => part.to_bytes(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Index {
    epoch: u32,
    sweeps: u32,
    read_bytes: u64,
    places: HashMap<Digest, (u64, usize)>,
    /// Read or written whole by this tab, and so safe to share without looking again.
    sound: HashSet<Digest>,
}

pub fn file_names(epoch: u32) -> [String; 2] {
    [format!("objects-{epoch}"), format!("index-{epoch}")]
}

/// An object's entry in the index. A later one for the same object takes its place.
pub fn record_of(digest: Digest, offset: u64, length: usize) -> Vec<u8> {
    [
        &digest.0[..],
        &offset.to_le_bytes(),
        &(length as u64).to_le_bytes(),
    ]
    .concat()
}

impl Index {
    pub fn place_of(&self, digest: Digest) -> Result<Range<u64>, LedgerError> {
        let (offset, length) = self
            .places
            .get(&digest)
            .ok_or(LedgerError::Damaged(digest))?;
        Ok(*offset..offset + *length as u64)
    }

    /// Reads what has been added since last time.
    pub async fn catch_up(&mut self, store: &impl Store, head: &Head) -> Result<(), LedgerError> {
        let is_erased = self.epoch != head.epoch || self.sweeps != head.sweeps;
        if is_erased || self.read_bytes > head.index_bytes {
            *self = Index {
                epoch: head.epoch,
                sweeps: head.sweeps,
                ..Index::default()
            };
        }
        if self.read_bytes < head.index_bytes {
            let bytes = store
                .read(
                    &file_names(self.epoch)[1],
                    self.read_bytes,
                    (head.index_bytes - self.read_bytes) as usize,
                )
                .await?;
            let records = bytes
                .as_chunks::<RECORD_BYTES>()
                .0
                .iter()
                .filter_map(|record| {
                    let (digest, rest) = record.split_first_chunk()?;
                    let offset = u64::from_le_bytes(*rest.first_chunk()?);
                    let length = u64::from_le_bytes(*rest.last_chunk()?);
                    (offset.checked_add(length)? <= head.object_bytes)
                        .then_some((Digest(*digest), (offset, length as usize)))
                });
            self.places.extend(records);
            self.read_bytes = head.index_bytes;
        }
        Ok(())
    }

    pub async fn read(
        &mut self,
        store: &impl Store,
        digest: Digest,
    ) -> Result<Vec<u8>, LedgerError> {
        let place = self.place_of(digest)?;
        let length = (place.end - place.start) as usize;
        let bytes = store
            .read(&file_names(self.epoch)[0], place.start, length)
            .await?;
        if Digest::of(&bytes) != digest {
            self.sound.remove(&digest);
            return Err(LedgerError::Damaged(digest));
        }
        self.sound.insert(digest);
        Ok(bytes)
    }
}

/// Appends objects beyond what the head counts. Nothing is visible until the head moves.
pub struct Appender<'a, S> {
    store: &'a S,
    index: &'a mut Index,
    end: u64,
    batch: Vec<u8>,
    records: Vec<u8>,
    added: HashSet<Digest>,
}

impl<'a, S: Store> Appender<'a, S> {
    pub fn new(store: &'a S, index: &'a mut Index, head: &Head) -> Self {
        Appender {
            store,
            index,
            end: head.object_bytes,
            batch: Vec::new(),
            records: Vec::new(),
            added: HashSet::new(),
        }
    }

    pub async fn add(
        &mut self,
        digest: Digest,
        bytes: impl FnOnce() -> Vec<u8>,
    ) -> Result<(), LedgerError> {
        if self.added.contains(&digest)
            || self.index.sound.contains(&digest)
            || self.index.read(self.store, digest).await.is_ok()
        {
            return Ok(());
        }
        let bytes = bytes();
        let offset = self.end + self.batch.len() as u64;
        self.records.extend(record_of(digest, offset, bytes.len()));
        self.batch.extend_from_slice(&bytes);
        self.added.insert(digest);
        if self.batch.len() >= BATCH_BYTES {
            self.write_batch().await
        } else {
            Ok(())
        }
    }

    async fn write_batch(&mut self) -> Result<(), LedgerError> {
        write_verified(
            self.store,
            &file_names(self.index.epoch)[0],
            self.end,
            &self.batch,
        )
        .await?;
        self.end += self.batch.len() as u64;
        self.batch.clear();
        Ok(())
    }

    /// Returns what was added, for `trust` once the head has moved.
    pub async fn finish(mut self, head: &mut Head) -> Result<HashSet<Digest>, LedgerError> {
        self.write_batch().await?;
        let [objects, index] = file_names(self.index.epoch);
        write_verified(self.store, &index, head.index_bytes, &self.records).await?;
        self.store.flush(&objects).await?;
        self.store.flush(&index).await?;
        head.object_bytes = self.end;
        head.index_bytes += self.records.len() as u64;
        Ok(self.added)
    }
}

impl Index {
    pub fn trust(&mut self, digests: HashSet<Digest>) {
        self.sound.extend(digests);
    }
}

pub async fn write_verified(
    store: &impl Store,
    name: &str,
    offset: u64,
    bytes: &[u8],
) -> Result<(), LedgerError> {
    store.write(name, offset, bytes).await?;
    if store.read(name, offset, bytes.len()).await? == bytes {
        Ok(())
    } else {
        Err(LedgerError::Unverified)
    }
}
