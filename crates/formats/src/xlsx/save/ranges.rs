//! What a sheet holds besides its cells: merges, formats, validation, links and column widths.

use super::dom::{Element, Visit};
use super::filters::follow_filter;
use super::moves::{self, Edited};
use super::parts::Parts;
use super::{SaveError, obstacle};
use crate::xlsx::package::relationships_part;
use origin::address::Area;
use origin::limits::COLUMNS;
use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek};
use table::text::{counted, listed};
use workbook::follow::{Home, copied};

const NEED_CHILDREN: [&str; 13] = [
    "mergeCells",
    "dataValidations",
    "hyperlinks",
    "ignoredErrors",
    "protectedRanges",
    "conditionalFormattings",
    "sparklines",
    "sparklineGroups",
    "ext",
    "extLst",
    "cols",
    "rowBreaks",
    "colBreaks",
];

pub fn area_of(element: &Element) -> Option<Area> {
    Area::parse(&element.get("ref")?)
}

pub fn follow<R: Read + Seek>(
    parts: &mut Parts<R>,
    part: &str,
    root: &mut Element,
    sheet: &str,
    edits: &[Edited],
    notes: &mut Vec<String>,
) -> Result<(), SaveError> {
    let edit = edits.iter().find(|edit| edit.sheet == sheet);
    let home = Home {
        sheet,
        ..Home::default()
    };
    let links = parts.document(&relationships_part(part))?;
    let links = links.iter().flat_map(|links| links.root.elements());
    let targets: HashMap<String, String> = links
        .filter_map(|link| link.get("Id").zip(link.get("Target")))
        .collect();
    let target = |link: &Element| targets.get(&link.get("id")?);
    let mut dropped_ids = Vec::new();
    let mut dropped_links = Vec::new();
    root.walk(&NEED_CHILDREN, &mut |element| {
        let has_ranges = element.get("sqref").is_some()
            || element.elements().any(|child| child.name() == "sqref");
        match (element.name(), edit) {
            ("sheetViews" | "sheetData", _) => Ok(Visit::Done),
            (
                "customSheetViews" | "scenarios" | "dataConsolidate" | "controls" | "oleObjects",
                Some(edit),
            ) if !edit.still => obstacle(
                "the sheet has form controls, embedded objects, scenarios or custom views, which \
                 hold places of their own",
            ),
            _ if has_ranges => follow_rule(element, home, edit, edits),
            ("hyperlink", _) => {
                if let Some(place) = element.get("location") {
                    element.set("location", moves::moved(&place, home, edits)?);
                }
                let Some((area, edit)) = area_of(element).zip(edit) else {
                    return Ok(Visit::Done);
                };
                let row = *area.rows.start();
                let column = *area.columns.start();
                let [old, new] = [&edit.change.before, &edit.change.after].map(|table| {
                    table
                        .column_by_id(column)
                        .filter(|_| edit.change.before.rows.holds(row))
                        .map(|own| own.cells.get(row).text.trim())
                });
                // A link to the address that the cell used to hold would now be wrong, and would
                // keep the old value.
                let is_stale = old.zip(new).is_some_and(|(old, new)| {
                    old != new
                        && !old.is_empty()
                        && target(element).is_some_and(|target| target.contains(old))
                });
                let moved = follow_contents(&area, edit)?.filter(|_| !is_stale);
                if is_stale {
                    dropped_links.push(area.to_string());
                }
                dropped_ids.extend(element.get("id").filter(|_| moved.is_none()));
                if old != new {
                    element.remove("display");
                }
                Ok(set_area(element, moved))
            }
            ("mergeCell", Some(edit)) => area_of(element).map_or(Ok(Visit::Done), |area| {
                Ok(set_area(element, follow_merge(&area, edit)?))
            }),
            ("autoFilter", Some(edit)) => follow_filter(element, edit),
            ("sortState" | "dimension", Some(edit)) if !edit.still => Ok(Visit::Drop),
            ("cols", Some(edit)) if !edit.columns.is_still() && edit.moves_whole_columns() => {
                Ok(follow_widths(element, edit))
            }
            ("sparklineGroup", _) => {
                element.walk(&NEED_CHILDREN, &mut |child| match child.name() {
                    "sparkline" => follow_rule(child, home, edit, edits),
                    _ => Ok(Visit::Enter),
                })?;
                Ok(element
                    .child("sparklines")
                    .map_or(Visit::Drop, |_| Visit::Done))
            }
            ("rowBreaks", Some(edit)) if edit.moves_whole_rows() => {
                Ok(follow_breaks(element, &edit.rows))
            }
            ("colBreaks", Some(edit)) if edit.moves_whole_columns() => {
                Ok(follow_breaks(element, &edit.columns))
            }
            _ => Ok(Visit::Enter),
        }
    })?;
    if !dropped_links.is_empty() {
        notes.push({
            format!(
                "Links to a value that has changed are removed from {}: {}.",
                counted(dropped_links.len(), "cell"),
                listed(&dropped_links)
            )
        });
    }
    let links = root.all("hyperlink").into_iter();
    let kept_ids: HashSet<String> = links.filter_map(|link| link.get("id")).collect();
    dropped_ids.retain(|id| !kept_ids.contains(id));
    parts.unlink(part, &dropped_ids)
}

