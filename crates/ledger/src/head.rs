//! The small record that says how much of each file counts. Moving it is what commits.
//!
//! There are two slots. The one that is not in force is written first, so a crash always leaves a
//! whole one.

use crate::entry::{seal, unseal};
use crate::{Digest, Kind, LedgerError, Policy, Store};
use serde::{Deserialize, Serialize};

/// In version 2, commits know tables by id. Version 3 adds sweeps, and snapshots of version 2.
/// Version 4 has snapshots of version 3, and steps of recipe version 3. Version 5 has snapshots
/// of version 4, records of version 3, and steps of recipe version 4.
const FORMAT: u32 = 5;
const SLOTS: [&str; 2] = ["head-0", "head-1"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    format: u32,
    revision: u64,
    pub commit: Option<Digest>,
    /// Goes up when the objects start afresh in new files.
    pub epoch: u32,
    /// Goes up when objects are erased within the same files.
    #[serde(default)]
    pub sweeps: u32,
    #[serde(default)]
    pub is_sweep_due: bool,
    pub object_bytes: u64,
    pub index_bytes: u64,
    pub ledger_bytes: u64,
    pub entries: u64,
    pub last_entry: Digest,
    /// Effects that have started and not ended.
    pub running: Vec<Running>,
    pub last_backup: Option<u64>,
    #[serde(skip)]
    slot: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Running {
    pub proposal: Digest,
    pub kind: Kind,
    pub policy: Policy,
    /// The tab that runs it. A write has none: it holds the lock from start to end.
    pub client: Option<u64>,
}

impl Head {
    pub async fn read(store: &impl Store) -> Result<Head, LedgerError> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let mut heads = Vec::new();
        let mut written = 0;
        for (slot, name) in SLOTS.iter().enumerate() {
            let bytes = store.read(name, 0, 1 << 16).await?;
            if let Some((Versioned { format }, _)) =
                unseal::<Versioned>(&bytes).filter(|(head, _)| head.format > FORMAT)
            {
                return Err(LedgerError::Newer(format));
            }
            written += usize::from(!bytes.is_empty());
            heads.extend(unseal(&bytes).map(|(head, _)| Head { slot, ..head }));
        }
        match heads.into_iter().max_by_key(|head| head.revision) {
            Some(head) => Ok(head),
            // Only the very first write can leave nothing whole, and no object comes before it.
            None if written < 2
                && !store
                    .list()
                    .await?
                    .iter()
                    .any(|name| name.starts_with("objects-")) =>
            {
                Ok(Head::default())
            }
            None => Err(LedgerError::NoHead),
        }
    }

    pub async fn write(&mut self, store: &impl Store) -> Result<(), LedgerError> {
        let next = Head {
            format: FORMAT,
            revision: self.revision + 1,
            slot: 1 - self.slot,
            ..self.clone()
        };
        let name = SLOTS[next.slot];
        let (line, _) = seal(&next);
        store.write(name, 0, line.as_bytes()).await?;
        store.flush(name).await?;
        if store.read(name, 0, line.len()).await? != line.as_bytes() {
            return Err(LedgerError::Unverified);
        }
        *self = next;
        Ok(())
    }
}
