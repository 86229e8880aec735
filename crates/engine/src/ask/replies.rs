//! What becomes of a model's reply.

use super::{Asker, Task, budget};
use crate::activity::Activity;
use crate::activity::planning::Planning;
use crate::activity::scripting::Scripting;
use crate::jobs::JobError;
use crate::{EngineError, Host, Outcome};
use planner::wire::{self, Reply};
use planner::{Action, AnswerError, ScriptProposal, Wire, answer};
use protocol::{PlanChoice, ScriptDraft};
use serde_json::Value;
use table::TableId;

const MAX_SAID_CHARS: usize = 4_000;

/// One of several plans in an answer.
pub(super) fn choice(task: &Task, call: &Value) -> PlanChoice {
    PlanChoice {
        steps: task.conversation.in_words(call),
        answer: call.to_string(),
    }
}

impl<H: Host> Asker<'_, H> {
    pub(super) async fn take_answer(
        &mut self,
        answer: Result<String, String>,
        key: &planner::Key,
    ) -> Outcome {
        let (Some(permit), Some(task)) = (&self.asking.relayed, self.asking.task.clone()) else {
            return Ok(());
        };
        // After a bad paste, the request still waits for its answer.
        if let (Wire::Pasted, Ok(text)) = (task.conversation.provider.wire, &answer) {
            let request = permit.effect().request.body.as_deref().unwrap_or_default();
            self.asking.refusal = if text.trim() == request.trim() {
                Some(AnswerError::IsRequest)
            } else {
                answer::call_in(text).err()
            };
            if self.asking.refusal.is_some() {
                return Ok(());
            }
            self.check_nothing_is_lost(Some(task.conversation.start()))?;
        }
        if let Some(permit) = self.asking.relayed.take() {
            let outcome = match answer {
                Ok(_) => ledger::Outcome::Committed { tokens: None },
                Err(_) => ledger::Outcome::Failed,
            };
            self.finish(permit, outcome).await?;
        }
        self.take_reply(task, wire::reply_of(&answer.map_err(JobError::from)?))
            .await?;
        self.send_granted(key).await
    }

    /// A reply can join a plan that starts on its own table. It replaces any other.
    fn check_nothing_is_lost(&mut self, joins: Option<TableId>) -> Outcome {
        let Activity::Planning(own) = self.activity.beneath_download() else {
            return Ok(());
        };
        let would_be_lost = |changes: &Planning| match joins {
            Some(table) => changes.record().start() != table,
            None => changes.record().has_handwork(),
        };
        if own.changes().is_some_and(would_be_lost) {
            return Err(EngineError::Needs(
                "This answer would replace changes that are not approved. Approve or discard them \
                 first.",
            ));
        }
        Ok(())
    }

    pub(super) async fn take_reply(&mut self, mut task: Task, reply: Reply) -> Outcome {
        let workspace = &mut self.context.workspace;
        let load = async |id| workspace.table(id).await.ok();
        let heard = task.conversation.hear(reply, load).await;
        if let Some(sent) = self.asking.sent.last_mut() {
            sent.budget = budget(&task);
        }
        self.asking.task = heard.is_ok().then(|| task.clone());
        match heard? {
            Action::Said(text) => self
                .asking
                .transcript
                .push((false, text.chars().take(MAX_SAID_CHARS).collect())),
            Action::Continue(reason) => self.continue_task(task, reason),
            Action::Script(script) => self.show_script(script).await?,
            Action::Plan { plan, only_answer } => self.show_plan(task, *plan, only_answer).await?,
        }
        Ok(())
    }

    async fn show_script(&mut self, script: ScriptProposal) -> Outcome {
        self.check_nothing_is_lost(None)?;
        let draft = ScriptDraft {
            name: script.name,
            inputs: script.inputs,
            outputs: vec![script.output],
            source: script.source,
        };
        *self.activity =
            Activity::Scripting(Box::new(Scripting::of_draft(self.context, draft).await));
        Ok(())
    }

    async fn show_plan(&mut self, mut task: Task, plan: steps::Plan, only_answer: bool) -> Outcome {
        let table = task.conversation.start();
        self.check_nothing_is_lost(Some(table))?;
        if plan.steps.is_empty() {
            self.asking
                .transcript
                .push((false, "The AI found nothing to change.".to_owned()));
        }
        self.activity.close_download();
        self.activity.close_answer();
        let mut planning = Planning::of_steps(self.context, table, plan.steps.clone()).await?;
        match std::mem::take(self.activity) {
            Activity::Planning(draft) if draft.only_answer => {}
            Activity::Planning(draft) if only_answer => planning.draft = Some(draft),
            Activity::Planning(draft) => {
                planning = draft;
                planning.replace_steps(&task.told_of, plan.steps, self.context.host());
            }
            _ => {}
        }
        planning.assumptions = plan.assumptions;
        planning.previewed = false;
        planning.only_answer = only_answer;
        if !only_answer {
            task.told_of = planning.record().step_ids();
        }
        self.asking.task = Some(task);
        self.context.current = Some(table);
        self.activity.begin_plan(self.context, planning).await
    }
}
