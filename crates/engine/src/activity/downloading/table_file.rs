//! The file for a table, and the choices that shape it.

use super::{Downloading, Prepared};
use crate::activity::importing::stem;
use crate::activity::planning::about_results;
use crate::calculator::{copy_of, have_formulas, may_be_behind, recalculate};
use crate::context::Context;
use crate::jobs::WriteJob;
use crate::saving::save_workbook;
use crate::{EngineError, Host, Outcome};
use formats::{Format, Remedy, Saved};
use ledger::{Item, Key};
use origin::HasOrigin;
use protocol::{ExportFormat, TableExport};
use table::change::{Change, Fate};
use table::text::{counted, safe_name};
use table::{Column, Table, TableId};

/// A stored version of a table.
#[derive(Clone)]
pub struct Subject {
    pub id: TableId,
    pub item: Item,
    pub table: Table,
}

impl Subject {
    async fn load<H: Host>(
        context: &mut Context<H>,
        id: TableId,
        item: Option<Item>,
    ) -> Outcome<Subject> {
        let item = item.map_or_else(|| context.workspace.table_item(id).cloned(), Ok)?;
        Ok(Subject {
            id,
            table: context.workspace.table_of(&item, &[]).await?,
            item,
        })
    }

    fn is_current<H: Host>(&self, context: &Context<H>) -> bool {
        context
            .workspace
            .table_item(self.id)
            .is_ok_and(|now| now.object == self.item.object)
    }

    async fn import<H: Host>(&self, context: &mut Context<H>) -> Outcome<Option<Table>> {
        context.workspace.import_of(&self.item, &self.table).await
    }

    /// With any results that it lacks, or that changes to other sheets have left behind.
    async fn with_fresh_results<H: Host>(&self, context: &mut Context<H>) -> Outcome<Table> {
        if !self.is_current(context) {
            return Ok(self.table.clone());
        }
        let items = context.workspace.items().clone();
        let family = context.workspace.family_of(&self.table, &items).await?;
        let (ids, tables): (Vec<_>, Vec<_>) = family.into_iter().unzip();
        let Some(index) = ids
            .iter()
            .position(|id| *id == self.id)
            .filter(|_| may_be_behind(&tables))
        else {
            return Ok(self.table.clone());
        };
        let fresh = recalculate(context.host(), &tables, &context.host().today()).await;
        Ok(fresh.applied_to(&tables).swap_remove(index))
    }

    /// A second import of a file is numbered in the workspace, and still goes out under the file's
    /// own name.
    fn file_stem(&self) -> String {
        let origin = self.table.origin();
        let rest = self
            .item
            .name
            .strip_prefix(stem(&origin.file))
            .filter(|_| !origin.derived);
        let has_own_name = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(" ("));
        if has_own_name {
            stem(&origin.file).to_owned()
        } else {
            safe_name(&self.item.name)
        }
    }
}

/// `None` for a workbook with formulas, where a download of values would silently lose them.
fn own_format(table: &Table) -> Option<ExportFormat> {
    let origin = table.origin();
    let has_formulas = have_formulas(std::slice::from_ref(table))
        || table.columns.iter().any(|column| column.formulas.is_some())
        || origin.surround.cells().any(|cell| cell.tag.is_formula());
    Some(match (&origin.dialect, &origin.sheet) {
        _ if origin.keeps_formulas() && has_formulas => return None,
        (None, Some(_)) => ExportFormat::Xlsx,
        (None, None) if origin.file.to_lowercase().contains("json") => ExportFormat::Json,
        _ => ExportFormat::Csv,
    })
}

fn formats_for(table: &Table) -> Vec<(ExportFormat, String)> {
    let origin = table.origin();
    let mut formats = Vec::new();
    if origin.has_workbook() {
        formats.push((ExportFormat::Workbook, "Your workbook, updated".into()));
        formats.push((ExportFormat::Xlsx, "Values only".into()));
    } else {
        formats.push((ExportFormat::Xlsx, "Excel".into()));
    }
    match origin
        .dialect
        .as_ref()
        .map(|dialect| &dialect.encoding)
        .filter(|encoding| *encoding != "UTF-8")
    {
        Some(encoding) => {
            formats.push((ExportFormat::Csv, format!("CSV in {encoding}, as it came")));
            formats.push((ExportFormat::CsvUtf8, "CSV in UTF-8".into()));
        }
        None => formats.push((ExportFormat::Csv, "CSV".into())),
    }
    formats.push((ExportFormat::Json, "JSON".into()));
    formats
}

