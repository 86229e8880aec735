//! What a plan would store: where each table and file goes, and what it was made from.

use crate::context::Context;
use crate::plan::{PlanRun, Sources, TableResult, Used};
use crate::review::Reviewed;
use crate::{Host, Outcome};
use ledger::{
    Base, ColumnsRead, Digest, Input, Item, Items, Key, Kind, NextIds, Snapshot, Source, Write,
};
use origin::HasOrigin;
use std::rc::Rc;
use table::change::Change;
use table::text::{quoted, unused_name};
use table::{Table, TableId};

pub struct Results {
    pub tables: Vec<TableResult>,
    pub files: Vec<DrawnFile>,
    sources: Sources,
    /// The stored items that are replaced or touched although the plan does not name them.
    affected: Items,
}

pub struct DrawnFile {
    pub path: String,
    pub text: String,
    from: Option<Used>,
}

impl Results {
    pub async fn gather<H: Host>(
        run: &PlanRun,
        context: &mut Context<H>,
        reviewed: &mut Reviewed,
    ) -> Outcome<Results> {
        let mut results = Results {
            tables: run.results(),
            files: Vec::new(),
            sources: run.sources(),
            affected: Items::new(),
        };
        for result in &mut results.tables {
            result.change.after.check_size()?;
            // The plan has no name for a table that only its formulas reach.
            let is_named = run.record().tables.values().any(|id| *id == result.id);
            if !is_named && let Ok(item) = context.workspace.table_item(result.id) {
                result.name = item.name.clone();
            }
        }
        let family = context.workspace.root_of(run.record().start());
        results.place_new_tables(family, context, reviewed).await?;
        results.place_files(run, family, context, reviewed);
        results.outdate_other_sheets(context).await?;
        Ok(results)
    }

    /// A new table replaces one of the same name only if that was made from the same import.
    /// Otherwise both are kept.
    async fn place_new_tables<H: Host>(
        &mut self,
        family: TableId,
        context: &mut Context<H>,
        reviewed: &mut Reviewed,
    ) -> Outcome {
        let planned: Vec<String> = self
            .tables
            .iter()
            .map(|result| result.name.to_lowercase())
            .collect();
        let changed: Vec<TableId> = self.tables.iter().map(|result| result.id).collect();
        for result in self.tables.iter_mut().filter(|result| result.is_new) {
            let workspace = &mut context.workspace;
            let Some(namesake) = workspace.table_named(&result.name) else {
                continue;
            };
            let item = workspace.table_item(namesake)?.clone();
            let is_earlier_result = namesake != family
                && workspace.root_of(namesake) == family
                && !changed.contains(&namesake);
            if !is_earlier_result {
                result.name = unused_name(&result.name, |name| {
                    workspace.is_name_taken(name) || planned.contains(&name.to_lowercase())
                });
                reviewed.note(format!(
                    "There is already a table {}, so this one is {}.",
                    quoted(&item.name),
                    quoted(&result.name)
                ));
                continue;
            }
            reviewed.warn(format!(
                "There is already a table {}, and this replaces it. To keep both, edit the step \
                 that names the new table.",
                quoted(&item.name)
            ));
            let old = workspace.table(namesake).await?;
            let generation = item
                .next_ids
                .max(NextIds::of(&old))
                .generation
                .max(result.change.after.generation);
            result.change = Change::between(
                &old,
                &Table {
                    generation,
                    ..result.change.after.clone()
                },
            );
            result.id = namesake;
            result.name = item.name.clone();
            self.affected.insert(Key::Table(namesake), item);
        }
        Ok(())
    }

    /// The same rule holds for charts.
    fn place_files<H: Host>(
        &mut self,
        run: &PlanRun,
        family: TableId,
        context: &Context<H>,
        reviewed: &mut Reviewed,
    ) {
        let workspace = &context.workspace;
        for (wanted, text) in &run.latest().context.files {
            let belongs_elsewhere = |path: &str| {
                let namesake = workspace.items().values().find(|item| item.has_name(path));
                namesake.is_some_and(|item| {
                    item.name != path
                        || item
                            .started_on()
                            .is_none_or(|id| workspace.root_of(id) != family)
                })
            };
            let (stem, ending) = wanted.rsplit_once('.').unwrap_or((wanted, ""));
            let stem = unused_name(stem, |stem| belongs_elsewhere(&format!("{stem}.{ending}")));
            let path = format!("{stem}.{ending}");
            if path != *wanted {
                reviewed.note(format!(
                    "There is already a file {}, so this one is {}.",
                    quoted(wanted),
                    quoted(&path)
                ));
            }
            if let Ok(item) = workspace.file_item(&path) {
                self.affected.insert(Key::File(path.clone()), item.clone());
            }
            self.files.push(DrawnFile {
                path,
                text: text.clone(),
                from: self.sources.files.get(wanted).cloned(),
            });
        }
    }

    /// A table with no copy of its workbook cannot be recalculated when another sheet changes. Its
    /// formulas are marked as out of date.
    async fn outdate_other_sheets<H: Host>(&mut self, context: &mut Context<H>) -> Outcome {
        let edited = self.tables.iter().map(|result| result.change.after.clone());
        for edited in Vec::from_iter(edited.filter(|table| table.origin().sheet.is_some())) {
            let origin = edited.origin();
            for (id, item) in context.workspace.imports_of(&origin.sha256) {
                let stored = context.workspace.table(id).await?;
                let planned = self.tables.iter_mut().find(|result| result.id == id);
                let mut table = planned
                    .as_ref()
                    .map_or(&stored, |own| &own.change.after)
                    .clone();
                if origin.derived
                    || table.place().is_some()
                    || table.origin().derived
                    || table.origin().sheet == origin.sheet
                    || !table.outdate_readers_of_other_sheets()
                {
                    continue;
                }
                match planned {
                    Some(result) => result.change = Change::between(&result.change.before, &table),
                    None => {
                        self.tables.push(TableResult {
                            id,
                            name: item.name.clone(),
                            is_new: false,
                            change: Change::between(&stored, &table),
                            identities: Rc::new(crate::plan::Identities::of_stored(id, &stored)),
                        });
                        self.affected.insert(Key::Table(id), item);
                    }
                }
            }
        }
        Ok(())
    }

