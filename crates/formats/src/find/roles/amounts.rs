//! A report's figures as whole numbers, which are quick to add up and compare.

use crate::find::bounds::View;
use table::naming::words;
use table::reading::date::{self, Order};
use table::reading::number::{Negative, meanings, parse_amount, parse_stored, split_side};
use table::reading::{Class, class_of, is_placeholder, span};
use table::{Cell, Decimal, Kind, RowId};

/// Ten-thousandths.
pub type Units = i64;

const PLACES: u32 = 4;
pub const ONE: Units = 10_000;
const CENT: Units = 100;
pub const HALF_A_CENT: u64 = 50;
const ID_WORDS: [&str; 14] = [
    "id", "no", "nr", "num", "number", "ref", "code", "account", "konto", "invoice", "year", "zip",
    "cheque", "check",
];

pub fn to_decimal(units: Units) -> Decimal {
    let exact = Decimal::new(units, PLACES).normalize();
    let mut number = exact;
    number.rescale(if exact.scale() == 0 {
        0
    } else {
        exact.scale().max(2)
    });
    number
}

/// A figure in any currency, with a credit below zero.
pub fn figure(cell: Cell, decimal_comma: bool) -> Option<Units> {
    let text = table::text::trim(cell.text);
    let mut number = match (cell.tag.kind(), split_side(text)) {
        (Kind::Number, _) => parse_stored(text)?,
        (_, Some((amount, Negative::Credit))) => -parse_amount(amount, decimal_comma)?.number,
        (_, Some((amount, _))) => parse_amount(amount, decimal_comma)?.number,
        (_, None) => parse_amount(text, decimal_comma)?.number,
    };
    number.rescale(PLACES);
    let units = Units::try_from(number.mantissa()).ok();
    // Sums of so many rows as a table can have must still fit.
    units.filter(|units| number.scale() == PLACES && units.unsigned_abs() < 1 << 58)
}

pub fn is_compact_date(text: &str) -> bool {
    text.len() == 8 && date::parse(text, Order::YearFirst).is_some()
}

/// What a column is for, judged by a sample of its cells.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Text,
    Dates,
    /// Numbers that name something.
    Ids,
    Amounts {
        decimal_comma: bool,
    },
    Lengths,
    /// Percentages, which are no label and do not add up.
    Rates,
}

impl Purpose {
    pub fn of(view: &View, column: u32, header: &str, sample: &[RowId]) -> Purpose {
        let cells = sample.iter().map(|row| view.grid.cell(*row, column));
        let is_value = |cell: &Cell| {
            cell.text.contains(char::is_alphanumeric)
                && !is_placeholder(cell.text)
                && cell.tag.kind() != Kind::Error
                && cell.text != header
        };
        let lacks_results = cells.clone().any(Cell::lacks_result);
        let cells: Vec<Cell> = cells.filter(is_value).collect();
        let mut numbers = Vec::new();
        let mut dates = 0;
        let mut lengths = 0;
        for cell in &cells {
            match (class_of(*cell), split_side(cell.text)) {
                (Class::Number, _) => numbers.push(*cell),
                (_, Some((amount, _))) => numbers.push(Cell::written(amount)),
                (Class::Date, _) => dates += 1,
                (Class::Span, _) => lengths += 1,
                _ => {}
            }
        }
        match cells.len() {
            0 if lacks_results => Purpose::Amounts {
                decimal_comma: false,
            },
            0 => Purpose::Text,
            // Headings and totals are often written in the column of dates.
            count if dates * 10 >= count * 3 && dates >= numbers.len() => Purpose::Dates,
            count if lengths * 2 > count => Purpose::Lengths,
            count if numbers.len() * 2 < count => Purpose::Text,
            _ => Purpose::of_numbers(view, column, header, &numbers),
        }
    }

    fn of_numbers(view: &View, column: u32, header: &str, numbers: &[Cell]) -> Purpose {
        let texts = || numbers.iter().map(|cell| cell.text.trim());
        let are_digits = texts().all(|text| text.bytes().all(|byte| byte.is_ascii_digit()));
        let is_code = |text: &str| text.len() > 11 || (text.len() > 1 && text.starts_with('0'));
        let is_rate = |cell: &Cell| {
            let formats = &view.grid.columns[column as usize].formats;
            let format = cell.tag.format().and_then(|index| formats.get(index));
            cell.text.contains('%') || format.is_some_and(|code| code.contains('%'))
        };
        let is_named_id =
            header.contains('#') || words(header).iter().any(|word| ID_WORDS.contains(&&**word));
        let stands_first = view.columns.len() > 2 && view.columns[0] == column;
        if are_digits && texts().all(is_compact_date) {
            Purpose::Dates
        } else if are_digits && (is_named_id || stands_first || texts().any(is_code)) {
            Purpose::Ids
        } else if numbers.iter().filter(|cell| is_rate(cell)).count() * 2 > numbers.len() {
            Purpose::Rates
        } else {
            Purpose::Amounts {
                decimal_comma: has_decimal_comma(numbers),
            }
        }
    }

