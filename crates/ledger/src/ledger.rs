//! The state machine, over a store that several tabs share.

use crate::entry::seal;
use crate::head::{Head, Running};
use crate::objects::{Index, file_names, write_verified};
use crate::reserve::RESERVE;
use crate::*;

pub(crate) const LEDGER: &str = "ledger.jsonl";

pub struct Ledger<S> {
    pub(crate) store: S,
    pub(crate) clock: Box<dyn Fn() -> u64>,
    pub(crate) head: Head,
    pub(crate) index: Index,
}

/// The workspace as last read.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub commit: Option<(Digest, Commit)>,
    pub bytes: u64,
    pub last_backup: Option<u64>,
    /// Goes up whenever something is erased for good.
    pub erasures: u32,
}

impl Status {
    pub fn items(&self) -> &Items {
        static NONE: Items = Items::new();
        self.commit
            .as_ref()
            .map_or(&NONE, |(_, commit)| &commit.items)
    }

    pub fn head(&self) -> Option<Digest> {
        self.commit.as_ref().map(|(digest, _)| *digest)
    }
}

/// How a download or send ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Committed { tokens: Option<[u64; 2]> },
    Conflict,
    Failed,
    Uncertain,
}

pub(crate) fn entry<E: Effect>(proposal: &Proposal<E>, stage: Stage) -> Entry {
    let proposed = stage == Stage::Proposed;
    Entry {
        number: 0,
        previous: Digest::default(),
        at: if proposed { proposal.at } else { 0 },
        proposal: proposal.id,
        kind: proposal.effect.kind(),
        stage,
        policy: proposal.policy,
        facts: proposed.then(|| proposal.facts.clone()),
    }
}

impl<S: Store> Ledger<S> {
    pub fn new(store: S, clock: impl Fn() -> u64 + 'static) -> Self {
        Ledger {
            store,
            clock: Box::new(clock),
            head: Head::default(),
            index: Index::default(),
        }
    }

    pub(crate) async fn enter(&mut self) -> Result<S::Guard, LedgerError> {
        let guard = self.store.lock().await?;
        self.head = Head::read(&self.store).await?;
        self.index.catch_up(&self.store, &self.head).await?;
        Ok(guard)
    }

    /// Closes the entries of effects whose tab is gone, and tidies what they left. Returns each
    /// with how it ended.
    pub async fn recover(&mut self) -> Result<Vec<(Kind, Stage)>, LedgerError> {
        let _guard = self.enter().await?;
        let mut ended = Vec::new();
        for Running {
            proposal,
            kind,
            policy,
            client,
        } in self.head.running.clone()
        {
            let stage = match client {
                Some(client) if self.store.is_alive(client).await => continue,
                Some(_) => Stage::Uncertain,
                None => Stage::Failed,
            };
            ended.push(Entry {
                number: 0,
                previous: Digest::default(),
                at: 0,
                proposal,
                kind,
                stage,
                policy,
                facts: None,
            });
        }
        let summary = ended
            .iter()
            .map(|entry| (entry.kind, entry.stage))
            .collect();
        self.tidy(!ended.is_empty()).await?;
        if !ended.is_empty() {
            self.record(self.head.clone(), ended).await?;
        }
        if self.head.is_sweep_due {
            self.sweep().await?;
        }
        self.restock().await;
        Ok(summary)
    }

    /// Deletes other epochs' files, and with `trim`, whatever a failed write left past the head.
    pub(crate) async fn tidy(&mut self, trim: bool) -> Result<(), LedgerError> {
        let own = file_names(self.head.epoch);
        let names = self.store.list().await?;
        // A fresh start that failed may have filled the disk, so it goes before anything is written.
        let failed = file_names(self.head.epoch + 1);
        for name in names.iter().filter(|name| failed.contains(name)) {
            self.store.remove(name).await?;
        }
        let is_old = |name: &&String| {
            let is_epochs = name.starts_with("objects-") || name.starts_with("index-");
            is_epochs && !own.contains(name) && !failed.contains(name)
        };
        let old: Vec<_> = names.iter().filter(is_old).collect();
        if !old.is_empty() {
            // Neither slot may point at what is about to go.
            self.head.write(&self.store).await?;
        }
        for name in old {
            self.store.remove(name).await?;
        }
        if trim && names.contains(&own[0]) {
            self.store
                .write(&own[0], self.head.object_bytes, &[])
                .await?;
        }
        Ok(())
    }

