//! Amounts that are marked as debit or credit in place of a sign.

use super::{Negative, is_number};

/// With the German Soll and Haben.
const DEBIT_MARKS: [&str; 4] = ["dr", "db", "d", "s"];
const CREDIT_MARKS: [&str; 3] = ["cr", "c", "h"];

/// The amount in `1,200.00 Cr`, and its side: `Negative::Credit` or `Negative::Debit`.
pub fn split_side(text: &str) -> Option<(&str, Negative)> {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let text = text.trim().trim_end_matches('.');
    let before = text.trim_end_matches(is_letter);
    let after = text.trim_start_matches(is_letter);
    let (amount, mark) = match (&text[before.len()..], &text[..text.len() - after.len()]) {
        // One letter before digits makes a code.
        ("", mark) if mark.len() == 2 && after.starts_with(' ') => (after, mark),
        (mark, _) => (before, mark),
    };
    let is_among = |marks: &[&str]| marks.iter().any(|own| own.eq_ignore_ascii_case(mark));
    // So does one letter after a whole number.
    let is_amount = || is_number(amount.trim()) && (mark.len() == 2 || amount.contains(['.', ',']));
    let side = match (is_among(&DEBIT_MARKS), is_among(&CREDIT_MARKS)) {
        (true, _) => Negative::Debit,
        (_, true) => Negative::Credit,
        _ => return None,
    };
    is_amount().then(|| (amount.trim(), side))
}

impl Negative {
    /// What follows an amount that is positive, and one that is negative.
    pub fn side_marks(self) -> Option<[&'static str; 2]> {
        match self {
            Negative::Credit => Some([" Dr", " Cr"]),
            Negative::Debit => Some([" Cr", " Dr"]),
            Negative::Minus | Negative::Brackets | Negative::TrailingMinus => None,
        }
    }
}
