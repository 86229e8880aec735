//! Where an export puts a table, and the titles, totals and notes that came with it.

use crate::digits;
use crate::outside::{is_orphan, owners, place_figures};
use origin::{HasOrigin, Line};
use std::collections::BTreeMap;
use table::text::{counted, listed, quoted};
use table::{Cell, Kind, RowId, Table, Tag};
use workbook::number_format::least_places;

pub struct Layout<'a> {
    pub table: &'a Table,
    /// What lay outside the table goes along.
    pub whole: bool,
    /// Columns before the table's first.
    pub left: u32,
    right: u32,
    above: Vec<Line>,
    beside: Vec<Line>,
    below: Vec<Line>,
}

pub enum Entry<'a> {
    /// A line of its own, after `gap` empty ones.
    Outside {
        line: &'a Line,
        gap: u32,
    },
    Header {
        beside: Option<&'a Line>,
    },
    Row {
        row: RowId,
        beside: Option<&'a Line>,
    },
}

impl<'a> Layout<'a> {
    pub fn new(table: &'a Table, whole: bool, notes: &mut Vec<String>) -> Self {
        let mut layout = Layout {
            table,
            whole,
            left: 0,
            right: 0,
            above: Default::default(),
            beside: Default::default(),
            below: Default::default(),
        };
        if !whole {
            return layout;
        }
        let surround = &table.origin().surround;
        let is_text = table.origin().dialect.is_some();
        let span = &surround.columns;
        let margin = if is_text {
            0
        } else {
            surround
                .cells()
                .map(|cell| cell.column)
                .fold(span.start, u32::min)
        };
        layout.left = span.start - margin;
        layout.right = surround.width.saturating_sub(span.end);
        let after = layout.left + table.columns.len() as u32;
        let moved = |lines: &[Line]| -> Vec<Line> {
            let mut lines = lines.to_vec();
            for cell in lines.iter_mut().flat_map(|line| &mut line.cells) {
                cell.column = if cell.column >= span.end {
                    cell.column - span.end + after
                } else {
                    cell.column.saturating_sub(margin)
                };
            }
            for line in &mut lines {
                // A note under a removed column must not share a place with one further right.
                let mut free = 0;
                for cell in &mut line.cells {
                    cell.column = cell.column.max(free);
                    free = cell.column + 1;
                }
            }
            lines
        };
        layout.above = moved(&surround.above);
        layout.beside = moved(&surround.beside);
        layout.below = moved(&surround.below);
        let orphans = surround.beside.iter().filter(|line| is_orphan(line, table));
        let orphans = orphans
            .flat_map(|line| &line.cells)
            .filter(|cell| !cell.cell().is_blank());
        let orphans = listed(orphans.map(|cell| quoted(&cell.text)));
        if !orphans.is_empty() {
            notes.push(format!("Notes beside a removed row go with it: {orphans}."));
        }
        let above = layout
            .above
            .iter_mut()
            .zip(&surround.above)
            .map(|lines| (lines, false));
        for ((line, was), is_below) in above.chain(
            layout
                .below
                .iter_mut()
                .zip(&surround.below)
                .map(|lines| (lines, true)),
        ) {
            place_figures(
                line,
                &owners(was, is_below, table),
                table,
                layout.left,
                notes,
            );
        }
        layout.empty_unknown_results(notes);
        layout
    }

    fn empty_unknown_results(&mut self, notes: &mut Vec<String>) {
        let lines = self
            .above
            .iter_mut()
            .chain(&mut self.beside)
            .chain(&mut self.below);
        let cells = lines.flat_map(|line| &mut line.cells);
        let mut count = 0;
        for unknown in cells.filter(|cell| cell.cell().lacks_result()) {
            unknown.text.clear();
            unknown.tag = Tag::WRITTEN;
            count += 1;
        }
        if count > 0 {
            notes.push(format!(
                "Around the table, {} left empty, since only Excel can work out the formulas there.",
                counted(count, "cell")
            ));
        }
    }

