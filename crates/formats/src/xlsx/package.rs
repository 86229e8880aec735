//! A workbook's parts and how they refer to each other.

use super::model::{self, ReadSheet};
use super::{sheet, strings};
use crate::archive::Archive;
use crate::grid::Grid;
use crate::read::Workbook;
use crate::xml::{Node, Xml};
use crate::{ReadError, SheetInfo};
use origin::address::Area;
use origin::workbook::Name;
use std::collections::HashMap;
use std::io::{Read, Seek};
use workbook::number_format::NumberFormat;

pub struct Xlsx<R> {
    pub(super) archive: Archive<R>,
    pub(super) sheets: Vec<(SheetInfo, String)>,
    pub(super) shared: Shared,
    pub(super) names: Vec<Name>,
    /// The sheets that have been read, by index.
    pub(super) read: HashMap<usize, ReadSheet>,
}

/// What every sheet refers to.
#[derive(Default)]
pub struct Shared {
    pub strings: strings::SharedStrings,
    /// The number format of each cell style.
    pub formats: Vec<NumberFormat>,
    pub since_1904: bool,
    pub calculates_on_opening: bool,
}

pub struct Relationship {
    pub id: String,
    /// The last word of the type, which is the same in strict and transitional workbooks.
    pub kind: String,
    pub part: String,
}

pub fn relationships_part(part: &str) -> String {
    let (folder, name) = part
        .rsplit_once('/')
        .map_or((String::new(), part), |(folder, name)| {
            (format!("{folder}/"), name)
        });
    format!("{folder}_rels/{name}.rels")
}

/// The parts inside the package that `part` refers to.
pub fn relationships<R: Read + Seek>(
    archive: &mut Archive<R>,
    part: &str,
) -> Result<Vec<Relationship>, ReadError> {
    let mut found = Vec::new();
    if archive.has(&relationships_part(part)) {
        Xml::new(archive.part(&relationships_part(part))?).elements(|element| {
            if let (Some(id), Some(kind), Some(target)) = (
                element.get("Id"),
                element.get("Type"),
                element.get("Target"),
            ) && element.get("TargetMode").as_deref() != Some("External")
            {
                let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
                found.push(Relationship {
                    id,
                    kind,
                    part: resolve(part, &target.replace('\\', "/")),
                });
            }
        })?;
    }
    Ok(found)
}

fn resolve(from: &str, target: &str) -> String {
    let mut path: Vec<&str> = if target.starts_with('/') {
        Vec::new()
    } else {
        from.split('/').collect()
    };
    path.pop();
    for step in target.split('/') {
        match step {
            ".." => _ = path.pop(),
            "" | "." => {}
            name => path.push(name),
        }
    }
    path.join("/")
}

pub fn workbook_part<R: Read + Seek>(archive: &mut Archive<R>) -> Result<String, ReadError> {
    let main = relationships(archive, "")?
        .into_iter()
        .find(|link| link.kind == "officeDocument")
        .map(|link| link.part);
    match main.or(archive
        .has("xl/workbook.xml")
        .then(|| "xl/workbook.xml".into()))
    {
        Some(part) if part.starts_with("word/") => Err(ReadError::WrongKind("a Word document")),
        Some(part) if part.starts_with("ppt/") => Err(ReadError::WrongKind("a presentation")),
        Some(part) if part.ends_with(".bin") => Err(ReadError::WrongKind(
            "a binary workbook (save it from Excel as .xlsx)",
        )),
        Some(part) => Ok(part),
        None if archive.has("Index/Document.iwa") => Err(ReadError::WrongKind(
            "a Numbers document (export it to Excel)",
        )),
        None => Err(ReadError::WrongKind("a ZIP archive")),
    }
}

