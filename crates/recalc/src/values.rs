//! Values into the library and out of it.

use formualizer_eval::arrow_store::{CellIngest, map_error_code};
use formualizer_parse::{ExcelError, ExcelErrorKind, LiteralValue};
use workbook::Datum;

const ERRORS: [(ExcelErrorKind, &str); 7] = [
    (ExcelErrorKind::Null, "#NULL!"),
    (ExcelErrorKind::Div, "#DIV/0!"),
    (ExcelErrorKind::Value, "#VALUE!"),
    (ExcelErrorKind::Ref, "#REF!"),
    (ExcelErrorKind::Name, "#NAME?"),
    (ExcelErrorKind::Num, "#NUM!"),
    (ExcelErrorKind::Na, "#N/A"),
];

/// An array's rows.
pub type Grid = Vec<Vec<LiteralValue>>;

pub fn grid(value: LiteralValue) -> Grid {
    match value {
        LiteralValue::Array(rows) => rows,
        value => vec![vec![value]],
    }
}

pub fn error(kind: ExcelErrorKind) -> LiteralValue {
    LiteralValue::Error(ExcelError::new(kind))
}

pub fn unknown() -> LiteralValue {
    error(ExcelErrorKind::NImpl)
}

pub fn is_unknown(value: &LiteralValue) -> bool {
    matches!(value, LiteralValue::Error(own) if ERRORS.iter().all(|(kind, _)| *kind != own.kind))
}

/// Dates count as numbers, and truths do not.
pub fn number(value: &LiteralValue) -> Option<f64> {
    match value {
        LiteralValue::Boolean(_) => None,
        other => other.as_serial_number(),
    }
}

pub fn cell<'a>(value: &'a Datum) -> CellIngest<'a> {
    let error = |kind| CellIngest::ErrorCode(map_error_code(kind));
    match value {
        Datum::Blank => CellIngest::Empty,
        Datum::Number(number) => CellIngest::Number(*number),
        Datum::Text(text) => CellIngest::Text(text),
        Datum::Bool(truth) => CellIngest::Boolean(*truth),
        Datum::Error(text) => {
            let known = ERRORS.iter().find(|(_, own)| own == text);
            error(known.map_or(ExcelErrorKind::NImpl, |(kind, _)| *kind))
        }
        Datum::Unknown => error(ExcelErrorKind::NImpl),
    }
}

/// The library's own kinds of error, such as a circle or a spill, give no result at all.
pub fn datum(value: LiteralValue) -> Datum<'static> {
    match value {
        LiteralValue::Number(number) if number.is_finite() => Datum::Number(number),
        LiteralValue::Int(number) => Datum::Number(number as f64),
        // As in Excel, a formula that reads an empty cell gives 0.
        LiteralValue::Empty => Datum::Number(0.0),
        LiteralValue::Text(text) => Datum::Text(text.into()),
        LiteralValue::Boolean(truth) => Datum::Bool(truth),
        LiteralValue::Error(error) => {
            let known = ERRORS.iter().find(|(kind, _)| *kind == error.kind);
            known.map_or(Datum::Unknown, |(_, text)| Datum::Error((*text).into()))
        }
        _ => Datum::Unknown,
    }
}
