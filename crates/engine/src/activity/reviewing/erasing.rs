//! The two ways to really delete.

use super::Reviewing;
use crate::context::Context;
use crate::review::Reviewed;
use crate::{EngineError, Host, Outcome};
use ledger::{Item, Key, Kind, LedgerError, Snapshot, Source, Turn, Write};
use protocol::size_in_words;
use std::collections::HashMap;
use table::TableId;
use table::text::{counted, listed, quoted};

pub fn size_of(key: &Key, item: &Item) -> String {
    match key {
        Key::Table(_) => counted(item.size as usize, "row"),
        Key::File(_) => size_in_words(item.size),
    }
}

/// A write that starts the history again, and keeps the ledgers of restored workspaces.
fn fresh_start(kind: Kind, title: &str, ledgers: Vec<String>) -> Write {
    let mut write = Write::new(kind, title.to_owned());
    write.turn = Turn::Start {
        undo_stack: Vec::new(),
    };
    for ledger in ledgers {
        let digest = write.add_text(&ledger);
        write.ledgers.push(digest);
    }
    write
}

/// The present tables and files, with no trace of earlier versions.
pub struct Present {
    pub write: Write,
    /// The names of what is damaged, and so left out.
    pub damaged: Vec<String>,
    /// Numbers around the changed tables, which may rest on what was removed.
    pub old_figures: Vec<String>,
}

pub async fn present_state<H: Host>(context: &mut Context<H>, title: &str) -> Outcome<Present> {
    let ledgers = context.workspace.adopted_ledgers().await?;
    let mut write = fresh_start(Kind::Prune, title, ledgers);
    let items = context.workspace.items().clone();
    let mut damaged = Vec::new();
    let mut old_figures = Vec::new();
    let mut versions = HashMap::new();
    for (key, item) in &items {
        let copied = match key {
            Key::Table(id) => copy_table(context, *id, item, &mut write, &mut old_figures)
                .await
                .map(|snapshots| {
                    versions.insert(key.clone(), snapshots);
                }),
            Key::File(path) => context.workspace.text(path).await.map(|text| {
                write.put_text(path, &text, item.source.clone()).inputs = item.inputs.clone();
            }),
        };
        match copied {
            Err(EngineError::Damaged { .. } | EngineError::Ledger(LedgerError::Damaged(_))) => {
                damaged.push(quoted(&item.name))
            }
            other => other?,
        }
    }
    let copies = write.edits.clone();
    for item in write.edits.values_mut().flatten() {
        if let Source::Plan { record, .. } = &mut item.source {
            *record = None;
        }
        // What was up to date stays so, although its input has a new hash.
        for input in &mut item.inputs {
            let (Some(old), Some(Some(new))) = (items.get(&input.key), copies.get(&input.key))
            else {
                continue;
            };
            let Some([before, after]) = versions.get(&input.key) else {
                continue;
            };
            let read = input.columns.as_mut();
            if input.version == old.object
                || read
                    .as_ref()
                    .is_some_and(|read| read.fingerprint == before.fingerprint(&read.ids))
            {
                input.version = new.object;
                if let Some(read) = read {
                    read.fingerprint = after.fingerprint(&read.ids);
                }
            }
        }
    }
    Ok(Present {
        write,
        damaged,
        old_figures,
    })
}

/// Returns the table's snapshots before and after.
async fn copy_table<H: Host>(
    context: &mut Context<H>,
    id: TableId,
    item: &Item,
    write: &mut Write,
    old_figures: &mut Vec<String>,
) -> Outcome<[Snapshot; 2]> {
    let table = context.workspace.table(id).await?;
    let is_as_imported = item.import() == Some(item.object);
    let kept = if is_as_imported {
        table.clone()
    } else {
        let kept = formats::without_removed(&table);
        old_figures.extend(formats::copied_figures(&kept).map(|cell| quoted(&cell.text)));
        kept
    };
    context.hash_parts(&kept).await;
    let copy = write.put_table(id, &item.name, &kept, item.source.clone());
    copy.inputs = item.inputs.clone();
    copy.next_ids = copy.next_ids.max(item.next_ids);
    copy.set_import(is_as_imported.then_some(copy.object));
    write.carry_cells(&table, &kept);
    Ok([Snapshot::of(&table).0, Snapshot::of(&kept).0])
}

pub async fn prune<H: Host>(context: &mut Context<H>) -> Outcome<Reviewing> {
    let Present {
        write,
        damaged,
        old_figures,
    } = present_state(context, "Forgets the earlier history.").await?;
    let mut reviewed = Reviewed::new("Forget the history");
    reviewed.say("erases every earlier version, and keeps the tables and files as they are now");
    reviewed.warn(
        "This cannot be undone. Deleted rows, old values and the tables as first imported are \
         erased from this device.",
    );
    if !old_figures.is_empty() {
        reviewed.warn(format!(
            "These numbers around a table cannot be worked out again, and stay as they came: \
             {}. To lose them too, download the table without its titles and totals, attach \
             that, and delete this one.",
            listed(old_figures)
        ));
    }
    let items = context.workspace.items().values();
    let copies = items.filter(|item| {
        matches!(item.source, Source::Plan { .. }) || item.name.ends_with(protocol::RECIPE_ENDING)
    });
    let copies = listed(copies.map(|item| quoted(&item.name)));
    if !copies.is_empty() {
        reviewed.note(format!(
            "What was copied into another table, a report or a recipe stays there until you \
             remove it too. Check {copies}."
        ));
    }
    if !damaged.is_empty() {
        reviewed.warn(format!("Damaged, and erased too: {}.", listed(damaged)));
    }
    let base = context.workspace.whole_base();
    Ok(Reviewing::proposing(context, reviewed, (write, base), "and erase").await)
}

pub async fn clear<H: Host>(context: &mut Context<H>) -> Reviewing {
    let mut reviewed = Reviewed::new("Clear the workspace");
    let items = context.workspace.items();
    if !items.is_empty() {
        reviewed.say(format!(
            "removes {}",
            listed(items.values().map(|item| quoted(&item.name)))
        ));
    }
    for (key, item) in items {
        reviewed.warn(format!("Removes {} ({})", item.name, size_of(key, item)));
    }
    reviewed.say("erases the whole history");
    reviewed.warn("This cannot be undone. Only the ledger stays, which holds no names or values.");
    // Clearing must work whatever is damaged.
    let ledgers = context
        .workspace
        .adopted_ledgers()
        .await
        .unwrap_or_default();
    let write = fresh_start(Kind::Clear, "Clears the workspace.", ledgers);
    let base = context.workspace.whole_base();
    Reviewing::proposing(context, reviewed, (write, base), "and erase everything").await
}
