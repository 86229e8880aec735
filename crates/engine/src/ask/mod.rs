//! A conversation with a model. Each request is a proposal, and its reply is only ever text on the
//! screen.

mod replies;
mod sending;

use crate::activity::Activity;
use crate::context::Context;
use crate::{EngineError, Host, HttpRequest, Outcome, Outgoing};
use ledger::{Base, Digest, Key, Kind, Permit, Policy, Proposal};
use planner::wire::{self};
use planner::{BUDGET, Conversation, Material, Provider, Request, Wire};
use protocol::{AskCommand, AskMode, AskSettings, Sent, size_in_words};
use steps::StepError;
use table::TableId;
use table::text::{counted, grouped, listed, quoted};

const MAX_TABLES: usize = 12;

#[derive(Clone)]
struct Task {
    conversation: Conversation,
    settings: AskSettings,
    table: TableId,
    /// The granted tables and files, by hash.
    base: Base,
    /// The approval that began it, which later requests may rest on.
    granted: Option<Digest>,
}

struct Ready {
    proposal: Proposal<Outgoing>,
    info: protocol::Outgoing,
    /// `None` for a request that only lists models.
    task: Option<(Task, Request)>,
}

#[derive(Default)]
pub struct Asking {
    task: Option<Task>,
    ready: Option<Ready>,
    /// A request that the page is carrying, until its answer comes.
    relayed: Option<Permit<Outgoing>>,
    transcript: Vec<(bool, String)>,
    pub sent: Vec<Sent>,
}

/// A conversation, with what it needs of the tab while a command runs.
pub struct Asker<'a, H: Host> {
    pub asking: &'a mut Asking,
    pub context: &'a mut Context<H>,
    pub activity: &'a mut Activity<H::File>,
}

/// What failed, if a model could be asked to repair it: in words that hold no cell, and in full.
pub fn failure<F>(activity: &Activity<F>) -> Option<(String, String)> {
    let (index, cause) = match activity {
        Activity::Planning(planning) => planning.failure()?,
        Activity::Scripting(own) => {
            return Some((
                "The script failed when it ran.".into(),
                own.error.as_ref()?.to_string(),
            ));
        }
        _ => return None,
    };
    let kind = match cause {
        StepError::Script(_) => "its JavaScript failed",
        StepError::Unfit { .. } => "a cell does not fit its column's type",
        StepError::RepeatedKey { .. } => {
            "a key is repeated in the other table, with different values"
        }
        StepError::Calculation { .. } => "its formula could not be worked out for a row",
        StepError::Unusable(_) => "it reads formula results that are out of date",
        _ => "it does not suit the table",
    };
    Some((
        format!(
            "Step {} stopped when it ran on the real table: {kind}.",
            index + 1
        ),
        cause.to_string(),
    ))
}

fn approval(id: Digest, action: &str) -> protocol::Approval {
    protocol::Approval {
        id: id.to_string(),
        action: action.to_owned(),
    }
}

fn budget(task: &Task) -> String {
    let spent = task.conversation.spent();
    format!(
        "{} of {} requests, {} of {} reads, {} of {}, {} of {} tokens",
        spent.requests,
        BUDGET.requests,
        spent.reads,
        BUDGET.reads,
        size_in_words(spent.bytes),
        size_in_words(BUDGET.bytes),
        grouped(spent.tokens),
        grouped(BUDGET.tokens)
    )
}

impl Asking {
    pub fn end_task(&mut self) {
        self.task = None;
        self.ready = None;
        self.transcript.clear();
    }

    pub fn describe(&self, something_failed: bool) -> protocol::Ask {
        protocol::Ask {
            transcript: self.transcript.clone(),
            request: self.ready.as_ref().map(|ready| ready.info.clone()),
            awaiting_paste: self.relayed.is_some()
                && self
                    .task
                    .as_ref()
                    .is_some_and(|task| task.conversation.provider.wire == Wire::Pasted),
            can_repair: something_failed
                && self.ready.is_none()
                && self.relayed.is_none()
                && self
                    .task
                    .as_ref()
                    .is_some_and(|task| task.conversation.has_begun()),
            budget: self.task.as_ref().map(budget),
        }
    }
}

fn provider(id: &str) -> Result<Provider, EngineError> {
    Provider::all()
        .into_iter()
        .find(|provider| provider.id == id)
        .ok_or(EngineError::Needs("Choose who to ask."))
}

