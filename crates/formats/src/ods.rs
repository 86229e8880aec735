//! OpenDocument spreadsheets.
//!
//! calamine allocates a sheet's whole rectangle and does not report hidden rows, so the content is
//! streamed here.

use crate::archive::Archive;
use crate::grid::{Grid, GridBuilder, SheetCell};
use crate::read::Workbook;
use crate::references::Reads;
use crate::xml::{Element, Node, Xml};
use crate::{ReadError, SheetInfo};
use origin::address::Area;
use origin::limits::{CELL_BYTES, COLUMNS, SHEETS};
use std::collections::HashSet;
use std::io::{Read, Seek};
use table::formula::NO_RESULT;
use table::{Cell, Kind, Value};
use workbook::number_format::GENERAL;

pub struct Ods<R> {
    archive: Archive<R>,
    sheets: Vec<SheetInfo>,
}

impl<R: Read + Seek> Ods<R> {
    pub fn open(mut archive: Archive<R>) -> Result<Self, ReadError> {
        let is_macro = |name: &String| {
            (name.starts_with("Basic/") && !name.contains("/script-l")
                || name.starts_with("Scripts/"))
                && !name.ends_with('/')
        };
        if archive.names().iter().any(is_macro) {
            return Err(ReadError::Macros);
        }
        let mut encrypted = false;
        if archive.has("META-INF/manifest.xml") {
            Xml::new(archive.part("META-INF/manifest.xml")?)
                .elements(|element| encrypted |= element.name() == "encryption-data")?;
        }
        if encrypted {
            return Err(ReadError::Password);
        }
        let mut sheets = Vec::new();
        let mut hiding_styles = HashSet::new();
        let mut style = None;
        let mut is_spreadsheet = false;
        let mut xml = Xml::new(archive.part("content.xml")?);
        while let Some(node) = xml.next()? {
            let Node::Open(element) = node else { continue };
            match element.name() {
                "spreadsheet" => is_spreadsheet = true,
                "style" => style = element.get("name"),
                "table-properties" if element.get("display").as_deref() == Some("false") => {
                    hiding_styles.extend(style.take())
                }
                "table" => {
                    let hidden = element
                        .get("style-name")
                        .is_some_and(|style| hiding_styles.contains(&style));
                    sheets.push(SheetInfo {
                        name: element.get("name").unwrap_or_default(),
                        hidden,
                    });
                    SHEETS.check(sheets.len())?;
                    xml.skip()?;
                }
                _ => {}
            }
        }
        drop(xml);
        if is_spreadsheet {
            Ok(Ods { archive, sheets })
        } else {
            Err(ReadError::WrongKind("a document or presentation"))
        }
    }
}

impl<R: Read + Seek> Workbook for Ods<R> {
    fn sheets(&self) -> Vec<SheetInfo> {
        self.sheets.clone()
    }

    fn grid(&mut self, sheet: usize, include_hidden: bool) -> Result<Grid, ReadError> {
        let mut xml = Xml::new(self.archive.part("content.xml")?);
        let mut passed = 0;
        while let Some(node) = xml.next()? {
            if matches!(node, Node::Open(element) if element.name() == "table") {
                if passed == sheet {
                    break;
                }
                xml.skip()?;
                passed += 1;
            }
        }
        read_table(&mut xml, &self.sheets[sheet].name, include_hidden)
    }
}

struct Content {
    columns: std::ops::Range<u32>,
    kind: Kind,
    text: String,
    format: Option<String>,
    formula: Option<String>,
}

fn is_hidden(element: &Element) -> bool {
    element
        .get("visibility")
        .is_some_and(|visibility| visibility != "visible")
}

fn read_table(
    xml: &mut Xml<impl Read>,
    name: &str,
    include_hidden: bool,
) -> Result<Grid, ReadError> {
    let mut grid = GridBuilder::new(include_hidden);
    let mut hidden_columns = Vec::new();
    let mut merges = Vec::new();
    let mut contents = Vec::<Content>::new();
    let mut rows = 0..0u32;
    let mut row_hidden = false;
    let mut column = 0u32;
    while let Some(node) = xml.next()? {
        match node {
            Node::Open(element) => match element.name() {
                "table-column" => {
                    let count = element.number("number-columns-repeated").unwrap_or(1) as usize;
                    hidden_columns.resize(
                        hidden_columns
                            .len()
                            .saturating_add(count)
                            .min(COLUMNS.max as usize),
                        is_hidden(&element),
                    );
                }
                "table-row" => {
                    rows = rows.end
                        ..rows
                            .end
                            .saturating_add(element.number("number-rows-repeated").unwrap_or(1));
                    row_hidden = is_hidden(&element);
                    column = 0;
                }
                "table-cell" | "covered-table-cell" => {
                    let columns = column
                        ..column.saturating_add(
                            element
                                .number("number-columns-repeated")
                                .unwrap_or(1)
                                .max(1),
                        );
                    let spanned = element
                        .number("number-rows-spanned")
                        .filter(|count| *count > 1);
                    merges.extend(spanned.map(|count| Area {
                        rows: rows.start..=rows.start.saturating_add(count - 1),
                        columns: column..=column,
                    }));
                    column = columns.end;
                    let mut content = stored_value(&element, columns);
                    read_shown(xml, &mut content)?;
                    if !content.text.is_empty() || content.formula.is_some() {
                        COLUMNS.check(column)?;
                        contents.push(content);
                    }
                }
                "shapes" | "forms" => xml.skip()?,
                _ => {}
            },
            Node::Close(end) if end.local_name().into_inner() == "table" => break,
            Node::Close(end)
                if end.local_name().into_inner() == "table-row" && !contents.is_empty() =>
            {
                for (row, content) in rows
                    .clone()
                    .flat_map(|row| contents.iter().map(move |content| (row, content)))
                {
                    for column in content.columns.clone() {
                        grid.put(SheetCell {
                            row,
                            column,
                            cell: Cell::of(content.kind, &content.text),
                            format: content.format.as_deref(),
                            formula: content
                                .formula
                                .as_deref()
                                .map(|text| (text, Reads::of(text, name, row))),
                            row_hidden,
                            column_hidden: hidden_columns.get(column as usize) == Some(&true),
                        })?;
                    }
                }
                contents.clear();
            }
            _ => {}
        }
    }
    let mut grid = grid.finish();
    grid.spread_merges(&merges);
    Ok(grid)
}

