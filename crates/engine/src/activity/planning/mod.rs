//! A plan that is not approved yet.

mod commands;
mod editing;
mod preview;
mod questions;
mod results;
mod typing;

pub use questions::about_results;

use crate::context::{Context, Pending};
use crate::pane::Pane;
use crate::plan::{Entry, PlanRun, Record, recipe};
use crate::view::Placement;
use crate::{Host, Outcome};
use ledger::{Base, Items, Key, Moved, NextIds, Write};
use origin::ReadOptions;
use protocol::{EntryId, PlanStep};
use std::collections::BTreeMap;
use steps::{PlanError, Step, StepError};
use table::TableId;
use table::text::listed;

const MAX_UNDO_DEPTH: usize = 1_000;

/// The plan as it was before, or after, one thing that the user did.
pub struct Revision {
    record: Record,
    /// How the grid follows a move between this revision and the next.
    placement: Placement,
}

/// What is left of a plan that has become empty. Undo or Redo brings it back.
#[derive(Default)]
pub struct SetAside {
    pub undo: Vec<Revision>,
    pub redo: Vec<Revision>,
}

pub struct Planning {
    pub pane: Pane,
    pub proposal: Option<Pending<Write>>,
    pub run: PlanRun,
    /// The stored tables that the plan works on, as they were when it took them.
    taken: Items,
    undo: Vec<Revision>,
    redo: Vec<Revision>,
    pub assumptions: Vec<String>,
    /// A plan that the user did not write waits to be run.
    pub previewed: bool,
    pub only_answer: bool,
    /// For an answer, the plan that was on screen. It comes back when the answer is closed.
    pub draft: Option<Box<Planning>>,
    /// Tables that a recipe names, with how it read them, until the user has said which is which.
    unbound: Vec<(String, ReadOptions)>,
    error: Option<PlanError>,
    /// What has changed in the workspace since the plan took it.
    conflict: Vec<Moved>,
    /// What the latest run would store, until it has been hashed and proposed.
    results: Option<results::Results>,
}

impl Planning {
    /// Takes the tables that the record names, under the names that they have now.
    pub async fn of_record<H: Host>(
        context: &mut Context<H>,
        record: Record,
    ) -> Outcome<Box<Planning>> {
        let mut planning = Box::new(Planning {
            pane: Pane::default(),
            proposal: None,
            run: PlanRun::new(
                Record {
                    tables: BTreeMap::new(),
                    ..record.clone()
                },
                BTreeMap::new(),
                0,
            ),
            taken: Items::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            assumptions: Vec::new(),
            previewed: true,
            only_answer: false,
            draft: None,
            unbound: Vec::new(),
            error: None,
            conflict: Vec::new(),
            results: None,
        });
        let record = under_present_names(record, context)?;
        for id in record.tables.values() {
            planning.take_table(context, *id).await?;
        }
        planning.run.revise(record);
        planning.take_siblings(context).await?;
        Ok(planning)
    }

    pub async fn of_steps<H: Host>(
        context: &mut Context<H>,
        table: TableId,
        steps: Vec<Step>,
    ) -> Outcome<Box<Planning>> {
        let name = context.workspace.table_item(table)?.name.clone();
        let mut record = Record::new(table, name, context.host().fixed());
        record.insert_steps(0, steps, || context.host().random());
        Planning::of_record(context, record).await
    }

    pub async fn of_recipe<H: Host>(
        context: &mut Context<H>,
        mut plan: steps::Plan,
    ) -> Outcome<Box<Planning>> {
        let id = context.current()?;
        let table = context.workspace.table(id).await?;
        let name = context.workspace.table_item(id)?.name.clone();
        if plan.input.is_empty() {
            plan.input = input_of_old_recipe(&plan, context).unwrap_or_default();
        }
        plan.steps
            .splice(..0, recipe::reading_steps(&table, &plan.read));
        // Last month's table may still be here under the same name, so each one is asked about.
        let mut unbound = Vec::new();
        for wanted in recipe::other_tables(&plan) {
            let options = plan.tables.get(&wanted).cloned().unwrap_or_default();
            unbound.push((wanted, options));
        }
        let record = recipe::record_for(&plan, id, &name, context.host().fixed(), || {
            context.host().random()
        });
        let mut planning = Planning::of_record(context, record).await?;
        planning.unbound = unbound;
        planning.previewed = plan.steps.iter().all(|step| step.code().is_none());
        Ok(planning)
    }

