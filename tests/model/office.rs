//! Two tabs on one workspace, and what has been approved in it.

use super::World;
use super::colleague::Colleague;
use super::naive::{Draft, Naive, Step, TAG};
use super::user::User;
use crate::support::tab::{Disk, Tab};
use protocol::*;

/// An approved change, with the table as it was before.
struct Approved {
    commit: String,
    before: Naive,
    /// `None` for a rename of the table.
    draft: Option<Draft>,
}

pub struct Office {
    users: [User; 2],
    stored: Naive,
    /// The changes that stand, oldest first, back to the import or the last refresh.
    history: Vec<Approved>,
    /// How many of those the plain Undo would reach before it met a change that took one back.
    undoable: usize,
    colleague: Option<Colleague>,
}

fn starting_table(world: &mut World) -> Naive {
    let mut table = Naive::default();
    for name in ["Name", "Net", "Tax", "Spare", "Code"] {
        table
            .columns
            .insert(table.columns.len() as u32, name.into());
        world.key();
    }
    for _ in 0..3 + world.dice.below(5) {
        let mut cells: Vec<_> = table
            .columns
            .keys()
            .map(|column| (*column, world.number()))
            .collect();
        cells[0] = (TAG, world.word("row"));
        table.rows.insert(world.key(), cells.into_iter().collect());
    }
    table
}

impl Office {
    pub fn open(world: &mut World) -> Office {
        let stored = starting_table(world);
        let colleague = Colleague::new(&stored);
        let tab = Tab::open(Disk::default());
        let is_sheet = world.dice.one_in(3);
        world.did("import", (is_sheet, colleague.text()));
        if is_sheet {
            tab.import_sheet(&colleague.text())
        } else {
            tab.import("t.csv", colleague.text())
        }
        let users = [User::new(tab.reopened(), &stored), User::new(tab, &stored)];
        Office {
            users,
            stored,
            history: Vec::new(),
            undoable: 0,
            colleague: is_sheet.then_some(colleague),
        }
    }

    pub fn act(&mut self, world: &mut World) {
        let who = usize::from(world.dice.one_in(3));
        world.did("tab", who);
        let user = &mut self.users[who];
        match world.dice.below(40) {
            0..5 => user.change_view(world),
            5..11 => user.type_somewhere(world),
            11..13 => user.paste(world),
            13..16 => user.insert(world),
            16..18 => user.delete_or_clear(world),
            18..21 => user.leave_out(world),
            21 => user.bring_back(world),
            22 | 23 => user.add_step(world),
            24 => user.rework_plan(world, &self.stored),
            25..27 => user.edit_steps(world, &self.stored),
            27 | 28 => user.take_back(world, &self.stored),
            29..33 => self.approve(world, who),
            33 => self.type_slowly(world, who),
            34 => self.rename(world, who),
            35 => self.undo(world, who),
            _ if self.colleague.is_some() && !world.dice.one_in(4) => self.refresh(world, who),
            _ => self.undo_one(world, who),
        }
    }

    /// Approves both drafts, and checks what a new tab finds.
    pub fn close(&mut self, world: &mut World) {
        self.approve(world, 0);
        self.approve(world, 1);
        User::new(self.users[0].tab.reopened(), &self.stored);
    }

    /// Tells both tabs of a commit by one of them, as the page does.
    fn committed(&mut self, who: usize, stored: Naive) {
        self.stored = stored;
        self.users[who].start_afresh(&self.stored);
        let other = &mut self.users[1 - who];
        other.tab.send(Command::Refresh);
        if other.has_draft() {
            other.check()
        } else {
            other.start_afresh(&self.stored)
        }
    }

    fn record(&mut self, who: usize, draft: Option<Draft>) {
        let commit = self.users[who].tab.screen().workspace.history[0]
            .commit
            .clone();
        self.history.push(Approved {
            commit,
            before: self.stored.clone(),
            draft,
        });
        self.undoable += 1;
    }

