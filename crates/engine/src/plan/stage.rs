//! What one entry of a plan did, with and without what the user left out of it.

use super::state::State;
use super::{Entry, Mark};
use origin::HasOrigin;
use std::cell::OnceCell;
use std::rc::Rc;
use steps::{Note, Report};
use table::Table;
use table::change::Change;
use table::groups::{ChangeKind, Group};
use table::text::{counted, quoted};
use table::veto::Veto;

/// One entry, and what it did.
pub struct Stage {
    pub entry: Entry,
    pub(super) marks: Vec<Rc<Mark>>,
    pub input: Rc<State>,
    /// With nothing left out, so that leaving out more or less does not run the step again. Its
    /// formulas have not been recalculated, so it shows what the entry itself does.
    pub(super) whole: Rc<State>,
    pub output: Rc<State>,
    pub report: Rc<Report>,
    /// What came of leaving things out.
    pub notes: Vec<Note>,
    pub(super) offer: OnceCell<Option<(Change, Vec<Group>)>>,
}

impl Stage {
    /// What the entry would do with every group ticked, less what is marked. `None` if it turns to
    /// another table.
    pub fn offer(&self) -> Option<&(Change, Vec<Group>)> {
        let work_out = || {
            let mut change = self.whole_change()?;
            let marked = self.marked();
            if !marked.is_empty() && change.rows_replaced.is_none() {
                change = Change::between(&change.before, &change.without(&marked).table);
            }
            let mut groups = if change.rows_replaced.is_some() {
                Vec::new()
            } else {
                change.groups()
            };
            // A step adds subtotals up again, but in a workbook their formulas have the last word.
            if change.after.place().is_some() {
                groups.retain(|group| group.kind != ChangeKind::Recalculated);
            }
            Some((change, groups))
        };
        self.offer.get_or_init(work_out).as_ref()
    }

    fn whole_change(&self) -> Option<Change> {
        let before = &self.input.context;
        let after = &self.whole.context;
        (before.name == after.name).then(|| Change::between(&before.table, &after.table))
    }

    fn marked(&self) -> Vec<Veto> {
        let identities = self.whole.identities();
        self.marks
            .iter()
            .flat_map(|mark| mark.vetoes(&identities))
            .collect()
    }

    /// Sets `output` to the whole result less what is marked or unticked.
    pub(super) fn leave_out(&mut self) {
        let identities = self.whole.identities();
        let mut vetoes = self.marked();
        for group in &self.entry.unticked {
            match group
                .column
                .as_ref()
                .map(|column| identities.column(column))
            {
                Some(None) => {}
                column => vetoes.push(Veto::Group(group.kind, column.flatten())),
            }
        }
        if vetoes.is_empty() {
            return;
        }
        let Some(change) = self
            .whole_change()
            .filter(|change| change.rows_replaced.is_none())
        else {
            return;
        };
        let remainder = change.without(&vetoes);
        let mut table = remainder.table;
        restore_formulas(&mut table, &change.before);
        table.add_up_again(&change.after);
        for (id, rows) in remainder.respelt {
            let Some(old) = change.before.column_by_id(id) else {
                continue;
            };
            let text = format!(
                "In {}, {} cannot stay as written: among the others, {} would mean something \
                 else. The value is kept, in the new style.",
                quoted(&old.name),
                counted(rows.len(), "left-out cell"),
                quoted(rows.first().map_or("", |row| old.cells.get(*row).text)),
            );
            self.notes.push(Note {
                text,
                warning: true,
                rows,
            });
        }
        let mut output = State::clone(&self.whole);
        output.context.table = table;
        self.output = Rc::new(output);
    }
}

/// For a table in which some of a change has been left out.
fn restore_formulas(table: &mut Table, before: &Table) {
    let is_recalculated = table.place().is_some();
    for column in &mut table.columns {
        let old = before
            .column_by_id(column.id)
            .and_then(|old| old.formulas.clone());
        if is_recalculated && column.formulas.is_none() {
            column.formulas = old;
            if column.count_formulas(&table.rows) == 0 {
                column.formulas = None;
            }
        } else if !is_recalculated && column.formulas.is_some() {
            // A formula is out of date only if what it reads still changes.
            column.formulas = old;
        }
    }
    table.outdate_unless_recalculated(before);
}
