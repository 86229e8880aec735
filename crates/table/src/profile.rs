//! A column at a glance.

use crate::{Column, Reading, Rows, Value, text};
use foldhash::HashMap;
use rust_decimal::prelude::ToPrimitive;

const BARS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub blanks: usize,
    pub distinct: usize,
    /// Cells that do not fit the reading.
    pub odd: usize,
    /// Ranges of a column of numbers or dates; otherwise its commonest values.
    pub bars: Vec<(String, usize)>,
}

/// The texts in a column with their counts, commonest first.
pub fn spellings<'a>(column: &'a Column, rows: &Rows) -> Vec<(&'a str, usize)> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    column.cells.tally(rows, |cell, count| {
        *counts.entry(cell.text).or_default() += count;
        true
    });
    let mut spellings: Vec<_> = counts.into_iter().collect();
    spellings.sort_unstable_by_key(|(text, count)| (std::cmp::Reverse(*count), *text));
    spellings
}

impl Profile {
    pub fn of(column: &Column, rows: &Rows) -> Profile {
        let mut profile = Profile::default();
        let mut counts: HashMap<Value, usize> = HashMap::default();
        column.cells.tally(rows, |cell, count| {
            match column.reading.value(cell) {
                _ if cell.is_blank() => profile.blanks += count,
                value => *counts.entry(value).or_default() += count,
            }
            true
        });
        profile.distinct = counts.len();
        let mut values: Vec<(Value, usize)> = counts.into_iter().collect();
        if column.reading != Reading::Text {
            profile.odd = values
                .iter()
                .filter(|(value, _)| matches!(value, Value::Text(_)))
                .map(|odd| odd.1)
                .sum();
        }
        let label = |value: Value| {
            let mut text = String::new();
            column.reading.spell(value, &mut text);
            text::quoted(&text).trim_matches(['“', '”']).to_owned()
        };
        profile.bars = ranges(&values, label).unwrap_or_else(|| {
            let commonest =
                |(value, count): &(Value<'_>, usize), (other, other_count): &(Value<'_>, usize)| {
                    other_count.cmp(count).then(value.cmp(other))
                };
            if values.len() > BARS {
                values.select_nth_unstable_by(BARS, commonest);
                values.truncate(BARS);
            }
            values.sort_unstable_by(commonest);
            values
                .iter()
                .map(|(value, count)| (label(*value), *count))
                .collect()
        });
        profile
    }
}

fn ranges(
    values: &[(Value, usize)],
    label: impl Fn(Value) -> String,
) -> Option<Vec<(String, usize)>> {
    let place = |value: &Value| match value {
        Value::Number(number) => number.to_f64(),
        Value::Date(moment) => Some(
            moment
                .duration_since(jiff::civil::DateTime::ZERO)
                .as_secs_f64(),
        ),
        Value::Span(milliseconds) => Some(*milliseconds as f64),
        _ => None,
    };
    let placed: Vec<_> = values
        .iter()
        .filter_map(|(value, count)| Some((place(value)?, *value, *count)))
        .collect();
    let least = placed
        .iter()
        .map(|item| item.0)
        .reduce(f64::min)
        .filter(|_| placed.len() > BARS)?;
    let width = (placed.iter().map(|item| item.0).fold(least, f64::max) - least) / BARS as f64;
    let mut bars: [Option<(Value, Value, usize)>; BARS] = [None; BARS];
    for (place, value, count) in placed {
        let bar = bars[(((place - least) / width) as usize).min(BARS - 1)]
            .get_or_insert((value, value, 0));
        *bar = (bar.0.min(value), bar.1.max(value), bar.2 + count);
    }
    let name = |from, to| {
        if from == to {
            label(from)
        } else {
            format!("{} to {}", label(from), label(to))
        }
    };
    Some(
        bars.into_iter()
            .flatten()
            .map(|(from, to, count)| (name(from, to), count))
            .collect(),
    )
}
