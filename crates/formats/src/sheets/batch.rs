//! The one `batchUpdate` that takes a sheet from one version of its table to another.

use super::{Sheet, is_formula, literal, same_entries, same_entry, same_literal};
use crate::axis::Axis;
use crate::number_format::NumberFormat;
use crate::typed::{Look, Typed};
use origin::HasOrigin;
use origin::cell_name;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use table::text::{counted, grouped, listed, quoted};
use table::{Column, Table};

/// Google's recommended ceiling.
const MAX_BYTES: usize = 2_000_000;
const MARKER_KEY: &str = "countersign-write";

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error("The sheet has changed since it was last read, so nothing was written. Refresh the table, then try again.")]
    Moved,
    #[error("This change cannot be carried into the sheet with certainty: {0}. Download the table instead.")]
    Obstacle(String),
    #[error(
        "This change takes {} KB, and the limit for one request is {} KB. Write back fewer changes at a time, or download the table.",
        grouped(.0.div_ceil(1000)), grouped(MAX_BYTES / 1000)
    )]
    TooLarge(usize),
}

pub struct Batch {
    /// `None` if the sheet needs no change.
    pub body: Option<String>,
    pub warnings: Vec<String>,
    rows: Axis,
    columns: Axis,
    header: Option<u32>,
}

/// The position in the sheet of each id.
type Places = HashMap<u32, u32>;

struct Writer<'a> {
    sheet: &'a Sheet,
    requests: Vec<Value>,
    formulas_lost: Vec<String>,
}

fn obstacle<T>(cause: impl Into<String>) -> Result<T, BatchError> {
    Err(BatchError::Obstacle(cause.into()))
}

fn ids(table: &Table) -> Vec<u32> {
    table.columns.iter().map(|column| column.id).collect()
}

impl Batch {
    /// `found` is the table in `sheet`, which must still hold what `before` does. `marker` is new for each batch.
    pub fn new(sheet: &Sheet, found: &Table, before: &Table, after: &Table, marker: u32) -> Result<Batch, BatchError> {
        if !same_entries(before, found) {
            return Err(BatchError::Moved);
        }
        if before.generation != after.generation {
            return obstacle("a summary has replaced the table");
        }
        let surround = &found.origin().surround;
        let row_places: Places = before.rows.iter().copied().zip(found.rows.iter().copied()).collect();
        let column_places: Places = ids(before).into_iter().zip(ids(found)).collect();
        let axis = |span, old: &[u32], new: &[u32], places: &Places| {
            Axis::new(span, old, &new.iter().map(|id| places.get(id).copied()).collect::<Vec<_>>(), u32::MAX)
        };
        let header = (!surround.headerless).then_some(surround.rows.start);
        let first_row = surround.rows.start + u32::from(header.is_some());
        let mut batch = Batch {
            body: None,
            warnings: Vec::new(),
            rows: axis(first_row..surround.rows.end, &found.rows, &after.rows, &row_places),
            columns: axis(surround.columns.clone(), &ids(found), &ids(after), &column_places),
            header,
        };
        batch.check_surroundings(sheet, found)?;
        let mut writer = Writer { sheet, requests: Vec::new(), formulas_lost: Vec::new() };
        if !batch.rows.is_still() || !batch.columns.is_still() {
            writer.mark(marker);
            batch.warnings.push(
                "An unseen marker goes into the sheet too, so that rows cannot be inserted or deleted twice.".into(),
            );
        }
        writer.resize("ROWS", &batch.rows);
        writer.sort(&batch.rows, surround.columns.end);
        writer.resize("COLUMNS", &batch.columns);
        writer.move_columns(&batch.columns);
        for (column, slot) in after.columns.iter().zip(&batch.columns.slots) {
            let old = before.column_by_id(column.id).zip(column_places.get(&column.id).copied());
            writer.column(&batch, (column, *slot), old, after, &row_places)?;
        }
        let lost = writer.formulas_lost;
        batch.warnings.extend((!lost.is_empty()).then(|| {
            format!("{} will be replaced by plain values: {}.", counted(lost.len(), "formula"), listed(&lost))
        }));
        batch.body = (!writer.requests.is_empty()).then(|| json!({"requests": writer.requests}).to_string());
        match batch.body.as_ref().map_or(0, String::len) {
            ..=MAX_BYTES => Ok(batch),
            bytes => Err(BatchError::TooLarge(bytes)),
        }
    }

