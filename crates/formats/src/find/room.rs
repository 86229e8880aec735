//! How much of a sheet can move along with a table, and what must stay where it is.

use super::bounds::Bounds;
use super::parts::Part;
use crate::grid::Grid;
use origin::Room;
use std::ops::Range;
use table::{Cell, Kind};

fn is_filled(grid: &Grid, row: u32, column: u32) -> bool {
    !grid.cell(row, column).is_blank()
}

/// Whether anything beside the table's rows is more than a note on its row.
fn has_block_beside(grid: &Grid, bounds: &Bounds, own: &Part) -> bool {
    let sides = grid
        .used_columns()
        .filter(|column| !bounds.columns.contains(column));
    let sides: Vec<u32> = sides.collect();
    let mut rows = bounds.span().take_while(|_| !sides.is_empty());
    rows.any(|row| {
        let filled = sides.iter().filter(|column| is_filled(grid, row, **column));
        match filled.collect::<Vec<_>>()[..] {
            [] => false,
            [note] => !own.columns.contains(note) || grid.cell(row, *note).tag.is_formula(),
            _ => true,
        }
    })
}

/// The table's columns, with any hidden ones at their edges.
fn own_columns(grid: &Grid, bounds: &Bounds) -> Range<u32> {
    let mut columns = bounds.columns.clone();
    while columns.start > 0 && grid.hidden.columns.contains(&(columns.start - 1)) {
        columns.start -= 1;
    }
    while grid.hidden.columns.contains(&columns.end) {
        columns.end += 1;
    }
    columns
}

/// The first row of a block below the table that has a header of its own, after a gap. It may be
/// too small to count as a table.
fn block_below(grid: &Grid, bounds: &Bounds) -> Option<u32> {
    let cells = |row: u32| {
        let cells = bounds
            .columns
            .clone()
            .map(move |column| grid.cell(row, column));
        cells.filter(|cell| !cell.is_blank())
    };
    let is_label = |cell: Cell| cell.tag.kind() == Kind::Text && !cell.tag.is_formula();
    let starts_block = |row: &u32| {
        cells(row - 1).count() <= 1
            && cells(*row).count() > 1
            && cells(*row).all(is_label)
            && cells(row + 1).count() > 1
    };
    (bounds.span().end + 1..grid.fill.len() as u32).find(starts_block)
}

pub fn of(grid: &Grid, bounds: &Bounds, parts: &[Part], index: usize) -> Room {
    let own = &parts[index];
    let mut room = Room::WHOLE_SHEET;
    if has_block_beside(grid, bounds, own) {
        room.columns = own_columns(grid, bounds);
        let lies_across = |row: u32, edge: u32| {
            edge > 0 && is_filled(grid, row, edge - 1) && is_filled(grid, row, edge)
        };
        let mut below = bounds.span().end..grid.fill.len() as u32;
        room.tears_rows = below
            .any(|row| lies_across(row, room.columns.start) || lies_across(row, room.columns.end));
    }
    let is_stacked = |other: &Part| other.columns == own.columns && other.rows != own.rows;
    if parts.iter().any(is_stacked) {
        let is_last = own.rows.end as usize >= grid.fill.len();
        room.rows = own.rows.start..if is_last { u32::MAX } else { own.rows.end };
        room.tears_columns = parts
            .iter()
            .any(|other| other.columns.start > own.columns.start);
    }
    if let Some(start) = block_below(grid, bounds) {
        room.rows.end = room.rows.end.min(start);
    }
    room
}
