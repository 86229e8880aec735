//! Steps on a report work on its data, and its other rows come back in place.

use crate::support::tab::Tab;
use crate::support::workbooks::apply_to;
use crate::support::*;
use protocol::*;
use rust_xlsxwriter::{Formula, Workbook};
use serde_json::{Value, json};

const REPORT: &str = "Sales\nName,Kind,Amount\nNorth,,\nAda,b,30.25\nBen,a,10.10\n\
                      Subtotal,,40.35\nSouth,,\nCy,b,5.00\nDi,a,7.50\nSubtotal,,12.50\n\
                      Total,,52.85\n";

fn after(steps: Value) -> String {
    let tab = Tab::with("t.csv", REPORT);
    tab.edit(steps);
    let tab = tab.reopened();
    tab.open_table("t");
    let text = tab.text().replace('\n', " / ");
    text.replace("Sales / Name,Kind,Amount", "")
}

fn keep_kind_a() -> Value {
    json!({"op": "keep_rows", "where": [{"column": "Kind", "test": "equals", "value": "a"}]})
}

#[test]
fn a_filter_leaves_headings_in_place_and_totals_are_added_up_again() {
    assert_eq!(
        after(json!([keep_kind_a()])),
        " / North,, / Ben,a,10.10 / Subtotal,,10.10 / South,, / Di,a,7.50 / Subtotal,,7.50 / \
         Total,,17.60 / "
    );
    assert_eq!(
        after(json!([keep_kind_a(), {"op": "keep_data"}])),
        " / Ben,a,10.10 / Di,a,7.50 / Total,,17.60 / "
    );
}

#[test]
fn a_typed_amount_reaches_its_subtotal() {
    let tab = Tab::with("t.csv", REPORT);
    tab.type_at(1, 2, "31.25");
    tab.approve();
    has(tab.text(), "Subtotal,,41.35\nSouth");
    has(tab.text(), "Subtotal,,12.50\nTotal,,53.85");
}

#[test]
fn a_sort_that_would_mix_the_groups_asks() {
    for (answer, expected) in [
        (0, "North Ben Ada Subtotal South Cy Di Subtotal"),
        (1, "Cy Di Ben Ada"),
    ] {
        let tab = Tab::with("t.csv", REPORT);
        let screen = tab.preview(json!([{"op": "sort", "by": [{"column": "Amount"}]}]));
        assert!(screen.approval().is_none());
        tab.plan(PlanCommand::Answer(answer));
        tab.approve();
        let grid = tab.grid();
        let names = grid.split(" / ").map(|row| row.split('|').next().unwrap());
        assert_eq!(Vec::from_iter(names).join(" "), expected);
    }
}

#[test]
fn only_data_is_matched_appended_or_written_as_records() {
    let report = read("t.csv", REPORT).table;
    let names = csv("Name\nAda\nSubtotal\n");
    let across = |step: Value| flat(&try_run(&names, &[("r", &report)], json!([step])).unwrap().0);
    assert_eq!(
        across(
            json!({"op": "lookup", "table": "r", "on": [{"column": "Name"}], "take": ["Amount"]})
        ),
        "Name|Amount / Ada|30.25 / Subtotal|"
    );
    assert!(!across(json!({"op": "append", "table": "r"})).contains("North"));
    let records = write(&report, formats::Format::Json).bytes;
    assert_eq!(
        serde_json::from_slice::<Vec<Value>>(&records)
            .unwrap()
            .len(),
        4
    );
}

#[test]
fn a_role_that_was_clicked_goes_into_the_recipe() {
    let month = |day: &str, float: u32| {
        format!("Date,Text,Amount\n13/{day},Float of 1/{day},{float}\n14/{day},a,5\n15/{day},b,7\n")
    };
    let tab = Tab::with("mar.csv", month("03/2025", 100));
    tab.edit_at(0, 0, EditCommand::SetRole(Role::Balance));
    tab.approve();
    tab.edit(json!([{"op": "group_total", "values": [{"fn": "sum", "column": "Amount"}]}]));
    tab.save_recipe("monthly");
    tab.import("apr.csv", month("04/2025", 250));
    tab.run_recipe("monthly");
    tab.approve();
    has(tab.grid(), "|250| / 14/04/2025|a|5|12 / ");
}

#[test]
fn a_forgotten_amount_cannot_be_worked_out_from_a_subtotal() {
    let tab = Tab::with("t.csv", REPORT);
    tab.edit(json!([keep_kind_a()]));
    tab.history(HistoryCommand::Prune);
    for figure in ["30.25", "40.35", "52.85"] {
        assert!(!tab.disk.holds(figure), "{figure}");
    }
}

#[test]
fn a_workbook_keeps_its_subtotal_formulas_through_a_filter() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Name", "Kind", "Amount"]).unwrap();
    for (top, amounts) in [(1, [30.25, 10.5]), (4, [5.0, 7.5])] {
        let sum = Formula::new(format!("SUM(C{}:C{})", top + 1, top + 2));
        let sum = sum.set_result((amounts[0] + amounts[1]).to_string());
        sheet.write_column(top, 0, ["Ada", "Ben", "Team"]).unwrap();
        sheet.write_column(top, 1, ["b", "a"]).unwrap();
        sheet.write_column(top, 2, amounts).unwrap();
        sheet.write(top + 2, 2, sum).unwrap();
    }
    let tab = Tab::with("t.xlsx", book.save_to_buffer().unwrap());
    tab.edit(json!([keep_kind_a()]));
    assert_eq!(
        tab.grid(),
        "Ben|a|10.5 / Team||10.5 / Ben|a|7.5 / Team||7.5"
    );
    let saved = tab.download(Export::Table(TableExport {
        format: Some(ExportFormat::Workbook),
        ..Default::default()
    }));
    let sheet = part(&saved, "xl/worksheets/sheet1.xml");
    has(&sheet, "<f>SUM(C2:C2)</f>");
    has(&sheet, "<f>SUM(C4:C4)</f>");
}

