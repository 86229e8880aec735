//! A cell's formula, as it is written in its new place.

use super::{Pass, Rewriter};
use crate::address::Area;
use crate::references::Reads;
use crate::xlsx::save::dom::Element;
use crate::xlsx::save::formulas::{self, Home};
use crate::xlsx::save::moves::Edited;
use crate::xlsx::save::raw::{RawCell, inside};
use crate::xlsx::save::{SaveError, obstacle};
use origin::cell_name;
use table::Column;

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
                text = formulas::copied(
                    first,
                    i64::from(row) - i64::from(*top),
                    i64::from(cell.column) - i64::from(*left),
                )?;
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
        column: Option<&Column>,
        edit: Option<&Edited>,
    ) -> Result<(), SaveError> {
        let home = Home {
            sheet: self.sheet,
            row: Some(row),
            column: Some(cell.column),
        };
        let moved = formulas::moved(&text, home, self.edits)?;
        let name = || format!("{}!{}", self.sheet, cell_name(place.0, place.1));
        self.findings.has_formulas = true;
        if moved.matches("#REF!").count() > text.matches("#REF!").count() {
            self.findings.broken.push(name());
        }
        if formulas::reads_sorted_row(&text, home, self.edits)? {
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
                .all(|(old, new)| edit.rows.place(old) == Some(new))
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
        // A result stands if the formula reads only its own row, in columns of the table that have
        // not changed.
        let stands = |(column, edit): (&Column, &Edited)| {
            let Reads {
                own_row,
                elsewhere,
                headers,
                sheets,
                anything,
            } = Reads::of(&text, self.sheet, row);
            let is_plain = |id: u32| {
                edit.change
                    .after
                    .column_by_id(id)
                    .is_some_and(|read| read.formulas.is_none())
            };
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
        cell.open_at(
            &self.writer,
            place,
            if keeps_result { &[] } else { &["t", "vm"] },
            out,
        );
        out.push('>');
        element.set_text(&moved);
        element.write(out);
        match (
            inside(cell.inner, prefix, "v").filter(|_| keeps_result),
            cell.shared_string(prefix),
        ) {
            (Some((_, result)), string) => {
                out.extend(["<", prefix, "v>", result, "</", prefix, "v>"]);
                if let Some(index) = string {
                    self.findings.keep_string(index);
                }
            }
            (None, string) => self.findings.strings_dropped.extend(string),
        }
        out.extend(["</", prefix, "c>"]);
        self.findings
            .formulas
            .extend(column.map(|_| ((self.sheet.to_owned(), place.0, place.1), moved)));
        Ok(())
    }
}
