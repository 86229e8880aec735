//! The project's own files in `tests/fixtures/sheets`, and any public ones in `../shared/corpus` or
//! `COUNTERSIGN_CORPUS`, which are read in place.

use crate::support::*;
use calamine::{Data, Reader};
use origin::HasOrigin;
use serde_json::{Value, json};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use table::{Cell, Kind, Table};

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .collect()
}

fn files(endings: &[&str]) -> Vec<PathBuf> {
    let chosen = std::env::var_os("COUNTERSIGN_CORPUS").map(PathBuf::from);
    let corpus = entries(&chosen.clone().unwrap_or(path("../shared/corpus")));
    assert!(
        chosen.is_none() || !corpus.is_empty(),
        "COUNTERSIGN_CORPUS holds nothing"
    );
    let mut all = entries(&path("tests/fixtures/sheets"));
    all.extend(corpus.iter().flat_map(|folder| entries(folder)));
    all.sort();
    let mut files = Vec::new();
    for ending in endings {
        let found: Vec<_> = all
            .iter()
            .filter(|file| file.extension().is_some_and(|own| own == *ending))
            .collect();
        assert!(!found.is_empty(), "there is no .{ending} file to test");
        files.extend(found.into_iter().cloned());
    }
    files
}

#[test]
fn one_workbook_reads_alike_as_xlsx_xls_and_ods() {
    let expected = "Code|Customer|Due|Amount|Paid|Hours / 007|Müller & \
                    Söhne|2026-02-03|1250.5|TRUE|1.5 / 0420|東京商事|2026-12-31|-80|FALSE| / \
                    A-1|Line \"two\", wrapped|1999-01-01|0.125|TRUE|40";
    for ending in ["xlsx", "xls", "ods"] {
        let bytes =
            std::fs::read(path(&format!("tests/fixtures/sheets/invoices.{ending}"))).unwrap();
        assert_eq!(flat(&read("t", &bytes).table), expected, "{ending}");
        let rates = try_read("t", &bytes, json!({"sheet": "Rates"}))
            .unwrap()
            .table;
        assert_eq!(
            flat(&rates),
            "Currency|Rate|Twice / EUR|1.25|2.5 / USD|0.8|1.6",
            "{ending}"
        );
    }
}

#[test]
fn text_files_read_as_the_csv_crate_reads_them_and_go_out_unchanged() {
    for file in files(&["csv"]) {
        let bytes = std::fs::read(&file).unwrap();
        let table = read("t.csv", &bytes).table;
        let expected = std::fs::read(file.with_extension("expected.json"))
            .map(|json| serde_json::from_slice::<Value>(&json).unwrap()["rows"].clone());
        let rows: Vec<Vec<String>> = match expected {
            Ok(rows) => rows
                .as_array()
                .unwrap()
                .iter()
                .map(|row| {
                    row.as_array()
                        .unwrap()
                        .iter()
                        .map(|cell| cell.as_str().unwrap_or("").to_owned())
                        .collect()
                })
                .collect(),
            Err(_) => csv::ReaderBuilder::new()
                .has_headers(false)
                .from_reader(&bytes[..])
                .records()
                .map(|record| record.unwrap().iter().map(str::to_owned).collect())
                .collect(),
        };
        assert_eq!(
            flat(&table),
            rows.iter()
                .map(|row| row.join("|"))
                .collect::<Vec<_>>()
                .join(" / "),
            "{file:?}"
        );
        assert_eq!(write(&table, CSV).bytes, bytes, "{file:?}");
    }
}

/// calamine refuses a sheet whose state is "show", which ExcelJS once wrote.
fn for_calamine(file: &Path, bytes: &[u8]) -> Vec<u8> {
    match file.ends_with("test-row-styles.xlsx") {
        true => altered(bytes, "xl/workbook.xml", |xml| {
            xml.replace("\"show\"", "\"visible\"")
        }),
        false => bytes.to_vec(),
    }
}