/// Two page breaks that come together are one.
fn follow_breaks(breaks: &mut Element, axis: &workbook::axis::Axis) -> Visit {
    let mut pages: Vec<Element> = breaks.elements().cloned().collect();
    for page in &mut pages {
        if let Some(id) = page.number("id") {
            page.set("id", axis.nearest(id));
        }
    }
    pages.dedup_by_key(|page| page.number("id"));
    if breaks.get("manualBreakCount").is_some() {
        let manual = pages.iter().filter(|page| page.get("man").is_some());
        breaks.set("manualBreakCount", manual.count());
    }
    breaks.replace_children(pages);
    Visit::Done
}

pub fn set_area(element: &mut Element, area: Option<Area>) -> Visit {
    area.map_or(Visit::Drop, |area| {
        if area_of(element).as_ref() != Some(&area) {
            element.set("ref", area);
        }
        Visit::Done
    })
}

/// Something that belongs to a cell, and so follows it through a sort.
pub fn follow_contents(area: &Area, edit: &Edited) -> Result<Option<Area>, SaveError> {
    let row = *area.rows.start();
    let moved = edit.area(area, false)?;
    Ok(if row == *area.rows.end() {
        moved
            .zip(edit.rows_in(&area.columns).place(row))
            .map(|(moved, row)| Area {
                rows: row..=row,
                ..moved
            })
    } else {
        moved
    })
}

fn follow_merge(area: &Area, edit: &Edited) -> Result<Option<Area>, SaveError> {
    let before = &edit.change.before;
    let after = &edit.change.after;
    let top = *area.rows.start();
    let left = *area.columns.start();
    let in_body = top < edit.rows.span.end && *area.rows.end() >= edit.rows.span.start;
    if edit.rows_in(&area.columns).reordered && in_body && top != *area.rows.end() {
        return obstacle(format!(
            "the merged cells {area} span rows that would be sorted"
        ));
    }
    let moved = follow_contents(area, edit)?;
    // Whatever is written under a merge cannot be seen.
    let shown = after
        .column_by_id(left)
        .map_or("", |column| column.cells.get(top).text);
    for (column, slot) in after
        .columns
        .iter()
        .zip(&edit.columns.slots)
        .filter(|(_, slot)| {
            edit.touches_table(area)
                && moved
                    .as_ref()
                    .is_some_and(|moved| moved.columns.contains(slot))
        })
    {
        let old = before.column_by_id(column.id);
        let covered = area
            .rows
            .clone()
            .take_while(|row| *row < edit.rows.span.end)
            .filter(|row| (*row, column.id) != (top, left));
        let is_hidden = |row: &u32| match Some(*row) == edit.header {
            true => !column.header.is_empty() && old.is_none_or(|old| old.header != column.header),
            false => {
                after.rows.holds(*row)
                    && ![old.map_or("", |old| old.cells.get(*row).text), "", shown]
                        .contains(&column.cells.get(*row).text)
            }
        };
        if covered.clone().any(|row| is_hidden(&row)) && *slot >= edit.columns.span.start {
            return obstacle(format!(
                "a new value would be hidden under the merged cells {area}"
            ));
        }
    }
    Ok(moved.filter(|moved| {
        moved.rows.start() != moved.rows.end() || moved.columns.start() != moved.columns.end()
    }))
}

