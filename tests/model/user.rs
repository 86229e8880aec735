//! One person in one tab. They aim at the record that they saw on a line, and never look again
//! between edits.

use super::World;
use super::naive::{Draft, Edit, Entry, Key, Naive, TAG};
use crate::support::tab::Tab;
use protocol::*;

/// The columns that steps work on. They are never renamed or removed.
pub const AMOUNTS: [Key; 2] = [1, 2];
/// The column whose heading changes.
pub const SPARE: Key = 3;

pub struct User {
    pub tab: Tab,
    /// The table that the draft is over.
    pub base: Naive,
    pub draft: Draft,
    /// Each earlier draft, with how many commands it took to leave it.
    pub earlier: Vec<(Draft, usize)>,
    pub marks_made: u32,
    /// The record on each line, and in each column, of the grid.
    pub lines: Vec<Key>,
    pub columns: Vec<Key>,
}

impl User {
    pub fn new(tab: Tab, stored: &Naive) -> User {
        let mut user = User {
            tab,
            base: Naive::default(),
            draft: Draft::default(),
            earlier: Vec::new(),
            marks_made: 0,
            lines: Vec::new(),
            columns: Vec::new(),
        };
        user.start_afresh(stored);
        user
    }

    pub fn table(&self) -> Naive {
        self.draft.apply(&self.base)
    }

    pub fn has_draft(&self) -> bool {
        !self.draft.entries.is_empty()
    }

    pub fn start_afresh(&mut self, stored: &Naive) {
        self.draft = Draft::default();
        self.move_onto(stored);
    }

    pub fn move_onto(&mut self, stored: &Naive) {
        self.base = stored.clone();
        self.earlier.clear();
        self.look();
    }

    fn window(&self) -> Vec<Line> {
        match self.tab.ask(Query::Window(Area {
            lines: 0..500,
            columns: 0..100,
        })) {
            Some(Event::Window(window)) => window.lines,
            other => panic!("{other:?}"),
        }
    }

    /// Reads which record is where, after something that may move them.
    pub fn look(&mut self) {
        let table = self.table();
        let grid = self.tab.screen().grid.unwrap();
        let column = |column: &GridColumn| {
            table
                .column_named(&column.name)
                .unwrap_or_else(|| panic!("{column:?}"))
        };
        self.columns = grid.columns.iter().map(column).collect();
        let row = |line: &Line| {
            let holder = if line.fate == Fate::Removed {
                &self.base
            } else {
                &table
            };
            holder
                .row_tagged(&line.cells[0].text)
                .unwrap_or_else(|| panic!("{line:?} is not in {holder:?}"))
        };
        self.lines = self.window().iter().map(row).collect();
        self.check();
    }

