//! Dates as people write them. A time is taken as written, whatever its zone, so a day is the same
//! day everywhere.

mod names;
mod spelt;

pub(super) use names::{Languages, MonthName};
pub(super) use spelt::Spelt;
pub use spelt::{has_zone, zone_offset};

use super::span;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Write};

/// Excel's built-in short date, which it shows in the reader's own order.
pub const SHORT_DATE: &str = "m/d/yy";
/// Among dates of eight digits, this stands for none.
pub const NO_DAY: &str = "00000000";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DateStyle {
    pub order: Order,
    /// Made of `yyyy`, `yy`, `mmmm`, `mmm`, `mm`, `m`, `dd` and `d`, as in Excel.
    pub pattern: String,
    /// What stands before the time of day, if the column shows one.
    pub time_mark: Option<char>,
    pub seconds: bool,
    /// The locale of its month names, such as `sv_SE`. Empty for English, or for none.
    pub language: String,
    /// The two-digit years from 30 to 69 are in the 2000s. Excel puts them in the 1900s.
    pub years_ahead: bool,
}

impl Default for DateStyle {
    fn default() -> Self {
        DateStyle {
            order: Order::YearFirst,
            pattern: "yyyy-mm-dd".into(),
            time_mark: None,
            seconds: false,
            language: String::new(),
            years_ahead: false,
        }
    }
}

/// The common case, `2025-03-04`.
#[inline]
pub(super) fn parse_iso_day(text: &str) -> Option<Date> {
    let [a, b, c, d, b'-', e, f, b'-', g, h] = *text.as_bytes() else {
        return None;
    };
    let digits = [a, b, c, d, e, f, g, h].map(|digit| i16::from(digit) - i16::from(b'0'));
    let [a, b, c, d, e, f, g, h] =
        Some(digits).filter(|digits| digits.iter().all(|digit| (0..10).contains(digit)))?;
    Date::new(
        a * 1000 + b * 100 + c * 10 + d,
        (e * 10 + f) as i8,
        (g * 10 + h) as i8,
    )
    .ok()
    .filter(|_| a > 0)
}

#[inline]
pub fn parse(text: &str, order: Order) -> Option<DateTime> {
    match parse_iso_day(text) {
        Some(day) => Some(day.into()),
        None => Spelt::scan_any(text, order)?.value(order),
    }
}

/// The first of the hundred years that two digits can stand for.
const fn first_short_year(years_ahead: bool) -> i16 {
    if years_ahead { 1970 } else { 1930 }
}

/// The year that two digits stand for.
pub(super) fn full_year(short: i16, years_ahead: bool) -> i16 {
    let first = first_short_year(years_ahead);
    first + (short - first).rem_euclid(100)
}

pub fn write_iso(moment: DateTime, out: &mut impl Write) -> fmt::Result {
    if moment.time() == Time::midnight() {
        write!(out, "{}", moment.date())
    } else {
        write!(out, "{moment}")
    }
}

impl DateStyle {
    #[inline]
    pub fn parse(&self, text: &str) -> Option<DateTime> {
        match parse_iso_day(text) {
            Some(day) => Some(day.into()),
            None => Spelt::scan_any(text, self.order)?.value_in(self),
        }
    }

    pub fn spell(&self, moment: DateTime, out: &mut String) {
        let letters: Vec<char> = self.pattern.chars().collect();
        let month = |is_short| names::spelling(&self.language, moment.month(), is_short);
        let fits_two_digits = full_year(moment.year() % 100, self.years_ahead) == moment.year();
        for run in letters.chunk_by(|a, b| a == b) {
            let width = run.len();
            let _ = match (run[0], width) {
                // Two digits would read back as another century outside these years.
                ('y', ..=2) if fits_two_digits => {
                    write!(out, "{:02}", moment.year() % 100)
                }
                ('y', _) => write!(out, "{:04}", moment.year()),
                ('m', 3) => out.write_str(month(true)),
                ('m', 4..) => out.write_str(month(false)),
                ('m', _) => write!(out, "{:0width$}", moment.month()),
                ('d', _) => write!(out, "{:0width$}", moment.day()),
                _ => run.iter().try_for_each(|mark| out.write_char(*mark)),
            };
        }
        let time = moment.time();
        if self.time_mark.is_some() || time != Time::midnight() {
            let clock = time.to_string();
            let whole = self.seconds || time.second() != 0 || time.subsec_nanosecond() != 0;
            out.push(self.time_mark.unwrap_or(' '));
            out.push_str(if whole { &clock } else { &clock[..5] });
        }
    }

    /// The Excel number format that shows dates in this style.
    pub fn format_code(&self, with_time: bool) -> String {
        let mut code = String::new();
        for letter in self.pattern.chars() {
            // Excel would swap an unescaped slash for the reader's own date mark.
            if !"ymd -".contains(letter) {
                code.push('\\');
            }
            code.push(letter);
        }
        if with_time || self.time_mark.is_some() {
            code.push_str(if self.seconds || self.time_mark.is_none() {
                " hh:mm:ss"
            } else {
                " hh:mm"
            });
        }
        code
    }
}

const EPOCH_1900: DateTime = date(1899, 12, 30).at(0, 0, 0, 0);
const EPOCH_1904: DateTime = date(1904, 1, 1).at(0, 0, 0, 0);

/// A spreadsheet's day count as a date. `None` for day 60, the 29 February 1900 that Excel believes
/// in.
pub fn from_serial(days: f64, since_1904: bool) -> Option<DateTime> {
    let (epoch, days) = match days {
        0.0..3e6 if since_1904 => (EPOCH_1904, days),
        1.0..60.0 => (EPOCH_1900, days + 1.0),
        61.0..3e6 => (EPOCH_1900, days),
        _ => return None,
    };
    epoch
        .checked_add(SignedDuration::from_millis(span::from_serial(days)))
        .ok()
}

/// `None` before 1900, which Excel cannot hold.
pub fn to_serial(moment: DateTime) -> Option<f64> {
    let days = span::to_serial(moment.duration_since(EPOCH_1900).as_millis() as i64);
    (days >= 2.0).then_some(if days < 61.0 { days - 1.0 } else { days })
}
