//! Reads the finished workbook back, and compares it with what was approved.

use super::moves::Edited;
use super::{SaveError, obstacle};
use crate::archive::Archive;
use crate::grid::Grid;
use crate::read::{Heartbeat, Workbook};
use crate::typed::{Typed, settled, typed};
use crate::xlsx::Xlsx;
use crate::{Progress, ReadError};
use origin::cell_name;
use std::collections::HashMap;
use std::io::Cursor;
use table::text::quoted;
use table::{Cell, Column, Reading, Table};

fn agrees(approved: Cell, column: &Column, read: Cell) -> bool {
    if approved.tag.is_formula() || read.tag.is_formula() {
        return approved.tag.is_formula() == read.tag.is_formula();
    }
    approved.text == read.text
        || matches!((typed(approved, settled(column)), typed(read, &Reading::Text)), (Typed::Number(a, _), Typed::Number(b, _)) if a == b)
        || typed(approved, settled(column)) == typed(read, &Reading::Text)
}

fn compare(
    grid: &Grid,
    sheet: &str,
    table: &Table,
    rows: impl Iterator<Item = u32> + Clone,
    columns: impl Iterator<Item = u32>,
    progress: Progress,
) -> Result<(), SaveError> {
    for (column, place) in table.columns.iter().zip(columns) {
        progress(0.95);
        if let Some((_, row)) = table
            .rows
            .iter()
            .zip(rows.clone())
            .find(|(id, row)| !agrees(column.cells.get(**id), column, grid.cell(*row, place)))
        {
            return obstacle(format!(
                "{} of {} did not read back as approved",
                cell_name(row, place),
                quoted(sheet)
            ));
        }
    }
    Ok(())
}

pub fn read_back<'a>(
    bytes: &[u8],
    edits: &[Edited],
    formulas: &HashMap<(String, u32, u32), String>,
    added: impl Iterator<Item = (&'a String, &'a Table)>,
    progress: Progress,
) -> Result<(), SaveError> {
    let alive = || progress(0.8);
    let mut book = Xlsx::open(Archive::open(Heartbeat(Cursor::new(bytes), &alive))?)?;
    let mut grid_of = |name: &str| {
        book.sheets
            .iter()
            .position(|(info, _)| info.name == name)
            .ok_or(ReadError::Empty)
            .and_then(|index| book.grid(index, true))
    };
    for edit in edits {
        let grid = grid_of(&edit.sheet)?;
        let table = &edit.change.after;
        compare(
            &grid,
            &edit.sheet,
            table,
            edit.rows.slots.iter().copied(),
            edit.columns.slots.iter().copied(),
            progress,
        )?;
        for (column, place) in table.columns.iter().zip(&edit.columns.slots) {
            let name_differs = edit.header.is_some_and(|row| {
                ![&*column.header, column.last_header_line()].contains(&grid.cell(row, *place).text)
                    && !grid.cell(row, *place).tag.is_formula()
            });
            // The reader keeps the first of each run of like formulas.
            let mut runs = grid
                .columns
                .get(*place as usize)
                .into_iter()
                .flat_map(|read| &read.formulas);
            let formula_differs = runs.any(|run| {
                formulas
                    .get(&(edit.sheet.clone(), *run.rows.start(), *place))
                    .is_some_and(|written| !written.replace("\r\n", "\n").starts_with(&run.example))
            });
            if name_differs || formula_differs {
                return obstacle(format!(
                    "the column {} did not read back as approved",
                    quoted(&column.name)
                ));
            }
        }
    }
    added
        .into_iter()
        .try_for_each(|(name, table)| compare(&grid_of(name)?, name, table, 1.., 0.., progress))
}
