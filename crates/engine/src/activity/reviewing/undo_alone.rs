//! Taking one change out of the history, by making each later one again without it.

use super::{Reviewing, add_differences, review_between, undo};
use crate::calculator::{have_formulas, recalculate};
use crate::context::Context;
use crate::merge::Versions;
use crate::plan::{PlanRun, Record};
use crate::review::Tab;
use crate::workspace::Standing;
use crate::{EngineError, Host, Outcome};
use ledger::{Digest, Item, Items, Key, Kind, NextIds, Turn, Write};
use origin::HasOrigin;
use std::collections::{BTreeMap, HashMap};
use table::change::{Change, Fate};
use table::text::quoted;
use table::{Table, TableId};

/// A table on its way through the history.
#[derive(Clone)]
struct Version {
    table: Table,
    /// If it is exactly one that is stored.
    stored: Option<Digest>,
}

fn depended_on_by(change: &Standing) -> EngineError {
    EngineError::Depended(change.commit.title.clone())
}

pub async fn undo_alone<H: Host>(context: &mut Context<H>, id: &str) -> Outcome<Reviewing> {
    let (digest, commit) = context.workspace.find_commit(id).await?;
    let mut history = context.workspace.standing(None).await?;
    if matches!(commit.turn, Turn::Restore { .. }) {
        let stack = undo::undo_stack(context);
        return match stack.iter().position(|own| *own == digest) {
            Some(place) => undo::undo_top_of(context, &stack[place..]).await,
            None => Err(history
                .first()
                .map_or(EngineError::NotInHistory, depended_on_by)),
        };
    }
    history.reverse();
    let place = history
        .iter()
        .position(|change| change.digest == digest && !change.is_cancelled);
    let place = place.ok_or(EngineError::Needs("That change has been undone already."))?;
    let before = context.workspace.items().clone();
    let mut after = before.clone();
    let mut write = Write::new(Kind::Undo, format!("Takes back: {}", commit.title));
    write.takes_back = Some(digest);
    let mut remade = Vec::new();
    for key in history[place].changed_keys() {
        if let Some(table) = take_back(context, &history, place, &key, &mut after).await? {
            remade.push((key, table));
        }
    }
    recalculate_after(context, &before, &mut after, &mut remade).await?;
    let has_namesake = |key: &Key, item: &Item| {
        after
            .iter()
            .any(|(other, own)| other != key && own.has_name(&item.name))
    };
    if let Some((_, item)) = after.iter().find(|(key, item)| has_namesake(key, item)) {
        return Err(EngineError::NameTaken(item.name.clone()));
    }
    let mut reviewed = review_between(context, "Undo one change", &before, &after).await?;
    add_differences(&mut write, &before, &after);
    for (key, table) in remade {
        let Some((id, item)) = key.table().zip(after.get(&key)) else {
            continue;
        };
        context.hash_parts(&table).await;
        write
            .put_table(id, &item.name, &table, item.source.clone())
            .inputs = item.inputs.clone();
        let change = Change::between(&context.workspace.table(id).await?, &table);
        if change.is_empty() {
            reviewed.note(format!(
                "Later changes have already covered over this one in {}.",
                quoted(&item.name)
            ));
        }
        reviewed.add_table(Tab::new(id, &item.name, change));
    }
    let base = context.workspace.whole_base();
    Ok(Reviewing::proposing(context, reviewed, (write, base), "undo").await)
}

/// Brings the workbooks of the tables that go back up to date. A table with new results moves from
/// `after` to `remade`.
async fn recalculate_after<H: Host>(
    context: &mut Context<H>,
    before: &Items,
    after: &mut Items,
    remade: &mut Vec<(Key, Table)>,
) -> Outcome {
    let mut changed = Vec::from_iter(remade.iter().map(|(_, table)| table.clone()));
    for (key, item) in after.iter().filter(|(key, _)| key.table().is_some()) {
        if before.get(key).is_some_and(|now| now.object != item.object) {
            changed.push(context.workspace.table_of(item, &[]).await?);
        }
    }
    for table in changed {
        let mut family = context.workspace.family_of(&table, after).await?;
        for (id, own) in &mut family {
            let again = remade.iter().find(|(key, _)| *key == Key::Table(*id));
            *own = again.map_or(&*own, |(_, table)| table).clone();
        }
        let (ids, tables): (Vec<_>, Vec<_>) = family.into_iter().unzip();
        if !have_formulas(&tables) {
            continue;
        }
        let fresh = recalculate(context.host(), &tables, &context.host().today()).await;
        for ((id, old), new) in ids.into_iter().zip(&tables).zip(fresh.applied_to(&tables)) {
            let key = Key::Table(id);
            if let Some((item, now)) = after.get_mut(&key).zip(before.get(&key))
                && workbook::has_new_results(old, &new)
            {
                item.object = now.object;
                remade.retain(|(own, _)| *own != key);
                remade.push((key, new));
            }
        }
    }
    Ok(())
}

