//! What a script is given and what it gives back. The `sandbox` crate runs it.

pub mod scan;

use serde::{Deserialize, Serialize};
use table::Table;

pub const MAX_SOURCE_BYTES: usize = 200_000;
/// A function of one row gets this long for each thousand rows. One over whole tables gets
/// `WHOLE_SECONDS`.
pub const BATCH_SECONDS: u64 = 5;
pub const WHOLE_SECONDS: u64 = 20;
pub const WHOLE_MEGABYTES: usize = 1024;

/// What a script sees in place of the clock and chance, so that a run can be repeated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fixed {
    /// An ISO date.
    pub today: String,
    pub seed: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub source: String,
    pub task: Task,
    pub fixed: Fixed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// `row => value`. The result is one column, in the order of the rows.
    Compute,
    /// `row => true or false`. The result is as for `Compute`.
    Test,
    /// `(rows, tables) => rows`, given the names of the tables after the first. The result's first
    /// column holds the id of the row that each came from, or is blank.
    Tables(Vec<String>),
    /// `({fs, args}) => json`. The result is the files that it wrote.
    Files(Mounts),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum ScriptError {
    #[error(
        "The code stopped{}: {message}{}",
        at(.row),
        .line.map(|line| format!(" (line {line})")).unwrap_or_default()
    )]
    Threw {
        row: Option<usize>,
        line: Option<u32>,
        message: String,
    },
    #[error("The code must be one function, such as {0}")]
    NotAFunction(String),
    #[error("The code returned {got}{}. {wanted}", at(.row))]
    Returned {
        row: Option<usize>,
        got: String,
        wanted: String,
    },
    #[error(
        "The code was stopped after {seconds} seconds{}. Look for a loop that never ends.",
        at(.row)
    )]
    Time { row: Option<usize>, seconds: u64 },
    #[error("The code used more than {megabytes} MB of memory{}. Make it keep less.", at(.row))]
    Memory {
        row: Option<usize>,
        megabytes: usize,
    },
    #[error("The code calls itself, or nests values, too deeply{}.", at(.row))]
    Stack { row: Option<usize> },
    #[error(
        "The code stopped answering, or ran out of room, and was ended. Look for a loop that \
         never ends or a value that is too large."
    )]
    Lost,
    #[error("{0}")]
    Limit(String),
}

impl ScriptError {
    /// The number of the row that it is about, if it is about one.
    pub fn row_mut(&mut self) -> Option<&mut usize> {
        use ScriptError::*;
        match self {
            Threw { row, .. }
            | Returned { row, .. }
            | Time { row, .. }
            | Memory { row, .. }
            | Stack { row } => row.as_mut(),
            NotAFunction(_) | Lost | Limit(_) => None,
        }
    }
}

fn at(row: &Option<usize>) -> String {
    row.map(|row| format!(" at row {}", table::text::grouped(row)))
        .unwrap_or_default()
}

impl From<table::limits::TooLarge> for ScriptError {
    fn from(error: table::limits::TooLarge) -> Self {
        ScriptError::Limit(error.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mounts {
    pub inputs: Vec<Input>,
    pub outputs: Vec<Declared>,
    pub seconds: u64,
    pub megabytes: usize,
    pub max_output_bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: String,
    pub media_type: String,
    pub text: String,
    /// For `readRows`: the index of the input among the job's tables.
    pub table: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared {
    pub path: String,
    pub media_type: String,
    pub max_bytes: u64,
    pub required: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Output {
    /// Travels between workers as a parcel, beside the rest.
    #[serde(skip)]
    pub table: Table,
    /// By the path at which they were mounted.
    pub files: std::collections::BTreeMap<String, String>,
    pub console: Vec<String>,
    /// With an error, nothing but the console counts.
    pub error: Option<ScriptError>,
}

impl From<ScriptError> for Output {
    fn from(error: ScriptError) -> Self {
        Output {
            error: Some(error),
            ..Output::default()
        }
    }
}
