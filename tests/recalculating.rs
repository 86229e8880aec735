//! New results in the review, typed formulas, and what is left to Excel.

use crate::support::tab::{Disk, Tab};
use crate::support::workbooks::*;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};

const SHEET: &str = "xl/worksheets/sheet1.xml";

fn with_new_markup() -> Tab {
    let tab = Tab::of_sheet("pricing", "Rates");
    tab.type_at(0, 1, "45%");
    tab
}

fn selected(tab: &Tab, line: u32, column: u32) -> Selected {
    let Some(Event::Selected(selected)) = tab.ask(Query::Select(tab.cell(line, column))) else {
        panic!("nothing is selected");
    };
    selected
}

fn sum_of(column: &str) -> Value {
    json!({"op": "group", "values": [{"fn": "sum", "column": column}]})
}

fn download_error(tab: &Tab, format: ExportFormat) -> Option<String> {
    let error = tab
        .send(Command::Export(export_as(format)))
        .download()
        .unwrap()
        .error
        .clone();
    tab.send(Command::Discard);
    error
}

#[test]
fn the_review_shows_the_new_totals_of_every_sheet_first() {
    let tab = Tab::of_sheet("pricing", "Rates");
    assert_eq!(tab.host().recalculations.get(), 0);
    let screen = tab.type_at(0, 1, "45%");
    assert_eq!(
        figures(&screen)[0],
        "Revenue total: £851,264.56 → £898,633.60"
    );
    let review = screen.review().unwrap();
    assert_eq!(review.groups.len(), 1);
    assert!(!format!("{review:?}").contains("out of date"));
    tab.approve();
    let screen = tab.reopened();
    screen.open_table("pricing - Rates");
    let again = figures(&screen.type_at(0, 1, "30%"));
    assert_eq!(again[0], "Revenue total: £898,633.60 → £851,264.56");
    tab.open_table("pricing - Pricing");
    tab.preview(json!([{"op": "sort", "by": [{"column": "Revenue"}]}, sum_of("Revenue")]));
    has(tab.grid(), "898,633.60");
}

#[test]
fn a_new_error_comes_before_the_totals() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    let screen = tab.type_at(0, 1, "Hardwear");
    let first = &screen.review().unwrap().figures[0];
    assert_eq!((first.kind, &*first.new), (FigureKind::Error, "#N/A"));
}

#[test]
fn the_saved_workbook_has_fresh_results_and_keeps_the_others() {
    let tab = with_new_markup();
    tab.approve();
    let saved = tab.saved_workbook();
    assert_eq!(formula_at(&saved, "Summary!B5"), "SUM(B2:B4) = 898633.6");
    assert_eq!(formula_at(&saved, "Pricing!G2"), "F2*D2 = 8401.14");
    let renamed = Tab::of_sheet("pricing", "Pricing");
    renamed.type_at(0, 0, "Other");
    renamed.approve();
    assert_eq!(
        formulas_in(&renamed.saved_workbook()),
        formulas_in(&workbook("pricing"))
    );
}

#[test]
fn undoing_and_leaving_out_bring_the_old_results_back() {
    let tab = with_new_markup();
    tab.edit_at(0, 1, EditCommand::LeaveOut(Extent::Cells));
    assert_eq!(figures(&tab.screen()), [""; 0]);
    tab.send(Command::Undo);
    tab.approve();
    tab.type_at(1, 1, "60%");
    tab.approve();
    let history = tab.screen().workspace.history;
    tab.history(HistoryCommand::UndoAlone(history[1].commit.clone()));
    let expected = Tab::of_sheet("pricing", "Rates");
    expected.type_at(1, 1, "60%");
    expected.approve();
    for name in ["pricing - Pricing", "pricing - Summary"] {
        tab.open_table(name);
        expected.open_table(name);
        assert_eq!(tab.grid(), expected.grid());
    }
}

