//! A plan's record, version 1. It knew tables by name, and rows and columns by the ids of its one
//! run.
//!
//! Making such a change again gives out the same ids, so those still hold.

use super::stored::StoredKind;
use super::{ColumnRef, HandEdits, Mark, RowRef, Unticked};
use ledger::stored::table_id_in_v1;
use protocol::EntryId;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Deserialize)]
pub struct Record {
    table: String,
    fixed: Fixed,
    entries: Vec<Entry>,
    vetoes: BTreeMap<String, Vec<Veto>>,
    aliases: Vec<Alias>,
}

#[derive(Deserialize)]
struct Fixed {
    today: String,
    seed: u32,
}

#[derive(Deserialize)]
pub struct Alias {
    pub table: String,
    pub expected: String,
    pub actual: String,
}

#[derive(Deserialize)]
struct Entry {
    action: Action,
    skipped: bool,
    vetoes: Vec<Veto>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Step(steps::Step),
    Edits(Vec<Edit>),
}

#[derive(Deserialize)]
enum Edit {
    Set(Vec<(u32, u32, String)>),
    Insert { before: Option<u32>, count: u32 },
    Delete(Vec<u32>),
}

#[derive(Deserialize)]
enum Veto {
    Group(StoredKind, Option<u32>),
    Column(u32),
    Row(u32),
    Cell(u32, u32),
}

impl Edit {
    fn migrate(self) -> Vec<super::Edit> {
        match self {
            Edit::Insert { before, count } => {
                vec![super::Edit::Insert {
                    id: EntryId(0),
                    before: before.map(RowRef::Stored),
                    count,
                }]
            }
            Edit::Delete(rows) => vec![super::Edit::Delete {
                rows: rows.into_iter().map(RowRef::Stored).collect(),
            }],
            Edit::Set(cells) => {
                let mut by_column = BTreeMap::<u32, (Vec<RowRef>, Vec<Vec<String>>)>::new();
                for (row, column, text) in cells {
                    let (rows, texts) = by_column.entry(column).or_default();
                    rows.push(RowRef::Stored(row));
                    texts.push(vec![text]);
                }
                let set = |(column, (rows, texts))| super::Edit::Set {
                    rows,
                    columns: vec![ColumnRef::Stored(column)],
                    texts,
                    typed_as: vec![None],
                };
                by_column.into_iter().map(set).collect()
            }
        }
    }
}

impl Entry {
    fn migrate(self, id: EntryId) -> super::Entry {
        let action = match self.action {
            Action::Step(step) => super::Action::Step(step),
            Action::Edits(edits) => {
                let edits = edits
                    .into_iter()
                    .flat_map(Edit::migrate)
                    .map(Rc::new)
                    .collect();
                super::Action::Edits(HandEdits {
                    scope: None,
                    overrides: Vec::new(),
                    edits,
                })
            }
        };
        let unticked = self.vetoes.into_iter().filter_map(|veto| match veto {
            Veto::Group(kind, column) => Some(Unticked {
                kind: kind.into_live(),
                column: column.map(ColumnRef::Stored),
            }),
            _ => None,
        });
        super::Entry {
            id,
            action,
            skipped: self.skipped,
            unticked: unticked.collect(),
        }
    }
}

impl Veto {
    fn into_mark(self) -> Option<Mark> {
        let (row, column) = match self {
            Veto::Group(..) => return None,
            Veto::Column(column) => (None, Some(column)),
            Veto::Row(row) => (Some(row), None),
            Veto::Cell(row, column) => (Some(row), Some(column)),
        };
        let rows = Vec::from_iter(row.map(RowRef::Stored));
        let columns = Vec::from_iter(column.map(ColumnRef::Stored));
        Some(Mark {
            id: EntryId(0),
            scope: None,
            rows,
            columns,
        })
    }
}

impl Record {
    pub fn migrate(self) -> (super::Record, Vec<Alias>) {
        let fixed = steps::Fixed {
            today: self.fixed.today,
            seed: self.fixed.seed,
        };
        let mut record = super::Record::new(table_id_in_v1(&self.table), self.table, fixed);
        record.entries = (1..)
            .zip(self.entries)
            .map(|(id, entry)| entry.migrate(EntryId(id)))
            .collect();
        record.marks = self
            .vetoes
            .into_values()
            .flatten()
            .filter_map(Veto::into_mark)
            .map(Rc::new)
            .collect();
        for name in record.other_tables() {
            record.tables.insert(name.clone(), table_id_in_v1(&name));
        }
        (record, self.aliases)
    }
}
