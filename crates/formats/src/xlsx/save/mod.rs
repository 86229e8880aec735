//! Saves approved changes into a copy of the user's own workbook. A part that they do not concern
//! is copied as it is.

mod attached;
mod cells;
mod dom;
mod fill;
mod formulas;
mod frame;
mod moves;
mod new_sheet;
mod order;
mod parts;
mod pieces;
mod pivots;
mod ranges;
mod raw;
mod rows;
mod strings;
mod styles;
mod survey;
mod tables;
mod totals;
mod verify;

use super::Xlsx;
use super::package::relationships;
use crate::archive::Archive;
use crate::{Progress, ReadError, Remedy, Scope, Written};
use moves::Edited;
use origin::HasOrigin;
use parts::Parts;
use std::io::{Read, Seek};
use table::Table;
use table::text::{listed, quoted};

/// A table to save. One that is not a sheet of this workbook any more, or is asked to be new, gets
/// a new sheet.
pub struct Saved {
    pub name: String,
    pub table: Table,
    /// As it was imported. Without it, the sheet is read again.
    pub import: Option<Table>,
    pub as_new_sheet: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error(
        "This change cannot be carried into the workbook with certainty: {0}. Add the result as a \
         new sheet instead, or download values only."
    )]
    Obstacle(String),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Write(#[from] crate::WriteError),
    #[error("The workbook could not be written: {0}.")]
    Io(#[from] std::io::Error),
}

impl SaveError {
    pub fn remedy(&self) -> Option<Remedy> {
        matches!(self, SaveError::Obstacle(_)).then_some(Remedy::AddNewSheet)
    }
}

fn obstacle<T>(cause: impl Into<String>) -> Result<T, SaveError> {
    Err(SaveError::Obstacle(cause.into()))
}

pub fn save_into(
    original: &mut dyn crate::Source,
    tables: Vec<Saved>,
    progress: Progress,
) -> Result<Written, SaveError> {
    let mut edits = Vec::<Edited>::new();
    let mut new_sheets = Vec::new();
    let mut notes = Vec::new();
    for Saved {
        name,
        table,
        import,
        as_new_sheet,
    } in tables
    {
        let Some(sheet) = table
            .origin()
            .sheet
            .clone()
            .filter(|_| !as_new_sheet && !table.origin().derived)
        else {
            table
                .columns
                .iter()
                .try_for_each(table::Column::check_results)
                .map_err(crate::WriteError::from)?;
            new_sheets.push((name, table));
            continue;
        };
        if edits.iter().any(|edit| edit.sheet == sheet) {
            return obstacle(format!(
                "two of the tables are the sheet {}",
                quoted(&sheet)
            ));
        }
        let options = origin::ReadOptions {
            sheet: Some(sheet.clone()),
            names: Default::default(),
            ..table.origin().options.clone()
        };
        // Names that were given in the preview are changes to the workbook too.
        let import = match import.filter(|_| table.origin().options.names.is_empty()) {
            Some(import) => import,
            None => {
                crate::read(original, "", &options, Scope::FirstSheet, &|done| {
                    progress(done / 10.0)
                })?
                .found
                .pop()
                .ok_or(ReadError::Empty)?
                .table
            }
        };
        edits.push(Edited::new(sheet, import, table)?);
    }
    edits.retain(|edit| !edit.is_empty());
    for edit in &mut edits {
        notes.append(&mut edit.totals.notes);
    }

    let alive = || progress(0.1);
    let book = Xlsx::open(Archive::open(crate::read::Heartbeat(original, &alive))?)?;
    let mut parts = Parts::new(book, progress)?;
    describe_what_stays(&mut parts, &mut notes)?;
    if let Some(name) = parts.book.archive.names().iter().find(|name| {
        name.starts_with("_xmlsignatures/") || (name.starts_with("xl/model/") && !edits.is_empty())
    }) {
        return obstacle(if name.starts_with('_') {
            "it is digitally signed"
        } else {
            "it has a data model, which keeps its own copy of the values"
        });
    }
    let mut styles = styles::Styles::new(&mut parts)?;
    let formulas = if edits.is_empty() {
        Default::default()
    } else {
        survey::apply(&mut parts, &mut edits, &mut styles, &mut notes)?
    };
    let added = new_sheets
        .iter()
        .map(|(name, table)| new_sheet::add(&mut parts, &mut styles, name, table))
        .collect::<Result<Vec<_>, _>>()?;
    if !added.is_empty() {
        notes.push({
            format!(
                "New sheets: {}. The sheets that were there keep all their values.",
                listed(added.iter().map(|name| quoted(name)))
            )
        });
    }
    styles.finish(&mut parts);
    let bytes = parts.into_zip()?;
    verify::read_back(
        &bytes,
        &edits,
        &formulas,
        added.iter().zip(new_sheets.iter().map(|(_, table)| table)),
        progress,
    )?;
    Ok(Written { bytes, notes })
}

fn describe_what_stays<R: Read + Seek>(
    parts: &mut Parts<R>,
    notes: &mut Vec<String>,
) -> Result<(), SaveError> {
    let hidden = listed(
        parts
            .book
            .sheets
            .iter()
            .filter(|(info, _)| info.hidden)
            .map(|(info, _)| quoted(&info.name)),
    );
    if !hidden.is_empty() {
        notes.push(format!("Hidden sheets stay in it: {hidden}."));
    }
    let mut targets = Vec::new();
    for link in relationships(&mut parts.book.archive, &parts.main.clone())?
        .iter()
        .filter(|link| link.kind == "externalLink")
    {
        let links = parts.document(&super::package::relationships_part(&link.part))?;
        targets.extend(
            links
                .iter()
                .flat_map(|links| links.root.elements())
                .filter_map(|link| link.get("Target"))
                .take(1)
                .map(|target| quoted(&target)),
        );
    }
    if !targets.is_empty() {
        notes.push(format!(
            "Links to other files stay in it: {}.",
            listed(targets)
        ));
    }
    Ok(())
}
