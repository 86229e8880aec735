//! The whole workspace as a portable ZIP.

use crate::activity::reviewing::erasing::{Present, present_state};
use crate::context::Context;
use crate::{EngineError, Host, Outcome};
use ledger::portable::{self, Exporter, PortableError};
use ledger::{Item, Items, Key, LedgerError};
use std::io::Write;
use table::text::{listed, safe_name};

/// Adds to `notes` what the user should know about it.
pub async fn build<H: Host>(
    context: &mut Context<H>,
    with_history: bool,
    notes: &mut Vec<String>,
) -> Outcome<H::File> {
    let mut commit = context
        .workspace
        .status
        .head()
        .ok_or(EngineError::Needs("There is nothing to back up yet."))?;
    let mut items = context.workspace.items().clone();
    let history = if with_history {
        export_history(context, notes).await?
    } else {
        None
    };
    let has_history = history.is_some();
    let mut exporter = history.map_or_else(|| context.host().spool().map(Exporter::new), Ok)?;
    if !has_history {
        let Present { write, damaged, .. } =
            present_state(context, "Exported without history").await?;
        if !damaged.is_empty() {
            notes.push(format!("Damaged, and left out: {}.", listed(damaged)));
        }
        notes.push(
            "Only the present tables and files go in, with the ledger. Nothing that was deleted \
             does."
                .into(),
        );
        items.retain(|key, _| write.edits.contains_key(key));
        let shared = context.shared.clone();
        let mut reader = context.workspace.ledger.reader().await?;
        let pause = async |done: f32| shared.progress(done / 2.0).await;
        commit = exporter
            .lone_commit(&mut reader, &write, shared.host.now(), pause)
            .await?;
    }
    add_readable_copies(context, &mut exporter, &items, has_history).await?;
    let (mut ledger, mut last) = context.workspace.ledger.reader().await?.ledger().await?;
    if let (entries, Err(error)) = ledger::read_chain(&ledger, last) {
        // A backup that could not be restored would be no backup.
        notes.push(format!("{error} The ledger goes in only up to that entry."));
        (ledger, last) = ledger::sound_start(&ledger, entries.len());
    }
    Ok(context
        .host()
        .seal(exporter.finish(commit, (ledger, last), context.host().now())?)?)
}

/// `None` if some of the history is damaged.
async fn export_history<H: Host>(
    context: &mut Context<H>,
    notes: &mut Vec<String>,
) -> Outcome<Option<Exporter<H::Spool>>> {
    let shared = context.shared.clone();
    let mut exporter = Exporter::new(shared.host.spool()?);
    let mut reader = context.workspace.ledger.reader().await?;
    match portable::export_history(&mut reader, &mut exporter, async |done| {
        shared.progress(done / 2.0).await
    })
    .await
    {
        Ok(()) => {
            notes.push(
                "Earlier versions go along, with the rows and values that were deleted from them."
                    .into(),
            );
            Ok(Some(exporter))
        }
        Err(PortableError::Ledger(error @ LedgerError::Damaged(_))) => {
            notes.push(format!("The history is left out. {error}"));
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

async fn add_readable_copies<H: Host>(
    context: &mut Context<H>,
    exporter: &mut Exporter<H::Spool>,
    items: &Items,
    has_history: bool,
) -> Outcome {
    // Files go first, so that they keep their exact paths.
    for (index, (key, item)) in items.iter().rev().enumerate() {
        context
            .shared
            .progress(0.5 + index as f32 / items.len() as f32 / 2.0)
            .await;
        if let Key::File(path) = key {
            exporter.file(
                path,
                context.workspace.text_of(item.object).await?.as_bytes(),
            )?;
            continue;
        }
        for (root, version) in readable_versions(item, has_history) {
            let table = context.workspace.version(&item.name, version, &[]).await?;
            exporter.start_file(&format!("{root}/{}.csv", safe_name(&item.name)))?;
            for piece in formats::plain_csv(&table) {
                exporter.write_all(piece.as_bytes())?;
                context.host().pause(0).await;
            }
        }
    }
    Ok(())
}

/// Each with the folder that it goes in.
fn readable_versions(item: &Item, has_history: bool) -> Vec<(&'static str, ledger::Digest)> {
    match item.import() {
        Some(import) if import == item.object => vec![("inputs", import)],
        Some(import) if has_history => vec![("work", item.object), ("inputs", import)],
        _ => vec![("work", item.object)],
    }
}
