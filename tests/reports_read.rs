//! How reports are read: roles, checks against their own figures, headers and several tables.

use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};

fn sum_of(column: &str) -> Value {
    json!({"op": "group", "values": [{"fn": "sum", "column": column}, {"fn": "count"}]})
}

/// The sum of `Amount` and the count of rows, or the question.
fn figures(text: &str, answers: &[Value]) -> Result<String, String> {
    let steps = [answers, &[sum_of("Amount")]].concat();
    let (summary, _) = try_run(&read("t.csv", text).table, &[], json!(steps))?;
    Ok(summary.to_text()[0].join(" in "))
}

pub fn items(screen: Screen) -> Vec<ImportItem> {
    match screen.activity {
        Activity::Importing(import) => import.items,
        other => panic!("{other:?}"),
    }
}

#[test]
fn totals_are_known_by_arithmetic_whatever_they_are_called() {
    for (text, expected) in [
        (
            "Item,Amount\nZorp\na,1201.35\nb,340.10\nQix,1541.45\nBlam\nc,77.20\nd,910.05\n\
             Wug,987.25\nFep,2528.70\n",
            "2528.70 in 4",
        ),
        (
            "Date,Item,Amount\n,North,1541.45\n13/03/2025,a,1201.35\n14/03/2025,b,340.10\n\
             ,South,987.25\n15/03/2025,c,77.20\n16/03/2025,d,910.05\n",
            "2528.70 in 4",
        ),
        (
            "Sales\nDate,Item,Amount\n13/03/2025,a,10.50\n14/03/2025,b,20.25\n------\nSales\n\
             Date,Item,Amount\n15/03/2025,c,5.00\n",
            "35.75 in 3",
        ),
        (
            "Booked;Value;Kind;Name;Ref;Amount\n13.01.2024;13.01.2024;Debit;A;r1;-64,03\n\
             14.01.2024;14.01.2024;Credit;B;r2;152,17\n15.01.2024;15.01.2024;Debit;C;r3;-8,39\n\
             Kontostand;31.01.2024;;;9.577,90\n",
            "79,75 in 3",
        ),
    ] {
        assert_eq!(figures(text, &[]).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn a_record_that_equals_the_average_of_the_group_above_is_data() {
    let text = "Item,Amount\nink,800.00\npens,1250.00\npads,1250.00\nTotal Office,3300.00\n\
                van,1100.00\nTotal Travel,1100.00\nrent,1900.00\nTotal Premises,1900.00\n\
                Total,6300.00\n";
    assert_eq!(figures(text, &[]).as_deref(), Ok("6300.00 in 5"));
}

#[test]
fn subtotals_in_doubt_do_not_make_the_figures_below_a_report_data() {
    let text = "Date,Item,Qty,Amount\n13/03/2025,a,5,-700.00\n14/03/2025,b,9,700.00\n,Wug,,0.00\n\
                15/03/2025,c,1,-80.15\n16/03/2025,d,4,80.15\n,Wug,,0.00\n\
                17/03/2025,e,9,612.37\n18/03/2025,f,8,851.94\n,Wug,,1464.31\n\
                19/03/2025,g,2,77.21\n20/03/2025,h,3,910.05\n,Wug,,987.26\n\
                ,Fep,,2451.57\n\n,Zorp,,306.44\n,Qix,,8\n";
    let answer = json!({"op": "set_role", "rows": ["Wug"], "role": "subtotal"});
    assert_eq!(figures(text, &[answer]).as_deref(), Ok("2451.57 in 8"));
}

#[test]
fn a_subtotal_of_zero_need_not_add_up_the_quantities() {
    let text = "Date,Ref,Qty,Amount\n13/03/2025,a,2,-100.00\n14/03/2025,b,1,-600.00\nWug A,,,-700.00\n\
                15/03/2025,c,5,-850.00\n16/03/2025,d,8,850.00\nWug B,,,0.00\n";
    assert_eq!(figures(text, &[]).as_deref(), Ok("-700.00 in 4"));
}

#[test]
fn a_record_with_the_words_of_a_title_is_no_top_of_a_page() {
    let header = "Date,Ref,Payee,Amount\n";
    let text = format!(
        "Acme\n{header}13/03/2025,r1,Bolt,10.50\n14/03/2025,r2,Cleo,20.25\n15/03/2025,,Acme,7.00\n\
         Acme\n{header}16/03/2025,r4,Dana,5.00\n"
    );
    assert_eq!(figures(&text, &[]).as_deref(), Ok("42.75 in 4"));
}

#[test]
fn figures_with_no_label_below_a_total_are_not_data() {
    let text = "Date,Item,Amount\n13/03/2025,a,-250.00\n14/03/2025,b,-100.00\n15/03/2025,c,-700.00\n\
                16/03/2025,d,50.00\n,,-1000.00\n,,-31.39\n,,23\n";
    assert_eq!(figures(text, &[]).as_deref(), Ok("-1000.00 in 4"));
}

#[test]
fn a_statements_summary_is_neither_a_record_nor_a_table() {
    let rows = "Date,Text,Amount\n13/03/2025,a,-12.50\n14/03/2025,b,40.25\n15/03/2025,c,-2.00\n\
                16/03/2025,d,5.00\n17/03/2025,e,-5.00\n\nOpening Balance,Debits,Closing Bal\n";
    for summary in ["100.00,-19.50,125.75", "50000,-19.50,50025.75"] {
        let text = format!("{rows}{summary}\n\n,Dr Count,Cr Count\n,3,2\n");
        assert_eq!(figures(&text, &[]).as_deref(), Ok("25.75 in 5"));
        assert!(read("t.csv", text).neighbours.is_empty());
    }
}

#[test]
fn a_plain_list_keeps_its_odd_rows() {
    let start = "Date,Payee,Amount\n13/03/2025,Acme,100.00\n14/03/2025,Bolt,250.50\n";
    for (rest, expected) in [
        ("15/03/2025,Cleo,350.50\n", "701.00 in 3"),
        ("15/03/2025,Total Energies,80.00\n", "430.50 in 3"),
        ("15/03/2025,Cleo,\n", "350.50 in 3"),
        ("15/03/2025,Cleo,9.50\n,Dana,3.00\n", "363.00 in 4"),
    ] {
        let text = format!("{start}{rest}");
        assert_eq!(figures(&text, &[]).as_deref(), Ok(expected), "{rest}");
    }
}

#[test]
fn rows_that_agree_with_the_file_are_said_to() {
    let rows = "Date,Text,Amount\n13/03/2025,a,-12.50\n14/03/2025,b,40.25\n15/03/2025,c,-2.00\n";
    for (text, proof) in [
        (format!("{rows},Total,25.75\n"), "The 3 rows add up to"),
        (
            format!("Opening balance,100.00\nClosing balance,125.75\n\n{rows}"),
            "closing balance",
        ),
        (format!("{rows}\nNumber of records: 3\n"), "count"),
        (
            format!("Total debits,-14.50\n\n{rows}"),
            "agree with the file's “Total debits”, -14.50",
        ),
        (
            "Name,Net,Tax\na,10.50,2.10\nb,20.25,4.05\nTotal,30.75,6.15\n".to_owned(),
            "total of “Tax”, 6.15",
        ),
        (
            format!(
                "{rows}16/03/2025,d,5.00\n17/03/2025,e,-5.00\n\nSummary\nOpening Balance,Debits,Closing Bal\n100.00,-19.50,125.75\n\n,Dr Count,Cr Count\n,3,2\n"
            ),
            "closing balance, 125.75",
        ),
    ] {
        has(read("t.csv", text).proofs, proof);
    }
}

#[test]
fn a_total_that_differs_is_asked_about_by_the_first_step_that_needs_it() {
    let text = "Opening balance,100.00\nClosing balance,135.75\n\nDate,Text,Amount\n\
                13/03/2025,a,-12.50\n14/03/2025,b,40.25\n15/03/2025,c,-2.00\n";
    has(figures(text, &[]).unwrap_err(), "by 10.00");
    let accept = |of: &str| figures(text, &[json!({"op": "accept_difference", "of": of})]);
    assert_eq!(accept("10.00").as_deref(), Ok("25.75 in 3"));
    has(accept("9.00").unwrap_err(), "by 10.00");
    let trim = json!([{"op": "trim", "columns": ["Text"]}]);
    assert_eq!(run(&read("t.csv", text).table, trim).rows.len(), 3);
}

#[test]
fn a_break_in_a_running_balance_is_asked_about() {
    let text = "Date,Text,Amount,Balance\n13/03/2025,a,10.00,110.00\n14/03/2025,b,5.50,115.50\n\
                15/03/2025,c,1.25,116.75\n17/03/2025,e,2.00,148.75\n18/03/2025,f,3.00,151.75\n";
    has(figures(text, &[]).unwrap_err(), "30.00");
}

#[test]
fn a_balance_that_happens_to_equal_the_sum_is_never_added_up_again() {
    let tab = Tab::with("t.csv", case("reading/bank_balance_above.csv"));
    tab.edit(json!([{"op": "top", "count": 2}]));
    let written = tab.download(Export::Table(Default::default()));
    has(String::from_utf8_lossy(&written), "Kontostand;;;3.432,38");
}

#[test]
fn headers_of_several_rows_are_joined() {
    for name in ["two_row_header.xlsx", "two_row_header_gaps.csv"] {
        let table = read(name, case(&format!("reading/{name}"))).table;
        let names = Vec::from_iter(table.columns.iter().map(|column| column.name.as_str()));
        let expected = "Region|Product|Q1 Units|Q1 Revenue|Q2 Units|Q2 Revenue";
        assert_eq!(names.join("|"), expected);
    }
    let source = case("reading/two_row_header_gaps.csv");
    assert_eq!(write(&read("t.csv", &source).table, CSV).bytes, source);
}

#[test]
fn a_long_preamble_is_no_header_however_few_rows_follow() {
    let preamble: String = (0..25).map(|n| format!("Setting {n}, on\n")).collect();
    let text = format!("{preamble}Date;Text;Amount\n13.03.2025;\"a, b; c\";1,50\n");
    let table = read("t.csv", text).table;
    assert_eq!(flat(&table), "Date|Text|Amount / 13.03.2025|a, b; c|1,50");
    let rows = "13.03.2025;Miete;-1.216,50\n".repeat(20);
    let table = read("t.csv", format!("{preamble}Datum;Text;Betrag\n{rows}")).table;
    assert_eq!(table.to_text()[19], ["13.03.2025", "Miete", "-1.216,50"]);
}

#[test]
fn several_tables_are_offered_as_several() {
    let beside = "Customer,Amount,,Supplier,Cost\nAcme,100,,Xeno,5\nBolt,200,,Yuma,6\n,,,Zed,7\n";
    for source in [case("reading/two_tables.csv"), beside.into()] {
        let tab = Tab::with("t.csv", source);
        assert_eq!(tab.screen().workspace.tables.len(), 2);
        tab.open_table("t - table 2");
        assert_eq!(tab.grid(), "Xeno|5 / Yuma|6 / Zed|7");
        assert!(!tab.text().contains("Acme"));
    }
}

#[test]
fn a_column_is_renamed_in_the_preview() {
    let tab = Tab::open(Default::default());
    let item = items(tab.attach("t.csv", "Amt,Who\n1,a\n2,b\n")).remove(0);
    let options = ReadOptions {
        names: [("Amt".into(), "Amount".into())].into(),
        ..item.options
    };
    tab.send(Command::Import(ImportCommand::Read(
        item.id,
        options.into(),
    )));
    tab.approve();
    assert_eq!(tab.text(), "Amount,Who\n1,a\n2,b\n");
}

#[test]
fn what_may_be_a_record_is_never_taken_for_a_total_or_a_balance_unasked() {
    for (text, label, expected) in [
        (
            "What,Who,Amount\nTaxi,Al,10\nTea,Bo,15\nBus,Cy,25\nTrain,,50\n",
            "Train",
            "100 in 4",
        ),
        (
            "Firm,City,Amount\nShell,Leeds,100\nBP,York,200\nTotal,Paris,300\n",
            "Total",
            "600 in 3",
        ),
        (
            "Date,Shop,Amount\n13/03/2025,Cab,20\n14/03/2025,NEW BALANCE,90\n15/03/2025,Inn,35\n",
            "NEW BALANCE",
            "145 in 3",
        ),
    ] {
        has(figures(text, &[]).unwrap_err(), "and not data");
        let answer = json!({"op": "set_role", "rows": [label], "role": "data"});
        assert_eq!(figures(text, &[answer]).as_deref(), Ok(expected));
    }
    let counted = "Date,Shop,Amount\n13/03/2025,Cab,20.15\n14/03/2025,NEW BALANCE,90.00\n\
                   15/03/2025,Inn,35.20\n,Total,145.35\n";
    assert_eq!(figures(counted, &[]).as_deref(), Ok("145.35 in 3"));
}

#[test]
fn a_grand_total_that_is_out_says_by_how_much() {
    let text = "Invoice,Customer,Amount\nI1,Acme,100.00\nI2,Birch,250.00\nI3,Cole,75.00\n\
                Total,,465.00\n";
    has(read("t.csv", text).warnings, "by 40.00");
    has(figures(text, &[]).unwrap_err(), "by 40.00");
}

#[test]
fn amounts_that_look_like_years_start_no_second_table() {
    let text = "Account,Amount,Before\nSales,9000.50,8000\nFees,120,110\n\n\
                Rent,2000,2000\nWages,5400,5100\nLight,430.25,510\n";
    assert_eq!(figures(text, &[]).as_deref(), Ok("16950.75 in 5"));
}

#[test]
fn one_record_again_and_again_is_no_subtotal() {
    for rows in [
        "Rent,500\n",
        "Rent,500\nRent,500\nFee,20\n",
        "Rent,500\nFee,500\n",
    ] {
        let table = read("t.csv", format!("Item,Amount\n{}", rows.repeat(12))).table;
        assert_eq!(table.row_roles().count(), 0, "{rows}");
    }
}

#[test]
fn what_follows_a_grand_total_and_a_chance_running_balance_are_no_evidence() {
    let pay = "Dept,Name,Amount\nA,Al,2000.10\nA,Bo,2200.35\nB,Cy,3000.00\nCompany,,7200.45\n\
               Average,,2400.15\nHeadcount,3,\n";
    assert_eq!(figures(pay, &[]).as_deref(), Ok("7200.45 in 3"));
    let aged = "Customer,Current,1-30,31-60,Total\nAlpha,100,50,0,150\nBeta,0,200,0,200\n\
                Total Tools Ltd,300,0,75,375\nZed,25,0,250,275\nTotal,425,250,325,1000\n";
    assert!(!read("t.csv", aged).proofs.concat().contains("running"));
}

#[test]
fn a_balance_sheet_keeps_its_net_income() {
    let text = "Account,Amount\nAssets,\nBank,5000\nDebtors,2500\nVan,6000\nTotal assets,13500\n\
                Liabilities,\nCreditors,1700\nLoan,4000\nTotal liabilities,5700\nNet assets,7800\n\
                Equity,\nShares,100\nReserves,4200\nNet income,3500\nTotal equity,7800\n";
    assert_eq!(figures(text, &[]).as_deref(), Ok("27000 in 8"));
}

#[test]
fn a_subtotal_whose_rows_fall_short_is_not_counted_in_their_place() {
    let text = "Date,Text,Amount\n13/03/2025,a,\n14/03/2025,b,1120.10\n,Total for Rent,1570.35\n\
                15/03/2025,c,900.00\n17/03/2025,d,75.50\n,Total for Sales,975.50\n,Total,2545.85\n";
    has(figures(text, &[]).unwrap_err(), "add up to 1120.10");
}
