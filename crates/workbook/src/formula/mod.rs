//! An Excel formula in pieces, so that its references can be moved and nothing else is touched.

pub mod functions;
mod reference;
pub(crate) mod resolve;
pub(crate) mod structured;
pub(crate) mod usage;

pub use reference::{Reference, split_sheet};

use formualizer_parse::tokenizer::{TokenStream, TokenSubType, TokenType};
use std::rc::Rc;

const ARRAY_MARK: &str = "{=";

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A number, a text, a truth or an error.
    Literal,
    Space,
    Operator,
    /// A function's name, with its opening bracket.
    Call,
    /// Any other opening bracket or brace.
    Group,
    Close,
    Separator,
    /// A defined name, or a part of an Excel table.
    Name,
    /// The piece's text is only what stands before the cells, such as `Rates!`.
    Reference {
        sheet: Option<String>,
    },
    /// A whole formula that could not be taken apart.
    Unreadable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub kind: Kind,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub pieces: Rc<[Piece]>,
    /// One for each piece that is a reference, in order.
    pub references: Vec<Reference>,
    pub is_array: bool,
}

#[derive(Default)]
struct Builder {
    pieces: Vec<Piece>,
    references: Vec<Reference>,
}

impl Builder {
    fn push(&mut self, kind: Kind, text: &str) {
        self.pieces.push(Piece {
            kind,
            text: text.to_owned(),
        });
    }

    fn push_operand(&mut self, text: &str) {
        let (sheet, place) = split_sheet(text);
        let Some(reference) = Reference::parse(place) else {
            return self.push(Kind::Name, text);
        };
        self.push(Kind::Reference { sheet }, &text[..text.len() - place.len()]);
        self.references.push(reference);
    }

    fn push_token(&mut self, token: (TokenType, TokenSubType), text: &str) {
        use {TokenSubType as Sub, TokenType::*};
        match token {
            (Operand, Sub::Range) => self.push_operand(text),
            // `A1:INDEX(` comes as one token.
            (Func, Sub::Open) if let Some((corner, call)) = text.rsplit_once(':') => {
                if !corner.is_empty() {
                    self.push_operand(corner);
                }
                self.push(Kind::Operator, ":");
                self.push(Kind::Call, call);
            }
            (Func, Sub::Open) => self.push(Kind::Call, text),
            (Paren | Array, Sub::Open) => self.push(Kind::Group, text),
            (Func | Paren | Array, _) => self.push(Kind::Close, text),
            (Sep, _) => self.push(Kind::Separator, text),
            (Whitespace, _) => self.push(Kind::Space, text),
            (OpPrefix | OpInfix | OpPostfix, _) => self.push(Kind::Operator, text),
            (Operand | Literal, _) => self.push(Kind::Literal, text),
        }
    }

    fn of(source: &str) -> Option<Builder> {
        let mut builder = Builder::default();
        let mut end = 1;
        for span in &TokenStream::new(source).ok()?.spans {
            let gap = source.get(end..span.start)?;
            if !gap.is_empty() {
                builder.push(Kind::Space, gap);
            }
            let text = source.get(span.start..span.end)?;
            builder.push_token((span.token_type, span.subtype), text);
            end = span.end;
        }
        builder.push(Kind::Space, source.get(end..)?);
        Some(builder)
    }
}

impl Formula {
    /// `text` has no equals sign, as in a file.
    pub fn parse(text: &str) -> Formula {
        let builder = Builder::of(&format!("={text}")).unwrap_or_else(|| {
            let mut whole = Builder::default();
            whole.push(Kind::Unreadable, text);
            whole
        });
        Formula {
            pieces: builder.pieces.into(),
            references: builder.references,
            is_array: false,
        }
    }

    /// Reads the form of `FormulaTexts`. The result stands in the sheet's first row.
    pub fn from_stored(stored: &str) -> Formula {
        let array = stored.strip_prefix(ARRAY_MARK);
        let text = array.or(stored.strip_prefix('=')).unwrap_or(stored);
        Formula {
            is_array: array.is_some(),
            ..Formula::parse(text)
        }
    }

    /// The form of `FormulaTexts`, for a formula that stands in this row.
    pub fn to_stored(&self, row: u32) -> String {
        let mut stored = String::from(if self.is_array { ARRAY_MARK } else { "=" });
        self.write(-i64::from(row), &mut stored);
        stored
    }

    /// As Excel's formula bar has it, for a formula of the first row that is copied to this one.
    pub fn shown_in(&self, row: u32) -> String {
        let mut text = String::from("=");
        self.write(i64::from(row), &mut text);
        text.replace("_xlfn.", "")
    }

    /// Writes it as it would be if copied so many rows down.
    pub fn write(&self, rows: i64, out: &mut String) {
        let mut references = self.references.iter();
        for piece in self.pieces.iter() {
            out.push_str(&piece.text);
            if matches!(piece.kind, Kind::Reference { .. })
                && let Some(reference) = references.next()
            {
                reference.copied(rows, 0).write(out);
            }
        }
    }

    pub fn copied(&self, rows: i64, columns: i64) -> Formula {
        let references = self.references.iter();
        self.with_references(references.map(|own| own.copied(rows, columns)).collect())
    }

    pub fn with_references(&self, references: Vec<Reference>) -> Formula {
        Formula {
            pieces: self.pieces.clone(),
            references,
            is_array: self.is_array,
        }
    }

    /// The sheet that each reference names.
    pub fn sheets(&self) -> impl Iterator<Item = Option<&str>> {
        self.pieces.iter().filter_map(|piece| match &piece.kind {
            Kind::Reference { sheet } => Some(sheet.as_deref()),
            _ => None,
        })
    }

    /// In capitals, and without the prefixes that files give newer functions.
    pub fn functions(&self) -> impl Iterator<Item = String> {
        let calls = self.pieces.iter().filter(|piece| piece.kind == Kind::Call);
        calls.map(|call| functions::bare_name(&call.text))
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.pieces.iter().any(|piece| piece.kind == kind)
    }
}

impl std::fmt::Display for Formula {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut text = String::new();
        self.write(0, &mut text);
        out.write_str(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_written_back_as_it_came() {
        for text in [
            "SUM( A1:B$2 ,'It''s'!$C3)&\"A1\"",
            "IF(A1,\r\n {1,2;3,4},Sales[[#This Row],[Qty]])",
            "SUM(A1:INDEX(A:A,3))+#REF!+3:4",
            "\"never closed",
        ] {
            assert_eq!(Formula::parse(text).to_string(), text);
        }
    }

    #[test]
    fn a_formula_filled_down_is_stored_alike_in_every_row() {
        let third = Formula::parse("SUM(F$2:F2)+E3").to_stored(2);
        assert_eq!(third, Formula::parse("SUM(F$2:F8)+E9").to_stored(8));
        assert_eq!(Formula::from_stored(&third).shown_in(4), "=SUM(F$2:F4)+E5");
    }
}
