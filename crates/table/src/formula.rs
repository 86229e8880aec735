//! Whether the results that a workbook stored for its formulas can still be trusted.

use crate::{Column, ColumnId, RowId, Rows, Table, Tag};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;

/// Stands in a cell whose formula has no stored result.
pub const NO_RESULT: &str = "#NO RESULT";

/// What the formulas of one column read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Formulas {
    pub example: String,
    pub columns: BTreeSet<ColumnId>,
    pub sheets: BTreeSet<String>,
    pub reads_other_rows: bool,
    /// Uses a name or a computed reference, which could be any cell.
    pub reads_anything: bool,
    pub unusable: Option<Unusable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unusable {
    Missing,
    Stale,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "“{column}” holds formulas such as ={example}, {}. Replace it with a calculated column, remove it, or keep it as it is with a “Keep stored results” step.",
    match .cause {
        Unusable::Missing => "and the file has no results for them. Saving it once in Excel would add them",
        Unusable::Stale => "and their results are out of date because the table has changed",
    }
)]
pub struct UnusableResults {
    pub column: String,
    pub example: String,
    pub cause: Unusable,
}

impl Column {
    /// How many of `rows` hold a formula.
    pub fn count_formulas(&self, rows: &Rows) -> usize {
        let mut formulas = 0;
        self.cells.tally(rows, |cell, count| {
            formulas += if cell.tag.is_formula() { count } else { 0 };
            self.formulas.is_some()
        });
        formulas
    }

    /// Whether most of `rows`, not counting some just added, hold formulas that read the table.
    pub fn is_calculated(&self, rows: &Rows, just_added: usize) -> bool {
        self.formulas
            .as_ref()
            .is_some_and(|formulas| !formulas.columns.is_empty())
            && self.count_formulas(rows) * 2 > rows.len().saturating_sub(just_added)
    }

    pub fn check_results(&self) -> Result<(), UnusableResults> {
        match &self.formulas {
            Some(Formulas {
                unusable: Some(cause),
                example,
                ..
            }) => Err(UnusableResults {
                column: self.name.clone(),
                example: example.clone(),
                cause: *cause,
            }),
            _ => Ok(()),
        }
    }
}

impl Table {
    /// Fills calculated columns down into rows just added, as Excel would, apart from the columns
    /// `given` values. The cells are marked as formulas with no result. Their text is worked
    /// out when the workbook is saved.
    pub fn fill_formulas(&mut self, added: Range<RowId>, given: &[usize]) {
        let added: Rows = added.collect();
        for (_, column) in self
            .columns
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !given.contains(index))
        {
            if column.is_calculated(&self.rows, added.len()) {
                let Ok(cells) = column
                    .cells
                    .rewrite(&added, |_, _| Ok::<_, Infallible>(Some(Tag::FILLED_DOWN)));
                column.cells = cells;
            }
        }
    }

    /// Marks the formulas whose inputs may differ from what they were in `before`.
    pub fn outdate_formulas(&mut self, before: &Table) {
        if self.columns.iter().all(|column| column.formulas.is_none()) {
            return;
        }
        let change = crate::change::Change::between(before, self);
        let added = change.added_rows();
        let mut edited: BTreeSet<_> = change
            .columns
            .iter()
            .filter(|column| column.changed > 0)
            .map(|column| column.id)
            .collect();
        for column in self
            .columns
            .iter_mut()
            .filter(|column| column.count_formulas(&added) > 0)
        {
            if let Some(formulas) = &mut column.formulas {
                let _ = formulas.unusable.get_or_insert(Unusable::Stale);
            }
            edited.insert(column.id);
        }
        let rows_moved = before.rows[..] != self.rows[..];
        self.outdate(edited, |formulas| {
            rows_moved && (formulas.reads_other_rows || formulas.reads_anything)
        });
    }

    /// Marks the formulas that may read another sheet of the workbook, which has changed. Returns
    /// whether any did.
    pub fn outdate_readers_of(&mut self, sheet: &str) -> bool {
        self.outdate(BTreeSet::new(), |formulas| {
            formulas.reads_anything || formulas.sheets.contains(sheet)
        })
    }

    fn outdate(
        &mut self,
        mut edited: BTreeSet<ColumnId>,
        affected: impl Fn(&Formulas) -> bool,
    ) -> bool {
        let mut any = false;
        loop {
            let next = self.columns.iter_mut().find_map(|column| {
                let formulas = column
                    .formulas
                    .as_mut()
                    .filter(|formulas| formulas.unusable.is_none())?;
                let reads_edit = edited.iter().any(|id| {
                    formulas.columns.contains(id) || (formulas.reads_anything && *id != column.id)
                });
                (reads_edit || affected(formulas)).then_some((column.id, formulas))
            });
            let Some((id, formulas)) = next else {
                return any;
            };
            formulas.unusable = Some(Unusable::Stale);
            edited.insert(id);
            any = true;
        }
    }
}
