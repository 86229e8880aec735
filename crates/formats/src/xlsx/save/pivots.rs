//! Pivot tables keep their own copy of their source. It is emptied, and refreshed when the workbook
//! is opened.

use super::dom::{Element, Visit};
use super::moves::Edited;
use super::parts::Parts;
use super::ranges::{area_of, grown, set_area};
use super::{SaveError, obstacle};
use origin::address::Area;
use std::collections::BTreeSet;
use std::io::{Read, Seek};
use table::text::quoted;

pub struct Pivot {
    pub sheet: String,
    part: String,
    location: Area,
    cache: String,
    /// The sheet that it summarises, in lower case. A named source could be on any.
    source: Option<String>,
    is_external: bool,
}

impl Pivot {
    pub fn reads(&self, sheets: &BTreeSet<String>) -> bool {
        !self.is_external
            && self
                .source
                .as_ref()
                .is_none_or(|source| sheets.contains(source))
    }
}

pub fn find<R: Read + Seek>(parts: &mut Parts<R>) -> Result<Vec<Pivot>, SaveError> {
    let mut pivots = Vec::new();
    let sheets = parts.book.sheets.clone();
    let mut tables = Vec::new();
    for (info, part) in &sheets {
        tables.extend(
            super::tables::of_sheet(parts, part)?
                .iter()
                .map(|table| (super::tables::name_of(table), info.name.to_lowercase())),
        );
    }
    for (info, part) in &sheets {
        for link in parts
            .links(part)?
            .into_iter()
            .filter(|link| link.kind == "pivotTable")
        {
            let location = parts
                .document(&link.part)?
                .and_then(|pivot| area_of(pivot.root.all("location").first()?));
            let Some((location, cache)) = location.zip(parts.links(&link.part)?.pop()) else {
                continue;
            };
            let definition = parts.document(&cache.part)?;
            let source = definition
                .as_ref()
                .and_then(|definition| definition.root.all("worksheetSource").pop());
            let is_external = source.map_or(
                definition
                    .as_ref()
                    .is_some_and(|own| own.root.all("consolidation").is_empty()),
                |source| source.get("id").is_some(),
            );
            let by_table = |name: String| {
                tables
                    .iter()
                    .find(|table| table.0 == name.to_lowercase())
                    .map(|table| table.1.clone())
            };
            let source = source.and_then(|source| {
                source.get("name").map_or(
                    source.get("sheet").map(|sheet| sheet.to_lowercase()),
                    by_table,
                )
            });
            pivots.push(Pivot {
                sheet: info.name.clone(),
                part: link.part,
                location,
                cache: cache.part,
                source,
                is_external,
            });
        }
    }
    Ok(pivots)
}

/// Returns the sheet and cells of each pivot table that must be filled again.
pub fn refresh<R: Read + Seek>(
    parts: &mut Parts<R>,
    pivots: &[Pivot],
    outdated: &BTreeSet<String>,
    edits: &[Edited],
    notes: &mut Vec<String>,
) -> Result<Vec<(String, Area)>, SaveError> {
    let mut cleared = Vec::new();
    let mut caches = BTreeSet::new();
    for pivot in pivots {
        if let Some(edit) = edits.iter().find(|edit| edit.sheet == pivot.sheet) {
            let size = |area: &Area| {
                (
                    area.rows.end() - area.rows.start(),
                    area.columns.end() - area.columns.start(),
                )
            };
            let moved = edit.area(&pivot.location, false)?.filter(|moved| {
                size(moved) == size(&pivot.location) && !edit.touches_table(&pivot.location)
            });
            let Some(moved) = moved else {
                return obstacle(format!(
                    "it would alter the pivot table at {}",
                    pivot.location
                ));
            };
            parts.edit(&pivot.part, |root| {
                if let Some(location) = root.child("location") {
                    let _ = set_area(location, Some(moved.clone()));
                }
                Ok(())
            })?;
        }
        if pivot.reads(outdated) {
            cleared.push((pivot.sheet.clone(), pivot.location.clone()));
            if caches.insert(&pivot.cache) {
                let sources: Vec<&Edited> = edits
                    .iter()
                    .filter(|edit| {
                        pivot
                            .source
                            .as_ref()
                            .is_none_or(|source| *source == edit.sheet.to_lowercase())
                    })
                    .collect();
                parts.edit(&pivot.cache, |cache| empty(cache, &sources))?;
                for records in parts
                    .links(&pivot.cache)?
                    .iter()
                    .filter(|link| link.kind == "pivotCacheRecords")
                {
                    if parts.has(&records.part) {
                        parts.empty(&records.part)?;
                    }
                }
            }
        }
    }
    if !cleared.is_empty() {
        notes.push(
            "Pivot tables are emptied, and fill again when the workbook is opened for editing."
                .to_owned(),
        );
    }
    Ok(cleared)
}

