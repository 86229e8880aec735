//! Steps on a small table, with what must come of them.

use super::*;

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
