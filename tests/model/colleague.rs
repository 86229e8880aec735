//! Someone who edits the Google Sheet, and what a refresh should then give.

use super::World;
use super::naive::{Key, Naive, TAG};
use super::user::SPARE;
use crate::support::tab::Tab;
use protocol::{Command, Side};

pub struct Colleague {
    sheet: Naive,
    order: Vec<Key>,
}

/// The three tables of a merge, with the side to take in a clash and a count of the clashes.
struct Merge<'a> {
    seen: &'a Naive,
    mine: &'a Naive,
    theirs: &'a Naive,
    side: Side,
    clashes: usize,
}

impl<'a> Merge<'a> {
    fn choose<T>(&mut self, mine: T, theirs: T) -> T {
        self.clashes += 1;
        if self.side == Side::Mine {
            mine
        } else {
            theirs
        }
    }

    fn text(&mut self, [seen, mine, theirs]: [&'a str; 3]) -> &'a str {
        match (mine == seen, theirs == seen) {
            (true, _) => theirs,
            (_, true) => mine,
            _ if mine == theirs => mine,
            _ => self.choose(mine, theirs),
        }
    }

    fn keeps(&mut self, row: Key) -> bool {
        let has_changed = |side: &Naive| side.rows[&row] != self.seen.rows[&row];
        match [self.seen, self.mine, self.theirs].map(|table| table.rows.contains_key(&row)) {
            [true, false, true] => has_changed(self.theirs) && self.choose(false, true),
            [true, true, false] => has_changed(self.mine) && self.choose(true, false),
            _ => true,
        }
    }

    fn table(&mut self) -> Naive {
        let [seen, mine, theirs] = [self.seen, self.mine, self.theirs];
        let mut merged = Naive {
            columns: mine.columns.clone(),
            ..Naive::default()
        };
        let heading = self.text([seen, mine, theirs].map(|table| table.columns[&SPARE].as_str()));
        merged.columns.insert(SPARE, heading.to_owned());
        let mut rows = theirs.rows.clone();
        rows.extend(mine.rows.clone());
        for (row, cells) in rows {
            if !self.keeps(row) {
                continue;
            }
            merged.rows.insert(row, cells);
            if mine.rows.contains_key(&row) && theirs.rows.contains_key(&row) {
                for column in theirs.columns.keys() {
                    let text = self.text([seen, mine, theirs].map(|table| table.get(row, *column)));
                    merged.set(row, *column, text);
                }
            }
        }
        merged
    }
}

impl Colleague {
    pub fn new(sheet: &Naive) -> Colleague {
        Colleague {
            sheet: sheet.clone(),
            order: sheet.rows.keys().copied().collect(),
        }
    }

    pub fn text(&self) -> String {
        let mut lines = vec![
            self.sheet
                .columns
                .values()
                .cloned()
                .collect::<Vec<_>>()
                .join(","),
        ];
        for row in &self.order {
            let cells: Vec<&str> = self
                .sheet
                .columns
                .keys()
                .map(|column| self.sheet.get(*row, *column))
                .collect();
            lines.push(cells.join(","));
        }
        lines.join("\n") + "\n"
    }

    /// No row has more than one cell changed, so that it can still be told from a new one.
    fn edit(&mut self, world: &mut World) {
        let columns: Vec<Key> = self.sheet.columns.keys().copied().collect();
        let value = |world: &mut World, column| {
            if column == TAG {
                world.word("theirs")
            } else {
                world.number()
            }
        };
        for row in self.order.clone() {
            let column = world.dice.pick(&columns).unwrap();
            match world.dice.below(8) {
                0..3 => self.sheet.set(row, column, &value(world, column)),
                3 if self.order.len() > 2 => _ = self.sheet.rows.remove(&row),
                _ => {}
            }
            self.order.retain(|row| self.sheet.rows.contains_key(row));
        }
        if world.dice.one_in(2) {
            let row = world.key();
            self.sheet.rows.insert(
                row,
                columns
                    .iter()
                    .map(|column| (*column, value(world, *column)))
                    .collect(),
            );
            self.order
                .insert(world.dice.below(self.order.len() + 1), row);
        }
        if world.dice.one_in(4) {
            self.sheet.columns.insert(SPARE, world.word("heading"));
        }
        if world.dice.one_in(4) {
            self.order.reverse();
        }
    }

    /// Edits the sheet, and has the tab refresh. Returns what its table should then be.
    pub fn edit_and_merge(&mut self, world: &mut World, tab: &Tab, mine: &Naive) -> Naive {
        let seen = self.sheet.clone();
        self.edit(world);
        let side = if world.dice.one_in(2) {
            Side::Mine
        } else {
            Side::Theirs
        };
        world.did("refresh", (side, self.text()));
        let mut merge = Merge {
            seen: &seen,
            mine,
            theirs: &self.sheet,
            side,
            clashes: 0,
        };
        let merged = merge.table();
        let screen = tab.refresh_sheet(&self.text());
        let clashes = screen
            .merge()
            .map(|merge| merge.clashes.clone())
            .unwrap_or_default();
        assert_eq!(
            clashes.len(),
            merge.clashes,
            "{clashes:#?} {:?}",
            screen.notice
        );
        for clash in clashes {
            world.did("clash", &clash.about);
            tab.send(Command::Resolve(Some(clash.id), side));
        }
        if screen.merge().is_some() {
            tab.approve();
        }
        merged
    }
}
