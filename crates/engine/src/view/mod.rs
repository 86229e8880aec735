//! What the grid shows. The page holds none of the table: it asks for rectangles.

mod arrange;
mod listing;
mod queries;
mod window;

pub use listing::Line;
pub use queries::suggestion;

use crate::EngineError;
use crate::review::{Focus, Tab};
use listing::Listing;
use origin::HasOrigin;
use protocol::{Fate, Grid, GridColumn};
use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;
use table::change::{Change, ColumnChange};
use table::{Column, ColumnId, Formatter, RowId};
use workbook::addresses::Addresses;

/// A command can name a listing that was replaced while the command was on its way.
const EARLIER_LISTINGS: usize = 2;
const MAX_NAMED_ROWS: usize = 500;

#[derive(Clone, Default)]
pub struct Options {
    pub changes_only: bool,
    pub focus: Option<Focus>,
    pub sort: Option<(ColumnId, bool)>,
    pub filter: Option<(ColumnId, String)>,
}

impl Options {
    fn is_plain(&self) -> bool {
        !self.changes_only && self.focus.is_none() && self.sort.is_none() && self.filter.is_none()
    }
}

/// How a view follows the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// The user edited the grid, and expects every row to stay put. New rows go at a line, or last.
    Edited { inserted_at: Option<u32> },
    /// Rows stay put, and the cursor follows its cell.
    Kept,
    /// The sort and filter are applied afresh, and the cursor follows its cell.
    Rearranged,
    /// As `Rearranged`, but a group that is on show stays on show.
    Marked,
    /// The user asked for another view, which starts from the top.
    Chosen,
}

pub struct View {
    pub tab: Tab,
    pub options: Options,
    pub reviewing: bool,
    version: u32,
    arrangement: u32,
    has_drifted: bool,
    listing: Rc<Listing>,
    earlier: Vec<Rc<Listing>>,
    /// The place of each row id before and after, for tables whose rows are out of order.
    positions: [OnceCell<Option<Vec<u32>>>; 2],
    columns: OnceCell<Vec<GridColumn>>,
    addresses: OnceCell<Option<Addresses>>,
}

/// A column as it will be, or as it was if it is removed.
fn shown_column<'a>(change: &'a Change, place: &ColumnChange) -> Option<&'a Column> {
    let (old, new) = change.sides(place);
    new.or(old)
}

impl View {
    /// `version` must be one that no view has had.
    pub fn new(
        version: u32,
        tab: Tab,
        reviewing: bool,
        options: Options,
        placement: Placement,
        earlier: Option<&View>,
    ) -> Result<View, EngineError> {
        let earlier = earlier.filter(|earlier| earlier.shows_rows_of(&tab));
        let stays_put = match placement {
            Placement::Edited { .. } => true,
            Placement::Kept => !options.is_plain(),
            Placement::Rearranged | Placement::Marked | Placement::Chosen => false,
        };
        let inserted_at = if let Placement::Edited { inserted_at } = placement {
            inserted_at
        } else {
            None
        };
        let kept = earlier
            .filter(|_| stays_put)
            .map(|earlier| arrange::kept(earlier, &tab.change, inserted_at));
        let has_drifted = kept.is_some() && (options.sort.is_some() || options.filter.is_some());
        let lines = kept.map_or_else(|| arrange::arranged(&tab, &options), Ok)?;
        let mut listing = Listing {
            id: version,
            first_length: lines.len() as u32,
            table: tab.id,
            generation: tab.change.after.generation,
            lines,
            columns: tab.change.columns.iter().map(|place| place.id).collect(),
            identities: tab.identities.clone(),
        };
        let mut earlier_listings = Vec::new();
        if let Some(earlier) = earlier {
            let is_as_before = listing.lines == earlier.listing.lines
                && listing.columns == earlier.listing.columns;
            if is_as_before || matches!(placement, Placement::Edited { .. }) {
                listing.id = earlier.listing.id;
                listing.first_length = earlier.listing.first_length;
            } else {
                earlier_listings.push(earlier.listing.clone());
            }
            earlier_listings.extend(earlier.earlier.iter().cloned());
            earlier_listings.truncate(EARLIER_LISTINGS);
        }
        Ok(View {
            tab,
            options,
            reviewing,
            version,
            arrangement: earlier
                .filter(|_| placement != Placement::Chosen)
                .map_or(version, |earlier| earlier.arrangement),
            has_drifted,
            listing: Rc::new(listing),
            earlier: earlier_listings,
            positions: Default::default(),
            columns: OnceCell::new(),
            addresses: OnceCell::new(),
        })
    }

    pub fn shows_rows_of(&self, tab: &Tab) -> bool {
        self.tab.id == tab.id && self.tab.change.after.generation == tab.change.after.generation
    }

    pub fn column_by_id(&self, id: ColumnId) -> Option<&Column> {
        shown_column(
            &self.tab.change,
            self.tab
                .change
                .columns
                .iter()
                .find(|place| place.id == id)?,
        )
    }

    pub fn line_count(&self) -> u32 {
        self.listing.lines.len() as u32
    }

