//! The ledger's lines. Their types have no room for a cell, a file's contents, a message or a key.

use crate::{Digest, LedgerError};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Import,
    Edit,
    Save,
    Rename,
    Delete,
    Undo,
    Redo,
    Restore,
    Prune,
    Clear,
    Download,
    Backup,
    Send,
    Fetch,
    WriteBack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Proposed,
    Approved,
    Rejected,
    Started,
    Committed,
    Conflict,
    Failed,
    Uncertain,
}

/// Why an effect may go ahead.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    /// The user is asked.
    Ask,
    /// It is within what the user granted by approving this earlier proposal.
    Granted(Digest),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    pub content: Digest,
    pub bytes: u64,
    /// The host and model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recipient: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Digest>,
    /// Sent and received.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<[u64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub number: u64,
    pub previous: Digest,
    /// Milliseconds since 1970.
    pub at: u64,
    pub proposal: Digest,
    pub kind: Kind,
    pub stage: Stage,
    pub policy: Policy,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facts: Option<Facts>,
}

#[derive(Serialize, Deserialize)]
struct Sealed<'a> {
    sha256: Digest,
    #[serde(borrow)]
    entry: &'a RawValue,
}

/// A line of JSON that holds a value and its hash.
pub(crate) fn seal(value: &impl Serialize) -> (String, Digest) {
    let json = serde_json::to_string(value).unwrap_or_default();
    let digest = Digest::of(&json);
    (
        format!("{{\"sha256\":\"{digest}\",\"entry\":{json}}}\n"),
        digest,
    )
}

pub(crate) fn unseal<T: serde::de::DeserializeOwned>(line: &[u8]) -> Option<(T, Digest)> {
    let sealed: Sealed = serde_json::from_slice(line).ok()?;
    let value = serde_json::from_str(sealed.entry.get()).ok()?;
    (Digest::of(sealed.entry.get()) == sealed.sha256).then_some((value, sealed.sha256))
}

/// The entries up to the first that is altered, and whether the chain ends at `last`.
pub fn read_chain(text: &[u8], last: Digest) -> (Vec<Entry>, Result<(), LedgerError>) {
    let mut entries = Vec::new();
    let mut previous = Digest::default();
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        let number = entries.len() as u64 + 1;
        match unseal::<Entry>(line)
            .filter(|(entry, _)| entry.previous == previous && entry.number == number)
        {
            Some((entry, digest)) => {
                entries.push(entry);
                previous = digest;
            }
            None => return (entries, Err(LedgerError::Altered(number))),
        }
    }
    let next = entries.len() as u64 + 1;
    (
        entries,
        if previous == last {
            Ok(())
        } else {
            Err(LedgerError::Altered(next))
        },
    )
}

/// The first `count` entries of a chain, and the hash of the last of them.
pub fn sound_start(text: &[u8], count: usize) -> (Vec<u8>, Digest) {
    let lines: Vec<&[u8]> = text
        .split_inclusive(|byte| *byte == b'\n')
        .take(count)
        .collect();
    (
        lines.concat(),
        lines
            .last()
            .and_then(|line| unseal::<Entry>(line))
            .map(|(_, digest)| digest)
            .unwrap_or_default(),
    )
}
