//! Each provider's protocol: the request's body, and a reply put together from its stream.

mod anthropic;
mod completions;
mod responses;
mod text;

pub use text::reply_of;

use crate::tools::Tool;
use crate::{Disclosed, Key, PlannerError, Provider, Wire, secrets};
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};

const MAX_REPLY_BYTES: usize = 16 << 20;
/// Thinking counts against it, and OpenAI advises 25,000 to start with.
const MAX_OUTPUT_TOKENS: u32 = 32_000;

pub type Headers = Vec<(&'static str, &'static str)>;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<RawCall>,
    /// Sent and received.
    pub tokens: Option<[u64; 2]>,
    /// What the next request must replay.
    pub(crate) turn: Vec<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct RawCall {
    pub id: String,
    pub name: String,
    pub arguments: String,
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn append(target: &mut Value, more: &Value) {
    match (target, more.as_str()) {
        (Value::String(text), Some(more)) => text.push_str(more),
        (target, Some(more)) => *target = more.into(),
        _ => {}
    }
}

/// The next user message, as the answer to each call that is waiting for one.
pub(crate) fn user_turn(wire: Wire, call_ids: &[String], message: &Disclosed) -> Vec<Value> {
    match wire {
        _ if call_ids.is_empty() => {
            vec![serde_json::json!({"role": "user", "content": message.text()})]
        }
        Wire::Anthropic => anthropic::results(call_ids, message.text()),
        Wire::Responses => responses::results(call_ids, message.text()),
        _ => completions::results(call_ids, message.text()),
    }
}

pub fn headers(provider: &Provider) -> Headers {
    if provider.wire == Wire::Anthropic {
        anthropic::HEADERS.to_vec()
    } else {
        Vec::new()
    }
}

pub(crate) fn request(
    provider: &Provider,
    model: &str,
    system: &str,
    tools: &[Tool],
    messages: Vec<Value>,
) -> (&'static str, Headers, String) {
    let (path, body) = match provider.wire {
        Wire::Anthropic => ("/messages", anthropic::body(model, system, tools, messages)),
        Wire::Responses => (
            "/responses",
            responses::body(model, system, tools, messages),
        ),
        Wire::Completions => (
            "/chat/completions",
            completions::body(provider, model, system, tools, messages),
        ),
        Wire::Pasted | Wire::OnDevice => {
            return ("", Vec::new(), text::body(provider.wire, system, &messages));
        }
    };
    (
        path,
        [
            headers(provider),
            vec![("content-type", "application/json")],
        ]
        .concat(),
        body.to_string(),
    )
}

pub fn models_url(provider: &Provider) -> String {
    // Anthropic's list comes in pages, of up to 1,000.
    format!(
        "{}/models{}",
        provider.base,
        if provider.wire == Wire::Anthropic {
            "?limit=1000"
        } else {
            ""
        }
    )
}

pub fn models(body: &[u8]) -> Vec<String> {
    let list: Value = serde_json::from_slice(body).unwrap_or_default();
    list["data"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|model| Some(model["id"].as_str()?.to_owned()))
        .take(2_000)
        .collect()
}

/// What an error reply means. Its message may echo the key.
pub fn refusal(provider: &Provider, status: u16, body: &[u8], key: &Key) -> PlannerError {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    // Gemini wraps its errors in a list.
    let json = json.get(0).unwrap_or(&json);
    error_of(provider, status, json.get("error").unwrap_or(json), key)
}

/// For an error that comes with no message of its own, as a gateway's or a firewall's does.
fn likely_cause(status: u16) -> &'static str {
    match status {
        403 | 407 | 451 => {
            "access is not allowed. Check what the key may use, and whether a firewall or proxy \
             blocks this address."
        }
        404 => "there is no such model or address. Check the model's name.",
        408 | 504 => "it took too long to answer. Try again.",
        413 => "the request is too large. Describe fewer tables, under Privacy settings.",
        500.. => "its server has a fault. Try again in a few minutes.",
        _ => "it gave no reason. Try again, or choose another model.",
    }
}

