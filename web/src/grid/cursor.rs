//! The selection. It is held with the listing that it was made in, so that the engine can say where
//! its cells went.

use super::{Place, Sheet};
use crate::commands::query;
use crate::state::app;
use leptos::prelude::*;
use protocol::{Area, Query, Selected, Selection};

impl Sheet {
    pub fn active(self) -> Place {
        self.cursor.get_untracked().active
    }

    pub fn area(self) -> Area {
        self.cursor.get().area()
    }

    pub fn has_range(self) -> bool {
        let Selection { active, corner, .. } = self.cursor.get();
        active != corner
    }

    pub fn last_line(self) -> u32 {
        self.new_line().saturating_sub(1)
    }

    pub fn last_column(self) -> u32 {
        (self.grid.read_untracked().columns.len() as u32).saturating_sub(1)
    }

    /// The empty line under the last row, where typing adds a row.
    pub fn new_line(self) -> u32 {
        self.grid
            .read_untracked()
            .lines
            .max(self.lines_expected.get_value())
    }

    /// An edit that is on its way reaches this far, so the cursor can go there before it is drawn.
    pub fn expect_lines(self, count: u32) {
        if self.grid.read_untracked().editable && count > self.new_line() {
            self.lines_expected.set_value(count);
        }
    }

    /// With `extend`, the active cell stays and the selection grows to the place.
    pub fn select(self, (line, column): Place, extend: bool) {
        let is_editable = self.grid.read_untracked().editable;
        let lowest = match extend {
            true => self.last_line().max(self.active().0),
            false if is_editable => self.new_line(),
            false => self.last_line(),
        };
        let place = (line.min(lowest), column.min(self.last_column()));
        self.cursor.update(|cursor| {
            cursor.corner = place;
            if !extend {
                cursor.active = place;
            }
        });
    }

    /// As `select`, for a place that was picked on the screen as it is now.
    pub fn point_at(self, place: Place, extend: bool) {
        self.cursor.write().listing = self.grid.read_untracked().listing;
        self.select(place, extend);
    }

    pub fn go_to(self, place: Place, extend: bool) {
        self.select(place, extend);
        self.view.reveal(self.cursor.get_untracked().corner);
    }

    /// What is in the selected cells, if no edit is on its way that could change it.
    pub fn settled_selection(self) -> Option<Selected> {
        let selected = app().selected.get()?;
        let is_current =
            selected.now == self.cursor.get() && selected.version == self.grid.read().version;
        (is_current && !app().waiting.get()).then_some(selected)
    }
}

/// Each of these effects reads the memo that it follows, since one that is only tracked is never
/// worked out.
pub fn follow_the_grid(sheet: Sheet) {
    let grid = sheet.grid;
    let arrangement = Memo::new(move |_| grid.read().arrangement);
    Effect::new(move || {
        arrangement.with(|_| ());
        // What is being typed is meant for the cell that it was begun in, and for no other.
        if !sheet.is_editing.get_untracked() {
            sheet.view.scroll_to(0.0);
            sheet.point_at((0, sheet.active().1), false);
        }
    });

    let version = Memo::new(move |_| grid.read().version);
    Effect::new(move || {
        version.with(|_| ());
        query(Query::Select(sheet.cursor.get()));
    });
    Effect::new(move || {
        let Some(Selected {
            asked,
            now,
            is_lost,
            ..
        }) = app().selected.get()
        else {
            return;
        };
        let is_stranded = is_lost && sheet.is_editing.get();
        if asked == sheet.cursor.get_untracked() && now != asked && !is_stranded {
            sheet.cursor.set(now);
        }
    });

    // Once every edit has landed, the cursor is brought back from any line that did not come to be.
    Effect::new(move || {
        let cursor = sheet.cursor.get_untracked();
        if app().waiting.get() || cursor.listing != grid.read().listing {
            return;
        }
        sheet.lines_expected.set_value(0);
        if cursor.area().lines.end > sheet.last_line() + 1 && !sheet.is_editing.get_untracked() {
            sheet.select(cursor.active, false);
        }
    });

    Effect::new(move || {
        let Some(place) = app().found.get() else {
            return;
        };
        app().found.set(None);
        sheet.cursor.set(place);
        sheet.view.reveal(place.active);
    });
}
