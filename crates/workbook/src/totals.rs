//! Totals above or below a table that are typed numbers, which Excel will not work out again.

use origin::{HasOrigin, Line, OutsideCell};
use table::roles::is_total;
use table::text::{counted, quoted};
use table::{Column, Reading, Table};

/// A typed total, added up again.
#[derive(PartialEq)]
pub struct Renewed {
    /// Its row in the file.
    pub row: u32,
    pub cell: OutsideCell,
    pub is_changed: bool,
    pub words: Option<String>,
}

/// Each typed total of a column that the table still has.
pub fn renewed(table: &Table) -> Vec<Renewed> {
    let surround = &table.origin().surround;
    let above = surround.above.iter().map(|line| (line.row, line));
    let below = surround.below.iter();
    let below = below.map(|line| (surround.rows.end + line.row, line));
    let mut totals = Vec::new();
    for (row, line) in above.chain(below) {
        for old in line.cells.iter().filter(|cell| !cell.tag.is_formula()) {
            let Some(column) = old.total_of.and_then(|id| table.column_by_id(id)) else {
                continue;
            };
            let mut cell = old.clone();
            let words = renew(&mut cell, column, table);
            totals.push(Renewed {
                row,
                is_changed: cell != *old,
                cell,
                words,
            });
        }
    }
    totals
}

/// Adds a total up again. Says how it changed, if it did.
pub fn renew(total: &mut OutsideCell, column: &Column, table: &Table) -> Option<String> {
    let rows = table.data_rows();
    let can_be_added =
        matches!(column.reading, Reading::Number(_)) && column.check_results().is_ok();
    let sum = column.total(&rows).filter(|_| can_be_added);
    let name = quoted(&column.name);
    let odd = column.count_odd(&rows);
    let without = format!("without {} that cannot be added", counted(odd, "cell"));
    let written = column.figure_in(total.cell());
    if written
        .zip(sum)
        .is_some_and(|(written, sum)| is_total(written, sum))
    {
        return (odd > 0).then(|| format!("{name} stays at {}, {without}", total.text));
    }
    let mut text = String::new();
    total.tag = match sum {
        Some(sum) => column.spell_total(sum, total.cell(), &mut text),
        None => table::Tag::WRITTEN,
    };
    let was = std::mem::replace(&mut total.text, text);
    let change = format!(
        "{name} from {was} to {}",
        if total.text.is_empty() {
            "blank"
        } else {
            &total.text
        }
    );
    Some(if odd > 0 {
        format!("{change}, {without}")
    } else {
        change
    })
}

/// The line below a table that holds its columns' totals.
pub fn totals_line(table: &Table) -> Option<&Line> {
    let mut below = table.origin().surround.below.iter();
    below.find(|line| line.cells.iter().any(|cell| cell.total_of.is_some()))
}
