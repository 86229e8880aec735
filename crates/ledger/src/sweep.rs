//! Erasing in place, for a store that has no room for a second copy of what stays.
//!
//! Only space that no commit names is ever overwritten, so a crash loses nothing. The head says that
//! a sweep is due until it has ended.

use crate::objects::{file_names, record_of, write_verified};
use crate::{Commit, Digest, Ledger, LedgerError, Snapshot, Store};
use std::collections::HashSet;
use std::ops::Range;

/// Each move adds a record to the index before any space is given back.
const MOVES_IN_A_ROUND: usize = 1_000;
/// Moving objects joins holes, so a round that frees nothing may help the next.
const MAX_IDLE_ROUNDS: usize = 3;
const ZEROS_BYTES: u64 = 1 << 20;

type Placed = Vec<(Digest, Range<u64>)>;

/// The space before and between objects, which are in order.
fn holes(objects: &Placed) -> Vec<Range<u64>> {
    let mut holes = Vec::new();
    let mut end = 0;
    for (_, place) in objects {
        if place.start > end {
            holes.push(end..place.start);
        }
        end = end.max(place.end);
    }
    holes
}

/// Gives the last objects the first holes that they fit in. Returns those that have a new place.
fn move_forward(objects: &mut Placed) -> Placed {
    let mut holes = holes(objects);
    let mut moved = Placed::new();
    for (digest, place) in objects.iter_mut().rev() {
        let length = place.end - place.start;
        let mut earlier = holes.iter_mut().take_while(|hole| hole.start < place.start);
        if let Some(hole) = earlier.find(|hole| hole.end - hole.start >= length) {
            *place = hole.start..hole.start + length;
            hole.start = place.end;
            moved.push((*digest, place.clone()));
        }
        if moved.len() == MOVES_IN_A_ROUND {
            break;
        }
    }
    objects.sort_by_key(|(_, place)| (place.start, place.end));
    moved
}

impl<S: Store> Ledger<S> {
    /// Erases every object that the history does not name.
    pub(crate) async fn sweep(&mut self) -> Result<(), LedgerError> {
        // No tab may go on trusting an object that is about to go.
        self.head.sweeps += 1;
        self.settle_head().await?;
        let mut objects = self.named_objects().await?;
        let mut idle_rounds = 0;
        while idle_rounds < MAX_IDLE_ROUNDS {
            let moved = move_forward(&mut objects);
            let end = objects
                .iter()
                .map(|(_, place)| place.end)
                .max()
                .unwrap_or(0);
            if end == self.head.object_bytes {
                idle_rounds += 1;
            }
            self.make_moves(&moved, end).await?;
            if moved.is_empty() {
                break;
            }
        }
        let [name, _] = file_names(self.head.epoch);
        for hole in holes(&objects) {
            for start in hole.clone().step_by(ZEROS_BYTES as usize) {
                let zeros = vec![0; (hole.end - start).min(ZEROS_BYTES) as usize];
                self.store.overwrite(&name, start, &zeros).await?;
            }
        }
        self.store.flush(&name).await?;
        self.head.is_sweep_due = false;
        self.settle_head().await
    }

    /// Writes both slots, so that neither points at what is about to be overwritten.
    async fn settle_head(&mut self) -> Result<(), LedgerError> {
        self.head.write(&self.store).await?;
        self.head.write(&self.store).await?;
        self.index.catch_up(&self.store, &self.head).await
    }

    async fn make_moves(&mut self, moved: &Placed, end: u64) -> Result<(), LedgerError> {
        let [objects, index] = file_names(self.head.epoch);
        let mut records = Vec::new();
        for (digest, place) in moved {
            let bytes = self.index.read(&self.store, *digest).await?;
            self.store.overwrite(&objects, place.start, &bytes).await?;
            if self.store.read(&objects, place.start, bytes.len()).await? != bytes {
                return Err(LedgerError::Unverified);
            }
            records.extend(record_of(*digest, place.start, bytes.len()));
        }
        write_verified(&self.store, &index, self.head.index_bytes, &records).await?;
        self.store.flush(&objects).await?;
        self.store.flush(&index).await?;
        self.head.index_bytes += records.len() as u64;
        self.head.object_bytes = end;
        self.settle_head().await?;
        Ok(self.store.write(&objects, end, &[]).await?)
    }

    /// In the order of their places. If any cannot be found, nothing may be erased.
    async fn named_objects(&mut self) -> Result<Placed, LedgerError> {
        let mut named = HashSet::new();
        let mut commits = Vec::from_iter(self.head.commit);
        while let Some(digest) = commits.pop() {
            if !named.insert(digest) {
                continue;
            }
            let commit = Commit::from_bytes(&self.index.read(&self.store, digest).await?)?;
            commits.extend(commit.earlier());
            for (object, is_snapshot) in commit.objects() {
                if named.insert(object) && is_snapshot {
                    let bytes = self.index.read(&self.store, object).await?;
                    named.extend(Snapshot::from_bytes(&bytes)?.parts);
                }
            }
        }
        let mut placed = Placed::new();
        for digest in named {
            placed.push((digest, self.index.place_of(digest)?));
        }
        placed.sort_by_key(|(_, place)| (place.start, place.end));
        Ok(placed)
    }
}