/// A conditional format, validation or sparkline: ranges, and formulas that are written for the
/// first cell of them.
fn follow_rule(
    element: &mut Element,
    home: Home,
    edit: Option<&Edited>,
    edits: &[Edited],
) -> Result<Visit, SaveError> {
    let text = element
        .get("sqref")
        .or(element.child("sqref").map(|ranges| ranges.text()))
        .unwrap_or_default();
    let areas: Vec<Area> = text.split_whitespace().filter_map(Area::parse).collect();
    let mut offset = (0, 0);
    if let Some(edit) = edit.filter(|edit| !edit.still) {
        let moved = areas
            .iter()
            .map(|area| edit.area(area, true))
            .collect::<Result<Vec<_>, _>>()?;
        let Some(((first, new), anchor)) = areas
            .iter()
            .zip(&moved)
            .find_map(|(old, new)| Some((old, new.as_ref()?)))
            .zip(areas.first())
        else {
            return Ok(Visit::Drop);
        };
        // The formula is rewritten for the old cell that becomes the first.
        let rows = edit.rows_in(&first.columns);
        let row = first
            .rows
            .clone()
            .find(|row| rows.shift(*row).is_some())
            .unwrap_or(*first.rows.start());
        let column = first
            .columns
            .clone()
            .take(COLUMNS.max as usize)
            .find(|column| {
                edit.cell(row, *column)
                    .is_some_and(|place| place.1 == *new.columns.start())
            })
            .unwrap_or(*first.columns.start());
        offset = (
            i64::from(row) - i64::from(*anchor.rows.start()),
            i64::from(column) - i64::from(*anchor.columns.start()),
        );
        // A range that grew at the top starts above the row that its formula is for, so the new
        // rows are left out of it.
        let from = rows.shift(row).unwrap_or(0);
        let text = moved
            .iter()
            .flatten()
            .map(|area| {
                if area == new {
                    Area {
                        rows: from.min(*area.rows.end())..=*area.rows.end(),
                        ..area.clone()
                    }
                } else {
                    area.clone()
                }
                .to_string()
            })
            .collect::<Vec<_>>()
            .join(" ");
        match element.child("sqref") {
            Some(ranges) => ranges.set_text(&text),
            None => element.set("sqref", text),
        }
    }
    element.walk(&[], &mut |child| {
        let follow = |text: &str| moves::moved(&copied(text, offset.0, offset.1), home, edits);
        let is_formula = matches!(child.name(), "formula" | "formula1" | "formula2" | "f");
        if is_formula && !child.text().trim().is_empty() {
            child.set_text(&follow(&child.text())?);
        }
        // The end of a colour scale or a bar may be a cell.
        if let Some(value) = child.get("val").filter(|_| child.name() == "cfvo") {
            child.set("val", follow(&value)?);
        }
        Ok::<_, SaveError>(Visit::Enter)
    })?;
    Ok(Visit::Done)
}

/// A table's or filter's range, which takes in the rows and columns that are added to the table.
pub fn grown(area: &Area, edit: &Edited) -> Option<Area> {
    let is_table = edit.touches_table(area);
    Some(Area {
        rows: edit
            .rows_in(&area.columns)
            .shift_range(&area.rows, is_table)?,
        columns: edit
            .columns_in(&area.rows)
            .shift_range(&area.columns, is_table)?,
    })
}

/// Each column keeps its width, and a new one takes its neighbour's.
fn follow_widths(columns: &mut Element, edit: &Edited) -> Visit {
    let mut by_column = std::collections::BTreeMap::new();
    for (index, entry) in columns.elements().enumerate() {
        let olds = entry.number("min").unwrap_or(1).max(1) - 1
            ..entry.number("max").unwrap_or(0).min(COLUMNS.max as u32);
        by_column.extend(
            olds.filter_map(|old| edit.columns.place(old))
                .map(|new| (new, (index, false))),
        );
    }
    let mut neighbour = None;
    for (column, slot) in edit.change.after.columns.iter().zip(&edit.columns.slots) {
        match edit.change.before.column_by_id(column.id) {
            Some(_) => neighbour = by_column.get(slot).map(|entry| entry.0),
            None => by_column.extend(neighbour.map(|index| (*slot, (index, true)))),
        }
    }
    let entries: Vec<&Element> = columns.elements().collect();
    let by_column: Vec<_> = by_column.into_iter().collect();
    let runs = by_column
        .chunk_by(|left, right| left.0 + 1 == right.0 && left.1 == right.1)
        .map(|run| {
            let (first, (index, is_new)) = run[0];
            let mut entry = entries[index].clone();
            entry.set("min", first + 1);
            entry.set("max", first + run.len() as u32);
            is_new.then(|| entry.remove("hidden"));
            entry
        });
    let runs = runs.collect();
    columns.replace_children(runs);
    Visit::Done
}
