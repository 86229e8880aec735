//! Chat Completions, as other servers speak it.

use super::{Assembly, RawCall, Reply, append, string};
use crate::tools::Tool;
use crate::{PlannerError, Provider};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn body(
    provider: &Provider,
    model: &str,
    system: &str,
    tools: &[Tool],
    messages: Vec<Value>,
) -> Value {
    let tool = |tool: &Tool| {
        json!({
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": tool.schema(),
            },
        })
    };
    let messages = [vec![json!({"role": "system", "content": system})], messages].concat();
    let mut body = json!({
        "model": model,
        "stream": true,
        "stream_options": {"include_usage": true},
        "messages": messages,
        "tools": tools.iter().map(tool).collect::<Vec<_>>(),
    });
    if provider.id == "openrouter" {
        body["provider"] = json!({"data_collection": "deny"});
    }
    if provider.small {
        // A small model can go on without end.
        body["max_tokens"] = 4096.into();
    }
    body
}

pub fn results(call_ids: &[String], text: &str) -> Vec<Value> {
    call_ids
        .iter()
        .map(|id| json!({"role": "tool", "tool_call_id": id, "content": text}))
        .collect()
}

#[derive(Default)]
pub struct Completion {
    text: String,
    calls: BTreeMap<u64, Value>,
    reasoning: Vec<Value>,
    tokens: Option<[u64; 2]>,
    finish_reason: String,
}

impl Assembly for Completion {
    fn take(&mut self, event: &Value) -> Result<bool, PlannerError> {
        let choice = &event["choices"][0];
        let usage = &event["usage"];
        self.tokens = usage["prompt_tokens"]
            .as_u64()
            .zip(usage["completion_tokens"].as_u64())
            .map(Into::into)
            .or(self.tokens);
        self.text.push_str(&string(&choice["delta"]["content"]));
        self.finish_reason
            .push_str(&string(&choice["finish_reason"]));
        self.reasoning.extend(
            choice["delta"]["reasoning_details"]
                .as_array()
                .into_iter()
                .flatten()
                .cloned(),
        );
        for piece in choice["delta"]["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
        {
            let index = piece["index"].as_u64().unwrap_or(self.calls.len() as u64);
            let call = self.calls.entry(index).or_insert_with(|| {
                json!({
                    "id": format!("call_{index}"),
                    "type": "function",
                    "function": {"name": "", "arguments": ""},
                })
            });
            // Gemini refuses a history without each call's signature, which comes in
            // `extra_content`.
            for field in ["id", "extra_content"]
                .into_iter()
                .filter(|field| !piece[field].is_null() && piece[field] != "")
            {
                call[field] = piece[field].clone();
            }
            for field in ["name", "arguments"] {
                append(&mut call["function"][field], &piece["function"][field]);
            }
        }
        Ok(false)
    }

    fn text(&self) -> String {
        self.text.clone()
    }

    fn reply(&self) -> Result<Reply, PlannerError> {
        if let Some(reason) = ["length", "content_filter", "error"]
            .into_iter()
            .find(|reason| self.finish_reason.contains(reason))
        {
            return Err(PlannerError::Stopped(if reason == "length" {
                "it ran out of room".into()
            } else {
                reason.replace('_', " ")
            }));
        }
        let mut message = json!({"role": "assistant", "content": self.text});
        for (field, items) in [
            ("tool_calls", self.calls.values().cloned().collect()),
            ("reasoning_details", self.reasoning.clone()),
        ] {
            if !items.is_empty() {
                message[field] = items.into();
            }
        }
        let call = |call: &Value| RawCall {
            id: string(&call["id"]),
            name: string(&call["function"]["name"]),
            arguments: string(&call["function"]["arguments"]),
        };
        Ok(Reply {
            text: self.text(),
            calls: self.calls.values().map(call).collect(),
            tokens: self.tokens,
            turn: vec![message],
        })
    }
}
