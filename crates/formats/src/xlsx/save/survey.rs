//! Finds every part that the edits concern, and has each rewritten.

use super::cells::CellWriter;
use super::dom::Visit;
use super::formulas::{self, Home};
use super::frame::Frame;
use super::moves::Edited;
use super::parts::Parts;
use super::raw::each_row;
use super::rows::{Findings, Rewriter};
use super::styles::Styles;
use super::{SaveError, attached, pivots, ranges, strings, tables};
use crate::references::Reads;
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read, Seek};
use table::text::{counted, listed, quoted};

/// The sheets that a sheet's formulas read, in lower case, and whether they might read any.
#[derive(Default)]
struct Surveyed {
    reads: BTreeSet<String>,
    reads_anything: bool,
    strings: Vec<usize>,
}

fn survey(
    frame: &Frame,
    part: impl Read,
    sheet: &str,
    alive: &dyn Fn(),
) -> Result<Surveyed, SaveError> {
    let mut found = Surveyed::default();
    each_row(frame.rows(part)?, |row, _, cells| {
        alive();
        found.strings.extend(
            cells
                .iter()
                .filter_map(|cell| cell.shared_string(&frame.prefix)),
        );
        for (_, formula) in cells
            .iter()
            .filter_map(|cell| cell.formula(&frame.prefix))
            .filter(|(_, formula)| !formula.is_empty())
        {
            let reads = Reads::of(&formula, sheet, row);
            found.reads_anything |= reads.anything || !reads.headers.is_empty();
            found
                .reads
                .extend(reads.sheets.iter().map(|sheet| sheet.to_lowercase()));
        }
        Ok(())
    })?;
    Ok(found)
}

/// Returns each formula of the edited tables, by sheet and place, for reading back.
pub fn apply<R: Read + Seek>(
    parts: &mut Parts<R>,
    edits: &mut [Edited],
    styles: &mut Styles,
    notes: &mut Vec<String>,
) -> Result<HashMap<(String, u32, u32), String>, SaveError> {
    let sheets = parts.book.sheets.clone();
    let progress = parts.progress;
    let ticks = std::cell::Cell::new(0u32);
    let alive = || {
        if ticks
            .replace(ticks.get().wrapping_add(1))
            .is_multiple_of(256)
        {
            progress(0.3);
        }
    };
    let mut surveys = HashMap::new();
    let mut frames = Vec::new();
    for (info, part) in &sheets {
        let frame = Frame::read(parts.book.archive.part(part)?)?;
        match edits.iter_mut().find(|edit| edit.sheet == info.name) {
            Some(edit) => edit.tables = tables::names(parts, part)?,
            None => {
                let found = survey(&frame, parts.book.archive.part(part)?, &info.name, &alive)?;
                surveys.insert(info.name.to_lowercase(), found);
            }
        }
        frames.push(frame);
    }
    let edits = &*edits;
    if let Some(edit) = edits
        .iter()
        .find(|edit| sheets.iter().all(|(info, _)| info.name != edit.sheet))
    {
        return super::obstacle(format!("it has no sheet {}", quoted(&edit.sheet)));
    }

    // Whatever reads an outdated sheet is outdated too, pivot tables included.
    let mut outdated: BTreeSet<String> =
        edits.iter().map(|edit| edit.sheet.to_lowercase()).collect();
    let pivots = pivots::find(parts)?;
    loop {
        let readers = surveys
            .iter()
            .filter(|(_, own)| own.reads_anything || !own.reads.is_disjoint(&outdated))
            .map(|(name, _)| name.clone());
        let more: Vec<String> = readers
            .chain(
                pivots
                    .iter()
                    .filter(|pivot| pivot.reads(&outdated))
                    .map(|pivot| pivot.sheet.to_lowercase()),
            )
            .filter(|name| !outdated.contains(name))
            .collect();
        if more.is_empty() {
            break;
        }
        outdated.extend(more);
    }
    let refreshed = pivots::refresh(parts, &pivots, &outdated, edits, notes)?;

    let mut findings = Findings {
        strings_kept: vec![false; parts.book.shared.strings.count()],
        ..Findings::default()
    };
    for ((info, part), mut frame) in sheets.iter().zip(frames) {
        let before = frame.document.clone();
        let key = info.name.to_lowercase();
        describe_hidden(&frame, &info.name, notes);
        ranges::follow(
            parts,
            part,
            &mut frame.document.root,
            &info.name,
            edits,
            notes,
        )?;
        tables::follow(parts, part, &info.name, edits)?;
        attached::follow(parts, part, &info.name, edits, notes)?;
        let mut rows = frame.rows(parts.book.archive.part(part)?)?;
        let packed = if outdated.contains(&key) {
            let cleared = refreshed
                .iter()
                .filter(|(sheet, _)| *sheet == info.name)
                .map(|(_, area)| area.clone())
                .collect();
            let writer = CellWriter {
                prefix: frame.prefix.clone(),
                since_1904: parts.book.shared.since_1904,
                styles,
            };
            let mut rewriter = Rewriter {
                sheet: &info.name,
                edits,
                writer,
                strings: &parts.book.shared.strings,
                cleared,
                findings: &mut findings,
            };
            Some(frame.pack(|out| rewriter.rewrite(&mut rows, out, &alive))?)
        } else {
            for index in surveys.get(&key).iter().flat_map(|own| &own.strings) {
                findings.keep_string(*index);
            }
            (frame.document != before)
                .then(|| frame.pack(|out| Ok(io::copy(&mut rows, out).map(drop)?)))
                .transpose()?
        };
        drop(rows);
        if let Some(packed) = packed {
            parts.put_packed(part, packed);
        }
    }
    attached::follow_charts(parts, edits, &outdated)?;
    follow_workbook(parts, edits, findings.has_formulas)?;
    strings::forget_unused(parts, &findings)?;

    let mut note = |items: &[String], words: &dyn Fn(String, String) -> String| {
        if !items.is_empty() {
            notes.push(words(counted(items.len(), "cell"), listed(items)));
        }
    };
    note(&findings.overwritten, &|cells, list| {
        format!("Formulas become values in {cells}: {list}.")
    });
    note(&findings.lost, &|cells, list| {
        format!(
            "The deleted rows and columns take with them {cells} that the table did not show: \
             {list}."
        )
    });
    note(&findings.broken, &|cells, list| {
        format!(
            "Formulas in {cells} refer to what is deleted: {list}. As in Excel, they and whatever \
             reads them will show #REF!."
        )
    });
    note(&findings.misled, &|cells, list| {
        format!(
            "Formulas in {cells} point at one place in the table, where the sort puts another \
             row: {list}."
        )
    });
    note(&findings.filled, &|cells, list| {
        format!("New rows take their column's formula, in {cells}: {list}.")
    });
    note(&findings.unlike, &|cells, list| {
        format!(
            "Check {cells} whose formula is unlike the rest of its column, and may pass over a \
             new row: {list}."
        )
    });
    if findings.has_formulas {
        notes.push(
            "Formulas are worked out again when the workbook is opened. Until then, those that \
             may have changed are empty."
                .to_owned(),
        );
    }
    if edits.iter().any(|edit| edit.rows.reordered) {
        notes.push(
            "As in Excel, anything outside the table that points at one of its cells keeps \
             pointing at the same place after a sort."
                .to_owned(),
        );
    }
    Ok(findings.formulas)
}

