//! What a step asks where a guess could change a figure, and what each answer does to the plan.

use crate::{Step, StepError};

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    /// The other table that it is about, if it is about one.
    pub table: Option<String>,
    pub answers: Vec<Answer>,
}

impl std::fmt::Display for Question {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(table) = &self.table {
            write!(out, "In {}: ", table::text::quoted(table))?;
        }
        out.write_str(&self.text)
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub label: String,
    pub fix: Fix,
}

#[derive(Clone, Debug)]
pub enum Fix {
    /// A step that goes before the one that asked.
    Before(Step),
    /// A setting of the step that asked, by its name in a recipe.
    Set(&'static str, bool),
}

impl Answer {
    pub(crate) fn new(label: impl Into<String>, fix: Fix) -> Answer {
        Answer {
            label: label.into(),
            fix,
        }
    }
}

impl StepError {
    pub(crate) fn asking(text: String, answers: impl Into<Vec<Answer>>) -> StepError {
        StepError::Question(Box::new(Question {
            text,
            table: None,
            answers: answers.into(),
        }))
    }
}

impl Step {
    /// The same step with one setting changed.
    pub fn with_setting(&self, name: &str, value: bool) -> Step {
        let mut json = self.to_json();
        json[name] = value.into();
        Step::from_json(json, 0).unwrap_or_else(|_| self.clone())
    }
}
