//! Every change, as a table to download.

use super::Tab;
use super::examples::Quoter;
use super::sentence::phrases;
use table::groups::{ChangeKind, Group};
use table::limits::{self, TooLarge};
use table::{Cell, CellsBuilder, Column, Reading, RowId, Table};

const NAMES: [&str; 8] = [
    "Table",
    "Row before",
    "Row after",
    "Record",
    "Column",
    "Change",
    "Before",
    "After",
];

#[derive(Default)]
struct Report {
    columns: [CellsBuilder; NAMES.len()],
    rows: usize,
}

impl Report {
    fn add(&mut self, cells: [&str; NAMES.len()]) -> Result<(), TooLarge> {
        for (column, text) in self.columns.iter_mut().zip(cells) {
            column.push(Cell::written(text));
        }
        self.rows += 1;
        limits::ROWS.check(self.rows)
    }
}

/// One version of a table, as the report quotes it.
struct Side<'a> {
    table: &'a Table,
    positions: Vec<u32>,
    record_names: Quoter<'a>,
}

impl<'a> Side<'a> {
    fn new(table: &'a Table, tab: &Tab) -> Self {
        Side {
            table,
            positions: table.rows.positions(),
            record_names: Quoter::of_record_names(table, &tab.key),
        }
    }

    fn number(&self, row: RowId) -> String {
        if self.table.rows.holds(row) {
            (self.positions[row as usize] + 1).to_string()
        } else {
            String::new()
        }
    }

    fn contents(&self, group: &Group) -> impl Fn(RowId) -> String {
        let quoter = match group.column {
            Some(id) => Quoter::new(self.table.column_by_id(id)),
            None => Quoter::new(&self.table.columns),
        };
        move |row| {
            if self.table.rows.holds(row) {
                quoter.row(row, " | ")
            } else {
                String::new()
            }
        }
    }
}

/// A row for each changed cell, and for each row that comes or goes. With `with_summary`, the
/// review's phrases lead.
pub fn change_report(tabs: &[Tab], with_summary: bool) -> Result<Table, TooLarge> {
    let mut report = Report::default();
    for tab in tabs {
        if with_summary {
            for phrase in phrases(&tab.change, &tab.name, |_| false) {
                report.add([&tab.name, "", "", "", "", &phrase, "", ""])?;
            }
        }
        let before = Side::new(&tab.change.before, tab);
        let after = Side::new(&tab.change.after, tab);
        for group in tab.change.groups() {
            let column = group.column.and_then(|id| {
                after
                    .table
                    .column_by_id(id)
                    .or(before.table.column_by_id(id))
            });
            let column = column.map_or("", |column| &column.name);
            let what = match group.kind {
                ChangeKind::RowAdded | ChangeKind::RowRemoved => {
                    format!("row {}", group.kind.words())
                }
                ChangeKind::ColumnAdded | ChangeKind::ColumnRemoved => {
                    format!("column {}", group.kind.words())
                }
                kind => kind.words().to_owned(),
            };
            let was = before.contents(&group);
            let is = after.contents(&group);
            for row in group.rows.iter().copied() {
                let named_by = if before.table.rows.holds(row) {
                    &before
                } else {
                    &after
                };
                let record = named_by.record_names.row(row, " · ");
                let numbers = [before.number(row), after.number(row)];
                report.add([
                    &tab.name,
                    &numbers[0],
                    &numbers[1],
                    &record,
                    column,
                    &what,
                    &was(row),
                    &is(row),
                ])?;
            }
        }
    }
    let columns = NAMES.into_iter().zip(report.columns);
    Ok(Table::new(
        columns.map(|(name, cells)| Column::new(name, Reading::Text, cells.finish())),
        report.rows,
    ))
}
