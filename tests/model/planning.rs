//! What a user does to a plan: adding and editing steps, leaving things out, and taking them back.

use super::World;
use super::naive::{Entry, Mark, Naive, Step};
use super::user::{AMOUNTS, SPARE, User};
use protocol::*;
use serde_json::json;

impl User {
    pub fn leave_out(&mut self, world: &mut World) {
        let Some((selection, rows, columns)) = self.some_range(world).filter(|_| self.has_draft())
        else {
            return;
        };
        let (extent, rows, columns) = match world.dice.below(4) {
            0 => (Extent::Rows, rows, Vec::new()),
            1 if !self.draft.inserts_rows() => (Extent::Columns, Vec::new(), columns),
            _ => (Extent::Cells, rows, columns),
        };
        world.did("leave out", (extent, selection));
        self.begin_change(1);
        self.marks_made += 1;
        self.draft.marks.push(Mark {
            number: self.marks_made,
            rows,
            columns,
        });
        self.send(Command::Edit(selection, EditCommand::LeaveOut(extent)));
        self.look();
    }

    pub fn bring_back(&mut self, world: &mut World) {
        let listed = self
            .tab
            .screen()
            .review()
            .map(|review| review.left_out.clone())
            .unwrap_or_default();
        assert_eq!(listed.len(), self.draft.marks.len());
        let place = world.dice.below(listed.len());
        let Some((id, words)) = listed.get(place) else {
            return;
        };
        world.did("bring back", words);
        self.begin_change(1);
        self.draft.marks.remove(place);
        self.send(Command::Plan(PlanCommand::BringBack(*id)));
        self.look();
    }

    pub fn add_step(&mut self, world: &mut World) {
        let amount = world.dice.pick(&AMOUNTS).unwrap();
        let name = self.base.columns[&amount].clone();
        let (step, json) = match world.dice.below(7) {
            0 | 1 => (
                Step::AddTen(amount),
                json!({"op": "calculate", "column": name, "formula": format!("[{name}] + 10")}),
            ),
            2 | 3 => {
                let new_name = world.word("made");
                let json = json!({
                    "op": "calculate",
                    "column": new_name,
                    "formula": format!("[{name}] * 2"),
                });
                (
                    Step::Double {
                        from: amount,
                        column: world.key(),
                        name: new_name,
                    },
                    json,
                )
            }
            4 => {
                let limit = (world.dice.below(4) as i64 + 6) * 1_000;
                let condition = json!({"column": name, "test": "greater", "value": limit});
                (
                    Step::RemoveOver(amount, limit),
                    json!({"op": "remove_rows", "where": [condition]}),
                )
            }
            5 if !self.draft.has_step(|step| matches!(step, Step::Rename(..))) => {
                let to = world.word("renamed");
                let json = json!({"op": "rename", "column": self.base.columns[&SPARE], "to": to});
                (Step::Rename(SPARE, to), json)
            }
            _ => (Step::Sort, json!({"op": "sort", "by": [{"column": name}]})),
        };
        world.did("add a step", &step);
        self.begin_change(1);
        self.draft.entries.push(Entry::Step {
            step,
            skipped: false,
        });
        self.send(Command::Plan(PlanCommand::Add(vec![json])));
        self.look();
    }

    /// Builds a longer plan, types into its last column, and then changes its steps.
    pub fn rework_plan(&mut self, world: &mut World, stored: &Naive) {
        for _ in 0..3 {
            self.add_step(world);
        }
        if let Some((line, _)) = self.some_cell(world) {
            let column = self.columns.len() - 1;
            let selection = self.tab.cell(line as u32, column as u32);
            self.type_into(world, selection, self.lines[line], self.columns[column]);
        }
        self.edit_steps(world, stored);
    }

    pub fn edit_steps(&mut self, world: &mut World, stored: &Naive) {
        let Some(plan) = self.tab.screen().plan().cloned() else {
            return;
        };
        let shown = plan.steps.into_iter().filter(|step| step.json.is_some());
        let steps: Vec<(PlanStep, usize)> = shown.zip(self.draft.steps()).collect();
        let Some((step, place)) = world.dice.pick(&steps) else {
            return;
        };
        self.begin_change(1);
        let (what, command) = match (world.dice.below(3), &mut self.draft.entries[place]) {
            (0, Entry::Step { skipped, .. }) => {
                *skipped = !*skipped;
                ("skip a step", PlanCommand::Skip(step.id, *skipped))
            }
            (1, _) => {
                let (other, other_place) = world.dice.pick(&steps).unwrap();
                self.draft.entries.swap(place, other_place);
                ("swap steps", PlanCommand::Swap(step.id, other.id))
            }
            _ => {
                self.draft.entries.remove(place);
                ("remove a step", PlanCommand::Remove(step.id))
            }
        };
        world.did(what, (place, &self.draft.entries));
        self.send(Command::Plan(command));
        if self.has_draft() {
            self.look()
        } else {
            self.start_afresh(stored)
        }
    }

    pub fn take_back(&mut self, world: &mut World, stored: &Naive) {
        let Some((draft, commands)) = self.earlier.pop() else {
            return;
        };
        world.did("take back", commands);
        for _ in 0..commands {
            self.send(Command::Undo);
        }
        if self.base == *stored && world.dice.one_in(3) {
            world.did("redo", commands);
            for _ in 0..commands {
                self.send(Command::Redo);
            }
            self.earlier.push((draft, commands));
        } else {
            self.draft = draft;
        }
        if self.has_draft() {
            self.look()
        } else {
            self.start_afresh(stored)
        }
    }
}
