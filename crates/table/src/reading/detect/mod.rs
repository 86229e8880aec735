//! Choosing one reading for a column, from every one of its cells.

mod styles;

use super::calendar::Calendar;
use super::date::{self, Order};
use super::number::{self, Negative};
use super::{Choice, Reading, parse_bool, span};
use crate::{Cell, Cells, Kind, Rows, Tag, text};

/// These say that a value is absent. They stay in the column, flagged, and do not count against a
/// reading.
const PLACEHOLDERS: [&str; 14] = [
    "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "null", "none", "nan", "tbd", "tbc",
];

pub fn is_placeholder(text: &str) -> bool {
    text.len() < 12
        && PLACEHOLDERS
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text::trim(text)))
}

pub(crate) struct Detected {
    pub reading: Reading,
    pub alternative: Option<Reading>,
    pub usual_tag: Option<Tag>,
    /// Every cell is known to fit, which saves counting those that do not.
    pub all_fit: bool,
}

/// What one cell looks like on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Blank,
    Number,
    Date,
    Span,
    Bool,
    Text,
}

pub fn class_of(cell: Cell) -> Class {
    if cell.is_blank() {
        return Class::Blank;
    }
    let mut votes = Votes::default();
    votes.add(cell, 1);
    match votes.leader() {
        (_, 0) => Class::Text,
        (class, _) => class,
    }
}

/// Two ways to read the same cells: decimal point or comma, day or month first.
#[derive(Default)]
struct Contest {
    /// Cells that fit just the first way, and just the second.
    only: [usize; 2],
    /// Cells that mean the same either way.
    agreed: usize,
    /// Cells that fit both ways and differ.
    disputed: usize,
}

impl Contest {
    fn add(&mut self, fits: [bool; 2], same: bool, count: usize) -> bool {
        match fits {
            [true, true] if same => self.agreed += count,
            [true, true] => self.disputed += count,
            [true, false] => self.only[0] += count,
            [false, true] => self.only[1] += count,
            [false, false] => return false,
        }
        true
    }

    fn second_wins(&self) -> bool {
        self.only[1] > self.only[0]
    }

    fn fitting(&self) -> usize {
        self.agreed + self.disputed + self.only[0].max(self.only[1])
    }

    /// There is no evidence, or evidence for both.
    fn is_open(&self) -> bool {
        self.disputed > 0 && (self.only[0] == 0) == (self.only[1] == 0)
    }
}

#[derive(Default)]
struct Votes<'a> {
    numbers: Contest,
    /// The fewest decimals, and a thousands mark, under a decimal point and under a decimal comma.
    places: [Option<u32>; 2],
    thousands: [Option<char>; 2],
    units: Vec<(number::Spelt<'a>, usize)>,
    negative: Option<Negative>,
    /// Some cell would lose a digit, a leading zero or a phone number's plus as a number.
    lossy: bool,
    dates: Contest,
    /// The shortest date, since only `3/4/2025` shows whether days are padded.
    date_example: Option<&'a str>,
    calendar: Calendar,
    /// What the user says that the column holds.
    chosen: Option<Choice>,
    spans: usize,
    beyond_a_day: bool,
    bools: usize,
    misfits: usize,
    filled: usize,
    placeholders: usize,
    typed: Vec<(Tag, usize)>,
}

impl<'a> Votes<'a> {
    #[inline]
    fn add(&mut self, cell: Cell<'a>, count: usize) {
        let text = text::trim(cell.text);
        if text.is_empty() {
            return;
        }
        let fits = if self.chosen.is_some() && self.add_as_chosen(text, count) {
            true
        } else if cell.tag.is_typed() {
            self.add_typed(cell, count)
        } else {
            self.add_plain_number(text, count)
                || self.add_iso_day(text, count)
                || self.add_other(text, count)
        };
        if fits {
            self.filled += count;
        } else if cell.tag.kind() != Kind::Error && !is_placeholder(text) {
            self.filled += count;
            self.misfits += count;
        } else {
            self.placeholders += count;
        }
    }

    /// Takes the spellings that have a meaning only once the user has given it.
    fn add_as_chosen(&mut self, text: &'a str, count: usize) -> bool {
        if matches!(self.chosen, Some(Choice::CrNegative | Choice::DrNegative)) {
            return number::split_side(text)
                .is_some_and(|(amount, _)| self.add_number(amount, count));
        }
        let is_compact = self.chosen.and_then(Choice::order).is_some()
            && text.len() == 8
            && text.bytes().all(|byte| byte.is_ascii_digit());
        if is_compact {
            self.date_example = Some(text);
        }
        is_compact
    }

