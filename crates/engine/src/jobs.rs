//! Work on files that a host may run in a worker of its own.

use formats::{Book, Format, Progress, Remedy, Saved, Scope, Stream, Written};
use origin::HasOrigin;
use origin::ReadOptions;
use serde::{Deserialize, Serialize};
use std::io::{Read, Seek};
use table::Table;

/// Why a job failed, in a form that can come from another worker.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{text}")]
pub struct JobError {
    pub text: String,
    pub remedy: Option<Remedy>,
}

impl From<String> for JobError {
    fn from(text: String) -> JobError {
        JobError { text, remedy: None }
    }
}

impl From<std::io::Error> for JobError {
    fn from(error: std::io::Error) -> JobError {
        error.to_string().into()
    }
}

impl From<formats::SaveError> for JobError {
    fn from(error: formats::SaveError) -> JobError {
        JobError {
            text: error.to_string(),
            remedy: error.remedy(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadJob {
    pub name: String,
    pub options: ReadOptions,
    pub scope: Scope,
}

impl ReadJob {
    pub async fn run(
        &self,
        mut source: impl Read + Seek,
        stream: Option<&mut dyn Stream>,
        progress: Progress<'_>,
    ) -> Result<Book, JobError> {
        let reading = formats::read_streaming(
            &mut source,
            stream.map(|stream| stream as _),
            &self.name,
            &self.options,
            self.scope,
            progress,
        );
        reading.await.map_err(|error| JobError {
            text: error.to_string(),
            remedy: error.remedy(),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum WriteJob {
    Values {
        names: Vec<String>,
        format: Format,
        with_surround: bool,
    },
    /// Each table is followed by its import, where there is one. One more may hold new results.
    Workbook(Vec<SheetJob>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SheetJob {
    pub name: String,
    pub with_import: bool,
    pub as_new_sheet: bool,
}

impl WriteJob {
    /// The job for some tables, each with its name, and the tables that must travel beside it.
    pub fn values(
        tables: Vec<(String, Table)>,
        format: Format,
        with_surround: bool,
    ) -> (WriteJob, Vec<Table>) {
        let sheets = tables
            .into_iter()
            .map(|(name, table)| (table.origin().sheet_name(&name), without_workbook(table)));
        let (names, tables) = sheets.unzip();
        (
            WriteJob::Values {
                names,
                format,
                with_surround,
            },
            tables,
        )
    }

    pub fn workbook(sheets: Vec<Saved>, results: Option<Table>) -> (WriteJob, Vec<Table>) {
        let mut jobs = Vec::new();
        let mut tables = Vec::new();
        for Saved {
            name,
            table,
            import,
            as_new_sheet,
        } in sheets
        {
            jobs.push(SheetJob {
                name,
                with_import: import.is_some(),
                as_new_sheet,
            });
            tables.push(without_workbook(table));
            tables.extend(import.map(without_workbook));
        }
        tables.extend(results);
        (WriteJob::Workbook(jobs), tables)
    }

    pub fn run(
        &self,
        tables: Vec<Table>,
        original: Option<impl Read + Seek>,
        progress: Progress,
    ) -> Result<Written, JobError> {
        match (self, original) {
            (
                WriteJob::Values {
                    names,
                    format,
                    with_surround,
                },
                _,
            ) => formats::write(
                &names.iter().cloned().zip(tables).collect::<Vec<_>>(),
                *format,
                *with_surround,
                progress,
            )
            .map_err(|error| JobError {
                text: error.to_string(),
                remedy: error.remedy(),
            }),
            (WriteJob::Workbook(sheets), Some(original)) => {
                let mut tables = tables.into_iter();
                let saved = sheets.iter().map_while(
                    |SheetJob {
                         name,
                         with_import,
                         as_new_sheet,
                     }| {
                        Some(Saved {
                            name: name.clone(),
                            table: tables.next()?,
                            import: with_import.then(|| tables.next()).flatten(),
                            as_new_sheet: *as_new_sheet,
                        })
                    },
                );
                let saved = saved.collect();
                let results = tables.next().unwrap_or_default();
                let fresh = results.place().map(|place| &*place.workbook);
                let mut original = std::io::BufReader::with_capacity(1 << 16, original);
                Ok(formats::save_into(&mut original, saved, fresh, progress)?)
            }
            (WriteJob::Workbook(_), None) => Err("The original workbook is needed. Attach it \
                                                  again."
                .to_owned()
                .into()),
        }
    }
}

fn without_workbook(mut table: Table) -> Table {
    table.leave_workbook();
    table
}

/// The Google Sheet that a table is a copy of.
pub fn linked_sheet(table: &Table) -> Option<connectors::sheets::SheetAddress> {
    match connectors::Address::parse(
        table
            .origin()
            .link
            .as_ref()
            .filter(|_| !table.origin().derived)?,
    ) {
        Ok(connectors::Address::Sheet(link)) => Some(link),
        _ => None,
    }
}
