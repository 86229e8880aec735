use crate::reading::{date, number, span};
use crate::{Cell, Kind};
use jiff::civil::DateTime;
use rust_decimal::{Decimal, RoundingStrategy};
use std::fmt;

/// What a cell means. In a column that is not read as text, `Text` is a cell that does not fit the
/// reading.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value<'a> {
    Number(Decimal),
    Date(DateTime),
    /// Milliseconds, since midnight or of a duration.
    Span(i64),
    Bool(bool),
    Text(&'a str),
    #[default]
    Blank,
}

/// Rounds a fraction to the 15 digits that a spreadsheet keeps. Whole digits are never touched.
pub fn significant(number: Decimal) -> Decimal {
    let digits = number
        .mantissa()
        .unsigned_abs()
        .checked_ilog10()
        .map_or(0, |log| log + 1);
    if digits <= 15 {
        return number;
    }
    let places = number.scale().saturating_sub(digits - 15);
    number
        .round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero)
        .normalize()
}

/// The spelling that no reading affects: a decimal point, ISO dates, `h:mm:ss`, `TRUE` and `FALSE`.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Number(number) => number::write_plain(number.normalize(), out),
            Value::Date(moment) => date::write_iso(*moment, out),
            Value::Span(milliseconds) => span::write(*milliseconds, out),
            Value::Bool(truth) => out.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Value::Text(text) => out.write_str(text),
            Value::Blank => Ok(()),
        }
    }
}

impl Value<'_> {
    /// A spelling that cannot be misread, for asking which of two a cell means.
    pub fn in_words(self) -> String {
        match self {
            Value::Date(moment) => moment.strftime("%-d %B %Y").to_string(),
            Value::Number(number) if number.scale() == 0 => format!("the whole number {number}"),
            Value::Number(number) => format!("a decimal, about {}", number.round_dp(1)),
            other => other.to_string(),
        }
    }
}

/// Rounds half away from zero, as accounts do. Negative places round to tens, hundreds and so on.
pub fn round(number: Decimal, places: i32) -> Option<Decimal> {
    round_by(number, places, RoundingStrategy::MidpointAwayFromZero)
}

pub fn round_by(number: Decimal, places: i32, strategy: RoundingStrategy) -> Option<Decimal> {
    if let Ok(places) = u32::try_from(places) {
        return Some(number.round_dp_with_strategy(places, strategy));
    }
    let unit = Decimal::from(10i64.checked_pow(places.unsigned_abs())?);
    (number / unit)
        .round_dp_with_strategy(0, strategy)
        .checked_mul(unit)
}

impl Value<'_> {
    /// The value, unless it is text or blank.
    pub fn detached(self) -> Option<Value<'static>> {
        match self {
            Value::Number(number) => Some(Value::Number(number)),
            Value::Date(moment) => Some(Value::Date(moment)),
            Value::Span(length) => Some(Value::Span(length)),
            Value::Bool(truth) => Some(Value::Bool(truth)),
            Value::Text(_) | Value::Blank => None,
        }
    }

    /// The kind of cell that holds this value in the spelling of `Display`.
    pub fn kind(self) -> Kind {
        match self {
            Value::Number(_) => Kind::Number,
            Value::Date(_) => Kind::Date,
            Value::Span(_) => Kind::Span,
            Value::Bool(_) => Kind::Bool,
            Value::Text(_) | Value::Blank => Kind::Written,
        }
    }
}

impl<'a> From<Cell<'a>> for Value<'a> {
    /// What a cell means by its kind alone.
    fn from(cell: Cell<'a>) -> Self {
        let typed = match cell.tag.kind() {
            _ if cell.text.is_empty() => Some(Value::Blank),
            Kind::Number => number::parse_stored(cell.text).map(Value::Number),
            Kind::Date => date::parse(cell.text, date::Order::YearFirst).map(Value::Date),
            Kind::Span => span::parse(cell.text).map(Value::Span),
            Kind::Bool => Some(Value::Bool(cell.text == "TRUE")),
            _ => None,
        };
        typed.unwrap_or(Value::Text(cell.text))
    }
}
