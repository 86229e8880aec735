//! Working on a workbook in a tab, from its import to its download.

use crate::support::orders::{SHEET, orders, without};
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use rust_xlsxwriter::Workbook;
use serde_json::json;

#[test]
fn changes_to_other_sheets_go_into_the_workbook_unless_unticked() {
    let mut book = Workbook::new();
    for name in ["One", "Two", "Three"] {
        book.add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, [["Name", "City"], [name, "Bern"]])
            .unwrap();
    }
    let tab = Tab::with("t.xlsx", book.save_to_buffer().unwrap());
    for name in ["t - Two", "t - One"] {
        tab.open_table(name);
        tab.edit(json!([{"op": "change_case", "columns": ["Name"], "to": "upper"}]));
    }
    let export = |also| {
        Export::Table(TableExport {
            format: Some(ExportFormat::Workbook),
            also,
            ..Default::default()
        })
    };
    assert_eq!(
        tab.send(Command::Export(export(None)))
            .download()
            .cloned()
            .unwrap()
            .table
            .unwrap()
            .also
            .unwrap(),
        [tab.id("t - Two")]
    );
    let holds_change =
        |also| part(&tab.download(export(also)), "xl/worksheets/sheet2.xml").contains("TWO");
    assert_eq!(
        [holds_change(None), holds_change(Some(Vec::new()))],
        [true, false]
    );
}

#[test]
fn a_formula_in_an_excel_table_is_offered_by_its_columns() {
    let original = altered(&orders(), SHEET, |xml| {
        (3..6).fold(xml, |xml, row| {
            xml.replace(
                &format!("B{row}*C{row}"),
                "Sales[[#This Row],[Qty]]*Sales[[#This Row],[Price]]",
            )
        })
    });
    let tab = Tab::with("orders.xlsx", &original);
    tab.host().loses_recalculations.set(true);
    tab.open_table("orders - Orders");
    let steps = json!([
        {"op": "calculate", "column": "Qty", "formula": "[Qty] + 1"},
        {"op": "sort", "by": [{"column": "Total"}]},
    ]);
    let expected = Question::Results {
        are_zeros: false,
        column: "Total".into(),
        formula: "[Qty]*[Price]".into(),
    };
    assert_eq!(
        tab.preview(steps).plan().cloned().unwrap().question,
        Some(expected)
    );
}

#[test]
fn the_original_is_never_stored_and_is_asked_for_again() {
    let original = orders();
    let own = Export::Table(TableExport {
        format: Some(ExportFormat::Workbook),
        ..Default::default()
    });
    let first = Tab::with("orders.xlsx", &original);
    first.open_table("orders - Orders");
    first.edit(json!([without("Zebedee")]));
    assert!(
        !first.disk.holds("PK\u{3}\u{4}")
            && !first.disk.holds("Pays late")
            && !first.disk.holds("Unrelated")
    );
    let tab = first.reopened();
    tab.open_table("orders - Orders");
    assert!(
        tab.send(Command::Export(own.clone()))
            .download()
            .cloned()
            .unwrap()
            .needs_original
    );
    assert!(
        tab.attach(
            "orders.xlsx",
            altered(&original, SHEET, |xml| xml
                .replace("<v>100.0</v>", "<v>7</v>"))
        )
        .download()
        .cloned()
        .unwrap()
        .offers_replay
    );
    tab.send(Command::Import(ImportCommand::Replay));
    tab.approve();
    assert_eq!(
        tab.grid(),
        "Cygnus|3|10.00|30.00 / -Zebedee|1|5.50|5.50 / Acme|2|7.00|200.00"
    );
    tab.open_table("orders - Orders");
    tab.send(Command::Export(own));
    tab.attach("orders.xlsx", &original);
    tab.approve();
    has(
        part(&tab.host().downloads.borrow()[0].1, SHEET),
        "SUM(D3:D4)",
    );
    // The other sheet's results read the one that changed.
    tab.open_table("orders - Summary");
    assert_eq!(tab.grid(), "230|5|110");
}
