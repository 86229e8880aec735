//! One task, from the first request to a plan and its refinements.

use crate::grant::{Disclosed, Grant, Spent};
use crate::prompt::{self, Style};
use crate::redactor::Redactor;
use crate::tools::{self, Call};
use crate::wire::{self, Reply};
use crate::{PlannerError, Provider, Wire, profile};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use steps::{Fixed, Plan, Step, StepContext};
use table::Table;

/// What the user lets a conversation know about.
#[derive(Clone, Default)]
pub struct Material {
    /// The table to work on comes first.
    pub tables: Vec<(String, Table)>,
    pub files: BTreeMap<String, String>,
    /// Names that came from cells go as they are.
    pub reveal_names: bool,
    pub today: String,
}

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

/// Exactly what would leave.
#[derive(Clone, Debug)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
    /// The part that is new in this request.
    pub message: Disclosed,
    pub answers_read: bool,
    /// The columns whose values it holds, each with whether it is withheld.
    pub columns: Vec<(String, bool)>,
    /// For the browser's own model: a JSON Schema for the reply.
    pub constraint: Option<String>,
}

#[derive(Clone)]
pub struct Conversation {
    pub provider: Provider,
    pub model: String,
    grant: Grant,
    redactor: Redactor,
    reveal_names: bool,
    today: String,
    /// In the provider's own form, replayed unchanged.
    history: Vec<Value>,
    /// All that the model has been told or has said.
    known: String,
    next: Option<Disclosed>,
    /// The calls that the next message answers.
    call_ids: Vec<String>,
    reading: Option<Call>,
    reads: Vec<Call>,
    last_plan: Option<Value>,
}

/// The whole request for a model that gets one turn, as the command prints it.
pub fn standalone_prompt(material: Material, task: &str) -> Result<String, PlannerError> {
    let instructions = prompt::instructions(Style::OneShot, false, &material.today);
    let provider = Provider::all()
        .into_iter()
        .next()
        .ok_or(PlannerError::Cut)?;
    let mut conversation = Conversation::new(provider, String::new(), material);
    conversation.say(task, &[], &[])?;
    Ok(format!(
        "{instructions}\n## Task\n\n{}\n",
        conversation.next.as_ref().map_or("", Disclosed::text)
    ))
}

impl Conversation {
    pub fn new(
        provider: Provider,
        model: String,
        Material {
            tables,
            files,
            reveal_names,
            today,
        }: Material,
    ) -> Self {
        let mut redactor = Redactor::default();
        for (_, table) in tables.iter().filter(|_| !reveal_names) {
            redactor.hide_names_of(table);
        }
        let grant = Grant {
            tables,
            files,
            ..Grant::default()
        };
        Conversation {
            provider,
            model,
            grant,
            redactor,
            reveal_names,
            today,
            history: Vec::new(),
            known: String::new(),
            next: None,
            call_ids: Vec::new(),
            reading: None,
            reads: Vec::new(),
            last_plan: None,
        }
    }

    pub fn spent(&self) -> Spent {
        self.grant.spent
    }

    pub fn has_begun(&self) -> bool {
        self.grant.spent.requests > 0
    }

    pub fn hides_names(&self) -> bool {
        self.redactor.hides_names()
    }

    /// Prepares the user's words, with the plan on screen. `stages` are that plan's tables, whose
    /// names it may use.
    pub fn say(
        &mut self,
        words: &str,
        plan: &[Step],
        stages: &[&Table],
    ) -> Result<(), PlannerError> {
        for table in stages.iter().filter(|_| !self.reveal_names) {
            self.redactor.hide_names_of(table);
        }
        let mut data = serde_json::Map::new();
        if !self.has_begun() {
            let tables = self.grant.tables.iter().map(|(name, table)| {
                profile::table(name, table, &self.redactor, self.provider.small)
            });
            data.insert("tables".into(), tables.collect());
            if !self.grant.files.is_empty() {
                data.insert(
                    "files".into(),
                    self.grant.files.keys().map(String::as_str).collect(),
                );
            }
        }
        let mut steps = json!(plan);
        let is_new = !plan.is_empty() && self.last_plan.as_ref() != Some(&steps);
        if is_new {
            let is_name = |text: &str| {
                stages
                    .iter()
                    .flat_map(|table| &table.columns)
                    .any(|column| column.name == text && !column.named_from_cells)
            };
            self.redactor.cover(&mut steps, "", &|text| {
                is_name(text) || self.known.contains(&format!("\"{text}\"")) || words.contains(text)
            });
            data.insert("steps_on_screen".into(), steps);
        }
        let lead = if plan.is_empty() {
            ""
        } else {
            "\nThe plan on screen has not been applied. Reply with a whole plan that replaces it."
        };
        let data = Some(Value::from(data)).filter(|data| *data != json!({}));
        self.reading = None;
        self.next = Some(self.grant.issue(
            &format!("The user says: {}{lead}", words.trim()),
            data.as_ref(),
            false,
        )?);
        Ok(())
    }

