//! The one `batchUpdate` that takes a sheet from one version of its table to another.

mod writer;

use super::{Sheet, literal, same_entries, same_literal};
use origin::HasOrigin;
use origin::cell_name;
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use table::text::{counted, grouped, listed, quoted};
use table::{Column, Table};
use workbook::axis::Axis;
use workbook::typed::{Look, Typed};

/// Google's recommended ceiling.
const MAX_BYTES: usize = 2_000_000;
const MARKER_KEY: &str = "countersign-write";

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(
        "The sheet has changed since it was last read, so nothing was written. Refresh the table, \
         then try again."
    )]
    Moved,
    #[error(
        "This change cannot be carried into the sheet with certainty: {0}. Download the table \
         instead."
    )]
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
    /// `found` is the table in `sheet`, which must still hold what `before` does. `marker` is new
    /// for each batch.
    pub fn new(
        sheet: &Sheet,
        found: &Table,
        before: &Table,
        after: &Table,
        marker: u32,
    ) -> Result<Batch, BatchError> {
        if !same_entries(before, found) {
            return Err(BatchError::Moved);
        }
        if before.generation != after.generation {
            return obstacle("a summary has replaced the table");
        }
        let surround = &found.origin().surround;
        let row_places: Places = before
            .rows
            .iter()
            .copied()
            .zip(found.rows.iter().copied())
            .collect();
        let column_places: Places = ids(before).into_iter().zip(ids(found)).collect();
        let axis = |span, old: &[u32], new: &[u32], places: &Places| {
            Axis::new(
                span,
                old,
                &new.iter()
                    .map(|id| places.get(id).copied())
                    .collect::<Vec<_>>(),
                u32::MAX,
            )
        };
        let header = (!surround.headerless).then_some(surround.rows.start);
        let first_row = surround.rows.start + u32::from(header.is_some());
        let mut batch = Batch {
            body: None,
            warnings: Vec::new(),
            rows: axis(
                first_row..surround.rows.end,
                &found.rows,
                &after.rows,
                &row_places,
            ),
            columns: axis(
                surround.columns.clone(),
                &ids(found),
                &ids(after),
                &column_places,
            ),
            header,
        };
        batch.check_surroundings(sheet, found)?;
        let mut writer = Writer {
            sheet,
            requests: Vec::new(),
            formulas_lost: Vec::new(),
        };
        if !batch.rows.is_still() || !batch.columns.is_still() {
            writer.mark(marker);
            batch.warnings.push(
                "An unseen marker goes into the sheet too, so that rows cannot be inserted or \
                 deleted twice."
                    .into(),
            );
        }
        writer.resize("ROWS", &batch.rows);
        writer.sort(&batch.rows, surround.columns.end);
        writer.resize("COLUMNS", &batch.columns);
        writer.move_columns(&batch.columns);
        for (column, slot) in after.columns.iter().zip(&batch.columns.slots) {
            let old = before
                .column_by_id(column.id)
                .zip(column_places.get(&column.id).copied());
            writer.column(&batch, (column, *slot), old, after, &row_places)?;
        }
        let lost = writer.formulas_lost;
        if !lost.is_empty() {
            batch.warnings.push({
                format!(
                    "{} will be replaced by plain values: {}.",
                    counted(lost.len(), "formula"),
                    listed(&lost)
                )
            });
        }
        batch.body =
            (!writer.requests.is_empty()).then(|| json!({"requests": writer.requests}).to_string());
        match batch.body.as_ref().map_or(0, String::len) {
            ..=MAX_BYTES => Ok(batch),
            bytes => Err(BatchError::TooLarge(bytes)),
        }
    }

    /// Whole rows and columns move, so whatever else is on them must be able to go along.
    fn check_surroundings(&mut self, sheet: &Sheet, found: &Table) -> Result<(), BatchError> {
        let surround = &found.origin().surround;
        let is_beside = surround
            .beside
            .iter()
            .flat_map(|line| &line.cells)
            .any(|cell| !cell.cell().is_blank());
        if is_beside && !self.rows.is_still() {
            return obstacle("there are cells beside the table, which would move with its rows");
        }
        if self.rows.reordered && self.rows.span.clone().any(|row| sheet.hides_row(row)) {
            return obstacle("hidden or filtered rows lie among those to be sorted");
        }
        let is_merged = |rows: &std::ops::RangeInclusive<u32>| {
            *rows.start() < self.rows.span.end && *rows.end() >= self.rows.span.start
        };
        if sheet
            .merges
            .iter()
            .any(|merge| is_merged(&merge.area().rows))
        {
            return obstacle("the table's rows have merged cells");
        }
        let own_columns: HashSet<u32> = ids(found).into_iter().collect();
        let is_own = |row, column| {
            (found.rows.holds(row) || Some(row) == self.header) && own_columns.contains(&column)
        };
        let is_deleted =
            |row, column| self.rows.shift(row).is_none() || self.columns.shift(column).is_none();
        let cells = (0..sheet.height()).flat_map(|row| {
            sheet
                .shown(row)
                .map(move |(column, text)| (row, column, text))
        });
        let others =
            cells.filter(|(row, column, _)| is_deleted(*row, *column) && !is_own(*row, *column));
        let others = listed(
            others
                .map(|(row, column, text)| format!("{} {}", cell_name(row, column), quoted(text))),
        );
        if !others.is_empty() {
            self.warnings.push(format!(
                "Deleted with their rows or columns, though not in the table: {others}."
            ));
        }
        if self.rows.new_end > self.rows.span.end && !surround.below.is_empty() {
            self.warnings.push(
                "Check afterwards that any totals below the table take in the new rows.".into(),
            );
        }
        Ok(())
    }

    /// Whether the sheet, read after the write, holds the table.
    pub fn is_in(&self, sheet: &Sheet, table: &Table) -> bool {
        table
            .columns
            .iter()
            .zip(&self.columns.slots)
            .all(|(column, at)| {
                let holds = |(row, slot): (&u32, &u32)| match (
                    column.cells.get(*row),
                    sheet.formula(*slot, *at),
                ) {
                    (cell, formula) if cell.tag.is_formula() => formula.is_some(),
                    // An array formula fills new rows by itself.
                    (cell, Some(_)) => {
                        cell.text.is_empty() && sheet.is_filled_by_formula(*slot, *at)
                    }
                    (cell, None) => is_close(literal(cell, column), sheet.entered(*slot, *at)),
                };
                let is_named = |row| {
                    sheet.entered(row, *at) == header_of(column)
                        || !matches!(sheet.entered(row, *at), Typed::Text(_))
                        || sheet.formula(row, *at).is_some()
                };
                self.header.is_none_or(is_named)
                    && table.rows.iter().zip(&self.rows.slots).all(holds)
            })
    }
}

/// A time is read to the millisecond, and a sheet may hold it more finely.
fn is_close(ours: Typed, theirs: Typed) -> bool {
    match (ours, theirs) {
        (Typed::Number(ours, look), Typed::Number(theirs, _))
            if !matches!(look, Look::General | Look::Places(_)) =>
        {
            (ours - theirs).abs() < 2e-8
        }
        _ => same_literal(ours, theirs),
    }
}

fn header_of(column: &Column) -> Typed<'_> {
    if column.header.is_empty() {
        Typed::Blank
    } else {
        Typed::Text(&column.header)
    }
}
