//! Placeholders in JavaScript. Only the language's own words and signs are left as they are.

use super::Redactor;
use super::redactor::{Hidden, Kind};
use ress::tokens::{Template, Token};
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

/// Rewrites each token, given it as written and the code so far. `None` if the code cannot be cut
/// into tokens.
fn rewrite(
    code: &str,
    mut each: impl FnMut(Token<&str>, &str, &mut String) -> Option<()>,
) -> Option<String> {
    let mut out = String::new();
    let mut end = 0;
    for item in ress::Scanner::new(code) {
        let item = item.ok()?;
        out.push_str(
            code.get(end..item.span.start)
                .filter(|gap| gap.trim().is_empty())?,
        );
        each(
            item.token,
            code.get(item.span.start..item.span.end)?,
            &mut out,
        )?;
        end = item.span.end;
    }
    (end == code.len()).then_some(out)
}

fn string_value(written: &str) -> Option<String> {
    jsonc_parser::parse_to_serde_value(written, &Default::default()).ok()
}

/// The marks around a piece of a template, and the text between them.
fn template_parts<'a>(template: &Template<&str>, written: &'a str) -> Option<[&'a str; 3]> {
    let closing = match template {
        Template::NoSub(_) | Template::Tail(_) => "`",
        Template::Head(_) | Template::Middle(_) => "${",
    };
    let (opening, rest) = written.split_at_checked(1)?;
    Some([opening, rest.strip_suffix(closing)?, closing])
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
    pub(super) fn cover_code(&mut self, code: &str) -> String {
        let covered = rewrite(code, |token, written, out| {
            out.push_str(&self.cover_token(token, written)?);
            Some(())
        });
        covered.unwrap_or_else(|| self.cover_value(Kind::Source, code))
    }

    fn cover_token(&mut self, token: Token<&str>, written: &str) -> Option<String> {
        let is_built_in = written.len() == 1 || BUILT_IN.split(' ').any(|name| name == written);
        Some(match token {
            Token::Ident(_) if is_built_in => written.to_owned(),
            Token::Ident(_) => self.cover_name_or_value(Kind::Source, written),
            Token::Number(_) => self.cover_value(Kind::Source, written),
            Token::String(_) => {
                Value::from(self.cover_name_or_value(Kind::Text, &string_value(written)?))
                    .to_string()
            }
            Token::RegEx(_) => {
                let (pattern, flags) = written.strip_prefix('/')?.rsplit_once('/')?;
                flags
                    .chars()
                    .all(|flag| "dgimsuvy".contains(flag))
                    .then_some(())?;
                format!("/{}/{flags}", self.cover_value(Kind::Source, pattern))
            }
            Token::Template(template) => {
                let [opening, text, closing] = template_parts(&template, written)?;
                [opening, &self.cover_value(Kind::Source, text), closing].concat()
            }
            Token::Comment(_) => " ".to_owned(),
            Token::Boolean(_) | Token::Keyword(_) | Token::Null | Token::Punct(_) | Token::EoF => {
                written.to_owned()
            }
        })
    }

    pub fn uncover_code(&self, code: &str) -> String {
        let uncovered = rewrite(code, |token, written, out| {
            self.uncover_token(token, written, out);
            Some(())
        });
        // It will fail when it is run, and say why.
        uncovered.unwrap_or_else(|| code.to_owned())
    }

    fn uncover_token(&self, token: Token<&str>, written: &str, out: &mut String) {
        let text = match (token, self.find(written)) {
            (Token::Ident(_), Some(hidden)) => return push_word(hidden, out),
            (Token::String(_), _) => self.fill_in(written, escaped),
            (Token::Template(_), _) => self.fill_in(written, |hidden| match hidden.kind {
                Kind::Source => hidden.real.clone(),
                _ => escaped(hidden),
            }),
            (Token::RegEx(_), _) => self.fill_in(written, |hidden| match hidden.kind {
                Kind::Source => hidden.real.clone(),
                _ => as_pattern(&hidden.real),
            }),
            _ => written.to_owned(),
        };
        out.push_str(&text);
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
