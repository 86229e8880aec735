//! The files of a portable ZIP, which may have been unpacked and zipped again inside a folder.

use super::{Listed, MANIFEST, PortableError, faulty, wasmhatch};
use crate::{Digest, Hasher};
use formats::archive::Archive;
use std::collections::HashSet;
use std::io::{Read, Seek};
use table::text::file_name;

/// A history file is a few megabytes and one more object. Only the readable copies of tables are
/// larger, and they are never held.
pub const MAX_HELD_BYTES: u64 = 1 << 30;
const BLOCK_BYTES: u64 = 1 << 20;

pub struct Folder<R> {
    archive: Archive<R>,
    /// What every path in the archive starts with.
    prefix: String,
}

/// Added by the system that zipped the folder.
fn is_litter(path: &str) -> bool {
    path.ends_with('/')
        || path.starts_with("__MACOSX/")
        || [".DS_Store", "Thumbs.db", "desktop.ini"].contains(&file_name(path))
}

impl<R: Read + Seek> Folder<R> {
    pub fn open(source: R) -> Result<Self, PortableError> {
        let archive = Archive::open_unbounded(source)?;
        let paths = archive.names().iter().filter(|path| !is_litter(path));
        let prefixes = paths.filter_map(|path| {
            path.strip_suffix(wasmhatch::MANIFEST)
                .or(path.strip_suffix(MANIFEST))
        });
        let folders = prefixes.filter(|prefix| prefix.is_empty() || prefix.ends_with('/'));
        let prefix = folders
            .min_by_key(|prefix| prefix.len())
            .unwrap_or_default()
            .to_owned();
        Ok(Folder { archive, prefix })
    }

    pub fn has(&self, path: &str) -> bool {
        self.archive.has(&format!("{}{path}", self.prefix))
    }

    pub fn read_whole(&mut self, path: &str, max_bytes: u64) -> Result<String, PortableError> {
        let full_path = format!("{}{path}", self.prefix);
        let mut part = self
            .archive
            .part(&full_path)
            .map_err(|_| faulty(path, "is missing"))?;
        if part.size() > max_bytes {
            return Err(faulty(path, "is larger than it may be"));
        }
        let mut text = String::new();
        part.read_to_string(&mut text)
            .map_err(|_| faulty(path, "has been altered, or is not UTF-8 text"))?;
        Ok(text)
    }

    pub(super) fn read_listed(&mut self, file: &Listed) -> Result<String, PortableError> {
        let max_bytes = file.bytes.saturating_mul(2).saturating_add(1 << 20);
        let text = self.read_whole(&file.path, max_bytes.min(MAX_HELD_BYTES))?;
        if text.len() as u64 != file.bytes || Digest::of(&text) != file.sha256 {
            return Err(faulty(&file.path, "has been altered"));
        }
        Ok(text)
    }

    /// Checks a text of any size, a block at a time. `pause` lets the caller stop.
    pub(super) async fn check_listed(
        &mut self,
        file: &Listed,
        pause: impl AsyncFn(),
    ) -> Result<(), PortableError> {
        let altered = || faulty(&file.path, "has been altered");
        let full_path = format!("{}{}", self.prefix, file.path);
        let mut part = self
            .archive
            .part(&full_path)
            .map_err(|_| faulty(&file.path, "is missing"))?;
        if part.size() != file.bytes {
            return Err(altered());
        }
        let mut hasher = Hasher::default();
        let mut block = Vec::new();
        while part
            .by_ref()
            .take(BLOCK_BYTES)
            .read_to_end(&mut block)
            .map_err(|_| altered())?
            > 0
        {
            // A block may end within a character, whose start then waits for the next one.
            let whole = str::from_utf8(&block).map_or_else(|error| error.valid_up_to(), str::len);
            if block.len() - whole >= char::MAX_LEN_UTF8 {
                break;
            }
            hasher.update(&block[..whole]);
            block.drain(..whole);
            pause().await;
        }
        if !block.is_empty() {
            return Err(faulty(&file.path, "has been altered, or is not UTF-8 text"));
        }
        if hasher.finish() == file.sha256 {
            Ok(())
        } else {
            Err(altered())
        }
    }

    pub(super) fn check_nothing_else(
        &self,
        manifest: &str,
        files: &[Listed],
    ) -> Result<(), PortableError> {
        let listed: HashSet<&str> = files
            .iter()
            .map(|file| &*file.path)
            .chain([manifest])
            .collect();
        if listed.len() != files.len() + 1 {
            return Err(faulty(manifest, "lists a file twice"));
        }
        let is_listed = |path: &str| {
            path.strip_prefix(&self.prefix)
                .is_some_and(|path| listed.contains(path))
        };
        match self
            .archive
            .names()
            .iter()
            .find(|path| !is_litter(path) && !is_listed(path))
        {
            Some(path) => Err(faulty(path, "is not in the manifest")),
            None => Ok(()),
        }
    }
}
