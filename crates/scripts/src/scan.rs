//! What can be told about a script from its text.

use regex_lite::Regex;
use std::sync::LazyLock;

/// This library compiles a pattern at once, but its `\w` is only ASCII, and names can have any
/// letter.
fn pattern(source: &str) -> Option<Regex> {
    Regex::new(&source.replace(r"\w", r"\w\x{AA}-\x{1FFF}\x{3001}-\x{10FFFF}")).ok()
}

/// The only properties of its row that a function can read, or `None` if that is not certain.
pub fn columns_read(source: &str) -> Option<Vec<String>> {
    static OPENING: LazyLock<Option<Regex>> =
        LazyLock::new(|| pattern(r"^\s*(?:\(\s*\{([\w\s,]*)\}\s*\)|\(?\s*([\w]+)\s*\)?)\s*=>"));
    static ACCESS: LazyLock<Option<Regex>> =
        LazyLock::new(|| pattern(r#"^(?:\.([\w$]+)|\[(?:"([^"\\]*)"|'([^'\\]*)')\])"#));
    let opening = OPENING
        .as_ref()?
        .captures(source)
        .filter(|_| !source.contains("eval") && !source.contains("\\u"))?;
    if let Some(names) = opening.get(1) {
        return Some(
            names
                .as_str()
                .split(',')
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty())
                .collect(),
        );
    }
    let parameter = opening.get(2)?.as_str();
    let body = &source[opening.get(0)?.end()..];
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let uses = body
        .match_indices(parameter)
        .map(|(at, _)| (&body[..at], &body[at + parameter.len()..]));
    // A name after a backslash's letter, as in `\nrow`, is inside a string and can be passed over.
    let uses =
        uses.filter(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word));
    uses.map(|(_, after)| {
        Some(
            ACCESS
                .as_ref()?
                .captures(after)?
                .iter()
                .skip(1)
                .flatten()
                .next()?
                .as_str()
                .to_owned(),
        )
    })
    .collect()
}

/// Things that the code names and the sandbox does not have.
pub fn lacking(source: &str) -> Vec<String> {
    static LACKING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        pattern(concat!(
            r"(?:^|[^\w.$])(fetch|XMLHttpRequest|WebSocket|import|require|setTimeout|setInterval|Promise|async|await|Intl",
            r"|localStorage|indexedDB|navigator|postMessage|document\.|window\.|process\.)\b|\.(toLocale[a-zA-Z]*String)\b"
        ))
    });
    static STRINGS: LazyLock<Option<Regex>> =
        LazyLock::new(|| pattern(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#));
    let Some((lacking, strings)) = LACKING.as_ref().zip(STRINGS.as_ref()) else {
        return Vec::new();
    };
    let code = strings.replace_all(source, "''");
    let names = lacking.captures_iter(&code).filter_map(|found| {
        Some(
            found
                .iter()
                .skip(1)
                .flatten()
                .next()?
                .as_str()
                .trim_end_matches('.')
                .to_owned(),
        )
    });
    names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}
