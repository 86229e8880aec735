//! Each step that reads a second table.

use crate::support::examples::gives;
use crate::support::*;
use serde_json::json;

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
