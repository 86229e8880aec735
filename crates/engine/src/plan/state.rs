//! The tables at one point of a plan, and recalculating the workbooks that they belong to.

use super::{Identities, Record};
use crate::Host;
use crate::calculator::{self, Fresh, copy_of, have_formulas};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use steps::StepContext;
use table::text::unused_name;
use table::{ColumnId, Table, TableId};

#[derive(Clone)]
pub struct State {
    pub context: StepContext,
    /// By the plan's name for each table.
    pub(super) identities: BTreeMap<String, Rc<Identities>>,
    /// Other tables of the same workbooks, which no step names and no script can see.
    pub(super) siblings: BTreeMap<TableId, Table>,
    /// The latest recalculation of each workbook, by its copy.
    pub(super) fresh: BTreeMap<u64, Rc<Fresh>>,
    /// The columns that steps of this plan have given live formulas.
    pub(super) live: Vec<LiveColumn>,
}

#[derive(Clone)]
pub(super) struct LiveColumn {
    pub table: TableId,
    pub column: ColumnId,
    pub reads: Vec<ColumnId>,
}

impl State {
    pub(super) fn starting(record: &Record, stored: &BTreeMap<TableId, Table>) -> State {
        let mut tables = BTreeMap::new();
        let mut identities = BTreeMap::new();
        for (name, id) in &record.tables {
            let Some(mut table) = stored.get(id).cloned() else {
                continue;
            };
            for alias in record.aliases.iter().filter(|alias| alias.table == *id) {
                // Another column may have that name by now, and must make way.
                let spare_name = unused_name(&alias.known_as, |name| table.find(name).is_some());
                for column in &mut table.columns {
                    if column.id == alias.column {
                        column.name = alias.known_as.clone();
                    } else if column.name == alias.known_as {
                        column.name = spare_name.clone();
                    }
                }
            }
            identities.insert(name.clone(), Rc::new(Identities::of_stored(*id, &table)));
            tables.insert(name.clone(), table);
        }
        let copies: BTreeSet<u64> = tables.values().filter_map(copy_of).collect();
        let mut siblings = stored.clone();
        siblings.retain(|id, table| {
            let is_named = record.tables.values().any(|named| named == id);
            !is_named && copy_of(table).is_some_and(|copy| copies.contains(&copy))
        });
        let table = tables.remove(&record.table).unwrap_or_default();
        State {
            context: StepContext::new(record.table.clone(), table, tables, record.fixed.clone()),
            identities,
            siblings,
            fresh: BTreeMap::new(),
            live: Vec::new(),
        }
    }

    pub fn identities_of(&self, name: &str) -> Rc<Identities> {
        let unknown = || Rc::new(Identities::of_stored(TableId::default(), &Table::default()));
        self.identities.get(name).cloned().unwrap_or_else(unknown)
    }

    /// Those of the table that the plan is working on.
    pub fn identities(&self) -> Rc<Identities> {
        self.identities_of(&self.context.name)
    }

    pub(super) fn copies(&self) -> BTreeSet<u64> {
        let tables = self.context.tables();
        tables.filter_map(|(_, table)| copy_of(table)).collect()
    }

    /// The tables of one workbook, with their ids.
    pub fn family(&self, copy: u64) -> (Vec<TableId>, Vec<Table>) {
        let id_of = |name: &str| self.identities_of(name).scope.table;
        let named = self
            .context
            .tables()
            .map(|(name, table)| (id_of(name), table));
        let siblings = self.siblings.iter().map(|(id, table)| (*id, table));
        let own = named
            .chain(siblings)
            .filter(|(_, table)| copy_of(table) == Some(copy));
        let mut family: Vec<_> = own.map(|(id, table)| (id, table.clone())).collect();
        family.sort_by_key(|(id, _)| *id);
        calculator::put_in_order(&mut family);
        family.into_iter().unzip()
    }

    fn table_mut(&mut self, id: TableId) -> Option<&mut Table> {
        let mut identities = self.identities.iter();
        match identities.find(|(_, own)| own.scope.table == id) {
            Some((name, _)) if *name == self.context.name => Some(&mut self.context.table),
            Some((name, _)) => self.context.others.get_mut(name),
            None => self.siblings.get_mut(&id),
        }
    }

    pub(super) async fn recalculate(&mut self, copy: u64, today: &str, host: &impl Host) {
        let (ids, tables) = self.family(copy);
        if !have_formulas(&tables) {
            return;
        }
        let fresh = calculator::recalculate(host, &tables, today).await;
        for (id, table) in ids.into_iter().zip(fresh.applied_to(&tables)) {
            if let Some(own) = self.table_mut(id) {
                *own = table;
            }
        }
        self.fresh.insert(copy, fresh);
    }
}
