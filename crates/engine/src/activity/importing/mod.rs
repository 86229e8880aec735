//! From attached files to a proposal to store them.

mod describing;
mod reading;
mod staging;
mod unpacking;
mod workbooks;

pub use workbooks::share_workbook;

use crate::context::{Context, Pending};
use crate::jobs::JobError;
use crate::pages::page_of;
use crate::pane::Pane;
use crate::review::Tab;
use crate::view::Placement;
use crate::{Attached, EngineError, Host, Outcome};
use formats::{Found, SheetInfo};
use ledger::Write;
use origin::Origin;
use origin::limits::ATTACHED_BYTES;
use protocol::{ImportCommand, ReadOptions, Role, Selection};
use std::io::{Seek, SeekFrom};
use table::TableId;
use table::text::{safe_name, unused_name};

pub struct Importing<F> {
    pub pane: Pane,
    pub proposal: Option<Pending<Write>>,
    /// Steps to run on the table once it is stored.
    pub replay: Option<steps::Plan>,
    files: Vec<File<F>>,
    items: Vec<Item>,
    shown: Option<TableId>,
    left_out: Vec<String>,
    shows_first_rows: bool,
}

struct File<F> {
    attached: Attached<F>,
    sheets: Vec<SheetInfo>,
    sha256: Option<String>,
    link: Option<String>,
    /// For a file that came out of a ZIP, its path there.
    path_in_zip: Option<String>,
    relations: workbooks::Relations,
}

/// Where on the web a file came from, and the part of it that the address named.
pub struct Fetched {
    pub link: String,
    pub range: Option<String>,
}

struct Item {
    id: TableId,
    /// The index of its file. Files are only ever added.
    file: usize,
    /// A table's name, or a text file's path.
    name: String,
    included: bool,
    options: ReadOptions,
    content: Content,
}

enum Content {
    Table(Box<Found>),
    Text(String),
    Failed(JobError),
}

impl Item {
    fn memory_bytes(&self) -> u64 {
        match &self.content {
            Content::Table(found) => found.table.memory_bytes(),
            Content::Text(text) => text.len() as u64,
            Content::Failed(_) => 0,
        }
    }
}

pub fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

fn ending(file: &str) -> String {
    file.rsplit_once('.')
        .map(|(_, ending)| ending.to_lowercase())
        .unwrap_or_default()
}

/// The path, or if that is taken, the same with a number before its ending.
pub fn unused_path(path: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (stem, ending) = path.split_at(
        path.find(protocol::RECIPE_ENDING)
            .unwrap_or(stem(path).len()),
    );
    unused_name(stem, |stem| is_taken(&format!("{stem}{ending}"))) + ending
}

impl<F: Clone> Importing<F> {
    fn new(shows_first_rows: bool) -> Box<Self> {
        Box::new(Importing {
            pane: Pane::default(),
            proposal: None,
            replay: None,
            files: Vec::new(),
            items: Vec::new(),
            shown: None,
            left_out: Vec::new(),
            shows_first_rows,
        })
    }

    fn add_file(&mut self, attached: Attached<F>, link: Option<String>) -> usize {
        self.files.push(File {
            attached,
            sheets: Vec::new(),
            sha256: None,
            link,
            path_in_zip: None,
            relations: Default::default(),
        });
        self.files.len() - 1
    }

    fn wanted(&self) -> impl Iterator<Item = &Item> {
        self.items
            .iter()
            .filter(|item| item.included && !matches!(item.content, Content::Failed(_)))
    }

    /// The stored tables that get their workbook from this import.
    fn completed(&self) -> impl Iterator<Item = &workbooks::Bare> {
        self.files
            .iter()
            .flat_map(|file| file.relations.completed())
    }

    pub fn awaits_proposal(&self) -> bool {
        let has_question = |item: &Item| matches!(&item.content, Content::Table(found) if found.undecided_hidden.is_some());
        self.proposal.is_none()
            && (self.wanted().next().is_some() || self.completed().next().is_some())
            && !self.wanted().any(has_question)
    }

    pub async fn begin<H: Host<File = F>>(
        context: &Context<H>,
        files: Vec<(Attached<F>, Option<Fetched>)>,
        shows_first_rows: bool,
    ) -> Outcome<Box<Self>> {
        let mut importing = Importing::new(shows_first_rows);
        if files.len() > 1 {
            let size = |file| context.host().open(file)?.seek(SeekFrom::End(0));
            let sizes = files
                .iter()
                .filter_map(|(attached, _)| size(&attached.file).ok());
            ATTACHED_BYTES.check(sizes.sum::<u64>())?;
        }
        for (attached, fetched) in files {
            let (link, range) = fetched.map(|fetched| (fetched.link, fetched.range)).unzip();
            let file = importing.add_file(attached, link);
            let items = importing.read_file(context, file, range.flatten()).await?;
            importing.items.extend(items);
            // A workbook takes more memory than its size shows.
            ATTACHED_BYTES.check(importing.items.iter().map(Item::memory_bytes).sum::<u64>())?;
        }
        importing.shows_first_rows = false;
        importing.take_free_names(context);
        Ok(importing)
    }

    /// Imports a workbook that has changed since a table came from it, to run that table's steps on
    /// it.
    pub async fn for_replay<H: Host<File = F>>(
        context: &Context<H>,
        attached: Attached<F>,
        earlier: &Origin,
        (plan, left_out): (steps::Plan, Vec<String>),
    ) -> Outcome<Box<Self>> {
        let hidden = ReadOptions {
            include_hidden: earlier.options.include_hidden,
            ..ReadOptions::default()
        };
        let options = ReadOptions {
            sheet: earlier.sheet.clone(),
            part: earlier.options.part,
            ..plan.read.clone().or(hidden)
        };
        let mut importing = Importing::new(false);
        importing.left_out = left_out;
        importing.replay = Some(plan);
        let file = importing.add_file(attached, None);
        importing.items = importing.read_tables(context, file, options).await?;
        importing.take_free_names(context);
        Ok(importing)
    }

