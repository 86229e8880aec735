//! Numbers as people write them: either decimal mark, thousands marks, currency, percent and
//! bracketed negatives.

mod sides;
mod spelling;

pub use sides::split_side;
pub use spelling::{format_code_of, is_shortest, to_float, write_plain};

use crate::text::is_space;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪₫฿₱₦₴￥＄円元";
#[rustfmt::skip]
const CURRENCY_WORDS: [&str; 48] = [
    "USD", "EUR", "GBP", "JPY", "CNY", "RMB", "CHF", "CAD", "AUD", "NZD", "INR", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF",
    "BRL", "MXN", "ZAR", "SGD", "HKD", "AED", "SAR", "KRW", "TRY", "ILS", "RON", "US$", "R$", "A$", "C$", "CA$", "AU$", "NZ$",
    "HK$", "S$", "kr", "kr.", "Kr", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.", "RM", "lei",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NumberStyle {
    pub decimal_comma: bool,
    pub thousands: Option<char>,
    /// The least number of decimals written. More are written rather than rounding.
    pub places: u32,
    /// A currency or percent sign, with the space that sets it off.
    pub prefix: String,
    pub suffix: String,
    pub negative: Negative,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Negative {
    #[default]
    Minus,
    Brackets,
    TrailingMinus,
    /// Marked `Cr`, where the others are marked `Dr` or not at all.
    Credit,
    Debit,
}

/// A number's text split into digits and what surrounds them.
#[derive(Clone, Default)]
pub(super) struct Spelt<'a> {
    pub body: &'a str,
    pub prefix: &'a str,
    pub suffix: &'a str,
    pub negative: Option<Negative>,
    pub plus: bool,
    pub exponent: Option<i32>,
}

pub(super) struct Digits {
    pub mantissa: i128,
    pub places: u32,
    pub thousands: Option<char>,
}

fn is_unit(unit: &str) -> bool {
    match unit.as_bytes() {
        [] | [b'%' | b'$'] => true,
        [_] | [_, _, _, _, ..] => false,
        _ => {
            CURRENCY_WORDS.contains(&unit)
                || unit
                    .parse()
                    .is_ok_and(|sign: char| CURRENCY_SIGNS.contains(sign))
        }
    }
}

impl<'a> Spelt<'a> {
    pub fn scan(text: &'a str) -> Option<Spelt<'a>> {
        let mut spelt = Spelt::default();
        let mut text = text;
        if let Some(inner) = text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
        {
            text = inner.trim();
            spelt.negative = Some(Negative::Brackets);
        }
        let mut start = text
            .bytes()
            .take(12)
            .position(|byte| byte.is_ascii_digit())?;
        let end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
        if matches!(
            &text.as_bytes()[..start],
            [b'.' | b','] | [.., b'-' | b'+' | b'$' | b' ', b'.' | b',']
        ) {
            start -= 1;
        }
        spelt.prefix = &text[..start];
        spelt.body = &text[start..end];
        spelt.suffix = &text[end..];
        if let (Some(prefix), Some(suffix)) = (
            spelt.prefix.strip_suffix('('),
            spelt.suffix.strip_prefix(')'),
        ) {
            spelt.prefix = prefix;
            spelt.suffix = suffix;
            spelt.negate(Negative::Brackets)?;
        }
        if let Some(rest) = spelt
            .prefix
            .strip_prefix(['-', '−'])
            .or(spelt.prefix.strip_suffix(['-', '−']))
        {
            // `USD-100` and `RM-12` are references, not debts.
            if spelt.prefix.ends_with('-') && rest.ends_with(|c: char| c.is_ascii_alphabetic()) {
                return None;
            }
            spelt.prefix = rest;
            spelt.negate(Negative::Minus)?;
        } else if let Some(rest) = spelt.prefix.strip_prefix('+') {
            spelt.prefix = rest;
            spelt.plus = true;
        }
        if let Some(rest) = spelt.suffix.strip_prefix('-') {
            spelt.suffix = rest;
            spelt.negate(Negative::TrailingMinus)?;
        }
        let before = spelt.prefix.trim_matches(is_space);
        let after = spelt.suffix.trim_matches(is_space);
        if !(before.is_empty() || after.is_empty()) || !is_unit(before) || !is_unit(after) {
            return None;
        }
        if let Some((digits, exponent)) = spelt.body.split_once(['e', 'E']) {
            // `12E3` is more often a code than twelve thousand.
            if !digits.contains(['.', ',']) && !exponent.starts_with(['+', '-']) {
                return None;
            }
            spelt.body = digits;
            spelt.exponent = Some(exponent.parse::<i16>().ok()?.into());
        }
        Some(spelt)
    }

    fn negate(&mut self, how: Negative) -> Option<()> {
        self.negative.replace(how).is_none().then_some(())
    }

    pub fn unit(&self) -> &'a str {
        unit_of(self.prefix, self.suffix)
    }