fn agrees(ours: Cell, theirs: &Data) -> bool {
    match (theirs, table::Value::from(ours)) {
        (Data::Empty, _) => ours.is_blank() || ours.tag.is_formula(),
        (Data::String(text), _) => {
            ours.text.trim() == text.trim() || ours.text == table::formula::NO_RESULT
        }
        (Data::Float(number), _) if ours.tag.kind() == Kind::Number => {
            ours.text.parse() == Ok(*number)
        }
        (Data::Int(number), _) => ours.text.parse() == Ok(*number),
        (Data::Bool(truth), value) => value == table::Value::Bool(*truth),
        (Data::Error(_), _) => ours.tag.kind() == Kind::Error,
        (Data::DateTime(days), table::Value::Date(day)) => {
            let (year, month, date, ..) = days.to_ymd_hms_milli();
            (day.year() as u16, day.month() as u8, day.day() as u8) == (year, month, date)
        }
        (Data::DateTime(days), table::Value::Span(length)) => {
            (days.as_f64() * 86_400_000.0 - length as f64).abs() < 1.0
        }
        (Data::DateTime(days), _) => ours.text.parse() == Ok(days.as_f64()),
        (Data::DateTimeIso(text), _) => text.starts_with(&ours.text[..10.min(ours.text.len())]),
        (Data::DurationIso(_), value) => matches!(value, table::Value::Span(_)),
        (Data::Float(_), value) => {
            matches!(value, table::Value::Date(_) | table::Value::Span(_))
                || ours.text == table::formula::NO_RESULT
        }
    }
}

