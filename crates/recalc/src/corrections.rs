//! Excel's functions, and its habits with numbers, where the library has them wrong.

use crate::functions::{PREFIX, Work, value};
use crate::text_formats;
use crate::values::{error, grid, is_unknown, number, unknown};
use formualizer_eval::coercion::to_text_invariant;
use formualizer_eval::traits::ArgumentHandle;
use formualizer_parse::{ExcelErrorKind, LiteralValue};

/// Rounds numbers to the fifteen digits that Excel compares and spells.
pub const SETTLED: &str = "OURS.SETTLED";
/// The same, with texts in lower case. The library ignores the case only of English letters.
pub const COMPARED: &str = "OURS.COMPARED";
/// An empty cell matches nothing, where the library would take it for 0.
pub const KEY: &str = "OURS.KEY";
/// Makes the result of `TEXT` unknown if its format is an unusual one.
pub const FORMAT: &str = "OURS.FORMAT";
pub const DIFFERENCE: &str = "OURS.DIFFERENCE";

pub const ALL: [(&str, Work); 16] = [
    (SETTLED, |arguments| of_each(arguments, settled_value)),
    (COMPARED, |arguments| of_each(arguments, compared)),
    (FORMAT, |arguments| of_each(arguments, usual_format)),
    (KEY, |arguments| of_each(arguments, key)),
    (DIFFERENCE, |arguments| {
        of_two_numbers(arguments, difference)
    }),
    ("OURS.AGGREGATE", ranked_among_numbers),
    ("OURS.CEILING", |arguments| {
        of_two_numbers(arguments, ceiling)
    }),
    ("OURS.FLOOR", |arguments| of_two_numbers(arguments, floor)),
    ("OURS.IFERROR", unless_error),
    ("OURS.ISERR", |arguments| {
        is_error(arguments, |kind| kind != ExcelErrorKind::Na)
    }),
    ("OURS.ISERROR", |arguments| is_error(arguments, |_| true)),
    ("OURS.LOOKUP", last_not_above),
    ("OURS.LOWER", |arguments| recased(arguments, |_| false)),
    ("OURS.PROPER", |arguments| {
        recased(arguments, |follows_letter| !follows_letter)
    }),
    ("OURS.VALUE", plain_number),
    ("OURS.UPPER", |arguments| recased(arguments, |_| true)),
];

pub fn name_for(function: &str) -> String {
    format!("{PREFIX}{function}")
}

pub fn replaces(function: &str) -> bool {
    ALL.iter().any(|(name, _)| *name == name_for(function))
}