    /// Whether a cell that holds something is of another kind than its column.
    pub fn is_misfit(self, cell: Cell) -> bool {
        let has_digit = || cell.text.bytes().any(|byte| byte.is_ascii_digit());
        let is_digits = || cell.text.trim().bytes().all(|byte| byte.is_ascii_digit());
        let fits = match self {
            Purpose::Text => true,
            Purpose::Dates => has_digit() && (is_digits() || class_of(cell) == Class::Date),
            Purpose::Ids => has_digit() && !cell.text.trim().contains(' '),
            Purpose::Rates => has_digit(),
            // A code or a slip of the finger, such as `1O0`, is no label.
            Purpose::Amounts { .. } | Purpose::Lengths => {
                self.read(cell).is_some()
                    || (has_digit() && cell.text.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            }
        };
        !fits && !is_placeholder(cell.text) && cell.tag.kind() != Kind::Error
    }

    pub fn read(self, cell: Cell) -> Option<Units> {
        match self {
            Purpose::Amounts { decimal_comma } => figure(cell, decimal_comma),
            Purpose::Lengths => span::parse(cell.text.trim()),
            _ => None,
        }
    }
}

/// Where no cell settles it, the mark before three digits is taken to part thousands, since only
/// then do small and large amounts add up.
fn has_decimal_comma(numbers: &[Cell]) -> bool {
    let mut votes = 0;
    let mut has_point = false;
    for cell in numbers.iter().filter(|cell| !cell.tag.is_typed()) {
        match meanings(cell.text.trim()) {
            [None, Some(_)] => votes += 1,
            [Some(_), None] => votes -= 1,
            _ => has_point |= cell.text.contains('.'),
        }
    }
    votes > 0 || (votes == 0 && has_point)
}

/// One column of figures, by line.
pub struct Amounts {
    pub column: u32,
    pub purpose: Purpose,
    values: Vec<Units>,
    /// It has fractions of a cent, so its totals may be rounded.
    is_fine: bool,
}

impl Amounts {
    const BLANK: Units = Units::MIN;

    pub fn new(
        column: u32,
        purpose: Purpose,
        values: impl Iterator<Item = Option<Units>>,
    ) -> Amounts {
        let values: Vec<Units> = values.map(|value| value.unwrap_or(Self::BLANK)).collect();
        Amounts {
            column,
            purpose,
            is_fine: values
                .iter()
                .any(|value| *value != Self::BLANK && value % CENT != 0),
            values,
        }
    }

    pub fn get(&self, line: usize) -> Option<Units> {
        Some(self.values[line]).filter(|value| *value != Self::BLANK)
    }

    pub fn or_zero(&self, line: usize) -> Units {
        self.get(line).unwrap_or(0)
    }

    pub fn sum(&self, lines: impl IntoIterator<Item = usize>) -> Units {
        let values = lines.into_iter().map(|line| self.or_zero(line));
        values.fold(0, Units::wrapping_add)
    }

    /// Whether a written figure is the sum of so many of these.
    pub fn agrees(&self, written: Units, sum: Units, count: usize) -> bool {
        let slack = if self.is_fine {
            HALF_A_CENT + count as u64 / 2
        } else {
            0
        };
        written.abs_diff(sum) <= slack
    }

    /// How unlikely it is that these lines add up to a figure by chance, as a count of coin tosses.
    /// Round amounts often do, and one amount is often repeated.
    pub fn surprise(&self, written: Units, lines: impl Iterator<Item = usize>) -> u32 {
        let values = lines.map(|line| self.or_zero(line).unsigned_abs());
        let values: Vec<u64> = values.filter(|value| *value != 0).take(50).collect();
        if values.len() < 2 {
            return 0;
        }
        let grain = values.into_iter().fold(0, greatest_common_divisor);
        (written.unsigned_abs() / grain)
            .checked_ilog2()
            .unwrap_or(0)
    }
}

fn greatest_common_divisor(one: u64, other: u64) -> u64 {
    match other {
        0 => one,
        _ => greatest_common_divisor(other, one % other),
    }
}
