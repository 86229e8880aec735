//! Which row is on each line of the grid, and where a place that the user saw is now.

use super::View;
use crate::plan::Identities;
use protocol::Selection;
use std::rc::Rc;
use table::{ColumnId, RowId, TableId};

#[derive(Clone, Copy, PartialEq)]
pub struct Line {
    pub row: RowId,
    /// It is there only as the row that was kept in place of the duplicate above.
    pub is_twin: bool,
}

impl Line {
    pub fn of(row: RowId) -> Line {
        Line {
            row,
            is_twin: false,
        }
    }
}

pub struct Listing {
    pub id: u32,
    /// How many lines it had when it got its id. Rows that were typed since lie beyond.
    pub first_length: u32,
    pub table: TableId,
    pub generation: u32,
    pub lines: Vec<Line>,
    pub columns: Vec<ColumnId>,
    pub identities: Option<Rc<Identities>>,
}

impl Listing {
    pub fn is_of_same_rows(&self, other: &Listing) -> bool {
        self.table == other.table && self.generation == other.generation
    }

    /// The place here of the cell that was at a place in an earlier listing.
    fn place_of(&self, earlier: &Listing, (line, column): (u32, u32)) -> Option<(u32, u32)> {
        let both = earlier.identities.as_ref().zip(self.identities.as_ref());
        let mut column = *earlier.columns.get(column as usize)?;
        if let Some((then, now)) = both {
            column = now.column(&then.column_ref(column))?;
        }
        let column = self.columns.iter().position(|id| *id == column)? as u32;
        let Some(Line { mut row, .. }) = earlier.lines.get(line as usize).copied() else {
            // A row that is typed there must be found again for each of its cells.
            let beyond = line - earlier.lines.len() as u32;
            return Some((self.first_length.saturating_add(beyond), column));
        };
        if let Some((then, now)) = both {
            row = now.row(&then.row_ref(row))?;
        }
        let line = self.lines.iter().position(|line| *line == Line::of(row))?;
        Some((line as u32, column))
    }
}

impl View {
    /// The same cells in the present listing. `None` if they are gone, or no longer lie together.
    pub fn locate(&self, selection: Selection) -> Option<Selection> {
        let now = &self.listing;
        if selection.listing == now.id {
            return Some(selection);
        }
        let then = self
            .earlier
            .iter()
            .find(|listing| listing.id == selection.listing && listing.is_of_same_rows(now))?;
        let active = now.place_of(then, selection.active)?;
        let corner = now.place_of(then, selection.corner)?;
        let moved = Selection {
            listing: now.id,
            active,
            corner,
        };
        let is_single = selection.active == selection.corner;
        let old = selection.area();
        let new = moved.area();
        let lines = |listing: &'_ Listing, area: &protocol::Area| {
            listing
                .lines
                .get(area.lines.start as usize..area.lines.end as usize)
                .map(<[Line]>::to_vec)
        };
        (is_single
            || (lines(then, &old) == lines(now, &new) && old.columns.len() == new.columns.len()))
        .then_some(moved)
    }

    /// Where the cursor should be: on the same cells if that can be, and otherwise near where it
    /// was.
    pub fn follow(&self, selection: Selection) -> (Selection, bool) {
        let active_alone = Selection {
            corner: selection.active,
            ..selection
        };
        if let Some(now) = self.locate(selection).or_else(|| self.locate(active_alone)) {
            return (now, false);
        }
        let line = selection.active.0.min(self.line_count().saturating_sub(1));
        let column = selection
            .active
            .1
            .min((self.listing.columns.len() as u32).saturating_sub(1));
        (
            Selection {
                listing: self.listing.id,
                active: (line, column),
                corner: (line, column),
            },
            true,
        )
    }
}