    pub fn digits(&self, decimal_comma: bool) -> Option<Digits> {
        let mark = if decimal_comma { ',' } else { '.' };
        let (whole, fraction) = self.body.split_once(mark).unwrap_or((self.body, ""));
        let thousands = whole.chars().find(|c| !c.is_ascii_digit());
        if let Some(thousands) = thousands {
            let mut groups = whole.split(thousands);
            let first = groups.next()?;
            let last = groups.next_back()?;
            let grouped = |size: usize| {
                (1..=size).contains(&first.len()) && groups.clone().all(|g| g.len() == size)
            };
            // Groups of two are Indian: 12,34,567.
            let sound = last.len() == 3
                && !first.starts_with('0')
                && (grouped(3) || (thousands == ',' && grouped(2)));
            if !sound || !".,'’ \u{a0}\u{202f}\u{2009}".contains(thousands) {
                return None;
            }
        }
        let mut mantissa = 0i128;
        for digit in whole
            .chars()
            .filter(|c| Some(*c) != thousands)
            .chain(fraction.chars())
        {
            mantissa = Some(mantissa * 10 + i128::from(digit.to_digit(10)?))
                .filter(|sum| *sum < 1 << 96)?;
        }
        Some(Digits {
            mantissa,
            places: fraction.len() as u32,
            thousands,
        })
    }

    fn value(&self, decimal_comma: bool) -> Option<Decimal> {
        let digits = self.digits(decimal_comma)?;
        let mantissa = if self.negative.is_some() {
            -digits.mantissa
        } else {
            digits.mantissa
        };
        let scale = digits.places as i32 - self.exponent.unwrap_or(0)
            + if self.unit() == "%" { 2 } else { 0 };
        scaled(mantissa, scale)
    }
}

fn unit_of<'a>(prefix: &'a str, suffix: &'a str) -> &'a str {
    let prefix = prefix.trim_matches(is_space);
    if prefix.is_empty() {
        suffix.trim_matches(is_space)
    } else {
        prefix
    }
}

fn scaled(mantissa: i128, scale: i32) -> Option<Decimal> {
    let most = Decimal::MAX_SCALE as i32;
    let (mantissa, scale) = match scale {
        ..0 => (
            mantissa.checked_mul(10i128.checked_pow(scale.unsigned_abs())?)?,
            0,
        ),
        _ if scale > most => (
            mantissa
                / 10i128
                    .checked_pow((scale - most) as u32)
                    .unwrap_or(i128::MAX),
            most,
        ),
        _ => (mantissa, scale),
    };
    Decimal::try_from_i128_with_scale(mantissa, scale as u32).ok()
}

/// The common case, `-1234.56`: its digits as a whole number, and how many follow the mark.
#[inline(always)]
pub(super) fn scan_plain(text: &str, mark: u8) -> Option<(i64, u32)> {
    let digits = text
        .as_bytes()
        .strip_prefix(b"-")
        .unwrap_or(text.as_bytes());
    let (mantissa, places) = match (digits.first_chunk(), digits.last_chunk()) {
        (Some(first), Some(last)) if digits.len() <= 8 => {
            scan_word([*first, *last], digits.len(), mark)
        }
        _ => scan_digits(digits, mark),
    }?;
    Some((
        if digits.len() < text.len() {
            -mantissa
        } else {
            mantissa
        },
        places,
    ))
}

#[inline]
fn scan_digits(digits: &[u8], mark: u8) -> Option<(i64, u32)> {
    if digits.is_empty() || digits.len() > 15 {
        return None;
    }
    let mut mantissa = 0i64;
    let mut places = 0;
    for (index, byte) in digits.iter().enumerate() {
        if byte.is_ascii_digit() {
            mantissa = mantissa * 10 + i64::from(byte - b'0');
        } else if *byte == mark && places == 0 && index + 1 < digits.len() {
            places = (digits.len() - index - 1) as u32;
        } else {
            return None;
        }
    }
    Some((mantissa, places))
}

