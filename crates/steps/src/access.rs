//! What each step reads and writes. "Out of date", and which row an edit belongs to, follow from
//! this.
//!
//! The match has no catch-all, so a new step does not compile until it is declared.

use crate::{Condition, JoinKind, Pair, Step, Summary, TableName, formula};
use std::collections::BTreeSet;
use std::ops::Deref;
use table::{ColumnId, Table};

/// Columns, by the names that the step gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Columns {
    /// Every column, or ones that cannot be told before it runs.
    All,
    Named(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Writes {
    /// The cells or names of columns, new ones included. The rows stay as they are.
    Columns(Columns),
    /// Which rows and columns there are, or their order, and no cell.
    Selection,
    /// Rows are added or removed, and any cell may change.
    Rows,
    /// A table of other rows. Its first `key_columns` tell one of them from another.
    Summary {
        key_columns: usize,
    },
    /// A table of other rows, with no key.
    Reshaped,
    File,
    /// A copy, in which the plan goes on.
    Copy,
    /// Nothing, but the plan goes on in another table.
    Turn,
}

#[derive(Clone, Debug)]
pub struct Access<'a> {
    /// Of the table that the step works on.
    pub reads: Columns,
    pub others: Vec<(&'a TableName, Columns)>,
    pub writes: Writes,
}

impl Columns {
    const NONE: Columns = Columns::Named(Vec::new());

    fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Columns {
        Columns::Named(
            names
                .into_iter()
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    fn and(self, more: Columns) -> Columns {
        match (self, more) {
            (Columns::Named(names), Columns::Named(more)) => Columns::Named([names, more].concat()),
            _ => Columns::All,
        }
    }

    pub fn names(&self) -> &[String] {
        match self {
            Columns::All => &[],
            Columns::Named(names) => names,
        }
    }

    /// The columns that these are in a table. A name that it lacks is passed over.
    pub fn ids_in(&self, table: &Table) -> BTreeSet<ColumnId> {
        match self {
            Columns::All => table.columns.iter().map(|column| column.id).collect(),
            Columns::Named(names) => {
                let indexes = names.iter().filter_map(|name| table.find(name));
                indexes.map(|index| table.columns[index].id).collect()
            }
        }
    }
}

fn one(name: &str) -> Columns {
    Columns::of([name])
}

fn each(names: &[impl Deref<Target = str>]) -> Columns {
    Columns::of(names.iter().map(Deref::deref))
}

fn each_or_all(names: &[impl Deref<Target = str>]) -> Columns {
    if names.is_empty() {
        Columns::All
    } else {
        each(names)
    }
}

fn in_conditions(conditions: &[Condition]) -> Columns {
    Columns::of(conditions.iter().map(|condition| &*condition.column))
}

fn in_figures(figures: &[Summary]) -> Columns {
    let read = |figure: &Summary| one(&figure.column).and(in_conditions(&figure.conditions));
    figures.iter().map(read).fold(Columns::NONE, Columns::and)
}

fn in_formula(text: &str) -> Columns {
    Columns::Named(formula::columns_named(text))
}

fn in_script(code: &str) -> Columns {
    scripts::scan::columns_read(code).map_or(Columns::All, Columns::Named)
}

fn own_side(pairs: &[Pair]) -> Columns {
    Columns::of(pairs.iter().map(|pair| &*pair.column))
}

fn other_side(pairs: &[Pair]) -> Columns {
    Columns::of(pairs.iter().map(Pair::other))
}

impl<'a> Access<'a> {
    fn new(reads: Columns, writes: Writes) -> Self {
        Access {
            reads,
            others: Vec::new(),
            writes,
        }
    }

    fn fills(reads: Columns, filled: Columns) -> Self {
        Access::new(reads, Writes::Columns(filled))
    }

    fn rewrites(columns: Columns) -> Self {
        Access::fills(columns.clone(), columns)
    }

    fn with(mut self, table: &'a TableName, columns: Columns) -> Self {
        self.others.push((table, columns));
        self
    }
}

impl Step {
    pub fn access(&self) -> Access<'_> {
        use Step::*;
        match self {
            Rename { column, to } => Access::fills(one(column), one(column).and(one(to))),
            RemoveColumns { columns } | KeepColumns { columns } => {
                Access::new(each(columns), Writes::Selection)
            }
            Reorder { columns, after } => {
                Access::new(each(columns).and(one(after)), Writes::Selection)
            }
            Split { column, into, .. } => Access::fills(one(column), each(into)),
            Merge { columns, name, .. } => Access::fills(each(columns), one(name)),
            ExtractLike { column, name, .. }
            | Extract { column, name, .. }
            | Period { column, name, .. } => Access::fills(one(column), one(name)),
            Trim { columns, .. } | Replace { columns, .. } => {
                Access::rewrites(each_or_all(columns))
            }
            Map { column, .. } | Unify { column } | ReadAs { column, .. } => {
                Access::rewrites(one(column))
            }
            ChangeCase { columns, .. }
            | Fill { columns, .. }
            | FillDown { columns }
            | FormatNumbers { columns, .. }
            | FormatDates { columns, .. }
            | Round { columns, .. }
            | KeepValues { columns } => Access::rewrites(each_or_all(columns)),
            Calculate {
                column, formula, ..
            } => Access::fills(in_formula(formula), one(column)),
            RunningTotal {
                column, by, name, ..
            } => Access::fills(one(column).and(each(by)), one(name)),
            GroupTotal { by, values, .. } => {
                let titles = Columns::Named(values.iter().map(Summary::title).collect());
                Access::fills(each(by).and(in_figures(values)), titles)
            }
            KeepRows {
                conditions,
                formula,
                ..
            }
            | RemoveRows {
                conditions,
                formula,
                ..
            } => Access::new(
                in_conditions(conditions).and(in_formula(formula)),
                Writes::Selection,
            ),
            Sort { by, .. } => Access::new(
                Columns::of(by.iter().map(|key| &*key.column)),
                Writes::Selection,
            ),
            Recalculate {} => Access::rewrites(Columns::All),
            SetRole { .. } | KeepData {} => Access::new(Columns::All, Writes::Selection),
            AcceptDifference { .. } => Access::new(Columns::NONE, Writes::Selection),
            Top { by, .. } => Access::new(each(by), Writes::Selection),
            Dedupe { columns, flag, .. } if flag.is_empty() => {
                Access::new(each_or_all(columns), Writes::Selection)
            }
            Dedupe { columns, flag, .. } => Access::fills(each_or_all(columns), one(flag)),
            // A column whose name is taken gets another, so which ones are written is known only
            // afterwards.
            Lookup {
                table, on, take, ..
            } => Access::fills(own_side(on), Columns::All)
                .with(table, other_side(on).and(each(take))),
            Join {
                table,
                on,
                keep: JoinKind::Unmatched,
                ..
            } => Access::new(own_side(on), Writes::Selection).with(table, other_side(on)),
            Join { table, .. }
            | Append { table, .. }
            | Update { table, .. }
            | Reconcile { table, .. } => {
                Access::new(Columns::All, Writes::Rows).with(table, Columns::All)
            }
            Group { by, values, .. } => Access::new(
                each(by).and(in_figures(values)),
                Writes::Summary {
                    key_columns: by.len(),
                },
            ),
            Pivot {
                by, across, column, ..
            } => Access::new(
                each(by).and(one(across)).and(one(column)),
                Writes::Summary {
                    key_columns: by.len(),
                },
            ),
            Unpivot { .. } => Access::new(Columns::All, Writes::Reshaped),
            Chart { x, y, .. } => Access::new(one(x).and(each_or_all(y)), Writes::File),
            NewTable { .. } => Access::new(Columns::NONE, Writes::Copy),
            UseTable { table } => {
                Access::new(Columns::NONE, Writes::Turn).with(table, Columns::NONE)
            }
            Compute { column, js } => Access::fills(in_script(js), one(column)),
            Filter { js } => Access::new(in_script(js), Writes::Selection),
            Script { tables, .. } => {
                let own = Access::new(Columns::All, Writes::Rows);
                tables
                    .iter()
                    .fold(own, |access, table| access.with(table, Columns::All))
            }
        }
    }

    /// The tables that the step names, besides the one that it works on.
    pub fn other_tables(&self) -> Vec<&TableName> {
        self.access()
            .others
            .into_iter()
            .map(|(table, _)| table)
            .collect()
    }

    /// Every column that the step asks for by name, in any table.
    pub fn columns_named(&self) -> Vec<String> {
        let access = self.access();
        let mut names = access.reads.names().to_vec();
        for (_, columns) in &access.others {
            names.extend_from_slice(columns.names());
        }
        // These read whole rows, and name some of the columns besides.
        let more = match self {
            Step::Join { on, .. } => own_side(on).and(other_side(on)),
            Step::Update {
                on, columns: pairs, ..
            }
            | Step::Reconcile {
                on, compare: pairs, ..
            } => own_side(on)
                .and(other_side(on))
                .and(own_side(pairs))
                .and(other_side(pairs)),
            Step::Unpivot { columns, .. } => each(columns),
            Step::Chart { x, .. } => one(x),
            _ => Columns::NONE,
        };
        names.extend_from_slice(more.names());
        names
    }
}
