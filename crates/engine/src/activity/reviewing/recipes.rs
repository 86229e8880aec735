//! Saving a stretch of history as a recipe.

use super::Reviewing;
use crate::context::Context;
use crate::plan::{Record, recipe};
use crate::review::Reviewed;
use crate::workspace::Standing;
use crate::{EngineError, Host, Outcome};
use ledger::{Base, Key, Kind, Source, Write};
use origin::ReadOptions;
use protocol::Replayable;
use std::collections::HashMap;
use steps::{Plan, Step};
use table::TableId;
use table::text::{quoted, unused_name};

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
        let concerns_current = change
            .changed_keys()
            .iter()
            .filter_map(table_of)
            .any(|id| Some(workspace.root_of(id)) == family);
        Replayable {
            commit: change.digest.to_string(),
            title: change.commit.title,
            concerns_current,
        }
    };
    Ok(plans.into_iter().map(describe).collect())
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
}

impl Draft {
    pub async fn of<H: Host>(context: &mut Context<H>, changes: &[Standing]) -> Outcome<Draft> {
        let mut draft = Draft {
            plan: Plan::new(Vec::new()),
            left_out: Vec::new(),
            names: HashMap::new(),
            at: steps::INPUT.into(),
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
        let steps = record.steps();
        if self.at != record.table && !steps.is_empty() {
            self.at = record.table.clone();
            self.plan.steps.push(Step::UseTable {
                table: record.table.as_str().into(),
            });
        }
        for mut step in steps {
            match &mut step {
                Step::NewTable { name } => self.note_made(change, name.trim()),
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

    fn note_made(&mut self, change: &Standing, name: &str) {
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
        self.names
            .extend(made.and_then(Key::table).map(|id| (id, name.to_owned())));
        self.at = name.to_owned();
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
        recipe::replace_word(result, input, "").map(|_| input.clone())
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
        let is_pivot = table.columns.iter().any(|column| column.named_from_cells);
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
