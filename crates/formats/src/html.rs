//! The tables of a web page, which is what many a bank's `.xls` download is. Nothing in it is run
//! or fetched.

use crate::ReadError;
use crate::grid::{Grid, GridBuilder, SheetCell};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use origin::address::Area;
use origin::limits::{CELL_BYTES, COLUMNS};
use table::Cell;

/// As far as browsers let a cell span.
const MAX_COLUMN_SPAN: u32 = 1_000;
const MAX_ROW_SPAN: u32 = 65_534;
const UNSEEN: [&[u8]; 5] = [b"script", b"style", b"title", b"xml", b"template"];
const BLOCKS: [&[u8]; 12] = [
    b"br", b"p", b"div", b"li", b"h1", b"h2", b"h3", b"h4", b"h5", b"h6", b"caption", b"hr",
];

pub fn looks_like(opening: &str) -> bool {
    let tags = [
        "<!doctype html",
        "<html",
        "<table",
        "<meta",
        "<head",
        "<body",
        "<style",
        "<div",
    ];
    opening.starts_with('<') && tags.iter().any(|tag| opening.contains(tag))
}

#[derive(Default)]
struct Reader {
    grid: GridBuilder,
    merges: Vec<Area>,
    /// For each column, the first row that no cell above reaches into.
    free_from: Vec<u32>,
    row: u32,
    /// Where the next cell of this row may go.
    column: u32,
    /// The place of the cell that is open. Text outside any cell gets a line of its own.
    cell: Option<u32>,
    text: String,
    is_row_hidden: bool,
    is_cell_hidden: bool,
    has_cells: bool,
}

pub fn read(text: &str, include_hidden: bool, alive: &dyn Fn()) -> Result<Grid, ReadError> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut reader = Reader {
        grid: GridBuilder::new(include_hidden),
        ..Reader::default()
    };
    let mut is_unseen = false;
    for Ok(token) in Tokenizer::new_with_emitter(text, emitter) {
        match token {
            Token::StartTag(tag) if UNSEEN.contains(&&tag.name[..]) => {
                is_unseen = !tag.self_closing
            }
            Token::EndTag(tag) if UNSEEN.contains(&&tag.name[..]) => is_unseen = false,
            _ if is_unseen => {}
            Token::StartTag(tag) => reader.open(&tag)?,
            Token::EndTag(tag) => reader.close(&tag.name)?,
            Token::String(text) => reader.add_text(&String::from_utf8_lossy(&text))?,
            _ => {}
        }
        alive();
    }
    reader.end_row()?;
    if !reader.has_cells {
        return Err(ReadError::WrongKind("a web page of text alone"));
    }
    let mut grid = reader.grid.finish();
    grid.spread_merges(&reader.merges);
    Ok(grid)
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(
        String::from_utf8_lossy(value)
            .to_lowercase()
            .replace(' ', ""),
    )
}

fn is_hidden(tag: &StartTag<()>) -> bool {
    attribute(tag, "hidden").is_some()
        || attribute(tag, "style").is_some_and(|style| style.contains("display:none"))
}

impl Reader {
    fn open(&mut self, tag: &StartTag<()>) -> Result<(), ReadError> {
        match &tag.name[..] {
            b"td" | b"th" => self.open_cell(tag),
            b"tr" => self.end_row().map(|()| self.is_row_hidden = is_hidden(tag)),
            name => self.close(name),
        }
    }

    /// A table or a block parts lines at its start as it does at its end.
    fn close(&mut self, name: &[u8]) -> Result<(), ReadError> {
        match name {
            b"td" | b"th" => self.end_cell(),
            b"tr" => self.end_row(),
            b"table" => self.end_table(),
            _ if !BLOCKS.contains(&name) => Ok(()),
            _ if self.cell.is_some() => self.add_text(" "),
            _ => self.end_cell(),
        }
    }

    fn add_text(&mut self, text: &str) -> Result<(), ReadError> {
        for letter in text.chars() {
            let is_space = letter.is_ascii_whitespace();
            if !is_space || !(self.text.is_empty() || self.text.ends_with(' ')) {
                self.text.push(if is_space { ' ' } else { letter });
            }
        }
        Ok(CELL_BYTES.check(self.text.len())?)
    }

    fn open_cell(&mut self, tag: &StartTag<()>) -> Result<(), ReadError> {
        self.end_cell()?;
        let span = |name, most| {
            let count = attribute(tag, name).and_then(|count| count.parse::<u32>().ok());
            count.unwrap_or(1).clamp(1, most)
        };
        let is_taken = |column: u32| {
            self.free_from
                .get(column as usize)
                .is_some_and(|free| *free > self.row)
        };
        let first = (self.column..)
            .find(|column| !is_taken(*column))
            .unwrap_or(self.column);
        let below = self.row + span("rowspan", MAX_ROW_SPAN);
        self.column = first + span("colspan", MAX_COLUMN_SPAN);
        COLUMNS.check(self.column)?;
        self.free_from
            .resize(self.free_from.len().max(self.column as usize), 0);
        self.free_from[first as usize..self.column as usize].fill(below);
        if below > self.row + 1 || self.column > first + 1 {
            self.merges.push(Area {
                rows: self.row..=below - 1,
                columns: first..=self.column - 1,
            });
        }
        self.cell = Some(first);
        self.is_cell_hidden = is_hidden(tag);
        self.has_cells = true;
        Ok(())
    }

    fn end_cell(&mut self) -> Result<(), ReadError> {
        let text = std::mem::take(&mut self.text);
        let text = table::text::trim(&text);
        let column = self.cell.take();
        if text.is_empty() {
            return Ok(());
        }
        if column.is_none() {
            self.row += u32::from(std::mem::take(&mut self.column) > 0);
        }
        self.grid.put(SheetCell {
            row_hidden: self.is_row_hidden,
            column_hidden: column.is_some() && self.is_cell_hidden,
            ..SheetCell::plain(self.row, column.unwrap_or(0), Cell::written(text))
        })?;
        self.row += u32::from(column.is_none());
        Ok(())
    }

    fn end_row(&mut self) -> Result<(), ReadError> {
        self.end_cell()?;
        self.row += u32::from(std::mem::take(&mut self.column) > 0);
        self.is_row_hidden = false;
        Ok(())
    }

    /// As in Excel, an empty row stands between two tables.
    fn end_table(&mut self) -> Result<(), ReadError> {
        self.end_row()?;
        let has_rows = !std::mem::take(&mut self.free_from).is_empty();
        self.row += u32::from(has_rows && self.row == self.grid.rows());
        for merge in self
            .merges
            .iter_mut()
            .rev()
            .take_while(|merge| *merge.rows.end() >= self.row)
        {
            merge.rows = *merge.rows.start()..=self.row.saturating_sub(1).max(*merge.rows.start());
        }
        Ok(())
    }
}
