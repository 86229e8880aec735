//! The difference between two versions of a table. Ids make it exact: nothing is aligned by
//! guessing.

use crate::{Column, ColumnId, RowId, Rows, Table};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Same,
    Changed,
    Added,
    Removed,
}

#[derive(Clone, Debug)]
pub struct ColumnChange {
    pub id: ColumnId,
    /// The column's index in each version that has it.
    pub before: Option<usize>,
    pub after: Option<usize>,
    /// Cells that differ, in rows that both versions hold.
    pub changed: usize,
    /// Those among them in which the same formula has another result.
    pub recalculated: usize,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub before: Table,
    pub after: Table,
    /// The new columns in order, with removed ones near where they were.
    pub columns: Vec<ColumnChange>,
    pub rows_added: usize,
    pub rows_removed: usize,
    pub rows_reordered: bool,
    pub columns_reordered: bool,
    /// The rows of an earlier table that this one replaces whole.
    pub rows_replaced: Option<usize>,
    edited: Vec<bool>,
}

impl Change {
    pub fn between(before: &Table, after: &Table) -> Change {
        if before.generation != after.generation {
            return Change::replacing(before, after);
        }
        let places: HashMap<ColumnId, usize> = before
            .columns
            .iter()
            .enumerate()
            .map(|(index, column)| (column.id, index))
            .collect();
        let mut edited = vec![false; after.rows.held().len()];
        let mut columns = Vec::new();
        let empty = Column::default();
        for (index, column) in after.columns.iter().enumerate() {
            let place = places.get(&column.id).copied();
            let mut changed = 0;
            let mut recalculated = 0;
            let old = place.map_or(&empty, |place| &before.columns[place]);
            old.differences(column, |row| {
                if before.rows.holds(row) && after.rows.holds(row) {
                    edited[row as usize] = true;
                    changed += usize::from(place.is_some());
                    recalculated += usize::from(old.keeps_formula(column, row));
                }
            });
            columns.push(ColumnChange {
                id: column.id,
                before: place,
                after: Some(index),
                changed,
                recalculated,
            });
        }
        let columns_reordered = !columns
            .iter()
            .filter_map(|column| column.before)
            .is_sorted();
        let kept_columns: HashSet<ColumnId> =
            after.columns.iter().map(|column| column.id).collect();
        for (index, column) in before
            .columns
            .iter()
            .enumerate()
            .filter(|(_, old)| !kept_columns.contains(&old.id))
        {
            let removed = ColumnChange {
                id: column.id,
                before: Some(index),
                after: None,
                changed: 0,
                recalculated: 0,
            };
            columns.insert(index.min(columns.len()), removed);
        }
        let kept = || after.rows.iter().filter(|row| before.rows.holds(**row));
        let same_rows = std::sync::Arc::ptr_eq(&before.rows, &after.rows);
        let kept_rows = if same_rows {
            after.rows.len()
        } else {
            kept().count()
        };
        Change {
            columns,
            rows_added: after.rows.len() - kept_rows,
            rows_removed: before.rows.len() - kept_rows,
            rows_reordered: !same_rows
                && !kept().eq(before.rows.iter().filter(|row| after.rows.holds(**row))),
            columns_reordered,
            rows_replaced: None,
            edited,
            before: before.clone(),
            after: after.clone(),
        }
    }

    pub fn creating(table: &Table) -> Change {
        Change::between(
            &Table {
                generation: table.generation,
                ..Table::default()
            },
            table,
        )
    }

    /// For tables whose rows have nothing to do with each other.
    pub fn replacing(before: &Table, after: &Table) -> Change {
        Change {
            rows_replaced: Some(before.rows.len()),
            ..Change::creating(after)
        }
    }

    /// The rows that were added to those of the earlier version.
    pub fn added_rows(&self) -> Rows {
        let any = self.rows_added > 0 && !self.before.columns.is_empty();
        self.after
            .rows
            .iter()
            .copied()
            .take_while(|_| any)
            .filter(|row| !self.before.rows.holds(*row))
            .collect()
    }

    pub fn fate(&self, row: RowId) -> Fate {
        match (self.before.rows.holds(row), self.after.rows.holds(row)) {
            (true, true) if self.edited[row as usize] => Fate::Changed,
            (true, true) => Fate::Same,
            (false, _) => Fate::Added,
            (true, false) => Fate::Removed,
        }
    }

    /// The rows of both versions. Removed rows stand where they were, or last if the others were
    /// reordered.
    pub fn lines(&self) -> Vec<RowId> {
        if self.rows_removed == 0 {
            return self.after.rows.to_vec();
        }
        let mut lines = Vec::with_capacity(self.after.rows.len() + self.rows_removed);
        let mut old = self.before.rows.iter().copied();
        for row in self.after.rows.iter().copied() {
            if !self.rows_reordered && self.before.rows.holds(row) {
                lines.extend(old.by_ref().take_while(|earlier| *earlier != row));
            }
            lines.push(row);
        }
        lines.extend(old.filter(|row| !self.after.rows.holds(*row)));
        lines
    }

    pub fn cells_changed(&self) -> usize {
        self.columns.iter().map(|column| column.changed).sum()
    }

    /// A column as it was and as it is.
    pub fn sides(&self, place: &ColumnChange) -> (Option<&Column>, Option<&Column>) {
        let old = place.before.map(|index| &self.before.columns[index]);
        let new = place.after.map(|index| &self.after.columns[index]);
        (old, new)
    }
}
