//! Approving and discarding.

use super::Session;
use crate::activity::planning::Planning;
use crate::activity::{Activity, reject};
use crate::context::Pending;
use crate::view::Placement;
use crate::{EngineError, Host, Outcome};
use ledger::{Key, LedgerError, Write};
use protocol::{Event, Page};

impl<H: Host> Session<H> {
    pub(super) async fn approve(&mut self, id: &str, key: &planner::Key) -> Outcome {
        if let Some(pending) = self.activity.take_write(|pending| pending.has_id(id)) {
            return self.commit(pending).await;
        }
        match &mut self.activity {
            Activity::Downloading(own) if own.awaits(id) => match self.activity.close_download() {
                Some(download) => download.hand_over(&mut self.context).await,
                None => Ok(()),
            },
            Activity::Connecting(own) if own.awaits(id) => {
                if let Some(next) = own.approve(&mut self.context, key).await {
                    self.activity = next;
                }
                self.refresh().await
            }
            _ => self.asker().approve(id, key).await,
        }
    }

    async fn commit(&mut self, Pending { proposal, .. }: Pending<Write>) -> Outcome {
        let context = &mut self.context;
        context.host().emit(Event::Busy {
            label: "Saving".into(),
            stoppable: false,
        });
        let title = proposal.effect().turn.titled(&proposal.effect().title);
        let written = proposal
            .effect()
            .edits
            .iter()
            .filter_map(|(key, item)| Some((key.table()?, &item.as_ref()?.name)));
        let shown = self.activity.pane().view.as_ref().map(|view| view.tab.id);
        let first_by_name = written
            .clone()
            .min_by_key(|(_, name)| *name)
            .map(|(id, _)| id);
        let to_open = shown
            .filter(|id| {
                proposal
                    .effect()
                    .edits
                    .get(&Key::Table(*id))
                    .is_some_and(Option::is_some)
            })
            .or(first_by_name);
        let history = match &self.activity {
            Activity::Restoring(own) => own.history(context.host())?,
            _ => None,
        };
        let id = proposal.id();
        let ledger = &mut context.workspace.ledger;
        let committed = ledger
            .commit(proposal, id, history.into_iter().flatten())
            .await;
        // Forgetting can fail after it has erased something.
        if matches!(
            committed,
            Ok(()) | Err(LedgerError::NoRoomToErase | LedgerError::NotYetErased)
        ) {
            context.host().emit(Event::Committed);
        }
        if let Err(error) = committed {
            // If this fails too, the first failure is still the one to tell.
            let _ = self.recover_from(&error).await;
            return Err(error.into());
        }
        context.current = to_open.or(context.current);
        context.tell(format!("Saved. {title}"));
        // The commit stands even if the end of a request cannot be recorded.
        let _ = self.asker().note_commit().await;
        self.set_aside = Default::default();
        let (document, replay) = match std::mem::take(&mut self.activity) {
            Activity::Planning(own) => (own.pane.page, None),
            Activity::Scripting(own) => (own.pane.page, None),
            Activity::Importing(own) => (None, own.replay),
            _ => (None, None),
        };
        self.context
            .catch_up()
            .await
            .or(Err(EngineError::Afterwards))?;
        self.browse(Placement::Kept)
            .await
            .or(Err(EngineError::Afterwards))?;
        self.activity.pane().page =
            document.filter(|page| matches!(page, Page::Report { .. } | Page::Text { .. }));
        let Some(recipe) = replay else { return Ok(()) };
        let planning = Planning::of_recipe(&mut self.context, recipe).await?;
        self.activity.begin_plan(&mut self.context, planning).await
    }

    /// An approval works once, so after a failure the user gets a fresh proposal or the news of a
    /// conflict.
    async fn recover_from(&mut self, error: &LedgerError) -> Outcome {
        let context = &mut self.context;
        let caught_up = context.catch_up().await;
        match &mut self.activity {
            // Each proposes again when the command ends.
            Activity::Planning(_) => {}
            Activity::Importing(own) if matches!(error, LedgerError::Conflict(_)) => {
                own.take_free_names(context)
            }
            Activity::Importing(_) => {}
            Activity::Scripting(own) => own.reset(context).await,
            _ => self.browse(Placement::Rearranged).await?,
        }
        caught_up
    }

    pub(super) async fn discard(&mut self) -> Outcome {
        if let Some(download) = self.activity.close_download() {
            return reject(&mut self.context, download.proposal).await;
        }
        if let Some(draft) = self.activity.close_answer() {
            return draft
                .preview(&mut self.context, Placement::Rearranged)
                .await;
        }
        let write = self.activity.take_write(|_| true);
        let request = match &mut self.activity {
            Activity::Connecting(own) => own.proposal.take(),
            _ => None,
        };
        self.activity = Activity::default();
        self.refresh().await?;
        reject(&mut self.context, request).await?;
        reject(&mut self.context, write).await
    }
}
