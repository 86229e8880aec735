//! Where an export puts a table, and the titles, totals and notes that came with it.

use origin::HasOrigin;
use origin::{Line, OutsideCell};
use std::collections::BTreeMap;
use table::reading::{Class, class_of};
use table::text::{counted, listed, quoted};
use table::{Cell, Column, ColumnId, Decimal, Kind, Reading, RowId, Table, Value};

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
        layout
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
        self.table.columns.iter().map(|column| {
            let cells = &surround.header.cells;
            let was = cells
                .binary_search_by_key(&column.id, |cell| cell.column)
                .ok()
                .map(|index| cells[index].tag.kind());
            let text = if surround.headerless {
                &column.name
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

/// Whether a written total is the sum, to the decimals that it shows.
pub fn is_total(written: Value, sum: Decimal) -> bool {
    let Value::Number(written) = written else {
        return false;
    };
    written
        .checked_sub(sum)
        .is_some_and(|gap| gap.abs() <= Decimal::new(5, written.scale().clamp(2, 6) + 1))
}

/// Whether it is a note on a row that has been removed.
pub(crate) fn is_orphan(line: &Line, table: &Table) -> bool {
    line.note_on.is_some_and(|row| !table.rows.holds(row))
}

/// For each cell of a line above or below the table, the column that it belongs to.
pub(crate) fn owners(line: &Line, is_below: bool, table: &Table) -> Vec<Option<ColumnId>> {
    let surround = &table.origin().surround;
    let span = &surround.columns;
    let filled = || line.cells.iter().filter(|cell| !cell.cell().is_blank());
    // A figure among the titles belongs to a column only if its line holds totals.
    let has_figures = is_below || line.cells.iter().any(|cell| cell.total_of.is_some());
    // Just above the header, anything but a lone title heads the columns as far as the next cell.
    let has_headings = !is_below
        && line.row + 1 == surround.rows.start
        && line.cells.iter().any(|cell| {
            cell.column > span.start && (cell.total_of.is_some() || !cell.cell().is_blank())
        });
    let owner = |cell: &OutsideCell| {
        if cell.total_of.is_some() || !span.contains(&cell.column) {
            return cell.total_of;
        }
        if has_figures && is_figure(cell) {
            return Some(cell.column);
        }
        if !has_headings || cell.cell().is_blank() || cell.text.trim_end().ends_with(':') {
            return None;
        }
        let next = filled()
            .map(|other| other.column)
            .find(|other| *other > cell.column);
        let headed = cell.column..next.unwrap_or(span.end).min(span.end);
        let mut ids = table.columns.iter().map(|column| column.id);
        Some(ids.find(|id| headed.contains(id)).unwrap_or(cell.column))
    };
    line.cells.iter().map(owner).collect()
}

/// The number in a cell under a column. A total often has a currency sign that the others lack.
pub(crate) fn figure_in(cell: Cell, column: &Column) -> Option<Decimal> {
    let bare = cell.text.trim().trim_matches(['$', '€', '£', '¥', ' ']);
    let Reading::Number(style) = &column.reading else {
        return None;
    };
    let ungrouped = bare.replace([if style.decimal_comma { '.' } else { ',' }, ' '], "");
    [cell, Cell::written(&ungrouped)]
        .into_iter()
        .find_map(|cell| match column.reading.value(cell) {
            Value::Number(number) => Some(number),
            _ => None,
        })
}

fn is_figure(cell: &OutsideCell) -> bool {
    matches!(class_of(cell.cell()), Class::Number | Class::Span)
}

/// Adds a total up again. Says how it changed, if it did.
pub(crate) fn renew(total: &mut OutsideCell, column: &Column, table: &Table) -> Option<String> {
    let rows = table.data_rows();
    let sum = column
        .total(&rows)
        .filter(|_| matches!(column.reading, Reading::Number(_)));
    let name = quoted(&column.name);
    let odd = column.count_odd(&rows);
    let without = format!("without {} that cannot be added", counted(odd, "cell"));
    let written = figure_in(total.cell(), column);
    if written
        .zip(sum)
        .is_some_and(|(written, sum)| is_total(Value::Number(written), sum))
    {
        return (odd > 0).then(|| format!("{name} stays at {}, {without}", total.text));
    }
    let mut text = String::new();
    total.tag = column.spell(
        sum.map_or(Value::Blank, Value::Number),
        total.cell(),
        &mut text,
    );
    let was = std::mem::replace(&mut total.text, text);
    let change = format!(
        "{name} from {was} to {}",
        if total.text.is_empty() {
            "blank"
        } else {
            &total.text
        }
    );
    Some(if odd > 0 {
        format!("{change}, {without}")
    } else {
        change
    })
}

/// Keeps each figure of a line under the column that owns it, and its totals right.
fn place_figures(
    line: &mut Line,
    owners: &[Option<ColumnId>],
    table: &Table,
    left: u32,
    notes: &mut Vec<String>,
) {
    if owners.iter().all(Option::is_none) {
        return;
    }
    let mut labels = Vec::new();
    let mut renewed = Vec::new();
    let mut dropped = Vec::new();
    for (mut cell, owner) in std::mem::take(&mut line.cells).into_iter().zip(owners) {
        match table
            .columns
            .iter()
            .position(|column| Some(column.id) == *owner)
        {
            Some(index) => {
                if cell.total_of.is_some() {
                    renewed.extend(renew(&mut cell, &table.columns[index], table));
                }
                line.cells.push(OutsideCell {
                    column: left + index as u32,
                    ..cell
                });
            }
            None if owner.is_some() => dropped.push(cell.text),
            None => labels.push(cell),
        }
    }
    dropped.retain(|text| !text.is_empty());
    if !dropped.is_empty() {
        notes.push(format!(
            "What stands above or below a removed column goes with it: {}.",
            listed(dropped)
        ));
    }
    for label in labels {
        let taken = |column: &u32| line.cells.iter().any(|cell| cell.column == *column);
        if !(label.cell().is_blank() && taken(&label.column)) {
            line.cells.push(OutsideCell {
                column: (label.column..)
                    .find(|column| !taken(column))
                    .unwrap_or(label.column),
                ..label
            });
        }
    }
    line.cells.sort_by_key(|cell| cell.column);
    if !renewed.is_empty() {
        notes.push(format!(
            "Totals outside the table are added up again: {}.",
            listed(renewed)
        ));
    }
}
