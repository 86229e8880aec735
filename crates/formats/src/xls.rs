//! Excel 97–2003 workbooks. calamine reads the values. It does not report number formats, formulas
//! that it cannot spell, or hidden rows and columns, so those come from a pass over the records.

use crate::grid::{Grid, GridBuilder, SheetCell};
use crate::read::Workbook;
use crate::references::Reads;
use crate::{ReadError, SheetInfo};
use calamine::{Data, Reader, SheetType, SheetVisible};
use origin::address::Area;
use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read, Seek};
use table::{Cell, Kind};
use workbook::number_format::NumberFormat;

// Record types, from [MS-XLS] 2.3.
const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000a;
const FILE_PASS: u16 = 0x002f;
const COL_INFO: u16 = 0x007d;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00bd;
const XF: u16 = 0x00e0;
const NUMBER: u16 = 0x0203;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const BOF: u16 = 0x0809;

pub struct Xls {
    values: calamine::Xls<Cursor<Vec<u8>>>,
    stream: Vec<u8>,
    /// Where each sheet's records start.
    offsets: Vec<usize>,
    formats: Vec<NumberFormat>,
}

fn word(data: &[u8], at: usize) -> u16 {
    data.get(at..)
        .and_then(<[u8]>::first_chunk)
        .map_or(0, |bytes| u16::from_le_bytes(*bytes))
}

/// The records of the substream that starts the bytes, without those of charts inside it.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    let all = std::iter::from_fn(move || {
        let header = bytes.split_off(..4)?;
        let kind = word(header, 0);
        let data = bytes.split_off(..usize::from(word(header, 2)))?;
        depth += i32::from(kind == BOF) - i32::from(kind == EOF);
        (depth > 0).then_some((depth, kind, data))
    });
    all.filter(|record| record.0 == 1)
        .map(|(_, kind, data)| (kind, data))
}

/// These libraries index into what a damaged file claims. In a browser, the worker is lost instead,
/// to the same effect.
fn guarded<T>(work: impl FnOnce() -> Result<T, ReadError>) -> Result<T, ReadError> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    outcome.unwrap_or_else(|_| Err(ReadError::damaged("its records contradict each other")))
}

impl Xls {
    pub fn open(mut source: impl Read + Seek) -> Result<Self, ReadError> {
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        let stream = guarded(|| workbook_stream(&bytes))?;
        let mut codes = HashMap::new();
        let mut ids = Vec::new();
        let mut offsets = Vec::new();
        let is_biff8 = word(&stream, 4) >= 0x0600;
        for (kind, data) in records(&stream) {
            match (kind, data) {
                (FILE_PASS, _) => return Err(ReadError::Password),
                (BOUND_SHEET, [_, _, _, _, _, 1 | 6, ..]) => return Err(ReadError::Macros),
                (BOUND_SHEET, _) => {
                    offsets.push(usize::from(word(data, 0)) | usize::from(word(data, 2)) << 16)
                }
                (XF, _) => ids.push(word(data, 2)),
                (FORMAT, [_, _, _, _, 1, text @ ..]) if is_biff8 => {
                    _ = codes.insert(word(data, 0), encoding_rs::UTF_16LE.decode(text).0)
                }
                (FORMAT, _) => {
                    let text = data.get(if is_biff8 { 5 } else { 3 }..).unwrap_or_default();
                    codes.insert(word(data, 0), encoding_rs::mem::decode_latin1(text));
                }
                _ => {}
            }
        }
        let format = |id: &u16| {
            codes.get(id).map_or_else(
                || NumberFormat::built_in((*id).into()),
                |code| NumberFormat::parse(code),
            )
        };
        let formats = ids.iter().map(format).collect();
        let values =
            guarded(|| calamine::Xls::new(Cursor::new(bytes)).map_err(ReadError::garbled))?;
        Ok(Xls {
            values,
            stream,
            offsets,
            formats,
        })
    }

    fn worksheets(&self) -> impl Iterator<Item = (&calamine::Sheet, usize)> {
        let sheets = self
            .values
            .sheets_metadata()
            .iter()
            .zip(self.offsets.iter().copied());
        sheets.filter(|(sheet, _)| sheet.typ == SheetType::WorkSheet)
    }
}

