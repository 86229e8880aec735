//! Chat Completions, as other servers speak it.

use super::{Assembly, RawCall, Reply, append, string};
use crate::tools::Tool;
use crate::{PlannerError, Provider};
use serde_json::{Value, json};

pub fn body(
    provider: &Provider,
    model: &str,
    system: &str,
    tools: &[Tool],
    messages: Vec<Value>,
) -> Value {
    let tool = |tool: &Tool| {
        let mut function = json!({"name": tool.name, "description": tool.description});
        // Gemini refuses a schema with no properties.
        if tool.has_parameters() {
            function["parameters"] = tool.schema();
        }
        json!({"type": "function", "function": function})
    };
    let messages = if provider.small {
        vec![as_one_message(&messages)]
    } else {
        messages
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

/// Past its context, Ollama silently drops the oldest messages, but never the last. So a local
/// server gets the whole conversation as that one.
fn as_one_message(messages: &[Value]) -> Value {
    let mut turns = Vec::new();
    for message in messages {
        let text = string(&message["content"]);
        if message["role"] != "assistant" {
            turns.push(text);
            continue;
        }
        if !text.is_empty() {
            turns.push(format!("You replied: {text}"));
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            let name = string(&call["function"]["name"]);
            let arguments = string(&call["function"]["arguments"]);
            turns.push(format!(
                "You called {name} with {arguments}. Then came this:"
            ));
        }
    }
    json!({"role": "user", "content": turns.join("\n\n")})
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
    /// Each with the index that its pieces come under.
    calls: Vec<(Option<u64>, Value)>,
    reasoning: Vec<Value>,
    tokens: Option<[u64; 2]>,
    finish_reason: String,
}

impl Completion {
    /// OpenRouter streams a block of reasoning in pieces, with its signature last, and takes it back
    /// only whole.
    fn take_reasoning(&mut self, piece: &Value) {
        let Some(members) = piece.as_object() else {
            return;
        };
        let is_continued = |block: &&mut Value| {
            block["type"] == piece["type"]
                && block["index"] == piece["index"]
                && piece["type"] != "reasoning.encrypted"
        };
        let Some(block) = self.reasoning.last_mut().filter(is_continued) else {
            return self.reasoning.push(piece.clone());
        };
        for (name, value) in members {
            if matches!(&**name, "text" | "summary") {
                append(&mut block[name], value);
            } else if block[name].is_null() || block[name] == "" {
                block[name] = value.clone();
            }
        }
    }

    /// Gemini can give every call the same index, so a new id starts a new call.
    fn take_call(&mut self, piece: &Value) {
        let index = piece["index"].as_u64();
        let id = piece["id"].as_str().filter(|id| !id.is_empty());
        let is_same = |(own_index, call): &(Option<u64>, Value)| {
            *own_index == index && id.is_none_or(|id| call["id"] == id)
        };
        let place = self
            .calls
            .iter()
            .rposition(is_same)
            .unwrap_or(self.calls.len());
        if place == self.calls.len() {
            let id = id.map_or_else(|| format!("call_{place}"), str::to_owned);
            let function = json!({"name": "", "arguments": ""});
            self.calls.push((
                index,
                json!({"id": id, "type": "function", "function": function}),
            ));
        }
        let call = &mut self.calls[place].1;
        // Gemini refuses a history without each call's signature, which comes in here.
        if !piece["extra_content"].is_null() {
            call["extra_content"] = piece["extra_content"].clone();
        }
        for field in ["name", "arguments"] {
            append(&mut call["function"][field], &piece["function"][field]);
        }
    }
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
        let pieces = |name: &str| choice["delta"][name].as_array().into_iter().flatten();
        for piece in pieces("reasoning_details") {
            self.take_reasoning(piece);
        }
        for piece in pieces("tool_calls") {
            self.take_call(piece);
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
        let calls: Vec<Value> = self.calls.iter().map(|(_, call)| call.clone()).collect();
        let mut message = json!({"role": "assistant", "content": self.text});
        for (field, items) in [
            ("tool_calls", calls.clone()),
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
            calls: calls.iter().map(call).collect(),
            tokens: self.tokens,
            turn: vec![message],
        })
    }
}