#[test]
fn typed_totals_around_a_workbooks_table_are_added_up_again() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet
        .write(0, 0, "Total")
        .unwrap()
        .write(0, 2, 47.75)
        .unwrap();
    sheet.write_row(2, 0, ["Name", "Kind", "Amount"]).unwrap();
    sheet
        .write_column(3, 0, ["Ada", "Ben", "Cy", "Total", "Target"])
        .unwrap();
    sheet.write_column(3, 1, ["b", "a", "a"]).unwrap();
    sheet
        .write_column(3, 2, [30.25, 10.5, 7.0, 47.75, 60.0])
        .unwrap();
    let (saved, said) =
        apply_to(&book.save_to_buffer().unwrap(), json!([keep_kind_a()]), &[]).unwrap();
    has(&said, "from 47.75 to 17.5");
    has(&said, "not worked out again: “60”");
    let sheet = part(&saved, "xl/worksheets/sheet1.xml");
    assert_eq!(sheet.matches("<v>17.5</v>").count(), 2, "{sheet}");
    assert!(!sheet.contains("47.75"));
}

#[test]
fn a_typed_total_is_added_up_from_fresh_results() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Kind", "Qty", "Net"]).unwrap();
    for (row, kind, quantity) in [(1, "b", 30.25), (2, "a", 10.4), (3, "a", 7.0)] {
        let net = Formula::new(format!("B{}*2", row + 1)).set_result((quantity * 2.0).to_string());
        sheet.write(row, 0, kind).unwrap();
        sheet.write(row, 1, quantity).unwrap();
        sheet.write(row, 2, net).unwrap();
    }
    sheet.write(4, 0, "Total").unwrap();
    sheet.write_row(4, 1, [47.65, 95.3]).unwrap();
    let round = json!({"op": "round", "columns": ["Qty"], "places": 0});
    let (saved, said) = apply_to(
        &book.save_to_buffer().unwrap(),
        json!([keep_kind_a(), round]),
        &[],
    )
    .unwrap();
    has(&said, "“Qty” from 47.65 to 17");
    has(&said, "“Net” from 95.3 to 34");
    let sheet = part(&saved, "xl/worksheets/sheet1.xml");
    assert!(
        !sheet.contains("95.3") && !sheet.contains("34.8"),
        "{sheet}"
    );
}

#[test]
fn a_profit_follows_the_totals_that_it_comes_from() {
    let account = "Cafe\n\n,March\nIncome,\nFood,12000.00\nDrink,8000.50\nTotal Income,20000.50\n\
                   Costs,\nStock,6200.00\nBags,300.00\nTotal Costs,6500.00\nGross Profit,13500.50\n\
                   Expenses,\nRent,2000.00\nFees,35.00\nTotal Expenses,2035.00\nNet Profit,11465.50\n";
    let tab = Tab::with("t.csv", account);
    tab.type_at(1, 1, "13000.00");
    tab.approve();
    let tab = tab.reopened();
    tab.open_table("t");
    let fees = json!({"column": "March", "test": "equals", "value": 35});
    tab.edit(json!([{"op": "remove_rows", "where": [fees]}]));
    has(tab.text(), "Gross Profit,14500.50");
    has(tab.text(), "Total Expenses,2000.00\nNet Profit,12500.50\n");
}

#[test]
fn a_filter_or_sort_asks_before_it_moves_a_row_in_doubt() {
    let text = "Date,Text,Amount\n,Opening balance,50\n14/03/2026,Rent,-12\n15/03/2026,Sale,5\n";
    let table = read("t.csv", text).table;
    let without = |test: &str| {
        let condition = json!({"column": "Amount", "test": test, "value": 0});
        try_run(
            &table,
            &[],
            json!([{"op": "remove_rows", "where": [condition]}]),
        )
    };
    has(without("at_least").unwrap_err(), "may be a balance");
    assert_eq!(without("at_most").unwrap().0.rows.len(), 2);
    let sort = json!([{"op": "sort", "by": [{"column": "Amount"}]}]);
    has(try_run(&table, &[], sort).unwrap_err(), "may be a balance");
}

#[test]
fn a_subtotal_does_not_take_in_a_row_in_doubt() {
    let text = "Date,Text,Amount\n,Opening balance,500.00\n13/03/2025,a,10.25\n14/03/2025,b,20.10\n\
                ,Subtotal,30.35\n15/03/2025,c,1.00\n16/03/2025,d,2.50\n,Subtotal,3.50\n";
    let tab = Tab::with("t.csv", text);
    has(
        tab.type_at(1, 2, "11.25").review(),
        "such as “Opening balance”",
    );
    tab.approve();
    has(tab.text(), "Subtotal,31.35");
}
