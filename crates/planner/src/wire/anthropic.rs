//! Anthropic Messages. Sampling settings, forced tools and `thinking` are left out: current models
//! refuse them.

use super::{Assembly, MAX_OUTPUT_TOKENS, RawCall, Reply, append, string};
use crate::PlannerError;
use crate::tools::Tool;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const HEADERS: [(&str, &str); 2] = [
    ("anthropic-version", "2026-10-21"),
    ("anthropic-dangerous-direct-browser-access", "true"),
];

pub fn body(model: &str, system: &str, tools: &[Tool], messages: Vec<Value>) -> Value {
    let tools: Vec<_> = tools
        .iter()
        .map(|tool| {
            json!({
                "name": tool.name,
                "description": tool.description,
                "input_schema": tool.schema(),
                "strict": true,
            })
        })
        .collect();
    json!({
        "model": model,
        "max_tokens": MAX_OUTPUT_TOKENS,
        "stream": true,
        "system": system,
        "messages": messages,
        "tools": tools, "tool_choice": {"type": "auto", "disable_parallel_tool_use": true},
    })
}

pub fn results(call_ids: &[String], text: &str) -> Vec<Value> {
    let blocks: Vec<_> = call_ids
        .iter()
        .map(|id| json!({"type": "tool_result", "tool_use_id": id, "content": text}))
        .collect();
    vec![json!({"role": "user", "content": blocks})]
}

#[derive(Default)]
pub struct Message {
    /// Each block, with the JSON of its input so far.
    blocks: BTreeMap<u64, (Value, String)>,
    usage: serde_json::Map<String, Value>,
    stop_reason: String,
}

impl Assembly for Message {
    fn take(&mut self, event: &Value) -> Result<bool, PlannerError> {
        let index = event["index"].as_u64().unwrap_or(0);
        let delta = &event["delta"];
        let usage = event["usage"]
            .as_object()
            .or(event["message"]["usage"].as_object());
        self.usage.extend(
            usage
                .into_iter()
                .flatten()
                .filter(|(_, count)| count.is_u64())
                .map(|(name, count)| (name.clone(), count.clone())),
        );
        match (event["type"].as_str(), self.blocks.get_mut(&index)) {
            (Some("content_block_start"), _) if event["content_block"].is_object() => {
                _ = self
                    .blocks
                    .insert(index, (event["content_block"].clone(), String::new()))
            }
            (Some("content_block_delta"), Some((block, input))) => {
                input.push_str(delta["partial_json"].as_str().unwrap_or_default());
                for field in ["text", "thinking", "signature"]
                    .into_iter()
                    .filter(|field| delta[field].is_string())
                {
                    append(&mut block[field], &delta[field]);
                }
            }
            (Some("message_delta"), _) => self.stop_reason = string(&delta["stop_reason"]),
            _ => {}
        }
        Ok(event["type"] == "message_stop")
    }

    fn text(&self) -> String {
        self.blocks
            .values()
            .filter_map(|(block, _)| block["text"].as_str())
            .collect()
    }

    fn reply(&self) -> Result<Reply, PlannerError> {
        if !matches!(
            &*self.stop_reason,
            "end_turn" | "tool_use" | "stop_sequence"
        ) {
            return Err(PlannerError::Stopped(self.stop_reason.replace('_', " ")));
        }
        let mut content = Vec::new();
        let mut calls = Vec::new();
        // Thinking blocks must go back as they came, even empty ones. Empty text blocks must not.
        for (block, input) in self
            .blocks
            .values()
            .filter(|(block, _)| block["text"] != "")
        {
            let mut block = block.clone();
            if block["type"] == "tool_use" {
                block["input"] = serde_json::from_str(input).unwrap_or(json!({}));
                calls.push(RawCall {
                    id: string(&block["id"]),
                    name: string(&block["name"]),
                    arguments: input.clone(),
                });
            }
            content.push(block);
        }
        if content.is_empty() {
            return Err(PlannerError::Stopped("it said nothing".into()));
        }
        let count = |name: &str| self.usage.get(name).and_then(Value::as_u64);
        let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"]
            .into_iter()
            .filter_map(count)
            .fold(0, u64::saturating_add);
        let tokens = count("input_tokens")
            .zip(count("output_tokens"))
            .map(|(input, output)| [input.saturating_add(cached), output]);
        Ok(Reply {
            text: self.text(),
            calls,
            tokens,
            turn: vec![json!({"role": "assistant", "content": content})],
        })
    }
}
