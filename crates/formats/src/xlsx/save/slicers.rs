//! Slicers and timelines name the column that they filter.

use super::dom::Element;
use super::moves::Edited;
use super::parts::Parts;
use super::{SaveError, obstacle, tables};
use std::io::{Read, Seek};
use table::text::quoted;

/// The tables' own parts have been edited already.
pub fn follow<R: Read + Seek>(parts: &mut Parts<R>, edits: &[Edited]) -> Result<(), SaveError> {
    if edits.iter().all(|edit| edit.header_changes.is_empty()) {
        return Ok(());
    }
    let mut caches = parts.main_links("slicerCache")?;
    caches.extend(parts.main_links("timelineCache")?);
    let mut tables = Vec::new();
    let mut fields = Vec::new();
    for (_, sheet) in parts
        .book
        .sheets
        .clone()
        .iter()
        .filter(|_| !caches.is_empty())
    {
        tables.extend(tables::of_sheet(parts, sheet)?);
    }
    for link in parts.main_links("pivotCacheDefinition")? {
        let cache = parts.document(&link.part)?;
        let own = cache.iter().flat_map(|cache| cache.root.all("cacheField"));
        fields.extend(own.filter_map(|field| field.get("name")));
    }
    for link in caches {
        parts.edit(&link.part, |cache| {
            let old = cache.get("sourceName").unwrap_or_default();
            let new = match cache.all("tableSlicerCache").first() {
                Some(source) => column_name(&tables, source),
                None if fields.contains(&old) => return Ok(()),
                None => {
                    let mut changes = edits.iter().map(|edit| &edit.header_changes);
                    let change = changes.find_map(|own| own.get(&old.to_lowercase()));
                    change.cloned().unwrap_or(Some(old.clone()))
                }
            };
            let Some(new) = new else {
                return obstacle(format!("a slicer filters by the column {}", quoted(&old)));
            };
            cache.set("sourceName", new);
            Ok(())
        })?;
    }
    Ok(())
}

fn column_name(tables: &[Element], source: &Element) -> Option<String> {
    let table = tables
        .iter()
        .find(|table| table.get("id") == source.get("tableId"))?;
    let columns = table.all("tableColumn");
    let column = columns
        .iter()
        .find(|column| column.get("id") == source.get("column"))?;
    column.get("name")
}
