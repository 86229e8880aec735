//! A range as spreadsheets put it on the clipboard.

use super::tokens::{Record, Syntax};
use super::write::{Writer, starts_like_formula};
use origin::Dialect;
use table::Cell;

pub fn split_pasted(text: &str) -> Vec<Vec<String>> {
    let syntax = Syntax {
        separator: b'\t',
        quote: Some(b'"'),
        width: 0,
    };
    let mut record = Record::default();
    let mut scratch = Vec::new();
    let mut rows = Vec::new();
    while record.next < text.len() && syntax.record(text.as_bytes(), record.next, true, &mut record)
    {
        let fields = record.fields.iter();
        rows.push(
            fields
                .map(|field| without_guard(field.text(text, syntax, &mut scratch)).to_owned())
                .collect(),
        );
    }
    rows
}

/// Copying puts an apostrophe before text that a spreadsheet would run. Pasting takes it off again.
fn without_guard(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| starts_like_formula(rest))
        .unwrap_or(text)
}

pub fn join_copied<'a>(rows: impl Iterator<Item = Vec<Cell<'a>>>) -> String {
    let dialect = Dialect {
        separator: '\t',
        byte_order_mark: false,
        ..Dialect::default()
    };
    let mut writer = Writer::new(&dialect, false);
    for cells in rows {
        writer.line(&cells, "", cells.len());
    }
    writer.out
}
