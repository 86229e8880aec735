//! Running a plan, and showing what it does.

use super::Planning;
use super::results::Results;
use crate::context::Context;
use crate::pages::page_of;
use crate::pane::Pane;
use crate::review::{Reviewed, Tab};
use crate::session::Checkpoint;
use crate::view::Placement;
use crate::{Host, Outcome};
use protocol::Event;
use table::text::counted;

impl Planning {
    /// Runs what has not run. The proposal comes later, from `propose`, so that the review need not
    /// wait for hashes.
    pub async fn preview<H: Host>(
        &mut self,
        context: &mut Context<H>,
        placement: Placement,
    ) -> Outcome {
        self.proposal = None;
        self.results = None;
        self.error = None;
        if self.is_empty() {
            return Ok(());
        }
        Checkpoint::announce(context, Some(self.record()));
        let shared = context.shared.clone();
        let ran = shared
            .stoppable("Working it out", self.run_and_review(context, placement))
            .await
            .flatten();
        match ran {
            Ok(Some(pane)) => self.pane = pane,
            Ok(None) => self.show_starting_table(context),
            Err(error) => {
                self.put_on_hold(context);
                return Err(error);
            }
        }
        Ok(())
    }

    /// After Stop the plan stays, and waits to be previewed again.
    fn put_on_hold<H: Host>(&mut self, context: &Context<H>) {
        self.results = None;
        self.previewed = false;
        self.show_starting_table(context);
    }

    fn show_starting_table<H: Host>(&mut self, context: &Context<H>) {
        let id = self.record().start();
        let table = self.run.stored().get(&id).cloned().unwrap_or_default();
        self.pane = Pane::of_table(
            &context.shared,
            Tab::unchanged(id, &self.record().table, &table),
            Placement::Rearranged,
        );
    }

    /// Takes the stored tables that steps have come to name.
    async fn bind_named_tables<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let mut record = self.record().clone();
        for name in record.other_tables() {
            let is_bound = record
                .tables
                .keys()
                .any(|bound| bound.to_lowercase() == name.trim().to_lowercase());
            if let Some(id) = context.workspace.table_named(&name).filter(|_| !is_bound) {
                self.take_table(context, id).await?;
                record
                    .tables
                    .insert(context.workspace.table_item(id)?.name.clone(), id);
            }
        }
        self.run.revise(record);
        self.take_siblings(context).await
    }

    /// `None` if the plan has not run to its end.
    async fn run_and_review<H: Host>(
        &mut self,
        context: &mut Context<H>,
        placement: Placement,
    ) -> Outcome<Option<Pane>> {
        if !self.unbound.is_empty() {
            return Ok(None);
        }
        self.bind_named_tables(context).await?;
        let ran = if self.previewed {
            self.run.run(context.host()).await
        } else {
            self.run.check(context.host()).await
        };
        self.error = ran.err();
        if !self.previewed || self.error.is_some() {
            return Ok(None);
        }
        context.host().emit(Event::Busy {
            label: "Comparing".into(),
            stoppable: true,
        });
        context.host().pause(0).await;
        let reviewed = if self.only_answer {
            self.answer()
        } else {
            self.review(context).await?
        };
        Ok(Some(
            Pane::of_review(context, reviewed, Some(&self.pane), placement).await,
        ))
    }

    async fn review<H: Host>(&mut self, context: &mut Context<H>) -> Outcome<Reviewed> {
        let mut reviewed = Reviewed::new("Review");
        let results = Results::gather(&self.run, context, &mut reviewed).await?;
        reviewed.add_plan(&self.run, &results.tables);
        for file in &results.files {
            let old = context.workspace.text(&file.path).await.ok();
            reviewed.add_file(&file.path, old.as_deref(), Some(&file.text));
            reviewed.page = Some(page_of(&file.path, file.text.clone()));
        }
        // The table that the plan ends on is the one to type in, even if nothing in it has changed
        // yet.
        let last = self.run.latest();
        let is_last = |tab: &Tab| {
            tab.identities
                .as_ref()
                .is_some_and(|own| own.scope == last.identities().scope)
        };
        let is_all_results = results
            .tables
            .iter()
            .all(|own| own.change.is_only_recalculated());
        if !reviewed.tabs.iter().any(is_last) && is_all_results && results.files.is_empty() {
            let id = last.identities().scope.table;
            let table = self.run.under_true_names(id, &last.context.table);
            let tab = Tab::unchanged(id, &last.context.name, &table);
            reviewed.tabs.insert(
                0,
                Tab {
                    identities: Some(last.identities()),
                    ..tab
                },
            );
        }
        for tab in &mut reviewed.tabs {
            tab.editable = is_last(tab);
        }
        if !results.tables.is_empty() || !results.files.is_empty() {
            self.results = Some(results);
        }
        Ok(reviewed)
    }

    /// The table that the plan ends on, to be read and not stored.
    fn answer(&self) -> Reviewed {
        let last = self.run.latest();
        let tables = &last.context;
        let mut reviewed = Reviewed::new("Answer");
        reviewed.say(format!(
            "the answer has {}, and is neither stored nor sent",
            counted(tables.table.rows.len(), "row")
        ));
        if self.draft.is_some() {
            reviewed.note(
                "It starts from the table as last approved. Close it to get back to your changes.",
            );
        }
        for note in self
            .run
            .stages()
            .iter()
            .flat_map(|stage| &stage.report.notes)
            .filter(|note| note.warning)
        {
            reviewed.warn(&note.text);
        }
        reviewed.page = tables
            .files
            .iter()
            .next()
            .map(|(path, text)| page_of(path, text.clone()));
        reviewed.tabs.push(Tab::unchanged(
            last.identities().scope.table,
            &tables.name,
            &tables.table,
        ));
        reviewed
    }

    pub fn awaits_proposal(&self) -> bool {
        self.results.is_some() && self.proposal.is_none()
    }

    pub async fn propose<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let Some(results) = &self.results else {
            return Ok(());
        };
        let title = self
            .pane
            .review()
            .map(|review| review.sentence.clone())
            .unwrap_or_default();
        let shared = context.shared.clone();
        let staged = shared
            .stoppable(
                "Checking",
                results.stage(title, &self.run, &self.taken, context),
            )
            .await;
        let Ok((write, base)) = staged else {
            self.put_on_hold(context);
            return staged.map(drop);
        };
        self.proposal = Some(context.propose(write, base, "changes"));
        self.check_for_conflict(context);
        Ok(())
    }
}
