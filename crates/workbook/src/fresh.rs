//! What saving has to write besides the tables' own cells: new results and new formulas.

use crate::Datum;
use crate::datum::to_fifteen_digits;
use crate::laid::Laid;
use crate::recalculate::{Outcome, Recalculated, Results};
use origin::workbook::{Sheet, SheetColumn};
use origin::{HasOrigin, Place, Workbook};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;
use table::text::{counted, listed};
use table::{Cell, CellsBuilder, Kind, Table, Tag};

/// As a file holds it: a date is its number.
fn raw<'t>(result: &Datum, out: &'t mut String) -> Cell<'t> {
    let (kind, _) = match result {
        Datum::Number(number) => {
            let number = to_fifteen_digits(*number);
            match number == 0.0 || (1e-9..1e21).contains(&number.abs()) {
                true => (Kind::Number, write!(out, "{}", number + 0.0)),
                false => (Kind::Number, write!(out, "{number:e}")),
            }
        }
        Datum::Bool(truth) => (Kind::Bool, write!(out, "{}", u8::from(*truth))),
        Datum::Error(text) => (Kind::Error, write!(out, "{text}")),
        Datum::Text(text) => (Kind::Text, write!(out, "{text}")),
        Datum::Blank | Datum::Unknown => (Kind::Text, Ok(())),
    };
    Cell {
        text: out,
        tag: Tag::of(kind).with_formula(true),
    }
}

/// A table with no columns, whose workbook has only those cells, in their new places.
pub(crate) fn for_saving(results: &Results) -> Table {
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for run in &results.laid.runs {
        for (key, rows) in run.filled(run.rows.clone()) {
            let reached = results.reached.within(key, &rows).into_iter();
            parts
                .entry(key)
                .or_default()
                .extend(reached.map(|rows| (rows, run)));
        }
    }
    let named = |sheet: &Sheet| Sheet {
        name: sheet.name.clone(),
        ..Sheet::default()
    };
    let mut sheets: Vec<Sheet> = results
        .arrangement
        .workbook
        .sheets
        .iter()
        .map(named)
        .collect();
    let mut text = String::new();
    for (key @ (index, column), mut parts) in parts {
        parts.sort_by_key(|(rows, _)| rows.start);
        let mut cells = CellsBuilder::default();
        let mut formulas = CellsBuilder::default();
        for (rows, run) in parts {
            let formula = run.is_new.then(|| run.to_stored());
            for row in rows.start.max(cells.next_row())..rows.end {
                text.clear();
                let result = match results.outcome(key, row) {
                    Outcome::Stored => continue,
                    Outcome::Fresh(result) => raw(result, &mut text),
                    Outcome::NeedsExcel => Cell::NEEDS_EXCEL,
                };
                cells.skip_to(row);
                cells.push(result);
                if let Some(formula) = &formula {
                    formulas.skip_to(row);
                    formulas.push(Cell::written(formula));
                }
            }
        }
        let sheet = &mut sheets[index];
        sheet.height = sheet.height.max(cells.next_row());
        sheet
            .columns
            .resize(column as usize, SheetColumn::default());
        sheet.columns.push(SheetColumn {
            cells: cells.finish(),
            formulas: formulas.finish(),
            ..SheetColumn::default()
        });
    }
    let mut carrier = Table::default();
    let workbook = Workbook {
        sheets,
        ..Workbook::default()
    };
    carrier.edit_origin(|origin| {
        origin.place = Some(Place {
            workbook: Arc::new(workbook),
            ..Place::default()
        });
    });
    carrier
}

pub(crate) fn notes(laid: &Laid, recalculated: &Recalculated) -> Vec<String> {
    let mut notes = Vec::new();
    if !laid.filled.is_empty() {
        let cells = counted(laid.filled.len(), "cell");
        let list = listed(&laid.filled);
        notes.push(format!(
            "New rows take their column's formula, in {cells}: {list}."
        ));
    }
    if !laid.unlike.is_empty() {
        let cells = counted(laid.unlike.len(), "cell");
        let list = listed(&laid.unlike);
        notes.push(format!(
            "Check {cells} whose formula is unlike the rest of its column, and may pass over a new \
             row: {list}."
        ));
    }
    if recalculated.left_for_excel > 0 {
        notes.push(format!(
            "Only Excel can work out the formulas in {}. They are empty until the workbook is \
             opened for editing.",
            counted(recalculated.left_for_excel, "cell")
        ));
    }
    notes
}
