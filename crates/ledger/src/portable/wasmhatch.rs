//! WasmHatch's portable workspace, version 0.47.

use super::folder::Folder;
use super::{Listed, PortableError, faulty, is_workspace_path};
use origin::HasOrigin;
use origin::{Origin, column_letters};
use serde::Deserialize;
use serde_json::Value;
use std::io::{Read, Seek};
use table::text::unused_name;
use table::{Cell, CellsBuilder, Column, Kind, Table};

pub(super) const MANIFEST: &str = "wasmhatch-operator-workspace/manifest.json";
const FILES: &str = "wasmhatch-operator-workspace/files/";
const MAX_FILES: usize = 128;
const MAX_FILE_BYTES: u64 = 2 << 20;
const ENDINGS: [&str; 6] = [".json", ".csv", ".md", ".markdown", ".js", ".txt"];

pub struct Hatched {
    /// Every file, under the path that scripts know it by.
    pub files: Vec<(String, String)>,
    /// The active table first, then each import.
    pub tables: Vec<(String, Table)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    schema_version: u32,
    kind: String,
    active_artifact_path: Option<String>,
    files: Vec<File>,
    total_bytes: u64,
}

#[derive(Deserialize)]
struct File {
    path: String,
    bytes: u64,
    sha256: String,
}

pub(super) fn read<R: Read + Seek>(folder: &mut Folder<R>) -> Result<Hatched, PortableError> {
    let malformed = || faulty(MANIFEST, "is not laid out as WasmHatch's manifest");
    let manifest: Manifest = serde_json::from_str(&folder.read_whole(MANIFEST, MAX_FILE_BYTES)?)
        .map_err(|_| malformed())?;
    let total = manifest
        .files
        .iter()
        .fold(0u64, |sum, file| sum.saturating_add(file.bytes));
    if (
        manifest.schema_version,
        &*manifest.kind,
        manifest.total_bytes,
    ) != (1, "wasmhatch.operator-workspace", total)
        || manifest.files.len() > MAX_FILES
    {
        return Err(malformed());
    }
    let mut listed = Vec::new();
    for File {
        path,
        bytes,
        sha256,
    } in &manifest.files
    {
        if !is_workspace_path(path)
            || !ENDINGS.iter().any(|ending| path.ends_with(ending))
            || *bytes > MAX_FILE_BYTES
        {
            return Err(faulty(
                path,
                "has a path, type or size that WasmHatch does not write",
            ));
        }
        let sha256 = serde_json::from_value(sha256.trim_start_matches("sha256:").into())
            .map_err(|_| malformed())?;
        listed.push(Listed {
            path: format!("{FILES}{path}"),
            bytes: *bytes,
            sha256,
        });
    }
    folder.check_nothing_else(MANIFEST, &listed)?;
    let files = manifest
        .files
        .iter()
        .zip(&listed)
        .map(|(file, listed)| Ok((file.path.clone(), folder.read_listed(listed)?)));
    let files = files.collect::<Result<Vec<_>, PortableError>>()?;

    let is_active = |path: &String| Some(path) == manifest.active_artifact_path.as_ref();
    let mut wanted: Vec<_> = files
        .iter()
        .filter(|(path, _)| is_active(path) || path.starts_with("inputs/"))
        .collect();
    wanted.sort_by_key(|(path, _)| !is_active(path));
    let mut tables: Vec<(String, Table)> = Vec::new();
    for (_, text) in wanted {
        let Some(table) = serde_json::from_str(text)
            .ok()
            .and_then(|snapshot| table_of(&snapshot))
        else {
            continue;
        };
        let stem = table
            .origin()
            .file
            .rsplit_once('.')
            .map_or(&*table.origin().file, |(stem, _)| stem);
        let is_taken = |name: &str| tables.iter().any(|(taken, _)| taken == name);
        let name = if is_taken(stem) {
            unused_name(&format!("{stem} as imported"), is_taken)
        } else {
            stem.to_owned()
        };
        tables.push((name, table));
    }
    Ok(Hatched { files, tables })
}

fn table_of(snapshot: &Value) -> Option<Table> {
    let rows: Vec<&Vec<Value>> = snapshot["rows"]
        .as_array()
        .filter(|_| snapshot["schema"] == "wasmhatch.tabular-snapshot.v1")?
        .iter()
        .filter_map(Value::as_array)
        .collect();
    let width = rows.iter().map(|row| row.len()).max()?;
    table::limits::check_shape(rows.len(), width).ok()?;
    let text = |value: Option<&Value>| match value {
        None | Some(Value::Null) => (Kind::Written, String::new()),
        Some(Value::String(text)) => (Kind::Written, text.clone()),
        Some(Value::Bool(truth)) => (Kind::Bool, table::Value::Bool(*truth).to_string()),
        Some(Value::Number(number)) => (Kind::Number, number.to_string()),
        Some(other) => (Kind::Text, other.to_string()),
    };
    let mut table = Table::new([], rows.len() - 1);
    for index in 0..width {
        let mut cells = CellsBuilder::default();
        for (kind, text) in rows[1..].iter().map(|row| text(row.get(index))) {
            cells.push(Cell::of(kind, &text));
        }
        let header = text(rows[0].get(index)).1;
        let wanted = if header.trim().is_empty() {
            format!("Column {}", column_letters(index as u32))
        } else {
            header.trim().to_owned()
        };
        let mut column = Column {
            name: unused_name(&wanted, |name| table.find(name).is_some()),
            header,
            cells: cells.finish(),
            ..Column::default()
        };
        column.detect_reading(&table.rows);
        table.insert(index, column);
    }
    let provenance = |name: &str| {
        snapshot["provenance"][name]
            .as_str()
            .unwrap_or("table")
            .to_owned()
    };
    table.set_origin(Origin {
        file: provenance("sourceName"),
        sha256: provenance("sourceSha256"),
        derived: true,
        ..Origin::default()
    });
    Some(table)
}
