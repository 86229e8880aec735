//! Text as people compare and count it.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// `1234567` as `1,234,567`.
pub fn grouped(number: impl ToString) -> String {
    let mut out = String::new();
    push_grouped(&number.to_string(), ',', &mut out);
    out
}

pub(crate) fn push_grouped(digits: &str, mark: char, out: &mut String) {
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            out.push(mark);
        }
        out.push(digit);
    }
}

/// `1 row`, `2,000 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// A short quotation of a cell, on one line, for a message.
pub fn quoted(text: &str) -> String {
    let short: String = text
        .chars()
        .take(60)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    format!(
        "“{short}{}”",
        if text.chars().nth(60).is_some() {
            "…"
        } else {
            ""
        }
    )
}

/// `a, b and c`, cut short after a few.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    listed_as(items, |item| item)
}

/// `listed`, where `show` is too slow to run on the items that are only counted.
pub fn listed_as<T, S: ToString>(
    items: impl IntoIterator<Item = T>,
    show: impl Fn(T) -> S,
) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(8)
        .map(|item| show(item).to_string())
        .collect();
    match items.count() {
        0 => {}
        more => shown.push(format!("{} more", grouped(more))),
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// White space, with the zero-width kinds that web pages leave in pasted text.
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}

fn is_no_break_space(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(is_space),
    }
}

/// Appends the form in which texts are equal when they differ only in case, in outer spaces or in
/// whether a space can break.
pub fn push_match_key(text: &str, out: &mut String) {
    let text = trim(text);
    if text.is_ascii() {
        let start = out.len();
        out.push_str(text);
        out[start..].make_ascii_lowercase();
    } else {
        // Through upper case, so that ß meets SS and both sigmas meet.
        out.extend(
            text.nfc()
                .map(|c| if is_no_break_space(c) { ' ' } else { c })
                .flat_map(char::to_uppercase)
                .flat_map(char::to_lowercase),
        );
    }
}

/// `push_match_key`, but for texts in which case matters.
pub fn push_cased_key(text: &str, out: &mut String) {
    let letters = trim(text).nfc();
    out.extend(letters.map(|c| if is_no_break_space(c) { ' ' } else { c }));
}

pub fn match_key(text: &str) -> String {
    let mut key = String::new();
    push_match_key(text, &mut key);
    key
}

/// Appends the form in which texts sort: without case, accents or outer spaces.
pub fn push_sort_key(text: &str, out: &mut String) {
    if text.is_ascii() {
        return push_match_key(text, out);
    }
    for letter in trim(text)
        .nfkd()
        .filter(|c| !is_combining_mark(*c))
        .flat_map(char::to_lowercase)
    {
        // Unicode does not decompose these.
        match letter {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ı' => out.push('i'),
            other => out.push(other),
        }
    }
}

pub fn sort_key(text: &str) -> String {
    let mut key = String::new();
    push_sort_key(text, &mut key);
    key
}

/// `name`, or `name (2)` and so on if that is taken.
pub fn unused_name(name: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|candidate| !taken(candidate))
        .unwrap_or_default()
}

/// A name that any system accepts for a file.
pub fn safe_name(name: &str) -> String {
    let name: String = name
        .chars()
        .take(160)
        .map(|c| {
            if c.is_control() || "/\\:*?\"<>|".contains(c) {
                '_'
            } else {
                c
            }
        })
        .collect();
    Some(name.trim().trim_end_matches('.').to_owned())
        .filter(|name| !name.is_empty())
        .unwrap_or("_".into())
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// A column's name as a formula spells it.
pub fn bracketed(name: &str) -> String {
    format!("[{}]", name.replace(']', "]]"))
}
