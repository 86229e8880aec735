//! A request as a proposal, with what the user should know before approving it.

use super::{Asker, Ready, Task};
use crate::{Host, HttpRequest, Outgoing};
use ledger::{Base, Digest, Kind, Policy};
use planner::{BUDGET, Disclosed, Holds, Provider, Request, Wire, wire};
use protocol::{AskMode, DoubtfulNames, size_in_words};
use table::text::{counted, listed, quoted};

fn approval(id: Digest, action: &str) -> protocol::Approval {
    protocol::Approval {
        id: id.to_string(),
        action: action.to_owned(),
    }
}

fn warnings(task: &Task, message: &Disclosed) -> Vec<String> {
    let mut warnings = Vec::new();
    if task.settings.mode == AskMode::OnceForTask && task.granted.is_none() {
        warnings.push(format!(
            "This also lets the AI read cell values from the tables and files named here, \
             without asking again: up to {} reads of 200 rows, and {} in all.",
            BUDGET.reads,
            size_in_words(BUDGET.bytes)
        ));
    }
    if !task.unreadable.is_empty() {
        let names = listed(task.unreadable.iter().map(|name| quoted(name)));
        warnings.push(format!("Damaged, and so not described: {names}."));
    }
    if message.secrets_masked > 0 {
        let passages = counted(message.secrets_masked, "passage");
        warnings.push(format!(
            "Masked: {passages} that looked like a key or password."
        ));
    }
    if !message.instructions.is_empty() {
        warnings.push(format!(
            "Some of your data reads like an order to the AI: {}. It is marked as data, but \
             check the plan with care.",
            listed(message.instructions.iter().map(|text| quoted(text)))
        ));
    }
    warnings
}

fn doubtful_names(task: &Task) -> Vec<DoubtfulNames> {
    let describe = |group: planner::DoubtfulNames| DoubtfulNames {
        table: group.table,
        names: group.names,
        are_released: group.are_released,
    };
    task.conversation
        .doubtful_names()
        .into_iter()
        .map(describe)
        .collect()
}

impl<H: Host> Asker<'_, H> {
    pub(super) fn make_ready(
        &mut self,
        task: Task,
        words: Option<String>,
        reason: String,
        policy: Policy,
    ) {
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
            holds: match request.holds {
                Holds::NoValues => protocol::Holds::NoValues,
                Holds::Allowed => protocol::Holds::Allowed,
                Holds::Values => protocol::Holds::Values,
            },
            is_copied: provider.wire == Wire::Pasted,
            can_refuse: request.answers_read,
            doubtful_names: doubtful_names(&task),
            warnings: warnings(&task, message),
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
    pub(super) fn continue_task(&mut self, task: Task, reason: String) {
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
                AskMode::WhenValuesLeave => message.holds != Holds::Values,
                AskMode::OnceForTask => true,
            });
        let policy = task
            .granted
            .filter(|_| allowed)
            .map_or(Policy::Ask, Policy::Granted);
        self.make_ready(task, None, reason, policy);
    }

    pub(super) fn propose_listing(&mut self, provider: &Provider) {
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
