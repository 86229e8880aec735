//! The commands that write nothing.

use crate::arguments::{Diff, Reading};
use crate::error::warning_in_words;
use crate::reading::{Need, read_one};
use crate::{CommandError, Native, Terminal};
use engine::Host;
use engine::review::{Reviewed, Tab, change_report};
use formats::Found;
use ledger::portable::{self, Portable};
use origin::HasOrigin;
use protocol::{Figure, FigureKind};
use serde_json::json;
use std::path::{Path, PathBuf};
use table::text::{counted, quoted};
use table::{Formatter, RowId, Table};

const SHOWN_ROWS: usize = 20;

pub fn table_name(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn check_readings(reading: &Reading, found: &[Found]) -> Result<(), CommandError> {
    let unused = reading
        .options()
        .readings
        .into_keys()
        .find(|name| found.iter().all(|found| found.table.find(name).is_none()));
    unused.map_or(Ok(()), |name| Err(CommandError::UnusedReading(name)))
}

async fn read(
    host: &Native,
    paths: &[&Path],
    reading: &Reading,
) -> Result<Vec<Found>, CommandError> {
    let mut found = Vec::new();
    for path in paths {
        let purpose = (&Need::Any, formats::Scope::FirstSheet);
        found.push(read_one(host, path, reading.options(), reading, purpose).await?);
    }
    check_readings(reading, &found).map(|()| found)
}

/// Rows as JSON lists, one on each line.
fn write_rows(table: &Table, terminal: &mut Terminal) -> std::io::Result<()> {
    let mut line = Vec::new();
    terminal.output.write_all(b"[")?;
    for (position, row) in table.rows.iter().enumerate() {
        line.clear();
        line.extend(if position == 0 { &b"\n["[..] } else { b",\n[" });
        for (index, column) in table.columns.iter().enumerate() {
            if index > 0 {
                line.push(b',');
            }
            serde_json::to_writer(
                &mut line,
                &Some(column.cells.get(*row).text).filter(|text| !text.is_empty()),
            )?;
        }
        line.push(b']');
        terminal.output.write_all(&line)?;
    }
    terminal.output.write_all(b"]")
}

pub async fn show(
    host: &Native,
    path: &Path,
    reading: &Reading,
    as_json: bool,
    terminal: &mut Terminal<'_>,
) -> Result<(), CommandError> {
    let found = read(host, &[path], reading).await?.remove(0);
    let warnings: Vec<String> = remarks_on(&found).collect();
    let table = found.table;
    if as_json {
        let headers: Vec<_> = table
            .columns
            .iter()
            .map(|column| {
                if table.origin().surround.headerless {
                    &column.name
                } else {
                    &column.header
                }
            })
            .collect();
        let types: Vec<_> = table
            .columns
            .iter()
            .map(|column| column.reading.type_name())
            .collect();
        write!(
            terminal.output,
            "{{\"sheet\":{},\"columns\":{},\"types\":{},\"rows\":",
            json!(table.origin().sheet),
            json!(headers),
            json!(types)
        )?;
        write_rows(&table, terminal)?;
        if !table.roles.rows.is_empty() {
            let roles: Vec<String> = table
                .rows
                .iter()
                .map(|row| role_in_words(&table, *row))
                .collect();
            write!(terminal.output, ",\n\"roles\":{}", json!(roles))?;
        }
        return Ok(writeln!(
            terminal.output,
            ",\n\"warnings\":{}}}",
            json!(warnings)
        )?);
    }
    let text_of = |column: &table::Column| -> Vec<String> {
        let formatter = Formatter::new(column);
        let cells = table
            .rows
            .iter()
            .take(SHOWN_ROWS)
            .map(|row| formatter.show(column.cells.get(*row)));
        [
            column.name.clone(),
            format!("({})", column.reading.type_name()),
        ]
        .into_iter()
        .chain(cells)
        .map(|text| text.chars().take(32).collect())
        .collect()
    };
    let mut columns: Vec<Vec<String>> = table.columns.iter().map(text_of).collect();
    if !table.roles.rows.is_empty() {
        let roles = table
            .rows
            .iter()
            .take(SHOWN_ROWS)
            .map(|row| role_in_words(&table, *row));
        columns.insert(
            0,
            [String::new(), "(role)".to_owned()]
                .into_iter()
                .chain(roles)
                .collect(),
        );
    }
    for line in 0..table.rows.len().min(SHOWN_ROWS) + 2 {
        let padded = |column: &Vec<String>| {
            format!(
                "{:1$}",
                column[line],
                column
                    .iter()
                    .map(|text| text.chars().count())
                    .max()
                    .unwrap_or(0)
            )
        };
        terminal.say(
            columns
                .iter()
                .map(padded)
                .collect::<Vec<_>>()
                .join("  ")
                .trim_end(),
        )?;
    }
    terminal.say(&format!(
        "{}, {}",
        counted(table.rows.len(), "row"),
        counted(table.columns.len(), "column")
    ))?;
    Ok(warnings
        .iter()
        .try_for_each(|warning| terminal.warn(warning))?)
}

/// With a question mark if it may be data.
fn role_in_words(table: &Table, row: RowId) -> String {
    match table.roles.get(row) {
        Some(own) if own.in_doubt => format!("{}?", own.role.name()),
        _ => table.roles.of(row).name().to_owned(),
    }
}

/// What ties out, and then what to beware of.
fn remarks_on(found: &Found) -> impl Iterator<Item = String> {
    let proofs = found.proofs.iter().cloned();
    proofs.chain(found.warnings.iter().map(warning_in_words))
}

/// Each file's warnings, after its name.
pub fn warnings_of(found: &[Found]) -> Vec<String> {
    let mut lines = Vec::new();
    for own in found {
        let file = &own.table.origin().file;
        lines.extend(remarks_on(own).map(|remark| format!("{file}: {remark}")));
    }
    lines
}

pub fn print_review(reviewed: &Reviewed, terminal: &mut Terminal) -> std::io::Result<()> {
    terminal.say(&reviewed.info.sentence)?;
    for figure in &reviewed.info.figures {
        let Figure {
            label, old, new, ..
        } = figure;
        let mark = if figure.kind < FigureKind::Total {
            "!"
        } else {
            "="
        };
        let place = Some(&figure.place).filter(|place| !place.is_empty());
        let place = place.map(|place| format!(" ({place})")).unwrap_or_default();
        terminal.say(&format!("{mark} {label}: {old} → {new}{place}"))?;
    }
    if reviewed.info.more_figures > 0 {
        terminal.say(&format!(
            "= and {}",
            counted(reviewed.info.more_figures, "more result")
        ))?;
    }
    for alert in &reviewed.info.alerts {
        terminal.say(&format!(
            "{} {}",
            if alert.warning { "!" } else { "-" },
            alert.text
        ))?;
    }
    for group in &reviewed.info.groups {
        let example = group
            .examples
            .first()
            .map(|(old, new)| match (&**old, &**new) {
                (old, "") => format!(", such as {}", quoted(old)),
                ("", new) => format!(", such as {}", quoted(new)),
                (old, new) => format!(", such as {} to {}", quoted(old), quoted(new)),
            });
        terminal.say(&format!(
            "{} {}{}",
            if group.risky { "!" } else { "-" },
            group.words,
            example.unwrap_or_default()
        ))?;
    }
    Ok(())
}

pub async fn diff(
    host: &Native,
    diff: &Diff,
    reading: &Reading,
    terminal: &mut Terminal<'_>,
) -> Result<(), CommandError> {
    let found = read(host, &[&diff.old, &diff.new], reading).await?;
    let compared = engine::compare::compare(
        &found[0].table,
        &found[1].table,
        &diff.keys,
        &diff.tolerance,
    )?;
    let keys = compared.key_names();
    let formulas = compared.formulas.clone();
    let tab = Tab::compared(table::TableId::default(), &table_name(&diff.new), compared);
    let warnings = warnings_of(&found);
    if !diff.json {
        let mut reviewed = Reviewed::new("");
        reviewed.add_table(tab);
        reviewed.add_formula_changes(&formulas);
        print_review(&reviewed.finish(), terminal)?;
        return Ok(warnings
            .iter()
            .try_for_each(|warning| terminal.warn(warning))?);
    }
    let change = &tab.change;
    let only = |own: &Table, other: &Table| {
        own.columns
            .iter()
            .filter(|column| other.column_by_id(column.id).is_none())
            .map(|column| column.name.clone())
            .collect::<Vec<_>>()
    };
    let counts = json!({
        "cells_changed": change.cells_changed(),
        "formulas_changed": formulas.len(),
        "formulas": formulas,
        "rows_added": change.rows_added,
        "rows_removed": change.rows_removed,
        "columns_added": only(&change.after, &change.before),
        "columns_removed": only(&change.before, &change.after),
        "rows_reordered": change.rows_reordered, "key": keys, "warnings": warnings,
    });
    let mut report = change_report(&[tab], false).map_err(engine::EngineError::from)?;
    report.columns.retain(|column| column.name != "Table");
    report.columns.sort_by_key(|column| column.name == "Record");
    write!(
        terminal.output,
        "{},\"changes\":",
        counts.to_string().strip_suffix('}').unwrap_or_default()
    )?;
    write_rows(&report, terminal)?;
    Ok(writeln!(terminal.output, "}}")?)
}

pub async fn prompt(
    host: &Native,
    task: &str,
    paths: &[PathBuf],
    reading: &Reading,
    terminal: &mut Terminal<'_>,
) -> Result<(), CommandError> {
    let mut material = planner::Material {
        today: host.today(),
        ..Default::default()
    };
    for (path, found) in paths.iter().zip(
        read(
            host,
            &paths.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
            reading,
        )
        .await?,
    ) {
        if found
            .table
            .columns
            .iter()
            .any(|column| column.name_source == table::NameSource::FirstRow)
        {
            return Err(CommandError::DoubtfulHeader(path.display().to_string()));
        }
        let name = table::text::unused_name(&table_name(path), |name| {
            material.tables.iter().any(|table| table.name == name)
        });
        // A recipe cannot hold placeholders, and the row is known to be the header.
        let names = found.table.columns.iter().map(|column| column.name.clone());
        material.released_names.extend(names);
        material.tables.push(planner::GrantedTable {
            id: table::TableId(material.tables.len() as u64),
            name,
            is_imported: true,
            profile: planner::Profile::of(&found.table).into(),
        });
    }
    Ok(terminal
        .output
        .write_all(planner::standalone_prompt(material, task)?.as_bytes())?)
}

pub async fn verify(path: &Path, terminal: &mut Terminal<'_>) -> Result<(), CommandError> {
    let file =
        std::io::BufReader::new(std::fs::File::open(path).map_err(CommandError::in_file(path))?);
    Ok(terminal.say(&match portable::open(file, async |_| {})
        .await
        .map_err(CommandError::in_file(path))?
    {
        Portable::Countersign(contents) => {
            format!(
                "Intact: {}, {} and a ledger of {}.",
                counted(contents.files, "file"),
                counted(contents.commits, "change"),
                counted(contents.entries, "line")
            )
        }
        Portable::WasmHatch(hatched) => {
            format!(
                "Intact: a WasmHatch workspace of {}.",
                counted(hatched.files.len(), "file")
            )
        }
    })?)
}
