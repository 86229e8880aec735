//! Saving a stretch of history as a recipe.

use super::Reviewing;
use crate::context::Context;
use crate::plan::{Record, recipe};
use crate::review::Reviewed;
use crate::workspace::Standing;
use crate::{EngineError, Host, Outcome};
use ledger::{Base, Items, Key, Kind, Source, Write};
use origin::ReadOptions;
use protocol::Replayable;
use std::collections::HashMap;
use steps::{Plan, Step};
use table::text::{quoted, unused_name};
use table::{ColumnId, TableId};

/// The plans that were approved and still stand, oldest first.
pub async fn standing_plans<H: Host>(context: &mut Context<H>) -> Outcome<Vec<Standing>> {
    let standing = context.workspace.standing(None).await?;
    Ok(standing
        .into_iter()
        .rev()
        .filter(|change| !change.is_cancelled && change.commit.record.is_some())
        .collect())
}

pub async fn list_replayable<H: Host>(context: &mut Context<H>) -> Outcome<Vec<Replayable>> {
    let plans = standing_plans(context).await?;
    let workspace = &context.workspace;
    let family = context.current.map(|id| workspace.root_of(id));
    let describe = |change: Standing| {
        let table_of = |key: &Key| change.commit.items.get(key)?.started_on().or(key.table());
        let keys = change.changed_keys();
        let is_in_family = keys
            .iter()
            .filter_map(table_of)
            .any(|id| Some(workspace.root_of(id)) == family);
        // A result that has since been deleted, or made again, is not wanted next month.
        let survives = |key: &Key| {
            let versions = workspace.items().get(key).zip(change.commit.items.get(key));
            versions.is_some_and(|(now, then)| now.record() == then.record())
        };
        let has_renamed_file =
            |key: &Key| key.table().is_none() && is_still_stored(key, &change, workspace.items());
        let concerns_current = is_in_family
            && keys
                .iter()
                .any(|key| survives(key) || has_renamed_file(key));
        Replayable {
            commit: change.digest.to_string(),
            title: change.commit.title,
            concerns_current,
        }
    };
    Ok(plans.into_iter().map(describe).collect())
}

fn tables_made(steps: &[Step]) -> Vec<String> {
    let made = |step: &Step| match step {
        Step::NewTable { name } => Some(name.trim().to_owned()),
        _ => None,
    };
    steps.iter().filter_map(made).collect()
}

fn is_still_stored(key: &Key, change: &Standing, items: &Items) -> bool {
    change
        .commit
        .items
        .get(key)
        .is_some_and(|then| items.values().any(|now| now.object == then.object))
}

/// A column's name that was given by a change that has been taken back.
struct UndoneName {
    table: TableId,
    column: ColumnId,
    given: String,
    original: String,
}

async fn undone_names<H: Host>(context: &mut Context<H>) -> Outcome<Vec<UndoneName>> {
    let workspace = &mut context.workspace;
    let mut names = Vec::new();
    for change in workspace.standing(None).await? {
        let is_taken_back = change.is_cancelled && change.commit.takes_back.is_none();
        for key in change.changed_keys().into_iter().filter(|_| is_taken_back) {
            let (Some(table), Some(was), Some(is)) = (
                key.table(),
                change.before.get(&key),
                change.commit.items.get(&key),
            ) else {
                continue;
            };
            let was = workspace.table_of(was, &[]).await?;
            for new in &workspace.table_of(is, &[&was]).await?.columns {
                if let Some(old) = was.column_by_id(new.id).filter(|old| old.name != new.name) {
                    names.push(UndoneName {
                        table,
                        column: new.id,
                        given: new.name.clone(),
                        original: old.name.clone(),
                    });
                }
            }
        }
    }
    Ok(names)
}

/// Some changes as one plan.
pub struct Draft {
    pub plan: Plan,
    /// What could not go into it.
    pub left_out: Vec<String>,
    /// The recipe's one name for each table, whatever it was called from time to time.
    names: HashMap<TableId, String>,
    /// The name of the table that the steps so far end on.
    at: String,
    undone_names: Vec<UndoneName>,
}