/// `scan_digits` for four to eight bytes, all at once. A loop mispredicts its end on nearly every
/// amount.
#[inline(always)]
fn scan_word(ends: [[u8; 4]; 2], length: usize, mark: u8) -> Option<(i64, u32)> {
    const EACH: u64 = u64::MAX / 255;
    // A digit in each byte, with the last on top and zeros before the first.
    let [first, last] =
        ends.map(|end| u64::from(u32::from_le_bytes(end) ^ u32::from_le_bytes(*b"0000")));
    let mut word = first << (64 - 8 * length) | last << 32;
    let mut places = 0;
    let above_nine = (word.wrapping_add(0x76 * EACH) | word) & (0x80 * EACH);
    if above_nine != 0 {
        let at = above_nine.trailing_zeros() - 7;
        if above_nine.count_ones() > 1 || (word >> at) as u8 != mark ^ b'0' || at == 56 {
            return None;
        }
        word = word & (u64::MAX << (at + 8)) | (word & ((1 << at) - 1)) << 8;
        places = 7 - at / 8;
    }
    let pairs = (word * 10 + (word >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((((fours & 0xffff) * 10_000 + (fours >> 32)) as i64, places))
}

/// A workbook's or a script's number, without the noise of binary fractions.
#[inline]
pub fn parse_stored(text: &str) -> Option<Decimal> {
    if let Some((mantissa, places)) = scan_plain(text, b'.') {
        return Some(Decimal::new(mantissa, places));
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let spelt = Spelt {
        exponent: Some(exponent.parse::<i16>().ok()?.into()),
        ..Spelt::scan(digits)?
    };
    spelt.value(false).map(crate::significant)
}

/// What the text means under a decimal point, and under a decimal comma, whatever its currency.
pub fn meanings(text: &str) -> [Option<Decimal>; 2] {
    let spelt = Spelt::scan(text);
    [false, true].map(|decimal_comma| spelt.as_ref()?.value(decimal_comma))
}

/// Whether the text is a number under either decimal mark.
pub fn is_number(text: &str) -> bool {
    Spelt::scan(text).is_some_and(|spelt| spelt.digits(false).or(spelt.digits(true)).is_some())
}

pub struct Amount<'a> {
    /// A percentage is given as a fraction.
    pub number: Decimal,
    /// A currency, `%` or nothing.
    pub unit: &'a str,
}

/// A number in any unit.
pub fn parse_amount(text: &str, decimal_comma: bool) -> Option<Amount<'_>> {
    let spelt = Spelt::scan(text)?;
    Some(Amount {
        number: spelt.value(decimal_comma)?,
        unit: spelt.unit(),
    })
}

/// The currencies and percent signs that an Excel number format shows.
pub fn units_in_format(code: &str) -> Vec<String> {
    // In `[$£-809]`, the dollar sign only opens the name of the currency.
    let code = code.replace("[$", "[").replace('\\', "");
    let signs = code
        .chars()
        .filter(|sign| *sign == '%' || CURRENCY_SIGNS.contains(*sign))
        .map(String::from);
    let words = CURRENCY_WORDS
        .into_iter()
        .filter(|word| code.contains(word))
        .map(String::from);
    signs.chain(words).collect()
}

impl NumberStyle {
    pub fn unit(&self) -> &str {
        unit_of(&self.prefix, &self.suffix)
    }

    /// `None` also for another currency, and for a bare number among percentages: adding those up
    /// would be wrong.
    pub fn parse(&self, text: &str) -> Option<Decimal> {
        if self.negative.side_marks().is_some()
            && let Some((amount, side)) = split_side(text)
        {
            let number = self.parse_signed(amount)?;
            return Some(if side == self.negative {
                -number
            } else {
                number
            });
        }
        self.parse_signed(text)
    }

    fn parse_signed(&self, text: &str) -> Option<Decimal> {
        self.parse_plain(text).or_else(|| {
            let spelt = Spelt::scan(text)?;
            let fits =
                spelt.unit() == self.unit() || (spelt.unit().is_empty() && self.unit() != "%");
            spelt.value(self.decimal_comma).filter(|_| fits)
        })
    }

    /// The part of `parse` that is small enough to go inside a loop over cells.
    #[inline(always)]
    pub(super) fn parse_plain(&self, text: &str) -> Option<Decimal> {
        let (mantissa, places) = scan_plain(text, if self.decimal_comma { b',' } else { b'.' })?;
        (mantissa == 0 || (self.suffix.is_empty() && self.prefix.is_empty()))
            .then(|| Decimal::new(mantissa, places))
    }
}