impl<H: Host> Asker<'_, H> {
    pub async fn handle(&mut self, command: AskCommand, key: &planner::Key) -> Outcome {
        let reading =
            self.asking.ready.as_ref().and_then(|ready| {
                Some((ready.task.as_ref()?.0.clone(), ready.info.reason.clone()))
            });
        match (command, reading) {
            (AskCommand::Compose { words, .. }, _) if words.trim().is_empty() => {
                self.asking
                    .ready
                    .take_if(|ready| ready.info.words.is_some());
                Ok(())
            }
            (AskCommand::Compose { words, settings }, _) => self.compose(words, settings).await,
            (AskCommand::Withhold(index, withheld), Some((mut task, reason))) => {
                task.conversation.withhold(index, withheld)?;
                self.make_ready(task, None, reason, Policy::Ask);
                Ok(())
            }
            (AskCommand::Refuse, Some((mut task, _))) => {
                self.reject_request().await?;
                task.conversation.refuse()?;
                self.continue_task(task, "The AI will be told that you said no".into());
                self.send_granted(key).await
            }
            (AskCommand::Answer(answer), _) => self.take_answer(answer, key).await,
            (AskCommand::Repair { with_error }, _) => {
                let Some((mut task, (summary, error))) =
                    self.asking.task.clone().zip(failure(self.activity))
                else {
                    return Ok(());
                };
                task.conversation
                    .report_failure(&summary, with_error.then_some(&error))?;
                self.make_ready(task, None, "Ask the AI to repair it".into(), Policy::Ask);
                Ok(())
            }
            (AskCommand::ListModels(id), _) => {
                self.propose_listing(&provider(&id)?);
                Ok(())
            }
            (AskCommand::End, _) => {
                self.abandon_relay().await?;
                self.reject_request().await?;
                self.asking.end_task();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn reject_request(&mut self) -> Outcome {
        match self.asking.ready.take() {
            Some(ready) => Ok(self.context.workspace.ledger.reject(ready.proposal).await?),
            None => Ok(()),
        }
    }

    async fn abandon_relay(&mut self) -> Outcome {
        match self.asking.relayed.take() {
            Some(permit) => self.finish(permit, ledger::Outcome::Uncertain).await,
            None => Ok(()),
        }
    }

    async fn begin_task(&mut self, settings: AskSettings) -> Result<Task, EngineError> {
        let table = self.context.current()?;
        let workspace = &mut self.context.workspace;
        let all = workspace.tables().into_iter().map(|(id, _)| id);
        let others = all.filter(|id| *id != table && !settings.without_tables.contains(id));
        let ids: Vec<TableId> = [table].into_iter().chain(others).take(MAX_TABLES).collect();
        let today = self.context.shared.host.today();
        let mut material = Material {
            reveal_names: settings.reveal_names,
            today,
            ..Material::default()
        };
        for id in &ids {
            match workspace.table(*id).await {
                Ok(loaded) => material
                    .tables
                    .push((workspace.table_item(*id)?.name.clone(), loaded)),
                Err(error) if *id == table => return Err(error),
                Err(_) => {}
            }
        }
        for path in settings
            .with_files
            .iter()
            .filter(|path| !planner::secrets::is_credential_path(path))
        {
            material.files.extend(
                self.context
                    .workspace
                    .text(path)
                    .await
                    .ok()
                    .map(|text| (path.clone(), text)),
            );
        }
        let base = self.context.workspace.base(
            ids.into_iter()
                .map(Key::Table)
                .chain(material.files.keys().cloned().map(Key::File)),
        );
        Ok(Task {
            conversation: Conversation::new(
                provider(&settings.provider)?,
                settings.model.trim().to_owned(),
                material,
            ),
            settings,
            table,
            base,
            granted: None,
        })
    }

    async fn compose(&mut self, words: String, settings: AskSettings) -> Outcome {
        self.asking.ready = None;
        // What one provider was told never passes to another.
        let same = |task: &&Task| {
            task.settings == settings
                && Some(task.table) == self.context.current
                && self.context.workspace.moved(&task.base).is_empty()
        };
        let mut task = match self.asking.task.as_ref().filter(same) {
            Some(task) => task.clone(),
            None => self.begin_task(settings).await?,
        };
        let mut steps = Vec::new();
        let mut tables = Vec::new();
        if let Activity::Planning(planning) = &*self.activity {
            steps = planning.record().steps();
            for index in 0..=planning.run.stages().len() {
                tables.extend(
                    planning
                        .run
                        .state_before(index)
                        .context
                        .tables()
                        .map(|(_, table)| table),
                );
            }
        }
        task.conversation.say(&words, &steps, &tables)?;
        self.make_ready(
            task,
            Some(words),
            "What the AI will see".into(),
            Policy::Ask,
        );
        Ok(())
    }

    fn make_ready(&mut self, task: Task, words: Option<String>, reason: String, policy: Policy) {
        let Some(request) = task.conversation.request() else {
            return;
        };
        let provider = &task.conversation.provider;
        let model = &task.conversation.model;
        let message = &request.message;
        let (recipient, action) = match provider.wire {
            Wire::Pasted => ("the clipboard, for your own chat".to_owned(), "and copy"),
            Wire::OnDevice => ("Chrome's model on this device".to_owned(), "and ask"),
            _ => (format!("{model} at {}", provider.host()), "and send"),
        };
        let grant =
            (task.settings.mode == AskMode::OnceForTask && task.granted.is_none()).then(|| {
                format!(
                    "This also lets the AI read cell values from the tables and files named here, \
                     without asking again: up to {} reads of 200 rows, and {} in all.",
                    BUDGET.reads,
                    size_in_words(BUDGET.bytes)
                )
            });
        let warnings = [
            grant,
            (message.secrets_masked > 0).then(|| {
                format!(
                    "Masked: {} that looked like a key or password.",
                    counted(message.secrets_masked, "passage")
                )
            }),
            (!message.instructions.is_empty()).then(|| {
                format!(
                    "Some of your data reads like an order to the AI: {}. It is marked as data, \
                     but check the plan with care.",
                    listed(message.instructions.iter().map(|text| quoted(text)))
                )
            }),
        ];
        let outgoing = Outgoing {
            kind: Kind::Send,
            recipient: recipient.clone(),
            request: HttpRequest {
                url: request.url.clone(),
                headers: request.headers.clone(),
                body: Some(request.body.clone()),
            },
        };
        let proposal = self.context.proposal(outgoing, task.base.clone(), policy);
        let info = protocol::Outgoing {
            approval: approval(proposal.id(), action),
            words,
            reason,
            provider: provider.id.clone(),
            recipient,
            message: message.text().to_owned(),
            body: request.body.clone(),
            holds_values: message.holds_values,
            can_refuse: request.answers_read,
            hides_names: task.conversation.hides_names(),
            warnings: warnings.into_iter().flatten().collect(),
            columns: request.columns.clone(),
        };
        self.asking.ready = Some(Ready {
            proposal,
            info,
            task: Some((task, request)),
        });
    }

    /// Prepares a request that the user did not write. It goes unasked only within what the first
    /// approval allowed.
    fn continue_task(&mut self, task: Task, reason: String) {
        let allowed = task
            .conversation
            .request()
            .is_some_and(|Request { message, .. }| match task.settings.mode {
                _ if task.conversation.provider.wire == Wire::Pasted
                    || !message.instructions.is_empty() =>
                {
                    false
                }
                AskMode::EveryRequest => false,
                AskMode::WhenValuesLeave => !message.holds_values,
                AskMode::OnceForTask => true,
            });
        let policy = task
            .granted
            .filter(|_| allowed)
            .map_or(Policy::Ask, Policy::Granted);
        self.make_ready(task, None, reason, policy);
    }

    fn propose_listing(&mut self, provider: &Provider) {
        let request = HttpRequest {
            url: wire::models_url(provider),
            headers: wire::headers(provider),
            body: None,
        };
        let message = format!("GET {}", request.url);
        let recipient = provider.host().to_owned();
        let outgoing = Outgoing {
            kind: Kind::Fetch,
            recipient: recipient.clone(),
            request,
        };
        let proposal = self.context.proposal(outgoing, Base::NOTHING, Policy::Ask);
        let info = protocol::Outgoing {
            approval: approval(proposal.id(), "and list models"),
            reason: "Only your key is sent".to_owned(),
            provider: provider.id.clone(),
            recipient,
            message,
            ..protocol::Outgoing::default()
        };
        self.asking.ready = Some(Ready {
            proposal,
            info,
            task: None,
        });
    }
}
