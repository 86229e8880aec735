//! Works out a text file's separator and quoting from its first lines.

use super::prose::has_only_prose_commas;
use super::tokens::{Field, Record, Syntax};
use crate::ReadError;
use origin::ReadOptions;
use std::collections::BTreeMap;
use table::reading::number::is_number;

const SAMPLE_RECORDS: usize = 200;
/// A tie goes to the later one: a comma is the likeliest to be part of a value.
const SEPARATORS: [u8; 4] = *b",|;\t";

/// Excel's `sep=;` line, with its line end.
pub fn preamble(text: &str) -> Option<(&str, u8)> {
    let end = text
        .bytes()
        .take(9)
        .position(|byte| byte == b'\r' || byte == b'\n')?;
    let [s, e, p, b'=', separator] = *text[..end].trim_matches('"').as_bytes() else {
        return None;
    };
    let length = end
        + if text[end..].starts_with("\r\n") {
            2
        } else {
            1
        };
    [s, e, p]
        .eq_ignore_ascii_case(b"sep")
        .then(|| (&text[..length], separator))
}

pub fn sniff(
    text: &str,
    name: &str,
    declared: Option<u8>,
    options: &ReadOptions,
) -> Result<Syntax, ReadError> {
    let usable = |separator: char| {
        u8::try_from(separator)
            .ok()
            .filter(|byte| byte.is_ascii() && !b"\"\r\n\0".contains(byte))
    };
    let chosen = options.separator.or(declared.map(char::from));
    let chosen = chosen
        .map(|separator| usable(separator).ok_or(ReadError::Separator(separator)))
        .transpose()?;
    let first_line = text.lines().next().unwrap_or_default();
    let single_quoted =
        first_line.starts_with('\'') && first_line.ends_with('\'') && !first_line.contains('"');
    let quote = (!options.literal_quotes).then_some(if single_quoted { b'\'' } else { b'"' });

    let is_tsv = name.to_lowercase().ends_with(".tsv");
    let candidates = chosen
        .as_ref()
        .map_or(&SEPARATORS[..], std::slice::from_ref);
    let mut trials: Vec<Trial> = candidates
        .iter()
        .map(|separator| Trial::new(text, *separator, quote, is_tsv))
        .collect();
    // The commas of a long preamble may outnumber the separators of a short table.
    let has_table = trials.iter().any(|trial| trial.has_clean_table);
    trials.retain(|trial| trial.has_clean_table || !has_table || !trial.is_poor);
    trials.retain(|trial| trial.plausible || chosen.is_some());
    Ok(match trials.into_iter().max_by_key(|trial| trial.score) {
        Some(trial) => Syntax {
            separator: trial.separator,
            quote,
            width: trial.width,
        },
        None => {
            // One column. A separator that does not occur in it leaves every value whole.
            let order = if is_tsv { *b"\t,;|" } else { *b",;\t|" };
            let absent = order
                .into_iter()
                .find(|separator| Trial::new(text, *separator, quote, is_tsv).score == 0);
            Syntax {
                separator: absent.unwrap_or(b'\t'),
                quote,
                width: 1,
            }
        }
    })
}

struct Trial {
    separator: u8,
    width: usize,
    /// Some lines in a row split alike into several whole fields.
    has_clean_table: bool,
    /// Most lines that it splits read as running text, or come apart badly.
    is_poor: bool,
    score: usize,
    plausible: bool,
}

/// One line under one separator.
struct Line {
    width: usize,
    /// Its quotation marks stand where a writer would put them, and no bare field holds another
    /// separator.
    is_clean: bool,
    has_quoted: bool,
    /// It could be a single value with commas in it, such as `12,5` or `Smith, John`.
    is_one_value: bool,
}

fn sample(text: &str, syntax: Syntax) -> Vec<Line> {
    let mut record = Record::default();
    let mut lines = Vec::new();
    let mut start = 0;
    while lines.len() < SAMPLE_RECORDS
        && start < text.len()
        && syntax.record(text.as_bytes(), start, true, &mut record)
    {
        let line = &text[start..record.end];
        start = record.next;
        let is_whole = |field: &Field| {
            let own = field.raw(text);
            let is_mark = |byte: u8| byte == b'"' || SEPARATORS.contains(&byte);
            field.quoted
                || !own.bytes().any(is_mark)
                || is_number(own.trim())
                || own.starts_with("=\"")
        };
        if record.fields.len() > 1 || !line.trim().is_empty() {
            lines.push(Line {
                width: record.fields.len(),
                is_clean: !record.stray_quote && record.fields.iter().all(is_whole),
                has_quoted: record.has_quoted,
                is_one_value: syntax.separator == b','
                    && !record.has_quoted
                    && has_only_prose_commas(line.trim()),
            });
        }
    }
    lines
}

/// Each line is a number, and one of them could not be two, as `3,015.00` could not.
fn is_list_of_amounts(text: &str) -> bool {
    let mut lines = text.lines().take(SAMPLE_RECORDS).map(str::trim);
    let is_one_number = |line: &str| match line.split_once(',') {
        Some((_, rest)) => matches!(rest.as_bytes(), [b'0', b'0'..=b'9', ..]),
        None => true,
    };
    lines.clone().all(is_number) && lines.any(is_one_number)
}

impl Trial {
    fn new(text: &str, separator: u8, quote: Option<u8>, is_from_tabs: bool) -> Trial {
        let lines = sample(
            text,
            Syntax {
                separator,
                quote,
                width: 0,
            },
        );
        let split: Vec<&Line> = lines.iter().filter(|line| line.width > 1).collect();
        let mut widths = BTreeMap::new();
        for line in &split {
            *widths.entry(line.width).or_insert(0) += 1;
        }
        let (width, usual) = widths
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .unwrap_or((1, 0));
        // Quotation marks that fall just around a field say most.
        let clean = split.iter().filter(|line| line.is_clean);
        let clean: usize = clean.map(|line| if line.has_quoted { 4 } else { 1 }).sum();
        // A long preamble may have more lines than the table under it.
        let runs = lines.chunk_by(|one, next| one.width == next.width);
        let is_table = |run: &&[Line]| {
            run.len() > 1 && run[0].width > 2 && !run.iter().any(|line| line.is_one_value)
        };
        let mut tables = runs.filter(is_table);
        let table_cells = tables
            .clone()
            .map(|run| run.len() * run[0].width.min(8))
            .max();
        let prose = split.iter().filter(|line| line.is_one_value).count();
        let poor = split
            .iter()
            .filter(|line| line.is_one_value || !line.is_clean);
        let first_splits = lines.first().is_some_and(|line| line.width > 1);
        // A spreadsheet copies with tabs, so what it copies without any is one column.
        let is_list = (is_from_tabs || !first_splits) && prose == split.len();
        let is_one_column = separator == b',' && (is_list || is_list_of_amounts(text));
        let is_widespread = (first_splits || split.len() > 1) && split.len() * 3 >= lines.len();
        Trial {
            separator,
            width,
            has_clean_table: tables.any(|run| run.iter().all(|line| line.is_clean)),
            is_poor: poor.count() * 4 > split.len() * 3,
            score: split.len() + usual + clean + table_cells.unwrap_or(0) / 4,
            plausible: !is_one_column && (is_widespread || table_cells.is_some()),
        }
    }
}