impl<R: Read + Seek> Xlsx<R> {
    pub fn open(mut archive: Archive<R>) -> Result<Self, ReadError> {
        let main = workbook_part(&mut archive)?;
        let links = relationships(&mut archive, &main)?;
        let is_macro = |name: &str| {
            ["vbaproject", "macrosheet"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
        };
        if archive.names().iter().any(|name| is_macro(name))
            || links.iter().any(|link| is_macro(&link.kind))
        {
            return Err(ReadError::Macros);
        }
        let worksheets: HashMap<&str, &str> = links
            .iter()
            .filter(|link| link.kind == "worksheet")
            .map(|link| (&*link.id, &*link.part))
            .collect();
        let mut shared = Shared::default();
        let mut sheets = Vec::new();
        Xml::new(archive.part(&main)?).elements(|element| match element.name() {
            "workbookPr" => shared.since_1904 |= element.flag("date1904"),
            "calcPr" => shared.calculates_on_opening = element.flag("fullCalcOnLoad"),
            "sheet" => {
                let hidden = element.get("state").is_some_and(|state| {
                    state.eq_ignore_ascii_case("hidden") || state.eq_ignore_ascii_case("veryHidden")
                });
                let info = SheetInfo {
                    name: strings::unescape(&element.get("name").unwrap_or_default()),
                    hidden,
                };
                if let Some(part) = element.get("id").and_then(|id| worksheets.get(&*id)) {
                    sheets.push((info, part.to_string()));
                }
            }
            _ => {}
        })?;
        origin::limits::SHEETS.check(sheets.len())?;
        for link in &links {
            match &*link.kind {
                "styles" if archive.has(&link.part) => {
                    shared.formats = cell_formats(Xml::new(archive.part(&link.part)?))?
                }
                "sharedStrings" if archive.has(&link.part) => {
                    shared.strings =
                        strings::SharedStrings::read(Xml::new(archive.part(&link.part)?))?
                }
                _ => {}
            }
        }
        let names = model::names(Xml::new(archive.part(&main)?))?;
        Ok(Xlsx {
            names,
            archive,
            sheets,
            shared,
            read: HashMap::new(),
        })
    }
}

/// The range of the sheet's Excel table without its totals, if it has just one, with a header.
fn declared_table(grid: &Grid) -> Option<Area> {
    let [table] = &grid.sheet.tables[..] else {
        return None;
    };
    (table.header_rows > 0).then(|| table.without_totals())
}

impl<R: Read + Seek> Workbook for Xlsx<R> {
    fn sheets(&self) -> Vec<SheetInfo> {
        self.sheets.iter().map(|(info, _)| info.clone()).collect()
    }

    fn grid(&mut self, sheet: usize, include_hidden: bool) -> Result<Grid, ReadError> {
        let (info, part) = self.sheets[sheet].clone();
        let mut grid = sheet::read(
            Xml::new(self.archive.part(&part)?),
            &info.name,
            &self.shared,
            include_hidden,
        )?;
        grid.sheet.name = info.name;
        grid.sheet.is_hidden = info.hidden;
        model::add_tables_and_pivots(&mut self.archive, &part, &mut grid.sheet)?;
        self.read.insert(sheet, ReadSheet::of(&grid));
        // A small table in the corner of a larger sheet does not speak for it.
        let cells: u64 = grid.fill.iter().map(|fill| u64::from(*fill)).sum();
        let holds_most = |area: &Area| {
            let rows = area
                .rows
                .clone()
                .take_while(|row| (*row as usize) < grid.fill.len());
            rows.count() as u64 * u64::from(area.columns.end() - area.columns.start() + 1) * 2
                > cells
        };
        Ok(Grid {
            declared: declared_table(&grid).filter(holds_most),
            ..grid
        })
    }
}

fn cell_formats(mut xml: Xml<impl Read>) -> Result<Vec<NumberFormat>, ReadError> {
    // Excel itself allows 65,490 styles.
    const MAX_STYLES: usize = 1 << 20;
    let mut codes = HashMap::new();
    let mut ids = Vec::new();
    let mut section = String::new();
    while let Some(node) = xml.next()? {
        let Node::Open(element) = node else { continue };
        match (element.name(), &*section) {
            (name @ ("numFmts" | "cellXfs" | "cellStyleXfs" | "dxfs"), _) => {
                section = name.to_owned()
            }
            ("numFmt", "numFmts") => {
                let code = element.get("formatCode").filter(|code| code.len() < 1024);
                codes.extend(
                    element
                        .number("numFmtId")
                        .zip(code.map(|code| NumberFormat::parse(&code))),
                );
            }
            ("xf", "cellXfs") => ids.push(element.number("numFmtId").unwrap_or(0)),
            _ => {}
        }
        if ids.len() + codes.len() > MAX_STYLES {
            return Err(ReadError::damaged("it has more styles than a workbook can"));
        }
    }
    Ok(ids
        .into_iter()
        .map(|id| {
            codes
                .entry(id)
                .or_insert_with(|| NumberFormat::built_in(id))
                .clone()
        })
        .collect())
}
