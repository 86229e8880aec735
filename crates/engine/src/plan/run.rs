//! Runs a record, keeping the tables after each entry so that a small change repeats little work.

use super::state::State;
use super::{Action, Entry, Identities, Mark, Record, Scope, Stage, live};
use crate::Host;
use crate::calculator::{self, Fresh, copy_of};
use origin::HasOrigin;
use protocol::Event;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use steps::{PlanError, Report, Step, StepError};
use table::change::Change;
use table::{Column, Table, TableId};

/// A table that the plan changed or made.
pub struct TableResult {
    pub id: TableId,
    pub name: String,
    pub is_new: bool,
    pub change: Change,
    pub identities: Rc<Identities>,
}

pub struct PlanRun {
    record: Record,
    stored: BTreeMap<TableId, Table>,
    /// The first generation that none of the stored tables has had.
    next_generation: u32,
    start: Rc<State>,
    /// Its formulas have been seen to.
    is_start_fresh: bool,
    stages: Vec<Rc<Stage>>,
    /// Stages from before the record was last revised. Any whose input turns out the same is used
    /// again.
    outdated: Vec<Rc<Stage>>,
}

impl PlanRun {
    pub fn new(record: Record, stored: BTreeMap<TableId, Table>, next_generation: u32) -> PlanRun {
        let start = Rc::new(State::starting(&record, &stored));
        PlanRun {
            record,
            stored,
            next_generation,
            start,
            is_start_fresh: false,
            stages: Vec::new(),
            outdated: Vec::new(),
        }
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn stages(&self) -> &[Rc<Stage>] {
        &self.stages
    }

    pub fn stored(&self) -> &BTreeMap<TableId, Table> {
        &self.stored
    }

    /// Supplies a table that the next record will name.
    pub fn add_stored(&mut self, id: TableId, table: Table, next_generation: u32) {
        self.stored.insert(id, table);
        self.next_generation = self.next_generation.max(next_generation);
    }

    /// Takes in the tables that have been supplied since, as other sheets of the same workbooks.
    pub fn restart(&mut self) {
        self.start = Rc::new(State::starting(&self.record, &self.stored));
        self.is_start_fresh = false;
        self.stages.clear();
        self.outdated.clear();
    }

    /// The stored tables that its results rest on.
    pub fn tables_read(&self) -> Vec<TableId> {
        let state = self.latest();
        let family = |copy: &u64| state.family(*copy).0;
        let named = self.record.tables.values().copied();
        named.chain(state.fresh.keys().flat_map(family)).collect()
    }

    /// For each workbook, its recalculation before the plan, unless it was as imported, and after.
    pub fn recalculations(&self) -> impl Iterator<Item = (Option<&Fresh>, &Fresh)> {
        self.latest().fresh.iter().map(|(copy, after)| {
            let stored = self
                .stored
                .values()
                .filter(|table| copy_of(table) == Some(*copy));
            let is_stored_fresh = stored
                .clone()
                .filter_map(HasOrigin::place)
                .any(|own| own.is_recalculated)
                || !stored.clone().all(workbook::is_untouched);
            let before = self.start.fresh.get(copy).filter(|_| is_stored_fresh);
            (before.map(Rc::as_ref), &**after)
        })
    }

    /// Takes another record, and keeps the stages that it leaves as they were. Returns the earlier
    /// record.
    pub fn revise(&mut self, record: Record) -> Record {
        let earlier = std::mem::replace(&mut self.record, record);
        if earlier.tables != self.record.tables || earlier.aliases != self.record.aliases {
            self.restart();
        }
        let still_holds = |(stage, entry): &(&Rc<Stage>, &Entry)| {
            stage.entry == **entry && stage.marks == self.marks_for(entry)
        };
        let valid = self
            .stages
            .iter()
            .zip(&self.record.entries)
            .take_while(still_holds)
            .count();
        self.outdated.extend(self.stages.split_off(valid));
        earlier
    }

    fn marks_for(&self, entry: &Entry) -> Vec<Rc<Mark>> {
        let overrides = match &entry.action {
            Action::Edits(edits) => &edits.overrides[..],
            Action::Step(_) => &[],
        };
        self.record
            .marks
            .iter()
            .filter(|mark| !overrides.contains(&mark.id))
            .cloned()
            .collect()
    }

    /// The tables as the entry at `index` meets them, or as far as the plan has run.
    pub fn state_before(&self, index: usize) -> &Rc<State> {
        let done = &self.stages[..index.min(self.stages.len())];
        done.last().map_or(&self.start, |stage| &stage.output)
    }

    pub fn latest(&self) -> &Rc<State> {
        self.state_before(usize::MAX)
    }

    /// Works out the results that the stored tables lack, and those that the review starts from.
    async fn freshen_start(&mut self, host: &impl Host) {
        if self.is_start_fresh {
            return;
        }
        let mut start = State::clone(&self.start);
        for copy in start.copies() {
            if calculator::may_be_behind(&start.family(copy).1) {
                start
                    .recalculate(copy, &self.record.fixed.today, host)
                    .await;
            }
        }
        self.start = Rc::new(start);
        self.is_start_fresh = true;
    }

    /// Finds what is wrong with the steps that have not run, without running them.
    pub async fn check(&mut self, host: &impl Host) -> Result<(), PlanError> {
        self.freshen_start(host).await;
        let waiting = self
            .record
            .entries
            .iter()
            .enumerate()
            .skip(self.stages.len());
        let (indexes, steps): (Vec<usize>, Vec<Step>) = waiting
            .filter(|(_, entry)| !entry.skipped)
            .filter_map(|(index, entry)| Some((index, entry.step()?.clone())))
            .unzip();
        match self.latest().context.check(&steps).await {
            Err(PlanError::Step { number, cause }) => {
                Err(PlanError::at(indexes[number - 1], *cause))
            }
            outcome => outcome,
        }
    }

    /// Checks the entries that have not run, then runs them.
    pub async fn run(&mut self, host: &impl Host) -> Result<(), PlanError> {
        self.check(host).await?;
        let count = self.record.entries.len();
        for index in self.stages.len()..count {
            if index > 0 {
                host.emit(Event::Progress(index as f32 / count as f32));
            }
            host.pause(0).await;
            let stage = self
                .run_entry(index, host)
                .await
                .map_err(|cause| PlanError::at(index, cause))?;
            self.stages.push(Rc::new(stage));
        }
        self.outdated.clear();
        Ok(())
    }

    async fn run_entry(&self, index: usize, host: &impl Host) -> Result<Stage, StepError> {
        let entry = self.record.entries[index].clone();
        let input = self.latest().clone();
        let is_same_work = |stage: &&Rc<Stage>| {
            let own = &stage.entry;
            Rc::ptr_eq(&stage.input, &input)
                && own.id == entry.id
                && own.skipped == entry.skipped
                && own.action == entry.action
        };
        let earlier = self.outdated.iter().find(is_same_work);
        let (whole, report) = match earlier {
            Some(earlier) => (earlier.whole.clone(), earlier.report.clone()),
            None => self.work_out(&entry, &input, host).await?,
        };
        let marks = self.marks_for(&entry);
        let output = whole.clone();
        let mut stage = Stage {
            entry,
            marks,
            input,
            whole,
            output,
            report,
            notes: Vec::new(),
            offer: OnceCell::new(),
        };
        stage.leave_out();
        self.recalculate(&mut stage, host).await;
        // If a mark makes no difference here, the next entry need not run again either.
        if let Some(earlier) = earlier
            && Change::between(&earlier.output.context.table, &stage.output.context.table)
                .is_empty()
            && !workbook::has_new_results(
                &earlier.output.context.table,
                &stage.output.context.table,
            )
        {
            stage.output = earlier.output.clone();
        }
        Ok(stage)
    }

    /// Later entries see fresh results.
    async fn recalculate(&self, stage: &mut Stage, host: &impl Host) {
        let before = &stage.input.context;
        let after = &stage.output.context;
        let is_changed =
            || before.name == after.name && !workbook::is_same_work(&before.table, &after.table);
        if let Some(copy) = copy_of(&before.table).filter(|_| is_changed()) {
            let mut output = State::clone(&stage.output);
            output
                .recalculate(copy, &self.record.fixed.today, host)
                .await;
            stage.output = Rc::new(output);
        }
    }

    async fn work_out(
        &self,
        entry: &Entry,
        input: &Rc<State>,
        host: &impl Host,
    ) -> Result<(Rc<State>, Rc<Report>), StepError> {
        if entry.skipped {
            return Ok((input.clone(), Rc::default()));
        }
        let mut state = State::clone(input);
        let mut identities = Identities::clone(&input.identities());
        let before = &input.context.table;
        let mut report = match &entry.action {
            Action::Edits(edits) => edits.apply(&mut state.context.table, &mut identities)?,
            Action::Step(step) => {
                let report = state.context.run(step, host).await?;
                let after = &mut state.context.table;
                match step.access().writes {
                    steps::Writes::Turn => return Ok((Rc::new(state), Rc::new(report))),
                    steps::Writes::Copy => {
                        identities.scope = Scope {
                            table: TableId(entry.id.0),
                            ..identities.scope
                        }
                    }
                    writes => {
                        if after.generation != before.generation {
                            after.generation = after.generation.max(self.next_generation);
                        }
                        identities.note_step(entry.id, &writes, before, after);
                    }
                }
                report
            }
        };
        state
            .identities
            .insert(state.context.name.clone(), Rc::new(identities));
        if entry.step().is_some() {
            live::keep_earlier_results(&mut state, before, &mut report);
            live::try_formula(&mut state, &mut report, &self.record.fixed.today, host).await;
        }
        Ok((Rc::new(state), Rc::new(report)))
    }

    /// A column's own name, if the plan knows it by another.
    pub fn true_name<'a>(&'a self, table: TableId, column: &'a Column) -> &'a str {
        let name = self
            .record
            .tables
            .iter()
            .find(|(_, id)| **id == table)
            .map_or("", |(name, _)| name);
        let at_start = self
            .start
            .context
            .find(name)
            .ok()
            .and_then(|(_, table)| table.column_by_id(column.id));
        let is_unrenamed =
            at_start.is_some_and(|own| own.name == column.name && own.header == column.header);
        let stored = self
            .stored
            .get(&table)
            .and_then(|stored| stored.column_by_id(column.id));
        stored
            .filter(|_| is_unrenamed)
            .map_or(&column.name, |stored| &stored.name)
    }

    pub fn under_true_names(&self, id: TableId, table: &Table) -> Table {
        let mut table = table.clone();
        if !self.record.aliases.is_empty() {
            for column in &mut table.columns {
                column.name = self.true_name(id, column).to_owned();
            }
        }
        table
    }

    /// Each table that the plan changed or made, the one that it ended on first.
    pub fn results(&self) -> Vec<TableResult> {
        let state = self.latest();
        let mut results = Vec::new();
        for (name, table) in state.context.tables() {
            let identities = state.identities_of(name);
            let id = identities.scope.table;
            results.extend(self.result(name, identities, &self.under_true_names(id, table)));
        }
        for (id, table) in &state.siblings {
            let identities = Rc::new(Identities::of_stored(*id, table));
            results.extend(self.result(&table.origin().sheet_name(""), identities, table));
        }
        results
    }

    fn result(&self, name: &str, identities: Rc<Identities>, table: &Table) -> Option<TableResult> {
        let id = identities.scope.table;
        let stored = self.stored.get(&id);
        let mut change = stored.map_or_else(
            || Change::creating(table),
            |stored| Change::between(stored, table),
        );
        if change.is_empty() && !workbook::has_new_results(&change.before, table) {
            return None;
        }
        let figures_move = change.cells_changed() + change.rows_added + change.rows_removed > 0;
        if table.place().is_none() && stored.is_some() && figures_move {
            workbook::outdate_surround(&mut change.after);
        }
        Some(TableResult {
            id,
            name: name.to_owned(),
            is_new: stored.is_none(),
            change,
            identities,
        })
    }
}
