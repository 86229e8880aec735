//! The commits behind the present state.

use super::Workspace;
use crate::plan::{Alias, Record};
use crate::{EngineError, Outcome};
use ledger::{Commit, Digest, Items, Key, Store, Turn, changed_keys};
use protocol::HistoryEntry;
use std::collections::{BTreeSet, HashSet};
use table::TableId;

/// A change that Undo has not gone back past.
pub struct Standing {
    pub digest: Digest,
    pub commit: Commit,
    /// What the workspace held before it.
    pub before: Items,
    /// It has been undone alone, or is itself such an undoing.
    pub is_cancelled: bool,
}

impl Standing {
    pub fn changed_keys(&self) -> Vec<Key> {
        changed_keys(&self.before, &self.commit.items)
    }

    pub fn changes_content_of(&self, key: &Key) -> bool {
        let object = |items: &Items| items.get(key).map(|item| item.object);
        object(&self.before) != object(&self.commit.items)
    }
}

/// Finds what each version 1 commit took back: the latest change before it that has that title.
fn cancel_by_title(newest_first: &mut [Standing]) {
    for place in (0..newest_first.len()).rev() {
        let (later, earlier) = newest_first.split_at_mut(place + 1);
        let undoing = &mut later[place];
        let Some(title) = undoing.commit.title_taken_back_in_v1() else {
            continue;
        };
        if let Some(taken) = earlier
            .iter_mut()
            .find(|own| !own.is_cancelled && own.commit.title == title)
        {
            taken.is_cancelled = true;
            undoing.is_cancelled = true;
            undoing.commit.takes_back = Some(taken.digest);
        }
    }
}

impl<S: Store> Workspace<S> {
    pub async fn more_history(&mut self) -> Outcome {
        self.history_wanted *= 4;
        self.catch_up().await
    }

    pub async fn commit(&mut self, digest: Digest) -> Outcome<Commit> {
        Ok(self.ledger.reader().await?.commit(digest).await?)
    }

    /// What the workspace held before a commit.
    pub async fn items_before(&mut self, commit: &Commit) -> Outcome<Items> {
        match commit.parent {
            Some(parent) => Ok(self.commit(parent).await?.items),
            None => Ok(Items::new()),
        }
    }

    /// A commit that the page has been told of.
    pub async fn find_commit(&mut self, id: &str) -> Outcome<(Digest, Commit)> {
        let digest = serde_json::from_value(id.into()).map_err(|_| EngineError::NotInHistory)?;
        Ok((
            digest,
            self.commit(digest)
                .await
                .map_err(|_| EngineError::NotInHistory)?,
        ))
    }

    /// Newest first, back to the start or to a restore that replaced everything, or only as far as
    /// `oldest`.
    pub async fn standing(&mut self, oldest: Option<Digest>) -> Outcome<Vec<Standing>> {
        let mut stack = self
            .status
            .commit
            .as_ref()
            .map(|(digest, commit)| commit.undo_stack(*digest))
            .unwrap_or_default();
        let mut reader = self.ledger.reader().await?;
        let mut found = Vec::new();
        let mut taken_back = HashSet::new();
        while !stack.is_empty() {
            let digest = stack.remove(0);
            let commit = reader.commit(digest).await?;
            let mut before = Items::new();
            if let Some(parent_digest) = commit.parent {
                let parent = reader.commit(parent_digest).await?;
                stack.splice(..0, parent.undo_stack(parent_digest));
                before = parent.items;
            }
            taken_back.extend(commit.takes_back);
            let is_last = Some(digest) == oldest || matches!(commit.turn, Turn::Restore { .. });
            let is_cancelled = commit.takes_back.is_some() || taken_back.contains(&digest);
            found.push(Standing {
                digest,
                commit,
                before,
                is_cancelled,
            });
            if is_last {
                break;
            }
        }
        cancel_by_title(&mut found);
        Ok(found)
    }

    /// The plan that a commit ran, if it ran one. `before` is what the workspace held then.
    pub async fn record_of(&mut self, commit: &Commit, before: &Items) -> Outcome<Option<Record>> {
        let Some(digest) = commit.record else {
            return Ok(None);
        };
        let (mut record, named_aliases) = Record::from_json(&self.text_of(digest).await?)?;
        for alias in named_aliases {
            let Some((key, item)) = before.iter().find(|(_, item)| item.name == alias.table) else {
                continue;
            };
            let table = self.table_of(item, &[]).await?;
            if let Some((table, column)) = key.table().zip(table.column_named(&alias.actual)) {
                record.aliases.push(Alias {
                    table,
                    column: column.id,
                    known_as: alias.expected,
                });
            }
        }
        Ok(Some(record))
    }

    /// The ledgers of the workspaces that were restored into this one, as text.
    pub async fn adopted_ledgers(&mut self) -> Outcome<Vec<String>> {
        let mut reader = self.ledger.reader().await?;
        let history = reader.history(usize::MAX).await;
        let mut seen = BTreeSet::new();
        let mut texts = Vec::new();
        for digest in history.iter().flat_map(|(_, commit)| &commit.ledgers) {
            if seen.insert(*digest) {
                texts.extend(reader.text(*digest).await.ok());
            }
        }
        // A later backup of the same workspace holds the whole of an earlier one's ledger.
        let is_within =
            |text: &String, other: &String| other.len() > text.len() && other.starts_with(text);
        let own = String::from_utf8_lossy(&reader.ledger().await?.0).into_owned();
        let is_new = |text: &&String| {
            !own.starts_with(*text) && !texts.iter().any(|other| is_within(text, other))
        };
        Ok(texts.iter().filter(is_new).cloned().collect())
    }

    pub fn latest_table(&self) -> Option<TableId> {
        let mut changed = self
            .entries()
            .into_iter()
            .flat_map(|entry| entry.tables)
            .map(|(id, _)| id);
        let latest = changed.find(|id| self.table_item(*id).is_ok());
        latest.or_else(|| self.tables().first().map(|(id, _)| *id))
    }

    pub(super) fn entries(&self) -> Vec<HistoryEntry> {
        let nothing = Items::new();
        let entry = |(digest, commit): &(Digest, Commit)| {
            let parent = self
                .history
                .iter()
                .find(|(digest, _)| Some(*digest) == commit.parent);
            let changed = changed_keys(
                parent.map_or(&nothing, |(_, parent)| &parent.items),
                &commit.items,
            );
            let named = |key: &Key| Some((key.table()?, commit.items.get(key)?.name.clone()));
            let mut tables: Vec<_> = changed.iter().filter_map(named).collect();
            tables.sort_by(|(_, one), (_, other)| one.cmp(other));
            HistoryEntry {
                commit: digest.to_string(),
                title: commit.turn.titled(&commit.title),
                at: commit.at,
                has_steps: commit.record.is_some(),
                tables,
            }
        };
        self.history
            .iter()
            .take(self.history_wanted)
            .map(entry)
            .collect()
    }
}
