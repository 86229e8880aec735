//! The figures that a file states about its own rows, and what those rows could come to.

use super::amounts::{HALF_A_CENT, Purpose, Units, figure};
use super::body::Body;
use super::hints::Hints;
use std::collections::BTreeMap;
use table::reading::{Class, class_of};
use table::{Cell, RowId};

/// With more columns of figures than this, they are not tried in pairs.
const MAX_PAIRED_COLUMNS: usize = 8;

pub struct Stated {
    pub row: RowId,
    pub column: u32,
    pub value: Units,
    /// As it is written.
    pub text: String,
    /// In its own cell, to its left, or above it.
    pub label: String,
    pub hints: Hints,
}

impl Stated {
    /// Whether it is this sum, whatever their signs.
    pub fn is_near(&self, sum: Units) -> bool {
        sum.wrapping_abs().abs_diff(self.value.abs()) <= HALF_A_CENT
    }
}

/// `Closing balance: 1,200.50 EUR` and `58 records`, each as a label and a figure.
fn split_labelled(text: &str, decimal_comma: bool) -> Option<(&str, &str, Units)> {
    let read = |part: &str| figure(Cell::written(part), decimal_comma);
    let cuts = text.match_indices([':', ' ']).map(|(at, _)| at);
    let mut label_first = cuts.map(|at| (&text[..at], text[at + 1..].trim()));
    let found = label_first.find_map(|(label, amount)| Some((label, amount, read(amount)?)));
    found.or_else(|| {
        let (amount, label) = text.trim_start_matches('(').split_once(' ')?;
        Some((label, amount, read(amount)?))
    })
}

pub fn stated_in(body: &Body, row: RowId) -> Vec<Stated> {
    let grid = body.view.grid;
    let decimal_comma = body.amounts.iter().any(|own| {
        own.purpose
            == Purpose::Amounts {
                decimal_comma: true,
            }
    });
    let is_label =
        |cell: Cell| class_of(cell) == Class::Text && figure(cell, decimal_comma).is_none();
    let mut stated = Vec::new();
    let mut to_the_left = "";
    for (column, cell) in body.view.filled(row) {
        let text = cell.text.trim();
        let above = row.checked_sub(1).map(|above| grid.cell(above, column));
        let above = above
            .filter(|cell| is_label(*cell))
            .map_or("", |cell| cell.text);
        let label = if to_the_left.is_empty() {
            above
        } else {
            to_the_left
        };
        let whole = figure(cell, decimal_comma).map(|value| (label, text, value));
        let is_short_label = text.len() < 120 && is_label(cell);
        let inside = || split_labelled(text, decimal_comma).filter(|_| is_short_label);
        if let Some((label, text, value)) = whole.or_else(inside) {
            stated.push(Stated {
                row,
                column,
                value,
                text: text.to_owned(),
                hints: Hints::of(label),
                label: label.trim().trim_end_matches(':').to_owned(),
            });
        }
        // A currency between a label and its figure is no label.
        if is_short_label && (to_the_left.is_empty() || text.len() > 3) {
            to_the_left = text;
        }
    }
    stated
}

/// The sum of each column, that of its ins and of its outs, and each way to net them.
pub fn possible_sums(body: &Body, lines: &[usize]) -> Vec<Units> {
    let sides = sides(body, lines);
    let mut sums = nets(body, lines, &sides);
    for amounts in body.addable().map(|place| &body.amounts[place]) {
        let (ins, outs): (Vec<usize>, Vec<usize>) =
            lines.iter().partition(|line| amounts.or_zero(**line) > 0);
        sums.extend([amounts.sum(ins), amounts.sum(outs)]);
        for side in sides.iter().flatten() {
            sums.push(amounts.sum(side.iter().copied()));
        }
    }
    sums
}

/// What the rows could move a balance by, with either sign.
pub fn net_movements(body: &Body, lines: &[usize]) -> Vec<Units> {
    nets(body, lines, &sides(body, lines))
}

fn nets(body: &Body, lines: &[usize], sides: &[[Vec<usize>; 2]]) -> Vec<Units> {
    let columns = || body.addable().map(|place| &body.amounts[place]);
    let sums: Vec<Units> = columns()
        .map(|amounts| amounts.sum(lines.iter().copied()))
        .collect();
    let mut nets = sums.clone();
    for (place, one) in sums.iter().enumerate().take(MAX_PAIRED_COLUMNS) {
        for other in &sums[..place] {
            nets.extend([one.wrapping_add(*other), one.wrapping_sub(*other)]);
        }
    }
    for [one, other] in sides {
        for amounts in columns() {
            let one = amounts.sum(one.iter().copied());
            let other = amounts.sum(other.iter().copied());
            nets.push(one.wrapping_sub(other));
        }
    }
    nets
}

/// For each column with just two values, such as `D` and `C`, the lines that have each.
fn sides(body: &Body, lines: &[usize]) -> Vec<[Vec<usize>; 2]> {
    let split = |(column, _): &(u32, Purpose)| {
        let mut by_text = BTreeMap::<&str, Vec<usize>>::new();
        for index in lines {
            let text = body.view.grid.cell(body.lines[*index].row, *column).text;
            by_text.entry(text.trim()).or_default().push(*index);
            if by_text.len() > 2 {
                return None;
            }
        }
        Vec::from_iter(by_text.into_values()).try_into().ok()
    };
    body.labels.iter().filter_map(split).collect()
}
