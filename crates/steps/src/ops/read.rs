//! Finding a step's columns, and refusing those that cannot yet be trusted.

use crate::{ColumnName, Literal, Report, StepError};
use table::reading::{Reading, date, is_placeholder, number};
use table::text::quoted;
use table::{Cell, Column, Decimal, RowId, Table, Value};

pub fn index(table: &Table, name: &str) -> Result<usize, StepError> {
    table.find(name).ok_or_else(|| {
        let present = table
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect();
        StepError::MissingColumn {
            name: name.to_owned(),
            table: None,
            present,
        }
    })
}

/// The indexes of the named columns, each once.
pub fn indexes(table: &Table, names: &[ColumnName]) -> Result<Vec<usize>, StepError> {
    let mut seen = foldhash::HashSet::default();
    names
        .iter()
        .map(|name| index(table, name))
        .filter(|index| index.as_ref().map_or(true, |index| seen.insert(*index)))
        .collect()
}

pub fn some<T>(items: &[T]) -> Result<&[T], StepError> {
    if items.is_empty() {
        Err(StepError::Needs("at least one column"))
    } else {
        Ok(items)
    }
}

/// A column whose text can be used.
pub fn results<'t>(table: &'t Table, name: &str) -> Result<&'t Column, StepError> {
    let column = &table.columns[index(table, name)?];
    column.check_results()?;
    Ok(column)
}

/// A column whose meaning can be used.
pub fn meaning<'t>(table: &'t Table, name: &str) -> Result<&'t Column, StepError> {
    let column = results(table, name)?;
    column.question(&table.rows).map_or(Ok(column), |question| {
        Err(StepError::Ambiguous(question.into(), None))
    })
}

/// A cell that stops a step. It becomes a question if some answer would give the cell a meaning.
pub fn unfit(table: &Table, column: &Column, row: RowId, wanted: &'static str) -> StepError {
    let error = StepError::Unfit {
        row: table.rows.number(row),
        column: column.name.clone(),
        text: column.cells.get(row).text.to_owned(),
        wanted,
    };
    super::instead_of_error(table, row)
        .unwrap_or_else(|| super::meanings::with_offers(error, table, column, row))
}

/// A column's numbers by row id, as `each_amount` finds them.
pub fn amounts(
    table: &Table,
    column: &Column,
    report: &mut Report,
) -> Result<Vec<Option<Decimal>>, StepError> {
    let mut amounts = vec![None; table.rows.held().len()];
    each_amount(table, column, report, |row, amount| {
        amounts[row as usize] = amount
    })?;
    Ok(amounts)
}

/// Gives `take` each row's number, with durations in milliseconds. `N/A` and the like count as
/// blank; other text stops the step.
pub fn each_amount(
    table: &Table,
    column: &Column,
    report: &mut Report,
    take: impl FnMut(RowId, Option<Decimal>),
) -> Result<(), StepError> {
    let mut placeholders = false;
    let amount = |cell| match column.reading.value(cell) {
        Value::Number(number) => Ok(Some(number)),
        Value::Span(length) => Ok(Some(length.into())),
        _ if cell.is_blank() => Ok(None),
        Value::Text(text) if is_placeholder(text) => {
            placeholders = true;
            Ok(None)
        }
        _ => Err(()),
    };
    column
        .cells
        .derive_each(&table.rows, amount, take)
        .map_err(|(row, ())| {
            // In a column read as text, the cell to look at is the one that is no number at all.
            let is_text = |row: &&u32| {
                table::reading::class_of(column.cells.get(**row)) == table::reading::Class::Text
            };
            let culprit = table
                .rows
                .iter()
                .find(is_text)
                .filter(|_| column.reading == Reading::Text);
            unfit(
                table,
                column,
                culprit.copied().unwrap_or(row),
                if culprit.is_none() && column.reading == Reading::Text {
                    "read as a number"
                } else {
                    "a number"
                },
            )
        })?;
    if placeholders {
        let rows = table
            .rows
            .iter()
            .copied()
            .filter(|row| is_placeholder(column.cells.get(*row).text))
            .collect();
        report.warn_of(rows, |rows| {
            format!(
                "{rows} with N/A or the like in {}, left out as blank.",
                quoted(&column.name)
            )
        });
    }
    Ok(())
}

/// An amount from `amounts` as a value of its column.
pub fn amount_value(column: &Column, amount: Option<Decimal>) -> Value<'static> {
    match (amount, &column.reading) {
        (None, _) => Value::Blank,
        (Some(length), Reading::Time | Reading::Duration) => {
            Value::Span(length.round().try_into().unwrap_or(i64::MAX))
        }
        (Some(number), _) => Value::Number(number),
    }
}

/// What a literal means in a column: `None` if it is only text there. A spelling that could mean
/// two things is refused.
pub fn literal(literal: &Literal, column: &Column) -> Result<Option<Value<'static>>, StepError> {
    let text = literal.text();
    let own = column.reading.value(Cell::written(&text)).detached();
    let refuse = |wanted, example| {
        Err(StepError::Literal {
            text: text.to_string(),
            column: column.name.clone(),
            wanted,
            example,
        })
    };
    match (&column.reading, literal) {
        (Reading::Number(_), Literal::Number(_)) => {
            Ok(number::parse_stored(&text).map(Value::Number))
        }
        (Reading::Number(_), _) => match (own, text.trim().parse().ok().map(Value::Number)) {
            (Some(own), Some(plain)) if own != plain => {
                refuse("clear as a number", "3000 or 2,5, with no thousands mark")
            }
            (own, plain) => Ok(own.or(plain).or_else(|| {
                number::NumberStyle {
                    suffix: "%".into(),
                    ..Default::default()
                }
                .parse(text.trim())
                .map(Value::Number)
            })),
        },
        (Reading::Date(style), _) if style.order == date::Order::YearFirst => {
            let ways = [date::Order::DayFirst, date::Order::MonthFirst]
                .map(|order| date::parse(text.trim(), order));
            match ways {
                [Some(first), Some(second)] if first != second => {
                    refuse("clear as a date", "2025-03-31")
                }
                _ => Ok(ways[0].or(ways[1]).map(Value::Date).or(own)),
            }
        }
        _ => Ok(own),
    }
}

/// How far two numbers may differ, typed with either decimal mark. `None` if nothing was typed.
pub fn tolerance(typed: &str) -> Result<Option<Decimal>, StepError> {
    let typed = Some(typed.trim().replace(',', ".")).filter(|text| !text.is_empty());
    let parse = |text: String| number::parse_stored(&text).map(|gap| gap.abs());
    typed
        .map(|text| {
            parse(text).ok_or(StepError::Needs(
                "a tolerance that is a number, such as 0.01",
            ))
        })
        .transpose()
}