#[test]
fn a_formula_that_does_not_reproduce_is_never_given_a_number() {
    let wrong = altered(&workbook("pricing"), SHEET, |xml| {
        xml.replacen("<v>254.58</v>", "<v>999</v>", 1)
    });
    let tab = Tab::with("pricing.xlsx", wrong);
    tab.open_table("pricing - Pricing");
    has(
        figures(&tab.type_at(0, 2, "200")),
        "Revenue total: £851,264.56 → needs Excel",
    );
    tab.approve();
    has(
        tab.preview(json!([sum_of("Revenue")]))
            .plan()
            .cloned()
            .unwrap()
            .error,
        "need Excel",
    );
    tab.send(Command::Discard);
    has(download_error(&tab, ExportFormat::Csv), "need Excel");
    assert_eq!(
        formula_at(&tab.saved_workbook(), "Pricing!F2"),
        "ROUND(C2*(1+E2),2) = "
    );
}

#[test]
fn if_the_engine_is_lost_what_a_change_reaches_needs_excel() {
    let tab = Tab::of_sheet("pricing", "Rates");
    tab.host().loses_recalculations.set(true);
    let screen = tab.type_at(0, 1, "45%");
    has(figures(&screen), "Revenue total: £851,264.56 → needs Excel");
    has(&screen.review().unwrap().alerts, "could not be worked out");
    tab.approve();
    tab.host().loses_recalculations.set(false);
    tab.open_table("pricing - Summary");
    has(
        String::from_utf8(tab.download(export_as(ExportFormat::Csv))),
        "898633.6",
    );
}

#[test]
fn a_workbook_without_formulas_never_needs_the_engine() {
    let tab = Tab::of_sheet("lastcol", "Pct");
    tab.type_at(0, 1, "7");
    tab.approve();
    tab.saved_workbook();
    assert_eq!(tab.host().recalculations.get(), 0);
}

#[test]
fn hidden_content_is_kept_only_by_choice_and_only_for_calculation() {
    for (keeps, expected) in [
        (false, "Ada|needs Excel / Ben|400"),
        (true, "Ada|1000 / Ben|400"),
    ] {
        let tab = Tab::open(Disk::default());
        let screen = tab.attach("t.xlsx", workbook("through-hidden"));
        has(
            &screen.import().unwrap().workbooks[0].hidden_inputs,
            "“Calc”",
        );
        tab.send(Command::Import(ImportCommand::KeepHidden {
            source: 0,
            keeps,
        }));
        tab.approve();
        assert_eq!(tab.disk.holds("Data!B1*2"), keeps);
        tab.open_table("t - Data");
        tab.type_at(0, 1, "500");
        tab.approve();
        tab.open_table("t - Report");
        // Without the hidden sheet, nothing tells which of its cells a change reaches.
        assert_eq!(tab.grid().split(" / ").next(), expected.split(" / ").next());
        assert_eq!(download_error(&tab, ExportFormat::Xlsx).is_none(), keeps);
        assert_eq!(
            formula_at(&tab.saved_workbook(), "Report!B2"),
            "Calc!A2 = 1000"
        );
    }
}

#[test]
fn a_typed_formula_is_shown_worked_out_and_saved() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    let cell = selected(&tab, 0, 6);
    assert_eq!(
        (cell.address.unwrap(), cell.entry),
        ("G2".into(), "=F2*D2".into())
    );
    let screen = tab.type_at(0, 6, "=c2*2");
    has(
        &screen.review().unwrap().groups[0].examples,
        "=C2*2 (£363.68)",
    );
    tab.type_at(1, 0, "'=A1");
    tab.edit_at(2, 0, EditCommand::Paste("=A1".into()));
    tab.type_at(30, 2, "=SUM(C2:C3)");
    tab.approve();
    assert_eq!(selected(&tab, 2, 0).entry, "'=A1");
    let saved = tab.saved_workbook();
    assert_eq!(formula_at(&saved, "Pricing!G2"), "C2*2 = 363.68");
    assert_eq!(formula_at(&saved, "Pricing!C32"), "SUM(C2:C3) = 324.46");
    for cell in ["Pricing!A3", "Pricing!A4"] {
        assert_eq!(values_in(&saved)[cell], "=A1");
        assert!(!formulas_in(&saved).contains_key(cell));
    }
    let text = Tab::with("t.csv", "a,b\n1,2\n");
    text.type_at(0, 1, "=A2*2");
    text.approve();
    assert_eq!(text.grid(), "1|=A2*2");
}

