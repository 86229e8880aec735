//! The tables of a sheet or text file that holds several, one below another or side by side.

use super::bounds::View;
use super::roles::{self, Hints, Lines, is_rule, repeats, wording};
use crate::grid::Grid;
use origin::ReadOptions;
use std::ops::Range;
use table::RowId;
use table::naming::is_usual_label;
use table::reading::number::split_side;
use table::reading::{Class, class_of, is_placeholder};

/// In a longer file, a header is looked for only at the top and after empty lines.
const ALWAYS_SEARCHED_ROWS: usize = 5_000;
const SAMPLE_RECORDS: usize = 30;
/// A file with more is one report in sections.
const MAX_PARTS: usize = 30;
const MAX_TITLE_LINES: usize = 6;

#[derive(Clone, Debug)]
pub struct Part {
    pub rows: Range<u32>,
    pub columns: Range<u32>,
    /// A row that plainly names the columns below it.
    pub header: Option<RowId>,
    /// Roughly how many cells its records have.
    pub size: usize,
}

/// A header, by its place among the rows that hold anything, with the records under it.
struct Block {
    header: usize,
    records: Range<usize>,
}

fn is_figure(cell: table::Cell) -> bool {
    let has_digit = cell.text.bytes().any(|byte| byte.is_ascii_digit());
    has_digit && (class_of(cell) != Class::Text || split_side(cell.text).is_some())
}

