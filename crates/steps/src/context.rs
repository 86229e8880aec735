//! The tables that a plan works on, and running a step on them.

use crate::formula::{Live, NotLive};
use crate::{Fixed, PlanError, Step, StepError, ops};
use origin::HasOrigin;
use scripts::{Job, Output};
use std::collections::BTreeMap;
use table::naming::KnownNames;
use table::text::match_key;
use table::{Column, ColumnId, NameSource, RowId, Table};

/// Runs JavaScript somewhere that can be stopped.
pub trait Scripts {
    async fn run(&self, job: Job, tables: Vec<Table>) -> Output;
}

#[derive(Clone, Debug)]
pub struct StepContext {
    /// The table that steps work on.
    pub name: String,
    pub table: Table,
    /// Where that table is a new copy, the name of the original.
    pub(crate) copied_from: Option<String>,
    pub others: BTreeMap<String, Table>,
    /// Files that steps have made, by path.
    pub files: BTreeMap<String, String>,
    pub fixed: Fixed,
}

/// What a step found, besides what it changed.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub notes: Vec<Note>,
    /// Each removed duplicate, with the row that was kept.
    pub twins: Vec<(RowId, RowId)>,
    /// A workbook's column that has been calculated, with the Excel formula that it could have.
    pub calculated: Option<(ColumnId, Result<Live, NotLive>)>,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub text: String,
    /// It could point at a mistake.
    pub warning: bool,
    /// The rows that it is about.
    pub rows: Vec<RowId>,
}

impl Report {
    pub fn note(&mut self, text: String) {
        self.notes.push(Note {
            text,
            warning: false,
            rows: Vec::new(),
        });
    }

    pub(crate) fn note_of(&mut self, rows: Vec<RowId>, text: String) {
        self.notes.push(Note {
            text,
            warning: false,
            rows,
        });
    }

    pub fn warn(&mut self, text: String) {
        self.notes.push(Note {
            text,
            warning: true,
            rows: Vec::new(),
        });
    }

    /// Warns about some rows, if there are any. `words` gets their count, such as `3 rows`.
    pub(crate) fn warn_of(&mut self, rows: Vec<RowId>, words: impl FnOnce(String) -> String) {
        if !rows.is_empty() {
            self.notes.push(Note {
                text: words(table::text::counted(rows.len(), "row")),
                warning: true,
                rows,
            });
        }
    }
}

impl StepContext {
    pub fn new(
        name: String,
        table: Table,
        others: BTreeMap<String, Table>,
        fixed: Fixed,
    ) -> StepContext {
        StepContext {
            name,
            table,
            copied_from: None,
            others,
            files: BTreeMap::new(),
            fixed,
        }
    }

    pub fn tables(&self) -> impl Iterator<Item = (&String, &Table)> {
        [(&self.name, &self.table)].into_iter().chain(&self.others)
    }

    pub fn tables_mut(&mut self) -> impl Iterator<Item = (&String, &mut Table)> {
        [(&self.name, &mut self.table)]
            .into_iter()
            .chain(&mut self.others)
    }

    /// The table with this name, or else with a name that differs only in case.
    pub fn find(&self, name: &str) -> Result<(&String, &Table), StepError> {
        let exact = self.tables().find(|(own, _)| *own == name);
        exact
            .or_else(|| {
                self.tables()
                    .find(|(own, _)| match_key(own) == match_key(name))
            })
            .ok_or_else(|| StepError::MissingTable(name.to_owned()))
    }

    pub(crate) fn turn_to(&mut self, name: String, table: Table) {
        let left = (
            std::mem::replace(&mut self.name, name),
            std::mem::replace(&mut self.table, table),
        );
        self.others.insert(left.0, left.1);
        self.others.remove(&self.name);
        self.copied_from = None;
    }

    /// After an error the context may hold half a step, so callers keep the one from before.
    pub async fn run(&mut self, step: &Step, scripts: &impl Scripts) -> Result<Report, StepError> {
        let name = self.name.clone();
        let before = self.table.clone();
        let mut report = Report::default();
        ops::run(self, step, scripts, &mut report).await?;
        if self.name == name {
            self.table.check_size()?;
            self.table.replace_edited_formulas(&before);
            self.table.outdate_unless_recalculated(&before);
            self.table.add_up_again(&before);
            self.judge_new_names(&before);
        }
        if self.table.columns.is_empty() {
            Err(StepError::Needs("to leave at least one column"))
        } else {
            Ok(report)
        }
    }

    /// Whichever step gave a column its name, it is judged here.
    fn judge_new_names(&mut self, before: &Table) {
        let is_new = |column: &Column| {
            column.name_source == NameSource::Given
                && before.columns.iter().all(|old| old.name != column.name)
        };
        if !self.table.columns.iter().any(is_new) {
            return;
        }
        let mut known = KnownNames::default();
        for (name, table) in [(&self.name, before)].into_iter().chain(&self.others) {
            if !table.origin().derived {
                known.add(name, NameSource::Label);
            }
            for column in &table.columns {
                known.add(&column.name, column.name_source);
            }
        }
        for column in self
            .table
            .columns
            .iter_mut()
            .filter(|column| is_new(column))
        {
            column.name_source = known.judge(&column.name);
        }
    }

    /// Finds what is wrong with a plan before any of it runs, by trying it on the tables without
    /// their rows.
    pub async fn check(&self, steps: &[Step]) -> Result<(), PlanError> {
        struct NoRows;
        impl Scripts for NoRows {
            async fn run(&self, _: Job, _: Vec<Table>) -> Output {
                Output::default()
            }
        }
        let mut context = self.clone();
        for (_, table) in context.tables_mut() {
            *table = table.without_rows();
        }
        for (index, step) in steps.iter().enumerate() {
            match context.run(step, &NoRows).await {
                // What a value must look like depends on readings that earlier steps may yet
                // change.
                Ok(_) | Err(StepError::Literal { .. }) => {}
                Err(cause) => return Err(PlanError::at(index, cause)),
            }
            // From here on, the columns depend on the cells.
            if matches!(step, Step::Pivot { .. } | Step::Script { .. }) {
                break;
            }
        }
        Ok(())
    }
}
