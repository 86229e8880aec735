//! Steps that bring in rows and columns from another table.

use super::matching::{Matching, Other, add_rows, gather, write_into};
use super::read::{index, meaning, some};
use crate::keys::By;
use crate::results::{self, add_as_free, build};
use crate::{JoinKind, OtherColumn, Pair, Repeated, Report, StepError};
use origin::HasOrigin;
use std::sync::Arc;
use table::text::{counted, listed, quoted};
use table::{Cells, Column, Decimal, RowId, Rows, Table, Tag, Value};

/// Adds another table's column, with that table's name after its own if the name is taken.
pub fn bring_in(table: &mut Table, column: Column, other: &Other) {
    let name = if table.find(&column.name).is_some() {
        format!("{} ({})", column.name, other.name)
    } else {
        column.name.clone()
    };
    add_as_free(table, results::in_style_of(table, column), &name);
}

pub fn lookup(
    table: &mut Table,
    other: &Other,
    on: &By<Pair>,
    take: &[OtherColumn],
    repeated: Repeated,
    report: &mut Report,
) -> Result<(), StepError> {
    let matching = Matching::new(table, other, on)?;
    let sources = some(take)?
        .iter()
        .map(|name| other.results(name))
        .collect::<Result<Vec<_>, _>>()?;
    let chosen = matching.choose(&sources, repeated, false, report)?;
    matching.report_unmatched(table, report);
    for source in sources {
        bring_in(
            table,
            gather(source, &table.rows, |row| {
                chosen[matching.codes[0][row as usize] as usize]
            }),
            other,
        );
    }
    Ok(())
}

pub fn join(
    table: &mut Table,
    other: &Other,
    on: &By<Pair>,
    kind: JoinKind,
    report: &mut Report,
) -> Result<(), StepError> {
    let matching = Matching::new(table, other, on)?;
    if kind == JoinKind::Unmatched {
        table.keep_rows(|row| matching.of(row).is_empty());
        return Ok(());
    }
    let is_key = |column: &Column| matching.keys.iter().any(|(_, key)| key.id == column.id);
    let sources = other
        .table
        .columns
        .iter()
        .filter(|column| !is_key(column))
        .map(|column| other.results(&column.name))
        .collect::<Result<Vec<_>, _>>()?;
    matching.report_unmatched(table, report);
    matching.report_left_over(report);
    if kind == JoinKind::Inner {
        table.keep_rows(|row| !matching.of(row).is_empty());
    }
    let extra: u64 = table
        .rows
        .iter()
        .map(|row| matching.of(*row).len().saturating_sub(1) as u64)
        .sum();
    table::limits::ROWS.check(table.rows.len() as u64 + extra)?;
    table::limits::check_shape(
        table.rows.len() + extra as usize,
        table.columns.len() + sources.len(),
    )?;

    // A row's first match stays on the row. Each further match gets a copy of it.
    let first_new = table.new_rows(extra as usize).start;
    let mut order = Vec::new();
    let mut copies = Vec::<(RowId, RowId)>::new();
    let mut multiplied = Vec::new();
    for row in table.rows.iter().copied().take_while(|_| extra > 0) {
        order.push(row);
        if matching.of(row).len() > 1 {
            multiplied.push(row);
        }
        for other_row in matching.of(row).iter().skip(1) {
            order.push(first_new + copies.len() as RowId);
            copies.push((row, *other_row));
        }
    }
    if extra > 0 {
        let added: Rows = (first_new..table.next_row).collect();
        for column in &mut table.columns {
            let Ok(cells) = column.cells.rewrite_rows(&added, |row, _, out| {
                let cell = column.cells.get(copies[(row - first_new) as usize].0);
                out.push_str(cell.text);
                Ok::<_, std::convert::Infallible>(Some(cell.tag.with_formula(false)))
            });
            column.cells = cells;
        }
        table.rows = Arc::new(order.into());
        report.warn_of(multiplied, |rows| {
            format!(
                "{rows} with several matches, which adds {}. Their values will count more than \
                 once in totals.",
                counted(extra as usize, "row")
            )
        });
    }
    let left_over = if kind == JoinKind::Full {
        matching.left_over()
    } else {
        Vec::new()
    };
    let first_left_over = add_rows(table, &left_over, &matching.keys)?;
    let source_row =
        |row: RowId| match (row.checked_sub(first_left_over), row.checked_sub(first_new)) {
            (Some(index), _) => Some(left_over[index as usize]),
            (_, Some(index)) => Some(copies[index as usize].1),
            _ => matching.of(row).first().copied(),
        };
    for source in sources {
        bring_in(table, gather(source, &table.rows, source_row), other);
    }
    Ok(())
}

/// The columns that both tables have, by name. Cells pass between them by meaning, so neither may
/// be in doubt.
fn shared<'o>(table: &Table, other: &'o Other) -> Vec<(usize, &'o str)> {
    let counterpart = |(own, column): (usize, &'o Column)| {
        let index = table.find(&column.name)?;
        (other.table.find(&table.columns[index].name) == Some(own))
            .then_some((index, &*column.name))
    };
    other
        .table
        .columns
        .iter()
        .enumerate()
        .filter_map(counterpart)
        .collect()
}

/// Whether one column holds percentages, and the other numbers such as 15 that may mean 15% or
/// 1500%.
fn would_mix_scales(sides: [(&Column, &Table); 2]) -> bool {
    let has_whole = |(column, table): &(&Column, &Table)| {
        let is_whole = |row: &RowId| matches!(column.value(*row), Value::Number(number) if number.abs() > Decimal::ONE);
        !column.is_percent() && table.rows.iter().any(is_whole)
    };
    sides.iter().any(|(column, _)| column.is_percent()) && sides.iter().any(has_whole)
}

