//! From a file of any kind to its tables.

use crate::Warning;
use crate::archive::Archive;
use crate::grid::Grid;
use crate::{Progress, ReadError, find, html, json, ods, sheets, text, xls, xlsx, xml_2003};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use origin::HasOrigin;
use origin::ReadOptions;
use origin::limits;
use serde::{Deserialize, Serialize};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use table::{CellsBuilder, Role, Table};

/// Which tables to read when the options name none, and how much of an Excel workbook goes with them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// The main table of the first sheet.
    FirstSheet,
    /// The same, with its workbook if that sheet has formulas.
    FirstSheetWithInputs,
    /// The same, with its workbook in any case.
    FirstSheetInWorkbook,
    /// The same, with every cell of its workbook even if there are no formulas.
    WholeWorkbook,
    /// All tables, with their workbook.
    VisibleSheets,
}

impl Scope {
    pub(crate) fn is_one_table(self) -> bool {
        self != Scope::VisibleSheets
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Book {
    pub sheets: Vec<SheetInfo>,
    pub found: Vec<Found>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SheetInfo {
    pub name: String,
    pub hidden: bool,
}

/// A line below a table that was taken for a total or a note.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SetAside {
    /// Its row in the file, from 1.
    pub line: u32,
    pub text: String,
    /// What `ReadOptions::roles` calls it.
    pub name: String,
    pub role: Role,
}

/// Another table of the same sheet, which was not asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbour {
    pub part: u32,
    pub names: Vec<String>,
    pub rows: usize,
}

impl Neighbour {
    pub fn of(table: &Table) -> Neighbour {
        Neighbour {
            part: table.origin().options.part.unwrap_or(1),
            names: table
                .columns
                .iter()
                .map(|column| column.name.clone())
                .collect(),
            rows: table.rows.len(),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Found {
    /// Travels between workers as a parcel, beside the rest.
    #[serde(skip)]
    pub table: Table,
    pub warnings: Vec<Warning>,
    /// What is hidden, while the user has not said whether to include it. Until then it is left
    /// out.
    pub undecided_hidden: Option<String>,
    pub has_hidden: bool,
    /// What agrees with the file's own totals, counts and balances, in sentences.
    pub proofs: Vec<String>,
    pub set_aside: Vec<SetAside>,
    pub neighbours: Vec<Neighbour>,
}

pub(crate) trait Workbook {
    fn sheets(&self) -> Vec<SheetInfo>;
    fn grid(&mut self, sheet: usize, include_hidden: bool) -> Result<Grid, ReadError>;
}

/// The share of the work that goes into reading bytes. Finding the table and its readings is the
/// rest.
const READING_SHARE: f32 = 0.85;

const OTHER_KINDS: [(&[u8], &str); 10] = [
    (b"%PDF", "a PDF"),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"GIF8", "a picture"),
    (b"\x1f\x8b", "a compressed archive"),
    (b"7z\xbc\xaf", "a compressed archive"),
    (b"Rar!\x1a", "a compressed archive"),
    (b"SQLite format", "a database"),
    (b"PAR1\x15", "a Parquet file"),
    (b"{\\rtf", "a word-processor document"),
];

/// Taken by reference, so that each reader is compiled once, here, and for speed.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// A second way to a text file's bytes, for a host that can fetch and forward while they are being
/// split.
pub trait Stream {
    /// Fills `block` with the file's bytes from `start`, and shortens it if they end.
    fn fill<'a>(
        &'a mut self,
        start: u64,
        block: &'a mut Vec<u8>,
    ) -> LocalBoxFuture<'a, io::Result<()>>;
    /// Shows the columns as far as they have been read.
    fn forward(&mut self, columns: &[CellsBuilder]);
}

pub fn read(
    source: &mut dyn Source,
    name: &str,
    options: &ReadOptions,
    scope: Scope,
    progress: Progress,
) -> Result<Book, ReadError> {
    // Without a stream, nothing waits.
    read_any(source, None, name, options, scope, progress)
        .now_or_never()
        .ok_or(io::Error::from(io::ErrorKind::WouldBlock))?
}

/// Boxed for the same reason as `Source`.
pub fn read_streaming<'a>(
    source: &'a mut dyn Source,
    stream: Option<&'a mut dyn Stream>,
    name: &'a str,
    options: &'a ReadOptions,
    scope: Scope,
    progress: Progress<'a>,
) -> LocalBoxFuture<'a, Result<Book, ReadError>> {
    Box::pin(read_any(source, stream, name, options, scope, progress))
}

