//! The moves of all a workbook's tables together.

use crate::moves::Moves;
use crate::{Obstacle, obstacle};
use origin::address::Area;
use origin::limits::{COLUMNS, XLSX_ROWS};
use origin::{HasOrigin, Workbook};
use std::ops::RangeInclusive;
use table::{ColumnId, Table};

/// The turn in which each table is moved. Tables of one sheet take different turns, in an order in
/// which none is moved by another before its own.
pub fn rounds(tables: &[&Moves]) -> Vec<usize> {
    let mut rounds = vec![0; tables.len()];
    let mut waiting: Vec<usize> = (0..tables.len()).collect();
    while !waiting.is_empty() {
        let shares_sheet = |one: usize, other: usize| tables[one].sheet == tables[other].sheet;
        let pushes_none = |one: &usize| {
            let mut others = waiting.iter().filter(|other| *other != one);
            !others.any(|other| shares_sheet(*one, *other) && tables[*one].pushes(tables[*other]))
        };
        let next = waiting.remove(waiting.iter().position(pushes_none).unwrap_or(0));
        for other in waiting.iter().filter(|other| shares_sheet(next, **other)) {
            rounds[*other] += 1;
        }
    }
    rounds
}

pub struct Placed {
    /// Its index among the tables that were given.
    pub index: usize,
    pub sheet: usize,
    pub moves: Moves,
    pub round: usize,
    /// Its first row and column, once all tables have moved.
    pub corner: (u32, u32),
}

impl Placed {
    pub fn table(&self) -> &Table {
        &self.moves.after
    }

    /// Where the table's row at this position now is.
    #[inline]
    pub fn row_at(&self, position: usize) -> u32 {
        self.moves.rows.slots[position] - self.moves.top() + self.corner.0
    }

    pub fn column_at(&self, position: usize) -> u32 {
        self.moves.columns.slots[position] - self.moves.columns.span.start + self.corner.1
    }

    pub fn column_of(&self, id: ColumnId) -> Option<u32> {
        let position = self.table().columns.iter().position(|own| own.id == id)?;
        Some(self.column_at(position))
    }

    pub fn had_column(&self, id: ColumnId) -> bool {
        self.table().place().is_some_and(|own| own.has_column(id))
    }

    /// Whether a cell of the workbook, as it was imported, is one of the table's.
    #[inline]
    pub fn held(&self, row: u32, column: u32) -> bool {
        self.moves.old_rows.holds(row)
            && self.moves.columns.span.contains(&column)
            && self.had_column(column)
    }
}

pub struct Arrangement<'a> {
    pub workbook: &'a Workbook,
    /// In the order of their rounds.
    pub tables: Vec<Placed>,
}

impl<'a> Arrangement<'a> {
    /// A table that lies over an earlier one is left out.
    pub fn new(workbook: &'a Workbook, tables: &[Table]) -> Result<Arrangement<'a>, Obstacle> {
        let mut placed = Vec::<Placed>::new();
        for (index, table) in tables.iter().enumerate() {
            let Some(mut moves) = Moves::of(table).transpose()? else {
                continue;
            };
            let Some(sheet) = workbook.sheet_index(&moves.sheet) else {
                continue;
            };
            if u64::from(moves.rows.new_end) > XLSX_ROWS.max
                || u64::from(moves.columns.new_end) > COLUMNS.max
            {
                return obstacle("cells would be pushed off the edge of the sheet");
            }
            let excel_tables = workbook.sheets[sheet].tables.iter();
            let own = excel_tables.filter(|own| moves.touches_table(&own.area));
            moves.tables = own.map(|own| own.name.to_lowercase()).collect();
            if !placed.iter().any(|other| other.moves.overlaps(&moves)) {
                placed.push(Placed {
                    index,
                    sheet,
                    corner: (moves.top(), moves.columns.span.start),
                    moves,
                    round: 0,
                });
            }
        }
        let rounds = rounds(&Vec::from_iter(placed.iter().map(|own| &own.moves)));
        for (own, round) in placed.iter_mut().zip(rounds) {
            own.round = round;
        }
        placed.sort_by_key(|own| own.round);
        for index in 0..placed.len() {
            let sheet = placed[index].sheet;
            let mut later = placed[index + 1..].iter().filter(|own| own.sheet == sheet);
            let corner = placed[index].corner;
            let moved = later.try_fold(corner, |(row, column), own| own.moves.cell(row, column));
            placed[index].corner = moved.unwrap_or(corner);
        }
        Ok(Arrangement {
            workbook,
            tables: placed,
        })
    }

    pub fn on(&self, sheet: usize) -> impl Iterator<Item = &Placed> {
        self.tables.iter().filter(move |own| own.sheet == sheet)
    }

    pub fn rounds(&self) -> Vec<Vec<&Moves>> {
        let rounds = self.tables.chunk_by(|one, next| one.round == next.round);
        rounds
            .map(|round| round.iter().map(|own| &own.moves).collect())
            .collect()
    }

    /// Where a cell's contents end up.
    #[inline]
    pub fn cell(&self, sheet: usize, cell: (u32, u32)) -> Option<(u32, u32)> {
        let mut tables = self.on(sheet);
        tables.try_fold(cell, |(row, column), own| own.moves.cell(row, column))
    }

    /// Where an area's rows end up. A range takes in new rows, and one cell follows a sort.
    pub fn rows(&self, sheet: usize, area: &Area, is_range: bool) -> Option<RangeInclusive<u32>> {
        self.on(sheet).try_fold(area.rows.clone(), |rows, own| {
            let axis = own.moves.rows_in(&area.columns);
            match is_range {
                true => axis.shift_range(&rows, true),
                false => axis.place(*rows.start()).map(|row| row..=row),
            }
        })
    }

    pub fn columns(&self, sheet: usize, area: &Area) -> Option<RangeInclusive<u32>> {
        self.on(sheet)
            .try_fold(area.columns.clone(), |columns, own| {
                let rows = area.rows.clone();
                own.moves.columns_of(&Area { rows, columns }).ok()?
            })
    }
}
