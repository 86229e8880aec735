//! Every size limit on files, beside those on tables.

pub use table::limits::*;

const USE_CSV: &str = "Download it as CSV instead";

pub const FILE_BYTES: Limit = Limit {
    max: 500_000_000,
    what: "bytes in a file",
    advice: SPLIT,
};
pub const ATTACHED_BYTES: Limit = Limit {
    max: 1_500_000_000,
    what: "bytes in one import",
    advice: "Attach fewer files at a time",
};
pub const EXPANDED_BYTES: Limit = Limit {
    max: 2_000_000_000,
    what: "bytes in an unpacked file",
    advice: SPLIT,
};
pub const ZIP_ENTRIES: Limit = Limit {
    max: 10_000,
    what: "parts in an archive",
    advice: SPLIT,
};
pub const SHEETS: Limit = Limit {
    max: 1_000,
    what: "sheets in a workbook",
    advice: SPLIT,
};
pub const OUTSIDE_CELLS: Limit = Limit {
    max: 500_000,
    what: "cells outside the table",
    advice: "Widen the range, or remove them from the file",
};
pub const RECALCULATED_CELLS: Limit = Limit {
    max: 20_000_000,
    what: "cells in the part of a workbook that its formulas read",
    advice: "Open the saved workbook in Excel for the results",
};
pub const XLSX_ROWS: Limit = Limit {
    max: 1_048_576,
    what: "rows in an Excel sheet",
    advice: USE_CSV,
};
pub const XLSX_CELL_CHARS: Limit = Limit {
    max: 32_767,
    what: "characters in an Excel cell",
    advice: USE_CSV,
};
