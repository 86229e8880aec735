//! Reports whose subtotals are formulas.

use crate::support::tab::Tab;
use crate::support::workbooks::*;
use crate::support::*;
use protocol::*;
use rust_xlsxwriter::{Formula, Workbook};
use serde_json::json;

/// Rows have `|` between cells, and a formula has `→` before its result.
fn sheet_of(rows: &[&str]) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    for (row, line) in (0..).zip(rows) {
        for (column, text) in (0..).zip(line.split('|')) {
            match (text.split_once('→'), text.parse::<f64>()) {
                (Some((formula, result)), _) => {
                    sheet.write(row, column, Formula::new(formula).set_result(result))
                }
                (_, Ok(number)) => sheet.write(row, column, number),
                _ => sheet.write(row, column, text),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

fn account(premises: &str, total: &str) -> Vec<u8> {
    sheet_of(&[
        "Account|Actual|Var",
        "Goods|5100|B2-9→5091",
        "Services|2200|B3-9→2191",
        "Total income|SUM(B2:B3)→7300|SUM(C2:C3)→7282",
        "Staff|3100|B5-9→3091",
        &format!("Premises|{premises}|B6-9→831"),
        "Travel|215|B7-9→206",
        &format!("Total costs|{total}→4155|SUM(C5:C7)→4128"),
        "Profit|B4-B8→3145|C4-C8→3154",
    ])
}

#[test]
fn a_total_that_names_its_rows_keeps_them_all_and_says_that_it_takes_no_new_one() {
    let tab = Tab::with("t.xlsx", account("840", "B5+B6+B7"));
    tab.edit_at(6, 0, EditCommand::InsertRowsAbove);
    let screen = tab.edit_at(6, 0, EditCommand::Paste("Legal\t500".into()));
    let review = screen.review().unwrap();
    has(&review.alerts, "Check B9 (=B5+B6+B7)");
    assert!(!format!("{review:?}").contains("4655"));
    tab.approve();
    assert_eq!(
        formula_at(&tab.saved_workbook(), "Sheet1!B9"),
        "B5+B6+B7 = 4155"
    );
}

#[test]
fn a_subtotal_over_a_result_that_needs_excel_needs_it_too() {
    let tab = Tab::with("t.xlsx", account("B5*0+RAND()*0+840→840", "SUM(B5:B7)"));
    tab.type_at(3, 1, "4100");
    tab.approve();
    has(
        tab.grid(),
        "Total costs|needs Excel|needs Excel / Profit|needs Excel|needs Excel",
    );
}

#[test]
fn rows_are_sorted_within_their_subtotals() {
    let sort = json!([{"op": "sort", "by": [{"column": "Actual"}], "within_groups": true}]);
    let (saved, _) = apply_to(&account("840", "SUM(B5:B7)"), sort, &[]).unwrap();
    assert_eq!(values_in(&saved)["Sheet1!A5"], "Travel");
    assert_eq!(formula_at(&saved, "Sheet1!C5"), "B5-9 = 206");
    assert_eq!(formula_at(&saved, "Sheet1!B8"), "SUM(B5:B7) = 4155");
}

#[test]
fn a_small_block_below_keeps_its_columns() {
    let original = workbook("block-below");
    let steps = json!([{"op": "reorder", "columns": ["Price"], "after": "Item"}]);
    let values = values_in(&apply_to(&original, steps, &[]).unwrap().0);
    let in_second_column = |row: &str| {
        values
            .iter()
            .find(|(cell, _)| cell.ends_with(&format!("!B{row}")))
    };
    assert_eq!(
        ["1", "10"].map(|row| in_second_column(row).unwrap().1.to_string()),
        ["Price", "Sold"]
    );
}

#[test]
fn a_summary_in_place_of_an_edited_sheet_says_what_becomes_of_the_edits() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    tab.type_at(0, 3, "100");
    tab.approve();
    let screen =
        tab.preview(json!([{"op": "group", "by": ["Category"], "values": [{"fn": "count"}]}]));
    has(
        &screen.review().unwrap().alerts,
        "stops being a sheet of its workbook",
    );
}
