//! Bringing what has changed in a Google Sheet into a table that may have changes of its own.

use super::reviewing::Reviewing;
use crate::context::Context;
use crate::merge::{Clash, Merged, Versions};
use crate::review::{Quoter, Reviewed, Tab};
use crate::{Host, Outcome};
use ledger::{Base, Item, Key, Kind, Write};
use protocol::{ClashId, Merge, Side};
use std::collections::HashMap;
use table::change::{Change, Fate};
use table::text::{counted, grouped, listed, quoted};
use table::{ColumnId, RowId, Table, TableId};

const MAX_LISTED_CLASHES: usize = 100;

pub struct Merging {
    pub reviewing: Reviewing,
    subject: Subject,
    choices: HashMap<ClashId, Side>,
    clashes: Vec<(Clash, Side)>,
}

pub struct Subject {
    pub id: TableId,
    pub item: Item,
    pub versions: Versions,
}

impl Merging {
    pub async fn begin<H: Host>(context: &mut Context<H>, subject: Subject) -> Merging {
        let choices = HashMap::new();
        let (reviewing, clashes) = subject.review(context, &choices).await;
        Merging {
            reviewing,
            subject,
            choices,
            clashes,
        }
    }

    pub async fn resolve<H: Host>(
        &mut self,
        context: &mut Context<H>,
        clash: Option<ClashId>,
        side: Side,
    ) -> Outcome {
        let mut choices = self.choices.clone();
        let ids = self.clashes.iter().map(|(clash, _)| clash.id());
        choices.extend(
            ids.filter(|id| clash.is_none_or(|chosen| chosen == *id))
                .map(|id| (id, side)),
        );
        (self.reviewing, self.clashes) = self.subject.review(context, &choices).await;
        self.choices = choices;
        Ok(())
    }

    pub fn describe(&self) -> Merge {
        let listed = self.clashes.iter().take(MAX_LISTED_CLASHES);
        let clashes = listed
            .map(|(clash, taken)| describe_clash(&self.subject.versions, *clash, *taken))
            .collect();
        Merge {
            clashes,
            proposed: self.reviewing.describe(),
        }
    }
}

impl Subject {
    async fn review<H: Host>(
        &self,
        context: &mut Context<H>,
        choices: &HashMap<ClashId, Side>,
    ) -> (Reviewing, Vec<(Clash, Side)>) {
        let versions = &self.versions;
        let Merged { table, clashes } = versions.merge(choices);
        let change = Change::between(&versions.mine, &table);
        let mut reviewed = Reviewed::new("Changes in the sheet");
        match (change.is_empty(), clashes.is_empty()) {
            (true, true) => reviewed.say("notes that the sheet already holds these changes"),
            (true, false) => reviewed.say("keeps your side of each clash, to be written back"),
            (false, _) => {}
        }
        if clashes.len() > MAX_LISTED_CLASHES {
            let count = grouped(clashes.len());
            reviewed.warn(format!(
                "There are {count} clashes, and the first {MAX_LISTED_CLASHES} are listed. The \
                 grid shows every value that changes."
            ));
        }
        let is_clashing = |row: RowId| {
            clashes
                .iter()
                .take(MAX_LISTED_CLASHES)
                .any(|(clash, _)| clash.id().row == Some(row))
        };
        let both_changed = |row: &RowId| {
            change.fate(*row) == Fate::Changed
                && versions.has_changed_row(Side::Mine, *row)
                && versions.has_changed_row(Side::Theirs, *row)
        };
        let shared: Vec<RowId> = table
            .rows
            .iter()
            .copied()
            .filter(|row| both_changed(row) && !is_clashing(*row))
            .collect();
        if !shared.is_empty() {
            let text = format!(
                "{} changed both here and in the sheet, in different cells. Both changes are kept.",
                counted(shared.len(), "row")
            );
            reviewed.warn_of_rows(text, self.id, &shared);
        }
        let name = &self.item.name;
        reviewed.add_table(Tab::new(self.id, name, change));
        let mut write = Write::new(
            Kind::Import,
            format!("Refreshes {} from Google Sheets.", quoted(name)),
        );
        context.hash_parts(&table).await;
        let seen = write.add_table(&versions.theirs);
        let item = write.put_table(self.id, name, &table, self.item.source.clone());
        item.inputs = self.item.inputs.clone();
        item.set_import(Some(seen));
        let base = Base::of(
            [Key::Table(self.id)],
            &[(Key::Table(self.id), self.item.clone())].into(),
        );
        (
            Reviewing::proposing(context, reviewed, (write, base), "refresh").await,
            clashes,
        )
    }
}

fn describe_clash(versions: &Versions, clash: Clash, taken: Side) -> protocol::Clash {
    let Versions { base, mine, theirs } = versions;
    let record = |row| quoted(&Quoter::of_record_names(base, &[]).row(row, " · "));
    let heading = |table: &Table, id: ColumnId| {
        quoted(table.column_by_id(id).map_or("", |column| &column.name))
    };
    let value = |table: &Table, row, id| quoted(&Quoter::new(table.column_by_id(id)).row(row, ""));
    let by_side = |removed_by, removed: String, kept: String| {
        if removed_by == Side::Mine {
            (removed, kept)
        } else {
            (kept, removed)
        }
    };
    let keeper = |removed_by| {
        if removed_by == Side::Mine {
            (Side::Theirs, theirs)
        } else {
            (Side::Mine, mine)
        }
    };
    let (about, (mine, theirs)) = match clash {
        Clash::Cell(row, column) => {
            let about = format!(
                "{} of {} was {}",
                heading(base, column),
                record(row),
                value(base, row, column)
            );
            (
                about,
                (value(mine, row, column), value(theirs, row, column)),
            )
        }
        Clash::Heading(column) => (
            format!("The heading {}", heading(base, column)),
            (heading(mine, column), heading(theirs, column)),
        ),
        Clash::Row { row, removed_by } => {
            let (side, table) = keeper(removed_by);
            let changed = table
                .columns
                .iter()
                .filter(|column| versions.has_changed(side, row, column.id));
            let changes = listed(changed.map(|column| {
                format!(
                    "{} now {}",
                    quoted(&column.name),
                    value(table, row, column.id)
                )
            }));
            (
                format!("The row {}", record(row)),
                by_side(
                    removed_by,
                    "removed".into(),
                    format!("kept, with {changes}"),
                ),
            )
        }
        Clash::Column { column, removed_by } => {
            let (side, table) = keeper(removed_by);
            let changed = table
                .rows
                .iter()
                .filter(|row| versions.has_changed(side, **row, column))
                .count();
            let kept = format!("kept, with {} changed", counted(changed, "cell"));
            (
                format!("The column {}", heading(base, column)),
                by_side(removed_by, "removed".into(), kept),
            )
        }
    };
    protocol::Clash {
        id: clash.id(),
        about,
        mine,
        theirs,
        taken,
    }
}
