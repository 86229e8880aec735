//! Joins two lines of change to one table, by id. Where they clash, one side is taken and the clash
//! is reported.

mod align;
mod likeness;

use crate::EngineError;
use formats::sheets::{same_entries, same_entry};
use ledger::NextIds;
use protocol::{ClashId, Side};
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use table::change::Change;
use table::text::unused_name;
use table::{Cell, Column, ColumnId, RowId, Rows, Table};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clash {
    /// Both changed it, to different things.
    Cell(RowId, ColumnId),
    Heading(ColumnId),
    /// One side removed it, and the other changed it.
    Row {
        row: RowId,
        removed_by: Side,
    },
    Column {
        column: ColumnId,
        removed_by: Side,
    },
}

impl Clash {
    pub fn id(self) -> ClashId {
        match self {
            Clash::Cell(row, column) => ClashId {
                row: Some(row),
                column: Some(column),
            },
            Clash::Row { row, .. } => ClashId {
                row: Some(row),
                column: None,
            },
            Clash::Heading(column) | Clash::Column { column, .. } => ClashId {
                row: None,
                column: Some(column),
            },
        }
    }

    /// Until the user says otherwise, nothing that either side worked on is removed.
    fn usual_side(self) -> Side {
        match self {
            Clash::Row {
                removed_by: Side::Theirs,
                ..
            }
            | Clash::Column {
                removed_by: Side::Theirs,
                ..
            } => Side::Mine,
            _ => Side::Theirs,
        }
    }
}

/// Three versions of a table under the same ids.
pub struct Versions {
    pub base: Table,
    pub mine: Table,
    pub theirs: Table,
}

pub struct Merged {
    pub table: Table,
    /// Each with the side that was taken.
    pub clashes: Vec<(Clash, Side)>,
}

impl Versions {
    /// `seen` is a Google Sheet as it was last seen, and `fresh` is the sheet now.
    pub fn of_sheet(seen: &Table, mine: &Table, fresh: &Table) -> Result<Versions, EngineError> {
        if seen.generation != mine.generation {
            return Err(EngineError::Needs(
                "A summary has replaced this table. Undo that, or import the sheet again.",
            ));
        }
        // After a write whose reply was lost, the sheet may hold all of our changes already.
        let mut base = if same_entries(mine, fresh) {
            mine
        } else {
            seen
        }
        .clone();
        NextIds::of(mine).reserve_in(&mut base);
        let theirs = align::under_ids_of(&base, fresh);
        Ok(Versions {
            base,
            mine: mine.clone(),
            theirs,
        })
    }

    fn side(&self, side: Side) -> &Table {
        match side {
            Side::Mine => &self.mine,
            Side::Theirs => &self.theirs,
        }
    }

    /// Whether this side has put something else in a cell that it holds.
    pub fn has_changed(&self, side: Side, row: RowId, column: ColumnId) -> bool {
        let table = self.side(side);
        let Some(new) = table.column_by_id(column).filter(|_| table.rows.holds(row)) else {
            return false;
        };
        match self
            .base
            .column_by_id(column)
            .filter(|_| self.base.rows.holds(row))
        {
            Some(old) => !same_entry((old, row), (new, row)),
            None => !new.cells.get(row).is_blank() && !new.cells.get(row).tag.is_formula(),
        }
    }

    pub fn has_changed_row(&self, side: Side, row: RowId) -> bool {
        self.side(side)
            .columns
            .iter()
            .any(|column| self.has_changed(side, row, column.id))
    }

    fn has_changed_column(&self, side: Side, column: ColumnId) -> bool {
        self.side(side)
            .rows
            .iter()
            .any(|row| self.has_changed(side, *row, column))
    }

