//! A table as plain maps. Every row and column has a key that the engine never sees.

use std::collections::BTreeMap;

pub type Key = u32;
/// The column whose cells tell the rows apart on screen.
pub const TAG: Key = 0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Naive {
    pub columns: BTreeMap<Key, String>,
    /// Blank cells are absent.
    pub rows: BTreeMap<Key, BTreeMap<Key, String>>,
}

#[derive(Clone, Debug)]
pub enum Step {
    AddTen(Key),
    Double {
        from: Key,
        column: Key,
        name: String,
    },
    RemoveOver(Key, i64),
    Sort,
    Rename(Key, String),
}

#[derive(Clone, Debug)]
pub enum Edit {
    Set(Key, Key, String),
    Insert(Key),
    Delete(Key),
}

#[derive(Clone, Debug)]
pub enum Entry {
    Step {
        step: Step,
        skipped: bool,
    },
    /// `marks_before` is the number of the latest mark when it was made. Only later marks can leave
    /// it out.
    Edit {
        edit: Edit,
        marks_before: u32,
    },
}

/// With no rows it covers whole columns, and with no columns, whole rows.
#[derive(Clone, Debug)]
pub struct Mark {
    pub number: u32,
    pub rows: Vec<Key>,
    pub columns: Vec<Key>,
}

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub entries: Vec<Entry>,
    pub marks: Vec<Mark>,
}

impl Naive {
    pub fn get(&self, row: Key, column: Key) -> &str {
        self.rows
            .get(&row)
            .and_then(|cells| cells.get(&column))
            .map_or("", String::as_str)
    }

    pub fn number(&self, row: Key, column: Key) -> Option<i64> {
        self.get(row, column).parse().ok()
    }

    pub fn set(&mut self, row: Key, column: Key, text: &str) {
        let Some(cells) = self
            .rows
            .get_mut(&row)
            .filter(|_| self.columns.contains_key(&column))
        else {
            return;
        };
        cells.insert(column, text.to_owned());
        cells.retain(|_, text| !text.is_empty());
    }

    pub fn row_tagged(&self, tag: &str) -> Option<Key> {
        self.rows
            .keys()
            .copied()
            .find(|row| self.get(*row, TAG) == tag)
    }

    pub fn column_named(&self, name: &str) -> Option<Key> {
        self.columns
            .iter()
            .find(|(_, own)| *own == name)
            .map(|(key, _)| *key)
    }
}

/// The marks that bear on one entry.
struct LeftOut<'a>(Vec<&'a Mark>);

impl LeftOut<'_> {
    fn row(&self, row: Key) -> bool {
        self.0
            .iter()
            .any(|mark| mark.columns.is_empty() && mark.rows.contains(&row))
    }

    fn column(&self, column: Key) -> bool {
        self.0
            .iter()
            .any(|mark| mark.rows.is_empty() && mark.columns.contains(&column))
    }

    fn cell(&self, row: Key, column: Key) -> bool {
        let is_marked = self
            .0
            .iter()
            .any(|mark| mark.rows.contains(&row) && mark.columns.contains(&column));
        is_marked || self.row(row) || self.column(column)
    }
}

fn calculate(table: &mut Naive, from: Key, to: Key, left_out: &LeftOut, formula: fn(i64) -> i64) {
    let rows: Vec<Key> = table
        .rows
        .keys()
        .copied()
        .filter(|row| !left_out.cell(*row, to))
        .collect();
    for row in rows {
        let result = table
            .number(row, from)
            .map(|number| formula(number).to_string());
        table.set(row, to, &result.unwrap_or_default());
    }
}

fn run_step(table: &mut Naive, step: &Step, left_out: &LeftOut) {
    match step {
        Step::AddTen(column) => calculate(table, *column, *column, left_out, |number| number + 10),
        Step::Double { column, .. } | Step::Rename(column, _) if left_out.column(*column) => {}
        Step::Double { from, column, name } => {
            table.columns.insert(*column, name.clone());
            calculate(table, *from, *column, left_out, |number| number * 2);
        }
        Step::Rename(column, name) => _ = table.columns.insert(*column, name.clone()),
        Step::RemoveOver(column, limit) => {
            let before = table.clone();
            table.rows.retain(|row, _| {
                left_out.row(*row) || before.number(*row, *column) <= Some(*limit)
            });
        }
        Step::Sort => {}
    }
}

fn make_edit(table: &mut Naive, edit: &Edit, left_out: &LeftOut) {
    match edit {
        Edit::Set(row, column, text) if !left_out.cell(*row, *column) => {
            table.set(*row, *column, text)
        }
        Edit::Insert(row) if !left_out.row(*row) => _ = table.rows.insert(*row, BTreeMap::new()),
        Edit::Delete(row) if !left_out.row(*row) => _ = table.rows.remove(row),
        _ => {}
    }
}

impl Draft {
    pub fn apply(&self, base: &Naive) -> Naive {
        let mut table = base.clone();
        let marks_after = |number: u32| {
            LeftOut(
                self.marks
                    .iter()
                    .filter(|mark| mark.number > number)
                    .collect(),
            )
        };
        for entry in &self.entries {
            match entry {
                Entry::Step { skipped: true, .. } => {}
                Entry::Step { step, .. } => run_step(&mut table, step, &marks_after(0)),
                Entry::Edit { edit, marks_before } => {
                    make_edit(&mut table, edit, &marks_after(*marks_before))
                }
            }
        }
        table
    }

    /// The places of the steps among the entries.
    pub fn steps(&self) -> Vec<usize> {
        (0..self.entries.len())
            .filter(|place| matches!(self.entries[*place], Entry::Step { .. }))
            .collect()
    }

    pub fn has_step(&self, test: impl Fn(&Step) -> bool) -> bool {
        self.entries
            .iter()
            .any(|entry| matches!(entry, Entry::Step { step, .. } if test(step)))
    }

    pub fn inserts_rows(&self) -> bool {
        self.entries.iter().any(|entry| {
            matches!(
                entry,
                Entry::Edit {
                    edit: Edit::Insert(_),
                    ..
                }
            )
        })
    }
}
