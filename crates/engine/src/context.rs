//! What every activity works with.

use crate::engine::Shared;
use crate::workspace::Workspace;
use crate::{EngineError, Host, Outcome, Outgoing};
use ledger::{Base, Effect, Object, Permit, Policy, Proposal, Snapshot};
use protocol::{Approval, Event, Notice};
use std::collections::HashMap;
use std::io::Write;
use std::rc::Rc;
use table::{Table, TableId};

/// Progress is reported only for a table with more parts than this.
const QUICK_PARTS: usize = 64;

pub struct Context<H: Host> {
    pub shared: Rc<Shared<H>>,
    pub workspace: Workspace<H::Store>,
    /// The table that is open.
    pub current: Option<TableId>,
    /// Attached workbooks by their SHA-256. They are never stored.
    pub originals: HashMap<String, H::File>,
    pub notice: Option<Notice>,
    /// The cells that were last copied or cut, until the workspace changes.
    pub last_copy: Option<String>,
}

/// A proposal that is waiting for the user.
pub struct Pending<E> {
    pub proposal: Proposal<E>,
    /// What follows "Approve" on the button.
    pub action: &'static str,
}

impl<E: Effect> Pending<E> {
    pub fn approval(&self) -> Approval {
        Approval {
            id: self.proposal.id().to_string(),
            action: self.action.to_owned(),
        }
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.proposal.id().to_string() == id
    }
}

/// An HTTP status with its body.
pub type Reply = (u16, Vec<u8>);

impl<H: Host> Context<H> {
    pub fn host(&self) -> &H {
        &self.shared.host
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice {
            text: text.into(),
            is_error: false,
        });
    }

    /// `None` if the cells were too many.
    pub fn copy_cells(&mut self, text: Option<String>) {
        self.last_copy.clone_from(&text);
        self.host().emit(Event::Clipboard(text));
    }

    pub fn current(&self) -> Outcome<TableId> {
        self.current.ok_or(EngineError::Needs(
            "Attach a file and approve its import first.",
        ))
    }

    pub fn new_table_id(&self) -> TableId {
        TableId(self.host().random())
    }

    pub fn proposal<E: Effect>(&self, effect: E, base: Base, policy: Policy) -> Proposal<E> {
        Proposal::new(
            effect,
            base,
            policy,
            self.host().now(),
            self.host().random(),
        )
    }

    pub fn propose<E: Effect>(&self, effect: E, base: Base, action: &'static str) -> Pending<E> {
        Pending {
            proposal: self.proposal(effect, base, Policy::Ask),
            action,
        }
    }

    /// Catches up with the store, and keeps a table open if there is one.
    pub async fn catch_up(&mut self) -> Outcome {
        self.last_copy = None;
        self.workspace.catch_up().await?;
        if self
            .current
            .is_none_or(|id| self.workspace.table_item(id).is_err())
        {
            self.current = self.workspace.latest_table();
        }
        Ok(())
    }

    /// Hashes a table's new parts a few at a time, so that adding it to a write is then quick.
    pub async fn hash_parts(&self, table: &Table) {
        let parts = Snapshot::parts(table);
        let count = parts.len();
        for (index, part) in parts.into_iter().enumerate() {
            Object::Part(part).digest();
            if index % QUICK_PARTS == QUICK_PARTS - 1 {
                self.shared.progress(index as f32 / count as f32).await;
            }
            self.host().pause(0).await;
        }
    }

    pub fn file_of(&self, bytes: &[u8]) -> Outcome<H::File> {
        let mut spool = self.host().spool()?;
        spool.write_all(bytes)?;
        Ok(self.host().seal(spool)?)
    }

    /// How a request ended, and its whole reply if one came. The body is cut just past `max_bytes`.
    pub async fn fetch(
        &self,
        permit: &Permit<Outgoing>,
        key: &planner::Key,
        max_bytes: usize,
    ) -> (ledger::Outcome, Outcome<Option<Reply>>) {
        let mut body = Vec::new();
        let receive = |_, bytes: &[u8]| {
            body.extend_from_slice(bytes);
            body.len() <= max_bytes
        };
        let label = format!("Waiting for {}", permit.effect().recipient);
        let status = self
            .shared
            .stoppable(&label, self.host().send(permit, key, receive))
            .await
            .map(Result::ok);
        let outcome = match status {
            Ok(Some(200..300)) => ledger::Outcome::Committed { tokens: None },
            Ok(Some(300..500)) => ledger::Outcome::Failed,
            _ => ledger::Outcome::Uncertain,
        };
        (
            outcome,
            status.map(|status| status.map(|status| (status, body))),
        )
    }
}
