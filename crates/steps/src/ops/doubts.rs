//! Asking about rows that may not be data, and about figures of the file that its rows do not bear out.

use crate::question::{Answer, Fix};
use crate::{Columns, Function, JoinKind, Step, StepContext, StepError, Summary};
use table::roles::{Dispute, RowRole};
use table::text::{counted, listed_as, quoted};
use table::{Role, RowId, Table, Value};

/// One answer covers at most so many rows.
const MAX_ROWS_ASKED: usize = 500;

/// How far a step's result rests on which rows are data.
#[derive(Clone, Copy, PartialEq)]
enum Reliance {
    None,
    /// It carries figures into a new column, which later steps will trust.
    Figures,
    /// It would move a row that may belong where it is.
    Order,
    Sums,
    Rows,
}

fn counts_rows(figures: &[Summary]) -> bool {
    figures.is_empty()
        || figures
            .iter()
            .any(|figure| figure.function == Function::Count && figure.column.is_empty())
}

fn reliance(step: &Step) -> Reliance {
    use Step::*;
    match step {
        Group { values, .. } | GroupTotal { values, .. } if counts_rows(values) => Reliance::Rows,
        Pivot { column, .. } if column.is_empty() => Reliance::Rows,
        Group { .. } | GroupTotal { .. } | Pivot { .. } | RunningTotal { .. } => Reliance::Sums,
        KeepData {}
        | Unpivot { .. }
        | Chart { .. }
        | Top { .. }
        | Reconcile { .. }
        | Script { .. } => Reliance::Rows,
        Sort { .. } => Reliance::Order,
        Calculate { .. } | Compute { .. } => Reliance::Figures,
        _ => Reliance::None,
    }
}

/// Whether the step takes whole rows from the other tables that it names.
fn takes_rows(step: &Step) -> bool {
    match step {
        Step::Join { keep, .. } => *keep == JoinKind::Full,
        Step::Update { add_new, .. } => *add_new,
        _ => matches!(
            step,
            Step::Append { .. } | Step::Reconcile { .. } | Step::Script { .. }
        ),
    }
}

pub fn ask_first(context: &StepContext, step: &Step) -> Result<(), StepError> {
    let access = step.access();
    ask(&context.table, reliance(step), &access.reads)?;
    for (name, columns) in access.others.iter().filter(|_| takes_rows(step)) {
        let (name, table) = context.find(name)?;
        ask(table, Reliance::Rows, columns).map_err(|error| error.in_table(name))?;
    }
    Ok(())
}

fn ask(table: &Table, reliance: Reliance, reads: &Columns) -> Result<(), StepError> {
    if reliance == Reliance::None
        || (table.roles.rows.is_empty() && table.roles.disputes.is_empty())
    {
        return Ok(());
    }
    let read = reads.ids_in(table);
    let matters = |own: &&RowRole| {
        let mut columns = table
            .columns
            .iter()
            .filter(|column| read.contains(&column.id));
        match reliance {
            Reliance::Sums => columns.any(|column| !column.cells.get(own.row).is_blank()),
            _ => matches!(reliance, Reliance::Rows | Reliance::Order),
        }
    };
    if let Some(own) = table.row_roles().filter(|own| own.in_doubt).find(matters) {
        return Err(about_row(table, own));
    }
    let is_relevant = |dispute: &&Dispute| match dispute.column {
        _ if reliance == Reliance::Order => false,
        Some(column) => read.contains(&column),
        None => reliance != Reliance::Figures,
    };
    let dispute = table.roles.disputes.iter().find(is_relevant);
    dispute.map_or(Ok(()), |dispute| Err(about_dispute(table, dispute)))
}

/// A filter would have left a row in place if it was not data.
pub fn ask_if_removed(before: &Table, after: &Table) -> Result<(), StepError> {
    let mut doubtful = before.row_roles().filter(|own| own.in_doubt);
    let removed = doubtful.find(|own| !after.rows.holds(own.row));
    removed.map_or(Ok(()), |own| Err(about_row(before, own)))
}

/// The question to ask in place of an error about a row, if that row may not be data.
pub fn instead_of_error(table: &Table, row: RowId) -> Option<StepError> {
    let own = table.roles.get(row).filter(|own| own.in_doubt)?;
    let whole = Table {
        rows: table.rows.whole(),
        ..table.clone()
    };
    Some(about_row(&whole, own))
}

fn about_row(table: &Table, own: &RowRole) -> StepError {
    let alike = table
        .row_roles()
        .filter(|other| other.in_doubt && other.role == own.role && other.row != own.row)
        .filter(|other| other.about.is_empty() == own.about.is_empty());
    let alike: Vec<RowId> = alike.map(|other| other.row).take(MAX_ROWS_ASKED).collect();
    let cells = table
        .columns
        .iter()
        .map(|column| column.cells.get(own.row).text.trim());
    let cells: Vec<&str> = cells.filter(|text| !text.is_empty()).collect();
    let mut text = format!(
        "Row {}, {}, may be {} and not data.{}",
        table.rows.number(own.row),
        quoted(&cells.join(" · ")),
        own.role.in_words(),
        arithmetic(table, own).unwrap_or_default()
    );
    if !alike.is_empty() {
        let numbers = listed_as(&alike, |row| table.rows.number(*row));
        text += &format!(
            " The answer also goes for {} like it ({numbers}).",
            counted(alike.len(), "row")
        );
    }
    let rows = table.row_names(&[&[own.row], &alike[..]].concat());
    let set = |role: Role| {
        Fix::Before(Step::SetRole {
            rows: rows.clone(),
            role,
        })
    };
    let answers = [
        Answer::new(
            format!("It is {}: leave it out", own.role.in_words()),
            set(own.role),
        ),
        Answer::new("It is data: count it", set(Role::Data)),
    ];
    StepError::asking(text + " Say whether it counts.", answers)
}

/// How a row that may be a total compares with the rows above it.
fn arithmetic(table: &Table, own: &RowRole) -> Option<String> {
    if !own.role.adds_up() {
        return None;
    }
    if !own.about.is_empty() {
        return Some(" It equals the sum of the rows beside it.".to_owned());
    }
    let figure = |column: &&table::Column| column.figure_in(column.cells.get(own.row)).is_some();
    let column = table.columns.iter().rfind(figure)?;
    let above = table
        .rows
        .iter()
        .rev()
        .skip_while(|row| **row != own.row)
        .skip(1);
    let is_in_group = |row: &&RowId| own.role == Role::Total || table.roles.get(**row).is_none();
    let above = above
        .take_while(is_in_group)
        .filter(|row| table.roles.get(**row).is_none());
    let above: table::Rows = above.copied().collect();
    let sum = column.total(&above).filter(|_| !above.is_empty())?;
    Some(format!(
        " In {}, the rows above it add up to {}.",
        quoted(&column.name),
        column.shown(Value::Number(sum))
    ))
}

fn about_dispute(table: &Table, dispute: &Dispute) -> StepError {
    let text = dispute.in_words(table)
        + " Rows may be missing, or misread. Check the file, or accept the difference.";
    let accept = Step::AcceptDifference {
        of: dispute.difference.clone(),
    };
    StepError::asking(
        text,
        [Answer::new(
            "Go on with the rows as they are",
            Fix::Before(accept),
        )],
    )
}
