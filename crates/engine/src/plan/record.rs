//! All that is needed to make a change again. A commit stores it.

use super::{ColumnRef, RowRef, Scope};
use protocol::EntryId;
use std::collections::BTreeMap;
use std::rc::Rc;
use steps::{Fixed, Step};
use table::groups::ChangeKind;
use table::text::match_key;
use table::{ColumnId, Convention, RowId, Table, TableId};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The table that the plan starts on.
    pub table: String,
    /// Which stored table each name in the plan stands for.
    pub tables: BTreeMap<String, TableId>,
    pub fixed: Fixed,
    pub entries: Vec<Entry>,
    pub marks: Vec<Rc<Mark>>,
    pub aliases: Vec<Alias>,
}

/// A column that the plan knows by another name.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub table: TableId,
    pub column: ColumnId,
    pub known_as: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: EntryId,
    pub action: Action,
    pub skipped: bool,
    pub unticked: Vec<Unticked>,
}

/// A group of the entry's changes that is not to be made.
#[derive(Clone, Debug, PartialEq)]
pub struct Unticked {
    pub kind: ChangeKind,
    pub column: Option<ColumnRef>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Step(Step),
    Edits(HandEdits),
}

#[derive(Clone, Debug, PartialEq)]
pub struct HandEdits {
    /// `None` in a version 1 record, which did not say.
    pub scope: Option<Scope>,
    /// The marks that were there first. What is typed into a left-out cell stands.
    pub overrides: Vec<EntryId>,
    pub edits: Vec<Rc<Edit>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    /// The block of texts is repeated to fill the rows and columns.
    Set {
        rows: Vec<RowRef>,
        columns: Vec<ColumnRef>,
        texts: Vec<Vec<String>>,
        /// For each column, how its texts were read when they were typed.
        typed_as: Vec<Option<Convention>>,
    },
    Formula {
        row: RowRef,
        column: ColumnRef,
        /// In the form of `FormulaTexts`, which names rows and added columns by id.
        formula: String,
        /// The ids that its row and the added columns had when it was typed.
        written_for: RowId,
        added: Vec<AddedColumn>,
    },
    /// Before a row, or at the end.
    Insert {
        id: EntryId,
        before: Option<RowRef>,
        count: u32,
    },
    Delete {
        rows: Vec<RowRef>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AddedColumn {
    pub id: ColumnId,
    pub column: ColumnRef,
}

/// Cells that the plan leaves as they were. With no rows it is whole columns, and with no columns
/// whole rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub id: EntryId,
    pub scope: Option<Scope>,
    pub rows: Vec<RowRef>,
    pub columns: Vec<ColumnRef>,
}

impl Entry {
    pub fn new(id: EntryId, action: Action) -> Entry {
        Entry {
            id,
            action,
            skipped: false,
            unticked: Vec::new(),
        }
    }

    pub fn step(&self) -> Option<&Step> {
        match &self.action {
            Action::Step(step) => Some(step),
            Action::Edits(_) => None,
        }
    }

    pub fn words(&self) -> String {
        self.step()
            .map_or_else(|| "Edits made by hand".to_owned(), Step::to_string)
    }
}

impl Record {
    pub fn new(table: TableId, name: String, fixed: Fixed) -> Record {
        Record {
            tables: BTreeMap::from([(name.clone(), table)]),
            table: name,
            fixed,
            entries: Vec::new(),
            marks: Vec::new(),
            aliases: Vec::new(),
        }
    }

    pub fn start(&self) -> TableId {
        self.tables.get(&self.table).copied().unwrap_or_default()
    }

    pub fn position(&self, id: EntryId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.id == id)
    }

    pub fn insert_steps(&mut self, place: usize, steps: Vec<Step>, new_id: impl Fn() -> u64) {
        let entries = steps
            .into_iter()
            .map(|step| Entry::new(EntryId(new_id()), Action::Step(step)));
        self.entries.splice(place..place, entries);
    }

    /// If the step fills one column and now calls it something else, edits and marks follow it.
    pub fn replace_step(&mut self, index: usize, step: Step) {
        let by = self.entries[index].id;
        let only_column = |step: &Step| match step.access().writes {
            steps::Writes::Columns(filled) => match filled.names() {
                [name] => Some(ColumnRef::Made {
                    by,
                    name: name.clone(),
                }),
                _ => None,
            },
            _ => None,
        };
        if let Some((from, to)) = self.entries[index]
            .step()
            .and_then(only_column)
            .zip(only_column(&step))
        {
            self.redirect_column(&from, &to);
        }
        self.entries[index] = Entry::new(by, Action::Step(step));
    }

