use origin::limits::TooLarge;
use serde::{Deserialize, Serialize};
use table::formula::UnusableResults;
use table::text::{counted, listed};

/// A setting that answers an error or a doubt. The page shows its control, and the command names
/// its option.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    ChooseEncoding,
    ReadAsUtf16,
    WriteUtf8,
    LiteralQuotes,
    ChooseHeader,
    AddNewSheet,
}

/// Something to know about how a file was read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    pub text: String,
    pub remedy: Option<Remedy>,
}

impl From<String> for Warning {
    fn from(text: String) -> Warning {
        Warning { text, remedy: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(
        "The file could not be read: {0}. If it is damaged, save it again from the program that \
         made it."
    )]
    Io(#[from] std::io::Error),
    #[error(
        "The file is damaged: {0}. Save it again from the program that made it, or ask for a new \
         copy."
    )]
    Damaged(String),
    #[error("The file holds no values. Check that it is the one you meant.")]
    Empty,
    #[error("This is {0}, not a table. Attach a CSV, Excel, OpenDocument or JSON file.")]
    WrongKind(&'static str),
    #[error(
        "This workbook contains macros. In Excel, use Save As and choose “Excel Workbook \
         (.xlsx)”, which leaves them out."
    )]
    Macros,
    #[error(
        "This file is protected by a password. Save a copy without the password, and attach that."
    )]
    Password,
    #[error(
        "The file holds XML with a DOCTYPE, which no spreadsheet program writes. Ask for a new \
         copy."
    )]
    Doctype,
    #[error(
        "The text is not valid {encoding} near line {line}. Choose the encoding that it was saved \
         in."
    )]
    Encoding { encoding: &'static str, line: u32 },
    #[error("“{0}” is not an encoding. Try UTF-8, UTF-16LE, windows-1252 or Shift_JIS.")]
    UnknownEncoding(String),
    #[error(
        "The file holds zero bytes, so it is not plain text. If it is UTF-16, choose that \
         encoding."
    )]
    Binary,
    #[error("“{0}” cannot separate cells. Use one plain character, such as a comma or semicolon.")]
    Separator(char),
    #[error(
        "This JSON is not a list of records: {0}. Each record should look like {{\"name\": \
         \"value\"}}."
    )]
    Json(String),
    #[error("There is no sheet named “{wanted}”. Choose from {}.", listed(.sheets))]
    NoSuchSheet { wanted: String, sheets: Vec<String> },
    #[error(
        "“{0}” is not a range of this file. Write one like B3:F200, or B3:F for every row from \
         the third."
    )]
    Range(String),
    #[error("There is no table number {wanted} here, since it has {}.", counted(*.count, "table"))]
    NoSuchPart { wanted: u32, count: usize },
    #[error("Row {0} holds no column names. Choose another header row.")]
    Header(u32),
}

impl ReadError {
    pub fn remedy(&self) -> Option<Remedy> {
        match self {
            ReadError::Encoding { .. } => Some(Remedy::ChooseEncoding),
            ReadError::Binary => Some(Remedy::ReadAsUtf16),
            _ => None,
        }
    }

    pub(crate) fn cut_short() -> ReadError {
        ReadError::damaged("one of its parts is cut short")
    }

    pub(crate) fn damaged(cause: &str) -> Self {
        ReadError::Damaged(cause.to_owned())
    }

    /// For a library's complaint, whose own words would mean nothing to the user.
    pub(crate) fn garbled(_: impl std::error::Error) -> Self {
        ReadError::damaged("part of it is garbled or missing")
    }
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error(transparent)]
    Unusable(#[from] UnusableResults),
    #[error(
        "The file came in {encoding}, which cannot hold “{character}” (line {line}). Choose CSV \
         in UTF-8 instead."
    )]
    Unencodable {
        encoding: &'static str,
        character: char,
        line: usize,
    },
    #[error(
        "This format holds one table, and there are {0}. Write them to an Excel workbook (.xlsx)."
    )]
    Several(usize),
    #[error("The workbook could not be written: {0} Try CSV instead.")]
    Workbook(#[from] rust_xlsxwriter::XlsxError),
}

impl WriteError {
    pub fn remedy(&self) -> Option<Remedy> {
        matches!(self, WriteError::Unencodable { .. }).then_some(Remedy::WriteUtf8)
    }
}