    pub fn set_aside(&mut self) -> SetAside {
        SetAside {
            undo: std::mem::take(&mut self.undo),
            redo: std::mem::take(&mut self.redo),
        }
    }

    /// An empty plan, ready for `step_back` or `step_forward`.
    pub async fn resumed<H: Host>(
        context: &mut Context<H>,
        SetAside { undo, redo }: SetAside,
    ) -> Outcome<Box<Planning>> {
        let nearest = undo.last().or(redo.last());
        let start = nearest.map_or_else(|| context.current(), |next| Ok(next.record.start()))?;
        let mut planning = Planning::of_steps(context, start, Vec::new()).await?;
        planning.undo = undo;
        planning.redo = redo;
        Ok(planning)
    }

    /// The changes that are not approved: this plan, or the one that it covers if it is an answer.
    pub fn changes(&self) -> Option<&Planning> {
        if self.only_answer {
            self.draft.as_deref()
        } else {
            Some(self)
        }
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Starts from the version that the user is looking at, even if the workspace has moved on
    /// unseen.
    pub async fn start_from<H: Host>(
        &mut self,
        context: &mut Context<H>,
        shown: &crate::review::Tab,
    ) -> Outcome {
        let Some(item) = &shown.stored else {
            return Ok(());
        };
        let table = context
            .workspace
            .table_of(item, &[&shown.change.after])
            .await?;
        let next_generation = item.next_ids.max(NextIds::of(&table)).generation;
        let record = Record::new(shown.id, item.name.clone(), self.record().fixed.clone());
        self.run = PlanRun::new(record, BTreeMap::from([(shown.id, table)]), next_generation);
        self.taken = Items::from([(Key::Table(shown.id), item.clone())]);
        self.take_siblings(context).await
    }

    async fn take_table<H: Host>(&mut self, context: &mut Context<H>, id: TableId) -> Outcome {
        if self.taken.contains_key(&Key::Table(id)) {
            return Ok(());
        }
        let item = context.workspace.table_item(id)?.clone();
        let table = context.workspace.table(id).await?;
        let next_generation = item.next_ids.max(NextIds::of(&table)).generation;
        self.run.add_stored(id, table, next_generation);
        self.taken.insert(Key::Table(id), item);
        Ok(())
    }

    /// Takes the other tables of the workbooks in use, whose formulas a change may reach.
    async fn take_siblings<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let named = self.record().tables.values();
        let named = Vec::from_iter(named.filter_map(|id| self.run.stored().get(id).cloned()));
        let mut others = context.workspace.items().clone();
        others.retain(|key, _| !self.taken.contains_key(key));
        let count = self.taken.len();
        for table in named {
            for (id, _) in context.workspace.family_of(&table, &others).await? {
                self.take_table(context, id).await?;
            }
        }
        if self.taken.len() > count {
            self.run.restart();
        }
        Ok(())
    }

    pub fn record(&self) -> &Record {
        self.run.record()
    }

    pub fn is_empty(&self) -> bool {
        self.record().entries.is_empty() && self.assumptions.is_empty() && self.draft.is_none()
    }

    /// Makes one change that Undo can take back.
    fn revise(&mut self, record: Record, placement: Placement) {
        let record = self.run.revise(record);
        self.undo.push(Revision { record, placement });
        self.undo
            .drain(..self.undo.len().saturating_sub(MAX_UNDO_DEPTH));
        self.redo.clear();
    }