    pub fn merge(&self, choices: &HashMap<ClashId, Side>) -> Merged {
        let mut merger = Merger {
            versions: self,
            choices,
            clashes: Vec::new(),
        };
        let own = Change::between(&self.base, &self.mine);
        let rows = Arc::new(merger.rows(own.rows_reordered));
        let mut table = Table {
            rows,
            columns: Vec::new(),
            ..self.theirs.clone()
        };
        NextIds::of(&self.mine).reserve_in(&mut table);
        for id in merger.column_ids(own.columns_reordered) {
            let Some(mut column) = merger.column(id, &table.rows) else {
                continue;
            };
            let name = unused_name(&column.name, |name| {
                table.columns.iter().any(|other| other.name == name)
            });
            if name != column.name {
                column.rename(&name);
            }
            table.columns.push(column);
        }
        origin::HasOrigin::outdate_unless_recalculated(&mut table, &self.theirs);
        Merged {
            table,
            clashes: merger.clashes,
        }
    }

    /// Rows that we added and that they have gained too, as a sheet has after a write whose reply
    /// was lost.
    fn added_twice(&self) -> HashSet<RowId> {
        let pairs = self
            .mine
            .columns
            .iter()
            .filter_map(|mine| Some([mine, self.theirs.column_by_id(mine.id)?]));
        let entered: Vec<_> = pairs
            .filter(|[_, theirs]| theirs.formulas.is_none())
            .collect();
        let [mine, theirs] = [&self.mine, &self.theirs].map(|table| {
            let mut added = table.clone();
            added.keep_rows(|row| !self.base.rows.holds(row));
            added
        });
        let steps::Keys { codes, count } = steps::Keys::new([&mine, &theirs], &entered, false);
        let mut waiting = vec![0u32; count + 1];
        for row in theirs.rows.iter() {
            waiting[codes[1][*row as usize] as usize] += 1;
        }
        let mut twice = HashSet::new();
        for row in mine.rows.iter().filter(|_| !entered.is_empty()) {
            let waiting = &mut waiting[codes[0][*row as usize] as usize];
            if *waiting > 0 {
                *waiting -= 1;
                twice.insert(*row);
            }
        }
        twice
    }
}

struct Merger<'a> {
    versions: &'a Versions,
    choices: &'a HashMap<ClashId, Side>,
    clashes: Vec<(Clash, Side)>,
}

/// Each side as the one that removed something, with the side that still has it.
const REMOVALS: [(Side, Side); 2] = [(Side::Mine, Side::Theirs), (Side::Theirs, Side::Mine)];

