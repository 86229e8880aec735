//! A reference to a cell or a range.

use origin::address::{Area, Corner};
use origin::limits::{COLUMNS, XLSX_ROWS};
use origin::push_column_letters;
use std::fmt::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference {
    pub corners: [Corner; 2],
    pub is_range: bool,
    /// What it referred to has been deleted.
    pub is_broken: bool,
}

/// Splits `'My sheet'!A1` into the sheet's name and the rest.
pub fn split_sheet(reference: &str) -> (Option<String>, &str) {
    match reference.rsplit_once('!') {
        Some((sheet, rest)) if !rest.contains(']') => {
            let unquoted = sheet
                .strip_prefix('\'')
                .and_then(|name| name.strip_suffix('\''));
            let name = unquoted.map_or(sheet.to_owned(), |name| name.replace("''", "'"));
            (Some(name), rest)
        }
        _ => (None, reference),
    }
}

/// As in Excel, a place that is moved off one edge of the sheet comes in at the other.
fn wrapped(place: u32, by: i64, size: u64) -> u32 {
    (i64::from(place) + by).rem_euclid(size as i64) as u32
}

impl Reference {
    pub fn parse(text: &str) -> Option<Reference> {
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        let corners = [Corner::parse(from)?, Corner::parse(to)?];
        let [first, last] = corners.map(|corner| (corner.row.is_some(), corner.column.is_some()));
        let is_range = text.contains(':');
        let is_in_sheet = |corner: &Corner| u64::from(corner.row.unwrap_or(0)) < XLSX_ROWS.max;
        let is_whole = first == last && (is_range || first == (true, true));
        (is_whole && corners.iter().all(is_in_sheet)).then_some(Reference {
            corners,
            is_range,
            is_broken: false,
        })
    }

    pub fn area(&self) -> Area {
        let [first, last] = self.corners;
        let span = |from: Option<u32>, to: Option<u32>| {
            let from = from.unwrap_or(0);
            let to = to.unwrap_or(Area::OPEN_END);
            from.min(to)..=from.max(to)
        };
        Area {
            rows: span(first.row, last.row),
            columns: span(first.column, last.column),
        }
    }

    /// With no area, it is broken.
    pub fn set(&mut self, area: Option<Area>) {
        let Some(Area { rows, columns }) = area else {
            self.is_broken = true;
            return;
        };
        let places = [(rows.start(), columns.start()), (rows.end(), columns.end())];
        for (corner, (row, column)) in self.corners.iter_mut().zip(places) {
            corner.row = corner.row.and(Some(*row));
            corner.column = corner.column.and(Some(*column));
        }
    }

    /// The reference as it would be if its formula were copied this far.
    #[inline]
    pub fn copied(mut self, rows: i64, columns: i64) -> Reference {
        for corner in &mut self.corners {
            if !corner.fixed_row {
                corner.row = corner.row.map(|row| wrapped(row, rows, XLSX_ROWS.max));
            }
            if !corner.fixed_column && columns != 0 {
                corner.column = corner.column.map(|own| wrapped(own, columns, COLUMNS.max));
            }
        }
        self
    }

    /// Whether it reads nothing but the row that its formula is in, wherever that is copied.
    pub fn is_in_row(&self, row: u32) -> bool {
        let mut corners = self.corners.iter();
        corners.all(|corner| !corner.fixed_row && corner.row == Some(row))
    }

    /// Whether it is several cells, here or in some row that it is copied to.
    pub fn is_several_cells(&self) -> bool {
        let [first, last] = self.corners;
        first != last || first.row.is_none() || first.column.is_none()
    }

    pub fn write(&self, out: &mut String) {
        if self.is_broken {
            return out.push_str("#REF!");
        }
        write_corner(&self.corners[0], out);
        if self.is_range {
            out.push(':');
            write_corner(&self.corners[1], out);
        }
    }
}

fn write_corner(corner: &Corner, out: &mut String) {
    if let Some(column) = corner.column {
        if corner.fixed_column {
            out.push('$');
        }
        push_column_letters(column, out);
    }
    if let Some(row) = corner.row {
        if corner.fixed_row {
            out.push('$');
        }
        let _ = write!(out, "{}", u64::from(row) + 1);
    }
}
