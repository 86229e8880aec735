//! Comparisons go by meaning, keys by what people take them for, and exports by what the grid says.

use crate::support::examples::{fails, gives};
use crate::support::tab::Tab;
use crate::support::*;
use protocol::*;
use serde_json::{Value, json};

fn at_least(value: &str) -> Value {
    json!({"op": "keep_rows", "where": [{"column": "v", "test": "at_least", "value": value}]})
}

#[test]
fn dates_are_read_as_people_spell_them() {
    for [earlier, later] in [
        ["28 maj 2024", "3 okt. 2024"],
        ["9. März 2024", "1. Dezember 2024"],
        ["15 février 2024", "2 août 2024"],
        ["5 de mayo de 2024", "4 de julio de 2024"],
        ["7 марта 2024", "1 июля 2024"],
        ["2024-05-31T23:59:00+02:00", "2024-06-01T00:10:00Z"],
        ["31/05/24", "13/06/31"],
    ] {
        let source = format!("v,n\n{earlier},1\n{later},2\n");
        gives(&source, at_least("2024-06-01"), &format!("v|n / {later}|2"));
    }
    let compact = csv("Datum,Invoice\n20240531,20240101\n20240601,20240102\n");
    let kinds = compact
        .columns
        .iter()
        .map(|column| column.reading.type_name());
    assert_eq!(Vec::from_iter(kinds), ["date", "number"]);
}

#[test]
fn a_comparison_with_text_stops_and_offers_a_reading() {
    let words = "v,n\nearly May,1\nmid June,2\n";
    fails(words, json!([at_least("2024-06-01")]), "read as a date");
    fails(words, json!([at_least("10")]), "read as a number");
    for (answer, expected) in [(0, "120.00 Dr|a"), (1, "80.00 Cr|b")] {
        let tab = Tab::with("t.csv", "v,n\n120.00 Dr,a\n80.00 Cr,b\n");
        assert!(tab.preview(json!([at_least("0")])).approval().is_none());
        tab.plan(PlanCommand::Answer(answer));
        tab.approve();
        assert_eq!(tab.grid(), expected);
    }
}

#[test]
fn a_two_digit_year_follows_its_column_or_asks() {
    let due = read("t.csv", case("reading/due-dates.csv")).table;
    let later = json!({"column": "Date", "test": "at_least", "value": "2030-01-01"});
    assert_eq!(
        run(&due, json!([{"op": "keep_rows", "where": [later]}]))
            .rows
            .len(),
        3
    );
    let born = "v,n\n13/05/62,1\n14/06/88,2\n15/07/01,3\n";
    gives(born, at_least("1990-01-01"), "v|n / 15/07/01|3");
    let open = "v,n\n13/05/45,1\n14/06/52,2\n";
    fails(open, json!([at_least("2000-01-01")]), "2045");
    let reading = json!({"op": "read_as", "column": "v", "reading": "dmy-1900s"});
    gives(open, json!([reading, at_least("2000-01-01")]), "v|n");
}

#[test]
fn a_formula_means_the_same_under_either_decimal_mark() {
    let cents = json!({"op": "calculate", "column": "c", "formula": "ROUND([S]*100,0)"});
    gives("S;c\n12,34;x\n", cents.clone(), "S|c / 12,34|1234");
    gives("S,c\n12.34,x\n", cents, "S|c / 12.34|1234");
}

#[test]
fn ids_that_differ_only_by_case_are_asked_about_in_every_step() {
    let own = csv("id,n\n0015g00000aBcDe,1\n0015g00000AbCdE,2\n");
    let other = csv("id,v\n0015g00000aBcDe,x\n");
    let on = json!([{"column": "id"}]);
    let total = json!([{"fn": "sum", "column": "n"}]);
    for mut step in [
        json!({"op": "lookup", "table": "o", "on": on, "take": ["v"]}),
        json!({"op": "join", "table": "o", "on": on, "keep": "inner"}),
        json!({"op": "group", "by": ["id"], "values": total}),
        json!({"op": "dedupe", "columns": ["id"]}),
    ] {
        let result = |step: &Value| try_run(&own, &[("o", &other)], json!([step]));
        has(result(&step).unwrap_err(), "upper and lower case");
        let [exact, loose] = [true, false].map(|exact| {
            step["exact"] = exact.into();
            flat(&result(&step).unwrap().0)
        });
        assert_ne!(exact, loose);
    }
}

