use crate::support::*;
use proptest::prelude::*;
use serde_json::json;
use std::io::{Read, Seek, SeekFrom};

fn workbook() -> Vec<u8> {
    case("float_noise.xlsx")
}

fn with_part(name: &str) -> Vec<u8> {
    zip_of(&[unzip(&workbook()), vec![(name.into(), b"x".to_vec())]].concat())
}

/// Sets every entry's declared size, in the directory.
fn declaring(mut bytes: Vec<u8>, size: u32) -> Vec<u8> {
    for at in (0..bytes.len() - 28)
        .filter(|at| bytes[*at..].starts_with(b"PK\x01\x02"))
        .collect::<Vec<_>>()
    {
        bytes[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
    }
    bytes
}

#[test]
fn each_refusal_names_its_cause() {
    let sheet = |change: fn(String) -> String| altered(&workbook(), "sheet1.xml", change);
    let twice = String::from_utf8_lossy(b"xl/styles.xmX").into_owned();
    let mut duplicate = with_part(&twice);
    for at in 0..duplicate.len() - 13 {
        if duplicate[at..].starts_with(twice.as_bytes()) {
            duplicate[at + 12] = b'l'
        }
    }
    let mut encrypted = workbook();
    let at = (0..encrypted.len())
        .find(|at| encrypted[*at..].starts_with(b"PK\x01\x02"))
        .unwrap();
    encrypted[at + 8] |= 1;
    let many_sheets = altered(&workbook(), "workbook.xml", |xml| {
        xml.replace(
            "<sheets>",
            &format!(
                "<sheets>{}",
                "<sheet name=\"a\" r:id=\"rId1\"/>".repeat(1000)
            ),
        )
    });
    for (bytes, cause) in [
        (with_part("xl/vbaProject.bin"), "contains macros"),
        (with_part("xl/macrosheets/sheet1.xml"), "contains macros"),
        (encrypted, "password"),
        (with_part("../evil"), "points outside the archive"),
        (with_part("XL/Workbook.xml"), "two of its parts are named"),
        (duplicate, "the same name"),
        (workbook()[..900].to_vec(), "damaged"),
        (
            declaring(workbook(), 900_000_000),
            "The limit is 2,000,000,000 bytes in an unpacked file, and this reaches",
        ),
        (declaring(workbook(), 50), "damaged"),
        (
            zip_of(
                &(0..10_001)
                    .map(|n| (n.to_string(), Vec::new()))
                    .collect::<Vec<_>>(),
            ),
            "10,000 parts in an archive, and this reaches 10,001",
        ),
        (
            many_sheets,
            "1,000 sheets in a workbook, and this reaches 1,001",
        ),
        (
            sheet(|xml| xml.replacen("<worksheet", "<!DOCTYPE x [<!ENTITY a 'b'>]><worksheet", 1)),
            "DOCTYPE",
        ),
        (
            sheet(|xml| xml.replace("<sheetData>", &format!("{}<sheetData>", "<a>".repeat(300)))),
            "nested too deeply",
        ),
        (sheet(|xml| xml[..xml.len() - 30].to_owned()), "damaged"),
        (
            zip_of(&[("notes.txt".into(), Vec::new())]),
            "a ZIP archive, not a table",
        ),
        (b"%PDF-1.7".to_vec(), "a PDF"),
        (b"<html><table>".to_vec(), "a web page"),
        (b"\0\0\0\x01binary".to_vec(), "zero bytes"),
        (b" \n,,\n".to_vec(), "no values"),
        (b"[{\"a\":1},7]".to_vec(), "item 2 is not a record"),
        (
            format!("a,b\n1,{}\n", "x".repeat(1_000_001)).into_bytes(),
            "1,000,000 bytes in a cell, and this reaches 1,000,001",
        ),
        ("a,".repeat(20_000).into_bytes(), "16,384 columns"),
    ] {
        has(
            try_read("file", &bytes, json!({}))
                .map(|found| flat(&found.table))
                .unwrap_err(),
            cause,
        );
    }
}

#[test]
fn an_oversized_file_is_refused_without_being_read() {
    struct Huge;
    impl Read for Huge {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("it was read")
        }
    }
    impl Seek for Huge {
        fn seek(&mut self, _: SeekFrom) -> std::io::Result<u64> {
            Ok(500_000_001)
        }
    }
    has(
        formats::read(
            &mut Huge,
            "t.csv",
            &Default::default(),
            formats::Scope::FirstSheet,
            &|_| {},
        )
        .unwrap_err()
        .to_string(),
        "500,000,000 bytes in a file, and this reaches 500,000,001",
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    /// Inside the archive, since a change to its bytes only fails a checksum.
    #[test]
    fn no_mutation_of_a_valid_file_panics(
        which in 0..4usize,
        target: prop::sample::Index,
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0199AZ\"<>/:$-,;\n\0\xff"[..])), 1..4),
    ) {
        let name = [
            "styled_receivables.xlsx",
            "roundtrip_keeps_chart.xlsx",
            "invoices.csv",
            "dates_1904.xlsx",
        ][which];
        let mutate = |bytes: &mut Vec<u8>| {
            changes
                .iter()
                .for_each(|(at, byte)| *at.get_mut(bytes) = *byte)
        };
        let mut bytes = case(name);
        if which < 2 {
            let mut parts = unzip(&bytes);
            let sheet = parts
                .iter()
                .position(|part| part.0.ends_with("sheet1.xml"))
                .filter(|_| changes.len() > 1);
            let index = sheet.unwrap_or(target.index(parts.len()));
            mutate(&mut parts[index].1);
            bytes = zip_of(&parts);
        } else {
            mutate(&mut bytes);
        }
        match try_read(name, &bytes, json!({"include_hidden": true})) {
            Ok(found) => {
                let mut table = found.table.clone();
                table.keep_rows(|row| row % 3 != 2);
                let outcomes = [
                    save_table(&bytes, &table, Some(&found.table)).map_err(|error| error.to_string()),
                    formats::write(&[("t".into(), table)], formats::Format::Xlsx, true, &|_| {})
                        .map_err(|error| error.to_string()),
                ];
                prop_assert!(outcomes.iter().all(|outcome| outcome.as_ref().map_or_else(
                    |error| error.ends_with('.'),
                    |written| !written.bytes.is_empty()
                )));
            }
            Err(error) => prop_assert!(error.ends_with('.'), "{}", error),
        }
    }
}
