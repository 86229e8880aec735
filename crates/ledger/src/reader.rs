//! Reading the workspace, under the lock.

use crate::ledger::LEDGER;
use crate::{Commit, Digest, Ledger, LedgerError, Snapshot, Status, Store};
use std::collections::{HashMap, HashSet};
use table::Table;
use table::parcel::Part;

pub struct Reader<'a, S: Store> {
    pub(crate) ledger: &'a mut Ledger<S>,
    pub(crate) _guard: S::Guard,
}

impl<S: Store> Reader<'_, S> {
    pub async fn status(&mut self) -> Result<Status, LedgerError> {
        self.ledger.read_status().await
    }

    pub async fn bytes(&mut self, digest: Digest) -> Result<Vec<u8>, LedgerError> {
        self.ledger.index.read(&self.ledger.store, digest).await
    }

    pub async fn text(&mut self, digest: Digest) -> Result<String, LedgerError> {
        String::from_utf8(self.bytes(digest).await?).map_err(|_| LedgerError::Damaged(digest))
    }

    pub async fn commit(&mut self, digest: Digest) -> Result<Commit, LedgerError> {
        Commit::from_bytes(&self.bytes(digest).await?)
    }

    pub async fn snapshot(&mut self, digest: Digest) -> Result<Snapshot, LedgerError> {
        Snapshot::from_bytes(&self.bytes(digest).await?)
    }

    /// Up to `most` commits, newest first. A damaged commit ends its line of history.
    pub async fn history(&mut self, most: usize) -> Vec<(Digest, Commit)> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut next = Vec::from_iter(self.ledger.head.commit);
        while let Some(digest) = next.pop().filter(|_| found.len() < most) {
            if let (true, Ok(commit)) = (seen.insert(digest), self.commit(digest).await) {
                next.extend(commit.earlier().rev());
                found.push((digest, commit));
            }
        }
        found
    }

    /// Shares the parts that any of `loaded` already holds.
    pub async fn table<'t>(
        &mut self,
        digest: Digest,
        loaded: impl Iterator<Item = &'t Table>,
    ) -> Result<Table, LedgerError> {
        let snapshot = self.snapshot(digest).await?;
        let mut known: HashMap<Digest, Part> = loaded
            .flat_map(Snapshot::parts)
            .filter_map(|part| Some((Digest(*part.fingerprint().get()?), part.clone())))
            .collect();
        let mut parts = Vec::new();
        for digest in snapshot.parts {
            let part = match known.get(&digest) {
                Some(part) => part.clone(),
                None => Part::from_bytes(&self.bytes(digest).await?)
                    .map_err(|_| LedgerError::Damaged(digest))?,
            };
            part.fingerprint().get_or_init(|| digest.0);
            known.insert(digest, part.clone());
            parts.push(part);
        }
        snapshot
            .outline
            .assemble(&parts)
            .map_err(|_| LedgerError::Damaged(digest))
    }

    /// The ledger's text, and the hash of its last entry.
    pub async fn ledger(&mut self) -> Result<(Vec<u8>, Digest), LedgerError> {
        let head = &self.ledger.head;
        Ok((
            self.ledger
                .store
                .read(LEDGER, 0, head.ledger_bytes as usize)
                .await?,
            head.last_entry,
        ))
    }
}
