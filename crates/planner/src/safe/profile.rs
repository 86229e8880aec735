//! A table as a model sees it: names, types, counts and shapes, and not one value.

use super::{Content, Redactor};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use table::{Cell, Column, Reading, RowId, Table};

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

/// What is worked out once for a version of a table, so that its cells need not stay in memory.
pub struct Profile {
    outline: Table,
    rows: usize,
    rows_sampled: usize,
    columns: Vec<ColumnFacts>,
}

struct ColumnFacts {
    brief: Content,
    full: Content,
}

impl ColumnFacts {
    fn of(column: &Column, sample: &[RowId]) -> ColumnFacts {
        let share = |count: usize| format!("{}%", (count * 100).div_ceil(sample.len().max(1)));
        let cells = sample.iter().map(|row| column.cells.get(*row));
        let filled: Vec<Cell> = cells.filter(|cell| !cell.is_blank()).collect();
        let odd = filled
            .iter()
            .filter(|cell| column.reading.is_odd(**cell))
            .count();
        let mut brief = Content::default()
            .with("name", "")
            .with("type", column.reading.type_name());
        for (name, count) in [("blank", sample.len() - filled.len()), ("not_of_type", odd)] {
            if count > 0 {
                brief = brief.with(name, Content::harmless(share(count)));
            }
        }
        if matches!(&column.reading, Reading::Number(style) if style.unit() == "%") {
            brief = brief.with("percent", true);
        }
        if column.alternative.is_some() {
            brief = brief.with("ambiguous", true);
        }
        match column.formulas.as_ref().map(|formulas| formulas.unusable) {
            Some(Some(_)) => brief = brief.with("formulas", "unusable results"),
            Some(None) => brief = brief.with("formulas", "stored results"),
            None => {}
        }
        let distinct: HashSet<&str> = filled.iter().map(|cell| cell.text).collect();
        let shapes = commonest_shapes(&filled).map(|(shape, count)| (shape, share(count)));
        let full = brief
            .clone()
            .with("distinct", distinct.len())
            .with("shapes", Content::harmless(shapes.collect::<Value>()));
        ColumnFacts { brief, full }
    }
}

fn commonest_shapes(cells: &[Cell]) -> impl Iterator<Item = (String, usize)> + use<> {
    let mut shapes = HashMap::new();
    for cell in cells {
        *shapes.entry(shape(cell.text)).or_insert(0usize) += 1;
    }
    let mut shapes: Vec<_> = shapes.into_iter().collect();
    shapes.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.cmp(&b.0)));
    shapes.into_iter().take(MAX_SHAPES)
}

impl Profile {
    pub fn of(table: &Table) -> Profile {
        let table = &table.data();
        let stride = table.rows.len().div_ceil(SAMPLE_ROWS).max(1);
        let sample: Vec<RowId> = table.rows.iter().copied().step_by(stride).collect();
        let columns = table.columns.iter().take(MAX_COLUMNS);
        Profile {
            outline: table.without_rows(),
            rows: table.rows.len(),
            rows_sampled: sample.len(),
            columns: columns
                .map(|column| ColumnFacts::of(column, &sample))
                .collect(),
        }
    }

    pub(crate) fn outline(&self) -> &Table {
        &self.outline
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    pub(crate) fn describe(&self, name: &str, redactor: &mut Redactor, is_brief: bool) -> Content {
        let mut about = Content::default()
            .with("table", redactor.name(name))
            .with("rows", self.rows);
        let columns = self
            .columns
            .iter()
            .zip(&self.outline.columns)
            .map(|(facts, column)| {
                let facts = if is_brief { &facts.brief } else { &facts.full };
                facts.clone().with("name", redactor.column(column))
            });
        about = about.with("columns", Content::list(columns));
        if self.rows_sampled < self.rows {
            about = about.with("rows_sampled", self.rows_sampled);
        }
        if self.outline.columns.len() > MAX_COLUMNS {
            about = about.with(
                "columns_not_listed",
                self.outline.columns.len() - MAX_COLUMNS,
            );
        }
        about
    }
}
