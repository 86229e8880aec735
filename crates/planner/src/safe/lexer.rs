//! JavaScript cut into tokens, only as finely as hiding its literals needs.

/// After one of these words, a slash opens a regular expression and does not divide.
const BEFORE_VALUE: [&str; 8] = [
    "return", "typeof", "case", "else", "do", "in", "of", "throw",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A keyword, a name or a number.
    Word,
    /// With its quotation marks.
    String,
    /// Some text of a template, without the marks around it.
    Template,
    /// A regular expression, without its slashes and flags.
    Pattern,
    Comment,
    /// Punctuation, flags or space.
    Sign,
}

struct Lexer<'a> {
    rest: &'a str,
    tokens: Vec<(Token, &'a str)>,
    /// For each brace that is open, whether it is a template's `${`.
    braces: Vec<bool>,
    follows_value: bool,
}

/// Each token as written. Together they are the whole code. `None` if one of them does not end.
pub fn tokens(code: &str) -> Option<Vec<(Token, &str)>> {
    let mut lexer = Lexer {
        rest: code,
        tokens: Vec::new(),
        braces: Vec::new(),
        follows_value: false,
    };
    while let Some(first) = lexer.rest.chars().next() {
        lexer.read_token(first)?;
    }
    Some(lexer.tokens)
}

/// Where `is_end` first accepts the rest of a text, passing over whatever a backslash escapes.
fn unescaped_end(text: &str, mut is_end: impl FnMut(&str) -> bool) -> Option<usize> {
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if is_end(&text[at..]) {
            return Some(at);
        }
    }
    None
}

impl<'a> Lexer<'a> {
    fn take(&mut self, token: Token, length: usize) -> &'a str {
        let (written, rest) = self.rest.split_at(length);
        self.tokens.push((token, written));
        self.rest = rest;
        written
    }

    fn length_of(&self, is_part: impl Fn(char) -> bool) -> usize {
        self.rest.find(|c| !is_part(c)).unwrap_or(self.rest.len())
    }

    fn read_token(&mut self, first: char) -> Option<()> {
        let after = &self.rest[first.len_utf8()..];
        match first {
            _ if first.is_whitespace() => _ = self.take(Token::Sign, first.len_utf8()),
            '/' if after.starts_with('/') => {
                _ = self.take(Token::Comment, self.length_of(|c| c != '\n'))
            }
            '/' if after.starts_with('*') => {
                _ = self.take(Token::Comment, after[1..].find("*/")? + 4)
            }
            '/' if !self.follows_value => self.read_pattern()?,
            '`' => self.read_template()?,
            '}' if self.braces.pop() == Some(true) => self.read_template()?,
            '"' | '\'' => {
                self.take(
                    Token::String,
                    unescaped_end(after, |rest| rest.starts_with(first))? + 2,
                );
                self.follows_value = true;
            }
            _ if first.is_ascii_punctuation() && !matches!(first, '_' | '$') => {
                if first == '{' {
                    self.braces.push(false);
                }
                self.take(Token::Sign, 1);
                self.follows_value = matches!(first, ')' | ']' | '}');
            }
            _ => self.read_word(first.is_ascii_digit()),
        }
        Some(())
    }

    fn read_word(&mut self, is_number: bool) {
        let is_part = |c: char| match c {
            '_' | '$' => true,
            '.' => is_number,
            _ => !c.is_ascii_punctuation() && !c.is_whitespace(),
        };
        let word = self.take(Token::Word, self.length_of(is_part));
        self.follows_value = !BEFORE_VALUE.contains(&word);
    }

    /// From a backtick, or the brace that ends a `${`, to the next of those.
    fn read_template(&mut self) -> Option<()> {
        self.take(Token::Sign, 1);
        let length = unescaped_end(self.rest, |rest| {
            rest.starts_with('`') || rest.starts_with("${")
        })?;
        self.take(Token::Template, length);
        self.follows_value = self.rest.starts_with('`');
        if self.follows_value {
            self.take(Token::Sign, 1);
        } else {
            self.take(Token::Sign, 2);
            self.braces.push(true);
        }
        Some(())
    }

    fn read_pattern(&mut self) -> Option<()> {
        self.take(Token::Sign, 1);
        let mut is_in_class = false;
        let length = unescaped_end(self.rest, |rest| {
            is_in_class = rest.starts_with('[') || (is_in_class && !rest.starts_with(']'));
            rest.starts_with('/') && !is_in_class
        })?;
        self.take(Token::Pattern, length);
        self.take(Token::Sign, 1);
        let flags = self.length_of(char::is_alphanumeric);
        if self.rest[..flags]
            .chars()
            .all(|flag| "dgimsuvy".contains(flag))
        {
            self.take(Token::Sign, flags);
        }
        self.follows_value = true;
        Some(())
    }
}
