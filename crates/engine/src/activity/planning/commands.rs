//! How the user's commands alter a plan.

use super::{Planning, Revision};
use crate::context::Context;
use crate::plan::{Action, Entry, Record, Unticked};
use crate::view::Placement;
use crate::{EngineError, Host, Outcome};
use protocol::{EntryId, GroupId, PlanCommand};
use serde_json::Value;
use steps::{Step, StepError};

fn entry_mut(record: &mut Record, id: EntryId) -> Outcome<&mut Entry> {
    record
        .entries
        .iter_mut()
        .find(|entry| entry.id == id)
        .ok_or(EngineError::MissingStep)
}

impl Planning {
    pub async fn change<H: Host>(
        &mut self,
        context: &mut Context<H>,
        command: PlanCommand,
    ) -> Outcome {
        let mut record = self.record().clone();
        let position = |id| self.record().position(id).ok_or(EngineError::MissingStep);
        let mut placement = Placement::Rearranged;
        match command {
            PlanCommand::Submit { steps, replaces } => {
                return self.submit(context, steps, replaces).await;
            }
            PlanCommand::Rerun => return self.rerun(context).await,
            PlanCommand::Preview => {
                self.previewed = true;
                return self.preview(context, placement).await;
            }
            PlanCommand::Add(steps) => {
                self.add_steps(&mut record, steps, context.host())?;
            }
            PlanCommand::Remove(id) => {
                record.entries.remove(position(id)?);
            }
            PlanCommand::Swap(one, other) => record.entries.swap(position(one)?, position(other)?),
            PlanCommand::Skip(id, skipped) => entry_mut(&mut record, id)?.skipped = skipped,
            PlanCommand::Tick(group, ticked) => {
                let named = self.group_named(group).ok_or(EngineError::MissingStep)?;
                let unticked = &mut entry_mut(&mut record, group.entry)?.unticked;
                unticked.retain(|other| *other != named);
                if !ticked {
                    unticked.push(named);
                }
                placement = Placement::Marked;
            }
            PlanCommand::BringBack(id) => {
                record.marks.retain(|mark| mark.id != id);
                placement = Placement::Marked;
            }
            PlanCommand::ReadAs(reading) => {
                self.answer_reading(&mut record, reading, context.host())
            }
            PlanCommand::Answer(answer) => self.take_answer(&mut record, answer, context.host()),
            PlanCommand::KeepResults => self.keep_results(&mut record, context.host()),
            PlanCommand::UseColumn(column) => self.use_column(&mut record, column),
            PlanCommand::UseTable(table) => {
                self.use_table(&mut record, table, context).await?;
                // The question has gone, so there is no going back to before its answer.
                self.run.revise(record);
                self.undo.clear();
                return self.preview(context, placement).await;
            }
        }
        drop_unused_aliases(&mut record);
        self.revise(record, placement);
        self.preview(context, placement).await
    }

    /// Returns where they went.
    fn add_steps(
        &self,
        record: &mut Record,
        steps: Vec<Value>,
        host: &impl Host,
    ) -> Outcome<std::ops::Range<usize>> {
        // After a failure, a new step is nearly always its fix, and would never be reached at the
        // end.
        let place = self
            .failure()
            .map_or(record.entries.len(), |(failed, _)| failed);
        let parsed = (place..)
            .zip(steps)
            .map(|(index, step)| Step::from_json(step, index));
        let steps = parsed.collect::<Result<Vec<_>, _>>()?;
        let added = place..place + steps.len();
        record.insert_steps(place, steps, || host.random());
        Ok(added)
    }

