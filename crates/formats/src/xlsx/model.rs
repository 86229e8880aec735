//! Gathers a workbook's sheets, names and Excel tables into the copy that its tables keep.

use super::Xlsx;
use super::package::relationships;
use super::strings::unescape;
use crate::archive::Archive;
use crate::grid::Grid;
use crate::read::Workbook as _;
use crate::xml::{Node, Xml};
use crate::{Found, ReadError, Scope};
use origin::address::Area;
use origin::limits::{CELLS, XLSX_ROWS};
use origin::workbook::{ExcelTable, Name, Sheet, Withheld};
use origin::{HasOrigin, Place, Workbook};
use std::io::{Read, Seek};
use std::sync::Arc;
use table::formula::Unusable;
use table::{Cell, Cells, Rows, Table};

/// Each table keeps a list of all the sheets, so their number is squared in storage.
const MAX_KEPT_SHEETS: usize = 255;
const SCAN_BYTES: u64 = 1 << 20;
const WHOLE_SHEET: Area = Area {
    rows: 0..=Area::OPEN_END,
    columns: 0..=Area::OPEN_END,
};

pub struct ReadSheet {
    sheet: Sheet,
    lacks_hidden: bool,
    has_formulas: bool,
    has_doubtful_results: bool,
}

impl ReadSheet {
    pub fn of(grid: &Grid) -> ReadSheet {
        let hidden = &grid.hidden;
        ReadSheet {
            sheet: grid.to_sheet(),
            lacks_hidden: !(hidden.included || hidden.rows.is_empty() && hidden.columns.is_empty()),
            has_formulas: grid.has_formulas,
            has_doubtful_results: grid.has_doubtful_results,
        }
    }
}

pub fn names(mut xml: Xml<impl Read>) -> Result<Vec<Name>, ReadError> {
    let mut sheets = Vec::new();
    let mut names = Vec::new();
    while let Some(node) = xml.next()? {
        let Node::Open(element) = node else { continue };
        let name = unescape(&element.get("name").unwrap_or_default());
        match element.name() {
            "sheet" => sheets.push(name),
            "definedName" if !name.starts_with("_xlnm.") => {
                let index = element.number("localSheetId");
                let sheet = index.and_then(|index| sheets.get(index as usize).cloned());
                let mut formula = String::new();
                xml.text(&mut formula)?;
                names.push(Name {
                    name,
                    sheet,
                    formula,
                });
            }
            _ => {}
        }
    }
    Ok(names)
}

pub fn add_tables_and_pivots<R: Read + Seek>(
    archive: &mut Archive<R>,
    part: &str,
    sheet: &mut Sheet,
) -> Result<(), ReadError> {
    for link in relationships(archive, part)? {
        if !matches!(&*link.kind, "table" | "pivotTable") || !archive.has(&link.part) {
            continue;
        }
        Xml::new(archive.part(&link.part)?).elements(|element| {
            let area = element.get("ref").and_then(|range| Area::parse(&range));
            match (element.name(), area, sheet.tables.last_mut()) {
                ("location", area, _) => sheet.pivots.extend(area),
                ("filterColumn", ..) => sheet.is_filtered = true,
                ("table", Some(area), _) => sheet.tables.push(ExcelTable {
                    name: element.get("displayName").unwrap_or_default(),
                    area,
                    header_rows: element.number("headerRowCount").unwrap_or(1),
                    totals_rows: element.number("totalsRowCount").unwrap_or(0),
                    columns: Vec::new(),
                }),
                ("tableColumn", _, Some(table)) => {
                    let name = element.get("name").unwrap_or_default();
                    table.columns.push(unescape(&name));
                }
                _ => {}
            }
        })?;
    }
    Ok(())
}

/// Whether a sheet may have a formula. Looking is much quicker than reading it.
fn shows_formulas(mut part: impl Read) -> Result<bool, ReadError> {
    let mut bytes = Vec::new();
    while part.by_ref().take(SCAN_BYTES).read_to_end(&mut bytes)? > 0 {
        let marks: [&[u8]; 5] = [b"<f>", b"<f ", b"<f\n", b":f>", b":f "];
        if marks
            .iter()
            .any(|mark| memchr::memmem::find(&bytes, mark).is_some())
        {
            return Ok(true);
        }
        bytes.drain(..bytes.len().saturating_sub(2));
    }
    Ok(false)
}

impl<R: Read + Seek> Xlsx<R> {
    /// With everything that is hidden in it.
    pub fn whole_sheet(&mut self, index: usize) -> Result<&Sheet, ReadError> {
        if self.read.get(&index).is_none_or(|read| read.lacks_hidden) {
            self.grid(index, true)?;
        }
        let read = self.read.get(&index).ok_or(ReadError::Empty)?;
        Ok(&read.sheet)
    }

    fn unread_sheet(&self, index: usize, has_formulas: bool) -> Sheet {
        let (info, _) = &self.sheets[index];
        Sheet {
            name: info.name.clone(),
            is_hidden: info.hidden,
            withheld: vec![Withheld {
                area: WHOLE_SHEET,
                has_formulas,
            }],
            ..Sheet::default()
        }
    }

