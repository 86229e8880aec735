//! All of a sheet but its rows, which are streamed.

use super::SaveError;
use super::dom::Document;
use super::pieces::{Packed, check_held, each_piece, pack};
use crate::ReadError;
use memchr::memmem;
use std::io::{self, Read, Write};
use std::ops::Range;

/// Stands for the rows while the rest of a sheet is a tree.
const ROWS_MARK: &str = "<!--rows-->";

pub struct Frame {
    pub document: Document,
    pub prefix: String,
    pub hidden_rows: usize,
    /// The bytes of the part that are inside `sheetData`.
    rows: Range<u64>,
}

fn no_cells() -> ReadError {
    ReadError::damaged("a sheet has no cells element")
}

fn count_hidden(xml: &str) -> usize {
    [" hidden=\"1\"", " hidden=\"true\""]
        .iter()
        .map(|mark| memmem::find_iter(xml.as_bytes(), mark).count())
        .sum()
}

/// The prefix of `sheetData`, and where its opening tag ends.
fn opening(xml: &str) -> Option<(&str, usize)> {
    let name = xml.find("sheetData")?;
    Some((
        &xml[xml[..name].rfind('<')? + 1..name],
        name + xml[name..].find('>')? + 1,
    ))
}

impl Frame {
    pub fn read(part: impl Read) -> Result<Frame, SaveError> {
        let mut head = String::new();
        let mut tail = None::<String>;
        let mut prefix = String::new();
        let mut rows = 0..0;
        let mut read = 0;
        let mut hidden = 0;
        each_piece(part, |mut piece| {
            let length = piece.len();
            if head.is_empty() {
                let Some((found, start)) = opening(piece) else {
                    return Ok(0);
                };
                prefix = found.to_owned();
                rows = start as u64..start as u64;
                match piece[..start].strip_suffix("/>") {
                    Some(open) => {
                        (head, tail) = (format!("{open}>"), Some(format!("</{prefix}sheetData>")))
                    }
                    None => head = piece[..start].to_owned(),
                }
                piece = &piece[start..];
            }
            read += length as u64;
            hidden += count_hidden(piece);
            // The last one counts, since a comment or a cell's CDATA could spell one too.
            if let Some(end) =
                memmem::find_iter(piece.as_bytes(), &format!("</{prefix}sheetData")).last()
            {
                (rows.end, tail) = (
                    read - (piece.len() - end) as u64,
                    Some(piece[end..].to_owned()),
                );
            } else if let Some(tail) = &mut tail {
                tail.push_str(piece);
                check_held(tail.len() as u64)?;
            }
            Ok(length)
        })?;
        let tail = tail.ok_or_else(no_cells)?;
        let document = Document::parse(&[&head, ROWS_MARK, &tail].concat())?;
        Ok(Frame {
            document,
            prefix,
            hidden_rows: hidden.saturating_sub(count_hidden(&tail)),
            rows,
        })
    }

    /// Narrows the part that this was read from to its rows.
    pub fn rows<R: Read>(&self, mut part: R) -> Result<io::Take<R>, ReadError> {
        io::copy(&mut part.by_ref().take(self.rows.start), &mut io::sink())?;
        Ok(part.take(self.rows.end - self.rows.start))
    }

    /// The sheet, around the rows that `write_rows` writes.
    pub fn pack(
        &self,
        write_rows: impl FnOnce(&mut dyn Write) -> Result<(), SaveError>,
    ) -> Result<Packed, SaveError> {
        let xml = self.document.to_xml();
        let (head, tail) = xml.split_once(ROWS_MARK).ok_or_else(no_cells)?;
        pack(|out| {
            out.write_all(head.as_bytes())?;
            write_rows(out)?;
            Ok(out.write_all(tail.as_bytes())?)
        })
    }
}
