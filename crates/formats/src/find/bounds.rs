//! The rows and columns that the table spans.

use super::parts::Part;
use super::roles::{self, Inference, Lines};
use super::{header, stacked};
use crate::grid::Grid;
use crate::{Progress, ReadError};
use origin::ReadOptions;
use origin::address::Area;
use origin::limits;
use std::ops::Range;
use std::sync::Arc;
use table::reading::{Class, class_of};
use table::roles::RowRole;
use table::{Cell, Kind, Role, RowId, Rows};

pub struct Bounds {
    /// The header's last row.
    pub header: Option<RowId>,
    /// All its rows.
    pub header_rows: Vec<RowId>,
    /// No header was found, as opposed to the user saying that there is none.
    pub header_missing: bool,
    pub rows: Arc<Rows>,
    pub columns: Range<u32>,
    /// Its roles are also those of the totals and notes below `rows`.
    pub inference: Inference,
}

/// Some columns of a grid.
pub struct View<'a> {
    pub grid: &'a Grid,
    /// Those among them that hold anything.
    pub columns: Vec<u32>,
}

impl<'a> View<'a> {
    pub fn new(grid: &'a Grid, span: &Range<u32>) -> Self {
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

    pub fn filled_columns(&self, row: RowId) -> impl Iterator<Item = u32> {
        self.filled(row).map(|(column, _)| column)
    }

    pub fn fill(&self, row: RowId) -> usize {
        self.filled(row).count()
    }

    pub fn has_only_numbers(&self, row: RowId) -> bool {
        let cells = || self.filled(row).map(|(_, cell)| cell);
        // Looking for digits first spares most rows the parsing.
        cells().all(|cell| cell.text.bytes().any(|byte| byte.is_ascii_digit()))
            && cells().all(|cell| class_of(cell) == Class::Number)
    }

    /// Whether an empty row stands between two rows that follow each other.
    pub fn has_gap(&self, upper: RowId, lower: RowId) -> bool {
        (upper + 1..lower).any(|row| !self.grid.hidden.rows.contains(&row))
    }

    pub fn rows_with_values(&self, span: Range<u32>) -> Vec<RowId> {
        let all_columns = self.columns.len() == self.grid.used_columns().count();
        let span = span.start..span.end.min(self.grid.fill.len() as u32);
        span.filter(|row| {
            self.grid.fill[*row as usize] > 0 && (all_columns || self.filled(*row).next().is_some())
        })
        .collect()
    }
}

/// Where the user, or the file, says that the table is.
struct Given {
    range: Option<Area>,
    excel_table: Option<Area>,
}

impl Given {
    fn of(grid: &Grid, options: &ReadOptions) -> Result<Given, ReadError> {
        let parse =
            |range: &String| Area::parse(range).ok_or_else(|| ReadError::Range(range.clone()));
        let range = options.range.as_ref().map(parse).transpose()?;
        let is_overruled = range.is_some() || options.header.is_some();
        Ok(Given {
            range,
            excel_table: grid.declared.clone().filter(|_| !is_overruled),
        })
    }

