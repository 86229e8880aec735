//! Every size limit on tables.

use crate::text::grouped;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub max: u64,
    pub what: &'static str,
    pub advice: &'static str,
}

pub const SPLIT: &str = "Split the file into smaller ones";
const SHORTEN: &str = "Shorten the cell, and check the file for an unclosed quotation mark";

pub const ROWS: Limit = Limit {
    max: 5_000_000,
    what: "rows in a table",
    advice: SPLIT,
};
pub const COLUMNS: Limit = Limit {
    max: 16_384,
    what: "columns in a table",
    advice: SPLIT,
};
pub const CELLS: Limit = Limit {
    max: 50_000_000,
    what: "cells in a table",
    advice: SPLIT,
};
pub const CELL_BYTES: Limit = Limit {
    max: 1_000_000,
    what: "bytes in a cell",
    advice: SHORTEN,
};
pub const TEXT_BYTES: Limit = Limit {
    max: 1_000_000_000,
    what: "bytes of text in a table, counting each cell",
    advice: "Use fewer rows, or leave out a column of long texts",
};
pub const CHUNK_BYTES: Limit = Limit {
    max: 250_000_000,
    what: "bytes of text in 8,192 neighbouring cells of a column",
    advice: SPLIT,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "The limit is {} {}, and this reaches {}. {}.",
    grouped(.limit.max),
    .limit.what,
    grouped(*.actual),
    .limit.advice
)]
pub struct TooLarge {
    pub limit: Limit,
    pub actual: u64,
}

impl Limit {
    #[inline]
    pub fn check(self, actual: impl TryInto<u64>) -> Result<(), TooLarge> {
        let actual = actual.try_into().unwrap_or(u64::MAX);
        if actual > self.max {
            Err(TooLarge {
                limit: self,
                actual,
            })
        } else {
            Ok(())
        }
    }
}

pub fn check_shape(rows: usize, columns: usize) -> Result<(), TooLarge> {
    ROWS.check(rows)?;
    COLUMNS.check(columns)?;
    CELLS.check(rows as u64 * columns as u64)
}
