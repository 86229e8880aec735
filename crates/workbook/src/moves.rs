//! Where the cells and ranges of a sheet end up when one of its tables changes.

use crate::axis::Axis;
use crate::{Obstacle, obstacle};
use origin::address::Area;
use origin::limits::{COLUMNS, XLSX_ROWS};
use origin::{HasOrigin, Place, Room, Surround};
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use table::{RowId, Rows, Table};

static STILL_ROWS: Axis = Axis::still(XLSX_ROWS.max as u32);
static STILL_COLUMNS: Axis = Axis::still(COLUMNS.max as u32);

pub struct Moves {
    pub sheet: String,
    pub header: Option<u32>,
    pub rows: Axis,
    pub columns: Axis,
    pub room: Room,
    /// Nothing is inserted, deleted or reordered.
    pub still: bool,
    /// The names of the Excel tables that it is, in lower case.
    pub tables: Vec<String>,
    /// For a header that is renamed, its new text; for one that is removed, `None`. By the old text
    /// in lower case.
    pub header_changes: HashMap<String, Option<String>>,
    pub old_rows: Rows,
    pub after: Table,
}

fn is_within(part: &RangeInclusive<u32>, whole: &Range<u32>) -> bool {
    whole.start <= *part.start() && *part.end() < whole.end
}

fn overlaps(one: &RangeInclusive<u32>, other: &Range<u32>) -> bool {
    *one.start() < other.end && *one.end() >= other.start
}

impl Moves {
    /// `place` and `surround` tell of the table as it was imported.
    pub fn new(
        sheet: &str,
        (place, surround): (&Place, &Surround),
        after: &Table,
    ) -> Result<Moves, Obstacle> {
        let header = (!surround.headerless).then_some(surround.rows.start);
        let span = surround.rows.start + u32::from(header.is_some())..surround.rows.end;
        let old_rows: Rows = place.rows.iter().cloned().flatten().collect();
        let old_columns: Vec<_> = place.headers.iter().map(|(id, _)| *id).collect();
        let is_in_span = old_rows.iter().all(|row| span.contains(row))
            && old_columns.iter().all(|id| surround.columns.contains(id));
        if !is_in_span || span.start > span.end || u64::from(span.end) > XLSX_ROWS.max {
            return obstacle("the table is no longer where it was found");
        }
        let kept_row = |row: &RowId| old_rows.holds(*row).then_some(*row);
        let new_rows: Vec<_> = after.rows.iter().map(kept_row).collect();
        let rows = Axis::new(span, &old_rows, &new_rows, XLSX_ROWS.max as u32);
        let ids = after.columns.iter().map(|column| column.id);
        let new_columns: Vec<_> = ids.map(|id| place.has_column(id).then_some(id)).collect();
        let columns = Axis::new(
            surround.columns.clone(),
            &old_columns,
            &new_columns,
            COLUMNS.max as u32,
        );
        let mut header_changes = HashMap::new();
        for (id, old) in &place.headers {
            let new = after.column_by_id(*id).map(|column| column.header.clone());
            if new.as_ref() != Some(old) {
                header_changes.insert(old.to_lowercase(), new);
            }
        }
        Ok(Moves {
            sheet: sheet.to_owned(),
            header,
            still: rows.is_still() && columns.is_still(),
            rows,
            columns,
            room: surround.room.clone().unwrap_or(Room::WHOLE_SHEET),
            tables: Vec::new(),
            header_changes,
            old_rows,
            after: after.clone(),
        })
    }

    /// For a table that has its workbook with it.
    pub fn of(table: &Table) -> Option<Result<Moves, Obstacle>> {
        let origin = table.origin();
        let import = (table.place()?, &origin.surround);
        Some(Moves::new(origin.sheet.as_ref()?, import, table))
    }

    /// The table's first line. Titles above it do not follow a reordering of columns.
    pub fn top(&self) -> u32 {
        self.header.unwrap_or(self.rows.span.start)
    }

    /// How rows move in these columns.
    #[inline]
    pub fn rows_in(&self, columns: &RangeInclusive<u32>) -> &Axis {
        match is_within(columns, &self.room.columns) {
            true => &self.rows,
            false => &STILL_ROWS,
        }
    }

