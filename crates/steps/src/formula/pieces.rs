//! A formula cut into its pieces. It need not be a sound one.

use super::FUNCTIONS;

#[derive(Debug, PartialEq)]
pub enum Piece {
    /// In square brackets.
    Column(String),
    /// In quotation marks.
    Text(String),
    Number,
    /// A column without brackets, or a function that there is not.
    Word,
    /// A function, a truth, a sign or a space.
    Syntax,
}

/// The text up to `mark`, in which a doubled mark stands for one, and what follows if it is closed.
pub(super) fn enclosed(mut rest: &str, mark: char) -> (String, Option<&str>) {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once(mark) {
        text.push_str(before);
        let Some(after) = after.strip_prefix(mark) else {
            return (text, Some(after));
        };
        text.push(mark);
        rest = after;
    }
    (text + rest, None)
}

/// The first piece, and what follows it.
fn first_piece(text: &str) -> Option<(Piece, &str)> {
    let mut chars = text.chars();
    let first = chars.next()?;
    let within = |mark, piece: fn(String) -> Piece| {
        let (inner, rest) = enclosed(chars.as_str(), mark);
        (piece(inner), rest.unwrap_or_default())
    };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    Some(match first {
        '[' => within(']', Piece::Column),
        '"' => within('"', Piece::Text),
        '“' => within('”', Piece::Text),
        '0'..='9' | '.' => (
            Piece::Number,
            text.trim_start_matches(|c| is_in_word(c) || c == '.'),
        ),
        _ if first.is_ascii_punctuation() && first != '_' => (Piece::Syntax, chars.as_str()),
        _ if first.is_whitespace() => (Piece::Syntax, chars.as_str()),
        _ => {
            let rest = chars.as_str().trim_start_matches(is_in_word);
            let is = |name: &str| name.eq_ignore_ascii_case(&text[..text.len() - rest.len()]);
            let is_call = rest.trim_start().starts_with('(')
                && FUNCTIONS.iter().any(|function| is(function.name));
            let is_ours = is_call || is("true") || is("false");
            (if is_ours { Piece::Syntax } else { Piece::Word }, rest)
        }
    })
}

/// Each piece with its text as written. Together those are the whole formula.
pub fn pieces(mut formula: &str) -> impl Iterator<Item = (Piece, &str)> {
    std::iter::from_fn(move || {
        let (piece, rest) = first_piece(formula)?;
        let written = &formula[..formula.len() - rest.len()];
        formula = rest;
        Some((piece, written))
    })
}

/// The names in a formula that stand for columns.
pub fn columns_named(formula: &str) -> Vec<String> {
    let name = |(piece, written): (Piece, &str)| match piece {
        Piece::Column(name) => Some(name),
        Piece::Word => Some(written.to_owned()),
        Piece::Text(_) | Piece::Number | Piece::Syntax => None,
    };
    pieces(formula).filter_map(name).collect()
}
