//! Streams one worksheet's cells into a grid.

use super::formulas::{Known, Marking, SheetFormulas};
use super::package::Shared;
use super::{plain, strings};
use crate::ReadError;
use crate::grid::{Grid, GridBuilder, SheetCell};
use crate::references::Reads;
use crate::xml::{Element, Node, Xml, is_true};
use origin::address::{Area, Corner};
use origin::cell_name;
use origin::limits::COLUMNS;
use origin::workbook::Array;
use std::fmt::Write;
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;
use table::formula::NO_RESULT;
use table::reading::{date, span};
use table::{Cell, Kind, Value};
use workbook::number_format::GENERAL;

#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Number,
    SharedString,
    String,
    Bool,
    Error,
    IsoDate,
}

impl Stored {
    #[inline]
    fn named(kind: &[u8]) -> Stored {
        match kind {
            [b's'] => Stored::SharedString,
            b"str" | b"inlineStr" => Stored::String,
            [b'b'] => Stored::Bool,
            [b'e'] => Stored::Error,
            [b'd'] => Stored::IsoDate,
            _ => Stored::Number,
        }
    }
}

struct Sheet<'a> {
    name: &'a str,
    shared: &'a Shared,
    grid: GridBuilder,
    hidden_columns: Vec<bool>,
    row: u32,
    row_hidden: bool,
    next_column: u32,
    formulas: SheetFormulas,
    /// Array formulas that fill cells still to come.
    arrays: Vec<(Area, String)>,
    /// The sheet without its cells.
    outline: origin::workbook::Sheet,
    results: Results,
    value: String,
    text: String,
}

/// Which kinds of result the sheet's formulas have.
#[derive(Default)]
struct Results {
    any: bool,
    missing: bool,
    zero: bool,
    /// For a formula that reads no cell.
    constant_zero: bool,
    real: bool,
}

fn add_to_runs(runs: &mut Vec<Range<u32>>, place: u32) {
    match runs.last_mut() {
        Some(last) if last.end == place => last.end += 1,
        Some(last) if last.end > place => {}
        _ => runs.push(place..place.saturating_add(1)),
    }
}

pub fn read(
    mut xml: Xml<impl Read>,
    name: &str,
    shared: &Shared,
    include_hidden: bool,
) -> Result<Grid, ReadError> {
    let mut sheet = Sheet {
        name,
        shared,
        grid: GridBuilder::new(include_hidden),
        hidden_columns: Default::default(),
        row: 0,
        row_hidden: false,
        next_column: 0,
        formulas: Default::default(),
        arrays: Default::default(),
        outline: Default::default(),
        results: Default::default(),
        value: Default::default(),
        text: Default::default(),
    };
    let mut merges = Vec::new();
    let mut next_row = 0;
    while let Some(node) = xml.next()? {
        let Node::Open(element) = node else { continue };
        match element.name() {
            "row" => {
                sheet.start_row(&element, next_row);
                sheet.read_row(&mut xml)?;
                next_row = sheet.row.saturating_add(1);
            }
            "col"
                if element.flag("hidden")
                    || element
                        .get("width")
                        .is_some_and(|width| width.parse() == Ok(0.0)) =>
            {
                let column = |name| {
                    element
                        .number(name)
                        .unwrap_or(1)
                        .clamp(1, COLUMNS.max as u32) as usize
                };
                sheet
                    .hidden_columns
                    .resize(sheet.hidden_columns.len().max(column("max")), false);
                sheet.hidden_columns[(column("min") - 1).min(column("max"))..column("max")]
                    .fill(true);
            }
            "mergeCell" => merges.extend(
                element
                    .get("ref")
                    .and_then(|range| Area::parse(&range))
                    .filter(|area| area.rows.start() < area.rows.end()),
            ),
            "filterColumn" => sheet.outline.is_filtered = true,
            // These hold `row` and `col` elements of their own.
            "extLst" | "AlternateContent" | "controls" | "oleObjects" => xml.skip()?,
            _ => {}
        }
    }
    let mut grid = sheet.finish();
    grid.spread_merges(&merges);
    Ok(grid)
}

