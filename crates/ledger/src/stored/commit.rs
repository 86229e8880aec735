//! A commit, version 2.

use super::{Stored, commit_v1, format_of, parse, to_json};
use crate::{Digest, Kind, LedgerError, Object, mirror};
use table::TableId;

const FORMAT: u32 = 2;

mirror! {
    struct Commit for crate::Commit {
        parent: Option<Digest>,
        proposal: Digest,
        at: u64,
        kind: Kind,
        title: String,
        turn: Turn,
        items: Items,
        record: Option<Digest>,
        takes_back: Option<Digest>,
        restored: Option<Digest>,
        ledgers: Vec<Digest>,
    }

    enum Turn for crate::Turn {
        Change,
        Undo { undo_stack: Vec<Digest> },
        Redo { next_redo: Option<Digest> },
        Start { undo_stack: Vec<Digest> },
        Restore { undo_stack: Vec<Digest> },
    }

    enum Key for crate::Key {
        Table(id: TableId),
        File(path: String),
    }

    struct Item for crate::Item {
        name: String,
        object: Digest,
        size: u64,
        next_ids: NextIds,
        source: Source,
        inputs: Vec<Input>,
    }

    struct NextIds for crate::NextIds {
        row: u32,
        column: u32,
        generation: u32,
    }

    enum Source for crate::Source {
        Import { from: String, version: Option<Digest> },
        Plan { about: String, started_on: Option<TableId>, record: Option<Digest> },
    }

    struct Input for crate::Input {
        key: Key,
        version: Digest,
        columns: Option<ColumnsRead>,
        fills: Vec<u32>,
    }

    struct ColumnsRead for crate::ColumnsRead {
        ids: Vec<u32>,
        fingerprint: Digest,
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Items(Vec<(Key, Item)>);

impl Stored<crate::Items> for Items {
    fn from_live(live: &crate::Items) -> Self {
        Items(
            live.iter()
                .map(|(key, item)| (Key::from_live(key), Item::from_live(item)))
                .collect(),
        )
    }

    fn into_live(self) -> crate::Items {
        self.0
            .into_iter()
            .map(|(key, item)| (key.into_live(), item.into_live()))
            .collect()
    }
}

impl crate::Commit {
    pub(crate) fn to_object(&self) -> Object {
        Object::Text(to_json(FORMAT, Commit::from_live(self)).into())
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<crate::Commit, LedgerError> {
        match format_of(bytes, FORMAT)? {
            1 => Ok(parse::<commit_v1::Commit>(bytes)?.migrate()),
            _ => Ok(parse::<Commit>(bytes)?.into_live()),
        }
    }
}