    /// For a format that holds numbers as text.
    pub fn write_out_digits(&mut self) {
        let lines = self
            .above
            .iter_mut()
            .chain(&mut self.beside)
            .chain(&mut self.below);
        for outside in lines.flat_map(|line| &mut line.cells) {
            let mut text = String::new();
            let places = outside.format.as_deref().map_or(0, least_places);
            if digits::write_number(outside.cell(), places, &mut text) {
                outside.text = text;
            }
        }
    }

    pub fn width(&self) -> usize {
        (self.left + self.right) as usize + self.table.columns.len()
    }

    pub fn same_columns(&self) -> bool {
        self.whole
            && self.table.columns.iter().map(|column| column.id).eq(self
                .table
                .origin()
                .surround
                .columns
                .clone())
    }

    pub fn has_header(&self) -> bool {
        !self.table.origin().surround.headerless
            || self
                .table
                .columns
                .iter()
                .any(|column| !column.header.is_empty())
    }

    pub fn header(&self) -> impl Iterator<Item = Cell<'a>> {
        let surround = &self.table.origin().surround;
        let has_upper_rows = self.whole && !surround.above.is_empty();
        self.table.columns.iter().map(move |column| {
            let cells = &surround.header.cells;
            let was = cells
                .binary_search_by_key(&column.id, |cell| cell.column)
                .ok()
                .map(|index| cells[index].tag.kind());
            let text = if surround.headerless {
                &column.name
            } else if has_upper_rows && surround.columns.contains(&column.id) {
                column.last_header_line()
            } else {
                &column.header
            };
            Cell::of(
                was.filter(|kind| *kind == Kind::Quoted)
                    .unwrap_or(Kind::Written),
                text,
            )
        })
    }

    /// The lines before the table's first, gaps included.
    pub fn top(&self) -> u32 {
        self.above
            .first()
            .map_or(0, |line| self.table.origin().surround.rows.start - line.row)
    }

    pub fn outside_lines(&self) -> usize {
        self.above.len() + self.beside.iter().filter(|line| line.alone).count() + self.below.len()
    }

    pub fn each<'s, E>(
        &'s self,
        mut visit: impl FnMut(Entry<'s>) -> Result<(), E>,
    ) -> Result<(), E> {
        static EMPTY: Line = Line {
            row: 0,
            cells: Vec::new(),
            verbatim: String::new(),
            alone: false,
            note_on: None,
            file_row: None,
        };
        let mut next = self.above.first().map_or(0, |line| line.row);
        for line in &self.above {
            visit(Entry::Outside {
                line,
                gap: line.row - next,
            })?;
            next = line.row + 1;
        }
        let start = self.table.origin().surround.rows.start;
        if !self.above.is_empty() && next < start {
            visit(Entry::Outside {
                line: &EMPTY,
                gap: start - next - 1,
            })?;
        }
        let mut sides = self
            .beside
            .iter()
            .filter(|line| line.note_on.is_none())
            .peekable();
        let notes = self
            .beside
            .iter()
            .filter_map(|line| Some((line.note_on?, line)));
        let notes: BTreeMap<RowId, &Line> = notes.collect();
        let header = self.has_header().then_some(None);
        for (position, row) in (0..).zip(
            header
                .into_iter()
                .chain(self.table.rows.iter().copied().map(Some)),
        ) {
            while let Some(line) = sides.next_if(|line| line.alone && line.row <= position) {
                visit(Entry::Outside { line, gap: 0 })?;
            }
            let beside = sides.next_if(|line| line.row <= position);
            let beside = beside.or_else(|| notes.get(&row?).copied());
            visit(row.map_or(Entry::Header { beside }, |row| Entry::Row { row, beside }))?;
        }
        sides.try_for_each(|line| visit(Entry::Outside { line, gap: 0 }))?;
        next = 0;
        for line in &self.below {
            visit(Entry::Outside {
                line,
                gap: line.row - next,
            })?;
            next = line.row + 1;
        }
        Ok(())
    }
}
