//! Dates as people write them. Nothing here knows a time zone, so a day is the same day everywhere.

use super::span;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Write};

/// Excel's built-in short date, which it shows in the reader's own order.
pub const SHORT_DATE: &str = "m/d/yy";

const ENGLISH: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// German, French, Spanish, Italian, Dutch and Portuguese, without accents. Three letters or more
/// of a name do.
const OTHER_NAMES: [&str; 12] = [
    "januar janvier enero gennaio januari janeiro",
    "februar fevrier febrero febbraio februari fevereiro",
    "marz mrz mars marzo maart mrt marco",
    "avril abril aprile",
    "mai mayo maggio mei maio",
    "juni juin junio giugno junho",
    "juli juillet julio luglio julho",
    "aout agosto augustus",
    "septembre septiembre settembre setembro",
    "oktober octobre octubre ottobre outubro",
    "novembre noviembre novembro",
    "dezember decembre diciembre dicembre dezembro",
];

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
}

impl Default for DateStyle {
    fn default() -> Self {
        DateStyle {
            order: Order::YearFirst,
            pattern: "yyyy-mm-dd".into(),
            time_mark: None,
            seconds: false,
        }
    }
}

#[derive(Clone, Copy)]
enum Field {
    Number { value: i16, digits: usize },
    Month { value: i16, letters: usize },
}