fn describe_hidden(frame: &Frame, sheet: &str, notes: &mut Vec<String>) {
    let hidden = frame.document.root.all("col").into_iter().filter(|column| {
        column
            .get("hidden")
            .is_some_and(|flag| crate::xml::is_true(&flag))
    });
    let letters = |column: &super::dom::Element, end| {
        origin::column_letters(column.number(end).unwrap_or(1).saturating_sub(1))
    };
    let columns = listed(hidden.map(|column| {
        if column.get("min") == column.get("max") {
            letters(column, "min")
        } else {
            format!("{} to {}", letters(column, "min"), letters(column, "max"))
        }
    }));
    let what = listed(
        (frame.hidden_rows > 0)
            .then(|| counted(frame.hidden_rows, "row"))
            .into_iter()
            .chain((!columns.is_empty()).then(|| format!("column {columns}"))),
    );
    if !what.is_empty() {
        notes.push(format!(
            "Hidden in {}, and staying in it: {what}.",
            quoted(sheet)
        ));
    }
}

fn follow_workbook<R: Read + Seek>(
    parts: &mut Parts<R>,
    edits: &[Edited],
    recalculate: bool,
) -> Result<(), SaveError> {
    // The calculation chain lists formula cells by place, and Excel rebuilds it.
    for chain in parts.main_links("calcChain")?.iter().filter(|_| {
        recalculate
            || edits.iter().any(|edit| {
                !edit.still
                    || edit
                        .change
                        .before
                        .columns
                        .iter()
                        .any(|column| column.formulas.is_some())
            })
    }) {
        parts.remove(chain)?;
    }
    parts.edit(&parts.main.clone(), |workbook| {
        for name in workbook
            .child("definedNames")
            .into_iter()
            .flat_map(|names| names.elements_mut())
        {
            name.set_text(&formulas::moved(&name.text(), Home::default(), edits)?);
        }
        if recalculate && workbook.child("calcPr").is_none() {
            let later = [
                "oleSize",
                "customWorkbookViews",
                "pivotCaches",
                "smartTagPr",
                "smartTagTypes",
                "webPublishing",
                "fileRecoveryPr",
                "webPublishObjects",
                "extLst",
            ];
            workbook.insert_before(&later, workbook.make("calcPr", &[]));
        }
        workbook.walk(&[], &mut |element| {
            if recalculate && element.name() == "calcPr" {
                element.set("fullCalcOnLoad", 1);
            }
            Ok(Visit::Done)
        })
    })
}
