//! A comparison needs a meaning. Where a column's reading gives none, the step offers one that does.

use super::read::unfit;
use crate::question::{Answer, Fix};
use crate::{Step, StepError};
use table::reading::number::split_side;
use table::reading::{Choice, Class, class_of, is_placeholder};
use table::{Cell, Column, Reading, RowId, Rows, Table, Value};

const SAMPLE_ROWS: usize = 2_000;
const NUMBERS: [Choice; 2] = [Choice::DecimalPoint, Choice::DecimalComma];
const SIDES: [Choice; 2] = [Choice::CrNegative, Choice::DrNegative];
const DATES: [Choice; 3] = [Choice::Dmy, Choice::Mdy, Choice::Ymd];

/// The error with the readings that would end it as answers, if there are any. A reading must make
/// sense of this row's cell, and of more of the column than is understood now.
pub fn with_offers(error: StepError, table: &Table, column: &Column, row: RowId) -> StepError {
    let cell = column.cells.get(row);
    let choices = match split_side(cell.text) {
        Some(_) => SIDES.to_vec(),
        None => [&NUMBERS[..], &DATES].concat(),
    };
    let sample = table
        .rows
        .iter()
        .copied()
        .filter(|other| *other != row)
        .take(SAMPLE_ROWS);
    let sample: Rows = sample.chain([row]).collect();
    let values = |column: &Column| -> Vec<Option<Value>> {
        sample
            .iter()
            .map(|row| column.value(*row).detached())
            .collect()
    };
    let understood = |values: &[Option<Value>]| values.iter().flatten().count();
    let now = values(column);
    let filled = sample
        .iter()
        .filter(|row| !column.cells.get(**row).is_blank())
        .count();
    let mut seen = vec![now.clone()];
    let mut answers = Vec::new();
    for choice in choices {
        let mut tried = column.clone();
        tried.read_as(choice, &sample);
        let own = values(&tried);
        let is_other_kind = tried.reading.type_name() != column.reading.type_name();
        let is_better = understood(&own) + usize::from(is_other_kind) > understood(&now)
            && understood(&own) * 2 >= filled;
        if let Some(meaning) = tried
            .value(row)
            .detached()
            .filter(|_| is_better && !seen.contains(&own))
        {
            let meaning = if let Value::Number(number) = meaning {
                number.to_string()
            } else {
                meaning.in_words()
            };
            let step = Step::ReadAs {
                column: column.name.as_str().into(),
                reading: choice,
            };
            answers.push((
                understood(&own),
                Answer::new(format!("{} ({meaning})", choice.label()), Fix::Before(step)),
            ));
            seen.push(own);
        }
    }
    let most = answers.iter().map(|(count, _)| *count).max();
    answers.retain(|(count, _)| Some(*count) == most);
    match answers.is_empty() {
        true => error,
        false => StepError::asking(
            error.to_string(),
            Vec::from_iter(answers.into_iter().map(|(_, answer)| answer)),
        ),
    }
}

fn first_filled(table: &Table, column: &Column, is_wanted: impl Fn(Cell) -> bool) -> Option<RowId> {
    let is_filled = |cell: Cell| !cell.is_blank() && !is_placeholder(cell.text) && is_wanted(cell);
    table
        .rows
        .iter()
        .copied()
        .find(|row| is_filled(column.cells.get(*row)))
}

/// Refuses to put a date or a number in order with cells that are read as something else.
pub fn require_like(table: &Table, column: &Column, value: &str) -> Result<(), StepError> {
    let is_plain_number = |text: &str| text.trim().parse::<table::Decimal>().is_ok();
    let (wanted, row) = match (class_of(Cell::written(value)), &column.reading) {
        (Class::Date, Reading::Text) => ("read as a date", first_filled(table, column, |_| true)),
        (Class::Date, Reading::Number(_)) => (
            "read as a date",
            first_filled(table, column, |cell| cell.text.len() == 8),
        ),
        // Codes that are read as text still compare as numbers: 009 is less than 10.
        (Class::Number, Reading::Text) => {
            let has_no_meaning =
                |cell: Cell| !is_plain_number(cell.text) || !is_plain_number(value);
            (
                "read as a number",
                first_filled(table, column, has_no_meaning),
            )
        }
        _ => return Ok(()),
    };
    row.map_or(Ok(()), |row| Err(unfit(table, column, row, wanted)))
}

/// Refuses to find that a date or a number differs from text that may well mean the same.
pub fn require_unlike(table: &Table, column: &Column, value: &str) -> Result<(), StepError> {
    let class = class_of(Cell::written(value));
    let number = |text: &str| table::reading::number::meanings(text.trim());
    let could_mean_it = |cell: Cell| match class {
        _ if cell.text.trim() == value.trim() => false,
        Class::Date => {
            cell.text.bytes().filter(u8::is_ascii_digit).count() > 2
                && !is_spelt_like(cell.text, value)
        }
        _ => number(cell.text)
            .iter()
            .flatten()
            .any(|own| number(value).contains(&Some(*own))),
    };
    let wanted = match class {
        Class::Date if column.reading != Reading::Text => {
            return require_like(table, column, value);
        }
        _ if column.reading != Reading::Text || column.reading_chosen => return Ok(()),
        Class::Date => "read as a date",
        Class::Number => "read as a number",
        _ => return Ok(()),
    };
    let is_written = |cell: Cell| cell.text.trim() == value.trim();
    let row = first_filled(table, column, could_mean_it)
        .filter(|_| first_filled(table, column, is_written).is_none());
    row.map_or(Ok(()), |row| Err(unfit(table, column, row, wanted)))
}

/// Whether two texts differ in their digits alone, as codes of one kind do.
fn is_spelt_like(one: &str, other: &str) -> bool {
    let pattern = |text: &str| text.trim().replace(|c: char| c.is_ascii_digit(), "0");
    pattern(one) == pattern(other)
}

/// Refuses to put a column in the order of its letters, if half of it is dates or amounts.
pub fn require_order(table: &Table, column: &Column) -> Result<(), StepError> {
    if column.reading != Reading::Text || column.reading_chosen {
        return Ok(());
    }
    let has_meaning = |cell: Cell| class_of(cell) == Class::Date || split_side(cell.text).is_some();
    let cells = table
        .rows
        .iter()
        .take(SAMPLE_ROWS / 10)
        .map(|row| column.cells.get(*row));
    let cells: Vec<Cell> = cells.filter(|cell| !cell.is_blank()).collect();
    let is_mostly_meant =
        cells.iter().filter(|cell| has_meaning(**cell)).count() * 2 >= cells.len().max(1);
    let Some(row) = is_mostly_meant
        .then(|| first_filled(table, column, has_meaning))
        .flatten()
    else {
        return Ok(());
    };
    let mut error = unfit(table, column, row, "read as a date or a number");
    if let StepError::Question(question) = &mut error {
        let step = Step::ReadAs {
            column: column.name.as_str().into(),
            reading: Choice::Text,
        };
        question.answers.push(Answer::new(
            "Text, in the order of its letters",
            Fix::Before(step),
        ));
    }
    Err(error)
}
