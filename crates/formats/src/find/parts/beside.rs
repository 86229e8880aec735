//! Tables that stand side by side.

use super::MAX_PARTS;
use super::blocks::{blocks, is_record};
use crate::find::bounds::View;
use crate::grid::Grid;
use std::ops::Range;
use table::RowId;

/// Columns that could be a table by themselves.
struct Side<'a> {
    first_column: u32,
    header: RowId,
    records: usize,
    names: Vec<&'a str>,
}

impl<'a> Side<'a> {
    fn of(grid: &'a Grid, columns: &[u32]) -> Option<Side<'a>> {
        let [first_column, .., last_column] = *columns else {
            return None;
        };
        let view = View::new(grid, &(first_column..last_column + 1));
        let rows = view.rows_with_values(0..grid.fill.len() as u32);
        let block = blocks(&view, &rows).into_iter().next()?;
        // A table has a column that says what its rows are.
        let has_label = |row: RowId| !view.has_only_numbers(row);
        if block.is_summary(&view, &rows) || !block.sample(&view, &rows).all(has_label) {
            return None;
        }
        let header = rows[block.header];
        let below = rows[block.records].iter().copied();
        let records: Vec<RowId> = below.filter(|row| is_record(&view, *row)).collect();
        let starts_at_once = records.first() == Some(&(header + 1));
        let mut first_pairs = records.windows(2).take(3);
        let is_solid = first_pairs.all(|pair| pair[0] + 1 == pair[1]);
        (starts_at_once && is_solid).then(|| Side {
            first_column,
            header,
            records: records.len(),
            names: view.filled(header).map(|(_, cell)| cell.text).collect(),
        })
    }

    /// Other names over the same rows are more columns of one table.
    fn continues(&self, earlier: &Side) -> bool {
        let has_same_rows = self.header == earlier.header && self.records == earlier.records;
        has_same_rows && self.names != earlier.names
    }
}

/// Splits a sheet at empty columns, where each side is a table with rows of its own. The spans
/// cover all its columns.
pub fn side_by_side(grid: &Grid) -> Vec<Range<u32>> {
    let used: Vec<u32> = grid.used_columns().collect();
    let blocks = grid.column_blocks(&used);
    let mut sides = Vec::new();
    if (2..=MAX_PARTS).contains(&blocks.len()) {
        sides.extend(blocks.iter().filter_map(|own| Side::of(grid, own)));
    }
    sides.dedup_by(|next, earlier| next.continues(earlier));
    let mut edges = vec![0];
    edges.extend(sides.iter().skip(1).map(|side| side.first_column));
    edges.push(grid.columns.len() as u32);
    edges.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
