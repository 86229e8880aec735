//! Edits made by hand in the grid.

use crate::limits::{self, TooLarge};
use crate::{Cell, Column, ColumnId, Kind, RowId, Rows, Table, Tag};
use foldhash::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

impl Table {
    /// Adds blank rows before a row, or at the end. Returns their ids.
    pub fn insert_rows(
        &mut self,
        before: Option<RowId>,
        count: u32,
    ) -> Result<Range<RowId>, TooLarge> {
        limits::check_shape(self.rows.len() + count as usize, self.columns.len())?;
        let mut rows = self.rows.to_vec();
        let place = rows
            .iter()
            .position(|row| Some(*row) == before)
            .unwrap_or(rows.len());
        let added = self.new_rows(count as usize);
        rows.splice(place..place, added.clone());
        self.rows = Arc::new(rows.into());
        Ok(added)
    }

    pub fn delete_rows(&mut self, rows: &[RowId]) {
        let rows: HashSet<_> = rows.iter().collect();
        self.keep_rows(|row| !rows.contains(&row));
    }

    /// Enters texts that were typed or pasted together.
    pub fn enter(&mut self, cells: &[(RowId, ColumnId, &str)]) -> Result<(), TooLarge> {
        let mut by_column: HashMap<ColumnId, HashMap<RowId, &str>> = HashMap::default();
        for (row, column, text) in cells {
            by_column.entry(*column).or_default().insert(*row, text);
        }
        for column in &mut self.columns {
            let Some(texts) = by_column.get(&column.id) else {
                continue;
            };
            let was_empty = self
                .rows
                .iter()
                .all(|row| column.cells.get(*row).is_blank());
            column.enter(texts)?;
            if was_empty {
                column.review_reading(&self.rows);
            }
        }
        Ok(())
    }
}

impl Column {
    fn enter(&mut self, texts: &HashMap<RowId, &str>) -> Result<(), TooLarge> {
        let block: Vec<&str> = texts.values().copied().collect();
        let block_reading = self.foreign_reading(&block);
        let rows: Rows = texts.keys().copied().collect();
        let cells = self.cells.rewrite_rows(&rows, |row, old, out| {
            let text = texts[&row];
            limits::CELL_BYTES.check(text.len())?;
            let value = match &block_reading {
                Some(reading) => reading.value(Cell::written(text)).detached(),
                None => self.entered_value(text, old),
            };
            // A stored 1 among percentages is 100%, but a typed 1 is 1%, so equal text is not
            // enough.
            let keeps_meaning = value.is_none_or(|value| value == self.reading.value(old));
            if text == old.text && keeps_meaning && !old.tag.is_formula() {
                return Ok(None);
            }
            if let Some(value) = value {
                return Ok(Some(self.spell(value, old, out)));
            }
            if let Some((tag, width)) = self.padded_code(text, old) {
                out.push_str(&format!("{text:0>width$}"));
                return Ok(Some(tag));
            }
            out.push_str(text);
            Ok(Some(if old.tag.kind() == Kind::Quoted {
                old.tag
            } else {
                Tag::WRITTEN
            }))
        });
        self.cells = cells.map_err(|(_, error)| error)?;
        Ok(())
    }
}