fn stored_value(element: &Element, columns: std::ops::Range<u32>) -> Content {
    let mut text = String::new();
    let is_error = element
        .attributes()
        .any(|(name, value)| name == "value-type" && value == "error");
    let kind = match element.get("value-type").as_deref() {
        _ if is_error => Some(Kind::Error),
        Some("float" | "percentage" | "currency") => element.get("value").and_then(|value| {
            let scratch = &mut String::new();
            let cell =
                Some(GENERAL.cell(&value, false, scratch)).filter(|cell| cell.tag.is_typed())?;
            text.push_str(cell.text);
            Some(cell.tag.kind())
        }),
        Some("date") => element
            .get("date-value")
            .map(|value| crate::xlsx::write_iso(&value, &mut text)),
        Some("time") => element
            .get("time-value")
            .and_then(|value| table::reading::span::parse_iso(&value))
            .map(|length| {
                text = Value::Span(length).to_string();
                Kind::Span
            }),
        Some("boolean") => {
            text = Value::Bool(element.flag("boolean-value")).to_string();
            Some(Kind::Bool)
        }
        None if element.get("formula").is_some() => Some(Kind::Written),
        _ => None,
    };
    // `of:=[.A2]*[$Rates.B1]` in Excel's spelling, which is all that `Reads` knows.
    let formula = element.get("formula").map(|formula| {
        let body = formula
            .split_once('=')
            .map_or(&*formula, |(_, body)| body)
            .replace("[.", "[")
            .replace(":.", ":")
            .replace(';', ",");
        body.split('[')
            .map(|piece| {
                piece
                    .split_once(']')
                    .map_or(piece.to_owned(), |(place, rest)| {
                        place
                            .rsplit_once('.')
                            .map_or(place.to_owned(), |(sheet, cell)| {
                                format!("{}!{cell}", sheet.trim_start_matches('$'))
                            })
                            + rest
                    })
            })
            .collect()
    });
    Content {
        columns,
        kind: kind.unwrap_or(Kind::Text),
        text,
        format: None,
        formula,
    }
}

/// Reads the text that the cell shows. For a number, that gives its format.
fn read_shown(xml: &mut Xml<impl Read>, content: &mut Content) -> Result<(), ReadError> {
    let mut shown = String::new();
    let mut paragraphs = 0;
    let mut depth = 0;
    while let Some(node) = xml.next()? {
        match node {
            Node::Open(element) if depth == 0 && !matches!(element.name(), "p" | "h") => {
                xml.skip()?
            }
            Node::Open(element) => {
                match element.name() {
                    "p" | "h" => {
                        if paragraphs > 0 {
                            shown.push('\n');
                        }
                        paragraphs += 1;
                    }
                    "s" => shown.push_str(
                        &" ".repeat(
                            element
                                .number("c")
                                .unwrap_or(1)
                                .min(CELL_BYTES.max as u32 + 1)
                                as usize,
                        ),
                    ),
                    "tab" => shown.push('\t'),
                    "line-break" => shown.push('\n'),
                    _ => {}
                }
                depth += 1;
            }
            Node::Close(_) if depth == 0 => break,
            Node::Close(_) => depth -= 1,
            Node::Text(text) if depth > 0 => shown.push_str(&text),
            _ => {}
        }
        CELL_BYTES.check(shown.len())?;
    }
    match content.kind {
        Kind::Written if paragraphs == 0 => {
            (content.kind, content.text) = (Kind::Error, NO_RESULT.into())
        }
        Kind::Written | Kind::Text => (content.kind, content.text) = (Kind::Text, shown),
        Kind::Error => content.text = shown,
        Kind::Number
            if shown.starts_with('0')
                && shown.len() > 1
                && shown.trim_start_matches('0') == content.text =>
        {
            content.format = Some("0".repeat(shown.len()));
            content.text = shown;
        }
        Kind::Number if shown != content.text => {
            content.format = table::reading::number::format_code_of(&shown, &content.text)
        }
        _ => {}
    }
    Ok(())
}
