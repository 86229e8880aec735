//! A conversation with a model. Each request is a proposal, and its reply is only ever text on the
//! screen.

mod composing;
mod proposing;
mod replies;
mod sending;

use crate::activity::Activity;
use crate::context::Context;
use crate::{EngineError, Host, Outcome, Outgoing};
use ledger::{Base, Digest, Permit, Policy, Proposal};
use planner::{AnswerError, BUDGET, Conversation, Profile, Provider, Wire, Words};
use protocol::{AskCommand, AskSettings, EntryId, Paste, Sent, size_in_words};
use std::collections::HashMap;
use std::rc::Rc;
use steps::StepError;
use table::text::grouped;

#[derive(Clone)]
struct Task {
    conversation: Conversation,
    settings: AskSettings,
    /// The steps on screen that the model has been told of, and so may replace.
    told_of: Vec<EntryId>,
    /// Tables that are ticked, but could not be read.
    unreadable: Vec<String>,
    /// The granted tables and files, by hash.
    base: Base,
    /// The approval that began it, which later requests may rest on.
    granted: Option<Digest>,
}

struct Ready {
    proposal: Proposal<Outgoing>,
    info: protocol::Outgoing,
    /// `None` for a request that only lists models.
    task: Option<(Task, planner::Request)>,
}

#[derive(Default)]
pub struct Asking {
    task: Option<Task>,
    ready: Option<Ready>,
    /// A request that the page is carrying, until its answer comes.
    relayed: Option<Permit<Outgoing>>,
    /// Why the last text that was pasted as its answer could not be used.
    refusal: Option<AnswerError>,
    /// Of the versions of tables that were last described.
    profiles: HashMap<Digest, Rc<Profile>>,
    transcript: Vec<(bool, String)>,
    pub sent: Vec<Sent>,
}

/// A conversation, with what it needs of the tab while a command runs.
pub struct Asker<'a, H: Host> {
    pub asking: &'a mut Asking,
    pub context: &'a mut Context<H>,
    pub activity: &'a mut Activity<H::File>,
}

/// What failed, if a model could be asked to repair it: in words that hold no cell, and in full.
pub fn failure<F>(activity: &Activity<F>) -> Option<(Words, String)> {
    let (index, cause) = match activity {
        Activity::Planning(planning) => planning.failure()?,
        Activity::Scripting(own) => {
            return Some((
                "The script failed when it ran.".into(),
                own.error.as_ref()?.to_string(),
            ));
        }
        _ => return None,
    };
    let kind = match cause {
        StepError::Script(_) => "its JavaScript failed",
        StepError::Unfit { .. } => "a cell does not fit its column's type",
        StepError::Question(_) => {
            "a cell does not fit its column's type, or the user must settle something"
        }
        StepError::RepeatedKey { .. } => {
            "a key is repeated in the other table, with different values"
        }
        StepError::Calculation { .. } => "its formula could not be worked out for a row",
        StepError::Unusable(_) => "it reads formula results that are out of date",
        _ => "it does not suit the table",
    };
    let summary = Words::step(index + 1).then(" stopped when it ran on the real table: ");
    Some((summary.then(kind).then("."), cause.to_string()))
}

fn budget(task: &Task) -> String {
    let spent = task.conversation.spent();
    format!(
        "{} of {} requests, {} of {} reads, {} of {}, {} of {} tokens",
        spent.requests,
        BUDGET.requests,
        spent.reads,
        BUDGET.reads,
        size_in_words(spent.bytes),
        size_in_words(BUDGET.bytes),
        grouped(spent.tokens),
        grouped(BUDGET.tokens)
    )
}

impl Asking {
    fn end_task(&mut self) {
        self.task = None;
        self.ready = None;
        self.transcript.clear();
    }

    fn paste(&self) -> Option<Paste> {
        let task = self.task.as_ref()?;
        let is_pasted = task.conversation.provider.wire == Wire::Pasted;
        let permit = self.relayed.as_ref().filter(|_| is_pasted)?;
        let choices = match &self.refusal {
            Some(AnswerError::Several(calls)) => calls
                .iter()
                .map(|call| replies::choice(task, call))
                .collect(),
            _ => Vec::new(),
        };
        Some(Paste {
            request: permit.effect().request.body.clone().unwrap_or_default(),
            table: task.conversation.start_name().to_owned(),
            refusal: self.refusal.as_ref().map(AnswerError::to_string),
            choices,
        })
    }

