//! A commit, version 1, in which a table was known by its name.

use crate::{Digest, Input, Key, Kind, NextIds, Source};
use serde::Deserialize;
use std::collections::BTreeMap;
use table::TableId;

#[derive(Deserialize)]
pub struct Commit {
    parent: Option<Digest>,
    proposal: Digest,
    at: u64,
    kind: Kind,
    title: String,
    turn: Turn,
    items: BTreeMap<String, Item>,
    recipe: Option<Digest>,
    /// The restored history's last commit, and its ledger.
    restored: Option<(Digest, Digest)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    Change,
    Undo { next_undo: Option<Digest> },
    Redo { next_redo: Option<Digest> },
    Start { next_undo: Option<Digest> },
}

#[derive(Deserialize)]
struct Item {
    object: Digest,
    size: u64,
    import: Option<Digest>,
    #[serde(default)]
    provenance: String,
    #[serde(default)]
    inputs: BTreeMap<String, Digest>,
}

/// Made from the name, so that every tab and every commit arrives at the same id.
pub fn table_id_in_v1(name: &str) -> TableId {
    let hash = Digest::of(name).0;
    TableId(
        hash[..6]
            .iter()
            .fold(0, |id, byte| id << 8 | u64::from(*byte)),
    )
}

fn key_and_name(stored: &str) -> (Key, &str) {
    match stored.strip_prefix("table:") {
        Some(name) => (Key::Table(table_id_in_v1(name)), name),
        None => (Key::File(stored.to_owned()), stored),
    }
}

impl crate::Commit {
    /// Version 1 recorded only the title of a change that it undid alone.
    pub fn title_taken_back_in_v1(&self) -> Option<&str> {
        let is_undo_alone = self.kind == Kind::Undo && self.turn == crate::Turn::Change;
        let title = self.title.strip_prefix("Takes back: ");
        title.filter(|_| is_undo_alone && self.takes_back.is_none())
    }
}

impl Commit {
    pub fn migrate(self) -> crate::Commit {
        let items = self
            .items
            .iter()
            .map(|(key, item)| self.migrate_item(key, item))
            .collect();
        let title = match self.turn {
            Turn::Undo { .. } => self.title.trim_start_matches("Undoes: "),
            Turn::Redo { .. } => self.title.trim_start_matches("Redoes: "),
            Turn::Change | Turn::Start { .. } => &self.title,
        };
        let turn = match self.turn {
            Turn::Change => crate::Turn::Change,
            Turn::Undo { next_undo } => crate::Turn::Undo {
                undo_stack: Vec::from_iter(next_undo),
            },
            Turn::Redo { next_redo } => crate::Turn::Redo { next_redo },
            Turn::Start { next_undo } => crate::Turn::Start {
                undo_stack: Vec::from_iter(next_undo),
            },
        };
        let (restored, ledger) = self.restored.unzip();
        crate::Commit {
            parent: self.parent,
            proposal: self.proposal,
            at: self.at,
            kind: self.kind,
            title: title.to_owned(),
            turn,
            items,
            record: self.recipe,
            takes_back: None,
            restored,
            ledgers: Vec::from_iter(ledger),
        }
    }

    fn migrate_item(&self, stored_key: &str, item: &Item) -> (Key, crate::Item) {
        let (key, name) = key_and_name(stored_key);
        let inputs: Vec<Input> = item
            .inputs
            .iter()
            .map(|(key, version)| self.migrate_input(key, *version))
            .collect();
        let source = if inputs.is_empty() {
            Source::Import {
                from: item.provenance.clone(),
                version: item.import,
            }
        } else {
            // A table made from another kept the hash of that one's file.
            let is_from_same_file = |key: &&String| {
                self.items
                    .get(*key)
                    .is_some_and(|input| input.provenance == item.provenance)
            };
            let original = item
                .inputs
                .keys()
                .find(is_from_same_file)
                .and_then(|key| key_and_name(key).0.table());
            let started_on = original.or(inputs.iter().find_map(|input| input.key.table()));
            Source::Plan {
                about: item.provenance.clone(),
                started_on,
                record: None,
            }
        };
        let next_ids = NextIds::default();
        (
            key,
            crate::Item {
                name: name.to_owned(),
                object: item.object,
                size: item.size,
                next_ids,
                source,
                inputs,
            },
        )
    }

    /// An input that was renamed is found again by its content.
    fn migrate_input(&self, stored_key: &str, version: Digest) -> Input {
        let renamed = self
            .items
            .iter()
            .find(|(_, item)| item.object == version)
            .map(|(key, _)| key.as_str());
        let stored_key = if self.items.contains_key(stored_key) {
            stored_key
        } else {
            renamed.unwrap_or(stored_key)
        };
        Input {
            key: key_and_name(stored_key).0,
            version,
            columns: None,
            fills: Vec::new(),
        }
    }
}
