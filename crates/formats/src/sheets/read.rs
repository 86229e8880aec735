//! One sheet's cells, from `spreadsheets.get`. Google leaves out whatever is empty, zero or false.

use super::FIRST_SHARED_DAY;
use crate::grid::{Grid, GridBuilder, SheetCell};
use crate::read::Workbook;
use crate::references::Reads;
use crate::{ReadError, SheetInfo};
use origin::address::Area;
use serde::{Deserialize, Deserializer};
use std::collections::HashMap;
use table::{Cell, Kind};
use workbook::number_format::NumberFormat;
use workbook::typed::{Look, Typed};

macro_rules! replies {
    ($($item:item)*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        $item
    )*};
}

replies! {
    struct Spreadsheet { sheets: Vec<Sheet> }
    pub struct Sheet {
        pub(super) properties: Properties,
        pub(super) merges: Vec<Merge>,
        pub(super) developer_metadata: Vec<Metadata>,
        data: [Data; 1],
    }
    pub(super) struct Properties { pub sheet_id: u64, title: String, hidden: bool }
    pub(super) struct Merge { start_row_index: u32, end_row_index: u32, start_column_index: u32, end_column_index: u32 }
    pub(super) struct Metadata { pub metadata_id: u32, pub metadata_key: String }
    struct Data { row_data: Vec<Row>, row_metadata: Vec<Dimension>, column_metadata: Vec<Dimension> }
    struct Dimension { hidden_by_user: bool, hidden_by_filter: bool }
    struct Row { values: Vec<Entry> }
    struct Entry {
        #[serde(deserialize_with = "value_if_any")]
        user_entered_value: Option<Extended>,
        #[serde(deserialize_with = "value_if_any")]
        effective_value: Option<Extended>,
        formatted_value: String,
        effective_format: Format,
    }
    struct Format { number_format: Pattern }
    struct Pattern { r#type: String, pattern: String }
}

#[derive(Deserialize)]
enum Extended {
    #[serde(rename = "numberValue")]
    Number(f64),
    #[serde(rename = "stringValue")]
    Text(String),
    #[serde(rename = "boolValue")]
    Bool(bool),
    #[serde(rename = "formulaValue")]
    Formula(String),
    #[serde(rename = "errorValue")]
    Error(serde::de::IgnoredAny),
}

/// A value can come as `{}`, as when a formula gives an empty cell.
fn value_if_any<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Extended>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, deny_unknown_fields)]
    enum Given {
        Value(Extended),
        Empty {},
    }
    Ok(match Option::deserialize(source)? {
        Some(Given::Value(value)) => Some(value),
        Some(Given::Empty {}) | None => None,
    })
}

impl Pattern {
    /// With no pattern, Sheets uses the spreadsheet's own for that type.
    fn code(&self) -> &str {
        match (&*self.r#type, &*self.pattern) {
            ("DATE", "") => "yyyy-mm-dd",
            ("DATE_TIME", "") => "yyyy-mm-dd hh:mm:ss",
            ("TIME", "") => "h:mm:ss",
            ("PERCENT", "") => "0.00%",
            (_, pattern) => pattern,
        }
    }
}

impl Entry {
    /// A cell that shows something that nobody entered is filled by an array formula or a pivot
    /// table.
    fn formula(&self) -> Option<&str> {
        match (&self.user_entered_value, &self.effective_value) {
            (Some(Extended::Formula(text)), _) => Some(text.trim_start_matches('=')),
            (None, Some(_)) => Some("ARRAYFORMULA(…)"),
            _ => None,
        }
    }

    fn cell<'a>(&'a self, format: &NumberFormat, text: &'a mut String) -> Cell<'a> {
        text.clear();
        match &self.effective_value {
            Some(Extended::Number(number)) => match format.write(*number, false, text) {
                Kind::Date if *number < FIRST_SHARED_DAY => {
                    Cell::of(Kind::Text, &self.formatted_value)
                }
                kind => Cell::of(kind, text),
            },
            Some(Extended::Text(text)) => Cell::of(Kind::Text, text),
            Some(Extended::Bool(truth)) => {
                Cell::of(Kind::Bool, if *truth { "TRUE" } else { "FALSE" })
            }
            Some(_) => Cell::of(Kind::Error, &self.formatted_value),
            None => Cell::of(Kind::Text, ""),
        }
    }
}