impl Sheet<'_> {
    fn finish(mut self) -> Grid {
        let mut grid = self.grid.finish();
        let results = self.results;
        let must_recalculate = self.shared.calculates_on_opening;
        // Libraries that cannot calculate write 0 for every result.
        let are_stand_ins = !results.real && (results.missing || must_recalculate);
        if are_stand_ins {
            grid.distrust_results();
        }
        self.outline.has_only_zeros = results.zero && !results.real && !are_stand_ins;
        grid.has_formulas = results.any;
        grid.has_doubtful_results = results.missing
            || results.constant_zero
            || (results.zero && (must_recalculate || !results.real));
        for (column, _) in (0..)
            .zip(&self.hidden_columns)
            .filter(|(_, hidden)| **hidden)
        {
            add_to_runs(&mut self.outline.hidden_columns, column);
        }
        let cells: u64 = grid.fill.iter().map(|fill| u64::from(*fill)).sum();
        let is_plausible = |array: &Array| {
            let (height, width) = array.area.size();
            u64::from(height) * u64::from(width) <= cells.max(COLUMNS.max)
        };
        self.outline.arrays.retain(is_plausible);
        grid.sheet = self.outline;
        grid
    }

    fn start_row(&mut self, element: &Element, next_row: u32) {
        self.row = next_row;
        self.row_hidden = false;
        self.next_column = 0;
        for (name, value) in element.attributes() {
            match name {
                "r" => {
                    self.row = value
                        .parse::<u32>()
                        .map_or(next_row, |number| number.saturating_sub(1))
                }
                "hidden" => self.row_hidden |= is_true(&value),
                "ht" => self.row_hidden |= value == "0",
                _ => {}
            }
        }
        if self.row_hidden {
            add_to_runs(&mut self.outline.hidden_rows, self.row);
        }
        self.arrays.retain(|(area, _)| *area.rows.end() >= self.row);
    }

    #[inline(never)]
    fn read_row(&mut self, xml: &mut Xml<impl Read>) -> Result<(), ReadError> {
        loop {
            xml.take_plain(|bytes| {
                let Some(cell) = plain::cell(bytes) else {
                    return Ok(None);
                };
                self.move_to(cell.place);
                self.put(
                    cell.value.as_deref(),
                    cell.style as usize,
                    Stored::named(cell.kind),
                    None,
                )
                .map(|()| Some(cell.end))
            })?;
            match xml.next()? {
                Some(Node::Open(element)) if element.name() == "c" => {
                    let (style, stored) = self.start_cell(&element);
                    let is_dynamic = element.get("cm").is_some();
                    self.read_cell(xml, style, stored, is_dynamic)?;
                }
                Some(Node::Open(_)) => xml.skip()?,
                Some(Node::Close(_)) | None => return Ok(()),
                _ => {}
            }
        }
    }

    #[inline]
    fn move_to(&mut self, corner: Corner) {
        self.row = corner.row.unwrap_or(self.row);
        self.next_column = corner.column.unwrap_or(self.next_column);
    }

    fn start_cell(&mut self, element: &Element) -> (usize, Stored) {
        let mut style = 0;
        let mut stored = Stored::Number;
        for (name, value) in element.attributes() {
            match (name, &*value) {
                ("r", place) => self.move_to(Corner::parse(place).unwrap_or_default()),
                ("s", index) => style = index.parse().unwrap_or(0),
                ("t", kind) => stored = Stored::named(kind.as_bytes()),
                _ => {}
            }
        }
        (style, stored)
    }

    fn read_cell(
        &mut self,
        xml: &mut Xml<impl Read>,
        style: usize,
        mut stored: Stored,
        is_dynamic: bool,
    ) -> Result<(), ReadError> {
        let mut formula = None;
        let mut has_value = false;
        let mut value = std::mem::take(&mut self.value);
        value.clear();
        loop {
            match xml.next()? {
                Some(Node::Open(element)) => match element.name() {
                    "v" if !has_value => {
                        xml.text(&mut value)?;
                        has_value = true;
                    }
                    "is" => {
                        value.clear();
                        strings::read_rich_text(xml, &mut value)?;
                        stored = Stored::String;
                        has_value = true;
                    }
                    "f" => {
                        let marking = Marking::of(&element);
                        let mut text = String::new();
                        xml.text(&mut text)?;
                        formula = Some(self.formula(&text, &marking, is_dynamic));
                    }
                    _ => xml.skip()?,
                },
                Some(Node::Close(_)) | None => break,
                _ => {}
            }
        }
        let put = self.put(has_value.then_some(&value), style, stored, formula);
        self.value = value;
        put
    }

    #[inline(always)]
    fn put(
        &mut self,
        written: Option<&str>,
        style: usize,
        stored: Stored,
        own: Option<Rc<Known>>,
    ) -> Result<(), ReadError> {
        let row = self.row;
        let column = self.next_column;
        let value = written.unwrap_or_default();
        self.next_column = column.saturating_add(1);
        let formula = match &own {
            Some(own) => Some((&*own.text, own.reads_in(row))),
            None => {
                let array = self
                    .arrays
                    .iter()
                    .find(|(area, _)| area.columns.contains(&column));
                array.map(|(_, text)| (&**text, Reads::anything()))
            }
        };
        let format = self.shared.formats.get(style).unwrap_or(&GENERAL);
        let missing = || {
            ReadError::Damaged(format!(
                "cell {} of “{}” refers to text that is missing",
                cell_name(row, column),
                self.name
            ))
        };
        let empty = value.is_empty() && !(written.is_some() && stored == Stored::String);
        self.text.clear();
        let cell = match stored {
            _ if empty && formula.is_some() => Cell::of(Kind::Error, NO_RESULT),
            _ if empty => return Ok(()),
            Stored::Number => format.cell(value, self.shared.since_1904, &mut self.text),
            Stored::SharedString => {
                let text = value
                    .trim_ascii()
                    .parse()
                    .ok()
                    .and_then(|index| self.shared.strings.get(index));
                Cell::of(Kind::Text, text.ok_or_else(missing)?)
            }
            Stored::String => Cell::of(Kind::Text, strings::unescaped(value, &mut self.text)),
            Stored::Bool => Cell::of(
                Kind::Bool,
                if is_true(value.trim()) {
                    "TRUE"
                } else {
                    "FALSE"
                },
            ),
            Stored::Error => Cell::of(Kind::Error, value),
            Stored::IsoDate => Cell::of(write_iso(value, &mut self.text), &self.text),
        };
        if formula.is_some() {
            let is_zero = origin::workbook::is_zero(value) && stored != Stored::SharedString;
            let is_constant = own
                .as_ref()
                .is_some_and(|own| own.formula.references.is_empty());
            self.results.any = true;
            self.results.missing |= empty;
            self.results.zero |= is_zero;
            self.results.constant_zero |= is_zero && is_constant;
            self.results.real |= !empty && !is_zero;
        }
        // A code, an amount with its side, or a day that Excel's calendar has wrong.
        let hides_number = match cell.tag.kind() {
            Kind::Text | Kind::Written => stored == Stored::Number,
            Kind::Date => stored == Stored::Number && cell.text < "1900-03",
            _ => false,
        };
        self.grid.put(SheetCell {
            row,
            column,
            cell,
            format: format.code.as_deref().filter(|_| cell.tag.is_typed()),
            formula,
            row_hidden: self.row_hidden,
            column_hidden: self.hidden_columns.get(column as usize) == Some(&true),
        })?;
        if hides_number {
            self.grid.put_exact(row, column, value.trim());
        }
        own.map_or(Ok(()), |own| {
            self.grid.put_formula_text(row, column, &own.stored)
        })
    }

    fn formula(&mut self, text: &str, marking: &Marking, is_dynamic: bool) -> Rc<Known> {
        let cell = (self.row, self.next_column);
        let known = self.formulas.read(self.name, cell, text, marking);
        let Some(area) = marking.array().filter(|area| area.corner() == cell) else {
            return known;
        };
        let fills_others = area.size() != (1, 1);
        if fills_others && self.arrays.len() < COLUMNS.max as usize {
            self.arrays.push((area.clone(), known.text.clone()));
        }
        if fills_others || is_dynamic {
            self.outline.arrays.push(Array { area, is_dynamic });
        }
        known
    }
}

/// A date or time that a strict workbook stores as ISO text.
pub fn write_iso(stored: &str, out: &mut String) -> Kind {
    let text = stored.trim().trim_end_matches('Z');
    let (kind, value) = match (
        date::parse(text, date::Order::YearFirst),
        span::parse(text.trim_start_matches('T')),
    ) {
        (Some(moment), _) => (Kind::Date, Value::Date(moment)),
        (_, Some(length)) => (Kind::Span, Value::Span(length)),
        _ => (Kind::Text, Value::Text(stored)),
    };
    let _ = write!(out, "{value}");
    kind
}
