//! The package, with the parts that have been replaced.

use super::SaveError;
use super::dom::{Document, Element, Visit};
use super::pieces::{Packed, check_held, pack};
use crate::xlsx::Xlsx;
use crate::xlsx::package::{Relationship, relationships, relationships_part, workbook_part};
use crate::{Progress, ReadError};
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Cursor, Read, Seek};

pub const CONTENT_TYPES: &str = "[Content_Types].xml";

enum Replacement {
    /// A small part, which may be edited again.
    Text(String),
    Packed(Packed),
    Removed,
}

pub struct Parts<'p, R> {
    pub book: Xlsx<R>,
    pub main: String,
    pub progress: Progress<'p>,
    /// By name in lower case, each with its name as written.
    replaced: BTreeMap<String, (String, Replacement)>,
}

impl<'p, R: Read + Seek> Parts<'p, R> {
    pub fn new(mut book: Xlsx<R>, progress: Progress<'p>) -> Result<Self, SaveError> {
        Ok(Parts {
            main: workbook_part(&mut book.archive)?,
            book,
            progress,
            replaced: BTreeMap::new(),
        })
    }

    pub fn is_changed(&self) -> bool {
        !self.replaced.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.book.archive.has(name) || self.replaced.contains_key(&name.to_lowercase())
    }

    fn text(&mut self, name: &str) -> Result<String, SaveError> {
        if let Some((_, replacement)) = self.replaced.get(&name.to_lowercase()) {
            return Ok(if let Replacement::Text(text) = replacement {
                text.clone()
            } else {
                String::new()
            });
        }
        let mut part = self.book.archive.part(name)?;
        check_held(part.size())?;
        let mut text = String::with_capacity(part.size() as usize);
        part.read_to_string(&mut text).map_err(ReadError::from)?;
        Ok(text)
    }

    pub fn document(&mut self, name: &str) -> Result<Option<Document>, SaveError> {
        self.has(name)
            .then(|| Ok(Document::parse(&self.text(name)?)?))
            .transpose()
    }

    fn replace(&mut self, name: &str, replacement: Replacement) {
        self.replaced
            .insert(name.to_lowercase(), (name.to_owned(), replacement));
    }

    pub fn put(&mut self, name: &str, document: &Document) {
        self.replace(name, Replacement::Text(document.to_xml()));
    }

    pub fn put_packed(&mut self, name: &str, packed: Packed) {
        self.replace(name, Replacement::Packed(packed));
    }

    /// Leaves only the root element of a part, which is too large to parse.
    pub fn empty(&mut self, name: &str) -> Result<(), SaveError> {
        let mut document = Document::root_of(self.book.archive.part(name)?)?;
        document.root.recount();
        self.put(name, &document);
        Ok(())
    }

    /// Replaces a part only if `change` changes it.
    pub fn edit(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Element) -> Result<(), SaveError>,
    ) -> Result<(), SaveError> {
        let Some(before) = self.document(name)? else {
            return Ok(());
        };
        let mut after = before.clone();
        change(&mut after.root)?;
        if after != before {
            self.put(name, &after);
        }
        Ok(())
    }

    pub fn links(&mut self, part: &str) -> Result<Vec<Relationship>, SaveError> {
        Ok(relationships(&mut self.book.archive, part)?)
    }

    pub fn main_links(&mut self, kind: &str) -> Result<Vec<Relationship>, SaveError> {
        Ok(self
            .links(&self.main.clone())?
            .into_iter()
            .filter(|link| link.kind == kind)
            .collect())
    }

    pub fn unlink(&mut self, part: &str, ids: &[String]) -> Result<(), SaveError> {
        let ids: HashSet<&String> = ids.iter().collect();
        self.edit(&relationships_part(part), |links| {
            links.walk(&[], &mut |link| {
                Ok(if link.get("Id").is_some_and(|id| ids.contains(&id)) {
                    Visit::Drop
                } else {
                    Visit::Done
                })
            })
        })
    }

    /// Removes a part that the workbook itself refers to.
    pub fn remove(&mut self, link: &Relationship) -> Result<(), SaveError> {
        self.replace(&link.part, Replacement::Removed);
        self.unlink(&self.main.clone(), std::slice::from_ref(&link.id))?;
        let is_it = |entry: &Element| {
            entry.get("PartName").is_some_and(|name| {
                name.trim_start_matches('/')
                    .eq_ignore_ascii_case(&link.part)
            })
        };
        self.edit(CONTENT_TYPES, |types| {
            types.walk(&[], &mut |entry| {
                Ok(if is_it(entry) {
                    Visit::Drop
                } else {
                    Visit::Done
                })
            })
        })
    }

    pub fn into_zip(mut self) -> Result<Vec<u8>, SaveError> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let put = |zip: &mut zip::ZipWriter<_>, (name, replacement): (String, Replacement)| {
            (self.progress)(0.6);
            let mut packed = match replacement {
                Replacement::Text(text) => pack(|out| Ok(out.write_all(text.as_bytes())?))?,
                Replacement::Packed(packed) => packed,
                Replacement::Removed => return Ok(()),
            };
            let copied = packed
                .by_index_raw(0)
                .and_then(|part| zip.raw_copy_file_rename(part, name));
            Ok::<_, SaveError>(copied.map_err(io::Error::from)?)
        };
        for (index, name) in self.book.archive.names().to_vec().into_iter().enumerate() {
            match self.replaced.remove(&name.to_lowercase()) {
                Some((_, replacement)) => put(&mut zip, (name, replacement))?,
                None => zip
                    .raw_copy_file(
                        self.book
                            .archive
                            .zip
                            .by_index_raw(index)
                            .map_err(io::Error::from)?,
                    )
                    .map_err(io::Error::from)?,
            }
        }
        self.replaced
            .into_values()
            .try_for_each(|part| put(&mut zip, part))?;
        Ok(zip.finish().map_err(io::Error::from)?.into_inner())
    }
}
