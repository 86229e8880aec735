//! What went into each table and file that a plan wrote, from what its steps declare.

use super::PlanRun;
use super::state::State;
use std::collections::{BTreeMap, BTreeSet};
use steps::{Columns, Writes};
use table::change::Change;
use table::{ColumnId, Table, TableId};

/// Some columns of a table, as they stood when they were read.
#[derive(Clone)]
pub struct Used {
    pub id: TableId,
    pub table: Table,
    pub columns: BTreeSet<ColumnId>,
    /// The reader's columns that they filled. With none, they shaped the whole of it.
    pub fills: Vec<ColumnId>,
}

#[derive(Default)]
pub struct Sources {
    /// For each new table, the one that it was copied from.
    pub originals: BTreeMap<TableId, Used>,
    /// For each table, the others that its steps read.
    pub others: BTreeMap<TableId, Vec<Used>>,
    pub files: BTreeMap<String, Used>,
}

fn used(state: &State, name: &str, columns: &Columns) -> Option<Used> {
    let (name, table) = state.context.find(name).ok()?;
    let id = state.identities_of(name).scope.table;
    Some(Used {
        id,
        table: table.clone(),
        columns: columns.ids_in(table),
        fills: Vec::new(),
    })
}

fn filled_columns(change: &Change) -> Vec<ColumnId> {
    if change.rows_added + change.rows_removed > 0 {
        return Vec::new();
    }
    let filled = change
        .columns
        .iter()
        .filter(|column| column.before.is_none() || column.changed > 0);
    filled.map(|column| column.id).collect()
}

impl Sources {
    /// Until a summary replaces its rows, reading a copy is reading its original.
    fn read_through(&mut self, copy: TableId, table: &Table, columns: &Columns) {
        if let Some(original) = self
            .originals
            .get_mut(&copy)
            .filter(|used| used.table.generation == table.generation)
        {
            let is_original = |id: &ColumnId| original.table.column_by_id(*id).is_some();
            let read: Vec<ColumnId> = columns
                .ids_in(table)
                .into_iter()
                .filter(is_original)
                .collect();
            original.columns.extend(read);
        }
    }
}

impl PlanRun {
    pub fn sources(&self) -> Sources {
        let mut sources = Sources::default();
        for stage in self.stages().iter().filter(|stage| !stage.entry.skipped) {
            let Some(step) = stage.entry.step() else {
                continue;
            };
            let access = step.access();
            let input = &stage.input;
            let id = input.identities().scope.table;
            sources.read_through(id, &input.context.table, &access.reads);
            let own = used(input, &input.context.name, &access.reads);
            match access.writes {
                Writes::Turn => {}
                Writes::Copy => sources
                    .originals
                    .extend(own.map(|own| (stage.output.identities().scope.table, own))),
                Writes::File => {
                    let files = stage.output.context.files.iter();
                    let drawn =
                        files.filter(|(path, text)| input.context.files.get(*path) != Some(text));
                    sources
                        .files
                        .extend(drawn.filter_map(|(path, _)| Some((path.clone(), own.clone()?))));
                }
                _ => {
                    let others = access
                        .others
                        .iter()
                        .filter_map(|(name, columns)| used(input, name, columns));
                    for other in others.filter(|other| other.id != id) {
                        let fills = stage
                            .offer()
                            .map(|(change, _)| filled_columns(change))
                            .unwrap_or_default();
                        sources
                            .others
                            .entry(id)
                            .or_default()
                            .push(Used { fills, ..other });
                    }
                }
            }
        }
        // Whatever a copy still holds came from its original, read or not.
        let last = self.latest();
        for (name, table) in last.context.tables() {
            sources.read_through(last.identities_of(name).scope.table, table, &Columns::All);
        }
        sources
    }
}
