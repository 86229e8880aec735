//! Public files on GitHub. No token is ever sent.

use crate::{ConnectError, encoded, is_name};
use serde::Deserialize;

pub const HOST: &str = "github.com";
/// With it, a commit comes as its bare hash.
pub const HASH_ONLY: (&str, &str) = ("accept", "application/vnd.github.sha");
/// Each try costs one of the hour's 60 requests.
const MAX_BRANCH_PARTS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct RepositoryAddress {
    repository: String,
    /// A branch, tag or commit and then a path. A branch may have slashes, so only GitHub can tell
    /// where it ends.
    rest: Vec<String>,
    pub is_file: bool,
}

/// A repository at one commit.
#[derive(Clone, Debug)]
pub struct Commit {
    repository: String,
    pub hash: String,
}

#[derive(Deserialize)]
pub struct Listing {
    pub tree: Vec<Entry>,
    pub truncated: bool,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: String,
    mode: String,
    #[serde(default)]
    pub size: u64,
}

impl RepositoryAddress {
    pub(crate) fn parse(path: &[String], is_raw: bool) -> Option<RepositoryAddress> {
        let ([owner, name], rest) = path.split_first_chunk()?;
        let (is_file, rest) = match rest.split_first() {
            _ if is_raw => (true, rest),
            None => (false, rest),
            Some((view, rest)) if ["blob", "raw", "tree"].contains(&&**view) => {
                (view != "tree", rest)
            }
            Some(_) => return None,
        };
        let rest = if rest.len() > 2 && rest[0] == "refs" {
            &rest[2..]
        } else {
            rest
        };
        let is_sound = is_name(owner)
            && is_name(name)
            && is_path(&rest.join("/"))
            && (rest.len() > 1 || !is_file);
        let repository = format!("{owner}/{}", name.trim_end_matches(".git"));
        is_sound.then(|| RepositoryAddress {
            repository,
            rest: rest.to_vec(),
            is_file,
        })
    }

    /// Each way to read the address, likeliest first: the URL that gives its commit, and the path.
    pub fn readings(&self) -> Vec<(String, String)> {
        let url = |name: &str| {
            format!(
                "https://api.github.com/repos/{}/commits/{}",
                self.repository,
                encoded(name)
            )
        };
        if self.rest.is_empty() {
            return vec![(url("HEAD"), String::new())];
        }
        let most = (self.rest.len() - usize::from(self.is_file)).min(MAX_BRANCH_PARTS);
        (1..=most)
            .map(|parts| {
                (
                    url(&self.rest[..parts].join("/")),
                    self.rest[parts..].join("/"),
                )
            })
            .collect()
    }

    pub fn commit(&self, reply: &[u8]) -> Result<Commit, ConnectError> {
        let hash = String::from_utf8_lossy(reply).trim().to_owned();
        let is_hash = hash.len() >= 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash
            .then(|| Commit {
                repository: self.repository.clone(),
                hash,
            })
            .ok_or(ConnectError::Garbled("GitHub"))
    }
}

fn is_path(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "." | ".."))
}

impl Commit {
    pub fn listing_url(&self) -> String {
        format!(
            "https://api.github.com/repos/{}/git/trees/{}?recursive=1",
            self.repository, self.hash
        )
    }

    pub fn file_url(&self, path: &str) -> String {
        format!(
            "https://raw.githubusercontent.com/{}/{}/{}",
            self.repository,
            self.hash,
            encoded(path)
        )
    }

    /// The lasting address of a file, for its provenance.
    pub fn address(&self, path: &str) -> String {
        format!(
            "https://github.com/{}/blob/{}/{}",
            self.repository,
            self.hash,
            encoded(path)
        )
    }
}

impl Listing {
    /// The ordinary files within a folder, at any depth.
    pub fn parse(reply: &[u8], folder: &str) -> Result<Listing, ConnectError> {
        let mut listing: Listing =
            serde_json::from_slice(reply).map_err(|_| ConnectError::Garbled("GitHub"))?;
        let is_within = |path: &str| {
            folder.is_empty()
                || path
                    .strip_prefix(folder)
                    .is_some_and(|rest| rest.starts_with('/'))
        };
        listing.tree.retain(|entry| {
            entry.mode.starts_with("100") && is_path(&entry.path) && is_within(&entry.path)
        });
        Ok(listing)
    }
}

pub fn check_file(path: &str, bytes: &[u8]) -> Result<(), ConnectError> {
    if bytes.starts_with(b"version https://git-lfs.") {
        Err(ConnectError::Pointer(path.to_owned()))
    } else {
        Ok(())
    }
}

pub fn refusal(status: u16, body: &[u8]) -> ConnectError {
    match status {
        429 => ConnectError::RateLimit,
        403 if String::from_utf8_lossy(body).contains("rate limit") => ConnectError::RateLimit,
        // 409 is an empty repository, and 422 an unknown branch.
        404 | 409 | 422 => ConnectError::NotFound,
        _ => ConnectError::Unavailable("GitHub", status),
    }
}
