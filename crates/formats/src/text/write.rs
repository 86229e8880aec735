//! Writes a table in the dialect that it came in. What was not edited comes out byte for byte.

use super::EMPTY_LINE;
use super::tokens::{Record, Syntax};
use crate::layout::{Entry, Layout};
use crate::{Progress, WriteError};
use encoding_rs::{EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use origin::HasOrigin;
use origin::{Dialect, Line, cell_name};
use std::collections::HashSet;
use std::convert::Infallible;
use table::reading::number::is_number;
use table::text::{counted, listed, quoted};
use table::{Cell, Kind, RowId, Table};

pub fn write(
    layout: &Layout,
    dialect: &Dialect,
    notes: &mut Vec<String>,
    progress: Progress,
) -> Result<Vec<u8>, WriteError> {
    let table = layout.table;
    let surround = &table.origin().surround;
    let own = table
        .origin()
        .dialect
        .as_ref()
        .filter(|own| (own.separator, own.quote) == (dialect.separator, dialect.quote));
    let mut writer = Writer::new(dialect, own.is_some());
    // Only a guess, so it need not be granted.
    let _ = writer.out.try_reserve(likely_bytes(table));
    let width = line_width(layout, own.is_some());
    let keeps_gaps =
        own.is_some() && layout.whole && surround.columns.len() > 1 && table.rows.is_sorted();
    let mut cells = Vec::new();
    let mut position = 0;
    layout.each(|entry| {
        fill(layout, &entry, &mut cells);
        match entry {
            Entry::Outside { gap: 1.., .. } => writer.line(&[], "", 0),
            Entry::Outside { .. } | Entry::Header { .. } => {}
            Entry::Row { row, .. } => {
                crate::write::report(progress, position, table);
                position += 1;
                let is_gap = |id: &RowId| {
                    keeps_gaps
                        && row < surround.rows.end
                        && table.origin().verbatim.get(*id).tag == EMPTY_LINE
                };
                let first_gap = (surround.rows.start..row)
                    .rev()
                    .take_while(is_gap)
                    .last()
                    .unwrap_or(row);
                for gap in first_gap..row {
                    writer.verbatim(table.origin().verbatim.get(gap).text);
                }
                // A last line with nothing on it would read as no row.
                if position == table.rows.len() && matches!(cells[..], [Cell { text: "", .. }]) {
                    cells[0] = Cell::of(Kind::Quoted, "");
                }
            }
        }
        writer.line(&cells, verbatim_of(&entry, table), width);
        Ok::<_, WriteError>(())
    })?;
    if !dialect.ends_with_line_end && writer.out.ends_with(&dialect.line_end) {
        writer
            .out
            .truncate(writer.out.len() - dialect.line_end.len());
    }
    if writer.neutralised > 0 {
        notes.push(format!(
            "An apostrophe goes before {} that a spreadsheet would run as a formula: {}.",
            counted(writer.neutralised, "cell"),
            listed(writer.examples.iter().cloned().chain(std::iter::repeat_n(
                String::new(),
                writer.neutralised - writer.examples.len()
            )))
        ));
    }
    encode(writer.out, dialect)
}

/// The source text that an export would still copy: that of these rows, empty ones included, and of
/// these lines around the table. All other such text holds something that has since changed.
pub fn verbatim_in_use(table: &Table) -> (Vec<RowId>, HashSet<String>) {
    let mut rows = Vec::new();
    let mut lines = HashSet::new();
    let origin = table.origin();
    let Some(dialect) = &origin.dialect else {
        return (rows, lines);
    };
    let layout = Layout::new(table, true, &mut Vec::new());
    let writer = Writer::new(dialect, true);
    let width = line_width(&layout, true);
    let mut cells = Vec::new();
    let Ok(()) = layout.each(|entry| {
        let verbatim = verbatim_of(&entry, table);
        if !verbatim.is_empty() {
            fill(&layout, &entry, &mut cells);
            match entry {
                _ if writer.still_says(verbatim, &cells, width).is_none() => {}
                Entry::Row { row, .. } => rows.push(row),
                _ => _ = lines.insert(verbatim.to_owned()),
            }
        }
        Ok::<_, Infallible>(())
    });
    rows.extend(
        origin
            .surround
            .rows
            .clone()
            .filter(|row| origin.verbatim.get(*row).tag == EMPTY_LINE),
    );
    (rows, lines)
}

fn line_width(layout: &Layout, is_own_dialect: bool) -> usize {
    if layout.same_columns() && is_own_dialect {
        layout.table.origin().surround.width as usize
    } else {
        layout.width()
    }
}

fn verbatim_of<'a>(entry: &Entry<'a>, table: &'a Table) -> &'a str {
    match entry {
        Entry::Outside { line, .. } => &line.verbatim,
        Entry::Header { .. } => &table.origin().surround.header.verbatim,
        Entry::Row { row, .. } => table.origin().verbatim.get(*row).text,
    }
}

/// Puts the cells of one line in `cells`.
fn fill<'a>(layout: &Layout<'a>, entry: &Entry<'a>, cells: &mut Vec<Cell<'a>>) {
    cells.clear();
    let outside = match *entry {
        Entry::Outside { line, .. } => Some(line),
        Entry::Header { beside } => {
            cells.resize(layout.left as usize, Cell::BLANK);
            cells.extend(layout.header());
            beside
        }
        Entry::Row { row, beside } => {
            cells.resize(layout.left as usize, Cell::BLANK);
            cells.extend(
                layout
                    .table
                    .columns
                    .iter()
                    .map(|column| column.cells.get(row)),
            );
            beside
        }
    };
    place(outside, cells);
}

