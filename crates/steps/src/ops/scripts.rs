//! The JavaScript steps.

use super::matching::Other;
use super::read::meaning;
use super::reshape::successor;
use crate::results::{self, Source, build};
use crate::{Fixed, Report, Scripts, StepError, TableName};
use ::scripts::{Job, Task};
use std::convert::Infallible;
use std::sync::Arc;
use table::text::quoted;
use table::{Cells, Column, Reading, RowId, Table};

/// The part of a table that a script is given: only the columns that it can read, where that is
/// certain.
fn copy_for(table: &Table, names: Option<Vec<String>>) -> Result<Table, StepError> {
    let known = |name: &String| table.columns.iter().any(|column| column.name == *name);
    // A name that rows inherit, such as `hasOwnProperty`, could reach any column.
    let names = names.filter(|names| {
        names.iter().all(|name| {
            known(name)
                || ![
                    "hasOwnProperty",
                    "valueOf",
                    "constructor",
                    "propertyIsEnumerable",
                ]
                .contains(&&**name)
        })
    });
    if let Some(name) = names
        .iter()
        .flatten()
        .find(|name| !known(name))
        .filter(|_| !table.rows.is_empty())
    {
        let present = table
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect();
        return Err(StepError::MissingColumn {
            name: name.clone(),
            table: None,
            present,
        });
    }
    let read = table.columns.iter().filter(|column| {
        names
            .as_ref()
            .is_none_or(|names| names.contains(&column.name))
    });
    let columns = read
        .map(|column| meaning(table, &column.name).cloned())
        .collect::<Result<_, _>>()?;
    Ok(Table {
        columns,
        rows: table.rows.clone(),
        next_row: table.next_row,
        ..Table::default()
    })
}

async fn run(
    source: &str,
    task: Task,
    mut tables: Vec<Table>,
    fixed: &Fixed,
    scripts: &impl Scripts,
) -> Result<Table, StepError> {
    tables
        .iter_mut()
        .for_each(origin::HasOrigin::leave_workbook);
    let output = scripts
        .run(
            Job {
                source: source.to_owned(),
                task,
                fixed: fixed.clone(),
            },
            tables,
        )
        .await;
    output
        .error
        .map_or(Ok(output.table), |error| Err(error.into()))
}

/// A script's column, from the order of its rows to their ids.
fn by_id(result: &Column, table: &Table) -> Cells {
    if table.rows.iter().copied().eq(0..table.rows.len() as RowId) {
        return result.cells.clone();
    }
    let positions = table.rows.positions();
    build(&table.rows, |row, out| {
        let cell = result.cells.get(positions[row as usize]);
        out.push_str(cell.text);
        cell.tag
    })
}

pub async fn compute(
    table: &mut Table,
    name: &str,
    js: &str,
    fixed: &Fixed,
    scripts: &impl Scripts,
    report: &mut Report,
) -> Result<(), StepError> {
    let copy = copy_for(table, ::scripts::scan::columns_read(js))?;
    let result = run(js, Task::Compute, vec![copy.clone()], fixed, scripts).await?;
    let typed = result
        .columns
        .first()
        .map(|result| by_id(result, table))
        .unwrap_or_default();
    for column in copy
        .columns
        .iter()
        .filter(|column| matches!(column.reading, Reading::Number(_)) && js.contains(&column.name))
    {
        let counted_as_zero = |row: &RowId| {
            column.cells.get(*row).is_blank() && typed.get(*row).tag.kind() == table::Kind::Number
        };
        let rows = table.rows.iter().copied().filter(counted_as_zero).collect();
        report.warn_of(rows, |rows| {
            format!(
                "{rows} with a number worked out although {} is blank. JavaScript counts a blank \
                 as zero.",
                quoted(&column.name)
            )
        });
    }
    results::put(table, name, &typed, Source::Script)
}

