//! What a plan asks when it cannot go on, and what each answer does to it.

use super::Planning;
use crate::context::Context;
use crate::plan::{Alias, Record, recipe};
use crate::{Host, Outcome};
use protocol::{Choice, Question};
use steps::{Fix, Step, StepError};
use table::formula::UnusableResults;
use table::{ColumnId, Table, TableId};

/// Offers the workbook's own formula for a calculated column, where it can be put in a step's
/// words.
pub fn about_results(results: &UnusableResults, table: &Table) -> Question {
    let formulas = table
        .column_named(&results.column)
        .and_then(|column| column.formulas.as_ref());
    // A long example is cut short.
    let is_whole =
        formulas.is_some_and(|own| !own.reads_other_rows) && results.example.chars().count() < 80;
    let formula = if is_whole {
        formats::by_column_names(&results.example, table)
    } else {
        None
    };
    Question::Results {
        column: results.column.clone(),
        formula: formula.unwrap_or_default(),
        are_zeros: results.cause == table::formula::Unusable::Zeros,
    }
}

/// Steps for another table, with a turn to it and back.
fn in_other_table(steps: Vec<Step>, other: &str, own: &str) -> Vec<Step> {
    let turn = |table: &str| Step::UseTable {
        table: table.into(),
    };
    [vec![turn(other)], steps, vec![turn(own)]].concat()
}

impl Planning {
    fn wanted_table(&self) -> Option<&String> {
        match (self.unbound.first(), self.failure()) {
            (Some((name, _)), _) | (_, Some((_, StepError::MissingTable(name)))) => Some(name),
            _ => None,
        }
    }

    /// The name of the column that is missing, and the stored table that should have had it.
    fn wanted_column(&self) -> Option<(&String, TableId, &Table)> {
        let (_, StepError::MissingColumn { name, table, .. }) = self.failure()? else {
            return None;
        };
        let id = *self
            .record()
            .tables
            .get(table.as_ref().unwrap_or(&self.record().table))?;
        Some((name, id, self.run.stored().get(&id)?))
    }

    pub(super) fn question(&self, tables: &[(TableId, &ledger::Item)]) -> Option<Question> {
        if let Some(wanted) = self.wanted_table() {
            let others = tables.iter().filter(|(id, _)| *id != self.record().start());
            let options = others.map(|(id, item)| (*id, item.name.clone())).collect();
            return Some(Question::Table {
                wanted: wanted.clone(),
                options,
            });
        }
        match self.failure()?.1 {
            StepError::Ambiguous(question, _) => Some(Question::Reading(question.answers.to_vec())),
            StepError::Question(question) => {
                let labels = question.answers.iter().map(|answer| answer.label.clone());
                Some(Question::Answers(labels.collect()))
            }
            StepError::Unusable(results) => {
                Some(about_results(results, &self.run.latest().context.table))
            }
            StepError::MissingColumn { present, .. } => {
                let (wanted, _, table) = self.wanted_column()?;
                let is_free =
                    |name: &String| present.contains(name) && !self.record().names_column(name);
                let free = table.columns.iter().filter(|column| is_free(&column.name));
                let options = free
                    .map(|column| (column.id, column.name.clone()))
                    .collect();
                Some(Question::Column {
                    wanted: wanted.clone(),
                    options,
                })
            }
            _ => None,
        }
    }

    /// Puts a step before the one that failed, for its own table or for the other one that it
    /// names.
    fn insert_fix(&self, record: &mut Record, fix: Step, other: Option<&String>, host: &impl Host) {
        let Some((index, _)) = self.failure() else {
            return;
        };
        let steps = match other {
            Some(other) => {
                in_other_table(vec![fix], other, &self.run.state_before(index).context.name)
            }
            None => vec![fix],
        };
        record.insert_steps(index, steps, || host.random());
    }

    pub(super) fn answer_reading(&self, record: &mut Record, reading: Choice, host: &impl Host) {
        if let Some((_, StepError::Ambiguous(question, other))) = self.failure() {
            let fix = Step::ReadAs {
                column: question.column.as_str().into(),
                reading,
            };
            self.insert_fix(record, fix, other.as_ref(), host);
        }
    }

    pub(super) fn take_answer(&self, record: &mut Record, answer: usize, host: &impl Host) {
        let Some((index, StepError::Question(question))) = self.failure() else {
            return;
        };
        match (
            question.answers.get(answer).map(|answer| &answer.fix),
            record.entries[index].step(),
        ) {
            (Some(Fix::Before(fix)), _) => {
                self.insert_fix(record, fix.clone(), question.table.as_ref(), host)
            }
            (Some(Fix::Set(name, value)), Some(step)) => {
                record.replace_step(index, step.with_setting(name, *value))
            }
            _ => {}
        }
    }

    pub(super) fn keep_results(&self, record: &mut Record, host: &impl Host) {
        let Some((index, StepError::Unusable(results))) = self.failure() else {
            return;
        };
        let is_stale_in = |table: &Table| {
            table
                .columns
                .iter()
                .any(|column| column.name == results.column && column.check_results().is_err())
        };
        let tables = &self.run.state_before(index).context;
        let other = tables
            .others
            .iter()
            .find(|(_, table)| is_stale_in(table) && !is_stale_in(&tables.table));
        let fix = Step::KeepValues {
            columns: vec![results.column.as_str().into()],
        };
        self.insert_fix(record, fix, other.map(|(name, _)| name), host);
    }

    pub(super) fn use_column(&self, record: &mut Record, column: ColumnId) {
        if let Some((wanted, table, _)) = self.wanted_column() {
            record.aliases.push(Alias {
                table,
                column,
                known_as: wanted.clone(),
            });
        }
    }

    pub(super) async fn use_table<H: Host>(
        &mut self,
        record: &mut Record,
        id: TableId,
        context: &mut Context<H>,
    ) -> Outcome {
        let Some(wanted) = self.wanted_table().cloned() else {
            return Ok(());
        };
        self.take_table(context, id).await?;
        let name = context.workspace.table_item(id)?.name.clone();
        record.rename_table(&wanted, &name);
        record.tables.insert(name.clone(), id);
        if self.unbound.is_empty() {
            return Ok(());
        }
        let (_, options) = self.unbound.remove(0);
        let readings = recipe::reading_steps(&context.workspace.table(id).await?, &options);
        if !readings.is_empty() {
            let steps = in_other_table(readings, &name, &record.table);
            record.insert_steps(0, steps, || context.host().random());
        }
        Ok(())
    }
}
