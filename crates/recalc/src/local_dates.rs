//! Dates that are written as text. Excel reads them by the computer's own settings, and the library
//! month first.

use workbook::formula::{Kind, Piece, Reference};
use workbook::{Datum, Task, TaskRun, sheet_alias};

const ARITHMETIC: [&str; 5] = ["+", "-", "*", "/", "^"];
const TAKING_DATES: &str = "DATEDIF DATEVALUE DAY DAYS EDATE EOMONTH INT ISOWEEKNUM MONTH \
                            NETWORKDAYS TEXT WEEKDAY WEEKNUM WORKDAY YEAR";

/// Such as `01/03/2026`, or the criterion `">=01/03/2026"`.
fn is_local_date(text: &str) -> bool {
    let text = text.trim_matches(['"', '<', '>', '=', ' ']);
    let parts = Vec::from_iter(text.split(['/', '.', '-']));
    let is_digits =
        |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    parts.len() == 3 && parts[0].len() <= 2 && parts.iter().all(is_digits)
}

/// Whether a reference to one cell meets such a date in any row of the run.
fn meets_one(piece: &Piece, reference: &Reference, run: &TaskRun, task: &Task) -> bool {
    let is_named = |index: &usize| piece.text == sheet_alias(*index) + "!";
    let sheet = (0..task.sheets.len()).find(is_named).unwrap_or(run.sheet);
    let (first, column) = reference.area().corner();
    let count = if reference.corners[0].fixed_row {
        1
    } else {
        run.rows.len()
    };
    let cells = task.sheets[sheet].columns.get(column as usize);
    let cells = cells
        .and_then(|cells| cells.get(first as usize..))
        .unwrap_or_default();
    let mut cells = cells.iter().take(count);
    cells.any(|cell| matches!(cell, Datum::Text(text) if is_local_date(text)))
}

/// Whether a formula has such a date in it, or calculates with a cell that holds one.
pub fn are_read_by(run: &TaskRun, task: &Task) -> bool {
    let formula = &run.formula;
    let pieces = Vec::from_iter(formula.pieces.iter().filter(|own| own.kind != Kind::Space));
    let is_date_function = |name: String| TAKING_DATES.split(' ').any(|own| own == name);
    let takes_dates = formula.functions().any(is_date_function);
    let is_calculated_with = |index: usize| {
        let mut near = pieces.iter().take(index + 2).skip(index.saturating_sub(1));
        takes_dates || near.any(|own| ARITHMETIC.contains(&&*own.text))
    };
    let places =
        (0..pieces.len()).filter(|index| matches!(pieces[*index].kind, Kind::Reference { .. }));
    let reads_one = |(index, own): (usize, &Reference)| {
        !own.is_several_cells()
            && is_calculated_with(index)
            && meets_one(pieces[index], own, run, task)
    };
    pieces.iter().any(|own| is_local_date(&own.text))
        || places.zip(&formula.references).any(reads_one)
}