    /// Those of these lines that there are.
    pub fn lines(&self, range: &Range<u32>) -> &[Line] {
        let end = range.end.min(self.line_count());
        &self.listing.lines[range.start.min(end) as usize..end as usize]
    }

    /// Whether the line holds a row of the new table, in its own place.
    pub fn is_live(&self, line: &Line) -> bool {
        !line.is_twin && self.tab.change.after.rows.holds(line.row)
    }

    /// What a recipe would call the rows on these lines.
    pub fn row_names(&self, lines: &Range<u32>) -> Result<Vec<String>, EngineError> {
        let live = self.lines(lines).iter().filter(|line| self.is_live(line));
        let rows: Vec<RowId> = live.map(|line| line.row).collect();
        match rows.len() {
            0 => Err(EngineError::Needs("Select a row first.")),
            1..=MAX_NAMED_ROWS => Ok(self.tab.change.after.row_names(&rows)),
            _ => Err(EngineError::Needs("Select at most 500 rows at a time.")),
        }
    }

    /// The row's number in the new table, or in the old one if it is removed.
    fn number(&self, row: RowId) -> u32 {
        let change = &self.tab.change;
        let side = usize::from(change.after.rows.holds(row));
        let rows = [&change.before.rows, &change.after.rows][side];
        match self.positions[side].get_or_init(|| (!rows.is_sorted()).then(|| rows.positions())) {
            Some(positions) => positions
                .get(row as usize)
                .map_or(0, |position| position + 1),
            None => rows.partition_point(|other| *other <= row) as u32,
        }
    }

    /// For a table of a workbook, where its cells are in their sheet.
    fn addresses(&self) -> Option<&Addresses> {
        let table = &self.tab.change.after;
        let find = || table.place().map(|_| Addresses::of(table));
        self.addresses.get_or_init(find).as_ref()
    }

    fn shows_changes(&self) -> bool {
        self.reviewing && !self.tab.change.before.columns.is_empty()
    }

    /// In characters, judged by the first rows and the last.
    fn width(&self, column: &Column, old: Option<&Column>) -> u32 {
        let formatter = Formatter::new(column);
        let old_formatter = Formatter::new(old.unwrap_or(column));
        let length = |text: &str| {
            text.chars()
                .take(60)
                .map(|c| if c > '\u{2e7f}' { 2 } else { 1 })
                .sum::<u32>()
        };
        let needed = |line: &Line| {
            let new = column.cells.get(line.row);
            let new_length = length(&formatter.show(new));
            match old
                .map(|old| old.cells.get(line.row))
                .filter(|old| old.text != new.text)
            {
                // A change is partly in bold, and has an arrow.
                Some(old) => (new_length + length(&old_formatter.show(old))) * 9 / 8 + 4,
                None => new_length,
            }
        };
        // A workbook's column has its letter beside its type.
        let least = if self.addresses().is_some() { 10 } else { 0 };
        let lines = &self.listing.lines;
        let sampled = if self.listing.columns.len() > 200 {
            5
        } else {
            60
        };
        lines
            .iter()
            .take(sampled)
            .chain(lines.last())
            .map(needed)
            .fold((length(&column.name) + 4).max(least), u32::max)
    }

    fn grid_column(&self, place: &ColumnChange) -> Option<GridColumn> {
        let (old, new) = self.tab.change.sides(place);
        let column = new.or(old)?;
        Some(GridColumn {
            id: column.id,
            name: column.name.clone(),
            old_name: old
                .map(|old| old.name.clone())
                .filter(|name| *name != column.name),
            fate: match (old, new) {
                _ if !self.shows_changes() => Fate::Same,
                (None, _) => Fate::Added,
                (_, None) => Fate::Removed,
                _ if place.changed > 0 => Fate::Changed,
                _ => Fate::Same,
            },
            reading: column.reading.choice(),
            kind: column.reading.type_name().to_owned(),
            open_readings: column
                .alternative
                .iter()
                .flat_map(|other| {
                    [
                        column.reading.choice_against(other),
                        other.choice_against(&column.reading),
                    ]
                })
                .collect(),
            letters: self
                .addresses()
                .and_then(|own| own.column(column.id))
                .map(origin::column_letters),
            out_of_date: column.check_results().is_err(),
            width: self.width(column, old),
        })
    }

    pub fn grid(&self) -> Grid {
        let places = &self.tab.change.columns;
        let columns = self.columns.get_or_init(|| {
            places
                .iter()
                .filter_map(|place| self.grid_column(place))
                .collect()
        });
        Grid {
            version: self.version,
            listing: self.listing.id,
            arrangement: self.arrangement,
            id: self.tab.id,
            table: self.tab.name.clone(),
            lines: self.line_count(),
            rows: self.tab.change.after.rows.len() as u32,
            columns: columns.clone(),
            reviewing: self.shows_changes(),
            editable: self.tab.editable,
            has_roles: self.tab.change.after.row_roles().next().is_some(),
            changes_only: self.options.changes_only,
            has_drifted: self.has_drifted,
            focus: self.options.focus.as_ref().map(|focus| focus.words.clone()),
            sort: self.options.sort,
            filter: self.options.filter.clone(),
        }
    }
}
