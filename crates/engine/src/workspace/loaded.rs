//! The stored tables that are in memory. An activity keeps its own hold on those that it uses.

use ledger::Digest;
use origin::HasOrigin;
use std::collections::{HashMap, HashSet};
use table::Table;

/// Past this, the tables that were used longest ago are let go. A worker has 4 GB in all.
const MAX_BYTES: u64 = 500_000_000;

/// What the page is told of a table that has been read, even once it has been let go.
pub struct Heading {
    pub columns: Vec<String>,
    pub link: Option<String>,
    pub is_sheet: bool,
}

#[derive(Default)]
pub struct Loaded {
    /// The one that was used last comes last.
    tables: Vec<(Digest, Table)>,
    headings: HashMap<Digest, Heading>,
}

impl Loaded {
    pub fn get(&mut self, digest: Digest) -> Option<Table> {
        let place = self.tables.iter().position(|(own, _)| *own == digest)?;
        self.tables[place..].rotate_left(1);
        self.tables.last().map(|(_, table)| table.clone())
    }

    pub fn heading(&self, digest: Digest) -> Option<&Heading> {
        self.headings.get(&digest)
    }

    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().map(|(_, table)| table)
    }

    pub fn keep_only(&mut self, digests: &HashSet<Digest>) {
        self.tables.retain(|(digest, _)| digests.contains(digest));
        self.headings.retain(|digest, _| digests.contains(digest));
    }

    pub fn add(&mut self, digest: Digest, table: Table) {
        let heading = Heading {
            columns: table
                .columns
                .iter()
                .map(|column| column.name.clone())
                .collect(),
            link: table.origin().link.clone(),
            is_sheet: crate::jobs::linked_sheet(&table).is_some(),
        };
        self.headings.insert(digest, heading);
        self.tables.retain(|(own, _)| *own != digest);
        // The newest does not count, since it is in use.
        while self.tables().map(Table::memory_bytes).sum::<u64>() > MAX_BYTES {
            self.tables.remove(0);
        }
        self.tables.push((digest, table));
    }
}
