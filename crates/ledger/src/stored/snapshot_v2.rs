//! A table's snapshot, version 2. It listed subtotals, and knew no other role.

use super::parse;
use crate::LedgerError;
use serde_json::{Value, json};

/// The same snapshot as version 3 writes it. Which rows a subtotal added up was not recorded.
pub fn migrate(bytes: &[u8]) -> Result<Vec<u8>, LedgerError> {
    let mut snapshot: Value = parse(bytes)?;
    let subtotals = snapshot["outline"]["origin"]["subtotals"].as_array();
    let with_role = |row: &Value| {
        json!({
            "row": row,
            "role": "Subtotal",
            "in_doubt": false,
            "about": {"start": 0, "end": 0},
            "terms": [],
            "sums": [],
        })
    };
    let rows: Vec<Value> = subtotals.into_iter().flatten().map(with_role).collect();
    if let Some(outline) = snapshot.get_mut("outline").and_then(Value::as_object_mut) {
        outline.insert("roles".into(), json!({"rows": rows, "disputes": []}));
    }
    Ok(snapshot.to_string().into_bytes())
}
