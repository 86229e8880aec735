//! Our results beside those of Excel and LibreOffice.

use crate::support::tab::Tab;
use crate::support::workbooks::*;
use crate::support::*;
use calamine::Data;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use protocol::{Command, EditCommand};
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use serde_json::json;
use workbook::formula::functions;

fn fill_data(sheet: &mut Worksheet) {
    let date = Format::new().set_num_format("yyyy-mm-dd");
    let rows = [
        ("North", Some(10), 19.99, "2025-01-31"),
        ("South", Some(3), 1234.5, "2025-02-14"),
        ("north", Some(-4), 0.1, "2025-03-03"),
        ("East", Some(0), 250.0, "2025-12-31"),
        ("West", None, 42.42, "2025-01-05T14:30:15"),
        ("North", Some(7), 7.0, "2024-02-29"),
    ];
    sheet
        .write_row(0, 0, ["Region", "Qty", "Price", "Day", "Text"])
        .unwrap();
    for (row, (region, qty, price, day)) in (1..).zip(rows) {
        let day = ExcelDateTime::parse_from_str(day).unwrap();
        sheet.write(row, 0, region).unwrap();
        sheet.write(row, 1, qty).unwrap();
        sheet.write(row, 2, price).unwrap();
        sheet.write_with_format(row, 3, &day, &date).unwrap();
    }
    sheet.write_column(1, 4, ["12", "n/a"]).unwrap();
    sheet
        .write_column(1, 5, ["1", "1/0", "2"].map(Formula::new))
        .unwrap();
    sheet
        .write_column(1, 6, ["1", "2", "SUBTOTAL(9,G2:G3)", "4"].map(Formula::new))
        .unwrap();
    sheet.write_column(1, 7, [0, 10, 20, 30]).unwrap();
    sheet.write(1, 10, "03/04/2026").unwrap();
    sheet.write_column(1, 9, ["Müller", "Éau"]).unwrap();
    sheet.write_column(1, 8, ["a", "b", "c", "d"]).unwrap();
}

