//! A review that does not change while it is on screen: of the past, of two tables, or of one
//! simple proposal.

pub mod comparing;
pub mod erasing;
pub mod items;
pub mod recipes;
pub mod undo;
pub mod undo_alone;

use crate::context::{Context, Pending};
use crate::pages::page_of;
use crate::pane::Pane;
use crate::review::{Reviewed, Tab};
use crate::view::Placement;
use crate::{Host, Outcome};
use ledger::{Base, Item, Items, Key, Write, changed_keys};
use origin::HasOrigin;
use protocol::{Page, Proposed};
use table::TableId;
use table::change::Change;
use table::text::{listed, quoted};

pub struct Reviewing {
    pub pane: Pane,
    pub proposal: Option<Pending<Write>>,
}

impl Reviewing {
    pub async fn looking<H: Host>(context: &mut Context<H>, reviewed: Reviewed) -> Reviewing {
        Reviewing {
            pane: Pane::of_review(context, reviewed, None, Placement::Rearranged).await,
            proposal: None,
        }
    }

    pub async fn proposing<H: Host>(
        context: &mut Context<H>,
        reviewed: Reviewed,
        (write, base): (Write, Base),
        action: &'static str,
    ) -> Reviewing {
        let proposal = Some(context.propose(write, base, action));
        Reviewing {
            proposal,
            ..Reviewing::looking(context, reviewed).await
        }
    }

    pub fn describe(&self) -> Proposed {
        let review = self.pane.review().cloned().unwrap_or_default();
        Proposed {
            review,
            approval: self.proposal.as_ref().map(Pending::approval),
        }
    }
}

/// Adds to a write whatever takes the workspace from one state to another.
fn add_differences(write: &mut Write, before: &Items, after: &Items) {
    for key in changed_keys(before, after) {
        write.edits.insert(key.clone(), after.get(&key).cloned());
    }
}

/// The review of going from one stored state of the workspace to another.
async fn review_between<H: Host>(
    context: &mut Context<H>,
    title: &str,
    before: &Items,
    after: &Items,
) -> Outcome<Reviewed> {
    let mut reviewed = Reviewed::new(title);
    let mut keys = changed_keys(before, after);
    keys.sort_by_key(|key| {
        (
            key.table().is_none(),
            after.get(key).or(before.get(key)).map(|item| &item.name),
        )
    });
    // Files, and the tables of a version 1 history, change their key with their name.
    let under_other_key = |item: &Item, own: &Items, other: &'_ Items| {
        let only_there = other.iter().filter(|(key, _)| !own.contains_key(key));
        only_there
            .map(|(_, twin)| twin)
            .find(|twin| twin.object == item.object)
            .map(|twin| twin.name.clone())
    };
    for key in &keys {
        let old = before.get(key);
        let new = after.get(key);
        let new_name = new
            .map(|new| new.name.clone())
            .or_else(|| under_other_key(old?, before, after));
        if let Some(old) = old.filter(|old| Some(&old.name) != new_name.as_ref()) {
            warn_of_scripts(&mut reviewed, key, old, before, after);
            if let Some(new_name) = &new_name {
                reviewed.say(format!(
                    "renames {} to {}",
                    quoted(&old.name),
                    quoted(new_name)
                ));
            }
        }
        match (key, old, new) {
            (_, Some(old), Some(new)) if old.object == new.object => {}
            (_, Some(_), None) if new_name.is_some() => {}
            (_, None, Some(new)) if under_other_key(new, after, before).is_some() => {}
            (Key::Table(_), Some(old), None) => {
                reviewed.say(format!("deletes the table {}", quoted(&old.name)))
            }
            (Key::Table(id), old, Some(new)) => {
                reviewed.add_table(table_change(context, *id, old, new).await?)
            }
            (Key::File(path), old, new) => {
                add_file_change(context, &mut reviewed, path, [old, new]).await
            }
            (_, None, None) => {}
        }
    }
    if !reviewed.tabs.is_empty() {
        reviewed.page = None;
    }
    Ok(reviewed)
}

fn warn_of_scripts(reviewed: &mut Reviewed, key: &Key, old: &Item, before: &Items, after: &Items) {
    let is_read_by_name = |item: &Item| {
        item.inputs
            .iter()
            .any(|input| input.key == *key && input.columns.is_none())
    };
    let outputs = before.iter().filter(|(made, item)| {
        made.table().is_none() && after.contains_key(made) && is_read_by_name(item)
    });
    let outputs = listed(outputs.map(|(_, item)| quoted(&item.name)));
    if !outputs.is_empty() {
        let name = quoted(&old.name);
        reviewed.warn(format!(
            "{name} went into {outputs}. A script that asks for it by that name will need editing."
        ));
    }
}

async fn table_change<H: Host>(
    context: &mut Context<H>,
    id: TableId,
    old: Option<&Item>,
    new: &Item,
) -> Outcome<Tab> {
    // A damaged version is no reason to refuse going back to a sound one.
    let old_table = match old {
        Some(old) => context.workspace.table_of(old, &[]).await.ok(),
        None => None,
    };
    let table = context
        .workspace
        .table_of(new, &Vec::from_iter(&old_table))
        .await?;
    let change = match old_table {
        Some(old) if old.origin().sha256 == table.origin().sha256 => Change::between(&old, &table),
        Some(old) => Change::replacing(&old, &table),
        None => Change::creating(&table),
    };
    Ok(Tab {
        stored: Some(new.clone()),
        ..Tab::new(id, &new.name, change)
    })
}

async fn add_file_change<H: Host>(
    context: &mut Context<H>,
    reviewed: &mut Reviewed,
    path: &str,
    sides: [Option<&Item>; 2],
) {
    let mut texts = [None, None];
    for (text, item) in texts.iter_mut().zip(sides) {
        if let Some(item) = item {
            *text = Some(
                context
                    .workspace
                    .text_of(item.object)
                    .await
                    .unwrap_or_default(),
            );
        }
    }
    let [old, new] = texts;
    reviewed.add_file(path, old.as_deref(), new.as_deref());
    if reviewed.page.is_none() {
        reviewed.page = new
            .or(old)
            .map(|text| page_of(path, text))
            .filter(|page| matches!(page, Page::Report { .. }));
    }
}
