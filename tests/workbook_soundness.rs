//! A saved workbook has all the changes, nothing stale, and nothing for Excel to repair.

use crate::support::tab::Tab;
use crate::support::workbooks::*;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const SHEET: &str = "xl/worksheets/sheet1.xml";
const TABLE: &str = "xl/tables/table1.xml";

fn without(column: &str, value: &str) -> Value {
    json!({"op": "remove_rows", "where": [{"column": column, "test": "equals", "value": value}]})
}

fn rename(column: &str, to: &str) -> Value {
    json!({"op": "rename", "column": column, "to": to})
}

fn saved(name: &str, steps: Value) -> Vec<u8> {
    apply_to(&workbook(name), steps, &["--hidden", "include"])
        .unwrap()
        .0
}

fn csv_of(tab: &Tab) -> String {
    String::from_utf8(tab.download(export_as(ExportFormat::Csv))).unwrap()
}

#[test]
fn values_go_out_with_fresh_results() {
    let share = Tab::with("share.xlsx", workbook("share"));
    share.edit(json!([without("Name", "Ben")]));
    has(csv_of(&share), "Total,800");
    has(csv_of(&share), "Ada,100,0.125");
    let steps = json!([
        {"op": "calculate", "column": "Tenth", "formula": "[Net]*0.1"},
        {"op": "map", "column": "Qty", "values": [{"from": 10, "to": 20}]},
    ]);
    assert_eq!(
        formula_at(&saved("orders_plain", steps), "Orders!J5"),
        "H5*0.1 = 25"
    );
}

#[test]
fn no_format_is_chosen_for_a_workbook_with_formulas_and_values_get_their_own_name() {
    let tab = Tab::with("invoice.xlsx", workbook("invoice"));
    tab.type_at(0, 3, "200");
    tab.approve();
    let first = tab.send(Command::Export(Export::Table(Default::default())));
    assert_eq!(
        first.download().unwrap().table.as_ref().unwrap().format,
        None
    );
    assert!(first.approval().is_none());
    let screen = tab.send(Command::Export(export_as(ExportFormat::Xlsx)));
    assert_eq!(screen.download().unwrap().name, "invoice (values).xlsx");
    let values = values_in(&tab.download(export_as(ExportFormat::Xlsx)));
    assert_eq!(
        ["D6", "D7", "D8"].map(|cell| values[&format!("Inv!{cell}")].to_string()),
        ["350", "70", "420"]
    );
}

#[test]
fn both_tables_of_a_sheet_are_saved() {
    for (sheet, cells) in [("Stacked", ["B3", "B41"]), ("Side", ["A2", "E2"])] {
        let tab = Tab::with("t.xlsx", workbook("two_tables"));
        for part in [1, 2] {
            tab.open_table(&format!("t - {sheet} - table {part}"));
            tab.type_at(0, u32::from(sheet == "Stacked"), &format!("Edited {part}"));
            tab.edit_at(1, 0, EditCommand::DeleteRows);
            tab.approve();
        }
        let values = values_in(&tab.saved_workbook());
        let edited = values
            .iter()
            .filter(|(_, value)| value.to_string().starts_with("Edited"));
        let edited: BTreeSet<_> = edited.map(|(cell, _)| cell.clone()).collect();
        assert_eq!(edited, cells.map(|cell| format!("{sheet}!{cell}")).into());
    }
}

#[test]
fn cells_beside_a_table_outlive_its_rows() {
    let bytes = saved("beside", json!([without("Name", "Zed")]));
    assert_eq!(values_in(&bytes)["S!E2"], "VAT rate");
    assert_eq!(formula_at(&bytes, "S!F3"), "SUM(C2:C5)*(1+F2) = 16.8");
}

#[test]
fn a_new_column_shows_its_own_values() {
    let steps = json!([{"op": "calculate", "column": "New", "formula": "[Qty] * 0.35"}]);
    for sheet in ["Pct", "Txt", "Int", "Thou", "Usd"] {
        let (bytes, _) =
            apply_to(&workbook("lastcol"), steps.clone(), &["--sheet", sheet]).unwrap();
        let table = try_read("t.xlsx", &bytes, json!({"sheet": sheet}))
            .unwrap()
            .table;
        let column = table.column_named("New").unwrap();
        assert_eq!(
            table::Formatter::new(column).show(column.cells.get(table.rows[0])),
            "0.35"
        );
    }
}

#[test]
fn a_workbook_that_is_no_longer_in_place_is_asked_for_again() {
    let tab = Tab::with("share.xlsx", workbook("share"));
    tab.host().spoil_hashes.set(true);
    let screen = tab.send(Command::Export(export_as(ExportFormat::Workbook)));
    assert!(screen.download().unwrap().needs_original);
}

