//! Which row of one table is which row of another.

use super::is_same;
use steps::Keys;
use table::{Column, Decimal, RowId, Table};

/// A column of the old table, and its counterpart in the new.
pub type ColumnPair<'a> = [&'a Column; 2];

#[derive(Clone)]
pub struct Pairing<'a> {
    /// The rows of each table that are still unmatched.
    pub open: [Table; 2],
    pub shared: Vec<ColumnPair<'a>>,
    /// The old row for each new row id.
    partners: Vec<Option<RowId>>,
    tolerance: Option<Decimal>,
}

impl<'a> Pairing<'a> {
    pub fn new(
        old: &Table,
        new: &Table,
        shared: Vec<ColumnPair<'a>>,
        tolerance: Option<Decimal>,
    ) -> Self {
        Pairing {
            open: [old.clone(), new.clone()],
            shared,
            partners: vec![None; new.rows.held().len()],
            tolerance,
        }
    }

    pub fn partner(&self, new_row: RowId) -> Option<RowId> {
        self.partners.get(new_row as usize).copied().flatten()
    }

    pub fn keys(&self, columns: &[ColumnPair], exact: bool) -> Keys<2> {
        Keys::new([&self.open[0], &self.open[1]], columns, exact)
    }

    /// In how many of these columns two rows agree.
    pub fn cells_in_common(&self, columns: &[ColumnPair], old_row: RowId, new_row: RowId) -> usize {
        columns
            .iter()
            .filter(|pair| is_same(**pair, old_row, new_row, self.tolerance))
            .count()
    }

    /// How many cells of these columns agree, over all the rows that are matched.
    pub fn agreement(&self, columns: &[ColumnPair]) -> usize {
        let matched = (0..)
            .zip(&self.partners)
            .filter_map(|(new_row, old_row)| Some(((*old_row)?, new_row)));
        matched
            .map(|(old_row, new_row)| self.cells_in_common(columns, old_row, new_row))
            .sum()
    }

    /// Matches each of these old rows with its new one.
    pub fn join(&mut self, matches: &[(RowId, RowId)]) {
        let mut is_taken = vec![false; self.open[0].rows.held().len()];
        for (old_row, new_row) in matches {
            is_taken[*old_row as usize] = true;
            self.partners[*new_row as usize] = Some(*old_row);
        }
        self.open[0].keep_rows(|row| !is_taken[row as usize]);
        self.open[1].keep_rows(|row| self.partners[row as usize].is_none());
    }

    /// Matches open rows with equal keys, in order, where `accept` agrees.
    pub fn link(
        &mut self,
        columns: &[ColumnPair],
        exact: bool,
        accept: impl Fn(&Self, RowId, RowId) -> bool,
    ) {
        if columns.is_empty() {
            return;
        }
        let Keys {
            codes: [old_codes, new_codes],
            count,
        } = self.keys(columns, exact);
        // The old rows of each key, as a linked list.
        let mut first = vec![None; count + 1];
        let mut next = vec![None; old_codes.len()];
        for row in self.open[0].rows.iter().rev() {
            next[*row as usize] = first[old_codes[*row as usize] as usize].replace(*row);
        }
        let mut matches = Vec::new();
        for new_row in self.open[1].rows.iter().copied() {
            let waiting = &mut first[new_codes[new_row as usize] as usize];
            if let Some(old_row) = waiting.filter(|old_row| accept(self, *old_row, new_row)) {
                *waiting = next[old_row as usize];
                matches.push((old_row, new_row));
            }
        }
        self.join(&matches);
    }

    pub fn link_all(&mut self, columns: &[ColumnPair], exact: bool) {
        self.link(columns, exact, |_, _, _| true);
    }
}
