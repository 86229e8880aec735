//! Saves approved changes into a copy of the user's own workbook. A part that they do not concern
//! is copied as it is.

mod attached;
mod cells;
mod charts;
mod dom;
mod filters;
mod frame;
mod moves;
mod new_sheet;
mod order;
mod parts;
mod pieces;
mod pivots;
mod ranges;
mod raw;
mod results;
mod rows;
mod slicers;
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
use origin::{HasOrigin, Workbook};
use parts::Parts;
use std::collections::BTreeSet;
use std::io::{Cursor, Read, Seek};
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

impl Saved {
    /// The sheet that it is saved into, unless it gets a new one.
    pub fn own_sheet(&self) -> Option<&String> {
        let origin = self.table.origin();
        origin
            .sheet
            .as_ref()
            .filter(|_| !self.as_new_sheet && !origin.derived)
    }
}

impl SaveError {
    pub fn remedy(&self) -> Option<Remedy> {
        matches!(self, SaveError::Obstacle(_)).then_some(Remedy::AddNewSheet)
    }
}

impl From<workbook::Obstacle> for SaveError {
    fn from(obstacle: workbook::Obstacle) -> Self {
        SaveError::Obstacle(obstacle.0)
    }
}

fn obstacle<T>(cause: impl Into<String>) -> Result<T, SaveError> {
    Err(SaveError::Obstacle(cause.into()))
}

/// The table as the file has it.
fn import_of(
    saved: &Saved,
    original: &mut dyn crate::Source,
    progress: Progress,
) -> Result<Table, SaveError> {
    let origin = saved.table.origin();
    // Names that were given in the preview are changes to the workbook too.
    let is_as_in_file = |import: &&Table| {
        origin.options.names.is_empty() && import.origin().surround.room.is_some()
    };
    if let Some(import) = saved.import.as_ref().filter(is_as_in_file) {
        return Ok(import.clone());
    }
    let options = origin::ReadOptions {
        sheet: origin.sheet.clone(),
        names: Default::default(),
        ..origin.options.clone()
    };
    let reading = |done| progress(done / 10.0);
    let mut book = crate::read(original, "", &options, Scope::FirstSheet, &reading)?;
    let read = book.found.pop().ok_or(ReadError::Empty)?.table;
    let Some(mut import) = saved
        .import
        .clone()
        .filter(|_| origin.options.names.is_empty())
    else {
        return Ok(read);
    };
    import.edit_origin(|own| own.surround.room = read.origin().surround.room.clone());
    Ok(import)
}

/// The edits in turns, each with at most one table of a sheet. There is at least one turn.
fn in_rounds(edits: Vec<Edited>) -> Vec<Vec<Edited>> {
    let turns = workbook::rounds(&moves::moves_of(&edits));
    let mut rounds = Vec::new();
    rounds.resize_with(turns.iter().max().map_or(1, |last| last + 1), Vec::new);
    for (edit, turn) in edits.into_iter().zip(turns) {
        rounds[turn].push(edit);
    }
    rounds
}

fn open<'p, R: Read + Seek>(
    source: R,
    progress: Progress<'p>,
    alive: &'p dyn Fn(),
) -> Result<Parts<'p, crate::read::Heartbeat<'p, R>>, SaveError> {
    let archive = Archive::open(crate::read::Heartbeat(source, alive))?;
    Parts::new(Xlsx::open(archive)?, progress)
}

