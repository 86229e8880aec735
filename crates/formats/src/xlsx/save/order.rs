//! Writes rewritten rows in their new order.

use super::SaveError;
use super::dom::Element;
use super::moves::Edited;
use super::pieces::check_held;
use std::io::Write;

/// Some of a row's cells, or its tag, or both. Where cells beside a table stay as its rows move, a
/// row is put together from several.
struct Piece {
    row: u32,
    /// The opening tag.
    tag: Option<Box<str>>,
    /// The first cell's column.
    column: u32,
    cells: Box<str>,
}

pub struct InOrder<'o> {
    out: &'o mut dyn Write,
    row_tag: String,
    /// The first place that a new or sorted row takes. Rows above it go straight out, and the rest
    /// wait for the end.
    first_late: u32,
    late: Vec<Piece>,
    late_bytes: u64,
    line: String,
}

impl<'o> InOrder<'o> {
    pub fn new(out: &'o mut dyn Write, prefix: &str, edit: Option<&Edited>) -> Self {
        let first_late = |edit: &Edited| {
            if !edit.moves_whole_rows() {
                return Some(edit.rows.span.start);
            }
            let mut places = edit.change.after.rows.iter().zip(&edit.rows.slots);
            let late = places.find(|(row, slot)| {
                !edit.change.before.rows.holds(**row) || edit.rows.shift(**row) != Some(**slot)
            });
            late.map(|(_, slot)| *slot)
        };
        InOrder {
            out,
            row_tag: format!("{prefix}row"),
            first_late: edit.and_then(first_late).unwrap_or(u32::MAX),
            late: Vec::new(),
            late_bytes: 0,
            line: String::new(),
        }
    }

    pub fn is_late(&self, row: u32) -> bool {
        row >= self.first_late
    }

    /// `cells` stand side by side, from `column` on. A row that is not late comes whole.
    pub fn put(
        &mut self,
        (row, column): (u32, u32),
        tag: Option<Element>,
        cells: &str,
    ) -> Result<(), SaveError> {
        self.line.clear();
        if let Some(mut tag) = tag {
            tag.set("r", row + 1);
            tag.remove("spans");
            tag.write_open(&mut self.line);
            self.line.push('>');
        }
        if !self.is_late(row) {
            self.line.extend([cells, "</", &self.row_tag, ">"]);
            return Ok(self.out.write_all(self.line.as_bytes())?);
        }
        self.late.push(Piece {
            row,
            tag: (!self.line.is_empty()).then(|| self.line.as_str().into()),
            column,
            cells: cells.into(),
        });
        self.late_bytes += (self.line.len() + cells.len()) as u64;
        check_held(self.late_bytes)
    }

    pub fn finish(mut self, alive: &dyn Fn()) -> Result<(), SaveError> {
        self.late.sort_by_key(|piece| (piece.row, piece.column));
        for pieces in self.late.chunk_by(|one, next| one.row == next.row) {
            alive();
            match pieces.iter().find_map(|piece| piece.tag.as_ref()) {
                Some(tag) => self.out.write_all(tag.as_bytes())?,
                None => write!(self.out, "<{} r=\"{}\">", self.row_tag, pieces[0].row + 1)?,
            }
            for piece in pieces {
                self.out.write_all(piece.cells.as_bytes())?;
            }
            write!(self.out, "</{}>", self.row_tag)?;
        }
        Ok(())
    }
}