impl Merger<'_> {
    fn decide(&mut self, clash: Clash) -> Side {
        let side = self
            .choices
            .get(&clash.id())
            .copied()
            .unwrap_or(clash.usual_side());
        self.clashes.push((clash, side));
        side
    }

    fn rows(&mut self, we_reordered: bool) -> Rows {
        let versions = self.versions;
        let mut removed = versions.added_twice();
        for row in versions.base.rows.iter().copied() {
            for (removed_by, keeper) in REMOVALS {
                if versions.side(removed_by).rows.holds(row) {
                    continue;
                }
                if !versions.has_changed_row(keeper, row)
                    || self.decide(Clash::Row { row, removed_by }) == removed_by
                {
                    removed.insert(row);
                }
            }
        }
        let order = merged_order(&versions.mine.rows, &versions.theirs.rows, we_reordered);
        order
            .into_iter()
            .filter(|row| !removed.contains(row))
            .collect()
    }

    fn column_ids(&mut self, we_reordered: bool) -> Vec<ColumnId> {
        let versions = self.versions;
        let ids = |table: &Table| {
            table
                .columns
                .iter()
                .map(|column| column.id)
                .collect::<Vec<_>>()
        };
        let mut order = merged_order(&ids(&versions.mine), &ids(&versions.theirs), we_reordered);
        for column in ids(&versions.base) {
            for (removed_by, keeper) in REMOVALS {
                if versions.side(removed_by).column_by_id(column).is_some() {
                    continue;
                }
                let is_contested = versions.has_changed_column(keeper, column);
                if !is_contested || self.decide(Clash::Column { column, removed_by }) == removed_by
                {
                    order.retain(|id| *id != column);
                }
            }
        }
        order
    }

    fn column(&mut self, id: ColumnId, rows: &Rows) -> Option<Column> {
        let Versions { base, mine, theirs } = self.versions;
        match [base, mine, theirs].map(|table| table.column_by_id(id)) {
            [Some(was), Some(my), Some(their)] => Some(self.merged_column([was, my, their], rows)),
            // The same new column on both sides is one column.
            [None, Some(my), None] => {
                let is_twin = |their: &Column| {
                    their.name == my.name
                        && rows.iter().all(|row| same_entry((my, *row), (their, *row)))
                };
                (!theirs.columns.iter().any(is_twin)).then(|| only_from(mine, my, None, rows))
            }
            [was, Some(my), _] => Some(only_from(mine, my, was, rows)),
            [was, None, their] => Some(only_from(theirs, their?, was, rows)),
        }
    }

    fn merged_column(&mut self, [was, my, their]: [&Column; 3], rows: &Rows) -> Column {
        let versions = self.versions;
        let mut column = Column {
            formulas: their.formulas.clone(),
            ..my.clone()
        };
        if their.header != was.header {
            let both_renamed = my.header != was.header && my.header != their.header;
            if !both_renamed || self.decide(Clash::Heading(my.id)) == Side::Theirs {
                column.name = their.name.clone();
                column.header = their.header.clone();
            }
        }
        // The sheet may no longer hold the cell that showed how its text is read.
        let sheet_way = if their.alternative.is_some() {
            was
        } else {
            their
        };
        let conventions = my.convention().zip(sheet_way.convention());
        let is_restyled =
            my.reading != was.reading || conventions.is_some_and(|(mine, theirs)| mine != theirs);
        let Ok(cells) = my.cells.rewrite_rows(rows, |row, cell, text| {
            let we_changed = versions.has_changed(Side::Mine, row, my.id);
            let they_changed = versions.has_changed(Side::Theirs, row, my.id);
            let takes_theirs = match (we_changed, they_changed) {
                _ if !versions.theirs.rows.holds(row) => false,
                _ if !versions.mine.rows.holds(row) => true,
                (true, true) if !same_entry((my, row), (their, row)) => {
                    self.decide(Clash::Cell(row, my.id)) == Side::Theirs
                }
                (_, true) => true,
                (true, false) => false,
                (false, false) => cell.tag.is_formula(),
            };
            let theirs = their.cells.get(row);
            if takes_theirs && is_restyled && !theirs.tag.is_typed() && !theirs.tag.is_formula() {
                return Ok(Some(steps::carry(sheet_way, theirs, my, cell, text)));
            }
            text.push_str(theirs.text);
            Ok::<_, Infallible>(
                takes_theirs.then(|| their.carry_tag(theirs.tag, &mut column.formats)),
            )
        });
        column.cells = cells;
        column.review_reading(rows);
        column
    }
}

/// A column that just one side has. In a row that the side lacks, it holds what it did before
/// either changed.
fn only_from(side: &Table, column: &Column, was: Option<&Column>, rows: &Rows) -> Column {
    let lacking: Rows = rows
        .iter()
        .copied()
        .filter(|row| !side.rows.holds(*row))
        .collect();
    let mut column = column.clone();
    let Ok(cells) = column.cells.rewrite_rows(&lacking, |row, _, text| {
        let Some(was) = was else {
            return Ok::<_, Infallible>(Some(Cell::BLANK.tag));
        };
        let cell = was.cells.get(row);
        text.push_str(cell.text);
        Ok(Some(was.carry_tag(cell.tag, &mut column.formats)))
    });
    Column { cells, ..column }
}

/// The ids of both sides. Their order leads unless we reordered, and the other side's follow what
/// they followed there.
fn merged_order(mine: &[u32], theirs: &[u32], we_reordered: bool) -> Vec<u32> {
    let (leading, other) = if we_reordered {
        (mine, theirs)
    } else {
        (theirs, mine)
    };
    let in_leading: HashSet<u32> = leading.iter().copied().collect();
    let mut followers = HashMap::<Option<u32>, Vec<u32>>::new();
    let mut anchor = None;
    for id in other {
        if in_leading.contains(id) {
            anchor = Some(*id);
        } else {
            followers.entry(anchor).or_default().push(*id);
        }
    }
    let mut order = followers.remove(&None).unwrap_or_default();
    for id in leading {
        order.push(*id);
        order.extend(followers.remove(&Some(*id)).unwrap_or_default());
    }
    order
}