    fn add_typed(&mut self, cell: Cell, count: usize) -> bool {
        let tag = cell.tag.with_formula(false);
        match self.typed.iter_mut().find(|(seen, _)| *seen == tag) {
            Some((_, total)) => *total += count,
            None => self.typed.push((tag, count)),
        }
        match tag.kind() {
            Kind::Number => {
                self.lossy |= has_leading_zero(cell.text)
                    || (cell.text.len() > 15 && !cell.text.contains(['.', 'e', 'E']));
                self.numbers.agreed += count;
            }
            Kind::Date => self.dates.agreed += count,
            Kind::Span => return self.add_span(cell.text, count),
            Kind::Bool => self.bools += count,
            _ => return false,
        }
        true
    }

    #[inline]
    fn add_plain_number(&mut self, text: &str, count: usize) -> bool {
        // With three decimals the point could be a thousands mark, which the full scan weighs.
        let Some((_, places)) = number::scan_plain(text, b'.').filter(|plain| plain.1 != 3) else {
            return false;
        };
        self.lossy |= has_leading_zero(text);
        self.note_places(0, places);
        if places == 0 {
            self.note_places(1, 0);
        }
        self.numbers.add([true, places == 0], true, count)
    }

    #[inline]
    fn note_places(&mut self, way: usize, places: u32) {
        self.places[way] = Some(self.places[way].map_or(places, |fewest| fewest.min(places)));
    }

    #[inline]
    fn add_iso_day(&mut self, text: &str, count: usize) -> bool {
        date::parse_iso_day(text).is_some() && self.dates.add([true, true], true, count)
    }

    fn add_other(&mut self, text: &'a str, count: usize) -> bool {
        if parse_bool(text).is_some() {
            self.bools += count;
            return true;
        }
        // Addresses, names and codes such as `A1234` are most text, and need none of the scans.
        let is_code = matches!(
            text.as_bytes(),
            [b'A'..=b'Z' | b'a'..=b'z', b'0'..=b'9', ..]
        );
        if text.len() > 64
            || is_code
            || text.contains('@')
            || !text.bytes().any(|byte| byte.is_ascii_digit())
        {
            return false;
        }
        self.add_number(text, count) || self.add_date(text, count) || self.add_span(text, count)
    }

    fn add_number(&mut self, text: &'a str, count: usize) -> bool {
        let Some(spelt) = number::Spelt::scan(text) else {
            return false;
        };
        let ways = [spelt.digits(false), spelt.digits(true)];
        self.lossy |= spelt.body.len() > 28 && spelt.body.bytes().all(|byte| byte.is_ascii_digit());
        let Some(either) = ways.iter().flatten().next() else {
            return false;
        };
        let whole = ways.iter().flatten().all(|digits| digits.places == 0);
        let phone = spelt.plus && whole && either.mantissa >= 1_000_000;
        self.lossy |= phone || has_leading_zero(spelt.body) || !survives_as_float(either);
        for (way, digits) in ways
            .iter()
            .enumerate()
            .filter_map(|(way, digits)| Some((way, digits.as_ref()?)))
        {
            self.note_places(
                way,
                if spelt.exponent.is_some() {
                    0
                } else {
                    digits.places
                },
            );
            self.thousands[way] = self.thousands[way].or(digits.thousands);
        }
        self.negative = self.negative.or(spelt.negative);
        if !spelt.unit().is_empty() {
            match self
                .units
                .iter_mut()
                .find(|(seen, _)| seen.unit() == spelt.unit())
            {
                Some((_, total)) => *total += count,
                None => self.units.push((spelt.clone(), count)),
            }
        }
        // Nobody writes pounds, dollars, yen or rupees with a decimal comma and three decimals.
        let is_grouped = ways[0]
            .as_ref()
            .is_some_and(|digits| digits.thousands == Some(','));
        let is_english = is_grouped && ["£", "$", "US$", "¥", "₹"].contains(&spelt.prefix.trim());
        self.numbers.add(
            [ways[0].is_some(), ways[1].is_some() && !is_english],
            whole,
            count,
        )
    }

