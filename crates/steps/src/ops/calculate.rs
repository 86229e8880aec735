//! Steps that work out a column.

use super::read::{amount_value, amounts, meaning, unfit};
use crate::formula::{self, Live, NotLive, Row};
use crate::keys::By;
use crate::results::{self, Source};
use crate::{ColumnName, Keys, Report, StepError, Unit};
use jiff::civil::DateTime;
use origin::HasOrigin;
use std::fmt::Write;
use table::reading::is_placeholder;
use table::text::quoted;
use table::{Cells, Column, Decimal, Table, Tag, Value};

pub fn column(
    table: &mut Table,
    name: &str,
    (formula, as_values): (&str, bool),
    today: Option<DateTime>,
    report: &mut Report,
) -> Result<(), StepError> {
    let expression = formula::parse(formula, table, report)?;
    let positions = table.rows.positions();
    let mut blanks = Vec::new();
    let mut compared_blanks = Vec::new();
    let mut backwards = Vec::new();
    let typed = Cells::default().rewrite_rows(&table.rows, |id, _, out| {
        let row = Row::new(table, id, positions[id as usize], today);
        let result = row.result(&expression)?;
        if result.is_none() {
            blanks.push(id);
        }
        if row.went_backwards.get() {
            backwards.push(id);
        }
        if result.is_some() && row.compared_blank.get() {
            compared_blanks.push(id);
        }
        Ok(Some(results::write_typed(
            result.as_ref().map_or(Value::Blank, |item| item.value()),
            out,
        )))
    });
    let typed = typed.map_err(|(_, error): (_, StepError)| error)?;
    report.warn_of(blanks.clone(), |rows| {
        format!(
            "{rows} left blank in {}, because a value is blank or the formula divides by zero. To \
             count a blank as zero, write IFBLANK([Column], 0).",
            quoted(name)
        )
    });
    report.warn_of(compared_blanks, |rows| {
        format!(
            "{rows} where the formula for {} compares with a blank, which counts as false.",
            quoted(name)
        )
    });
    report.warn_of(backwards, |rows| {
        format!(
            "{rows} where a later time is taken from an earlier one. For a shift past midnight, \
             write MOD([End] - [Start], 1)."
        )
    });
    results::put(table, name, &typed, Source::Formula)?;
    if let Some(filled) = table
        .column_named(name.trim())
        .filter(|_| table.place().is_some())
    {
        let live = match as_values {
            true => Err(NotLive::Asked),
            false => Live::of(&expression, table, filled, &blanks),
        };
        report.calculated = Some((filled.id, live));
    }
    Ok(())
}

pub fn period(table: &mut Table, name: &str, unit: Unit, new: &str) -> Result<(), StepError> {
    let column = meaning(table, name)?;
    let cells = column.cells.rewrite(&table.rows, |cell, out| {
        let _ = match (column.reading.value(cell), unit) {
            (Value::Date(day), Unit::Month) => write!(out, "{}-{:02}", day.year(), day.month()),
            (Value::Date(day), Unit::Quarter) => {
                write!(out, "{}-Q{}", day.year(), (day.month() + 2) / 3)
            }
            (Value::Date(day), Unit::Year) => write!(out, "{}", day.year()),
            _ if cell.is_blank() || is_placeholder(cell.text) => Ok(()),
            _ => return Err(()),
        };
        Ok(Some(Tag::WRITTEN))
    });
    let cells = cells.map_err(|(row, ())| unfit(table, column, row, "a date"))?;
    results::add(
        table,
        table.columns.len(),
        Column {
            cells,
            ..Column::default()
        },
        new,
    )
}

pub fn running_total(
    table: &mut Table,
    name: &str,
    by: &By<ColumnName>,
    new: &str,
    report: &mut Report,
) -> Result<(), StepError> {
    let column = meaning(table, name)?;
    let mut totals = amounts(table, column, report)?;
    let Keys {
        codes: [codes],
        count,
    } = Keys::of(table, by)?;
    let mut sums = vec![Decimal::ZERO; count + 1];
    let mut blanks = Vec::new();
    for row in table.rows.iter().copied() {
        let sum = &mut sums[codes[row as usize] as usize];
        let total = &mut totals[row as usize];
        if total.is_none() {
            blanks.push(row);
        }
        if let Some(amount) = total {
            *sum = sum.checked_add(*amount).ok_or(StepError::Overflow)?;
            *amount = *sum;
        }
    }
    report.warn_of(blanks, |rows| {
        format!(
            "{rows} with no {}. The running total is blank there, and carries on below.",
            quoted(name)
        )
    });
    let column = results::of_values(
        &super::summaries::total_model(table, column),
        &table.rows,
        |row| amount_value(column, totals[row as usize]),
    );
    results::add(table, table.columns.len(), column, new)
}
