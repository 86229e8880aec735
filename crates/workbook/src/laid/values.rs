//! The values of a laid-out workbook.

use super::Laid;
use crate::Datum;
use crate::arrangement::{Arrangement, Placed};
use crate::marks::ColumnKey;
use crate::totals;
use crate::typed::settled;
use foldhash::HashSet;
use origin::HasOrigin;
use origin::limits::{RECALCULATED_CELLS, TooLarge};
use origin::workbook::SheetColumn;
use table::{Cell, Column, RowId, Table};

/// By sheet, column and row. A column that no formula reads or fills is empty.
pub struct Values<'a> {
    pub sheets: Vec<Vec<Vec<Datum<'a>>>>,
}

impl<'a> Values<'a> {
    pub fn empty(workbook: &origin::Workbook) -> Self {
        Values {
            sheets: vec![Vec::new(); workbook.sheets.len()],
        }
    }

    pub fn get(&self, (sheet, column): ColumnKey, row: u32) -> &Datum<'a> {
        let column = self.sheets[sheet].get(column as usize);
        column
            .and_then(|own| own.get(row as usize))
            .unwrap_or(&Datum::Blank)
    }

    /// Returns what was there.
    #[inline]
    pub fn set(&mut self, (sheet, column): ColumnKey, row: u32, value: Datum<'a>) -> Datum<'a> {
        let columns = &mut self.sheets[sheet];
        if columns.len() <= column as usize {
            columns.resize(column as usize + 1, Vec::new());
        }
        let cells = &mut columns[column as usize];
        if cells.len() <= row as usize {
            cells.resize(row as usize + 1, Datum::Blank);
        }
        std::mem::replace(&mut cells[row as usize], value)
    }

    /// Formulas have their stored results. With no `wanted` columns, all are loaded.
    pub fn load(
        arrangement: &'a Arrangement,
        wanted: Option<&HashSet<ColumnKey>>,
    ) -> Result<Values<'a>, TooLarge> {
        let workbook = arrangement.workbook;
        let is_wanted = |key: ColumnKey| wanted.is_none_or(|wanted| wanted.contains(&key));
        check_size(arrangement, &is_wanted)?;
        let mut values = Values::empty(workbook);
        for (index, sheet) in workbook.sheets.iter().enumerate() {
            let tables: Vec<&Placed> = arrangement.on(index).collect();
            for (column, source) in (0..).zip(&sheet.columns) {
                let table = tables.iter().find(|own| own.had_column(column));
                let is_held = |row: &u32| {
                    table.is_some_and(|own| own.moves.old_rows.holds(*row))
                        || tables.iter().any(|own| own.held(*row, column))
                };
                let rows = (0..sheet.height).take_while(|_| !source.cells.is_unused());
                for row in rows.filter(|row| !is_held(row)) {
                    if source.cells.get(row) != Cell::BLANK
                        && let Some((new_row, place)) = arrangement.cell(index, (row, column))
                        && is_wanted((index, place))
                    {
                        let value = Datum::stored(source, row, workbook.since_1904);
                        values.set((index, place), new_row, value);
                    }
                }
            }
        }
        for placed in &arrangement.tables {
            for (position, column) in placed.table().columns.iter().enumerate() {
                let key = (placed.sheet, placed.column_at(position));
                if is_wanted(key) {
                    values.load_column(arrangement, placed, key, column);
                }
            }
            for (key, row, value) in renewed_totals(arrangement, placed, placed.table()) {
                values.set(key, row, value);
            }
        }
        Ok(values)
    }

    #[inline(never)]
    fn load_column(
        &mut self,
        arrangement: &'a Arrangement,
        placed: &'a Placed,
        key: ColumnKey,
        column: &'a Column,
    ) {
        let since_1904 = arrangement.workbook.since_1904;
        let source = imported(arrangement, placed, column);
        if has_new_header(placed, column) {
            self.set(
                key,
                placed.corner.0,
                Datum::Text(column.header.as_str().into()),
            );
        }
        for (position, id) in placed.table().rows.iter().copied().enumerate() {
            let cell = column.cells.get(id);
            let source = source.filter(|source| is_as_imported(placed, source, column, id));
            let value = match source {
                Some(source) => Datum::stored(source, id, since_1904),
                None if cell.tag.is_formula() => Datum::Blank,
                None => Datum::of(cell, settled(column), since_1904),
            };
            self.set(key, placed.row_at(position), value);
        }
    }
}

