//! Rewrites a sheet's rows. A cell that nothing concerns is copied as the text that it was.

mod cell_formulas;

use super::cells::CellWriter;
use super::dom::Element;
use super::moves::{Edited, NewRow};
use super::order::InOrder;
use super::raw::{RawCell, each_row};
use super::verify::FirstFormulas;
use super::{SaveError, obstacle};
use crate::xlsx::strings::SharedStrings;
use origin::address::Area;
use origin::cell_name;
use std::collections::HashMap;
use std::io::{Read, Write};
use std::ops::Range;
use table::text::quoted;
use table::{Cell, Column, Kind};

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
    pub formulas: FirstFormulas,
    pub has_formulas: bool,
}

impl Findings {
    pub fn keep_string(&mut self, index: usize) {
        if let Some(kept) = self.strings_kept.get_mut(index) {
            *kept = true;
        }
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
    /// One row's cells, each with its new row and column.
    cells: String,
    places: Vec<((u32, u32), Range<usize>)>,
    shared: HashMap<u32, (String, u32, u32)>,
    arrays: Vec<Area>,
    /// For each row that a new one will look like, its tag and its cells' styles.
    models: HashMap<u32, (Element, Vec<u32>)>,
}

impl<'a> Rewriter<'a, '_> {
    pub fn rewrite(
        &mut self,
        rows: impl Read,
        out: &mut dyn Write,
        alive: &dyn Fn(),
    ) -> Result<(), SaveError> {
        let edit = self.edits.iter().find(|edit| edit.sheet == self.sheet);
        let bare = Element::default().make(&format!("{}row", self.writer.prefix), &[]);
        let models = edit
            .into_iter()
            .flat_map(Edited::new_rows)
            .filter_map(|new| new.model);
        let mut pass = Pass {
            out: InOrder::new(out, &self.writer.prefix, edit),
            line: String::new(),
            cells: String::new(),
            places: Vec::new(),
            shared: HashMap::new(),
            arrays: Vec::new(),
            models: models
                .map(|row| (row, (bare.clone(), Vec::new())))
                .collect(),
        };
        // By old column: the column as it was, and as it is if it stays.
        let mut columns = Vec::new();
        for (edit, old) in edit.iter().flat_map(|edit| {
            edit.change
                .before
                .columns
                .iter()
                .map(move |old| (edit, old))
        }) {
            columns.resize(columns.len().max(old.id as usize + 1), None);
            columns[old.id as usize] = Some((old, edit.change.after.column_by_id(old.id)));
        }
        // A sheet leaves out its empty rows, and the table may have filled them.
        let held = edit.map_or(&[][..], |edit| edit.change.before.rows.held());
        let mut next = 0;
        let left_out = |rows: Range<u32>| {
            (rows.start..rows.end.min(held.len() as u32)).filter(|row| held[*row as usize])
        };
        each_row(rows, |row, start, cells| {
            alive();
            if row < next && edit.is_some() {
                return obstacle(format!(
                    "the rows of {} are stored out of order",
                    quoted(self.sheet)
                ));
            }
            left_out(next..row)
                .try_for_each(|row| self.row(&mut pass, edit, &columns, row, bare.clone(), &[]))?;
            next = row.saturating_add(1);
            self.row(&mut pass, edit, &columns, row, Element::from(start), cells)
        })?;
        left_out(next..u32::MAX)
            .try_for_each(|row| self.row(&mut pass, edit, &columns, row, bare.clone(), &[]))?;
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
        let prefix = self.writer.prefix.clone();
        let new_row = edit.map_or(Some(row), |edit| edit.rows.place(row));
        let is_data = edit.is_some_and(|edit| edit.change.before.rows.holds(row));
        let is_line = is_data || edit.is_some_and(|edit| edit.header == Some(row));
        let is_sorted = |column: u32| {
            let rows = edit.map(|edit| edit.rows_in(&(column..=column)));
            rows.is_some_and(|rows| rows.reordered && rows.span.contains(&row))
        };
        // What the table now holds at an old column of this row, if that is to be written afresh.
        let replacement = |column: u32| {
            if !is_line {
                let (total, added) = edit?.totals.at((row, column), &edit?.change.after)?;
                return Some((total, added, false));
            }
            let (old, new) = columns
                .get(column as usize)
                .copied()
                .flatten()
                .and_then(|(old, new)| Some((old, new?)))?;
            if !is_data {
                return (old.header != new.header)
                    .then(|| (Cell::of(Kind::Text, &new.header), new, false));
            }
            let was = old.cells.get(row);
            let is = new.cells.get(row);
            let reformat = was.tag.format() != is.tag.format()
                && was.tag.is_typed()
                && is.tag.is_typed()
                && old.format_of(was.tag) != new.format_of(is.tag);
            // Results, and new formulas, are written once everything is in its place.
            let keeps_formula = was.tag.is_formula() && is.tag.is_formula();
            (!keeps_formula && (was.differs(is) || reformat)).then_some((is, new, reformat))
        };
        for cell in cells {
            let formula = self.own_formula(pass, row, cell)?;
            let string = cell.shared_string(&prefix);
            let in_table = is_line
                && columns
                    .get(cell.column as usize)
                    .is_some_and(Option::is_some);
            let outside_value = || cell.value(&prefix, self.strings).filter(|_| !in_table);
            let name = || cell_name(row, cell.column);
            let Some(place) =
                edit.map_or(Some((row, cell.column)), |edit| edit.cell(row, cell.column))
            else {
                let outlives = |array: &Area| {
                    (*array.rows.start(), *array.columns.start()) == (row, cell.column)
                        && edit
                            .and_then(|edit| edit.cell(*array.rows.end(), *array.columns.end()))
                            .is_some()
                };
                if pass.arrays.last().is_some_and(outlives) {
                    return obstacle(format!("the array formula in {} would be split", name()));
                }
                self.findings
                    .lost
                    .extend(outside_value().map(|value| format!("{} {}", name(), quoted(&value))));
                self.findings.strings_dropped.extend(string);
                continue;
            };
            if is_sorted(cell.column)
                && outside_value().is_some()
                && !(is_data && edit.is_some_and(|edit| edit.moves_with_rows(cell.column)))
            {
                return obstacle(format!(
                    "{} lies among the rows being sorted, and is not part of the table",
                    name()
                ));
            }
            let from = pass.cells.len();
            let in_array = pass
                .arrays
                .iter()
                .any(|area| area.rows.contains(&row) && area.columns.contains(&cell.column));
            let is_cleared = self
                .cleared
                .iter()
                .any(|area| area.rows.contains(&row) && area.columns.contains(&cell.column));
            match (replacement(cell.column), formula) {
                (Some(_), _) if in_array => {
                    return obstacle(format!("{} is part of an array formula", name()));
                }
                (Some((value, column, reformat)), formula) => {
                    self.findings
                        .overwritten
                        .extend(formula.map(|_| cell_name(place.0, place.1)));
                    self.findings.strings_dropped.extend(string);
                    self.writer.write(
                        place,
                        cell.style,
                        value,
                        column,
                        reformat,
                        &mut pass.cells,
                    )?;
                }
                (None, Some(formula)) => {
                    self.write_formula(
                        &mut pass.cells,
                        (row, place),
                        cell,
                        formula,
                        in_table,
                        edit,
                    )?;
                }
                (None, None) if is_cleared => {
                    self.findings.strings_dropped.extend(string);
                    cell.open_at(&self.writer, place, &["t", "vm"], &mut pass.cells);
                    pass.cells.push_str("/>");
                }
                (None, None)
                    if place == (row, cell.column)
                        && cell.start.attributes_raw().starts_with(" r=") =>
                {
                    if let Some(index) = string {
                        self.findings.keep_string(index);
                    }
                    pass.cells.push_str(cell.whole);
                }
                (None, None) => {
                    if let Some(index) = string {
                        self.findings.keep_string(index);
                    }
                    cell.open_at(&self.writer, place, &[], &mut pass.cells);
                    pass.cells.extend([">", cell.inner, "</", &prefix, "c>"]);
                }
            }
            pass.places.push((place, from..pass.cells.len()));
        }
        if let Some((edit, new_row)) = edit.zip(new_row).filter(|_| is_line) {
            let style_at = |column: u32| {
                cells
                    .binary_search_by_key(&column, |cell| cell.column)
                    .ok()
                    .map(|index| cells[index].style)
            };
            let row_style = tag
                .number("s")
                .filter(|_| tag.get("customFormat").is_some())
                .unwrap_or(0);
            let after = &edit.change.after.columns;
            let mut kept = pass.models.get_mut(&row);
            if let Some((own, _)) = &mut kept {
                own.clone_from(&tag);
            }
            for (index, (column, slot)) in after.iter().zip(&edit.columns.slots).enumerate() {
                let is_old =
                    |column: &&Column| columns.get(column.id as usize).is_some_and(Option::is_some);
                let model = after[..=index]
                    .iter()
                    .rfind(is_old)
                    .or_else(|| after.iter().find(is_old));
                let style = model
                    .and_then(|model| style_at(model.id))
                    .unwrap_or(row_style);
                if let Some((_, styles)) = &mut kept {
                    styles.push(style);
                }
                let value = match is_old(&column) {
                    true => style_at(column.id)
                        .is_none()
                        .then(|| replacement(column.id))
                        .flatten()
                        .map(|(value, ..)| value),
                    false => Some(if is_data {
                        column.cells.get(row)
                    } else {
                        Cell::of(Kind::Text, &column.header)
                    }),
                };
                let from = pass.cells.len();
                if let Some(value) = value {
                    self.writer.write(
                        (new_row, *slot),
                        style,
                        value,
                        column,
                        !is_old(&column),
                        &mut pass.cells,
                    )?;
                    pass.places.push(((new_row, *slot), from..pass.cells.len()));
                }
            }
        }
        let takes_tag = edit.is_none_or(Edited::moves_whole_rows);
        let tag_row = if takes_tag { new_row } else { Some(row) };
        close_row(pass, tag_row.map(|row| (row, tag)), edit)
    }