    pub fn describe(&self, something_failed: bool) -> protocol::Ask {
        protocol::Ask {
            transcript: self.transcript.clone(),
            request: self.ready.as_ref().map(|ready| ready.info.clone()),
            paste: self.paste(),
            can_repair: something_failed
                && self.ready.is_none()
                && self.relayed.is_none()
                && self
                    .task
                    .as_ref()
                    .is_some_and(|task| task.conversation.has_begun()),
            budget: self.task.as_ref().map(budget),
        }
    }
}

fn provider(id: &str) -> Result<Provider, EngineError> {
    Provider::all()
        .into_iter()
        .find(|provider| provider.id == id)
        .ok_or(EngineError::Needs("Choose who to ask."))
}

impl<H: Host> Asker<'_, H> {
    pub async fn handle(&mut self, command: AskCommand, key: &planner::Key) -> Outcome {
        let reading =
            self.asking.ready.as_ref().and_then(|ready| {
                Some((ready.task.as_ref()?.0.clone(), ready.info.reason.clone()))
            });
        match (command, reading) {
            (AskCommand::Compose { words, .. }, _) if words.trim().is_empty() => {
                self.asking
                    .ready
                    .take_if(|ready| ready.info.words.is_some());
                Ok(())
            }
            (AskCommand::Compose { words, settings }, _) => self.compose(words, settings).await,
            (AskCommand::Withhold(column, withheld), Some((mut task, reason))) => {
                task.conversation.withhold(column, withheld)?;
                self.make_ready(task, None, reason, Policy::Ask);
                Ok(())
            }
            (AskCommand::Refuse, Some((mut task, _))) => {
                self.reject_request().await?;
                task.conversation.refuse()?;
                self.continue_task(task, "The AI will be told that you said no".into());
                self.send_granted(key).await
            }
            (AskCommand::Answer(answer), _) => self.take_answer(answer, key).await,
            (AskCommand::Repair { with_error }, _) => {
                let Some((mut task, (summary, error))) =
                    self.asking.task.clone().zip(failure(self.activity))
                else {
                    return Ok(());
                };
                task.conversation
                    .report_failure(summary, with_error.then_some(&error))?;
                self.make_ready(task, None, "Ask the AI to repair it".into(), Policy::Ask);
                Ok(())
            }
            (AskCommand::ListModels(id), _) => {
                self.propose_listing(&provider(&id)?);
                Ok(())
            }
            (AskCommand::End, _) => {
                self.abandon_relay().await?;
                self.reject_request().await?;
                self.asking.end_task();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// A commit ends the task, unless the user is still to bring an answer that stands by itself.
    /// One that replaces a plan would repeat the steps that have just been applied.
    pub async fn note_commit(&mut self) -> Outcome {
        let replaces_plan = self
            .asking
            .task
            .as_ref()
            .is_some_and(|task| !task.told_of.is_empty());
        if self.asking.relayed.is_some() && !replaces_plan {
            return Ok(());
        }
        if self.asking.relayed.is_some() {
            self.context.tell(
                "Saved. The AI's answer would repeat these steps, so ask again \
                 for anything more.",
            );
        }
        self.asking.end_task();
        self.abandon_relay().await
    }

    /// Drops all that was said, since it may hold cells that have been erased.
    pub async fn forget(&mut self) -> Outcome {
        let abandoned = self.abandon_relay().await;
        *self.asking = Asking::default();
        abandoned
    }

    async fn reject_request(&mut self) -> Outcome {
        match self.asking.ready.take() {
            Some(ready) => Ok(self.context.workspace.ledger.reject(ready.proposal).await?),
            None => Ok(()),
        }
    }

    async fn abandon_relay(&mut self) -> Outcome {
        self.asking.refusal = None;
        match self.asking.relayed.take() {
            Some(permit) => self.finish(permit, ledger::Outcome::Uncertain).await,
            None => Ok(()),
        }
    }
}
