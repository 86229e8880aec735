//! Excel tables, whose columns must match the header cells exactly.

use super::dom::{Element, Visit};
use super::filters::follow_filter;
use super::moves::{Edited, moved};
use super::parts::Parts;
use super::ranges::{area_of, grown, set_area};
use super::{SaveError, obstacle};
use origin::address::Area;
use std::collections::HashSet;
use std::io::{Read, Seek};
use table::text::quoted;
use workbook::follow::{Home, copied};

/// Excel's limit.
const MAX_NAME_CHARS: usize = 255;

pub fn of_sheet<R: Read + Seek>(
    parts: &mut Parts<R>,
    sheet_part: &str,
) -> Result<Vec<Element>, SaveError> {
    let mut tables = Vec::new();
    for link in parts
        .links(sheet_part)?
        .iter()
        .filter(|link| link.kind == "table")
    {
        tables.extend(parts.document(&link.part)?.map(|table| table.root));
    }
    Ok(tables)
}

/// In lower case.
pub fn name_of(table: &Element) -> String {
    table.get("displayName").unwrap_or_default().to_lowercase()
}

/// Tells the edit which of its sheet's Excel tables it is.
pub fn sort_out<R: Read + Seek>(
    parts: &mut Parts<R>,
    sheet_part: &str,
    edit: &mut Edited,
) -> Result<(), SaveError> {
    for table in of_sheet(parts, sheet_part)? {
        match area_of(&table) {
            Some(area) if !edit.touches_table(&area) => edit.other_tables.push(area),
            _ => edit.moves.tables.push(name_of(&table)),
        }
    }
    Ok(())
}

/// A column's formula is written for the first row of data, and that may be another one now.
fn follow_formulas(table: &mut Element, sheet: &str, edits: &[Edited]) -> Result<(), SaveError> {
    let Some(area) = area_of(table) else {
        return Ok(());
    };
    let edit = edits.iter().find(|edit| edit.sheet == sheet);
    let home = Home {
        sheet,
        cell: None,
        is_in_other_table: edit.is_none_or(|edit| !edit.tables.contains(&name_of(table))),
    };
    let (top, left) = area.corner();
    let headers = table.number("headerRowCount").unwrap_or(1);
    let totals = table.number("totalsRowCount").unwrap_or(0);
    let first = top.saturating_add(headers);
    let new_first = edit.and_then(|edit| grown(&area, edit));
    let new_first = new_first.map_or(first, |area| area.corner().0.saturating_add(headers));
    let columns = table
        .child("tableColumns")
        .into_iter()
        .flat_map(Element::elements_mut);
    for (column, element) in (left..).zip(columns) {
        if let Some(formula) = element.child("totalsRowFormula") {
            formula.set_text(&moved(&formula.text(), home, edits)?);
        }
        let place = |row: u32| edit.map_or(Some((row, column)), |edit| edit.cell(row, column));
        // The last row that stays has every row above it to refer to.
        let last = (first..=area.rows.end().saturating_sub(totals))
            .rev()
            .find_map(|row| Some((row, place(row)?.0)));
        if let Some((formula, (row, new_row))) = element.child("calculatedColumnFormula").zip(last)
        {
            let home = Home {
                cell: Some((row, column)),
                ..home
            };
            let text = moved(
                &copied(&formula.text(), i64::from(row - first), 0),
                home,
                edits,
            )?;
            formula.set_text(&copied(&text, i64::from(new_first) - i64::from(new_row), 0));
        }
    }
    Ok(())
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
            follow_formulas(table, sheet, edits)?;
            if let Some(edit) = edit {
                reshape(table, edit)?;
            }
            table.walk(&[], &mut |element| match (element.name(), edit) {
                ("autoFilter", Some(edit)) => follow_filter(element, edit),
                ("sortState", Some(edit)) if !edit.still => Ok(Visit::Drop),
                _ => Ok(Visit::Enter),
            })
        })?;
    }
    Ok(())
}

/// It is among the table's rows only if the user gave the range so.
fn is_totals_row_disturbed(old: &Area, new: &Area, edit: &Edited) -> bool {
    let row = *old.rows.end();
    let is_typed_over = |column: &table::Column| {
        let was = edit.change.before.column_by_id(column.id);
        was.is_some_and(|was| {
            was.cells.get(row).differs(column.cells.get(row)) && !was.keeps_formula(column, row)
        })
    };
    edit.touches_table(old)
        && edit.old_rows.holds(row)
        && (edit.rows.place(row) != Some(*new.rows.end())
            || edit.after.columns.iter().any(is_typed_over))
}

/// Escapes what an attribute would not keep.
fn written_name(header: &str) -> String {
    let mut name = header.replace("_x", "_x005F_x");
    for control in header.chars().filter(char::is_ascii_control) {
        name = name.replace(control, &format!("_x{:04x}_", u32::from(control)));
    }
    name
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
    let holds_header = headers > 0 && edit.header == Some(top) && edit.touches_table(&old);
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
    if totals > 0 && is_totals_row_disturbed(&old, &new, edit) {
        return obstacle(format!(
            "the totals row of the Excel table {name} would be moved, removed or typed over"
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
            if ours.header.chars().count() > MAX_NAME_CHARS {
                return obstacle(format!(
                    "a column of the Excel table {name} would have a name of more than \
                     {MAX_NAME_CHARS} characters"
                ));
            }
            column.set("name", written_name(&ours.header));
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
