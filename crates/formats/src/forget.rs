//! A table without what it no longer holds. What an export leaves out is what goes.

use crate::outside::{is_orphan, owners};
use crate::text::verbatim_in_use;
use origin::{HasOrigin, Line, OutsideCell, Surround};
use table::reading::number::is_number;
use table::text::match_key;
use table::{Kind, Rows, Table};
use workbook::totals::renew;

/// It has the same rows and columns, and is exported the same.
pub fn without_removed(table: &Table) -> Table {
    let mut origin = table.origin().clone();
    // It holds the table as it was imported.
    origin.place = None;
    let (verbatim_rows, verbatim_lines) = verbatim_in_use(table);
    origin.verbatim = origin.verbatim.only(&Rows::from(verbatim_rows));

    let Surround {
        above,
        header,
        beside,
        below,
        ..
    } = &mut origin.surround;
    beside.retain(|line| !is_orphan(line, table));
    for line in above.iter_mut() {
        keep_present_figures(line, false, table);
    }
    for line in below.iter_mut() {
        keep_present_figures(line, true, table);
    }
    // The names are in the columns. These cells only say how they were quoted and formatted.
    header
        .cells
        .retain(|cell| table.column_by_id(cell.column).is_some());
    for cell in &mut header.cells {
        cell.text.clear();
    }
    for line in above.iter_mut().chain(beside).chain(below).chain([header]) {
        if !verbatim_lines.contains(&line.verbatim) {
            line.verbatim.clear();
        }
    }

    let cells = origin.surround.lines_mut().flat_map(|line| &mut line.cells);
    cells.for_each(|cell| cell.formula = None);

    let is_present = |name: &String| {
        table
            .columns
            .iter()
            .any(|column| match_key(&column.name) == match_key(name))
    };
    origin.options.readings.retain(|name, _| is_present(name));
    origin.options.if_unclear.retain(|name, _| is_present(name));

    origin.options.names.retain(|_, name| is_present(name));
    let labels: Vec<String> = origin.options.roles.keys().cloned().collect();
    for (label, rows) in labels.iter().zip(table.rows_named(&labels)) {
        if rows.is_empty() {
            origin.options.roles.remove(label);
        }
    }

    let mut kept = table.clone();
    kept.set_origin(origin);
    for column in &mut kept.columns {
        column.cells = column.cells.only(&table.rows);
        let has_formula = |row: u32| column.cells.get(row).tag.is_formula();
        column.formula_texts.shown = Default::default();
        if !column.formula_texts.own.is_unused() {
            column.formula_texts.own = column.formula_texts.own.only(&table.rows.part(has_formula));
        }
        // The example may come from a removed row, or name a removed column.
        if let Some(formulas) = &mut column.formulas {
            formulas.example = "…".to_owned();
        }
    }
    kept
}

/// An old total would give away the figure of a removed row.
fn keep_present_figures(line: &mut Line, is_below: bool, table: &Table) {
    let owners = owners(line, is_below, table);
    for (cell, owners) in line.cells.iter_mut().zip(owners) {
        let owner = owners.first().copied();
        match owner.map(|id| table.column_by_id(id)) {
            Some(None) => {
                cell.text.clear();
                cell.format = None;
                // It stays the removed column's, and so is still left out of an export.
                cell.total_of = owner;
            }
            Some(Some(column)) if cell.total_of.is_some() => _ = renew(cell, column, table),
            _ => {}
        }
    }
}

/// The numbers around a table that cannot be worked out again, and so stay as they came.
pub fn copied_figures(table: &Table) -> impl Iterator<Item = &OutsideCell> {
    let is_figure = |cell: &OutsideCell| {
        let is_fresh = cell.formula.is_some() || cell.cell().lacks_result();
        let is_number = cell.tag.kind() == Kind::Number || is_number(&cell.text);
        !is_fresh && (cell.tag.is_formula() || is_number)
    };
    let surround = &table.origin().surround;
    let near = surround
        .above
        .iter()
        .chain(&surround.below)
        .filter(|line| !line.alone);
    let cells = near.chain(&surround.beside).flat_map(|line| &line.cells);
    cells.filter(move |cell| is_figure(cell) && cell.total_of.is_none())
}