#[test]
fn every_listed_function_gives_what_libreoffice_or_excel_gives() {
    let text = String::from_utf8(case("functions.txt")).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let cases = Vec::from_iter(lines.map(|line| line.split_once(" => ").unwrap_or((line, ""))));
    for name in functions::listed() {
        let calls = |formula| {
            workbook::formula::Formula::parse(formula)
                .functions()
                .any(|own| own == name)
        };
        assert!(
            cases.iter().any(|(formula, _)| calls(formula)),
            "{name} is not tested"
        );
    }
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Cases").unwrap();
    sheet.write_row(0, 0, ["Case", "Result"]).unwrap();
    for (row, (formula, _)) in (1..).zip(&cases) {
        sheet.write(row, 0, format!("case {row}")).unwrap();
        // Otherwise the library would mark some as spilling.
        let formula = formula
            .replace("XLOOKUP", "_xlfn.xlookup")
            .replace("XMATCH", "_xlfn.xmatch");
        sheet.write(row, 1, Formula::new(formula)).unwrap();
    }
    fill_data(book.add_worksheet().set_name("D").unwrap());
    book.define_name("Prices", "=D!$C$2:$C$7").unwrap();
    let original = without_results(&book.save_to_buffer().unwrap());
    let ours = values_in(&apply_to(&original, json!([]), &[]).unwrap().0);
    let theirs = by_libreoffice(&[original]).map(|books| values_in(&books[0]));
    let mut faults = Vec::new();
    for (row, (formula, documented)) in (2..).zip(cases) {
        let result = |cells: &Cells| {
            cells
                .get(&format!("Cases!B{row}"))
                .cloned()
                .unwrap_or_default()
        };
        let expected = match documented {
            "" => theirs.as_ref().map(result),
            "unknown" => Some(Data::Empty),
            documented => Some(Data::String(documented.into())),
        };
        if let Some(expected) = expected.filter(|own| !is_same_result(own, &result(&ours))) {
            faults.push(format!(
                "{formula} gives {:?}, not {expected:?}",
                result(&ours)
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// SpreadsheetBench's workbooks are read in place, and are no part of the project.
#[test]
fn the_public_tasks_get_excels_own_results_back() {
    let Ok(tasks) = std::fs::read_dir(path("../shared/public/tasks")) else {
        return eprintln!("skipped: no public tasks");
    };
    let mut faults = Vec::new();
    let mut with_formulas = 0;
    for task in tasks.filter_map(|task| std::fs::read_dir(task.unwrap().path()).ok()) {
        let files = task.map(|file| file.unwrap().path());
        for file in files.filter(|file| file.to_string_lossy().ends_with("answer.xlsx")) {
            let original = std::fs::read(&file).unwrap();
            let formulas = formulas_in(&original);
            if formulas.is_empty() {
                continue;
            }
            with_formulas += 1;
            let saved = apply_to(
                &without_results(&original),
                json!([]),
                &["--hidden", "include"],
            );
            let ours = values_in(&saved.unwrap_or_else(|error| panic!("{file:?}: {error}")).0);
            let wrong = formulas.iter().find_map(|(cell, (formula, result))| {
                let own = ours.get(cell).cloned().unwrap_or_default();
                let fault = format!("{file:?} {cell}: {formula} gives {own:?}, not {result:?}");
                (!is_same_result(&own, result)).then_some(fault)
            });
            faults.extend(wrong);
        }
    }
    assert!(with_formulas >= 9);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

const REGIONS: [&str; 4] = ["North", "South", "East", "West"];

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: u32) -> u32 {
        self.0.next_u32() % limit
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.below(among.len() as u32) as usize]
    }
}

/// Orders with lookups, shares and totals, their rates, and a summary. It has no results yet.
fn generated(dice: &mut Dice) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().set_name("Orders").unwrap();
    let last = 7 + dice.below(8);
    let total = last + 1;
    let extra = dice.pick(&[
        "E#/$E$TOTAL",
        "SUM(E$2:E#)",
        "IF(C#>5,\"bulk\",B#&\"-\"&C#)",
        "COUNTIF($B$2:$B$LAST,B#)",
        "E#-AVERAGE($E$2:$E$LAST)",
        "ROUND(E#*Vat,2)",
    ]);
    let extra = extra
        .replace("TOTAL", &total.to_string())
        .replace("LAST", &last.to_string());
    sheet
        .write_row(0, 0, ["Id", "Region", "Qty", "Price", "Net", "Extra"])
        .unwrap();
    for row in 1..last {
        let formula = |text: &str| Formula::new(text.replace('#', &(row + 1).to_string()));
        sheet
            .write_row(row, 0, [&*format!("A{row}"), dice.pick(&REGIONS)])
            .unwrap();
        sheet.write(row, 2, 1 + dice.below(9)).unwrap();
        sheet
            .write(row, 3, f64::from(100 + dice.below(9_000)) / 100.0)
            .unwrap();
        let net = "ROUND(C#*D#*(1+IFERROR(VLOOKUP(B#,Rates!$A$2:$B$5,2,FALSE),0)),2)";
        sheet
            .write_row(row, 4, [formula(net), formula(&extra)])
            .unwrap();
    }
    sheet.write(last, 0, "Total").unwrap();
    sheet
        .write(last, 4, Formula::new(format!("SUM(E2:E{last})")))
        .unwrap();
    let rates = book.add_worksheet().set_name("Rates").unwrap();
    rates.write_row(0, 0, ["Region", "Rate"]).unwrap();
    rates.write_column(1, 0, REGIONS).unwrap();
    rates.write_column(1, 1, [0.1, 0.2, 0.25, 0.05]).unwrap();
    let summary = book.add_worksheet().set_name("Summary").unwrap();
    summary.write_row(0, 0, ["Region", "Net", "Share"]).unwrap();
    for (row, region) in (1..).zip(REGIONS) {
        let number = row + 1;
        let net = format!("SUMIFS(Orders!$E$2:$E${last},Orders!$B$2:$B${last},A{number})");
        let share = format!("IFERROR(B{number}/Orders!$E${total},0)");
        summary.write(row, 0, region).unwrap();
        summary
            .write_row(row, 1, [net, share].map(Formula::new))
            .unwrap();
    }
    book.define_name("Vat", "=Rates!$B$3").unwrap();
    book.save_to_buffer().unwrap()
}

fn edit_at_random(tab: &Tab, dice: &mut Dice, turn: u32) {
    tab.open_table("t - Orders");
    let line = 1 + dice.below(tab.screen().grid.unwrap().rows - 1);
    let number = (1 + dice.below(40)).to_string();
    let step = |step| _ = tab.preview(json!([step]));
    let columns = tab.screen().grid.unwrap().columns;
    let column = |name| columns.iter().position(|own| own.name == name).unwrap() as u32;
    match dice.below(10) {
        0 => _ = tab.type_at(line, column("Qty"), &number),
        1 => _ = tab.type_at(line, column("Region"), dice.pick(&["South", "Nowhere"])),
        2 => _ = tab.edit_at(line, 0, EditCommand::DeleteRows),
        3 => {
            tab.edit_at(line, 0, EditCommand::InsertRowsAbove);
            tab.edit_at(line, 0, EditCommand::Paste(format!("N{turn}\tEast")));
            tab.type_at(line, column("Qty"), &number);
        }
        4 => step(json!({"op": "sort", "by": [{"column": dice.pick(&["Net", "Region"])}]})),
        5 => step(
            json!({"op": "calculate", "column": format!("New {turn}"), "formula": "[Net] - [Qty] * 0.3"}),
        ),
        6 => {
            _ = tab.type_at(
                line,
                column("Net"),
                dice.pick(&["=[Qty]*100", "12.5", "=Rates!B2*50"]),
            )
        }
        7 => step(json!({"op": "reorder", "columns": ["Price"], "after": "Region"})),
        8 => step(json!({"op": "calculate", "column": "Price", "formula": "[Price] * 2"})),
        _ => {
            tab.open_table("t - Rates");
            tab.type_at(dice.below(4), 1, &format!("0.{number}7"));
        }
    }
    let screen = tab.screen();
    assert!(
        screen.notice.clone().is_none_or(|own| !own.is_error),
        "{}",
        tab.notice()
    );
    assert_eq!(screen.plan().and_then(|plan| plan.error.clone()), None);
    let is_savable = screen.review().is_some_and(|review| {
        let mut alerts = review.alerts.iter();
        !alerts.any(|alert| alert.text.starts_with("This cannot be saved"))
    });
    match screen.approval().filter(|_| is_savable) {
        Some(_) => tab.approve(),
        None => _ = tab.send(Command::Discard),
    }
}

#[test]
fn after_random_edits_every_stored_result_is_libreoffices() {
    let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[17; 32]));
    let blank = Vec::from_iter((0..24).map(|_| generated(&mut dice)));
    let Some(originals) = by_libreoffice(&blank) else {
        return;
    };
    let mut saved = Vec::new();
    for (index, original) in originals.iter().enumerate() {
        // Every third has no results to begin with.
        let original = if index % 3 == 0 {
            without_results(original)
        } else {
            original.clone()
        };
        let tab = Tab::with("t.xlsx", original);
        for turn in 0..5 {
            edit_at_random(&tab, &mut dice, turn);
        }
        tab.open_table("t - Summary");
        let summary = tab.grid();
        saved.push(tab.saved_workbook());
        let shown = Tab::with("t.xlsx", &saved[index]);
        shown.open_table("t - Summary");
        assert_eq!(shown.grid(), summary, "workbook {index}");
    }
    for (index, (ours, theirs)) in saved
        .iter()
        .zip(by_libreoffice(&saved).unwrap())
        .enumerate()
    {
        let theirs = values_in(&theirs);
        let formulas = formulas_in(ours);
        assert!(formulas.len() > 12);
        for (cell, (formula, result)) in formulas {
            let expected = theirs.get(&cell).cloned().unwrap_or_default();
            assert!(
                is_same_result(&result, &expected),
                "{index} {cell}: {formula} gives {result:?}, not {expected:?}"
            );
        }
    }
}