    fn has_formulas(&mut self) -> bool {
        self.read.values().any(|read| read.has_formulas)
            || (0..self.sheets.len()).any(|index| {
                let part = self.archive.part(&self.sheets[index].1);
                !self.read.contains_key(&index) && part.and_then(shows_formulas).unwrap_or(false)
            })
    }

    /// One that cannot be read, or is too large, must not stop the others from being used.
    fn all_sheets(&mut self) -> Vec<Sheet> {
        let mut room = CELLS.max;
        let count = self.sheets.len();
        let sheet = |index| {
            let mut fits = |sheet: &Sheet| {
                let cells = u64::from(sheet.height) * sheet.columns.len() as u64;
                let left = room.checked_sub(cells);
                room = left.unwrap_or(room);
                left.is_some() && u64::from(sheet.height) <= XLSX_ROWS.max
            };
            let read = self
                .whole_sheet(index)
                .ok()
                .filter(|sheet| fits(sheet))
                .cloned();
            read.unwrap_or_else(|| self.unread_sheet(index, true))
        };
        (0..count).map(sheet).collect()
    }

    /// Only what its tables do not hold, so that a workbook with no formulas costs no more to keep.
    fn sheets_around(&self, found: &[Found]) -> Vec<Sheet> {
        let sheet = |index| {
            let Some(read) = self.read.get(&index) else {
                return self.unread_sheet(index, false);
            };
            let mut sheet = read.sheet.clone();
            if read.lacks_hidden {
                withhold_hidden(&mut sheet);
            }
            let tables = found.iter().map(|found| &found.table);
            for table in tables.filter(|own| own.origin().sheet.as_ref() == Some(&read.sheet.name))
            {
                lend(&mut sheet, table);
            }
            sheet
        };
        (0..self.sheets.len()).map(sheet).collect()
    }

    /// Gives the tables their workbook, if the scope asks for it.
    pub fn place_tables(&mut self, found: &mut [Found], scope: Scope) {
        let is_wanted = match scope {
            Scope::FirstSheet => false,
            Scope::FirstSheetWithInputs => self.read.values().any(|read| read.has_formulas),
            Scope::FirstSheetInWorkbook | Scope::WholeWorkbook => true,
            Scope::VisibleSheets => self.sheets.len() <= MAX_KEPT_SHEETS,
        };
        if !is_wanted {
            return;
        }
        let sheets = match scope == Scope::WholeWorkbook || self.has_formulas() {
            true => self.all_sheets(),
            false => self.sheets_around(found),
        };
        let workbook = Arc::new(Workbook {
            sheets,
            names: self.names.clone(),
            since_1904: self.shared.since_1904,
            must_recalculate: self.shared.calculates_on_opening,
            has_doubtful_results: self.read.values().any(|read| read.has_doubtful_results),
        });
        for table in found.iter_mut().map(|found| &mut found.table) {
            let mut place = Place::of(table, workbook.clone());
            // Names that were given in the preview are changes to the workbook.
            let origin = table.origin();
            for (id, header) in place
                .headers
                .iter_mut()
                .filter(|_| !origin.options.names.is_empty())
            {
                let written = origin
                    .surround
                    .header
                    .cells
                    .iter()
                    .find(|cell| cell.column == *id);
                *header = written.map(|cell| cell.text.clone()).unwrap_or_default();
            }
            let index = table
                .origin()
                .sheet
                .as_ref()
                .and_then(|name| workbook.sheet_index(name));
            if index.is_some_and(|index| workbook.sheets[index].has_only_zeros) {
                for formulas in table
                    .columns
                    .iter_mut()
                    .filter_map(|own| own.formulas.as_mut())
                {
                    formulas.unusable = Some(Unusable::Zeros);
                }
            }
            table.edit_origin(|origin| origin.place = Some(place));
        }
    }
}

fn withhold_hidden(sheet: &mut Sheet) {
    let rows = sheet.hidden_rows.iter().map(|rows| Area {
        rows: rows.start..=rows.end - 1,
        columns: 0..=sheet.columns.len() as u32,
    });
    let columns = sheet.hidden_columns.iter().map(|columns| Area {
        columns: columns.start..=columns.end - 1,
        ..WHOLE_SHEET
    });
    sheet
        .withheld
        .extend(rows.chain(columns).map(|area| Withheld {
            area,
            has_formulas: false,
        }));
}

fn lend(sheet: &mut Sheet, table: &Table) {
    let surround = &table.origin().surround;
    let top = surround.rows.start + u32::from(!surround.headerless);
    if table.rows.is_empty() || table.columns.is_empty() {
        return;
    }
    sheet.lent.push(Area {
        rows: top..=surround.rows.end - 1,
        columns: surround.columns.start..=surround.columns.end - 1,
    });
    let outside: Rows = (0..sheet.height)
        .filter(|row| !table.rows.holds(*row))
        .collect();
    for id in table.columns.iter().map(|column| column.id) {
        let Some(column) = sheet.columns.get_mut(id as usize) else {
            continue;
        };
        // A cell stays if the table shows something else than Excel holds.
        let stays = |row: &u32| !table.rows.holds(*row) || column.exact.get(*row) != Cell::BLANK;
        let kept: Cells = match column.exact.is_unused() {
            true => column.cells.only(&outside),
            false => column
                .cells
                .only(&(0..sheet.height).filter(stays).collect()),
        };
        column.cells = kept;
    }
}
