//! From tables to a file of values.

use crate::layout::Layout;
use crate::{Progress, WriteError, digits, json, text, xlsx};
use origin::Dialect;
use origin::HasOrigin;
use serde::{Deserialize, Serialize};
use table::Table;
use table::text::{counted, listed, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// In the table's own dialect and encoding, but for what is set here.
    Csv {
        utf8: bool,
        separator: Option<char>,
    },
    Xlsx,
    Json,
}

#[derive(Debug, Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    /// What the user should know before taking the file.
    pub notes: Vec<String>,
}

/// With `whole`, the titles, totals and notes that lay around each table go along.
pub fn write(
    tables: &[(String, Table)],
    format: Format,
    whole: bool,
    progress: Progress,
) -> Result<Written, WriteError> {
    let mut notes = Vec::new();
    let whole = whole && format != Format::Json;
    let mut shown = Vec::new();
    for (name, table) in tables {
        table
            .columns
            .iter()
            .try_for_each(table::Column::check_results)?;
        describe(table, format, whole, &mut notes);
        let mut table = if whole { table.clone() } else { table.data() };
        if format != Format::Xlsx {
            digits::as_shown(&mut table);
        }
        shown.push((name.as_str(), table));
    }
    let mut layouts = Vec::new();
    for (name, table) in &shown {
        let mut layout = Layout::new(table, whole, &mut notes);
        if format != Format::Xlsx {
            layout.write_out_digits();
        }
        layouts.push((*name, layout));
    }
    let bytes = match (format, &layouts[..]) {
        (Format::Xlsx, _) => xlsx::write(&layouts, progress)?,
        (Format::Json, [(_, layout)]) => json::write(layout.table, progress),
        (Format::Csv { utf8, separator }, [(_, layout)]) => {
            let mut dialect = layout.table.origin().dialect.clone().unwrap_or_default();
            if utf8 && dialect.encoding != "UTF-8" {
                let Dialect {
                    encoding,
                    byte_order_mark,
                    ..
                } = Dialect::default();
                dialect = Dialect {
                    encoding,
                    byte_order_mark,
                    ..dialect
                };
            }
            if let Some(separator) = separator.filter(|separator| *separator != dialect.separator) {
                dialect = Dialect {
                    separator,
                    preamble: String::new(),
                    ..dialect
                };
            }
            text::write(layout, &dialect, &mut notes, progress)?
        }
        _ => return Err(WriteError::Several(tables.len())),
    };
    Ok(Written { bytes, notes })
}

fn describe(table: &Table, format: Format, whole: bool, notes: &mut Vec<String>) {
    let names = |wanted: fn(&table::Column) -> bool| {
        Some(listed(
            table
                .columns
                .iter()
                .filter(|column| wanted(column))
                .map(|column| quoted(&column.name)),
        ))
        .filter(|names| !names.is_empty())
    };
    notes.extend(
        names(|column| column.formulas.is_some())
            .map(|names| format!("The formulas in {names} become their results.")),
    );
    if !matches!(format, Format::Csv { .. }) {
        let undecided = names(|column| column.alternative.is_some());
        notes.extend(undecided.map(|names| {
            format!(
                "{names} can be read in two ways and will be written as text. Choose a reading to \
                 get real dates or numbers."
            )
        }));
    }
    let surround = &table.origin().surround;
    let outside = surround.cells().count();
    if outside > 0 && !whole {
        notes.push(format!(
            "{} outside the table, such as titles and totals, will be left out.",
            counted(outside, "cell")
        ));
    }
    let other_rows = table.rows.len() - table.data_rows().len();
    if other_rows > 0 && !whole {
        notes.push(format!(
            "{} of headings, subtotals and the like will be left out.",
            counted(other_rows, "row")
        ));
    }
    let has_neighbours = surround
        .above
        .iter()
        .chain(&surround.below)
        .any(|line| line.alone);
    if table.origin().options.part.is_some()
        && !table.origin().derived
        && !has_neighbours
        && surround.beside.is_empty()
    {
        notes.push(
            "The file that it came from holds other tables too. They are not in this one.".into(),
        );
    }
    if whole {
        notes.extend(crate::outside::about_copied(crate::copied_figures(table)));
    }
}

#[inline]
pub(crate) fn report(progress: Progress, position: usize, table: &Table) {
    if position.is_multiple_of(64) {
        progress(position as f32 / table.rows.len().max(1) as f32);
    }
}
