//! What a user does and sees in a tab's grid.

use super::tab::Tab;
use protocol::*;

impl Tab {
    /// Lines and columns of the grid as it is now.
    pub fn range(&self, active: (u32, u32), corner: (u32, u32)) -> Selection {
        Selection {
            listing: self.host().screen.borrow().grid.as_ref().unwrap().listing,
            active,
            corner,
        }
    }

    pub fn cell(&self, line: u32, column: u32) -> Selection {
        self.range((line, column), (line, column))
    }

    pub fn edit_at(&self, line: u32, column: u32, command: EditCommand) -> Screen {
        self.send(Command::Edit(self.cell(line, column), command))
    }

    pub fn type_at(&self, line: u32, column: u32, text: &str) -> Screen {
        self.edit_at(line, column, EditCommand::Type(text.into()))
    }

    pub fn copy(&self, selection: Selection) -> String {
        self.host().events.borrow_mut().clear();
        self.send(Command::Copy(selection));
        let copied = self.latest_event(|event| match event {
            Event::Clipboard(text) => text,
            _ => None,
        });
        copied.unwrap()
    }

    pub fn view(&self, command: ViewCommand) -> Screen {
        self.send(Command::View(command))
    }

    pub fn ask(&self, query: Query) -> Option<Event> {
        self.host().events.borrow_mut().clear();
        self.send(Command::Query(query));
        self.host().events.borrow_mut().pop()
    }

    /// The grid, with `|` between cells and `/` between lines.
    pub fn grid(&self) -> String {
        let Some(Event::Window(window)) = self.ask(Query::Window(Area {
            lines: 0..500,
            columns: 0..30,
        })) else {
            return String::new();
        };
        let cell = |cell: &protocol::Cell| {
            cell.old
                .as_ref()
                .map_or(cell.text.clone(), |old| format!("{old}>{}", cell.text))
        };
        let sign = |line: &Line| {
            [(Fate::Added, "+"), (Fate::Removed, "-"), (Fate::Kept, "=")]
                .iter()
                .find(|sign| sign.0 == line.fate)
                .map_or("", |sign| sign.1)
        };
        window
            .lines
            .iter()
            .map(|line| {
                format!(
                    "{}{}",
                    sign(line),
                    line.cells.iter().map(cell).collect::<Vec<_>>().join("|")
                )
            })
            .collect::<Vec<_>>()
            .join(" / ")
    }
}
