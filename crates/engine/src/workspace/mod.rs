//! What is stored, as last read, with the tables that are in memory.

mod freshness;
mod history;
mod loaded;

pub use history::Standing;

use crate::calculator::{copy_of, put_in_order};
use crate::{EngineError, Outcome};
use freshness::Freshness;
use ledger::{Base, Commit, Digest, Item, Items, Key, Ledger, Moved, Status, Store};
use loaded::Loaded;
use origin::HasOrigin;
use protocol::{FileInfo, TableInfo};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use table::{Table, TableId};

const HISTORY_PAGE: usize = 30;

pub struct Workspace<S> {
    pub ledger: Ledger<S>,
    pub status: Status,
    durable: bool,
    /// The newest commits: one more than are wanted, if there are so many.
    history: Vec<(Digest, Commit)>,
    history_wanted: usize,
    loaded: Loaded,
    freshness: Freshness,
    /// For each stored recipe, the other tables that it knows how to read.
    recipe_tables: HashMap<Digest, Vec<String>>,
}

impl<S: Store> Workspace<S> {
    pub fn new(ledger: Ledger<S>, durable: bool) -> Self {
        Workspace {
            ledger,
            status: Status::default(),
            durable,
            history: Vec::new(),
            history_wanted: HISTORY_PAGE,
            loaded: Loaded::default(),
            freshness: Freshness::default(),
            recipe_tables: HashMap::new(),
        }
    }

    pub async fn catch_up(&mut self) -> Outcome {
        let mut reader = self.ledger.reader().await?;
        self.status = reader.status().await?;
        self.history = reader.history(self.history_wanted + 1).await;
        self.freshness
            .update(&mut reader, self.status.items())
            .await;
        for item in self
            .status
            .items()
            .values()
            .filter(|item| item.name.ends_with(protocol::RECIPE_ENDING))
        {
            if let Entry::Vacant(entry) = self.recipe_tables.entry(item.object) {
                let recipe = reader
                    .text(item.object)
                    .await
                    .ok()
                    .and_then(|text| steps::Plan::parse(&text).ok());
                let tables = recipe.map(|recipe| recipe.tables.into_keys().collect());
                entry.insert(tables.unwrap_or_default());
            }
        }
        Ok(())
    }

    pub fn items(&self) -> &Items {
        self.status.items()
    }

    pub fn table_item(&self, id: TableId) -> Outcome<&Item> {
        self.items()
            .get(&Key::Table(id))
            .ok_or(EngineError::MissingTable)
    }

    pub fn file_item(&self, path: &str) -> Outcome<&Item> {
        self.items()
            .get(&Key::File(path.to_owned()))
            .ok_or_else(|| EngineError::Missing(path.to_owned()))
    }

    /// In order of name.
    pub fn tables(&self) -> Vec<(TableId, &Item)> {
        let mut tables: Vec<_> = self
            .items()
            .iter()
            .filter_map(|(key, item)| Some((key.table()?, item)))
            .collect();
        tables.sort_by_key(|(_, item)| &item.name);
        tables
    }

    /// The tables that were imported from one file.
    pub fn imports_of(&self, sha256: &str) -> Vec<(TableId, Item)> {
        let tables = self.tables().into_iter();
        let own = tables.filter(|(_, item)| item.is_from_file(sha256));
        own.map(|(id, item)| (id, item.clone())).collect()
    }

    /// The tables in `items` that are recalculated together with this one, itself among them.
    pub async fn family_of(
        &mut self,
        table: &Table,
        items: &Items,
    ) -> Outcome<Vec<(TableId, Table)>> {
        let mut family = Vec::new();
        let is_from_file =
            |item: &Item| table.place().is_some() && item.is_from_file(&table.origin().sha256);
        for (key, item) in items.iter().filter(|(_, item)| is_from_file(item)) {
            let other = self.table_of(item, &[table]).await?;
            if copy_of(&other) == copy_of(table) {
                family.extend(key.table().map(|id| (id, other)));
            }
        }
        put_in_order(&mut family);
        Ok(family)
    }

    /// A table as it was imported, if that is still kept.
    pub async fn import_of(&mut self, item: &Item, table: &Table) -> Outcome<Option<Table>> {
        match item.import() {
            Some(import) => Ok(Some(self.version(&item.name, import, &[table]).await?)),
            None => Ok(None),
        }
    }

    pub fn table_named(&self, name: &str) -> Option<TableId> {
        self.items()
            .iter()
            .filter(|(_, item)| item.has_name(name))
            .find_map(|(key, _)| key.table())
    }

