//! Each step that works on one table.

use crate::support::examples::{fails, gives};
use crate::support::*;
use serde_json::json;

#[test]
fn the_four_steps_of_the_design() {
    let steps = json!([
        {"op": "compute", "column": "total", "js": "row => row.qty * row.price"},
        {"op": "filter", "js": "row => row.status !== 'void'"},
        {"op": "dedupe", "columns": ["email"]},
        {
            "op": "group",
            "by": ["city"],
            "values": [{"column": "total", "fn": "sum", "as": "sales"}],
        },
    ]);
    gives(
        "email,city,qty,price,status\na,York,3,0.1,ok\nb,Bath,1,5,void\na,York,9,9,ok\nc,Bath,2,1.\
         25,ok\nd,York,1,0.2,ok\n",
        steps,
        "city|sales / York|0.5 / Bath|2.5",
    );
}

#[test]
fn columns() {
    let names = "name,n\nAda  King Lovelace,1\nBen,2\n";
    gives(
        names,
        json!({"op": "split", "column": "name", "separator": " ", "into": ["a", "b"]}),
        "name|a|b|n / Ada  King Lovelace|Ada|King Lovelace|1 / Ben|Ben||2",
    );
    gives(
        names,
        json!({
            "op": "split",
            "column": "name",
            "separator": " ",
            "into": ["a", "b"],
            "from": "last",
        }),
        "name|a|b|n / Ada  King Lovelace|Ada  King|Lovelace|1 / Ben||Ben|2",
    );
    gives(
        "a,b\nx,\ny,z\n",
        json!({"op": "merge", "columns": ["a", "b"], "separator": "-", "as": "c"}),
        "a|b|c / x||x / y|z|y-z",
    );
    has(
        gives(
            "m\npaid INV-007 ok\nnone\n",
            json!({"op": "extract", "column": "m", "pattern": "INV-(\\d+)", "as": "n"}),
            "m|n / paid INV-007 ok|007 / none|",
        ),
        "1 row with no match",
    );
    let like =
        |example| json!({"op": "extract_like", "column": "m", "example": example, "as": "n"});
    has(
        gives(
            "m\nexpo 12 and po7\nPO 1042/PO 1043\nPO\n",
            like("PO 555"),
            "m|n / expo 12 and po7|po7 / PO 1042/PO 1043|PO 1042 / PO|",
        ),
        "1 row with more than one match",
    );
    gives(
        "m\n\"fee (£1,234.50).\"\n",
        like("£9.99"),
        "m|n / fee (£1,234.50).|£1,234.50",
    );
    fails("m\nx\n", json!([like(" ")]), "something to find");
    gives(
        "a,b,c\n1,2,3\n",
        json!([
            {"op": "rename", "column": "A", "to": "z"},
            {"op": "reorder", "columns": ["c"]},
            {"op": "remove_columns", "columns": ["b"]},
        ]),
        "c|z / 3|1",
    );
    gives(
        "a,b,c\n1,2,3\n",
        json!({"op": "keep_columns", "columns": ["c", "a"]}),
        "c|a / 3|1",
    );
}

