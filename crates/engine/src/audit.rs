//! The ledger, for people to read.

use crate::Outcome;
use crate::workspace::Workspace;
use ledger::{Digest, Entry, LedgerError, Policy, Stage, Store};
use protocol::{LedgerRow, Page, size_in_words};
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use table::text::grouped;

/// The export has them all.
const MAX_ROWS: usize = 5_000;

/// A kind or stage as the ledger spells it.
pub fn word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value)
        .unwrap_or_default()
        .as_str()
        .unwrap_or_default()
        .replace('_', " ")
}

/// Each proposal's entries, in the order in which they were proposed.
fn by_proposal(entries: &[Entry]) -> Vec<Vec<&Entry>> {
    let mut places = HashMap::<Digest, usize>::new();
    let mut proposals = Vec::<Vec<&Entry>>::new();
    for entry in entries {
        let place = *places.entry(entry.proposal).or_insert(proposals.len());
        proposals.resize(proposals.len().max(place + 1), Vec::new());
        proposals[place].push(entry);
    }
    proposals
}

async fn own_entries(
    workspace: &mut Workspace<impl Store>,
) -> Outcome<(Vec<Entry>, Result<(), LedgerError>)> {
    let (text, last) = workspace.ledger.reader().await?.ledger().await?;
    Ok(ledger::read_chain(&text, last))
}

/// The entries of each restored workspace. Their chains were checked when they were restored.
async fn adopted_entries(workspace: &mut Workspace<impl Store>) -> Outcome<Vec<Vec<Entry>>> {
    let texts = workspace.adopted_ledgers().await?;
    Ok(texts
        .iter()
        .map(|text| ledger::read_chain(text.as_bytes(), Digest::default()).0)
        .collect())
}

fn row(entries: &[&Entry], from_backup: bool) -> Option<LedgerRow> {
    let last = entries.last()?;
    let facts = entries
        .iter()
        .rev()
        .find_map(|entry| entry.facts.clone())
        .unwrap_or_default();
    let mut details = Vec::from_iter(facts.recipient);
    if facts.bytes > 0 {
        details.push(size_in_words(facts.bytes));
    }
    if let Some([sent, received]) = facts.tokens {
        details.push(format!(
            "{} tokens in, {} out",
            grouped(sent),
            grouped(received)
        ));
    }
    if last.policy != Policy::Ask {
        details.push("under an earlier approval".to_owned());
    }
    Some(LedgerRow {
        at: last.at,
        kind: word(last.kind),
        outcome: word(last.stage),
        detail: details.join(" · "),
        proposal: last.proposal.to_string(),
        from_backup,
    })
}

pub async fn ledger_page(workspace: &mut Workspace<impl Store>) -> Outcome<Page> {
    let (own, chain) = own_entries(workspace).await?;
    let adopted = adopted_entries(workspace).await?;
    let mut rows = Vec::new();
    for (index, entries) in [&own].into_iter().chain(&adopted).enumerate() {
        rows.extend(
            by_proposal(entries)
                .iter()
                .rev()
                .filter_map(|entries| row(entries, index > 0)),
        );
    }
    let total = rows.len();
    rows.truncate(MAX_ROWS);
    Ok(Page::Ledger {
        rows,
        total,
        fault: chain.err().map(|error| error.to_string()),
    })
}

pub async fn ledger_json(workspace: &mut Workspace<impl Store>) -> Outcome<String> {
    let (entries, chain) = own_entries(workspace).await?;
    let restored = adopted_entries(workspace).await?;
    let json = serde_json::json!({
        "kind": "countersign.ledger",
        "version": 1,
        "intact": chain.is_ok(),
        "entries": entries,
        "restored": restored,
    });
    Ok(planner::secrets::mask(&format!("{json:#}\n")).0)
}

#[derive(Default)]
struct Usage {
    done: usize,
    discarded: usize,
    unfinished: usize,
    milliseconds_to_approve: Vec<u64>,
    milliseconds_to_do: Vec<u64>,
}

fn median(mut times: Vec<u64>) -> String {
    times.sort_unstable();
    times.get(times.len() / 2).map_or("–".to_owned(), |time| {
        format!("{}.{} s", time / 1000, time / 100 % 10)
    })
}

/// Counts and timings, with no name, hash, date or recipient.
pub async fn usage_report(workspace: &mut Workspace<impl Store>) -> Outcome<String> {
    let (entries, _) = own_entries(workspace).await?;
    let mut kinds = BTreeMap::<_, Usage>::new();
    for entries in by_proposal(&entries) {
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else {
            continue;
        };
        let usage = kinds.entry(first.kind).or_default();
        match last.stage {
            Stage::Committed => usage.done += 1,
            Stage::Rejected => usage.discarded += 1,
            _ => usage.unfinished += 1,
        }
        if let Some(started) = entries.iter().find(|entry| entry.stage == Stage::Started) {
            usage
                .milliseconds_to_approve
                .push(started.at.saturating_sub(first.at));
            usage
                .milliseconds_to_do
                .push(last.at.saturating_sub(started.at));
        }
    }
    let tables = workspace.tables().len();
    let stored = size_in_words(workspace.status.bytes);
    let mut report = format!("# Countersign usage\n\nTables: {tables}. Stored: {stored}.\n\n");
    report.push_str(
        "| Action | Done | Discarded | Did not finish | Median time to approve | Median time to \
         do |\n",
    );
    report.push_str("| --- | --- | --- | --- | --- | --- |\n");
    for (kind, usage) in kinds {
        let Usage {
            done,
            discarded,
            unfinished,
            ..
        } = usage;
        let to_approve = median(usage.milliseconds_to_approve);
        let to_do = median(usage.milliseconds_to_do);
        let _ = writeln!(
            report,
            "| {} | {done} | {discarded} | {unfinished} | {to_approve} | {to_do} |",
            word(kind)
        );
    }
    Ok(report)
}