fn settled<'o>(
    table: &Table,
    other: &'o Other,
    pairs: &[(usize, &str)],
) -> Result<Vec<(usize, &'o Column)>, StepError> {
    pairs
        .iter()
        .map(|(index, name)| {
            let own = meaning(table, &table.columns[*index].name)?;
            let source = other.meaning(name)?;
            if would_mix_scales([(own, table), (source, &other.table)]) {
                return Err(StepError::Percentages {
                    column: own.name.clone(),
                    table: other.name.clone(),
                });
            }
            Ok((*index, source))
        })
        .collect()
}

/// Adds rows that are meant to be like the others, and so take the formulas of calculated columns.
fn add_records(
    table: &mut Table,
    rows: &[RowId],
    sources: &[(usize, &Column)],
) -> Result<RowId, StepError> {
    let first = add_rows(table, rows, sources)?;
    if table.origin().keeps_formulas() {
        let given: Vec<usize> = sources.iter().map(|(index, _)| *index).collect();
        table.fill_formulas(first..table.next_row, &given);
    }
    Ok(first)
}

pub fn append(
    table: &mut Table,
    own_name: &str,
    other: &Other,
    source_column: &str,
    report: &mut Report,
) -> Result<(), StepError> {
    let mut sources = settled(table, other, &shared(table, other))?;
    let source_index = table
        .find(source_column)
        .filter(|_| !source_column.is_empty());
    let new: Vec<&Column> = other
        .table
        .columns
        .iter()
        .filter(|column| sources.iter().all(|source| source.1.id != column.id))
        .collect();
    for column in &new {
        sources.push((table.columns.len(), other.results(&column.name)?));
        add_as_free(
            table,
            results::in_style_of(table, results::like(column, Cells::default())),
            &column.name,
        );
    }
    let first = add_records(table, &other.table.rows, &sources)?;
    let lacking = table.columns.iter().enumerate().filter(|(index, column)| {
        let is_given =
            Some(*index) == source_index || sources.iter().any(|source| source.0 == *index);
        !is_given && !column.cells.get(first).tag.is_formula()
    });
    let lacking = listed(lacking.map(|(_, column)| quoted(&column.name)));
    if !lacking.is_empty() {
        report.warn(format!(
            "{} has no {lacking}, so its rows are blank there.",
            quoted(&other.name)
        ));
    }
    if !new.is_empty() {
        report.warn(format!(
            "Only {} has {}. If that is another name for a column here, rename it first.",
            quoted(&other.name),
            listed(new.iter().map(|column| quoted(&column.name)))
        ));
    }
    if source_column.is_empty() {
        return Ok(());
    }
    let earlier = source_index.map(|index| &table.columns[index]);
    let cells = build(&table.rows, |row, out| {
        out.push_str(if row >= first {
            &other.name
        } else {
            earlier.map_or(own_name, |column| column.cells.get(row).text)
        });
        Tag::WRITTEN
    });
    match source_index {
        Some(index) => table.columns[index].cells = cells,
        None => results::add(
            table,
            table.columns.len(),
            Column {
                cells,
                ..Column::default()
            },
            source_column,
        )?,
    }
    Ok(())
}

pub fn update(
    table: &mut Table,
    other: &Other,
    on: &By<Pair>,
    columns: &[Pair],
    (add_new, blanks, repeated): (bool, bool, Repeated),
    report: &mut Report,
) -> Result<(), StepError> {
    let matching = Matching::new(table, other, on)?;
    let mut pairs = columns
        .iter()
        .map(|pair| Ok((index(table, &pair.column)?, pair.other())))
        .collect::<Result<Vec<_>, StepError>>()?;
    let mut in_common = shared(table, other);
    in_common.retain(|(index, _)| {
        matching.keys.iter().all(|key| key.0 != *index) && pairs.iter().all(|pair| pair.0 != *index)
    });
    if columns.is_empty() {
        pairs = std::mem::take(&mut in_common);
    }
    if pairs.is_empty() && !add_new {
        return Err(StepError::Needs(
            "a column to update, and the tables share none but the key",
        ));
    }
    let sources = settled(table, other, &pairs)?;
    let chosen = matching.choose(
        &sources.iter().map(|source| source.1).collect::<Vec<_>>(),
        repeated,
        add_new,
        report,
    )?;
    matching.report_unmatched(table, report);
    for (index, source) in &sources {
        let old = table.columns[*index].clone();
        let column = &mut table.columns[*index];
        let newer = |row: RowId| {
            chosen[matching.codes[0][row as usize] as usize]
                .filter(|newer| source.value(*newer) != old.value(row))
        };
        write_into(column, source, &table.rows, |row| {
            newer(row).filter(|newer| blanks || !source.cells.get(*newer).is_blank())
        });
        column.review_reading(&table.rows);
        let spared = table.rows.iter().copied().filter(|row| {
            !blanks && newer(*row).is_some_and(|newer| source.cells.get(newer).is_blank())
        });
        report.warn_of(spared.collect(), |rows| {
            format!(
                "{rows} where the newer {} is blank, so the old value stays.",
                quoted(&source.name)
            )
        });
    }
    if !add_new {
        matching.report_left_over(report);
        return Ok(());
    }
    let mut new = matching.left_over();
    new.retain(|row| {
        chosen[matching.codes[1][*row as usize] as usize].is_none_or(|chosen| chosen == *row)
    });
    add_records(
        table,
        &new,
        &[
            matching.keys.clone(),
            sources,
            settled(table, other, &in_common)?,
        ]
        .concat(),
    )
    .map(drop)
}
