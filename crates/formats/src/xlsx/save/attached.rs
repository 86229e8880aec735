//! What hangs on a sheet from other parts: comments and drawings.

use super::dom::{Element, Visit};
use super::moves::Edited;
use super::parts::Parts;
use super::ranges::{area_of, follow_contents, set_area};
use super::{SaveError, obstacle};
use std::io::{Read, Seek};

pub fn follow<R: Read + Seek>(
    parts: &mut Parts<R>,
    sheet_part: &str,
    sheet: &str,
    edits: &[Edited],
    notes: &mut Vec<String>,
) -> Result<(), SaveError> {
    let Some(edit) = edits.iter().find(|edit| edit.sheet == sheet && !edit.still) else {
        return Ok(());
    };
    let mut deleted = Vec::new();
    for link in parts.links(sheet_part)? {
        let followed = match &*link.kind {
            "comments" | "threadedComment" => parts.edit(&link.part, |root| {
                root.walk(&[], &mut |element| {
                    let Some(area) = area_of(element) else {
                        return Ok(Visit::Enter);
                    };
                    let moved = follow_contents(&area, edit)?;
                    if moved.is_none() && link.kind == "comments" {
                        deleted.push(area.to_string());
                    }
                    Ok(set_area(element, moved))
                })
            }),
            "vmlDrawing" => parts.edit(&link.part, |root| {
                root.walk(&[], &mut |shape| {
                    Ok(shape
                        .child("ClientData")
                        .map_or(Visit::Done, |data| follow_note(data, edit)))
                })
            }),
            "drawing" => parts.edit(&link.part, |root| {
                root.walk(&[], &mut |element| Ok(follow_anchor(element, edit)))
            }),
            _ => Ok(()),
        };
        if let Err(SaveError::Read(_)) = followed {
            return obstacle(
                "its comments or drawings are stored in a form that cannot be rewritten",
            );
        }
        followed?;
    }
    if !deleted.is_empty() {
        notes.push(format!(
            "Comments go with the deleted cells {}.",
            table::text::listed(deleted)
        ));
    }
    Ok(())
}

fn number_in(element: &mut Element, name: &str) -> Option<u32> {
    element.child(name)?.text().trim().parse().ok()
}

fn set_number(element: &mut Element, name: &str, number: u32) {
    if let Some(child) = element.child(name) {
        child.set_text(&number.to_string());
    }
}

/// The box of a comment, which names its cell and is anchored near it.
fn follow_note(data: &mut Element, edit: &Edited) -> Visit {
    let Some((row, column)) = number_in(data, "Row").zip(number_in(data, "Column")) else {
        return Visit::Done;
    };
    let Some((new_row, new_column)) = edit.cell(row, column) else {
        return Visit::Drop;
    };
    set_number(data, "Row", new_row);
    set_number(data, "Column", new_column);
    if let Some(anchor) = data
        .child("Anchor")
        .filter(|_| (row, column) != (new_row, new_column))
    {
        // Column, offset, row, offset; and the same for the other corner.
        let by = [
            i64::from(new_column) - i64::from(column),
            0,
            i64::from(new_row) - i64::from(row),
            0,
        ];
        let numbers: Vec<_> = anchor
            .text()
            .split(',')
            .zip(by.iter().cycle())
            .map(|(number, by)| {
                number
                    .trim()
                    .parse::<i64>()
                    .unwrap_or(0)
                    .saturating_add(*by)
                    .max(0)
                    .to_string()
            })
            .collect();
        anchor.set_text(&numbers.join(", "));
    }
    Visit::Done
}

/// A picture or chart moves with its top left cell, and keeps its size.
fn follow_anchor(anchor: &mut Element, edit: &Edited) -> Visit {
    if !anchor.name().ends_with("CellAnchor") {
        return Visit::Enter;
    }
    let [row, column] = ["row", "col"].map(|name| {
        let corner = anchor.child("from");
        corner
            .and_then(|corner| number_in(corner, name))
            .unwrap_or(0)
    });
    let rows = edit.rows_in(&(column..=column));
    for (name, axis) in [("row", rows), ("col", edit.columns_in(&(row..=row)))] {
        let Some(from) = anchor
            .child("from")
            .and_then(|corner| number_in(corner, name))
            .filter(|_| anchor.get("editAs").as_deref() != Some("absolute"))
        else {
            continue;
        };
        for corner in anchor
            .elements_mut()
            .filter(|corner| matches!(corner.name(), "from" | "to"))
        {
            if let Some(old) = number_in(corner, name) {
                set_number(
                    corner,
                    name,
                    old.saturating_add(axis.nearest(from)).saturating_sub(from),
                );
            }
        }
    }
    Visit::Done
}