#[test]
fn values() {
    gives(
        "a\no'brien mcX-ray joe's\n",
        json!({"op": "change_case", "columns": ["a"], "to": "title"}),
        "a / O'Brien Mcx-Ray Joe's",
    );
    gives(
        "a\nSt. A $1\n",
        json!([
            {"op": "replace", "find": "st.", "with": "$1"},
            {"op": "replace", "find": "(A) ", "with": "${1}!", "pattern": true},
        ]),
        "a / $1 A!$1",
    );
    gives(
        "a\nAcme Ltd\nAcme Ltd\nACME ltd.\nA-1\nA1\n1.5\n15\n",
        json!({"op": "unify", "column": "a"}),
        "a / Acme Ltd / Acme Ltd / Acme Ltd / A-1 / A-1 / 1.5 / 15",
    );
    gives(
        "k,n\na,\"1,50\"\nb,\n",
        json!({"op": "fill", "columns": ["n"], "value": 0.5}),
        "k|n / a|1,50 / b|0,50",
    );
    gives(
        "n\n2.675\n-0.5\n1.0051\n",
        json!({"op": "round", "columns": ["n"], "places": 2}),
        "n / 2.68 / -0.5 / 1.01",
    );
    gives(
        "n\n($1200.50)\n$3.00\n",
        json!({
            "op": "format_numbers",
            "columns": ["n"],
            "places": 2,
            "thousands": true,
            "decimal_comma": true,
        }),
        "n / -1.200,50 / 3,00",
    );
    has(
        gives(
            "d\n27/02/2025\n1 Mar 2025\n2/3/2025\nsoon\n",
            json!({"op": "format_dates", "columns": ["d"], "format": "yyyy-mm-dd"}),
            "d / 2025-02-27 / 2025-03-01 / 2025-03-02 / soon",
        ),
        "“soon”",
    );
    gives(
        "d\n20250304\n",
        json!([
            {"op": "read_as", "column": "d", "reading": "ymd"},
            {"op": "format_dates", "columns": ["d"], "format": "d mmm yyyy"},
        ]),
        "d / 4 Mar 2025",
    );
}

#[test]
fn rows_and_summaries() {
    let sales = "who,month,amt\nÉva,Feb,$1.10\neve ,Jan,$2.20\nZed,Jan,\nEVE,Jan,$0.05\n";
    has(
        gives(
            sales,
            json!({
                "op": "keep_rows",
                "where": [{"column": "who", "test": "equals", "value": "Eve"}],
            }),
            "who|month|amt / eve |Jan|$2.20 / EVE|Jan|$0.05",
        ),
        "“who” in removed rows: “Zed” (1) and “Éva” (1)",
    );
    gives(
        sales,
        json!([
            {"op": "sort", "by": [{"column": "who"}, {"column": "amt"}]},
            {"op": "top", "count": 2},
        ]),
        "who|month|amt / Éva|Feb|$1.10 / EVE|Jan|$0.05",
    );
    gives(
        sales,
        json!([
            {"op": "running_total", "column": "amt", "by": ["month"], "as": "r"},
            {"op": "keep_columns", "columns": ["r"]},
        ]),
        "r / $1.10 / $2.20 /  / $2.25",
    );
    gives(
        sales,
        json!({"op": "pivot", "by": ["who"], "across": "month", "fn": "sum", "column": "amt"}),
        "who|Feb|Jan / Éva|$1.10| / eve ||$2.25 / Zed||",
    );
    let only_january = json!({
        "fn": "sum",
        "column": "amt",
        "as": "jan",
        "where": [{"column": "month", "test": "equals", "value": "jan"}],
    });
    gives(
        sales,
        json!([
            {"op": "group_total", "by": ["who"], "values": [only_january]},
            {"op": "keep_columns", "columns": ["jan"]},
        ]),
        "jan / $0.00 / $2.25 /  / $2.25",
    );
    gives(
        "k,a,b\nx,1,\ny,2,3\n",
        json!({"op": "unpivot", "columns": ["a", "b"], "names_to": "n", "values_to": "v"}),
        "k|n|v / x|a|1 / y|a|2 / y|b|3",
    );
    gives(
        "k,n\na,1\n,2\nA,3\n,4\n",
        json!({"op": "dedupe", "columns": ["k"], "flag": "dup"}),
        "k|n|dup / a|1|FALSE / |2|FALSE / A|3|TRUE / |4|FALSE",
    );
}

