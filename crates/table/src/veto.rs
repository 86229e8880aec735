//! Leaving part of a change out.

use crate::change::Change;
use crate::groups::ChangeKind;
use crate::{Cell, Column, ColumnId, RowId, Rows, Table, Tag, Value};
use foldhash::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Veto {
    Group(ChangeKind, Option<ColumnId>),
    Column(ColumnId),
    Row(RowId),
    Cell(RowId, ColumnId),
}

pub struct Remainder {
    pub table: Table,
    /// Left-out cells that keep their value but not their spelling, which would now mean something
    /// else.
    pub respelt: Vec<(ColumnId, Vec<RowId>)>,
}

impl Change {
    /// The new table, with whatever is vetoed as it was before.
    pub fn without(&self, vetoes: &[Veto]) -> Remainder {
        let mut table = self.after.clone();
        let mut respelt = Vec::new();
        if vetoes.is_empty() || self.before.columns.is_empty() {
            return Remainder { table, respelt };
        }
        let vetoes: HashSet<Veto> = vetoes.iter().copied().collect();
        let rows = self.remaining_rows(&vetoes);
        if rows[..] != table.rows[..] {
            table.rows = Arc::new(rows.into());
        }
        table.columns.clear();
        for place in &self.columns {
            let is_whole = vetoes.contains(&Veto::Column(place.id));
            let is_vetoed = |kind| is_whole || vetoes.contains(&Veto::Group(kind, Some(place.id)));
            match self.sides(place) {
                (Some(old), None) if is_vetoed(ChangeKind::ColumnRemoved) => {
                    table.columns.push(old.clone())
                }
                (_, None) => {}
                (None, _) if is_vetoed(ChangeKind::ColumnAdded) => {}
                (old, Some(new)) => {
                    let (mut column, restored) = self.restore_cells(old, new, &table.rows, &vetoes);
                    if let Some(old) = old.filter(|old| !is_whole && old.reading != new.reading) {
                        let rows = keep_meanings(&mut column, old, &restored, &table.rows);
                        if !rows.is_empty() {
                            respelt.push((column.id, rows));
                        }
                    }
                    table.columns.push(column);
                }
            }
        }
        Remainder { table, respelt }
    }

    fn remaining_rows(&self, vetoes: &HashSet<Veto>) -> Vec<RowId> {
        let is_vetoed = |kind| vetoes.contains(&Veto::Group(kind, None));
        let mut rows = if self.rows_reordered && is_vetoed(ChangeKind::Reordered) {
            self.before
                .rows
                .iter()
                .chain(self.added_rows().iter())
                .copied()
                .collect()
        } else {
            self.lines()
        };
        rows.retain(
            |row| match (self.before.rows.holds(*row), self.after.rows.holds(*row)) {
                (true, false) => {
                    is_vetoed(ChangeKind::RowRemoved) || vetoes.contains(&Veto::Row(*row))
                }
                (false, true) => {
                    !is_vetoed(ChangeKind::RowAdded) && !vetoes.contains(&Veto::Row(*row))
                }
                _ => true,
            },
        );
        rows
    }

    /// The column with its vetoed cells as they were, and the rows of those cells.
    fn restore_cells(
        &self,
        old: Option<&Column>,
        new: &Column,
        rows: &Rows,
        vetoes: &HashSet<Veto>,
    ) -> (Column, Vec<RowId>) {
        let is_whole = vetoes.contains(&Veto::Column(new.id));
        let mut restored = Vec::new();
        let Ok(cells) = new.cells.rewrite_rows(rows, |row, cell, text| {
            let was = old.map_or(Cell::BLANK, |old| old.cells.get(row));
            let has_new_formula =
                cell.tag.is_formula() && old.is_some_and(|old| !old.keeps_formula(new, row));
            let differs = was.differs(cell) || has_new_formula || (is_whole && was != cell);
            // An added row comes whole, less only the cells that were picked out of it.
            if !differs
                || !(self.before.rows.holds(row) || vetoes.contains(&Veto::Cell(row, new.id)))
            {
                return Ok::<_, Infallible>(None);
            }
            let group = |old| Veto::Group(ChangeKind::of(old, new, row), Some(new.id));
            let is_vetoed = is_whole
                || !self.after.rows.holds(row)
                || vetoes.contains(&Veto::Row(row))
                || vetoes.contains(&Veto::Cell(row, new.id))
                || old.is_some_and(|old| vetoes.contains(&group(old)));
            if !is_vetoed {
                return Ok(None);
            }
            restored.push(row);
            text.push_str(was.text);
            Ok(Some(was.tag))
        });
        let model = old.filter(|_| is_whole).unwrap_or(new);
        let mut column = Column {
            cells,
            ..model.clone()
        };
        if let Some(old) = old.filter(|_| !column.formula_texts.own.is_unused()) {
            let own = &mut column.formula_texts.own;
            let Ok(texts) = own.rewrite_rows(&restored.clone().into(), |row, _, out| {
                out.push_str(old.formula_texts.own.get(row).text);
                Ok::<_, Infallible>(Some(Tag::WRITTEN))
            });
            *own = texts;
        }
        (column, restored)
    }
}

/// A column that is now read another way has got some old cells back. No cell of either kind may
/// change its meaning. Returns the rows that had to be written in the new way for that.
fn keep_meanings(column: &mut Column, old: &Column, restored: &[RowId], rows: &Rows) -> Vec<RowId> {
    let is_misread = |row: &RowId| {
        let meant = old.value(*row);
        !matches!(meant, Value::Text(_))
            && column.reading.suits(meant)
            && column.value(*row) != meant
    };
    let misread: Rows = restored.iter().copied().filter(is_misread).collect();
    if misread.is_empty() {
        if restored
            .iter()
            .any(|row| column.reading.is_odd(column.cells.get(*row)))
        {
            column.review_reading(rows);
        }
        return Vec::new();
    }
    // The old reading may serve for all, as it does when the new cells are ISO dates.
    let reads_alike = |row: &RowId| old.reading.value(column.cells.get(*row)) == column.value(*row);
    if rows
        .iter()
        .filter(|row| !misread.holds(**row))
        .all(reads_alike)
    {
        column.reading = old.reading.clone();
        column.alternative = old.alternative.clone();
        column.reading_chosen = old.reading_chosen;
        return Vec::new();
    }
    let respell = |row, cell: Cell, out: &mut String| {
        Ok::<_, Infallible>(Some(column.spell(old.value(row), cell, out)))
    };
    let Ok(cells) = column.cells.rewrite_rows(&misread, respell);
    column.cells = cells;
    misread.to_vec()
}
