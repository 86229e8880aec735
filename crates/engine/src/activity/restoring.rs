//! Restoring a portable workspace, in place of what is here or beside it.

use super::reviewing::Reviewing;
use super::reviewing::erasing::size_of;
use crate::compare::compare;
use crate::context::Context;
use crate::review::{Reviewed, Tab};
use crate::{Attached, Host, Outcome};
use ledger::portable::{self, Contents, Hatched, Objects, Portable};
use ledger::{Digest, Item, Items, Key, Kind, Source, Turn, Write};
use origin::HasOrigin;
use protocol::{Restore, RestoreMode, size_in_words};
use std::collections::HashMap;
use std::io::{Read, Seek};
use table::change::Change;
use table::text::{counted, listed, quoted, safe_name, unused_name};
use table::{Table, TableId};

/// A larger table that replaces nothing is listed, and not read in just to be shown.
const MAX_PREVIEWED_ROWS: u64 = 100_000;
/// Tables are read in to be shown until they take this much memory. The rest are listed.
const MAX_PREVIEWED_BYTES: u64 = 500_000_000;

pub struct Restoring<F> {
    pub reviewing: Reviewing,
    attached: Attached<F>,
    portable: Portable,
    mode: Option<RestoreMode>,
}

/// What the ZIP brings, as it would be stored.
struct Incoming {
    items: Items,
    /// Those of its tables that have been read in.
    tables: HashMap<Digest, Table>,
}

impl<F> Restoring<F> {
    pub async fn begin<H: Host<File = F>>(
        context: &mut Context<H>,
        attached: Attached<F>,
    ) -> Outcome<Self> {
        let shared = context.shared.clone();
        let portable = portable::open(shared.host.open(&attached.file)?, async |done| {
            shared.progress(done).await
        })
        .await?;
        context.catch_up().await?;
        let mode = (!context.workspace.items().is_empty()).then_some(RestoreMode::Replace);
        let reviewing = review(context, &attached, &portable, mode).await?;
        Ok(Restoring {
            reviewing,
            attached,
            portable,
            mode,
        })
    }

    pub async fn choose<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        mode: RestoreMode,
    ) -> Outcome {
        context.catch_up().await?;
        self.reviewing = review(context, &self.attached, &self.portable, Some(mode)).await?;
        self.mode = Some(mode);
        Ok(())
    }

    pub fn describe(&self) -> Restore {
        let made_at = match &self.portable {
            Portable::Countersign(contents) => Some(contents.exported_at),
            Portable::WasmHatch(_) => None,
        };
        Restore {
            made_at,
            mode: self.mode,
            proposed: self.reviewing.describe(),
        }
    }

    /// The objects that are restored, which are too many to hold in a write.
    pub fn history<H: Host<File = F>>(
        &self,
        host: &H,
    ) -> Outcome<Option<Objects<impl Read + Seek + use<H, F>>>> {
        let Portable::Countersign(contents) = &self.portable else {
            return Ok(None);
        };
        let source = host.open(&self.attached.file)?;
        Ok(Some(match self.mode {
            Some(RestoreMode::Beside) => contents.present_objects(source)?,
            Some(RestoreMode::Replace) | None => contents.objects(source)?,
        }))
    }
}

async fn review<H: Host>(
    context: &mut Context<H>,
    attached: &Attached<H::File>,
    portable: &Portable,
    mode: Option<RestoreMode>,
) -> Outcome<Reviewing> {
    let is_beside = mode == Some(RestoreMode::Beside);
    let before = context.workspace.items().clone();
    let mut write = Write::new(
        Kind::Restore,
        format!("Restores {}.", quoted(&attached.name)),
    );
    let mut reviewed = Reviewed::new("Restore a workspace");
    let mut incoming = match portable {
        Portable::Countersign(contents) if is_beside => {
            reviewed.note(
                "Every file and hash was checked. Its ledger comes too, and its earlier versions \
                 stay in the ZIP.",
            );
            present_state_of(context, contents, &attached.file, &mut write).await?
        }
        Portable::Countersign(contents) => {
            let history = counted(contents.commits, "change");
            let size = size_in_words(contents.object_bytes);
            reviewed.note(format!(
                "Every file and hash was checked. It brings a history of {history}, and needs \
                 {size}."
            ));
            with_history(context, contents, &attached.file, &mut write).await?
        }
        Portable::WasmHatch(hatched) => {
            reviewed.note(
                "This is a WasmHatch workspace. It does not record the order of edits, and holds \
                 a workbook's dates as day numbers.",
            );
            from_wasmhatch(context, hatched, &attached.name, &mut write).await
        }
    };
    let replaced = if is_beside {
        incoming.items = moved_aside(incoming.items, context, &mut reviewed);
        Items::new()
    } else {
        before
    };
    write.edits = replaced.keys().map(|key| (key.clone(), None)).collect();
    write.edits.extend(
        incoming
            .items
            .iter()
            .map(|(key, item)| (key.clone(), Some(item.clone()))),
    );
    describe_items(&mut reviewed, &replaced, &incoming.items);
    add_tables(context, &mut reviewed, &replaced, &incoming).await?;
    if !replaced.is_empty() {
        reviewed.note(
            "What is here now stays in the history. To get it back, press Undo and choose to undo \
             the restore.",
        );
    }
    let base = context.workspace.whole_base();
    Ok(Reviewing::proposing(context, reviewed, (write, base), "restore").await)
}

