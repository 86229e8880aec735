//! A Google Sheet as its API gives it, and the batch of requests that changes it.

mod batch;
mod read;

pub use batch::{Batch, BatchError};
pub use read::Sheet;

use origin::HasOrigin;
use table::{Cell, Column, Kind, RowId, Table};
use workbook::typed::{Typed, settled, typed};

/// A reply is imported like a file, under a name that ends in this.
pub const ENDING: &str = ".gsheet";
/// Before 1 March 1900, Sheets and Excel number their days differently.
const FIRST_SHARED_DAY: f64 = 61.0;

/// What a cell is in a sheet, whatever its number format.
fn literal<'a>(cell: Cell<'a>, column: &Column) -> Typed<'a> {
    match typed(cell, settled(column)) {
        Typed::Number(days, _) if days < FIRST_SHARED_DAY && is_date(cell, column) => {
            Typed::Text(cell.text)
        }
        value => value,
    }
}

fn is_date(cell: Cell, column: &Column) -> bool {
    cell.tag.kind() == Kind::Date
        || (!cell.tag.is_typed() && matches!(column.reading, table::Reading::Date(_)))
}

fn same_literal(one: Typed, other: Typed) -> bool {
    match (one, other) {
        (Typed::Number(one, _), Typed::Number(other, _)) => one == other,
        _ => one == other,
    }
}

/// Whether two cells would be entered alike. Two formulas are, whatever they have come to.
pub fn same_entry((one, one_row): (&Column, RowId), (other, other_row): (&Column, RowId)) -> bool {
    match (one.cells.get(one_row), other.cells.get(other_row)) {
        (a, b) if a.tag.is_formula() || b.tag.is_formula() => {
            a.tag.is_formula() == b.tag.is_formula()
        }
        (a, b) => same_literal(literal(a, one), literal(b, other)),
    }
}

/// Whether two tables have the same headers and entries, in the same order.
pub fn same_entries(one: &Table, other: &Table) -> bool {
    let same_column = |(a, b): (&Column, &Column)| {
        (a.header == b.header || one.origin().surround.headerless)
            && one
                .rows
                .iter()
                .zip(other.rows.iter())
                .all(|(x, y)| same_entry((a, *x), (b, *y)))
    };
    (one.rows.len(), one.columns.len()) == (other.rows.len(), other.columns.len())
        && one.columns.iter().zip(&other.columns).all(same_column)
}
