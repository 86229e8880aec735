//! Each step against a naive version, on a table whose rows are out of order and have gaps in their
//! ids.

use crate::support::*;
use proptest::prelude::*;
use serde_json::{Value, json};
use table::Table;

type Row = (String, Option<i64>);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    prop::collection::vec(
        (
            "( ?[aAbB] {0,2}(long-enough-to-tie-[xy])?)?",
            prop::option::weighted(0.85, -300..300i64),
        ),
        0..25,
    )
}

fn money(cents: Option<i64>) -> String {
    cents
        .map(|cents| table::Decimal::new(cents, 2).to_string())
        .unwrap_or_default()
}

fn table(rows: &[Row]) -> Table {
    let cells = rows.iter().rev().flat_map(|(key, cents)| {
        [
            vec![key.clone(), money(*cents)],
            vec!["gone".into(), "9.99".into()],
        ]
    });
    let mut table = Table::from_text(
        &["k", "n"],
        &cells
            .chain([vec!["gone".into(), "9.99".into()]])
            .collect::<Vec<_>>(),
    );
    table.rows = std::sync::Arc::new((0..rows.len() as u32).rev().map(|row| row * 2).collect());
    table
}

fn key(row: &Row) -> String {
    row.0.trim().to_lowercase()
}

fn line(row: &Row, more: &[String]) -> Vec<String> {
    [&[row.0.clone(), money(row.1)], more].concat()
}

fn sum<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<i64> {
    rows.filter_map(|row| row.1).reduce(|a, b| a + b)
}

fn firsts(rows: &[Row]) -> impl Iterator<Item = &Row> {
    rows.iter()
        .enumerate()
        .filter(|(index, row)| {
            rows[..*index]
                .iter()
                .all(|earlier| key(earlier) != key(row))
        })
        .map(|(_, row)| row)
}

