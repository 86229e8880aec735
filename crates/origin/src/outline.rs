use crate::limits::ROWS;
use crate::{HasOrigin, Origin};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;
use table::formula::FormulaTexts;
use table::parcel::{Damaged, Part, Parts};
use table::roles::Roles;
use table::{Cells, Column, ColumnId, MAX_IDS, Table};

/// Everything about a table but its cells and rows, which it names by their index among the parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub columns: Vec<(Column, Vec<usize>)>,
    pub verbatim: Vec<usize>,
    /// For each column that has formulas: its id, its own ones and its shown ones.
    pub formula_texts: Vec<(ColumnId, Vec<usize>, Vec<usize>)>,
    /// In the order of `Workbook::cells`.
    pub workbook_cells: Vec<Vec<usize>>,
    pub rows: usize,
    pub roles: Roles,
    pub next_row: u32,
    pub next_column: u32,
    pub generation: u32,
    pub origin: Origin,
}

impl Outline {
    /// Adds the table's parts to `parts`.
    pub fn of(table: &Table, parts: &mut Parts) -> Outline {
        let rows = parts.add_rows(&table.rows);
        let mut columns = Vec::new();
        for column in &table.columns {
            let without_cells = Column {
                cells: Cells::default(),
                ..column.clone()
            };
            columns.push((without_cells, parts.add_cells(&column.cells)));
        }
        let verbatim = parts.add_cells(&table.origin().verbatim);
        let mut formula_texts = Vec::new();
        for column in &table.columns {
            let FormulaTexts { own, shown } = &column.formula_texts;
            if !own.is_unused() || !shown.is_unused() {
                formula_texts.push((column.id, parts.add_cells(own), parts.add_cells(shown)));
            }
        }
        let place = table.place().into_iter();
        let workbook_cells = place.flat_map(|place| place.workbook.cells());
        Outline {
            columns,
            verbatim,
            formula_texts,
            workbook_cells: workbook_cells.map(|cells| parts.add_cells(cells)).collect(),
            rows,
            roles: Roles::clone(&table.roles),
            next_row: table.next_row,
            next_column: table.next_column,
            generation: table.generation,
            origin: table.origin().clone(),
        }
    }

    pub fn assemble(mut self, parts: &[Part]) -> Result<Table, Damaged> {
        let Some(Part::Rows(rows)) = parts.get(self.rows) else {
            return Err(Damaged);
        };
        if rows.held().len() > self.next_row as usize || self.next_row > MAX_IDS {
            return Err(Damaged);
        }
        let is_sound = |own: &table::roles::RowRole| own.about.end <= self.next_row;
        if !self.roles.rows.iter().all(is_sound) {
            return Err(Damaged);
        }
        let mut table = Table {
            rows: rows.clone(),
            roles: self.roles.into(),
            next_row: self.next_row,
            next_column: self.next_column,
            generation: self.generation,
            ..Table::default()
        };
        for (column, chunks) in self.columns {
            table.columns.push(Column {
                cells: Cells::from_parts(parts, &chunks)?,
                ..column
            });
        }
        for (id, own, shown) in &self.formula_texts {
            let column = table.columns.iter_mut().find(|column| column.id == *id);
            column.ok_or(Damaged)?.formula_texts = FormulaTexts {
                own: Cells::from_parts(parts, own)?,
                shown: Cells::from_parts(parts, shown)?,
            };
        }
        if let Some(place) = &mut self.origin.place {
            let is_in_sheet = |rows: &Range<u32>| u64::from(rows.end) <= ROWS.max;
            if !place.rows.iter().all(is_in_sheet) {
                return Err(Damaged);
            }
            let workbook = Arc::make_mut(&mut place.workbook);
            for (cells, chunks) in workbook.cells_mut().zip(&self.workbook_cells) {
                *cells = Cells::from_parts(parts, chunks)?;
            }
        }
        table.set_origin(Origin {
            verbatim: Cells::from_parts(parts, &self.verbatim)?,
            ..self.origin
        });
        Ok(table)
    }
}
