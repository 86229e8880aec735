//! A date's text, taken apart before the order of its fields is known.

use super::names::{MonthName, is_weekday, month_named};
use super::{DateStyle, Order, full_year};
use crate::reading::span;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

/// As in `3 de mayo de 2024`.
const LINKING_WORDS: [&str; 5] = ["de ", "del ", "of ", "d’", "d'"];
/// Abbreviations of "year".
const YEAR_ENDINGS: [&str; 5] = [" г.", " г", " р.", " r.", " r"];

#[derive(Clone, Copy)]
enum Field {
    Number {
        value: i16,
        digits: usize,
    },
    Month {
        name: &'static MonthName,
        letters: usize,
    },
}

pub struct Spelt<'a> {
    fields: [Field; 3],
    /// What follows each field.
    marks: [&'a str; 3],
    time: Option<(char, &'a str, i64)>,
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()))
}

/// A time of day without `Z`, `+01:00`, `GMT-5` or `PST`.
fn without_zone(clock: &str) -> &str {
    let before_offset = match clock.rsplit_once(['+', '-']) {
        Some((start, offset)) if offset.bytes().all(|b| b.is_ascii_digit() || b == b':') => start,
        _ => clock,
    };
    let before_offset = before_offset.trim_end();
    let start = before_offset.trim_end_matches(|c: char| c.is_ascii_uppercase());
    match &before_offset[start.len()..] {
        "AM" | "PM" => before_offset,
        name if name.len() <= 5 => start.trim_end(),
        _ => before_offset,
    }
}

/// Whether the text of a date names a time zone, which its value does not hold.
pub fn has_zone(text: &str) -> bool {
    let time = || Spelt::scan(text.trim())?.time;
    text.contains(':') && time().is_some_and(|(_, clock, _)| without_zone(clock) != clock)
}

/// How far ahead of UTC a date's time is, if it ends in `+01:00`, `-0500` or the like.
pub fn zone_offset(text: &str) -> Option<SignedDuration> {
    let text = text.trim();
    let (start, offset) = text.rsplit_once(['+', '-'])?;
    let offset = start.contains(':').then_some(offset)?;
    let (hours, minutes) = match offset.split_once(':') {
        Some(parts) => parts,
        None if offset.len() == 4 => offset.split_at_checked(2)?,
        None => (offset, "0"),
    };
    let [hours, minutes] = [hours, minutes].map(|part| part.parse::<u8>().ok().map(i64::from));
    let sign = if text[start.len()..].starts_with('-') {
        -1
    } else {
        1
    };
    Some(SignedDuration::from_mins(sign * (hours? * 60 + minutes?)))
}

impl<'a> Spelt<'a> {
    /// `scan`, for a column that is known to hold dates. There, eight digits are one too.
    pub fn scan_any(text: &'a str, order: Order) -> Option<Spelt<'a>> {
        if text.len() != 8 || !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Spelt::scan(text);
        }
        let ranges = match order {
            Order::YearFirst => [0..4, 4..6, 6..8],
            Order::DayFirst | Order::MonthFirst => [0..2, 2..4, 4..8],
        };
        Some(Spelt {
            fields: ranges.map(|range| Field::Number {
                digits: range.len(),
                value: text[range].parse().unwrap_or(0),
            }),
            marks: [""; 3],
            time: None,
        })
    }

