//! The requests of one approved job.

use crate::context::Context;
use crate::{Host, HttpRequest, Outcome, Outgoing};
use connectors::ConnectError;
use ledger::{Base, Digest, Kind, Policy, Proposal};

const MAX_MEGABYTES: usize = 250;

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Sheets,
    GitHub,
}

impl Service {
    pub fn host(self) -> &'static str {
        match self {
            Service::Sheets => connectors::sheets::HOST,
            Service::GitHub => connectors::github::HOST,
        }
    }

    fn refusal(self, status: u16, body: &[u8]) -> ConnectError {
        match self {
            Service::Sheets => connectors::sheets::refusal(status, body),
            Service::GitHub => connectors::github::refusal(status, body),
        }
    }
}

pub fn get(url: String) -> HttpRequest {
    HttpRequest {
        url,
        headers: Vec::new(),
        body: None,
    }
}

pub struct Requests<'a, H: Host> {
    pub context: &'a mut Context<H>,
    pub approved: Digest,
    /// The request that the user saw, until it has gone.
    pub first: Option<Proposal<Outgoing>>,
    service: Service,
    token: &'a planner::Key,
}

impl<'a, H: Host> Requests<'a, H> {
    pub fn new(
        context: &'a mut Context<H>,
        service: Service,
        first: Proposal<Outgoing>,
        token: &'a planner::Key,
    ) -> Self {
        Requests {
            context,
            approved: first.id(),
            first: Some(first),
            service,
            token,
        }
    }

    pub async fn fetch(
        &self,
        permit: &ledger::Permit<Outgoing>,
        max_bytes: usize,
    ) -> (ledger::Outcome, Outcome<Option<crate::context::Reply>>) {
        // Google's token goes to Google alone.
        let no_key = planner::Key::default();
        let key = if self.service == Service::Sheets {
            self.token
        } else {
            &no_key
        };
        self.context.fetch(permit, key, max_bytes).await
    }

    pub async fn download(&mut self, request: HttpRequest) -> Outcome<Vec<u8>> {
        let host = self.service.host();
        let proposal = self.first.take().unwrap_or_else(|| {
            let outgoing = Outgoing {
                kind: Kind::Fetch,
                recipient: host.to_owned(),
                request,
            };
            self.context
                .proposal(outgoing, Base::NOTHING, Policy::Granted(self.approved))
        });
        let id = proposal.id();
        let permit = self.context.workspace.ledger.approve(proposal, id).await?;
        let max_bytes = MAX_MEGABYTES * 1_000_000;
        let (outcome, reply) = self.fetch(&permit, max_bytes).await;
        self.context
            .workspace
            .ledger
            .finish(permit, outcome)
            .await?;
        match reply?.ok_or_else(|| ConnectError::Unreachable(host.to_owned()))? {
            (200, body) if body.len() > max_bytes => {
                Err(ConnectError::TooLarge(MAX_MEGABYTES).into())
            }
            (200, body) => Ok(body),
            (status, body) => Err(self.service.refusal(status, &body).into()),
        }
    }
}
