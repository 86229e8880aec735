//! Where a table's cells are in its sheet, and the formulas that they hold there.

use crate::formula::Formula;
use crate::moves::Moves;
use origin::{HasOrigin, Line, cell_name};
use table::{Column, ColumnId, RowId, Table};

pub struct Addresses {
    /// By row id. Empty if each row is where it was.
    rows: Vec<u32>,
    columns: Vec<(ColumnId, u32)>,
    /// How far the lines below the table have moved.
    below: i64,
}

impl Addresses {
    /// A table that does not have its workbook is taken to be as it was read.
    pub fn of(table: &Table) -> Addresses {
        let ids = table.columns.iter().map(|column| column.id);
        let moves = Moves::of(table).and_then(Result::ok);
        let Some((moves, place)) = moves.zip(table.place()) else {
            return Addresses {
                rows: Vec::new(),
                columns: ids.clone().zip(ids).collect(),
                below: 0,
            };
        };
        let (top, left) = place.corner;
        let mut rows = vec![0; table.rows.held().len()];
        for (id, slot) in table.rows.iter().zip(&moves.rows.slots) {
            rows[*id as usize] = (slot - moves.top()).saturating_add(top);
        }
        let slots = moves.columns.slots.iter();
        let places = slots.map(|slot| (slot - moves.columns.span.start).saturating_add(left));
        let end = i64::from(moves.rows.new_end - moves.top()) + i64::from(top);
        Addresses {
            rows,
            columns: ids.zip(places).collect(),
            below: end - i64::from(moves.rows.span.end),
        }
    }

    pub fn row(&self, id: RowId) -> u32 {
        self.rows.get(id as usize).copied().unwrap_or(id)
    }

    pub fn column(&self, id: ColumnId) -> Option<u32> {
        let found = self.columns.iter().find(|(own, _)| *own == id);
        found.map(|(_, place)| *place)
    }

    pub fn column_at(&self, place: u32) -> Option<ColumnId> {
        let found = self.columns.iter().find(|(_, own)| *own == place);
        found.map(|(id, _)| *id)
    }

    /// The row of a line above or below the table.
    pub fn line(&self, line: &Line, table: &Table) -> Option<u32> {
        let row = line.file_row?;
        let is_below = row >= table.origin().surround.rows.end;
        u32::try_from(i64::from(row) + if is_below { self.below } else { 0 }).ok()
    }

    /// Such as `C5`.
    pub fn name(&self, row: RowId, column: ColumnId) -> Option<String> {
        Some(cell_name(self.row(row), self.column(column)?))
    }

    /// Such as `=C5*2`.
    pub fn formula(&self, row: RowId, column: &Column) -> Option<String> {
        let stored = stored_formula(column, row)?;
        Some(Formula::from_stored(stored).shown_in(self.row(row)))
    }
}

/// In the form of `FormulaTexts`.
pub fn stored_formula(column: &Column, row: RowId) -> Option<&str> {
    let stored = column.formula_texts.shown.get(row).text;
    (column.cells.get(row).tag.is_formula() && !stored.is_empty()).then_some(stored)
}
