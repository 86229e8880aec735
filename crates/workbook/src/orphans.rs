//! A table's formulas that read a column which has been removed from it. They keep their results,
//! as plain values, where Excel would show `#REF!`.

use crate::evaluator::Evaluator;
use crate::formula::Formula;
use crate::formula::resolve::Scope;
use crate::own::added_column;
use foldhash::HashMap;
use origin::HasOrigin;
use table::{Rows, Table};

pub fn keep_results(table: &mut Table, evaluator: &dyn Evaluator) {
    let whole = table.clone();
    let origin = whole.origin();
    let Some(place) = whole.place() else {
        return;
    };
    let workbook = &*place.workbook;
    let Some(index) = origin
        .sheet
        .as_ref()
        .and_then(|own| workbook.sheet_index(own))
    else {
        return;
    };
    let sheet = &workbook.sheets[index];
    let is_gone = |id: &u32| whole.column_by_id(*id).is_none();
    let old = place.headers.iter().map(|(id, _)| *id).filter(is_gone);
    let added = (sheet.columns.len() as u32..whole.next_column).filter(is_gone);
    let removed: Vec<u32> = old.chain(added.map(added_column)).collect();
    if removed.is_empty() {
        return;
    }
    let corner = (origin.surround.rows.start, origin.surround.columns.start);
    let scope = Scope::at(workbook, index, corner);
    let mut known = HashMap::default();
    let mut is_orphan = |stored| {
        *known.entry(stored).or_insert_with(|| {
            let resolved = scope.resolve(&Formula::from_stored(stored), evaluator);
            let mut references = resolved.formula.references.iter().zip(&resolved.sheets);
            references.any(|(reference, sheet)| {
                let mut columns = reference.area().columns;
                *sheet == Some(index) && columns.all(|column| removed.contains(&column))
            })
        })
    };
    for (column, was) in table.columns.iter_mut().zip(&whole.columns) {
        if was.formulas.is_none() {
            continue;
        }
        let stored = |row: u32| {
            let own = Some(was.formula_texts.own.get(row).text).filter(|own| !own.is_empty());
            own.or_else(|| sheet.formula(row, was.id))
        };
        let has_result = |row: &u32| {
            let cell = was.cells.get(*row);
            cell.tag.is_formula() && !cell.lacks_result()
        };
        let mut orphans = Vec::new();
        let mut is_below_orphan = false;
        for row in whole.rows.iter().copied().filter(has_result) {
            // A new row has the formula of those above it.
            is_below_orphan = stored(row).map_or(is_below_orphan, &mut is_orphan);
            if is_below_orphan {
                orphans.push(row);
            }
        }
        if orphans.is_empty() {
            continue;
        }
        column.keep_results(&Rows::from(orphans));
        if column.count_formulas(&whole.rows) == 0 {
            column.formulas = None;
        }
    }
}