    fn add_rows(
        &mut self,
        pass: &mut Pass,
        edit: &Edited,
        bare: &Element,
        alive: &dyn Fn(),
    ) -> Result<(), SaveError> {
        let change = &edit.change;
        let columns = || change.after.columns.iter().zip(&edit.columns.slots);
        for NewRow { row, slot, model } in edit.new_rows() {
            alive();
            let (mut tag, styles) = model
                .and_then(|model| pass.models.get(&model))
                .cloned()
                .unwrap_or((bare.clone(), Vec::new()));
            tag.remove("hidden");
            for (index, (column, place)) in columns().enumerate() {
                let cell = column.cells.get(row);
                let style = styles.get(index).copied().unwrap_or(0);
                let is_new = change.before.column_by_id(column.id).is_none();
                let from = pass.cells.len();
                self.writer
                    .write((slot, *place), style, cell, column, is_new, &mut pass.cells)?;
                pass.places.push(((slot, *place), from..pass.cells.len()));
            }
            close_row(
                pass,
                edit.moves_whole_rows().then_some((slot, tag)),
                Some(edit),
            )?;
        }
        Ok(())
    }
}

/// Hands on the cells that have been written, and the row's tag with the row that gets it.
fn close_row(
    pass: &mut Pass,
    mut tag: Option<(u32, Element)>,
    edit: Option<&Edited>,
) -> Result<(), SaveError> {
    pass.places.sort_by_key(|(place, _)| *place);
    // Cells to the left of a table, in it, and to its right may each end up among others.
    let side = |(row, column): (u32, u32)| {
        let edit = edit.filter(|edit| !edit.moves_whole_rows() && row >= edit.rows.span.start)?;
        let room = &edit.room.columns;
        let end = room.end.saturating_add(edit.columns.new_end) - edit.columns.span.end;
        Some((column >= room.start, column >= end))
    };
    let places = std::mem::take(&mut pass.places);
    let stand_together =
        |one: (u32, u32), next: (u32, u32)| one.0 == next.0 && side(one) == side(next);
    for cells in places.chunk_by(|one, next| stand_together(one.0, next.0)) {
        let (first, _) = cells[0];
        pass.line.clear();
        pass.line
            .extend(cells.iter().map(|(_, span)| &pass.cells[span.clone()]));
        let own_tag = tag.take_if(|(row, _)| *row == first.0).map(|(_, tag)| tag);
        pass.out.put(first, own_tag, &pass.line)?;
    }
    pass.places = places;
    pass.places.clear();
    pass.cells.clear();
    tag.map_or(Ok(()), |(row, tag)| pass.out.put((row, 0), Some(tag), ""))
}
