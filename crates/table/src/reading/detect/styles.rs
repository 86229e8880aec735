//! The style of each reading, as the cells of a column spell it.

use super::Votes;
use crate::reading::date::{self, DateStyle, Order};
use crate::reading::number::{self, Negative, NumberStyle};
use crate::reading::{Choice, Reading};

impl Votes<'_> {
    pub(super) fn reading(&self, choice: Choice) -> Reading {
        match choice {
            Choice::Text => Reading::Text,
            Choice::DecimalPoint => Reading::Number(self.number_style(false)),
            Choice::DecimalComma => Reading::Number(self.number_style(true)),
            Choice::CrNegative => self.sided_reading(Negative::Credit),
            Choice::DrNegative => self.sided_reading(Negative::Debit),
            Choice::Dmy | Choice::Dmy1900s | Choice::Dmy2000s => {
                self.date_reading(Order::DayFirst, choice)
            }
            Choice::Mdy | Choice::Mdy1900s | Choice::Mdy2000s => {
                self.date_reading(Order::MonthFirst, choice)
            }
            Choice::Ymd => self.date_reading(Order::YearFirst, choice),
            Choice::Time => Reading::Time,
            Choice::Duration => Reading::Duration,
            Choice::Boolean => Reading::Bool,
        }
    }

    fn sided_reading(&self, negative: Negative) -> Reading {
        Reading::Number(NumberStyle {
            negative,
            ..self.number_style(self.numbers.second_wins())
        })
    }

    fn number_style(&self, decimal_comma: bool) -> NumberStyle {
        let way = usize::from(decimal_comma);
        // A few percentages among plain numbers are the odd ones. A few currency signs speak for
        // the column.
        let speaks = |(spelt, count): &&(number::Spelt, usize)| {
            spelt.unit() != "%" || count * 2 >= self.numbers.fitting()
        };
        let unit = self
            .units
            .iter()
            .filter(speaks)
            .max_by_key(|unit| unit.1)
            .map(|unit| &unit.0);
        NumberStyle {
            decimal_comma,
            thousands: self.thousands[way],
            places: self.places[way].unwrap_or(0),
            prefix: unit.map_or("", |unit| unit.prefix).to_owned(),
            suffix: unit.map_or("", |unit| unit.suffix).to_owned(),
            negative: self.negative.unwrap_or_default(),
        }
    }

    fn date_reading(&self, order: Order, choice: Choice) -> Reading {
        let example = self
            .date_example
            .and_then(|text| date::Spelt::scan_any(text, order));
        let years_ahead = choice.years_ahead().or(self.calendar.years_ahead());
        Reading::Date(DateStyle {
            order,
            language: self.calendar.language().to_owned(),
            years_ahead: years_ahead.unwrap_or(false),
            ..example
                .and_then(|example| example.style(order))
                .unwrap_or_default()
        })
    }

    /// The same dates in the later century, if the column does not tell which it means.
    pub(super) fn other_century(&self, choice: Choice) -> Option<Reading> {
        let is_open = choice
            .years_ahead()
            .or(self.calendar.years_ahead())
            .is_none();
        let order = choice.order().filter(|_| is_open)?;
        Some(self.date_reading(order, choice.with_century(true)))
    }
}