/// `fresh` holds the new results and formulas, from `workbook::recalculate`. A workbook with no
/// formulas needs none.
pub fn save_into(
    original: &mut dyn crate::Source,
    tables: Vec<Saved>,
    fresh: Option<&Workbook>,
    progress: Progress,
) -> Result<Written, SaveError> {
    let mut edits = Vec::<Edited>::new();
    let mut new_sheets = Vec::new();
    for saved in tables {
        let Some(sheet) = saved.own_sheet() else {
            let mut columns = saved.table.columns.iter();
            let checked = columns.try_for_each(table::Column::check_results);
            checked.map_err(crate::WriteError::from)?;
            new_sheets.push((saved.name, saved.table));
            continue;
        };
        let import = import_of(&saved, original, progress)?;
        let edit = Edited::new(sheet, import, saved.table.clone())?;
        if edits.iter().any(|other| other.overlaps(&edit)) {
            return obstacle(format!(
                "two of the tables are the same cells of {}",
                quoted(sheet)
            ));
        }
        edits.push(edit);
    }
    edits.retain(|edit| !edit.is_empty());
    let mut job = Saving {
        notes: edits
            .iter()
            .flat_map(|edit| edit.totals.notes.clone())
            .collect(),
        outdated: edits.iter().map(|edit| edit.sheet.to_lowercase()).collect(),
        new_sheets,
        added: Vec::new(),
        has_results: fresh.is_some(),
        progress,
    };
    let refreshed = fresh.into_iter().flat_map(results::sheets);
    job.outdated
        .extend(refreshed.map(|sheet| sheet.name.to_lowercase()));

    let alive = || progress(0.1);
    let mut rounds = in_rounds(edits).into_iter();
    let mut round = rounds.next().unwrap_or_default();
    let mut parts = open(original, progress, &alive)?;
    check_savable(&parts, !round.is_empty())?;
    describe_what_stays(&mut parts, &mut job.notes)?;
    let (mut bytes, mut formulas) = job.save_round(parts, &mut round)?;
    for next in rounds {
        verify::edits(
            &mut open(Cursor::new(&bytes), progress, &alive)?.book,
            &round,
            &formulas,
            progress,
        )?;
        round = next;
        (bytes, formulas) =
            job.save_round(open(Cursor::new(bytes), progress, &alive)?, &mut round)?;
    }
    if let Some(fresh) = fresh.filter(|fresh| results::sheets(fresh).next().is_some()) {
        let mut parts = open(Cursor::new(bytes), progress, &alive)?;
        results::write(&mut parts, fresh)?;
        bytes = parts.into_zip()?;
    }
    let mut parts = open(Cursor::new(&bytes), progress, &alive)?;
    verify::edits(&mut parts.book, &round, &formulas, progress)?;
    verify::new_sheets(&mut parts.book, &job.added, progress)?;
    fresh.map_or(Ok(()), |fresh| verify::results(&mut parts.book, fresh))?;
    charts::refill(&mut parts, &job.outdated)?;
    let redrawn = parts.is_changed().then(|| parts.into_zip()).transpose()?;
    let mut said = BTreeSet::new();
    job.notes.retain(|note| said.insert(note.clone()));
    Ok(Written {
        bytes: redrawn.unwrap_or(bytes),
        notes: job.notes,
    })
}

struct Saving<'p> {
    notes: Vec<String>,
    /// The sheets in which any value changes, in lower case.
    outdated: BTreeSet<String>,
    /// Those that are still to be added, and those that have been.
    new_sheets: Vec<(String, Table)>,
    added: Vec<(String, Table)>,
    has_results: bool,
    progress: Progress<'p>,
}

impl Saving<'_> {
    fn save_round<R: Read + Seek>(
        &mut self,
        mut parts: Parts<R>,
        edits: &mut [Edited],
    ) -> Result<(Vec<u8>, verify::FirstFormulas), SaveError> {
        (self.progress)(0.2);
        let mut styles = styles::Styles::new(&mut parts)?;
        let mut findings = rows::Findings::default();
        if !edits.is_empty() {
            findings = survey::apply(
                &mut parts,
                edits,
                &self.outdated,
                &mut styles,
                &mut self.notes,
            )?;
        }
        if findings.has_formulas && !self.has_results {
            return obstacle("its formulas have not been worked out");
        }
        if !self.new_sheets.is_empty() {
            for (name, table) in std::mem::take(&mut self.new_sheets) {
                let name = new_sheet::add(&mut parts, &mut styles, &name, &table)?;
                self.added.push((name, table));
            }
            self.notes.push(format!(
                "New sheets: {}. The sheets that were there keep all their values.",
                listed(self.added.iter().map(|(name, _)| quoted(name)))
            ));
        }
        styles.finish(&mut parts);
        Ok((parts.into_zip()?, findings.formulas))
    }
}

fn check_savable<R: Read + Seek>(parts: &Parts<R>, has_edits: bool) -> Result<(), SaveError> {
    let has = |folder: &str| {
        parts
            .book
            .archive
            .names()
            .iter()
            .any(|name| name.starts_with(folder))
    };
    if has("_xmlsignatures/") {
        return obstacle("it is digitally signed");
    }
    if has_edits && has("xl/model/") {
        return obstacle("it has a data model, which keeps its own copy of the values");
    }
    Ok(())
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
