//! Where the cells and ranges of an edited worksheet end up.

use super::totals::TypedTotals;
use super::{SaveError, obstacle};
use crate::address::Area;
use crate::axis::Axis;
use origin::HasOrigin;
use origin::limits::{COLUMNS, XLSX_ROWS};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use table::change::Change;
use table::{Column, RowId, Table};

pub struct Edited {
    pub sheet: String,
    pub change: Change,
    pub totals: TypedTotals,
    pub header: Option<u32>,
    pub rows: Axis,
    pub columns: Axis,
    /// Nothing is inserted, deleted or reordered.
    pub still: bool,
    /// The names of its Excel tables, in lower case.
    pub tables: Vec<String>,
    texts: OnceCell<[HashSet<String>; 2]>,
}

pub struct NewRow {
    pub row: RowId,
    pub slot: u32,
    /// The old row that it looks like: the one above it, or else the first.
    pub model: Option<RowId>,
}

impl Edited {
    pub fn new(sheet: String, before: Table, after: Table) -> Result<Edited, SaveError> {
        let surround = &before.origin().surround;
        let header = (!surround.headerless).then_some(surround.rows.start);
        let new_rows: Vec<_> = after
            .rows
            .iter()
            .map(|row| before.rows.holds(*row).then_some(*row))
            .collect();
        let rows = Axis::new(
            surround.rows.start + u32::from(header.is_some())..surround.rows.end,
            &before.rows,
            &new_rows,
            XLSX_ROWS.max as u32,
        );
        let old_columns: Vec<_> = before.columns.iter().map(|column| column.id).collect();
        let new_columns: Vec<_> = after
            .columns
            .iter()
            .map(|column| old_columns.contains(&column.id).then_some(column.id))
            .collect();
        let columns = Axis::new(
            surround.columns.clone(),
            &old_columns,
            &new_columns,
            COLUMNS.max as u32,
        );
        let last_row = surround.below.last().map_or(0, |line| line.row + 1) + rows.new_end;
        let last_column = surround
            .cells()
            .map(|cell| cell.column.saturating_sub(surround.columns.end - 1))
            .max()
            .unwrap_or(0)
            + columns.new_end;
        if u64::from(last_row) > XLSX_ROWS.max || u64::from(last_column) > COLUMNS.max {
            return obstacle("cells would be pushed off the edge of the sheet");
        }
        if header.is_none()
            && after
                .columns
                .iter()
                .any(|column| !column.header.is_empty() && old_columns.contains(&column.id))
        {
            return obstacle("the sheet has no header row to hold the columns' names");
        }
        let change = Change::between(&before, &after);
        Ok(Edited {
            sheet,
            totals: TypedTotals::after(&change),
            change,
            header,
            still: rows.is_still() && columns.is_still(),
            rows,
            columns,
            tables: Vec::new(),
            texts: OnceCell::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        let same = |(old, new): (&Column, &Column)| {
            old.header == new.header
                && old.formats == new.formats
                && old.formulas.is_some() == new.formulas.is_some()
        };
        self.still
            && self.change.cells_changed() == 0
            && self
                .change
                .before
                .columns
                .iter()
                .zip(&self.change.after.columns)
                .all(same)
    }

    pub fn new_rows(&self) -> impl Iterator<Item = NewRow> {
        let rows = &self.change.after.rows;
        let is_old = |row: &RowId| self.change.before.rows.holds(*row);
        let mut model = rows.iter().copied().find(is_old);
        rows.iter()
            .zip(&self.rows.slots)
            .filter_map(move |(&row, &slot)| {
                model = Some(row).filter(is_old).or(model);
                (!is_old(&row)).then_some(NewRow { row, slot, model })
            })
    }

    /// The table's first line. Titles above it do not follow a reordering of columns.
    pub fn top(&self) -> u32 {
        self.header.unwrap_or(self.rows.span.start)
    }

    /// Where a cell's contents go.
    #[inline]
    pub fn cell(&self, row: u32, column: u32) -> Option<(u32, u32)> {
        Some((
            self.rows.place(row)?,
            if row < self.top() {
                self.columns.shift(column)
            } else {
                self.columns.place(column)
            }?,
        ))
    }

    /// Where a reference to an area goes. As in Excel, it does not follow a sort.
    pub fn area(&self, area: &Area, grow: bool) -> Result<Option<Area>, SaveError> {
        let spans_table = *area.columns.start() <= self.columns.span.start
            && *area.columns.end() + 1 >= self.columns.span.end;
        let columns = if self.columns.reordered && *area.rows.end() >= self.top() && !spans_table {
            self.columns.place_range(&area.columns).or_else(|()| {
                obstacle("a formula or format covers columns that would no longer be side by side")
            })?
        } else {
            self.columns.shift_range(&area.columns, false)
        };
        Ok(self
            .rows
            .shift_range(&area.rows, grow)
            .zip(columns)
            .map(|(rows, columns)| Area { rows, columns }))
    }

    /// Whether a column that is not in the table goes along with its rows: one that was left out,
    /// not a note beside it.
    pub fn moves_with_rows(&self, column: u32) -> bool {
        let origin = self.change.before.origin();
        let mut beside = origin
            .surround
            .beside
            .iter()
            .take(1000)
            .flat_map(|line| &line.cells);
        let is_only_table = origin.options.part.is_none();
        self.columns.span.contains(&column)
            || (is_only_table && beside.all(|cell| cell.column != column))
    }

    /// Whether a row of the result is an added one, with something in an old column.
    pub fn is_new_and_filled(&self, slot: u32, column: u32) -> bool {
        let row = self
            .rows
            .slots
            .binary_search(&slot)
            .ok()
            .map(|index| self.change.after.rows[index]);
        let cell = row
            .filter(|row| !self.change.before.rows.holds(*row))
            .zip(self.change.after.column_by_id(column));
        cell.map(|(row, column)| column.cells.get(row))
            .is_some_and(|cell| !cell.is_blank() || cell.tag.is_formula())
    }

    pub fn touches_table(&self, area: &Area) -> bool {
        *area.rows.start() < self.rows.span.end
            && *area.rows.end() >= self.top()
            && *area.columns.start() < self.columns.span.end
            && *area.columns.end() >= self.columns.span.start
    }

    /// For a header that is renamed, its new text; for one that is removed, `None`. By the old text
    /// in lower case.
    pub fn header_changes(&self) -> HashMap<String, Option<String>> {
        let each = self.change.before.columns.iter().map(|old| {
            (
                old,
                self.change
                    .after
                    .column_by_id(old.id)
                    .map(|new| new.header.clone()),
            )
        });
        each.filter(|(old, new)| new.as_ref() != Some(&old.header))
            .map(|(old, new)| (old.header.to_lowercase(), new))
            .collect()
    }

    /// Whether the table held this text and no longer does.
    pub fn is_gone(&self, text: &str) -> bool {
        let [before, after] = self.texts.get_or_init(|| {
            [&self.change.before, &self.change.after].map(|table| {
                let mut texts = HashSet::new();
                for column in table.columns.iter() {
                    column.cells.tally(&table.rows, |cell, _| {
                        texts.insert(cell.text.to_owned()) | true
                    });
                }
                texts
            })
        });
        before.contains(text) && !after.contains(text)
    }
}
