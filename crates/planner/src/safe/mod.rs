//! What a request can be made of.
//!
//! Outside this module, a text that is not fixed in the program becomes `Content` in just two ways:
//! as a cell, which the request then says that it holds, or through the `Redactor`.

mod code;
mod formula;
mod lexer;
mod mistakes;
mod profile;
mod redactor;

pub use profile::Profile;
pub use redactor::Redactor;

use serde_json::Value;

/// The most private thing in a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    #[default]
    NoValues,
    /// Names that the user released, or values that went with an earlier approval.
    Allowed,
    Values,
}

/// Something from the workspace, as JSON.
#[derive(Clone, Debug, Default)]
pub struct Content {
    json: Value,
    holds: Holds,
}

impl Content {
    fn harmless(json: impl Into<Value>) -> Content {
        Content {
            json: json.into(),
            holds: Holds::NoValues,
        }
    }

    /// A cell, or anything else that may quote one.
    pub fn cell(text: &str) -> Content {
        Content::harmless(text).about_cells()
    }

    /// For an answer that says something of the cells, even if it quotes none.
    pub fn about_cells(mut self) -> Content {
        self.holds = Holds::Values;
        self
    }

    pub fn list(items: impl IntoIterator<Item = Content>) -> Content {
        let items: Vec<Content> = items.into_iter().collect();
        Content {
            holds: items
                .iter()
                .map(|item| item.holds)
                .max()
                .unwrap_or_default(),
            json: items.into_iter().map(|item| item.json).collect(),
        }
    }

    pub fn with(mut self, name: &'static str, member: impl Into<Content>) -> Content {
        let member = member.into();
        self.holds = self.holds.max(member.holds);
        if !self.json.is_object() {
            self.json = Value::Object(Default::default());
        }
        self.json[name] = member.json;
        self
    }

    pub fn json(&self) -> &Value {
        &self.json
    }

    pub fn holds(&self) -> Holds {
        self.holds
    }
}

impl From<&'static str> for Content {
    fn from(text: &'static str) -> Content {
        Content::harmless(text)
    }
}

impl From<usize> for Content {
    fn from(count: usize) -> Content {
        Content::harmless(count)
    }
}

impl From<bool> for Content {
    fn from(truth: bool) -> Content {
        Content::harmless(truth)
    }
}

/// What a request says in sentences.
#[derive(Clone, Debug, Default)]
pub struct Words(String);

impl Words {
    /// What the user typed for the model to read.
    pub fn of_user(typed: &str) -> Words {
        Words(format!("The user says: {}", typed.trim()))
    }

    pub fn step(number: usize) -> Words {
        Words(format!("Step {number}"))
    }

    pub fn then(self, more: impl Into<Words>) -> Words {
        Words(self.0 + &more.into().0)
    }

    pub fn text(&self) -> &str {
        &self.0
    }
}

impl From<&'static str> for Words {
    fn from(text: &'static str) -> Words {
        Words(text.to_owned())
    }
}
