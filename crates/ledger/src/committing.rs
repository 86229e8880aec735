//! Making an approved write.

use crate::head::Head;
use crate::ledger::entry;
use crate::objects::{Appender, file_names};
use crate::reserve::{RESERVE, padding};
use crate::*;

type Written = Result<(), LedgerError>;

impl<S: Store> Ledger<S> {
    /// Approves a write and makes it. `streamed` supplies objects too many to hold, which are
    /// stored by their own hashes.
    pub async fn commit(
        &mut self,
        proposal: Proposal<Write>,
        approved: Digest,
        streamed: impl Iterator<Item = Result<Vec<u8>, LedgerError>>,
    ) -> Written {
        let _guard = self.enter().await?;
        let (permit, status) = self.start(proposal, approved, None).await?;
        let write = permit.effect();
        let commit = write
            .commit(&status, permit.id(), (self.clock)())
            .to_object();
        let mut head = self.head.clone();
        if write.starts_afresh() {
            head.epoch += 1;
            head.object_bytes = 0;
            head.index_bytes = 0;
            head.is_sweep_due = false;
        }
        let mut written = self.store_write(&permit, &commit, head, streamed).await;
        if matches!(written, Err(LedgerError::Store(StoreError::Full))) {
            self.find_head().await?;
            if self.head.commit != Some(commit.digest()) {
                written = self.store_when_full(&permit, &commit, &status).await;
            }
        }
        if let Err(error) = written {
            self.find_head().await?;
            if self.head.commit != Some(commit.digest()) {
                // If these fail too, the next start closes the entry.
                let _ = self.tidy(true).await;
                let failed = vec![entry(&permit.0, Stage::Failed)];
                let _ = self.record(self.head.clone(), failed).await;
                self.restock().await;
                return Err(error);
            }
        }
        // The commit stands. A second copy of the head and the reserve can be made up later.
        let _ = self.head.write(&self.store).await;
        let erased = self.erase_rest(write).await;
        self.restock().await;
        erased.or(Err(LedgerError::NotYetErased))
    }

    /// After a failure, the head itself says what happened, whatever the error claimed.
    async fn find_head(&mut self) -> Written {
        self.head = Head::read(&self.store)
            .await
            .or(Err(LedgerError::Uncertain))?;
        Ok(())
    }

    async fn erase_rest(&mut self, write: &Write) -> Written {
        if !write.starts_afresh() {
            return Ok(());
        }
        self.tidy(false).await?;
        if self.head.is_sweep_due {
            self.sweep().await?;
        }
        Ok(())
    }

    /// The writes that lead to more room may use the reserve.
    async fn store_when_full(
        &mut self,
        permit: &Permit<Write>,
        commit: &Object,
        status: &Status,
    ) -> Written {
        let write = permit.effect();
        if !write.frees_room() {
            return Err(StoreError::Full.into());
        }
        self.tidy(true).await?;
        self.store.remove(RESERVE).await?;
        self.index.catch_up(&self.store, &self.head).await?;
        let stored = async {
            if write.starts_afresh() {
                self.drop_history(permit, status).await?;
            }
            let mut head = self.head.clone();
            head.is_sweep_due |= write.starts_afresh();
            self.store_write(permit, commit, head, std::iter::empty())
                .await
        };
        match stored.await {
            Err(LedgerError::Store(StoreError::Full)) if write.starts_afresh() => {
                Err(LedgerError::NoRoomToErase)
            }
            other => other,
        }
    }

    /// Makes room by erasing the earlier versions, and leaves the present ones exactly as they are.
    async fn drop_history(&mut self, permit: &Permit<Write>, status: &Status) -> Written {
        let write = permit.effect();
        let mut commit = write.commit(status, permit.id(), (self.clock)());
        for (key, item) in &mut commit.items {
            let Some(present) = status.items().get(key) else {
                continue;
            };
            item.object = present.object;
            item.inputs = present.inputs.clone();
            item.set_import(present.import().filter(|import| *import == present.object));
        }
        let commit = commit.to_object();
        let mut head = self.head.clone();
        let mut appender = Appender::new(&self.store, &mut self.index, &head);
        appender.add(commit.digest(), || commit.to_bytes()).await?;
        appender.finish(&mut head).await?;
        head.commit = Some(commit.digest());
        head.is_sweep_due = true;
        head.write(&self.store).await?;
        self.head = head;
        self.sweep().await
    }

    /// Appends to the files that `head` names, and then moves the head.
    async fn store_write(
        &mut self,
        permit: &Permit<Write>,
        commit: &Object,
        mut head: Head,
        streamed: impl Iterator<Item = Result<Vec<u8>, LedgerError>>,
    ) -> Written {
        let write = permit.effect();
        let mut sources = if write.carried.is_empty() {
            Default::default()
        } else {
            self.index.clone()
        };
        self.index.catch_up(&self.store, &head).await?;
        let mut appender = Appender::new(&self.store, &mut self.index, &head);
        for bytes in streamed {
            let bytes = bytes?;
            appender.add(Digest::of(&bytes), || bytes).await?;
        }
        for part in &write.carried {
            let bytes = part.make(sources.read(&self.store, part.source).await?)?;
            appender.add(part.digest, || bytes).await?;
        }
        for object in write.objects.iter().chain([commit]) {
            appender.add(object.digest(), || object.to_bytes()).await?;
        }
        let added = appender.finish(&mut head).await?;
        // Only a write that leads to more room may use up the padding.
        if !write.frees_room() {
            let [objects, _] = file_names(head.epoch);
            self.store
                .pad(&objects, head.object_bytes + padding(&head))
                .await?;
        }
        head.commit = Some(commit.digest());
        self.record(head, vec![entry(&permit.0, Stage::Committed)])
            .await?;
        self.index.trust(added);
        Ok(())
    }
}
