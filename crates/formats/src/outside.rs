//! Which column or row a cell outside the table belongs to, and keeping it with that.

use origin::{HasOrigin, Line, OutsideCell, Surround};
use std::ops::Range;
use table::reading::{Class, class_of};
use table::text::{listed, quoted};
use table::{ColumnId, Table};
use workbook::totals::renew;

/// Whether it is a note on a row that has been removed.
pub(crate) fn is_orphan(line: &Line, table: &Table) -> bool {
    line.note_on.is_some_and(|row| !table.rows.holds(row))
}

/// For a line of headings just above the header, the columns under one of its cells.
fn headed_by(cell: &OutsideCell, line: &Line, surround: &Surround) -> Option<Range<ColumnId>> {
    let span = &surround.columns;
    // A heading that has been forgotten still marks where the one before it ends.
    let is_filled = |cell: &OutsideCell| cell.total_of.is_some() || !cell.cell().is_blank();
    let filled: Vec<&OutsideCell> = line.cells.iter().filter(|cell| is_filled(cell)).collect();
    let places: Vec<u32> = filled.iter().map(|cell| cell.column).collect();
    let is_title_or_particulars = places == [span.start]
        || places == [span.start, span.start + 1]
        || filled
            .iter()
            .any(|cell| cell.text.trim_end().ends_with(':'));
    let is_heading = line.row + 1 == surround.rows.start
        && !is_title_or_particulars
        && span.contains(&cell.column)
        && cell.total_of.is_none()
        && is_filled(cell);
    let next = places.into_iter().find(|other| *other > cell.column);
    is_heading.then(|| cell.column..next.unwrap_or(span.end).min(span.end))
}

/// For each cell of a line above or below the table, the columns that it stands at. A heading whose
/// columns have been moved apart has several. One that the table has lost stays as it was.
pub(crate) fn owners(line: &Line, is_below: bool, table: &Table) -> Vec<Vec<ColumnId>> {
    let surround = &table.origin().surround;
    if line.alone {
        return vec![Vec::new(); line.cells.len()];
    }
    // A figure among the titles belongs to a column only if its line holds totals.
    let has_figures = is_below || line.cells.iter().any(|cell| cell.total_of.is_some());
    let owners = |cell: &OutsideCell| {
        let is_under_column =
            has_figures && surround.columns.contains(&cell.column) && is_figure(cell);
        if let Some(id) = cell.total_of.or(is_under_column.then_some(cell.column)) {
            return vec![id];
        }
        let Some(headed) = headed_by(cell, line, surround).filter(|_| !is_below) else {
            return Vec::new();
        };
        let runs = table
            .columns
            .chunk_by(|one, next| headed.contains(&one.id) == headed.contains(&next.id));
        let starts: Vec<ColumnId> = runs
            .map(|run| run[0].id)
            .filter(|id| headed.contains(id))
            .collect();
        if starts.is_empty() {
            vec![cell.column]
        } else {
            starts
        }
    };
    line.cells.iter().map(owners).collect()
}

fn is_figure(cell: &OutsideCell) -> bool {
    matches!(class_of(cell.cell()), Class::Number | Class::Span)
}

/// Keeps each figure of a line under the column that owns it, and its totals right.
pub(crate) fn place_figures(
    line: &mut Line,
    owners: &[Vec<ColumnId>],
    table: &Table,
    left: u32,
    notes: &mut Vec<String>,
) {
    if owners.iter().all(Vec::is_empty) {
        return;
    }
    let mut labels = Vec::new();
    let mut renewed = Vec::new();
    let mut dropped = Vec::new();
    for (cell, owners) in std::mem::take(&mut line.cells).into_iter().zip(owners) {
        for owner in owners {
            let Some(index) = table.columns.iter().position(|column| column.id == *owner) else {
                dropped.push(cell.text.clone());
                continue;
            };
            let mut placed = cell.clone();
            placed.column = left + index as u32;
            if placed.total_of.is_some() {
                renewed.extend(renew(&mut placed, &table.columns[index], table));
            }
            line.cells.push(placed);
        }
        if owners.is_empty() {
            labels.push(cell);
        }
    }
    dropped.retain(|text| !text.is_empty());
    if !dropped.is_empty() {
        notes.push(format!(
            "What stands above or below a removed column goes with it: {}.",
            listed(dropped)
        ));
    }
    for label in labels {
        let taken = |column: &u32| line.cells.iter().any(|cell| cell.column == *column);
        if !(label.cell().is_blank() && taken(&label.column)) {
            line.cells.push(OutsideCell {
                column: (label.column..)
                    .find(|column| !taken(column))
                    .unwrap_or(label.column),
                ..label
            });
        }
    }
    line.cells.sort_by_key(|cell| cell.column);
    notes.extend(about_renewed(renewed));
}

/// `changes` are what `renew` said.
pub(crate) fn about_renewed(changes: Vec<String>) -> Option<String> {
    let changes = Some(listed(changes)).filter(|changes| !changes.is_empty())?;
    Some(format!(
        "Totals outside the table are added up again: {changes}."
    ))
}

pub(crate) fn about_copied<'a>(figures: impl Iterator<Item = &'a OutsideCell>) -> Option<String> {
    let figures = listed(figures.map(|cell| quoted(&cell.text)));
    let figures = Some(figures).filter(|figures| !figures.is_empty())?;
    Some(format!(
        "These numbers outside the table are copied as they came, and not worked out again: \
         {figures}."
    ))
}