/// An evaluator may hold each sheet as a whole rectangle.
fn check_size(
    arrangement: &Arrangement,
    is_wanted: &dyn Fn(ColumnKey) -> bool,
) -> Result<(), TooLarge> {
    let mut cells = 0;
    for ((index, sheet), width) in arrangement
        .workbook
        .sheets
        .iter()
        .enumerate()
        .zip(widths(arrangement))
    {
        let added = arrangement.on(index).map(|own| own.moves.rows.new_end);
        let height = added.fold(sheet.height, u32::max);
        let last = (0..width).rfind(|column| is_wanted((index, *column)));
        cells += u64::from(height) * last.map_or(0, |last| u64::from(last) + 1);
    }
    RECALCULATED_CELLS.check(cells)
}

/// How many columns each sheet can have come to use.
pub fn widths(arrangement: &Arrangement) -> Vec<u32> {
    let width = |(index, sheet): (usize, &origin::workbook::Sheet)| {
        let columns = arrangement.on(index).map(|own| &own.moves.columns);
        let added: u32 = columns
            .map(|own| own.new_end.saturating_sub(own.span.end))
            .sum();
        sheet.columns.len() as u32 + added
    };
    arrangement
        .workbook
        .sheets
        .iter()
        .enumerate()
        .map(width)
        .collect()
}

pub fn imported<'a>(
    arrangement: &Arrangement<'a>,
    placed: &Placed,
    column: &Column,
) -> Option<&'a SheetColumn> {
    let columns = &arrangement.workbook.sheets[placed.sheet].columns;
    columns
        .get(column.id as usize)
        .filter(|_| placed.had_column(column.id))
}

/// Whether a cell has the value, or the formula, that it came with.
#[inline]
pub fn is_as_imported(placed: &Placed, source: &SheetColumn, column: &Column, id: RowId) -> bool {
    let was = source.cells.get(id);
    let is = column.cells.get(id);
    let keeps_formula = || column.formula_texts.own.get(id).text.is_empty();
    placed.moves.old_rows.holds(id)
        && match is.tag.is_formula() {
            true => was.tag.is_formula() && keeps_formula(),
            false => !was.differs(is),
        }
}

fn has_new_header(placed: &Placed, column: &Column) -> bool {
    let mut headers = placed
        .table()
        .place()
        .into_iter()
        .flat_map(|own| &own.headers);
    placed.moves.header.is_some()
        && !headers.any(|(id, header)| *id == column.id && *header == column.header)
}

/// The typed totals that saving would write anew, each with its cell.
pub fn renewed_totals(
    arrangement: &Arrangement,
    placed: &Placed,
    table: &Table,
) -> Vec<(ColumnKey, u32, Datum<'static>)> {
    let mut found = Vec::new();
    let totals = totals::renewed(table);
    for total in totals.iter().filter(|total| total.is_changed) {
        let column = total.cell.total_of.and_then(|id| table.column_by_id(id));
        let place = arrangement.cell(placed.sheet, (total.row, total.cell.column));
        let Some((column, (row, place))) = column.zip(place) else {
            continue;
        };
        let value = match Datum::of(total.cell.cell(), settled(column), false) {
            Datum::Number(number) => Datum::Number(number),
            _ => Datum::Unknown,
        };
        found.push(((placed.sheet, place), row, value));
    }
    found
}

/// Marks the tables' cells that are not as imported.
pub fn mark_changes(arrangement: &Arrangement, laid: &mut Laid) {
    // All the formulas of any other workbook are new, and need no reason to be worked out.
    let tables = arrangement.tables.iter();
    for placed in tables.filter(|_| arrangement.workbook.has_formulas()) {
        let table = placed.table();
        let positions = table.rows.positions();
        let ids = table.rows.iter().copied();
        let added: Vec<RowId> = ids.filter(|id| !placed.moves.old_rows.holds(*id)).collect();
        for (position, column) in table.columns.iter().enumerate() {
            let key = (placed.sheet, placed.column_at(position));
            let mut rows =
                Vec::from_iter(has_new_header(placed, column).then_some(placed.corner.0));
            let mut add = |id: RowId| rows.push(placed.row_at(positions[id as usize] as usize));
            match imported(arrangement, placed, column) {
                Some(source) => {
                    added.iter().copied().for_each(&mut add);
                    source.cells.differences(&column.cells, |id| {
                        if table.rows.holds(id) && !is_as_imported(placed, source, column, id) {
                            add(id);
                        }
                    });
                }
                None => table.rows.iter().copied().for_each(add),
            }
            laid.has_edits |= !rows.is_empty() || !column.formula_texts.own.is_unused();
            rows.sort_unstable();
            for run in rows.chunk_by(|row, next| row + 1 >= *next) {
                laid.changed.add(key, run[0]..run[run.len() - 1] + 1);
            }
        }
        for (key, row, value) in renewed_totals(arrangement, placed, placed.table()) {
            laid.changed.add_cell(key, row);
            if value == Datum::Unknown {
                laid.unseen.add_cell(key, row);
            }
        }
    }
}
