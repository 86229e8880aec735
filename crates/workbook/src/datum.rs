//! A cell's value as Excel holds it.

use crate::typed::{Look, Typed, typed};
use origin::workbook::SheetColumn;
use std::borrow::Cow;
use table::{Cell, Kind, Reading};

/// Days from 1900's epoch to 1904's.
pub const DAYS_TO_1904: f64 = 1462.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Datum<'a> {
    #[default]
    Blank,
    /// A date or time is one too.
    Number(f64),
    Text(Cow<'a, str>),
    Bool(bool),
    /// Such as `#N/A`.
    Error(Cow<'a, str>),
    Unknown,
}

impl<'a> Datum<'a> {
    /// What a cell of a table would be saved as.
    pub fn of(cell: Cell<'a>, reading: &Reading, since_1904: bool) -> Datum<'a> {
        if cell.lacks_result() {
            return Datum::Unknown;
        }
        match typed(cell, reading) {
            Typed::Blank if cell.tag.is_formula() => Datum::Text("".into()),
            Typed::Blank => Datum::Blank,
            Typed::Text(text) if cell.tag.kind() == Kind::Error => Datum::Error(text.into()),
            Typed::Text(text) => Datum::Text(text.into()),
            Typed::Bool(truth) => Datum::Bool(truth),
            Typed::Number(number, look) => {
                let is_date = cell.tag.kind() == Kind::Date || matches!(look, Look::Date { .. });
                match is_date && since_1904 {
                    true if number < DAYS_TO_1904 => Datum::Text(cell.text.into()),
                    true => Datum::Number(number - DAYS_TO_1904),
                    false => Datum::Number(number),
                }
            }
        }
    }

    /// What the workbook held when it was imported.
    pub fn stored(column: &'a SheetColumn, row: u32, since_1904: bool) -> Datum<'a> {
        let shown = column.cells.get(row);
        let exact = Some(column.exact.get(row)).filter(|cell| *cell != Cell::BLANK);
        let cell = exact.filter(|_| !shown.lacks_result()).unwrap_or(shown);
        Datum::of(cell, &Reading::Text, since_1904)
    }

    /// Whether two results differ by no more than the order of adding could explain.
    pub fn reproduces(&self, other: &Datum) -> bool {
        match (self, other) {
            (Datum::Number(one), Datum::Number(other)) => {
                (one - other).abs() <= (one.abs() * 1e-11).max(2e-8)
            }
            _ => self.is_same(other),
        }
    }

    /// Whether the other is this number with the noise of floating point.
    pub fn is_close_to(&self, other: &Datum) -> bool {
        let (Datum::Number(one), Datum::Number(other)) = (self, other) else {
            return false;
        };
        let scale = if *one == 0.0 { 1.0 } else { one.abs().min(1.0) };
        (one - other).abs() <= scale * 1e-8
    }

    /// Whether two results are equal to the digits that Excel shows.
    pub fn is_same(&self, other: &Datum) -> bool {
        match (self, other) {
            (Datum::Number(one), Datum::Number(other)) => (one - other).abs() <= one.abs() * 6e-15,
            (Datum::Unknown, _) => false,
            _ => self == other,
        }
    }
}

/// Excel keeps fifteen digits.
pub fn to_fifteen_digits(number: f64) -> f64 {
    // Most amounts are whole numbers of hundredths, and need no spelling out.
    if number.abs() < 1e12 && (number * 100.0).round() / 100.0 == number {
        return number;
    }
    format!("{number:.14e}").parse().unwrap_or(number)
}
