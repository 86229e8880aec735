//! Commands about the history and the items of the workspace. Most end in something to review.

use crate::activity::reviewing::{Reviewing, erasing, items, recipes, undo, undo_alone};
use crate::context::Context;
use crate::{Host, Outcome};
use ledger::Key;
use protocol::{Event, HistoryCommand};

pub async fn handle<H: Host>(
    context: &mut Context<H>,
    command: HistoryCommand,
) -> Outcome<Option<Reviewing>> {
    // Whatever is proposed should be against what is there now. Clearing must work even if that
    // cannot be read.
    let caught_up = context.catch_up().await;
    if command != HistoryCommand::Clear {
        caught_up?;
    }
    let reviewing = match command {
        HistoryCommand::More => {
            context.workspace.more_history().await?;
            return Ok(None);
        }
        HistoryCommand::ListReplayable => {
            let changes = recipes::list_replayable(context).await?;
            context.host().emit(Event::Replayable(changes));
            return Ok(None);
        }
        HistoryCommand::Show(id) => undo::show(context, &id).await?,
        HistoryCommand::UndoAlone(id) => undo_alone::undo_alone(context, &id).await?,
        HistoryCommand::SaveRecipe { name, commits } => {
            recipes::save(context, &name, &commits).await?
        }
        HistoryCommand::RenameTable { table, to } => {
            items::rename(context, Key::Table(table), &to).await?
        }
        HistoryCommand::RenameFile { from, to } => {
            items::rename(context, Key::File(from), &to).await?
        }
        HistoryCommand::DeleteTable(id) => items::delete(context, Key::Table(id)).await?,
        HistoryCommand::DeleteFile(path) => items::delete(context, Key::File(path)).await?,
        HistoryCommand::Prune => erasing::prune(context).await?,
        HistoryCommand::Clear => erasing::clear(context).await,
    };
    Ok(Some(reviewing))
}
