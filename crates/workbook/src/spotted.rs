//! Slips that people make in a sheet of formulas.

use crate::addresses::{Addresses, stored_formula};
use crate::formula::{Formula, Reference};
use foldhash::HashMap;
use origin::{HasOrigin, cell_name};
use table::text::{counted, listed, quoted};
use table::{Column, RowId, Table};

/// Fewer formulas make no pattern.
const MIN_FORMULAS: usize = 3;
const MAX_TOTALS: usize = 200;

/// Each finding, in words.
pub fn in_table(table: &Table) -> Vec<String> {
    let has_formulas = |column: &&Column| !column.formula_texts.shown.is_unused();
    let mut cells = table.origin().surround.cells();
    if table.columns.iter().find(has_formulas).is_none() && cells.all(|own| own.formula.is_none()) {
        return Vec::new();
    }
    let addresses = Addresses::of(table);
    let columns = table.columns.iter().filter(has_formulas);
    let in_columns = columns.flat_map(|column| in_column(table, column, &addresses));
    in_columns.chain(short_totals(table, &addresses)).collect()
}

fn in_column(table: &Table, column: &Column, addresses: &Addresses) -> Vec<String> {
    let rows = table.data_rows();
    let mut counts = HashMap::<&str, usize>::default();
    for stored in rows.iter().filter_map(|row| stored_formula(column, *row)) {
        *counts.entry(stored).or_default() += 1;
    }
    let is_usual = |(_, count): &(&str, usize)| *count >= MIN_FORMULAS && count * 2 > rows.len();
    let Some((usual, _)) = counts.into_iter().find(is_usual) else {
        return Vec::new();
    };
    // A running balance starts with a figure, or with another formula.
    let references = Formula::from_stored(usual).references;
    let leads_on = references.iter().any(|own| own.copied(1, 0).is_in_row(0));
    let mut typed = Vec::new();
    let mut unlike = Vec::new();
    for row in rows.iter().copied().skip(usize::from(leads_on)) {
        let cell = column.cells.get(row);
        match stored_formula(column, row) {
            Some(own) if own != usual => unlike.push(row),
            None if !cell.is_blank() && !cell.tag.is_formula() => typed.push(row),
            _ => {}
        }
    }
    let finding = |rows: Vec<RowId>, what: &str| {
        let names = listed(
            rows.iter()
                .filter_map(|row| addresses.name(*row, column.id)),
        );
        let cells = counted(rows.len(), "cell");
        (!rows.is_empty()).then(|| format!("{cells} in {} {what} ({names})", quoted(&column.name)))
    };
    let findings = [
        finding(typed, "typed over the column's formula"),
        finding(unlike, "with a formula unlike the rest"),
    ];
    findings.into_iter().flatten().collect()
}

/// Totals above or below a column whose one range leaves out some of its rows.
fn short_totals(table: &Table, addresses: &Addresses) -> Vec<String> {
    let surround = &table.origin().surround;
    let mut findings = Vec::new();
    let lines = surround.above.iter().chain(&surround.below);
    for line in lines.filter(|line| !line.alone && table.is_all_data()) {
        for cell in &line.cells {
            let Some((stored, row)) = cell.formula.as_ref().zip(addresses.line(line, table)) else {
                continue;
            };
            let formula = Formula::from_stored(stored).copied(row.into(), 0);
            let adds_up = formula.functions().eq(["SUM"]) || formula.functions().eq(["SUBTOTAL"]);
            let ([range], Some(None)) = (&formula.references[..], formula.sheets().next()) else {
                continue;
            };
            let area = range.area();
            let id = addresses.column_at(area.corner().1);
            let column = id.and_then(|id| table.column_by_id(id));
            let Some(column) = column.filter(|_| adds_up && area.size().1 == 1) else {
                continue;
            };
            let filled = table
                .rows
                .iter()
                .filter(|id| !column.cells.get(**id).is_blank());
            let (counted_in, missed): (Vec<u32>, Vec<u32>) = filled
                .map(|id| addresses.row(*id))
                .partition(|row| area.rows.contains(row));
            if !missed.is_empty() && counted_in.len() >= missed.len() {
                findings.push(format!(
                    "The total of {} in {} leaves out {} ({})",
                    quoted(&column.name),
                    cell_name(row, addresses.column(cell.column).unwrap_or(cell.column)),
                    counted(missed.len(), "row"),
                    listed(missed.iter().map(|row| row + 1)),
                ));
            }
        }
    }
    findings
}

/// The totals of a column that name cells one by one, and so take in no new row. Each is given as
/// `B11 (=B8+B9+B10)`.
pub fn totals_by_cell(table: &Table, column: &Column) -> Vec<String> {
    let addresses = Addresses::of(table);
    let Some(place) = addresses.column(column.id) else {
        return Vec::new();
    };
    let subtotals = table
        .row_roles()
        .filter(|own| own.role.adds_up() && own.terms.is_empty());
    let mut totals = Vec::from_iter(
        subtotals
            .filter_map(|own| Some((stored_formula(column, own.row)?, addresses.row(own.row)))),
    );
    for line in &table.origin().surround.below {
        let cell = line
            .cells
            .iter()
            .find(|cell| cell.total_of == Some(column.id));
        let formula = cell.and_then(|cell| cell.formula.as_deref());
        totals.extend(formula.zip(addresses.line(line, table)));
    }
    let describe = |(stored, row): (&str, u32)| {
        let formula = Formula::from_stored(stored).copied(row.into(), 0);
        let names_record = |reference: &Reference| {
            let (row, own) = reference.area().corner();
            let is_there = |id: &RowId| addresses.row(*id) == row;
            !reference.is_range && own == place && table.data_rows().iter().any(is_there)
        };
        let is_by_cell = formula.references.iter().any(names_record);
        is_by_cell.then(|| format!("{} (={formula})", cell_name(row, place)))
    };
    totals
        .into_iter()
        .take(MAX_TOTALS)
        .filter_map(describe)
        .collect()
}
