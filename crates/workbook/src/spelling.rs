//! A result as a table's cell.

use crate::Datum;
use crate::datum::to_fifteen_digits;
use crate::number_format::NumberFormat;
use foldhash::HashMap;
use table::{Kind, Tag};

/// Writes results in the number formats of one column.
pub struct Speller<'a> {
    formats: &'a [String],
    since_1904: bool,
    parsed: HashMap<Tag, NumberFormat>,
}

impl<'a> Speller<'a> {
    pub fn new(formats: &'a [String], since_1904: bool) -> Self {
        Speller {
            formats,
            since_1904,
            parsed: HashMap::default(),
        }
    }

    /// `model` is the tag of a cell that is shown as this one should be.
    pub fn spell(&mut self, result: &Datum, model: Tag, out: &mut String) -> Tag {
        let kind = match result {
            Datum::Number(number) => {
                let parse = || {
                    let own = model.format().and_then(|index| self.formats.get(index));
                    NumberFormat::parse(match (own, model.kind()) {
                        (Some(code), _) => code,
                        (None, Kind::Date) => "yyyy-mm-dd",
                        (None, Kind::Span) => "[h]:mm:ss",
                        (None, _) => "",
                    })
                };
                let format = self.parsed.entry(model).or_insert_with(parse);
                format.write(to_fifteen_digits(*number), self.since_1904, out)
            }
            Datum::Bool(truth) => {
                out.push_str(if *truth { "TRUE" } else { "FALSE" });
                Kind::Bool
            }
            Datum::Error(text) => {
                out.push_str(text);
                Kind::Error
            }
            Datum::Text(text) => {
                out.push_str(text);
                Kind::Text
            }
            Datum::Blank | Datum::Unknown => Kind::Text,
        };
        let tag = Tag::of(kind).with_formula(true);
        tag.with_format(model.format().filter(|_| tag.is_typed()))
    }
}
