//! Undo and Redo: within the plan if there is one, and otherwise in the history.

use super::Session;
use crate::activity::Activity;
use crate::activity::planning::Planning;
use crate::activity::reviewing::undo;
use crate::view::Placement;
use crate::{Host, Outcome};

impl<H: Host> Session<H> {
    pub(super) async fn undo(&mut self) -> Outcome {
        if let Some(draft) = self.activity.close_answer() {
            return draft
                .preview(&mut self.context, Placement::Rearranged)
                .await;
        }
        self.resume_plan_if(!self.set_aside.undo.is_empty()).await?;
        let context = &mut self.context;
        if let Activity::Planning(planning) = &mut self.activity {
            return planning.step_back(context).await;
        }
        context.catch_up().await?;
        let shared = context.shared.clone();
        let reviewing = shared
            .stoppable("Working it out", undo::undo(context))
            .await??;
        self.activity = Activity::Reviewing(Box::new(reviewing));
        Ok(())
    }

    pub(super) async fn redo(&mut self) -> Outcome {
        self.resume_plan_if(!self.set_aside.redo.is_empty()).await?;
        let context = &mut self.context;
        if let Activity::Planning(planning) = &mut self.activity {
            return planning.step_forward(context).await;
        }
        context.catch_up().await?;
        let shared = context.shared.clone();
        let reviewing = shared
            .stoppable("Working it out", undo::redo(context))
            .await??;
        self.activity = Activity::Reviewing(Box::new(reviewing));
        Ok(())
    }

    async fn resume_plan_if(&mut self, is_set_aside: bool) -> Outcome {
        self.activity.close_download();
        if is_set_aside {
            let revisions = std::mem::take(&mut self.set_aside);
            self.activity =
                Activity::Planning(Planning::resumed(&mut self.context, revisions).await?);
        }
        Ok(())
    }
}
