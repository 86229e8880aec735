//! Carrying an approved request to its provider, and recording how that ended.

use super::{Asker, Ready, budget, provider};
use crate::{EngineError, Host, Outcome, Outgoing};
use ledger::{Kind, LedgerError, Permit, Policy};
use planner::wire::{self, Reply, Stream};
use planner::{PlannerError, Provider};
use protocol::{AskMode, Event, Sent, size_in_words};

/// A provider that says it is busy has done nothing, so asking again is safe. These are the waits.
const RETRY_MILLISECONDS: [u32; 2] = [1_000, 3_000];

impl<H: Host> Asker<'_, H> {
    pub async fn approve(&mut self, id: &str, key: &planner::Key) -> Outcome {
        let ready = self
            .asking
            .ready
            .as_ref()
            .filter(|ready| ready.info.approval.id == id)
            .ok_or(LedgerError::WrongProposal)?;
        let provider = provider(&ready.info.provider)?;
        if provider.needs_key && key.is_empty() {
            return Err(EngineError::Needs(
                "Enter your API key first. It stays in this tab, and goes only to its provider.",
            ));
        }
        if key.is_in(&ready.info.body) {
            return Err(EngineError::Needs(
                "Your key is in the text to be sent. Take it out first.",
            ));
        }
        if provider.is_http()
            && ready
                .task
                .as_ref()
                .is_some_and(|(task, _)| task.conversation.model.is_empty())
        {
            return Err(EngineError::Needs("Choose a model first."));
        }
        self.abandon_relay().await?;
        self.send_ready(key, 0).await?;
        self.send_granted(key).await
    }

    pub(super) async fn send_granted(&mut self, key: &planner::Key) -> Outcome {
        while self
            .asking
            .ready
            .as_ref()
            .is_some_and(|ready| ready.proposal.policy() != Policy::Ask)
        {
            self.send_ready(key, 0).await?;
        }
        Ok(())
    }

    pub(super) async fn finish(
        &mut self,
        permit: Permit<Outgoing>,
        outcome: ledger::Outcome,
    ) -> Outcome {
        if let Some(sent) = self
            .asking
            .sent
            .last_mut()
            .filter(|_| permit.effect().kind == Kind::Send)
        {
            sent.outcome = match outcome {
                ledger::Outcome::Committed { .. } => "answered",
                ledger::Outcome::Uncertain => "no complete answer",
                _ => "refused",
            }
            .to_owned();
        }
        Ok(self
            .context
            .workspace
            .ledger
            .finish(permit, outcome)
            .await?)
    }

    async fn send_ready(&mut self, key: &planner::Key, attempt: usize) -> Outcome {
        let Some(Ready {
            proposal,
            info,
            task,
        }) = self.asking.ready.take()
        else {
            return Ok(());
        };
        let id = proposal.id();
        let permit = self
            .context
            .workspace
            .ledger
            .approve(proposal, id)
            .await
            .inspect_err(|_| self.asking.task = None)?;
        let Some((mut task, request)) = task else {
            return self
                .list_models(permit, &provider(&info.provider)?, key)
                .await;
        };
        if !task.conversation.has_begun() {
            self.asking.transcript.clear();
        }
        task.granted.get_or_insert(id);
        let at = self.context.host().now();
        let outcome = "waiting".to_owned();
        self.asking.sent.push(Sent {
            at,
            recipient: info.recipient,
            outcome,
            message: info.message,
            body: info.body,
            budget: budget(&task),
        });
        let provider = task.conversation.provider.clone();
        if !provider.is_http() {
            self.context.host().emit(match request.constraint {
                Some(constraint) => Event::OnDevice {
                    prompt: request.body,
                    constraint,
                },
                None => Event::Clipboard(Some(request.body)),
            });
            self.asking
                .transcript
                .extend(info.words.map(|words| (true, words)));
            self.asking.task = Some(task);
            self.asking.relayed = Some(permit);
            return Ok(());
        }
        let (outcome, reply) = self.exchange(&permit, &provider, key).await;
        self.finish(permit, outcome).await?;
        match reply {
            Ok(reply) => {
                self.asking
                    .transcript
                    .extend(info.words.map(|words| (true, words)));
                self.take_reply(task, reply).await
            }
            Err(error) => {
                task.conversation.count_attempt();
                let busy = matches!(error, EngineError::Planner(PlannerError::Busy { .. }))
                    && outcome == ledger::Outcome::Failed;
                let wait = RETRY_MILLISECONDS
                    .get(attempt)
                    .filter(|_| busy && task.settings.mode != AskMode::EveryRequest);
                let waited = match wait {
                    Some(wait) => self
                        .context
                        .shared
                        .stoppable(
                            "The provider is busy. Trying again shortly",
                            self.context.host().pause(*wait),
                        )
                        .await
                        .is_ok(),
                    None => false,
                };
                self.make_ready(
                    task,
                    info.words,
                    info.reason,
                    if waited {
                        Policy::Granted(id)
                    } else {
                        Policy::Ask
                    },
                );
                if waited {
                    Box::pin(self.send_ready(key, attempt + 1)).await
                } else {
                    Err(error)
                }
            }
        }
    }

    /// Sends a request and reads its stream. Only an error status proves that nothing was done with
    /// it.
    async fn exchange(
        &self,
        permit: &Permit<Outgoing>,
        provider: &Provider,
        key: &planner::Key,
    ) -> (ledger::Outcome, Result<Reply, EngineError>) {
        let mut stream = Stream::new(provider, key);
        let mut refusal = Vec::new();
        let mut fault = None;
        let mut shown_at = 0;
        let receive = |status: u16, bytes: &[u8]| {
            if status != 200 {
                refusal.extend_from_slice(bytes);
                return refusal.len() < 1 << 16;
            }
            fault = stream.feed(bytes).err();
            if self.context.host().now() > shown_at + 100 {
                let (text, bytes) = stream.progress();
                let latest = &text[text.floor_char_boundary(text.len().saturating_sub(90))..];
                shown_at = self.context.host().now();
                self.context.host().emit(Event::Busy {
                    label: format!(
                        "The AI is answering ({}) {latest}",
                        size_in_words(bytes as u64)
                    ),
                    stoppable: true,
                });
            }
            fault.is_none() && !stream.is_complete()
        };
        let status = self
            .context
            .shared
            .stoppable(
                &format!("Waiting for {}", provider.label),
                self.context.host().send(permit, key, receive),
            )
            .await;
        let complete = stream.is_complete();
        let size = permit.effect().request.body.as_ref().map_or(0, String::len);
        let reply = match (status, fault) {
            (Err(stopped), _) => Err(stopped),
            (_, Some(fault)) => Err(fault.into()),
            (Ok(Ok(status)), _) if status != 200 => {
                return (
                    ledger::Outcome::Failed,
                    Err(wire::refusal(provider, status, &refusal, key).into()),
                );
            }
            (Ok(Err(_)), _) if stream.progress().1 == 0 => Err(provider.unreachable().into()),
            _ => stream.finish(size).map_err(EngineError::from),
        };
        (
            if complete {
                ledger::Outcome::Committed {
                    tokens: reply.as_ref().ok().and_then(|reply| reply.tokens),
                }
            } else {
                ledger::Outcome::Uncertain
            },
            reply,
        )
    }

    async fn list_models(
        &mut self,
        permit: Permit<Outgoing>,
        provider: &Provider,
        key: &planner::Key,
    ) -> Outcome {
        let (outcome, reply) = self.context.fetch(&permit, key, 8 << 20).await;
        self.finish(permit, outcome).await?;
        match reply?.ok_or_else(|| provider.unreachable())? {
            (200, body) => {
                self.context.host().emit(Event::Models {
                    provider: provider.id.clone(),
                    models: wire::models(&body),
                });
                Ok(())
            }
            (status, body) => Err(wire::refusal(provider, status, &body, key).into()),
        }
    }
}
