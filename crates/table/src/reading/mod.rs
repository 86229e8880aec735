//! How a column's text is read as numbers, dates or times, and how new values are written to match.

mod calendar;
mod choice;
pub mod date;
mod detect;
pub mod number;
pub mod span;

pub use choice::{Choice, UnknownReading};
pub use date::DateStyle;
pub use detect::{Class, class_of, is_placeholder};
pub(crate) use detect::{Detected, detect};
pub use number::NumberStyle;

use crate::{Cell, Kind, Value, text};
use serde::{Deserialize, Serialize};
use std::fmt::Write;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Reading {
    #[default]
    Text,
    Number(NumberStyle),
    Date(DateStyle),
    Time,
    Duration,
    Bool,
}

impl Reading {
    #[inline]
    pub fn value<'a>(&self, cell: Cell<'a>) -> Value<'a> {
        match self {
            Reading::Text if cell.text.is_empty() => Value::Blank,
            Reading::Text => Value::Text(cell.text),
            Reading::Number(style)
                if !cell.tag.is_typed()
                    && let Some(number) = style.parse_plain(cell.text) =>
            {
                Value::Number(number)
            }
            _ => self.parse(cell).unwrap_or(Value::Text(cell.text)),
        }
    }

    fn parse(&self, cell: Cell) -> Option<Value<'static>> {
        let text = text::trim(cell.text);
        let kind = if cell.tag.is_typed() {
            Some(cell.tag.kind())
        } else {
            None
        };
        match (self, kind) {
            _ if text.is_empty() => Some(Value::Blank),
            (Reading::Number(_), Some(Kind::Number)) => {
                number::parse_stored(text).map(Value::Number)
            }
            (Reading::Number(style), None) => style.parse(text).map(Value::Number),
            (Reading::Date(_), _) if text == date::NO_DAY => Some(Value::Blank),
            // A workbook holds 20250331 as a number.
            (Reading::Date(style), None | Some(Kind::Date | Kind::Number)) => {
                style.parse(text).map(Value::Date)
            }
            (Reading::Time | Reading::Duration, None | Some(Kind::Span)) => {
                span::parse(text).map(Value::Span)
            }
            (Reading::Bool, None | Some(Kind::Bool)) => parse_bool(text).map(Value::Bool),
            _ => None,
        }
    }

    /// Whether the value is of the type that this reading gives.
    pub fn suits(&self, value: Value) -> bool {
        matches!(
            (self, value),
            (_, Value::Blank)
                | (Reading::Text, Value::Text(_))
                | (Reading::Number(_), Value::Number(_))
                | (Reading::Date(_), Value::Date(_))
                | (Reading::Time | Reading::Duration, Value::Span(_))
                | (Reading::Bool, Value::Bool(_))
        )
    }

    /// Whether the cell holds something that this reading cannot make sense of.
    pub fn is_odd(&self, cell: Cell) -> bool {
        *self != Reading::Text && self.parse(cell).is_none()
    }

    pub fn spell(&self, value: Value, out: &mut String) {
        match (self, value) {
            (Reading::Number(style), Value::Number(number)) => style.spell(number, out),
            (Reading::Date(style), Value::Date(moment)) => style.spell(moment, out),
            (_, Value::Text(text)) => out.push_str(text),
            _ => _ = write!(out, "{value}"),
        }
    }

    pub fn choice(&self) -> Choice {
        match self {
            Reading::Text => Choice::Text,
            Reading::Number(style) => match style.negative {
                number::Negative::Credit => Choice::CrNegative,
                number::Negative::Debit => Choice::DrNegative,
                _ if style.decimal_comma => Choice::DecimalComma,
                _ => Choice::DecimalPoint,
            },
            Reading::Date(style) => match style.order {
                date::Order::DayFirst => Choice::Dmy,
                date::Order::MonthFirst => Choice::Mdy,
                date::Order::YearFirst => Choice::Ymd,
            },
            Reading::Time => Choice::Time,
            Reading::Duration => Choice::Duration,
            Reading::Bool => Choice::Boolean,
        }
    }

    /// The choice that picks this reading and not `other`.
    pub fn choice_against(&self, other: &Reading) -> Choice {
        match (self, other) {
            (Reading::Date(own), Reading::Date(other)) if own.order == other.order => {
                self.choice().with_century(own.years_ahead)
            }
            _ => self.choice(),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Reading::Text => "text",
            Reading::Number(_) => "number",
            Reading::Date(_) => "date",
            Reading::Time => "time",
            Reading::Duration => "duration",
            Reading::Bool => "boolean",
        }
    }
}

fn parse_bool(text: &str) -> Option<bool> {
    text.eq_ignore_ascii_case("true")
        .then_some(true)
        .or(text.eq_ignore_ascii_case("false").then_some(false))
}
