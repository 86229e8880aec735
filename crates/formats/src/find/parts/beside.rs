//! Tables that stand side by side.

use super::blocks::{blocks, is_record};
use super::{MAX_PARTS, Part, stacked};
use crate::find::bounds::View;
use crate::grid::Grid;
use std::ops::Range;
use table::RowId;
use table::reading::{Class, class_of};

/// Splits a sheet at empty columns, where each side is a table with rows of its own.
pub fn side_by_side(grid: &Grid) -> Option<Vec<Part>> {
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