    fn redirect_column(&mut self, from: &ColumnRef, to: &ColumnRef) {
        let redirect = |column: &mut ColumnRef| {
            if column == from {
                *column = to.clone();
            }
        };
        for mark in &mut self.marks {
            Rc::make_mut(mark).columns.iter_mut().for_each(redirect);
        }
        for entry in &mut self.entries {
            let Action::Edits(own) = &mut entry.action else {
                continue;
            };
            for edit in &mut own.edits {
                match Rc::make_mut(edit) {
                    Edit::Set { columns, .. } => columns.iter_mut().for_each(redirect),
                    Edit::Formula { column, added, .. } => {
                        redirect(column);
                        added.iter_mut().for_each(|own| redirect(&mut own.column));
                    }
                    Edit::Insert { .. } | Edit::Delete { .. } => {}
                }
            }
        }
    }

    pub fn steps(&self) -> Vec<Step> {
        self.entries
            .iter()
            .filter(|entry| !entry.skipped)
            .filter_map(Entry::step)
            .cloned()
            .collect()
    }

    /// Whether anything was typed or left out.
    pub fn has_handwork(&self) -> bool {
        !self.marks.is_empty()
            || self
                .entries
                .iter()
                .any(|entry| entry.step().is_none() || !entry.unticked.is_empty())
    }

    /// The other tables that the steps name and do not make themselves.
    pub fn other_tables(&self) -> Vec<String> {
        let steps: Vec<&Step> = self.entries.iter().filter_map(Entry::step).collect();
        other_tables(&self.table, &steps)
    }

    /// Whether a step asks for a column of this name.
    pub fn names_column(&self, name: &str) -> bool {
        let steps = self.entries.iter().filter_map(Entry::step);
        steps
            .flat_map(Step::columns_named)
            .any(|named| match_key(&named) == match_key(name))
    }

    pub fn rename_table(&mut self, from: &str, to: &str) {
        for entry in &mut self.entries {
            if let Action::Step(step) = &mut entry.action {
                step.rename_table(from, to);
            }
        }
        if let Some(id) = self.tables.remove(from) {
            self.tables.insert(to.to_owned(), id);
        }
        if self.table == from {
            self.table = to.to_owned();
        }
    }

    /// Gives another name to a table that the plan itself makes.
    pub fn rename_made_table(&mut self, from: &str, to: &str) {
        let mut is_made = false;
        for entry in &mut self.entries {
            match &mut entry.action {
                Action::Step(Step::NewTable { name }) if name.trim() == from => {
                    *name = to.into();
                    is_made = true;
                }
                Action::Step(step) if is_made => step.rename_table(from, to),
                _ => {}
            }
        }
    }

    /// Keeps the steps on the columns that they were written for, although those have been renamed
    /// since.
    pub fn follow_renames(&mut self, table: TableId, as_written: &Table, now: &Table) {
        for old in &as_written.columns {
            let has_alias = self
                .aliases
                .iter()
                .any(|alias| alias.table == table && alias.column == old.id);
            let is_renamed = now
                .column_by_id(old.id)
                .is_some_and(|new| new.name != old.name);
            if is_renamed && !has_alias && self.may_name_column(&old.name) {
                self.aliases.push(Alias {
                    table,
                    column: old.id,
                    known_as: old.name.clone(),
                });
            }
        }
    }

    /// Also counts the columns that a step fills, and any that a script might reach for.
    pub fn may_name_column(&self, name: &str) -> bool {
        let may_name = |step: &Step| {
            let fills = matches!(step.access().writes, steps::Writes::Columns(filled) if filled.names().iter().any(|own| own == name));
            fills || step.code().is_some_and(|code| code.contains(name))
        };
        self.names_column(name) || self.entries.iter().filter_map(Entry::step).any(may_name)
    }
}

pub fn other_tables(start: &str, steps: &[&Step]) -> Vec<String> {
    let mut known = vec![match_key(start)];
    let mut others = Vec::new();
    for step in steps {
        for name in step.other_tables() {
            if !known.contains(&match_key(name)) {
                known.push(match_key(name));
                others.push(name.0.clone());
            }
        }
        if let Step::NewTable { name } = step {
            known.push(match_key(name));
        }
    }
    others
}
