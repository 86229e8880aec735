//! One table or file of the workspace, and what it was made from.

use crate::Digest;
use serde::Serialize;
use std::collections::BTreeMap;
use table::{ColumnId, Table, TableId};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(into = "String")]
pub enum Key {
    Table(TableId),
    /// A text file, by its path under one of the five roots.
    File(String),
}

impl Key {
    pub fn table(&self) -> Option<TableId> {
        match self {
            Key::Table(id) => Some(*id),
            Key::File(_) => None,
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> String {
        match key {
            Key::Table(id) => format!("table:{}", id.0),
            Key::File(path) => path,
        }
    }
}

pub type Items = BTreeMap<Key, Item>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Item {
    /// A table's name, or a file's path.
    pub name: String,
    pub object: Digest,
    /// Rows of a table, or bytes of a file.
    pub size: u64,
    pub next_ids: NextIds,
    pub source: Source,
    /// The other tables and files that went into it.
    pub inputs: Vec<Input>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Source {
    Import {
        /// For a table, the SHA-256 of its file. For a text, words that say where it came from.
        from: String,
        /// The table as it was imported, while the history has it.
        version: Option<Digest>,
    },
    /// Made by a plan or a script, over the versions in `inputs`.
    Plan {
        about: String,
        started_on: Option<TableId>,
        /// The plan's record, while the history has it.
        record: Option<Digest>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Input {
    pub key: Key,
    pub version: Digest,
    /// If only some of a table was read, other changes to it do not matter.
    pub columns: Option<ColumnsRead>,
    /// The columns that it filled. With none, it shaped the whole.
    pub fills: Vec<ColumnId>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnsRead {
    pub ids: Vec<ColumnId>,
    pub fingerprint: Digest,
}

/// The first ids that no version of a table has used. They never go down, even on Undo.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct NextIds {
    pub row: u32,
    pub column: u32,
    pub generation: u32,
}

impl NextIds {
    pub fn of(table: &Table) -> NextIds {
        NextIds {
            row: table.next_row,
            column: table.next_column,
            generation: table.generation + 1,
        }
    }

    pub fn max(self, other: NextIds) -> NextIds {
        NextIds {
            row: self.row.max(other.row),
            column: self.column.max(other.column),
            generation: self.generation.max(other.generation),
        }
    }

    /// Keeps the table from giving out any of the ids that have been used.
    pub fn reserve_in(self, table: &mut Table) {
        table.next_row = table.next_row.max(self.row);
        table.next_column = table.next_column.max(self.column);
    }
}

impl Source {
    pub fn note(words: String) -> Source {
        Source::Import {
            from: words,
            version: None,
        }
    }
}

impl Item {
    /// The table as it was imported.
    pub fn import(&self) -> Option<Digest> {
        match self.source {
            Source::Import { version, .. } => version,
            Source::Plan { .. } => None,
        }
    }

    pub fn set_import(&mut self, import: Option<Digest>) {
        if let Source::Import { version, .. } = &mut self.source {
            *version = import;
        }
    }

    pub fn is_from_file(&self, sha256: &str) -> bool {
        matches!(&self.source, Source::Import { from, .. } if from == sha256)
    }

    pub fn started_on(&self) -> Option<TableId> {
        match self.source {
            Source::Import { .. } => None,
            Source::Plan { started_on, .. } => started_on,
        }
    }

    pub fn record(&self) -> Option<Digest> {
        match self.source {
            Source::Import { .. } => None,
            Source::Plan { record, .. } => record,
        }
    }

    /// Names that differ only in case would collide as sheets and as files.
    pub fn has_name(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }

    fn is_same_version(&self, other: &Item) -> bool {
        self.object == other.object
            && self.name == other.name
            && self.source == other.source
            && self.inputs == other.inputs
    }
}

/// What was added, removed or changed between two states of the workspace.
pub fn changed_keys(before: &Items, after: &Items) -> Vec<Key> {
    let has_changed =
        |(key, item): &(&Key, &Item)| before.get(key).is_none_or(|old| !old.is_same_version(item));
    let removed = before.keys().filter(|key| !after.contains_key(key));
    after
        .iter()
        .filter(has_changed)
        .map(|(key, _)| key)
        .chain(removed)
        .cloned()
        .collect()
}
