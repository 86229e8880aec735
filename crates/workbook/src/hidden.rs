//! A workbook's hidden sheets, rows and columns, which are kept only by the user's choice.

use crate::NoEvaluator;
use crate::formula::Formula;
use crate::formula::resolve::Scope;
use foldhash::HashSet;
use origin::address::Area;
use origin::workbook::{Sheet, SheetColumn, Withheld};
use origin::{Workbook, column_letters};
use table::Rows;
use table::text::{counted, listed, quoted};

fn has_hidden(sheet: &Sheet) -> bool {
    sheet.is_hidden || !sheet.hidden_rows.is_empty() || !sheet.hidden_columns.is_empty()
}

/// For each sheet, whether some formula may read each of its columns.
fn read_columns(workbook: &Workbook) -> Vec<Vec<bool>> {
    let all = |is_read| {
        let sheets = workbook.sheets.iter();
        Vec::from_iter(sheets.map(|sheet| vec![is_read; sheet.columns.len()]))
    };
    let mut read = all(false);
    for (index, sheet) in workbook.sheets.iter().enumerate() {
        let columns = (0..).zip(&sheet.columns);
        for (column, _) in columns.filter(|(_, own)| !own.formulas.is_unused()) {
            let mut seen = HashSet::default();
            for row in 0..sheet.height {
                let Some(stored) = sheet.formula(row, column).filter(|own| seen.insert(*own))
                else {
                    continue;
                };
                let scope = Scope::at(workbook, index, (row, column));
                let resolved = scope.resolve(&Formula::from_stored(stored), &NoEvaluator);
                if resolved.usage.reads_anything {
                    return all(true);
                }
                for (reference, sheet) in resolved.formula.references.iter().zip(resolved.sheets) {
                    let columns = reference.area().columns;
                    let flags = sheet.map_or(&mut [][..], |own| &mut read[own][..]);
                    for (place, is_read) in (0..).zip(flags) {
                        *is_read |= columns.contains(&place);
                    }
                }
            }
        }
    }
    read
}

/// The hidden content that formulas read, in words. `shown` are the sheets whose hidden rows and
/// columns are in a table anyway.
pub fn read_by_formulas(workbook: &Workbook, shown: &[String]) -> Option<String> {
    if !workbook.sheets.iter().any(has_hidden) {
        return None;
    }
    let mut parts = Vec::new();
    let sheets = workbook.sheets.iter().zip(read_columns(workbook));
    for (sheet, read) in sheets.filter(|(sheet, _)| !shown.contains(&sheet.name)) {
        let name = quoted(&sheet.name);
        let is_read = |column: &u32| {
            let cells = sheet.columns.get(*column as usize).map(|own| &own.cells);
            cells.is_some_and(|cells| read[*column as usize] && !cells.is_unused())
        };
        let columns: Vec<u32> = (0..sheet.columns.len() as u32).filter(is_read).collect();
        if sheet.is_hidden {
            parts.extend(columns.first().map(|_| format!("the sheet {name}")));
            continue;
        }
        let rows = sheet.hidden_rows.iter().cloned().flatten();
        let is_filled = |row: &u32| columns.iter().any(|own| !sheet.cell(*row, *own).is_blank());
        if let count @ 1.. = rows
            .take_while(|row| *row < sheet.height)
            .filter(is_filled)
            .count()
        {
            parts.push(format!("{} of {name}", counted(count, "row")));
        }
        let hidden = columns.iter().filter(|own| sheet.hides(u32::MAX, **own));
        parts.extend(hidden.map(|own| format!("column {} of {name}", column_letters(*own))));
    }
    Some(listed(parts)).filter(|words| !words.is_empty())
}

/// The workbook without its hidden content, but for that of the `shown` sheets and, with
/// `keeps_inputs`, what formulas read.
pub fn withhold(workbook: &Workbook, shown: &[String], keeps_inputs: bool) -> Workbook {
    let mut kept = workbook.clone();
    let is_concerned = |sheet: &Sheet| has_hidden(sheet) && !shown.contains(&sheet.name);
    let read =
        (keeps_inputs && kept.sheets.iter().any(is_concerned)).then(|| read_columns(workbook));
    for (index, sheet) in kept
        .sheets
        .iter_mut()
        .enumerate()
        .filter(|(_, own)| is_concerned(own))
    {
        let is_kept = |column: usize| read.as_ref().is_some_and(|read| read[index][column]);
        let visible: Rows = (0..sheet.height)
            .filter(|row| !sheet.hides(*row, u32::MAX))
            .collect();
        for column in (0..sheet.columns.len()).filter(|column| !is_kept(*column)) {
            withhold_column(sheet, column as u32, &visible);
        }
        if sheet.is_hidden && sheet.columns.iter().all(|own| own.cells.is_unused()) {
            // Their names are the sheet's headers.
            sheet
                .tables
                .iter_mut()
                .for_each(|table| table.columns.clear());
            kept.names
                .retain(|name| name.sheet.as_ref() != Some(&sheet.name));
        }
    }
    kept
}

fn withhold_column(sheet: &mut Sheet, column: u32, visible: &Rows) {
    let is_hidden = sheet.hides(u32::MAX, column);
    let whole = 0..sheet.height;
    let spans = if is_hidden {
        vec![whole]
    } else {
        sheet.hidden_rows.clone()
    };
    let mut is_thinned = false;
    for span in spans {
        let rows = span.start..span.end.min(sheet.height);
        let cells = || rows.clone().map(|row| sheet.cell(row, column));
        if cells().any(|cell| cell != table::Cell::BLANK) {
            let has_formulas = cells().any(|cell| cell.tag.is_formula());
            let area = Area {
                rows: rows.start..=rows.end - 1,
                columns: column..=column,
            };
            sheet.withheld.push(Withheld { area, has_formulas });
            is_thinned = true;
        }
    }
    let own = &mut sheet.columns[column as usize];
    if is_hidden {
        *own = SheetColumn::default();
    } else if is_thinned {
        for cells in [&mut own.cells, &mut own.formulas, &mut own.exact] {
            *cells = cells.only(visible);
        }
    }
}
