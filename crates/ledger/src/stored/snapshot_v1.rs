//! A table's snapshot, version 1. It had one flag in place of each name's source, and did not tie
//! notes to rows.

use super::parse;
use crate::LedgerError;
use serde_json::Value;
use table::naming::{is_common, words};

/// The same snapshot as version 2 writes it.
pub fn migrate(bytes: &[u8]) -> Result<Vec<u8>, LedgerError> {
    let mut snapshot: Value = parse(bytes)?;
    let columns = snapshot
        .pointer_mut("/outline/columns")
        .and_then(Value::as_array_mut);
    for entry in columns.into_iter().flatten() {
        let source = source_of(&entry[0]);
        if let Some(column) = entry.get_mut(0).and_then(Value::as_object_mut) {
            column.insert("name_source".into(), source.into());
        }
    }
    Ok(snapshot.to_string().into_bytes())
}

/// The flag missed some first records, so its absence is no evidence.
fn source_of(column: &Value) -> &'static str {
    let words = words(column["name"].as_str().unwrap_or_default());
    if column["named_from_cells"] == true {
        "Cells"
    } else if words.iter().all(|word| is_common(word)) {
        "Label"
    } else {
        "FirstRow"
    }
}
