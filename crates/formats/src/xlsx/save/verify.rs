//! Reads the finished workbook back, and compares it with what was approved.

use super::moves::Edited;
use super::{SaveError, obstacle};
use crate::xlsx::Xlsx;
use crate::{Progress, ReadError};
use origin::workbook::Sheet;
use origin::{Workbook, cell_name};
use std::collections::HashMap;
use std::io::{Read, Seek};
use table::text::quoted;
use table::{Cell, Column, Kind, Reading, Table};
use workbook::Datum;
use workbook::formula::Formula;
use workbook::typed::{Typed, settled, typed};

/// The first formula that was written in each column of the edited tables, with its row.
#[derive(Default)]
pub struct FirstFormulas(HashMap<String, HashMap<u32, (u32, String)>>);

impl FirstFormulas {
    pub fn note(&mut self, sheet: &str, (row, column): (u32, u32), text: &str) {
        if self
            .0
            .get(sheet)
            .is_none_or(|own| !own.contains_key(&column))
        {
            let columns = self.0.entry(sheet.to_owned()).or_default();
            columns.insert(column, (row, text.to_owned()));
        }
    }
}

fn agrees(approved: Cell, column: &Column, read: Cell) -> bool {
    if approved.tag.is_formula() || read.tag.is_formula() {
        return approved.tag.is_formula();
    }
    approved.text == read.text
        || matches!((typed(approved, settled(column)), typed(read, &Reading::Text)), (Typed::Number(a, _), Typed::Number(b, _)) if a == b)
        || typed(approved, settled(column)) == typed(read, &Reading::Text)
}

fn differs<T>(sheet: &Sheet, row: u32, column: u32) -> Result<T, SaveError> {
    let name = cell_name(row, column);
    obstacle(format!(
        "{name} of {} did not read back as approved",
        quoted(&sheet.name)
    ))
}

fn compare(
    sheet: &Sheet,
    table: &Table,
    rows: impl Iterator<Item = u32> + Clone,
    columns: impl Iterator<Item = u32>,
    progress: Progress,
) -> Result<(), SaveError> {
    for (column, place) in table.columns.iter().zip(columns) {
        progress(0.95);
        let mut cells = table.rows.iter().zip(rows.clone());
        let odd = cells
            .find(|(id, row)| !agrees(column.cells.get(**id), column, sheet.cell(*row, place)));
        if let Some((_, row)) = odd {
            return differs(sheet, row, place);
        }
    }
    Ok(())
}

fn read<'b, R: Read + Seek>(book: &'b mut Xlsx<R>, name: &str) -> Result<&'b Sheet, ReadError> {
    let index = book.sheets.iter().position(|(info, _)| info.name == name);
    book.whole_sheet(index.ok_or(ReadError::Empty)?)
}

/// XML reads any line break as a line feed.
fn is_same_formula(written: &str, read: Option<&str>) -> bool {
    let plain = |text: &str| {
        text.trim_start_matches('{')
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    };
    read.is_some_and(|read| plain(read) == plain(written))
}

pub fn edits<R: Read + Seek>(
    book: &mut Xlsx<R>,
    edits: &[Edited],
    formulas: &FirstFormulas,
    progress: Progress,
) -> Result<(), SaveError> {
    for edit in edits {
        let sheet = read(book, &edit.sheet)?;
        let table = &edit.change.after;
        let rows = edit.rows.slots.iter().copied();
        compare(
            sheet,
            table,
            rows,
            edit.columns.slots.iter().copied(),
            progress,
        )?;
        for (column, place) in table.columns.iter().zip(&edit.columns.slots) {
            let name_differs = edit.header.is_some_and(|row| {
                let header = sheet.cell(row, *place);
                ![&*column.header, column.last_header_line()].contains(&header.text)
                    && !header.tag.is_formula()
            });
            let first = formulas.0.get(&edit.sheet).and_then(|own| own.get(place));
            // A formula of the table's own may have taken its place since.
            let first = first.filter(|_| column.formula_texts.own.is_unused());
            let formula_differs = first.is_some_and(|(row, text)| {
                !is_same_formula(
                    &Formula::parse(text).to_stored(*row),
                    sheet.formula(*row, *place),
                )
            });
            if name_differs || formula_differs {
                return obstacle(format!(
                    "the column {} did not read back as approved",
                    quoted(&column.name)
                ));
            }
        }
    }
    Ok(())
}

pub fn new_sheets<R: Read + Seek>(
    book: &mut Xlsx<R>,
    added: &[(String, Table)],
    progress: Progress,
) -> Result<(), SaveError> {
    let mut added = added.iter();
    added.try_for_each(|(name, table)| compare(read(book, name)?, table, 1.., 0.., progress))
}

pub fn results<R: Read + Seek>(book: &mut Xlsx<R>, fresh: &Workbook) -> Result<(), SaveError> {
    let since_1904 = book.shared.since_1904;
    for wanted in super::results::sheets(fresh) {
        let sheet = read(book, &wanted.name)?;
        for (column, own) in (0..)
            .zip(&wanted.columns)
            .filter(|(_, own)| !own.cells.is_unused())
        {
            for row in (0..wanted.height).filter(|row| own.cells.get(*row) != Cell::BLANK) {
                let has_formula = wanted.formula(row, column).is_none_or(|written| {
                    let read = sheet.formula(row, column);
                    read == Some(written) || is_same_formula(written, read)
                });
                let result = own.cells.get(row);
                let read = sheet.columns.get(column as usize);
                let read = read.map(|read| Datum::stored(read, row, since_1904));
                // A sheet of nothing but zeros reads as having no results.
                let has_result = result.tag.kind() != Kind::Number
                    || result.text == "0"
                    || read.is_some_and(|read| read.reproduces(&Datum::stored(own, row, false)));
                if !has_formula || !has_result {
                    return differs(sheet, row, column);
                }
            }
        }
    }
    Ok(())
}