    /// Numbers each item whose name is in use, and shows the one that is wanted.
    pub fn take_free_names<H: Host>(&mut self, context: &Context<H>) {
        let mut names: Vec<String> = Vec::new();
        for item in &mut self.items {
            let is_taken = |name: &str| {
                names.contains(&name.to_lowercase()) || context.workspace.is_name_taken(name)
            };
            item.name = match item.content {
                Content::Text(_) => unused_path(&item.name, is_taken),
                _ => unused_name(&safe_name(&item.name), is_taken),
            };
            names.push(item.name.to_lowercase());
        }
        let shown = self
            .items
            .iter()
            .find(|item| Some(item.id) == self.shown)
            .or(self.items.first());
        self.shown = shown.map(|item| item.id);
        self.pane = match shown.map(|item| (item, &item.content)) {
            Some((item, Content::Table(found))) if !found.table.columns.is_empty() => {
                // The same id may now stand for other rows, so nothing of the earlier view carries
                // over.
                context.shared.view.take();
                Pane::of_table(
                    &context.shared,
                    Tab::unchanged(item.id, &item.name, &found.table),
                    Placement::Chosen,
                )
            }
            Some((item, Content::Text(text))) => Pane {
                page: Some(page_of(&item.name, text.clone())),
                ..Pane::default()
            },
            _ => Pane::default(),
        };
    }

    pub async fn change<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        command: ImportCommand,
    ) -> Outcome {
        self.proposal = None;
        match command {
            ImportCommand::Show(id) => self.shown = Some(id),
            ImportCommand::Include(id, included) => {
                if let Some(item) = self.items.iter_mut().find(|item| item.id == id) {
                    item.included = included;
                }
            }
            ImportCommand::PickSheet { source, sheet } if source < self.files.len() => {
                let options = ReadOptions {
                    sheet: Some(sheet),
                    ..ReadOptions::default()
                };
                let items = self.read_tables(context, source, options).await?;
                self.shown = items.first().map(|item| item.id);
                self.items.extend(items);
            }
            ImportCommand::Read(id, options) => {
                self.read_again(context, id, Some(*options)).await?
            }
            ImportCommand::AsText(id, as_text) => {
                self.read_again(context, id, (!as_text).then(ReadOptions::default))
                    .await?
            }
            ImportCommand::LikeRecipe { item, path, table } => {
                let mut recipe = steps::Plan::parse(&context.workspace.text(&path).await?)?;
                let options = table.map_or(recipe.read, |table| {
                    recipe.tables.remove(&table).unwrap_or_default()
                });
                let own = self.items.iter().find(|own| own.id == item);
                let options = ReadOptions {
                    sheet: own.and_then(|own| own.options.sheet.clone()),
                    part: own.and_then(|own| own.options.part),
                    ..options
                };
                self.read_again(context, item, Some(options)).await?;
            }
            ImportCommand::KeepHidden { source, keeps } => {
                if let Some(file) = self.files.get_mut(source) {
                    file.relations.keeps_hidden = keeps;
                }
            }
            ImportCommand::CompleteStored { source, completes } => {
                if let Some(file) = self.files.get_mut(source) {
                    file.relations.completes_bare = completes;
                }
            }
            ImportCommand::Replay | ImportCommand::PickSheet { .. } => {}
        }
        self.take_free_names(context);
        Ok(())
    }

    /// Reads the table on show again, with the selected rows in this role.
    pub async fn set_role<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        selection: Selection,
        role: Role,
    ) -> Outcome {
        let item = self.items.iter().find(|item| Some(item.id) == self.shown);
        let (item, view) = item
            .zip(self.pane.view.as_ref())
            .ok_or(EngineError::NotEditable)?;
        let selection = view.locate(selection).ok_or(EngineError::SelectionLost)?;
        let mut options = item.options.clone();
        let names = view.row_names(&selection.area().lines)?;
        options
            .roles
            .extend(names.into_iter().map(|name| (name, role)));
        self.change(context, ImportCommand::Read(item.id, options.into()))
            .await
    }

    /// As a table with these options, or with none, as a text.
    async fn read_again<H: Host<File = F>>(
        &mut self,
        context: &Context<H>,
        id: TableId,
        options: Option<ReadOptions>,
    ) -> Outcome {
        let Some(place) = self.items.iter().position(|item| item.id == id) else {
            return Ok(());
        };
        let file = self.items[place].file;
        let mut items = match options {
            Some(options) => self.read_tables(context, file, options).await?,
            None => vec![self.read_as_text(context, file)],
        };
        let old = &self.items[place];
        let is_only = items.len() == 1;
        let Some(first) = items.first_mut() else {
            return Ok(());
        };
        first.id = old.id;
        if is_only
            && matches!(old.content, Content::Table(_))
            && !matches!(first.content, Content::Text(_))
        {
            first.name = old.name.clone();
        }
        self.items.splice(place..=place, items);
        Ok(())
    }
}

impl<F> File<F> {
    async fn hash(&mut self, host: &impl Host<File = F>) -> Result<String, JobError> {
        if self.sha256.is_none() {
            self.sha256 = Some(host.hash(&self.attached.file).await?.to_string());
        }
        Ok(self.sha256.clone().unwrap_or_default())
    }
}
