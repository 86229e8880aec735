//! A workbook's numbers as text: with Excel's 15 digits, and at least the decimals that their format
//! shows. The display's rounding is never applied.

use origin::HasOrigin;
use std::convert::Infallible;
use table::reading::number::{parse_stored, write_plain};
use table::{Cell, Kind, Table};
use workbook::number_format::least_places;

/// Returns whether it wrote anything.
pub fn write_number(cell: Cell, places: u32, out: &mut String) -> bool {
    // A padded code, or a number too large or small to write out, stays as it is.
    let is_plain = cell.tag.kind() == Kind::Number && !cell.text.contains(['e', 'E']);
    let may_change = cell.text.len() > 15 && cell.text.contains('.') || places > 0;
    let Some(number) = (is_plain && may_change)
        .then(|| parse_stored(cell.text))
        .flatten()
    else {
        return false;
    };
    let mut number = number.normalize();
    number.rescale(number.scale().max(places));
    write_plain(number, out).is_ok()
}

pub fn as_shown(table: &mut Table) {
    // JSON's numbers keep the digits that they were written with.
    let is_from_workbook = table.origin().sheet.is_some();
    for column in &mut table.columns {
        if column.formats.is_empty() && !is_from_workbook {
            continue;
        }
        let places: Vec<u32> = column
            .formats
            .iter()
            .map(|code| least_places(code))
            .collect();
        let Ok(cells) = column.cells.rewrite(&table.rows, |cell, out| {
            let own = cell.tag.format().and_then(|index| places.get(index));
            let is_written = write_number(cell, own.copied().unwrap_or(0), out);
            Ok::<_, Infallible>(is_written.then_some(cell.tag))
        });
        column.cells = cells;
    }
}
