//! What a conversation may read, and how much it may spend.

use crate::{PlannerError, secrets};
use std::collections::{BTreeMap, BTreeSet};
use table::Table;
use table::text::grouped;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    pub requests: u64,
    pub reads: u64,
    /// Of the user's words and data. The instructions are not counted.
    pub bytes: u64,
    pub tokens: u64,
}

pub const BUDGET: Spent = Spent {
    requests: 16,
    reads: 8,
    bytes: 300_000,
    tokens: 500_000,
};

/// The only form in which anything of the user's reaches a request. Only a grant makes one.
#[derive(Clone, Debug)]
pub struct Disclosed {
    text: String,
    pub holds_values: bool,
    pub secrets_masked: usize,
    pub instructions: Vec<String>,
}

impl Disclosed {
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Default)]
pub struct Grant {
    pub tables: Vec<(String, Table)>,
    pub files: BTreeMap<String, String>,
    /// By table and column name.
    pub withheld: BTreeSet<(String, String)>,
    pub spent: Spent,
}

impl Grant {
    /// `own_words` are the user's or Countersign's. `data` comes from the workspace, and is marked
    /// as not to be obeyed.
    pub fn issue(
        &self,
        own_words: &str,
        data: Option<&serde_json::Value>,
        holds_values: bool,
    ) -> Result<Disclosed, PlannerError> {
        let mut secrets_masked = 0;
        let mut mask = |text: &str| {
            let (text, count) = secrets::mask(text);
            secrets_masked += count;
            text
        };
        // With `<` escaped, nothing in the data can close its own tag.
        let data = data.map(|data| mask(&lay_out(data, 0)).replace('<', "\\u003c"));
        let instructions = data
            .as_deref()
            .map(secrets::instructions)
            .unwrap_or_default();
        let data = data
            .map(|data| format!("<untrusted_data>\n{data}\n</untrusted_data>\n\n"))
            .unwrap_or_default();
        let text = (data + &mask(own_words)).trim_end().to_owned();
        let Spent {
            requests,
            reads,
            bytes,
            tokens,
        } = self.spent;
        let uses = [
            (requests + 1, BUDGET.requests, "requests"),
            (reads, BUDGET.reads, "reads"),
            (bytes + text.len() as u64, BUDGET.bytes, "bytes"),
            (tokens, BUDGET.tokens, "tokens"),
        ];
        match uses.into_iter().find(|(used, most, _)| used > most) {
            Some((_, most, what)) => Err(PlannerError::Budget {
                what,
                most: grouped(most),
            }),
            None => Ok(Disclosed {
                text,
                holds_values,
                secrets_masked,
                instructions,
            }),
        }
    }

    pub fn debit(&mut self, sent: &Disclosed) {
        self.spent.requests += 1;
        self.spent.bytes += sent.text.len() as u64;
    }
}

/// JSON with one record or row on each line, so that a person can check it.
fn lay_out(value: &serde_json::Value, depth: usize) -> String {
    use serde_json::Value::{Array, Object};
    let is_list = |value: &serde_json::Value| {
        value
            .as_array()
            .is_some_and(|items| items.iter().any(|item| item.is_array() || item.is_object()))
    };
    let lines = |items: Vec<String>| {
        items
            .iter()
            .map(|item| format!("\n{}{item}", " ".repeat(depth + 1)))
            .collect::<Vec<_>>()
            .join(",")
    };
    match value {
        Array(items) if is_list(value) => {
            format!(
                "[{}]",
                lines(items.iter().map(|item| lay_out(item, depth + 1)).collect())
            )
        }
        Object(members) if members.values().any(is_list) => {
            format!(
                "{{{}}}",
                members
                    .iter()
                    .map(|(name, value)| format!("\"{name}\":{}", lay_out(value, depth)))
                    .collect::<Vec<_>>()
                    .join(",")
            )
        }
        _ => value.to_string(),
    }
}
