//! Rewrites a sheet's rows. A cell that nothing concerns is copied as the text that it was.

use super::cells::CellWriter;
use super::dom::Element;
use super::fill::Pattern;
use super::formulas::{self, Home};
use super::moves::{Edited, NewRow};
use super::order::InOrder;
use super::raw::{RawCell, each_row, inside};
use super::{SaveError, obstacle};
use crate::address::Area;
use crate::references::Reads;
use crate::xlsx::strings::SharedStrings;
use origin::cell_name;
use std::collections::{HashMap, HashSet};
use std::io::{Read, Write};
use std::ops::Range;
use table::text::quoted;
use table::{Cell, Column, Kind, RowId};

/// What rewriting the sheets found.
#[derive(Default)]
pub struct Findings {
    pub strings_kept: Vec<bool>,
    pub strings_dropped: Vec<usize>,
    /// Values outside the table's own cells that go with a deleted row or column.
    pub lost: Vec<String>,
    pub overwritten: Vec<String>,
    pub broken: Vec<String>,
    /// Formulas that read one row of a table from outside it, where a sort puts another.
    pub misled: Vec<String>,
    /// New rows' cells that get their column's formula, and old ones in such a column that have another.
    pub filled: Vec<String>,
    pub unlike: Vec<String>,
    /// Each formula in an edited table, by sheet and new place.
    pub formulas: HashMap<(String, u32, u32), String>,
    pub has_formulas: bool,
}

impl Findings {
    pub fn keep_string(&mut self, index: usize) {
        self.strings_kept.get_mut(index).into_iter().for_each(|kept| *kept = true);
    }
}

/// For a sheet that is edited, or whose formulas may read one that is.
pub struct Rewriter<'a, 'w> {
    pub sheet: &'a str,
    pub edits: &'a [Edited],
    pub writer: CellWriter<'w>,
    pub strings: &'a SharedStrings,
    /// The cells of pivot tables, which are filled again on opening.
    pub cleared: Vec<Area>,
    pub findings: &'a mut Findings,
}

/// The state of one pass over a sheet.
struct Pass<'o> {
    out: InOrder<'o>,
    line: String,
    /// One row's cells, each with its new column.
    cells: String,
    places: Vec<(u32, Range<usize>)>,
    shared: HashMap<u32, (String, u32, u32)>,
    arrays: Vec<Area>,
    /// The new places of columns that hold array formulas.
    array_columns: HashSet<u32>,
    /// For each row that a new one will look like, its tag and its cells' styles.
    models: HashMap<u32, (Element, Vec<u32>)>,
}

