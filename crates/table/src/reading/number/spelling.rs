//! Writing numbers: in a style, plainly, and as a workbook stores them.

use super::{Negative, NumberStyle, Spelt, parse_stored, scan_plain};
use crate::text::{is_space, push_grouped};
use rust_decimal::Decimal;
use std::fmt;

impl NumberStyle {
    pub fn spell(&self, number: Decimal, out: &mut String) {
        let percent = self.unit() == "%";
        let number = if percent {
            number.saturating_mul(Decimal::ONE_HUNDRED)
        } else {
            number
        }
        .normalize();
        let mut buffer = itoa::Buffer::new();
        let (whole, zeros, rest) = split_digits(number, &mut buffer);
        let (open, close_early, close) = match self.negative {
            _ if let Some(marks) = self.negative.side_marks() => {
                ("", "", marks[usize::from(number.mantissa() < 0)])
            }
            _ if number.mantissa() >= 0 => ("", "", ""),
            Negative::Brackets => ("(", "", ")"),
            Negative::TrailingMinus => ("", "-", ""),
            _ => ("-", "", ""),
        };
        push_pieces([open, &self.prefix], out);
        match self.thousands {
            Some(mark) => push_grouped(whole, mark, out),
            None => out.push_str(whole),
        }
        if !rest.is_empty() || self.places > 0 {
            out.push(if self.decimal_comma { ',' } else { '.' });
            push_pieces([zeros, rest], out);
            out.extend(std::iter::repeat_n(
                '0',
                self.places.saturating_sub(number.scale()) as usize,
            ));
        }
        push_pieces([close_early, &self.suffix, close], out);
    }

    /// Takes on the currency, decimals and thousands marks of one written number.
    pub(crate) fn follow(&mut self, example: &str) {
        let Some(spelt) = Spelt::scan(example) else {
            return;
        };
        let Some(digits) = spelt.digits(self.decimal_comma) else {
            return;
        };
        self.thousands = digits.thousands.or(self.thousands);
        self.places = self.places.max(digits.places);
        if self.unit().is_empty() {
            self.prefix = spelt.prefix.to_owned();
            self.suffix = spelt.suffix.to_owned();
        }
    }

    /// The Excel number format that shows a number with `places` decimals in this style.
    pub fn format_code(&self, places: u32) -> String {
        let literal = |text: &str| match text.trim_matches(is_space) {
            "" | "%" => text.to_owned(),
            _ => format!("\"{text}\""),
        };
        let whole = if self.thousands.is_some() {
            "#,##0"
        } else {
            "0"
        };
        let fraction = if places > 0 {
            format!(".{}", "0".repeat(places as usize))
        } else {
            String::new()
        };
        let code = format!(
            "{}{whole}{fraction}{}",
            literal(&self.prefix),
            literal(&self.suffix)
        );
        match (self.negative, self.negative.side_marks()) {
            (Negative::Brackets, _) => format!("{code};({code})"),
            (_, Some([plus, minus])) => format!("{code}\"{plus}\";{code}\"{minus}\""),
            _ => code,
        }
    }
}

/// Most pieces are empty, and in wasm even an empty copy is a call.
#[inline]
fn push_pieces<const N: usize>(pieces: [&str; N], out: &mut String) {
    out.extend(pieces.into_iter().filter(|piece| !piece.is_empty()));
}

/// The digits before the mark, the zeros that follow it, and the remaining digits.
#[inline]
fn split_digits(number: Decimal, buffer: &mut itoa::Buffer) -> (&str, &str, &str) {
    const ZEROS: &str = "0000000000000000000000000000";
    let mantissa = number.mantissa().unsigned_abs();
    let places = number.scale() as usize;
    let digits = match u64::try_from(mantissa) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(mantissa),
    };
    let (whole, rest) = digits.split_at(digits.len().saturating_sub(places));
    (
        if whole.is_empty() { "0" } else { whole },
        ZEROS.get(rest.len()..places).unwrap_or_default(),
        rest,
    )
}

/// Writes what `Decimal`'s own `Display` would, several times as fast. Zero never has a sign.
#[inline]
pub fn write_plain(number: Decimal, out: &mut impl fmt::Write) -> fmt::Result {
    let mut buffer = itoa::Buffer::new();
    let (whole, zeros, rest) = split_digits(number, &mut buffer);
    let sign = if number.mantissa() < 0 { "-" } else { "" };
    let mark = if rest.is_empty() { "" } else { "." };
    [sign, whole, mark, zeros, rest]
        .into_iter()
        .filter(|piece| !piece.is_empty())
        .try_for_each(|piece| out.write_str(piece))
}

/// Whether the text is a plain number with no digit to spare.
#[inline]
pub fn is_shortest(text: &str) -> bool {
    let padded = matches!(
        text.trim_start_matches('-').as_bytes(),
        [b'.', ..] | [b'0', b'0'..=b'9', ..]
    );
    scan_plain(text, b'.').is_some_and(|(mantissa, places)| {
        !padded && (places == 0 || mantissa % 10 != 0) && text != "-0"
    })
}

/// The Excel number format under which the stored number looks like `shown`.
pub fn format_code_of(shown: &str, stored: &str) -> Option<String> {
    let spelt = Spelt::scan(shown).filter(|spelt| spelt.exponent.is_none())?;
    let number = parse_stored(stored)?;
    let agrees = |comma: &bool| {
        spelt.value(*comma).is_some_and(|value| {
            value
                .checked_sub(number)
                .is_some_and(|gap| gap.abs() < Decimal::new(1, value.scale()))
        })
    };
    let digits = spelt.digits([false, true].into_iter().find(agrees)?)?;
    let prefix = spelt.prefix.into();
    let suffix = spelt.suffix.into();
    let negative = spelt.negative.unwrap_or_default();
    Some(
        NumberStyle {
            thousands: digits.thousands,
            prefix,
            suffix,
            negative,
            ..NumberStyle::default()
        }
        .format_code(digits.places),
    )
}

/// The nearest float.
#[inline]
pub fn to_float(number: Decimal) -> f64 {
    match (
        i64::try_from(number.mantissa()),
        10u64.checked_pow(number.scale()),
    ) {
        // Both are exact as floats, so their quotient is correctly rounded.
        (Ok(mantissa), Some(unit)) if mantissa.unsigned_abs() < 1 << 53 => {
            mantissa as f64 / unit as f64
        }
        _ => number.to_string().parse().unwrap_or(f64::NAN),
    }
}