#[test]
fn references_follow_what_they_refer_to() {
    let table = saved("table-a1-formula", json!([without("Rep", "Ann")]));
    has(part(&table, TABLE), "<calculatedColumnFormula>C2*D2<");
    let steps = json!([
        without("Rep", "Bob"),
        {"op": "map", "column": "Region", "values": [{"from": "East", "to": "Orient"}]},
        {"op": "calculate", "column": "Net", "formula": "[Qty] * [Price]"},
    ]);
    let filtered = saved("filter-and-scale", steps);
    has(part(&filtered, SHEET), "val=\"$D$5\"");
    assert!(!part(&filtered, SHEET).contains("<filter val=\"East\"/>"));
    has(
        part(&filtered, "xl/workbook.xml"),
        "Print_Area\" localSheetId=\"0\">Data!$A$1:$E$5",
    );
    let renamed = saved("slicer", json!([rename("Rep", "Seller")]));
    has(
        part(&renamed, "xl/slicerCaches/slicerCache1.xml"),
        "sourceName=\"Seller\"",
    );
    let broken = altered(&workbook("table-a1-formula"), SHEET, |xml| {
        xml.replace("C3*D3", "C3*\r\nD3")
    });
    let (bytes, _) = apply_to(&broken, json!([without("Rep", "Ann")]), &[]).unwrap();
    has(formula_at(&bytes, "Data!E2"), "D2 = 60");
}

#[test]
fn what_excel_would_repair_is_mended_or_refused() {
    let original = case("worked/remove_row_moves_validation.xlsx");
    let (bytes, _) = apply_to(&original, json!([without("Status", "void")]), &[]).unwrap();
    let sheet = part(&bytes, SHEET);
    assert_eq!(sheet.matches("<x14:sparkline>").count(), 3);
    assert_eq!(
        sheet.matches("<x14:sparklineGroup ").count(),
        sheet.matches("<x14:sparklines>").count()
    );
    let removal = json!([{"op": "remove_columns", "columns": ["Rep"]}]);
    has(
        apply_to(&workbook("slicer"), removal, &[]).unwrap_err(),
        "slicer",
    );
    let sort = json!([{"op": "sort", "by": [{"column": "Rep", "descending": true}]}]);
    let totals = apply_to(&workbook("totals-row"), sort, &["--part", "1"])
        .unwrap()
        .0;
    assert_eq!(formula_at(&totals, "Data!C7"), "SUBTOTAL(109,[Qty]) = 15");
    let long = json!([rename("Rep", &"x".repeat(300))]);
    has(
        apply_to(&workbook("table-a1-formula"), long, &[]).unwrap_err(),
        "255",
    );
    let tabbed = apply_to(
        &workbook("table-a1-formula"),
        json!([rename("Rep", "a\tb")]),
        &[],
    );
    has(part(&tabbed.unwrap().0, TABLE), "name=\"a_x0009_b\"");
}

/// Set `COUNTERSIGN_AUDIT` to the `openxml-audit` program to run this. CI does.
#[test]
fn a_schema_validator_finds_nothing_that_the_input_lacked() {
    let Ok(audit) = std::env::var("COUNTERSIGN_AUDIT") else {
        return eprintln!("skipped: no openxml-audit");
    };
    let folder = Folder::new();
    let files = std::fs::read_dir(path("tests/cases/workbooks")).unwrap();
    let mut files = Vec::from_iter(files.map(|file| file.unwrap().path()));
    files.push(path("tests/cases/worked/remove_row_moves_validation.xlsx"));
    let mut saves = 0;
    for (index, file) in files.iter().enumerate() {
        let original = std::fs::read(file).unwrap();
        let table = try_read("t.xlsx", &original, json!({"include_hidden": true}))
            .unwrap()
            .table;
        let [first, second] = [0, 1].map(|index| &table.columns[index].name);
        let value = table.columns[0].cells.get(table.rows[0]).text;
        let plans = [
            json!([without(first, value), rename(second, "Other & new")]),
            json!([
                {"op": "sort", "by": [{"column": first, "descending": true}]},
                {"op": "calculate", "column": "Added", "formula": format!("LEN([{first}]) * 2")},
            ]),
        ];
        folder.put(&format!("{index}-input.xlsx"), &original);
        let part = origin::HasOrigin::origin(&table)
            .options
            .part
            .unwrap_or(1)
            .to_string();
        for (number, steps) in plans.into_iter().enumerate() {
            if let Ok((bytes, _)) =
                apply_to(&original, steps, &["--hidden", "include", "--part", &part])
            {
                folder.put(&format!("{index}-{number}.xlsx"), bytes);
                saves += 1;
            }
        }
    }
    assert!(saves > files.len() * 3 / 2, "only {saves} were saved");
    let output = std::process::Command::new(audit)
        .args([
            "-f",
            "microsoft365",
            "-o",
            "json",
            "-m",
            "0",
            "-r",
            &folder.path(""),
        ])
        .output()
        .unwrap();
    let reports: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reports.len(), saves + files.len());
    let findings = |report: &Value| {
        let errors = report["errors"].as_array().unwrap().iter();
        // These come with a count that any edit changes, and only say that Excel would store them otherwise.
        let errors = errors.filter(|error| {
            !error["description"]
                .to_string()
                .contains("inline-string cell")
        });
        BTreeSet::from_iter(errors.map(|error| error["description"].to_string()))
    };
    for report in &reports {
        let (stem, _) = report["file"].as_str().unwrap().rsplit_once('-').unwrap();
        let input = reports
            .iter()
            .find(|own| own["file"] == format!("{stem}-input.xlsx"));
        let new = &findings(report) - &findings(input.unwrap());
        assert!(new.is_empty(), "{}: {new:?}", report["file"]);
    }
}
