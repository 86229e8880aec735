//! What a model's reply asks for.

use super::Conversation;
use crate::reads::Read;
use crate::safe::{Content, Holds, Words};
use crate::tools::Call;
use crate::wire::{self, Reply};
use crate::{AnswerError, PlannerError, answer};
use serde_json::{Value, json};
use steps::{Fixed, Plan, PlanError, StepContext};
use table::{Table, TableId};

#[derive(Clone, Debug, PartialEq)]
pub struct ScriptProposal {
    pub name: String,
    pub inputs: Vec<String>,
    pub output: String,
    pub source: String,
}

pub enum Action {
    Plan {
        plan: Box<Plan>,
        only_answer: bool,
    },
    Script(ScriptProposal),
    /// The model asked a question, or only talked.
    Said(String),
    /// Another request is ready. This says why, in the user's words.
    Continue(String),
}

type Heard = Result<Action, PlannerError>;

const MISTAKEN_PLAN: &str = "The AI's plan has a mistake";

impl Conversation {
    /// Takes the reply to `request`. `load` gives the cells of a granted table, if the reply asks to
    /// see some.
    pub async fn hear(
        &mut self,
        reply: Reply,
        load: impl AsyncFnOnce(TableId) -> Option<Table>,
    ) -> Heard {
        self.record(&reply)?;
        let call = match &reply.calls[..] {
            [] => match answer::call_in(&reply.text) {
                Ok(call) => call,
                Err(AnswerError::NoPlan) => {
                    return Ok(Action::Said(self.redactor.uncover(&reply.text)));
                }
                Err(error) => {
                    return self.correct(Words::of_unreadable_answer(&error), MISTAKEN_PLAN);
                }
            },
            [call] => {
                let arguments = if call.arguments.is_empty() {
                    "{}"
                } else {
                    &call.arguments
                };
                let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
                json!({"tool": call.name, "arguments": arguments})
            }
            _ => {
                let words = "None of those calls was run. Make one call at a time.";
                return self.correct(words.into(), "The AI asked for several things at once");
            }
        };
        match serde_json::from_value(call) {
            Ok(Call::ProposePlan { plan, only_answer }) => self.take_plan(&plan, only_answer).await,
            Ok(Call::AskUser { question }) => Ok(Action::Said(self.redactor.uncover(&question))),
            Ok(Call::ProposeScript {
                name,
                inputs,
                output,
                source,
            }) => self.take_script(ScriptProposal {
                name,
                inputs,
                output,
                source,
            }),
            Ok(call) => self.take_read(call, load).await,
            Err(error) => self.correct(
                Words::of_unfit_call(&error),
                "The AI made a call that is not valid",
            ),
        }
    }

    /// What one of several calls in an answer would do.
    pub fn in_words(&self, call: &Value) -> Vec<String> {
        let describe = |mut step: steps::Step| {
            self.redactor.uncover_step(&mut step);
            step.to_string()
        };
        match answer::plan_of(call).map(Plan::parse) {
            Some(Ok(plan)) => plan.steps.into_iter().map(describe).collect(),
            Some(Err(error)) => vec![error.to_string()],
            None => vec![format!("Let the AI go on with {}", call["tool"])],
        }
    }

    fn record(&mut self, reply: &Reply) -> Result<(), PlannerError> {
        let sent = self.next.take().ok_or(PlannerError::Cut)?;
        self.grant.debit(&sent);
        self.history
            .extend(wire::user_turn(self.provider.wire, &self.call_ids, &sent));
        self.history.extend_from_slice(&reply.turn);
        self.history_holds_values |= sent.holds == Holds::Values;
        self.call_ids = reply.calls.iter().map(|call| call.id.clone()).collect();
        self.reading = None;
        if reply.tokens.is_none() && self.provider.is_http() {
            return Err(PlannerError::NoUsage);
        }
        for count in reply.tokens.into_iter().flatten() {
            self.grant.spent.tokens = self.grant.spent.tokens.saturating_add(count);
        }
        Ok(())
    }

