//! Where a table came from, how it was read, and what lay around it.

pub mod address;
pub mod limits;
mod outline;
pub mod workbook;

pub use outline::Outline;
pub use workbook::{Place, Workbook};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use table::reading::Choice;
use table::text::match_key;
use table::{Cell, Cells, Column, ColumnId, Role, RowId, Table, Tag};

/// What the user settled about reading a file. Whatever is unset is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// Which of several tables in one sheet or text file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<u32>,
    /// The header's row in the file, from 1. With 0 there is no header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<u32>,
    /// Such as `B3:F200`, or `B3:F` for all rows from the third.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub include_hidden: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// Take quotation marks as ordinary characters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub literal_quotes: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub readings: BTreeMap<String, Choice>,
    /// Readings that apply only to a column that could be read either way.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub if_unclear: BTreeMap<String, Choice>,
    /// New names for columns, by the names that the file gives them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub names: BTreeMap<String, String>,
    /// What rows are, by their labels.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, Role>,
    /// Differences between the rows and the file's own figures that need no question.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
}

impl ReadOptions {
    /// The reading that settles a column, if it is unclear and one of its two is remembered here.
    pub fn settling(&self, column: &Column) -> Option<Choice> {
        let candidates = [
            column.reading.choice(),
            column.alternative.as_ref()?.choice(),
        ];
        let remembered = self
            .if_unclear
            .iter()
            .find(|(name, _)| match_key(name) == match_key(&column.name));
        remembered
            .map(|(_, choice)| *choice)
            .filter(|choice| candidates.contains(choice))
    }

    /// These options, with `fallback` filling in what they leave unset.
    pub fn or(self, mut fallback: ReadOptions) -> ReadOptions {
        fallback.readings.extend(self.readings);
        fallback.if_unclear.extend(self.if_unclear);
        fallback.names.extend(self.names);
        fallback.roles.extend(self.roles);
        fallback.accepted.extend(self.accepted);
        ReadOptions {
            sheet: self.sheet.or(fallback.sheet),
            part: self.part.or(fallback.part),
            header: self.header.or(fallback.header),
            range: self.range.or(fallback.range),
            include_hidden: self.include_hidden.or(fallback.include_hidden),
            separator: self.separator.or(fallback.separator),
            encoding: self.encoding.or(fallback.encoding),
            literal_quotes: self.literal_quotes || fallback.literal_quotes,
            ..fallback
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub file: String,
    /// Of the file, in hexadecimal.
    pub sha256: String,
    /// The web address that the file was fetched from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    pub sheet: Option<String>,
    pub options: ReadOptions,
    pub dialect: Option<Dialect>,
    pub surround: Surround,
    /// For a row of a text file that would not be written back the same, the text that it came
    /// from.
    #[serde(skip)]
    pub verbatim: Cells,
    /// A step made this table from the one that was read, so it has no place in the file.
    pub derived: bool,
    /// The table's workbook, if its formulas can be recalculated.
    pub place: Option<Place>,
}

/// A table carries its origin as an attachment, which the `table` crate never looks into.
pub trait HasOrigin {
    fn origin(&self) -> &Origin;
    fn set_origin(&mut self, origin: Origin);

    fn edit_origin(&mut self, edit: impl FnOnce(&mut Origin)) {
        let mut origin = self.origin().clone();
        edit(&mut origin);
        self.set_origin(origin);
    }

    fn place(&self) -> Option<&Place> {
        self.origin().place.as_ref()
    }

    /// For a table that cannot be recalculated, marks the formulas that a change may have reached.
    fn outdate_unless_recalculated(&mut self, before: &Table);

    /// Leaves the workbook's other cells behind, for work that must not see them or has no need to.
    fn leave_workbook(&mut self) {
        if self.place().is_some() {
            self.edit_origin(|origin| origin.place = None);
        }
    }
}

impl HasOrigin for Table {
    fn origin(&self) -> &Origin {
        static NONE: LazyLock<Origin> = LazyLock::new(Origin::default);
        let attached = self
            .attachment
            .as_ref()
            .and_then(|attachment| attachment.downcast_ref());
        attached.unwrap_or(&NONE)
    }

    fn set_origin(&mut self, origin: Origin) {
        self.attachment = Some(Arc::new(origin));
    }

    fn outdate_unless_recalculated(&mut self, before: &Table) {
        if self.place().is_none() {
            self.outdate_formulas(before);
        }
    }
}

impl Origin {
    /// Whether the table is still a sheet of its workbook, so that its formulas can be saved.
    pub fn keeps_formulas(&self) -> bool {
        self.has_workbook() && !self.derived
    }

    /// Whether changes to the table can be saved into the file that it came from.
    pub fn has_workbook(&self) -> bool {
        self.sheet.is_some()
            && [".xlsx", ".xltx"]
                .iter()
                .any(|ending| self.file.to_lowercase().ends_with(ending))
    }

    /// The name of the sheet that a table goes out on.
    pub fn sheet_name(&self, table_name: &str) -> String {
        self.sheet
            .as_deref()
            .filter(|_| !self.derived)
            .unwrap_or(table_name)
            .to_owned()
    }
}

/// How a text file was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialect {
    pub encoding: String,
    pub byte_order_mark: bool,
    /// Excel's `sep=;` line, if there was one.
    pub preamble: String,
    pub separator: char,
    pub quote: Option<char>,
    pub line_end: String,
    pub ends_with_line_end: bool,
}

impl Default for Dialect {
    /// What Excel opens correctly with a double click.
    fn default() -> Self {
        Dialect {
            encoding: "UTF-8".into(),
            byte_order_mark: true,
            preamble: String::new(),
            separator: ',',
            quote: Some('"'),
            line_end: "\r\n".into(),
            ends_with_line_end: true,
        }
    }
}

/// What the file held outside the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surround {
    pub above: Vec<Line>,
    /// The header's cells as they came, for their quoting and formats.
    pub header: Line,
    /// Here `row` counts the table's lines before this one.
    pub beside: Vec<Line>,
    /// Here `row` counts down from the line after the table.
    pub below: Vec<Line>,
    /// The file's rows and columns that the table spanned, header included.
    pub rows: Range<u32>,
    pub columns: Range<u32>,
    /// How many fields a line of a text file had.
    pub width: u32,
    pub headerless: bool,
    /// Known for a workbook's table.
    pub room: Option<Room>,
}

