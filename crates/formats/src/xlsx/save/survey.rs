//! Finds every part that the edits concern, and has each rewritten.

use super::cells::CellWriter;
use super::dom::Visit;
use super::frame::Frame;
use super::moves::{Edited, moved};
use super::parts::Parts;
use super::raw::each_row;
use super::rows::{Findings, Rewriter};
use super::styles::Styles;
use super::{SaveError, attached, charts, pivots, ranges, slicers, strings, tables};
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read, Seek};
use table::text::{counted, listed, quoted};
use workbook::follow::Home;
use workbook::formula::Formula;

#[derive(Default)]
struct Surveyed {
    has_formulas: bool,
    strings: Vec<usize>,
}

fn survey(frame: &Frame, part: impl Read, alive: &dyn Fn()) -> Result<Surveyed, SaveError> {
    let mut found = Surveyed::default();
    each_row(frame.rows(part)?, |_, _, cells| {
        alive();
        found.strings.extend(
            cells
                .iter()
                .filter_map(|cell| cell.shared_string(&frame.prefix)),
        );
        found.has_formulas = found.has_formulas
            || cells
                .iter()
                .any(|cell| cell.formula(&frame.prefix).is_some());
        Ok(())
    })?;
    Ok(found)
}

/// `outdated` are the sheets in which any value changes, in lower case.
pub fn apply<R: Read + Seek>(
    parts: &mut Parts<R>,
    edits: &mut [Edited],
    outdated: &BTreeSet<String>,
    styles: &mut Styles,
    notes: &mut Vec<String>,
) -> Result<Findings, SaveError> {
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
            Some(edit) => tables::sort_out(parts, part, edit)?,
            None => {
                let found = survey(&frame, parts.book.archive.part(part)?, &alive)?;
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

    let pivots = pivots::find(parts)?;
    let renames = edits
        .iter()
        .any(|edit| !edit.still || !edit.header_changes.is_empty());
    let refreshed = pivots::refresh(parts, &pivots, outdated, edits, notes)?;

    let mut findings = Findings {
        strings_kept: vec![false; parts.book.shared.strings.count()],
        ..Findings::default()
    };
    for ((info, part), mut frame) in sheets.iter().zip(frames) {
        let before = frame.document.clone();
        let key = info.name.to_lowercase();
        describe_hidden(&frame, &info.name, notes);
        let own = edits.iter().find(|edit| edit.sheet == info.name);
        if frame.hidden_rows > 0 && own.is_some_and(|edit| !edit.moves_whole_rows()) {
            return super::obstacle(
                "rows of the table would move into hidden ones, which stay for what is beside it",
            );
        }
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
        let survey = surveys.get(&key);
        let has_formulas = survey.is_some_and(|own| own.has_formulas);
        let has_pivots = refreshed.iter().any(|(sheet, _)| *sheet == info.name);
        findings.has_formulas |= has_formulas;
        let packed = if survey.is_none() || has_pivots || (has_formulas && renames) {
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
            for index in survey.iter().flat_map(|own| &own.strings) {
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
    charts::follow(parts, edits)?;
    slicers::follow(parts, edits)?;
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
    if edits.iter().any(|edit| edit.rows.reordered) {
        notes.push(
            "As in Excel, whatever in the file pointed from outside at a cell of the table keeps \
             pointing at the same place after a sort."
                .to_owned(),
        );
    }
    Ok(findings)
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

/// A print area takes in the rows and columns that are added to its table.
fn grown_areas(text: &str, edits: &[Edited]) -> String {
    let old = Formula::parse(text);
    let mut new = old.clone();
    for (reference, sheet) in new.references.iter_mut().zip(old.sheets()) {
        if let Some(edit) = edits.iter().find(|edit| Some(&*edit.sheet) == sheet) {
            reference.set(ranges::grown(&reference.area(), edit));
        }
    }
    if new == old {
        text.to_owned()
    } else {
        new.to_string()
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
            let is_whole_table = matches!(
                name.get("name").as_deref(),
                Some("_xlnm.Print_Area" | "_xlnm._FilterDatabase")
            );
            name.set_text(&match is_whole_table {
                true => grown_areas(&name.text(), edits),
                false => moved(&name.text(), Home::default(), edits)?,
            });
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
