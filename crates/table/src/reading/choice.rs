//! A reading as a user picks it.

use super::date::Order;
use serde::{Deserialize, Serialize};

/// The rest of the style comes from the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Choice {
    Text,
    DecimalPoint,
    DecimalComma,
    CrNegative,
    DrNegative,
    Dmy,
    Mdy,
    Ymd,
    Dmy1900s,
    Dmy2000s,
    Mdy1900s,
    Mdy2000s,
    Time,
    Duration,
    Boolean,
}

impl Choice {
    #[rustfmt::skip]
    pub const ALL: [(Choice, &str, &str); 15] = [
        (Choice::Text, "text", "Text"),
        (Choice::DecimalPoint, "decimal-point", "Numbers like 1,234.56"),
        (Choice::DecimalComma, "decimal-comma", "Numbers like 1.234,56"),
        (Choice::CrNegative, "cr-negative", "Amounts with Cr negative"),
        (Choice::DrNegative, "dr-negative", "Amounts with Dr negative"),
        (Choice::Dmy, "dmy", "Dates, day first"),
        (Choice::Mdy, "mdy", "Dates, month first"),
        (Choice::Ymd, "ymd", "Dates, year first"),
        (Choice::Dmy1900s, "dmy-1900s", "Dates, day first, 45 as 1945"),
        (Choice::Dmy2000s, "dmy-2000s", "Dates, day first, 45 as 2045"),
        (Choice::Mdy1900s, "mdy-1900s", "Dates, month first, 45 as 1945"),
        (Choice::Mdy2000s, "mdy-2000s", "Dates, month first, 45 as 2045"),
        (Choice::Time, "time", "Times of day"),
        (Choice::Duration, "duration", "Durations"),
        (Choice::Boolean, "boolean", "True or false"),
    ];

    /// The order of the fields, for a reading of dates.
    pub fn order(self) -> Option<Order> {
        match self {
            Choice::Dmy | Choice::Dmy1900s | Choice::Dmy2000s => Some(Order::DayFirst),
            Choice::Mdy | Choice::Mdy1900s | Choice::Mdy2000s => Some(Order::MonthFirst),
            Choice::Ymd => Some(Order::YearFirst),
            _ => None,
        }
    }

    /// Where it names a century, whether that is the later one.
    pub fn years_ahead(self) -> Option<bool> {
        match self {
            Choice::Dmy1900s | Choice::Mdy1900s => Some(false),
            Choice::Dmy2000s | Choice::Mdy2000s => Some(true),
            _ => None,
        }
    }

    /// The same order of dates, with the century named.
    pub fn with_century(self, years_ahead: bool) -> Choice {
        match (self.order(), years_ahead) {
            (Some(Order::MonthFirst), false) => Choice::Mdy1900s,
            (Some(Order::MonthFirst), true) => Choice::Mdy2000s,
            (_, false) => Choice::Dmy1900s,
            (_, true) => Choice::Dmy2000s,
        }
    }

    /// As part of a sentence.
    pub fn in_words(self) -> String {
        let (first, rest) = self.label().split_at(1);
        first.to_lowercase() + rest
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn label(self) -> &'static str {
        Self::ALL[self as usize].2
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "“{0}” is not a reading. Use one of: {names}.",
    names = Choice::ALL.map(|choice| choice.1).join(", ")
)]
pub struct UnknownReading(String);

impl std::str::FromStr for Choice {
    type Err = UnknownReading;

    fn from_str(name: &str) -> Result<Self, UnknownReading> {
        let found = Choice::ALL
            .iter()
            .find(|choice| choice.1.eq_ignore_ascii_case(name.trim()));
        found
            .map(|choice| choice.0)
            .ok_or_else(|| UnknownReading(name.to_owned()))
    }
}

impl TryFrom<String> for Choice {
    type Error = UnknownReading;

    fn try_from(name: String) -> Result<Self, UnknownReading> {
        name.parse()
    }
}

impl From<Choice> for &str {
    fn from(choice: Choice) -> Self {
        choice.name()
    }
}