fn workbook_stream(bytes: &[u8]) -> Result<Vec<u8>, ReadError> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(ReadError::garbled)?;
    if file.exists("EncryptedPackage") {
        return Err(ReadError::Password);
    }
    if file.exists("_VBA_PROJECT_CUR") {
        return Err(ReadError::Macros);
    }
    let name = ["Workbook", "Book"]
        .into_iter()
        .find(|name| file.is_stream(name));
    let mut stream = Vec::new();
    file.open_stream(name.ok_or(ReadError::WrongKind("another kind of Office document"))?)?
        .take(bytes.len() as u64)
        .read_to_end(&mut stream)?;
    Ok(stream)
}

#[derive(Default)]
struct Particulars {
    styles: HashMap<(u16, u16), u16>,
    formulas: HashSet<(u16, u16)>,
    hidden_rows: HashSet<u16>,
    hidden_columns: HashSet<u16>,
}

impl Particulars {
    fn read(bytes: &[u8]) -> Self {
        let mut found = Particulars::default();
        for (kind, data) in records(bytes) {
            let row = word(data, 0);
            let column = word(data, 2);
            match kind {
                NUMBER | RK | FORMULA => {
                    found.styles.insert((row, column), word(data, 4));
                    if kind == FORMULA {
                        found.formulas.insert((row, column));
                    }
                }
                MUL_RK => {
                    let cells = (column..u16::MAX)
                        .zip(data.get(4..).unwrap_or_default().as_chunks::<6>().0);
                    found
                        .styles
                        .extend(cells.map(|(column, cell)| ((row, column), word(cell, 0))));
                }
                ROW if word(data, 12) & 0x20 != 0 => _ = found.hidden_rows.insert(row),
                COL_INFO if word(data, 8) & 1 != 0 => found
                    .hidden_columns
                    .extend(word(data, 0)..=word(data, 2).min(255)),
                _ => {}
            }
        }
        found
    }
}

impl Workbook for Xls {
    fn sheets(&self) -> Vec<SheetInfo> {
        self.worksheets()
            .map(|(sheet, _)| SheetInfo {
                name: sheet.name.clone(),
                hidden: sheet.visible != SheetVisible::Visible,
            })
            .collect()
    }

    fn grid(&mut self, sheet: usize, include_hidden: bool) -> Result<Grid, ReadError> {
        let Some((name, offset)) = self
            .worksheets()
            .nth(sheet)
            .map(|(sheet, offset)| (sheet.name.clone(), offset))
        else {
            return Err(ReadError::Empty);
        };
        let particulars = Particulars::read(self.stream.get(offset..).unwrap_or_default());
        let values = self
            .values
            .worksheet_range(&name)
            .map_err(ReadError::garbled)?;
        let formulas = self.values.worksheet_formula(&name).unwrap_or_default();
        let (top, left) = values.start().unwrap_or_default();
        let mut grid = GridBuilder::new(include_hidden);
        let general = NumberFormat::default();
        for (row, column, value) in values.used_cells() {
            let row = top + row as u32;
            let column = left + column as u32;
            let place = (row as u16, column as u16);
            let format = particulars
                .styles
                .get(&place)
                .and_then(|style| self.formats.get(usize::from(*style)))
                .unwrap_or(&general);
            let mut text = String::new();
            let mut number = |number| format.write(number, self.values.has_1904_epoch(), &mut text);
            let kind = match value {
                Data::Int(whole) => number(*whole as f64),
                Data::Float(float) => number(*float),
                Data::DateTime(days) => number(days.as_f64()),
                Data::Bool(_) => Kind::Bool,
                Data::Error(_) => Kind::Error,
                _ => Kind::Text,
            };
            if text.is_empty() {
                text = if kind == Kind::Bool {
                    value.to_string().to_uppercase()
                } else {
                    value.to_string()
                };
            }
            let formula = particulars.formulas.contains(&place).then(|| {
                match formulas.get_value((row, column)) {
                    Some(formula) if !formula.is_empty() => {
                        (formula.as_str(), Reads::of(formula, &name, row))
                    }
                    _ => ("…", Reads::anything()),
                }
            });
            grid.put(SheetCell {
                row,
                column,
                cell: Cell::of(kind, &text),
                format: format.code.as_deref().filter(|_| kind != Kind::Text),
                formula,
                row_hidden: particulars.hidden_rows.contains(&place.0),
                column_hidden: particulars.hidden_columns.contains(&place.1),
            })?;
        }
        let merges = self
            .values
            .merge_cells_by_sheet_name(&name)
            .unwrap_or_default();
        let mut grid = grid.finish();
        grid.spread_merges(
            &merges
                .iter()
                .map(|merge| Area {
                    rows: merge.start.0..=merge.end.0,
                    columns: merge.start.1..=merge.end.1,
                })
                .collect::<Vec<_>>(),
        );
        Ok(grid)
    }
}