fn is_hidden(dimensions: &[Dimension], index: u32) -> bool {
    dimensions
        .get(index as usize)
        .is_some_and(|own| own.hidden_by_user || own.hidden_by_filter)
}

impl Sheet {
    pub fn parse(mut source: impl std::io::Read) -> Result<Sheet, ReadError> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        let spreadsheet: Spreadsheet =
            serde_json::from_slice(&bytes).map_err(ReadError::garbled)?;
        let shortcut = ReadError::WrongKind(
            "a shortcut to a Google Sheet (give its address under “From the web”)",
        );
        spreadsheet.sheets.into_iter().next().ok_or(shortcut)
    }

    pub fn has_marker(&self, marker: u32) -> bool {
        self.developer_metadata
            .iter()
            .any(|metadata| metadata.metadata_id == marker)
    }

    fn entry(&self, row: u32, column: u32) -> Option<&Entry> {
        self.data[0]
            .row_data
            .get(row as usize)?
            .values
            .get(column as usize)
    }

    pub(super) fn formula(&self, row: u32, column: u32) -> Option<&str> {
        self.entry(row, column)?.formula()
    }

    pub(super) fn is_filled_by_formula(&self, row: u32, column: u32) -> bool {
        self.entry(row, column)
            .is_some_and(|entry| entry.user_entered_value.is_none() && entry.formula().is_some())
    }

    pub(super) fn entered(&self, row: u32, column: u32) -> Typed<'_> {
        match self
            .entry(row, column)
            .and_then(|entry| entry.user_entered_value.as_ref())
        {
            Some(Extended::Number(number)) => Typed::Number(*number, Look::General),
            Some(Extended::Text(text) | Extended::Formula(text)) if !text.is_empty() => {
                Typed::Text(text)
            }
            Some(Extended::Bool(truth)) => Typed::Bool(*truth),
            _ => Typed::Blank,
        }
    }

    pub(super) fn format(&self, row: u32, column: u32) -> &str {
        self.entry(row, column)
            .map_or("", |entry| entry.effective_format.number_format.code())
    }

    /// What a row shows, by column.
    pub(super) fn shown(&self, row: u32) -> impl Iterator<Item = (u32, &str)> {
        let entries = self.data[0]
            .row_data
            .get(row as usize)
            .into_iter()
            .flat_map(|row| &row.values);
        (0..)
            .zip(entries)
            .map(|(column, entry)| (column, &*entry.formatted_value))
            .filter(|cell| !cell.1.is_empty())
    }

    pub(super) fn height(&self) -> u32 {
        self.data[0].row_data.len() as u32
    }

    pub(super) fn hides_row(&self, row: u32) -> bool {
        is_hidden(&self.data[0].row_metadata, row)
    }
}

impl Merge {
    pub(super) fn area(&self) -> Area {
        Area {
            rows: self.start_row_index..=self.end_row_index.saturating_sub(1),
            columns: self.start_column_index..=self.end_column_index.saturating_sub(1),
        }
    }
}

impl Workbook for Sheet {
    fn sheets(&self) -> Vec<SheetInfo> {
        vec![SheetInfo {
            name: self.properties.title.clone(),
            hidden: self.properties.hidden,
        }]
    }

    fn grid(&mut self, _: usize, include_hidden: bool) -> Result<Grid, ReadError> {
        let mut grid = GridBuilder::new(include_hidden);
        let mut formats = HashMap::new();
        let mut text = String::new();
        for (row, entries) in (0..).zip(&self.data[0].row_data) {
            for (column, entry) in (0..).zip(&entries.values) {
                let code = entry.effective_format.number_format.code();
                let format = formats
                    .entry(code)
                    .or_insert_with(|| NumberFormat::parse(code));
                let cell = entry.cell(format, &mut text);
                let reads = |formula| match entry.user_entered_value {
                    Some(_) => Reads::of(formula, &self.properties.title, row),
                    None => Reads::anything(),
                };
                grid.put(SheetCell {
                    row,
                    column,
                    cell,
                    format: format.code.as_deref().filter(|_| cell.tag.is_typed()),
                    formula: entry.formula().map(|formula| (formula, reads(formula))),
                    row_hidden: self.hides_row(row),
                    column_hidden: is_hidden(&self.data[0].column_metadata, column),
                })?;
            }
        }
        let mut grid = grid.finish();
        grid.spread_merges(&self.merges.iter().map(Merge::area).collect::<Vec<_>>());
        Ok(grid)
    }
}
