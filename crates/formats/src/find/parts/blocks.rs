//! Headers, and the records that stand under each.

use crate::find::bounds::View;
use crate::find::roles::{Hints, is_rule, repeats};
use std::ops::Range;
use table::RowId;
use table::naming::is_usual_label;
use table::reading::number::split_side;
use table::reading::{Class, class_of, is_placeholder};

/// In a longer file, a header is looked for only at the top and after empty lines.
const ALWAYS_SEARCHED_ROWS: usize = 5_000;
pub const SAMPLE_RECORDS: usize = 30;
const MAX_TITLE_LINES: usize = 6;

/// A header, by its place among the rows that hold anything, with the records under it.
pub struct Block {
    pub header: usize,
    pub records: Range<usize>,
}

pub fn is_figure(cell: table::Cell) -> bool {
    let has_digit = cell.text.bytes().any(|byte| byte.is_ascii_digit());
    has_digit && (class_of(cell) != Class::Text || split_side(cell.text).is_some())
}

/// Whether it has several cells, with a number or a date among them. Years in a row are names.
pub fn is_record(view: &View, row: RowId) -> bool {
    let year = |cell: table::Cell| {
        let number: Option<u16> = cell.text.parse().ok();
        number.filter(|year| (1990..2100).contains(year))
    };
    let cells = view.filled(row).map(|(_, cell)| cell);
    let mut years = cells.filter(|cell| is_figure(*cell)).map(year);
    let Some(first) = years.next() else {
        return false;
    };
    let years: Option<Vec<u16>> = [first].into_iter().chain(years).collect();
    let are_names = years.is_some_and(|years| {
        years.len() > 1 && years.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1)
    });
    !are_names && view.filled(row).nth(1).is_some()
}

/// How good a header a row of text would make. `None` if it could not be one.
pub fn merit(view: &View, row: RowId) -> Option<(usize, usize)> {
    let texts: Vec<&str> = view.filled(row).map(|(_, cell)| cell.text.trim()).collect();
    let is_particular =
        texts.len() <= 4 && texts[0].ends_with(':') && !texts[texts.len() - 1].ends_with(':');
    let is_possible = texts.len() > 1
        && !is_particular
        && !texts[0].starts_with("# ")
        && !texts.iter().any(|text| is_placeholder(text))
        && !is_rule(view, row);
    is_possible.then(|| {
        (
            texts.len(),
            texts.iter().filter(|text| is_usual_label(text)).count(),
        )
    })
}

/// The best header in each stretch of text rows that has records after it.
fn candidates(view: &View, rows: &[RowId]) -> Vec<usize> {
    let mut found = Vec::new();
    let mut best: Option<(usize, (usize, usize))> = None;
    let mut since_gap = 0;
    for (index, row) in rows.iter().copied().enumerate() {
        let is_after_gap = index > 0 && rows[index - 1] + 1 < row;
        since_gap = if is_after_gap { 0 } else { since_gap + 1 };
        let is_searched = index < ALWAYS_SEARCHED_ROWS || since_gap <= MAX_TITLE_LINES;
        if !is_searched {
            best = None;
        } else if is_record(view, row) {
            found.extend(best.take().map(|(index, _)| index));
        } else if let Some(own) = merit(view, row) {
            let is_better = |(_, other): (usize, (usize, usize))| {
                own > other
                    || (is_after_gap && own.0 >= other.0)
                    || (is_after_gap && own.1 > other.1)
            };
            if best.is_none_or(is_better) {
                best = Some((index, own));
            }
        }
    }
    // A statement with no transactions ends at its header, and a table of text has no such records.
    found.extend(best.map(|(index, _)| index));
    found
}

