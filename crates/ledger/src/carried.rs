//! Parts that a fresh start takes from the store when it is made, so that no table has to be held
//! in memory until then.

use crate::{Digest, LedgerError, Object, Snapshot, Write};
use std::collections::HashSet;
use table::Table;
use table::parcel::Part;

pub struct Carried {
    pub digest: Digest,
    /// The stored part that it is made from.
    pub source: Digest,
    /// The rows that stay filled, if some do not.
    filled: Option<Vec<bool>>,
}

impl Carried {
    pub fn make(&self, source: Vec<u8>) -> Result<Vec<u8>, LedgerError> {
        let Some(filled) = &self.filled else {
            return Ok(source);
        };
        let part = Part::from_bytes(&source).map_err(|_| LedgerError::Damaged(self.source))?;
        let bytes = part.only(filled).to_bytes();
        if Digest::of(&bytes) == self.digest {
            Ok(bytes)
        } else {
            Err(LedgerError::Unverified)
        }
    }
}

impl Write {
    /// `kept` has just been added, and is `stored` with some cells blanked. Lets go of its cells.
    pub fn carry_cells(&mut self, stored: &Table, kept: &Table) {
        let pairs = Snapshot::chunks(stored)
            .into_iter()
            .zip(Snapshot::chunks(kept));
        let mut carried = HashSet::new();
        for (old, new) in pairs.flat_map(|(old, new)| old.into_iter().zip(new)) {
            let source = Object::Part(old).digest();
            let digest = Object::Part(new.clone()).digest();
            if carried.insert(digest) {
                let filled = (source != digest).then(|| new.filled_rows());
                self.carried.push(Carried {
                    digest,
                    source,
                    filled,
                });
            }
        }
        let is_carried = |object: &Object| {
            matches!(object, Object::Part(_)) && carried.contains(&object.digest())
        };
        self.objects.retain(|object| !is_carried(object));
    }
}
