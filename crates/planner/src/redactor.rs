//! Placeholders for names and step arguments that came from cells.

use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;
use table::Table;

/// The fields of a step that hold values and not names.
const VALUE_FIELDS: [&str; 7] = ["example", "value", "find", "with", "pattern", "from", "to"];

static QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|\[[^\]\["']*\]|\.[\w$]+"#).ok()
});
static PLACEHOLDER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(["'.\[]?)(hidden_(?:name|value)_\d+)(["'\]]?)"#).ok());

#[derive(Clone, Default)]
pub struct Redactor {
    /// Each placeholder with what it stands for.
    hidden: Vec<(String, String)>,
}

impl Redactor {
    fn hide(&mut self, kind: &str, real: &str) -> String {
        self.placeholder(real)
            .map(str::to_owned)
            .unwrap_or_else(|| {
                let placeholder = format!("hidden_{kind}_{}", self.hidden.len() + 1);
                self.hidden.push((placeholder.clone(), real.to_owned()));
                placeholder
            })
    }

    fn placeholder(&self, real: &str) -> Option<&str> {
        self.hidden
            .iter()
            .find(|hidden| hidden.1 == real)
            .map(|hidden| &*hidden.0)
    }

    pub fn hides_names(&self) -> bool {
        self.hidden
            .iter()
            .any(|hidden| hidden.0.starts_with("hidden_name"))
    }

    pub fn hide_names_of(&mut self, table: &Table) {
        for column in table
            .columns
            .iter()
            .filter(|column| column.named_from_cells)
        {
            let _ = self.hide("name", &column.name);
        }
    }

    pub fn name(&self, real: &str) -> String {
        self.placeholder(real).unwrap_or(real).to_owned()
    }

    pub fn real<'a>(&'a self, name: &'a str) -> &'a str {
        self.hidden
            .iter()
            .find(|hidden| hidden.0 == name)
            .map_or(name, |hidden| &hidden.1)
    }

    /// The table under the names that the model knows.
    pub fn table(&self, table: &Table) -> Table {
        let mut table = table.clone();
        for column in &mut table.columns {
            column.name = self.name(&column.name);
        }
        table
    }

    /// Hides each value in a step that `is_known` does not say the model has seen already.
    pub fn cover(&mut self, json: &mut Value, field: &str, is_known: &dyn Fn(&str) -> bool) {
        let holds_value = VALUE_FIELDS.contains(&field);
        match json {
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.cover(item, field, is_known)),
            Value::Object(members) => {
                // Outside `map`, these two hold a choice or a new name.
                let is_choice = |name: &str, has_op: bool| has_op && matches!(name, "from" | "to");
                let has_op = members.contains_key("op");
                for (name, value) in members.iter_mut() {
                    self.cover(
                        value,
                        if is_choice(name, has_op) { "" } else { name },
                        is_known,
                    );
                }
            }
            Value::String(code) if matches!(field, "js" | "formula") => {
                *code = self.cover_code(code, is_known)
            }
            Value::String(text) if holds_value && !text.is_empty() && !is_known(text) => {
                *text = self.hide("value", text)
            }
            Value::String(text) if field != "op" => *text = self.name(text),
            Value::Number(number) if holds_value && !is_known(&number.to_string()) => {
                *json = self.hide("value", &number.to_string()).into()
            }
            _ => {}
        }
    }

    fn cover_code(&mut self, code: &str, is_known: &dyn Fn(&str) -> bool) -> String {
        let Some(quoted) = QUOTED.as_ref() else {
            return String::new();
        };
        let cover = |found: &Captures| {
            let (open, inner) = found[0].split_at(1);
            let (inner, close) = inner.split_at(inner.len() - usize::from(open != "."));
            let is_text = !matches!(open, "." | "[")
                && inner.chars().any(char::is_alphanumeric)
                && !is_known(inner);
            format!(
                "{open}{}{close}",
                if is_text {
                    self.hide("value", inner)
                } else {
                    self.name(inner)
                }
            )
        };
        quoted.replace_all(code, cover).into_owned()
    }

    /// Puts the real names and values back into what a model wrote.
    pub fn uncover(&self, json: &mut Value, field: &str) {
        match json {
            Value::Array(items) => items.iter_mut().for_each(|item| self.uncover(item, field)),
            Value::Object(members) => members
                .iter_mut()
                .for_each(|(name, value)| self.uncover(value, name)),
            Value::String(text) => *text = self.uncover_text(text, field),
            _ => {}
        }
    }

    pub fn uncover_text(&self, text: &str, field: &str) -> String {
        let Some(placeholder) = PLACEHOLDER.as_ref() else {
            return text.to_owned();
        };
        let uncover = |found: &Captures| {
            let open = &found[1];
            let real = self.real(&found[2]);
            let close = &found[3];
            match (field, open) {
                ("js", ".") => format!("[{}]{close}", Value::from(real)),
                ("js", _) => format!(
                    "{open}{}{close}",
                    real.replace('\\', "\\\\")
                        .replace('"', "\\\"")
                        .replace('\'', "\\'")
                        .replace('\n', "\\n")
                ),
                ("formula", "[") => format!("[{}{close}", real.replace(']', "]]")),
                ("formula", _) => format!("{open}{}{close}", real.replace('"', "\"\"")),
                _ => format!("{open}{real}{close}"),
            }
        };
        placeholder.replace_all(text, uncover).into_owned()
    }
}
