//! Steps that add, remove and move columns.

use super::read::{index, indexes, results, some};
use crate::results::{add, build, checked_name};
use crate::{ColumnName, NewName, Occurrence, Report, StepError};
use table::text::{quoted, trim};
use table::{Cells, Column, Formatter, Table, Tag};

pub fn rename(table: &mut Table, column: &str, to: &str) -> Result<(), StepError> {
    let index = index(table, column)?;
    let to = checked_name(to)?;
    if table
        .columns
        .iter()
        .enumerate()
        .any(|(other, column)| other != index && column.name == to)
    {
        return Err(StepError::NameTaken(to.to_owned()));
    }
    table.columns[index].rename(to);
    Ok(())
}

pub fn remove(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    let removed: Vec<_> = indexes(table, some(names)?)?
        .iter()
        .map(|index| table.columns[*index].id)
        .collect();
    table.columns.retain(|column| !removed.contains(&column.id));
    Ok(())
}

pub fn keep(table: &mut Table, names: &[ColumnName]) -> Result<(), StepError> {
    table.columns = indexes(table, some(names)?)?
        .iter()
        .map(|index| table.columns[*index].clone())
        .collect();
    Ok(())
}

pub fn reorder(table: &mut Table, names: &[ColumnName], after: &str) -> Result<(), StepError> {
    let moved = indexes(table, some(names)?)?;
    let split = if after.is_empty() {
        0
    } else {
        index(table, after)? + 1
    };
    let others = |span: std::ops::Range<usize>| span.filter(|index| !moved.contains(index));
    let order = others(0..split)
        .chain(moved.iter().copied())
        .chain(others(split..table.columns.len()));
    table.columns = order.map(|index| table.columns[index].clone()).collect();
    Ok(())
}

fn add_text(table: &mut Table, index: usize, name: &str, cells: Cells) -> Result<(), StepError> {
    let mut column = Column {
        cells,
        ..Column::default()
    };
    column.detect_reading(&table.rows);
    add(table, index, column, name)
}

/// A part of each cell, as a column of its own.
fn parts(
    table: &Table,
    source: &Column,
    part: impl for<'a> Fn(&'a str) -> Option<&'a str>,
) -> Cells {
    let parts = source
        .cells
        .map(&table.rows, |cell| part(cell.text).unwrap_or_default());
    build(&table.rows, |row, out| {
        out.push_str(parts[row as usize]);
        Tag::WRITTEN
    })
}

pub fn split(
    table: &mut Table,
    name: &str,
    separator: &str,
    into: &[NewName],
    from: Occurrence,
    report: &mut Report,
) -> Result<(), StepError> {
    let source = results(table, name)?.clone();
    let place = index(table, name)?;
    let count = into.len();
    if separator.is_empty() || count < 2 {
        return Err(StepError::Needs(
            "something to split at, and two or more new columns",
        ));
    }
    // A run of spaces is one gap.
    let pattern = if separator.trim().is_empty() {
        r"\s+".to_owned()
    } else {
        regex::escape(separator)
    };
    let gaps = super::values::finder(&pattern, true, false, true)?;
    let cuts = |text: &str| {
        let mut cuts: Vec<_> = gaps.find_iter(text).map(|gap| gap.range()).collect();
        let spare = cuts.len().saturating_sub(count - 1);
        cuts.drain(if from == Occurrence::Last {
            0..spare
        } else {
            cuts.len() - spare..cuts.len()
        });
        cuts
    };
    for (number, name) in into.iter().enumerate() {
        let cells = parts(table, &source, |text| {
            let cuts = cuts(trim(text));
            let text = trim(text);
            let number = if from == Occurrence::Last {
                (number + cuts.len() + 1).checked_sub(count)?
            } else {
                number
            };
            let start = if number == 0 {
                0
            } else {
                cuts.get(number - 1)?.end
            };
            Some(trim(
                &text[start..cuts.get(number).map_or(text.len(), |cut| cut.start)],
            ))
        });
        add_text(table, place + 1 + number, name, cells)?;
    }
    let uneven = source.cells.map(&table.rows, |cell| {
        !cell.is_blank() && gaps.find_iter(trim(cell.text)).count() + 1 != count
    });
    report.warn_of(
        table
            .rows
            .iter()
            .copied()
            .filter(|row| uneven[*row as usize])
            .collect(),
        |rows| format!("{rows} with more or fewer than {count} parts."),
    );
    Ok(())
}

