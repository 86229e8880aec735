//! Renaming and deleting tables and files.

use super::{Reviewing, add_differences, review_between};
use crate::context::Context;
use crate::workflow::media_type;
use crate::{EngineError, Host, Outcome};
use ledger::portable::is_workspace_path;
use ledger::{Base, Key, Kind, Write};
use table::text::{quoted, safe_name};

fn missing(key: &Key) -> EngineError {
    match key {
        Key::Table(_) => EngineError::MissingTable,
        Key::File(path) => EngineError::Missing(path.clone()),
    }
}

pub async fn rename<H: Host>(context: &mut Context<H>, key: Key, name: &str) -> Outcome<Reviewing> {
    let name = name.trim();
    let before = context.workspace.items().clone();
    let mut after = before.clone();
    let mut item = after.remove(&key).ok_or_else(|| missing(&key))?;
    let (is_usable, new_key) = match &key {
        Key::Table(_) => (name == safe_name(name), key.clone()),
        Key::File(path) => (
            is_workspace_path(name) && media_type(name) == media_type(path),
            Key::File(name.to_owned()),
        ),
    };
    if !is_usable {
        return Err(EngineError::NameUnusable(name.to_owned()));
    }
    if item.name == name || after.values().any(|other| other.has_name(name)) {
        return Err(EngineError::NameTaken(name.to_owned()));
    }
    let mut write = Write::new(
        Kind::Rename,
        format!("Renames {} to {}.", quoted(&item.name), quoted(name)),
    );
    item.name = name.to_owned();
    after.insert(new_key.clone(), item);
    // A file is known by its path, so whatever was made from it must follow.
    for input in after
        .values_mut()
        .flat_map(|item| &mut item.inputs)
        .filter(|input| input.key == key)
    {
        input.key = new_key.clone();
    }
    add_differences(&mut write, &before, &after);
    let reviewed = review_between(context, "Rename", &before, &after).await?;
    let base = Base::of_write(&write, [], &before);
    Ok(Reviewing::proposing(context, reviewed, (write, base), "rename").await)
}

pub async fn delete<H: Host>(context: &mut Context<H>, key: Key) -> Outcome<Reviewing> {
    let before = context.workspace.items().clone();
    let mut after = before.clone();
    let item = after.remove(&key).ok_or_else(|| missing(&key))?;
    let mut write = Write::new(Kind::Delete, format!("Deletes {}.", quoted(&item.name)));
    add_differences(&mut write, &before, &after);
    let mut reviewed = review_between(context, "Delete", &before, &after).await?;
    reviewed.note(
        "It stays in the history, and Undo brings it back. To erase it, forget the history under \
         Storage.",
    );
    let base = Base::of_write(&write, [], &before);
    Ok(Reviewing::proposing(context, reviewed, (write, base), "deletion").await)
}
