//! How a formula uses its ranges and functions.

use super::functions::{self, Takes};
use super::{Formula, Kind, Piece, Reference};

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The pieces that are ranges of which Excel takes one cell, unless the formula is an array.
    pub intersected: Vec<usize>,
    /// It could give several values.
    pub may_spill: bool,
    /// Every function and construct in it is on the list.
    pub is_listed: bool,
    /// It reads cells that its references do not name.
    pub reads_anything: bool,
}

/// An open bracket.
struct Frame {
    /// Empty for a bracket that only groups.
    function: String,
    argument: usize,
    /// What the bracket as a whole is taken as.
    outer: Takes,
    is_in_array: bool,
    first_range: Option<Reference>,
}

impl Frame {
    fn takes(&self) -> Takes {
        match functions::takes(&self.function, self.argument) {
            _ if self.function.is_empty() => self.outer,
            Takes::Either => self.outer,
            takes => takes,
        }
    }

    fn is_array_argument(&self) -> bool {
        self.is_in_array || self.takes() == Takes::Array
    }
}

fn is_beside_operator(pieces: &[Piece], index: usize) -> bool {
    let is_solid = |piece: &&Piece| piece.kind != Kind::Space;
    let before = pieces[..index].iter().rfind(is_solid);
    let after = pieces[index + 1..].iter().find(is_solid);
    let mut neighbours = before.into_iter().chain(after);
    neighbours.any(|piece| piece.kind == Kind::Operator && piece.text != ":")
}

/// Whether an operator works on the bracket that opens here.
fn is_operand(pieces: &[Piece], open: usize) -> bool {
    let mut depth = 0;
    let close = pieces[open..].iter().position(|piece| {
        match piece.kind {
            Kind::Call | Kind::Group => depth += 1,
            Kind::Close => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    let is_operator = |piece: Option<&Piece>| piece.is_some_and(|own| own.kind == Kind::Operator);
    let is_solid = |piece: &&Piece| piece.kind != Kind::Space;
    let after = close.and_then(|close| pieces[open + close + 1..].iter().find(is_solid));
    is_operator(pieces[..open].iter().rfind(is_solid)) || is_operator(after)
}

impl Usage {
    pub fn of(formula: &Formula) -> Usage {
        let mut usage = Usage {
            is_listed: true,
            ..Usage::default()
        };
        let pieces = &formula.pieces;
        let mut references = formula.references.iter();
        let mut frames = Vec::<Frame>::new();
        for (index, piece) in pieces.iter().enumerate() {
            match &piece.kind {
                Kind::Call | Kind::Group => {
                    let frame = usage.open(pieces, index, frames.last());
                    frames.push(frame);
                }
                Kind::Close => _ = frames.pop(),
                Kind::Separator => usage.separate(frames.last_mut()),
                Kind::Reference { .. } => {
                    if let Some(reference) = references.next() {
                        usage.read(formula, index, reference, &mut frames);
                    }
                }
                // A range between two calculated ends, or the cells that two ranges share.
                Kind::Operator if piece.text == ":" || piece.text.trim().is_empty() => {
                    usage.reads_anything = true;
                    usage.is_listed = false;
                }
                Kind::Name | Kind::Unreadable => usage.is_listed = false,
                Kind::Operator | Kind::Literal | Kind::Space => {}
            }
        }
        usage
    }

    fn open(&mut self, pieces: &[Piece], index: usize, parent: Option<&Frame>) -> Frame {
        let piece = &pieces[index];
        let mut function = String::new();
        if piece.kind == Kind::Call {
            function = functions::bare_name(&piece.text);
            let is_listed = functions::is_listed(&function);
            let gives_ranges = ["INDEX", "XLOOKUP", "ROW", "COLUMN"].contains(&&*function);
            self.is_listed &= is_listed;
            self.may_spill |= !is_listed || gives_ranges;
            self.reads_anything |= functions::reads_anywhere(&function);
        }
        self.may_spill |= piece.text == "{";
        let outer = parent.filter(|_| !is_operand(pieces, index));
        Frame {
            function,
            argument: 0,
            outer: outer.map_or(Takes::Value, Frame::takes),
            is_in_array: parent.is_some_and(Frame::is_array_argument),
            first_range: None,
        }
    }

    fn separate(&mut self, frame: Option<&mut Frame>) {
        let Some(frame) = frame else {
            return;
        };
        frame.argument += 1;
        // Searching by halves gives other answers than Excel's on lists that are not in order.
        let is_search_mode = [("XLOOKUP", 5), ("XMATCH", 3)];
        self.is_listed &= !is_search_mode.contains(&(&*frame.function, frame.argument));
    }

    fn read(&mut self, formula: &Formula, index: usize, range: &Reference, frames: &mut [Frame]) {
        if let Some(frame) = frames.last_mut() {
            let first = *frame.first_range.get_or_insert(*range);
            // Excel stretches the range that is added up to the size of the one that is tested.
            let is_stretched = ["SUMIF", "AVERAGEIF"].contains(&&*frame.function)
                && frame.argument == 2
                && first.area().size() != range.area().size();
            self.reads_anything |= is_stretched;
            self.is_listed &= !is_stretched;
        }
        if formula.is_array || !range.is_several_cells() {
            return;
        }
        let frame = frames.last();
        let takes_one = is_beside_operator(&formula.pieces, index)
            || frame.is_none_or(|frame| frame.takes() == Takes::Value);
        if !frame.is_some_and(Frame::is_array_argument) {
            if takes_one {
                self.intersected.push(index);
            }
            return;
        }
        // These go through an array only in an array formula, whatever is around them.
        let needs_array = |frame: &Frame| {
            frame.is_in_array && ["IF", "IFERROR", "IFNA", "CHOOSE"].contains(&&*frame.function)
        };
        self.is_listed &= !(takes_one && frames.iter().any(needs_array));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_range_that_stands_for_a_value_is_cut_to_one_cell() {
        for (text, count) in [
            ("A:A*2", 1),
            ("SUM(A:A)*2", 0),
            ("SUM((A1:A3)*2)", 1),
            ("VLOOKUP(A:A,C:D,2)", 1),
            ("SUMPRODUCT((A:A=1)*LEN(B:B))", 0),
            ("SUM(IF(C1,A:A,B:B))", 0),
            ("SUMIFS(A:A,B:B,C:C)", 1),
        ] {
            let usage = Usage::of(&Formula::parse(text));
            assert_eq!(usage.intersected.len(), count, "{text}");
        }
    }
}
