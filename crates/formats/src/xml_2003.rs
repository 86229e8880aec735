//! Excel 2003's XML workbooks, which many systems still write under the name `.xls`.

use crate::grid::{Grid, GridBuilder, SheetCell};
use crate::read::Workbook;
use crate::references::Reads;
use crate::xml::{Element, Node, Xml, is_true};
use crate::{ReadError, SheetInfo};
use origin::address::Area;
use std::collections::HashMap;
use std::ops::Range;
use table::formula::NO_RESULT;
use table::reading::date;
use table::{Cell, Kind};
use workbook::number_format::{GENERAL, NumberFormat};

/// The formats that it knows by name.
const NAMED_FORMATS: [(&str, &str); 13] = [
    ("General Number", "General"),
    ("General Date", "m/d/yy h:mm"),
    ("Long Date", "d mmmm yyyy"),
    ("Medium Date", "dd-mmm-yy"),
    ("Short Date", date::SHORT_DATE),
    ("Long Time", "h:mm:ss AM/PM"),
    ("Medium Time", "h:mm AM/PM"),
    ("Short Time", "h:mm"),
    ("Currency", "#,##0.00"),
    ("Euro Currency", "[$€]#,##0.00"),
    ("Fixed", "0.00"),
    ("Standard", "#,##0.00"),
    ("Percent", "0.00%"),
];

pub fn looks_like(opening: &str) -> bool {
    let is_excels = opening.contains("office:spreadsheet") || opening.contains("excel.sheet");
    opening.starts_with('<') && is_excels && !opening.contains("<html")
}

pub struct Xml2003<'a> {
    text: &'a str,
    alive: &'a dyn Fn(),
    /// Each with where its element is in the text.
    sheets: Vec<(SheetInfo, Range<usize>)>,
    formats: HashMap<String, NumberFormat>,
}

impl<'a> Xml2003<'a> {
    pub fn open(text: &'a str, alive: &'a dyn Fn()) -> Result<Self, ReadError> {
        let mut book = Xml2003 {
            text,
            alive,
            sheets: Vec::new(),
            formats: HashMap::new(),
        };
        let mut xml = Xml::new(text.as_bytes());
        let mut style = String::new();
        loop {
            alive();
            let start = xml.position();
            let element = match xml.next()? {
                Some(Node::Open(element)) => element,
                Some(_) => continue,
                None => break,
            };
            match element.name() {
                "Style" => style = element.get("ID").unwrap_or_default(),
                "NumberFormat" => _ = book.formats.insert(style.clone(), format_of(&element)),
                "Worksheet" => {
                    let name = element.get("Name").unwrap_or_default();
                    if let Some((_, earlier)) = book.sheets.last_mut() {
                        earlier.end = start;
                    }
                    book.sheets.push((
                        SheetInfo {
                            name,
                            hidden: false,
                        },
                        start..text.len(),
                    ));
                }
                "Visible" => {
                    let mut state = String::new();
                    xml.text(&mut state)?;
                    if let Some((sheet, _)) = book.sheets.last_mut() {
                        sheet.hidden |= state.contains("Hidden");
                    }
                }
                _ => {}
            }
        }
        Ok(book)
    }
}

fn format_of(element: &Element) -> NumberFormat {
    let code = element.get("Format").unwrap_or_default();
    let named = NAMED_FORMATS.iter().find(|(name, _)| *name == code);
    NumberFormat::parse(named.map_or(&code, |(_, code)| code))
}

/// A row, a column or a cell. Each takes the next place, unless it gives an index.
#[derive(Clone, Default)]
struct Place {
    index: u32,
    next: u32,
    style: Option<String>,
    is_hidden: bool,
}

impl Place {
    fn after(&self, element: &Element, span: &str) -> Place {
        let index = element
            .number("Index")
            .map_or(self.next, |index| index.saturating_sub(1));
        Place {
            index,
            next: index
                .saturating_add(element.number(span).unwrap_or(0))
                .saturating_add(1),
            style: element.get("StyleID"),
            is_hidden: element.flag("Hidden"),
        }
    }
}

#[derive(Default)]
struct Sheet {
    grid: GridBuilder,
    merges: Vec<Area>,
    columns: Vec<Place>,
    row: Place,
    cell: Place,
    formula: Option<String>,
    /// The cell's type and its text.
    data: Option<(String, String)>,
}

