//! Whether a row of a sheet is an earlier one, corrected, or another record.
//!
//! In doubt it is another. That shows up as a clash, where a wrong match would carry an edit to the wrong record.

use crate::compare::{ColumnPair, Pairing};
use std::cell::OnceCell;
use std::collections::HashMap;
use table::text::match_key;
use table::{Reading, RowId, Table};

const LEAST_SIMILARITY: f64 = 0.7;
/// A row that has another number, or another name and place, must keep this many values of its own.
const OWN_VALUES_NEEDED: usize = 3;

pub struct Likeness<'a> {
    base: &'a Table,
    columns: &'a [ColumnPair<'a>],
    /// How often each column of the base holds each text.
    counts: Vec<OnceCell<HashMap<&'a str, u32>>>,
    naming_column: OnceCell<Option<usize>>,
}

fn digits(text: &str) -> String {
    text.chars().filter(char::is_ascii_digit).collect()
}

/// A misspelling put right. Another number makes another invoice.
fn is_respelt(old: &str, new: &str) -> bool {
    let similarity = strsim::normalized_damerau_levenshtein(&match_key(old), &match_key(new));
    digits(old) == digits(new) && similarity >= LEAST_SIMILARITY
}

impl<'a> Likeness<'a> {
    pub fn new(base: &'a Table, columns: &'a [ColumnPair<'a>]) -> Self {
        Likeness {
            base,
            columns,
            counts: vec![OnceCell::new(); columns.len()],
            naming_column: OnceCell::new(),
        }
    }

    fn counts(&self, index: usize) -> &HashMap<&'a str, u32> {
        self.counts[index].get_or_init(|| {
            let [old, _] = self.columns[index];
            let mut counts = HashMap::new();
            for row in self.base.rows.iter() {
                *counts.entry(old.cells.get(*row).text).or_default() += 1;
            }
            counts
        })
    }

    /// The first column of names or ids in which nothing repeats. Line numbers name nothing.
    fn naming_column(&self) -> Option<usize> {
        let names_rows = |index: &usize| {
            let [old, _] = self.columns[*index];
            let may_name = old.reading == Reading::Text
                || (*index == 0 && !crate::compare::counts_up(old, self.base));
            may_name && self.counts(*index).len() == self.base.rows.len()
        };
        *self
            .naming_column
            .get_or_init(|| (0..self.columns.len()).find(names_rows))
    }

    pub fn is_same_record(
        &self,
        pairing: &Pairing,
        (old_row, new_row): (RowId, RowId),
        has_moved: bool,
    ) -> bool {
        let width = self.columns.len();
        let old_text = |index: usize| self.columns[index][0].cells.get(old_row).text;
        let agrees =
            |index: &usize| pairing.cells_in_common(&[self.columns[*index]], old_row, new_row) == 1;
        let agreeing: Vec<usize> = (0..width).filter(agrees).collect();
        let is_own = |index: &&usize| {
            !old_text(**index).is_empty() && self.counts(**index).get(old_text(**index)) == Some(&1)
        };
        let own_values = agreeing.iter().filter(is_own).count();
        let differs_once = agreeing.len() + 1 >= width;
        let half_agree = agreeing.len() >= width / 2;
        let Some(name) = self.naming_column() else {
            return if has_moved {
                half_agree && own_values > 0
            } else {
                half_agree
            };
        };
        if agreeing.contains(&name) {
            return true;
        }
        let new_name = self.columns[name][1].cells.get(new_row).text;
        if is_respelt(old_text(name), new_name) {
            return differs_once || (half_agree && own_values > 0);
        }
        let is_renumbered = digits(old_text(name)) != digits(new_name);
        let needed = if has_moved || is_renumbered {
            OWN_VALUES_NEEDED
        } else {
            1
        };
        differs_once && own_values >= needed
    }
}

#[cfg(test)]
mod tests {
    use super::is_respelt;

    #[test]
    fn a_misspelling_is_not_another_name_or_number() {
        assert!(is_respelt("Brich & Co", "Birch & Co") && is_respelt("acme ltd", "Acme Ltd."));
        assert!(!is_respelt("Ben", "Zoe") && !is_respelt("INV-102", "INV-105"));
    }
}
