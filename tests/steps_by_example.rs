use crate::support::*;
use serde_json::{Value, json};

#[track_caller]
pub fn gives(source: &str, steps: Value, expected: &str) -> Vec<String> {
    let other = csv(
        "id,rate,day\n007,\"1,5\",27.02.2025\n8,\"2,25\",28.02.2025\n8,\"2,25\",01.03.2025\nx9,3,\n",
    );
    let (table, notes) = try_run(
        &csv(source),
        &[("other", &other)],
        if steps.is_array() {
            steps
        } else {
            json!([steps])
        },
    )
    .unwrap();
    assert_eq!(flat(&table), expected);
    notes
}

#[track_caller]
pub fn fails(source: &str, steps: Value, cause: &str) {
    has(
        try_run(&csv(source), &[("other", &csv("id,v\n1,a\n1,b\n"))], steps)
            .map(|(table, _)| flat(&table))
            .unwrap_err(),
        cause,
    );
}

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
fn across_tables_with_other_readings() {
    let own = "id,rate,day\n7,1.5,2025-01-01\n8,9.0,2025-01-02\n5,1.0,2025-01-03\n";
    let on = json!([{"column": "id"}]);
    has(
        gives(
            "id\n7\n8\n5\n",
            json!({"op": "lookup", "table": "other", "on": on, "take": ["rate"]}),
            "id|rate / 7|1.5 / 8|2.25 / 5|",
        ),
        "1 row with no match in “other”: “5”",
    );
    has(
        gives(
            "id\n8\n",
            json!({"op": "join", "table": "other", "on": on}),
            "id|rate|day / 8|2.25|28.02.2025 / 8|2.25|01.03.2025",
        ),
        "several matches",
    );
    gives(
        "day,rate\n2025-01-01,0.5\n",
        json!({"op": "append", "table": "other"}),
        "day|rate|id / 2025-01-01|0.5| / 2025-02-27|1.5|007 / 2025-02-28|2.25|8 / \
         2025-03-01|2.25|8 / |3.0|x9",
    );
    gives(
        own,
        json!({"op": "update", "table": "other", "on": on, "repeated": "last"}),
        "id|rate|day / 7|1.5|2025-02-27 / 8|2.25|2025-03-01 / 5|1.0|2025-01-03",
    );
    let reconcile = |add_up| {
        json!([
            {
                "op": "reconcile",
                "table": "other",
                "on": on,
                "compare": [{"column": "rate"}],
                "tolerance": 0.01,
                "add_up": add_up,
            },
            {"op": "keep_columns", "columns": ["id", "Difference", "Status"]},
        ])
    };
    gives(
        own,
        reconcile(true),
        "id|Difference|Status / 7|0.0|Matched / 8|4.5|Differs / 5||Only in t / x9||Only in other",
    );
    gives(
        own,
        reconcile(false),
        "id|Difference|Status / 7|0.0|Matched / 8||Repeated key / 5||Only in t / 8||Repeated key \
         / 8||Repeated key / x9||Only in other",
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
fn a_column_from_another_table_takes_this_ones_decimal_mark_and_date_order() {
    let lookup = json!({
        "op": "lookup",
        "table": "other",
        "on": [{"column": "id"}],
        "take": ["rate", "day"],
    });
    gives(
        "id,paid\n007,12/31/2025\n",
        lookup,
        "id|paid|rate|day / 007|12/31/2025|1.5|02/27/2025",
    );
    let workbook = read(
        "t.xlsx",
        write(&csv("id,gross\nA,75.20\n"), formats::Format::Xlsx).bytes,
    )
    .table;
    let join = json!([{"op": "join", "table": "w", "on": [{"column": "id"}]}]);
    let joined = try_run(&csv("id;sum\nA;75,25\n"), &[("w", &workbook)], join)
        .unwrap()
        .0;
    assert_eq!(write(&joined, CSV).bytes, b"id;sum;gross\nA;75,25;75,20\n");
}

#[test]
fn what_could_be_a_mistake_across_files_or_midnight_is_named() {
    let percents = csv("k,off\na,10%\n");
    let append = json!([{"op": "append", "table": "o"}]);
    has(
        try_run(&percents, &[("o", &csv("k,off\nb,15\n"))], append.clone()),
        "percentages in only one",
    );
    has(
        try_run(&csv("k,off\nb,15\n"), &[("o", &percents)], append.clone()),
        "percentages in only one",
    );
    assert_eq!(
        flat(
            &try_run(&percents, &[("o", &csv("k,off\nb,0.15\n"))], append)
                .unwrap()
                .0
        ),
        "k|off / a|10% / b|15%"
    );
    let update = json!([{"op": "update", "table": "o", "on": [{"column": "k"}]}]);
    has(
        try_run(
            &csv("k,v\n0345,1\nA1,1\n"),
            &[("o", &csv("k,v\n345,2\nA1,2\n"))],
            update,
        )
        .unwrap()
        .1,
        "1 row would match but for zeros",
    );
    let shift = |formula| {
        try_run(
            &csv("in,out\n22:00,06:00\n"),
            &[],
            json!([{"op": "calculate", "column": "h", "formula": formula}]),
        )
        .unwrap()
    };
    has(shift("HOURS([out] - [in])").1, "past midnight");
    let (night, notes) = shift("HOURS(MOD([out] - [in], 1))");
    assert_eq!((night.to_text()[0][2], notes.len()), ("8", 0));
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

#[test]
fn reconciling_by_amount_gives_both_totals_and_says_what_each_stray_row_is() {
    let bank = csv("day,sum\n13/03/2026,10.50\n14/03/2026,2.00\n");
    let book = csv("day,sum\n2026-03-12,10.50\n2026-03-20,7.25\n");
    let plan = json!([
        {"op": "new_table", "name": "both"},
        {"op": "reconcile", "table": "book", "on": [{"column": "sum"}]},
    ]);
    let (result, notes) = try_run(&bank, &[("book", &book)], plan).unwrap();
    assert_eq!(
        flat(&result),
        "day|sum|Status / 13/03/2026|10.50|Matched / 14/03/2026|2.00|Only in t / \
         20/03/2026|7.25|Only in book"
    );
    has(
        notes,
        "“sum” adds up to 12.50 in t and 17.75 in book, a difference of -5.25.",
    );
}
