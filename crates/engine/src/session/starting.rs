//! Opening the workspace, afresh or in place of an engine that was ended.

use super::Session;
use crate::activity::planning::Planning;
use crate::context::Context;
use crate::plan::Record;
use crate::{EngineError, Host, Outcome, audit};
use ledger::{Kind, Stage};
use protocol::{Catalogue, Event, Notice, ProviderInfo};
use serde::{Deserialize, Serialize};
use table::TableId;

/// A long calculation cannot hear Stop, so the page then ends the whole worker. This is what the
/// next one goes on from.
#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    current: Option<TableId>,
    record: Option<String>,
}

impl Checkpoint {
    pub fn announce<H: Host>(context: &Context<H>, record: Option<&Record>) {
        let checkpoint = Checkpoint {
            current: context.current,
            record: record.map(Record::to_json),
        };
        context.host().emit(Event::Checkpoint(
            serde_json::to_string(&checkpoint).unwrap_or_default(),
        ));
    }
}

fn catalogue() -> Catalogue {
    let describe = |provider: planner::Provider| ProviderInfo {
        has_models: provider.is_http(),
        takes_key: provider.is_http() && !provider.small,
        on_device: provider.wire == planner::Wire::OnDevice,
        id: provider.id,
        label: provider.label,
        models: provider.models,
    };
    let functions = steps::schema::FUNCTIONS
        .iter()
        .map(|function| format!("{}({})", function.name, function.arguments));
    Catalogue {
        steps: steps::schema::catalogue(),
        functions: functions.collect(),
        providers: planner::Provider::all().into_iter().map(describe).collect(),
    }
}

fn interruption((kind, stage): (Kind, Stage)) -> String {
    match (kind, stage) {
        (Kind::Download | Kind::Backup, _) => {
            "A download was interrupted, and may not have arrived.".to_owned()
        }
        (Kind::Prune, _) => "Forgetting the history was interrupted. The tables and files are \
             as they were. Forget it again to be sure that everything is \
             erased."
            .to_owned(),
        (_, Stage::Uncertain) => "A request was interrupted. It may have been received, and was \
                                  not sent again."
            .to_owned(),
        _ => format!(
            "Saving was interrupted ({}). The workspace is as it was before it.",
            audit::word(kind)
        ),
    }
}

impl<H: Host> Session<H> {
    pub(super) async fn start(&mut self, checkpoint: Option<String>) -> Outcome {
        let context = &mut self.context;
        context.host().emit(Event::Catalogue(catalogue()));
        context.host().emit(Event::Busy {
            label: "Opening the workspace".into(),
            stoppable: false,
        });
        if checkpoint.is_some() {
            context.tell(EngineError::Stopped.to_string());
        }
        // A full store must not keep the workspace from opening.
        let interrupted = context.workspace.ledger.recover().await.unwrap_or_default();
        if !interrupted.is_empty() {
            let text = interrupted
                .into_iter()
                .map(interruption)
                .collect::<Vec<_>>()
                .join(" ");
            context.notice = Some(Notice {
                text,
                is_error: true,
            });
        }
        let checkpoint: Checkpoint = checkpoint
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_default();
        context.current = checkpoint.current;
        self.refresh().await?;
        let Some(record) = checkpoint.record else {
            return Ok(());
        };
        let mut planning =
            Planning::of_record(&mut self.context, Record::from_json(&record)?.0).await?;
        planning.previewed = false;
        self.activity.begin_plan(&mut self.context, planning).await
    }
}