    /// Prepares a request to repair a plan whose preview failed. The error may quote cells, so it
    /// goes only if given.
    pub fn report_failure(
        &mut self,
        summary: &str,
        error: Option<&str>,
    ) -> Result<(), PlannerError> {
        let words = format!("{summary} Reply with a whole corrected version.");
        self.reading = None;
        self.next = Some(self.grant.issue(
            &words,
            error.map(|error| json!({"error": error})).as_ref(),
            error.is_some(),
        )?);
        Ok(())
    }

    pub fn withhold(&mut self, index: usize, withheld: bool) -> Result<(), PlannerError> {
        let column = self.reading.as_ref().and_then(|call| {
            call.read(&self.grant, &self.redactor)
                .ok()?
                .columns
                .into_iter()
                .nth(index)
        });
        match column {
            Some(column) if withheld => _ = self.grant.withheld.insert(column),
            Some(column) => _ = self.grant.withheld.remove(&column),
            None => {}
        }
        self.answer_read()
    }

    pub fn refuse(&mut self) -> Result<(), PlannerError> {
        self.tell("The user chose not to show that. Carry on without it, and say what you assume.")
    }

    fn tell(&mut self, words: &str) -> Result<(), PlannerError> {
        self.reading = None;
        self.next = Some(self.grant.issue(words, None, false)?);
        Ok(())
    }

    fn answer_read(&mut self) -> Result<(), PlannerError> {
        match self
            .reading
            .as_ref()
            .map(|call| call.read(&self.grant, &self.redactor))
        {
            Some(Ok(answer)) => {
                self.next = Some(
                    self.grant
                        .issue("", Some(&answer.data), answer.holds_values)?,
                )
            }
            Some(Err(refusal)) => self.tell(refusal)?,
            None => {}
        }
        Ok(())
    }

    pub fn request(&self) -> Option<Request> {
        let message = self.next.clone()?;
        let wire = self.provider.wire;
        let small = self.provider.small;
        let style = match wire {
            Wire::Pasted => Style::ToolsInText,
            Wire::OnDevice => Style::OneShot,
            _ => Style::Tools,
        };
        let messages = [
            self.history.clone(),
            wire::user_turn(wire, &self.call_ids, &message),
        ]
        .concat();
        let (path, headers, body) = wire::request(
            &self.provider,
            &self.model,
            &prompt::instructions(style, small, &self.today),
            tools::offered(small),
            messages,
        );
        let asked = self
            .reading
            .as_ref()
            .and_then(|call| call.read(&self.grant, &self.redactor).ok())
            .map(|answer| answer.columns)
            .unwrap_or_default();
        let columns = asked
            .into_iter()
            .map(|column| (column.1.clone(), self.grant.withheld.contains(&column)))
            .collect();
        let constraint = (wire == Wire::OnDevice).then(|| prompt::plan_schema().to_string());
        Some(Request {
            url: format!("{}{path}", self.provider.base),
            headers,
            body,
            message,
            answers_read: self.reading.is_some(),
            columns,
            constraint,
        })
    }

    /// Counts a request that left and got no usable reply. It stays ready to be sent again.
    pub fn count_attempt(&mut self) {
        self.grant.spent.requests += 1;
    }

