//! Cells and rows as a review quotes them: in the form that the grid shows, with no digit rounded
//! away.

use table::change::Change;
use table::groups::{ChangeKind, Group};
use table::{Column, ColumnId, Formatter, Reading, RowId, Table};
use workbook::addresses::Addresses;

const MAX_CHARS: usize = 70;
const ROWS_SEARCHED: usize = 50;

/// Some columns of a table, ready to quote many rows.
pub struct Quoter<'a>(Vec<(&'a Column, Formatter<'a>)>);

impl<'a> Quoter<'a> {
    pub fn new(columns: impl IntoIterator<Item = &'a Column>) -> Self {
        Quoter(
            columns
                .into_iter()
                .map(|column| (column, Formatter::new(column)))
                .collect(),
        )
    }

    /// The key, or with none, the first column and the first that holds text.
    pub fn of_record_names(table: &'a Table, key: &[ColumnId]) -> Self {
        if !key.is_empty() {
            return Quoter::new(key.iter().filter_map(|id| table.column_by_id(*id)));
        }
        let first_text = table
            .columns
            .iter()
            .position(|column| column.reading == Reading::Text);
        let wanted = table
            .columns
            .iter()
            .enumerate()
            .filter(|(index, _)| *index == 0 || Some(*index) == first_text);
        Quoter::new(wanted.map(|(_, column)| column))
    }

    pub fn row(&self, row: RowId, separator: &str) -> String {
        let texts = self
            .0
            .iter()
            .map(|(column, formatter)| formatter.in_full(column.cells.get(row)));
        texts.collect::<Vec<_>>().join(separator)
    }
}

/// A few different ones, each before and after.
pub fn examples(change: &Change, group: &Group) -> Vec<(String, String)> {
    let quoter = |table, shows_row: bool| match group.column {
        Some(id) => Quoter::new(Table::column_by_id(table, id)),
        None => Quoter::new(table.columns.iter().take(if shows_row { 6 } else { 0 })),
    };
    let before = quoter(&change.before, group.kind == ChangeKind::RowRemoved);
    let after = quoter(&change.after, group.kind == ChangeKind::RowAdded);
    let short = |text: String| text.chars().take(MAX_CHARS).collect::<String>();
    let wanted = if group.kind <= ChangeKind::Changed {
        3
    } else {
        2
    };
    let mut examples = Vec::new();
    for row in group.rows.iter().take(ROWS_SEARCHED) {
        let example = (
            short(before.row(*row, " · ")),
            short(after.row(*row, " · ")),
        );
        if examples.len() < wanted && !examples.contains(&example) {
            examples.push(example);
        }
    }
    examples
}

/// The first few cells that are given a formula, each with its result.
pub fn of_formulas(before: &Table, after: &Table, group: &Group) -> Vec<(String, String)> {
    let entry = |table: &Table, row: RowId| {
        let column = table.column_by_id(group.column?)?;
        let value = Formatter::new(column).show(column.cells.get(row));
        let formula = Addresses::of(table).formula(row, column);
        Some(formula.map_or(value.clone(), |formula| format!("{formula} ({value})")))
    };
    let example = |row: &RowId| [before, after].map(|table| entry(table, *row).unwrap_or_default());
    group
        .rows
        .iter()
        .take(3)
        .map(example)
        .map(Into::into)
        .collect()
}
