//! Fixes that plain rules can offer.

use crate::ops::values::push_trimmed;
use crate::words::{Case, ColumnName, Keep};
use crate::{Keys, Step, clusters, keys};
use origin::HasOrigin;
use table::formula::{NO_RESULT, Unusable};
use table::reading::number::{Negative, split_side};
use table::reading::{Choice, Reading};
use table::text::{counted, quoted};
use table::{Cell, Column, Kind, Table, Value};

/// Spellings are compared only in a column whose first rows repeat themselves, as names and
/// categories do.
const SAMPLE_ROWS: usize = 2_000;

/// A bank's debit is money out and a ledger's is not, so the user says which side is negative.
const SIDES: [(Negative, &str, Choice); 2] = [
    (Negative::Debit, "DR", Choice::DrNegative),
    (Negative::Credit, "CR", Choice::CrNegative),
];

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub finding: String,
    pub action: &'static str,
    pub step: Step,
}

pub fn for_column(table: &Table, column: &Column) -> Vec<Suggestion> {
    let table = &table.data();
    let mut found = Vec::new();
    if column.check_results().is_err() {
        return found;
    }
    let name = quoted(&column.name);
    let columns = vec![ColumnName(column.name.clone())];
    let mut offer = |count: usize, what: &str, action, step| {
        if count > 0 {
            found.push(Suggestion {
                finding: format!("{} in {name} {what}", counted(count, "cell")),
                action,
                step,
            });
        }
    };
    let mut spaced = 0;
    let mut filled = 0;
    let mut emails = 0;
    let mut capitals = 0;
    let mut stored_as_text = 0;
    let mut off_style = 0;
    let mut text = String::new();
    let mut sides = [0; 2];
    column.cells.tally(&table.rows, |cell, count| {
        text.clear();
        push_trimmed(cell.text, false, &mut text);
        spaced += if text.len() != cell.text.len() {
            count
        } else {
            0
        };
        filled += if text.is_empty() { 0 } else { count };
        let own_side = split_side(&text).filter(|_| !column.reading_chosen);
        for ((side, ..), total) in SIDES.into_iter().zip(&mut sides) {
            *total += if own_side.is_some_and(|(_, own)| own == side) {
                count
            } else {
                0
            };
        }
        if column.reading == Reading::Text {
            let is_email = text.contains('@') && !text.contains(' ');
            emails += if is_email { count } else { 0 };
            capitals += if is_email && text.bytes().any(|byte| byte.is_ascii_uppercase()) {
                count
            } else {
                0
            };
        } else if cell.tag.kind() == Kind::Text {
            stored_as_text += if column.reading.is_odd(cell) || text.is_empty() {
                0
            } else {
                count
            };
        } else if matches!(column.reading, Reading::Date(_)) {
            off_style += if shape(&text) != shape_of_style(column, cell) {
                count
            } else {
                0
            };
        }
        true
    });
    offer(
        spaced,
        "with stray spaces",
        "Trim",
        Step::Trim {
            columns: columns.clone(),
            keep_inner: false,
        },
    );
    for ((_, side, reading), count) in SIDES.into_iter().zip(sides) {
        offer(
            count,
            &format!("ending in {side}"),
            "Make negative",
            Step::ReadAs {
                column: columns[0].clone(),
                reading,
            },
        );
    }
    if emails * 2 > filled {
        offer(
            capitals,
            "with capitals in an email address",
            "Lower-case",
            Step::ChangeCase {
                columns: columns.clone(),
                to: Case::Lower,
            },
        );
    } else if column.reading == Reading::Text && repeats(column, table) {
        let variants = clusters::find(column, &table.rows, false)
            .into_iter()
            .flat_map(|cluster| {
                let usual = cluster[0].0;
                cluster
                    .into_iter()
                    .filter(move |(text, _)| text.trim() != usual.trim())
            });
        offer(
            variants.map(|(_, count)| count).sum(),
            "spelt differently from the rest",
            "Unify",
            Step::Unify {
                column: columns[0].clone(),
            },
        );
    }
    if column.alternative.is_none() {
        offer(
            stored_as_text,
            "stored as text",
            "Convert",
            Step::ReadAs {
                column: columns[0].clone(),
                reading: column.reading.choice(),
            },
        );
        offer(
            off_style,
            "with the date written another way",
            "Make alike",
            Step::FormatDates {
                columns,
                format: "yyyy-mm-dd".into(),
            },
        );
    }
    found
}

fn repeats(column: &Column, table: &Table) -> bool {
    let sample: foldhash::HashSet<&str> = table
        .rows
        .iter()
        .take(SAMPLE_ROWS)
        .map(|row| column.cells.get(*row).text)
        .collect();
    table.rows.len() <= 10 * SAMPLE_ROWS || sample.len() * 2 < SAMPLE_ROWS
}

/// A date's marks, and whether it starts with the year.
fn shape(text: &str) -> (Option<char>, bool) {
    (
        text.chars().find(|c| !c.is_alphanumeric()),
        text.bytes().take_while(u8::is_ascii_digit).count() == 4,
    )
}

fn shape_of_style(column: &Column, cell: Cell) -> (Option<char>, bool) {
    match &column.reading {
        Reading::Date(style)
            if !cell.tag.is_typed() && matches!(column.reading.value(cell), Value::Date(_)) =>
        {
            (shape(&style.pattern).0, style.pattern.starts_with("yyyy"))
        }
        _ => shape(cell.text.trim()),
    }
}

/// For a workbook's table that came without results for its formulas.
pub fn for_formulas(table: &Table) -> Option<Suggestion> {
    let is_missing = |column: &Column| {
        let cause = column.check_results().err().map(|results| results.cause);
        matches!(cause, Some(Unusable::Missing | Unusable::Zeros))
    };
    let is_needed = table.columns.iter().any(is_missing)
        || table
            .origin()
            .surround
            .cells()
            .any(|cell| cell.text == NO_RESULT);
    (is_needed && table.place().is_some()).then(|| Suggestion {
        finding: "Formulas with no stored result, or a zero in its place".to_owned(),
        action: "Work out",
        step: Step::Recalculate {},
    })
}

pub fn for_table(table: &Table) -> Option<Suggestion> {
    // Narrowing a column at a time usually rules out duplicates at the first.
    let mut suspects = table.data();
    let mut repeats = 0;
    for width in [1, 3, table.columns.len()] {
        let columns: Vec<_> = table
            .columns
            .iter()
            .take(width)
            .map(|column| [column])
            .collect();
        let Keys {
            codes: [codes],
            count,
        } = Keys::new([&suspects], &columns, false);
        let mut sizes = vec![0usize; count + 1];
        for row in suspects.rows.iter() {
            sizes[codes[*row as usize] as usize] += 1;
        }
        repeats = sizes
            .iter()
            .skip(keys::BLANK as usize + 1)
            .map(|size| size.saturating_sub(1))
            .sum();
        suspects.keep_rows(|row| sizes[codes[row as usize] as usize] > 1);
    }
    let step = Step::Dedupe {
        columns: Vec::new(),
        keep: Keep::First,
        exact: None,
        flag: Default::default(),
    };
    (repeats > 0).then(|| Suggestion {
        finding: format!("{} repeating an earlier row", counted(repeats, "row")),
        action: "Remove",
        step,
    })
}
