//! Requests and replies as plain text, for the user's own chat and the browser's own model.

use super::{Reply, string};
use crate::Wire;
use serde_json::{Value, json};

const MAX_BYTES: usize = 1 << 20;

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
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    Reply {
        text: text.to_owned(),
        turn: vec![json!({"role": "assistant", "content": text})],
        ..Reply::default()
    }
}

/// The last plan or tool call in a text, whatever prose is around it.
pub fn call_in_text(text: &str) -> Option<Value> {
    let mut found = None;
    let mut rest = text;
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start
            + if value.is_some() {
                values.byte_offset()
            } else {
                1
            }..];
        match value {
            Some(Value::Object(mut plan)) if plan.contains_key("steps") => {
                let only_answer = plan.shift_remove("only_answer") == Some(true.into());
                found = Some(json!({
                    "tool": "propose_plan",
                    "arguments": {
                        "plan": Value::from(plan).to_string(),
                        "only_answer": only_answer,
                    },
                }));
            }
            Some(call) if call["tool"].is_string() => found = Some(call),
            _ => {}
        }
    }
    // A plan that is not valid JSON goes to the check, which says what is wrong with it.
    let broken = || {
        text.get(text.find('{')?..=text.rfind('}')?)
            .filter(|plan| plan.contains("steps"))
    };
    found.or_else(|| {
        Some(
            json!({"tool": "propose_plan", "arguments": {"plan": broken()?, "only_answer": false}}),
        )
    })
}

/// The JSON of the plan in a model's answer.
pub fn plan_in_text(text: &str) -> Option<String> {
    Some(
        call_in_text(text)?["arguments"]["plan"]
            .as_str()?
            .to_owned(),
    )
}
