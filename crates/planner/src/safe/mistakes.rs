//! Telling a model what is wrong with what it wrote, without telling it more.

use super::{Redactor, Words};
use crate::AnswerError;
use steps::{PlanError, StepError};

impl Words {
    /// For a call that has not met the workspace yet, so the error can quote only the model.
    pub fn of_unfit_call(error: &serde_json::Error) -> Words {
        Words(format!("That call does not fit its tool: {error}."))
    }

    pub fn of_unreadable_answer(error: &AnswerError) -> Words {
        Words::from(match error {
            AnswerError::Several(_) => "That was more than one plan. Give one.",
            _ => "That plan is not whole and valid JSON. Give it again.",
        })
    }
}

impl Redactor {
    /// `is_as_written` says that no placeholder in the plan was filled in, so its texts are the
    /// model's own.
    pub fn explain(&mut self, error: &PlanError, is_as_written: bool) -> Words {
        let PlanError::Step { number, cause } = error else {
            // These come from reading the plan, before anything is filled in.
            return Words(error.to_string());
        };
        let cause = match &**cause {
            StepError::MissingColumn {
                name,
                table,
                present,
            } => StepError::MissingColumn {
                name: if is_as_written {
                    name.clone()
                } else {
                    self.cover_name(name)
                },
                table: table.as_ref().map(|table| self.cover_name(table)),
                present: present.iter().map(|name| self.cover_name(name)).collect(),
            },
            StepError::NameTaken(name) => StepError::NameTaken(self.cover_name(name)),
            StepError::Needs(what) => StepError::Needs(what),
            StepError::MissingTable(_) | StepError::Formula(_) | StepError::Pattern(_)
                if is_as_written =>
            {
                (**cause).clone()
            }
            StepError::MissingTable(_) => StepError::Needs("a table that you were told of"),
            StepError::Formula(_) => StepError::Needs("a formula without a mistake"),
            StepError::Pattern(_) => StepError::Needs("a valid regular expression"),
            _ => StepError::Needs("columns of the types that it works on"),
        };
        Words(PlanError::at(number - 1, cause).to_string())
    }
}
