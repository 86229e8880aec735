//! A workbook as it was imported: all that recalculating it needs. It never changes. Its tables
//! hold what has been done to it since.

use crate::HasOrigin;
use crate::address::Area;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;
use table::{Cell, Cells, ColumnId, RowId, Table};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    pub names: Vec<Name>,
    pub since_1904: bool,
    /// The file says that its stored results are not to be relied on.
    pub must_recalculate: bool,
    /// Some results are missing, or are zeros that may stand in for them.
    pub has_doubtful_results: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub height: u32,
    pub columns: Vec<SheetColumn>,
    pub tables: Vec<ExcelTable>,
    /// Array formulas that fill several cells, or may come to.
    pub arrays: Vec<Array>,
    /// Excel fills these again when their source changes.
    pub pivots: Vec<Area>,
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    pub is_filtered: bool,
    /// It has formulas, and each one's stored result is 0.
    pub has_only_zeros: bool,
    pub withheld: Vec<Withheld>,
    /// In a workbook with no formulas, the cells that only their tables hold.
    pub lent: Vec<Area>,
}

/// Its cells are by row. Most share their chunks with a table.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SheetColumn {
    pub formats: Vec<String>,
    #[serde(skip)]
    pub cells: Cells,
    /// In the form of `FormulaTexts`.
    #[serde(skip)]
    pub formulas: Cells,
    /// What Excel holds, where a table shows something else: the number behind a sort code, or
    /// nothing (a cell of empty text) under a merged label.
    #[serde(skip)]
    pub exact: Cells,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    pub name: String,
    /// The sheet that it belongs to, if not to the whole workbook.
    pub sheet: Option<String>,
    pub formula: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExcelTable {
    pub name: String,
    pub area: Area,
    pub header_rows: u32,
    pub totals_rows: u32,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Array {
    pub area: Area,
    /// It spills, and takes the size of its result.
    pub is_dynamic: bool,
}

/// Cells that were not kept, so that no formula which reads them can be worked out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withheld {
    pub area: Area,
    pub has_formulas: bool,
}

/// Where a table lay in its workbook. Its row and column ids are its places there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub workbook: Arc<Workbook>,
    /// The same for all tables that are recalculated together. A second import has another.
    pub copy: u64,
    /// How many tables were imported with it.
    pub table_count: u32,
    pub rows: Vec<Range<RowId>>,
    pub headers: Vec<(ColumnId, String)>,
    /// Its first row and column now, which other tables of its sheet may have moved.
    pub corner: (u32, u32),
    /// The user has asked for stored zeros to be worked out.
    pub replaces_zeros: bool,
    /// Its missing results have been seen to.
    pub is_recalculated: bool,
}

/// Whether a stored result is one that programs write when they cannot calculate.
pub fn is_zero(result: &str) -> bool {
    matches!(result, "0" | "0.0")
}

impl Place {
    /// For a table as it was imported.
    pub fn of(import: &Table, workbook: Arc<Workbook>) -> Place {
        let surround = &import.origin().surround;
        let runs = import.rows.chunk_by(|row, next| row + 1 == *next);
        let columns = import.columns.iter();
        Place {
            workbook,
            rows: runs.map(|run| run[0]..run[0] + run.len() as u32).collect(),
            headers: columns.map(|own| (own.id, own.header.clone())).collect(),
            corner: (surround.rows.start, surround.columns.start),
            ..Place::default()
        }
    }

    pub fn has_column(&self, id: ColumnId) -> bool {
        self.headers.iter().any(|(own, _)| *own == id)
    }
}

impl ExcelTable {
    pub fn without_totals(&self) -> Area {
        let last = self.area.rows.end().saturating_sub(self.totals_rows);
        Area {
            rows: *self.area.rows.start()..=last,
            columns: self.area.columns.clone(),
        }
    }
}

impl Workbook {
    /// Excel's names of sheets are alike in any letter case.
    pub fn sheet_index(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        let is_named = |sheet: &Sheet| sheet.name.to_lowercase() == name;
        self.sheets.iter().position(is_named)
    }

    pub fn has_formulas(&self) -> bool {
        self.sheets.iter().any(Sheet::has_formulas)
    }

    /// Whether any formula's stored result is 0.
    pub fn stores_zeros(&self) -> bool {
        self.sheets.iter().any(|sheet| {
            let mut columns = sheet.columns.iter().filter(|own| !own.formulas.is_unused());
            columns.any(|column| {
                let mut cells = (0..sheet.height).map(|row| column.cells.get(row));
                cells.any(|cell| cell.tag.is_formula() && is_zero(cell.text))
            })
        })
    }

    /// Each list of cells, in a fixed order.
    pub fn cells(&self) -> impl Iterator<Item = &Cells> {
        let columns = self.sheets.iter().flat_map(|sheet| &sheet.columns);
        columns.flat_map(|column| [&column.cells, &column.formulas, &column.exact])
    }

    pub fn cells_mut(&mut self) -> impl Iterator<Item = &mut Cells> {
        let columns = self.sheets.iter_mut().flat_map(|sheet| &mut sheet.columns);
        columns.flat_map(|column| [&mut column.cells, &mut column.formulas, &mut column.exact])
    }
}

impl Sheet {
    pub fn has_formulas(&self) -> bool {
        let mut columns = self.columns.iter();
        columns.any(|column| !column.formulas.is_unused())
            || self.withheld.iter().any(|part| part.has_formulas)
    }

    pub fn cell(&self, row: u32, column: u32) -> Cell<'_> {
        let column = self.columns.get(column as usize);
        column.map_or(Cell::BLANK, |column| column.cells.get(row))
    }

    pub fn formula(&self, row: u32, column: u32) -> Option<&str> {
        let text = self.columns.get(column as usize)?.formulas.get(row).text;
        Some(text).filter(|text| !text.is_empty())
    }

    pub fn format(&self, row: u32, column: u32) -> Option<&str> {
        let column = self.columns.get(column as usize)?;
        let index = column.cells.get(row).tag.format()?;
        column.formats.get(index).map(String::as_str)
    }

    pub fn hides(&self, row: u32, column: u32) -> bool {
        let is_in = |spans: &[Range<u32>], place: u32| {
            let next = spans.get(spans.partition_point(|span| span.end <= place));
            next.is_some_and(|span| span.contains(&place))
        };
        self.is_hidden || is_in(&self.hidden_rows, row) || is_in(&self.hidden_columns, column)
    }
}