#[test]
fn a_formula_that_could_call_out_is_never_written() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    for formula in [
        "=WEBSERVICE(A2)",
        "=IF(1,hyperlink(A2))",
        "=_xlfn.IMAGE(A2)",
        "=RTD(A2,,A3)",
        "=cmd|'/c calc'!A1",
        "=[other.xlsx]Sheet1!A1",
        "='[1]Rates'!A1",
        "=MYMACRO(A2)",
        "=INDIRECT(A2)",
        "=SUM(C2",
    ] {
        let screen = tab.type_at(0, 6, formula);
        assert!(
            screen.notice.is_some_and(|notice| notice.is_error),
            "{formula}"
        );
        assert!(tab.screen().approval().is_none(), "{formula}");
    }
}

#[test]
fn a_value_replaces_a_formula_even_when_equal() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    let screen = tab.type_at(0, 5, "254.58");
    has(
        &screen.review().unwrap().groups,
        "from a formula to its result",
    );
    tab.approve();
    assert!(!formulas_in(&tab.saved_workbook()).contains_key("Pricing!F2"));
    has(
        tab.screen().browse().cloned(),
        "1 cell in “Price” typed over the column's formula (F2)",
    );
}

#[test]
fn calculate_writes_a_live_formula_where_that_gives_the_same_values() {
    let calculate = |formula: &str| json!({"op": "calculate", "column": "New", "formula": formula});
    let tab = Tab::of_sheet("pricing", "Pricing");
    has(
        tab.preview(json!([calculate("[Revenue] * 0.1")])),
        "live Excel formulas, such as =G2*0.1",
    );
    tab.approve();
    tab.type_at(0, 3, "100");
    tab.approve();
    let saved = tab.saved_workbook();
    assert_eq!(formula_at(&saved, "Pricing!H2"), "G2*0.1 = 2545.8");
    has(formula_at(&saved, "Pricing!H32"), "SUM(H2:H31) = 86832.142");
    let apply = |steps| apply_to(&workbook("pricing"), steps, &[]).unwrap();
    let (saved, _) = apply(json!([calculate("[Cost] + 1000000 - 1000181.8")]));
    assert_eq!(
        formula_at(&saved, "Pricing!H2"),
        "C2+1000000-1000181.8 = 0.0399999999208376"
    );
    let doubled = json!({"op": "calculate", "column": "Qty", "formula": "[Qty] * 2"});
    for steps in [
        json!([{"op": "calculate", "column": "New", "formula": "[Qty] + 1", "as_values": true}]),
        json!([calculate("[Qty] + 1"), doubled]),
    ] {
        let (saved, said) = apply(steps);
        has(said, "plain values");
        assert!(!formulas_in(&saved).contains_key("Pricing!H2"));
        assert_eq!(values_in(&saved)["Pricing!H2"], 34.0);
    }
}

#[test]
fn stored_zeros_are_replaced_only_when_asked_or_when_the_file_says_so() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["Qty", "Net"]).unwrap();
    sheet.write_column(1, 0, [2, 3]).unwrap();
    sheet
        .write_column(1, 1, ["A2*5", "A3*5"].map(rust_xlsxwriter::Formula::new))
        .unwrap();
    let marked = book.save_to_buffer().unwrap();
    let tab = Tab::with("t.xlsx", &marked);
    tab.preview(json!([sum_of("Net")]));
    assert_eq!(tab.grid(), "25");
    let silent = altered(&marked, "xl/workbook.xml", |xml| {
        xml.replace(" fullCalcOnLoad=\"1\"", "")
    });
    let tab = Tab::with("t.xlsx", &silent);
    has(
        tab.preview(json!([sum_of("Net")]))
            .plan()
            .cloned()
            .unwrap()
            .question,
        "are_zeros: true",
    );
    tab.preview(json!([{"op": "recalculate"}]));
    assert_eq!(tab.grid(), "25");
    let sort = json!([{"op": "sort", "by": [{"column": "Net"}]}]);
    has(
        apply_to(&silent, sort.clone(), &[]).unwrap_err(),
        "--replace-zeros",
    );
    let (saved, said) = apply_to(&silent, sort, &["--replace-zeros"]).unwrap();
    assert_eq!(formula_at(&saved, "Sheet1!B3"), "A3*5 = 15");
    has(said, "Countersign worked out 2");
}

