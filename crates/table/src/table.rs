use crate::limits::{self, TooLarge};
use crate::reading::{NumberStyle, Reading};
use crate::roles::Roles;
use crate::{Cell, Cells, Column, ColumnId, RowId, Rows, text};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::Arc;

/// Stays with a table through renames, steps, tabs and restores.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TableId(pub u64);

/// Cloning shares every cell.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Arc<Rows>,
    /// Ids are never used twice.
    pub next_row: RowId,
    pub next_column: ColumnId,
    /// Goes up when a step, such as a summary, makes rows that have nothing to do with the earlier
    /// ones.
    pub generation: u32,
    pub roles: Arc<Roles>,
    /// Whatever the table's maker wants to travel with it, such as the file that it came from.
    pub attachment: Option<Arc<dyn Any + Send + Sync>>,
}

impl Table {
    /// A table of columns whose cells are filled from id 0.
    pub fn new(columns: impl IntoIterator<Item = Column>, rows: usize) -> Table {
        let mut table = Table::default();
        table.rows = Arc::new(table.new_rows(rows).collect());
        for column in columns {
            table.insert(table.columns.len(), column);
        }
        table
    }

    /// A table of text, read as a file's would be.
    pub fn from_text<T: AsRef<str>>(names: &[impl AsRef<str>], rows: &[Vec<T>]) -> Table {
        let columns = names.iter().enumerate().map(|(index, name)| {
            let cells = rows
                .iter()
                .map(|row| Cell::written(row.get(index).map_or("", T::as_ref)));
            Column::new(name.as_ref(), Reading::Text, cells.collect())
        });
        let mut table = Table::new(columns, rows.len());
        for column in &mut table.columns {
            let _ = column.detect_reading(&table.rows);
        }
        table
    }

    pub fn to_text(&self) -> Vec<Vec<&str>> {
        self.rows
            .iter()
            .map(|row| {
                self.columns
                    .iter()
                    .map(|column| column.cells.get(*row).text)
                    .collect()
            })
            .collect()
    }

    /// The column with this name, or else the only one that differs from it in just case or outer
    /// spaces, or else the only one that has it in one row of a joined header.
    pub fn find(&self, name: &str) -> Option<usize> {
        let only = |is_wanted: &dyn Fn(&Column) -> bool| {
            let mut found =
                (0..self.columns.len()).filter(|index| is_wanted(&self.columns[*index]));
            found.next().filter(|_| found.next().is_none())
        };
        let alike = || {
            let key = text::match_key(name);
            only(&|column| text::match_key(&column.name) == key)
        };
        let exact = self.columns.iter().position(|column| column.name == name);
        exact
            .or_else(alike)
            .or_else(|| only(&|column| column.is_partly_named(name)))
    }

    pub fn column_by_id(&self, id: ColumnId) -> Option<&Column> {
        self.columns.iter().find(|column| column.id == id)
    }

    /// The column that `find` finds.
    pub fn column_named(&self, name: &str) -> Option<&Column> {
        self.find(name).map(|index| &self.columns[index])
    }

    /// Adds a column under a new id.
    pub fn insert(&mut self, index: usize, column: Column) {
        self.columns.insert(
            index,
            Column {
                id: self.next_column,
                ..column
            },
        );
        self.next_column += 1;
    }

    /// Reserves ids for new rows. The caller lists them in `rows`.
    pub fn new_rows(&mut self, count: usize) -> std::ops::Range<RowId> {
        let first = self.next_row;
        self.next_row += count as RowId;
        first..self.next_row
    }

    pub fn keep_rows(&mut self, mut keep: impl FnMut(RowId) -> bool) {
        let kept: Rows = self.rows.iter().copied().filter(|row| keep(*row)).collect();
        if kept.len() != self.rows.len() {
            self.rows = Arc::new(kept);
        }
    }

    /// Plain numbers with the decimal mark that the table already uses, for a new column.
    pub fn number_style(&self) -> NumberStyle {
        let comma = self.columns.iter().any(|column| {
            column.alternative.is_none()
                && matches!(&column.reading, Reading::Number(style) if style.decimal_comma)
        });
        NumberStyle {
            decimal_comma: comma,
            ..NumberStyle::default()
        }
    }

    /// The columns' names and readings, and no cell.
    pub fn without_rows(&self) -> Table {
        let emptied = |column: &Column| Column {
            cells: Cells::default(),
            formulas: None,
            formula_texts: Default::default(),
            ..column.clone()
        };
        Table {
            columns: self.columns.iter().map(emptied).collect(),
            next_row: self.next_row,
            next_column: self.next_column,
            generation: self.generation,
            ..Table::default()
        }
    }

    /// Roughly what its cells take up in memory.
    pub fn memory_bytes(&self) -> u64 {
        self.columns
            .iter()
            .map(|column| column.cells.memory_bytes())
            .sum()
    }

    /// A table that passes can be written out, and read back from a backup.
    pub fn check_size(&self) -> Result<(), TooLarge> {
        limits::check_shape(self.rows.len(), self.columns.len())?;
        let columns = || self.columns.iter().map(|column| &column.cells);
        columns().try_for_each(Cells::check_chunks)?;
        // Counting every row is slower, and few tables come near the limit.
        if columns().map(Cells::most_text_bytes).sum::<u64>() <= limits::TEXT_BYTES.max {
            return Ok(());
        }
        limits::TEXT_BYTES.check(
            columns()
                .map(|cells| cells.text_bytes(&self.rows))
                .sum::<u64>(),
        )
    }
}
