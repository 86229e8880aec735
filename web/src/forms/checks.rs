//! What is wrong with a filled-in form, in the words of its own labels.

use protocol::{Field, Shape, grouped};
use serde_json::Value;

/// The formats of text that name something, and so cannot be empty.
const NAMING_FORMATS: [&str; 3] = ["column", "other-column", "table"];

fn fault_in_whole_number(label: &str, value: &Value, min: i64, max: i64) -> Option<String> {
    match value.as_i64() {
        None => Some(format!("“{label}” needs a whole number.")),
        Some(number) if number < min => Some(format!("“{label}” must be {min} or more.")),
        Some(number) if number > max => Some(format!(
            "“{label}” can be at most {}.",
            grouped(max.unsigned_abs())
        )),
        Some(_) => None,
    }
}

fn fault(field: &Field, shape: &Shape, value: &Value) -> Option<String> {
    let label = &field.label;
    match shape {
        Shape::Integer { min, max } => fault_in_whole_number(label, value, *min, *max),
        Shape::Text(format)
            if field.required && NAMING_FORMATS.contains(&&**format) && value == "" =>
        {
            Some(format!("Pick something for “{label}”."))
        }
        Shape::List(item) => value
            .as_array()?
            .iter()
            .find_map(|value| fault(field, item, value)),
        Shape::Record(fields) => first_fault(fields, value),
        Shape::Text(_) | Shape::Bool | Shape::OpenBool | Shape::Choice(_) => None,
    }
}

pub fn first_fault(fields: &[Field], record: &Value) -> Option<String> {
    fields
        .iter()
        .find_map(|field| fault(field, &field.shape, record.get(&field.name)?))
}