    /// The id under which a table of the plan is stored.
    fn stored_id(&self, planned: TableId) -> TableId {
        self.tables
            .iter()
            .find(|result| result.identities.scope.table == planned)
            .map_or(planned, |result| result.id)
    }

    /// `taken` holds the stored tables that the plan worked on.
    pub async fn stage<H: Host>(
        &self,
        title: String,
        run: &PlanRun,
        taken: &Items,
        context: &mut Context<H>,
    ) -> (Write, Base) {
        let record = run.record();
        let mut write = Write::new(Kind::Edit, title);
        let record_digest = write.add_text(&record.to_json());
        write.record = Some(record_digest);
        let made_from = |about: String, table: Option<&Used>| Source::Plan {
            about,
            started_on: table.map(|used| self.stored_id(used.id)),
            record: Some(record_digest),
        };
        let mut before = self.affected.clone();
        before.extend(taken.clone());
        let mut in_memory = Vec::new();
        for result in &self.tables {
            let table = &result.change.after;
            let original = self.sources.originals.get(&result.identities.scope.table);
            let earlier = before
                .get(&Key::Table(result.id))
                .filter(|_| !result.is_new);
            let source = earlier.map_or_else(
                || made_from(String::new(), original),
                |item| item.source.clone(),
            );
            context.hash_parts(table).await;
            let item = write.put_table(result.id, &result.name, table, source);
            item.inputs = earlier
                .map(|item| surviving_inputs(item, &result.change))
                .unwrap_or_default();
            if table.origin().derived {
                item.set_import(None);
            }
            in_memory.push((item.object, table.clone()));
        }
        for result in &self.tables {
            let planned = result.identities.scope.table;
            let others = self.sources.others.get(&planned).into_iter().flatten();
            for used in self
                .sources
                .originals
                .get(&planned)
                .into_iter()
                .chain(others)
            {
                let mut input = self.input(used, &write, &before, context).await;
                if result.change.before.generation != result.change.after.generation {
                    input.fills.clear();
                }
                add_input(
                    &mut write,
                    Key::Table(result.id),
                    input,
                    Some(&result.change.after),
                );
            }
        }
        for file in &self.files {
            write.put_text(
                &file.path,
                &file.text,
                made_from(
                    format!("Drawn from {}", quoted(&record.table)),
                    file.from.as_ref(),
                ),
            );
            if let Some(used) = &file.from {
                let input = self.input(used, &write, &before, context).await;
                add_input(&mut write, Key::File(file.path.clone()), input, None);
            }
        }
        context.workspace.keep_in_memory(in_memory);
        let base = Base::of_write(
            &write,
            run.tables_read().into_iter().map(Key::Table),
            &before,
        );
        (write, base)
    }

    async fn input<H: Host>(
        &self,
        used: &Used,
        write: &Write,
        before: &Items,
        context: &Context<H>,
    ) -> Input {
        let key = Key::Table(self.stored_id(used.id));
        let ids = Vec::from_iter(used.columns.iter().copied());
        context.hash_parts(&used.table).await;
        let fingerprint = Snapshot::of(&used.table).0.fingerprint(&ids);
        // The plan may have changed the table before reading it, or afterwards.
        let result = self
            .tables
            .iter()
            .find(|result| Key::Table(result.id) == key);
        let is_as_written = result.is_some_and(|result| {
            Snapshot::of(&result.change.after).0.fingerprint(&ids) == fingerprint
        });
        let item = if is_as_written {
            write.edits.get(&key).and_then(Option::as_ref)
        } else {
            before.get(&key)
        };
        let version = item.map_or(Digest::default(), |item| item.object);
        Input {
            key,
            version,
            columns: Some(ColumnsRead { ids, fingerprint }),
            fills: used.fills.clone(),
        }
    }
}

fn still_fills(input: &Input, table: &Table) -> bool {
    input.fills.is_empty()
        || input
            .fills
            .iter()
            .any(|id| table.column_by_id(*id).is_some())
}

/// An input no longer counts once all that it filled has been removed.
fn surviving_inputs(item: &Item, change: &Change) -> Vec<Input> {
    let mut inputs = item.inputs.clone();
    if change.rows_replaced.is_some() {
        // A summary may rest on any column, and gives its own new ids.
        for input in &mut inputs {
            input.fills.clear();
        }
    }
    inputs.retain(|input| still_fills(input, &change.after));
    inputs
}

fn add_input(write: &mut Write, key: Key, input: Input, table: Option<&Table>) {
    let Some(Some(item)) = write.edits.get_mut(&key) else {
        return;
    };
    if input.key == key || table.is_some_and(|table| !still_fills(&input, table)) {
        return;
    }
    // Updating from a table again takes the place of the earlier time.
    let is_redone = |earlier: &Input| {
        earlier.key == input.key
            && !earlier.fills.is_empty()
            && earlier.fills.iter().all(|id| input.fills.contains(id))
    };
    item.inputs.retain(|earlier| !is_redone(earlier));
    item.inputs.push(input);
}