impl Draft {
    pub async fn of<H: Host>(context: &mut Context<H>, changes: &[Standing]) -> Outcome<Draft> {
        let mut draft = Draft {
            plan: Plan::new(Vec::new()),
            left_out: Vec::new(),
            names: HashMap::new(),
            at: steps::INPUT.into(),
            undone_names: undone_names(context).await?,
        };
        for change in changes {
            if let Some(record) = context
                .workspace
                .record_of(&change.commit, &change.before)
                .await?
            {
                draft.add(context, change, record).await?;
            }
        }
        Ok(draft)
    }

    async fn add<H: Host>(
        &mut self,
        context: &mut Context<H>,
        change: &Standing,
        mut record: Record,
    ) -> Outcome {
        if record.has_handwork() || !record.aliases.is_empty() {
            self.left_out.push(format!(
                "what was typed, unticked or matched up by hand in {}",
                quoted(&change.commit.title)
            ));
        }
        if self.names.is_empty() {
            self.names.insert(record.start(), steps::INPUT.into());
        }
        for (name, id) in record.tables.clone() {
            let free_name =
                unused_name(&name, |name| self.names.values().any(|taken| taken == name));
            let own_name = self.names.entry(id).or_insert(free_name).clone();
            record.rename_table(&name, &own_name);
            let Some(item) = change.before.get(&Key::Table(id)) else {
                continue;
            };
            let options = recipe::reusable_options(&context.workspace.table_of(item, &[]).await?);
            if own_name != steps::INPUT {
                if options != ReadOptions::default() {
                    self.plan.tables.insert(own_name, options);
                }
            } else if self.plan.read == ReadOptions::default() {
                self.plan.read = options;
            }
        }
        // Two changes may have made tables of one name, which one plan cannot.
        for made in tables_made(&record.steps()) {
            let taken = tables_made(&self.plan.steps);
            let free_name = unused_name(&made, |name| taken.iter().any(|own| own == name));
            record.rename_made_table(&made, &free_name);
            self.note_made(change, &made, free_name);
        }
        let steps = self.under_undone_names(context, change, &record).await?;
        if self.at != record.table && !steps.is_empty() {
            self.at = record.table.clone();
            self.plan.steps.push(Step::UseTable {
                table: record.table.as_str().into(),
            });
        }
        for mut step in steps {
            match &mut step {
                Step::NewTable { name } => self.at = name.trim().to_owned(),
                Step::UseTable { table } => self.at = table.0.clone(),
                Step::Chart { x, y, .. }
                    if self.draws_whole_pivot(context, change, x, y).await? =>
                {
                    y.clear()
                }
                _ => {}
            }
            if self.plan.input.is_empty()
                && let Step::NewTable { name } | Step::Chart { title: name, .. } = &step
            {
                self.plan.input = self.input_named_in(name, change).unwrap_or_default();
            }
            self.plan.steps.push(step);
        }
        Ok(())
    }

    /// The record's steps. A column that they know by a name that has been taken back has that name while they run.
    async fn under_undone_names<H: Host>(
        &self,
        context: &mut Context<H>,
        change: &Standing,
        record: &Record,
    ) -> Outcome<Vec<Step>> {
        let key = Key::Table(record.start());
        let mut steps = record.steps();
        let is_used = |name: &&UndoneName| {
            name.table == record.start() && record.may_name_column(&name.given)
        };
        let rename = |from: &str, to: &str| Step::Rename {
            column: from.into(),
            to: to.into(),
        };
        for name in self.undone_names.iter().filter(is_used) {
            let mut has_name = [false; 2];
            for (side, items) in [&change.before, &change.commit.items]
                .into_iter()
                .enumerate()
            {
                let Some(item) = items.get(&key) else {
                    continue;
                };
                let table = context.workspace.table_of(item, &[]).await?;
                has_name[side] = table
                    .column_by_id(name.column)
                    .is_some_and(|own| own.name == name.given);
            }
            if has_name[0] {
                steps.insert(0, rename(&name.original, &name.given));
            }
            if has_name == [true; 2] {
                if steps
                    .iter()
                    .any(|step| matches!(step, Step::NewTable { .. } | Step::UseTable { .. }))
                {
                    steps.push(Step::UseTable {
                        table: record.table.as_str().into(),
                    });
                }
                steps.push(rename(&name.given, &name.original));
            }
        }
        Ok(steps)
    }

