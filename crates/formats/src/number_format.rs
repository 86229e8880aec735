//! What a workbook's number format says about the number under it.

use ssfmt::ast::{DatePart, FormatPart};
use std::fmt::Write;
use table::reading::{date, number, span};
use table::{Cell, Kind, Value};

#[derive(Clone, Debug, Default)]
pub struct NumberFormat {
    /// `None` for General.
    pub code: Option<String>,
    meaning: Meaning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Meaning {
    #[default]
    Number,
    /// A code such as a postcode, whose leading zeros are part of it.
    Padded(usize),
    Date,
    Time,
    Duration,
}

pub static GENERAL: NumberFormat = NumberFormat {
    code: None,
    meaning: Meaning::Number,
};

impl NumberFormat {
    pub fn built_in(id: u32) -> Self {
        // These ids stand for dates and times whose spelling depends on an Asian edition of Excel.
        Self::parse(match id {
            27..=31 | 36 | 50..=54 | 57 | 58 | 71..=74 | 81 => "yyyy-mm-dd",
            32..=35 | 55 | 56 | 75..=78 => "h:mm:ss",
            _ => ssfmt::format_code_from_id(id).unwrap_or("General"),
        })
    }

    pub fn parse(code: &str) -> Self {
        if code.is_empty() || code.eq_ignore_ascii_case("general") || code == "@" {
            return Self::default();
        }
        let parsed = ssfmt::NumberFormat::parse(code).ok();
        let parts = parsed
            .as_ref()
            .and_then(|format| format.sections().first())
            .map_or(&[][..], |section| &section.parts);
        let is_clock = |part: &DatePart| {
            use DatePart::*;
            matches!(
                part,
                Hour | Hour2 | Minute | Minute2 | Second | Second2 | SubSecond(_)
            )
        };
        let meaning = if parts
            .iter()
            .any(|part| matches!(part, FormatPart::Elapsed(_)))
        {
            Meaning::Duration
        } else if parts
            .iter()
            .any(|part| matches!(part, FormatPart::DatePart(part) if !is_clock(part)))
        {
            Meaning::Date
        } else if parts.iter().any(FormatPart::is_date_part) {
            Meaning::Time
        } else if code.len() > 1 && code.bytes().all(|byte| byte == b'0') {
            Meaning::Padded(code.len())
        } else {
            Meaning::Number
        };
        NumberFormat {
            code: Some(code.to_owned()),
            meaning,
        }
    }

    /// Whether a number under it still looks like itself: not a date, a percentage or a padded
    /// code.
    pub fn is_plain_number(&self) -> bool {
        self.meaning == Meaning::Number
            && !self.code.as_ref().is_some_and(|code| code.contains('%'))
    }

    /// What Google Sheets calls this kind of format.
    pub fn sheets_type(&self) -> &'static str {
        match self.meaning {
            Meaning::Date => "DATE",
            Meaning::Time | Meaning::Duration => "TIME",
            Meaning::Number | Meaning::Padded(_) => "NUMBER",
        }
    }

    /// A stored number as a cell, whose text may be put together in `out`. What is no number stays
    /// text.
    #[inline]
    pub fn cell<'a>(&self, stored: &'a str, since_1904: bool, out: &'a mut String) -> Cell<'a> {
        if self.meaning == Meaning::Number && number::is_shortest(stored) {
            return Cell::of(Kind::Number, stored);
        }
        match stored
            .trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
        {
            Some(number) => Cell::of(self.write(number, since_1904, out), out),
            None => Cell::of(Kind::Text, stored),
        }
    }

    pub fn write(&self, number: f64, since_1904: bool, out: &mut String) -> Kind {
        let time_only =
            (0.0..1.0).contains(&number) && !(since_1904 && self.meaning == Meaning::Date);
        let (kind, value) = match self.meaning {
            Meaning::Duration if number.abs() < 4e6 => {
                (Kind::Span, Some(Value::Span(span::from_serial(number))))
            }
            Meaning::Time | Meaning::Date if time_only => {
                (Kind::Span, Some(Value::Span(span::from_serial(number))))
            }
            // Hours that ran past midnight under a clock format are a duration, not a day in
            // January 1900.
            Meaning::Time if number.abs() < 366.0 => {
                (Kind::Span, Some(Value::Span(span::from_serial(number))))
            }
            Meaning::Time | Meaning::Date => (
                Kind::Date,
                date::from_serial(number, since_1904).map(Value::Date),
            ),
            _ => (Kind::Number, None),
        };
        let _ = match (value, self.meaning) {
            (Some(value), _) => write!(out, "{value}"),
            (_, Meaning::Padded(width)) if number >= 0.0 && number.fract() == 0.0 => {
                write!(out, "{number:0width$}")
            }
            _ if number == 0.0 => write!(out, "0"),
            _ if (1e-9..1e21).contains(&number.abs()) => write!(out, "{number}"),
            _ => write!(out, "{number:e}"),
        };
        if value.is_some() { kind } else { Kind::Number }
    }
}
