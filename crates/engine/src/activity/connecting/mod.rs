//! Fetching from Google Sheets and GitHub. The user approves the first request, and those that it
//! leads to rest on it.

mod github;
mod requests;
mod sheets;
mod write_back;

use super::Activity;
use crate::context::{Context, Pending};
use crate::pane::Pane;
use crate::{EngineError, Host, HttpRequest, Outcome, Outgoing};
use connectors::github::{Commit, RepositoryAddress};
use connectors::sheets::SheetAddress;
use connectors::{Address, ConnectError};
use formats::sheets::BatchError;
use ledger::{Base, Kind, LedgerError};
use protocol::{Connect, ConnectCommand, Event, RemoteFile, Scope};
use requests::{Requests, Service, get};
use sheets::Purpose;
use write_back::Writing;

pub struct Connecting {
    pub pane: Pane,
    /// Of the job's first request.
    pub proposal: Option<Pending<Outgoing>>,
    job: Job,
    warnings: Vec<String>,
    error: Option<String>,
}

enum Job {
    Sheet(SheetAddress, Purpose),
    Repository(RepositoryAddress),
    Files(Commit, Vec<RemoteFile>),
    Write(Box<Writing>),
}

impl Job {
    /// The requests that the user is shown.
    fn requests(&self) -> Vec<HttpRequest> {
        match self {
            Job::Sheet(address, _) => vec![get(address.outline_url())],
            Job::Repository(address) => address
                .readings()
                .into_iter()
                .take(1)
                .map(|(url, _)| github::commit_request(url))
                .collect(),
            Job::Files(commit, files) => files
                .iter()
                .filter(|file| file.picked)
                .map(|file| get(commit.file_url(&file.path)))
                .collect(),
            Job::Write(writing) => Vec::from_iter(writing.request()),
        }
    }

    fn service(&self) -> Service {
        match self {
            Job::Sheet(..) | Job::Write(_) => Service::Sheets,
            Job::Repository(_) | Job::Files(..) => Service::GitHub,
        }
    }

    fn title_and_purpose(&self) -> (&'static str, &'static str) {
        match self {
            Job::Sheet(_, purpose) => (purpose.title(), purpose.about()),
            Job::Repository(_) => (
                "From GitHub",
                "Asks GitHub which commit this is, then for the file or the list of files. \
                 Nothing of yours is sent.",
            ),
            Job::Files(..) => ("From GitHub", "Tick the files to fetch."),
            Job::Write(_) => ("Write to Google Sheets", write_back::ABOUT),
        }
    }
}

impl Connecting {
    pub async fn begin<H: Host>(
        context: &mut Context<H>,
        command: ConnectCommand,
    ) -> Outcome<Box<Connecting>> {
        let job = match command {
            ConnectCommand::Address(address) => match Address::parse(&address)? {
                Address::Sheet(address) => Job::Sheet(address, Purpose::Import),
                Address::Repository(address) => Job::Repository(address),
            },
            ConnectCommand::Refresh => sheets::job_for_current(context, Purpose::Refresh).await?,
            ConnectCommand::WriteBack => {
                sheets::job_for_current(context, Purpose::WriteBack).await?
            }
            ConnectCommand::Pick(..) => {
                return Err(EngineError::Needs(
                    "That list of files is no longer on screen.",
                ));
            }
        };
        let pane = Pane::backdrop(context).await;
        Ok(Connecting::new(context, job, pane, Vec::new()))
    }

    fn new<H: Host>(
        context: &Context<H>,
        job: Job,
        pane: Pane,
        warnings: Vec<String>,
    ) -> Box<Connecting> {
        let mut connecting = Box::new(Connecting {
            pane,
            proposal: None,
            job,
            warnings,
            error: None,
        });
        connecting.propose(context);
        connecting
    }