async fn read_any(
    source: &mut dyn Source,
    stream: Option<&mut dyn Stream>,
    name: &str,
    options: &ReadOptions,
    scope: Scope,
    progress: Progress<'_>,
) -> Result<Book, ReadError> {
    let length = source.seek(SeekFrom::End(0))?;
    limits::FILE_BYTES.check(length)?;
    source.rewind()?;
    let mut start = Vec::new();
    source.take(4096).read_to_end(&mut start)?;
    source.rewind()?;
    let reached =
        |done: u64| progress(READING_SHARE * (done as f32 / length.max(1) as f32).min(1.0));
    let watched = |source| Watched {
        source: BufReader::with_capacity(1 << 20, source),
        done: 0,
        length,
        reached: &reached,
    };
    let finder = find::Finder {
        file: name,
        options,
        scope,
        progress: &|done| progress(READING_SHARE + (1.0 - READING_SHARE) * done),
    };

    if name.ends_with(sheets::ENDING) {
        return read_sheets(&mut sheets::Sheet::parse(watched(source))?, &finder);
    }
    if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
        let archive = Archive::open(watched(source))?;
        if archive.has("content.xml") {
            return read_sheets(&mut ods::Ods::open(archive)?, &finder);
        }
        let mut workbook = xlsx::Xlsx::open(archive)?;
        let mut book = read_sheets(&mut workbook, &finder)?;
        workbook.place_tables(&mut book.found, scope);
        return Ok(book);
    }
    if start.starts_with(b"\xd0\xcf\x11\xe0") {
        return read_sheets(&mut xls::Xls::open(watched(source))?, &finder);
    }
    if let Some((_, kind)) = OTHER_KINDS.iter().find(|(mark, _)| start.starts_with(mark)) {
        return Err(ReadError::WrongKind(kind));
    }
    // A byte order mark overrides the encoding.
    let opening = encoding_rs::UTF_8
        .decode(&start)
        .0
        .trim_start()
        .to_lowercase();
    let alive = || progress(READING_SHARE);
    if xml_2003::looks_like(&opening) {
        let text = text::decode_whole(watched(source), options)?;
        return read_sheets(&mut xml_2003::Xml2003::open(&text, &alive)?, &finder);
    }
    let grid = if html::looks_like(&opening) {
        let text = text::decode_whole(watched(source), options)?;
        html::read(&text, options.include_hidden == Some(true), &alive)?
    } else if opening.starts_with("<?xml") {
        return Err(ReadError::WrongKind(
            "an XML file of another kind than Excel's",
        ));
    } else if opening.starts_with("mime-version:") {
        return Err(ReadError::WrongKind(
            "a web archive (if it opens in Excel, save it from there as .xlsx)",
        ));
    } else if json::looks_like(name, &opening) {
        json::read(watched(source))?
    } else {
        text::read(
            text::Bytes {
                source,
                stream,
                reached: &reached,
            },
            name,
            options,
        )
        .await?
    };
    let found = finder.find(&grid, None, false)?;
    if found.is_empty() {
        return Err(ReadError::Empty);
    }
    Ok(Book {
        sheets: Vec::new(),
        found,
    })
}

fn read_sheets(workbook: &mut impl Workbook, finder: &find::Finder) -> Result<Book, ReadError> {
    let scope = finder.scope;
    let sheets = workbook.sheets();
    limits::SHEETS.check(sheets.len())?;
    let wanted: Vec<usize> = match &finder.options.sheet {
        Some(wanted) => {
            let named = sheets
                .iter()
                .position(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase());
            let names = || {
                sheets
                    .iter()
                    .map(|sheet| table::text::quoted(&sheet.name))
                    .collect()
            };
            vec![named.ok_or_else(|| ReadError::NoSuchSheet {
                wanted: wanted.clone(),
                sheets: names(),
            })?]
        }
        None => (0..sheets.len())
            .filter(|index| !sheets[*index].hidden)
            .collect(),
    };
    let mut found: Vec<Found> = Vec::new();
    for index in wanted {
        let grid = workbook.grid(index, finder.options.include_hidden == Some(true))?;
        found.extend(finder.find(&grid, Some(&sheets[index]), sheets.len() > 1)?);
        limits::CELLS.check(
            found
                .iter()
                .map(|found| (found.table.rows.len() * found.table.columns.len()) as u64)
                .sum::<u64>(),
        )?;
        // A cover sheet with just a title is not the table that anyone means.
        if scope.is_one_table()
            && found
                .last()
                .is_some_and(|last| !last.table.rows.is_empty() || last.has_hidden)
        {
            found.drain(..found.len() - 1);
            break;
        }
    }
    found.truncate(if scope.is_one_table() { 1 } else { found.len() });
    // Where only hidden sheets might hold values, the caller needs their names to offer them.
    if found.is_empty()
        && (finder.options.sheet.is_some() || sheets.iter().all(|sheet| !sheet.hidden))
    {
        return Err(ReadError::Empty);
    }
    Ok(Book { sheets, found })
}

struct Watched<'a, R> {
    source: R,
    done: u64,
    length: u64,
    reached: &'a dyn Fn(u64),
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.done += count as u64;
        (self.reached)(self.done);
        Ok(count)
    }
}

impl<R: Read + Seek> Seek for Watched<'_, BufReader<R>> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        // A relative seek keeps the buffer, and archives make many short ones.
        let here = self.source.stream_position()?;
        let target = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(offset) => here.checked_add_signed(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
        };
        let target = target
            .filter(|target| i64::try_from(*target).is_ok())
            .ok_or(io::ErrorKind::InvalidInput)?;
        self.source.seek_relative(target as i64 - here as i64)?;
        Ok(target)
    }
}

/// Shows that work goes on, where there is no telling how much is left.
pub(crate) struct Heartbeat<'a, R>(pub R, pub &'a dyn Fn());

impl<R: Read> Read for Heartbeat<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.1)();
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for Heartbeat<'_, R> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.0.seek(target)
    }
}
