//! The copy of a workbook that is stored with its tables, so that its formulas can be worked out.

use super::{Content, Importing, Item};
use crate::calculator::copy_of;
use crate::context::Context;
use crate::saving::{give_workbook, read_again};
use crate::{Host, Outcome};
use formats::Scope;
use origin::{HasOrigin, Place, Workbook};
use std::sync::Arc;
use table::{Table, TableId};
use workbook::hidden;

/// A stored table of the same file, which has no copy of its workbook.
pub(super) struct Bare {
    pub id: TableId,
    pub item: ledger::Item,
    /// With the workbook.
    pub table: Table,
}

/// What is known of an attached workbook, beyond its tables.
#[derive(Default)]
pub(super) struct Relations {
    pub has_been_searched: bool,
    pub keeps_hidden: bool,
    pub bare: Vec<Bare>,
    /// Those tables are to get the workbook.
    pub completes_bare: bool,
    /// The stored tables of the same file that have it.
    stored: Vec<Table>,
}

fn table_of(item: &Item) -> Option<&Table> {
    match &item.content {
        Content::Table(found) => Some(&found.table).filter(|table| table.place().is_some()),
        _ => None,
    }
}

fn is_same_part(one: &Table, other: &Table) -> bool {
    let part = |table: &Table| (table.origin().sheet.clone(), table.origin().options.part);
    part(one) == part(other)
}

/// The sheets whose hidden content is in a table anyway.
fn shown_sheets(tables: &[&Table]) -> Vec<String> {
    let origins = tables.iter().map(|table| table.origin());
    let shown = origins.filter(|origin| origin.options.include_hidden == Some(true));
    shown.filter_map(|origin| origin.sheet.clone()).collect()
}

/// Tables that were read at different times may each know only their own sheet.
fn whole_workbook(tables: &[&Table]) -> Option<Workbook> {
    let mut workbook = Workbook::clone(&tables.first()?.place()?.workbook);
    for table in tables {
        let own = &table.place()?.workbook;
        let index = own.sheet_index(table.origin().sheet.as_ref()?)?;
        *workbook.sheets.get_mut(index)? = own.sheets[index].clone();
        workbook.has_doubtful_results |= own.has_doubtful_results;
    }
    Some(workbook)
}

/// Gives each of the tables the same workbook, less its hidden content.
pub fn share_workbook(tables: &mut [&mut Table], (copy, count): (u64, usize), keeps_hidden: bool) {
    let views: Vec<&Table> = tables.iter().map(|table| &**table).collect();
    let Some(whole) = whole_workbook(&views) else {
        return tables.iter_mut().for_each(|table| table.leave_workbook());
    };
    let workbook = Arc::new(hidden::withhold(
        &whole,
        &shown_sheets(&views),
        keeps_hidden,
    ));
    for table in tables {
        table.edit_origin(|origin| {
            origin.place = origin.place.take().map(|place| Place {
                workbook: workbook.clone(),
                copy,
                table_count: count as u32,
                ..place
            });
        });
    }
}

impl Relations {
    pub fn completed(&self) -> impl Iterator<Item = &Bare> {
        self.bare.iter().filter(|_| self.completes_bare)
    }

    /// Tables join the copy of an earlier import, unless they repeat one of its tables.
    pub fn copy_for(&self, tables: &[&mut Table], unused: u64) -> (u64, usize) {
        let family = |copy| {
            self.stored
                .iter()
                .filter(move |own| copy_of(own) == Some(copy))
        };
        let is_repeated = |own: &Table| tables.iter().any(|table| is_same_part(own, table));
        let mut copies = self.stored.iter().filter_map(copy_of);
        let copy = copies
            .find(|copy| !family(*copy).any(is_repeated))
            .unwrap_or(unused);
        (copy, family(copy).count() + tables.len())
    }
}

impl<F> Importing<F> {
    /// The hidden content of a file that its formulas read, in words.
    pub(super) fn hidden_inputs(&self, file: usize) -> Option<String> {
        let items = self.items.iter().filter(|item| item.file == file);
        let wanted = items
            .clone()
            .filter(|item| item.included)
            .filter_map(table_of);
        let workbook = &items.clone().find_map(table_of)?.place()?.workbook;
        hidden::read_by_formulas(workbook, &shown_sheets(&Vec::from_iter(wanted)))
    }
}

impl<F: Clone> Importing<F> {
    /// Looks for stored tables that came from the same workbooks.
    pub(super) async fn find_relations<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
    ) -> Outcome {
        for (index, file) in self.files.iter_mut().enumerate() {
            let is_workbook = |item: &Item| item.file == index && table_of(item).is_some();
            if file.relations.has_been_searched
                || !self.items.iter().any(is_workbook)
                || context.workspace.tables().is_empty()
            {
                continue;
            }
            let sha256 = file.hash(context.host()).await?;
            context
                .originals
                .insert(sha256.clone(), file.attached.file.clone());
            let mut relations = Relations {
                has_been_searched: true,
                keeps_hidden: file.relations.keeps_hidden,
                ..Relations::default()
            };
            for (id, item) in context.workspace.imports_of(&sha256) {
                // A damaged table must not stop its file from being imported again.
                let Ok(mut table) = context.workspace.table(id).await else {
                    continue;
                };
                let is_repeat = relations
                    .bare
                    .iter()
                    .any(|own| is_same_part(&own.table, &table));
                if table.place().is_some() {
                    relations.stored.push(table);
                } else if table.origin().keeps_formulas() && !is_repeat {
                    let scope = Scope::FirstSheetInWorkbook;
                    let read = read_again(context.host(), &file.attached.file, &table, scope).await;
                    let import = context.workspace.import_of(&item, &table).await;
                    if let (Ok(read), Ok(import)) = (read, import) {
                        give_workbook(&mut table, import.as_ref(), &read);
                    }
                    let has_formulas = table.place().is_some_and(|own| own.workbook.has_formulas());
                    relations
                        .bare
                        .extend(has_formulas.then_some(Bare { id, item, table }));
                }
            }
            // What the user has had erased comes back only when asked for.
            let is_unerased = |bare: &Bare| bare.item.import().is_some();
            relations.completes_bare =
                !relations.bare.is_empty() && relations.bare.iter().all(is_unerased);
            for item in self.items.iter_mut().filter(|item| item.file == index) {
                item.included &= !relations.completes_bare;
            }
            file.relations = relations;
        }
        Ok(())
    }
}
