use super::SaveError;
use super::cells::CellWriter;
use super::dom::DECLARATION;
use super::parts::{CONTENT_TYPES, Parts};
use super::pieces::pack;
use super::styles::Styles;
use crate::xlsx::package::relationships_part;
use crate::xlsx::write::{sheet_name, width};
use std::io::{Read, Seek, Write};
use table::{Cell, Kind, Table};

const WORKSHEET: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml";

/// Adds a table as the last sheet. Returns the name that it got.
pub fn add<R: Read + Seek>(
    parts: &mut Parts<R>,
    styles: &mut Styles,
    wanted: &str,
    table: &Table,
) -> Result<String, SaveError> {
    origin::limits::XLSX_ROWS
        .check(table.rows.len() + 1)
        .map_err(crate::WriteError::from)?;
    let main = parts.main.clone();
    let mut name = String::new();
    let mut namespace = String::new();
    let mut kind = String::new();
    let folder = main
        .rsplit_once('/')
        .map_or(String::new(), |(folder, _)| format!("{folder}/"));
    let number = (1..)
        .find(|number| !parts.has(&format!("{folder}worksheets/added{number}.xml")))
        .unwrap_or(0);
    let target = format!("worksheets/added{number}.xml");
    let id = format!("rIdAdded{number}");
    parts.edit(&main, |workbook| {
        // Strict workbooks have namespaces of their own, so those of the existing sheets are
        // copied.
        namespace = workbook
            .get(format!("xmlns:{}", workbook.prefix()).trim_end_matches(':'))
            .unwrap_or_default();
        let Some(sheets) = workbook.child("sheets") else {
            return Ok(());
        };
        name = sheet_name(
            wanted,
            &sheets
                .elements()
                .filter_map(|sheet| sheet.get("name"))
                .collect::<Vec<_>>(),
        );
        let mut sheet = sheets.elements().next().cloned().unwrap_or_default();
        sheet.remove("state");
        sheet.set("name", &name);
        sheet.set(
            "sheetId",
            sheets
                .elements()
                .filter_map(|sheet| sheet.number("sheetId"))
                .max()
                .unwrap_or(0)
                .saturating_add(1),
        );
        sheet.set("id", &id);
        sheets.push(sheet);
        Ok(())
    })?;
    parts.edit(&relationships_part(&main), |links| {
        kind = links
            .elements()
            .filter_map(|link| link.get("Type"))
            .find(|kind| kind.ends_with("/worksheet"))
            .unwrap_or_default();
        links.push(links.make(
            "Relationship",
            &[("Id", &id), ("Type", &kind), ("Target", &target)],
        ));
        Ok(())
    })?;
    parts.edit(CONTENT_TYPES, |types| {
        types.push(types.make(
            "Override",
            &[
                ("PartName", &format!("/{folder}{target}")),
                ("ContentType", WORKSHEET),
            ],
        ));
        Ok(())
    })?;

    let writer = CellWriter {
        prefix: String::new(),
        since_1904: parts.book.shared.since_1904,
        styles,
    };
    let packed = pack(|out| write_sheet(table, &namespace, writer, parts.progress, out))?;
    parts.put_packed(&format!("{folder}{target}"), packed);
    Ok(name)
}

fn write_sheet(
    table: &Table,
    namespace: &str,
    mut writer: CellWriter,
    progress: crate::Progress,
    out: &mut dyn Write,
) -> Result<(), SaveError> {
    write!(
        out,
        "{DECLARATION}<worksheet xmlns=\"{namespace}\"><sheetViews><sheetView \
         workbookViewId=\"0\"><pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" \
         state=\"frozen\"/></sheetView></sheetViews><cols>"
    )?;
    for (place, column) in (1..).zip(&table.columns) {
        write!(
            out,
            "<col min=\"{place}\" max=\"{place}\" width=\"{}\" customWidth=\"1\"/>",
            width(column, table)
        )?;
    }
    write!(out, "</cols><sheetData>")?;
    let mut cells = String::new();
    for (line, row) in (0..).zip([None].into_iter().chain(table.rows.iter().map(Some))) {
        crate::write::report(progress, line as usize, table);
        cells.clear();
        for (place, column) in (0..).zip(&table.columns) {
            let cell = row.map_or(Cell::of(Kind::Text, &column.name), |row| {
                column.cells.get(*row)
            });
            writer.write((line, place), 0, cell, column, true, &mut cells)?;
        }
        write!(out, "<row r=\"{}\">{cells}</row>", line + 1)?;
    }
    Ok(write!(out, "</sheetData></worksheet>")?)
}
