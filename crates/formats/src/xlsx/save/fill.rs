//! Fills a calculated column's formula into new rows.

use super::formulas::copied;
use super::{SaveError, obstacle};
use crate::references::Reads;
use origin::limits::XLSX_ROWS;
use std::collections::HashMap;
use table::text::quoted;

/// The formula that most of a column has, as one row spells it.
pub struct Pattern {
    text: String,
    row: u32,
    /// The rows that have another. The first row is not among them, since a running total starts
    /// differently.
    pub exceptions: Vec<u32>,
}

impl Pattern {
    /// `formulas` are the column's, each with its row, from the top. `first_new` is the first row
    /// to be filled.
    pub fn of(
        column: &str,
        formulas: &[(u32, &str)],
        first_new: u32,
    ) -> Result<Pattern, SaveError> {
        // Formulas that were filled down are the same once they are all copied to one row.
        let shape =
            |(row, text): &(u32, &str)| copied(text, XLSX_ROWS.max as i64 - i64::from(*row), 0);
        let shapes = formulas.iter().map(shape).collect::<Result<Vec<_>, _>>()?;
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for shape in shapes.iter() {
            *counts.entry(shape).or_default() += 1;
        }
        let usual = shapes
            .iter()
            .zip(formulas)
            .rfind(|(shape, _)| counts[shape.as_str()] * 2 >= shapes.len());
        let Some((usual, (row, text))) = usual else {
            return obstacle(format!(
                "{} has no one formula for its new rows to take, so their cells there need typing \
                 in or emptying",
                quoted(column)
            ));
        };
        let other_rows = |text: &str, row| Reads::of(text, "", row).elsewhere;
        if first_new < formulas[0].0
            && other_rows(text, *row) != other_rows(&copied(text, 1, 0)?, row + 1)
        {
            return obstacle(format!(
                "the formulas in {} lead from each row to the next, and a new row comes before \
                 the first of them",
                quoted(column)
            ));
        }
        let exceptions = shapes
            .iter()
            .zip(formulas)
            .skip(1)
            .filter(|(shape, _)| *shape != usual);
        Ok(Pattern {
            text: (*text).to_owned(),
            row: *row,
            exceptions: exceptions.map(|(_, (row, _))| *row).collect(),
        })
    }

    pub fn at(&self, row: u32) -> Result<String, SaveError> {
        copied(&self.text, i64::from(row) - i64::from(self.row), 0)
    }
}
