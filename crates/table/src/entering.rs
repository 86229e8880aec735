//! What a person means by the text that they type or paste into a cell.

use crate::convention::order_shown_by;
use crate::reading::date::{self, Order};
use crate::reading::number::{self, Amount};
use crate::reading::{NumberStyle, Reading};
use crate::{Cell, Column, Decimal, Kind, RowId, Tag, Value};
use jiff::civil::DateTime;

/// How far down a column to look for a cell whose format a new one can take.
const MAX_MODEL_ROWS: RowId = 100;

impl Column {
    /// How a pasted block is written, if it shows that this is not how the column is: `04/01`
    /// beside `04/20`.
    pub fn foreign_reading(&self, texts: &[&str]) -> Option<Reading> {
        if texts.len() < 2 || self.alternative.is_some() {
            return None;
        }
        let cells = texts.iter().map(|text| Cell::written(text)).collect();
        let mut block = Column::new("", Reading::Text, cells);
        let misfits = block.detect_reading(&(0..texts.len() as RowId).collect());
        let is_clear = misfits == 0 && block.alternative.is_none();
        let differs = match (&self.reading, &block.reading) {
            (Reading::Date(_), Reading::Date(theirs)) => theirs.order != Order::YearFirst,
            (Reading::Number(own), Reading::Number(theirs)) => {
                own.decimal_comma != theirs.decimal_comma
                    && theirs.unit().is_empty()
                    && !self.is_percent()
            }
            _ => false,
        };
        let is_foreign = texts
            .iter()
            .any(|text| self.reading.is_odd(Cell::written(text)));
        (is_clear && differs && is_foreign).then_some(block.reading)
    }

    /// What is meant by text typed over `old`, where it should be stored otherwise than as typed.
    pub fn entered_value(&self, text: &str, old: Cell) -> Option<Value<'static>> {
        let fitting = self.reading.value(Cell::written(text)).detached();
        let is_typed_column = self.usual_tag.is_some();
        // A text file's column keeps the spelling of whatever fits it.
        if fitting.is_some() && !is_typed_column {
            return None;
        }
        let text = text.trim();
        let tag = if old.tag.is_typed() {
            Some(old.tag)
        } else {
            self.usual_tag
        };
        let format = tag.and_then(|tag| self.format_of(tag)).unwrap_or_default();
        let value = match &self.reading {
            Reading::Number(style) if self.alternative.is_none() => {
                Value::Number(self.entered_number(text, style, format)?)
            }
            Reading::Date(_) if is_typed_column => {
                entered_date(text, format).map(Value::Date).or(fitting)?
            }
            _ => fitting?,
        };
        let Value::Number(number) = value else {
            return Some(value);
        };
        // A code with a leading zero, or a long id, would lose digits as a number.
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let loses_digits =
            (is_padded && !format.starts_with("00")) || crate::significant(number) != number;
        (!loses_digits).then_some(value)
    }

    /// For digits that are typed among a workbook's zero-padded numbers: their tag and width.
    pub(crate) fn padded_code(&self, text: &str, old: Cell) -> Option<(Tag, usize)> {
        let model = if old.is_blank() {
            self.first_number()?
        } else {
            old
        };
        let format = self
            .format_of(model.tag)
            .filter(|_| model.tag.kind() == Kind::Number)?;
        let is_padding = format.len() > 1 && format.bytes().all(|byte| byte == b'0');
        // Further leading zeros, or digits past the fifteenth, would be lost in a number.
        let fits = text.len() <= format.len() || !text.starts_with('0');
        let is_code =
            (1..=15).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
        (is_padding && fits && is_code).then_some((model.tag.with_formula(false), format.len()))
    }

    fn first_number(&self) -> Option<Cell<'_>> {
        let mut cells = (0..MAX_MODEL_ROWS).map(|row| self.cells.get(row));
        cells.find(|cell| cell.tag.kind() == Kind::Number)
    }

    fn entered_number(&self, text: &str, style: &NumberStyle, format: &str) -> Option<Decimal> {
        let read = |decimal_comma| number::parse_amount(text, decimal_comma);
        let Amount { number, unit } =
            read(style.decimal_comma).or_else(|| read(!style.decimal_comma))?;
        let is_percent = format.contains('%') || style.unit() == "%";
        if unit.is_empty() {
            // As in Excel, 7 among percentages is 7%, and so is 0.07.
            let in_hundredths = is_percent && (number.abs() >= Decimal::ONE || style.unit() == "%");
            return Some(if in_hundredths {
                number / Decimal::ONE_HUNDRED
            } else {
                number
            });
        }
        // Euros among pounds must stay text, where they stand out, and are never added up.
        let shown_units = number::units_in_format(format);
        let is_own_unit = unit == style.unit() || shown_units.iter().any(|shown| shown == unit);
        let takes_any_unit =
            self.usual_tag.is_some() && style.unit().is_empty() && shown_units.is_empty();
        (is_own_unit || takes_any_unit).then_some(number)
    }
}

/// A date in the order that its cell is shown in, or else in the only order that makes sense of it.
fn entered_date(text: &str, format: &str) -> Option<DateTime> {
    let day_first = date::parse(text, Order::DayFirst);
    let month_first = date::parse(text, Order::MonthFirst);
    match order_shown_by(format) {
        Some(Order::DayFirst) => day_first,
        Some(Order::MonthFirst) => month_first,
        _ if day_first == month_first => day_first,
        _ => day_first.xor(month_first),
    }
}