    /// Whole rows and columns move, so whatever else is on them must be able to go along.
    fn check_surroundings(&mut self, sheet: &Sheet, found: &Table) -> Result<(), BatchError> {
        let surround = &found.origin().surround;
        let is_beside = surround.beside.iter().flat_map(|line| &line.cells).any(|cell| !cell.cell().is_blank());
        if is_beside && !self.rows.is_still() {
            return obstacle("there are cells beside the table, which would move with its rows");
        }
        if self.rows.reordered && self.rows.span.clone().any(|row| sheet.hides_row(row)) {
            return obstacle("hidden or filtered rows lie among those to be sorted");
        }
        let is_merged = |rows: &std::ops::RangeInclusive<u32>| {
            *rows.start() < self.rows.span.end && *rows.end() >= self.rows.span.start
        };
        if sheet.merges.iter().any(|merge| is_merged(&merge.area().rows)) {
            return obstacle("the table's rows have merged cells");
        }
        let own_columns: HashSet<u32> = ids(found).into_iter().collect();
        let is_own = |row, column| (found.rows.holds(row) || Some(row) == self.header) && own_columns.contains(&column);
        let is_deleted = |row, column| self.rows.shift(row).is_none() || self.columns.shift(column).is_none();
        let cells = (0..sheet.height()).flat_map(|row| sheet.shown(row).map(move |(column, text)| (row, column, text)));
        let others = cells.filter(|(row, column, _)| is_deleted(*row, *column) && !is_own(*row, *column));
        let others = listed(others.map(|(row, column, text)| format!("{} {}", cell_name(row, column), quoted(text))));
        self.warnings.extend(
            (!others.is_empty())
                .then(|| format!("Deleted with their rows or columns, though not in the table: {others}.")),
        );
        if self.rows.new_end > self.rows.span.end && !surround.below.is_empty() {
            self.warnings.push("Check afterwards that any totals below the table take in the new rows.".into());
        }
        Ok(())
    }

    /// Whether the sheet, read after the write, holds the table.
    pub fn is_in(&self, sheet: &Sheet, table: &Table) -> bool {
        table.columns.iter().zip(&self.columns.slots).all(|(column, at)| {
            let holds = |(row, slot): (&u32, &u32)| match (column.cells.get(*row), sheet.formula(*slot, *at)) {
                (cell, formula) if is_formula(column, cell) => formula.is_some(),
                // An array formula fills new rows by itself.
                (cell, Some(_)) => cell.text.is_empty() && sheet.is_filled_by_formula(*slot, *at),
                (cell, None) => is_close(literal(cell, column), sheet.entered(*slot, *at)),
            };
            let is_named = |row| {
                sheet.entered(row, *at) == header_of(column)
                    || !matches!(sheet.entered(row, *at), Typed::Text(_))
                    || sheet.formula(row, *at).is_some()
            };
            self.header.is_none_or(is_named) && table.rows.iter().zip(&self.rows.slots).all(holds)
        })
    }
}

/// A time is read to the millisecond, and a sheet may hold it more finely.
fn is_close(ours: Typed, theirs: Typed) -> bool {
    match (ours, theirs) {
        (Typed::Number(ours, look), Typed::Number(theirs, _)) if !matches!(look, Look::General | Look::Places(_)) => {
            (ours - theirs).abs() < 2e-8
        }
        _ => same_literal(ours, theirs),
    }
}

fn header_of(column: &Column) -> Typed<'_> {
    if column.header.is_empty() { Typed::Blank } else { Typed::Text(&column.header) }
}

/// Text goes as `stringValue`, which Sheets never takes for a formula, number or date.
fn entry(value: Typed) -> Value {
    match value {
        Typed::Blank => json!({}),
        Typed::Text(text) => json!({"userEnteredValue": {"stringValue": text}}),
        Typed::Bool(truth) => json!({"userEnteredValue": {"boolValue": truth}}),
        Typed::Number(number, _) => json!({"userEnteredValue": {"numberValue": number}}),
    }
}

