//! Works out a text file's separator and quoting from its first lines.

use super::tokens::Syntax;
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

    let candidates = chosen
        .as_ref()
        .map_or(&SEPARATORS[..], std::slice::from_ref);
    let trials = candidates
        .iter()
        .map(|separator| Trial::new(text, *separator, quote));
    Ok(
        match trials
            .filter(|trial| trial.plausible || chosen.is_some())
            .max_by_key(|trial| trial.score)
        {
            Some(trial) => Syntax {
                separator: trial.separator,
                quote,
                width: trial.width,
            },
            None => {
                // One column. A separator that does not occur in it leaves every value whole.
                let order = if name.to_lowercase().ends_with(".tsv") {
                    *b"\t,;|"
                } else {
                    *b",;\t|"
                };
                let absent = order
                    .into_iter()
                    .find(|separator| Trial::new(text, *separator, quote).score == 0);
                Syntax {
                    separator: absent.unwrap_or(b'\t'),
                    quote,
                    width: 1,
                }
            }
        },
    )
}

struct Trial {
    separator: u8,
    width: usize,
    score: usize,
    plausible: bool,
}

impl Trial {
    fn new(text: &str, separator: u8, quote: Option<u8>) -> Trial {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .quoting(quote.is_some())
            .quote(quote.unwrap_or(b'"'));
        let records = builder
            .from_reader(text.as_bytes())
            .into_records()
            .map_while(Result::ok);
        let records: Vec<_> = records
            .filter(|record| record.len() > 1 || !record.as_slice().trim().is_empty())
            .take(SAMPLE_RECORDS)
            .collect();
        let split: Vec<_> = records.iter().filter(|record| record.len() > 1).collect();
        let mut widths = BTreeMap::new();
        for record in split.iter() {
            *widths.entry(record.len()).or_insert(0) += 1;
        }
        let (width, usual) = widths
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .unwrap_or((1, 0));
        let is_whole = |field: &str| {
            !field
                .bytes()
                .any(|byte| byte == b'"' || SEPARATORS.contains(&byte))
                || is_number(field.trim())
        };
        let clean = split
            .iter()
            .filter(|record| record.iter().all(is_whole))
            .count();
        let first_splits = records.first().is_some_and(|record| record.len() > 1);
        // `Amount` above `12,5`, or `Name` above `Smith, John`, is one column.
        let one_value = |record: &&csv::StringRecord| {
            is_number(&record.iter().collect::<Vec<_>>().join(","))
                || (record.len() == 2 && record[1].starts_with(' '))
        };
        let one_column = separator == b',' && !first_splits && split.iter().all(one_value);
        let plausible =
            !one_column && (first_splits || split.len() > 1) && split.len() * 3 >= records.len();
        Trial {
            separator,
            width,
            score: split.len() + usual + clean,
            plausible,
        }
    }
}