    fn propose<H: Host>(&mut self, context: &Context<H>) {
        let (kind, base, action) = match &self.job {
            Job::Sheet(..) => (Kind::Fetch, Base::NOTHING, "and read"),
            Job::Repository(_) | Job::Files(..) => (Kind::Fetch, Base::NOTHING, "and fetch"),
            Job::Write(writing) => (Kind::WriteBack, writing.base.clone(), "and write"),
        };
        let recipient = self.job.service().host().to_owned();
        let first = self.job.requests().into_iter().next();
        self.proposal = first.map(|request| {
            context.propose(
                Outgoing {
                    kind,
                    recipient,
                    request,
                },
                base,
                action,
            )
        });
    }

    pub fn pick<H: Host>(&mut self, context: &Context<H>, path: &str, picked: bool) {
        if let Job::Files(_, files) = &mut self.job
            && let Some(file) = files.iter_mut().find(|file| file.path == path)
        {
            file.picked = picked;
        }
        self.propose(context);
    }

    pub fn awaits(&self, id: &str) -> bool {
        self.proposal
            .as_ref()
            .is_some_and(|pending| pending.has_id(id))
    }

    pub fn describe(&self) -> Connect {
        let (title, about) = self.job.title_and_purpose();
        let line = |request: HttpRequest| match request.body {
            Some(body) => format!("POST {}\n{body}", request.url),
            None => format!("GET {}", request.url),
        };
        Connect {
            title: title.to_owned(),
            about: about.to_owned(),
            request: self
                .job
                .requests()
                .into_iter()
                .map(line)
                .collect::<Vec<_>>()
                .join("\n"),
            warnings: self.warnings.clone(),
            error: self.error.clone(),
            scope: match self.job {
                Job::Sheet(..) => Some(Scope::Read),
                Job::Write(_) => Some(Scope::Write),
                Job::Repository(_) | Job::Files(..) => None,
            },
            files: if let Job::Files(_, files) = &self.job {
                files.clone()
            } else {
                Vec::new()
            },
            review: self.pane.review().cloned(),
            approval: self.proposal.as_ref().map(Pending::approval),
        }
    }

    /// Returns the activity that the job leads to. After a failure this one stays, with a fresh
    /// proposal.
    pub async fn approve<H: Host>(
        &mut self,
        context: &mut Context<H>,
        token: &planner::Key,
    ) -> Option<Activity<H::File>> {
        let first = self.proposal.take()?.proposal;
        let mut requests = Requests::new(context, self.job.service(), first, token);
        let outcome = match &self.job {
            Job::Sheet(address, purpose) => requests.use_sheet(address, *purpose).await,
            Job::Repository(address) => requests.open_repository(address).await,
            Job::Files(commit, files) => {
                let picked = files
                    .iter()
                    .filter(|file| file.picked)
                    .map(|file| file.path.clone());
                requests.fetch_files(commit, picked.collect()).await
            }
            Job::Write(writing) => requests.write_back(writing).await,
        };
        let error = match outcome {
            Ok(next) => return Some(next),
            Err(error) => error,
        };
        if matches!(
            error,
            EngineError::Connect(ConnectError::SignedOut | ConnectError::NoAccess(_))
        ) {
            context.host().emit(Event::SignedOut);
        }
        self.error = Some(token.remove_from(&error.to_string()));
        // If what is on screen no longer holds, the way on is to look at the sheet.
        let to_compare = match (&self.job, error) {
            (
                Job::Write(writing),
                EngineError::Batch(_)
                | EngineError::Unverified(_)
                | EngineError::Ledger(LedgerError::Conflict(_)),
            ) => Some((writing.address.clone(), writing.table)),
            (
                Job::Sheet(address, Purpose::WriteBack(table)),
                EngineError::Batch(BatchError::Moved),
            ) => Some((address.clone(), *table)),
            _ => None,
        };
        if let Some((address, table)) = to_compare {
            self.job = Job::Sheet(address, Purpose::Refresh(table));
            self.warnings.clear();
            self.pane = Pane::backdrop(context).await;
        }
        self.propose(context);
        None
    }
}
