//! Any two tables, or versions of them, side by side.

use super::Reviewing;
use crate::compare::compare;
use crate::context::Context;
use crate::review::{Reviewed, Tab};
use crate::{EngineError, Host, Outcome};
use ledger::{Item, Key};
use origin::HasOrigin;
use protocol::Comparison;
use table::TableId;
use table::change::Change;
use table::text::{listed, quoted};

async fn item_of<H: Host>(
    context: &mut Context<H>,
    (id, commit): &(TableId, Option<String>),
) -> Outcome<Item> {
    let Some(commit) = commit else {
        return context.workspace.table_item(*id).cloned();
    };
    let (_, mut commit) = context.workspace.find_commit(commit).await?;
    commit
        .items
        .remove(&Key::Table(*id))
        .ok_or(EngineError::MissingTable)
}

pub async fn show<H: Host>(context: &mut Context<H>, comparison: Comparison) -> Outcome<Reviewing> {
    let old_item = item_of(context, &comparison.old).await?;
    let new_item = item_of(context, &comparison.new).await?;
    let old = context.workspace.table_of(&old_item, &[]).await?;
    let new = context.workspace.table_of(&new_item, &[&old]).await?;
    let id = comparison.new.0;
    let mut reviewed = Reviewed::new(&format!(
        "From {} to {}",
        quoted(&old_item.name),
        quoted(&new_item.name)
    ));
    let share_ids = comparison.old.0 == id
        && old.generation == new.generation
        && old.origin().sha256 == new.origin().sha256;
    let mut formulas = Vec::new();
    let tab = if share_ids && comparison.keys.is_empty() && comparison.tolerance.trim().is_empty() {
        Tab::new(id, &new_item.name, Change::between(&old, &new))
    } else {
        let compared = compare(&old, &new, &comparison.keys, &comparison.tolerance)?;
        reviewed.note(match &compared.key_names()[..] {
            [] => {
                "No column tells the rows apart, so they are matched by their contents.".to_owned()
            }
            names => format!(
                "Rows are matched by {}.",
                listed(names.iter().map(|name| quoted(name)))
            ),
        });
        if compared.key_repeats {
            reviewed.warn("Some rows have the same key, or none. They are matched by their other cells, and then in order.");
        }
        if compared.exact.is_some() {
            reviewed.note("A number within the tolerance is shown as it was. The totals count every difference.");
        }
        formulas.clone_from(&compared.formulas);
        Tab::compared(id, &new_item.name, compared)
    };
    reviewed.add_table(Tab {
        stored: Some(new_item),
        ..tab
    });
    reviewed.add_formula_changes(&formulas);
    Ok(Reviewing::looking(context, reviewed).await)
}
