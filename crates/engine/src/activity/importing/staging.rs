//! The write that stores an import.

use super::workbooks::{Relations, share_workbook};
use super::{Content, Importing};
use crate::context::Context;
use crate::{Host, Outcome};
use ledger::{Base, Digest, Key, Kind, Source, Write};
use origin::{HasOrigin, Origin};
use table::text::{listed, quoted};
use table::{Table, TableId};

#[derive(Clone)]
struct NewTable {
    id: TableId,
    name: String,
    source: Source,
    table: Table,
}

/// Adds one file's new tables, and the stored ones that get its workbook. Returns them by digest.
fn put_tables(
    write: &mut Write,
    relations: &Relations,
    mut tables: Vec<NewTable>,
    host: &impl Host,
) -> Vec<(Digest, Table)> {
    let share = |mut tables: Vec<&mut Table>| {
        tables.retain(|own| own.place().is_some());
        let copy = relations.copy_for(&tables, host.random().max(1));
        share_workbook(&mut tables, copy, relations.keeps_hidden);
    };
    let mut written = Vec::new();
    share(tables.iter_mut().map(|own| &mut own.table).collect());
    for new in tables {
        let stored = write.put_table(new.id, &new.name, &new.table, new.source);
        stored.set_import(Some(stored.object));
        written.push((stored.object, new.table));
    }
    let mut completed = Vec::from_iter(relations.completed().map(|own| own.table.clone()));
    share(completed.iter_mut().collect());
    for (bare, table) in relations.completed().zip(completed) {
        let stored = write.put_table(bare.id, &bare.item.name, &table, bare.item.source.clone());
        stored.inputs = bare.item.inputs.clone();
        written.push((stored.object, table));
    }
    written
}

impl<F: Clone> Importing<F> {
    pub async fn propose<H: Host<File = F>>(&mut self, context: &mut Context<H>) -> Outcome {
        let write = context
            .shared
            .clone()
            .stoppable("Checking", self.stage(context))
            .await
            .flatten();
        let write = write?;
        let completed = self
            .completed()
            .map(|bare| (Key::Table(bare.id), bare.item.clone()));
        let base = Base::of_write(&write, [], &completed.collect());
        self.proposal = Some(context.propose(write, base, "import"));
        Ok(())
    }

    async fn stage<H: Host<File = F>>(&mut self, context: &mut Context<H>) -> Outcome<Write> {
        self.find_relations(context).await?;
        let mut write = Write::new(Kind::Import, self.title());
        // By file.
        let mut tables = vec![Vec::<NewTable>::new(); self.files.len()];
        for item in self.items.iter().filter(|item| item.included) {
            let file = &mut self.files[item.file];
            match &item.content {
                Content::Failed(_) => {}
                Content::Text(text) => {
                    let attached = || format!("Attached as {}", file.attached.name);
                    let words = file
                        .link
                        .as_ref()
                        .map_or_else(attached, |link| format!("From {link}"));
                    write.put_text(&item.name, text, Source::note(words));
                }
                Content::Table(found) => {
                    found.table.check_size()?;
                    // The file is hashed in another worker while this one hashes the table.
                    let (sha256, ()) = futures::future::join(
                        file.hash(context.host()),
                        context.hash_parts(&found.table),
                    )
                    .await;
                    let sha256 = sha256?;
                    let mut table = found.table.clone();
                    table.set_origin(Origin {
                        sha256: sha256.clone(),
                        link: file.link.clone(),
                        ..table.origin().clone()
                    });
                    if table.origin().has_workbook() {
                        context
                            .originals
                            .insert(sha256.clone(), file.attached.file.clone());
                    }
                    let source = Source::Import {
                        from: sha256,
                        version: None,
                    };
                    tables[item.file].push(NewTable {
                        id: item.id,
                        name: item.name.clone(),
                        source,
                        table,
                    });
                }
            }
        }
        let mut in_memory = Vec::new();
        for (file, tables) in self.files.iter().zip(tables) {
            in_memory.extend(put_tables(
                &mut write,
                &file.relations,
                tables,
                context.host(),
            ));
        }
        context.workspace.keep_in_memory(in_memory);
        Ok(write)
    }

    fn title(&self) -> String {
        let imported = listed(self.wanted().map(|item| quoted(&item.name)));
        let completed = listed(self.completed().map(|bare| quoted(&bare.item.name)));
        match (&*imported, &*completed) {
            (_, "") => format!("Imports {imported}."),
            ("", _) => format!("Keeps the workbook's formulas with {completed}."),
            _ => format!("Imports {imported}, and keeps the workbook's formulas with {completed}."),
        }
    }
}