    /// A mistake in the form itself leaves the plan as it was, so that the form can be corrected.
    async fn submit<H: Host>(
        &mut self,
        context: &mut Context<H>,
        mut steps: Vec<Value>,
        replaces: Option<EntryId>,
    ) -> Outcome {
        let mut record = self.record().clone();
        let submitted = match replaces {
            None => self.add_steps(&mut record, steps, context.host())?,
            Some(id) => {
                let index = record.position(id).ok_or(EngineError::MissingStep)?;
                let step = Step::from_json(steps.pop().unwrap_or_default(), index)?;
                record.replace_step(index, step);
                index..index + 1
            }
        };
        drop_unused_aliases(&mut record);
        self.revise(record, Placement::Rearranged);
        self.preview(context, Placement::Rearranged).await?;
        match self.failure() {
            Some((index, cause)) if submitted.contains(&index) && is_mistake_in_form(cause) => {
                self.refuse_last(context).await
            }
            _ => Ok(()),
        }
    }

    /// Takes back the latest change, which has failed, and gives its error.
    pub(super) async fn refuse_last<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let Some(cause) = self.failure().map(|(_, cause)| cause.clone()) else {
            return Ok(());
        };
        self.step_back(context).await?;
        self.redo.clear();
        Err(cause.into())
    }

    fn group_named(&self, id: GroupId) -> Option<Unticked> {
        let stage = self
            .run
            .stages()
            .iter()
            .find(|stage| stage.entry.id == id.entry)?;
        let (_, groups) = stage.offer()?;
        let group = groups
            .iter()
            .find(|group| group.kind as u8 == id.kind && group.column == id.column)?;
        let identities = stage.output.identities();
        Some(Unticked {
            kind: group.kind,
            column: group.column.map(|column| identities.column_ref(column)),
        })
    }

    pub async fn step_back<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let earlier = self
            .undo
            .pop()
            .unwrap_or_else(|| without_last_change(self.record()));
        let placement = earlier.placement;
        for id in earlier.record.tables.values() {
            self.take_table(context, *id).await?;
        }
        let record = self.run.revise(earlier.record);
        self.redo.push(Revision { record, placement });
        self.preview(context, placement).await
    }

    pub async fn step_forward<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let Revision { record, placement } = self
            .redo
            .pop()
            .ok_or(EngineError::Needs("There is nothing to redo."))?;
        for id in record.tables.values() {
            self.take_table(context, *id).await?;
        }
        let record = self.run.revise(record);
        self.undo.push(Revision { record, placement });
        self.preview(context, placement).await
    }

    /// Runs the same plan on what the workspace holds now.
    async fn rerun<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        context.catch_up().await?;
        let mut record = self.record().clone();
        for (id, as_written) in self.run.stored() {
            if let Ok(now) = context.workspace.table(*id).await {
                record.follow_renames(*id, as_written, &now);
            }
        }
        let mut next = Planning::of_record(context, record).await?;
        next.assumptions = std::mem::take(&mut self.assumptions);
        next.unbound = std::mem::take(&mut self.unbound);
        next.previewed = self.previewed;
        next.only_answer = self.only_answer;
        next.draft = self.draft.take();
        *self = *next;
        self.preview(context, Placement::Rearranged).await
    }
}

fn is_mistake_in_form(cause: &StepError) -> bool {
    use StepError::*;
    matches!(
        cause,
        Needs(_) | Formula(_) | Pattern(_) | Literal { .. } | NameTaken(_) | MissingColumn { .. }
    )
}

/// A column stands for another only while some step may still ask for that one.
fn drop_unused_aliases(record: &mut Record) {
    let mut aliases = std::mem::take(&mut record.aliases);
    aliases.retain(|alias| record.may_name_column(&alias.known_as));
    record.aliases = aliases;
}

/// For a plan that came whole, from an AI, a recipe or a rerun, and so has no revisions to go back
/// through.
fn without_last_change(record: &Record) -> Revision {
    let mut record = record.clone();
    match record.entries.last_mut().map(|entry| &mut entry.action) {
        Some(Action::Edits(own)) if own.edits.len() > 1 => own.edits.truncate(own.edits.len() - 1),
        _ => record
            .entries
            .truncate(record.entries.len().saturating_sub(1)),
    }
    Revision {
        record,
        placement: Placement::Rearranged,
    }
}
