//! The formulas that new rows take in the user's own workbook.

use crate::support::orders::SHEET;
use crate::support::tab::Tab;
use crate::support::workbooks::*;
use crate::support::*;
use protocol::*;
use rust_xlsxwriter::{Formula, Workbook};
use serde_json::json;

/// Amounts in A, and a formula for each in B, with `#` for its row and `^` for the row above.
fn with_formulas(formulas: &[&str]) -> Tab {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Amount", "Result"]).unwrap();
    for (row, formula) in (1..).zip(formulas) {
        let formula = formula
            .replace('#', &(row + 1).to_string())
            .replace('^', &row.to_string());
        sheet
            .write(row, 0, row)
            .unwrap()
            .write(row, 1, Formula::new(formula))
            .unwrap();
    }
    let blank = without_results(&book.save_to_buffer().unwrap());
    Tab::with("t.xlsx", apply_to(&blank, json!([]), &[]).unwrap().0)
}

fn insert_row(tab: &Tab, line: u32) -> Screen {
    tab.edit_at(line, 0, EditCommand::InsertRowsAbove);
    tab.type_at(line, 0, "9")
}

fn usual_download(tab: &Tab) -> Download {
    tab.send(Command::Export(export_as(ExportFormat::Workbook)))
        .download()
        .cloned()
        .unwrap()
}

#[test]
fn a_new_row_takes_the_formula_of_a_calculated_column() {
    for (formulas, line, expected, unlike) in [
        (["A#*2"; 3], 3, "<c r=\"B5\"><f>A5*2</f>", None),
        (["A#*2"; 3], 0, "<c r=\"B2\"><f>A2*2</f>", None),
        (
            ["A#/SUM($A$2:$A$4)"; 3],
            3,
            "<f>A5/SUM($A$2:$A$5)</f>",
            None,
        ),
        (
            ["IF(A#<2,\"a&b\",0)"; 3],
            3,
            "<f>IF(A5&lt;2,\"a&amp;b\",0)</f>",
            None,
        ),
        (["A#", "B^+A#", "B^+A#"], 3, "<f>B4+A5</f>", None),
        (["A#", "B^+A#", "B^+A#"], 2, "<f>B4+A5</f>", None),
        (["SUM(A$2:A#)"; 3], 1, "<f>SUM(A$2:A3)</f>", None),
        (
            ["A#*2", "A#*2", "A#*2-5"],
            3,
            "<f>A5*2</f>",
            Some("row: B4."),
        ),
    ] {
        let tab = with_formulas(&formulas);
        insert_row(&tab, line);
        tab.approve();
        assert!(!tab.screen().grid.unwrap().columns[1].out_of_date);
        let notes = usual_download(&tab).notes;
        assert_eq!(
            notes
                .iter()
                .find(|note| note.starts_with("Check"))
                .map(|note| &note[note.len() - 8..]),
            unlike
        );
        tab.approve();
        has(part(&tab.host().downloads.borrow()[0].1, SHEET), expected);
    }
}

#[test]
fn a_new_row_takes_no_formula_where_there_is_no_pattern_or_the_cell_is_emptied() {
    let sums = with_formulas(&["1+2", "3+4", "5+6"]);
    insert_row(&sums, 3);
    sums.approve();
    assert!(!sums.screen().grid.unwrap().columns[1].out_of_date);
    let scripted = with_formulas(&["A#*2"; 3])
        .preview(json!([{"op": "script", "js": "rows => [...rows, {Amount: 9}]"}]));
    assert_eq!(scripted.review().unwrap().sentence, "Adds 1 row.");
    has(
        scripted.review().cloned().unwrap().alerts,
        "blank in 1 new row",
    );
    let rates = with_formulas(&["A#*1.1", "A#*1.2", "A#*1.3"]);
    insert_row(&rates, 3);
    rates.approve();
    has(usual_download(&rates).error, "“Result” has no one formula");
    rates.send(Command::Discard);
    rates.edit_at(3, 1, EditCommand::Clear);
    rates.approve();
    assert!(!part(&rates.download(export_as(ExportFormat::Workbook)), SHEET).contains("r=\"B5\""));
}

#[test]
fn a_new_row_cannot_come_before_the_start_of_a_running_balance() {
    for formulas in [["A#", "B^+A#", "B^+A#"], ["SUM(A$2:A#)"; 3]] {
        let tab = with_formulas(&formulas);
        insert_row(&tab, 0);
        tab.approve();
        has(usual_download(&tab).error, "lead from each row to the next");
    }
}

#[test]
fn a_subtotal_takes_in_a_row_put_at_either_end_of_its_group() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Amount", "Name"]).unwrap();
    for top in [1, 4, 7] {
        let subtotal = Formula::new(format!("SUM(A{}:A{})", top + 1, top + 2)).set_result("3");
        sheet
            .write_column(top, 0, [1, 2])
            .unwrap()
            .write(top + 2, 0, subtotal)
            .unwrap();
        sheet
            .write_column(top, 1, ["Ada", "Ben", "Subtotal"])
            .unwrap();
    }
    let original = book.save_to_buffer().unwrap();
    let numbered = json!([{"op": "script", "js": "rows => rows.map((row, n) => ({...row, n}))"}]);
    let numbered = run(&read("t.xlsx", &original).table, numbered);
    assert_eq!(
        (numbered.rows.len(), numbered.columns[0].formulas.is_some()),
        (9, false)
    );
    for line in [3, 4, 5] {
        let tab = Tab::with("t.xlsx", &original);
        insert_row(&tab, line);
        tab.approve();
        let saved = tab.download(Export::Table(TableExport {
            format: Some(ExportFormat::Workbook),
            ..Default::default()
        }));
        for sum in ["SUM(A2:A3)", "SUM(A5:A7)", "SUM(A9:A10)"] {
            has(part(&saved, SHEET), sum);
        }
    }
}