impl Sheet {
    fn open_cell(&mut self, element: &Element) {
        self.cell = self.cell.after(element, "MergeAcross");
        self.formula = element.get("Formula");
        let down = element.number("MergeDown").unwrap_or(0);
        if down > 0 || self.cell.next - self.cell.index > 1 {
            self.merges.push(Area {
                rows: self.row.index..=self.row.index.saturating_add(down),
                columns: self.cell.index..=self.cell.next - 1,
            });
        }
    }

    fn close_cell(&mut self, formats: &HashMap<String, NumberFormat>) -> Result<(), ReadError> {
        let place = self
            .columns
            .partition_point(|column| column.next <= self.cell.index);
        let column = self
            .columns
            .get(place)
            .filter(|column| column.index <= self.cell.index);
        let mut styles = [Some(&self.cell), Some(&self.row), column]
            .into_iter()
            .flatten();
        let style = styles.find_map(|place| place.style.as_ref());
        let format = style.and_then(|id| formats.get(id)).unwrap_or(&GENERAL);
        let (kind, value) = self.data.take().unwrap_or_default();
        let mut text = String::new();
        let cell = match &*kind {
            "" if self.formula.is_some() => Cell::of(Kind::Error, NO_RESULT),
            "Number" => format.cell(&value, false, &mut text),
            "DateTime" => Cell::of(write_moment(&value, format, &mut text), &text),
            "Boolean" => Cell::of(
                Kind::Bool,
                if is_true(value.trim()) {
                    "TRUE"
                } else {
                    "FALSE"
                },
            ),
            "Error" => Cell::of(Kind::Error, &value),
            _ => Cell::of(Kind::Text, &value),
        };
        let formula = self
            .formula
            .as_deref()
            .map(|text| text.trim_start_matches('='));
        self.grid.put(SheetCell {
            row: self.row.index,
            column: self.cell.index,
            cell,
            format: format.code.as_deref().filter(|_| cell.tag.is_typed()),
            formula: formula.map(|text| (text, Reads::anything())),
            row_hidden: self.row.is_hidden,
            column_hidden: column.is_some_and(|column| column.is_hidden),
        })
    }
}

/// A time of day or a duration is stored as a moment at the start of Excel's calendar.
fn write_moment(stored: &str, format: &NumberFormat, out: &mut String) -> Kind {
    let early =
        date::parse(stored.trim(), date::Order::YearFirst).filter(|moment| moment.year() <= 1900);
    match (
        stored.trim().strip_prefix("1899-12-31T"),
        early.and_then(date::to_serial),
    ) {
        (Some(clock), _) => crate::xlsx::write_iso(clock, out),
        (_, Some(days)) if format.sheets_type() == "TIME" => format.write(days, false, out),
        _ => crate::xlsx::write_iso(stored, out),
    }
}

impl Workbook for Xml2003<'_> {
    fn sheets(&self) -> Vec<SheetInfo> {
        self.sheets.iter().map(|(info, _)| info.clone()).collect()
    }

    fn grid(&mut self, index: usize, include_hidden: bool) -> Result<Grid, ReadError> {
        let bytes = self.text.as_bytes().get(self.sheets[index].1.clone());
        let mut xml = Xml::new(bytes.unwrap_or_default());
        let mut sheet = Sheet {
            grid: GridBuilder::new(include_hidden),
            ..Sheet::default()
        };
        while let Some(node) = xml.next()? {
            (self.alive)();
            match node {
                Node::Open(element) => match element.name() {
                    "Column" => {
                        let before = sheet.columns.last().cloned().unwrap_or_default();
                        sheet.columns.push(before.after(&element, "Span"));
                    }
                    "Row" => {
                        sheet.row = sheet.row.after(&element, "Span");
                        sheet.cell = Place::default();
                    }
                    "Cell" => sheet.open_cell(&element),
                    "Data" => {
                        let kind = element.get("Type").unwrap_or("String".into());
                        let mut value = String::new();
                        xml.text(&mut value)?;
                        sheet.data = Some((kind, value));
                    }
                    "Comment" => xml.skip()?,
                    _ => {}
                },
                Node::Close(end) => match end.local_name().into_inner() {
                    "Cell" => sheet.close_cell(&self.formats)?,
                    "Table" | "Worksheet" => break,
                    _ => {}
                },
                _ => {}
            }
        }
        let mut grid = sheet.grid.finish();
        grid.spread_merges(&sheet.merges);
        Ok(grid)
    }
}