/// Reads in the tables that the review shows. `replaced` is what they take the place of.
async fn read_tables<H: Host>(
    context: &Context<H>,
    contents: &Contents,
    file: &H::File,
    replaced: &Items,
) -> Outcome<HashMap<Digest, Table>> {
    let is_shown = |item: &Item| match namesake(item, replaced) {
        Some(old) => old.object != item.object,
        None => item.size <= MAX_PREVIEWED_ROWS,
    };
    let mut versions = Vec::new();
    let mut room = MAX_PREVIEWED_BYTES;
    for (key, item) in &contents.head.1.items {
        if key.table().is_some()
            && is_shown(item)
            && let Some(left) = room.checked_sub(contents.table_bytes(item.object)?)
        {
            room = left;
            versions.push(item.object);
        }
    }
    let host = context.host();
    Ok(contents
        .tables(host.open(file)?, &versions, async || host.pause(0).await)
        .await?)
}

async fn with_history<H: Host>(
    context: &Context<H>,
    contents: &Contents,
    file: &H::File,
    write: &mut Write,
) -> Outcome<Incoming> {
    let (digest, commit) = &contents.head;
    let undo_stack = commit.undo_stack(*digest);
    // In an empty workspace there is nothing to come back to.
    write.turn = if context.workspace.items().is_empty() {
        Turn::Start { undo_stack }
    } else {
        Turn::Restore { undo_stack }
    };
    write.restored = Some(*digest);
    write.ledgers = vec![write.add_text(&contents.ledger)];
    Ok(Incoming {
        items: commit.items.clone(),
        tables: read_tables(context, contents, file, context.workspace.items()).await?,
    })
}

async fn present_state_of<H: Host>(
    context: &Context<H>,
    contents: &Contents,
    file: &H::File,
    write: &mut Write,
) -> Outcome<Incoming> {
    let mut items = contents.head.1.items.clone();
    for (key, item) in &mut items {
        if let Source::Plan { record, .. } = &mut item.source {
            *record = None;
        }
        if let Key::File(_) = key {
            write.add_text(contents.text(item.object)?);
        }
    }
    let tables = read_tables(context, contents, file, &Items::new()).await?;
    write.ledgers = vec![write.add_text(&contents.ledger)];
    for adopted in &contents.adopted_ledgers {
        let digest = write.add_text(contents.text(*adopted)?);
        write.ledgers.push(digest);
    }
    Ok(Incoming { items, tables })
}

async fn from_wasmhatch<H: Host>(
    context: &Context<H>,
    hatched: &Hatched,
    zip_name: &str,
    write: &mut Write,
) -> Incoming {
    for (path, text) in &hatched.files {
        write.put_text(
            path,
            text,
            Source::note(format!("Restored from {zip_name}")),
        );
    }
    let mut tables = HashMap::new();
    for (name, table) in &hatched.tables {
        let name = unused_name(&safe_name(name), |name| {
            write
                .edits
                .values()
                .flatten()
                .any(|item| item.has_name(name))
        });
        context.hash_parts(table).await;
        let source = Source::Import {
            from: table.origin().sha256.clone(),
            version: None,
        };
        let item = write.put_table(context.new_table_id(), &name, table, source);
        item.set_import(Some(item.object));
        tables.insert(item.object, table.clone());
    }
    let items = std::mem::take(&mut write.edits)
        .into_iter()
        .filter_map(|(key, item)| Some((key, item?)))
        .collect();
    Incoming { items, tables }
}