    pub fn scan(text: &'a str) -> Option<Spelt<'a>> {
        if !(6..=64).contains(&text.len()) || text.bytes().filter(u8::is_ascii_digit).count() < 3 {
            return None;
        }
        // `mar` is a month and a weekday, so the text is tried whole first.
        Spelt::scan_fields(text).or_else(|| {
            let (word, rest) = split_while(text, char::is_alphabetic);
            let after = rest.trim_start_matches([',', ' ', '.']);
            let is_apart = !word.is_empty() && after.len() < rest.len();
            is_apart.then_some(())?;
            Spelt::scan_fields(after).filter(|_| is_weekday(word))
        })
    }

    fn scan_fields(text: &'a str) -> Option<Spelt<'a>> {
        let mut pieces = [""; 3];
        let mut marks = [""; 3];
        let mut rest = text;
        for index in 0..3 {
            (pieces[index], rest) = split_field(rest)?;
            let is_mark = |c| match index {
                0 | 1 => " -/.,年月년월".contains(c),
                _ => ".日일".contains(c),
            };
            (marks[index], rest) = split_while(rest, is_mark);
            let linked = LINKING_WORDS
                .iter()
                .find_map(|word| rest.strip_prefix(word));
            rest = linked.filter(|_| index < 2).unwrap_or(rest);
        }
        let mut time = None;
        if let Some(mark) = rest.chars().next()
            && !YEAR_ENDINGS.contains(&rest)
        {
            let clock = rest.strip_prefix(['T', ' ', ','])?.trim_start();
            let since_midnight = span::parse(clock).or_else(|| span::parse(without_zone(clock)));
            let since_midnight = since_midnight.filter(|time| (0..span::DAY).contains(time))?;
            time = Some((if mark == 'T' { 'T' } else { ' ' }, clock, since_midnight));
        }
        // Names are looked up last, since most text has failed by now.
        Some(Spelt {
            fields: [field(pieces[0])?, field(pieces[1])?, field(pieces[2])?],
            marks,
            time,
        })
    }

    /// Which fields are the year, month and day. A named month or a four-digit year overrides
    /// `order`.
    fn places(&self, order: Order) -> Option<[usize; 3]> {
        const NAME: usize = 0;
        let digits = self.fields.map(|field| match field {
            Field::Number { digits, .. } => digits,
            Field::Month { .. } => NAME,
        });
        let [mark, next_mark, _] = self.marks;
        match digits {
            [4, NAME, 1 | 2] => Some([0, 1, 2]),
            [1 | 2, NAME, 2 | 4] => Some([2, 1, 0]),
            [NAME, 1 | 2, 2 | 4] => Some([2, 0, 1]),
            _ if mark == " " || (mark != next_mark && mark.is_ascii()) => None,
            [4, 1 | 2, 1 | 2] => Some([0, 1, 2]),
            // 1.2.10 is a version or a section.
            [1, _, 2] | [_, 1, 2] if mark == "." => None,
            [1 | 2, 1 | 2, last @ (2 | 4)] => match order {
                Order::DayFirst => Some([2, 1, 0]),
                Order::MonthFirst => Some([2, 0, 1]),
                Order::YearFirst => (last == 2).then_some([0, 1, 2]),
            },
            _ => None,
        }
    }

    /// With nothing known of its column but the order.
    pub fn value(&self, order: Order) -> Option<DateTime> {
        self.moment(order, "", false)
    }

    pub fn value_in(&self, style: &DateStyle) -> Option<DateTime> {
        self.moment(style.order, &style.language, style.years_ahead)
    }

    fn moment(&self, order: Order, language: &str, years_ahead: bool) -> Option<DateTime> {
        let [year, month, day] = self.places(order)?.map(|place| self.fields[place]);
        let small = |field| match field {
            Field::Number { value, .. } => i8::try_from(value).ok(),
            Field::Month { name, .. } => name.month(language),
        };
        let year = match year {
            Field::Number { value, digits: 2 } => full_year(value, years_ahead),
            Field::Number { value, .. } if value >= 1000 => value,
            _ => return None,
        };
        let midnight = DateTime::from(Date::new(year, small(month)?, small(day)?).ok()?);
        let since_midnight = self.time.map_or(0, |time| time.2);
        midnight
            .checked_add(SignedDuration::from_millis(since_midnight))
            .ok()
    }

    /// Its year as written, if that is not first and in two digits.
    pub fn written_year(&self) -> Option<i16> {
        match self.fields[self.places(Order::DayFirst)?[0]] {
            Field::Number { value, .. } => Some(value),
            Field::Month { .. } => None,
        }
    }

    pub fn month_name(&self) -> Option<&'static MonthName> {
        self.fields.iter().find_map(|field| match field {
            Field::Month { name, .. } => Some(*name),
            Field::Number { .. } => None,
        })
    }

    /// Whether the text settles the order of its own fields.
    pub fn is_explicit(&self) -> bool {
        self.places(Order::DayFirst) == self.places(Order::MonthFirst)
    }

    pub fn style(&self, order: Order) -> Option<DateStyle> {
        let places = self.places(order)?;
        let is_unpadded = |field: &Field| matches!(field, Field::Number { digits: 1, .. });
        let width = if self.fields.iter().any(is_unpadded) {
            1
        } else {
            2
        };
        let mut pattern = String::new();
        for (index, field) in self.fields.iter().enumerate() {
            let (letter, count) = match field {
                Field::Number { digits, .. } if index == places[0] => ('y', *digits.max(&2)),
                Field::Number { .. } if index == places[1] => ('m', width),
                Field::Number { .. } => ('d', width),
                Field::Month { letters, .. } => ('m', *letters.clamp(&3, &4)),
            };
            pattern.extend(std::iter::repeat_n(letter, count));
            pattern.push_str(self.marks[index]);
        }
        let has_seconds = |clock: &str| without_zone(clock).matches(':').count() > 1;
        Some(DateStyle {
            order,
            pattern,
            time_mark: self.time.map(|time| time.0),
            seconds: self.time.is_some_and(|time| has_seconds(time.1)),
            ..DateStyle::default()
        })
    }
}

/// The digits or the word that the text starts with, and the rest.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let (digits, after) = split_while(text, |c| c.is_ascii_digit());
    if digits.is_empty() {
        return Some(split_while(text, char::is_alphabetic)).filter(|(word, _)| word.len() > 1);
    }
    let ordinal = ["st", "nd", "rd", "th", "er", "º"]
        .iter()
        .find_map(|end| after.strip_prefix(end));
    Some((digits, ordinal.unwrap_or(after)))
}

fn field(piece: &str) -> Option<Field> {
    Some(if piece.starts_with(|c: char| c.is_ascii_digit()) {
        Field::Number {
            value: piece.parse().ok()?,
            digits: piece.len(),
        }
    } else {
        Field::Month {
            name: month_named(piece)?,
            letters: piece.chars().count(),
        }
    })
}
