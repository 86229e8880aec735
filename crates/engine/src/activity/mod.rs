//! What a tab is doing. Each activity owns its state, its proposal and its view, so no two can
//! disagree.

pub mod browsing;
pub mod connecting;
pub mod downloading;
pub mod importing;
pub mod merging;
pub mod planning;
pub mod restoring;
pub mod reviewing;
pub mod scripting;

use crate::context::{Context, Pending};
use crate::pane::Pane;
use crate::{Host, Outcome};
use browsing::Browsing;
use connecting::Connecting;
use downloading::Downloading;
use importing::Importing;
use ledger::{Effect, Write};
use merging::Merging;
use planning::Planning;
use restoring::Restoring;
use reviewing::Reviewing;
use scripting::Scripting;

pub enum Activity<F> {
    Browsing(Box<Browsing>),
    Importing(Box<Importing<F>>),
    Planning(Box<Planning>),
    Scripting(Box<Scripting>),
    Reviewing(Box<Reviewing>),
    Restoring(Box<Restoring<F>>),
    Merging(Box<Merging>),
    Connecting(Box<Connecting>),
    Downloading(Box<Downloading<F>>),
}

impl<F> Default for Activity<F> {
    fn default() -> Self {
        Activity::Browsing(Box::default())
    }
}

impl<F> Activity<F> {
    pub fn describe(&self, tables: &[(table::TableId, &ledger::Item)]) -> protocol::Activity {
        match self {
            Activity::Browsing(own) => protocol::Activity::Browsing(own.describe()),
            Activity::Importing(own) => protocol::Activity::Importing(own.describe()),
            Activity::Planning(own) => protocol::Activity::Planning(own.describe(tables)),
            Activity::Scripting(own) => protocol::Activity::Scripting(own.describe()),
            Activity::Reviewing(own) => protocol::Activity::Reviewing(own.describe()),
            Activity::Restoring(own) => protocol::Activity::Restoring(own.describe()),
            Activity::Merging(own) => protocol::Activity::Merging(own.describe()),
            Activity::Connecting(own) => protocol::Activity::Connecting(own.describe()),
            Activity::Downloading(own) => protocol::Activity::Downloading(own.describe()),
        }
    }

    pub fn pane(&mut self) -> &mut Pane {
        match self {
            Activity::Browsing(own) => &mut own.pane,
            Activity::Importing(own) => &mut own.pane,
            Activity::Planning(own) => &mut own.pane,
            Activity::Scripting(own) => &mut own.pane,
            Activity::Reviewing(own) => &mut own.pane,
            Activity::Restoring(own) => &mut own.reviewing.pane,
            Activity::Merging(own) => &mut own.reviewing.pane,
            Activity::Connecting(own) => &mut own.pane,
            Activity::Downloading(own) => own.beneath.pane(),
        }
    }

    /// Takes the write that is waiting for approval, if `wanted` accepts it.
    pub fn take_write(
        &mut self,
        wanted: impl FnOnce(&Pending<Write>) -> bool,
    ) -> Option<Pending<Write>> {
        let slot = match self {
            Activity::Importing(own) => &mut own.proposal,
            Activity::Planning(own) => &mut own.proposal,
            Activity::Scripting(own) => &mut own.proposal,
            Activity::Reviewing(own) => &mut own.proposal,
            Activity::Restoring(own) => &mut own.reviewing.proposal,
            Activity::Merging(own) => &mut own.reviewing.proposal,
            Activity::Browsing(_) | Activity::Connecting(_) | Activity::Downloading(_) => {
                return None;
            }
        };
        slot.take_if(|pending| wanted(pending))
    }

    /// Turns to a plan, and runs it if it is to be previewed.
    pub async fn begin_plan<H: Host>(
        &mut self,
        context: &mut Context<H>,
        mut planning: Box<Planning>,
    ) -> Outcome {
        let outcome = planning
            .preview(context, crate::view::Placement::Rearranged)
            .await;
        *self = Activity::Planning(planning);
        outcome
    }

    /// This activity, or the one that it covers if it is a download.
    pub fn beneath_download(&mut self) -> &mut Activity<F> {
        match self {
            Activity::Downloading(own) => &mut own.beneath,
            other => other,
        }
    }

    /// If an answer covers a plan, goes back to that. Returns it.
    pub fn close_answer(&mut self) -> Option<&mut Planning> {
        let Activity::Planning(own) = self else {
            return None;
        };
        *own = own.draft.take()?;
        Some(own)
    }

    /// Ends a download that is in front. Returns it, without what it covered.
    pub fn close_download(&mut self) -> Option<Box<Downloading<F>>> {
        match std::mem::take(self) {
            Activity::Downloading(mut own) => {
                *self = std::mem::take(&mut own.beneath);
                Some(own)
            }
            other => {
                *self = other;
                None
            }
        }
    }
}

/// Records that the user turned a proposal down.
pub async fn reject<H: Host, E: Effect>(
    context: &mut Context<H>,
    pending: Option<Pending<E>>,
) -> Outcome {
    match pending {
        Some(pending) => Ok(context.workspace.ledger.reject(pending.proposal).await?),
        None => Ok(()),
    }
}
