//! Steps work on a report's data rows. Here the other rows are set aside and put back, and here are
//! the steps that say which rows those are.

use super::apply;
use crate::question::{Answer, Fix};
use crate::{Report, Scripts, Step, StepContext, StepError};
use std::sync::Arc;
use table::roles::Sections;
use table::text::{counted, listed, quoted};
use table::{Role, RowId, Rows, Table};

/// What a step has to do with rows that are not data.
#[derive(PartialEq)]
enum Reach {
    /// It deals with them itself, or with no rows at all.
    Whole,
    /// It respells their cells too, though they have no say in how a column is read.
    Spelling,
    /// It passes over them.
    Data,
    /// It chooses among the data, and they stay.
    Choosing,
    /// It would have counted them twice.
    Adding,
}

fn reach(step: &Step) -> Reach {
    use Step::*;
    match step {
        Rename { .. }
        | RemoveColumns { .. }
        | KeepColumns { .. }
        | Reorder { .. }
        | KeepValues { .. }
        | Recalculate {}
        | FillDown { .. }
        | NewTable { .. }
        | UseTable { .. }
        | SetRole { .. }
        | AcceptDifference { .. }
        | KeepData {} => Reach::Whole,
        Trim { .. }
        | ChangeCase { .. }
        | Replace { .. }
        | Map { .. }
        | FormatNumbers { .. }
        | FormatDates { .. }
        | Round { .. } => Reach::Spelling,
        KeepRows { .. } | RemoveRows { .. } | Filter { .. } | Top { .. } | Dedupe { .. } => {
            Reach::Choosing
        }
        Group { .. }
        | GroupTotal { .. }
        | Pivot { .. }
        | Unpivot { .. }
        | RunningTotal { .. }
        | Chart { .. }
        | Reconcile { .. }
        | Script { .. } => Reach::Adding,
        Split { .. }
        | Merge { .. }
        | ExtractLike { .. }
        | Extract { .. }
        | Unify { .. }
        | Fill { .. }
        | ReadAs { .. }
        | Calculate { .. }
        | Period { .. }
        | Sort { .. }
        | Lookup { .. }
        | Join { .. }
        | Append { .. }
        | Update { .. }
        | Compute { .. } => Reach::Data,
    }
}

/// Whether the step keeps some rows and removes the rest.
pub fn chooses_rows(step: &Step) -> bool {
    reach(step) == Reach::Choosing
}

pub async fn on_data_rows(
    context: &mut StepContext,
    step: &Step,
    sandbox: &impl Scripts,
    report: &mut Report,
) -> Result<(), StepError> {
    let reach = reach(step);
    if reach == Reach::Whole || context.table.is_all_data() {
        return apply(context, step, sandbox, report).await;
    }
    let whole = context.table.clone();
    let data = whole.data_rows();
    let others: Vec<RowId> = whole
        .rows
        .iter()
        .copied()
        .filter(|row| !data.holds(*row))
        .collect();
    if reach == Reach::Spelling {
        let mut trial = context.clone();
        trial.table.rows = Arc::new(others.clone().into());
        // If it cannot be done for them, they stay as they are.
        if apply(&mut trial, step, sandbox, &mut Report::default())
            .await
            .is_ok()
        {
            for (column, respelt) in context.table.columns.iter_mut().zip(trial.table.columns) {
                column.cells = respelt.cells;
            }
        }
    }
    context.table.rows = data.clone();
    let outcome = apply(context, step, sandbox, report).await;
    outcome.map_err(|error| renumber_script_error(error, &data))?;
    let table = &mut context.table;
    if table.generation == whole.generation {
        table.rows = match table.rows[..] == data[..] {
            true => whole.rows.clone(),
            false => Arc::new(put_back(&whole, &table.rows, step, report)?),
        };
    }
    let rows = counted(others.len(), "row");
    match reach {
        Reach::Choosing => report.note_of(others, format!(
            "Headings, subtotals and the like are not data, and stay in place: {rows}. The \
             step “Keep only the data” takes them out."
        )),
        Reach::Adding => report.note_of(others, format!(
            "Headings, subtotals and the like are left out, so that nothing counts twice: {rows}."
        )),
        _ => {}
    }
    Ok(())
}

/// A script counts only the rows that it was given.
fn renumber_script_error(mut error: StepError, data: &Rows) -> StepError {
    if let StepError::Script(cause) = &mut error
        && let Some(number) = cause.row_mut()
    {
        let row = data.get(number.wrapping_sub(1));
        *number = row.map_or(*number, |row| data.number(*row));
    }
    error
}

fn put_back(
    whole: &Table,
    data: &[RowId],
    step: &Step,
    report: &mut Report,
) -> Result<Rows, StepError> {
    let sections = Sections::of(whole);
    match step {
        _ if !sections.are_mixed_by(data) => {
            Ok(sections.around(data, !matches!(step, Step::Join { .. })))
        }
        Step::Sort {
            within_groups: true,
            ..
        } => Ok(sections.around(&sections.within_groups(data), true)),
        Step::Sort { .. } => {
            let text = "This sort would take rows away from their headings and subtotals. Say which you want.";
            let answers = [
                Answer::new("Sort within each group", Fix::Set("within_groups", true)),
                Answer::new(
                    "Sort all rows, and remove the headings and subtotals",
                    Fix::Before(Step::KeepData {}),
                ),
            ];
            Err(StepError::asking(text.to_owned(), answers))
        }
        _ => {
            report.warn(
                "The rows have left their groups, so the headings and subtotals are removed."
                    .into(),
            );
            Ok(data.to_vec().into())
        }
    }
}

pub fn set_role(
    table: &mut Table,
    names: &[String],
    role: Role,
    report: &mut Report,
) -> Result<(), StepError> {
    if names.is_empty() {
        return Err(StepError::Needs("the label of at least one row"));
    }
    let found = table.rows_named(names);
    let missing = names.iter().zip(&found).filter(|(_, rows)| rows.is_empty());
    let missing = listed(missing.map(|(name, _)| quoted(name)));
    if !missing.is_empty() {
        report.warn(format!("No row is labelled {missing}."));
    }
    let rows = found.concat();
    let leaving = rows
        .iter()
        .copied()
        .filter(|row| role != Role::Data && table.roles.get(*row).is_none());
    report.warn_of(leaving.collect(), |rows| {
        format!("{rows} no longer counted as data.")
    });
    table.set_role(&rows, role);
    Ok(())
}

pub fn accept_difference(table: &mut Table, difference: &str, report: &mut Report) {
    let mut roles = table::roles::Roles::clone(&table.roles);
    for dispute in roles
        .disputes
        .extract_if(.., |dispute| dispute.is_by(difference))
    {
        report.warn(dispute.in_words(table) + " That is accepted.");
    }
    table.roles = roles.into();
}

pub fn keep_data(table: &mut Table) {
    let roles = table.roles.clone();
    table.keep_rows(|row| roles.is_data(row));
}