    fn note_made(&mut self, change: &Standing, name: &str, name_in_recipe: String) {
        let is_made = |key: &Key| {
            change.commit.items.get(key).is_some_and(|item| {
                item.record() == change.commit.record || !change.before.contains_key(key)
            })
        };
        let made: Vec<Key> = change
            .changed_keys()
            .into_iter()
            .filter(|key| key.table().is_some() && is_made(key))
            .collect();
        let by_name = made
            .iter()
            .find(|key| change.commit.items[*key].has_name(name));
        // It was given another name if this one was taken.
        let made = by_name.or(made
            .iter()
            .find(|key| change.commit.items[*key].name.starts_with(name)));
        if let Some(id) = made.and_then(Key::table) {
            self.names.insert(id, name_in_recipe);
        }
    }

    fn id_of(&self, name: &str) -> Option<TableId> {
        self.names
            .iter()
            .find(|(_, own)| *own == name)
            .map(|(id, _)| *id)
    }

    /// The name that the first table had at the time, if a result is named after it.
    fn input_named_in(&self, result: &str, change: &Standing) -> Option<String> {
        let input = &change
            .before
            .get(&Key::Table(self.id_of(steps::INPUT)?))?
            .name;
        recipe::is_named_after(result, input).then(|| input.clone())
    }

    /// Next month's pivot has other columns, so a chart of all of them should not name this
    /// month's.
    async fn draws_whole_pivot<H: Host>(
        &self,
        context: &mut Context<H>,
        change: &Standing,
        x: &str,
        y: &[steps::ColumnName],
    ) -> Outcome<bool> {
        let Some(item) = self
            .id_of(&self.at)
            .and_then(|id| change.commit.items.get(&Key::Table(id)))
        else {
            return Ok(false);
        };
        let table = context.workspace.table_of(item, &[]).await?;
        let all = steps::number_columns(&table, x);
        let is_pivot = table
            .columns
            .iter()
            .any(|column| column.name_source == table::NameSource::Cells);
        Ok(is_pivot && all.len() == y.len() && all.iter().all(|name| y.contains(name)))
    }
}

pub async fn save<H: Host>(
    context: &mut Context<H>,
    name: &str,
    commits: &[String],
) -> Outcome<Reviewing> {
    let mut changes = standing_plans(context).await?;
    changes.retain(|change| commits.contains(&change.digest.to_string()));
    let draft = Draft::of(context, &changes).await?;
    if draft.plan.steps.is_empty() || name.trim().is_empty() {
        return Err(EngineError::Needs(
            "A recipe needs a name and at least one step.",
        ));
    }
    let input = draft
        .id_of(steps::INPUT)
        .and_then(|id| context.workspace.table_item(id).ok());
    let provenance = format!(
        "Saved from the history of {}",
        input.map_or("a table".into(), |item| quoted(&item.name))
    );
    let Draft {
        mut plan, left_out, ..
    } = draft;
    plan.name = name.trim().to_owned();
    let mut reviewed = Reviewed::new("Save a recipe");
    for what in left_out {
        reviewed.warn(format!(
            "Not in the recipe, since it belongs to this file alone: {what}."
        ));
    }
    for step in &plan.steps {
        reviewed.note(format!("Step: {step}"));
    }
    let path = recipe::path(name);
    let text = plan.to_json();
    reviewed.add_file(
        &path,
        context.workspace.text(&path).await.ok().as_deref(),
        Some(&text),
    );
    let mut write = Write::new(
        Kind::Save,
        format!("Saves the recipe {}.", quoted(&plan.name)),
    );
    write.put_text(&path, &text, Source::note(provenance));
    let base = Base::of_write(&write, [], context.workspace.items());
    Ok(Reviewing::proposing(context, reviewed, (write, base), "recipe").await)
}
