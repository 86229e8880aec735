//! The workspace as a ZIP of text. `docs/workspace.md` describes it.

mod contents;
mod export;
mod folder;
mod read;
mod wasmhatch;

pub use contents::{Contents, Objects};
pub use export::{Exporter, export_history};
pub use read::{Portable, open};
pub use wasmhatch::Hatched;

use crate::Digest;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use table::parcel::PartText;
use table::text::safe_name;

const MANIFEST: &str = "manifest.json";
const KIND: &str = "countersign.workspace";
/// Each version can hold the objects of the store of that version. The layout is the same.
const VERSION: u32 = 5;
const LEDGER: &str = "ledger/ledger.jsonl";
const OBJECTS: &str = "history/objects-";
pub const ROOTS: [&str; 5] = ["inputs", "work", "outputs", "scripts", "workflows"];

#[derive(Serialize, Deserialize)]
struct Manifest {
    kind: String,
    version: u32,
    exported_at: u64,
    /// The newest commit, and the hash of the ledger's last entry.
    commit: Digest,
    last_entry: Digest,
    files: Vec<Listed>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Listed {
    path: String,
    bytes: u64,
    sha256: Digest,
}

/// One line of a history file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    Text(Cow<'a, str>),
    #[serde(borrow)]
    Part(PartText<'a>),
}

#[derive(Debug, thiserror::Error)]
pub enum PortableError {
    #[error(transparent)]
    Archive(#[from] formats::ReadError),
    #[error(transparent)]
    Ledger(#[from] crate::LedgerError),
    #[error("The backup could not be read or written: {0}.")]
    Io(#[from] std::io::Error),
    #[error("This ZIP is not a workspace: it has no manifest from Countersign or WasmHatch.")]
    NotAWorkspace,
    #[error("This workspace is version {0}, which needs a newer Countersign.")]
    Version(u32),
    #[error("{} {problem}. Use another copy of the backup.", table::text::quoted(.path))]
    File { path: String, problem: &'static str },
}

fn faulty(path: &str, problem: &'static str) -> PortableError {
    PortableError::File {
        path: path.to_owned(),
        problem,
    }
}

/// Whether a path lies under one of the five roots and is safe to unpack on any system.
pub fn is_workspace_path(path: &str) -> bool {
    let safe = |name: &str| !name.is_empty() && name == safe_name(name);
    path.len() <= 400
        && path
            .split_once('/')
            .is_some_and(|(root, rest)| ROOTS.contains(&root) && rest.split('/').all(safe))
}