    fn correct(&mut self, words: Words, reason: &str) -> Heard {
        self.prepare(words, Content::default())?;
        Ok(Action::Continue(format!("{reason}, and will be told so")))
    }

    async fn take_read(
        &mut self,
        call: Call,
        load: impl AsyncFnOnce(TableId) -> Option<Table>,
    ) -> Heard {
        if self.reads.contains(&call) {
            return Err(PlannerError::Repeated);
        }
        self.grant.spent.reads += 1;
        self.reads.push(call.clone());
        let name = call.table().map(|name| self.redactor.uncover(name));
        let granted = self
            .grant
            .tables
            .iter()
            .find(|table| Some(&table.name) == name.as_ref());
        let table = match granted {
            Some(granted) => load(granted.id).await.map(|table| (granted.id, table)),
            None => None,
        };
        self.answer_read(Read { call, table })?;
        let reason = if self.reading.is_some() {
            "The AI asks to see this before it plans"
        } else {
            "The AI asked for something that it may not see"
        };
        Ok(Action::Continue(reason.into()))
    }

    fn take_script(&mut self, written: ScriptProposal) -> Heard {
        let script = ScriptProposal {
            name: self.redactor.uncover(&written.name),
            inputs: written
                .inputs
                .iter()
                .map(|input| self.redactor.uncover(input))
                .collect(),
            output: written.output,
            source: self.redactor.uncover_code(&written.source),
        };
        let is_granted = |input: &String| {
            self.grant.files.contains_key(input)
                || self.grant.tables.iter().any(|table| table.name == *input)
        };
        if script.inputs.iter().all(is_granted) {
            return Ok(Action::Script(script));
        }
        let words = "An input is not among the granted tables and files.";
        self.correct(
            words.into(),
            "The AI's script named something that it was not given",
        )
    }

    async fn take_plan(&mut self, text: &str, only_answer: bool) -> Heard {
        let written = match answer::plan_in(text).map(|json| Plan::parse(&json)) {
            Ok(Ok(plan)) => plan,
            Ok(Err(error)) => return self.correct_plan(&error, true),
            Err(error) => return self.correct(Words::of_unreadable_answer(&error), MISTAKEN_PLAN),
        };
        if self
            .redactor
            .has_stray_placeholder(&json!(written.steps).to_string())
        {
            let words = "The plan has a hidden name or value that you were not given in this \
                 task. Reply with a whole corrected plan.";
            return self.correct(words.into(), MISTAKEN_PLAN);
        }
        let mut plan = written.clone();
        for step in &mut plan.steps {
            self.redactor.uncover_step(step);
        }
        for assumption in &mut plan.assumptions {
            *assumption = self.redactor.uncover(assumption);
        }
        if let Err(error) = self.tables_without_rows().check(&plan.steps).await {
            return self.correct_plan(&error, plan.steps == written.steps);
        }
        self.last_plan = plan.steps.clone();
        Ok(Action::Plan {
            plan: Box::new(plan),
            only_answer,
        })
    }

    fn correct_plan(&mut self, error: &PlanError, is_as_written: bool) -> Heard {
        let words = Words::from("The plan failed its check. ")
            .then(self.redactor.explain(error, is_as_written))
            .then(" Reply with a whole corrected plan.");
        self.correct(words, MISTAKEN_PLAN)
    }

    fn tables_without_rows(&self) -> StepContext {
        let named =
            |table: &crate::GrantedTable| (table.name.clone(), table.profile.outline().clone());
        let (name, table) = self.grant.table(self.start).map(named).unwrap_or_default();
        let others = self
            .grant
            .tables
            .iter()
            .filter(|table| table.id != self.start);
        let fixed = Fixed {
            today: self.today.clone(),
            seed: 0,
        };
        StepContext::new(name, table, others.map(named).collect(), fixed)
    }
}
