//! The two ways to really delete.

use super::Reviewing;
use crate::calculator::have_formulas;
use crate::context::Context;
use crate::review::Reviewed;
use crate::{EngineError, Host, Outcome};
use ledger::{Item, Key, Kind, LedgerError, Snapshot, Source, Turn, Write};
use origin::HasOrigin;
use protocol::size_in_words;
use std::collections::HashMap;
use table::text::{counted, listed, quoted};
use table::{Table, TableId};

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
    pub losses: Losses,
}

#[derive(Default)]
pub struct Losses {
    /// Numbers around the changed tables, which may rest on what was removed.
    pub old_figures: Vec<String>,
    /// The names of the tables whose formulas can no longer be worked out.
    pub without_workbook: Vec<String>,
}

pub async fn present_state<H: Host>(context: &mut Context<H>, title: &str) -> Outcome<Present> {
    let ledgers = context.workspace.adopted_ledgers().await?;
    let mut write = fresh_start(Kind::Prune, title, ledgers);
    let items = context.workspace.items().clone();
    let mut damaged = Vec::new();
    let mut losses = Losses::default();
    let mut versions = HashMap::new();
    for (key, item) in &items {
        let copied = match key {
            Key::Table(id) => copy_table(context, *id, item, &mut write, &mut losses)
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
        losses,
    })
}

/// Otherwise the copy of the workbook holds cells that have been changed or deleted since.
async fn is_workbook_as_imported<H: Host>(context: &mut Context<H>, table: &Table) -> bool {
    let items = context.workspace.items().clone();
    let family = context
        .workspace
        .family_of(table, &items)
        .await
        .unwrap_or_default();
    let is_as_imported = |(id, own): &(TableId, Table)| {
        let item = items.get(&Key::Table(*id));
        item.is_some_and(|item| item.import() == Some(item.object))
            && own
                .place()
                .is_some_and(|place| place.table_count as usize <= family.len())
    };
    !family.is_empty() && family.iter().all(is_as_imported)
}

/// Returns the table's snapshots before and after.
async fn copy_table<H: Host>(
    context: &mut Context<H>,
    id: TableId,
    item: &Item,
    write: &mut Write,
    losses: &mut Losses,
) -> Outcome<[Snapshot; 2]> {
    let table = context.workspace.table(id).await?;
    let is_as_imported = item.import() == Some(item.object);
    let mut kept = table.clone();
    if !is_as_imported {
        kept = formats::without_removed(&table);
        let figures = formats::copied_figures(&kept);
        losses
            .old_figures
            .extend(figures.map(|cell| quoted(&cell.text)));
    } else if !is_workbook_as_imported(context, &table).await {
        kept.leave_workbook();
    }
    if kept.place().is_none() && have_formulas(std::slice::from_ref(&table)) {
        losses.without_workbook.push(quoted(&item.name));
    }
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
        losses: Losses {
            old_figures,
            without_workbook,
        },
    } = present_state(context, "Forgets the earlier history.").await?;
    let mut reviewed = Reviewed::new("Forget the history");
    reviewed.say("erases every earlier version, and keeps the tables and files as they are now");
    reviewed.warn(
        "This cannot be undone. Deleted rows, old values and the tables as first imported are \
         erased from this device.",
    );
    if !without_workbook.is_empty() {
        reviewed.warn(format!(
            "The stored copy of the workbook holds old values, and is erased too. The formulas of \
             {} keep their results, and are next worked out when you save into the workbook.",
            listed(without_workbook)
        ));
    }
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
