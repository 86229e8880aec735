//! Writes new results and new formulas into cells that are already in their places.

use super::SaveError;
use super::cells::push_text;
use super::dom::Element;
use super::frame::Frame;
use super::parts::Parts;
use super::ranges::area_of;
use super::raw::{RawCell, each_row, inside};
use origin::workbook::{Sheet, SheetColumn};
use origin::{Workbook, cell_name, push_cell_name};
use quick_xml::escape::partial_escape;
use std::collections::HashMap;
use std::io::{Read, Seek};
use table::{Cell, Kind};
use workbook::formula::Formula;

/// The sheets that have anything to be written.
pub fn sheets(fresh: &Workbook) -> impl Iterator<Item = &Sheet> {
    fresh.sheets.iter().filter(|sheet| sheet.height > 0)
}

pub fn write<R: Read + Seek>(parts: &mut Parts<R>, fresh: &Workbook) -> Result<(), SaveError> {
    let progress = parts.progress;
    for sheet in sheets(fresh) {
        let named = parts
            .book
            .sheets
            .iter()
            .find(|(info, _)| info.name == sheet.name);
        let Some(part) = named.map(|(_, part)| part.clone()) else {
            continue;
        };
        let frame = Frame::read(parts.book.archive.part(&part)?)?;
        let columns = (0..).zip(&sheet.columns);
        let mut writer = RowWriter {
            prefix: &frame.prefix,
            columns: columns.filter(|(_, own)| !own.cells.is_unused()).collect(),
            formulas: HashMap::new(),
            line: String::new(),
        };
        let rows = frame.rows(parts.book.archive.part(&part)?)?;
        let packed = frame.pack(|out| {
            each_row(rows, |row, start, cells| {
                if row.is_multiple_of(256) {
                    progress(0.7);
                }
                writer.write_row(row, &Element::from(start), cells);
                Ok(out.write_all(writer.line.as_bytes())?)
            })
        })?;
        parts.put_packed(&part, packed);
        for link in parts
            .links(&part)?
            .iter()
            .filter(|link| link.kind == "table")
        {
            parts.edit(&link.part, |table| {
                declare_formulas(table, sheet);
                Ok(())
            })?;
        }
    }
    Ok(())
}

struct RowWriter<'a> {
    prefix: &'a str,
    columns: Vec<(u32, &'a SheetColumn)>,
    formulas: HashMap<&'a str, Formula>,
    line: String,
}

impl<'a> RowWriter<'a> {
    fn write_row(&mut self, row: u32, tag: &Element, cells: &[RawCell]) {
        self.line.clear();
        tag.write_open(&mut self.line);
        self.line.push('>');
        let mut old = cells.iter().peekable();
        for index in 0..self.columns.len() {
            let (column, source) = self.columns[index];
            if source.cells.get(row) == Cell::BLANK {
                continue;
            }
            while let Some(cell) = old.next_if(|cell| cell.column < column) {
                self.line.push_str(cell.whole);
            }
            let own = old.next_if(|cell| cell.column == column);
            // A new total looks like the nearest one.
            let has_formula = |cell: &&RawCell| cell.formula(self.prefix).is_some();
            let nearest = || {
                cells
                    .iter()
                    .filter(|cell| cell.column < column)
                    .rfind(has_formula)
            };
            let style = own.or_else(nearest).map_or(0, |cell| cell.style);
            self.write_cell((row, column), source, own, style);
        }
        self.line.extend(old.map(|cell| cell.whole));
        self.line.extend(["</", &tag.tag, ">"]);
    }

    fn write_cell(
        &mut self,
        (row, column): (u32, u32),
        source: &'a SheetColumn,
        old: Option<&RawCell>,
        style: u32,
    ) {
        let prefix = self.prefix;
        let result = Some(source.cells.get(row)).filter(|cell| !cell.lacks_result());
        let new = Some(source.formulas.get(row).text).filter(|text| !text.is_empty());
        let out = &mut self.line;
        out.extend(["<", prefix, "c r=\""]);
        push_cell_name(row, column, out);
        out.push('"');
        if style != 0 {
            out.extend([" s=\"", &style.to_string(), "\""]);
        }
        let spills = old
            .filter(|_| new.is_none())
            .and_then(|old| old.start.try_get_attribute("cm").ok()?);
        if let Some(mark) = spills {
            out.extend([" cm=\"", &mark.value, "\""]);
        }
        out.push_str(match result.map(|cell| cell.tag.kind()) {
            Some(Kind::Text) => " t=\"str\">",
            Some(Kind::Bool) => " t=\"b\">",
            Some(Kind::Error) => " t=\"e\">",
            _ => ">",
        });
        if let Some(stored) = new {
            let formula = self
                .formulas
                .entry(stored)
                .or_insert_with(|| Formula::from_stored(stored));
            let mut text = String::new();
            formula.write(row.into(), &mut text);
            out.extend(["<", prefix, "f"]);
            if formula.is_array {
                out.extend([" t=\"array\" ref=\"", &cell_name(row, column), "\""]);
            }
            out.extend([">", &partial_escape(text), "</", prefix, "f>"]);
        } else if let Some((tag, text)) = old.and_then(|old| inside(old.inner, prefix, "f")) {
            out.extend([tag, text]);
            if !tag.ends_with("/>") {
                out.extend(["</", prefix, "f>"]);
            }
        }
        if let Some(result) = result {
            out.extend(["<", prefix, "v>"]);
            push_text(result.text, out);
            out.extend(["</", prefix, "v>"]);
        }
        out.extend(["</", prefix, "c>"]);
    }
}

/// An Excel table keeps each column's formula, for the rows that are added later, and its total's.
fn declare_formulas(table: &mut Element, sheet: &Sheet) {
    let Some(area) = area_of(table) else {
        return;
    };
    let (top, left) = area.corner();
    let last = *area.rows.end();
    let totals = table.number("totalsRowCount").unwrap_or(0);
    let first = top.saturating_add(table.number("headerRowCount").unwrap_or(1));
    let columns = table
        .child("tableColumns")
        .into_iter()
        .flat_map(Element::elements_mut);
    for (column, element) in (left..).zip(columns) {
        let mut rows = first..=last.saturating_sub(totals);
        let whole = sheet.formula(first, column);
        let whole = whole.filter(|own| rows.all(|row| sheet.formula(row, column) == Some(own)));
        let total = sheet.formula(last, column).filter(|_| totals > 0);
        let declared = [
            ("calculatedColumnFormula", whole, first),
            ("totalsRowFormula", total, last),
        ];
        for (name, stored, row) in declared {
            let Some(formula) = stored.map(Formula::from_stored).filter(|own| !own.is_array) else {
                continue;
            };
            if element.child(name).is_none() {
                let later = ["totalsRowFormula", "xmlColumnPr", "extLst"];
                element.insert_before(&later, element.make(name, &[]));
            }
            if let Some(child) = element.child(name) {
                child.set_text(&formula.copied(row.into(), 0).to_string());
            }
        }
        if total.is_some() {
            element.set("totalsRowFunction", "custom");
        }
    }
}
