use crate::{HasOrigin, Origin};
use serde::{Deserialize, Serialize};
use table::parcel::{Damaged, Part, Parts};
use table::roles::Roles;
use table::{Cells, Column, MAX_IDS, Table};

/// Everything about a table but its cells and rows, which it names by their index among the parts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub columns: Vec<(Column, Vec<usize>)>,
    pub verbatim: Vec<usize>,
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
        Outline {
            columns,
            verbatim: parts.add_cells(&table.origin().verbatim),
            rows,
            roles: Roles::clone(&table.roles),
            next_row: table.next_row,
            next_column: table.next_column,
            generation: table.generation,
            origin: table.origin().clone(),
        }
    }

    pub fn assemble(self, parts: &[Part]) -> Result<Table, Damaged> {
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
        table.set_origin(Origin {
            verbatim: Cells::from_parts(parts, &self.verbatim)?,
            ..self.origin
        });
        Ok(table)
    }
}
