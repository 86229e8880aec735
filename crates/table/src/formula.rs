//! A column's formulas, and whether their results can be used.

use crate::{Cell, Cells, Column, ColumnId, Kind, RowId, Rows, Table, Tag};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;

/// Stands in a cell whose formula has no stored result.
pub const NO_RESULT: &str = "#NO RESULT";

/// Stands in a cell whose result is out of date, and which only Excel can work out.
pub const NEEDS_EXCEL: &str = "needs Excel";

/// The formulas of a workbook's column, by row id. Each is written as it would be in the sheet's
/// first row, so that one filled down a column is stored once.
#[derive(Clone, Debug, Default)]
pub struct FormulaTexts {
    /// Those that were typed or calculated here. They name places as the workbook first had them.
    pub own: Cells,
    /// All of them, as the saved workbook would have them.
    pub shown: Cells,
}

/// What the formulas of one column read, roughly. A table that has no copy of its workbook tells
/// by this what is out of date.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Formulas {
    pub example: String,
    pub columns: BTreeSet<ColumnId>,
    pub sheets: BTreeSet<String>,
    pub reads_other_rows: bool,
    /// Uses a name or a computed reference, which could be any cell.
    pub reads_anything: bool,
    pub unusable: Option<Unusable>,
    /// Some results had none of Excel's to be compared with.
    pub is_ours: bool,
    /// It is a new column, which gets a formula in the totals row too.
    pub has_total: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unusable {
    Missing,
    Stale,
    NeedsExcel,
    /// The results are all zero, as a program that cannot calculate writes them.
    Zeros,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "“{column}” holds formulas such as ={example}, {}. Replace it with a calculated column, remove it, or keep it as it is with a “Keep stored results” step.",
    match .cause {
        Unusable::Missing => "and the file has no results for them. Saving it once in Excel would add them",
        Unusable::Stale => "and their results are out of date because the table has changed",
        Unusable::NeedsExcel => "and some of their results need Excel to work them out",
        Unusable::Zeros => "whose stored results are zeros that may only stand in for real ones. \
                            A “Work out formulas” step replaces them",
    }
)]
pub struct UnusableResults {
    pub column: String,
    pub example: String,
    pub cause: Unusable,
}

impl Cell<'_> {
    pub const NEEDS_EXCEL: Cell<'static> = Cell {
        text: NEEDS_EXCEL,
        tag: Tag(Tag::of(Kind::Error).0 | Tag::FILLED_DOWN.0),
    };

    /// Whether it only stands in for a formula's result.
    pub fn lacks_result(self) -> bool {
        self.tag.kind() == Kind::Error && [NO_RESULT, NEEDS_EXCEL].contains(&self.text)
    }
}

impl Column {
    /// Turns the formulas in `rows` into their results.
    pub fn keep_results(&mut self, rows: &Rows) {
        let Ok(cells) = self.cells.rewrite(rows, |cell, out| {
            out.push_str(cell.text);
            Ok::<_, Infallible>(Some(cell.tag.with_formula(false)))
        });
        self.cells = cells;
    }

    /// Gives `rows` a formula of their own. Their cells stay as its results for now.
    pub fn give_formula(&mut self, rows: &Rows, formula: &str) {
        let Ok(own) = self.formula_texts.own.rewrite(rows, |_, out| {
            out.push_str(formula);
            Ok::<_, Infallible>(Some(Tag::WRITTEN))
        });
        let Ok(cells) = self.cells.rewrite(rows, |cell, out| {
            out.push_str(cell.text);
            Ok::<_, Infallible>(Some(cell.tag.with_formula(true)))
        });
        self.formula_texts.own = own;
        self.cells = cells;
    }

    /// Gives a cell a formula of its own, which has no result yet.
    pub fn enter_formula(&mut self, row: RowId, formula: &str) {
        let rows = Rows::from(vec![row]);
        self.give_formula(&rows, formula);
        let Ok(cells) = self
            .cells
            .rewrite(&rows, |_, _| Ok::<_, Infallible>(Some(Tag::FILLED_DOWN)));
        self.cells = cells;
        self.formulas.get_or_insert_default();
    }

    /// Whether a cell holds the same formula in both versions of a column.
    pub fn keeps_formula(&self, new: &Column, row: RowId) -> bool {
        let has_same_text = || {
            let [old, new] = [self, new].map(|own| own.formula_texts.own.get(row).text);
            (old.is_empty() && new.is_empty()) || old == new
        };
        self.cells.get(row).tag.is_formula()
            && new.cells.get(row).tag.is_formula()
            && has_same_text()
    }

    /// Calls `visit` with each id at which the cell or its own formula differs.
    pub fn differences(&self, new: &Column, mut visit: impl FnMut(RowId)) {
        self.cells.differences(&new.cells, &mut visit);
        let own = &self.formula_texts.own;
        own.differences(&new.formula_texts.own, |row| {
            let cell = new.cells.get(row);
            if cell.tag.is_formula() && !self.cells.get(row).differs(cell) {
                visit(row);
            }
        });
    }

    /// How many of `rows` hold a formula.
    pub fn count_formulas(&self, rows: &Rows) -> usize {
        let mut formulas = 0;
        self.cells.tally(rows, |cell, count| {
            formulas += if cell.tag.is_formula() { count } else { 0 };
            self.formulas.is_some()
        });
        formulas
    }

    /// Whether most of `rows`, not counting some just added, hold formulas that read the table, or
    /// that were made here.
    pub fn is_calculated(&self, rows: &Rows, just_added: usize) -> bool {
        let has_own = !self.formula_texts.own.is_unused();
        self.formulas
            .as_ref()
            .is_some_and(|formulas| has_own || !formulas.columns.is_empty())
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
    /// `given` values. The cells are marked as formulas with no result. Recalculating the
    /// workbook gives them their text and their value.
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

    /// A step that has changed a formula's result has put a value in the formula's place.
    pub fn replace_edited_formulas(&mut self, before: &Table) {
        for column in self
            .columns
            .iter_mut()
            .filter(|_| self.generation == before.generation)
        {
            let old = before.column_by_id(column.id);
            let Some(old) = old.filter(|old| old.formulas.is_some()) else {
                continue;
            };
            let mut edited = Vec::new();
            old.cells.differences(&column.cells, |row| {
                if old.keeps_formula(column, row) {
                    edited.push(row);
                }
            });
            column.keep_results(&edited.into());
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
    pub fn outdate_readers_of_other_sheets(&mut self) -> bool {
        self.outdate(BTreeSet::new(), |formulas| {
            // Another sheet may pass the change on.
            formulas.reads_anything || !formulas.sheets.is_empty()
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
