//! What each step declares that it reads and writes is what it does.

use crate::support::*;
use serde_json::{Value, json};
use steps::{Columns, Step, Writes};
use table::Table;

const TABLE: &str =
    "key,n,day,text,idle\na,1.26,2026-01-31, x-1 ,p\nb,,2026-02-15,y-2,q\na,3.00,2026-03-01,,r\n";
const OTHER: &str = "key,n,more\na,9.00,m\nc,8.00,o\n";

fn examples() -> Value {
    let on = json!([{"column": "key"}]);
    let sum = json!([{"fn": "sum", "column": "n", "as": "all"}]);
    let condition = json!([{"column": "n", "test": "greater", "value": 2}]);
    json!([
        {"op": "trim", "columns": ["text"]},
        {"op": "change_case", "columns": ["text"], "to": "upper"},
        {"op": "replace", "columns": ["text"], "find": "x", "with": "z"},
        {"op": "fill", "columns": ["n"], "value": 0},
        {"op": "fill_down", "columns": ["n"]},
        {"op": "map", "column": "key", "values": [{"from": "a", "to": "b"}]},
        {"op": "calculate", "column": "c", "formula": "IF([key] = \"a\", [n], YEAR(day))"},
        {"op": "merge", "columns": ["key", "n"], "as": "c"},
        {"op": "split", "column": "text", "separator": "-", "into": ["l", "r"]},
        {"op": "extract", "column": "text", "pattern": "(\\d)", "as": "c"},
        {"op": "round", "columns": ["n"]},
        {"op": "format_numbers", "columns": ["n"], "places": 3},
        {"op": "format_dates", "columns": ["day"], "format": "dd/mm/yyyy"},
        {"op": "period", "column": "day", "unit": "month", "as": "c"},
        {"op": "running_total", "column": "n", "by": ["key"], "as": "c"},
        {"op": "group_total", "by": ["key"], "values": sum},
        {"op": "rename", "column": "text", "to": "words"},
        {"op": "remove_columns", "columns": ["text"]},
        {"op": "keep_rows", "where": condition},
        {"op": "remove_rows", "where": condition},
        {"op": "dedupe", "columns": ["key"]},
        {"op": "sort", "by": [{"column": "n", "descending": true}]},
        {"op": "top", "count": 1, "by": ["key"]},
        {"op": "group", "by": ["key"], "values": sum},
        {"op": "pivot", "by": ["key"], "across": "day", "fn": "sum", "column": "n"},
        {"op": "lookup", "table": "o", "on": on, "take": ["more"]},
        {"op": "update", "table": "o", "on": on},
        {"op": "join", "table": "o", "on": on, "keep": "inner"},
        {"op": "append", "table": "o"},
    ])
}

fn cells(table: &Table, name: &str) -> Option<Vec<(u32, String)>> {
    let column = table.column_named(name)?;
    Some(
        table
            .rows
            .iter()
            .map(|row| (*row, column.cells.get(*row).text.to_owned()))
            .collect(),
    )
}

#[test]
fn a_step_changes_only_what_it_writes_and_depends_only_on_what_it_reads() {
    let table = csv(TABLE);
    let other = csv(OTHER);
    let mut unread_columns = 0;
    for example in examples().as_array().unwrap() {
        let step = Step::from_json(example.clone(), 0).unwrap();
        let access = step.access();
        let run = |table: &Table| {
            try_run(table, &[("o", &other)], json!([example]))
                .unwrap()
                .0
        };
        let result = run(&table);
        assert_ne!(flat(&result), flat(&table), "{example}");
        assert_eq!(
            access.others.len(),
            usize::from(example["table"] == "o"),
            "{example}"
        );
        for column in &table.columns {
            let name = &column.name;
            let before = cells(&table, name).unwrap();
            match &access.writes {
                Writes::Columns(Columns::Named(names)) if !names.contains(name) => {
                    assert_eq!(cells(&result, name), Some(before), "{example}")
                }
                Writes::Selection => {
                    assert!(
                        cells(&result, name)
                            .into_iter()
                            .flatten()
                            .all(|cell| before.contains(&cell)),
                        "{example}"
                    )
                }
                _ => {}
            }
            if matches!(&access.reads, Columns::Named(names) if !names.contains(name)) {
                let mut scrambled = table.clone();
                scrambled
                    .enter(&[(0, column.id, "7"), (2, column.id, "")])
                    .unwrap();
                let scrambled = run(&scrambled);
                for made in result.columns.iter().filter(|made| made.name != *name) {
                    assert_eq!(
                        cells(&scrambled, &made.name),
                        cells(&result, &made.name),
                        "{example} reads {name}"
                    );
                }
                unread_columns += 1;
            }
        }
    }
    assert!(unread_columns > 50);
}