fn settled(number: f64) -> f64 {
    if number.fract() == 0.0 {
        return number;
    }
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn of_each(
    arguments: &[ArgumentHandle],
    work: fn(LiteralValue) -> LiteralValue,
) -> Option<LiteralValue> {
    let row = |row: Vec<_>| row.into_iter().map(work).collect();
    Some(match value(arguments.first()?) {
        LiteralValue::Array(rows) => LiteralValue::Array(rows.into_iter().map(row).collect()),
        other => work(other),
    })
}

fn settled_value(value: LiteralValue) -> LiteralValue {
    match value {
        LiteralValue::Number(number) => LiteralValue::Number(settled(number)),
        other => other,
    }
}

fn compared(value: LiteralValue) -> LiteralValue {
    match value {
        LiteralValue::Text(text) => LiteralValue::Text(text.to_lowercase()),
        other => settled_value(other),
    }
}

fn usual_format(value: LiteralValue) -> LiteralValue {
    match &value {
        LiteralValue::Text(format) if text_formats::is_usual(format) => value,
        _ => unknown(),
    }
}

fn key(value: LiteralValue) -> LiteralValue {
    match value {
        LiteralValue::Empty => error(ExcelErrorKind::Na),
        other => other,
    }
}

fn of_two_numbers(
    arguments: &[ArgumentHandle],
    work: fn(f64, f64) -> Result<f64, ExcelErrorKind>,
) -> Option<LiteralValue> {
    let [one, other] = arguments else {
        return None;
    };
    Some(match [one, other].map(value) {
        [fault @ LiteralValue::Error(_), _] | [_, fault @ LiteralValue::Error(_)] => fault,
        [one, other] => {
            work(number(&one)?, number(&other)?).map_or_else(error, LiteralValue::Number)
        }
    })
}

fn difference(one: f64, other: f64) -> Result<f64, ExcelErrorKind> {
    let is_noise = (one - other).abs() < one.abs() * 8.0 * f64::EPSILON;
    Ok(if is_noise { 0.0 } else { one - other })
}

fn multiple(number: f64, step: f64, round: fn(f64) -> f64) -> Result<f64, ExcelErrorKind> {
    match number > 0.0 && step < 0.0 {
        true => Err(ExcelErrorKind::Num),
        false if number == 0.0 || step == 0.0 => Ok(0.0),
        false => Ok(settled(round(settled(number / step)) * step)),
    }
}

fn ceiling(number: f64, step: f64) -> Result<f64, ExcelErrorKind> {
    multiple(number, step, f64::ceil)
}

fn floor(number: f64, step: f64) -> Result<f64, ExcelErrorKind> {
    match step == 0.0 && number != 0.0 {
        true => Err(ExcelErrorKind::Div),
        false => multiple(number, step, f64::floor),
    }
}

/// What the library could not work out must not pass for one of Excel's errors.
fn known(argument: &ArgumentHandle) -> Option<LiteralValue> {
    Some(value(argument)).filter(|own| !is_unknown(own) && !matches!(own, LiteralValue::Array(_)))
}

fn unless_error(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    match known(arguments.first()?)? {
        LiteralValue::Error(_) => arguments.get(1).map(value),
        result => Some(result),
    }
}

fn is_error(
    arguments: &[ArgumentHandle],
    counts: fn(ExcelErrorKind) -> bool,
) -> Option<LiteralValue> {
    let result = known(arguments.first()?)?;
    let is_error = matches!(result, LiteralValue::Error(own) if counts(own.kind));
    Some(LiteralValue::Boolean(is_error))
}

/// `is_capital` is told whether a letter follows another. Excel never makes two letters of one.
fn recased(arguments: &[ArgumentHandle], is_capital: fn(bool) -> bool) -> Option<LiteralValue> {
    let text = match known(arguments.first()?)? {
        fault @ LiteralValue::Error(_) => return Some(fault),
        other => to_text_invariant(&other),
    };
    let mut follows_letter = false;
    let recase = |letter: char| {
        let changed: Vec<char> = match is_capital(follows_letter) {
            true => letter.to_uppercase().collect(),
            false => letter.to_lowercase().collect(),
        };
        follows_letter = letter.is_alphabetic();
        if let [only] = changed[..] {
            only
        } else {
            letter
        }
    };
    Some(LiteralValue::Text(text.chars().map(recase).collect()))
}

/// Excel reads dates, currencies and thousands by the computer's own settings, which are unknown.
fn plain_number(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    let text = match known(arguments.first()?)? {
        LiteralValue::Text(text) => text,
        LiteralValue::Empty => return Some(LiteralValue::Number(0.0)),
        LiteralValue::Boolean(_) => return Some(error(ExcelErrorKind::Value)),
        other => return Some(other),
    };
    if !text.contains(|letter: char| letter.is_ascii_digit()) {
        return Some(error(ExcelErrorKind::Value));
    }
    let text = text.trim_matches(' ');
    let (digits, divisor) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |own| (own, 100.0));
    Some(LiteralValue::Number(digits.parse::<f64>().ok()? / divisor))
}

/// `None` if any is unknown.
fn cells(argument: &ArgumentHandle) -> Option<Vec<LiteralValue>> {
    let cells = grid(value(argument)).concat();
    (!cells.iter().any(is_unknown)).then_some(cells)
}

/// `AGGREGATE(14 or 15, 6, array, rank)`
fn ranked_among_numbers(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    let [function, _, array, rank] = arguments else {
        return None;
    };
    let mut numbers = Vec::from_iter(cells(array)?.iter().filter_map(number));
    numbers.sort_by(f64::total_cmp);
    if number(&value(function))? == 14.0 {
        numbers.reverse();
    }
    let rank = number(&value(rank)).filter(|rank| rank.fract() == 0.0)?;
    let found = (rank as usize)
        .checked_sub(1)
        .and_then(|index| numbers.get(index));
    Some(found.map_or(error(ExcelErrorKind::Num), |own| LiteralValue::Number(*own)))
}

/// Such as `LOOKUP(2, 1/(test), results)`, which passes over errors to find the last match.
fn last_not_above(arguments: &[ArgumentHandle]) -> Option<LiteralValue> {
    let wanted = number(&value(arguments.first()?))?;
    let keys = cells(arguments.get(1)?)?;
    let results = arguments
        .get(2)
        .map_or(keys.clone(), |own| grid(value(own)).concat());
    let numbers = keys
        .iter()
        .zip(results)
        .filter_map(|(key, result)| Some((number(key)?, result)));
    let numbers = Vec::from_iter(numbers);
    // Among keys that are out of order, the answer rests on just how Excel searches.
    if !numbers.is_sorted_by_key(|(key, _)| *key) {
        return None;
    }
    let found = numbers.into_iter().rfind(|(key, _)| *key <= wanted);
    Some(found.map_or(error(ExcelErrorKind::Na), |(_, result)| result))
}