impl Block {
    pub fn sample<'a>(
        &self,
        view: &'a View,
        rows: &'a [RowId],
    ) -> impl Iterator<Item = RowId> + Clone + use<'a> {
        let rows = rows[self.records.clone()]
            .iter()
            .copied()
            .take(SAMPLE_RECORDS * 4);
        rows.filter(|row| is_record(view, *row))
            .take(SAMPLE_RECORDS)
    }

    /// Whether the header names the cells of the records, and stands over a column of figures.
    fn fits(&self, view: &View, rows: &[RowId]) -> bool {
        let header = rows[self.header];
        let is_named = |column: u32| {
            let lines = [header.saturating_sub(1), header, header + 1];
            let is_name = |row: &RowId| {
                !view.grid.cell(*row, column).is_blank()
                    && !is_record(view, *row)
                    && view.fill(*row) > 1
            };
            lines.iter().any(is_name)
        };
        let named: Vec<u32> = view
            .columns
            .iter()
            .copied()
            .filter(|column| is_named(*column))
            .collect();
        let sample: Vec<RowId> = self.sample(view, rows).collect();
        let is_covered = |row: &&RowId| {
            let covered = view
                .filled(**row)
                .filter(|(column, _)| named.binary_search(column).is_ok());
            covered.count() * 10 >= view.fill(**row) * 7
        };
        let holds_figures = |column: &u32| {
            let cells = sample.iter().map(|row| view.grid.cell(*row, *column));
            cells.filter(|cell| is_figure(*cell)).count() * 2 > sample.len()
        };
        sample.iter().filter(is_covered).count() * 3 >= sample.len() * 2
            && sample
                .first()
                .is_some_and(|first| is_covered(&first) || sample.len() > 3)
            && named.iter().any(holds_figures)
    }

    /// A header of usual labels over rows of text, or over nothing.
    pub fn is_of_text(&self, view: &View, rows: &[RowId]) -> bool {
        let (width, labels) = merit(view, rows[self.header]).unwrap_or_default();
        let below = &rows[self.records.clone()];
        let is_full = |row: &&RowId| view.fill(**row) * 2 > width && view.fill(**row) <= width;
        labels * 2 >= width && below.iter().take(2).filter(is_full).count() == 2
    }

    /// Balances, totals and counts under a heading are about another table.
    pub fn is_summary(&self, view: &View, rows: &[RowId]) -> bool {
        let hints = |row: &RowId| {
            view.filled(*row)
                .next()
                .map_or(Hints::NONE, |(_, cell)| Hints::of(cell.text))
        };
        let is_balance =
            |(_, cell): (u32, table::Cell)| Hints::of(cell.text).is_just(Hints::BALANCE);
        // A few lines under `Opening balance`, `Debits` and so on need no label of their own.
        let is_of_balances =
            self.records.len() < SAMPLE_RECORDS && view.filled(rows[self.header]).any(is_balance);
        let is_particular = |row: &RowId| {
            let has_colon = view
                .filled(*row)
                .next()
                .is_some_and(|(_, cell)| cell.text.trim_end().ends_with(':'));
            has_colon
                || hints(row).names_summary()
                || (is_of_balances && view.has_only_numbers(*row))
        };
        let records = self
            .sample(view, rows)
            .filter(|row| !is_particular(row))
            .count();
        let all = self.sample(view, rows).count();
        records < 2 || records * 3 <= all
    }

    /// Two columns in which numbers, dates and names are mixed hold particulars, such as an account's.
    pub fn holds_particulars(&self, view: &View, rows: &[RowId]) -> bool {
        let below = rows[self.records.clone()].iter().take(SAMPLE_RECORDS);
        let last_cells = below
            .filter(|row| view.fill(**row) > 1 && !is_rule(view, **row))
            .filter(|row| !repeats(view, **row, rows[self.header]))
            .filter_map(|row| view.filled(*row).last());
        let classes: Vec<Class> = last_cells.map(|(_, cell)| class_of(cell)).collect();
        let is_mixed = classes.iter().any(|class| *class != Class::Number);
        let has_label = merit(view, rows[self.header]).is_some_and(|(_, labels)| labels == 2);
        view.fill(rows[self.header]) == 2 && is_mixed && !has_label
    }

    fn figure_columns(&self, view: &View, rows: &[RowId]) -> Vec<u32> {
        let sample = self.sample(view, rows);
        let has_figures = |column: &u32| {
            sample
                .clone()
                .any(|row| is_figure(view.grid.cell(row, *column)))
        };
        view.columns.iter().copied().filter(has_figures).collect()
    }
}

/// The headers that start a table of their own, with their records.
pub fn blocks(view: &View, rows: &[RowId]) -> Vec<Block> {
    let headers = candidates(view, rows);
    let ends = headers.iter().copied().skip(1).chain([rows.len()]);
    let mut blocks: Vec<Block> = Vec::new();
    for (header, end) in headers.iter().copied().zip(ends) {
        let block = Block {
            header,
            records: header + 1..end,
        };
        let is_set_apart = lead_in(view, rows, header).is_some();
        let is_new = match blocks.last() {
            None => {
                let widest = rows[..header]
                    .iter()
                    .take(100)
                    .map(|row| view.fill(*row))
                    .max();
                let is_widest =
                    view.fill(rows[header]) > widest.unwrap_or(0).max(2) && header < 100;
                block.fits(view, rows)
                    || (is_widest && end == rows.len() && block.sample(view, rows).count() == 0)
            }
            Some(_) if !block.fits(view, rows) => is_set_apart && block.is_of_text(view, rows),
            Some(last) => {
                let is_like_last =
                    block.figure_columns(view, rows) == last.figure_columns(view, rows);
                let earlier = last.sample(view, rows).chain([rows[last.header]]);
                let is_wider = earlier
                    .map(|row| view.fill(row))
                    .all(|fill| fill < view.fill(rows[header]));
                let has_labels =
                    merit(view, rows[header]).is_some_and(|(width, labels)| labels * 2 >= width);
                let is_introduced = has_labels || particulars_above(view, rows, header).is_some();
                is_set_apart || is_wider || (is_introduced && !is_like_last)
            }
        };
        match blocks.last_mut() {
            _ if is_new => blocks.push(block),
            Some(last) => last.records.end = end,
            None => {}
        }
    }
    blocks
}

/// Where the titles above a header start, if an empty line sets them apart from what is above.
pub fn lead_in(view: &View, rows: &[RowId], header: usize) -> Option<usize> {
    let is_title = |index: &usize| !is_record(view, rows[*index]);
    let titles = (0..header)
        .rev()
        .take(MAX_TITLE_LINES)
        .take_while(is_title)
        .count();
    let is_after_gap = |index: &usize| *index > 0 && view.has_gap(rows[index - 1], rows[*index]);
    // In a file with an empty line after each row, such lines mean nothing.
    let mut nearby = header.saturating_sub(MAX_TITLE_LINES).max(1)..rows.len().min(header + 4);
    let is_double_spaced = nearby.len() > 3 && nearby.all(|index| is_after_gap(&index));
    let is_heading =
        |index: &usize| *index == header || view.fill(rows[*index]) == 1 || !is_after_gap(&header);
    let mut starts = (header - titles..=header).filter(is_heading);
    starts.find(is_after_gap).filter(|_| !is_double_spaced)
}

/// Where short lines above a header start, if an empty line comes before them.
pub fn particulars_above(view: &View, rows: &[RowId], header: usize) -> Option<usize> {
    let is_short = |index: &usize| view.fill(rows[*index]) < view.fill(rows[header]).min(3);
    let mut short = (1..header).rev().take(SAMPLE_RECORDS).take_while(is_short);
    short.find(|index| view.has_gap(rows[index - 1], rows[*index]))
}