/// Puts one item back in `items`. Returns its table if that is a version which is not stored yet.
async fn take_back<H: Host>(
    context: &mut Context<H>,
    history: &[Standing],
    place: usize,
    key: &Key,
    items: &mut Items,
) -> Outcome<Option<Table>> {
    let taken = &history[place];
    let later = || {
        history[place + 1..]
            .iter()
            .filter(|change| !change.is_cancelled)
    };
    let (Key::Table(id), Some(was), Some(is)) =
        (key, taken.before.get(key), taken.commit.items.get(key))
    else {
        for change in later() {
            let record = context
                .workspace
                .record_of(&change.commit, &change.before)
                .await?;
            let reads_it = record
                .is_some_and(|record| record.tables.values().any(|id| Key::Table(*id) == *key));
            if reads_it || change.changes_content_of(key) {
                return Err(depended_on_by(change));
            }
        }
        items.remove(key);
        items.extend(taken.before.get(key).map(|was| (key.clone(), was.clone())));
        return Ok(None);
    };
    let Some(item) = items.get_mut(key) else {
        return Err(later()
            .rfind(|change| change.changes_content_of(key))
            .map_or(EngineError::MissingTable, depended_on_by));
    };
    if item.name == is.name {
        item.name = was.name.clone();
    }
    if item.source == is.source {
        item.source = was.source.clone();
    }
    item.inputs
        .retain(|input| was.inputs.contains(input) || !is.inputs.contains(input));
    item.inputs.extend(
        was.inputs
            .iter()
            .filter(|input| !is.inputs.contains(input))
            .cloned(),
    );
    if was.object == is.object {
        return Ok(None);
    }
    let version = table_without(context, history, place, *id).await?;
    let Some(stored) = version.stored else {
        return Ok(Some(version.table));
    };
    item.object = stored;
    item.size = version.table.rows.len() as u64;
    Ok(None)
}

/// Where to start making changes again: early enough to leave out those that have been taken back
/// since.
fn earliest_needed(history: &[Standing], place: usize, key: &Key) -> usize {
    let mut start = place;
    for (index, change) in history.iter().enumerate().rev() {
        let cancelled = history
            .iter()
            .position(|other| Some(other.digest) == change.commit.takes_back);
        if let Some(cancelled) = cancelled
            .filter(|cancelled| index >= start && history[*cancelled].changes_content_of(key))
        {
            start = start.min(cancelled);
        }
    }
    start
}

async fn table_without<H: Host>(
    context: &mut Context<H>,
    history: &[Standing],
    place: usize,
    id: TableId,
) -> Outcome<Version> {
    let key = Key::Table(id);
    let start = earliest_needed(history, place, &key);
    let is_needed = |change: &&Standing| !change.is_cancelled && change.changes_content_of(&key);
    let first = history[start]
        .before
        .get(&key)
        .or(history[place].before.get(&key))
        .ok_or(EngineError::MissingTable)?;
    let mut without = Version {
        table: context.workspace.table_of(first, &[]).await?,
        stored: Some(first.object),
    };
    for change in history[start..place].iter().filter(is_needed) {
        without = make_again(context, change, id, &without).await?;
    }
    let mut with = make_again(context, &history[place], id, &without).await?;
    let taken = Change::between(&without.table, &with.table);
    for change in history[place + 1..].iter().filter(is_needed) {
        with = make_again(context, change, id, &with).await?;
        without = make_again(context, change, id, &without).await?;
        if !is_independent(&taken, &without.table, &with.table) {
            return Err(depended_on_by(change));
        }
    }
    Ok(without)
}

