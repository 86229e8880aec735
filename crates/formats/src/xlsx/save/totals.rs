//! Totals above or below a table that are typed numbers, which Excel will not work out again.

use crate::outside::{about_copied, about_renewed, renew};
use origin::{HasOrigin, OutsideCell};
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
        let surround = &change.before.origin().surround;
        let above = surround.above.iter().map(|line| (line.row, line));
        let below = surround.below.iter();
        let below = below.map(|line| (surround.rows.end + line.row, line));
        let mut renewed = Vec::new();
        for (row, line) in above.chain(below) {
            for old in line.cells.iter().filter(|cell| !cell.tag.is_formula()) {
                let Some(column) = old.total_of.and_then(|id| change.after.column_by_id(id)) else {
                    continue;
                };
                let mut new = old.clone();
                renewed.extend(renew(&mut new, column, &change.after));
                if new != *old {
                    totals.cells.insert((row, old.column), new);
                }
            }
        }
        let copied = crate::copied_figures(&change.before).filter(|cell| !cell.tag.is_formula());
        totals.notes.extend(about_renewed(renewed));
        totals.notes.extend(about_copied(copied));
        totals
    }

    /// The new total for a cell, with the column that it adds up.
    pub fn at<'a>(&'a self, place: (u32, u32), table: &'a Table) -> Option<(Cell<'a>, &'a Column)> {
        let total = self.cells.get(&place)?;
        Some((total.cell(), table.column_by_id(total.total_of?)?))
    }
}
