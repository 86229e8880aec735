//! Placeholders for whatever is not known to be harmless.

use super::Content;
use regex::{Captures, Regex};
use std::collections::BTreeSet;
use std::sync::LazyLock;
use steps::{Literal, Step, Text};
use table::naming::{KnownNames, has_words, is_common, words};
use table::{Column, NameSource, Table};

static PLACEHOLDER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"hidden_(?:name|value)_[0-9]+").ok());

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Name,
    Text,
    /// A number in JSON, which has a decimal point whatever its column has.
    Number,
    /// A piece of a formula or a script, which goes back exactly as it was written.
    Source,
}

#[derive(Clone)]
pub(super) struct Hidden {
    placeholder: String,
    pub real: String,
    pub kind: Kind,
}

#[derive(Clone, Default)]
pub struct Redactor {
    known: KnownNames,
    released: BTreeSet<String>,
    /// The words of each thing that the user has typed to the model.
    said: Vec<Vec<String>>,
    hidden: Vec<Hidden>,
    /// The names that have come up and are not labels, whether hidden or released.
    doubtful: Vec<String>,
}

impl Redactor {
    pub fn releasing(released: BTreeSet<String>) -> Redactor {
        Redactor {
            released,
            ..Redactor::default()
        }
    }

    pub fn learn_columns(&mut self, table: &Table) {
        for column in &table.columns {
            self.known.add(&column.name, column.name_source);
        }
    }

    /// For a name that was never a cell: a file's, a sheet's, or one that the user chose to show.
    pub fn learn_label(&mut self, name: &str) {
        self.known.add(name, NameSource::Label);
    }

    pub fn hear_user(&mut self, typed: &str) {
        self.said.push(words(typed));
    }

