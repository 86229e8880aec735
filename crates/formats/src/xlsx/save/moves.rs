//! An edited table of a worksheet.

use super::totals::TypedTotals;
use super::{SaveError, obstacle};
use origin::address::Area;
use origin::limits::{COLUMNS, XLSX_ROWS};
use origin::{HasOrigin, Place, Room};
use std::cell::OnceCell;
use std::collections::HashSet;
use table::change::Change;
use table::{Column, RowId, Table};
use workbook::follow::Home;
use workbook::moves::Moves;

pub struct Edited {
    pub moves: Moves,
    pub change: Change,
    pub totals: TypedTotals,
    /// The sheet's Excel tables that are not this one.
    pub other_tables: Vec<Area>,
    texts: OnceCell<[HashSet<String>; 2]>,
}

impl std::ops::Deref for Edited {
    type Target = Moves;

    fn deref(&self) -> &Moves {
        &self.moves
    }
}

pub struct NewRow {
    pub row: RowId,
    pub slot: u32,
    /// The old row that it looks like: the one above it, or else the first.
    pub model: Option<RowId>,
}

/// The formula's text, with each reference following what it referred to.
pub fn moved(text: &str, home: Home, edits: &[Edited]) -> Result<String, SaveError> {
    Ok(workbook::follow::moved(text, home, &moves_of(edits))?)
}

pub fn moves_of(edits: &[Edited]) -> Vec<&Moves> {
    edits.iter().map(|edit| &edit.moves).collect()
}

impl Edited {
    pub fn new(sheet: &str, before: Table, after: Table) -> Result<Edited, SaveError> {
        let surround = &before.origin().surround;
        let place = Place::of(&before, Default::default());
        let moves = Moves::new(sheet, (&place, surround), &after)?;
        let last_row = surround.below.last().map_or(0, |line| line.row + 1) + moves.rows.new_end;
        let beyond = surround
            .cells()
            .map(|cell| cell.column.saturating_sub(surround.columns.end - 1));
        let last_column = beyond.max().unwrap_or(0) + moves.columns.new_end;
        if u64::from(last_row) > XLSX_ROWS.max || u64::from(last_column) > COLUMNS.max {
            return obstacle("cells would be pushed off the edge of the sheet");
        }
        let is_named = |column: &Column| !column.header.is_empty() && place.has_column(column.id);
        if moves.header.is_none() && after.columns.iter().any(is_named) {
            return obstacle("the sheet has no header row to hold the columns' names");
        }
        if (moves.room.tears_rows && moves.rows.new_end != moves.rows.span.end)
            || (moves.room.tears_columns && moves.columns.new_end != moves.columns.span.end)
        {
            return obstacle("it would move only a part of what lies below or beside the table");
        }
        let change = Change::between(&before, &after);
        Ok(Edited {
            moves,
            totals: TypedTotals::after(&change),
            change,
            other_tables: Vec::new(),
            texts: OnceCell::new(),
        })
    }

    /// Whether its rows are whole rows of the sheet, with their heights and what is hidden.
    pub fn moves_whole_rows(&self) -> bool {
        self.room.columns == Room::WHOLE_SHEET.columns || self.rows.is_still()
    }

    pub fn moves_whole_columns(&self) -> bool {
        self.room.rows == Room::WHOLE_SHEET.rows
    }

    pub fn is_empty(&self) -> bool {
        let is_same = |(old, new): (&Column, &Column)| {
            old.header == new.header
                && old.formats == new.formats
                && old.formulas.is_some() == new.formulas.is_some()
        };
        let Change { before, after, .. } = &self.change;
        let mut places = self.change.columns.iter();
        self.still
            && !self.totals.are_changed()
            && places.all(|place| place.changed == place.recalculated)
            && before.columns.iter().zip(&after.columns).all(is_same)
    }

    pub fn new_rows(&self) -> impl Iterator<Item = NewRow> {
        let rows = &self.change.after.rows;
        let is_old = |row: &RowId| self.change.before.rows.holds(*row);
        let mut model = rows.iter().copied().find(is_old);
        rows.iter()
            .zip(&self.rows.slots)
            .filter_map(move |(&row, &slot)| {
                model = Some(row).filter(is_old).or(model);
                (!is_old(&row)).then_some(NewRow { row, slot, model })
            })
    }

    /// Whether the table held this text and no longer does.
    pub fn is_gone(&self, text: &str) -> bool {
        let [before, after] = self.texts.get_or_init(|| {
            [&self.change.before, &self.change.after].map(|table| {
                let mut texts = HashSet::new();
                for column in table.columns.iter() {
                    column.cells.tally(&table.rows, |cell, _| {
                        texts.insert(cell.text.to_owned()) | true
                    });
                }
                texts
            })
        });
        before.contains(text) && !after.contains(text)
    }
}