    fn add_date(&mut self, text: &'a str, count: usize) -> bool {
        let Some(spelt) = date::Spelt::scan(text) else {
            return false;
        };
        let ways = [spelt.value(Order::DayFirst), spelt.value(Order::MonthFirst)];
        let fits = self
            .dates
            .add(ways.map(|way| way.is_some()), ways[0] == ways[1], count);
        if fits {
            self.calendar.add(&spelt);
        }
        if fits
            && self
                .date_example
                .is_none_or(|example| text.len() < example.len())
        {
            self.date_example = Some(text);
        }
        fits
    }

    fn add_span(&mut self, text: &str, count: usize) -> bool {
        let Some(length) = span::parse(text) else {
            return false;
        };
        self.spans += count;
        self.beyond_a_day |= !(0..span::DAY).contains(&length);
        true
    }

    fn leader(&self) -> (Class, usize) {
        let numbers = self.numbers.fitting();
        let dates = self.dates.fitting();
        let classes = [
            (Class::Bool, self.bools),
            (Class::Span, self.spans),
            (Class::Date, dates),
            (Class::Number, numbers),
        ];
        classes
            .into_iter()
            .max_by_key(|class| class.1)
            .unwrap_or((Class::Text, 0))
    }

    /// The best choice, and another that is as good.
    fn choices(&self) -> (Choice, Option<Choice>) {
        let pick = |contest: &Contest, mut ways: [Choice; 2]| {
            ways.rotate_left(usize::from(contest.second_wins()));
            (ways[0], contest.is_open().then_some(ways[1]))
        };
        let dates_explicit = self
            .date_example
            .and_then(date::Spelt::scan)
            .is_none_or(|example| example.is_explicit())
            && self.dates.fitting() == self.dates.agreed;
        match self.leader() {
            (_, fitting) if fitting == 0 || fitting * 3 < self.filled * 2 => (Choice::Text, None),
            (Class::Number, _) if !self.lossy => {
                pick(&self.numbers, [Choice::DecimalPoint, Choice::DecimalComma])
            }
            (Class::Date, _) if self.calendar.has_disputed_month() => (Choice::Text, None),
            (Class::Date, _) if dates_explicit => (Choice::Ymd, None),
            (Class::Date, _) => {
                let (best, other) = pick(&self.dates, [Choice::Dmy, Choice::Mdy]);
                let year_first = self.calendar.may_start_with_year().then_some(Choice::Ymd);
                (best, other.or(year_first))
            }
            (Class::Span, _) => (
                if self.beyond_a_day {
                    Choice::Duration
                } else {
                    Choice::Time
                },
                None,
            ),
            (Class::Bool, _) => (Choice::Boolean, None),
            _ => (Choice::Text, None),
        }
    }
}

#[inline]
fn has_leading_zero(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..]
    )
}

/// Scripts and workbooks hold numbers as binary floats. A long fraction that came from one goes
/// back into one.
fn survives_as_float(digits: &number::Digits) -> bool {
    let mantissa = digits.mantissa.to_string();
    let significant = mantissa.trim_end_matches('0');
    let same_digits =
        |float: f64| format!("{float:e}").replace('.', "").split('e').next() == Some(significant);
    mantissa.len() <= 15
        || (digits.places > 0
            && format!("{mantissa}e-{}", digits.places)
                .parse()
                .is_ok_and(same_digits))
}

pub(crate) fn detect(cells: &Cells, rows: &Rows, chosen: Option<Choice>) -> Detected {
    let mut votes = Votes {
        chosen,
        ..Votes::default()
    };
    cells.tally(rows, |cell, count| {
        votes.add(cell, count);
        // Past a third, no reading can win.
        chosen.is_some() || votes.misfits * 3 <= rows.len()
    });
    let (choice, alternative) = match chosen {
        Some(choice) => (choice, None),
        None if votes.misfits * 3 > rows.len() => (Choice::Text, None),
        None => votes.choices(),
    };
    let usual = votes
        .typed
        .iter()
        .max_by_key(|tag| tag.1)
        .filter(|_| choice != Choice::Text);
    let unanimous = chosen.is_none()
        && votes.leader().1 == votes.filled
        && votes.placeholders == 0
        && votes.units.is_empty();
    Detected {
        all_fit: choice == Choice::Text || unanimous,
        reading: votes.reading(choice),
        alternative: match alternative {
            Some(alternative) => Some(votes.reading(alternative)),
            None => votes.other_century(choice),
        },
        usual_tag: usual.map(|usual| usual.0),
    }
}
