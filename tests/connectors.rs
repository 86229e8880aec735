//! Addresses, and a Google Sheet's cells. The whole exchanges are tested in the browser.

use crate::support::*;
use connectors::Address;
use serde_json::json;

#[test]
fn addresses_are_read_as_people_copy_them() {
    let asked = |address: &str| match Address::parse(address) {
        Ok(Address::Sheet(link)) => {
            format!("{} {:?} {:?}", link.update_url(), link.sheet, link.range)
        }
        Ok(Address::Repository(link)) => format!("{:?}", link.readings()[0]),
        Err(error) => error.to_string(),
    };
    for (address, expected) in [
        (
            " https://docs.google.com/spreadsheets/d/a-b_1/edit?usp=sharing ",
            "/a-b_1:batchUpdate?prettyPrint=false None None",
        ),
        (
            "docs.google.com/spreadsheets/u/1/d/x/edit?gid=5#gid=5&range=B2%3AD9",
            "/x:batchUpdate?prettyPrint=false Some(5) Some(\"B2:D9\")",
        ),
        (
            "https://docs.google.com/spreadsheets/d/x/edit#gid=0&range=B2",
            "Some(0) None",
        ),
        (
            "https://www.GitHub.com/acme/books.git",
            "repos/acme/books/commits/HEAD",
        ),
        (
            "https://github.com/acme/books/blob/main/a%20b.csv?plain=1#L3",
            "commits/main\", \"a b.csv",
        ),
        (
            "https://raw.githubusercontent.com/acme/books/refs/heads/main/a.csv",
            "commits/main\", \"a.csv",
        ),
        (
            "https://docs.google.com/spreadsheets/d/e/2PACX/pubhtml",
            "not the address",
        ),
        (
            "https://docs.google.com/spreadsheets/d/x%2F..%2Fy/edit",
            "not the address",
        ),
        (
            "https://github.com/acme/books/blob/main/%2e%2e/x.csv",
            "not the address",
        ),
        (
            "https://github.com.example.com/acme/books",
            "not the address",
        ),
        ("", "not the address"),
    ] {
        has(asked(address), expected);
    }
}

#[test]
fn a_sheets_cells_are_read_like_a_workbooks() {
    let entered =
        |value: serde_json::Value| json!({"userEnteredValue": value, "effectiveValue": value});
    let text = |text: &str| entered(json!({"stringValue": text}));
    let day = |serial: i32, shown: &str| {
        let mut cell = entered(json!({"numberValue": serial}));
        cell["formattedValue"] = json!(shown);
        cell["effectiveFormat"] = json!({"numberFormat": {"type": "DATE"}});
        cell
    };
    let error = json!({
        "userEnteredValue": {"formulaValue": "=1/0"},
        "effectiveValue": {"errorValue": {"type": "DIVIDE_BY_ZERO"}},
        "formattedValue": "#DIV/0!",
    });
    let spilt = json!({"effectiveValue": {"boolValue": false}});
    let rows = [
        json!([text("code"), text("day"), text("result")]),
        json!([text("007"), day(46_023, "1/1/2026"), error]),
        json!([text("hidden")]),
        json!([{}, day(2, "1/1/1900"), spilt]),
    ];
    let data = json!({
        "rowData": rows.map(|values| json!({"values": values})),
        "rowMetadata": [{}, {}, {"hiddenByFilter": true}],
    });
    let reply = json!({"sheets": [{"properties": {"title": "One"}, "data": [data]}]}).to_string();
    let found = read("t.gsheet", reply);
    assert_eq!(
        flat(&found.table),
        "code|day|result / 007|2026-01-01|#DIV/0! / |1/1/1900|FALSE"
    );
    assert_eq!(found.undecided_hidden.as_deref(), Some("1 row (3)"));
    assert!(found.table.columns[2].cells.get(3).tag.is_formula());
    has(
        try_read("t.gsheet", br#"{"doc_id": "x"}"#, json!({})).unwrap_err(),
        "a shortcut to a Google Sheet",
    );
}