pub fn merge(
    table: &mut Table,
    names: &[ColumnName],
    separator: &str,
    name: &str,
) -> Result<(), StepError> {
    let sources = some(names)?
        .iter()
        .map(|name| results(table, name).map(|column| (column, Formatter::new(column))));
    let sources = sources.collect::<Result<Vec<_>, _>>()?;
    let cells = Cells::default().rewrite_rows(&table.rows, |row, _, out| {
        for (cell, formatter) in sources
            .iter()
            .map(|(column, formatter)| (column.cells.get(row), formatter))
            .filter(|(cell, _)| !cell.is_blank())
        {
            out.push_str(if out.is_empty() { "" } else { separator });
            out.push_str(trim(&formatter.show(cell)));
        }
        table::limits::CELL_BYTES
            .check(out.len())
            .map(|()| Some(Tag::WRITTEN))
    });
    let place = indexes(table, names)?
        .into_iter()
        .max()
        .map_or(0, |last| last + 1);
    add_text(table, place, name, cells.map_err(|(_, error)| error)?)
}

/// The regular expression for what looks like the example, in any case and with any spacing.
pub fn pattern_like(example: &str) -> String {
    // A decimal or thousands mark counts as part of the number around it.
    const MARKED_NUMBER: &str = r"[0-9]+(?:[.,][0-9]+)*";
    // In a spreadsheet's patterns, `#` stands for a digit.
    let example = example.replace("##", "00").replace("0#", "00");
    let mut rest = trim(&example);
    let mut pattern = String::from(if rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
        r"(?-u:\b)"
    } else {
        ""
    });
    while let Some(first) = rest.chars().next() {
        let length = if first.is_ascii_digit() {
            let run = rest
                .split(|c: char| !c.is_ascii_digit() && !".,".contains(c))
                .next()
                .unwrap_or_default();
            let number = run.trim_end_matches(['.', ',']);
            pattern.push_str(if number.contains(['.', ',']) {
                MARKED_NUMBER
            } else {
                "[0-9]+"
            });
            number.len()
        } else {
            let own = if first.is_whitespace() {
                r"\s*".into()
            } else {
                regex::escape(&first.to_string())
            };
            pattern.push_str(&format!("(?i:{own})"));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    pattern
}

pub fn extract(
    table: &mut Table,
    column: &str,
    pattern: &str,
    name: &str,
    report: &mut Report,
) -> Result<(), StepError> {
    let source = results(table, column)?;
    let pattern = super::values::finder(pattern, true, false, true)?;
    let cells = parts(table, source, |text| match pattern.captures_len() {
        1 => pattern.find(text).map(|found| found.as_str()),
        _ => pattern
            .captures(text)?
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map(|found| found.as_str()),
    });
    let missed = table
        .rows
        .iter()
        .copied()
        .filter(|row| cells.get(*row).is_blank() && !source.cells.get(*row).is_blank());
    report.warn_of(missed.collect(), |rows| {
        format!(
            "{rows} with no match in {}, left blank.",
            quoted(&source.name)
        )
    });
    let has_more = source.cells.map(&table.rows, |cell| {
        pattern
            .find_iter(cell.text)
            .filter(|found| !found.is_empty())
            .nth(1)
            .is_some()
    });
    report.warn_of(
        table
            .rows
            .iter()
            .copied()
            .filter(|row| has_more[*row as usize])
            .collect(),
        |rows| {
            format!(
                "{rows} with more than one match in {}. The first is taken.",
                quoted(&source.name)
            )
        },
    );
    add_text(table, index(table, column)? + 1, name, cells)
}
