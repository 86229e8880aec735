//! The rows and columns that the table spans.

use super::{footer, header};
use crate::ReadError;
use crate::address::Area;
use crate::grid::Grid;
use origin::ReadOptions;
use origin::limits;
use std::ops::Range;
use std::sync::Arc;
use table::{Cell, Kind, RowId, Rows};

pub struct Bounds {
    pub header: Option<RowId>,
    /// No header was found, as opposed to the user saying that there is none.
    pub header_missing: bool,
    pub rows: Arc<Rows>,
    pub columns: Range<u32>,
}

/// Some columns of a grid.
pub struct View<'a> {
    pub grid: &'a Grid,
    /// Those among them that hold anything.
    pub columns: Vec<u32>,
}

impl<'a> View<'a> {
    fn new(grid: &'a Grid, span: &Range<u32>) -> Self {
        View {
            grid,
            columns: grid
                .used_columns()
                .filter(|column| span.contains(column))
                .collect(),
        }
    }

    /// The row's cells that hold something, with their columns.
    pub fn filled(&self, row: RowId) -> impl Iterator<Item = (u32, Cell<'a>)> {
        self.columns
            .iter()
            .map(move |column| (*column, self.grid.cell(row, *column)))
            .filter(|(_, cell)| !cell.is_blank())
    }

    pub fn fill(&self, row: RowId) -> usize {
        self.filled(row).count()
    }

    fn rows_with_values(&self, span: Range<u32>) -> Vec<RowId> {
        let all_columns = self.columns.len() == self.grid.used_columns().count();
        let span = span.start..span.end.min(self.grid.fill.len() as u32);
        span.filter(|row| {
            self.grid.fill[*row as usize] > 0 && (all_columns || self.filled(*row).next().is_some())
        })
        .collect()
    }
}

impl Bounds {
    pub fn find(grid: &Grid, options: &ReadOptions) -> Result<Option<Bounds>, ReadError> {
        let chosen = options
            .range
            .as_ref()
            .map(|range| Area::parse(range).ok_or_else(|| ReadError::Range(range.clone())))
            .transpose()?;
        let declared = grid
            .declared
            .as_ref()
            .filter(|_| chosen.is_none() && options.header.is_none());
        let everything = Area {
            rows: 0..=u32::MAX - 1,
            columns: 0..=u32::MAX - 1,
        };
        let area = chosen.as_ref().or(declared).unwrap_or(&everything);
        let mut columns =
            *area.columns.start()..(area.columns.end() + 1).min(grid.columns.len() as u32);
        let last_row = chosen.as_ref().unwrap_or(&everything).rows.end() + 1;
        let view = View::new(grid, &columns);
        let filled_rows = grid.fill.iter().filter(|fill| **fill > 0).count();
        limits::CELLS
            .check((filled_rows.saturating_sub(100) as u64) * view.columns.len() as u64)?;
        let mut rows = view.rows_with_values(*area.rows.start()..last_row);
        let Some(first) = rows.first().copied() else {
            return options
                .range
                .clone()
                .map_or(Ok(None), |range| Err(ReadError::Range(range)));
        };

        let (start, named) = match options.header {
            Some(0) => (first, false),
            Some(row) if rows.binary_search(&(row - 1)).is_ok() => (row - 1, true),
            Some(row) => return Err(ReadError::Header(row)),
            None if grid.records || chosen.is_some() || declared.is_some() => (first, true),
            None => header::find(&view, &rows),
        };
        let header = named.then_some(start);
        rows.retain(|row| *row >= start + u32::from(named));
        let free = chosen.is_none() && declared.is_none() && !grid.records;
        if free {
            columns = main_block(&view, header, &rows);
        }
        let narrowed = View::new(grid, &columns);
        if narrowed.columns.len() < view.columns.len() {
            rows = narrowed.rows_with_values(start + u32::from(named)..last_row);
        }
        let ends_by_choice = chosen.is_some_and(|area| *area.rows.end() < u32::MAX - 1);
        if !ends_by_choice && !grid.records {
            let body = declared.and_then(|area| footer::declared_end(&narrowed, &rows, area));
            let length = body.unwrap_or_else(|| footer::start(&narrowed, header, &rows));
            if free && length < rows.len() {
                columns = main_block(&narrowed, header, &rows[..length]);
            }
            rows.truncate(length);
        }
        if columns.len() == 1 {
            rows = with_blank_rows(grid, start + u32::from(named), rows, columns.start);
        }
        Ok(Some(Bounds {
            header,
            header_missing: !named && options.header.is_none(),
            rows: Arc::new(rows.into()),
            columns,
        }))
    }

    /// The file's rows from the table's first line to its last.
    pub fn span(&self) -> Range<u32> {
        let start = self.header.or(self.rows.first().copied()).unwrap_or(0);
        start..self.rows.last().copied().unwrap_or(start) + 1
    }
}

/// Empty columns part a sheet into blocks. The fullest is the table, with each named neighbour that
/// runs beside it.
fn main_block(view: &View, header: Option<RowId>, rows: &[RowId]) -> Range<u32> {
    let grid = view.grid;
    let is_named = |column: u32| header.is_some_and(|row| !grid.cell(row, column).is_blank());
    let has_values = |column: u32| rows.iter().any(|row| !grid.cell(*row, column).is_blank());
    let used: Vec<u32> = view
        .columns
        .iter()
        .copied()
        .filter(|column| is_named(*column) || has_values(*column))
        .collect();
    let adjacent = |left: &u32, right: &u32| {
        (left + 1..*right).all(|between| grid.hidden.columns.contains(&between))
    };
    let blocks: Vec<&[u32]> = used.chunk_by(adjacent).collect();
    let span = |from: &[u32], to: &[u32]| from[0]..to[to.len() - 1] + 1;
    if blocks.len() < 2 {
        return blocks.first().map_or(0..0, |only| span(only, only));
    }
    let heights: Vec<usize> = blocks
        .iter()
        .map(|block| {
            rows.iter()
                .filter(|row| {
                    block
                        .iter()
                        .any(|column| !grid.cell(**row, *column).is_blank())
                })
                .count()
        })
        .collect();
    let main = (0..blocks.len())
        .rev()
        .max_by_key(|index| heights[*index] * blocks[*index].len())
        .unwrap_or(0);
    let belongs = |index: &usize| {
        let named = blocks[*index].iter().any(|column| is_named(*column));
        let tall = heights[*index] * 2 >= heights[main];
        if grid.text.is_some() {
            named || tall
        } else {
            (named || header.is_none()) && tall
        }
    };
    let first = (0..main).find(belongs).unwrap_or(main);
    let last = (main..blocks.len()).rfind(belongs).unwrap_or(main);
    span(blocks[first], blocks[last])
}

/// In one column, an empty line is a blank cell.
fn with_blank_rows(grid: &Grid, start: RowId, rows: Vec<RowId>, column: u32) -> Vec<RowId> {
    let after = rows.last().map_or(start, |last| last + 1);
    let blank_tail =
        (after..grid.fill.len() as u32).take_while(|row| grid.fill[*row as usize] == 0);
    let last_written = blank_tail
        .filter(|row| {
            grid.cell(*row, column).tag.kind() == Kind::Quoted
                || !grid.cell(*row, column).text.is_empty()
        })
        .last();
    let all = start..last_written.map_or(after, |row| row + 1);
    if grid.text.is_none() && all.len() > rows.len() * 2 + 10 {
        return rows;
    }
    all.filter(|row| grid.hidden.included || !grid.hidden.rows.contains(row))
        .collect()
}
