//! Which rows meet a condition.

use super::read::{self, meaning, results};
use super::values::finder;
use super::{require_like, require_unlike};
use crate::{Condition, StepError, Test};
use std::cmp::Ordering;
use table::reading::{Reading, is_placeholder};
use table::{Cell, Table, Value, text};

/// The answer for each row id.
pub fn evaluate(table: &Table, condition: &Condition) -> Result<Vec<bool>, StepError> {
    let Condition {
        column: name,
        test,
        value,
        exact,
    } = condition;
    let column = results(table, name)?;
    let rows = &table.rows;
    let fold = |text: &str, out: &mut String| {
        out.clear();
        if *exact {
            out.push_str(text)
        } else {
            text::push_match_key(text, out)
        }
    };
    let mut wanted = String::new();
    let mut own = String::new();
    fold(&value.text(), &mut wanted);
    let mut by_text = |accept: fn(&str, &str) -> bool| {
        column.cells.map(rows, |cell| {
            fold(cell.text, &mut own);
            accept(&own, &wanted)
        })
    };
    let searches = matches!(
        test,
        Test::Contains | Test::NotContains | Test::StartsWith | Test::EndsWith
    );
    let typed = if matches!(test, Test::Equals | Test::NotEquals) {
        read::literal(value, column)?
    } else {
        None
    };
    if matches!(test, Test::Equals | Test::NotEquals) && !exact {
        require_unlike(table, column, &value.text())?;
    }
    Ok(match test {
        _ if searches && value.text().is_empty() => {
            return Err(StepError::Needs("a value to look for"));
        }
        // Spaces alone can only be meant as they are.
        Test::Contains if value.text().trim().is_empty() => column
            .cells
            .map(rows, |cell| text::trim(cell.text).contains(&*value.text())),
        Test::Blank => column.cells.map(rows, |cell| cell.is_blank()),
        Test::NotBlank => column.cells.map(rows, |cell| !cell.is_blank()),
        Test::Odd => column.cells.map(rows, |cell| column.reading.is_odd(cell)),
        Test::Contains => by_text(|own, wanted| own.contains(wanted)),
        Test::NotContains => by_text(|own, wanted| !own.contains(wanted)),
        Test::StartsWith => by_text(|own, wanted| own.starts_with(wanted)),
        Test::EndsWith => by_text(|own, wanted| own.ends_with(wanted)),
        Test::Equals if typed.is_none() => by_text(|own, wanted| own == wanted),
        Test::NotEquals if typed.is_none() => by_text(|own, wanted| own != wanted),
        Test::Matches => {
            let pattern = finder(&value.text(), true, false, *exact)?;
            column.cells.map(rows, |cell| {
                pattern.is_match(if *exact {
                    cell.text
                } else {
                    text::trim(cell.text)
                })
            })
        }
        _ => return compare(table, condition),
    })
}

fn compare(
    table: &Table,
    Condition {
        column,
        test,
        value,
        ..
    }: &Condition,
) -> Result<Vec<bool>, StepError> {
    let column = meaning(table, column)?;
    let (wanted, example) = match column.reading {
        Reading::Date(_) => ("a date", "2025-03-31"),
        Reading::Time | Reading::Duration => ("a time", "9:30"),
        _ => ("a number", "1234.5"),
    };
    let text = value.text();
    require_like(table, column, &text)?;
    let typed = read::literal(value, column)?;
    if typed.is_none() && column.reading != Reading::Text {
        return Err(StepError::Literal {
            text: text.into_owned(),
            column: column.name.clone(),
            wanted,
            example,
        });
    }
    // Codes read as text still compare as numbers with a number: "9" is less than 10.
    let typed = typed.or(text.trim().parse().ok().map(Value::Number));
    let key = text::sort_key(&text);
    let is_equality = matches!(test, Test::Equals | Test::NotEquals);
    let order = |cell: Cell| match (column.reading.value(cell), typed) {
        _ if cell.is_blank() => Ok(None),
        // A day covers all of its times.
        (Value::Date(own), Some(Value::Date(day))) if day == day.start_of_day() => {
            Ok(Some(own.date().cmp(&day.date())))
        }
        (Value::Text(own), None) => Ok(Some(text::sort_key(own).cmp(&key))),
        (Value::Text(own), Some(Value::Number(number)))
            if column.reading == Reading::Text && !is_placeholder(own) =>
        {
            own.trim()
                .parse()
                .map(|own: table::Decimal| Some(own.cmp(&number)))
                .map_err(|_| ())
        }
        (Value::Text(own), _) => (is_equality || is_placeholder(own))
            .then_some(None)
            .ok_or(()),
        (own, typed) => Ok(typed.map(|typed| own.cmp(&typed))),
    };
    let accept = |order: Option<Ordering>| match test {
        Test::NotEquals => order != Some(Ordering::Equal),
        Test::Greater => order.is_some_and(Ordering::is_gt),
        Test::AtLeast => order.is_some_and(Ordering::is_ge),
        Test::Less => order.is_some_and(Ordering::is_lt),
        Test::AtMost => order.is_some_and(Ordering::is_le),
        _ => order == Some(Ordering::Equal),
    };
    column
        .cells
        .derive(&table.rows, |cell| order(cell).map(accept))
        .map_err(|(row, ())| read::unfit(table, column, row, wanted))
}
