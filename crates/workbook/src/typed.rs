//! What a cell becomes in a workbook.

use table::reading::{date, number, span};
use table::{Cell, Column, Decimal, Kind, Reading, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Typed<'a> {
    Blank,
    Text(&'a str),
    Bool(bool),
    Number(f64, Look),
}

/// Which number format a number needs. `code` spells it out, so that it is spelt once for a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    General,
    /// The column's format of this index.
    Own(usize),
    Places(u32),
    Date {
        with_time: bool,
    },
    Time,
    Duration,
}

/// `None` if a workbook's float would change a digit.
fn exact(number: Decimal) -> Option<f64> {
    let float = number::to_float(number);
    let short = number.mantissa().unsigned_abs() < 1_000_000_000_000_000;
    (short || (!number.fract().is_zero() && float.to_string() == number.normalize().to_string()))
        .then_some(float)
}

#[inline]
pub fn typed<'a>(cell: Cell<'a>, reading: &Reading) -> Typed<'a> {
    let look = |otherwise| cell.tag.format().map_or(otherwise, Look::Own);
    let value = match cell.tag.kind() {
        _ if cell.text.is_empty() => return Typed::Blank,
        Kind::Number => {
            let number = cell.text.parse().ok().filter(|number: &f64| {
                number.is_finite()
                    && (cell.text.len() <= 15
                        || cell.text.contains(['.', 'e', 'E'])
                        || number.to_string() == cell.text)
            });
            return number.map_or(Typed::Text(cell.text), |number| {
                Typed::Number(number, look(Look::General))
            });
        }
        Kind::Date | Kind::Span | Kind::Bool => Value::from(cell),
        Kind::Text | Kind::Error => Value::Blank,
        Kind::Written | Kind::Quoted => reading.value(cell),
    };
    let typed = match value {
        Value::Number(number) => {
            exact(number).map(|float| Typed::Number(float, Look::Places(number.scale())))
        }
        // A workbook's date cannot hold the zone.
        Value::Date(_) if date::has_zone(cell.text) => None,
        Value::Date(moment) => date::to_serial(moment).map(|days| {
            Typed::Number(
                days,
                look(Look::Date {
                    with_time: days.fract() != 0.0,
                }),
            )
        }),
        Value::Span(length) if length >= 0 || cell.tag.is_typed() => {
            let within_day = length < span::DAY && *reading != Reading::Duration;
            Some(Typed::Number(
                span::to_serial(length),
                look(if within_day {
                    Look::Time
                } else {
                    Look::Duration
                }),
            ))
        }
        Value::Bool(truth) => Some(Typed::Bool(truth)),
        _ => None,
    };
    typed.unwrap_or(Typed::Text(cell.text))
}

/// The reading by which an export may type a column's cells. An open question leaves them as text.
pub fn settled(column: &Column) -> &Reading {
    if column.alternative.is_some() {
        &Reading::Text
    } else {
        &column.reading
    }
}

impl Look {
    /// The least that a typed cell needs in order to read back as what it is.
    pub fn by_kind(cell: Cell) -> Look {
        match cell.tag.kind() {
            Kind::Date => Look::Date {
                with_time: cell.text.contains('T'),
            },
            Kind::Span => Look::Duration,
            _ => Look::General,
        }
    }

    pub fn code(self, column: &Column) -> Option<String> {
        Some(match (self, &column.reading) {
            (Look::Own(index), _) => column.formats.get(index)?.clone(),
            (Look::Places(places), Reading::Number(style)) => {
                style.format_code(places.saturating_sub(if style.unit() == "%" { 2 } else { 0 }))
            }
            (Look::Date { with_time }, Reading::Date(style)) => style.format_code(with_time),
            (Look::Date { with_time }, _) => date::DateStyle::default().format_code(with_time),
            (Look::Time, _) => "h:mm:ss".into(),
            (Look::Duration, _) => "[h]:mm:ss".into(),
            (Look::General | Look::Places(_), _) => return None,
        })
    }
}
