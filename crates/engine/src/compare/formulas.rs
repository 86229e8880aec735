//! The formulas that differ between two versions of a workbook's table.

use super::Pairing;
use origin::{HasOrigin, OutsideCell, cell_name};
use std::collections::BTreeMap;
use table::{Column, Formatter, RowId, Table};
use workbook::addresses::stored_formula;
use workbook::formula::Formula;
use workbook::signature::Signer;

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct FormulaChange {
    /// In the newer version, if the cell is still there.
    pub cell: String,
    /// A formula, or the value that stands in its place.
    pub before: String,
    pub after: String,
}

/// A cell of one version.
#[derive(Default)]
struct Entry {
    name: String,
    shown: String,
    /// Empty for a value.
    signature: String,
}

fn change(old: Entry, new: Entry) -> Option<FormulaChange> {
    (old.signature != new.signature).then_some(FormulaChange {
        cell: if new.name.is_empty() {
            old.name
        } else {
            new.name
        },
        before: old.shown,
        after: new.shown,
    })
}

/// Other kinds of file, and tables that were stored without them, say nothing about formulas.
fn knows_formulas(table: &Table) -> bool {
    let is_known =
        |column: &Column| column.formulas.is_none() || !column.formula_texts.shown.is_unused();
    table.origin().keeps_formulas() && table.columns.iter().all(is_known)
}

fn in_table<'t>(signer: &mut Signer<'t>, column: &'t Column, row: RowId) -> Entry {
    let addresses = &signer.addresses;
    let value = || Formatter::new(column).in_full(column.cells.get(row));
    let place = addresses.row(row);
    Entry {
        name: addresses.name(row, column.id).unwrap_or_default(),
        shown: addresses.formula(row, column).unwrap_or_else(value),
        signature: stored_formula(column, row)
            .map_or_else(String::new, |own| signer.sign(own, place)),
    }
}

/// The cells above and below a table, by their distance from it and the name of their column.
fn around<'t>(table: &'t Table, signer: &mut Signer<'t>) -> BTreeMap<(i64, String), Entry> {
    let surround = &table.origin().surround;
    let above = surround
        .above
        .iter()
        .rev()
        .zip((1..).map(|count: i64| -count));
    let lines = above.chain(surround.below.iter().zip(1..));
    let mut entries = BTreeMap::new();
    for (line, distance) in lines.filter(|(line, _)| !line.alone) {
        let Some(row) = signer.addresses.line(line, table) else {
            continue;
        };
        for OutsideCell {
            column,
            text,
            formula,
            ..
        } in &line.cells
        {
            let place = signer.addresses.column(*column).unwrap_or(*column);
            let header = table
                .column_by_id(*column)
                .map_or(column.to_string(), |own| own.name.clone());
            let shown = formula
                .as_ref()
                .map(|own| Formula::from_stored(own).shown_in(row));
            let entry = Entry {
                name: cell_name(row, place),
                shown: shown.unwrap_or(text.clone()),
                signature: formula
                    .as_ref()
                    .map_or_else(String::new, |own| signer.sign(own, row)),
            };
            entries.insert((distance, header), entry);
        }
    }
    entries
}

pub fn changed_formulas(old: &Table, new: &Table, pairing: &Pairing) -> Vec<FormulaChange> {
    if !knows_formulas(old) || !knows_formulas(new) {
        return Vec::new();
    }
    let mut old_signer = Signer::new(old);
    let mut new_signer = Signer::new(new);
    let mut changes = Vec::new();
    for [was, is] in &pairing.shared {
        let pair = old.column_by_id(was.id).zip(new.column_by_id(is.id));
        let Some((was, is)) = pair.filter(|_| was.formulas.is_some() || is.formulas.is_some())
        else {
            continue;
        };
        for row in new.rows.iter().copied() {
            if let Some(partner) = pairing.partner(row) {
                let before = in_table(&mut old_signer, was, partner);
                changes.extend(change(before, in_table(&mut new_signer, is, row)));
            }
        }
    }
    let mut earlier = around(old, &mut old_signer);
    for (key, entry) in around(new, &mut new_signer) {
        changes.extend(change(earlier.remove(&key).unwrap_or_default(), entry));
    }
    changes.extend(
        earlier
            .into_values()
            .filter_map(|entry| change(entry, Entry::default())),
    );
    changes
}