    /// Appends entries and moves the head to `head`, as one step.
    pub(crate) async fn record(
        &mut self,
        mut head: Head,
        entries: Vec<Entry>,
    ) -> Result<(), LedgerError> {
        let offset = head.ledger_bytes;
        let mut text = String::new();
        for mut entry in entries {
            head.entries += 1;
            entry.number = head.entries;
            entry.previous = head.last_entry;
            entry.at = if entry.at == 0 {
                (self.clock)()
            } else {
                entry.at
            };
            head.running.retain(|running| {
                running.proposal != entry.proposal || entry.stage <= Stage::Started
            });
            let (line, digest) = seal(&entry);
            text.push_str(&line);
            head.last_entry = digest;
        }
        head.ledger_bytes += text.len() as u64;
        let mut attempt = async || {
            write_verified(&self.store, LEDGER, offset, text.as_bytes()).await?;
            self.store.flush(LEDGER).await?;
            head.write(&self.store).await
        };
        if let Err(error) = attempt().await {
            if !matches!(error, LedgerError::Store(StoreError::Full)) {
                return Err(error);
            }
            self.store.remove(RESERVE).await?;
            attempt().await?;
        }
        self.head = head;
        Ok(())
    }

    pub async fn reject<E: Effect>(&mut self, proposal: Proposal<E>) -> Result<(), LedgerError> {
        let _guard = self.enter().await?;
        self.record(
            self.head.clone(),
            vec![
                entry(&proposal, Stage::Proposed),
                entry(&proposal, Stage::Rejected),
            ],
        )
        .await
    }

    pub(crate) async fn start<E: Effect>(
        &mut self,
        proposal: Proposal<E>,
        approved: Digest,
        client: Option<u64>,
    ) -> Result<(Permit<E>, Status), LedgerError> {
        if approved != proposal.id {
            return Err(LedgerError::WrongProposal);
        }
        let status = match self.read_status().await {
            // Clearing must work whatever is damaged.
            Err(LedgerError::Damaged(_)) if proposal.effect.kind() == Kind::Clear => None,
            status => Some(status?),
        };
        let moved = status
            .as_ref()
            .map(|status| proposal.base.moved(status.head(), status.items()))
            .unwrap_or_default();
        let mut head = self.head.clone();
        head.running.push(Running {
            proposal: proposal.id,
            kind: proposal.effect.kind(),
            policy: proposal.policy,
            client,
        });
        let stages = [Stage::Proposed, Stage::Approved, Stage::Started]
            .into_iter()
            .chain((!moved.is_empty()).then_some(Stage::Conflict));
        self.record(head, stages.map(|stage| entry(&proposal, stage)).collect())
            .await?;
        if moved.is_empty() {
            Ok((Permit(proposal), status.unwrap_or_default()))
        } else {
            Err(LedgerError::Conflict(moved))
        }
    }

    /// Approves a download or a send, if its base still stands. The caller performs it, then calls
    /// `finish`.
    pub async fn approve<E: Effect>(
        &mut self,
        proposal: Proposal<E>,
        approved: Digest,
    ) -> Result<Permit<E>, LedgerError> {
        let _guard = self.enter().await?;
        Ok(self
            .start(proposal, approved, Some(self.store.client()))
            .await?
            .0)
    }

    pub async fn finish<E: Effect>(
        &mut self,
        Permit(proposal): Permit<E>,
        outcome: Outcome,
    ) -> Result<(), LedgerError> {
        let _guard = self.enter().await?;
        let mut head = self.head.clone();
        let mut last = entry(&proposal, Stage::Uncertain);
        match outcome {
            Outcome::Committed { tokens } => {
                last.stage = Stage::Committed;
                last.facts = tokens.map(|tokens| Facts {
                    tokens: Some(tokens),
                    ..proposal.facts
                });
                head.last_backup = if last.kind == Kind::Backup {
                    Some((self.clock)())
                } else {
                    head.last_backup
                };
            }
            Outcome::Conflict => last.stage = Stage::Conflict,
            Outcome::Failed => last.stage = Stage::Failed,
            Outcome::Uncertain => {}
        }
        self.record(head, vec![last]).await
    }

    pub(crate) async fn read_status(&mut self) -> Result<Status, LedgerError> {
        let commit = match self.head.commit {
            Some(digest) => Some((
                digest,
                Commit::from_bytes(&self.index.read(&self.store, digest).await?)?,
            )),
            None => None,
        };
        Ok(Status {
            commit,
            bytes: self.head.object_bytes + self.head.index_bytes + self.head.ledger_bytes,
            last_backup: self.head.last_backup,
            erasures: self.head.epoch + self.head.sweeps,
        })
    }

    /// Takes the lock for reading. Other tabs wait until the reader is dropped.
    pub async fn reader(&mut self) -> Result<Reader<'_, S>, LedgerError> {
        Ok(Reader {
            _guard: self.enter().await?,
            ledger: self,
        })
    }
}
