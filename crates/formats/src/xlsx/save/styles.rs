//! Cell styles, added to only where a value needs a number format that its style lacks.

use super::dom::Document;
use super::parts::Parts;
use super::{SaveError, obstacle};
use std::collections::HashMap;
use std::io::{Read, Seek};
use workbook::number_format::NumberFormat;

/// Ids below this are Excel's own.
const FIRST_CUSTOM_FORMAT: u32 = 164;

pub struct Styles {
    part: Option<(String, Document)>,
    formats: Vec<NumberFormat>,
    added: HashMap<(u32, Option<String>), u32>,
}

impl Styles {
    pub fn new<R: Read + Seek>(parts: &mut Parts<R>) -> Result<Styles, SaveError> {
        let name = parts
            .main_links("styles")?
            .pop()
            .map(|link| link.part)
            .unwrap_or_default();
        Ok(Styles {
            part: parts.document(&name)?.map(|document| (name, document)),
            formats: parts.book.shared.formats.clone(),
            added: HashMap::new(),
        })
    }

    pub fn format(&self, style: u32) -> NumberFormat {
        self.formats
            .get(style as usize)
            .cloned()
            .unwrap_or_default()
    }

    /// The style that differs from this one only in its number format. `None` is General.
    pub fn with_format(&mut self, style: u32, code: Option<&str>) -> Result<u32, SaveError> {
        let own = self.format(style);
        if own.code.as_deref() == code && !own.is_text {
            return Ok(style);
        }
        let key = (style, code.map(str::to_owned));
        if let Some(known) = self.added.get(&key) {
            return Ok(*known);
        }
        let Some(root) = self.part.as_mut().map(|(_, document)| &mut document.root) else {
            return obstacle("it has no styles to give a date or amount its format");
        };
        let id = match code {
            None => 0,
            Some(table::reading::date::SHORT_DATE) => 14,
            Some(code) => {
                let id = root
                    .all("numFmt")
                    .iter()
                    .filter_map(|format| format.number("numFmtId"))
                    .map(|id| id.saturating_add(1))
                    .fold(FIRST_CUSTOM_FORMAT, u32::max);
                let format = root.make(
                    "numFmt",
                    &[("numFmtId", &id.to_string()), ("formatCode", code)],
                );
                if root.child("numFmts").is_none() {
                    root.insert_before(
                        &["fonts", "fills", "borders", "cellStyleXfs", "cellXfs"],
                        root.make("numFmts", &[("count", "0")]),
                    );
                }
                if let Some(formats) = root.child("numFmts") {
                    formats.push(format.clone());
                    formats.recount();
                }
                id
            }
        };
        let Some(styles) = root.child("cellXfs") else {
            return obstacle("it has no styles to give a date or amount its format");
        };
        let mut new = styles
            .elements()
            .nth(style as usize)
            .cloned()
            .unwrap_or_else(|| styles.make("xf", &[]));
        let index = styles.elements().count();
        new.set("numFmtId", id);
        new.set("applyNumberFormat", 1);
        styles.push(new);
        styles.recount();
        self.formats.resize(index, NumberFormat::default());
        self.formats
            .push(NumberFormat::parse(code.unwrap_or_default()));
        self.added.insert(key, index as u32);
        Ok(index as u32)
    }

    pub fn finish<R: Read + Seek>(self, parts: &mut Parts<R>) {
        if let Some((name, document)) = self.part.filter(|_| !self.added.is_empty()) {
            parts.put(&name, &document);
        }
    }
}