#[test]
fn compare_and_spotted_see_formulas() {
    let [old, new] =
        ["pricing", "pricing_v2"].map(|name| path(&format!("tests/cases/workbooks/{name}.xlsx")));
    let (_, output, _) = command(
        &[
            "diff",
            old.to_str().unwrap(),
            new.to_str().unwrap(),
            "--json",
        ],
        "",
    );
    let found: Value = serde_json::from_str(&output).unwrap();
    let expected = json!([
        {"cell": "F6", "before": "=ROUND(C6*(1+E6),2)", "after": "£494.12"},
        {"cell": "G32", "before": "=SUM(G2:G31)", "after": "=SUM(G2:G30)"},
    ]);
    assert_eq!(
        (&found["formulas_changed"], &found["formulas"]),
        (&json!(2), &expected)
    );
    let tab = Tab::of_sheet("pricing_v2", "Pricing");
    tab.type_at(3, 6, "=F5*D5*2");
    tab.approve();
    let findings = tab.screen().browse().unwrap().findings.clone();
    assert_eq!(
        findings,
        [
            "1 cell in “Price” typed over the column's formula (F6)",
            "1 cell in “Revenue” with a formula unlike the rest (G5)",
            "The total of “Revenue” in G32 leaves out 1 row (31)",
        ]
    );
}

#[test]
fn forgetting_erases_the_copy_of_a_changed_workbook_and_saving_still_recalculates() {
    let tab = Tab::of_sheet("pricing", "Pricing");
    let name = selected(&tab, 0, 0).text;
    tab.edit_at(0, 0, EditCommand::DeleteRows);
    tab.approve();
    tab.history(HistoryCommand::Prune);
    assert!(!tab.disk.holds(&name));
    tab.open_table("pricing - Pricing");
    tab.send(Command::Export(export_as(ExportFormat::Workbook)));
    tab.attach("pricing.xlsx", workbook("pricing"));
    tab.approve();
    let saved = tab.host().downloads.borrow()[0].1.clone();
    assert_eq!(formula_at(&saved, "Summary!B5"), "SUM(B2:B4) = 842863.42");
}

#[test]
fn a_new_row_takes_a_calculated_formula_or_the_review_says_that_it_brings_values() {
    let tab = Tab::with("t.xlsx", workbook("table-a1-formula"));
    tab.edit(json!([
        {"op": "calculate", "column": "Amount", "formula": "[Qty] * [Price] * 0.9"},
        {"op": "calculate", "column": "Twice", "formula": "[Amount] * 2"},
    ]));
    tab.edit_at(5, 0, EditCommand::Paste("West\tEve\t2\t50".into()));
    tab.approve();
    let saved = tab.saved_workbook();
    assert_eq!(formula_at(&saved, "Data!E7"), "C7*D7*0.9 = 90");
    assert_eq!(formula_at(&saved, "Data!F7"), "E7*2 = 180");
    tab.import("more.csv", "Region,Rep,Qty,Price,Amount\nEast,Flo,1,5,5\n");
    tab.open_table("t");
    let screen = tab.preview(json!([{"op": "append", "table": "more"}]));
    has(
        &screen.review().unwrap().alerts,
        "“Amount” holds formulas, but gets plain values in 1 new row",
    );
    has(tab.grid(), "Flo|1|5|5|10");
}

#[test]
fn a_typed_formula_that_comes_to_read_itself_is_not_saved() {
    let tab = Tab::with("t.xlsx", workbook("table-a1-formula"));
    tab.type_at(4, 3, "=SUM(D2:D4)");
    tab.type_at(4, 2, "99");
    let screen =
        tab.preview(json!([{"op": "sort", "by": [{"column": "Qty", "descending": true}]}]));
    has(
        &screen.review().unwrap().alerts,
        "the formula in D2 would read its own cell",
    );
}
