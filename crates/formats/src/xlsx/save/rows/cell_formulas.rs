//! A cell's formula, as it is written in its new place.

use super::{Pass, Rewriter};
use crate::xlsx::save::cells::push_text;
use crate::xlsx::save::dom::Element;
use crate::xlsx::save::moves::{Edited, moves_of};
use crate::xlsx::save::raw::{RawCell, inside};
use crate::xlsx::save::{SaveError, obstacle};
use origin::address::Area;
use origin::cell_name;
use workbook::follow::{self, Home};

impl Rewriter<'_, '_> {
    /// A cell's formula, with a shared one spelt out if its group may not survive as it is.
    pub(super) fn own_formula(
        &self,
        pass: &mut Pass,
        row: u32,
        cell: &RawCell,
    ) -> Result<Option<(Element, String)>, SaveError> {
        let Some((mut element, mut text)) = cell.formula(&self.writer.prefix) else {
            return Ok(None);
        };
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
                text = follow::copied(
                    first,
                    i64::from(row) - i64::from(*top),
                    i64::from(cell.column) - i64::from(*left),
                );
                for name in ["t", "si", "ref"] {
                    element.remove(name);
                }
            }
            (Some("dataTable"), _)
                if self
                    .edits
                    .iter()
                    .any(|edit| edit.sheet == self.sheet && !edit.still) =>
            {
                return obstacle("the sheet has a what-if data table");
            }
            (Some("array" | "dataTable"), _) => pass.arrays.extend(area.filter(|area| {
                area.rows.start() != area.rows.end() || area.columns.start() != area.columns.end()
            })),
            _ => {}
        }
        Ok(Some((element, text)))
    }

    pub(super) fn write_formula(
        &mut self,
        out: &mut String,
        (row, place): (u32, (u32, u32)),
        cell: &RawCell,
        (mut element, text): (Element, String),
        is_in_table: bool,
        edit: Option<&Edited>,
    ) -> Result<(), SaveError> {
        let home = Home {
            sheet: self.sheet,
            cell: Some((row, cell.column)),
            is_in_other_table: edit.is_some_and(|edit| {
                edit.other_tables
                    .iter()
                    .any(|area| area.holds(row, cell.column))
            }),
        };
        let round = moves_of(self.edits);
        let moved = follow::moved(&text, home, &round)?;
        let name = || format!("{}!{}", self.sheet, cell_name(place.0, place.1));
        self.findings.has_formulas = true;
        if moved.matches("#REF!").count() > text.matches("#REF!").count() {
            self.findings.broken.push(name());
        }
        if follow::reads_sorted_row(&text, home, &round) {
            self.findings.misled.push(name());
        }
        if let Some((area, edit)) = element
            .get("ref")
            .and_then(|range| Area::parse(&range))
            .zip(edit)
        {
            let height = area.rows.end() - area.rows.start();
            let width = area.columns.end() - area.columns.start();
            let intact = area
                .rows
                .clone()
                .zip(place.0..)
                .all(|(old, new)| edit.cell(old, cell.column).map(|own| own.0) == Some(new))
                && area
                    .columns
                    .clone()
                    .zip(place.1..)
                    .all(|(old, new)| edit.cell(row, old).map(|own| own.1) == Some(new));
            if !intact {
                return obstacle(format!(
                    "the array formula in {} would be split",
                    cell_name(row, cell.column)
                ));
            }
            element.set(
                "ref",
                Area {
                    rows: place.0..=place.0 + height,
                    columns: place.1..=place.1 + width,
                },
            );
        }
        let prefix = &self.writer.prefix;
        // A result may be about to change, and must not be left among the shared strings.
        let shared = cell.shared_string(prefix);
        cell.open_at(
            &self.writer,
            place,
            if shared.is_some() { &["t"] } else { &[] },
            out,
        );
        out.push_str(if shared.is_some() { " t=\"str\">" } else { ">" });
        element.set_text(&moved);
        element.write(out);
        if let Some((_, result)) = inside(cell.inner, prefix, "v") {
            out.extend(["<", prefix, "v>"]);
            match shared {
                Some(index) => push_text(self.strings.get(index).unwrap_or_default(), out),
                None => out.push_str(result),
            }
            out.extend(["</", prefix, "v>"]);
        }
        out.extend(["</", prefix, "c>"]);
        self.findings.strings_dropped.extend(shared);
        if is_in_table {
            self.findings.formulas.note(self.sheet, place, &moved);
        }
        Ok(())
    }
}
