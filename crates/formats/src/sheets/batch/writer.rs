//! The requests of a batch.

use super::{Batch, BatchError, MARKER_KEY, Places, Writer, header_of, obstacle};
use crate::sheets::{literal, same_entry};
use origin::cell_name;
use serde_json::{Value, json};
use std::collections::HashSet;
use table::{Column, Table};
use workbook::axis::Axis;
use workbook::number_format::NumberFormat;
use workbook::typed::{Look, Typed};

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
    positions
        .chunk_by(|one, next| *next == one + 1)
        .map(|run| (run[0], run[0] + run.len() as u32))
}

impl Writer<'_> {
    fn span(&self, dimension: &str, (start, end): (u32, u32)) -> Value {
        json!({
            "sheetId": self.sheet.properties.sheet_id,
            "dimension": dimension,
            "startIndex": start,
            "endIndex": end,
        })
    }

    /// A browser may repeat a request whose connection broke. The marker's id is then taken, and
    /// all of it fails.
    pub(super) fn mark(&mut self, marker: u32) {
        let location = json!({"sheetId": self.sheet.properties.sheet_id});
        let metadata = json!({
            "metadataId": marker,
            "metadataKey": MARKER_KEY,
            "location": location,
            "visibility": "PROJECT",
        });
        self.requests
            .push(json!({"createDeveloperMetadata": {"developerMetadata": metadata}}));
        for earlier in self
            .sheet
            .developer_metadata
            .iter()
            .filter(|earlier| earlier.metadata_key == MARKER_KEY)
        {
            let filter = json!({"developerMetadataLookup": {"metadataId": earlier.metadata_id}});
            self.requests
                .push(json!({"deleteDeveloperMetadata": {"dataFilter": filter}}));
        }
    }

    pub(super) fn insert(&mut self, dimension: &str, run: (u32, u32), like_earlier: bool) {
        let range = self.span(dimension, run);
        self.requests.push(json!({
            "insertDimension": {
                "range": range,
                "inheritFromBefore": like_earlier && run.0 > 0,
            },
        }));
    }

    pub(super) fn delete(&mut self, dimension: &str, run: (u32, u32)) {
        self.requests
            .push(json!({"deleteDimension": {"range": self.span(dimension, run)}}));
    }

    /// Inserting comes first, because Sheets refuses to delete the last row that is not frozen.
    pub(super) fn resize(&mut self, dimension: &str, axis: &Axis) {
        let taken: HashSet<u32> = axis
            .span
            .clone()
            .filter_map(|old| axis.shift(old))
            .collect();
        let mut new_slots = axis
            .slots
            .iter()
            .copied()
            .filter(|slot| !taken.contains(slot))
            .peekable();
        // Both are positions in a sheet that has the new lines and still has the deleted ones.
        let mut inserted = Vec::new();
        let mut deleted = Vec::new();
        for old in axis.span.clone() {
            let Some(slot) = axis.shift(old) else {
                deleted.push(old + inserted.len() as u32);
                continue;
            };
            while new_slots.next_if(|new| *new < slot).is_some() {
                inserted.push(old + inserted.len() as u32);
            }
        }
        for _ in new_slots {
            inserted.push(axis.span.end + inserted.len() as u32);
        }
        // A first row takes after the one below it, and not the header.
        for run in runs(&inserted) {
            self.insert(
                dimension,
                run,
                run.0 > axis.span.start || axis.span.is_empty(),
            );
        }
        for run in runs(&deleted).rev() {
            self.delete(dimension, run);
        }
    }

    /// Sheets sorts by a column of ranks that exists only within the batch, so that formats and
    /// notes go along.
    pub(super) fn sort(&mut self, rows: &Axis, spare: u32) {
        if !rows.reordered {
            return;
        }
        let ranks = destinations(rows)
            .into_iter()
            .map(|rank| entry(Typed::Number(rank.into(), Look::General)));
        self.insert("COLUMNS", (spare, spare + 1), true);
        self.update((rows.span.start, spare), ranks.collect(), false);
        let range = json!({
            "sheetId": self.sheet.properties.sheet_id,
            "startRowIndex": rows.span.start,
            "endRowIndex": rows.new_end,
        });
        self.requests.push(json!({
            "sortRange": {
                "range": range,
                "sortSpecs": [{"dimensionIndex": spare, "sortOrder": "ASCENDING"}],
            },
        }));
        self.delete("COLUMNS", (spare, spare + 1));
    }

    pub(super) fn move_columns(&mut self, columns: &Axis) {
        let mut order = destinations(columns);
        for (index, target) in (columns.span.start..columns.new_end).enumerate() {
            let Some(distance @ 1..) = order[index..].iter().position(|own| *own == target) else {
                continue;
            };
            order[index..=index + distance].rotate_right(1);
            let source = self.span(
                "COLUMNS",
                (target + distance as u32, target + distance as u32 + 1),
            );
            self.requests
                .push(json!({"moveDimension": {"source": source, "destinationIndex": target}}));
        }
    }

    pub(super) fn update(
        &mut self,
        (row, column): (u32, u32),
        cells: Vec<Value>,
        with_format: bool,
    ) {
        let rows: Vec<_> = cells
            .into_iter()
            .map(|cell| json!({"values": [cell]}))
            .collect();
        let start = json!({
            "sheetId": self.sheet.properties.sheet_id,
            "rowIndex": row,
            "columnIndex": column,
        });
        let fields = if with_format {
            "userEnteredValue,userEnteredFormat.numberFormat"
        } else {
            "userEnteredValue"
        };
        self.requests
            .push(json!({"updateCells": {"start": start, "rows": rows, "fields": fields}}));
    }

    pub(super) fn column(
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
                (None, Some(_)) => {
                    return obstacle("the sheet has no header row to hold the columns' names");
                }
                (None, None) => {}
            }
        }
        for (row, row_slot) in table.rows.iter().zip(&batch.rows.slots) {
            let cell = column.cells.get(*row);
            let place = row_places.get(row).copied().zip(old.map(|old| old.1));
            let format_of = |column: &Column| {
                column
                    .format_of(column.cells.get(*row).tag)
                    .map(str::to_owned)
            };
            let is_same = match old.filter(|_| place.is_some()) {
                Some((old, _)) => {
                    same_entry((old, *row), (column, *row))
                        && (format_of(old) == format_of(column) || !cell.tag.is_typed())
                }
                None => cell.text.is_empty(),
            };
            if is_same || cell.tag.is_formula() {
                continue;
            }
            self.overwrite(place)?;
            let value = literal(cell, column);
            let mut written = entry(value);
            let present = place.map(|(row, column)| self.sheet.format(row, column));
            let format = if let Typed::Number(_, look) = value {
                new_format(look, cell, column, present)
            } else {
                None
            };
            if let Some(code) = format.as_ref().filter(|code| !code.is_empty()) {
                written["userEnteredFormat"] = json!({
                    "numberFormat": {
                        "type": NumberFormat::parse(code).sheets_type(),
                        "pattern": code,
                    },
                });
            }
            cells.push((*row_slot, written, format.is_some()));
        }
        for run in cells.chunk_by_mut(|one, next| next.0 == one.0 + 1 && next.2 == one.2) {
            let start = (run[0].0, slot);
            let with_format = run[0].2;
            self.update(
                start,
                run.iter_mut().map(|cell| cell.1.take()).collect(),
                with_format,
            );
        }
        Ok(())
    }

    pub(super) fn overwrite(&mut self, place: Option<(u32, u32)>) -> Result<(), BatchError> {
        let Some((row, column)) = place else {
            return Ok(());
        };
        if self.sheet.is_filled_by_formula(row, column) {
            return obstacle(format!(
                "{} is filled by an array formula or a pivot table",
                cell_name(row, column)
            ));
        }
        self.formulas_lost.extend(
            self.sheet
                .formula(row, column)
                .map(|formula| format!("{} ={formula}", cell_name(row, column))),
        );
        Ok(())
    }
}

/// The number format to set, if the cell's own would not do. An empty one is the automatic format.
fn new_format(
    look: Look,
    cell: table::Cell,
    column: &Column,
    present: Option<&str>,
) -> Option<String> {
    let wanted = look
        .code(column)
        .or(Look::by_kind(cell).code(column))
        .unwrap_or_default();
    let is_plain = |code: &str| NumberFormat::parse(code).is_plain_number();
    let will_do = |present: &str| {
        present == wanted
            || (!matches!(look, Look::Own(_)) && is_plain(present) && is_plain(&wanted))
    };
    (!present.is_some_and(will_do)).then_some(wanted)
}

/// For each position once rows or columns have been inserted and deleted, where it must go.
fn destinations(axis: &Axis) -> Vec<u32> {
    let mut destinations: Vec<u32> = (axis.span.start..axis.new_end).collect();
    for (shifted, placed) in axis
        .span
        .clone()
        .filter_map(|old| axis.shift(old).zip(axis.place(old)))
    {
        destinations[(shifted - axis.span.start) as usize] = placed;
    }
    destinations
}
