//! Excel tables, whose columns must match the header cells exactly.

use super::dom::{Element, Visit};
use super::formulas::{self, Home};
use super::moves::Edited;
use super::parts::Parts;
use super::ranges::{area_of, follow_filter, grown, set_area};
use super::{SaveError, obstacle};
use std::collections::HashSet;
use std::io::{Read, Seek};
use table::text::quoted;

pub fn names<R: Read + Seek>(
    parts: &mut Parts<R>,
    sheet_part: &str,
) -> Result<Vec<String>, SaveError> {
    let mut names = Vec::new();
    for link in parts
        .links(sheet_part)?
        .iter()
        .filter(|link| link.kind == "table")
    {
        names.extend(
            parts
                .document(&link.part)?
                .and_then(|table| table.root.get("displayName"))
                .map(|name| name.to_lowercase()),
        );
    }
    Ok(names)
}

pub fn follow<R: Read + Seek>(
    parts: &mut Parts<R>,
    sheet_part: &str,
    sheet: &str,
    edits: &[Edited],
) -> Result<(), SaveError> {
    let edit = edits.iter().find(|edit| edit.sheet == sheet);
    for link in parts
        .links(sheet_part)?
        .iter()
        .filter(|link| link.kind == "table")
    {
        parts.edit(&link.part, |table| {
            if let Some(edit) = edit {
                reshape(table, edit)?;
            }
            table.walk(&[], &mut |element| match (element.name(), edit) {
                ("calculatedColumnFormula" | "totalsRowFormula", _) => {
                    element.set_text(&formulas::moved(
                        &element.text(),
                        Home {
                            sheet,
                            ..Home::default()
                        },
                        edits,
                    )?);
                    Ok(Visit::Done)
                }
                ("autoFilter", Some(edit)) => follow_filter(element, edit),
                ("sortState", Some(edit)) if !edit.still => Ok(Visit::Drop),
                _ => Ok(Visit::Enter),
            })
        })?;
    }
    Ok(())
}

fn reshape(table: &mut Element, edit: &Edited) -> Result<(), SaveError> {
    let name = quoted(&table.get("displayName").unwrap_or_default());
    let Some(old) = area_of(table) else {
        return Ok(());
    };
    let headers = table.number("headerRowCount").unwrap_or(1);
    let totals = table.number("totalsRowCount").unwrap_or(0);
    let Some(new) = grown(&old, edit)
        .filter(|new| new.rows.end() - new.rows.start() >= headers.saturating_add(totals))
    else {
        return obstacle(format!("the Excel table {name} would be left with no rows"));
    };
    let top = *old.rows.start();
    let after = &edit.change.after;
    let holds_header = headers > 0 && edit.header == Some(top);
    let header_is_data = headers > 0 && edit.touches_table(&old) && edit.rows.span.contains(&top);
    let header_edited = || {
        after.columns.iter().any(|column| {
            old.columns.contains(&column.id)
                && edit
                    .change
                    .before
                    .column_by_id(column.id)
                    .is_some_and(|was| was.cells.get(top).differs(column.cells.get(top)))
        })
    };
    if header_is_data && (edit.rows.reordered || edit.rows.shift(top).is_none() || header_edited())
    {
        return obstacle(format!(
            "the header of the Excel table {name} lies among the rows that change"
        ));
    }
    let is_query = table
        .get("tableType")
        .is_some_and(|kind| kind != "worksheet");
    let Some(list) = table.child("tableColumns") else {
        return Ok(());
    };
    let olds: Vec<(u32, &Element)> = old.columns.clone().zip(list.elements()).collect();
    let mut next_id = list
        .elements()
        .filter_map(|column| column.number("id"))
        .max()
        .unwrap_or(0);
    let mut columns = Vec::new();
    let mut seen = HashSet::new();
    for place in new.columns.clone() {
        let was = olds
            .iter()
            .find(|(old, _)| edit.cell(top, *old).is_some_and(|own| own.1 == place));
        let ours = edit
            .columns
            .slots
            .iter()
            .position(|slot| *slot == place)
            .map(|index| &after.columns[index])
            .filter(|_| holds_header);
        let mut column = match was {
            Some((_, column)) => (*column).clone(),
            None if ours.is_none() || is_query => {
                return obstacle(format!(
                    "a column would be put into the Excel table {name}, whose header is elsewhere \
                     or which a query fills"
                ));
            }
            None => {
                next_id = next_id.saturating_add(1);
                list.make("tableColumn", &[("id", &next_id.to_string())])
            }
        };
        let previous = ours.and_then(|ours| edit.change.before.column_by_id(ours.id));
        if let Some(ours) =
            ours.filter(|ours| previous.is_none_or(|previous| previous.header != ours.header))
        {
            column.set(
                "name",
                ours.header
                    .replace("_x", "_x005F_x")
                    .replace('\n', "_x000a_"),
            );
        }
        if previous.is_some_and(|previous| previous.formulas.is_some())
            && ours.is_some_and(|ours| ours.formulas.is_none())
        {
            column.replace_children(
                column
                    .elements()
                    .filter(|child| child.name() != "calculatedColumnFormula")
                    .cloned()
                    .collect(),
            );
        }
        if !column
            .get("name")
            .is_some_and(|name| !name.trim().is_empty() && seen.insert(name.to_lowercase()))
        {
            return obstacle(format!(
                "the Excel table {name} needs a different name for each column"
            ));
        }
        columns.push(column);
    }
    if is_query && columns.len() != olds.len() {
        return obstacle(format!(
            "a query fills the Excel table {name}, and would bring the column back"
        ));
    }
    list.replace_children(columns);
    set_area(table, Some(new));
    Ok(())
}