    /// Takes a model's next plan in place of the steps that it was told of. Undo brings those back.
    pub fn replace_steps(&mut self, replaced: &[EntryId], steps: Vec<Step>, host: &impl Host) {
        let mut record = self.record().clone();
        record.replace_steps(replaced, steps, || host.random());
        self.revise(record, Placement::Rearranged);
    }

    /// Notes whether anything that the plan depends on has changed in the workspace.
    pub fn check_for_conflict<H: Host>(&mut self, context: &Context<H>) {
        let in_use = self.run.tables_read().into_iter().map(Key::Table);
        let tables = Base::of(in_use, &self.taken);
        let base = self
            .proposal
            .as_ref()
            .map_or(&tables, |pending| pending.proposal.base());
        self.conflict = context.workspace.moved(base);
    }

    /// The step that failed, by its index, and why.
    pub fn failure(&self) -> Option<(usize, &StepError)> {
        match &self.error {
            Some(PlanError::Step { number, cause }) => Some((number - 1, cause)),
            _ => None,
        }
    }

    fn describe_step(&self, index: usize, entry: &Entry) -> PlanStep {
        let code = entry.step().and_then(Step::code);
        let columns = &self.run.state_before(index).context.table.columns;
        PlanStep {
            id: entry.id,
            words: entry.words(),
            json: entry.step().map(Step::to_json),
            code: code.map(str::to_owned),
            warning: code.and_then(super::scripting::lacking),
            skipped: entry.skipped,
            failed: self.failure().is_some_and(|(failed, _)| failed == index),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
        }
    }

    pub fn describe(&self, tables: &[(TableId, &ledger::Item)]) -> protocol::Plan {
        let entries = self.record().entries.iter().enumerate();
        let has_conflict = !self.conflict.is_empty();
        protocol::Plan {
            steps: entries
                .map(|(index, entry)| self.describe_step(index, entry))
                .collect(),
            assumptions: self.assumptions.clone(),
            previewed: self.previewed,
            only_answer: self.only_answer,
            covers_draft: self.draft.is_some(),
            error: self.error.as_ref().map(PlanError::to_string),
            question: self.question(tables),
            conflict: has_conflict.then(|| listed(&self.conflict)),
            has_handwork: self.record().has_handwork(),
            review: self.pane.review().cloned(),
            approval: self
                .proposal
                .as_ref()
                .filter(|_| !has_conflict)
                .map(Pending::approval),
        }
    }
}

/// Tables may have been renamed since the record was made. Another one that is gone is asked about
/// when the plan runs.
fn under_present_names<H: Host>(mut record: Record, context: &Context<H>) -> Outcome<Record> {
    context.workspace.table_item(record.start())?;
    record
        .tables
        .retain(|_, id| context.workspace.table_item(*id).is_ok());
    let present_name = |id: &TableId| {
        context
            .workspace
            .table_item(*id)
            .map(|item| item.name.clone())
    };
    let mut renamed = Vec::new();
    for (name, id) in record.tables.clone() {
        let present = present_name(&id)?;
        if present != name {
            // By way of a name that no table can have, in case two have swapped.
            let passing = format!("/{}", id.0);
            record.rename_table(&name, &passing);
            renamed.push((passing, present));
        }
    }
    for (passing, present) in renamed {
        record.rename_table(&passing, &present);
    }
    Ok(record)
}

/// A version 1 recipe does not say which table it was saved from, but a result that is still here
/// does.
fn input_of_old_recipe<H: Host>(plan: &steps::Plan, context: &Context<H>) -> Option<String> {
    let workspace = &context.workspace;
    plan.steps.iter().find_map(|step| {
        let Step::NewTable { name } = step else {
            return None;
        };
        let original = workspace
            .table_item(workspace.table_named(name)?)
            .ok()?
            .started_on()?;
        Some(workspace.table_item(original).ok()?.name.clone())
    })
}