#[test]
fn names_match_without_case_and_across_kinds_of_space() {
    let source = "k,n\nAda McDonald,1\nADA\u{a0}MCDONALD\u{a0},2\nJo@x.org,3\njo@X.org,4\n";
    let dedupe = json!({"op": "dedupe", "columns": ["k"]});
    gives(source, dedupe, "k|n / Ada McDonald|1 / Jo@x.org|3");
}

#[test]
fn exports_hold_what_the_grid_shows() {
    let table = read("payees.xlsx", case("reading/payees.xlsx")).table;
    let text = |format| String::from_utf8(write(&table, format).bytes).unwrap();
    has(
        text(CSV),
        "Ann,04-00-04,01234567,012-34-5678,02134-1234,3,99.90,299.70",
    );
    has(text(CSV), ",100,4.35,435.00");
    let records = text(formats::Format::Json).replace(' ', "");
    has(&records, "\"Sortcode\":\"04-00-04\"");
    has(&records, "\"Net\":435.00");
}

#[test]
fn a_number_is_never_rounded_to_its_format() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let cents = rust_xlsxwriter::Format::new().set_num_format("0.00");
    let sheet = book.add_worksheet().write(0, 0, "Rate").unwrap();
    sheet.write_with_format(1, 0, 1.23456, &cents).unwrap();
    let table = read("t.xlsx", book.save_to_buffer().unwrap()).table;
    has(String::from_utf8(write(&table, CSV).bytes), "1.23456");
}

#[test]
fn a_bank_reference_needs_no_apostrophe_but_a_formula_does() {
    let source = case("reading/bank_dkb.csv");
    assert_eq!(write(&read("t.csv", &source).table, CSV).bytes, source);
    let risky = csv("ref,n\n+++SUM(A1)+++,1\n\"=\"\"a\"\"&B1\",2\n");
    let written = String::from_utf8(write(&risky, CSV).bytes).unwrap();
    assert_eq!(written.matches('\'').count(), 2, "{written}");
}

#[test]
fn two_digit_years_that_may_come_first_or_lie_a_century_back_are_asked_about() {
    let steps = json!([at_least("2025-04-01")]);
    let leading = "v,n\n25-03-14,1\n25-03-28,2\n25-04-02,3\n";
    fails(leading, steps.clone(), "14 March 2025");
    fails("v,n\n15/03/38,1\n20/07/42,2\n30/11/29,3\n", steps, "1938");
}

#[test]
fn a_sort_code_is_no_date_and_eight_zeros_are_none() {
    let table = csv("Sort code,Due\n20-04-15,20250430\n30-09-14,00000000\n16-01-22,99991231\n");
    assert_eq!(table.columns[0].reading.type_name(), "text");
    let early = json!({"column": "Due", "test": "at_most", "value": "2025-12-31"});
    let kept = run(&table, json!([{"op": "keep_rows", "where": [early]}]));
    assert_eq!(flat(&kept), "Sort code|Due / 20-04-15|20250430");
}

#[test]
fn times_in_several_zones_are_sorted_as_they_happened() {
    let times = [
        "02:15:00+01:00",
        "02:45:00+02:00",
        "01:00:00Z",
        "00:05:00-0100",
    ];
    let rows = times
        .iter()
        .zip(1..)
        .map(|(time, n)| format!("2025-10-26T{time},{n}\n"));
    let table = csv(&format!("v,n\n{}", String::from_iter(rows)));
    let sorted = run(&table, json!([{"op": "sort", "by": [{"column": "v"}]}]));
    assert_eq!(
        String::from_iter(sorted.to_text().iter().map(|row| row[1])),
        "2341"
    );
}
