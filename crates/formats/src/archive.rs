//! ZIP archives, checked before anything is inflated.

use crate::ReadError;
use origin::limits;
use std::collections::HashMap;
use std::io::{self, Read, Seek};
use zip::ZipArchive;
use zip::result::ZipError;

pub struct Archive<R> {
    pub(crate) zip: ZipArchive<R>,
    /// By name in lower case, which the check has made unique.
    indexes: HashMap<String, usize>,
    names: Vec<String>,
}

/// The endings of files that hold tables.
const TABLE_ENDINGS: [&str; 6] = [".csv", ".tsv", ".xlsx", ".xls", ".xlsm", ".ods"];

fn unreadable(error: ZipError) -> ReadError {
    ReadError::damaged(match error {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            "it is packed in an unusual way"
        }
        _ => {
            "it is cut short, as by a download that stopped, or is not the kind of file that its name says"
        }
    })
}

/// Whether an entry of a ZIP is a file of tables, and not what a computer keeps beside one.
pub fn is_table_file(path: &str) -> bool {
    let name = table::text::file_name(path).to_lowercase();
    let is_litter = path.starts_with("__MACOSX/") || name.starts_with(['.', '~']);
    !is_litter && TABLE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

impl<R: Read + Seek> Archive<R> {
    /// Opens a file that someone attached.
    pub fn open(source: R) -> Result<Self, ReadError> {
        let zip = ZipArchive::new(source).map_err(unreadable)?;
        limits::ZIP_ENTRIES.check(zip.len())?;
        let archive = Self::check(zip)?;
        limits::EXPANDED_BYTES.check(archive.expanded_bytes())?;
        Ok(archive)
    }

    /// Opens an archive whose size the caller bounds in another way.
    pub fn open_unbounded(source: R) -> Result<Self, ReadError> {
        Self::check(ZipArchive::new(source).map_err(unreadable)?)
    }

    fn check(zip: ZipArchive<R>) -> Result<Self, ReadError> {
        if zip.has_duplicate_names() {
            return Err(ReadError::damaged("two of its parts have the same name"));
        }
        let mut indexes = HashMap::new();
        let mut names = Vec::new();
        for (index, name) in zip.file_names().enumerate() {
            // Some Windows libraries write backslashes, and Excel accepts them.
            let name = name.map_err(ReadError::garbled)?.replace('\\', "/");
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
                .map_err(ReadError::garbled)?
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

    /// Unpacks one entry that is to be read as a file in its own right.
    pub fn copy_file(&mut self, name: &str, out: &mut impl io::Write) -> Result<u64, ReadError> {
        let mut part = self.part(name)?;
        limits::FILE_BYTES.check(part.size())?;
        Ok(io::copy(&mut part, out)?)
    }

    pub fn part(&mut self, name: &str) -> Result<Part<'_, R>, ReadError> {
        let missing =
            || ReadError::Damaged(format!("its part {} is missing", table::text::quoted(name)));
        let index = *self.indexes.get(&name.to_lowercase()).ok_or_else(missing)?;
        let file = self.zip.by_index(index).map_err(unreadable)?;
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
        let garbled = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidData
            | io::ErrorKind::InvalidInput
            | io::ErrorKind::UnexpectedEof => io::Error::other("part of it is garbled or missing"),
            _ => error,
        };
        let count = self.file.read(buffer).map_err(garbled)?;
        let oversized = || io::Error::other("a part is larger than the archive declares");
        self.left = self.left.checked_sub(count as u64).ok_or_else(oversized)?;
        Ok(count)
    }
}
