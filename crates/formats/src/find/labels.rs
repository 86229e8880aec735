//! Whether a header row holds labels, or could be the first record. It is used as the header either
//! way, but only labels go to a model unasked.

use std::collections::HashSet;
use table::naming::{NameSource, is_common, is_noun, is_usual_label, words};
use table::reading::{Class, class_of, is_placeholder};
use table::text::match_key;
use table::{Cell, Column, Reading, RowId};

const SAMPLE_ROWS: usize = 200;
/// What people write in place of a figure or a date.
const EXCUSES: [&str; 12] = [
    "pending",
    "unknown",
    "tbc",
    "tbd",
    "none",
    "missing",
    "nil",
    "void",
    "cancelled",
    "see",
    "not",
    "awaiting",
];
/// Evidence is counted in points. A row needs this many, and one for each name up to twice as many.
const LEAST_POINTS: usize = 4;
/// One record can have text where a few figures belong, but hardly this many different ones.
const LEAST_CONTRASTS: usize = 4;

enum Evidence {
    /// It looks like one of its column's cells.
    Against,
    /// Text that stands over figures or dates, and nothing more.
    Contrast,
    /// A year or a month over figures, which says nothing either way.
    Period,
    Points(usize),
}

/// `is_declared` says that the file, or the user, has named this row as the header.
pub fn mark_sources(columns: &mut [Column], rows: &[RowId], is_declared: bool) {
    let holds_labels = is_declared || holds_labels(columns, &rows[..rows.len().min(SAMPLE_ROWS)]);
    for column in columns {
        let header = column.header.trim();
        column.name_source = match holds_labels {
            // A column with no heading is named by its letter.
            _ if header.is_empty() || is_declared => NameSource::Label,
            true if reads_as_label(header) => NameSource::Label,
            true => NameSource::Heading,
            false => NameSource::FirstRow,
        };
    }
}

/// A header row can also hold customers' names, periods and remarks.
fn reads_as_label(header: &str) -> bool {
    let own = words(header);
    let has_long_number = own
        .iter()
        .any(|word| word.len() > 4 && word.starts_with(char::is_numeric));
    let is_address = header.contains('@') && header.contains('.');
    if class_of(Cell::written(header)) != Class::Text || has_long_number || is_address {
        return false;
    }
    let unknown = own.iter().filter(|word| !is_common(word)).count();
    let is_abbreviation = header.len() <= 5 && !header.contains(char::is_lowercase);
    let is_identifier = header.contains('_') || header.starts_with(char::is_lowercase);
    unknown == 0
        || (unknown == 1 && own.iter().any(|word| is_noun(word)))
        || (!header.contains(' ') && (is_abbreviation || is_identifier))
}

fn holds_labels(columns: &[Column], sample: &[RowId]) -> bool {
    let named: Vec<&Column> = columns
        .iter()
        .filter(|column| !column.header.trim().is_empty())
        .collect();
    let mut points = 0;
    let mut contrasts = HashSet::new();
    let mut usual = 0;
    let mut periods = 0;
    for column in &named {
        let evidence = weigh(column, sample);
        if is_usual_label(&column.header) && matches!(evidence, Evidence::Points(1..)) {
            usual += 1;
        }
        match evidence {
            Evidence::Against => return false,
            Evidence::Period => periods += 1,
            Evidence::Contrast => _ = contrasts.insert(match_key(&column.header)),
            Evidence::Points(own) => points += own,
        }
    }
    if contrasts.len() >= LEAST_CONTRASTS {
        points += contrasts.len();
    }
    let are_all_usual = usual > 0 && usual + periods == named.len();
    are_all_usual || points >= named.len().clamp(LEAST_POINTS, LEAST_POINTS * 2)
}

fn weigh(column: &Column, sample: &[RowId]) -> Evidence {
    let header = column.header.trim();
    let own = words(header);
    let cells = sample.iter().map(|row| column.cells.get(*row));
    let cells: Vec<&str> = cells
        .filter(|cell| !cell.is_blank())
        .map(|cell| cell.text)
        .collect();
    let is_mostly =
        |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len();
    let is_typed = column.reading != Reading::Text;
    let is_year = own.len() == 1 && header.len() == 4 && is_common(&own[0]);
    let is_excuse = is_placeholder(header)
        || own.iter().any(|word| EXCUSES.contains(&&**word))
        || (own.len() > 1 && matches!(&*own[0], "no" | "on") && own[1] != "of" && own[1] != "hand");
    match class_of(Cell::written(header)) {
        Class::Number if !is_year => Evidence::Against,
        Class::Number | Class::Date if !matches!(column.reading, Reading::Date(_)) => {
            Evidence::Period
        }
        Class::Text
            if is_typed
                && own.len() == 2
                && own.iter().all(|word| is_common(word) && !is_noun(word))
                && !is_excuse =>
        {
            Evidence::Period
        }
        Class::Text if is_excuse && is_typed && !own.last().is_some_and(|last| is_noun(last)) => {
            Evidence::Against
        }
        Class::Text if is_excuse || is_mostly(is_usual_label) => Evidence::Points(0),
        // Printed reports repeat their header, so this is not evidence against.
        Class::Text
            if !is_typed
                && cells
                    .iter()
                    .any(|cell| match_key(cell) == match_key(header)) =>
        {
            Evidence::Points(0)
        }
        Class::Text if is_usual_label(header) => {
            let stands_out =
                is_typed || is_mostly(|cell| cell.contains(|c: char| c.is_numeric() || c == '@'));
            Evidence::Points(if stands_out { 4 } else { 2 })
        }
        Class::Text if is_typed && own.iter().any(|word| is_noun(word)) && own.len() <= 3 => {
            Evidence::Points(2)
        }
        Class::Text if header.contains('_') && !cells.iter().any(|cell| cell.contains('_')) => {
            Evidence::Points(2)
        }
        Class::Text if is_typed => Evidence::Contrast,
        Class::Text => Evidence::Points(0),
        _ => Evidence::Against,
    }
}