fn runs(positions: &[u32]) -> impl DoubleEndedIterator<Item = (u32, u32)> {
    positions.chunk_by(|one, next| *next == one + 1).map(|run| (run[0], run[0] + run.len() as u32))
}

impl Writer<'_> {
    fn span(&self, dimension: &str, (start, end): (u32, u32)) -> Value {
        json!({"sheetId": self.sheet.properties.sheet_id, "dimension": dimension, "startIndex": start, "endIndex": end})
    }

    /// A browser may repeat a request whose connection broke. The marker's id is then taken, and all of it fails.
    fn mark(&mut self, marker: u32) {
        let location = json!({"sheetId": self.sheet.properties.sheet_id});
        let metadata =
            json!({"metadataId": marker, "metadataKey": MARKER_KEY, "location": location, "visibility": "PROJECT"});
        self.requests.push(json!({"createDeveloperMetadata": {"developerMetadata": metadata}}));
        for earlier in self.sheet.developer_metadata.iter().filter(|earlier| earlier.metadata_key == MARKER_KEY) {
            let filter = json!({"developerMetadataLookup": {"metadataId": earlier.metadata_id}});
            self.requests.push(json!({"deleteDeveloperMetadata": {"dataFilter": filter}}));
        }
    }

    fn insert(&mut self, dimension: &str, run: (u32, u32), like_earlier: bool) {
        let range = self.span(dimension, run);
        self.requests
            .push(json!({"insertDimension": {"range": range, "inheritFromBefore": like_earlier && run.0 > 0}}));
    }

    fn delete(&mut self, dimension: &str, run: (u32, u32)) {
        self.requests.push(json!({"deleteDimension": {"range": self.span(dimension, run)}}));
    }

    fn resize(&mut self, dimension: &str, axis: &Axis) {
        let deleted: Vec<u32> = axis.span.clone().filter(|old| axis.shift(*old).is_none()).collect();
        runs(&deleted).rev().for_each(|run| self.delete(dimension, run));
        let taken: HashSet<u32> = axis.span.clone().filter_map(|old| axis.shift(old)).collect();
        let inserted: Vec<u32> = axis.slots.iter().copied().filter(|slot| !taken.contains(slot)).collect();
        // A first row takes after the one below it, and not the header.
        runs(&inserted).for_each(|run| self.insert(dimension, run, run.0 > axis.span.start || taken.is_empty()));
    }

    /// Sheets sorts by a column of ranks that exists only within the batch, so that formats and notes go along.
    fn sort(&mut self, rows: &Axis, spare: u32) {
        if !rows.reordered {
            return;
        }
        let ranks = destinations(rows).into_iter().map(|rank| entry(Typed::Number(rank.into(), Look::General)));
        self.insert("COLUMNS", (spare, spare + 1), true);
        self.update((rows.span.start, spare), ranks.collect(), false);
        let range = json!({"sheetId": self.sheet.properties.sheet_id, "startRowIndex": rows.span.start, "endRowIndex": rows.new_end});
        self.requests.push(
            json!({"sortRange": {"range": range, "sortSpecs": [{"dimensionIndex": spare, "sortOrder": "ASCENDING"}]}}),
        );
        self.delete("COLUMNS", (spare, spare + 1));
    }

    fn move_columns(&mut self, columns: &Axis) {
        let mut order = destinations(columns);
        for (index, target) in (columns.span.start..columns.new_end).enumerate() {
            let Some(distance @ 1..) = order[index..].iter().position(|own| *own == target) else { continue };
            order[index..=index + distance].rotate_right(1);
            let source = self.span("COLUMNS", (target + distance as u32, target + distance as u32 + 1));
            self.requests.push(json!({"moveDimension": {"source": source, "destinationIndex": target}}));
        }
    }

    fn update(&mut self, (row, column): (u32, u32), cells: Vec<Value>, with_format: bool) {
        let rows: Vec<_> = cells.into_iter().map(|cell| json!({"values": [cell]})).collect();
        let start = json!({"sheetId": self.sheet.properties.sheet_id, "rowIndex": row, "columnIndex": column});
        let fields = if with_format { "userEnteredValue,userEnteredFormat.numberFormat" } else { "userEnteredValue" };
        self.requests.push(json!({"updateCells": {"start": start, "rows": rows, "fields": fields}}));
    }

    fn column(
        &mut self,
        batch: &Batch,
        (column, slot): (&Column, u32),
        old: Option<(&Column, u32)>,
        table: &Table,
        row_places: &Places,
    ) -> Result<(), BatchError> {
        // Each is a row, a cell, and whether the cell's number format is set.
        let mut cells: Vec<(u32, Value, bool)> = Vec::new();
        if old.is_none_or(|(old, _)| old.header != column.header) {
            match (batch.header, old) {
                (Some(row), _) => {
                    self.overwrite(old.map(|(_, at)| (row, at)))?;
                    cells.push((row, entry(header_of(column)), false));
                }
                (None, Some(_)) => return obstacle("the sheet has no header row to hold the columns' names"),
                (None, None) => {}
            }
        }
        for (row, row_slot) in table.rows.iter().zip(&batch.rows.slots) {
            let (cell, place) = (column.cells.get(*row), row_places.get(row).copied().zip(old.map(|old| old.1)));
            let format_of = |column: &Column| column.format_of(column.cells.get(*row).tag).map(str::to_owned);
            let is_same = match old.filter(|_| place.is_some()) {
                Some((old, _)) => {
                    same_entry((old, *row), (column, *row))
                        && (format_of(old) == format_of(column) || !cell.tag.is_typed())
                }
                None => cell.text.is_empty(),
            };
            if is_same || is_formula(column, cell) {
                continue;
            }
            self.overwrite(place)?;
            let value = literal(cell, column);
            let mut written = entry(value);
            let present = place.map(|(row, column)| self.sheet.format(row, column));
            let format =
                if let Typed::Number(_, look) = value { new_format(look, cell, column, present) } else { None };
            if let Some(code) = format.as_ref().filter(|code| !code.is_empty()) {
                written["userEnteredFormat"] =
                    json!({"numberFormat": {"type": NumberFormat::parse(code).sheets_type(), "pattern": code}});
            }
            cells.push((*row_slot, written, format.is_some()));
        }
        for run in cells.chunk_by_mut(|one, next| next.0 == one.0 + 1 && next.2 == one.2) {
            let (start, with_format) = ((run[0].0, slot), run[0].2);
            self.update(start, run.iter_mut().map(|cell| cell.1.take()).collect(), with_format);
        }
        Ok(())
    }

    fn overwrite(&mut self, place: Option<(u32, u32)>) -> Result<(), BatchError> {
        let Some((row, column)) = place else { return Ok(()) };
        if self.sheet.is_filled_by_formula(row, column) {
            return obstacle(format!("{} is filled by an array formula or a pivot table", cell_name(row, column)));
        }
        self.formulas_lost
            .extend(self.sheet.formula(row, column).map(|formula| format!("{} ={formula}", cell_name(row, column))));
        Ok(())
    }
}

/// The number format to set, if the cell's own would not do. An empty one is the automatic format.
fn new_format(look: Look, cell: table::Cell, column: &Column, present: Option<&str>) -> Option<String> {
    let wanted = look.code(column).or(Look::by_kind(cell).code(column)).unwrap_or_default();
    let is_plain = |code: &str| NumberFormat::parse(code).is_plain_number();
    let will_do =
        |present: &str| present == wanted || (!matches!(look, Look::Own(_)) && is_plain(present) && is_plain(&wanted));
    (!present.is_some_and(will_do)).then_some(wanted)
}

/// For each position once rows or columns have been inserted and deleted, where it must go.
fn destinations(axis: &Axis) -> Vec<u32> {
    let mut destinations: Vec<u32> = (axis.span.start..axis.new_end).collect();
    for (shifted, placed) in axis.span.clone().filter_map(|old| axis.shift(old).zip(axis.place(old))) {
        destinations[(shifted - axis.span.start) as usize] = placed;
    }
    destinations
}