fn error_of(provider: &Provider, status: u16, error: &Value, key: &Key) -> PlannerError {
    let provider = provider.label.clone();
    let message = string(error.get("message").unwrap_or(error));
    let says = |word: &str| {
        [
            &error["code"],
            &error["type"],
            &error["details"]["error_code"],
        ]
        .iter()
        .any(|value| *value == word)
    };
    let mentions = |words: &[&str]| {
        words
            .iter()
            .any(|words| message.to_lowercase().contains(words))
    };
    match status {
        _ if says("insufficient_quota")
            || says("enforced_spend_limit_reached")
            || says("billing_error")
            || status == 402 =>
        {
            PlannerError::Spend { provider }
        }
        400 if mentions(&["usage limit", "spend limit", "credit balance"]) => {
            PlannerError::Spend { provider }
        }
        401 if message.starts_with("CORS requests are not allowed") => {
            PlannerError::BrowsersBarred { provider }
        }
        401 => PlannerError::Key { provider },
        400 if mentions(&["api key"]) => PlannerError::Key { provider },
        429 | 503 | 529 => PlannerError::Busy { provider },
        _ if says("overloaded_error") => PlannerError::Busy { provider },
        _ if message.trim().is_empty() => PlannerError::Refused {
            provider,
            status,
            message: likely_cause(status).to_owned(),
        },
        _ => PlannerError::Refused {
            provider,
            status,
            message: secrets::mask(&key.remove_from(&message))
                .0
                .chars()
                .take(400)
                .collect(),
        },
    }
}

trait Assembly {
    /// Returns whether the reply is complete.
    fn take(&mut self, event: &Value) -> Result<bool, PlannerError>;
    fn reply(&self) -> Result<Reply, PlannerError>;
    fn text(&self) -> String;
}

/// A reply that is still arriving.
pub struct Stream<'a> {
    provider: &'a Provider,
    key: &'a Key,
    decoder: SseDecoder,
    assembly: Box<dyn Assembly>,
    bytes: usize,
    complete: bool,
}

impl<'a> Stream<'a> {
    pub fn new(provider: &'a Provider, key: &'a Key) -> Self {
        let assembly: Box<dyn Assembly> = match provider.wire {
            Wire::Anthropic => Box::<anthropic::Message>::default(),
            Wire::Responses => Box::<responses::Response>::default(),
            _ => Box::<completions::Completion>::default(),
        };
        let decoder =
            SseDecoder::with_limit(std::num::NonZeroUsize::MIN.saturating_add(MAX_REPLY_BYTES));
        Stream {
            provider,
            key,
            decoder,
            assembly,
            bytes: 0,
            complete: false,
        }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<(), PlannerError> {
        self.bytes += bytes.len();
        if self.bytes > MAX_REPLY_BYTES {
            return Err(PlannerError::Garbled("it is far too long".into()));
        }
        while let Some(event) = self.decoder.next(&mut bytes) {
            let Ok(SseEvent::Message(message)) = event else {
                continue;
            };
            if message.data == "[DONE]" {
                self.complete |= self.provider.wire == Wire::Completions;
                continue;
            }
            let event: Value = serde_json::from_str(&message.data)
                .map_err(|error| PlannerError::Garbled(error.to_string()))?;
            let error = [&event["error"], &event["response"]["error"]]
                .into_iter()
                .find(|error| !error.is_null());
            if let Some(error) = error.or((event["type"] == "error").then_some(&event)) {
                return Err(error_of(
                    self.provider,
                    error["code"].as_u64().unwrap_or(200) as u16,
                    error,
                    self.key,
                ));
            }
            self.complete |= event.is_object() && self.assembly.take(&event)?;
        }
        Ok(())
    }

    /// What the model has said so far, and how many bytes have come.
    pub fn progress(&self) -> (String, usize) {
        (self.assembly.text(), self.bytes)
    }

    pub fn is_complete(&self) -> bool {
        self.complete
    }

    pub fn finish(self, request_bytes: usize) -> Result<Reply, PlannerError> {
        let reply = if self.complete {
            self.assembly.reply()?
        } else {
            return Err(PlannerError::Cut);
        };
        let truncated = self.provider.small
            && reply
                .tokens
                .is_some_and(|[input, _]| was_cut_to_fit(input, request_bytes));
        if truncated {
            Err(PlannerError::Truncated)
        } else {
            Ok(reply)
        }
    }
}

/// A local server cuts a request that does not fit its context, without an error. It then counts
/// too few tokens, or just as many as it has room for.
fn was_cut_to_fit(tokens: u64, request_bytes: usize) -> bool {
    const USUAL_CONTEXTS: [u64; 5] = [2_048, 4_096, 8_192, 16_384, 32_768];
    // No tokeniser averages this many.
    const MOST_BYTES_IN_A_TOKEN: u64 = 7;
    tokens.saturating_mul(MOST_BYTES_IN_A_TOKEN) < request_bytes as u64
        || USUAL_CONTEXTS
            .iter()
            .any(|context| context.abs_diff(tokens) <= 4)
}
