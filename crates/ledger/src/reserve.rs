//! Room that is held back, so that backing up and erasing still work when the store is full.
//!
//! Chromium lets a file grow only if it can round it up: to 1 MiB, to a power of two, or to a
//! multiple of 128 MiB. So the small files need several MiB between them, and the objects need
//! their room inside their own file.

use crate::head::Head;
use crate::objects::file_names;
use crate::{Ledger, Store};

pub(crate) const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 5 << 20;
/// Padding counts against a quota, but only what is written takes room on a disk.
const WRITTEN_BYTES: usize = 256 << 10;
const LEAST_PADDING: u64 = 64 << 10;
const MOST_PADDING: u64 = 4 << 20;

/// The room to keep after the last object.
pub(crate) fn padding(head: &Head) -> u64 {
    head.object_bytes.clamp(LEAST_PADDING, MOST_PADDING)
}

impl<S: Store> Ledger<S> {
    /// Holds back as much as can be had. What cannot is made up another time.
    pub(crate) async fn restock(&self) {
        if self.head.commit.is_none() {
            return;
        }
        let [objects, _] = file_names(self.head.epoch);
        let mut wanted = padding(&self.head);
        while wanted > 0
            && self
                .store
                .pad(&objects, self.head.object_bytes + wanted)
                .await
                .is_err()
        {
            wanted /= 2;
        }
        let last = self.store.read(RESERVE, WRITTEN_BYTES as u64 - 1, 1).await;
        if last.is_ok_and(|last| last.is_empty()) {
            let _ = self.store.write(RESERVE, 0, &vec![0; WRITTEN_BYTES]).await;
        }
        let _ = self.store.pad(RESERVE, RESERVE_BYTES).await;
    }
}
