//! A plan's record as it is stored, version 3, which adds typed formulas to version 2.

use super::stored_v1;
use ledger::stored::{Stored, format_of, parse, to_json};
use ledger::{LedgerError, mirror};
use std::collections::BTreeMap;
use table::TableId;

const FORMAT: u32 = 3;

mirror! {
    struct Record for super::Record {
        table: String,
        tables: BTreeMap<String, TableId>,
        fixed: Fixed,
        entries: Vec<Entry>,
        marks: Vec<Box<Mark>>,
        aliases: Vec<Alias>,
    }

    struct Fixed for steps::Fixed {
        today: String,
        seed: u32,
    }

    struct Alias for super::Alias {
        table: TableId,
        column: u32,
        known_as: String,
    }

    struct Entry for super::Entry {
        id: EntryId,
        action: Action,
        skipped: bool,
        unticked: Vec<Unticked>,
    }

    struct Unticked for super::Unticked {
        kind: ChangeKind,
        column: Option<ColumnRef>,
    }

    enum Action for super::Action {
        Step(step: Step),
        Edits(edits: HandEdits),
    }

    struct HandEdits for super::HandEdits {
        scope: Option<Scope>,
        overrides: Vec<EntryId>,
        edits: Vec<Box<Edit>>,
    }

    enum Edit for super::Edit {
        Set {
            rows: Vec<RowRef>,
            columns: Vec<ColumnRef>,
            texts: Vec<Vec<String>>,
            typed_as: Vec<Option<Convention>>
        },
        Formula {
            row: RowRef,
            column: ColumnRef,
            formula: String,
            written_for: u32,
            added: Vec<AddedColumn>
        },
        Insert { id: EntryId, before: Option<RowRef>, count: u32 },
        Delete { rows: Vec<RowRef> },
    }

    struct AddedColumn for super::AddedColumn {
        id: u32,
        column: ColumnRef,
    }

    enum Convention for table::Convention {
        DecimalPoint,
        DecimalComma,
        DayFirst,
        MonthFirst,
    }

    struct Mark for super::Mark {
        id: EntryId,
        scope: Option<Scope>,
        rows: Vec<RowRef>,
        columns: Vec<ColumnRef>,
    }

    struct Scope for super::Scope {
        table: TableId,
        rows: RowSet,
    }

    enum RowSet for super::RowSet {
        Stored { generation: u32 },
        Made { by: EntryId },
    }

    enum RowRef for super::RowRef {
        Stored(id: u32),
        Inserted { by: EntryId, index: u32 },
        Made { by: EntryId, key: Vec<String>, occurrence: usize },
    }

    enum ColumnRef for super::ColumnRef {
        Stored(id: u32),
        Made { by: EntryId, name: String },
    }

    enum ChangeKind for table::groups::ChangeKind {
        Emptied,
        NoLongerFits,
        Jumped,
        Cut,
        ColumnRemoved,
        RowRemoved,
        Changed,
        RowAdded,
        Filled,
        ColumnAdded,
        Retyped,
        Reformatted,
        Case,
        Spaces,
        Reordered,
        FormulaReplaced,
        FormulaWritten,
        Recalculated,
    }
}

/// The kinds have the same names in version 1.
#[derive(serde::Deserialize)]
pub(super) struct StoredKind(ChangeKind);

impl StoredKind {
    pub(super) fn into_live(self) -> table::groups::ChangeKind {
        self.0.into_live()
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct EntryId(u64);

impl Stored<protocol::EntryId> for EntryId {
    fn from_live(live: &protocol::EntryId) -> Self {
        EntryId(live.0)
    }

    fn into_live(self) -> protocol::EntryId {
        protocol::EntryId(self.0)
    }
}

/// A step is written as in a recipe, which is a format of its own.
#[derive(serde::Serialize, serde::Deserialize)]
struct Step(steps::Step);

impl Stored<steps::Step> for Step {
    fn from_live(live: &steps::Step) -> Self {
        Step(live.clone())
    }

    fn into_live(self) -> steps::Step {
        self.0
    }
}

impl super::Record {
    pub fn to_json(&self) -> String {
        to_json(FORMAT, Record::from_live(self))
    }

    /// A version 1 record also gives the aliases that it knew by name, for the caller to find.
    pub fn from_json(text: &str) -> Result<(super::Record, Vec<stored_v1::Alias>), LedgerError> {
        match format_of(text.as_bytes(), FORMAT)? {
            1 => Ok(parse::<stored_v1::Record>(text.as_bytes())?.migrate()),
            _ => Ok((parse::<Record>(text.as_bytes())?.into_live(), Vec::new())),
        }
    }
}