    /// The user's words, with each hidden name in them under the placeholder that the model knows.
    /// A name made of everyday words is left, since they may not be meant as that name.
    pub fn cover_typed(&self, typed: &str) -> String {
        let is_distinctive = |name: &&Hidden| {
            name.kind == Kind::Name
                && name.real.starts_with(char::is_uppercase)
                && !words(&name.real).iter().all(|word| is_common(word))
        };
        let mut names: Vec<&Hidden> = self.hidden.iter().filter(is_distinctive).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.real.len()));
        let mut covered = String::new();
        let mut rest = typed;
        while let Some(next) = rest.chars().next() {
            let stands_here = |name: &&&Hidden| {
                rest.split_at_checked(name.real.len())
                    .is_some_and(|(own, after)| {
                        own.eq_ignore_ascii_case(&name.real)
                            && !after.starts_with(char::is_alphanumeric)
                    })
            };
            let starts_word = !covered.ends_with(char::is_alphanumeric);
            let found = names.iter().filter(|_| starts_word).find(stands_here);
            let (text, length) = match found {
                Some(name) => (&*name.placeholder, name.real.len()),
                None => (&rest[..next.len_utf8()], next.len_utf8()),
            };
            covered.push_str(text);
            rest = &rest[length..];
        }
        covered
    }

    pub fn doubtful_names(&self) -> &[String] {
        &self.doubtful
    }

    pub fn is_released(&self, name: &str) -> bool {
        self.released.contains(name)
    }

    pub fn has_shown_released_name(&self) -> bool {
        self.doubtful.iter().any(|name| self.is_released(name))
    }

    fn hide(&mut self, kind: Kind, real: &str) -> String {
        let earlier = self
            .hidden
            .iter()
            .find(|own| own.kind == kind && own.real == real);
        if let Some(earlier) = earlier {
            return earlier.placeholder.clone();
        }
        let noun = if kind == Kind::Name { "name" } else { "value" };
        let placeholder = format!("hidden_{noun}_{}", self.hidden.len() + 1);
        self.hidden.push(Hidden {
            placeholder: placeholder.clone(),
            real: real.to_owned(),
            kind,
        });
        placeholder
    }

    fn cover_doubtful(&mut self, name: &str) -> String {
        if !self.doubtful.iter().any(|own| own == name) {
            self.doubtful.push(name.to_owned());
        }
        if self.is_released(name) {
            name.to_owned()
        } else {
            self.hide(Kind::Name, name)
        }
    }

    fn is_doubtful(&self, name: &str) -> bool {
        self.doubtful.iter().any(|own| own == name) || self.known.judge(name) != NameSource::Label
    }

    pub(super) fn cover_name(&mut self, name: &str) -> String {
        if !name.is_empty() && self.is_doubtful(name) {
            self.cover_doubtful(name)
        } else {
            name.to_owned()
        }
    }

    pub(super) fn cover_value(&mut self, kind: Kind, text: &str) -> String {
        let is_plain = text
            .chars()
            .all(|c| c.is_ascii_punctuation() || c.is_whitespace());
        let own = words(text);
        if is_plain || self.said.iter().any(|said| has_words(said, &own)) {
            text.to_owned()
        } else {
            self.hide(kind, text)
        }
    }

    /// For a word or a string in a script, which may be a column's name or a value.
    pub(super) fn cover_name_or_value(&mut self, kind: Kind, text: &str) -> String {
        if self.known.has(text) {
            self.cover_name(text)
        } else {
            self.cover_value(kind, text)
        }
    }

    pub fn name(&mut self, name: &str) -> Content {
        Content::harmless(self.cover_name(name))
    }

    pub fn column(&mut self, column: &Column) -> Content {
        Content::harmless(match column.name_source {
            NameSource::Label => column.name.clone(),
            NameSource::Given | NameSource::FirstRow | NameSource::Heading | NameSource::Cells => {
                self.cover_doubtful(&column.name)
            }
        })
    }

    pub fn steps(&mut self, steps: &[Step]) -> Content {
        let mut steps = steps.to_vec();
        for step in &mut steps {
            step.visit_texts(&mut |text| match text {
                Text::Name(name) => *name = self.cover_name(name),
                Text::Value(value) => *value = self.cover_value(Kind::Text, value),
                Text::Literal(literal) => self.cover_literal(literal),
                Text::Formula(formula) => *formula = self.cover_formula(formula),
                Text::Code(code) => *code = self.cover_code(code),
            });
        }
        Content::harmless(Vec::from_iter(steps.iter().map(Step::to_json)))
    }

    fn cover_literal(&mut self, literal: &mut Literal) {
        let kind = match literal {
            Literal::Text(_) => Kind::Text,
            Literal::Number(_) => Kind::Number,
            Literal::Bool(_) => return,
        };
        let covered = self.cover_value(kind, &literal.text());
        if covered != literal.text() {
            *literal = Literal::Text(covered);
        }
    }

    pub(super) fn find(&self, placeholder: &str) -> Option<&Hidden> {
        self.hidden
            .iter()
            .find(|own| own.placeholder == placeholder)
    }

    /// Puts `spell` of what it stands for in place of each placeholder.
    pub(super) fn fill_in(&self, text: &str, spell: impl Fn(&Hidden) -> String) -> String {
        let real = |found: &Captures| self.find(&found[0]).map_or(found[0].to_owned(), &spell);
        match &*PLACEHOLDER {
            Some(placeholder) => placeholder.replace_all(text, real).into_owned(),
            None => text.to_owned(),
        }
    }

    /// Whether a text has a placeholder that stands for nothing, as one from an earlier conversation.
    pub fn has_stray_placeholder(&self, text: &str) -> bool {
        let mut found = PLACEHOLDER
            .iter()
            .flat_map(|pattern| pattern.find_iter(text));
        found.any(|own| self.find(own.as_str()).is_none() && !self.known.has(own.as_str()))
    }

    pub fn uncover(&self, text: &str) -> String {
        self.fill_in(text, |hidden| hidden.real.clone())
    }

    /// Puts the real names and values back into what a model wrote.
    pub fn uncover_step(&self, step: &mut Step) {
        step.visit_texts(&mut |text| match text {
            Text::Name(text) | Text::Value(text) => *text = self.uncover(text),
            Text::Literal(literal) => self.uncover_literal(literal),
            Text::Formula(formula) => *formula = self.uncover_formula(formula),
            Text::Code(code) => *code = self.uncover_code(code),
        });
    }

    fn uncover_literal(&self, literal: &mut Literal) {
        let Literal::Text(text) = literal else {
            return;
        };
        let number = self
            .find(text)
            .filter(|own| matches!(own.kind, Kind::Number | Kind::Source));
        *literal = match number.and_then(|number| number.real.parse().ok()) {
            Some(number) => Literal::Number(number),
            None => Literal::Text(self.uncover(text)),
        };
    }
}
