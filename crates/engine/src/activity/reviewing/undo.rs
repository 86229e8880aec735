//! Looking at a change in the history, and going back and forth through it.

use super::{Reviewing, add_differences, review_between};
use crate::context::Context;
use crate::{EngineError, Host, Outcome};
use ledger::{Commit, Digest, Items, Kind, Turn, Write};
use protocol::UndoAlone;

const NOTHING_MORE: EngineError = EngineError::Needs("There is nothing more to undo or redo.");

pub async fn show<H: Host>(context: &mut Context<H>, id: &str) -> Outcome<Reviewing> {
    let (digest, commit) = context.workspace.find_commit(id).await?;
    let before = context.workspace.items_before(&commit).await?;
    let mut reviewed = review_between(context, "From the history", &before, &commit.items).await?;
    if let Some(record) = context.workspace.record_of(&commit, &before).await? {
        for entry in record.entries.iter().filter(|entry| !entry.skipped) {
            reviewed.note(format!("Step: {}", entry.words()));
        }
    }
    let standing = context.workspace.standing(Some(digest)).await?;
    if standing
        .last()
        .is_some_and(|change| change.digest == digest && !change.is_cancelled)
    {
        reviewed.info.undo_alone = Some(UndoAlone::Shown(id.to_owned()));
    }
    Ok(Reviewing::looking(context, reviewed).await)
}

async fn parent_of<H: Host>(
    context: &mut Context<H>,
    commit: &Commit,
) -> Outcome<Option<(Digest, Commit)>> {
    match commit.parent {
        Some(digest) => Ok(Some((digest, context.workspace.commit(digest).await?))),
        None => Ok(None),
    }
}

pub fn undo_stack<H: Host>(context: &Context<H>) -> Vec<Digest> {
    context
        .workspace
        .status
        .commit
        .as_ref()
        .map(|(digest, commit)| commit.undo_stack(*digest))
        .unwrap_or_default()
}

pub async fn undo<H: Host>(context: &mut Context<H>) -> Outcome<Reviewing> {
    undo_top_of(context, &undo_stack(context)).await
}

pub async fn undo_top_of<H: Host>(
    context: &mut Context<H>,
    stack: &[Digest],
) -> Outcome<Reviewing> {
    let (target, beneath) = stack.split_first().ok_or(NOTHING_MORE)?;
    let target = context.workspace.commit(*target).await?;
    let parent = parent_of(context, &target).await?;
    let mut undo_stack = parent
        .as_ref()
        .map(|(digest, parent)| parent.undo_stack(*digest))
        .unwrap_or_default();
    undo_stack.extend(beneath);
    let write = Write {
        turn: Turn::Undo { undo_stack },
        ..Write::new(Kind::Undo, target.title)
    };
    let after = parent.map(|(_, parent)| parent.items).unwrap_or_default();
    let mut reviewing = propose_state(context, write, &after, ("Undo", "undo")).await?;
    if let Some((restore, reviewed)) = beneath.first().zip(reviewing.pane.review.as_mut()) {
        reviewed.info.undo_alone = Some(UndoAlone::Restore(restore.to_string()));
    }
    Ok(reviewing)
}

pub async fn redo<H: Host>(context: &mut Context<H>) -> Outcome<Reviewing> {
    let head = context.workspace.status.commit.as_ref();
    let undoing = head
        .and_then(|(digest, commit)| commit.redo_target(*digest))
        .ok_or(NOTHING_MORE)?;
    let undoing = context.workspace.commit(undoing).await?;
    let (digest, before_undoing) = parent_of(context, &undoing).await?.ok_or(NOTHING_MORE)?;
    let mut write = Write::new(Kind::Redo, undoing.title);
    write.turn = Turn::Redo {
        next_redo: before_undoing.redo_target(digest),
    };
    // The redone change stands for the first, so it can still go into a recipe or be made again.
    if let Some(undone) = before_undoing.undo_stack(digest).first() {
        let undone = context.workspace.commit(*undone).await?;
        write.record = undone.record;
        write.takes_back = undone.takes_back;
    }
    propose_state(context, write, &before_undoing.items, ("Redo", "redo")).await
}

async fn propose_state<H: Host>(
    context: &mut Context<H>,
    mut write: Write,
    after: &Items,
    (title, action): (&str, &'static str),
) -> Outcome<Reviewing> {
    let before = context.workspace.items().clone();
    let reviewed = review_between(context, title, &before, after).await?;
    add_differences(&mut write, &before, after);
    let base = context.workspace.whole_base();
    Ok(Reviewing::proposing(context, reviewed, (write, base), action).await)
}
