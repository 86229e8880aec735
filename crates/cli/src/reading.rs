//! Picks the one table that a command works on, out of whatever a file holds.

use crate::arguments::Reading;
use crate::error::job_in_words;
use crate::{CommandError, File, Native};
use engine::Host;
use engine::jobs::ReadJob;
use formats::archive::{Archive, is_table_file};
use formats::{Found, Neighbour, ReadError, Scope};
use origin::{HasOrigin, ReadOptions};
use std::path::Path;
use std::sync::Arc;
use table::text::{counted, file_name, listed, match_key, quoted};

/// What the table is wanted for.
pub enum Need {
    /// To be looked at, so the main one will do and the others are mentioned.
    Any,
    /// For steps that name these columns. A guess between two tables could change a figure.
    Columns(Vec<String>),
}

/// The file itself, or one out of it if it is a ZIP, with the names of the others.
fn opened(
    path: &Path,
    member: Option<&String>,
    need: &Need,
) -> Result<(String, File, Vec<String>), CommandError> {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    if !name.to_lowercase().ends_with(".zip") {
        return Ok((name, File::Path(path.to_path_buf()), Vec::new()));
    }
    let zip = std::fs::File::open(path).map_err(CommandError::in_file(path))?;
    let mut archive =
        Archive::open(std::io::BufReader::new(zip)).map_err(CommandError::in_file(path))?;
    let mut tables: Vec<String> = archive
        .names()
        .iter()
        .filter(|name| is_table_file(name))
        .cloned()
        .collect();
    let place = match (member, need) {
        _ if tables.is_empty() => {
            return Err(CommandError::in_file(path)(ReadError::WrongKind(
                "a ZIP of other files",
            )));
        }
        (Some(wanted), _) => tables
            .iter()
            .position(|own| [own, file_name(own)].contains(&&**wanted)),
        (None, Need::Columns(_)) if tables.len() > 1 => None,
        (None, _) => Some(0),
    };
    let chosen =
        place
            .map(|place| tables.remove(place))
            .ok_or_else(|| CommandError::SeveralFiles {
                path: path.display().to_string(),
                files: listed(tables.iter().map(|name| quoted(name))),
            })?;
    let mut bytes = Vec::new();
    archive
        .copy_file(&chosen, &mut bytes)
        .map_err(CommandError::in_file(path))?;
    tables.retain(|_| member.is_none());
    Ok((
        file_name(&chosen).to_owned(),
        File::Bytes(Arc::new(bytes)),
        tables,
    ))
}

pub async fn read_one(
    host: &Native,
    path: &Path,
    options: ReadOptions,
    reading: &Reading,
    (need, scope): (&Need, Scope),
) -> Result<Found, CommandError> {
    let (name, file, other_files) = opened(path, reading.member.as_ref(), need)?;
    let read = async |options| read_sheet(host, path, (&name, &file), options, scope).await;
    let mut found = read(options.clone()).await?;
    let others = std::mem::take(&mut found.neighbours);
    let main = Neighbour::of(&found.table);
    let wanted = match need {
        Need::Columns(names) if !others.is_empty() => part_for(names, &main, &others),
        _ => Some(main.part),
    };
    let mut all = [&others[..], std::slice::from_ref(&main)].concat();
    all.sort_by_key(|table| table.part);
    let part = wanted.ok_or_else(|| CommandError::SeveralTables {
        path: path.display().to_string(),
        tables: in_words(&all),
    })?;
    if part != main.part {
        found = read(ReadOptions {
            part: Some(part),
            ..options
        })
        .await?;
    }
    if !others.is_empty() {
        let text = format!(
            "It holds several tables: {}. This is number {part}. Choose another with --part.",
            in_words(&all)
        );
        found.warnings.push(text.into());
    }
    if !other_files.is_empty() {
        let others = listed(other_files.iter().map(|name| quoted(name)));
        found
            .warnings
            .push(format!("The ZIP also has {others}. Choose one with --member.").into());
    }
    Ok(found)
}

fn in_words(tables: &[Neighbour]) -> String {
    let describe = |table: &Neighbour| {
        format!(
            "{} ({} of {})",
            table.part,
            counted(table.rows, "row"),
            quoted(&table.names.join(", "))
        )
    };
    listed(tables.iter().map(describe))
}

/// The table with the most of the columns. Where several have as many, the main one is meant only
/// if the others are small ones of another kind.
fn part_for(names: &[String], main: &Neighbour, others: &[Neighbour]) -> Option<u32> {
    let held = |table: &Neighbour| {
        let is_held = |name: &&String| {
            table
                .names
                .iter()
                .any(|own| match_key(own) == match_key(name))
        };
        names.iter().filter(is_held).count()
    };
    let all = || others.iter().chain([main]);
    let most = all().map(held).max()?;
    let size = |table: &Neighbour| table.rows * table.names.len();
    let gives_way = |other: &&Neighbour| {
        other.part == main.part || (other.names != main.names && size(other) * 2 <= size(main))
    };
    match all()
        .filter(|table| held(table) == most)
        .collect::<Vec<_>>()[..]
    {
        [only] => Some(only.part),
        _ if names.is_empty() => Some(main.part),
        ref rivals => (held(main) == most && rivals.iter().all(gives_way)).then_some(main.part),
    }
}

async fn read_sheet(
    host: &Native,
    path: &Path,
    (name, file): (&str, &File),
    options: ReadOptions,
    scope: Scope,
) -> Result<Found, CommandError> {
    let shown = path.display().to_string();
    let is_sheet_named = options.sheet.is_some();
    let job = ReadJob {
        name: name.to_owned(),
        options,
        scope,
    };
    let book = host
        .read(file, job)
        .await
        .map_err(job_in_words)
        .map_err(CommandError::in_file(path))?;
    let mut found = book
        .found
        .into_iter()
        .next()
        .ok_or_else(|| CommandError::OnlyHidden(shown.clone()))?;
    if let Some(what) = found.undecided_hidden.take() {
        return Err(CommandError::Hidden { path: shown, what });
    }
    let others = book.sheets.iter().filter(|sheet| {
        !is_sheet_named && Some(&sheet.name) != found.table.origin().sheet.as_ref()
    });
    let others = listed(
        others.map(|sheet| quoted(&sheet.name) + if sheet.hidden { " (hidden)" } else { "" }),
    );
    if !others.is_empty() {
        found
            .warnings
            .push(format!("The workbook also has {others}. Choose one with --sheet.").into());
    }
    Ok(found)
}