#[track_caller]
fn check(
    rows: &[Row],
    others: &[Row],
    step: Value,
    expected: impl IntoIterator<Item = Vec<String>>,
) {
    let result = try_run(&table(rows), &[("o", &table(others))], json!([step]))
        .unwrap()
        .0;
    assert_eq!(
        result.to_text(),
        expected.into_iter().collect::<Vec<_>>(),
        "{step}"
    );
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn cell_steps(rows in rows()) {
        let keys = |step: Value, change: fn(&str) -> String| {
            check(
                &rows,
                &[],
                step,
                rows.iter().map(|row| line(&(change(&row.0), row.1), &[])),
            )
        };
        keys(json!({"op": "trim"}), |text| {
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        });
        keys(
            json!({"op": "change_case", "columns": ["k"], "to": "upper"}),
            str::to_uppercase,
        );
        keys(
            json!({"op": "replace", "columns": ["k"], "find": "a", "with": "zz"}),
            |text| text.replace(['a', 'A'], "zz"),
        );
        keys(
            json!({"op": "fill", "columns": ["k"], "value": "x"}),
            |text| if text.is_empty() { "x" } else { text }.into(),
        );
        keys(
            json!({
                "op": "map",
                "column": "k",
                "values": [{"from": "a", "to": "b"}, {"from": "b", "to": "c"}],
            }),
            |text| {
                match &*text.trim().to_lowercase() {
                    "a" => "b",
                    "b" => "c",
                    _ => text,
                }
                .into()
            },
        );
        keys(
            json!({"op": "compute", "column": "k", "js": "row => (row.k ?? '') + '!'"}),
            |text| format!("{text}!"),
        );
        let added = |step: Value, cell: &dyn Fn(usize, &Row) -> String| {
            check(
                &rows,
                &[],
                step,
                rows.iter()
                    .enumerate()
                    .map(|(index, row)| line(row, &[cell(index, row)])),
            )
        };
        added(
            json!({"op": "calculate", "column": "c", "formula": "[n] * 3 - 0.1"}),
            &|_, row| money(row.1.map(|cents| cents * 3 - 10)),
        );
        added(
            json!({"op": "merge", "columns": ["k", "n"], "separator": "+", "as": "c"}),
            &|_, row| {
                [row.0.trim().to_owned(), money(row.1)]
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join("+")
            },
        );
        added(
            json!({"op": "extract", "column": "n", "pattern": "\\.(\\d+)", "as": "c"}),
            &|_, row| {
                row.1
                    .map(|cents| format!("{:02}", cents.abs() % 100))
                    .unwrap_or_default()
            },
        );
        added(
            json!({"op": "running_total", "column": "n", "by": ["k"], "as": "c"}),
            &|index, row| {
                money(row.1.and(sum(
                    rows[..=index].iter().filter(|other| key(other) == key(row)),
                )))
            },
        );
        added(
            json!({"op": "group_total", "by": ["k"], "values": [{"fn": "sum", "column": "n"}]}),
            &|_, row| money(sum(rows.iter().filter(|other| key(other) == key(row)))),
        );
        check(
            &rows,
            &[],
            json!({"op": "split", "column": "n", "separator": ".", "into": ["a", "b"]}),
            rows.iter().map(|row| {
                line(
                    row,
                    &money(row.1)
                        .split_once('.')
                        .map(|(a, b)| [a.into(), b.into()])
                        .unwrap_or_default(),
                )
            }),
        );
        check(
            &rows,
            &[],
            json!({"op": "round", "columns": ["n"]}),
            rows.iter().map(|row| {
                vec![
                    row.0.clone(),
                    row.1
                        .map(|cents| ((cents + 50 * cents.signum()) / 100).to_string())
                        .unwrap_or_default(),
                ]
            }),
        );
        check(
            &rows,
            &[],
            json!({"op": "format_numbers", "columns": ["n"], "places": 2, "decimal_comma": true}),
            rows.iter()
                .map(|row| vec![row.0.clone(), money(row.1).replace('.', ",")]),
        );
        check(
            &rows,
            &[],
            json!({"op": "fill_down", "columns": ["n"]}),
            (0..rows.len()).map(|index| {
                line(
                    &(
                        rows[index].0.clone(),
                        rows[..=index].iter().rev().find_map(|row| row.1),
                    ),
                    &[],
                )
            }),
        );
    }

    #[test]
    fn row_steps(rows in rows(), descending: bool) {
        let keeps = |step: Value, keep: &dyn Fn(usize, &Row) -> bool| {
            check(
                &rows,
                &[],
                step,
                rows.iter()
                    .enumerate()
                    .filter(|(index, row)| keep(*index, row))
                    .map(|(_, row)| line(row, &[])),
            )
        };
        let conditions = json!([
            {"column": "k", "test": "starts_with", "value": "A"},
            {"column": "n", "test": "greater", "value": "0.5"},
        ]);
        keeps(
            json!({"op": "keep_rows", "where": conditions}),
            &|_, row| key(row).starts_with('a') && row.1 > Some(50),
        );
        keeps(
            json!({"op": "remove_rows", "where": conditions, "any": true}),
            &|_, row| !(key(row).starts_with('a') || row.1 > Some(50)),
        );
        keeps(
            json!({"op": "filter", "js": "row => row.n > 0.5"}),
            &|_, row| row.1 > Some(50),
        );
        keeps(json!({"op": "dedupe", "columns": ["k"]}), &|index, row| {
            key(row).is_empty() || rows[..index].iter().all(|other| key(other) != key(row))
        });
        keeps(
            json!({"op": "dedupe", "columns": ["k"], "keep": "last", "exact": true}),
            &|index, row| {
                row.0.is_empty() || rows[index + 1..].iter().all(|other| other.0 != row.0)
            },
        );
        keeps(
            json!({"op": "top", "count": 2, "by": ["k"]}),
            &|index, row| {
                rows[..index]
                    .iter()
                    .filter(|other| key(other) == key(row))
                    .count()
                    < 2
            },
        );
        let mut sorted = rows.clone();
        sorted.sort_by_key(|row| {
            (
                row.1.is_none(),
                row.1.map(|cents| if descending { cents } else { -cents }),
            )
        });
        sorted.sort_by(|a, b| {
            key(a)
                .is_empty()
                .cmp(&key(b).is_empty())
                .then(if descending {
                    key(b).cmp(&key(a))
                } else {
                    key(a).cmp(&key(b))
                })
        });
        check(
            &rows,
            &[],
            json!({
                "op": "sort",
                "by": [
                    {"column": "k", "descending": descending},
                    {"column": "n", "descending": !descending},
                ],
            }),
            sorted.iter().map(|row| line(row, &[])),
        );
    }

    #[test]
    fn summaries(rows in rows()) {
        let values = ["sum", "count", "min", "max", "first"]
            .map(|function| json!({"fn": function, "column": "n"}));
        check(
            &rows,
            &[],
            json!({"op": "group", "by": ["k"], "values": values}),
            firsts(&rows).map(|first| {
                let amounts = || {
                    rows.iter()
                        .filter(|row| key(row) == key(first))
                        .filter_map(|row| row.1)
                };
                vec![
                    first.0.clone(),
                    money(amounts().reduce(|a, b| a + b)),
                    amounts().count().to_string(),
                    money(amounts().min()),
                    money(amounts().max()),
                    money(amounts().next()),
                ]
            }),
        );
        check(
            &rows,
            &[],
            json!({"op": "unpivot", "columns": ["n"], "names_to": "a", "values_to": "b"}),
            rows.iter()
                .filter(|row| row.1.is_some())
                .map(|row| vec![row.0.clone(), "n".into(), money(row.1)]),
        );
        let mut amounts: Vec<_> = rows.iter().map(|row| row.1).collect();
        amounts.sort_by_key(|cents| (cents.is_none(), *cents));
        amounts.dedup();
        check(
            &rows,
            &[],
            json!({"op": "pivot", "by": ["k"], "across": "n", "fn": "count"}),
            firsts(&rows).map(|first| {
                let count = |cents: &Option<i64>| {
                    Some(
                        rows.iter()
                            .filter(|row| key(row) == key(first) && row.1 == *cents)
                            .count(),
                    )
                    .filter(|count| *count > 0)
                    .map(|count| count.to_string())
                    .unwrap_or_default()
                };
                [first.0.clone()]
                    .into_iter()
                    .chain(amounts.iter().map(count))
                    .collect()
            }),
        );
    }

    #[test]
    fn steps_across_tables(rows in rows(), others in rows()) {
        let on = json!([{"column": "k"}]);
        let matches = |row: &Row| {
            others
                .iter()
                .filter(|other| !key(row).is_empty() && key(other) == key(row))
                .collect::<Vec<_>>()
        };
        check(
            &rows,
            &others,
            json!({"op": "lookup", "table": "o", "on": on, "take": ["n"], "repeated": "last"}),
            rows.iter()
                .map(|row| line(row, &[money(matches(row).last().and_then(|other| other.1))])),
        );
        check(
            &rows,
            &others,
            json!({"op": "join", "table": "o", "on": on, "keep": "inner"}),
            rows.iter().flat_map(|row| {
                matches(row)
                    .into_iter()
                    .map(|other| line(row, &[money(other.1)]))
            }),
        );
        check(
            &rows,
            &others,
            json!({"op": "join", "table": "o", "on": on, "keep": "unmatched"}),
            rows.iter()
                .filter(|row| matches(row).is_empty())
                .map(|row| line(row, &[])),
        );
        check(
            &rows,
            &others,
            json!({"op": "append", "table": "o"}),
            rows.iter().chain(&others).map(|row| line(row, &[])),
        );
        check(
            &rows,
            &others,
            json!({"op": "update", "table": "o", "on": on, "repeated": "first"}),
            rows.iter().map(|row| {
                line(
                    &(
                        row.0.clone(),
                        matches(row).first().and_then(|other| other.1).or(row.1),
                    ),
                    &[],
                )
            }),
        );
        // However the keys repeat, reconciling lists each side's amounts exactly once.
        let reconciled = try_run(
            &table(&rows),
            &[("o", &table(&others))],
            json!([{"op": "reconcile", "table": "o", "on": on, "compare": [{"column": "n"}]}]),
        )
        .unwrap()
        .0;
        let totals = [1, 2].map(|index| reconciled.columns[index].total(&reconciled.rows).unwrap());
        prop_assert_eq!(
            totals,
            [&rows, &others].map(|side| table::Decimal::new(sum(side.iter()).unwrap_or(0), 2))
        );
        prop_assert!(
            reconciled
                .to_text()
                .iter()
                .all(|row| row[4] != "Matched" || row[1] == row[2])
        );
    }
}