/// A date's three fields, before their order is known.
pub(super) struct Spelt<'a> {
    fields: [Field; 3],
    /// What follows each field.
    marks: [&'a str; 3],
    time: Option<(char, &'a str, i64)>,
}

fn month_named(word: &str) -> Option<i16> {
    let word = crate::text::sort_key(word);
    let names = |month: usize| OTHER_NAMES[month].split(' ').chain([ENGLISH[month]]);
    let starts = |name: &str| {
        name.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(&word))
    };
    let mut months = (0..12).filter(|month| word.len() >= 3 && names(*month).any(starts));
    months
        .next()
        .filter(|_| months.next().is_none())
        .map(|month| month as i16 + 1)
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

impl<'a> Spelt<'a> {
    pub fn scan(text: &'a str) -> Option<Spelt<'a>> {
        if !(6..=48).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
            return None;
        }
        let mut spelt = Spelt {
            fields: [Field::Number {
                value: 0,
                digits: 0,
            }; 3],
            marks: [""; 3],
            time: None,
        };
        let mut rest = without_weekday(text);
        for index in 0..3 {
            let (digits, after) = split_while(rest, |c| c.is_ascii_digit());
            if digits.is_empty() {
                let (word, after) = split_while(rest, char::is_alphabetic);
                // The cheap test comes first: most text fails it.
                after.starts_with([' ', '-', '/', '.', ',']).then_some(())?;
                spelt.fields[index] = Field::Month {
                    value: month_named(word)?,
                    letters: word.len(),
                };
                rest = after;
            } else {
                spelt.fields[index] = Field::Number {
                    value: digits.parse().ok()?,
                    digits: digits.len(),
                };
                rest = ["st", "nd", "rd", "th"]
                    .iter()
                    .find_map(|end| after.strip_prefix(end))
                    .unwrap_or(after);
            }
            let is_mark = |c| {
                if index < 2 {
                    " -/.,年月년월".contains(c)
                } else {
                    "日일".contains(c)
                }
            };
            (spelt.marks[index], rest) = split_while(rest, is_mark);
        }
        if let Some(mark) = rest.chars().next() {
            let clock = rest.strip_prefix(['T', ' ', ','])?.trim_start();
            let time = span::parse(clock).filter(|time| (0..span::DAY).contains(time))?;
            spelt.time = Some((if mark == 'T' { 'T' } else { ' ' }, clock, time));
        }
        Some(spelt)
    }

    /// Which fields are the year, month and day. A named month or a four-digit year overrides
    /// `order`.
    fn places(&self, order: Order) -> Option<[usize; 3]> {
        use Field::{Month, Number};
        let short_and_dotted = |digits| self.marks[0] == "." && digits < 2;
        match (self.fields, order) {
            (
                [
                    Number { digits: 4, .. },
                    Month { .. },
                    Number { digits: ..=2, .. },
                ],
                _,
            ) => Some([0, 1, 2]),
            (
                [
                    Number { digits: ..=2, .. },
                    Month { .. },
                    Number { digits: 2 | 4, .. },
                ],
                _,
            ) => Some([2, 1, 0]),
            (
                [
                    Month { .. },
                    Number { digits: ..=2, .. },
                    Number { digits: 2 | 4, .. },
                ],
                _,
            ) => Some([2, 0, 1]),
            _ if self.marks[0] == " "
                || (self.marks[0] != self.marks[1] && self.marks[0].is_ascii()) =>
            {
                None
            }
            (
                [
                    Number { digits: 4, .. },
                    Number { digits: ..=2, .. },
                    Number { digits: ..=2, .. },
                ],
                _,
            ) => Some([0, 1, 2]),
            // 1.2.10 is a version or a section.
            (
                [
                    Number { digits: first, .. },
                    Number { digits: second, .. },
                    Number { digits: 2, .. },
                ],
                _,
            ) if short_and_dotted(first.min(second)) => None,
            (
                [
                    Number { digits: ..=2, .. },
                    Number { digits: ..=2, .. },
                    Number {
                        digits: last @ (2 | 4),
                        ..
                    },
                ],
                _,
            ) => match order {
                Order::DayFirst => Some([2, 1, 0]),
                Order::MonthFirst => Some([2, 0, 1]),
                Order::YearFirst => (last == 2).then_some([0, 1, 2]),
            },
            _ => None,
        }
    }

    pub fn value(&self, order: Order) -> Option<DateTime> {
        let [year, month, day] = self.places(order)?.map(|place| self.fields[place]);
        let number = |(Field::Number { value, .. } | Field::Month { value, .. })| value;
        let year = match year {
            // Excel's rule for two digits.
            Field::Number {
                value,
                digits: ..=2,
            } => value + if value < 30 { 2000 } else { 1900 },
            year => Some(number(year)).filter(|year| *year >= 1000)?,
        };
        let midnight = Date::new(year, number(month) as i8, number(day) as i8)
            .ok()?
            .at(0, 0, 0, 0);
        midnight
            .checked_add(SignedDuration::from_millis(
                self.time.map_or(0, |time| time.2),
            ))
            .ok()
    }

    /// Whether the text settles the order of its own fields.
    pub fn is_explicit(&self) -> bool {
        self.places(Order::DayFirst) == self.places(Order::MonthFirst)
    }

    pub fn style(&self, order: Order) -> Option<DateStyle> {
        let places = self.places(order)?;
        let padded = self
            .fields
            .iter()
            .all(|field| !matches!(field, Field::Number { digits: 1, .. }));
        let mut pattern = String::new();
        for (index, field) in self.fields.iter().enumerate() {
            let (letter, count) = match field {
                Field::Number { digits, .. } if index == places[0] => ('y', *digits.max(&2)),
                Field::Number { .. } => (
                    if index == places[1] { 'm' } else { 'd' },
                    1 + usize::from(padded),
                ),
                Field::Month { letters, .. } => ('m', *letters.min(&4)),
            };
            pattern.extend(std::iter::repeat_n(letter, count));
            pattern.push_str(self.marks[index]);
        }
        let seconds = self
            .time
            .is_some_and(|time| time.1.matches(':').count() > 1);
        Some(DateStyle {
            order,
            pattern,
            time_mark: self.time.map(|time| time.0),
            seconds,
        })
    }
}

fn without_weekday(text: &str) -> &str {
    const DAYS: [&str; 7] = [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
    ];
    let (word, rest) = split_while(text, |c| c.is_ascii_alphabetic());
    let starts = |day: &&str| {
        day.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    if word.len() >= 3 && DAYS.iter().any(starts) {
        rest.trim_start_matches([',', ' '])
    } else {
        text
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
    parse_iso_day(text)
        .map(DateTime::from)
        .or_else(|| match text.as_bytes() {
            // Eight digits are a date only where the user says that the column holds dates.
            digits if digits.len() == 8 && digits.iter().all(u8::is_ascii_digit) => {
                let (first, second) = if order == Order::YearFirst {
                    (4, 6)
                } else {
                    (2, 4)
                };
                Spelt::scan(&format!(
                    "{}-{}-{}",
                    &text[..first],
                    &text[first..second],
                    &text[second..]
                ))?
                .value(order)
            }
            _ => Spelt::scan(text)?.value(order),
        })
}

pub fn write_iso(moment: DateTime, out: &mut impl Write) -> fmt::Result {
    if moment.time() == Time::midnight() {
        write!(out, "{}", moment.date())
    } else {
        write!(out, "{moment}")
    }
}

impl DateStyle {
    pub fn spell(&self, moment: DateTime, out: &mut String) {
        let letters: Vec<char> = self.pattern.chars().collect();
        let month = ENGLISH[moment.month() as usize - 1];
        for run in letters.chunk_by(|a, b| a == b) {
            let width = run.len();
            let _ = match (run[0], width) {
                // Two digits would read back as another century outside these years.
                ('y', ..=2) if (1930..2030).contains(&moment.year()) => {
                    write!(out, "{:02}", moment.year() % 100)
                }
                ('y', _) => write!(out, "{:04}", moment.year()),
                ('m', 3) => out.write_str(&month[..3]),
                ('m', 4..) => out.write_str(month),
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
