//! The cells of a rectangle, as the grid draws them.

use super::{Line, View};
use protocol::{Area, Fate, Role, Window};
use table::{Cell, Column, Formatter, Reading, RowId, change};

/// The bar below the grid shows the rest.
const MAX_SHOWN_CHARS: usize = 200;
const MAX_WINDOW_CELLS: usize = 20_000;

fn shortened(text: String) -> String {
    match text.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// One column of the grid, ready to show many cells.
pub(super) struct ColumnView<'a> {
    view: &'a View,
    pub column: &'a Column,
    old: Option<(&'a Column, Formatter<'a>)>,
    new: Option<(&'a Column, Formatter<'a>)>,
}

/// A cell, with the formats of the version that it is from.
pub(super) type Shown<'a> = (Cell<'a>, &'a Formatter<'a>);

impl<'a> ColumnView<'a> {
    pub fn new(view: &'a View, index: u32) -> Option<Self> {
        let (old, new) = view
            .tab
            .change
            .sides(view.tab.change.columns.get(index as usize)?);
        let with_formatter = |column| (column, Formatter::new(column));
        Some(ColumnView {
            view,
            column: new.or(old)?,
            old: old.map(with_formatter),
            new: new.map(with_formatter),
        })
    }

    pub fn is_removed(&self) -> bool {
        self.new.is_none()
    }

    /// What a cell was, if that differs, and what it is. A removed row shows what it held.
    pub fn cell(&self, row: RowId) -> (Option<Shown<'_>>, Option<Shown<'_>>) {
        let change = &self.view.tab.change;
        let old = self.old.as_ref().filter(|_| change.before.rows.holds(row));
        let new = self.new.as_ref().filter(|_| change.after.rows.holds(row));
        let [old, new] = [old, new]
            .map(|side| side.map(|(column, formatter)| (column.cells.get(row), formatter)));
        match new {
            Some((is, _)) => (old.filter(|(was, _)| was.differs(is)), new),
            None => (None, old),
        }
    }

    pub fn in_full(&self, row: RowId) -> String {
        self.cell(row)
            .1
            .map(|(cell, formatter)| formatter.in_full(cell))
            .unwrap_or_default()
    }

    fn drawn(&self, row: RowId) -> protocol::Cell {
        let (old, Some((new, formatter))) = self.cell(row) else {
            return protocol::Cell::default();
        };
        let mut text = formatter.show(new);
        let mut old_text = old.map(|(old, formatter)| formatter.show(old));
        // A format must not make two different values look the same.
        if let Some((old, old_formatter)) = old.filter(|_| old_text.as_ref() == Some(&text)) {
            old_text = Some(old_formatter.in_full(old));
            text = formatter.in_full(new);
        }
        let is_data = self.view.tab.change.after.roles.get(row).is_none();
        let is_misfit = self.column.reading.is_odd(new);
        let is_figure = !is_misfit || (!is_data && self.column.figure_in(new).is_some());
        let is_retyped = old.is_some_and(|(old, _)| {
            old.tag.is_typed() != new.tag.is_typed() && !old.is_blank() && !new.is_blank()
        });
        protocol::Cell {
            text: shortened(text),
            old: old_text.map(shortened),
            is_number: is_figure && !matches!(self.column.reading, Reading::Text | Reading::Bool),
            is_odd: is_misfit && is_data,
            is_formula: new.tag.is_formula(),
            is_retyped,
        }
    }
}

impl View {
    pub(super) fn column_views(&self, area: &Area) -> Vec<ColumnView<'_>> {
        area.columns
            .clone()
            .map_while(|index| ColumnView::new(self, index))
            .collect()
    }

    fn fate(&self, line: &Line) -> Fate {
        match self.tab.change.fate(line.row) {
            _ if line.is_twin => Fate::Kept,
            _ if self.tab.change.before.columns.is_empty() => Fate::Same,
            change::Fate::Same => Fate::Same,
            change::Fate::Changed => Fate::Changed,
            change::Fate::Added => Fate::Added,
            change::Fate::Removed => Fate::Removed,
        }
    }

    pub(super) fn window(&self, mut area: Area) -> Window {
        let columns = self.column_views(&area);
        let max_lines = (MAX_WINDOW_CELLS / columns.len().max(1)) as u32;
        area.columns.end = area.columns.end.min(self.listing.columns.len() as u32);
        area.lines.end = area
            .lines
            .end
            .min(self.line_count())
            .min(area.lines.start.saturating_add(max_lines));
        let role = |line: &Line| self.tab.change.after.roles.get(line.row);
        let drawn = |line: &Line| protocol::Line {
            id: line.row,
            number: self.number(line.row),
            fate: self.fate(line),
            role: role(line).map_or(Role::Data, |own| own.role),
            in_doubt: role(line).is_some_and(|own| own.in_doubt),
            cells: columns
                .iter()
                .map(|column| column.drawn(line.row))
                .collect(),
        };
        Window {
            version: self.version,
            lines: self.lines(&area.lines).iter().map(drawn).collect(),
            area,
        }
    }
}