impl<'a> Rewriter<'a, '_> {
    pub fn rewrite(&mut self, rows: impl Read, out: &mut dyn Write, alive: &dyn Fn()) -> Result<(), SaveError> {
        let edit = self.edits.iter().find(|edit| edit.sheet == self.sheet);
        let bare = Element::default().make(&format!("{}row", self.writer.prefix), &[]);
        let models = edit.into_iter().flat_map(Edited::new_rows).filter_map(|new| new.model);
        let mut pass = Pass {
            out: InOrder::new(out, edit),
            line: String::new(),
            cells: String::new(),
            places: Vec::new(),
            shared: HashMap::new(),
            arrays: Vec::new(),
            array_columns: HashSet::new(),
            models: models.map(|row| (row, (bare.clone(), Vec::new()))).collect(),
        };
        // By old column: the column as it was, and as it is if it stays.
        let mut columns = Vec::new();
        for (edit, old) in edit.iter().flat_map(|edit| edit.change.before.columns.iter().map(move |old| (edit, old))) {
            columns.resize(columns.len().max(old.id as usize + 1), None);
            columns[old.id as usize] = Some((old, edit.change.after.column_by_id(old.id)));
        }
        // A sheet leaves out its empty rows, and the table may have filled them.
        let (held, mut next) = (edit.map_or(&[][..], |edit| edit.change.before.rows.held()), 0);
        let left_out =
            |rows: Range<u32>| (rows.start..rows.end.min(held.len() as u32)).filter(|row| held[*row as usize]);
        each_row(rows, |row, start, cells| {
            alive();
            if row < next && edit.is_some() {
                return obstacle(format!("the rows of {} are stored out of order", quoted(self.sheet)));
            }
            left_out(next..row).try_for_each(|row| self.row(&mut pass, edit, &columns, row, bare.clone(), &[]))?;
            next = row.saturating_add(1);
            self.row(&mut pass, edit, &columns, row, Element::from(start), cells)
        })?;
        left_out(next..u32::MAX).try_for_each(|row| self.row(&mut pass, edit, &columns, row, bare.clone(), &[]))?;
        if let Some(edit) = edit {
            self.add_rows(&mut pass, edit, &bare, alive)?;
        }
        pass.out.finish(alive)
    }

    #[inline(never)]
    fn row(
        &mut self,
        pass: &mut Pass,
        edit: Option<&Edited>,
        columns: &[Option<(&Column, Option<&Column>)>],
        row: u32,
        tag: Element,
        cells: &[RawCell],
    ) -> Result<(), SaveError> {
        let (prefix, new_row) = (self.writer.prefix.clone(), edit.map_or(Some(row), |edit| edit.rows.place(row)));
        let is_data = edit.is_some_and(|edit| edit.change.before.rows.holds(row));
        let is_line = is_data || edit.is_some_and(|edit| edit.header == Some(row));
        let is_sorted = edit.is_some_and(|edit| edit.rows.reordered && edit.rows.span.contains(&row));
        // What the table now holds at an old column of this row, if that is to be written afresh.
        let replacement = |column: u32| {
            let (old, new) = columns
                .get(column as usize)
                .copied()
                .flatten()
                .filter(|_| is_line)
                .and_then(|(old, new)| Some((old, new?)))?;
            if !is_data {
                return (old.header != new.header).then(|| (Cell::of(Kind::Text, &new.header), new, false));
            }
            let (was, is) = (old.cells.get(row), new.cells.get(row));
            let reformat = was.tag.format() != is.tag.format()
                && was.tag.is_typed()
                && is.tag.is_typed()
                && old.format_of(was.tag) != new.format_of(is.tag);
            (was.differs(is) || was.tag.is_formula() != is.tag.is_formula() || (reformat && !is.tag.is_formula()))
                .then_some((is, new, reformat))
        };
        for cell in cells {
            let (formula, string) = (self.own_formula(pass, row, cell)?, cell.shared_string(&prefix));
            let in_table = is_line && columns.get(cell.column as usize).is_some_and(Option::is_some);
            let outside_value = || cell.value(&prefix, self.strings).filter(|_| !in_table);
            let name = || cell_name(row, cell.column);
            let Some(place) = edit.map_or(Some((row, cell.column)), |edit| edit.cell(row, cell.column)) else {
                let outlives = |array: &Area| {
                    (*array.rows.start(), *array.columns.start()) == (row, cell.column)
                        && edit.and_then(|edit| edit.cell(*array.rows.end(), *array.columns.end())).is_some()
                };
                if pass.arrays.last().is_some_and(outlives) {
                    return obstacle(format!("the array formula in {} would be split", name()));
                }
                self.findings.lost.extend(outside_value().map(|value| format!("{} {}", name(), quoted(&value))));
                self.findings.strings_dropped.extend(string);
                continue;
            };
            if is_sorted
                && outside_value().is_some()
                && !(is_data && edit.is_some_and(|edit| edit.moves_with_rows(cell.column)))
            {
                return obstacle(format!("{} lies among the rows being sorted, and is not part of the table", name()));
            }
            let (from, in_array) = (
                pass.cells.len(),
                pass.arrays.iter().any(|area| area.rows.contains(&row) && area.columns.contains(&cell.column)),
            );
            let is_cleared =
                self.cleared.iter().any(|area| area.rows.contains(&row) && area.columns.contains(&cell.column));
            match (replacement(cell.column), formula) {
                (Some(_), _) if in_array => return obstacle(format!("{} is part of an array formula", name())),
                (Some((value, column, reformat)), formula) => {
                    self.findings.overwritten.extend(formula.map(|_| cell_name(place.0, place.1)));
                    self.findings.strings_dropped.extend(string);
                    self.writer.write(place, cell.style, value, column, reformat, &mut pass.cells)?;
                }
                (None, Some(formula)) => {
                    let own = columns
                        .get(cell.column as usize)
                        .copied()
                        .flatten()
                        .and_then(|(_, new)| new)
                        .filter(|_| is_data);
                    pass.array_columns.extend((own.is_some() && formula.0.get("ref").is_some()).then_some(place.1));
                    self.write_formula(&mut pass.cells, (row, place), cell, formula, own, edit)?;
                }
                (None, None) if is_cleared || in_array => {
                    self.findings.strings_dropped.extend(string);
                    cell.open_at(&self.writer, place, &["t", "vm"], &mut pass.cells);
                    pass.cells.push_str("/>");
                }
                (None, None) if place == (row, cell.column) && cell.start.attributes_raw().starts_with(" r=") => {
                    string.into_iter().for_each(|index| self.findings.keep_string(index));
                    pass.cells.push_str(cell.whole);
                }
                (None, None) => {
                    string.into_iter().for_each(|index| self.findings.keep_string(index));
                    cell.open_at(&self.writer, place, &[], &mut pass.cells);
                    pass.cells.extend([">", cell.inner, "</", &prefix, "c>"]);
                }
            }
            pass.places.push((place.1, from..pass.cells.len()));
        }
        let Some(new_row) = new_row else { return Ok(()) };
        if let Some(edit) = edit.filter(|_| is_line) {
            let style_at = |column: u32| {
                cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| cells[index].style)
            };
            let row_style = tag.number("s").filter(|_| tag.get("customFormat").is_some()).unwrap_or(0);
            let (after, mut kept) = (&edit.change.after.columns, pass.models.get_mut(&row));
            kept.iter_mut().for_each(|(own, _)| own.clone_from(&tag));
            for (index, (column, slot)) in after.iter().zip(&edit.columns.slots).enumerate() {
                let is_old = |column: &&Column| columns.get(column.id as usize).is_some_and(Option::is_some);
                let model = after[..=index].iter().rfind(is_old).or_else(|| after.iter().find(is_old));
                let style = model.and_then(|model| style_at(model.id)).unwrap_or(row_style);
                kept.iter_mut().for_each(|(_, styles)| styles.push(style));
                let value = match is_old(&column) {
                    true => {
                        style_at(column.id).is_none().then(|| replacement(column.id)).flatten().map(|(value, ..)| value)
                    }
                    false => Some(if is_data { column.cells.get(row) } else { Cell::of(Kind::Text, &column.header) }),
                };
                let from = pass.cells.len();
                value.into_iter().try_for_each(|value| {
                    self.writer.write((new_row, *slot), style, value, column, false, &mut pass.cells)
                })?;
                pass.places.extend(value.map(|_| (*slot, from..pass.cells.len())));
            }
        }
        close_row(pass, new_row, tag)
    }

    /// A cell's formula, with a shared one spelt out if its group may not survive as it is.
    fn own_formula(&self, pass: &mut Pass, row: u32, cell: &RawCell) -> Result<Option<(Element, String)>, SaveError> {
        let Some((mut element, mut text)) = cell.formula(&self.writer.prefix) else { return Ok(None) };
        let area = element.get("ref").and_then(|range| Area::parse(&range));
        match (element.get("t").as_deref(), element.number("si")) {
            (Some("shared"), Some(group)) => {
                if !text.is_empty() {
                    pass.shared.insert(group, (text.clone(), row, cell.column));
                }
                let Some((first, top, left)) = pass.shared.get(&group) else {
                    return obstacle(format!(
                        "the shared formula in {} has no definition",
                        cell_name(row, cell.column)
                    ));
                };
                text = formulas::copied(
                    first,
                    i64::from(row) - i64::from(*top),
                    i64::from(cell.column) - i64::from(*left),
                )?;
                ["t", "si", "ref"].into_iter().for_each(|name| element.remove(name));
            }
            (Some("dataTable"), _) if self.edits.iter().any(|edit| edit.sheet == self.sheet && !edit.still) => {
                return obstacle("the sheet has a what-if data table");
            }
            (Some("array" | "dataTable"), _) => pass.arrays.extend(
                area.filter(|area| area.rows.start() != area.rows.end() || area.columns.start() != area.columns.end()),
            ),
            _ => {}
        }
        Ok(Some((element, text)))
    }

    fn write_formula(
        &mut self,
        out: &mut String,
        (row, place): (u32, (u32, u32)),
        cell: &RawCell,
        (mut element, text): (Element, String),
        column: Option<&Column>,
        edit: Option<&Edited>,
    ) -> Result<(), SaveError> {
        let home = Home { sheet: self.sheet, row: Some(row), column: Some(cell.column) };
        let moved = formulas::moved(&text, home, self.edits)?;
        let name = || format!("{}!{}", self.sheet, cell_name(place.0, place.1));
        self.findings.has_formulas = true;
        self.findings.broken.extend((moved.matches("#REF!").count() > text.matches("#REF!").count()).then(name));
        self.findings.misled.extend(formulas::reads_sorted_row(&text, home, self.edits)?.then(name));
        if let Some((area, edit)) = element.get("ref").and_then(|range| Area::parse(&range)).zip(edit) {
            let (height, width) = (area.rows.end() - area.rows.start(), area.columns.end() - area.columns.start());
            let intact = area.rows.clone().zip(place.0..).all(|(old, new)| edit.rows.place(old) == Some(new))
                && area
                    .columns
                    .clone()
                    .zip(place.1..)
                    .all(|(old, new)| edit.cell(row, old).map(|own| own.1) == Some(new));
            if !intact {
                return obstacle(format!("the array formula in {} would be split", cell_name(row, cell.column)));
            }
            element.set("ref", Area { rows: place.0..=place.0 + height, columns: place.1..=place.1 + width });
        }
        // A result stands if the formula reads only its own row, in columns of the table that have not changed.
        let stands = |(column, edit): (&Column, &Edited)| {
            let Reads { own_row, elsewhere, headers, sheets, anything } = Reads::of(&text, self.sheet, row);
            let is_plain = |id: u32| edit.change.after.column_by_id(id).is_some_and(|read| read.formulas.is_none());
            column.check_results().is_ok()
                && elsewhere.is_empty()
                && headers.is_empty()
                && sheets.is_empty()
                && !anything
                && edit.columns.is_still()
                && own_row.iter().all(|(from, to)| (*from..=*to).all(is_plain))
        };
        let keeps_result = column.zip(edit).is_some_and(stands);
        let prefix = &self.writer.prefix;
        cell.open_at(&self.writer, place, if keeps_result { &[] } else { &["t", "vm"] }, out);
        out.push('>');
        element.set_text(&moved);
        element.write(out);
        match (inside(cell.inner, prefix, "v").filter(|_| keeps_result), cell.shared_string(prefix)) {
            (Some((_, result)), string) => {
                out.extend(["<", prefix, "v>", result, "</", prefix, "v>"]);
                string.into_iter().for_each(|index| self.findings.keep_string(index));
            }
            (None, string) => self.findings.strings_dropped.extend(string),
        }
        out.extend(["</", prefix, "c>"]);
        self.findings.formulas.extend(column.map(|_| ((self.sheet.to_owned(), place.0, place.1), moved)));
        Ok(())
    }

    /// For each column whose new rows wait for a formula, the one that it has.
    fn patterns(&mut self, edit: &Edited) -> Result<Vec<Option<Pattern>>, SaveError> {
        let (added, mut patterns) = (edit.change.added_rows(), Vec::new());
        for (column, place) in edit.change.after.columns.iter().zip(&edit.columns.slots) {
            let written = |row: &u32| Some((*row, &**self.findings.formulas.get(&(edit.sheet.clone(), *row, *place))?));
            let is_data = |row: &RowId| edit.change.after.subtotals.binary_search(row).is_err();
            let slots = || edit.change.after.rows.iter().zip(&edit.rows.slots).filter(|(row, _)| is_data(row));
            let first_new = slots().find(|(row, _)| added.holds(**row) && column.cells.get(**row).tag.is_formula());
            let formulas = || Vec::from_iter(slots().filter_map(|(_, slot)| written(slot)));
            let pattern = first_new.map(|(_, slot)| Pattern::of(&column.name, &formulas(), *slot)).transpose()?;
            let exceptions = pattern.iter().flat_map(|pattern| &pattern.exceptions);
            self.findings.unlike.extend(exceptions.map(|row| cell_name(*row, *place)));
            patterns.push(pattern);
        }
        Ok(patterns)
    }

    fn add_rows(&mut self, pass: &mut Pass, edit: &Edited, bare: &Element, alive: &dyn Fn()) -> Result<(), SaveError> {
        let (after, patterns) = (&edit.change.after, self.patterns(edit)?);
        for NewRow { row, slot, model } in edit.new_rows() {
            alive();
            let (mut tag, styles) =
                model.and_then(|model| pass.models.get(&model)).cloned().unwrap_or((bare.clone(), Vec::new()));
            tag.remove("hidden");
            for (index, (column, place)) in after.columns.iter().zip(&edit.columns.slots).enumerate() {
                let (cell, style) = (column.cells.get(row), styles.get(index).copied().unwrap_or(0));
                let Some(pattern) = patterns[index].as_ref().filter(|_| cell.tag.is_formula()) else {
                    self.writer.write((slot, *place), style, cell, column, false, &mut pass.cells)?;
                    continue;
                };
                let (formula, is_array) = (pattern.at(slot)?, pass.array_columns.contains(place));
                self.writer.write_formula((slot, *place), style, &formula, is_array, &mut pass.cells);
                self.findings.filled.push(cell_name(slot, *place));
                self.findings.formulas.insert((edit.sheet.clone(), slot, *place), formula);
            }
            pass.places.push((0, 0..pass.cells.len()));
            close_row(pass, slot, tag)?;
        }
        Ok(())
    }
}

fn close_row(pass: &mut Pass, row: u32, mut tag: Element) -> Result<(), SaveError> {
    tag.set("r", row + 1);
    tag.remove("spans");
    pass.line.clear();
    tag.write_open(&mut pass.line);
    pass.line.push('>');
    pass.places.sort_by_key(|place| place.0);
    pass.line.extend(pass.places.drain(..).map(|(_, span)| &pass.cells[span]));
    pass.line.extend(["</", &tag.tag, ">"]);
    pass.cells.clear();
    pass.out.put(row, &pass.line)
}
