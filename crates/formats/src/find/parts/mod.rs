//! The tables of a sheet or text file that holds several, one below another or side by side.

mod beside;
mod blocks;
mod sections;

use crate::Progress;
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

fn size_of(view: &View, rows: &[RowId], block: &Block) -> usize {
    block.records.len() * view.fill(rows[block.header])
}

/// Leaves out the summaries and particulars that are about another table.
fn keep_tables(view: &View, rows: &[RowId], blocks: &mut Vec<Block>) {
    let size = |block: &Block| size_of(view, rows, block);
    let shape = |block: &&Block| (view.fill(rows[block.header]), block.records.len());
    let widest = blocks.iter().max_by_key(shape).map(|block| block.header);
    let largest = blocks.iter().map(size).max().unwrap_or(0);
    blocks.retain(|block| {
        let is_about_another = block.is_summary(view, rows) || block.holds_particulars(view, rows);
        let is_all_text = block.is_of_text(view, rows) && block.sample(view, rows).count() == 0;
        let ends_file = block.records.end == rows.len() && block.records.len() < 2;
        let is_main = Some(block.header) == widest && (size(block) * 2 >= largest || ends_file);
        !is_about_another || is_all_text || is_main || size(block) == largest
    });
    if blocks.len() > MAX_PARTS {
        blocks.truncate(1);
    }
}

/// The row at which a table starts, with its titles, when it stands below another.
fn start_below(view: &View, rows: &[RowId], block: &Block, above: &Part) -> RowId {
    let titles = lead_in(view, rows, block.header);
    let first = titles.or_else(|| particulars_above(view, rows, block.header));
    let start = rows[first.unwrap_or(block.header)];
    match above.header {
        Some(header) if start <= header + 1 => rows[block.header],
        _ => start,
    }
}

fn stacked(grid: &Grid, columns: &Range<u32>, progress: Progress) -> Vec<Part> {
    let view = &View::new(grid, columns);
    let end = grid.fill.len() as u32;
    let rows = &view.rows_with_values(0..end);
    let part = |start: RowId, header: Option<RowId>, size: usize| Part {
        rows: start..end,
        columns: columns.clone(),
        header,
        size,
    };
    let mut blocks = join_sections(view, rows, blocks(view, rows), progress);
    let first_header = blocks.first().map_or(0, |block| block.header);
    keep_tables(view, rows, &mut blocks);

    let mut parts: Vec<Part> = Vec::new();
    let above = &rows[..first_header];
    if has_table_above(view, above) {
        let width = view.fill(above[above.len() / 2]);
        parts.push(part(0, None, above.len() * width));
        if lead_in(view, rows, first_header).is_none() {
            return parts;
        }
    }
    for block in &blocks {
        let mut start = 0;
        if let Some(last) = parts.last_mut() {
            start = start_below(view, rows, block, last);
            last.rows.end = start;
        }
        let size = size_of(view, rows, block);
        parts.push(part(start, Some(rows[block.header]), size));
    }
    if parts.is_empty() {
        parts.push(part(0, None, rows.len() * view.columns.len()));
    }
    parts
}

/// There is at least one.
pub fn find(grid: &Grid, progress: Progress) -> Vec<Part> {
    let spans = side_by_side(grid);
    let parts = spans.iter().flat_map(|span| stacked(grid, span, progress));
    parts.collect()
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
