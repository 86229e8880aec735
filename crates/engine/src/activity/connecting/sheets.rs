//! Reading a Google Sheet: to import it, to refresh its table, or before writing to it.

use super::Job;
use super::requests::{Requests, get};
use crate::activity::Activity;
use crate::activity::importing::{Fetched, Importing};
use crate::activity::merging::{Merging, Subject};
use crate::context::Context;
use crate::jobs::{ReadJob, linked_sheet};
use crate::merge::Versions;
use crate::{Attached, EngineError, Host, Outcome};
use connectors::sheets::SheetAddress;
use formats::sheets::{ENDING, same_entries};
use origin::{HasOrigin, ReadOptions};
use table::change::Change;
use table::{Table, TableId};

#[derive(Clone, Copy)]
pub enum Purpose {
    Import,
    Refresh(TableId),
    WriteBack(TableId),
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Purpose::Import => "From Google Sheets",
            Purpose::Refresh(_) => "Compare with the sheet",
            Purpose::WriteBack(_) => "Write to Google Sheets",
        }
    }

    pub fn about(&self) -> &'static str {
        match self {
            Purpose::Import => {
                "Reads the sheet's name, then its cells. Only its address and your sign-in are \
                 sent."
            }
            Purpose::Refresh(_) => {
                "Reads the sheet again, and shows what is different there. Your own changes stay."
            }
            Purpose::WriteBack(_) => {
                "First reads the sheet again, to check that it has not changed. Nothing is written \
                 yet."
            }
        }
    }
}

pub(super) async fn job_for_current<H: Host>(
    context: &mut Context<H>,
    purpose: fn(TableId) -> Purpose,
) -> Outcome<Job> {
    let id = context.current()?;
    let address = linked_sheet(&context.workspace.table(id).await?);
    Ok(Job::Sheet(
        address.ok_or(EngineError::Needs(
            "This table did not come from Google Sheets.",
        ))?,
        purpose(id),
    ))
}

impl<H: Host> Requests<'_, H> {
    pub(super) async fn use_sheet(
        &mut self,
        address: &SheetAddress,
        purpose: Purpose,
    ) -> Outcome<Activity<H::File>> {
        let located = address.locate(&self.download(get(address.outline_url())).await?)?;
        let reply = self.download(get(located.cells_url.clone())).await?;
        match purpose {
            Purpose::Import => {
                let attached = Attached {
                    name: located.spreadsheet_title + ENDING,
                    file: self.context.file_of(&reply)?,
                };
                let fetched = Fetched {
                    link: located.address,
                    range: address.range.clone(),
                };
                Ok(Activity::Importing(
                    Importing::begin(self.context, vec![(attached, Some(fetched))], false).await?,
                ))
            }
            Purpose::Refresh(id) => self.review_refresh(id, &reply).await,
            Purpose::WriteBack(id) => {
                self.review_write(id, address, located.cells_url, &reply)
                    .await
            }
        }
    }

    /// The sheet as it was last seen, and the table as it is.
    pub(super) async fn seen_and_mine(&mut self, id: TableId) -> Outcome<(Table, Table)> {
        self.context.catch_up().await?;
        let workspace = &mut self.context.workspace;
        let mine = workspace.table(id).await?;
        let item = workspace.table_item(id)?.clone();
        let forgotten = EngineError::Needs(
            "The sheet's earlier version was forgotten with the history. Import it again.",
        );
        let seen = workspace
            .version(&item.name, item.import().ok_or(forgotten)?, &[&mine])
            .await?;
        Ok((seen, mine))
    }

    /// The table in a reply, read as `like` was.
    pub(super) async fn table_in(&self, reply: &[u8], like: &Table) -> Outcome<Table> {
        let own = &like.origin().options;
        let mut range = own.range.as_deref();
        if like.origin().surround.below.is_empty() {
            // A range keeps its first row and its columns, and takes in rows that were added since.
            range = range.map(|range| range.trim_end_matches(|c: char| c.is_ascii_digit()));
        }
        let include_hidden = own.include_hidden.or(Some(false));
        let options = ReadOptions {
            sheet: None,
            range: range.map(str::to_owned),
            include_hidden,
            ..own.clone()
        };
        let job = ReadJob {
            name: ENDING.into(),
            options,
            scope: formats::Scope::FirstSheet,
        };
        let file = self.context.file_of(reply)?;
        let mut book = self
            .context
            .shared
            .stoppable("Reading the sheet", self.context.host().read(&file, job))
            .await??;
        let found = book.found.pop().ok_or(EngineError::Needs(
            "The sheet is hidden. Unhide it, and try again.",
        ))?;
        if found.has_hidden && own.include_hidden.is_none() {
            return Err(EngineError::Needs(
                "Rows or columns of the sheet have been hidden or filtered. Show them and try \
                 again, or import it afresh.",
            ));
        }
        Ok(found.table)
    }

    async fn review_refresh(&mut self, id: TableId, reply: &[u8]) -> Outcome<Activity<H::File>> {
        let (seen, mine) = self.seen_and_mine(id).await?;
        let fresh = self.table_in(reply, &seen).await?;
        let versions = Versions::of_sheet(&seen, &mine, &fresh)?;
        if same_entries(&seen, &fresh)
            && Change::between(&mine, &versions.merge(&Default::default()).table).is_empty()
        {
            self.context.tell(if same_entries(&mine, &fresh) {
                "The sheet matches this table."
            } else {
                "The sheet has not changed. Your own changes are not in it yet."
            });
            return Ok(Activity::default());
        }
        let subject = Subject {
            id,
            item: self.context.workspace.table_item(id)?.clone(),
            versions,
        };
        let merging = self
            .context
            .shared
            .clone()
            .stoppable("Comparing", Merging::begin(self.context, subject))
            .await?;
        Ok(Activity::Merging(Box::new(merging)))
    }
}