/// The items under new ids and free names, still tied to one another.
fn moved_aside<H: Host>(items: Items, context: &Context<H>, reviewed: &mut Reviewed) -> Items {
    let mut names: Vec<String> = items
        .values()
        .map(|item| item.name.to_lowercase())
        .collect();
    let mut keys = HashMap::new();
    let mut moved = Items::new();
    for (key, mut item) in items {
        if context.workspace.is_name_taken(&item.name) {
            let is_taken = |name: &str| {
                context.workspace.is_name_taken(name) || names.contains(&name.to_lowercase())
            };
            let name = match key {
                Key::Table(_) => unused_name(&item.name, is_taken),
                Key::File(_) => super::importing::unused_path(&item.name, is_taken),
            };
            reviewed.note(format!(
                "There is already a {}, so the backup's is {}.",
                quoted(&item.name),
                quoted(&name)
            ));
            names.push(name.to_lowercase());
            item.name = name;
        }
        let new_key = key.table().map_or(Key::File(item.name.clone()), |_| {
            Key::Table(context.new_table_id())
        });
        keys.insert(key, new_key.clone());
        moved.insert(new_key, item);
    }
    let follow = |id: TableId| keys.get(&Key::Table(id)).and_then(Key::table);
    for item in moved.values_mut() {
        for input in &mut item.inputs {
            input.key = keys.get(&input.key).unwrap_or(&input.key).clone();
        }
        if let Source::Plan { started_on, .. } = &mut item.source {
            *started_on = started_on.and_then(follow);
        }
    }
    moved
}

fn namesake<'a>(item: &Item, among: &'a Items) -> Option<&'a Item> {
    among.values().find(|other| other.has_name(&item.name))
}

fn describe_items(reviewed: &mut Reviewed, before: &Items, after: &Items) {
    let mut added = Vec::new();
    let mut replaced = Vec::new();
    let mut removed = Vec::new();
    for (key, item) in after {
        match namesake(item, before) {
            None => added.push((&item.name, size_of(key, item))),
            Some(old) if old.object == item.object => {}
            Some(old) => replaced.push((
                &item.name,
                format!("{}, then {}", size_of(key, old), size_of(key, item)),
            )),
        }
    }
    for (key, item) in before
        .iter()
        .filter(|(_, item)| namesake(item, after).is_none())
    {
        removed.push((&item.name, size_of(key, item)));
    }
    for (verb, mut these, is_loss) in [
        ("Adds", added, false),
        ("Replaces", replaced, true),
        ("Removes", removed, true),
    ] {
        these.sort();
        if !these.is_empty() {
            reviewed.say(format!(
                "{} {}",
                verb.to_lowercase(),
                listed(these.iter().map(|(name, _)| quoted(name)))
            ));
        }
        for (name, size) in these {
            let text = format!("{verb} {name} ({size})");
            if is_loss {
                reviewed.warn(text)
            } else {
                reviewed.note(text)
            }
        }
    }
}

/// Shows the cells that would be replaced, and then the tables that are new.
async fn add_tables<H: Host>(
    context: &mut Context<H>,
    reviewed: &mut Reviewed,
    before: &Items,
    incoming: &Incoming,
) -> Outcome {
    let mut tables: Vec<_> = incoming
        .items
        .iter()
        .filter_map(|(key, item)| Some((key.table()?, item)))
        .collect();
    tables.sort_by_key(|(_, item)| &item.name);
    let mut new_tabs = Vec::new();
    for (id, item) in tables {
        let old_item = namesake(item, before);
        if let Some(table) = incoming.tables.get(&item.object) {
            let old = match old_item {
                Some(old) if old.object == item.object => continue,
                Some(old) => context.workspace.table_of(old, &[]).await.ok(),
                None => None,
            };
            let Some(old) = old else {
                new_tabs.push(Tab::new(id, &item.name, Change::creating(table)));
                continue;
            };
            let share_ids = before.get(&Key::Table(id)) == old_item
                && old.origin().sha256 == table.origin().sha256;
            reviewed.add_table_unsaid(match compare(&old, table, &[], "") {
                Ok(compared) if !share_ids => Tab::compared(id, &item.name, compared),
                _ if share_ids => Tab::new(id, &item.name, Change::between(&old, table)),
                _ => Tab::new(id, &item.name, Change::replacing(&old, table)),
            });
        }
    }
    reviewed.tabs.extend(new_tabs);
    Ok(())
}
