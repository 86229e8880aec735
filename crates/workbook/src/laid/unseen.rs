//! Marks the cells whose values are not to be had: hidden ones that were not kept, those of a
//! table that is not here, and what only Excel fills.

use super::{Laid, Standing};
use crate::arrangement::Arrangement;
use crate::marks::{ColumnKey, Marks};
use origin::address::Area;
use origin::limits::{COLUMNS, XLSX_ROWS};
use std::ops::Range;

/// The cells that an area has become.
fn cells_of(arrangement: &Arrangement, sheet: usize, area: &Area) -> Vec<(ColumnKey, Range<u32>)> {
    let column = |old: u32| {
        let own = Area {
            rows: area.rows.clone(),
            columns: old..=old,
        };
        let rows = arrangement.rows(sheet, &own, true)?;
        let rows = *rows.start()..(*rows.end()).min(XLSX_ROWS.max as u32 - 1) + 1;
        Some(((sheet, *arrangement.columns(sheet, &own)?.start()), rows))
    };
    let columns = area.columns.clone().take(COLUMNS.max as usize);
    columns.filter_map(column).collect()
}

pub fn mark(arrangement: &Arrangement, laid: &mut Laid) {
    let is_moved = arrangement.tables.iter().any(|own| !own.moves.still);
    let is_changed = is_moved || laid.has_edits;
    let mut refilled = Marks::default();
    for (index, sheet) in arrangement.workbook.sheets.iter().enumerate() {
        let cells = |area| cells_of(arrangement, index, area);
        for part in &sheet.withheld {
            laid.unseen.extend(cells(&part.area));
            if part.has_formulas && is_changed {
                refilled.extend(cells(&part.area));
            }
        }
        let is_here = |area: &&Area| {
            let mut tables = arrangement.on(index);
            tables.any(|own| {
                (own.moves.rows.span.start, own.moves.columns.span.start) == area.corner()
            })
        };
        for area in sheet.lent.iter().filter(|area| !is_here(area)) {
            laid.unseen.extend(cells(area));
        }
        for area in sheet.pivots.iter().filter(|_| is_changed) {
            refilled.extend(cells(area));
        }
        for array in sheet.arrays.iter().filter(|own| own.area.size() != (1, 1)) {
            if !is_intact(arrangement, index, &array.area) {
                refilled.extend(cells(&array.area));
            }
        }
    }
    for run in laid.runs.iter_mut().filter(|run| run.block.is_some()) {
        if refilled.holds(run.key(), run.rows.start) {
            run.standing = Standing::Stuck;
        }
    }
    laid.changed.extend(refilled.runs());
    laid.unseen.extend(refilled.runs());
}

/// Whether an array's cells stay together, and none is typed over.
fn is_intact(arrangement: &Arrangement, sheet: usize, area: &Area) -> bool {
    let (top, left) = area.corner();
    let Some((new_top, new_left)) = arrangement.cell(sheet, (top, left)) else {
        return false;
    };
    let stays = |row: u32, column: u32| {
        let is_typed_over = arrangement.on(sheet).any(|own| {
            let cell = own
                .table()
                .column_by_id(column)
                .map(|own| own.cells.get(row));
            own.held(row, column) && cell.is_none_or(|cell| !cell.tag.is_formula())
        });
        let place = (new_top + (row - top), new_left + (column - left));
        !is_typed_over && arrangement.cell(sheet, (row, column)) == Some(place)
    };
    let mut rows = area.rows.clone();
    rows.all(|row| area.columns.clone().all(|column| stays(row, column)))
}
