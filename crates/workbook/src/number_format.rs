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
    /// For a number whose format is part of what it says.
    parsed: Option<ssfmt::NumberFormat>,
    /// Excel takes whatever is typed under it for text.
    pub is_text: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Meaning {
    #[default]
    Number,
    /// A code such as a postcode, whose leading zeros are part of it.
    Padded(usize),
    /// A code with marks among its digits, such as the sort code `04-00-04`.
    Code,
    /// An amount whose side, `Dr` or `Cr`, is in its format alone.
    Sided(&'static str),
    Date,
    Time,
    Duration,
}

pub static GENERAL: NumberFormat = NumberFormat {
    code: None,
    meaning: Meaning::Number,
    parsed: None,
    is_text: false,
};

/// Whether the format only fills a code up with zeros.
pub fn is_padding(code: &str) -> bool {
    code.len() > 1 && code.bytes().all(|byte| byte == b'0')
}

/// The first section of a format, with a space for each letter of its text and without what stands
/// in square brackets. Marks that are escaped or quoted become hyphens.
fn skeleton(code: &str) -> String {
    let mut skeleton = String::new();
    let mut letters = code.chars();
    let mark = |c: char| if "-./()".contains(c) { '-' } else { ' ' };
    while let Some(letter) = letters.next() {
        match letter {
            ';' => break,
            '[' => _ = letters.find(|c| *c == ']'),
            '"' => skeleton.extend(letters.by_ref().take_while(|c| *c != '"').map(mark)),
            '\\' => skeleton.extend(letters.next().map(mark)),
            '_' | '*' => _ = letters.next(),
            other => skeleton.push(other),
        }
    }
    skeleton
}

/// How many decimals a format always shows of the number as it is stored.
pub fn least_places(code: &str) -> u32 {
    let skeleton = skeleton(code);
    let Some((_, fraction)) = skeleton.split_once('.') else {
        return 0;
    };
    let is_scaled = skeleton.contains(['%', 'E', 'e']) || fraction.contains(',');
    let zeros = fraction.bytes().take_while(|byte| *byte == b'0').count();
    if is_scaled { 0 } else { zeros.min(15) as u32 }
}

pub fn is_code(code: &str) -> bool {
    let skeleton = skeleton(code);
    let is_digit = |c: char| c == '0' || c == '#';
    let digits = skeleton.trim_matches(|c| !is_digit(c));
    let is_padded = digits.starts_with("00");
    let has_prefix =
        !skeleton.starts_with(is_digit) && table::reading::number::units_in_format(code).is_empty();
    !skeleton.contains(['.', ',', '%', '?', 'E', 'e'])
        && (digits.contains('-') || (is_padded && (digits.contains(' ') || has_prefix)))
}

/// A format with a section for each sign leaves the side in the number itself.
fn side_in(code: &str) -> Option<&'static str> {
    let text = code.replace(['"', '\\'], "").to_lowercase();
    let has = |side: &str| {
        text.split(|c: char| !c.is_alphabetic())
            .any(|word| word == side)
    };
    match (has("dr"), has("cr")) {
        _ if code.contains(';') || !code.contains('0') => None,
        (true, false) => Some("Dr"),
        (false, true) => Some("Cr"),
        _ => None,
    }
}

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
            return NumberFormat {
                is_text: code == "@",
                ..Self::default()
            };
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
        let meaning = if let Some(side) = side_in(code) {
            Meaning::Sided(side)
        } else if parts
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
        } else if is_padding(code) {
            Meaning::Padded(code.len())
        } else if is_code(code) {
            Meaning::Code
        } else {
            Meaning::Number
        };
        NumberFormat {
            code: Some(code.to_owned()),
            meaning,
            is_text: false,
            parsed: parsed.filter(|_| meaning == Meaning::Code),
        }
    }

    /// Whether a number under it still looks like itself: not a date, a percentage or a padded
    /// code.
    pub fn is_plain_number(&self) -> bool {
        self.meaning == Meaning::Number
            && !self.is_text
            && !self.code.as_ref().is_some_and(|code| code.contains('%'))
    }

    /// What Google Sheets calls this kind of format.
    pub fn sheets_type(&self) -> &'static str {
        match self.meaning {
            Meaning::Date => "DATE",
            Meaning::Time | Meaning::Duration => "TIME",
            Meaning::Number | Meaning::Padded(_) | Meaning::Code | Meaning::Sided(_) => "NUMBER",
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

    /// Writes a number that says more than its digits, as the sheet shows it.
    fn write_with_format(&self, number: f64, out: &mut String) -> Option<Kind> {
        if let Meaning::Sided(side) = self.meaning {
            let places = least_places(self.code.as_deref()?);
            let mut amount = number::parse_stored(&number.to_string())?.normalize();
            amount.rescale(amount.scale().max(places));
            return write!(out, "{amount} {side}").ok().map(|()| Kind::Written);
        }
        let is_whole = number.fract() == 0.0 && (0.0..1e15).contains(&number);
        let format = self.parsed.as_ref().filter(|_| is_whole)?;
        out.push_str(format.try_format(number, &Default::default()).ok()?.trim());
        Some(Kind::Text)
    }

    pub fn write(&self, number: f64, since_1904: bool, out: &mut String) -> Kind {
        if let Some(kind) = self.write_with_format(number, out) {
            return kind;
        }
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
