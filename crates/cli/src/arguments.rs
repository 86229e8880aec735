use clap::{Args, Parser, Subcommand};
use origin::ReadOptions;
use std::path::PathBuf;
use table::Role;
use table::reading::Choice;

#[derive(Parser)]
#[command(name = "countersign", version, about)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show how a file is read
    Show {
        file: PathBuf,
        /// Print every row, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Run a recipe on a file
    Apply(Apply),
    /// Compare two files
    Diff(Diff),
    /// Print the request from which a model can write a recipe. It holds no cell values
    Prompt {
        task: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Check a portable workspace and its ledger
    Verify { zip: PathBuf },
}

#[derive(Args)]
pub struct Apply {
    pub recipe: PathBuf,
    pub file: PathBuf,
    /// Where to write the result: .csv, .tsv, .xlsx or .json
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Supply another table that the recipe names
    #[arg(long = "table", value_name = "NAME=FILE", value_parser = pair)]
    pub tables: Vec<(String, String)>,
    /// Say which column stands for one that the recipe names
    #[arg(long = "column", value_name = "EXPECTED=ACTUAL", value_parser = pair)]
    pub columns: Vec<(String, String)>,
    /// Save into a copy of the original workbook, changing only what the recipe changes
    #[arg(long, conflicts_with_all = ["table_only", "changed_only"])]
    pub keep_workbook: bool,
    /// With --keep-workbook, add the result as a new sheet and leave the old one as it is
    #[arg(long, requires = "keep_workbook")]
    pub new_sheet: bool,
    /// Write CSV in UTF-8, whatever it came in
    #[arg(long)]
    pub utf8: bool,
    /// Leave out titles, totals and notes around the table
    #[arg(long)]
    pub table_only: bool,
    /// Write only the rows that change
    #[arg(long)]
    pub changed_only: bool,
    /// Work out formulas whose stored results are all zero
    #[arg(long)]
    pub replace_zeros: bool,
    /// Write without asking
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Diff {
    pub old: PathBuf,
    pub new: PathBuf,
    /// Match rows by this column. Without it, a key is detected
    #[arg(long = "key", value_name = "COLUMN")]
    pub keys: Vec<String>,
    /// Take numbers this close as the same
    #[arg(long, default_value = "", hide_default_value = true)]
    pub tolerance: String,
    /// Print the counts and every change, as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading options")]
pub struct Reading {
    /// The sheet to read, instead of the first
    #[arg(long, global = true, value_name = "NAME")]
    sheet: Option<String>,
    /// Which of several tables in a sheet or text file, from 1
    #[arg(long, global = true, value_name = "NUMBER")]
    part: Option<u32>,
    /// Which file of a ZIP
    #[arg(long, global = true, value_name = "NAME")]
    pub member: Option<String>,
    /// The file's row that holds the column names
    #[arg(long, global = true, value_name = "ROW|none", value_parser = header)]
    header: Option<u32>,
    /// Where the table is, such as B3:F200 or B3:F
    #[arg(long, global = true)]
    range: Option<String>,
    /// What to do with hidden sheets, rows and columns. "calculate" leaves them out, but lets
    /// formulas read them
    #[arg(long, global = true, value_parser = ["include", "exclude", "calculate"])]
    hidden: Option<String>,
    /// text, decimal-point, decimal-comma, cr-negative, dr-negative, dmy, mdy, ymd, dmy-1900s,
    /// dmy-2000s, mdy-1900s, mdy-2000s, time, duration or boolean
    #[arg(long = "reading", global = true, value_name = "COLUMN=READING", value_parser = reading)]
    readings: Vec<(String, Choice)>,
    /// What the row with this label is: data, heading, subtotal, total, balance, rule or note
    #[arg(long = "role", global = true, value_name = "LABEL=ROLE", value_parser = role, allow_hyphen_values = true)]
    roles: Vec<(String, Role)>,
    /// Go on although the rows differ by this much from the file's own total, count or balance
    #[arg(long = "accept-difference", global = true, value_name = "AMOUNT")]
    accepted: Vec<String>,
    /// One character, or "tab"
    #[arg(long, global = true, value_parser = separator)]
    separator: Option<char>,
    /// Such as UTF-8, windows-1252 or Shift_JIS
    #[arg(long, global = true)]
    encoding: Option<String>,
    /// Take quotation marks as ordinary characters
    #[arg(long, global = true)]
    literal_quotes: bool,
}

impl Reading {
    /// Whether formulas may read hidden content.
    pub fn keeps_hidden(&self) -> bool {
        self.hidden
            .as_ref()
            .is_some_and(|hidden| hidden != "exclude")
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            sheet: self.sheet.clone(),
            part: self.part,
            header: self.header,
            range: self.range.clone(),
            include_hidden: self.hidden.as_ref().map(|hidden| hidden == "include"),
            separator: self.separator,
            encoding: self.encoding.clone(),
            literal_quotes: self.literal_quotes,
            readings: self.readings.iter().cloned().collect(),
            roles: self.roles.iter().cloned().collect(),
            accepted: self.accepted.clone(),
            ..ReadOptions::default()
        }
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(left, right)| (left.to_owned(), right.to_owned()))
        .ok_or("write it with an = between the two")
}

fn reading(text: &str) -> Result<(String, Choice), String> {
    let (column, choice) = text.rsplit_once('=').ok_or("write it as COLUMN=READING")?;
    Ok((
        column.to_owned(),
        choice
            .parse::<Choice>()
            .map_err(|error| error.to_string())?,
    ))
}

fn role(text: &str) -> Result<(String, Role), &'static str> {
    let (label, role) = text.rsplit_once('=').ok_or("write it as LABEL=ROLE")?;
    let role =
        Role::named(role).ok_or("use data, heading, subtotal, total, balance, rule or note")?;
    Ok((label.to_owned(), role))
}

fn header(text: &str) -> Result<u32, &'static str> {
    if text == "none" {
        Ok(0)
    } else {
        text.parse()
            .ok()
            .filter(|row| *row > 0)
            .ok_or("write a row number from 1, or none")
    }
}

fn separator(text: &str) -> Result<char, &'static str> {
    if matches!(text, "tab" | "\\t") {
        Ok('\t')
    } else {
        text.parse().map_err(|_| "write one character, or tab")
    }
}
