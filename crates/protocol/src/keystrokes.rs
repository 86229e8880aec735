//! Keys that are pressed in a cell before the page has that cell's text.
//!
//! They are applied once the text is known: by the page if the cell is still open, and otherwise by
//! the engine.

use crate::messages;
use std::ops::Range;

messages! {
    pub enum Keystroke {
        Insert(String),
        Move(Reach),
        Select(Reach),
        SelectAll,
        /// The selection, or else from the caret this far.
        Erase(Reach),
    }

    #[derive(Copy)]
    pub struct Reach {
        pub unit: TextUnit,
        pub backwards: bool,
    }

    #[derive(Copy)]
    pub enum TextUnit {
        Character,
        Word,
        /// To the start or the end of this line.
        Line,
        /// To the same place in the line above or below.
        Row,
        Everything,
    }
}

/// A text with its selection. Places count characters.
pub struct Amended {
    characters: Vec<char>,
    anchor: usize,
    caret: usize,
}

impl Amended {
    /// The caret starts at the end, as it does when a cell is opened.
    pub fn new(text: &str, keystrokes: &[Keystroke]) -> Self {
        let characters: Vec<char> = text.chars().collect();
        let mut amended = Amended {
            anchor: characters.len(),
            caret: characters.len(),
            characters,
        };
        for keystroke in keystrokes {
            amended.press(keystroke);
        }
        amended
    }

    pub fn text(&self) -> String {
        self.characters.iter().collect()
    }

    /// The anchor and the caret in UTF-16 units, as a browser counts.
    pub fn anchor_and_caret(&self) -> (u32, u32) {
        let units = |place: usize| {
            let before = self.characters.iter().take(place);
            before.map(|one| one.len_utf16() as u32).sum()
        };
        (units(self.anchor), units(self.caret))
    }

    fn selection(&self) -> Range<usize> {
        self.anchor.min(self.caret)..self.anchor.max(self.caret)
    }

    /// How many characters in a row pass the test, going one way from a place.
    fn run(&self, from: usize, backwards: bool, passes: fn(char) -> bool) -> usize {
        let (before, after) = self.characters.split_at(from);
        if backwards {
            before.iter().rev().take_while(|one| passes(**one)).count()
        } else {
            after.iter().take_while(|one| passes(**one)).count()
        }
    }

    fn step(&self, from: usize, backwards: bool, count: usize) -> usize {
        if backwards {
            from.saturating_sub(count)
        } else {
            from.saturating_add(count).min(self.characters.len())
        }
    }

    fn pass(&self, from: usize, backwards: bool, passes: fn(char) -> bool) -> usize {
        self.step(from, backwards, self.run(from, backwards, passes))
    }

    fn line_edge(&self, from: usize, backwards: bool) -> usize {
        self.pass(from, backwards, |one| one != '\n')
    }

    /// Where there is no further line, it is the start or the end of the text.
    fn place_in_next_line(&self, backwards: bool) -> usize {
        let edge = self.line_edge(self.caret, backwards);
        let over_the_break = self.step(edge, backwards, 1);
        if over_the_break == edge {
            return edge;
        }
        let indent = self.caret - self.line_edge(self.caret, true);
        let start = self.line_edge(over_the_break, true);
        (start + indent).min(self.line_edge(start, false))
    }

    fn place_at(&self, Reach { unit, backwards }: Reach) -> usize {
        match unit {
            TextUnit::Character => self.step(self.caret, backwards, 1),
            TextUnit::Word => {
                let word = self.pass(self.caret, backwards, char::is_whitespace);
                self.pass(word, backwards, |one| !one.is_whitespace())
            }
            TextUnit::Line => self.line_edge(self.caret, backwards),
            TextUnit::Row => self.place_in_next_line(backwards),
            TextUnit::Everything => self.step(self.caret, backwards, usize::MAX),
        }
    }

    fn put_caret(&mut self, place: usize) {
        self.anchor = place;
        self.caret = place;
    }

    fn move_caret(&mut self, reach: Reach) {
        let selection = self.selection();
        // An arrow key goes to the edge of a selection, and no further.
        let ends_selection = reach.unit == TextUnit::Character && !selection.is_empty();
        self.put_caret(match (ends_selection, reach.backwards) {
            (true, true) => selection.start,
            (true, false) => selection.end,
            (false, _) => self.place_at(reach),
        });
    }

    fn replace_selection(&mut self, text: &str) {
        let selection = self.selection();
        self.put_caret(selection.start + text.chars().count());
        self.characters.splice(selection, text.chars());
    }

    fn press(&mut self, keystroke: &Keystroke) {
        match keystroke {
            Keystroke::Insert(text) => self.replace_selection(text),
            Keystroke::Move(reach) => self.move_caret(*reach),
            Keystroke::Select(reach) => self.caret = self.place_at(*reach),
            Keystroke::SelectAll => {
                self.anchor = 0;
                self.caret = self.characters.len();
            }
            Keystroke::Erase(reach) => {
                if self.selection().is_empty() {
                    self.caret = self.place_at(*reach);
                }
                self.replace_selection("");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Keystroke::*;
    use super::TextUnit::*;
    use super::*;

    fn back(unit: TextUnit) -> Reach {
        Reach {
            unit,
            backwards: true,
        }
    }

    fn on(unit: TextUnit) -> Reach {
        Reach {
            unit,
            backwards: false,
        }
    }

    fn then_x(text: &str, mut keystrokes: Vec<Keystroke>) -> String {
        keystrokes.push(Insert("x".into()));
        Amended::new(text, &keystrokes).text()
    }

    #[test]
    fn the_caret_moves_and_erases_by_each_unit() {
        assert_eq!(then_x("a b\nc d", vec![Move(back(Character))]), "a b\nc xd");
        assert_eq!(then_x("one two ", vec![Erase(back(Word))]), "one x");
        assert_eq!(then_x("a b\nc d", vec![Move(back(Line))]), "a b\nxc d");
        let first_line = vec![Move(back(Everything)), Erase(on(Line))];
        assert_eq!(then_x("a b\nc d", first_line), "x\nc d");
    }

    #[test]
    fn up_and_down_keep_the_place_in_the_line() {
        assert_eq!(then_x("abc\nd", vec![Move(back(Row))]), "axbc\nd");
        assert_eq!(then_x("a\nbcd", vec![Move(back(Row))]), "ax\nbcd");
        assert_eq!(then_x("abc", vec![Move(back(Row))]), "xabc");
        let down = vec![Move(back(Everything)), Move(on(Character)), Move(on(Row))];
        assert_eq!(then_x("ab\ncd", down), "ab\ncxd");
    }

    #[test]
    fn a_selection_is_replaced_erased_or_left_at_its_edge() {
        assert_eq!(then_x("one two", vec![SelectAll]), "x");
        let erased = vec![Select(back(Word)), Erase(back(Character))];
        assert_eq!(then_x("one two", erased), "one x");
        let left = vec![Select(back(Word)), Move(back(Character))];
        assert_eq!(then_x("one two", left), "one xtwo");
    }

    #[test]
    fn the_caret_stops_at_the_ends() {
        let both_ways = vec![Erase(back(Character)), Move(on(Word)), Erase(on(Line))];
        assert_eq!(then_x("", both_ways), "x");
    }

    #[test]
    fn places_are_given_as_a_browser_counts_them() {
        let amended = Amended::new("é😀z", &[Select(back(Character))]);
        assert_eq!(amended.anchor_and_caret(), (4, 3));
    }
}
