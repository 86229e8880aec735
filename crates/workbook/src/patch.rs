//! What recalculating did to a table. Only that goes back from the worker to the engine.

use crate::write_back::is_same;
use origin::{HasOrigin, Place};
use table::{Column, Table};

fn is_changed(old: &Column, new: &Column) -> bool {
    !is_same(&old.cells, &new.cells)
        || !is_same(&old.formula_texts.shown, &new.formula_texts.shown)
        || old.formulas != new.formulas
        || old.reading != new.reading
}

fn is_changed_around(old: &Table, new: &Table) -> bool {
    let state = |table: &Table| {
        table
            .place()
            .map(|place| (place.corner, place.replaces_zeros))
    };
    old.origin().surround != new.origin().surround || state(old) != state(new)
}

/// For two versions of a table with the same columns, whether their formulas or results differ.
pub fn has_new_results(old: &Table, new: &Table) -> bool {
    let mut columns = old.columns.iter().zip(&new.columns);
    old.place().is_some()
        && (is_changed_around(old, new) || columns.any(|(old, new)| is_changed(old, new)))
}

/// Whether recalculating gives the same for both tables.
pub fn is_same_work(one: &Table, other: &Table) -> bool {
    let is_alike = |(one, other): (&Column, &Column)| {
        (one.id, &one.header, &one.formats) == (other.id, &other.header, &other.formats)
            && is_same(&one.formula_texts.own, &other.formula_texts.own)
    };
    let identity = |table: &Table| table.place().map(|own| (own.copy, own.rows.clone()));
    identity(one) == identity(other)
        && one.origin().sheet == other.origin().sheet
        && one.columns.len() == other.columns.len()
        && one.rows[..] == other.rows[..]
        && one.roles == other.roles
        && one.columns.iter().zip(&other.columns).all(is_alike)
        && !has_new_results(one, other)
}

/// A table with no rows, and only the columns that differ. It has no origin if nothing does.
pub(crate) fn between(old: &Table, new: &Table) -> Table {
    let columns = old.columns.iter().zip(&new.columns);
    let changed = columns.filter(|(old, new)| is_changed(old, new));
    let mut patch = Table {
        columns: changed.map(|(_, new)| new.clone()).collect(),
        ..Table::default()
    };
    if is_changed_around(old, new) || !patch.columns.is_empty() {
        let mut origin = new.origin().clone();
        if let Some(place) = &mut origin.place {
            place.workbook = Default::default();
        }
        patch.set_origin(origin);
    }
    patch
}

/// Returns whether the table has changed.
pub fn apply_patch(table: &mut Table, patch: &Table) -> bool {
    let Some((old, new)) = table.place().zip(patch.place()) else {
        return false;
    };
    let place = Place {
        corner: new.corner,
        is_recalculated: true,
        ..old.clone()
    };
    table.edit_origin(|origin| {
        origin.surround = patch.origin().surround.clone();
        origin.place = Some(place);
    });
    for column in &mut table.columns {
        if let Some(new) = patch.column_by_id(column.id) {
            *column = Column {
                name: column.name.clone(),
                name_source: column.name_source,
                ..new.clone()
            };
        }
    }
    true
}

/// Whether the table is as it was imported.
pub fn is_untouched(table: &Table) -> bool {
    let Some((place, sheet)) = table.place().zip(table.origin().sheet.as_ref()) else {
        return false;
    };
    let index = place.workbook.sheet_index(sheet);
    let sources = index.map_or(&[][..], |index| &place.workbook.sheets[index].columns);
    let has_its_cells = |column: &Column| {
        let source = sources.get(column.id as usize);
        column.formula_texts.own.is_unused()
            && source.is_some_and(|source| is_same(&source.cells, &column.cells))
    };
    let headers = table.columns.iter().map(|own| (own.id, &own.header));
    table
        .rows
        .iter()
        .copied()
        .eq(place.rows.iter().cloned().flatten())
        && headers.eq(place.headers.iter().map(|(id, header)| (*id, header)))
        && table.columns.iter().all(has_its_cells)
}
