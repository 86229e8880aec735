//! A formula in terms of its table, so that two versions of a workbook can be compared although
//! rows and columns have come and gone.

use crate::addresses::Addresses;
use crate::formula::{Formula, Kind};
use foldhash::HashMap;
use origin::HasOrigin;
use origin::address::Corner;
use std::fmt::Write;
use table::Table;

pub struct Signer<'t> {
    table: &'t Table,
    pub addresses: Addresses,
    /// Where its first and last rows are.
    ends: Option<(u32, u32)>,
    parsed: HashMap<&'t str, Formula>,
}

impl<'t> Signer<'t> {
    pub fn new(table: &'t Table) -> Signer<'t> {
        let addresses = Addresses::of(table);
        let ends = table.rows.first().zip(table.rows.last());
        Signer {
            table,
            ends: ends.map(|(first, last)| (addresses.row(*first), addresses.row(*last))),
            addresses,
            parsed: HashMap::default(),
        }
    }

    /// For a stored formula that stands in this row of the sheet.
    pub fn sign(&mut self, stored: &'t str, row: u32) -> String {
        let formula = self
            .parsed
            .entry(stored)
            .or_insert_with(|| Formula::from_stored(stored));
        let formula = formula.copied(row.into(), 0);
        let own_sheet = self.table.origin().sheet.as_deref();
        let mut references = formula.references.iter();
        let mut text = String::new();
        for piece in formula.pieces.iter() {
            match &piece.kind {
                Kind::Space => {}
                Kind::Literal if piece.text.starts_with('"') => text += &piece.text,
                Kind::Reference { sheet } => {
                    let other = sheet.as_deref().filter(|own| Some(*own) != own_sheet);
                    text += other.unwrap_or_default();
                    for corner in references.next().into_iter().flat_map(|own| own.corners) {
                        self.write_corner(corner, row, other.is_none(), &mut text);
                    }
                }
                _ => text += &piece.text.to_uppercase(),
            }
        }
        // Programs differ in how they write a truth.
        text.replace("TRUE()", "TRUE").replace("FALSE()", "FALSE")
    }

    fn write_corner(&self, corner: Corner, own_row: u32, is_on_sheet: bool, out: &mut String) {
        let id = corner
            .column
            .and_then(|place| self.addresses.column_at(place));
        let column = id.and_then(|id| self.table.column_by_id(id));
        let _ = match column.filter(|_| is_on_sheet) {
            Some(column) => write!(out, "[{}]", column.name),
            None => write!(out, "[{:?}]", corner.column),
        };
        let Some(row) = corner.row else {
            return;
        };
        let is_among_rows = self
            .ends
            .is_some_and(|(first, last)| (first..=last).contains(&own_row));
        let offset = i64::from(row) - i64::from(own_row);
        let _ = match self.ends.filter(|_| is_on_sheet) {
            Some(_) if is_among_rows && !corner.fixed_row => write!(out, "{offset:+}"),
            Some((first, _)) if row <= first => write!(out, "first-{}", first - row),
            Some((_, last)) if row >= last => write!(out, "last+{}", row - last),
            None if is_among_rows && !corner.fixed_row => write!(out, "{offset:+}"),
            _ => write!(out, "{row}"),
        };
    }
}