/// How much of its sheet moves along when a table gains or loses rows or columns. What stands
/// beside it, or is another table, stays where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Rows move in these columns.
    pub columns: Range<u32>,
    /// Columns move in these rows.
    pub rows: Range<u32>,
    /// Something below lies across the edge of `columns`, and would be torn.
    pub tears_rows: bool,
    /// Something to the right lies across the edge of `rows`.
    pub tears_columns: bool,
}

impl Room {
    pub const WHOLE_SHEET: Room = Room {
        columns: 0..u32::MAX,
        rows: 0..u32::MAX,
        tears_rows: false,
        tears_columns: false,
    };
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub row: u32,
    pub cells: Vec<OutsideCell>,
    pub verbatim: String,
    /// It has nothing to do with the table: it is beside it on a row where the table has nothing, or
    /// is part of another table.
    pub alone: bool,
    /// For a note beside the table, the row that it goes with.
    pub note_on: Option<RowId>,
    /// Its row in the file. Versions before store 5 did not record it.
    pub file_row: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutsideCell {
    pub column: u32,
    pub text: String,
    pub tag: Tag,
    pub format: Option<String>,
    /// The cell held this column's total, and is added up again for an export.
    pub total_of: Option<ColumnId>,
    /// As the saved workbook would have it, in the form of `FormulaTexts`.
    pub formula: Option<String>,
}

impl OutsideCell {
    pub fn cell(&self) -> Cell<'_> {
        Cell {
            text: &self.text,
            tag: self.tag,
        }
    }
}

impl Surround {
    /// Ties single cells beside the table to the rows that they stand by. Anything wider is a block
    /// of its own, and stays in its place.
    pub fn tie_notes_to(&mut self, rows: &[RowId]) {
        let filled = |line: &Line| {
            line.cells
                .iter()
                .filter(|cell| !cell.cell().is_blank())
                .count()
        };
        let is_block = self.beside.iter().any(|line| filled(line) > 1);
        let header_lines = u32::from(!self.headerless);
        for line in &mut self.beside {
            let position = line.row.checked_sub(header_lines);
            let row = position.and_then(|position| rows.get(position as usize));
            // Empty fields belong to their row whatever else is beside the table.
            let is_note = !line.alone && (!is_block || filled(line) == 0);
            line.note_on = row.copied().filter(|_| is_note);
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.above.iter().chain(&self.beside).chain(&self.below)
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        let above = self.above.iter_mut();
        above.chain(&mut self.beside).chain(&mut self.below)
    }

    /// Each cell outside the table, in the order of the lists above.
    pub fn cells(&self) -> impl Iterator<Item = &OutsideCell> {
        self.lines()
            .flat_map(|line| &line.cells)
            .filter(|cell| !cell.cell().is_blank())
    }
}

pub fn push_column_letters(column: u32, out: &mut String) {
    if column >= 26 {
        push_column_letters(column / 26 - 1, out);
    }
    out.push(char::from(b'A' + (column % 26) as u8));
}

/// `A`, `B`, … `AA`.
pub fn column_letters(column: u32) -> String {
    let mut letters = String::new();
    push_column_letters(column, &mut letters);
    letters
}

pub fn push_cell_name(row: u32, column: u32, out: &mut String) {
    push_column_letters(column, out);
    let _ = write!(out, "{}", u64::from(row) + 1);
}

pub fn cell_name(row: u32, column: u32) -> String {
    let mut name = String::new();
    push_cell_name(row, column, &mut name);
    name
}
