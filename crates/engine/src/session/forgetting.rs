//! Letting go of what has been erased, whichever tab erased it.

use super::Session;
use crate::activity::Activity;
use crate::view::Placement;
use crate::{Host, Outcome};
use protocol::{Event, PlanCommand};

impl<H: Host> Session<H> {
    pub(super) async fn follow_erasure(&mut self) -> Outcome {
        let erasures = self.context.workspace.status.erasures;
        if self
            .erasures
            .replace(erasures)
            .is_none_or(|seen| seen == erasures)
        {
            return Ok(());
        }
        self.context.host().emit(Event::Forgotten);
        self.context.workspace.keep_in_memory([]);
        self.context.originals.clear();
        self.context.host().calculator().forget();
        self.context.shared.view.take();
        self.set_aside = Default::default();
        self.activity.close_download();
        self.activity.close_answer();
        let ended = self.asker().forget().await;
        let context = &mut self.context;
        // Only what the user brought to this tab goes on, and on the tables as they are now.
        let goes_on = match &mut self.activity {
            Activity::Importing(_) => true,
            Activity::Planning(own) => own.change(context, PlanCommand::Rerun).await.is_ok(),
            Activity::Scripting(own) => {
                own.error = None;
                own.reset(context).await;
                true
            }
            _ => false,
        };
        if !goes_on {
            self.browse(Placement::Rearranged).await?;
        }
        ended
    }
}