#[test]
fn javascript() {
    let row = "id,day,n\n340434161094015902,31/01/2026,0.1\n";
    gives(
        row,
        json!([
            {"op": "compute", "column": "day", "js": "r => addMonths(r.day, 1)"},
            {"op": "compute", "column": "n", "js": "({n}) => n + 0.2"},
            {"op": "compute", "column": "id", "js": "r => r.id"},
        ]),
        "id|day|n / 340434161094015902|28/02/2026|0.3",
    );
    gives(
        "a\n1\n",
        json!({
            "op": "compute",
            "column": "a",
            "js": "r => [round(1.005, 2), today(), new Date().getDate(), formatNumber(1234.5, '#,##0.00'), 'é'.localeCompare('z')].join(' ')",
        }),
        "a / 1.01 2026-03-15 15 1,234.50 -1",
    );
    let random = || {
        flat(&run(
            &csv("a\n1\n2\n"),
            json!([{"op": "compute", "column": "a", "js": "r => Math.random()"}]),
        ))
    };
    assert_eq!(random(), random());
    let before = csv("k,n\na,1\nb,2\nc,3\n");
    let script = "rows => [{...rows[2], n: 9}, rows[0], {k: 'z'}]";
    let after = run(&before, json!([{"op": "script", "js": script}]));
    assert_eq!(
        (flat(&after), &after.rows[..]),
        ("k|n / c|9 / a|1 / z|".into(), &[3, 1, 4][..])
    );
}

#[test]
fn an_error_names_the_step_and_the_row() {
    let table = "a,b\n1,x\n2,y\nsome,z\n";
    let js = |code: &str| json!([{"op": "compute", "column": "c", "js": code}]);
    fails(
        table,
        json!([
            {"op": "remove_columns", "columns": ["a"]},
            {"op": "sort", "by": [{"column": "a"}]},
        ]),
        "Step 2: There is no column “a”",
    );
    fails(
        table,
        json!([{"op": "trim", "colums": []}]),
        "Step 1 is not written correctly: unknown field `colums`",
    );
    fails(
        table,
        json!([{"op": "group", "values": [{"fn": "sum", "column": "a"}]}]),
        "Row 3 of “a” holds “some”, which is not a number",
    );
    fails(
        table,
        json!([{"op": "calculate", "column": "c", "formula": "[a] * 2"}]),
        "at row 3: “some” is not a number",
    );
    fails(
        table,
        json!([{"op": "calculate", "column": "c", "formula": "IF([a] 2"}]),
        "needs a comma",
    );
    fails(
        table,
        json!([
            {
                "op": "lookup",
                "table": "other",
                "on": [{"column": "a", "other": "id"}],
                "take": ["v"],
            },
        ]),
        "has “1” in both row 1 and row 2",
    );
    fails(table, js("r => r.a * 2"), "returned NaN at row 3");
    fails(table, js("r => { r.a }"), "returned undefined at row 1");
    fails(table, js("r => r.nope"), "There is no column “nope”");
    fails(
        table,
        js("r => r['no' + 'pe']"),
        "at row 1: There is no column \"nope\"",
    );
    fails(table, js("r => new Date('03/04/2025')"), "not an ISO date");
}

#[test]
fn periods_spellings_and_sums_come_out_as_people_write_them() {
    for (unit, period) in [
        ("month", "2025-03"),
        ("quarter", "2025-Q1"),
        ("year", "2025"),
    ] {
        gives(
            "a,day\nx,31/03/2025\ny,\n",
            json!({"op": "period", "column": "day", "unit": unit, "as": "p"}),
            &format!("a|day|p / x|31/03/2025|{period} / y||"),
        );
    }
    gives(
        "firm\nMÜLLER GmbH\nMuller Gmbh\nMüller Gmbh\n",
        json!({"op": "unify", "column": "firm"}),
        "firm / Müller Gmbh / Müller Gmbh / Müller Gmbh",
    );
    gives(
        "a,n\nx,1\nx,2.50\n",
        json!({"op": "group", "values": [{"fn": "sum", "column": "n", "as": "sum"}]}),
        "sum / 3.50",
    );
}

#[test]
fn a_summary_by_month_runs_in_order_of_time() {
    let source = "month,kind,n\n2026-01,x,1\n2025-12,x,2\n2026-01,y,3\n";
    gives(
        source,
        json!({"op": "group", "by": ["month"], "values": [{"fn": "count", "as": "rows"}]}),
        "month|rows / 2025-12|1 / 2026-01|2",
    );
    gives(
        source,
        json!({"op": "pivot", "by": ["month"], "across": "kind", "fn": "sum", "column": "n"}),
        "month|x|y / 2025-12|2| / 2026-01|1|3",
    );
}
