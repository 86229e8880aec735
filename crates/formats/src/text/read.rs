//! From a text file to its grid.

use super::blocks::{Blocks, Bytes, likeliest_encoding};
use super::tokens::{Field, Record, Syntax};
use super::{EMPTY_LINE, dialect, prose};
use crate::ReadError;
use crate::grid::{Grid, GridBuilder, TextFile};
use crate::{Remedy, Warning};
use encoding_rs::{Encoding, UTF_8};
use origin::{Dialect, ReadOptions};
use std::io::Read;
use table::text::{counted, listed};
use table::{Cell, CellsBuilder, Kind, Tag};

/// Few enough that a batch's text stays in the processor's cache.
const BATCH_FIELDS: usize = 4_096;

/// So much of a file of markup is enough to tell its encoding.
const SAMPLE_BYTES: usize = 1 << 20;
/// A line with more empty fields than this at its end is taken without them.
const MAX_TRAILING_FIELDS: usize = 256;

fn chosen_encoding(options: &ReadOptions) -> Result<Option<&'static Encoding>, ReadError> {
    let named = |label: &String| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| ReadError::UnknownEncoding(label.clone()))
    };
    options.encoding.as_ref().map(named).transpose()
}

/// The encoding that a web page or an XML file names near its start.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2048)]).to_lowercase();
    let (_, rest) = start
        .split_once("charset=")
        .or(start.split_once("encoding="))?;
    let label = rest
        .trim_start_matches(['"', '\''])
        .split(['"', '\'', '>', ' ', ';'])
        .next()?;
    // Text that could be read this far as bytes is not UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label.as_bytes()).filter(|own| own.is_ascii_compatible())
}

/// The text of a web page or an XML file. A byte order mark overrides everything else.
pub fn decode_whole(mut source: impl Read, options: &ReadOptions) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    let encoding = match chosen_encoding(options)? {
        Some(chosen) => chosen,
        None if simdutf8::basic::from_utf8(&bytes).is_ok() => UTF_8,
        None => declared_encoding(&bytes)
            .filter(|own| *own != UTF_8)
            .unwrap_or_else(|| {
                let mut sample = bytes[..bytes.len().min(SAMPLE_BYTES)].to_vec();
                likeliest_encoding(&mut sample, bytes.len() <= SAMPLE_BYTES)
            }),
    };
    match encoding.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, used, true) => Err(ReadError::Encoding {
            encoding: used.name(),
            line: text
                .split('\u{fffd}')
                .next()
                .unwrap_or_default()
                .lines()
                .count() as u32,
        }),
    }
}

/// `="00417"` is how some systems make Excel keep a code's zeros.
#[inline]
fn unwrapped(cell: Cell) -> Cell {
    let inner = cell
        .text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    inner
        .filter(|inner| !inner.contains('"'))
        .map_or(cell, |inner| Cell::of(Kind::Text, inner))
}

pub async fn read(
    file: Bytes<'_, '_>,
    name: &str,
    options: &ReadOptions,
) -> Result<Grid, ReadError> {
    let chosen = chosen_encoding(options)?;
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
    let is_told_how =
        options.header.is_some() || options.separator.is_some() || options.range.is_some();
    if let Some(kind) = prose::kind_of(&blocks.text).filter(|_| !is_told_how) {
        return Err(ReadError::WrongKind(kind));
    }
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

/// Excel pads a line to its last column if a cell there was ever touched.
#[inline]
fn without_long_tail<'a>(fields: &'a [Field], text: &str) -> &'a [Field] {
    if fields.len() <= MAX_TRAILING_FIELDS {
        return fields;
    }
    let is_used = |field: &Field| field.quoted || !field.raw(text).is_empty();
    let used = fields.iter().rposition(is_used).unwrap_or(0) + 1;
    if fields.len() - used > MAX_TRAILING_FIELDS {
        &fields[..used]
    } else {
        fields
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
                let text = field.text(text, self.syntax, &mut scratch);
                column.push(unwrapped(Cell { text, tag }))?;
            }
        }
        self.batch.clear();
        Ok(())
    }

    #[inline]
    fn take(&mut self, text: &str, start: usize, record: &Record) -> Result<(), ReadError> {
        let fields = without_long_tail(&record.fields, text);
        if fields.len() != self.batch_width || self.batch.len() >= BATCH_FIELDS {
            self.flush(text)?;
            self.batch_width = fields.len();
        }
        self.batch.extend_from_slice(fields);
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
