//! Placeholders in JavaScript. Only the language's own words and signs are left as they are.

use super::Redactor;
use super::lexer::{Token, tokens};
use super::redactor::{Hidden, Kind};
use serde_json::Value;

const BUILT_IN: &str = "\
    row rows tables undefined NaN Infinity Array Boolean Date JSON Map Math Number Object RegExp \
    Set String abs add at ceil charAt concat endsWith entries every exec fill filter find \
    findIndex flat flatMap floor forEach from fromEntries get getDate getDay getFullYear \
    getMonth getTime has includes indexOf isArray isFinite isInteger isNaN join keys lastIndexOf \
    length localeCompare map match matchAll max min normalize padEnd padStart parse parseFloat \
    parseInt pop pow push reduce repeat replace replaceAll reverse round set shift sign size \
    slice some sort splice split sqrt startsWith stringify substring test toFixed toISOString \
    toLowerCase toString toUpperCase trim trimEnd trimStart trunc values";

const KEYWORDS: &str = "break case catch const continue default delete do else false finally for function if in \
    instanceof let new null of return switch this throw true try typeof var void while";

fn is_of_language(word: &str) -> bool {
    let is_letter = word.len() == 1 && !word.starts_with(|c: char| c.is_ascii_digit());
    is_letter
        || BUILT_IN
            .split(' ')
            .chain(KEYWORDS.split(' '))
            .any(|own| own == word)
}

fn string_value(written: &str) -> Option<String> {
    jsonc_parser::parse_to_serde_value(written, &Default::default()).ok()
}

/// A text as it stands between any quotation marks.
fn escaped(hidden: &Hidden) -> String {
    let json = Value::from(&*hidden.real).to_string();
    json[1..json.len() - 1]
        .replace('\'', "\\'")
        .replace('`', "\\`")
        .replace("${", "\\${")
}

impl Redactor {
    /// Code that cannot be cut into tokens is hidden whole.
    pub(super) fn cover_code(&mut self, code: &str) -> String {
        let covered = tokens(code).and_then(|tokens| {
            tokens
                .into_iter()
                .map(|(token, written)| self.cover_token(token, written))
                .collect()
        });
        covered.unwrap_or_else(|| self.cover_value(Kind::Source, code))
    }

    fn cover_token(&mut self, token: Token, written: &str) -> Option<String> {
        Some(match token {
            Token::Word if is_of_language(written) => written.to_owned(),
            Token::Word => self.cover_name_or_value(Kind::Source, written),
            Token::String => {
                Value::from(self.cover_name_or_value(Kind::Text, &string_value(written)?))
                    .to_string()
            }
            Token::Template | Token::Pattern => self.cover_value(Kind::Source, written),
            Token::Comment => " ".to_owned(),
            Token::Sign => written.to_owned(),
        })
    }

    pub fn uncover_code(&self, code: &str) -> String {
        let Some(tokens) = tokens(code) else {
            return self.fill_in(code, escaped);
        };
        let mut out = String::new();
        for (token, written) in tokens {
            let spell = |hidden: &Hidden| match (token, hidden.kind) {
                (Token::Template | Token::Pattern, Kind::Source) => hidden.real.clone(),
                (Token::Pattern, _) => as_pattern(&hidden.real),
                _ => escaped(hidden),
            };
            match (token, self.find(written)) {
                (Token::Word, Some(hidden)) => push_word(hidden, &mut out),
                (Token::String | Token::Template | Token::Pattern, _) => {
                    out.push_str(&self.fill_in(written, spell))
                }
                (Token::Word | Token::Comment | Token::Sign, _) => out.push_str(written),
            }
        }
        out
    }
}

/// A regular expression that matches just this text.
fn as_pattern(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii() && !c.is_alphanumeric() && c != ' ' => format!("\\x{:02x}", c as u32),
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
}

/// For a placeholder that the model wrote as a bare word.
fn push_word(hidden: &Hidden, out: &mut String) {
    let real = &hidden.real;
    let is_word = real.starts_with(char::is_alphabetic)
        && real.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_member = out.ends_with('.') && !out.ends_with("...");
    let string = Value::from(&**real).to_string();
    match hidden.kind {
        Kind::Source | Kind::Number => out.push_str(real),
        Kind::Name if is_word => out.push_str(real),
        Kind::Name | Kind::Text if is_member => {
            if !out.ends_with("?.") {
                out.pop();
            }
            out.extend(["[", &string, "]"]);
        }
        Kind::Name | Kind::Text => out.push_str(&string),
    }
}

#[cfg(test)]
mod tests {
    use super::Redactor;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const PIECES: &str = "Quixote 77123 / ' \" ` ${ } { ( ) [ ] \\ \\u \\u{ \\x \n // /* */ é \u{2028} \
                          😀 . #! <!-- --> => 0x “ _ , : op";

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3_000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn text_that_makes_no_sense_hides_its_words_too(
            pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split(' '))), 0..12),
        ) {
            let text = pieces.concat();
            let mut redactor = Redactor::default();
            for covered in [redactor.cover_code(&text), redactor.cover_formula(&text)] {
                prop_assert!(!covered.contains("Quixote") && !covered.contains("77123"), "{covered}");
            }
            prop_assert_eq!(Redactor::default().uncover_code(&text), text.clone());
            prop_assert!(crate::answer::call_in(&text).is_err());
        }
    }
}
