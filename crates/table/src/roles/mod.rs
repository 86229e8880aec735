//! What each row of a report is. Only data is filtered, counted, matched or summed.

mod naming;
mod places;
mod sums;

pub use naming::RowNames;
pub use places::Sections;
pub use sums::is_total;

use crate::reading::number::parse_stored;
use crate::{ColumnId, RowId, Rows, Table};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Data,
    Heading,
    Subtotal,
    Total,
    Balance,
    Rule,
    Note,
}

impl Role {
    pub const ALL: [(Role, &str); 7] = [
        (Role::Data, "data"),
        (Role::Heading, "heading"),
        (Role::Subtotal, "subtotal"),
        (Role::Total, "total"),
        (Role::Balance, "balance"),
        (Role::Rule, "rule"),
        (Role::Note, "note"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn named(name: &str) -> Option<Role> {
        let found = Self::ALL
            .iter()
            .find(|(_, own)| own.eq_ignore_ascii_case(name.trim()));
        found.map(|(role, _)| *role)
    }

    /// `data`, or `a heading`.
    pub fn in_words(self) -> String {
        match self {
            Role::Data => self.name().to_owned(),
            _ => format!("a {}", self.name()),
        }
    }

    pub fn adds_up(self) -> bool {
        matches!(self, Role::Subtotal | Role::Total)
    }
}

/// A row that is not plainly data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowRole {
    pub row: RowId,
    pub role: Role,
    /// It may be data after all. It is treated so until a step depends on it, which then asks.
    pub in_doubt: bool,
    /// The rows that it adds up, or the one that a note continues.
    pub about: Range<RowId>,
    /// Instead, the rows that it follows from, as a profit does from two totals.
    pub terms: Vec<Term>,
    /// The columns in which it is their sum.
    pub sums: Vec<ColumnId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub row: RowId,
    /// It is taken away.
    pub is_less: bool,
}

impl RowRole {
    pub fn new(row: RowId, role: Role) -> RowRole {
        RowRole {
            row,
            role,
            ..RowRole::default()
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claim {
    Total,
    Count,
    ClosingBalance,
    RunningBalance,
}

/// Something that the file states, and that its rows did not bear out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    pub claim: Claim,
    /// The row of the file that states it, from 0.
    pub line: u32,
    /// Where it casts doubt on just one column.
    pub column: Option<ColumnId>,
    /// In plain digits, with a decimal point and no sign.
    pub difference: String,
}

impl Dispute {
    /// Whether this is the difference that the user has named.
    pub fn is_by(&self, difference: &str) -> bool {
        let size = |text: &str| parse_stored(text.trim()).map(|number| number.abs());
        size(difference).is_some() && size(difference) == size(&self.difference)
    }

    pub fn in_words(&self, table: &Table) -> String {
        let claim = match self.claim {
            Claim::Total => "total",
            Claim::Count => "count of rows",
            Claim::ClosingBalance => "closing balance",
            Claim::RunningBalance => "running balance",
        };
        let column = self.column.and_then(|id| table.column_by_id(id));
        let of = column.map(|column| format!(" of {}", crate::text::quoted(&column.name)));
        format!(
            "The {claim}{} in row {} of the file differs from what the rows give by {}.",
            of.unwrap_or_default(),
            self.line + 1,
            self.difference
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    /// In order of id. Some may have left the table.
    pub rows: Vec<RowRole>,
    pub disputes: Vec<Dispute>,
}

impl Roles {
    pub fn get(&self, row: RowId) -> Option<&RowRole> {
        let index = self.rows.binary_search_by_key(&row, |own| own.row).ok()?;
        Some(&self.rows[index])
    }

    /// A row in doubt counts as data.
    pub fn of(&self, row: RowId) -> Role {
        let sure = self.get(row).filter(|own| !own.in_doubt);
        sure.map_or(Role::Data, |own| own.role)
    }

    pub fn is_data(&self, row: RowId) -> bool {
        self.of(row) == Role::Data
    }
}

impl Table {
    /// The rows that it holds and that are not plainly data.
    pub fn row_roles(&self) -> impl Iterator<Item = &RowRole> {
        self.roles
            .rows
            .iter()
            .filter(|own| self.rows.holds(own.row))
    }

    pub fn is_all_data(&self) -> bool {
        self.row_roles().all(|own| own.in_doubt)
    }

    pub fn data_rows(&self) -> Arc<Rows> {
        if self.is_all_data() {
            return self.rows.clone();
        }
        let mut is_data = self.rows.held().to_vec();
        for own in self.row_roles() {
            is_data[own.row as usize] = own.in_doubt;
        }
        self.rows.part(|row| is_data[row as usize])
    }

    /// The table without its headings, totals and the like.
    pub fn data(&self) -> Table {
        Table {
            rows: self.data_rows(),
            ..self.clone()
        }
    }

    /// Settles what some rows are.
    pub fn set_role(&mut self, rows: &[RowId], role: Role) {
        let changing: Rows = rows
            .iter()
            .copied()
            .filter(|row| self.roles.of(*row) != role || role == Role::Data)
            .collect();
        let roles = Arc::make_mut(&mut self.roles);
        roles.rows.retain(|own| !changing.holds(own.row));
        if role != Role::Data {
            roles
                .rows
                .extend(changing.iter().map(|row| RowRole::new(*row, role)));
            roles.rows.sort_by_key(|own| own.row);
        }
        let data = self.data_rows();
        for column in &mut self.columns {
            column.review_reading(&data);
        }
        if role.adds_up() {
            self.find_what_is_added(&changing);
        }
    }
}