/// Whether it has several cells, with a number or a date among them. Years in a row are names.
fn is_record(view: &View, row: RowId) -> bool {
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
fn merit(view: &View, row: RowId) -> Option<(usize, usize)> {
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
    fn sample<'a>(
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
    fn is_of_text(&self, view: &View, rows: &[RowId]) -> bool {
        let (width, labels) = merit(view, rows[self.header]).unwrap_or_default();
        let below = &rows[self.records.clone()];
        let is_full = |row: &&RowId| view.fill(**row) * 2 > width && view.fill(**row) <= width;
        labels * 2 >= width && below.iter().take(2).filter(is_full).count() == 2
    }

    /// Balances, totals and counts under a heading are about another table.
    fn is_summary(&self, view: &View, rows: &[RowId]) -> bool {
        let hints = |row: &RowId| {
            view.filled(*row)
                .next()
                .map_or(Hints::NONE, |(_, cell)| Hints::of(cell.text))
        };
        let is_particular = |row: &RowId| {
            let has_colon = view
                .filled(*row)
                .next()
                .is_some_and(|(_, cell)| cell.text.trim_end().ends_with(':'));
            has_colon || hints(row).names_summary()
        };
        let records = self
            .sample(view, rows)
            .filter(|row| !is_particular(row))
            .count();
        let all = self.sample(view, rows).count();
        records < 2 || records * 3 <= all
    }

    /// Two columns in which numbers, dates and names are mixed hold particulars, such as an account's.
    fn holds_particulars(&self, view: &View, rows: &[RowId]) -> bool {
        let below = rows[self.records.clone()].iter().take(SAMPLE_RECORDS);
        let last_cells = below
            .filter(|row| view.fill(**row) > 1 && !is_rule(view, **row))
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
fn blocks(view: &View, rows: &[RowId]) -> Vec<Block> {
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
fn lead_in(view: &View, rows: &[RowId], header: usize) -> Option<usize> {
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
fn particulars_above(view: &View, rows: &[RowId], header: usize) -> Option<usize> {
    let is_short = |index: &usize| view.fill(rows[*index]) < view.fill(rows[header]).min(3);
    let mut short = (1..header).rev().take(SAMPLE_RECORDS).take_while(is_short);
    short.find(|index| view.has_gap(rows[index - 1], rows[*index]))
}

/// Whether a header that comes again starts another table, and not another page or section.
fn is_another_table(view: &View, rows: &[RowId], first: &Block, again: &Block) -> bool {
    let titles = |block: &Block, start: usize| -> Vec<String> {
        let words = rows[start..block.header]
            .iter()
            .map(|row| wording(view, *row));
        words.filter(|words| !words.is_empty()).collect()
    };
    let Some(start) = lead_in(view, rows, again.header) else {
        return false;
    };
    let earlier = titles(first, first.header.saturating_sub(SAMPLE_RECORDS));
    let own = titles(again, start);
    let is_title = |words: &String| !words.starts_with("page") && !words.contains("continued");
    // In a report in groups, a heading may fall just before the top of a page.
    let is_heading = |pair: &[RowId]| {
        view.fill(pair[0]) == 1 && !is_rule(view, pair[0]) && is_record(view, pair[1])
    };
    let between = rows.get(first.records.start..start).unwrap_or_default();
    !between.windows(2).any(is_heading)
        && !earlier.is_empty()
        && own.iter().any(is_title)
        && !own.iter().any(|words| earlier.contains(words))
}

/// Whether a total or a running balance runs through sections that have the same header.
fn is_one_report(view: &View, rows: &[RowId], sections: &[Block]) -> bool {
    let first = &sections[0];
    let last = &sections[sections.len() - 1];
    let lines = Lines {
        titles: &rows[..first.header],
        header: &rows[first.header..=first.header],
        body: &rows[first.records.start..last.records.end],
    };
    let roles = roles::infer(view, &lines, &ReadOptions::default()).roles;
    let crosses = |own: &table::roles::RowRole| {
        !own.in_doubt && own.about.contains(&rows[sections[1].header])
    };
    roles.rows.iter().any(crosses)
}

/// Joins the pages and sections of one table.
fn join_sections(view: &View, rows: &[RowId], blocks: Vec<Block>) -> Vec<Block> {
    let mut joined = Vec::new();
    let is_same = |one: &Block, next: &Block| repeats(view, rows[next.header], rows[one.header]);
    for sections in blocks.chunk_by(is_same) {
        let first = &sections[0];
        let are_tables = (2..=3).contains(&sections.len())
            && sections[1..]
                .iter()
                .all(|again| is_another_table(view, rows, first, again))
            && !is_one_report(view, rows, sections);
        for own in sections.chunks(if are_tables { 1 } else { sections.len() }) {
            joined.push(Block {
                header: own[0].header,
                records: own[0].records.start..own[own.len() - 1].records.end,
            });
        }
    }
    joined
}

/// Rows above the first header that are a table too: one of text, or one with no header.
fn has_table_above(view: &View, rows: &[RowId]) -> bool {
    let is_alike = |three: &[RowId]| {
        let fill = view.fill(three[0]);
        let is_adjacent = three[2] == three[0] + 2;
        let has_labels = merit(view, three[0]).is_some_and(|(width, labels)| labels * 2 > width);
        let figures = |row: &RowId| {
            Vec::from_iter(
                view.filled(*row)
                    .map(|(column, cell)| (column, is_figure(cell))),
            )
        };
        let are_records = fill > 2
            && three
                .iter()
                .all(|row| is_record(view, *row) && figures(row) == figures(&three[0]));
        let is_of_text = three.iter().all(|row| {
            view.fill(*row) == fill && merit(view, *row).is_some() && !is_record(view, *row)
        });
        is_adjacent && (are_records || (has_labels && is_of_text))
    };
    rows.windows(3).take(200).any(is_alike)
}

fn stacked(view: &View, columns: &Range<u32>) -> Vec<Part> {
    let end = view.grid.fill.len() as u32;
    let rows = view.rows_with_values(0..end);
    let mut blocks = join_sections(view, &rows, blocks(view, &rows));
    let size = |block: &Block| block.records.len() * view.fill(rows[block.header]);
    let widest = blocks
        .iter()
        .max_by_key(|block| (view.fill(rows[block.header]), block.records.len()));
    let widest = widest.map(|block| block.header);
    let largest = blocks.iter().map(size).max().unwrap_or(0);
    let is_table = |block: &Block| {
        let is_about_another =
            block.is_summary(view, &rows) || block.holds_particulars(view, &rows);
        let is_main = Some(block.header) == widest
            && (size(block) * 2 >= largest
                || block.records.end == rows.len() && block.records.len() < 2);
        !is_about_another
            || block.is_of_text(view, &rows) && block.sample(view, &rows).count() == 0
            || is_main
    };
    let all: Vec<usize> = blocks.iter().map(|block| block.header).collect();
    let first_header = all.first().copied();
    blocks.retain(|block| is_table(block) || size(block) == largest);
    blocks.truncate(if blocks.len() > MAX_PARTS {
        1
    } else {
        MAX_PARTS
    });
    let start_of = |header: usize| {
        rows[lead_in(view, &rows, header)
            .or_else(|| particulars_above(view, &rows, header))
            .unwrap_or(header)]
    };
    let mut parts: Vec<Part> = Vec::new();
    let above = &rows[..first_header.unwrap_or(0)];
    if has_table_above(view, above) {
        let is_set_apart =
            first_header.is_some_and(|header| lead_in(view, &rows, header).is_some());
        parts.push(Part {
            rows: 0..end,
            columns: columns.clone(),
            header: None,
            size: above.len() * view.fill(above[above.len() / 2]),
        });
        if !is_set_apart {
            return parts;
        }
    }
    for block in &blocks {
        let start = parts.last_mut().map_or(0, |last| {
            let is_after_last = |start: &u32| last.header.is_none_or(|header| *start > header + 1);
            last.rows.end = Some(start_of(block.header))
                .filter(is_after_last)
                .unwrap_or(rows[block.header]);
            last.rows.end
        });
        parts.push(Part {
            rows: start..end,
            columns: columns.clone(),
            header: Some(rows[block.header]),
            size: size(block),
        });
    }
    if parts.is_empty() {
        parts.push(Part {
            rows: 0..end,
            columns: columns.clone(),
            header: None,
            size: rows.len() * view.columns.len(),
        });
    }
    parts
}

/// Splits a sheet at empty columns, where each side is a table with rows of its own.
fn side_by_side(grid: &Grid) -> Option<Vec<Part>> {
    let used: Vec<u32> = grid.used_columns().collect();
    let is_adjacent = |left: &u32, right: &u32| {
        (left + 1..*right).all(|between| grid.hidden.columns.contains(&between))
    };
    let spans: Vec<Range<u32>> = used
        .chunk_by(is_adjacent)
        .map(|own| own[0]..own[own.len() - 1] + 1)
        .collect();
    if !(2..=MAX_PARTS).contains(&spans.len()) {
        return None;
    }
    let mut sides = Vec::new();
    for span in spans.iter().filter(|span| span.len() > 1) {
        let view = View::new(grid, span);
        let rows = view.rows_with_values(0..grid.fill.len() as u32);
        let found = blocks(&view, &rows);
        let Some(block) = found
            .first()
            .filter(|block| !block.is_summary(&view, &rows))
        else {
            continue;
        };
        // A table has a column that says what its rows are.
        let has_label = block.sample(&view, &rows).all(|row| {
            view.filled(row)
                .any(|(_, cell)| class_of(cell) != Class::Number)
        });
        let records: Vec<RowId> = rows[block.records.clone()]
            .iter()
            .copied()
            .filter(|row| is_record(&view, *row))
            .collect();
        let starts_at_once = records.first() == Some(&(rows[block.header] + 1));
        let is_solid = records
            .windows(2)
            .take(3)
            .all(|pair| pair[0] + 1 == pair[1]);
        if has_label && starts_at_once && is_solid {
            let names: Vec<&str> = view
                .filled(rows[block.header])
                .map(|(_, cell)| cell.text)
                .collect();
            sides.push((span.start, rows[block.header], records.len(), names));
        }
    }
    sides.dedup_by(|next, earlier| {
        (next.1, next.2) == (earlier.1, earlier.2) && next.3 != earlier.3
    });
    let starts: Vec<u32> = [0]
        .into_iter()
        .chain(sides.iter().skip(1).map(|side| side.0))
        .collect();
    let ends = starts
        .iter()
        .copied()
        .skip(1)
        .chain([grid.columns.len() as u32]);
    let columns = starts
        .iter()
        .copied()
        .zip(ends)
        .map(|(start, end)| start..end);
    (sides.len() > 1).then(|| {
        columns
            .flat_map(|span| stacked(&View::new(grid, &span), &span))
            .collect()
    })
}

/// There is at least one.
pub fn find(grid: &Grid) -> Vec<Part> {
    let all = 0..grid.columns.len() as u32;
    side_by_side(grid).unwrap_or_else(|| stacked(&View::new(grid, &all), &all))
}

/// The whole grid, for a file that says where its table is.
pub fn whole(grid: &Grid) -> Part {
    Part {
        rows: 0..grid.fill.len() as u32,
        columns: 0..grid.columns.len() as u32,
        header: None,
        size: 0,
    }
}

/// The one that a file is taken to be about: the first, unless another is much larger.
pub fn main(parts: &[Part]) -> usize {
    let largest = parts.iter().map(|part| part.size).max().unwrap_or(0);
    parts
        .iter()
        .position(|part| part.size * 3 >= largest * 2)
        .unwrap_or(0)
}
