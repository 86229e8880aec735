//! Requests and replies as plain text, for the user's own chat and the browser's own model.

use super::{Reply, string};
use crate::Wire;
use serde_json::{Value, json};

pub fn body(wire: Wire, system: &str, messages: &[Value]) -> String {
    let texts = messages.iter().map(|message| string(&message["content"]));
    match (wire, messages) {
        // A chat remembers what it was told.
        (Wire::Pasted, [_, .., last]) => string(&last["content"]),
        _ => format!(
            "{system}\n## Task\n\n{}\n",
            texts.collect::<Vec<_>>().join("\n\n")
        ),
    }
}

pub fn reply_of(text: &str) -> Reply {
    Reply {
        text: text.to_owned(),
        turn: vec![json!({"role": "assistant", "content": text})],
        ..Reply::default()
    }
}
