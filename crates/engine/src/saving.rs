//! Saves tables into their workbook, with fresh results for its formulas.

use crate::Host;
use crate::calculator::{Fresh, have_formulas, recalculate_for_saving};
use crate::jobs::{JobError, ReadJob, WriteJob};
use formats::{SaveError, Saved, Scope};
use origin::workbook::Sheet;
use origin::{HasOrigin, Place, ReadOptions};
use std::rc::Rc;
use table::Table;
use workbook::RecalcError;

/// Returns the file, and what the user should know about it.
pub async fn save_workbook<H: Host>(
    host: &H,
    original: &H::File,
    sheets: Vec<Saved>,
) -> Result<(H::File, Vec<String>), JobError> {
    let (mut own, new): (Vec<_>, Vec<_>) = sheets
        .into_iter()
        .partition(|saved| saved.own_sheet().is_some());
    let mut notes = Vec::new();
    let mut results = None;
    if let Some(fresh) = fresh_results(host, original, &mut own).await? {
        if let Some(RecalcError::Obstacle(obstacle)) = &fresh.failure {
            return Err(SaveError::from(obstacle.clone()).into());
        }
        if let Some(obstacle) = &fresh.found.obstacle {
            return Err(SaveError::from(obstacle.clone()).into());
        }
        let tables = fresh.applied_to(&tables_of(&own));
        for (saved, table) in own.iter_mut().zip(tables) {
            saved.table = table;
        }
        notes.extend(fresh.failure.as_ref().map(crate::review::about_failure));
        notes.extend(fresh.found.notes.iter().cloned());
        results = fresh.found.patches.get(own.len()).cloned();
    }
    own.extend(new);
    let (job, tables) = WriteJob::workbook(own, results);
    let (file, written) = host.write(job, tables, Some(original)).await?;
    notes.extend(written);
    Ok((file, notes))
}

fn tables_of(sheets: &[Saved]) -> Vec<Table> {
    sheets.iter().map(|saved| saved.table.clone()).collect()
}

/// `None` if there are no formulas. The file is read again for whatever the tables lack of it.
async fn fresh_results<H: Host>(
    host: &H,
    original: &H::File,
    own: &mut [Saved],
) -> Result<Option<Rc<Fresh>>, JobError> {
    let tables = tables_of(own);
    let lacks = |is_lacking: fn(&Sheet) -> bool| {
        let is_partial = |place: &Place| place.workbook.sheets.iter().any(is_lacking);
        tables
            .iter()
            .any(|table| table.place().is_none_or(is_partial))
    };
    if !lacks(|sheet| sheet.withheld.iter().any(|part| part.has_formulas)) {
        if !have_formulas(&tables) {
            return Ok(None);
        }
        let fresh = recalculate_for_saving(host, &tables).await;
        let is_partial = lacks(|sheet| !sheet.withheld.is_empty() || !sheet.lent.is_empty());
        if fresh.found.left_for_excel == 0 || !is_partial {
            return Ok(Some(fresh));
        }
    }
    for (index, saved) in own.iter_mut().enumerate() {
        let scope = match index {
            0 => Scope::WholeWorkbook,
            _ => Scope::FirstSheetInWorkbook,
        };
        let read = read_again(host, original, &saved.table, scope).await?;
        give_workbook(&mut saved.table, saved.import.as_ref(), &read);
    }
    let tables = tables_of(own);
    if !have_formulas(&tables) {
        return Ok(None);
    }
    Ok(Some(recalculate_for_saving(host, &tables).await))
}

/// A table as its file has it, with its workbook.
pub async fn read_again<H: Host>(
    host: &H,
    original: &H::File,
    table: &Table,
    scope: Scope,
) -> Result<Table, JobError> {
    let origin = table.origin();
    let job = ReadJob {
        name: origin.file.clone(),
        options: ReadOptions {
            sheet: origin.sheet.clone(),
            ..origin.options.clone()
        },
        scope,
    };
    let found = host.read(original, job).await?.found.pop();
    let found = found.ok_or(SaveError::from(formats::ReadError::Empty))?;
    Ok(found.table)
}

/// Gives a table the workbook of `read`, which is the same table as the file has it.
pub fn give_workbook(table: &mut Table, import: Option<&Table>, read: &Table) {
    let Some(workbook) = read.place().map(|place| place.workbook.clone()) else {
        return;
    };
    let old = table.origin();
    let span = |table: &Table| {
        let surround = &table.origin().surround;
        (surround.rows.clone(), surround.columns.clone())
    };
    let is_read_alike = span(table) == span(read);
    let import = import.filter(|_| old.options.names.is_empty());
    let place = old
        .place
        .clone()
        .or(import.map(|import| Place::of(import, workbook.clone())));
    let place = place.or(read.place().filter(|_| is_read_alike).cloned());
    table.edit_origin(|origin| {
        if origin.place.is_none() && is_read_alike {
            origin.surround = read.origin().surround.clone();
        }
        origin.place = place.map(|place| Place {
            workbook,
            copy: 0,
            ..place
        });
    });
}
