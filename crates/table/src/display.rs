//! A cell in the form that the user sees.

use crate::reading::{date, number, span};
use crate::{Cell, Column, Kind, Value};
use rust_decimal::prelude::ToPrimitive;
use ssfmt::{FormatOptions, NumberFormat};

/// Shows a workbook's values in their number formats.
pub struct Formatter<'a> {
    column: &'a Column,
    formats: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl<'a> Formatter<'a> {
    pub fn new(column: &'a Column) -> Self {
        // The standard short date follows the reader's locale in Excel, so ISO is the spelling that
        // misleads no one.
        let parse = |code: &String| {
            NumberFormat::parse(code)
                .ok()
                .filter(|_| !code.starts_with(date::SHORT_DATE))
        };
        Formatter {
            column,
            formats: column.formats.iter().map(parse).collect(),
            options: FormatOptions::default(),
        }
    }

    /// As the grid shows it, which may be rounded.
    pub fn show(&self, cell: Cell) -> String {
        let has_noise = cell.tag.kind() == Kind::Number && cell.text.len() > 16;
        let without_noise = || {
            let number = has_noise.then(|| number::parse_stored(cell.text))??;
            let is_fraction = !cell.text.contains(['e', 'E']) && cell.text.contains('.');
            is_fraction.then(|| number.normalize().to_string())
        };
        let shown = self.formatted(cell).or_else(without_noise);
        shown.unwrap_or_else(|| cell.text.to_owned())
    }

    /// As near to what the grid shows as can be, while entering it again gives the very same value.
    pub fn in_full(&self, cell: Cell) -> String {
        let Some(shown) = self.formatted(cell) else {
            return cell.text.to_owned();
        };
        let value = Value::from(cell);
        let is_exact = |text: &String| self.column.entered_value(text, cell) == Some(value);
        if is_exact(&shown) {
            return shown;
        }
        let Value::Number(number) = value else {
            return cell.text.to_owned();
        };
        let code = self.column.format_of(cell.tag).unwrap_or_default();
        let mut widened = (1..=number.scale())
            .filter_map(|more| format_value(value, &with_more_decimals(code, more)));
        match widened.find(is_exact) {
            Some(text) => text.trim().to_owned(),
            None if code.contains('%') => {
                format!(
                    "{}%",
                    Value::Number(number.saturating_mul(crate::Decimal::ONE_HUNDRED))
                )
            }
            None => cell.text.to_owned(),
        }
    }

    fn formatted(&self, cell: Cell) -> Option<String> {
        let format = self.formats.get(cell.tag.format()?)?.as_ref()?;
        let number: f64 = match cell.tag.kind() {
            Kind::Number => cell
                .text
                .parse()
                .ok()
                .filter(|number: &f64| number.abs() < 1e15)?,
            Kind::Date => date::to_serial(date::parse(cell.text, date::Order::YearFirst)?)?,
            Kind::Span => span::to_serial(span::parse(cell.text)?),
            _ => return None,
        };
        let shown = format.try_format(number, &self.options).ok()?;
        // A format can hide its value altogether, and a review must not.
        Some(shown.trim().to_owned()).filter(|shown| !shown.is_empty())
    }
}

impl Column {
    /// A figure about this column, such as its total, in the form of its cells.
    pub fn shown(&self, value: Value) -> String {
        match self
            .usual_tag
            .filter(|tag| tag.kind() == value.kind() && self.format_of(*tag).is_some())
        {
            Some(tag) => Formatter::new(self).in_full(Cell {
                text: &value.to_string(),
                tag,
            }),
            None => self.spelt(value),
        }
    }
}

/// `£#,##0.00` as `£#,##0.000`. An unusual code may come out wrong, so the caller checks what it
/// gives.
fn with_more_decimals(code: &str, more: u32) -> String {
    let zeros = "0".repeat(more as usize);
    let widen = |section: &str| {
        let Some(last_digit) = section.rfind('0') else {
            return section.to_owned();
        };
        let (digits, rest) = section.split_at(last_digit + 1);
        let has_point = digits.trim_end_matches(['0', '#']).ends_with('.');
        format!("{digits}{}{zeros}{rest}", if has_point { "" } else { "." })
    };
    code.split(';').map(widen).collect::<Vec<_>>().join(";")
}

/// A value under an Excel format code. `None` if the code is not one, or the value is not a number,
/// date or time.
pub fn format_value(value: Value, code: &str) -> Option<String> {
    let number = match value {
        Value::Number(number) => number.to_f64()?,
        Value::Date(moment) => date::to_serial(moment)?,
        Value::Span(length) => span::to_serial(length),
        _ => return None,
    };
    ssfmt::format_default(number, code).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Reading, Table, Tag};

    fn workbook_cell(kind: Kind, stored: &str, code: &str) -> Table {
        let cell = Cell {
            text: stored,
            tag: Tag::of(kind).with_format(Some(0)),
        };
        let mut column = Column::new("a", Reading::Text, [cell].into_iter().collect());
        column.formats = vec![code.to_owned()];
        let mut table = Table::new([column], 1);
        table.columns[0].detect_reading(&table.rows);
        table
    }

    #[test]
    fn a_cell_in_full_looks_as_it_is_shown_and_enters_as_the_same_value() {
        for (kind, stored, code, expected) in [
            (Kind::Number, "1", "0%", "100%"),
            (Kind::Number, "1.2", "0%", "120%"),
            (Kind::Number, "0.12345", "0.0%", "12.345%"),
            (Kind::Number, "0.004", "0%", "0.4%"),
            (Kind::Number, "1300", "\"£\"#,##0.00", "£1,300.00"),
            (Kind::Number, "1234.567", "[$£-809]#,##0.00", "£1,234.567"),
            (Kind::Number, "-20.5", "#,##0;(#,##0)", "(20.5)"),
            (Kind::Number, "1500", "0.0,\"k\"", "1500"),
            (Kind::Number, "42", "00000", "00042"),
            (Kind::Date, "2025-04-03", "dd/mm/yyyy", "03/04/2025"),
            (Kind::Date, "2025-04-03", "mm/dd/yy", "04/03/25"),
            (Kind::Date, "2025-04-03", "mmm-yy", "2025-04-03"),
        ] {
            let mut table = workbook_cell(kind, stored, code);
            let column = &table.columns[0];
            let text = Formatter::new(column).in_full(column.cells.get(0));
            assert_eq!(text, expected, "{code}");
            table.enter(&[(0, 0, "")]).unwrap();
            table.enter(&[(0, 0, &text)]).unwrap();
            assert_eq!(table.to_text(), [[stored]], "{code}");
        }
    }

    #[test]
    fn another_currency_stays_text() {
        let mut table = workbook_cell(Kind::Number, "5", "[$£-809]#,##0.00");
        table.enter(&[(0, 0, "$7.00")]).unwrap();
        assert_eq!(table.columns[0].value(0), Value::Text("$7.00"));
    }

    #[test]
    fn one_typed_over_a_hundred_percent_is_one_percent() {
        let mut table = workbook_cell(Kind::Number, "1", "0%");
        table.enter(&[(0, 0, "1")]).unwrap();
        assert_eq!(table.to_text(), [["0.01"]]);
    }
}
