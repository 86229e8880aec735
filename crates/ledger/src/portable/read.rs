//! Checks a portable ZIP from end to end before any of it is used.

use super::folder::{Folder, MAX_HELD_BYTES};
use super::*;
use crate::{Commit, Snapshot, read_chain};
use std::collections::{HashMap, HashSet};
use std::io::{Read, Seek};
use table::parcel::Part;

const MAX_MANIFEST_BYTES: u64 = 64 << 20;

pub enum Portable {
    Countersign(Box<Contents>),
    WasmHatch(Hatched),
}

pub(super) fn objects_in(path: &str, text: &str) -> Result<Vec<(Vec<u8>, bool)>, PortableError> {
    let object = |line| match serde_json::from_str(line)
        .map_err(|_| faulty(path, "holds a line that is not a stored object"))?
    {
        Line::Text(text) => Ok((text.into_owned().into_bytes(), false)),
        Line::Part(part) => Ok((part.into_bytes(), true)),
    };
    text.lines().map(object).collect()
}

/// `pause` is told the share done, and lets the caller stop.
pub async fn open(
    source: impl Read + Seek,
    pause: impl AsyncFn(f32),
) -> Result<Portable, PortableError> {
    let mut folder = Folder::open(source)?;
    if folder.has(wasmhatch::MANIFEST) {
        return wasmhatch::read(&mut folder).map(Portable::WasmHatch);
    }
    let manifest = folder
        .has(MANIFEST)
        .then(|| folder.read_whole(MANIFEST, MAX_MANIFEST_BYTES))
        .transpose()?;
    let manifest = manifest
        .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok())
        .filter(|manifest| manifest["kind"] == KIND);
    let manifest = manifest.ok_or(PortableError::NotAWorkspace)?;
    if let Some(version) = manifest["version"]
        .as_u64()
        .filter(|version| *version > u64::from(VERSION))
    {
        return Err(PortableError::Version(version as u32));
    }
    let manifest: Manifest = serde_json::from_value(manifest)
        .map_err(|_| faulty(MANIFEST, "is not laid out as a manifest"))?;
    folder.check_nothing_else(MANIFEST, &manifest.files)?;

    let mut texts = HashMap::new();
    let mut parts = HashMap::new();
    let mut history_files = Vec::new();
    let mut ledger = None;
    let mut object_bytes = 0;
    for (index, file) in manifest.files.iter().enumerate() {
        let done = index as f32 / manifest.files.len() as f32;
        pause(done).await;
        if file.path == LEDGER {
            // The chain can name the very entry, which the file's hash cannot.
            let (entries, chain) = read_chain(
                folder.read_whole(LEDGER, MAX_HELD_BYTES)?.as_bytes(),
                manifest.last_entry,
            );
            chain?;
            ledger = Some((folder.read_listed(file)?, entries.len()));
        } else if file.path.starts_with(OBJECTS) && file.path.ends_with(".jsonl") {
            for (bytes, is_part) in objects_in(&file.path, &folder.read_listed(file)?)? {
                object_bytes += bytes.len() as u64;
                if !is_part {
                    texts.insert(Digest::of(&bytes), bytes);
                } else if Part::from_bytes(&bytes).is_ok() {
                    parts.insert(Digest::of(&bytes), bytes.len() as u64);
                }
            }
            history_files.push(file.clone());
        } else if is_workspace_path(&file.path) {
            folder
                .check_listed(file, async || pause(done).await)
                .await?;
        } else {
            return Err(faulty(&file.path, "lies outside the workspace's folders"));
        }
    }
    let (ledger, entries) = ledger.ok_or_else(|| faulty(LEDGER, "is missing"))?;
    let commits = check_history(manifest.commit, &texts, &parts).ok_or_else(|| {
        faulty(
            "history",
            "lacks a piece that it refers to, or names a path that it may not",
        )
    })?;
    let adopted_ledgers = commits
        .iter()
        .flat_map(|commit| commit.ledgers.clone())
        .collect();
    let count = commits.len();
    let head = commits
        .into_iter()
        .next()
        .ok_or(PortableError::NotAWorkspace)?;
    let contents = Contents {
        head: (manifest.commit, head),
        commits: count,
        ledger,
        entries,
        files: manifest.files.len(),
        object_bytes,
        history_files,
        exported_at: manifest.exported_at,
        texts,
        part_sizes: parts,
        adopted_ledgers,
    };
    Ok(Portable::Countersign(Box::new(contents)))
}

/// Every commit from `head` back, if all that they name is present.
fn check_history(
    head: Digest,
    texts: &HashMap<Digest, Vec<u8>>,
    parts: &HashMap<Digest, u64>,
) -> Option<Vec<Commit>> {
    let mut commits = Vec::new();
    let mut seen = HashSet::new();
    let mut next = vec![head];
    while let Some(digest) = next.pop() {
        if !seen.insert(digest) {
            continue;
        }
        let commit = Commit::from_bytes(texts.get(&digest)?).ok()?;
        let is_allowed = |(key, item): (&crate::Key, &crate::Item)| match key {
            crate::Key::Table(_) => true,
            crate::Key::File(path) => *path == item.name && is_workspace_path(path),
        };
        commit.items.iter().all(is_allowed).then_some(())?;
        for (digest, is_snapshot) in commit.objects() {
            let text = texts.get(&digest)?;
            if is_snapshot && seen.insert(digest) {
                Snapshot::from_bytes(text)
                    .ok()?
                    .parts
                    .iter()
                    .all(|part| parts.contains_key(part))
                    .then_some(())?;
            }
        }
        next.extend(commit.earlier());
        commits.push(commit);
    }
    Some(commits)
}
