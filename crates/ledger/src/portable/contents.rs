//! What a portable ZIP holds, once it has been checked.

use super::folder::Folder;
use super::read::objects_in;
use super::{Listed, PortableError};
use crate::{Commit, Digest, LedgerError, Snapshot};
use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek};
use table::Table;
use table::parcel::Part;

pub struct Contents {
    pub head: (Digest, Commit),
    pub exported_at: u64,
    pub commits: usize,
    pub ledger: String,
    /// The ledgers of workspaces that had been restored into this one.
    pub adopted_ledgers: Vec<Digest>,
    pub entries: usize,
    pub files: usize,
    /// What restoring would store.
    pub object_bytes: u64,
    pub(super) history_files: Vec<Listed>,
    /// Every object but the parts of tables.
    pub(super) texts: HashMap<Digest, Vec<u8>>,
    pub(super) part_sizes: HashMap<Digest, u64>,
}

/// The objects of a ZIP that `open` has checked, read again a file at a time and held to the same
/// hashes.
pub struct Objects<R> {
    folder: Folder<R>,
    files: std::vec::IntoIter<Listed>,
    ready: std::vec::IntoIter<(Vec<u8>, bool)>,
    /// `None` for all of them.
    wanted: Option<HashSet<Digest>>,
}

impl Contents {
    pub fn text(&self, digest: Digest) -> Result<&str, LedgerError> {
        let text = self
            .texts
            .get(&digest)
            .and_then(|bytes| str::from_utf8(bytes).ok());
        text.ok_or(LedgerError::Damaged(digest))
    }

    /// What a version of a table takes up once it is read in.
    pub fn table_bytes(&self, version: Digest) -> Result<u64, LedgerError> {
        let snapshot = Snapshot::from_bytes(self.text(version)?.as_bytes())?;
        Ok(snapshot
            .parts
            .iter()
            .filter_map(|part| self.part_sizes.get(part))
            .sum())
    }

    /// Reads these versions of tables out of the ZIP. `pause` lets the caller stop.
    pub async fn tables(
        &self,
        source: impl Read + Seek,
        versions: &[Digest],
        pause: impl AsyncFn(),
    ) -> Result<HashMap<Digest, Table>, PortableError> {
        let mut snapshots = Vec::new();
        for version in versions {
            snapshots.push((
                *version,
                Snapshot::from_bytes(self.text(*version)?.as_bytes())?,
            ));
        }
        let mut wanted: HashSet<Digest> = snapshots
            .iter()
            .flat_map(|(_, snapshot)| snapshot.parts.clone())
            .collect();
        let mut parts = HashMap::new();
        let mut objects = self.objects(source)?;
        while !wanted.is_empty()
            && let Some(bytes) = objects.next().transpose()?
        {
            let digest = Digest::of(&bytes);
            if wanted.remove(&digest) {
                let part = Part::from_bytes(&bytes).map_err(|_| LedgerError::Damaged(digest))?;
                part.fingerprint().get_or_init(|| digest.0);
                parts.insert(digest, part);
            }
            pause().await;
        }
        let mut tables = HashMap::new();
        for (version, snapshot) in snapshots {
            let own: Option<Vec<Part>> = snapshot
                .parts
                .iter()
                .map(|digest| parts.get(digest).cloned())
                .collect();
            let table = own.and_then(|own| snapshot.outline.assemble(&own).ok());
            tables.insert(version, table.ok_or(LedgerError::Damaged(version))?);
        }
        Ok(tables)
    }

    pub fn objects<R: Read + Seek>(&self, source: R) -> Result<Objects<R>, PortableError> {
        Ok(Objects {
            folder: Folder::open(source)?,
            files: self.history_files.clone().into_iter(),
            ready: Default::default(),
            wanted: None,
        })
    }

    /// Each version of a table that the last commit names: as it is, and as it was imported.
    fn present_versions(&self) -> Vec<Digest> {
        let tables = self
            .head
            .1
            .items
            .iter()
            .filter(|(key, _)| key.table().is_some());
        tables
            .flat_map(|(_, item)| [item.object].into_iter().chain(item.import()))
            .collect()
    }

    /// The snapshots and parts of the present versions.
    pub fn present_objects<R: Read + Seek>(&self, source: R) -> Result<Objects<R>, PortableError> {
        let mut wanted = HashSet::new();
        for version in self.present_versions() {
            wanted.insert(version);
            wanted.extend(Snapshot::from_bytes(self.text(version)?.as_bytes())?.parts);
        }
        Ok(Objects {
            wanted: Some(wanted),
            ..self.objects(source)?
        })
    }
}

impl<R: Read + Seek> Iterator for Objects<R> {
    type Item = Result<Vec<u8>, LedgerError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let wanted = self.wanted.as_ref();
            let is_wanted =
                |bytes: &[u8]| wanted.is_none_or(|wanted| wanted.contains(&Digest::of(bytes)));
            if let Some((bytes, _)) = self.ready.find(|(bytes, _)| is_wanted(bytes)) {
                return Some(Ok(bytes));
            }
            let file = self.files.next()?;
            match self
                .folder
                .read_listed(&file)
                .and_then(|text| objects_in(&file.path, &text))
            {
                Ok(objects) => self.ready = objects.into_iter(),
                Err(error) => return Some(Err(LedgerError::Source(error.to_string()))),
            }
        }
    }
}
