pub mod chat;
mod disk;
pub mod examples;
mod grid;
pub mod marked;
pub mod orders;
pub mod reports;
mod sheet;
pub mod tab;
pub mod workbooks;

use formats::{Format, Found, Scope};
use futures::executor::block_on;
use origin::ReadOptions;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::io::{Cursor, Read, Write};
use std::path::PathBuf;
use steps::{Fixed, Plan, StepContext};
use table::Table;

pub const TODAY: &str = "2026-03-15";

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn path(relative: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn case(name: &str) -> Vec<u8> {
    std::fs::read(path("tests/cases").join(name)).unwrap()
}

pub fn try_read(name: &str, bytes: &[u8], options: Value) -> Result<Found, String> {
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    let book = formats::read(
        &mut Cursor::new(bytes),
        name,
        &options,
        Scope::FirstSheet,
        &|_| {},
    )
    .map_err(|error| error.to_string())?;
    book.found
        .into_iter()
        .next()
        .ok_or("only hidden sheets".into())
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Found {
    try_read(name, bytes.as_ref(), json!({})).unwrap()
}

/// Saves a table into the workbook that it came from.
pub fn save_table(
    original: &[u8],
    table: &Table,
    import: Option<&Table>,
) -> Result<formats::Written, engine::jobs::JobError> {
    let saved = formats::Saved {
        name: "Result".into(),
        table: table.clone(),
        import: import.cloned(),
        as_new_sheet: false,
    };
    let host = countersign::Native::new(TODAY.into());
    let original = countersign::File::Bytes(original.to_vec().into());
    let (file, notes) = block_on(engine::saving::save_workbook(&host, &original, vec![saved]))?;
    let countersign::File::Bytes(bytes) = file else {
        panic!("a written file is in memory");
    };
    Ok(formats::Written {
        bytes: bytes.to_vec(),
        notes,
    })
}

pub fn csv(text: &str) -> Table {
    try_read("t.csv", text.as_bytes(), json!({"header": 1}))
        .unwrap()
        .table
}

/// The header and rows, with `|` between cells and `/` between rows.
pub fn flat(table: &Table) -> String {
    let header = table
        .columns
        .iter()
        .map(|column| column.header.as_str())
        .collect();
    [header]
        .into_iter()
        .chain(table.to_text())
        .map(|row: Vec<&str>| row.join("|"))
        .collect::<Vec<_>>()
        .join(" / ")
}

pub const CSV: Format = Format::Csv {
    utf8: false,
    separator: None,
};

pub fn write(table: &Table, format: Format) -> formats::Written {
    formats::write(&[("t".into(), table.clone())], format, true, &|_| {}).unwrap()
}

/// Runs steps. Returns the table that they end on, and their notes.
pub fn try_run(
    table: &Table,
    others: &[(&str, &Table)],
    steps: Value,
) -> Result<(Table, Vec<String>), String> {
    let plan = Plan::from_json(json!({"version": 1, "steps": steps}))
        .map_err(|error| error.to_string())?;
    let others = others
        .iter()
        .map(|(name, table)| (name.to_string(), (*table).clone()))
        .collect();
    let mut context = StepContext::new(
        "t".into(),
        table.clone(),
        others,
        Fixed {
            today: TODAY.into(),
            seed: 1,
        },
    );
    let mut notes = Vec::new();
    block_on(context.check(&plan.steps)).map_err(|error| error.to_string())?;
    for step in &plan.steps {
        let report = block_on(context.run(step, &countersign::Native::new(TODAY.into())))
            .map_err(|error| error.to_string())?;
        notes.extend(report.notes.into_iter().map(|note| note.text));
    }
    Ok((context.table, notes))
}

pub fn run(table: &Table, steps: Value) -> Table {
    try_run(table, &[], steps).unwrap().0
}

/// Runs the command. Returns its status, output and errors.
pub fn command(arguments: &[&str], typed: &str) -> (u8, String, String) {
    let mut output = Vec::new();
    let mut errors = Vec::new();
    let mut terminal = countersign::Terminal {
        input: &mut typed.as_bytes(),
        output: &mut output,
        errors: &mut errors,
    };
    let status = countersign::run(
        ["countersign"].iter().chain(arguments).map(Into::into),
        TODAY.into(),
        &mut terminal,
    );
    (
        status,
        String::from_utf8(output).unwrap(),
        String::from_utf8(errors).unwrap(),
    )
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().to_owned()
    }

    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn count(&self) -> usize {
        std::fs::read_dir(self.0.path()).unwrap().count()
    }
}

pub type Parts = Vec<(String, Vec<u8>)>;

pub fn unzip(bytes: &[u8]) -> Parts {
    let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let part = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    (0..zip::ZipArchive::new(Cursor::new(bytes)).unwrap().len())
        .map(part)
        .collect()
}

pub fn zip_of(parts: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(
            name,
            zip::write::SimpleFileOptions::DEFAULT
                .compression_method(zip::CompressionMethod::Deflated),
        )
        .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn part(bytes: &[u8], name: &str) -> String {
    String::from_utf8(
        unzip(bytes)
            .into_iter()
            .find(|part| part.0 == name)
            .unwrap_or_else(|| panic!("no part {name}"))
            .1,
    )
    .unwrap()
}

/// The archive with one part's text changed.
pub fn altered(bytes: &[u8], name: &str, change: impl Fn(String) -> String) -> Vec<u8> {
    let mut parts = unzip(bytes);
    let part = parts.iter_mut().find(|part| part.0.contains(name)).unwrap();
    let changed = change(String::from_utf8(part.1.clone()).unwrap()).into_bytes();
    assert_ne!(part.1, changed);
    part.1 = changed;
    zip_of(&parts)
}

#[track_caller]
pub fn has(text: impl std::fmt::Debug, wanted: &str) {
    assert!(
        format!("{text:?}").contains(&format!("{wanted:?}")[1..format!("{wanted:?}").len() - 1]),
        "{text:?} lacks {wanted:?}"
    );
}
