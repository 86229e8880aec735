//! A filter follows its columns, and goes on showing the rows that it showed.

use super::SaveError;
use super::dom::{Element, Visit};
use super::moves::Edited;
use super::ranges::{area_of, grown, set_area};
use std::collections::{BTreeSet, HashSet};
use table::Formatter;

pub fn follow_filter(filter: &mut Element, edit: &Edited) -> Result<Visit, SaveError> {
    let Some((old, new)) = area_of(filter).and_then(|old| Some((old.clone(), grown(&old, edit)?)))
    else {
        return Ok(Visit::Drop);
    };
    let (top, left) = old.corner();
    filter.walk(&[], &mut |element| {
        let Some(index) = element.number("colId") else {
            let is_stale = element.name() == "sortState" && !edit.still;
            return Ok::<_, SaveError>(if is_stale { Visit::Drop } else { Visit::Done });
        };
        let id = left.saturating_add(index);
        let place = edit
            .cell(top, id)
            .filter(|place| new.columns.contains(&place.1));
        let Some((_, column)) = place else {
            return Ok(Visit::Drop);
        };
        element.set("colId", column - new.columns.start());
        let values = element
            .child("filters")
            .filter(|_| edit.touches_table(&old));
        Ok(values.map_or(Visit::Done, |values| follow_values(values, id, edit)))
    })?;
    Ok(set_area(filter, Some(new)))
}

/// A ticked value that has been changed is ticked in its new spelling. One that is gone leaves no
/// trace.
fn follow_values(list: &mut Element, id: u32, edit: &Edited) -> Visit {
    let change = &edit.change;
    let Some((old, new)) = change
        .before
        .column_by_id(id)
        .zip(change.after.column_by_id(id))
    else {
        return Visit::Done;
    };
    let ticked: HashSet<String> = list
        .elements()
        .filter_map(|value| value.get("val"))
        .collect();
    let [was, is] = [old, new].map(Formatter::new);
    let mut respelt = BTreeSet::new();
    old.cells.differences(&new.cells, |row| {
        let is_kept = change.before.rows.holds(row) && change.after.rows.holds(row);
        if is_kept && ticked.contains(&was.show(old.cells.get(row))) {
            respelt.insert(is.show(new.cells.get(row)));
        }
    });
    if respelt.remove("") {
        list.set("blank", 1);
    }
    let added = respelt.iter().filter(|text| !ticked.contains(*text));
    let added =
        added.map(|text| list.make("filter", &[("val", &text.replace(char::is_control, " "))]));
    let stays = |value: &&Element| value.get("val").is_none_or(|text| !edit.is_gone(&text));
    let values: Vec<Element> = added
        .chain(list.elements().filter(stays).cloned())
        .collect();
    let is_emptied = values.is_empty() && !ticked.is_empty() && list.get("blank").is_none();
    list.replace_children(values);
    if is_emptied { Visit::Drop } else { Visit::Done }
}
