//! Rows among the data that add up the rows above them.

use super::footer::{is_total_word, names_total};
use crate::grid::Grid;
use crate::outside::is_total;
use table::text::listed;
use table::{Column, Decimal, Reading, RowId, Rows, Value};

/// A column is searched only if it names a total within this many rows of the top, or below the
/// table.
const PROBED_ROWS: usize = 3_000;
const PROBED_COLUMNS: usize = 4;
/// A total of totals reaches back over at most this many groups, or to the top.
const MAX_GROUPS_BACK: usize = 100;

const OPENING: [&str; 6] = [
    "opening balance",
    "beginning balance",
    "balance brought forward",
    "balance b/f",
    "anfangssaldo",
    "solde initial",
];
const CLOSING: [&str; 6] = [
    "closing balance",
    "ending balance",
    "balance carried forward",
    "balance c/f",
    "endsaldo",
    "solde final",
];

/// The rows that must not count in a sum, in order.
pub fn find(
    grid: &Grid,
    columns: &[Column],
    rows: &Rows,
    warnings: &mut Vec<String>,
) -> Vec<RowId> {
    let mut found = labelled_sums(grid, columns, rows, warnings);
    let is_figure = |column: &Column, row| matches!(column.value(row), Value::Number(_));
    // A statement runs either way, so each balance may be at either end.
    let balance = |labels: &[&str]| {
        let is_label = |text: &str| {
            labels
                .iter()
                .any(|label| label.eq_ignore_ascii_case(text.trim().trim_end_matches(':')))
        };
        rows.first()
            .into_iter()
            .chain(rows.last())
            .copied()
            .find(|row| {
                columns
                    .iter()
                    .any(|column| is_label(column.cells.get(*row).text))
                    && columns.iter().any(|column| is_figure(column, *row))
            })
    };
    if let Some(row) = balance(&OPENING) {
        warnings.push(format!(
            "Row {} of the file is an opening balance, and counts in sums. Remove it to add up \
             only the movements.",
            row + 1
        ));
    }
    if let Some(row) = balance(&CLOSING) {
        warnings.push(format!(
            "Row {} of the file is a closing balance. Like a subtotal, it is left out of sums.",
            row + 1
        ));
        if let Some(place) = found.binary_search(&row).err() {
            found.insert(place, row);
        }
    }
    found
}

/// A row is a subtotal if it is labelled as one and most of its figures are the sums of the group
/// or groups above it.
fn labelled_sums(
    grid: &Grid,
    columns: &[Column],
    rows: &Rows,
    warnings: &mut Vec<String>,
) -> Vec<RowId> {
    let below = rows.last().map_or(0, |last| last + 1);
    let probed = || {
        rows.iter()
            .copied()
            .take(PROBED_ROWS)
            .chain(below..below + 5)
    };
    let texts = columns
        .iter()
        .filter(|column| column.reading == Reading::Text)
        .take(PROBED_COLUMNS);
    let labels: Vec<_> = texts
        .filter(|column| probed().any(|row| names_total(column.cells.get(row).text)))
        .collect();
    let is_labelled = |row: RowId, test: fn(&str) -> bool| {
        labels.iter().any(|column| test(column.cells.get(row).text))
    };
    if labels.is_empty() {
        return Vec::new();
    }
    let figures: Vec<_> = columns
        .iter()
        .filter(|column| matches!(column.reading, Reading::Number(_)))
        .collect();
    // Each column's sum so far, and what those were where each group started.
    let mut sums = vec![Decimal::ZERO; figures.len()];
    let mut starts = vec![sums.clone()];
    let mut group_rows = 0;
    let mut found = Vec::new();
    let mut doubtful = Vec::new();
    for (index, row) in rows.iter().copied().enumerate() {
        if is_labelled(row, names_total) {
            let adding_up = |start: &Vec<Decimal>| {
                let each = figures
                    .iter()
                    .zip(sums.iter().zip(start))
                    .filter(|(_, (sum, start))| sum != start);
                each.filter(|(column, (sum, start))| {
                    is_total(column.value(row), sum.saturating_sub(**start))
                })
                .count()
            };
            let right = starts
                .iter()
                .rev()
                .take(MAX_GROUPS_BACK)
                .chain(starts.first())
                .map(adding_up)
                .max()
                .unwrap_or(0);
            let written = figures
                .iter()
                .filter(|column| !column.cells.get(row).is_blank())
                .count();
            // After a group of one, a firm called Total with the same amount would pass. It has its
            // particulars filled in.
            let stands_out =
                group_rows != 1 || grid.fill[row as usize] < grid.fill[rows[index - 1] as usize];
            if right * 2 > written && stands_out {
                found.push(row);
                starts.push(sums.clone());
                group_rows = 0;
                continue;
            }
            if right > 0 || is_labelled(row, is_total_word) {
                doubtful.push(row + 1);
            }
        }
        group_rows += 1;
        for (sum, column) in sums.iter_mut().zip(&figures) {
            if let Value::Number(number) = column.value(row) {
                *sum = sum.saturating_add(number);
            }
        }
    }
    if !found.is_empty() {
        let numbers = listed(found.iter().map(|row| row + 1));
        warnings.push(format!(
            "Subtotals stay in the table, and are left out of sums (rows {numbers} of the file)."
        ));
    }
    if !doubtful.is_empty() {
        warnings.push(format!(
            "Rows inside the table look like subtotals (rows {} of the file). If they are, remove \
             them before adding up a column.",
            listed(doubtful)
        ));
    }
    found
}
