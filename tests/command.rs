use crate::support::*;
use serde_json::{Value, json};

const ORDERS: &str = "id,email,day,qty\n1, A@x.io,03/04/2025,2\n2,b@x.io,04/03/2025,3\n";

fn recipe(folder: &Folder, steps: Value) -> String {
    folder.put(
        "recipe.json",
        json!({"version": 1, "steps": steps}).to_string(),
    )
}

#[test]
fn apply_shows_a_summary_and_asks_before_writing() {
    let folder = Folder::new();
    let recipe = recipe(&folder, json!([{"op": "trim"}, {"op": "top", "count": 1}]));
    let file = folder.put("orders.csv", ORDERS);
    let out = folder.path("out.csv");
    assert_eq!(
        (
            command(&["apply", &recipe, &file, "-o", &out], "").0,
            folder.count()
        ),
        (1, 2)
    );
    let (status, output, _) = command(&["apply", &recipe, &file, "-o", &out], "y\n");
    let expected = "Tidies 1 cell in “email”, removes 1 row.\n- The total of “qty” goes from 5 to \
                    2.\n! 1 row removed, such as “2 · b@x.io · 04/03/2025 · 3”\n- 1 cell in \
                    “email” changed in spaces only, such as “ A@x.io” to “A@x.io”\nWrite OUT? \
                    [y/N] Wrote OUT.\n";
    assert_eq!((status, &*output.replace(&out, "OUT")), (0, expected));
    assert_eq!(
        std::fs::read_to_string(out).unwrap(),
        "id,email,day,qty\n1,A@x.io,03/04/2025,2\n"
    );
}

#[test]
fn what_the_page_would_ask_the_command_refuses_naming_the_option() {
    let folder = Folder::new();
    let orders = folder.put("orders.csv", ORDERS);
    let hidden = folder.put("r.xlsx", case("styled_receivables.xlsx"));
    let rates = format!("rates={}", folder.put("rates.csv", "id,rate\n1,5\n"));
    for (steps, file, cause, answer) in [
        (
            json!([{"op": "sort", "by": [{"column": "day"}]}]),
            &orders,
            "Pass --reading \"day=dmy\" or --reading \"day=mdy\".",
            ["--reading", "day=dmy"],
        ),
        (
            json!([{"op": "lookup", "table": "rates", "on": [{"column": "id"}], "take": ["rate"]}]),
            &orders,
            "Pass --table \"rates=FILE\".",
            ["--table", &rates],
        ),
        (
            json!([{"op": "round", "columns": ["units"]}]),
            &orders,
            "pass --column \"units=NAME\".",
            ["--column", "units=qty"],
        ),
        (
            json!([]),
            &hidden,
            "Pass --hidden include or --hidden exclude.",
            ["--hidden", "exclude"],
        ),
    ] {
        let recipe = recipe(&folder, steps);
        let out = folder.path("out.xlsx");
        let arguments = ["apply", &recipe, file, "-o", &out, "--yes"];
        let (status, _, errors) = command(&arguments, "");
        assert_eq!(
            (
                status,
                folder.count(),
                errors
                    .lines()
                    .filter(|line| !line.starts_with("note: "))
                    .count()
            ),
            (1, 4, 1),
            "{errors}"
        );
        has(errors, cause);
        assert_eq!(command(&[&arguments[..], &answer].concat(), "").0, 0);
        std::fs::remove_file(out).unwrap();
    }
}

#[test]
fn several_results_need_a_workbook() {
    let folder = Folder::new();
    let recipe = recipe(
        &folder,
        json!([
            {"op": "trim"},
            {"op": "new_table", "name": "Totals"},
            {"op": "group", "values": [{"fn": "sum", "column": "qty", "as": "all"}]},
        ]),
    );
    let apply = |out: &str| {
        command(
            &[
                "apply",
                &recipe,
                &folder.put("orders.csv", ORDERS),
                "-o",
                &folder.path(out),
                "--yes",
            ],
            "",
        )
    };
    has(apply("out.csv").2, "Write them to an Excel workbook");
    apply("out.xlsx");
    has(
        command(
            &[
                "show",
                &folder.path("out.xlsx"),
                "--sheet",
                "Totals",
                "--json",
            ],
            "",
        )
        .1,
        "[\"5\"]",
    );
}

#[test]
fn diff_counts_changes_and_prompt_holds_no_values() {
    let folder = Folder::new();
    let old = folder.put("old.csv", ORDERS);
    let new = folder.put(
        "new.csv",
        "id,email,day,qty\n3,c@x.io,,1\n2,b@x.io,04/03/2025,4\n",
    );
    let (status, output, _) = command(&["diff", &old, &new, "--json"], "");
    let diff: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(
        (
            status,
            json!([
                diff["cells_changed"],
                diff["rows_added"],
                diff["rows_removed"]
            ])
        ),
        (0, json!([1, 1, 1]))
    );
    assert!(diff["changes"].as_array().unwrap().contains(&json!([
        "2",
        "2",
        "qty",
        "changed in value",
        "3",
        "4",
        "2"
    ])));
    let prompt = command(&["prompt", "tidy the emails", &old], "").1;
    assert!(
        prompt.contains("tidy the emails")
            && prompt.contains("99/99/9999")
            && !prompt.contains("x.io")
            && !prompt.contains("04/03/2025")
    );
}
