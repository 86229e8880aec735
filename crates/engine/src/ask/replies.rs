//! What becomes of a model's reply.

use super::{Asker, Task, budget};
use crate::activity::Activity;
use crate::activity::planning::Planning;
use crate::activity::scripting::Scripting;
use crate::{Host, Outcome};
use planner::Action;
use planner::wire::{self, Reply};
use protocol::ScriptDraft;

impl<H: Host> Asker<'_, H> {
    pub(super) async fn take_answer(
        &mut self,
        answer: Result<String, String>,
        key: &planner::Key,
    ) -> Outcome {
        let Some((permit, task)) = self.asking.relayed.take().zip(self.asking.task.clone()) else {
            return Ok(());
        };
        self.finish(
            permit,
            if answer.is_ok() {
                ledger::Outcome::Committed { tokens: None }
            } else {
                ledger::Outcome::Failed
            },
        )
        .await?;
        self.take_reply(
            task,
            wire::reply_of(&answer.map_err(crate::jobs::JobError::from)?),
        )
        .await?;
        self.send_granted(key).await
    }

    pub(super) async fn take_reply(&mut self, mut task: Task, reply: Reply) -> Outcome {
        let heard = task.conversation.hear(reply).await;
        if let Some(sent) = self.asking.sent.last_mut() {
            sent.budget = budget(&task);
        }
        self.asking.task = heard.is_ok().then(|| task.clone());
        match heard? {
            Action::Said(text) => {
                self.asking
                    .transcript
                    .push((false, text.chars().take(4_000).collect()));
                Ok(())
            }
            Action::Continue(reason) => {
                self.continue_task(task, reason);
                Ok(())
            }
            Action::Script(script) => {
                let outputs = vec![script.output];
                let draft = ScriptDraft {
                    name: script.name,
                    inputs: script.inputs,
                    outputs,
                    source: script.source,
                };
                *self.activity =
                    Activity::Scripting(Box::new(Scripting::of_draft(self.context, draft).await));
                Ok(())
            }
            Action::Plan { plan, only_answer } => {
                if plan.steps.is_empty() {
                    self.asking
                        .transcript
                        .push((false, "The AI found nothing to change.".to_owned()));
                }
                let mut planning = Planning::of_steps(self.context, task.table, plan.steps).await?;
                planning.assumptions = plan.assumptions;
                planning.previewed = false;
                planning.only_answer = only_answer;
                self.activity.begin_plan(self.context, planning).await
            }
        }
    }
}
