//! A1 notation.

use crate::cell_name;
use crate::limits::{COLUMNS, XLSX_ROWS};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// One corner of a range, from 0. A whole row has no column, and a whole column has no row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Corner {
    pub column: Option<u32>,
    pub row: Option<u32>,
    pub fixed_column: bool,
    pub fixed_row: bool,
}

impl Corner {
    #[inline]
    pub fn parse(text: &str) -> Option<Corner> {
        Corner::from_bytes(text.as_bytes())
    }

    #[inline(always)]
    pub fn from_bytes(text: &[u8]) -> Option<Corner> {
        fn fixed(bytes: &[u8]) -> (bool, &[u8]) {
            bytes
                .strip_prefix(b"$")
                .map_or((false, bytes), |rest| (true, rest))
        }
        let (first_fixed, rest) = fixed(text);
        let (letters, rest) = rest.split_at(
            rest.iter()
                .take_while(|byte| byte.is_ascii_alphabetic())
                .count(),
        );
        let (second_fixed, digits) = fixed(rest);
        if letters.len() > 3 || digits.len() > 8 || !digits.iter().all(u8::is_ascii_digit) {
            return None;
        }
        let column = letters
            .iter()
            .fold(0, |sum, letter| sum * 26 + u32::from(letter & 31));
        let row = digits
            .iter()
            .fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        (column <= 16_384 && column + row > 0).then(|| Corner {
            column: column.checked_sub(1),
            row: row.checked_sub(1),
            fixed_column: first_fixed && column > 0,
            fixed_row: second_fixed || (first_fixed && column == 0),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub rows: RangeInclusive<u32>,
    pub columns: RangeInclusive<u32>,
}

impl Area {
    /// The end of a range that takes in all rows or all columns.
    pub const OPEN_END: u32 = u32::MAX - 1;

    pub fn holds(&self, row: u32, column: u32) -> bool {
        self.rows.contains(&row) && self.columns.contains(&column)
    }

    pub fn corner(&self) -> (u32, u32) {
        (*self.rows.start(), *self.columns.start())
    }

    /// Its height and width.
    pub fn size(&self) -> (u32, u32) {
        let length = |span: &RangeInclusive<u32>| {
            let gap = span.end().saturating_sub(*span.start());
            gap.saturating_add(1)
        };
        (length(&self.rows), length(&self.columns))
    }

    /// `B3`, `B3:F9`, `B:F`, `3:9` or `B3:F`.
    pub fn parse(text: &str) -> Option<Area> {
        let (from, to) = text.split_once(':').unwrap_or((text, text));
        let from = Corner::parse(from.trim())?;
        let to = Corner::parse(to.trim())?;
        let span = |from: Option<u32>, to: Option<u32>| {
            let from = from.unwrap_or(0);
            let to = to.unwrap_or(Area::OPEN_END);
            from.min(to)..=from.max(to)
        };
        let whole = text.contains(':') || (from.column.is_some() && from.row.is_some());
        whole.then(|| Area {
            rows: span(from.row, to.row),
            columns: span(from.column, to.column),
        })
    }
}

impl std::fmt::Display for Area {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let last = (
            (*self.rows.end()).min(XLSX_ROWS.max as u32 - 1),
            (*self.columns.end()).min(COLUMNS.max as u32 - 1),
        );
        let from = cell_name(*self.rows.start(), *self.columns.start());
        let to = cell_name(last.0, last.1);
        if from == to {
            out.write_str(&from)
        } else {
            write!(out, "{from}:{to}")
        }
    }
}
