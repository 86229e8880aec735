//! What a change does to a column of a workbook's formulas.

use origin::HasOrigin;
use table::Column;
use table::change::Change;
use table::text::{counted, listed, quoted};

pub fn about_formulas(change: &Change, old: &Column, new: &Column) -> Vec<String> {
    let mut warnings = about_column(change, old, new);
    let added = change.added_rows();
    if change.after.place().is_some() && added.iter().any(|row| !new.cells.get(*row).is_blank()) {
        let totals = listed(workbook::spotted::totals_by_cell(&change.after, new));
        warnings.extend((!totals.is_empty()).then(|| {
            format!("A total that names its rows one by one takes in no new row. Check {totals}.")
        }));
    }
    warnings
}

fn about_column(change: &Change, old: &Column, new: &Column) -> Vec<String> {
    let Some(formulas) = &old.formulas else {
        return Vec::new();
    };
    let name = quoted(&new.name);
    let example = &formulas.example;
    let remedy = match change.after.origin().keeps_formulas() {
        true => " Attach the workbook again to have them worked out here.",
        false => "",
    };
    let mut warnings = Vec::new();
    let kept = change
        .after
        .rows
        .iter()
        .filter(|row| change.before.rows.holds(**row));
    let lost = kept.filter(|row| {
        old.cells.get(**row).tag.is_formula() && !new.cells.get(**row).tag.is_formula()
    });
    if let lost @ 1.. = lost.count() {
        warnings.push(format!(
            "{name} holds formulas, and {} of it will hold plain values instead.",
            counted(lost, "cell")
        ));
    }
    let added = change.added_rows();
    let bare = added
        .iter()
        .map(|row| new.cells.get(*row))
        .filter(|cell| cell.is_blank() && !cell.tag.is_formula())
        .count();
    if bare > 0 && new.is_calculated(&change.after.rows, added.len()) {
        warnings.push(format!(
            "{name} holds formulas, but is left blank in {}.",
            counted(bare, "new row")
        ));
    }
    let is_value = |row: &&u32| {
        let cell = new.cells.get(**row);
        !cell.is_blank() && !cell.tag.is_formula()
    };
    let given = added.iter().filter(is_value).count();
    if given > 0
        && change.after.origin().keeps_formulas()
        && new.is_calculated(&change.after.rows, added.len())
    {
        warnings.push(format!(
            "{name} holds formulas, but gets plain values in {}, which will not follow later changes.",
            counted(given, "new row")
        ));
    }
    // Recalculating shows what becomes of the rest.
    if change.after.place().is_some() {
        return warnings;
    }
    if let filled @ 1.. = new.count_formulas(&added) {
        warnings.push(format!(
            "{name} gets its formula in {}. The results appear when you open your workbook, \
             updated.",
            counted(filled, "new row")
        ));
    } else if old.check_results().is_ok() && new.check_results().is_err() {
        warnings.push(format!(
            "The formulas in {name}, such as ={example}, read cells that change, so their stored \
             results go out of date.{remedy}"
        ));
    }
    let can_be_saved = new.formulas.is_some()
        && change.after.origin().has_workbook()
        && !change.after.origin().derived;
    if can_be_saved
        && formulas.reads_other_rows
        && (change.rows_reordered || change.rows_removed > 0)
    {
        warnings.push(format!(
            "The formulas in {name} read other rows. If they lead from row to row, as a running \
             balance does, removing a row breaks them, and reordering their rows cannot be saved \
             into your workbook."
        ));
    }
    warnings
}