    fn area(&self) -> Option<&Area> {
        self.range.as_ref().or(self.excel_table.as_ref())
    }
}

impl Bounds {
    pub fn find(
        grid: &Grid,
        options: &ReadOptions,
        part: &Part,
        progress: Progress,
    ) -> Result<Option<Bounds>, ReadError> {
        let given = Given::of(grid, options)?;
        let mut columns = part.columns.clone();
        let mut span = part.rows.clone();
        if let Some(area) = given.area() {
            columns = *area.columns.start()..(area.columns.end() + 1).min(columns.end);
            span.start = *area.rows.start();
        }
        if let Some(range) = &given.range {
            span.end = span.end.min(range.rows.end() + 1);
        }
        let view = View::new(grid, &columns);
        let all = view.rows_with_values(span.clone());
        limits::CELLS.check(all.len().saturating_sub(100) as u64 * view.columns.len() as u64)?;
        if all.is_empty() {
            return options
                .range
                .clone()
                .map_or(Ok(None), |range| Err(ReadError::Range(range)));
        }
        let is_free = given.area().is_none() && !grid.records;
        let extent = match options.header {
            Some(0) => 0..0,
            Some(row) => all
                .binary_search(&(row - 1))
                .map(|at| at..at + 1)
                .or(Err(ReadError::Header(row)))?,
            None if is_free => header_extent(&view, &all, part),
            None => 0..1,
        };
        let header_rows = all[extent.clone()].to_vec();
        let first = header_rows
            .last()
            .map_or(all[extent.start], |last| last + 1);
        let mut rows = all[extent.end..].to_vec();
        if is_free {
            columns = main_block(&view, &header_rows, &rows);
        }
        let narrowed = View::new(grid, &columns);
        if narrowed.columns.len() < view.columns.len() {
            rows = narrowed.rows_with_values(first..span.end);
        }
        // Among several tables, an Excel table still says where its own totals row is.
        let with_totals = grid
            .sheet
            .tables
            .iter()
            .filter(|table| table.totals_rows > 0);
        let own_table = with_totals
            .map(|table| table.without_totals())
            .find(|area| {
                header_rows.last() == Some(area.rows.start())
                    && area.columns.contains(&columns.start)
            });
        let excel_table = given
            .excel_table
            .as_ref()
            .or(own_table.as_ref().filter(|_| is_free));
        let is_totals_row = |row: RowId| {
            let tables = grid.sheet.tables.iter();
            tables
                .filter(|own| own.totals_rows > 0)
                .any(|own| *own.area.rows.end() == row)
        };
        let lines = Lines {
            titles: &all[..extent.start],
            header: &header_rows,
            body: &rows[..declared_length(&narrowed, &rows, excel_table, is_totals_row)],
            still_working: &|| progress(0.0),
        };
        let has_roles = !grid.records && narrowed.columns.len() > 1;
        let inference = match has_roles {
            true => roles::infer(&narrowed, &lines, options),
            false => Inference::default(),
        };
        let ends_by_choice = given
            .range
            .is_some_and(|area| *area.rows.end() < u32::MAX - 1);
        let length = length_without_foot(lines.body, &inference);
        if !ends_by_choice && length < rows.len() {
            rows.truncate(length);
            if is_free {
                columns = main_block(&narrowed, &header_rows, &rows);
            }
        }
        if columns.len() == 1 {
            rows = with_blank_rows(grid, first, rows, columns.start);
        }
        Ok(Some(Bounds {
            header: header_rows.last().copied(),
            header_missing: header_rows.is_empty() && options.header.is_none(),
            header_rows,
            rows: Arc::new(rows.into()),
            columns,
            inference,
        }))
    }

    /// The file's rows from the table's first line to its last.
    pub fn span(&self) -> Range<u32> {
        let start = self.header.or(self.rows.first().copied()).unwrap_or(0);
        start..self.rows.last().copied().unwrap_or(start) + 1
    }
}

/// The places of the header's rows among `rows`. With no header, it is empty and at the first record.
fn header_extent(view: &View, rows: &[RowId], part: &Part) -> Range<usize> {
    let plain_header = part.header.filter(|row| rows.binary_search(row).is_ok());
    let (row, is_header) = plain_header.map_or_else(|| header::find(view, rows), |row| (row, true));
    let place = rows.partition_point(|other| *other < row);
    match is_header {
        true => stacked::extent(view, rows, place),
        false => place..place,
    }
}

/// How many of `rows` an Excel table holds, unless data plainly runs on below it.
fn declared_length(
    view: &View,
    rows: &[RowId],
    table: Option<&Area>,
    is_totals_row: impl Fn(RowId) -> bool,
) -> usize {
    let Some(last) = table.map(|area| *area.rows.end()) else {
        return rows.len();
    };
    let length = rows.partition_point(|row| *row <= last);
    let runs_on = |next: &RowId| {
        *next == last + 1 && !is_totals_row(*next) && view.fill(*next) * 3 > view.columns.len() * 2
    };
    if length == 0 || rows.get(length).is_some_and(runs_on) {
        rows.len()
    } else {
        length
    }
}

/// How many of `rows` stay in the table. Grand totals and notes at the end stand below it, so that
/// new rows go above them.
fn length_without_foot(rows: &[RowId], inference: &Inference) -> usize {
    let stands_below = |own: &RowRole| {
        let continues_record = own.role == Role::Note && !own.about.is_empty();
        let belongs_to_rows =
            own.role == Role::Subtotal || continues_record || !own.terms.is_empty();
        !own.in_doubt && !belongs_to_rows
    };
    let is_foot = |row: &&RowId| inference.roles.get(**row).is_some_and(stands_below);
    rows.len() - rows.iter().rev().take_while(is_foot).count()
}

/// Empty columns part a sheet into blocks. The fullest is the table, with each named neighbour that
/// runs beside it.
fn main_block(view: &View, header: &[RowId], rows: &[RowId]) -> Range<u32> {
    let grid = view.grid;
    let is_named = |column: u32| header.iter().any(|row| !grid.cell(*row, column).is_blank());
    let has_values = |column: u32| rows.iter().any(|row| !grid.cell(*row, column).is_blank());
    let used: Vec<u32> = view
        .columns
        .iter()
        .copied()
        .filter(|column| is_named(*column) || has_values(*column))
        .collect();
    let blocks = grid.column_blocks(&used);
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
            (named || header.is_empty()) && tall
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
