//! Fills the library's workbook from a task.

use crate::adapting::adapted;
use crate::{Book, values};
use formualizer_eval::arrow_store::{CellIngest, IngestBuilder};
use formualizer_eval::engine::{
    FormulaFamilyGrouper, FormulaIngestBatch, FormulaIngestRecord, RowVisibilitySource,
};
use formualizer_parse::{ExcelError, parser};
use workbook::formula::Formula;
use workbook::{Datum, Task, TaskRun, TaskSheet, sheet_alias};

const CHUNK_ROWS: usize = 32 * 1024;
/// What stands for a formula that the library cannot read.
const UNREADABLE: &str = "OURS.FITTED(0,2,2,1)";

pub fn load(book: &mut Book, task: &Task) -> Result<(), ExcelError> {
    let names: Vec<String> = (0..task.sheets.len()).map(sheet_alias).collect();
    book.adopt_file_sheets(names.iter().map(String::as_str))?;
    book.set_first_load_assume_new(true);
    book.reset_ensure_touched();
    let mut batches = Vec::new();
    for (index, (name, sheet)) in names.iter().zip(&task.sheets).enumerate() {
        load_values(book, name, sheet)?;
        let mut grouper = FormulaFamilyGrouper::new();
        let mut records = Vec::new();
        for run in task.runs.iter().filter(|run| run.sheet == index) {
            stage(book, &mut grouper, run, task, &mut records);
        }
        batches.push(FormulaIngestBatch::new(name, records));
    }
    book.ingest_formula_batches(batches)?;
    book.finalize_all_sheet_indexes(names.iter().map(String::as_str));
    book.set_first_load_assume_new(false);
    book.reset_ensure_touched();
    for (name, sheet) in names.iter().zip(&task.sheets) {
        let source = match sheet.is_filtered {
            true => RowVisibilitySource::Filter,
            false => RowVisibilitySource::Manual,
        };
        for rows in sheet.hidden_rows {
            let _ = book.set_rows_hidden(name, rows.start + 1, rows.end, true, source);
        }
    }
    Ok(())
}

#[inline(never)]
fn load_values(book: &mut Book, name: &str, sheet: &TaskSheet) -> Result<(), ExcelError> {
    let width = sheet.columns.len().max(1);
    let height = sheet.columns.iter().map(Vec::len).max().unwrap_or(0);
    let mut builder = IngestBuilder::new(name, width, CHUNK_ROWS, book.config.date_system);
    let mut row: Vec<CellIngest> = Vec::new();
    for index in 0..height {
        let cells = sheet.columns.iter();
        row.clear();
        row.extend(cells.map(|own| values::cell(own.get(index).unwrap_or(&Datum::Blank))));
        builder.append_row_cells(&row)?;
    }
    let sheets = &mut book.sheet_store_mut().sheets;
    sheets.retain(|own| *own.name != *name);
    sheets.push(builder.finish());
    Ok(())
}

#[inline(never)]
fn stage(
    book: &mut Book,
    grouper: &mut FormulaFamilyGrouper,
    run: &TaskRun,
    task: &Task,
    records: &mut Vec<FormulaIngestRecord>,
) {
    let formula = adapted(run, task).unwrap_or_else(|| Formula::parse(UNREADABLE));
    let column = run.column + 1;
    let mut text = String::new();
    for (down, row) in (0..).zip(run.rows.start + 1..=run.rows.end) {
        text.replace_range(.., "=");
        formula.write(down, &mut text);
        if let Some(record) = book.stage_relocated_text(grouper, row, column, &text, None) {
            records.push(record);
            continue;
        }
        let Ok(tree) = parser::parse(&text).or_else(|_| parser::parse(format!("={UNREADABLE}")))
        else {
            continue;
        };
        let record = book.stage_formula_ast(grouper, row, column, &tree, None);
        book.note_parsed_text(grouper, row, column, &text, &tree, &record, None);
        records.push(record);
    }
}