pub async fn filter(
    table: &mut Table,
    js: &str,
    fixed: &Fixed,
    scripts: &impl Scripts,
) -> Result<(), StepError> {
    let result = run(
        js,
        Task::Test,
        vec![copy_for(table, ::scripts::scan::columns_read(js))?],
        fixed,
        scripts,
    )
    .await?;
    let mut positions = 0..;
    table.keep_rows(|_| {
        positions
            .next()
            .zip(result.columns.first())
            .is_some_and(|(position, answers)| answers.cells.get(position).text == "TRUE")
    });
    Ok(())
}

/// A script hands back every column. A formula whose result it left alone stays a formula.
fn keep_formulas(table: &mut Table, old: &Table) {
    for column in &mut table.columns {
        let Some(was) = old
            .column_by_id(column.id)
            .filter(|was| was.formulas.is_some())
        else {
            continue;
        };
        let Ok(cells) = column.cells.rewrite_rows(&table.rows, |row, cell, out| {
            let earlier = was.cells.get(row);
            out.push_str(earlier.text);
            Ok::<_, Infallible>(
                (earlier.tag.is_formula() && !earlier.differs_in_value(cell))
                    .then_some(earlier.tag),
            )
        });
        column.cells = cells;
        column.formulas = was.formulas.clone();
        column.formula_texts = was.formula_texts.clone();
        if column.count_formulas(&table.rows) == 0 {
            column.formulas = None;
        }
    }
}

pub async fn whole(
    table: &mut Table,
    js: &str,
    names: &[TableName],
    others: Vec<Other>,
    fixed: &Fixed,
    scripts: &impl Scripts,
) -> Result<(), StepError> {
    let mut copies = vec![copy_for(table, None)?];
    for other in &others {
        copies.push(copy_for(&other.table, None).map_err(|error| error.in_table(&other.name))?);
    }
    let result = run(
        js,
        Task::Tables(names.iter().map(|name| name.0.clone()).collect()),
        copies,
        fixed,
        scripts,
    )
    .await?;
    let Some((sources, columns)) = result
        .columns
        .split_first()
        .filter(|_| !result.rows.is_empty())
    else {
        table.rows = Arc::default();
        return Ok(());
    };
    let mut unclaimed = table.rows.held().to_vec();
    let claim = |position: &RowId| {
        sources
            .cells
            .get(*position)
            .text
            .parse()
            .ok()
            .filter(|id: &RowId| unclaimed.get_mut(*id as usize).is_some_and(std::mem::take))
    };
    let claimed: Vec<Option<RowId>> = result.rows.iter().map(claim).collect();
    let old = table.clone();
    if claimed.iter().all(Option::is_none) {
        let models = columns
            .iter()
            .filter_map(|column| old.columns.iter().find(|old| old.name == column.name));
        *table = successor(
            &old,
            models
                .map(|model| results::like(model, Cells::default()))
                .collect(),
            claimed.len(),
        );
    } else {
        table.rows = Arc::new(
            claimed
                .into_iter()
                .map(|id| id.unwrap_or_else(|| table.new_rows(1).start))
                .collect(),
        );
        table
            .columns
            .retain(|old| columns.iter().any(|column| column.name == old.name));
    }
    for column in columns {
        results::put(table, &column.name, &by_id(column, table), Source::Script)?;
        // A script may have made a column's name out of a cell.
        let is_new =
            |made: &&mut Column| made.name == column.name.trim() && old.find(&made.name).is_none();
        for made in table.columns.iter_mut().filter(is_new) {
            if !js.contains(&made.name) {
                made.name_source = table::NameSource::Cells;
            }
        }
    }
    if table.generation == old.generation {
        keep_formulas(table, &old);
    }
    // JavaScript lists names that are whole numbers first, so the script's order counts only where
    // there are none.
    if columns
        .iter()
        .all(|column| column.name.parse::<u32>().is_err())
    {
        table.columns.sort_by_key(|own| {
            columns
                .iter()
                .position(|column| column.name.trim() == own.name)
        });
    }
    Ok(())
}
