//! Charts follow their ranges, and their copies of the values are made again.

use super::SaveError;
use super::dom::{Element, Visit};
use super::moves::{Edited, moved};
use super::parts::Parts;
use crate::xlsx::Xlsx;
use std::collections::BTreeSet;
use std::io::{Read, Seek};
use workbook::Datum;
use workbook::follow::Home;
use workbook::formula::{Formula, Kind};

/// A range that goes further past the cells, such as a whole column, gets no copy.
const MAX_EMPTY_POINTS: u32 = 10_000;

/// Calls `change` with each element of a chart that has a formula.
fn edit_sources<R: Read + Seek>(
    parts: &mut Parts<R>,
    mut change: impl FnMut(&mut Xlsx<R>, &mut Element) -> Result<(), SaveError>,
) -> Result<(), SaveError> {
    let is_chart = |name: &&String| {
        let file = name.rsplit_once("/charts/").map(|(_, file)| file);
        name.ends_with(".xml") && file.is_some_and(|file| file.starts_with("chart"))
    };
    let names: Vec<String> = parts
        .book
        .archive
        .names()
        .iter()
        .filter(is_chart)
        .cloned()
        .collect();
    for name in names {
        let Some(before) = parts.document(&name)? else {
            continue;
        };
        let mut after = before.clone();
        after
            .root
            .walk(&[], &mut |element| match element.child("f") {
                Some(_) => change(&mut parts.book, element).map(|()| Visit::Done),
                None => Ok(Visit::Enter),
            })?;
        if after != before {
            parts.put(&name, &after);
        }
    }
    Ok(())
}

pub fn follow<R: Read + Seek>(parts: &mut Parts<R>, edits: &[Edited]) -> Result<(), SaveError> {
    edit_sources(parts, |_, source| {
        if let Some(formula) = source.child("f") {
            formula.set_text(&moved(&formula.text(), Home::default(), edits)?);
        }
        Ok(())
    })
}

/// `outdated` are the sheets in which any value has changed, in lower case. A copy that cannot be
/// made again is dropped, and the chart is drawn on opening.
pub fn refill<R: Read + Seek>(
    parts: &mut Parts<R>,
    outdated: &BTreeSet<String>,
) -> Result<(), SaveError> {
    if outdated.is_empty() {
        return Ok(());
    }
    edit_sources(parts, |book, source| {
        let formula = Formula::parse(&source.child("f").map(|own| own.text()).unwrap_or_default());
        let is_current = |sheet: Option<&str>| {
            sheet.is_some_and(|name| !outdated.contains(&name.to_lowercase()))
        };
        let has_ranges = !formula.references.is_empty() && !formula.has(Kind::Name);
        if has_ranges && formula.sheets().all(is_current) {
            return Ok(());
        }
        let points = points(book, &formula).filter(|_| has_ranges);
        let refilled = |child: &Element| match child.name() {
            "numCache" | "strCache" => Some(with_points(child, points.as_ref()?)),
            "multiLvlStrCache" | "lvl" | "v" => None,
            _ => Some(child.clone()),
        };
        source.replace_children(source.elements().filter_map(refilled).collect());
        Ok(())
    })
}

/// A cell as a number, if it is one, and as a label.
type Point = (Option<f64>, String);

fn points<R: Read + Seek>(book: &mut Xlsx<R>, formula: &Formula) -> Option<Vec<Point>> {
    let since_1904 = book.shared.since_1904;
    let mut points = Vec::new();
    for (reference, name) in formula.references.iter().zip(formula.sheets()) {
        let index = book
            .sheets
            .iter()
            .position(|(info, _)| Some(&*info.name) == name)?;
        let sheet = book.whole_sheet(index).ok()?;
        let area = reference.area();
        let (height, width) = area.size();
        if height.min(width) > 1
            || height > sheet.height + MAX_EMPTY_POINTS
            || width > MAX_EMPTY_POINTS
        {
            return None;
        }
        for (row, column) in area
            .rows
            .flat_map(|row| area.columns.clone().map(move |own| (row, own)))
        {
            let source = sheet.columns.get(column as usize);
            let number = match source.map(|source| Datum::stored(source, row, since_1904)) {
                Some(Datum::Unknown) => return None,
                Some(Datum::Number(number)) => Some(number),
                _ => None,
            };
            points.push((number, sheet.cell(row, column).text.to_owned()));
        }
    }
    Some(points)
}

fn with_points(cache: &Element, points: &[Point]) -> Element {
    let count = points.len().to_string();
    let mut children = Vec::from_iter(cache.all("formatCode").first().copied().cloned());
    children.push(cache.make("ptCount", &[("val", &count)]));
    for (index, (number, label)) in points.iter().enumerate() {
        let text = match cache.name() {
            "numCache" => number.map(|number| number.to_string()),
            _ => Some(label.replace(char::is_control, " ")).filter(|label| !label.is_empty()),
        };
        if let Some(text) = text {
            let mut value = cache.make("v", &[]);
            value.set_text(&text);
            let mut point = cache.make("pt", &[("idx", &index.to_string())]);
            point.push(value);
            children.push(point);
        }
    }
    let mut refilled = cache.clone();
    refilled.replace_children(children);
    refilled
}
