//! Typed totals above or below a table, as they are to be saved.

use crate::outside::{about_copied, about_renewed};
use origin::OutsideCell;
use std::collections::HashMap;
use table::change::Change;
use table::{Cell, Column, Table};

#[derive(Default)]
pub struct TypedTotals {
    /// Those that have changed, by their old row and column.
    cells: HashMap<(u32, u32), OutsideCell>,
    pub notes: Vec<String>,
}

impl TypedTotals {
    pub fn after(change: &Change) -> TypedTotals {
        let mut totals = TypedTotals::default();
        if change.cells_changed() + change.rows_added + change.rows_removed == 0 {
            return totals;
        }
        let mut words = Vec::new();
        for total in workbook::totals::renewed(&change.after) {
            words.extend(total.words);
            if total.is_changed {
                totals
                    .cells
                    .insert((total.row, total.cell.column), total.cell);
            }
        }
        let copied = crate::copied_figures(&change.before).filter(|cell| !cell.tag.is_formula());
        totals.notes.extend(about_renewed(words));
        totals.notes.extend(about_copied(copied));
        totals
    }

    pub fn are_changed(&self) -> bool {
        !self.cells.is_empty()
    }

    /// The new total for a cell, with the column that it adds up.
    pub fn at<'a>(&'a self, place: (u32, u32), table: &'a Table) -> Option<(Cell<'a>, &'a Column)> {
        let total = self.cells.get(&place)?;
        Some((total.cell(), table.column_by_id(total.total_of?)?))
    }
}