    /// Takes the reply to `request`.
    pub async fn hear(&mut self, reply: Reply) -> Result<Action, PlannerError> {
        let sent = self.next.take().ok_or(PlannerError::Cut)?;
        self.grant.debit(&sent);
        self.history
            .extend(wire::user_turn(self.provider.wire, &self.call_ids, &sent));
        self.history.extend(reply.turn);
        self.call_ids = reply.calls.iter().map(|call| call.id.clone()).collect();
        self.known.extend(
            [sent.text(), &reply.text]
                .into_iter()
                .chain(reply.calls.iter().map(|call| &*call.arguments))
                .map(|text| text.replace("\\\"", "\"")),
        );
        self.reading = None;
        match reply.tokens {
            Some([input, output]) => {
                self.grant.spent.tokens = self
                    .grant
                    .spent
                    .tokens
                    .saturating_add(input)
                    .saturating_add(output)
            }
            None if self.provider.is_http() => return Err(PlannerError::NoUsage),
            None => {}
        }
        let call = match &reply.calls[..] {
            [] => match wire::call_in_text(&reply.text) {
                Some(call) => call,
                None => return Ok(Action::Said(self.redactor.uncover_text(&reply.text, ""))),
            },
            [call] => {
                json!({
                    "tool": call.name,
                    "arguments": serde_json::from_str(if call.arguments.is_empty() { "{}" } else { &call.arguments }).unwrap_or(Value::Null),
                })
            }
            _ => {
                return self.correct(
                    "None of those calls was run. Make one call at a time.",
                    "The AI asked for several things at once",
                );
            }
        };
        match serde_json::from_value(call) {
            Ok(Call::ProposePlan { plan, only_answer }) => self.take_plan(&plan, only_answer).await,
            Ok(Call::AskUser { question }) => {
                Ok(Action::Said(self.redactor.uncover_text(&question, "")))
            }
            Ok(Call::ProposeScript {
                name,
                inputs,
                output,
                source,
            }) => {
                let granted = |input: &String| {
                    self.grant.files.contains_key(input)
                        || self.grant.tables.iter().any(|(name, _)| name == input)
                };
                if !inputs.iter().all(granted) {
                    return self.correct(
                        "An input is not among the granted tables and files.",
                        "The AI's script named something that it was not given",
                    );
                }
                Ok(Action::Script(ScriptProposal {
                    name,
                    inputs,
                    output,
                    source: self.redactor.uncover_text(&source, "js"),
                }))
            }
            Ok(read) if self.reads.contains(&read) => Err(PlannerError::Repeated),
            Ok(read) => {
                self.grant.spent.reads += 1;
                self.reads.push(read.clone());
                self.reading = Some(read);
                self.answer_read()?;
                Ok(Action::Continue(
                    if self.reading.is_some() {
                        "The AI asks to see this before it plans"
                    } else {
                        "The AI asked for something that it may not see"
                    }
                    .into(),
                ))
            }
            Err(error) => self.correct(
                &format!("That call does not fit its tool: {error}."),
                "The AI made a call that is not valid",
            ),
        }
    }

    fn correct(&mut self, words: &str, reason: &str) -> Result<Action, PlannerError> {
        self.tell(words)
            .map(|()| Action::Continue(format!("{reason}, and will be told so")))
    }

    async fn take_plan(&mut self, text: &str, only_answer: bool) -> Result<Action, PlannerError> {
        // Checked under the names that the model knows, and without rows, so that an error can hold
        // nothing private.
        let mut tables = self
            .grant
            .tables
            .iter()
            .map(|(name, table)| (name.clone(), self.redactor.table(table)));
        let (name, table) = tables.next().unwrap_or_default();
        let context = StepContext::new(
            name,
            table,
            tables.collect(),
            Fixed {
                today: self.today.clone(),
                seed: 0,
            },
        );
        let checked = async {
            let plan = Plan::parse(text)?;
            context.check(&plan.steps).await?;
            let mut json = json!(plan);
            self.redactor.uncover(&mut json, "");
            Plan::from_json(json)
        };
        match checked.await {
            Ok(plan) => {
                self.last_plan = Some(json!(plan.steps));
                Ok(Action::Plan {
                    plan: Box::new(plan),
                    only_answer,
                })
            }
            Err(error) => self.correct(
                &format!("The plan failed its check. {error} Reply with a whole corrected plan."),
                "The AI's plan has a mistake",
            ),
        }
    }
}
