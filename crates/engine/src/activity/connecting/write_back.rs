//! Writing a table's changes to its Google Sheet: reread, write once, read back.

use super::requests::{Requests, get};
use super::{Connecting, Job};
use crate::activity::Activity;
use crate::pane::Pane;
use crate::review::{Reviewed, Tab};
use crate::view::Placement;
use crate::{EngineError, Host, HttpRequest, Outcome, Outgoing};
use connectors::sheets::{self, SheetAddress};
use formats::sheets::{Batch, BatchError, Sheet};
use ledger::{Base, Item, Key, Kind, Outcome as Ended, Permit, Policy, Write};
use protocol::Event;
use table::change::Change;
use table::text::quoted;
use table::{Table, TableId};

pub const ABOUT: &str = "The sheet is read once more, these changes go in all together or not at \
                         all, and the result is read back. Sheets cannot rule out someone's edit \
                         in that same instant.";
const LOST: &str =
    "No reply came from Google, so it is not certain whether the changes were written";
const DIFFERS: &str =
    "The changes were sent, but the sheet now differs from this table, perhaps by someone's edit";
const UNREAD: &str = "The changes were sent, but the sheet could not be read back to check them";
const UNNOTED: &str = "The changes were written, but that could not be noted here";

pub struct Writing {
    pub table: TableId,
    pub address: SheetAddress,
    pub base: Base,
    item: Item,
    cells_url: String,
    before: Table,
    after: Table,
    marker: u32,
    batch: Batch,
}

impl Writing {
    pub fn request(&self) -> Option<HttpRequest> {
        let headers = vec![("content-type", "application/json")];
        Some(HttpRequest {
            url: self.address.update_url(),
            headers,
            body: Some(self.batch.body.clone()?),
        })
    }
}

impl<H: Host> Requests<'_, H> {
    async fn batch(
        &self,
        reply: &[u8],
        before: &Table,
        after: &Table,
        marker: u32,
    ) -> Outcome<Batch> {
        Ok(Batch::new(
            &Sheet::parse(reply)?,
            &self.table_in(reply, before).await?,
            before,
            after,
            marker,
        )?)
    }

    pub(super) async fn review_write(
        &mut self,
        table: TableId,
        address: &SheetAddress,
        cells_url: String,
        reply: &[u8],
    ) -> Outcome<Activity<H::File>> {
        let (before, after) = self.seen_and_mine(table).await?;
        // Its id must be a positive 32-bit number.
        let marker = (self.context.host().random() % i32::MAX as u64) as u32 + 1;
        let batch = self.batch(reply, &before, &after, marker).await?;
        if batch.body.is_none() {
            self.context.tell("The sheet already matches this table.");
            return Ok(Activity::default());
        }
        // Sheets works its formulas out again, so their results being out of date here is no news.
        let mut shown = after.clone();
        for column in shown
            .columns
            .iter_mut()
            .filter(|column| column.formulas.is_some())
        {
            column.formulas = before
                .column_by_id(column.id)
                .and_then(|old| old.formulas.clone());
        }
        let item = self.context.workspace.table_item(table)?.clone();
        let mut reviewed = Reviewed::new("Changes to the sheet");
        reviewed.add_table(Tab::new(
            table,
            &item.name,
            Change::between(&before, &shown),
        ));
        let pane = Pane::of_review(self.context, reviewed, None, Placement::Rearranged).await;
        let warnings = batch.warnings.clone();
        let base = self.context.workspace.base([Key::Table(table)]);
        let writing = Writing {
            table,
            address: address.clone(),
            base,
            item,
            cells_url,
            before,
            after,
            marker,
            batch,
        };
        Ok(Activity::Connecting(Connecting::new(
            self.context,
            Job::Write(Box::new(writing)),
            pane,
            warnings,
        )))
    }

    pub(super) async fn write_back(&mut self, writing: &Writing) -> Outcome<Activity<H::File>> {
        let proposal = self
            .first
            .take()
            .ok_or(ledger::LedgerError::WrongProposal)?;
        let permit = self
            .context
            .workspace
            .ledger
            .approve(proposal, self.approved)
            .await?;
        let outcome = self.write_once(&permit, writing).await;
        let ended = match &outcome {
            Ok(()) => Ended::Committed { tokens: None },
            Err(EngineError::Batch(_)) => Ended::Conflict,
            Err(EngineError::Unverified(_)) => Ended::Uncertain,
            Err(_) => Ended::Failed,
        };
        let recorded = self.context.workspace.ledger.finish(permit, ended).await;
        outcome?;
        if recorded.is_err() || self.note_written(writing).await.is_err() {
            return Err(EngineError::Unverified(UNNOTED));
        }
        self.context
            .tell("Written to the sheet, and read back to check it.");
        Ok(Activity::default())
    }

    async fn write_once(&mut self, permit: &Permit<Outgoing>, writing: &Writing) -> Outcome {
        let reply = self.download(get(writing.cells_url.clone())).await?;
        let again = self
            .batch(&reply, &writing.before, &writing.after, writing.marker)
            .await?;
        if again.body != writing.batch.body || again.warnings != writing.batch.warnings {
            return Err(BatchError::Moved.into());
        }
        let (status, body) = match self.fetch(permit, 1 << 20).await.1 {
            // A 400 may answer the browser's own repeat of a batch that did go in.
            Ok(Some(reply @ (200 | 400, _))) => reply,
            Ok(Some((status @ 401..500, body))) => {
                return Err(sheets::refusal(status, &body).into());
            }
            _ => return Err(EngineError::Unverified(LOST)),
        };
        let read_back = self.download(get(writing.cells_url.clone())).await;
        match read_back
            .ok()
            .and_then(|reply| Sheet::parse(&reply[..]).ok())
        {
            Some(sheet) if writing.batch.is_in(&sheet, &writing.after) => Ok(()),
            Some(sheet) if status == 400 && !sheet.has_marker(writing.marker) => {
                Err(sheets::refusal(status, &body).into())
            }
            Some(_) => Err(EngineError::Unverified(DIFFERS)),
            None => Err(EngineError::Unverified(UNREAD)),
        }
    }

    /// The version that was written is now the sheet as last seen.
    async fn note_written(&mut self, writing: &Writing) -> Outcome {
        let mut write = Write::new(
            Kind::Save,
            format!(
                "Notes that {} was written to Google Sheets.",
                quoted(&writing.item.name)
            ),
        );
        write
            .put(Key::Table(writing.table), writing.item.clone())
            .set_import(Some(writing.item.object));
        let proposal =
            self.context
                .proposal(write, writing.base.clone(), Policy::Granted(self.approved));
        let id = proposal.id();
        self.context
            .workspace
            .ledger
            .commit(proposal, id, std::iter::empty())
            .await?;
        self.context.host().emit(Event::Committed);
        Ok(())
    }
}