/// What a change gives when it meets this version of one of its tables.
async fn make_again<H: Host>(
    context: &mut Context<H>,
    change: &Standing,
    id: TableId,
    version: &Version,
) -> Outcome<Version> {
    let key = Key::Table(id);
    let (was, is) = change
        .before
        .get(&key)
        .zip(change.commit.items.get(&key))
        .ok_or_else(|| depended_on_by(change))?;
    let workspace = &mut context.workspace;
    if version.stored == Some(was.object) {
        return Ok(Version {
            table: workspace.table_of(is, &[&version.table]).await?,
            stored: Some(is.object),
        });
    }
    let original = workspace.table_of(was, &[&version.table]).await?;
    let record = workspace.record_of(&change.commit, &change.before).await?;
    let names_it = |record: &Record| record.tables.values().any(|own| *own == id);
    if original.place().is_some() && record.as_ref().is_some_and(|record| !names_it(record)) {
        // It only gave this table new results, which are worked out again at the end.
        return Ok(version.clone());
    }
    let Some(mut record) = record.filter(names_it) else {
        // It ran no plan on this table, as a refresh from a sheet does not, so its effect is
        // carried over by id.
        let theirs = workspace.table_of(is, &[&original]).await?;
        let has_same_rows = original.generation == theirs.generation
            && original.generation == version.table.generation;
        let merged = Versions {
            base: original,
            mine: version.table.clone(),
            theirs,
        }
        .merge(&HashMap::new());
        if !has_same_rows || !merged.clashes.is_empty() {
            return Err(depended_on_by(change));
        }
        return Ok(Version {
            table: merged.table,
            stored: None,
        });
    };
    record.follow_renames(id, &original, &version.table);
    let mut tables = BTreeMap::from_iter(workspace.family_of(&original, &change.before).await?);
    let mut next_generation = 0;
    for own in record.tables.values() {
        let item = change
            .before
            .get(&Key::Table(*own))
            .ok_or_else(|| depended_on_by(change))?;
        let table = workspace.table_of(item, &[&original]).await?;
        next_generation = next_generation.max(item.next_ids.max(NextIds::of(&table)).generation);
        tables.insert(*own, table);
    }
    // With the same next ids, new rows and columns come out under the ids that they had.
    let mut table = version.table.clone();
    NextIds::of(&original).reserve_in(&mut table);
    tables.insert(id, table.clone());
    let mut run = PlanRun::new(record, tables, next_generation);
    run.run(context.host())
        .await
        .map_err(|_| depended_on_by(change))?;
    let result = run.results().into_iter().find(|result| result.id == id);
    Ok(Version {
        table: result.map_or(table, |result| result.change.after),
        stored: None,
    })
}

/// Whether two tables differ only where `taken` itself made changes.
fn is_independent(taken: &Change, without: &Table, with: &Table) -> bool {
    let gap = Change::between(without, with);
    if gap.rows_replaced.is_some() || taken.rows_replaced.is_some() {
        return false;
    }
    let is_row_of_taken = |row| taken.before.rows.holds(row) != taken.after.rows.holds(row);
    let rows_agree = gap
        .lines()
        .into_iter()
        .all(|row| matches!(gap.fate(row), Fate::Same | Fate::Changed) || is_row_of_taken(row));
    let columns_agree = gap.columns.iter().all(|place| {
        let own = taken
            .columns
            .iter()
            .find(|own| own.id == place.id)
            .map(|own| taken.sides(own));
        let (Some(one), Some(other)) = gap.sides(place) else {
            return matches!(own, Some((None, _) | (_, None)));
        };
        let was_changed = |row| match own {
            Some((Some(old), Some(new))) => old.cells.get(row).differs(new.cells.get(row)),
            _ => false,
        };
        // What was typed after a reformat is written in whichever format the column then has.
        let is_respelt = |row| one.reading != other.reading && one.value(row) == other.value(row);
        let mut agree = true;
        one.cells.differences(&other.cells, |row| {
            let is_in_both = without.rows.holds(row) && with.rows.holds(row);
            agree &=
                !is_in_both || one.keeps_formula(other, row) || was_changed(row) || is_respelt(row)
        });
        agree
    });
    rows_agree && columns_agree
}
