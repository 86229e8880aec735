//! Whether a calculated column of a workbook holds a live formula, or plain values.

use super::state::{LiveColumn, State};
use crate::Host;
use crate::calculator::copy_of;
use steps::{Live, NotLive, Report};
use table::formula::Formulas;
use table::text::quoted;
use table::{Column, ColumnId, Decimal, Rows, Table, Value};
use workbook::addresses::Addresses;

/// A number with more decimal places than this is taken for a quotient that never ends.
const MAX_EXACT_PLACES: u32 = 8;

/// Gives the column that a step has just calculated its formula, if that gives the same values.
pub(super) async fn try_formula(
    state: &mut State,
    report: &mut Report,
    today: &str,
    host: &impl Host,
) {
    let Some(((id, live), copy)) = report.calculated.take().zip(copy_of(&state.context.table))
    else {
        return;
    };
    let Some(values) = state.context.table.column_by_id(id).cloned() else {
        return;
    };
    let name = quoted(&values.name);
    let as_values = |cause: NotLive| {
        format!("{name} holds plain values and no Excel formula, because {cause}.")
    };
    let live = match live {
        Ok(live) => live,
        Err(cause) => return report.note(as_values(cause)),
    };
    let rows = state.context.table.data_rows();
    let mut with_formula = state.clone();
    give(&mut with_formula.context.table, id, &rows, &live);
    let mut trial = with_formula.clone();
    trial.recalculate(copy, today, host).await;
    let table = &trial.context.table;
    let Some(column) = table
        .column_by_id(id)
        .filter(|own| agrees(own, &values, &rows))
    else {
        let is_unchecked = trial
            .fresh
            .get(&copy)
            .is_some_and(|fresh| fresh.failure.is_some());
        return report.note(as_values(if is_unchecked {
            NotLive::Unchecked
        } else {
            NotLive::OtherValues
        }));
    };
    let example = rows
        .first()
        .and_then(|row| Addresses::of(table).formula(*row, column));
    let example = example.unwrap_or_default();
    report.note(format!(
        "{name} holds live Excel formulas, such as {example}."
    ));
    *state = with_formula;
    state.live.push(LiveColumn {
        table: state.identities().scope.table,
        column: id,
        reads: live.reads,
    });
}

fn give(table: &mut Table, id: ColumnId, rows: &Rows, live: &Live) {
    for column in table.columns.iter_mut().filter(|own| own.id == id) {
        column.give_formula(rows, &live.formula);
        column.formulas = Some(Formulas {
            has_total: live.has_total,
            ..Formulas::default()
        });
    }
}

/// Quotients have no last digit to agree on, so among those a trifle passes.
fn agrees(results: &Column, values: &Column, rows: &Rows) -> bool {
    let is_endless = |row: &u32| match values.value(*row) {
        Value::Number(number) => number.normalize().scale() > MAX_EXACT_PLACES,
        _ => false,
    };
    let tolerance = match rows.iter().any(is_endless) {
        true => Decimal::new(1, MAX_EXACT_PLACES + 1),
        false => Decimal::ZERO,
    };
    let is_same = |row: &u32| match (values.value(*row), results.value(*row)) {
        (Value::Number(wanted), Value::Number(result)) => {
            let allowed = tolerance * wanted.abs().max(Decimal::ONE);
            wanted
                .checked_sub(result)
                .is_some_and(|gap| gap.abs() <= allowed)
        }
        (wanted, result) => wanted == result,
    };
    !rows.is_empty() && results.check_results().is_ok() && rows.iter().all(is_same)
}

/// Steps run in order: one that changes a column does not change what was calculated from it
/// earlier in the plan. So that formula gives way to its results.
pub(super) fn keep_earlier_results(state: &mut State, before: &Table, report: &mut Report) {
    let id = state.identities().scope.table;
    let table = &mut state.context.table;
    for live in state.live.iter().filter(|live| live.table == id) {
        let is_changed = |new: &&Column| {
            let old = before
                .column_by_id(new.id)
                .filter(|_| live.reads.contains(&new.id));
            let mut differs = false;
            if let Some(old) = old {
                old.cells.differences(&new.cells, |row| {
                    differs |= before.rows.holds(row) && old.value(row) != new.value(row);
                });
            }
            differs
        };
        let Some(changed) = table
            .columns
            .iter()
            .find(is_changed)
            .map(|own| quoted(&own.name))
        else {
            continue;
        };
        let columns = table.columns.iter_mut();
        for column in columns.filter(|own| own.id == live.column && own.formulas.is_some()) {
            column.keep_results(&table.rows);
            column.formulas = None;
            report.note(format!(
                "{} was calculated before this change to {changed}, so it now holds plain values \
                 and no Excel formula.",
                quoted(&column.name)
            ));
        }
    }
}
