//! OpenAI Responses, with nothing stored: each request carries the history.

use super::{Assembly, MAX_OUTPUT_TOKENS, RawCall, Reply, string};
use crate::PlannerError;
use crate::tools::Tool;
use serde_json::{Value, json};

pub fn body(model: &str, system: &str, tools: &[Tool], input: Vec<Value>) -> Value {
    let tool = |tool: &Tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.schema(),
            "strict": true,
        })
    };
    json!({
        "model": model,
        "max_output_tokens": MAX_OUTPUT_TOKENS,
        "stream": true,
        "store": false,
        "instructions": system,
        "input": input,
        "tools": tools.iter().map(tool).collect::<Vec<_>>(), "parallel_tool_calls": false,
    })
}

pub fn results(call_ids: &[String], text: &str) -> Vec<Value> {
    call_ids
        .iter()
        .map(|id| json!({"type": "function_call_output", "call_id": id, "output": text}))
        .collect()
}

#[derive(Default)]
pub struct Response {
    items: Vec<Value>,
    text: String,
    ended: Value,
}

impl Assembly for Response {
    fn take(&mut self, event: &Value) -> Result<bool, PlannerError> {
        match event["type"]
            .as_str()
            .and_then(|kind| kind.strip_prefix("response."))
        {
            Some("output_text.delta" | "refusal.delta") => {
                self.text.push_str(&string(&event["delta"]))
            }
            // The copy that comes with `added` may lack its encrypted reasoning.
            Some("output_item.done") => self.items.push(event["item"].clone()),
            Some("completed" | "incomplete" | "failed") => self.ended = event["response"].clone(),
            _ => {}
        }
        Ok(!self.ended.is_null())
    }

    fn text(&self) -> String {
        self.text.clone()
    }

    fn reply(&self) -> Result<Reply, PlannerError> {
        if self.ended["status"] != "completed" {
            return Err(PlannerError::Stopped(
                self.ended["incomplete_details"]["reason"]
                    .as_str()
                    .unwrap_or("it failed")
                    .replace('_', " "),
            ));
        }
        let calls = self
            .items
            .iter()
            .filter(|item| item["type"] == "function_call");
        let calls = calls.map(|call| RawCall {
            id: string(&call["call_id"]),
            name: string(&call["name"]),
            arguments: string(&call["arguments"]),
        });
        let usage = &self.ended["usage"];
        let tokens = usage["input_tokens"]
            .as_u64()
            .zip(usage["output_tokens"].as_u64())
            .map(Into::into);
        Ok(Reply {
            text: self.text(),
            calls: calls.collect(),
            tokens,
            turn: self.items.clone(),
        })
    }
}
