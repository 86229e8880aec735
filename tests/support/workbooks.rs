//! Workbooks with formulas, and other programs' view of them.

use super::tab::Tab;
use super::*;
use calamine::{Data, Reader};
use protocol::{Export, ExportFormat, Screen, TableExport};
use std::collections::BTreeMap;

/// By sheet and cell, such as `Summary!B5`.
pub type Cells = BTreeMap<String, Data>;

pub fn workbook(name: &str) -> Vec<u8> {
    case(&format!("workbooks/{name}.xlsx"))
}

pub fn export_as(format: ExportFormat) -> Export {
    Export::Table(TableExport {
        format: Some(format),
        with_surround: true,
        ..Default::default()
    })
}

impl Tab {
    /// The table of one sheet is left open.
    pub fn of_sheet(name: &str, sheet: &str) -> Tab {
        let tab = Tab::with(&format!("{name}.xlsx"), workbook(name));
        tab.open_table(&format!("{name} - {sheet}"));
        tab
    }

    pub fn saved_workbook(&self) -> Vec<u8> {
        self.download(export_as(ExportFormat::Workbook))
    }
}

/// The review's new results, in its order.
pub fn figures(screen: &Screen) -> Vec<String> {
    let figures = screen.review().unwrap().figures.iter();
    figures
        .map(|own| format!("{}: {} → {}", own.label, own.old, own.new))
        .collect()
}

/// What the command saves into the workbook, and all that it says.
pub fn apply_to(
    original: &[u8],
    steps: Value,
    options: &[&str],
) -> Result<(Vec<u8>, String), String> {
    let folder = Folder::new();
    let file = folder.put("t.xlsx", original);
    let recipe = folder.put("r.json", json!({"version": 4, "steps": steps}).to_string());
    let out = folder.path("out.xlsx");
    let arguments = [
        "apply",
        &recipe,
        &file,
        "--keep-workbook",
        "--yes",
        "-o",
        &out,
    ];
    match command(&[&arguments, options].concat(), "") {
        (0, output, errors) => Ok((std::fs::read(out).unwrap(), output + &errors)),
        (_, _, errors) => Err(errors),
    }
}

/// Each formula's text and stored result, as calamine reads them.
pub fn formulas_in(bytes: &[u8]) -> BTreeMap<String, (String, Data)> {
    let mut book = calamine::Xlsx::new(Cursor::new(bytes)).unwrap();
    let mut formulas = BTreeMap::new();
    for sheet in book.sheet_names() {
        let values = book.worksheet_range(&sheet).unwrap();
        let texts = book.worksheet_formula(&sheet).unwrap();
        let (top, left) = texts.start().unwrap_or_default();
        for (row, column, text) in texts.used_cells() {
            let place = (top + row as u32, left + column as u32);
            let name = format!("{sheet}!{}", origin::cell_name(place.0, place.1));
            let value = values.get_value(place).cloned().unwrap_or_default();
            formulas.insert(name, (text.clone(), value));
        }
    }
    formulas
}

pub fn values_in(bytes: &[u8]) -> Cells {
    let mut book = calamine::Xlsx::new(Cursor::new(bytes)).unwrap();
    let mut cells = Cells::new();
    for (sheet, values) in book.worksheets() {
        let (top, left) = values.start().unwrap_or_default();
        for (row, column, value) in values.used_cells() {
            let name = origin::cell_name(top + row as u32, left + column as u32);
            cells.insert(format!("{sheet}!{name}"), value.clone());
        }
    }
    cells
}

/// Such as `SUM(B2:B4) = 6`.
pub fn formula_at(bytes: &[u8], cell: &str) -> String {
    let formulas = formulas_in(bytes);
    let (text, value) = formulas
        .get(cell)
        .unwrap_or_else(|| panic!("{cell} in {formulas:?}"));
    format!("{text} = {value}")
}

/// Programs differ in a number's last digits, and in whether a truth or a date is a number.
pub fn is_same_result(one: &Data, other: &Data) -> bool {
    let number = |data: &Data| match data {
        Data::Float(number) => Some(*number),
        Data::DateTime(date) => Some(date.as_f64()),
        Data::Bool(truth) => Some(f64::from(*truth)),
        _ => None,
    };
    match number(one).zip(number(other)) {
        Some((one, other)) => (one - other).abs() <= 1e-9 * one.abs().max(1.0),
        None => one.to_string() == other.to_string(),
    }
}

/// As a program that cannot calculate would write it.
pub fn without_results(bytes: &[u8]) -> Vec<u8> {
    let strip = |cell: &str| {
        let value = cell.find("<v>").or(cell.find("<v ")).zip(cell.find("</v>"));
        match value.filter(|_| cell.contains("<f>") || cell.contains("<f ")) {
            Some((start, end)) => format!("{}{}", &cell[..start], &cell[end + "</v>".len()..]),
            None => cell.to_owned(),
        }
    };
    let mut parts = unzip(bytes);
    for (_, xml) in parts
        .iter_mut()
        .filter(|(name, _)| name.starts_with("xl/worksheets/sheet"))
    {
        let text = String::from_utf8_lossy(xml).into_owned();
        *xml = text
            .split_inclusive("</c>")
            .map(strip)
            .collect::<String>()
            .into_bytes();
    }
    zip_of(&parts)
}

/// The same workbooks, with every result worked out by LibreOffice. `None` unless
/// `COUNTERSIGN_SOFFICE` names its program, as it does in CI.
pub fn by_libreoffice(workbooks: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let Ok(soffice) = std::env::var("COUNTERSIGN_SOFFICE") else {
        eprintln!("skipped: no LibreOffice");
        return None;
    };
    let folder = Folder::new();
    let put = |(index, bytes): (usize, &Vec<u8>)| {
        folder.put(&format!("{index}.xlsx"), without_results(bytes))
    };
    let profile = format!("-env:UserInstallation=file://{}", folder.path("profile"));
    std::process::Command::new(soffice)
        .args([
            &profile,
            "--headless",
            "--convert-to",
            "xlsx",
            "--outdir",
            &folder.path("out"),
        ])
        .args(workbooks.iter().enumerate().map(put))
        .env("LC_ALL", "en_US.UTF-8")
        .output()
        .unwrap();
    let read = |index| std::fs::read(folder.path(&format!("out/{index}.xlsx"))).unwrap();
    Some((0..workbooks.len()).map(read).collect())
}
