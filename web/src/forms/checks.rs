//! What is wrong with a filled-in form, in the words of its own labels.

use protocol::{Field, Shape, grouped};
use serde_json::Value;

/// The formats of text that name something, and so cannot be empty.
const NAMING_FORMATS: [&str; 3] = ["column", "other-column", "table"];

fn whole_number(label: &str, min: i64, max: i64) -> String {
    let is_open_ended = max >= i64::from(i32::MAX);
    match min {
        ..0 if is_open_ended => format!("“{label}” needs a whole number."),
        _ if is_open_ended => format!("“{label}” needs a whole number, {min} or more."),
        _ => format!(
            "“{label}” needs a whole number from {min} to {}.",
            grouped(max.unsigned_abs())
        ),
    }
}

fn fault(field: &Field, shape: &Shape, value: &Value) -> Option<String> {
    let label = &field.label;
    match shape {
        Shape::Integer { min, max } => {
            let fits = value
                .as_i64()
                .is_some_and(|number| (*min..=*max).contains(&number));
            (!fits).then(|| whole_number(label, *min, *max))
        }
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
        Shape::Text(_) | Shape::Bool | Shape::Choice(_) => None,
    }
}

pub fn first_fault(fields: &[Field], record: &Value) -> Option<String> {
    fields
        .iter()
        .find_map(|field| fault(field, &field.shape, record.get(&field.name)?))
}
