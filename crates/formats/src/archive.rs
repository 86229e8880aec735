//! ZIP archives, checked before anything is inflated.

use crate::ReadError;
use origin::limits;
use std::collections::HashMap;
use std::io::{self, Read, Seek};
use zip::ZipArchive;

pub struct Archive<R> {
    pub(crate) zip: ZipArchive<R>,
    /// By name in lower case, which the check has made unique.
    indexes: HashMap<String, usize>,
    names: Vec<String>,
}

impl<R: Read + Seek> Archive<R> {
    /// Opens a file that someone attached.
    pub fn open(source: R) -> Result<Self, ReadError> {
        let zip = ZipArchive::new(source).map_err(ReadError::damaged)?;
        limits::ZIP_ENTRIES.check(zip.len())?;
        let archive = Self::check(zip)?;
        limits::EXPANDED_BYTES.check(archive.expanded_bytes())?;
        Ok(archive)
    }

    /// Opens an archive whose size the caller bounds in another way.
    pub fn open_unbounded(source: R) -> Result<Self, ReadError> {
        Self::check(ZipArchive::new(source).map_err(ReadError::damaged)?)
    }

    fn check(zip: ZipArchive<R>) -> Result<Self, ReadError> {
        if zip.has_duplicate_names() {
            return Err(ReadError::damaged("two of its parts have the same name"));
        }
        let mut indexes = HashMap::new();
        let mut names = Vec::new();
        for (index, name) in zip.file_names().enumerate() {
            // Some Windows libraries write backslashes, and Excel accepts them.
            let name = name.map_err(ReadError::damaged)?.replace('\\', "/");
            if name.starts_with('/')
                || name.contains([':', '\0'])
                || name.split('/').any(|part| part == "..")
            {
                return Err(ReadError::Damaged(format!(
                    "the part {} points outside the archive",
                    table::text::quoted(&name)
                )));
            }
            if zip
                .by_index_data(index)
                .map_err(ReadError::damaged)?
                .encrypted()
            {
                return Err(ReadError::Password);
            }
            if indexes.insert(name.to_lowercase(), index).is_some() {
                return Err(ReadError::Damaged(format!(
                    "two of its parts are named {}",
                    table::text::quoted(&name)
                )));
            }
            names.push(name);
        }
        Ok(Archive {
            zip,
            indexes,
            names,
        })
    }

    pub fn expanded_bytes(&self) -> u64 {
        (0..self.zip.len())
            .filter_map(|index| self.zip.by_index_data(index).ok())
            .fold(0, |sum, entry| sum.saturating_add(entry.size()))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, name: &str) -> bool {
        self.indexes.contains_key(&name.to_lowercase())
    }

    pub fn part(&mut self, name: &str) -> Result<Part<'_, R>, ReadError> {
        let missing =
            || ReadError::Damaged(format!("its part {} is missing", table::text::quoted(name)));
        let index = *self.indexes.get(&name.to_lowercase()).ok_or_else(missing)?;
        let file = self.zip.by_index(index).map_err(ReadError::damaged)?;
        Ok(Part {
            left: file.size(),
            file,
        })
    }
}

/// One entry, which stops inflating at its declared size.
pub struct Part<'a, R: Read> {
    file: zip::read::ZipFile<'a, R>,
    left: u64,
}

impl<R: Read> Part<'_, R> {
    pub fn size(&self) -> u64 {
        self.file.size()
    }
}

impl<R: Read> Read for Part<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let oversized = || io::Error::other("a part is larger than the archive declares");
        self.left = self.left.checked_sub(count as u64).ok_or_else(oversized)?;
        Ok(count)
    }
}
