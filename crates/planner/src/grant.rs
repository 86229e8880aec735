//! What a conversation may read, and how much it may spend.

use crate::safe::{Content, Holds, Profile, Words};
use crate::{PlannerError, secrets};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use table::text::grouped;
use table::{ColumnId, TableId};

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
    pub holds: Holds,
    pub secrets_masked: usize,
    pub instructions: Vec<String>,
}

impl Disclosed {
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[derive(Clone)]
pub struct GrantedTable {
    pub id: TableId,
    pub name: String,
    /// Its name is then a file's or a sheet's. A plan may have made any other name out of a cell.
    pub is_imported: bool,
    pub profile: Rc<Profile>,
}

#[derive(Clone, Default)]
pub struct Grant {
    pub tables: Vec<GrantedTable>,
    pub files: BTreeMap<String, String>,
    pub withheld: BTreeSet<(TableId, ColumnId)>,
    pub spent: Spent,
}

impl Grant {
    pub fn table(&self, id: TableId) -> Option<&GrantedTable> {
        self.tables.iter().find(|table| table.id == id)
    }

    /// The content comes from the workspace, and is marked as not to be obeyed.
    pub fn issue(&self, words: &Words, content: &Content) -> Result<Disclosed, PlannerError> {
        let data = Some(content.json()).filter(|json| !json.is_null());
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
        let text = (data + &mask(words.text())).trim_end().to_owned();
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
                holds: content.holds(),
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
