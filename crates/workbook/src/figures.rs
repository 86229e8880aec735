//! The formulas outside the tables, such as totals, named and spelt for a review.

use crate::laid::Outside;
use crate::recalculate::{Outcome, Results};
use crate::spelling::Speller;
use origin::cell_name;
use origin::workbook::Sheet;
use serde::{Deserialize, Serialize};
use table::{Cell, Column, Formatter, Kind};

/// How far above a figure its column's name is looked for, where no table gives one.
const MAX_ROWS_TO_HEADER: u32 = 100_000;
/// Later figures go by their address alone.
const MAX_LABELS: usize = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// Its sheet's index, row and column as imported.
    pub id: (usize, u32, u32),
    /// Where it now is, such as `Pricing!G32`.
    pub address: String,
    pub label: String,
    pub is_total: bool,
    pub imported: Shown,
    pub now: Shown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    /// In its number format.
    pub text: String,
    /// With any digits that the format rounds away.
    pub in_full: String,
    pub is_error: bool,
    pub lacks_result: bool,
}

impl Shown {
    pub fn of(cell: Cell, formatter: &Formatter) -> Shown {
        Shown {
            text: formatter.show(cell),
            in_full: formatter.in_full(cell),
            is_error: cell.tag.kind() == Kind::Error && !cell.lacks_result(),
            lacks_result: cell.lacks_result(),
        }
    }
}

fn words(sheet: &Sheet, (row, column): (u32, u32)) -> Option<&str> {
    let cell = sheet.cell(row, column);
    let is_words = cell.tag.kind() == Kind::Text && !cell.is_blank() && !sheet.hides(row, column);
    is_words.then(|| cell.text.trim().trim_end_matches(':'))
}

/// From the words to its left and above it. Also returns whether they call it a total.
fn label(sheet: &Sheet, (row, column): (u32, u32)) -> (String, bool) {
    let left = (0..column).rev().find_map(|own| words(sheet, (row, own)));
    // A column's name stands above an unbroken run of figures, or one with a gap before its total.
    let rows = (row.saturating_sub(MAX_ROWS_TO_HEADER)..row).rev();
    let mut gap = 0;
    let mut near = rows.take_while(|own| {
        gap = if sheet.cell(*own, column).is_blank() {
            gap + 1
        } else {
            0
        };
        gap < 3
    });
    let above = near.find_map(|own| words(sheet, (own, column)));
    let is_total = left.is_some_and(|left| left.to_lowercase().contains("total"));
    let label = match (left, above) {
        (Some(left), Some(above)) if left.eq_ignore_ascii_case("total") => format!("{above} total"),
        (Some(left), Some(above)) => format!("{left}, {above}"),
        (left, above) => left.or(above).unwrap_or_default().to_owned(),
    };
    (label.chars().take(80).collect(), is_total)
}

pub(crate) fn outside(results: &Results) -> Vec<Figure> {
    let workbook = results.arrangement.workbook;
    let mut figures = Vec::new();
    for Outside {
        sheet: index,
        old,
        new,
    } in &results.laid.outside
    {
        let sheet = &workbook.sheets[*index];
        let key = (*index, new.1);
        let stored = sheet.cell(old.0, old.1);
        let formats = &sheet.columns[old.1 as usize].formats;
        let mut text = String::new();
        let now = match results.outcome(key, new.0) {
            _ if sheet.hides(old.0, old.1) => continue,
            Outcome::Stored => continue,
            Outcome::NeedsExcel => Cell::NEEDS_EXCEL,
            Outcome::Fresh(result) => {
                let tag =
                    Speller::new(formats, workbook.since_1904).spell(result, stored.tag, &mut text);
                Cell { text: &text, tag }
            }
        };
        let column = Column {
            formats: formats.clone(),
            ..Column::default()
        };
        let formatter = Formatter::new(&column);
        let (label, is_called_total) = match figures.len() < MAX_LABELS {
            true => label(sheet, *old),
            false => Default::default(),
        };
        let formula = sheet.formula(old.0, old.1).unwrap_or_default();
        let adds_up = formula.starts_with("=SUM(") || formula.starts_with("=SUBTOTAL(");
        figures.push(Figure {
            id: (*index, old.0, old.1),
            address: format!("{}!{}", sheet.name, cell_name(new.0, new.1)),
            label,
            is_total: is_called_total || adds_up,
            imported: Shown::of(stored, &formatter),
            now: Shown::of(now, &formatter),
        });
    }
    figures
}