    /// How columns move in these rows.
    #[inline]
    pub fn columns_in(&self, rows: &RangeInclusive<u32>) -> &Axis {
        match is_within(rows, &self.room.rows) {
            true => &self.columns,
            false => &STILL_COLUMNS,
        }
    }

    /// Where a cell's contents go.
    #[inline]
    pub fn cell(&self, row: u32, column: u32) -> Option<(u32, u32)> {
        let columns = self.columns_in(&(row..=row));
        let new_column = match row < self.top() {
            true => columns.shift(column),
            false => columns.place(column),
        };
        self.rows_in(&(column..=column)).place(row).zip(new_column)
    }

    /// Where the columns of a reference go.
    pub fn columns_of(&self, area: &Area) -> Result<Option<RangeInclusive<u32>>, Obstacle> {
        let axis = self.columns_in(&area.rows);
        let spans_table =
            *area.columns.start() <= axis.span.start && *area.columns.end() + 1 >= axis.span.end;
        if axis.reordered && *area.rows.end() >= self.top() && !spans_table {
            return axis.place_range(&area.columns);
        }
        Ok(axis.shift_range(&area.columns, false))
    }

    /// Where a reference to an area goes. As in Excel, it does not follow a sort.
    pub fn area(&self, area: &Area, grow: bool) -> Result<Option<Area>, Obstacle> {
        let rows = self.rows_in(&area.columns).shift_range(&area.rows, grow);
        let columns = self.columns_of(area)?;
        Ok(rows
            .zip(columns)
            .map(|(rows, columns)| Area { rows, columns }))
    }

    /// Whether only a part of the area moves, so that a reference to it would read other cells.
    pub fn tears(&self, area: &Area) -> bool {
        let is_cut = |span: &RangeInclusive<u32>, room: &Range<u32>| {
            overlaps(span, room) && !is_within(span, room)
        };
        let reaches_rows = *area.rows.end() >= self.rows.span.start;
        let moved_columns = || self.columns.shift_range(&area.columns, false);
        (is_cut(&area.columns, &self.room.columns) && reaches_rows && !self.rows.is_still())
            || (is_cut(&area.rows, &self.room.rows)
                && *area.columns.end() != Area::OPEN_END
                && (self.columns.reordered || moved_columns().as_ref() != Some(&area.columns)))
    }

    /// Whether it moves the first cell of another table.
    pub(crate) fn pushes(&self, other: &Moves) -> bool {
        let corner = (other.top(), other.columns.span.start);
        self.cell(corner.0, corner.1) != Some(corner)
    }

    /// Whether a column that is not in the table goes along with its rows: one that was left out,
    /// not a note beside it.
    pub fn moves_with_rows(&self, column: u32) -> bool {
        let origin = self.after.origin();
        let lines = origin.surround.beside.iter().take(1000);
        let mut beside = lines.flat_map(|line| &line.cells);
        let is_only_table = origin.options.part.is_none();
        self.columns.span.contains(&column)
            || (is_only_table && beside.all(|cell| cell.column != column))
    }

    /// Whether a row of the result is an added one, with something in an old column.
    pub fn is_new_and_filled(&self, slot: u32, column: u32) -> bool {
        let index = self.rows.slots.binary_search(&slot).ok();
        let row = index.map(|index| self.after.rows[index]);
        let row = row.filter(|row| !self.old_rows.holds(*row));
        let cell = row.and_then(|row| Some(self.after.column_by_id(column)?.cells.get(row)));
        cell.is_some_and(|cell| !cell.is_blank() || cell.tag.is_formula())
    }

    /// Whether both are of the same cells.
    pub fn overlaps(&self, other: &Moves) -> bool {
        let area = Area {
            rows: other.top()..=other.rows.span.end.saturating_sub(1),
            columns: other.columns.span.start..=other.columns.span.end.saturating_sub(1),
        };
        self.sheet == other.sheet && self.touches_table(&area)
    }

    pub fn touches_table(&self, area: &Area) -> bool {
        overlaps(&area.rows, &(self.top()..self.rows.span.end))
            && overlaps(&area.columns, &self.columns.span)
    }
}