/// From a sample of rows, with some to spare: growing the text would copy it.
fn likely_bytes(table: &Table) -> usize {
    let stride = table.rows.len() / 1_000 + 1;
    let length = |row: &RowId| {
        table
            .columns
            .iter()
            .map(|column| column.cells.get(*row).text.len() * 17 / 16 + 3)
            .sum::<usize>()
    };
    table
        .rows
        .iter()
        .step_by(stride)
        .map(length)
        .sum::<usize>()
        .saturating_mul(stride)
}

/// CSV that a script wrote, with any cell that starts like a formula made plain text. The rest is
/// untouched.
pub fn neutralise(text: &str) -> String {
    let syntax = super::dialect::sniff(text, "", None, &Default::default()).unwrap_or(Syntax {
        separator: b',',
        quote: Some(b'"'),
        width: 0,
    });
    let mut record = Record::default();
    let mut out = String::new();
    let mut copied = 0;
    while record.next < text.len() && syntax.record(text.as_bytes(), record.next, true, &mut record)
    {
        for field in record
            .fields
            .iter()
            .filter(|field| starts_like_formula(field.raw(text)))
        {
            out.extend([&text[copied..field.start], "'"]);
            copied = field.start;
        }
    }
    out + &text[copied..]
}

fn place<'a>(line: Option<&'a Line>, cells: &mut Vec<Cell<'a>>) {
    for outside in line.iter().flat_map(|line| &line.cells) {
        cells.resize(cells.len().max(outside.column as usize + 1), Cell::BLANK);
        cells[outside.column as usize] = outside.cell();
    }
}

/// Whether a spreadsheet that opens the file could take the text for a formula.
#[inline]
pub(super) fn starts_like_formula(text: &str) -> bool {
    if text
        .as_bytes()
        .first()
        .is_none_or(u8::is_ascii_alphanumeric)
    {
        return false;
    }
    let text = table::text::trim(text);
    let is_phone = |digits: &str| {
        digits
            .chars()
            .all(|c| c.is_ascii_digit() || " ()-./\u{a0}".contains(c))
    };
    // No formula ends in an operator, and with no bracket or bar nothing could be called.
    let is_no_formula = || {
        let is_inert = |c: char| c.is_alphanumeric() || " +-*/=.".contains(c);
        text.ends_with(['+', '-', '*', '/', '=']) && text.chars().all(is_inert)
    };
    let harmless = || {
        text.chars().count() == 1
            || is_number(text)
            || text.strip_prefix('+').is_some_and(is_phone)
            || is_no_formula()
    };
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !harmless()
}

