//! A new workbook of values, streamed a row at a time.

use crate::layout::{Entry, Layout};
use crate::{Progress, WriteError};
use origin::Line;
use origin::limits::{COLUMNS, XLSX_CELL_CHARS, XLSX_ROWS};
use rust_xlsxwriter::{Format, FormatBorder, Workbook, Worksheet};
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use table::{Cell, Column, Formatter, Reading, Table};
use workbook::typed::{Look, Typed, settled, typed};

/// The library keeps its writer, so the bytes are collected through a second handle.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub fn write(layouts: &[(&str, Layout)], progress: Progress) -> Result<Vec<u8>, WriteError> {
    for (_, layout) in layouts {
        XLSX_ROWS.check(
            layout.table.rows.len() + usize::from(layout.has_header()) + layout.outside_lines(),
        )?;
    }
    let mut workbook = Workbook::new();
    let output = Output::default();
    workbook.set_zip_compression_level(1);
    workbook.save_to_writer_start(output.clone())?;
    let mut names = Vec::new();
    for (name, layout) in layouts {
        let name = sheet_name(name, &names);
        write_sheet(
            workbook.add_worksheet_with_streaming()?.set_name(&name)?,
            layout,
            progress,
        )?;
        names.push(name);
    }
    workbook.save_to_writer_finish()?;
    Ok(std::mem::take(
        &mut output.0.lock().unwrap_or_else(PoisonError::into_inner),
    ))
}

/// A name that Excel accepts and that is not among `taken`.
pub fn sheet_name(name: &str, taken: &[String]) -> String {
    let clean: String = name
        .chars()
        .map(|c| {
            if "[]:*?/\\".contains(c) || c.is_control() {
                ' '
            } else {
                c
            }
        })
        .collect();
    let is_taken = |name: &str| {
        name.eq_ignore_ascii_case("history")
            || taken
                .iter()
                .any(|other| other.to_lowercase() == name.to_lowercase())
    };
    let cut = |length: usize| {
        let mut units = 0;
        let fits = |c: &char| {
            units += c.len_utf16();
            units <= length
        };
        let short: String = clean.chars().take_while(fits).collect();
        Some(short.trim_matches(['\'', ' ']).to_owned())
            .filter(|name| !name.is_empty())
            .unwrap_or("Sheet".into())
    };
    if is_taken(&cut(31)) {
        table::text::unused_name(&cut(24), is_taken)
    } else {
        cut(31)
    }
}

fn write_sheet(
    sheet: &mut Worksheet,
    layout: &Layout,
    progress: Progress,
) -> Result<(), WriteError> {
    let table = layout.table;
    COLUMNS.check(layout.left as usize + table.columns.len())?;
    for (place, column) in (layout.left as u16..).zip(&table.columns) {
        sheet.set_column_width(place, width(column, table))?;
    }
    if layout.has_header() && layout.top() < 20 {
        sheet.set_freeze_panes(layout.top() + 1, 0)?;
    }
    let heading = Format::new()
        .set_bold()
        .set_border_bottom(FormatBorder::Thin);
    let mut formats: Vec<Formats> = table.columns.iter().map(|_| Formats::new()).collect();
    // Empty rows between notes give way if the sheet would otherwise overflow.
    let mut spare_rows = XLSX_ROWS.max as u32
        - (table.rows.len() + usize::from(layout.has_header()) + layout.outside_lines()) as u32;
    let mut line = 0;
    layout.each(|entry| {
        let beside = match entry {
            Entry::Outside { line: outside, gap } => {
                line += gap.min(spare_rows);
                spare_rows -= gap.min(spare_rows);
                Some(outside)
            }
            Entry::Header { beside } => {
                for (place, cell) in (layout.left as u16..).zip(layout.header()) {
                    sheet.write_string_with_format(line, place, fitting(cell.text)?, &heading)?;
                }
                beside
            }
            Entry::Row { row, beside } => {
                crate::write::report(progress, line as usize, table);
                for ((place, column), formats) in
                    (layout.left as u16..).zip(&table.columns).zip(&mut formats)
                {
                    write_cell(sheet, (line, place), column.cells.get(row), column, formats)?;
                }
                beside
            }
        };
        beside
            .into_iter()
            .try_for_each(|outside| write_outside(sheet, line, outside, table))?;
        line += 1;
        Ok(())
    })
}

type Formats = Vec<(Look, Option<Format>)>;

#[inline]
fn write_cell(
    sheet: &mut Worksheet,
    (row, place): (u32, u16),
    cell: Cell,
    column: &Column,
    formats: &mut Formats,
) -> Result<(), WriteError> {
    match typed(cell, settled(column)) {
        Typed::Blank => sheet,
        Typed::Text(text) => sheet.write_string(row, place, fitting(text)?)?,
        Typed::Bool(truth) => sheet.write_boolean(row, place, truth)?,
        Typed::Number(number, look) => {
            let index = formats
                .iter()
                .position(|(known, _)| *known == look)
                .unwrap_or_else(|| {
                    formats.push((look, look.code(column).map(number_format)));
                    formats.len() - 1
                });
            match &formats[index].1 {
                Some(format) => sheet.write_number_with_format(row, place, number, format)?,
                None => sheet.write_number(row, place, number)?,
            }
        }
    };
    Ok(())
}

fn number_format(code: String) -> Format {
    // By its id, the short date goes on following the reader's locale.
    if code == table::reading::date::SHORT_DATE {
        Format::new().set_num_format_index(14)
    } else {
        Format::new().set_num_format(code)
    }
}

fn write_outside(
    sheet: &mut Worksheet,
    row: u32,
    line: &Line,
    table: &Table,
) -> Result<(), WriteError> {
    // A stray cell in the last column stays there when the table grows wider.
    let overflow = line.cells.last().map_or(0, |last| {
        (last.column + 1).saturating_sub(COLUMNS.max as u32)
    });
    for outside in &line.cells {
        let summed = outside.total_of.and_then(|id| table.column_by_id(id));
        let reading = summed.map_or(&Reading::Text, settled).clone();
        let own = Column {
            reading,
            formats: outside.format.iter().cloned().collect(),
            ..Column::default()
        };
        let cell = Cell {
            text: &outside.text,
            tag: outside.tag.with_format(outside.format.as_ref().map(|_| 0)),
        };
        let place = if outside.column > COLUMNS.max as u32 / 2 {
            outside.column - overflow.min(outside.column)
        } else {
            outside.column
        };
        write_cell(sheet, (row, place as u16), cell, &own, &mut Formats::new())?;
    }
    Ok(())
}

#[inline]
pub fn fitting(text: &str) -> Result<&str, WriteError> {
    if text.len() as u64 > XLSX_CELL_CHARS.max {
        XLSX_CELL_CHARS.check(text.encode_utf16().count())?;
    }
    Ok(text)
}

pub fn width(column: &Column, table: &Table) -> f64 {
    let formatter = Formatter::new(column);
    let measure = |text: &str| {
        text.lines()
            .map(|line| {
                line.chars()
                    .map(|c| if c > '\u{2e7f}' { 2 } else { 1 })
                    .sum()
            })
            .max()
            .unwrap_or(0)
    };
    let sample = table
        .rows
        .iter()
        .step_by(table.rows.len() / 200 + 1)
        .chain(table.rows.last());
    let widest = sample
        .map(|row| measure(&formatter.show(column.cells.get(*row))))
        .fold(measure(&column.header), u32::max);
    f64::from((widest + 3).clamp(9, 60))
}
