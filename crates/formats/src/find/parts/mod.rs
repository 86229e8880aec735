//! The tables of a sheet or text file that holds several, one below another or side by side.

mod beside;
mod blocks;
mod sections;

use crate::find::bounds::View;
use crate::grid::Grid;
use beside::side_by_side;
use blocks::{Block, blocks, is_figure, is_record, lead_in, merit, particulars_above};
use sections::join_sections;
use std::ops::Range;
use table::RowId;

/// A file with more is one report in sections.
const MAX_PARTS: usize = 30;

#[derive(Clone, Debug)]
pub struct Part {
    pub rows: Range<u32>,
    pub columns: Range<u32>,
    /// A row that plainly names the columns below it.
    pub header: Option<RowId>,
    /// Roughly how many cells its records have.
    pub size: usize,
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
