//! Times of day and durations, in milliseconds.

use std::fmt;

pub const DAY: i64 = 86_400_000;
const HOUR: i64 = 3_600_000;

/// `9:30`, `38:30:00`, `-0:15`, `2:05:09.250` or `9:30 pm`.
pub fn parse(text: &str) -> Option<i64> {
    let (text, afternoon) = match text
        .len()
        .checked_sub(2)
        .and_then(|at| text.split_at_checked(at))
    {
        Some((clock, half)) if half.eq_ignore_ascii_case("am") => (clock.trim_end(), Some(false)),
        Some((clock, half)) if half.eq_ignore_ascii_case("pm") => (clock.trim_end(), Some(true)),
        _ => (text, None),
    };
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (hours, rest) = unsigned.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let number = |digits: &str, lengths: std::ops::RangeInclusive<usize>| {
        let sound =
            lengths.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
        sound.then(|| {
            digits
                .bytes()
                .fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'))
        })
    };
    let sixtieths = |digits: &str| number(digits, 2..=2).filter(|count| *count < 60);
    let hours = match (number(hours, 1..=8)?, afternoon) {
        (hours, None) => hours,
        (hours @ 1..=12, Some(afternoon)) => hours % 12 + if afternoon { 12 } else { 0 },
        _ => return None,
    };
    let milliseconds = number(fraction, 1..=9)? * 1000 / 10i64.pow(fraction.len() as u32);
    let total =
        hours * HOUR + sixtieths(minutes)? * 60_000 + sixtieths(seconds)? * 1000 + milliseconds;
    Some(if unsigned.len() < text.len() {
        -total
    } else {
        total
    })
}

pub fn write(milliseconds: i64, out: &mut impl fmt::Write) -> fmt::Result {
    let sign = if milliseconds < 0 { "-" } else { "" };
    let length = milliseconds.unsigned_abs();
    write!(
        out,
        "{sign}{}:{:02}:{:02}",
        length / HOUR as u64,
        length / 60_000 % 60,
        length / 1000 % 60
    )?;
    if length.is_multiple_of(1000) {
        Ok(())
    } else {
        write!(out, ".{:03}", length % 1000)
    }
}

/// Spreadsheets count in days.
pub fn to_serial(milliseconds: i64) -> f64 {
    milliseconds as f64 / DAY as f64
}

pub fn from_serial(days: f64) -> i64 {
    (days * DAY as f64).round() as i64
}

/// `PT38H30M00S`.
pub fn parse_iso(text: &str) -> Option<i64> {
    text.parse::<jiff::SignedDuration>()
        .ok()
        .and_then(|length| length.as_millis().try_into().ok())
}
