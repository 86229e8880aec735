//! A change to the workspace, made whole or not at all.

use crate::carried::Carried;
use crate::{Digest, Effect, Facts, Item, Key, Kind, NextIds, Object, Snapshot, Source, Turn};
use serde::Serialize;
use std::collections::BTreeMap;
use table::{Table, TableId};

#[derive(Serialize)]
pub struct Write {
    pub kind: Kind,
    pub title: String,
    pub turn: Turn,
    /// `None` deletes.
    pub edits: BTreeMap<Key, Option<Item>>,
    pub record: Option<Digest>,
    pub takes_back: Option<Digest>,
    pub restored: Option<Digest>,
    pub ledgers: Vec<Digest>,
    /// Named by the fields above, directly or through snapshots.
    #[serde(skip)]
    pub objects: Vec<Object>,
    #[serde(skip)]
    pub carried: Vec<Carried>,
}

impl Write {
    pub fn new(kind: Kind, title: String) -> Write {
        Write {
            kind,
            title,
            turn: Turn::Change,
            edits: BTreeMap::new(),
            record: None,
            takes_back: None,
            restored: None,
            ledgers: Vec::new(),
            objects: Vec::new(),
            carried: Vec::new(),
        }
    }

    /// Adds a text object, for the caller to name somewhere.
    pub fn add_text(&mut self, text: &str) -> Digest {
        let object = Object::Text(text.into());
        let digest = object.digest();
        self.objects.push(object);
        digest
    }

    /// Adds a table's snapshot and parts, for the caller to name somewhere.
    pub fn add_table(&mut self, table: &Table) -> Digest {
        let (snapshot, parts) = Snapshot::of(table);
        self.objects.extend(parts);
        self.add_text(&snapshot.to_json())
    }

    pub fn put(&mut self, key: Key, item: Item) -> &mut Item {
        self.edits.entry(key).or_default().insert(item)
    }

    pub fn put_text(&mut self, path: &str, text: &str, source: Source) -> &mut Item {
        let item = Item {
            name: path.to_owned(),
            object: self.add_text(text),
            size: text.len() as u64,
            next_ids: NextIds::default(),
            source,
            inputs: Vec::new(),
        };
        self.put(Key::File(path.to_owned()), item)
    }

    pub fn put_table(
        &mut self,
        id: TableId,
        name: &str,
        table: &Table,
        source: Source,
    ) -> &mut Item {
        let item = Item {
            name: name.to_owned(),
            object: self.add_table(table),
            size: table.rows.len() as u64,
            next_ids: NextIds::of(table),
            source,
            inputs: Vec::new(),
        };
        self.put(Key::Table(id), item)
    }

    /// The workspace starts again from this write alone, and everything else is deleted.
    pub(crate) fn starts_afresh(&self) -> bool {
        matches!(self.kind, Kind::Prune | Kind::Clear)
    }

    pub(crate) fn frees_room(&self) -> bool {
        self.starts_afresh() || self.kind == Kind::Delete
    }

    /// The commit that makes this change to the items of `parent`.
    pub(crate) fn commit(
        &self,
        parent: &crate::Status,
        proposal: Digest,
        at: u64,
    ) -> crate::Commit {
        let mut items = if self.starts_afresh() {
            crate::Items::new()
        } else {
            parent.items().clone()
        };
        for (key, item) in &self.edits {
            let Some(mut item) = item.clone() else {
                items.remove(key);
                continue;
            };
            if let Some(earlier) = parent.items().get(key) {
                item.next_ids = item.next_ids.max(earlier.next_ids);
            }
            items.insert(key.clone(), item);
        }
        crate::Commit {
            parent: parent.head().filter(|_| !self.starts_afresh()),
            proposal,
            at,
            kind: self.kind,
            title: self.title.clone(),
            turn: self.turn.clone(),
            items,
            record: self.record,
            takes_back: self.takes_back,
            restored: self.restored,
            ledgers: self.ledgers.clone(),
        }
    }
}

impl Effect for Write {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn facts(&self) -> Facts {
        Facts {
            content: Digest::of_json(self),
            ..Facts::default()
        }
    }
}
