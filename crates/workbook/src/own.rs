//! Formulas that were typed or calculated here. They are kept in terms of ids, and so stay on their
//! cells whatever moves.
//!
//! A relative reference to the formula's own row, or the one above, means just that. Any other row
//! or column is named as the workbook first had it. An added column is named by `added_column`.

use crate::arrangement::{Arrangement, Placed};
use crate::formula::Reference;
use origin::address::{Area, Corner};
use origin::limits::{COLUMNS, XLSX_ROWS};
use table::{ColumnId, RowId};

const LAST_COLUMN: u32 = COLUMNS.max as u32 - 1;
const ROW_ABOVE: u32 = XLSX_ROWS.max as u32 - 1;

/// Added columns are counted from the sheet's far edge, by id. Applied twice, this gives the id.
pub fn added_column(id: ColumnId) -> u32 {
    LAST_COLUMN.saturating_sub(id)
}

/// The cell that has the formula.
pub(crate) struct OwnHome<'a> {
    pub arrangement: &'a Arrangement<'a>,
    pub placed: &'a Placed,
    pub id: RowId,
    /// Where that row now is.
    pub row: u32,
}

impl OwnHome<'_> {
    fn is_added(&self, sheet: usize, column: u32) -> bool {
        let width = self.arrangement.workbook.sheets[sheet].columns.len() as u32;
        let mut tables = self.arrangement.on(sheet);
        column >= width && tables.any(|own| added_column(column) < own.table().next_column)
    }

    /// The table that has an added column, and where the column is.
    fn find_added(&self, sheet: usize, column: u32) -> Option<(&Placed, u32)> {
        let id = added_column(column);
        let own = Some(self.placed).filter(|own| own.sheet == sheet);
        let mut tables = own.into_iter().chain(self.arrangement.on(sheet));
        tables.find_map(|own| Some((own, own.column_of(id).filter(|_| !own.had_column(id))?)))
    }

    /// The row that a corner stands for, if it goes along with the formula.
    fn near_row(&self, sheet: usize, corner: &Corner) -> Option<u32> {
        let column = corner.column.unwrap_or(0);
        let goes_along = sheet == self.placed.sheet
            && !corner.fixed_row
            && (self.placed.moves.room.columns.contains(&column) || self.is_added(sheet, column));
        match corner.row.filter(|_| goes_along)? {
            0 => Some(self.row),
            ROW_ABOVE => self.row.checked_sub(1),
            _ => None,
        }
    }

    /// One corner's cell, or whole row or column, as the workbook first had it. An added column is
    /// represented by its table's first.
    fn first_place(&self, sheet: usize, stored: &Corner, corner: Corner) -> Option<Corner> {
        let mut first = corner;
        if let Some(column) = corner.column.filter(|own| self.is_added(sheet, *own)) {
            first.column = Some(self.find_added(sheet, column)?.0.moves.columns.span.start);
        }
        if self.near_row(sheet, stored).is_some() {
            first.row = Some(self.placed.moves.rows.span.start);
        }
        Some(first)
    }

    fn area(&self, sheet: usize, stored: &Reference) -> Option<Area> {
        let arrangement = self.arrangement;
        let named = stored.copied(i64::from(self.id), 0);
        let mut first = named;
        for (index, corner) in first.corners.iter_mut().enumerate() {
            *corner = self.first_place(sheet, &stored.corners[index], *corner)?;
        }
        let whole = first.area();
        let alone = |index: usize| {
            let corners = [first.corners[index]; 2];
            Reference { corners, ..first }.area()
        };
        let added = |index: usize| {
            let column = named.corners[index].column;
            column.filter(|own| self.is_added(sheet, *own))
        };
        let near = |index: usize| self.near_row(sheet, &stored.corners[index]);
        let column = |index: usize| match added(index) {
            Some(column) => Some(self.find_added(sheet, column)?.1),
            None => Some(*arrangement.columns(sheet, &alone(index))?.start()),
        };
        // The fixed end of a running total stays where it is when its row goes.
        let row = |index: usize| {
            near(index).or_else(|| {
                let (row, _) = alone(index).corner();
                let rows = if index == 0 {
                    row..=Area::OPEN_END
                } else {
                    0..=row
                };
                let rows = arrangement.rows(
                    sheet,
                    &Area {
                        rows,
                        ..alone(index)
                    },
                    true,
                )?;
                Some(if index == 0 {
                    *rows.start()
                } else {
                    *rows.end()
                })
            })
        };
        Some(Area {
            rows: match near(0).or(near(1)) {
                Some(_) => row(0)?..=row(1)?,
                None => arrangement.rows(sheet, &whole, stored.is_range)?,
            },
            columns: match added(0).or(added(1)) {
                Some(_) => column(0)?..=column(1)?,
                None => arrangement.columns(sheet, &whole)?,
            },
        })
    }

    /// A stored reference to a sheet, as it now is.
    pub fn follow(&self, sheet: Option<usize>, stored: &Reference) -> Reference {
        let mut reference = *stored;
        reference.set(sheet.and_then(|sheet| self.area(sheet, stored)));
        reference
    }
}