#[test]
fn workbooks_read_as_calamine_reads_them_and_no_cell_is_lost() {
    let mut faults = Vec::new();
    for file in files(&["xlsx", "xls", "ods"]) {
        let bytes = std::fs::read(&file).unwrap();
        if file.ends_with("pass_protected.xlsx") {
            has(try_read("t", &bytes, json!({})).unwrap_err(), "password");
            continue;
        }
        let mut independent =
            calamine::open_workbook_auto_from_rs(Cursor::new(for_calamine(&file, &bytes))).unwrap();
        for (sheet, range) in independent.worksheets() {
            let found = match try_read("t", &bytes, json!({"sheet": sheet, "include_hidden": true}))
            {
                Ok(found) => found,
                Err(error) => {
                    if range
                        .used_cells()
                        .any(|cell| !cell.2.to_string().trim().is_empty())
                    {
                        faults.push(format!("{file:?} {sheet}: {error}"));
                    }
                    continue;
                }
            };
            let table = &found.table;
            let merged = found
                .warnings
                .iter()
                .any(|warning| warning.text.starts_with("Merged"));
            let mut ours = table.origin().surround.cells().count()
                + table
                    .columns
                    .iter()
                    .filter(|column| !column.header.trim().is_empty())
                    .count();
            for (column, row) in table
                .columns
                .iter()
                .flat_map(|column| table.rows.iter().map(move |row| (column, *row)))
            {
                let cell = column.cells.get(row);
                let theirs = range.get_value((row, column.id)).unwrap_or(&Data::Empty);
                ours += usize::from(!cell.is_blank());
                if !(agrees(cell, theirs) || merged && *theirs == Data::Empty) {
                    faults.push(format!(
                        "{file:?} {sheet} {row},{}: {cell:?} against {theirs:?}",
                        column.id
                    ));
                }
            }
            let theirs = range
                .used_cells()
                .filter(|cell| !cell.2.to_string().trim().is_empty())
                .count();
            if ours < theirs {
                faults.push(format!("{file:?} {sheet}: {ours} cells of {theirs}"));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults: {:#?}",
        faults.len(),
        &faults[..faults.len().min(12)]
    );
}

fn edits(table: &Table) -> [Table; 4] {
    let first = &table.columns[0];
    let middle = table.rows[table.rows.len() / 2];
    let mut edited = [
        table.clone(),
        run(
            table,
            json!([{"op": "calculate", "column": "Added here", "formula": "ROW()"}]),
        ),
        table.clone(),
        table.clone(),
    ];
    edited[0].enter(&[(middle, first.id, "edited")]).unwrap();
    edited[2].keep_rows(|row| row != middle);
    edited[3].rows = std::sync::Arc::new(table.rows.iter().rev().copied().collect());
    for own in edited.iter_mut() {
        own.outdate_formulas(table);
    }
    edited
}

#[test]
fn changes_are_saved_into_nearly_every_workbook() {
    let mut tried = 0;
    let mut saved = [0; 4];
    let mut refusals = Vec::new();
    for file in files(&["xlsx"]) {
        let bytes = std::fs::read(&file).unwrap();
        let Some(table) = try_read("t.xlsx", &bytes, json!({"include_hidden": true}))
            .ok()
            .map(|found| found.table)
            .filter(|table| !table.rows.is_empty())
        else {
            continue;
        };
        tried += 1;
        for (kind, edited) in edits(&table).into_iter().enumerate() {
            let written = match save_table(&bytes, &edited, Some(&table)) {
                Ok(written) => written.bytes,
                Err(cause) if cause.remedy == Some(formats::Remedy::AddNewSheet) => {
                    refusals.push(format!("{kind} {:?}: {cause}", file.file_name().unwrap()));
                    continue;
                }
                Err(error) => panic!("{file:?}: {error}"),
            };
            saved[kind] += 1;
            if let Ok(folder) = std::env::var("COUNTERSIGN_KEEP") {
                std::fs::write(
                    format!("{folder}/{kind}-{}", file.file_name().unwrap().display()),
                    &written,
                )
                .unwrap();
            }
            let range = calamine::Xlsx::new(Cursor::new(for_calamine(&file, &written)))
                .unwrap()
                .worksheet_range(table.origin().sheet.as_ref().unwrap())
                .unwrap();
            let places: Vec<u32> = table
                .rows
                .iter()
                .enumerate()
                .filter(|(_, row)| edited.rows.holds(**row))
                .map(|(index, row)| row - u32::from(kind == 2 && index > table.rows.len() / 2))
                .collect();
            for (column, (row, place)) in edited.columns.iter().flat_map(|column| {
                edited
                    .rows
                    .iter()
                    .zip(&places)
                    .map(move |pair| (column, pair))
            }) {
                let at = if table.column_by_id(column.id).is_some() {
                    column.id
                } else {
                    table.origin().surround.columns.end
                };
                // Its result may be a new one.
                if column.cells.get(*row).tag.is_formula() {
                    continue;
                }
                let theirs = range.get_value((*place, at)).unwrap_or(&Data::Empty);
                let is_spread_label = *theirs == Data::Empty
                    && at == column.id
                    && column.cells.get(*row).text != "edited";
                assert!(
                    agrees(column.cells.get(*row), theirs) || is_spread_label,
                    "{file:?} {kind} {place},{at}: {theirs:?}"
                );
            }
            let concerned = [
                "worksheets/",
                "workbook.xml",
                "sharedStrings",
                "calcChain",
                "Content_Types",
                "chart",
                "pivot",
                "tables/",
                "drawing",
                "comments",
                "styles",
            ];
            let after = unzip(&written);
            assert!(
                unzip(&bytes).iter().all(|part| after.contains(part)
                    || concerned
                        .iter()
                        .any(|word| part.0.to_lowercase().contains(&word.to_lowercase()))),
                "{file:?}"
            );
        }
    }
    assert!(tried > 0);
    assert!(
        saved[0] * 100 >= tried * 98 && saved[1..].iter().all(|count| count * 100 >= tried * 90),
        "{saved:?} of {tried}: {refusals:#?}"
    );
}

/// Each line of `expected.jsonl` names a public file, and a row that it holds.
#[test]
fn web_pages_and_old_xml_give_their_cells() {
    let folder = path("../shared/public/kinds");
    let listed = std::fs::read_to_string(folder.join("expected.jsonl")).unwrap_or_default();
    let listed = listed
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let public = listed.filter(|own| own["file"].as_str().unwrap().starts_with("html-xml-xls/"));
    let public = public.map(|own| {
        (
            folder.join(own["file"].as_str().unwrap()),
            own["expect"].clone(),
        )
    });
    let own = (
        path("tests/cases/worked/html_named_xls.xls"),
        json!({"cells": ["Amount"], "row": []}),
    );
    for (file, expected) in public.chain([own]) {
        let mut source = std::fs::File::open(&file).unwrap();
        let options = serde_json::from_value(
            json!({"header": 0, "range": "A1:Z200", "include_hidden": true}),
        );
        let book = formats::read(
            &mut source,
            "t.xls",
            &options.unwrap(),
            formats::Scope::VisibleSheets,
            &|_| {},
        );
        let cells =
            Vec::from_iter(book.unwrap().found.iter().map(|found| flat(&found.table))).concat();
        for cell in ["cells", "row"]
            .iter()
            .flat_map(|key| expected[key].as_array().unwrap())
        {
            assert!(
                cells.contains(cell.as_str().unwrap()),
                "{file:?} lacks {cell}"
            );
        }
    }
}
