//! Placeholders in a formula.

use super::Redactor;
use super::redactor::Kind;
use steps::{Piece, pieces};
use table::text::bracketed;

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

impl Redactor {
    pub(super) fn cover_formula(&mut self, formula: &str) -> String {
        let cover = |(piece, written): (Piece, &str)| match piece {
            Piece::Column(name) => bracketed(&self.cover_name(&name)),
            Piece::Text(text) => quoted(&self.cover_value(Kind::Text, &text)),
            Piece::Number => self.cover_value(Kind::Source, written),
            Piece::Word => self.cover_name_or_value(Kind::Source, written),
            Piece::Syntax => written.to_owned(),
        };
        pieces(formula).map(cover).collect()
    }

    pub(super) fn uncover_formula(&self, formula: &str) -> String {
        let uncover = |(piece, written): (Piece, &str)| match (piece, self.find(written)) {
            (Piece::Column(name), _) if self.uncover(&name) != name => {
                bracketed(&self.uncover(&name))
            }
            (Piece::Text(text), _) if self.uncover(&text) != text => quoted(&self.uncover(&text)),
            (Piece::Word, Some(hidden)) => match hidden.kind {
                Kind::Name => bracketed(&hidden.real),
                Kind::Text => quoted(&hidden.real),
                Kind::Number | Kind::Source => hidden.real.clone(),
            },
            _ => written.to_owned(),
        };
        pieces(formula).map(uncover).collect()
    }
}