    pub fn is_name_taken(&self, name: &str) -> bool {
        self.items().values().any(|item| item.has_name(name))
    }

    /// The imported table that an item was made from, by way of any number of others.
    pub fn root_of(&self, mut id: TableId) -> TableId {
        for _ in 0..self.items().len() {
            match self.table_item(id).ok().and_then(Item::started_on) {
                Some(original) => id = original,
                None => break,
            }
        }
        id
    }

    pub fn base(&self, keys: impl IntoIterator<Item = Key>) -> Base {
        Base::of(keys, self.items())
    }

    /// Any commit at all is a conflict with this base.
    pub fn whole_base(&self) -> Base {
        Base::Commit(self.status.head())
    }

    pub fn moved(&self, base: &Base) -> Vec<Moved> {
        base.moved(self.status.head(), self.items())
    }

    pub async fn table(&mut self, id: TableId) -> Outcome<Table> {
        let item = self.table_item(id)?.clone();
        self.table_of(&item, &[]).await
    }

    /// The table that an item of any commit holds, ready to be changed.
    pub async fn table_of(&mut self, item: &Item, near: &[&Table]) -> Outcome<Table> {
        let mut table = self.version(&item.name, item.object, near).await?;
        item.next_ids.reserve_in(&mut table);
        Ok(table)
    }

    /// Any stored version of a table. It shares parts with those in memory, and with `near`.
    pub async fn version(&mut self, name: &str, digest: Digest, near: &[&Table]) -> Outcome<Table> {
        if let Some(table) = self.loaded.get(digest) {
            return Ok(table);
        }
        let in_memory = self.loaded.tables().chain(near.iter().copied());
        let table = self.ledger.reader().await?.table(digest, in_memory).await;
        let table = table.map_err(|cause| EngineError::Damaged {
            name: name.to_owned(),
            cause,
        })?;
        self.keep_in_memory([(digest, table.clone())]);
        Ok(table)
    }

    /// Holds these versions, such as ones about to be stored, and lets go of any other that is not
    /// current.
    pub fn keep_in_memory(&mut self, tables: impl IntoIterator<Item = (Digest, Table)>) {
        let current: HashSet<Digest> = self.items().values().map(|item| item.object).collect();
        self.loaded.keep_only(&current);
        for (digest, table) in tables {
            self.loaded.add(digest, table);
        }
    }

    pub async fn text(&mut self, path: &str) -> Outcome<String> {
        let digest = self.file_item(path)?.object;
        self.text_of(digest).await
    }

    pub async fn text_of(&mut self, digest: Digest) -> Outcome<String> {
        Ok(self.ledger.reader().await?.text(digest).await?)
    }

    fn table_info(&self, id: TableId, item: &Item) -> TableInfo {
        let heading = self.loaded.heading(item.object);
        TableInfo {
            id,
            name: item.name.clone(),
            rows: item.size,
            columns: heading
                .map(|heading| heading.columns.clone())
                .unwrap_or_default(),
            link: heading.and_then(|heading| heading.link.clone()),
            is_sheet: heading.is_some_and(|heading| heading.is_sheet),
            outdated: self.freshness.of(&Key::Table(id)),
        }
    }

    fn file_info(&self, key: &Key, item: &Item) -> FileInfo {
        let (ledger::Source::Import {
            from: provenance, ..
        }
        | ledger::Source::Plan {
            about: provenance, ..
        }) = &item.source;
        FileInfo {
            path: item.name.clone(),
            bytes: item.size,
            provenance: provenance.clone(),
            outdated: self.freshness.of(key),
            reads_tables: self
                .recipe_tables
                .get(&item.object)
                .cloned()
                .unwrap_or_default(),
        }
    }

    pub fn describe(&self, current: Option<TableId>) -> protocol::Workspace {
        let files = self.items().iter().filter(|(key, _)| key.table().is_none());
        let head = self.status.commit.as_ref();
        protocol::Workspace {
            tables: self
                .tables()
                .into_iter()
                .map(|(id, item)| self.table_info(id, item))
                .collect(),
            files: files.map(|(key, item)| self.file_info(key, item)).collect(),
            history: self.entries(),
            current,
            more_history: self.history.len() > self.history_wanted,
            can_undo: head.is_some_and(|(digest, commit)| !commit.undo_stack(*digest).is_empty()),
            can_redo: head.is_some_and(|(digest, commit)| commit.redo_target(*digest).is_some()),
            bytes: self.status.bytes,
            last_backup: self.status.last_backup,
            durable: self.durable,
        }
    }
}
