//! From a text file to its grid.

use super::blocks::{Blocks, Bytes};
use super::tokens::{Field, Record, Syntax};
use super::{EMPTY_LINE, dialect};
use crate::ReadError;
use crate::grid::{Grid, GridBuilder, TextFile};
use crate::{Remedy, Warning};
use encoding_rs::{Encoding, UTF_8};
use origin::{Dialect, ReadOptions};
use table::text::{counted, listed};
use table::{Cell, CellsBuilder, Kind, Tag};

/// Few enough that a batch's text stays in the processor's cache.
const BATCH_FIELDS: usize = 4_096;

pub async fn read(
    file: Bytes<'_, '_>,
    name: &str,
    options: &ReadOptions,
) -> Result<Grid, ReadError> {
    let chosen = options.encoding.as_ref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| ReadError::UnknownEncoding(label.clone()))
    });
    let chosen = chosen.transpose()?;
    let mut blocks = Blocks::new(file, chosen.unwrap_or(UTF_8));
    match read_as(&mut blocks, name, options).await {
        Err(ReadError::Encoding { .. }) if chosen.is_none() => {}
        read => return read,
    }
    let guess = blocks.guess_encoding().await?;
    let mut grid = read_as(&mut Blocks::new(blocks.file, guess), name, options).await?;
    grid.warnings.push(format!(
        "The file is not UTF-8 and was read as {}. If letters look wrong, choose another encoding.",
        guess.name()
    ));
    Ok(grid)
}

async fn read_as(
    blocks: &mut Blocks<'_, '_>,
    name: &str,
    options: &ReadOptions,
) -> Result<Grid, ReadError> {
    blocks.refill(0, 0).await?;
    let (preamble, declared) = dialect::preamble(&blocks.text).unzip();
    let mut at = preamble.map_or(0, str::len);
    let syntax = dialect::sniff(&blocks.text[at..], name, declared, options)?;
    let dialect = Dialect {
        encoding: blocks.decoder.encoding().name().to_owned(),
        byte_order_mark: Encoding::for_bom(&blocks.bytes).is_some(),
        preamble: preamble.unwrap_or_default().to_owned(),
        separator: syntax.separator.into(),
        quote: syntax.quote.map(char::from),
        line_end: String::new(),
        ends_with_line_end: true,
    };
    let mut lines = Lines::new(syntax, dialect);
    loop {
        at = lines.take_all(&blocks.text, at, blocks.last)?;
        if blocks.last {
            return Ok(lines.finish());
        }
        if let Some(stream) = &mut blocks.file.stream {
            stream.forward(lines.grid.columns());
        }
        blocks.refill(at, lines.rows).await?;
        at = 0;
    }
}

struct Lines {
    syntax: Syntax,
    dialect: Dialect,
    grid: GridBuilder,
    verbatim: CellsBuilder,
    /// Records of one width that are not in the grid yet. Adding them a column at a time is much
    /// the quicker way.
    batch: Vec<Field>,
    batch_width: usize,
    rows: u32,
    stray_quotes: Vec<u32>,
    swallowing: Vec<u32>,
}

impl Lines {
    fn new(syntax: Syntax, dialect: Dialect) -> Self {
        Lines {
            syntax,
            dialect,
            grid: Default::default(),
            verbatim: Default::default(),
            batch: Default::default(),
            batch_width: 1,
            rows: 0,
            stray_quotes: Default::default(),
            swallowing: Default::default(),
        }
    }

    /// Takes each whole record from `at`, and returns where the rest starts.
    #[inline(never)]
    fn take_all(&mut self, text: &str, mut at: usize, last: bool) -> Result<usize, ReadError> {
        let mut record = Record::default();
        while at < text.len() && self.syntax.record(text.as_bytes(), at, last, &mut record) {
            self.take(text, at, &record)?;
            at = record.next;
        }
        self.flush(text).map(|()| at)
    }

    #[inline(never)]
    fn flush(&mut self, text: &str) -> Result<(), ReadError> {
        let rows = self.batch.len() / self.batch_width;
        let mut scratch = Vec::new();
        if rows == 0 {
            return Ok(());
        }
        let first = self.grid.add_rows(rows, self.batch_width)?;
        for index in 0..self.batch_width {
            let mut column = self.grid.column_from(index, first)?;
            for field in self.batch[index..].iter().step_by(self.batch_width) {
                let tag = if field.quoted {
                    Tag::of(Kind::Quoted)
                } else {
                    Tag::WRITTEN
                };
                column.push(Cell {
                    text: field.text(text, self.syntax, &mut scratch),
                    tag,
                })?;
            }
        }
        self.batch.clear();
        Ok(())
    }

    #[inline]
    fn take(&mut self, text: &str, start: usize, record: &Record) -> Result<(), ReadError> {
        if record.fields.len() != self.batch_width || self.batch.len() >= BATCH_FIELDS {
            self.flush(text)?;
            self.batch_width = record.fields.len();
        }
        self.batch.extend_from_slice(&record.fields);
        let row = self.rows;
        let filled = record
            .fields
            .iter()
            .any(|field| !Cell::written(field.raw(text)).is_blank());
        self.rows += 1;
        let line = &text[start..record.end];
        let ending = &text[record.end..record.next];
        if row == 0 {
            self.dialect.line_end = if ending.is_empty() { "\r\n" } else { ending }.to_owned();
        }
        self.dialect.ends_with_line_end = !ending.is_empty();
        let ending = if ending.is_empty() {
            &self.dialect.line_end
        } else {
            ending
        };
        if !filled
            || record.irregular
            || record.fields.len() != self.syntax.width
            || !ending.bytes().eq(self.dialect.line_end.bytes())
        {
            self.verbatim.skip_to(row);
            self.verbatim.push(Cell {
                text: &[line, ending].concat(),
                tag: if filled { Tag::WRITTEN } else { EMPTY_LINE },
            });
        }
        if record.stray_quote {
            self.stray_quotes.push(row + 1);
        }
        if record.has_quoted && self.could_be_several(line) {
            self.swallowing.push(row + 1);
        }
        Ok(())
    }

    /// Whether each line of a record that spans lines would be a whole row on its own.
    fn could_be_several(&self, record: &str) -> bool {
        let bytes = record.as_bytes();
        let mut start = 0;
        let is_whole = |end: usize| {
            let line = &bytes[std::mem::replace(&mut start, end)..end];
            memchr::memchr_iter(self.syntax.separator, line).count() + 1 == self.syntax.width
        };
        let mut ends = memchr::memchr_iter(b'\n', bytes).peekable();
        self.syntax.width > 1 && ends.peek().is_some() && ends.chain([bytes.len()]).all(is_whole)
    }

    fn finish(self) -> Grid {
        let mut grid = self.grid.finish();
        let rows = |rows: &[u32]| {
            format!(
                "{} of the file ({})",
                counted(rows.len(), "row"),
                listed(rows)
            )
        };
        if !self.stray_quotes.is_empty() {
            grid.warnings.push(format!(
                "A stray quotation mark was kept as text in {}.",
                rows(&self.stray_quotes)
            ));
        }
        if !self.swallowing.is_empty() {
            let text = format!(
                "In {}, quotation marks join lines that could each be a row. If they are inch \
                 marks, read quotation marks as plain text.",
                rows(&self.swallowing)
            );
            grid.doubts.push(Warning {
                text,
                remedy: Some(Remedy::LiteralQuotes),
            });
        }
        grid.text = Some(TextFile {
            dialect: self.dialect,
            width: self.syntax.width as u32,
            verbatim: self.verbatim.finish(),
        });
        grid
    }
}
