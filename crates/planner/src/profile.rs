//! A table as a model sees it: names, types, counts and shapes, and not one value.

use crate::redactor::Redactor;
use serde_json::{Map, Value, json};
use std::collections::{HashMap, HashSet};
use table::{Column, Reading, Table};

/// Counts come from this many rows, evenly spread, so that the request is ready as the user types.
const SAMPLE_ROWS: usize = 5_000;
const MAX_COLUMNS: usize = 300;
const MAX_SHAPES: usize = 4;

/// Digits become 9, and runs of letters `a`, `A` or, in scripts without case, `x`.
fn shape(text: &str) -> String {
    let mut shape = String::new();
    for c in text.chars() {
        let mark = match c {
            _ if c.is_numeric() => '9',
            _ if c.is_uppercase() => 'A',
            _ if c.is_lowercase() => 'a',
            _ if c.is_alphabetic() => 'x',
            _ if c.is_whitespace() => ' ',
            '$' | '€' | '£' | '¥' => '¤',
            _ if c.is_ascii_punctuation() => c,
            _ => '*',
        };
        if !("Aax*".contains(mark) && shape.ends_with(mark)) {
            shape.push(mark);
        }
    }
    // Marks alone would be the value itself.
    if !shape.contains(['9', 'A', 'a', 'x']) {
        return "(marks only)".into();
    }
    if shape.chars().count() > 28 {
        "(long text)".into()
    } else {
        shape
    }
}

fn column(column: &Column, name: String, sample: &[u32], brief: bool) -> Value {
    let mut about = Map::from_iter([
        ("name".into(), name.into()),
        ("type".into(), column.reading.type_name().into()),
    ]);
    let cells = || sample.iter().map(|row| column.cells.get(*row));
    let share = |count: usize| format!("{}%", (count * 100).div_ceil(sample.len().max(1)));
    let mut shapes = HashMap::new();
    for cell in cells().filter(|cell| !cell.is_blank()) {
        *shapes.entry(shape(cell.text)).or_insert(0usize) += 1;
    }
    let mut shapes: Vec<_> = shapes.into_iter().collect();
    shapes.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    let mut note = |name: &str, value: Option<Value>| {
        about.extend(value.map(|value| (name.to_owned(), value)))
    };
    let some = |count: usize| (count > 0).then(|| share(count).into());
    note(
        "blank",
        some(cells().filter(|cell| cell.is_blank()).count()),
    );
    note(
        "not_of_type",
        some(cells().filter(|cell| column.reading.is_odd(*cell)).count()),
    );
    note(
        "percent",
        matches!(&column.reading, Reading::Number(style) if style.unit() == "%")
            .then_some(true.into()),
    );
    note(
        "ambiguous",
        column.alternative.as_ref().map(|_| true.into()),
    );
    note(
        "formulas",
        column.formulas.as_ref().map(|formulas| {
            if formulas.unusable.is_some() {
                "unusable results"
            } else {
                "stored results"
            }
            .into()
        }),
    );
    if !brief {
        note(
            "distinct",
            Some(
                cells()
                    .filter(|cell| !cell.is_blank())
                    .map(|cell| cell.text)
                    .collect::<HashSet<_>>()
                    .len()
                    .into(),
            ),
        );
        note(
            "shapes",
            Some(
                shapes
                    .into_iter()
                    .take(MAX_SHAPES)
                    .map(|(shape, count)| (shape, Value::from(share(count))))
                    .collect(),
            ),
        );
    }
    about.into()
}

pub fn table(name: &str, table: &Table, redactor: &Redactor, brief: bool) -> Value {
    let sample: Vec<u32> = table
        .rows
        .iter()
        .copied()
        .step_by(table.rows.len().div_ceil(SAMPLE_ROWS).max(1))
        .collect();
    let columns = table
        .columns
        .iter()
        .take(MAX_COLUMNS)
        .map(|own| column(own, redactor.name(&own.name), &sample, brief));
    let mut about =
        json!({"table": name, "rows": table.rows.len(), "columns": columns.collect::<Vec<_>>()});
    if sample.len() < table.rows.len() {
        about["rows_sampled"] = sample.len().into();
    }
    if table.columns.len() > MAX_COLUMNS {
        about["columns_not_listed"] = (table.columns.len() - MAX_COLUMNS).into();
    }
    about
}