/// The other tables that are sheets of the same workbook, and have changed since their import.
async fn changed_sheets<H: Host>(
    context: &mut Context<H>,
    subject: &Subject,
) -> Outcome<Vec<TableId>> {
    let origin = subject.table.origin();
    let is_changed_sheet = |(id, item): &(TableId, &Item)| {
        *id != subject.id
            && item.is_from_file(&origin.sha256)
            && item.import().is_some_and(|import| import != item.object)
    };
    let candidates: Vec<TableId> = context
        .workspace
        .tables()
        .into_iter()
        .filter(is_changed_sheet)
        .map(|(id, _)| id)
        .collect();
    let part = |table: &Table| {
        let origin = table.origin();
        let sheet = origin.sheet.clone().filter(|_| !origin.derived)?;
        Some((sheet, origin.options.part))
    };
    let mut others = Vec::new();
    for id in candidates {
        others.push((id, context.workspace.table(id).await?));
    }
    // Of two imports of a sheet, the one that is recalculated with the subject goes along.
    others.sort_by_key(|(_, other)| copy_of(other) != copy_of(&subject.table));
    let mut parts = Vec::from_iter(part(&subject.table));
    let mut ids = Vec::new();
    for (id, other) in others {
        if let Some(part) = part(&other).filter(|part| !parts.contains(part)) {
            parts.push(part);
            ids.push(id);
        }
    }
    Ok(ids)
}

/// An attached workbook, unless it has been moved or changed on disk since.
async fn original_of<H: Host>(context: &mut Context<H>, sha256: &str) -> Option<H::File> {
    let file = context.originals.get(sha256)?.clone();
    let now = context.host().hash(&file).await;
    if now.is_ok_and(|now| now.to_string() == sha256) {
        return Some(file);
    }
    context.originals.remove(sha256);
    None
}

