//! Files from a public repository, at one commit.

use super::requests::{Requests, get};
use super::{Connecting, Job};
use crate::activity::Activity;
use crate::activity::importing::{Fetched, Importing};
use crate::pane::Pane;
use crate::{Attached, EngineError, Host, HttpRequest, Outcome};
use connectors::ConnectError;
use connectors::github::{self, Commit, Listing, RepositoryAddress};
use protocol::RemoteFile;
use table::text::{file_name, grouped};

const MAX_LISTED: usize = 300;
const ENDINGS: [&str; 11] = [
    "csv", "tsv", "xlsx", "xls", "ods", "json", "jsonl", "ndjson", "md", "txt", "js",
];

pub fn commit_request(url: String) -> HttpRequest {
    HttpRequest {
        headers: vec![github::HASH_ONLY],
        ..get(url)
    }
}

fn can_attach(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.contains(&&*ending.to_lowercase()))
        && !planner::secrets::is_credential_path(path)
}

impl<H: Host> Requests<'_, H> {
    pub(super) async fn open_repository(
        &mut self,
        address: &RepositoryAddress,
    ) -> Outcome<Activity<H::File>> {
        for (url, path) in address.readings() {
            let commit = match self.download(commit_request(url)).await {
                Err(EngineError::Connect(ConnectError::NotFound)) => continue,
                reply => address.commit(&reply?)?,
            };
            return if address.is_file {
                self.fetch_files(&commit, vec![path]).await
            } else {
                self.list_files(commit, &path).await
            };
        }
        Err(ConnectError::NotFound.into())
    }

    async fn list_files(&mut self, commit: Commit, folder: &str) -> Outcome<Activity<H::File>> {
        let mut listing = Listing::parse(&self.download(get(commit.listing_url())).await?, folder)?;
        listing.tree.retain(|entry| can_attach(&entry.path));
        let mut warnings = Vec::new();
        if listing.truncated {
            warnings.push(
                "The repository is too large for GitHub to list in full, so files may be missing \
                 here. A file's own address always works."
                    .into(),
            );
        }
        match listing.tree.len() {
            0 => warnings.push("There are no tables or text files here.".into()),
            1..=MAX_LISTED => {}
            count => warnings.push(format!(
                "These are the first {MAX_LISTED} of {} files. Give a folder's address to see \
                 others.",
                grouped(count)
            )),
        }
        let entries = listing.tree.into_iter().take(MAX_LISTED);
        let files = entries
            .map(|entry| RemoteFile {
                path: entry.path,
                bytes: entry.size,
                picked: false,
            })
            .collect();
        let pane = Pane::backdrop(self.context).await;
        Ok(Activity::Connecting(Connecting::new(
            self.context,
            Job::Files(commit, files),
            pane,
            warnings,
        )))
    }

    pub(super) async fn fetch_files(
        &mut self,
        commit: &Commit,
        paths: Vec<String>,
    ) -> Outcome<Activity<H::File>> {
        let mut files = Vec::new();
        for path in paths {
            let bytes = self.download(get(commit.file_url(&path))).await?;
            github::check_file(&path, &bytes)?;
            let attached = Attached {
                name: file_name(&path).to_owned(),
                file: self.context.file_of(&bytes)?,
            };
            files.push((
                attached,
                Some(Fetched {
                    link: commit.address(&path),
                    range: None,
                }),
            ));
        }
        Ok(Activity::Importing(
            Importing::begin(self.context, files, false).await?,
        ))
    }
}
