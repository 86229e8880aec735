//! Which row and column an edit or a mark means, however often the plan is changed and run again.
//!
//! A stored row has an id for good. One that the plan makes gets its id only while the plan runs,
//! and another the next time, so it is known by the entry that made it.

use protocol::EntryId;
use std::cell::OnceCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;
use steps::Writes;
use table::{Column, ColumnId, RowId, Table, TableId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RowRef {
    Stored(RowId),
    Inserted {
        by: EntryId,
        index: u32,
    },
    /// By a step: the row with this key, counting from 0 where several have it.
    Made {
        by: EntryId,
        key: Vec<String>,
        occurrence: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnRef {
    Stored(ColumnId),
    /// Under the name that the step gave it.
    Made {
        by: EntryId,
        name: String,
    },
}

/// Whose rows a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowSet {
    Stored {
        generation: u32,
    },
    /// Those of a summary.
    Made {
        by: EntryId,
    },
}

/// References hold only within the scope that they were made in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub table: TableId,
    pub rows: RowSet,
}

/// Turns a table's ids into references and back, at one point of one run.
#[derive(Clone)]
pub struct Identities {
    pub scope: Scope,
    inserted: Vec<(EntryId, Range<RowId>)>,
    made_rows: Vec<Rc<MadeRows>>,
    filled_columns: Vec<FilledColumn>,
}

#[derive(Clone)]
struct FilledColumn {
    by: EntryId,
    name: String,
    id: ColumnId,
    is_new: bool,
}

struct MadeRows {
    by: EntryId,
    ids: Range<RowId>,
    key_columns: Vec<Column>,
    /// A summary's key has a place for each blank. Any other row's must not depend on which blank
    /// columns there are.
    keeps_blanks: bool,
    /// Each key's hash with its row, in order. It is made when the first of these rows is edited.
    index: OnceCell<Vec<(u64, RowId)>>,
}

fn hash_of(key: &[impl AsRef<str>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for text in key {
        text.as_ref().hash(&mut hasher);
    }
    hasher.finish()
}

impl MadeRows {
    fn key(&self, row: RowId) -> Vec<&str> {
        let texts = self
            .key_columns
            .iter()
            .map(|column| column.cells.get(row).text);
        texts
            .filter(|text| self.keeps_blanks || !text.is_empty())
            .collect()
    }

    fn rows_with(&self, key: &[String]) -> impl Iterator<Item = RowId> {
        let index = self.index.get_or_init(|| {
            let mut index: Vec<_> = self
                .ids
                .clone()
                .map(|row| (hash_of(&self.key(row)), row))
                .collect();
            index.sort_unstable();
            index
        });
        let hash = hash_of(key);
        let first = index.partition_point(|(other, _)| *other < hash);
        let candidates = index[first..]
            .iter()
            .take_while(move |(other, _)| *other == hash);
        candidates
            .map(|(_, row)| *row)
            .filter(move |row| self.key(*row) == key)
    }
}

impl Identities {
    pub fn of_stored(id: TableId, table: &Table) -> Identities {
        Identities::within(Scope {
            table: id,
            rows: RowSet::Stored {
                generation: table.generation,
            },
        })
    }

    fn within(scope: Scope) -> Identities {
        Identities {
            scope,
            inserted: Vec::new(),
            made_rows: Vec::new(),
            filled_columns: Vec::new(),
        }
    }

    pub fn covers(&self, scope: Option<Scope>) -> bool {
        scope.is_none_or(|scope| scope == self.scope)
    }

    pub fn note_inserted(&mut self, by: EntryId, ids: Range<RowId>) {
        self.inserted.push((by, ids));
    }

    /// Notes the rows and columns that a step made.
    pub fn note_step(&mut self, by: EntryId, writes: &Writes, before: &Table, after: &Table) {
        let is_replaced = before.generation != after.generation;
        if is_replaced {
            *self = Identities::within(Scope {
                rows: RowSet::Made { by },
                ..self.scope
            });
        }
        let named = match writes {
            Writes::Columns(columns) => columns.names(),
            _ => &[],
        };
        for column in &after.columns {
            let is_new = is_replaced || before.column_by_id(column.id).is_none();
            if is_new || named.contains(&column.name) {
                self.filled_columns.push(FilledColumn {
                    by,
                    name: column.name.clone(),
                    id: column.id,
                    is_new,
                });
            }
        }
        let ids = if is_replaced {
            0..after.next_row
        } else {
            before.next_row..after.next_row
        };
        if ids.is_empty() {
            return;
        }
        let key_width = match writes {
            Writes::Summary { key_columns } => Some(*key_columns),
            _ => None,
        };
        let key_columns = after
            .columns
            .iter()
            .take(key_width.unwrap_or(usize::MAX))
            .cloned()
            .collect();
        let made = MadeRows {
            by,
            ids,
            key_columns,
            keeps_blanks: key_width.is_some(),
            index: OnceCell::new(),
        };
        self.made_rows.push(Rc::new(made));
    }

    pub fn row_ref(&self, row: RowId) -> RowRef {
        if let Some((by, ids)) = self.inserted.iter().find(|(_, ids)| ids.contains(&row)) {
            return RowRef::Inserted {
                by: *by,
                index: row - ids.start,
            };
        }
        let Some(made) = self.made_rows.iter().find(|made| made.ids.contains(&row)) else {
            return RowRef::Stored(row);
        };
        let key: Vec<String> = made.key(row).into_iter().map(str::to_owned).collect();
        let occurrence = made
            .rows_with(&key)
            .take_while(|other| *other != row)
            .count();
        RowRef::Made {
            by: made.by,
            key,
            occurrence,
        }
    }

    pub fn row(&self, wanted: &RowRef) -> Option<RowId> {
        match wanted {
            RowRef::Stored(row) => Some(*row),
            RowRef::Inserted { by, index } => {
                let (_, ids) = self.inserted.iter().find(|(own, _)| own == by)?;
                ids.clone().nth(*index as usize)
            }
            RowRef::Made {
                by,
                key,
                occurrence,
            } => self
                .made_rows
                .iter()
                .find(|made| made.by == *by)?
                .rows_with(key)
                .nth(*occurrence),
        }
    }

    pub fn column_ref(&self, column: ColumnId) -> ColumnRef {
        match self
            .filled_columns
            .iter()
            .find(|filled| filled.id == column && filled.is_new)
        {
            Some(made) => ColumnRef::Made {
                by: made.by,
                name: made.name.clone(),
            },
            None => ColumnRef::Stored(column),
        }
    }

    pub fn column(&self, wanted: &ColumnRef) -> Option<ColumnId> {
        match wanted {
            ColumnRef::Stored(column) => Some(*column),
            ColumnRef::Made { by, name } => {
                let filled = self
                    .filled_columns
                    .iter()
                    .find(|filled| filled.by == *by && filled.name == *name)?;
                Some(filled.id)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summarised(rows: &[Vec<&str>]) -> Identities {
        let before = Table::from_text(&["a"], &[vec!["1"]]);
        let summary = Table {
            generation: 1,
            ..Table::from_text(&["Region", "Sum"], rows)
        };
        let mut identities = Identities::of_stored(TableId(1), &before);
        identities.note_step(
            EntryId(7),
            &Writes::Summary { key_columns: 1 },
            &before,
            &summary,
        );
        identities
    }

    #[test]
    fn a_group_is_found_by_its_key_whatever_its_place_and_figures() {
        let first = summarised(&[vec!["North", "5"], vec!["South", "6"]]);
        let second = summarised(&[vec!["East", "1"], vec!["West", "2"], vec!["North", "9"]]);
        assert_eq!(second.row(&first.row_ref(0)), Some(2));
        assert_eq!(second.row(&first.row_ref(1)), None);
    }

    #[test]
    fn an_inserted_row_follows_its_edit_to_another_id() {
        let table = Table::from_text(&["a"], &[vec!["1"]]);
        let mut first = Identities::of_stored(TableId(1), &table);
        let mut second = first.clone();
        first.note_inserted(EntryId(3), 1..3);
        second.note_inserted(EntryId(3), 8..10);
        assert_eq!(second.row(&first.row_ref(2)), Some(9));
    }
}