    fn approve(&mut self, world: &mut World, who: usize) {
        let user = &mut self.users[who];
        let Some(plan) = user.tab.screen().plan().cloned() else {
            return;
        };
        assert!(plan.conflict.is_some() || user.base == self.stored);
        if plan.conflict.is_some() {
            world.did("run again", who);
            user.tab.plan(PlanCommand::Rerun);
            user.move_onto(&self.stored);
        }
        world.did("approve", who);
        let result = user.table();
        if user.tab.screen().approval().is_none() {
            assert_eq!(result, self.stored);
            user.tab.send(Command::Discard);
            return user.start_afresh(&self.stored);
        }
        let order_before = stored_order(&user.tab, &self.stored, &result);
        user.tab.approve();
        let draft = user.draft.clone();
        if !draft.has_step(|step| matches!(step, Step::Sort)) {
            assert_eq!(stored_order(&user.tab, &result, &self.stored), order_before);
        }
        self.record(who, Some(draft));
        self.committed(who, result);
    }

    /// The other tab commits between the click on a cell and the Enter.
    fn type_slowly(&mut self, world: &mut World, who: usize) {
        let user = &self.users[who];
        let Some((line, column)) = user.some_cell(world) else {
            return;
        };
        let selection = user.tab.cell(line as u32, column as u32);
        let row = user.lines[line];
        let column = user.columns[column];
        world.did("type slowly", selection);
        self.approve(world, 1 - who);
        self.users[who].type_into(world, selection, row, column);
    }

    fn rename(&mut self, world: &mut World, who: usize) {
        self.approve(world, who);
        let tab = &self.users[who].tab;
        let name = world.word("table");
        world.did("rename", &name);
        tab.history(HistoryCommand::RenameTable {
            table: tab.screen().workspace.current.unwrap(),
            to: name,
        });
        self.record(who, None);
        self.committed(who, self.stored.clone());
    }

    fn undo(&mut self, world: &mut World, who: usize) {
        self.approve(world, who);
        if self.undoable == 0 {
            return;
        }
        world.did("undo", ());
        let tab = &self.users[who].tab;
        // This lets go of a plan that was emptied, which Undo would otherwise bring back.
        tab.send(Command::Open(Place::Table(
            tab.screen().workspace.current.unwrap(),
        )));
        tab.turn(Command::Undo);
        self.undoable -= 1;
        let undone = self.history.pop().unwrap();
        self.committed(who, undone.before);
    }

    fn undo_one(&mut self, world: &mut World, who: usize) {
        self.approve(world, who);
        let place = world.dice.below(self.history.len());
        let Some(taken) = self
            .history
            .get(place)
            .filter(|change| change.draft.is_some())
        else {
            return;
        };
        let has_later = self.history[place + 1..]
            .iter()
            .any(|change| change.draft.is_some());
        let tab = &self.users[who].tab;
        if tab
            .send(Command::History(HistoryCommand::UndoAlone(
                taken.commit.clone(),
            )))
            .approval()
            .is_none()
        {
            world.did("undo one, refused", (place, tab.notice()));
            assert!(has_later && tab.notice().contains("depends on it"));
            return self.users[who].look();
        }
        world.did(
            if has_later {
                "undo one under later changes"
            } else {
                "undo one"
            },
            place,
        );
        tab.approve();
        let mut table = self.history.remove(place).before;
        for later in &mut self.history[place..] {
            later.before = table.clone();
            table = later.draft.clone().unwrap_or_default().apply(&table);
        }
        self.undoable = 0;
        self.committed(who, table);
    }

    fn refresh(&mut self, world: &mut World, who: usize) {
        self.approve(world, who);
        let Some(colleague) = &mut self.colleague else {
            return;
        };
        let merged = colleague.edit_and_merge(world, &self.users[who].tab, &self.stored);
        self.history.clear();
        self.undoable = 0;
        self.committed(who, merged);
    }
}

/// The order in the store of the rows of `stored` that `other` has too.
fn stored_order(tab: &Tab, stored: &Naive, other: &Naive) -> Vec<u32> {
    let grid = tab.reopened().grid();
    let rows = grid
        .split(" / ")
        .filter_map(|line| stored.row_tagged(line.split('|').next()?));
    rows.filter(|row| other.rows.contains_key(row)).collect()
}