pub(super) struct Writer<'a> {
    dialect: &'a Dialect,
    /// The syntax of the verbatim lines, if they can be used.
    syntax: Option<Syntax>,
    needs_quotes: [bool; 256],
    pub out: String,
    lines: u32,
    neutralised: usize,
    examples: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(dialect: &'a Dialect, own_dialect: bool) -> Self {
        let syntax = Syntax {
            separator: dialect.separator as u8,
            quote: dialect.quote.map(|quote| quote as u8),
            width: 0,
        };
        let mut needs_quotes = [false; 256];
        for byte in [
            syntax.separator,
            syntax.quote.unwrap_or(b'\n'),
            b'\n',
            b'\r',
        ] {
            needs_quotes[usize::from(byte)] = true;
        }
        let out = [
            if dialect.byte_order_mark {
                "\u{feff}"
            } else {
                ""
            },
            &dialect.preamble,
        ]
        .concat();
        Writer {
            dialect,
            syntax: own_dialect.then_some(syntax),
            needs_quotes,
            out,
            lines: 0,
            neutralised: 0,
            examples: Vec::new(),
        }
    }

    fn verbatim(&mut self, text: &str) {
        self.out.push_str(text);
        self.lines += 1;
    }

    /// How many fields `verbatim` has, if it still reads as these cells.
    fn still_says(&self, verbatim: &str, cells: &[Cell], width: usize) -> Option<usize> {
        let syntax = Syntax {
            width,
            ..self.syntax.filter(|_| !verbatim.is_empty())?
        };
        let mut record = Record::default();
        syntax.record(verbatim.as_bytes(), 0, true, &mut record);
        let agrees = |index: usize| {
            let scratch = &mut Vec::new();
            let was = record
                .fields
                .get(index)
                .map_or("", |field| field.text(verbatim, syntax, scratch));
            was == cells.get(index).map_or("", |cell| cell.text)
                || (index >= cells.len() && was.trim().is_empty())
        };
        (0..cells.len().max(record.fields.len()))
            .all(agrees)
            .then_some(record.fields.len())
    }

    pub fn line(&mut self, cells: &[Cell], verbatim: &str, width: usize) {
        let width = match self.still_says(verbatim, cells, width) {
            Some(_) if !cells.iter().any(|cell| starts_like_formula(cell.text)) => {
                return self.verbatim(verbatim);
            }
            own => own.unwrap_or(width),
        };
        let used = cells
            .iter()
            .rposition(|cell| *cell != Cell::BLANK)
            .map_or(0, |last| last + 1);
        for index in 0..used.max(width) {
            if index > 0 {
                self.out.push(self.dialect.separator);
            }
            self.field(cells.get(index).copied().unwrap_or(Cell::BLANK), index);
        }
        self.out.push_str(&self.dialect.line_end);
        self.lines += 1;
    }

    #[inline]
    fn field(&mut self, cell: Cell, index: usize) {
        let guard = if starts_like_formula(cell.text) {
            "'"
        } else {
            ""
        };
        if !guard.is_empty() {
            self.neutralised += 1;
            if self.examples.len() < 8 {
                self.examples.push(format!(
                    "{} {}",
                    cell_name(self.lines, index as u32),
                    quoted(cell.text)
                ));
            }
        }
        let plain = !cell.text.bytes().fold(false, |any, byte| {
            any | self.needs_quotes[usize::from(byte)]
        });
        if plain
            && cell.tag.kind() != Kind::Quoted
            && (guard.is_empty() || self.dialect.quote != Some('\''))
        {
            if !guard.is_empty() {
                self.out.push_str(guard);
            }
            return self.out.push_str(cell.text);
        }
        let quote = self.dialect.quote.unwrap_or('"');
        self.out.push(quote);
        for piece in guard
            .split_inclusive(quote)
            .chain(cell.text.split_inclusive(quote))
        {
            self.out.push_str(piece);
            if piece.ends_with(quote) {
                self.out.push(quote);
            }
        }
        self.out.push(quote);
    }
}

fn encode(text: String, dialect: &Dialect) -> Result<Vec<u8>, WriteError> {
    let encoding = Encoding::for_label(dialect.encoding.as_bytes()).unwrap_or(UTF_8);
    if encoding == UTF_8 {
        return Ok(text.into_bytes());
    }
    // encoding_rs follows the web's standard, which has no UTF-16 encoder.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        return Ok(text
            .encode_utf16()
            .flat_map(if encoding == UTF_16LE {
                u16::to_le_bytes
            } else {
                u16::to_be_bytes
            })
            .collect());
    }
    let mut encoder = encoding.new_encoder();
    let mut bytes = Vec::with_capacity(
        encoder
            .max_buffer_length_from_utf8_without_replacement(text.len())
            .unwrap_or(0),
    );
    match encoder.encode_from_utf8_to_vec_without_replacement(&text, &mut bytes, true) {
        (EncoderResult::Unmappable(character), read) => Err(WriteError::Unencodable {
            encoding: encoding.name(),
            character,
            line: text[..read].lines().count(),
        }),
        _ => Ok(bytes),
    }
}
