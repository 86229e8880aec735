use crate::{Choice, Role, Suggestion, TableId, messages};
use std::ops::Range;

messages! {
    /// Lines and columns of the grid, from 0.
    #[derive(Default)]
    pub struct Area {
        pub lines: Range<u32>,
        pub columns: Range<u32>,
    }

    /// Places in the grid as the user saw it. The engine turns them into ids, and keeps nothing
    /// else of them.
    #[derive(Copy, Default)]
    pub struct Selection {
        pub listing: u32,
        /// A line and a column. The line after the last is for a new row.
        pub active: (u32, u32),
        pub corner: (u32, u32),
    }

    #[derive(Copy, Default)]
    pub enum Fate {
        #[default]
        Same,
        Changed,
        Added,
        Removed,
        /// The row that was kept in place of the duplicate above it.
        Kept,
    }

    #[derive(Default)]
    pub struct Grid {
        /// Changes whenever any cell might.
        pub version: u32,
        /// Changes when a line or column may hold another record, other than by the user's own
        /// edits in the grid.
        pub listing: u32,
        /// Changes when the user picks another table or view, so that scrolling starts again.
        pub arrangement: u32,
        pub id: TableId,
        pub table: String,
        pub lines: u32,
        pub rows: u32,
        pub columns: Vec<GridColumn>,
        pub reviewing: bool,
        pub editable: bool,
        /// Some row is not plainly data.
        pub has_roles: bool,
        pub changes_only: bool,
        /// Rows have stayed put through edits, so the sort or filter may no longer hold.
        pub has_drifted: bool,
        pub focus: Option<String>,
        pub sort: Option<(u32, bool)>,
        pub filter: Option<(u32, String)>,
    }

    pub struct GridColumn {
        pub id: u32,
        pub name: String,
        pub old_name: Option<String>,
        pub fate: Fate,
        pub reading: Choice,
        pub kind: String,
        /// The two readings that fit, while it is not settled which is meant.
        pub open_readings: Vec<Choice>,
        /// In its workbook.
        pub letters: Option<String>,
        pub out_of_date: bool,
        /// In characters.
        pub width: u32,
    }

    #[derive(Default)]
    pub struct Window {
        pub version: u32,
        pub area: Area,
        pub lines: Vec<Line>,
    }

    pub struct Line {
        pub id: u32,
        pub number: u32,
        pub fate: Fate,
        pub role: Role,
        /// It may be data, or what `role` says.
        pub in_doubt: bool,
        pub cells: Vec<Cell>,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Cell {
        pub text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub old: Option<String>,
        #[serde(skip_serializing_if = "is_false")]
        pub is_number: bool,
        /// It does not fit how its column is read.
        #[serde(skip_serializing_if = "is_false")]
        pub is_odd: bool,
        #[serde(skip_serializing_if = "is_false")]
        pub is_formula: bool,
        /// It changed between text and a real number or date.
        #[serde(skip_serializing_if = "is_false")]
        pub is_retyped: bool,
    }

    #[derive(Default)]
    pub struct Selected {
        pub version: u32,
        pub asked: Selection,
        /// Where the same cells are now.
        pub now: Selection,
        /// The active cell is gone, and `now` is only a place near where it was.
        pub is_lost: bool,
        /// The active cell as it is shown, with any digits that the grid rounds away.
        pub text: String,
        pub old: Option<String>,
        /// What opening it for editing starts with.
        pub entry: String,
        /// Where it is in its workbook.
        pub address: Option<String>,
        pub formula: Option<String>,
        /// Some results of its column had none of Excel's to be checked against.
        pub is_ours: bool,
        pub count: usize,
        pub sum: Option<String>,
    }

    pub struct Profile {
        pub column: u32,
        pub blanks: usize,
        pub distinct: usize,
        pub odd: usize,
        pub bars: Vec<(String, usize)>,
        pub suggestions: Vec<Suggestion>,
    }
}

impl GridColumn {
    pub fn is_ambiguous(&self) -> bool {
        !self.open_readings.is_empty()
    }
}

impl Selection {
    pub fn area(&self) -> Area {
        let span = |one: u32, other: u32| one.min(other)..one.max(other).saturating_add(1);
        Area {
            lines: span(self.active.0, self.corner.0),
            columns: span(self.active.1, self.corner.1),
        }
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}