    /// Every line must hold the record that the user expects there, with the cells of the naive
    /// table.
    pub fn check(&self) {
        let table = self.table();
        let screen = self.tab.screen();
        let grid = screen.grid.as_ref().unwrap();
        assert_eq!(
            screen.plan().map(|plan| &plan.error),
            self.has_draft().then_some(&None)
        );
        assert_eq!(
            (grid.rows as usize, grid.columns.len()),
            (table.rows.len(), table.columns.len()),
            "{table:?}"
        );
        let expected = self
            .lines
            .iter()
            .map(|row| match table.rows.contains_key(row) {
                true => self
                    .columns
                    .iter()
                    .map(|column| table.get(*row, *column).to_owned())
                    .collect(),
                false => vec!["removed".to_owned(), self.base.get(*row, TAG).to_owned()],
            });
        let shown = self.window().into_iter().map(|line| match line.fate {
            Fate::Removed => vec!["removed".to_owned(), line.cells[0].text.clone()],
            _ => line.cells.into_iter().map(|cell| cell.text).collect(),
        });
        assert_eq!(shown.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
        if grid.filter.is_none() && grid.focus.is_none() && !grid.changes_only {
            assert!(
                table.rows.keys().all(|row| self.lines.contains(row)),
                "a row is out of sight"
            );
        }
    }

    pub fn send(&self, command: Command) {
        let notice = self.tab.send(command.clone()).notice;
        assert!(
            notice.as_ref().is_none_or(|notice| !notice.is_error),
            "{command:?}: {notice:?}"
        );
    }

    pub fn change_view(&mut self, world: &mut World) {
        let grid = self.tab.screen().grid.unwrap();
        let column = world.dice.pick(&AMOUNTS).unwrap();
        let id = grid.columns[self.columns.iter().position(|own| *own == column).unwrap()].id;
        let groups = self
            .tab
            .screen()
            .review()
            .map(|review| review.groups.clone())
            .unwrap_or_default();
        let (what, command) = match world.dice.below(8) {
            0..3 => ("sort", ViewCommand::Sort(Some((id, world.dice.one_in(2))))),
            3 => (
                "filter",
                ViewCommand::Filter(Some((id, format!(">{}000", world.dice.below(8) + 1)))),
            ),
            4 => (
                "show a group",
                ViewCommand::Focus(world.dice.pick(&groups).and_then(|group| group.focus)),
            ),
            5 if grid.reviewing => ("changes only", ViewCommand::ChangesOnly(true)),
            6 => ("clear the view", ViewCommand::Focus(None)),
            _ => ("apply again", ViewCommand::ApplyAgain),
        };
        world.did(what, &command);
        self.send(Command::View(command));
        self.look();
        self.check_arrangement();
    }

    fn check_arrangement(&self) {
        let table = self.table();
        let grid = self.tab.screen().grid.unwrap();
        let key_of = |id| {
            self.columns[grid
                .columns
                .iter()
                .position(|column| column.id == id)
                .unwrap()]
        };
        let live = || self.lines.iter().filter(|row| table.rows.contains_key(row));
        if let Some((id, descending)) = grid.sort {
            let numbers = live().filter_map(|row| table.number(*row, key_of(id)));
            assert!(
                numbers
                    .map(|number| if descending { -number } else { number })
                    .is_sorted()
            );
        }
        if let Some((id, text)) = &grid.filter {
            let passes = |row: &&Key| table.number(**row, key_of(*id)) > text[1..].parse().ok();
            assert!(live().all(|row| passes(&row)));
            if grid.focus.is_none() && !grid.changes_only {
                assert_eq!(live().count(), table.rows.keys().filter(passes).count());
            }
        }
    }

    pub fn begin_change(&mut self, commands: usize) {
        self.earlier.push((self.draft.clone(), commands));
    }

    fn note(&mut self, edit: Edit) {
        self.draft.entries.push(Entry::Edit {
            edit,
            marks_before: self.marks_made,
        });
    }

    /// The lines from this one on whose rows are not being removed.
    fn live_from(&self, line: usize) -> Vec<Key> {
        let table = self.table();
        self.lines[line..]
            .iter()
            .copied()
            .filter(|row| table.rows.contains_key(row))
            .collect()
    }

    /// A place that holds a record, other than in the column of tags.
    pub fn some_cell(&self, world: &mut World) -> Option<(usize, usize)> {
        let line = world.dice.below(self.lines.len());
        (line < self.lines.len()).then(|| (line, 1 + world.dice.below(self.columns.len() - 1)))
    }

    pub fn some_range(&self, world: &mut World) -> Option<(Selection, Vec<Key>, Vec<Key>)> {
        let (line, column) = self.some_cell(world)?;
        let last_line = (line + world.dice.below(2)).min(self.lines.len() - 1);
        let last_column = (column + world.dice.below(2)).min(self.columns.len() - 1);
        let selection = self.tab.range(
            (line as u32, column as u32),
            (last_line as u32, last_column as u32),
        );
        Some((
            selection,
            self.lines[line..=last_line].to_vec(),
            self.columns[column..=last_column].to_vec(),
        ))
    }

    /// Types into a cell that was picked at some earlier time. It goes into that record or, if that
    /// has gone, nowhere.
    pub fn type_into(&mut self, world: &mut World, selection: Selection, row: Key, column: Key) {
        let text = world.number();
        let is_there = self.table().rows.contains_key(&row) && self.lines.contains(&row);
        world.did(
            if is_there {
                "type"
            } else {
                "type on a removed row"
            },
            (selection, &text),
        );
        let notice = self
            .tab
            .send(Command::Edit(selection, EditCommand::Type(text.clone())))
            .notice;
        let can_land = is_there && self.columns.contains(&column);
        assert_eq!(
            notice.as_ref().is_some_and(|notice| notice.is_error),
            !can_land,
            "{notice:?}"
        );
        if can_land {
            self.begin_change(1);
            self.note(Edit::Set(row, column, text));
        }
        self.check();
    }

    pub fn type_somewhere(&mut self, world: &mut World) {
        let Some((line, column)) = self.some_cell(world) else {
            return;
        };
        self.type_into(
            world,
            self.tab.cell(line as u32, column as u32),
            self.lines[line],
            self.columns[column],
        );
    }

    /// Types a tag on a line that holds a new row, or that is under the last one.
    fn tag_row(&mut self, world: &mut World, line: usize, row: Key) {
        let tag = world.word("row");
        self.send(Command::Edit(
            self.tab.cell(line as u32, 0),
            EditCommand::Type(tag.clone()),
        ));
        self.note(Edit::Set(row, TAG, tag));
    }

    pub fn insert(&mut self, world: &mut World) {
        let end = self.lines.len();
        let (line, command) = match world.dice.below(3) {
            0 => (world.dice.below(end), Some(EditCommand::InsertRowsAbove)),
            1 => (end, Some(EditCommand::AddRow)),
            _ => (end, None),
        };
        world.did("insert", (line, &command));
        self.begin_change(1 + usize::from(command.is_some()));
        if let Some(command) = command {
            self.send(Command::Edit(self.tab.cell(line as u32, 0), command));
        }
        let row = world.key();
        self.lines.insert(line, row);
        self.note(Edit::Insert(row));
        self.tag_row(world, line, row);
        self.check();
    }

    pub fn paste(&mut self, world: &mut World) {
        let Some((line, column)) = self.some_cell(world) else {
            return;
        };
        let mut rows = self.live_from(line);
        if rows.first() != Some(&self.lines[line]) {
            return;
        }
        let height = 1 + world.dice.below(3);
        let columns: Vec<Key> = self.columns[column..]
            .iter()
            .copied()
            .take(1 + world.dice.below(2))
            .collect();
        let added: Vec<Key> = (rows.len()..height).map(|_| world.key()).collect();
        self.begin_change(1 + added.len());
        for row in &added {
            self.note(Edit::Insert(*row));
        }
        rows.extend(&added);
        let mut text = String::new();
        for row in &rows[..height] {
            let values: Vec<String> = columns.iter().map(|_| world.number()).collect();
            for (column, value) in columns.iter().zip(&values) {
                self.note(Edit::Set(*row, *column, value.clone()));
            }
            text += &format!("{}\r\n", values.join("\t"));
        }
        world.did("paste", (line, column, &text));
        self.send(Command::Edit(
            self.tab.cell(line as u32, column as u32),
            EditCommand::Paste(text),
        ));
        for row in added {
            self.lines.push(row);
            self.tag_row(world, self.lines.len() - 1, row);
        }
        self.check();
    }

    pub fn delete_or_clear(&mut self, world: &mut World) {
        let Some((selection, mut rows, columns)) = self.some_range(world) else {
            return;
        };
        let table = self.table();
        rows.retain(|row| table.rows.contains_key(row));
        if rows.is_empty() {
            return;
        }
        let deletes = world.dice.one_in(2);
        world.did(if deletes { "delete" } else { "clear" }, selection);
        self.begin_change(1);
        self.send(Command::Edit(
            selection,
            if deletes {
                EditCommand::DeleteRows
            } else {
                EditCommand::Clear
            },
        ));
        for row in rows {
            if deletes {
                self.note(Edit::Delete(row));
                // A stored row stays on screen, struck out.
                self.lines
                    .retain(|own| *own != row || self.base.rows.contains_key(own));
                continue;
            }
            for column in &columns {
                self.note(Edit::Set(row, *column, String::new()));
            }
        }
        self.check();
    }
}