/// A calculated field names others bare, or between apostrophes.
fn with_new_names(formula: &str, changes: &[(String, Option<String>)]) -> String {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
    let mut out = String::new();
    let mut rest = formula;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => quoted_length(rest, first),
            _ if is_in_word(first) => rest.find(|own| !is_in_word(own)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (piece, after) = rest.split_at(length);
        let bare = piece
            .strip_prefix('\'')
            .and_then(|own| own.strip_suffix('\''));
        let name = bare.unwrap_or(piece).replace("''", "'").to_lowercase();
        match changes
            .iter()
            .find(|(old, _)| *old == name && !after.starts_with('('))
        {
            Some((_, Some(new))) => out += &format!("'{}'", new.replace('\'', "''")),
            _ => out += piece,
        }
        rest = after;
    }
    out
}

/// Up to the closing mark. A doubled one stands for itself.
fn quoted_length(text: &str, mark: char) -> usize {
    let mut end = 0;
    while text[end..].starts_with(mark) {
        end = text[end + 1..]
            .find(mark)
            .map_or(text.len(), |at| end + at + 2);
    }
    end
}

fn empty(cache: &mut Element, sources: &[&Edited]) -> Result<(), SaveError> {
    for (name, value) in [
        ("refreshOnLoad", 1),
        ("recordCount", 0),
        ("missingItemsLimit", 0),
    ] {
        cache.set(name, value);
    }
    let changes: Vec<_> = sources
        .iter()
        .flat_map(|edit| edit.header_changes.clone())
        .collect();
    cache.walk(&[], &mut |element| {
        if let Some(formula) = element.get("formula") {
            element.set("formula", with_new_names(&formula, &changes));
        }
        match element.name() {
            "worksheetSource" => {
                let moved = area_of(element)
                    .zip(sources.first())
                    .map(|(area, edit)| grown(&area, edit));
                if moved.is_some_and(|moved| set_area(element, moved) == Visit::Drop) {
                    return obstacle("a pivot table would lose all of its source");
                }
            }
            "cacheField" => match changes.iter().find(|(old, _)| {
                element
                    .get("name")
                    .is_some_and(|name| name.to_lowercase() == *old)
            }) {
                Some((_, Some(new))) => element.set("name", new),
                Some((old, None)) => {
                    return obstacle(format!(
                        "a pivot table is built on the column {}",
                        quoted(old)
                    ));
                }
                None => {}
            },
            "sharedItems" => {
                // Pivot tables refer to items by number, so one that is gone gets a stand-in of its
                // own type.
                for (index, item) in element.elements_mut().enumerate() {
                    let value = item.get("v").unwrap_or_default();
                    let as_cell = if item.name() == "n" {
                        value
                            .parse::<f64>()
                            .map_or(value.clone(), |number| number.to_string())
                    } else {
                        value.trim_end_matches("T00:00:00").to_owned()
                    };
                    match (
                        sources.iter().any(|edit| edit.is_gone(&as_cell)),
                        item.name(),
                    ) {
                        (true, "s") => item.set("v", format!("(removed {})", index + 1)),
                        (true, "n") => item.set("v", -1_000_000_007 - index as i64),
                        (true, "d") => item.set(
                            "v",
                            format!(
                                "1901-01-01T{:02}:{:02}:{:02}",
                                index / 3600 % 24,
                                index / 60 % 60,
                                index % 60
                            ),
                        ),
                        _ => {}
                    }
                }
                for bound in ["minValue", "maxValue", "minDate", "maxDate"] {
                    element.remove(bound);
                }
            }
            _ => {}
        }
        Ok(Visit::Enter)
    })
}
