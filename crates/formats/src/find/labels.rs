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
    let holds_labels = holds_labels(columns, &rows[..rows.len().min(SAMPLE_ROWS)]);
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

/// For a name that the user typed, which may be a customer's as well as a label.
pub fn mark_given(column: &mut Column) {
    column.name_source = match reads_as_label(&column.header) {
        true => NameSource::Label,
        false => NameSource::Heading,
    };
}

/// A header row can also hold customers' names, periods and remarks.
fn reads_as_label(header: &str) -> bool {
    let own = words(header);
    let has_long_number = own
        .iter()
        .any(|word| word.len() > 4 && word.starts_with(char::is_numeric));
    let is_address = header.contains('@') && header.contains('.');
    let is_text = class_of(Cell::written(header)) == Class::Text || is_band(header);
    if !is_text || has_long_number || is_address {
        return false;
    }
    // People and firms are written with a capital and then small letters, or in capitals at length.
    let could_name_nobody = |word: &str| {
        let is_abbreviation = word.len() <= 4 && !word.contains(char::is_lowercase);
        is_abbreviation || word.starts_with(char::is_lowercase)
    };
    let written = header.split(|c: char| !c.is_alphanumeric());
    let unknown: Vec<&str> = written
        .filter(|word| !words(word).iter().all(|part| is_common(part)))
        .collect();
    match unknown[..] {
        [] => true,
        _ if !header.contains(' ') => header.contains('_') || could_name_nobody(header),
        [word] => could_name_nobody(word) && own.iter().any(|word| is_noun(word)),
        _ => false,
    }
}

/// Such as `31 - 60`, in a report of what is overdue.
fn is_band(header: &str) -> bool {
    let is_days = |text: &str| text.trim().parse::<u8>().is_ok();
    header
        .split_once('-')
        .is_some_and(|(from, to)| is_days(from) && is_days(to))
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
    // Where every column is plain text, a record such as "Bill Price, Manager, Sales" scores well.
    let is_telling = points > usual * 2 || usual * 5 >= named.len() * 4;
    let needed = (named.len() - periods).clamp(LEAST_POINTS, LEAST_POINTS * 2);
    are_all_usual || (is_telling && points >= needed)
}

fn weigh(column: &Column, sample: &[RowId]) -> Evidence {
    let header = column.header.trim();
    let cells = sample.iter().map(|row| column.cells.get(*row));
    let cells: Vec<&str> = cells
        .filter(|cell| !cell.is_blank())
        .map(|cell| cell.text)
        .collect();
    let is_year = header.len() == 4 && is_common(header);
    match class_of(Cell::written(header)) {
        _ if is_band(header) && matches!(column.reading, Reading::Number(_)) => Evidence::Period,
        Class::Text if column.reading == Reading::Text => over_text(header, &cells),
        Class::Text => over_figures(header),
        Class::Number if is_year => Evidence::Period,
        Class::Date if !matches!(column.reading, Reading::Date(_)) => Evidence::Period,
        _ => Evidence::Against,
    }
}

fn is_excuse(header: &str) -> bool {
    let own = words(header);
    let opens_like_one = match &own[..] {
        [first, second, ..] => {
            matches!(&**first, "no" | "on") && !matches!(&**second, "of" | "hand")
        }
        _ => false,
    };
    opens_like_one || is_placeholder(header) || own.iter().any(|word| EXCUSES.contains(&&**word))
}

/// For text at the top of a column of numbers or dates.
fn over_figures(header: &str) -> Evidence {
    let own = words(header);
    let has_noun = own.iter().any(|word| is_noun(word));
    let is_all_common = own.iter().all(|word| is_common(word));
    if is_excuse(header) {
        // "Pending amount" is a label, and "pending" is not.
        return if own.last().is_some_and(|last| is_noun(last)) {
            Evidence::Points(0)
        } else {
            Evidence::Against
        };
    }
    match own.len() {
        _ if has_noun && is_all_common => Evidence::Points(4),
        1..=3 if has_noun => Evidence::Points(2),
        _ if header.contains('_') || header.len() == 1 => Evidence::Points(2),
        2.. if is_all_common => Evidence::Period,
        _ => Evidence::Contrast,
    }
}

fn over_text(header: &str, cells: &[&str]) -> Evidence {
    let is_mostly =
        |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count() * 2 > cells.len();
    let is_code = |text: &str| text.contains(|c: char| c.is_numeric() || c == '@');
    let key = match_key(header);
    // This is not evidence against, since printed reports repeat their header.
    let is_like_its_cells =
        is_mostly(is_usual_label) || cells.iter().any(|cell| match_key(cell) == key);
    let stands_out = is_mostly(is_code) && !is_code(header);
    let is_identifier = header.contains('_') && !cells.iter().any(|cell| cell.contains('_'));
    let has_noun = words(header).iter().any(|word| is_noun(word));
    Evidence::Points(match is_usual_label(header) {
        _ if is_like_its_cells || is_excuse(header) => 0,
        true if stands_out => 4,
        true => 2,
        false if is_identifier || (stands_out && has_noun) => 2,
        false => 0,
    })
}