impl<F: Clone> Downloading<F> {
    /// Settles which table it is, and fills in the choices that were left open.
    pub(super) async fn offer_formats<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        mut choices: TableExport,
    ) -> Outcome {
        // The table on screen, which in the history or a comparison need not be the open one, or
        // its present version.
        let shown = self
            .beneath
            .pane()
            .view
            .as_ref()
            .and_then(|view| Some((view.tab.id, view.tab.stored.clone()?)));
        let subject = match shown {
            Some((id, item)) => Subject::load(context, id, Some(item)).await?,
            None => Subject::load(context, context.current()?, None).await?,
        };
        let origin = subject.table.origin();
        let remembered = choices
            .remembered
            .filter(|format| *format != ExportFormat::Workbook || origin.has_workbook());
        choices.format = choices.format.or(remembered).or(own_format(&subject.table));
        let is_current = subject.is_current(context);
        if !is_current {
            self.info.notes.push(
                "This is the version from the history that is on screen, not the table as it is \
                 now."
                    .into(),
            );
        }
        if choices.also.is_none() && choices.format == Some(ExportFormat::Workbook) && is_current {
            choices.also = Some(changed_sheets(context, &subject).await?);
        }
        self.info.subject = Some(subject.id);
        self.info.formats = formats_for(&subject.table);
        self.info.has_surround =
            origin.surround.cells().next().is_some() || !subject.table.is_all_data();
        self.info.table = Some(choices);
        self.subject = Some(subject);
        Ok(())
    }

    pub(super) async fn table_file<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
    ) -> Outcome<Prepared<F>> {
        let (first, choices) = self
            .subject
            .clone()
            .zip(self.info.table.clone())
            .ok_or(EngineError::MissingTable)?;
        let format = choices.format.unwrap_or(ExportFormat::Csv);
        let mut subjects = vec![first];
        if matches!(format, ExportFormat::Xlsx | ExportFormat::Workbook) {
            for id in choices.also.iter().flatten() {
                subjects.push(Subject::load(context, *id, None).await?);
            }
        }
        // A version in the history cannot change.
        let current = subjects
            .iter()
            .filter(|subject| subject.is_current(context));
        let base = context
            .workspace
            .base(current.map(|subject| Key::Table(subject.id)));
        let (name, file) = match format {
            ExportFormat::Workbook => {
                self.saved_into_workbook(context, &subjects, choices.as_new_sheet)
                    .await?
            }
            _ => {
                self.values_only(context, &subjects, format, &choices)
                    .await?
            }
        };
        Ok(Prepared { name, file, base })
    }

    async fn values_only<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        subjects: &[Subject],
        format: ExportFormat,
        choices: &TableExport,
    ) -> Outcome<(String, F)> {
        let mut tables = Vec::new();
        for subject in subjects {
            let mut table = subject.with_fresh_results(context).await?;
            if let Err(results) = table.columns.iter().try_for_each(Column::check_results) {
                // The answers start a plan, which is for the open table.
                if Some(subject.id) == context.current && subject.is_current(context) {
                    self.info.question = Some(about_results(&results, &table));
                }
                if table.origin().has_workbook() {
                    self.info.notes.push(
                        "“Your workbook, updated” keeps the formulas, and Excel works them out \
                         again."
                            .into(),
                    );
                }
                return Err(steps::StepError::from(results).into());
            }
            if choices.changed_only {
                let import = subject.import(context).await?.ok_or(EngineError::Needs(
                    "This table has no imported version to compare with, so every row is new. \
                     Download all of it.",
                ))?;
                let change = Change::between(&import, &table);
                table.keep_rows(|row| change.fate(row) != Fate::Same);
                let rows = counted(table.rows.len(), "row");
                self.info.notes.push(format!(
                    "{rows} changed or added since the import. Removed rows ({}) are not in it.",
                    change.rows_removed
                ));
            }
            tables.push((subject.item.name.clone(), table));
        }
        let origin = subjects[0].table.origin();
        let (format, ending) = match format {
            ExportFormat::Csv | ExportFormat::CsvUtf8 => {
                let own = origin
                    .file
                    .rsplit_once('.')
                    .map(|(_, ending)| ending)
                    .filter(|_| origin.dialect.is_some());
                (
                    Format::Csv {
                        utf8: format == ExportFormat::CsvUtf8,
                        separator: None,
                    },
                    own.unwrap_or("csv"),
                )
            }
            ExportFormat::Xlsx | ExportFormat::Workbook => (Format::Xlsx, "xlsx"),
            ExportFormat::Json => (Format::Json, "json"),
        };
        let (job, tables) = WriteJob::values(
            tables,
            format,
            choices.with_surround && !choices.changed_only,
        );
        let (file, notes) = context.host().write(job, tables, None).await?;
        self.info.notes.extend(notes);
        let part = if choices.changed_only {
            " (changed rows)"
        } else if format == Format::Xlsx && origin.keeps_formulas() {
            // It must not pass for the workbook, or be saved over it.
            " (values)"
        } else {
            ""
        };
        Ok((format!("{}{part}.{ending}", subjects[0].file_stem()), file))
    }

    async fn saved_into_workbook<H: Host<File = F>>(
        &mut self,
        context: &mut Context<H>,
        subjects: &[Subject],
        as_new_sheet: bool,
    ) -> Outcome<(String, F)> {
        let origin = subjects[0].table.origin();
        let Some(original) = original_of(context, &origin.sha256).await else {
            self.info.needs_original = true;
            self.info.offers_replay = self.changed_original.is_some();
            return Err(match self.changed_original {
                Some(_) => EngineError::OriginalChanged(origin.file.clone()),
                None => EngineError::OriginalNeeded(origin.file.clone()),
            });
        };
        let mut sheets = Vec::new();
        for subject in subjects {
            let as_new_sheet = as_new_sheet || subject.table.origin().sha256 != origin.sha256;
            let import = if as_new_sheet {
                None
            } else {
                subject.import(context).await?
            };
            sheets.push(Saved {
                name: subject.item.name.clone(),
                table: subject.table.clone(),
                import,
                as_new_sheet,
            });
        }
        let written = save_workbook(context.host(), &original, sheets).await;
        self.info.offers_new_sheet = as_new_sheet
            || written
                .as_ref()
                .is_err_and(|error| error.remedy == Some(Remedy::AddNewSheet));
        let (file, notes) = written?;
        self.info.notes.extend(notes);
        Ok((origin.file.clone(), file))
    }
}
