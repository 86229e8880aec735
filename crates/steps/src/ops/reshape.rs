//! Steps that give a table another shape.

use super::matching::gather;
use super::order;
use super::read::{indexes, meaning, results, some};
use super::summaries::{Groups, summarise};
use crate::keys::By;
use crate::results::{self as out, add_as_free, build, carry};
use crate::{ColumnName, Function, Report, StepError, Summary};
use origin::HasOrigin;
use origin::Origin;
use table::{Cell, Cells, Column, Formatter, NameSource, RowId, Table, Tag, limits};

/// The table without its place in a file: no titles or totals around it, and no formulas that could
/// be saved back.
pub fn detached(table: &Table) -> Table {
    let mut copy = table.clone();
    copy.set_origin(Origin {
        surround: Default::default(),
        verbatim: Cells::default(),
        derived: true,
        place: None,
        ..table.origin().clone()
    });
    for column in &mut copy.columns {
        // What was calculated here is a formula only in its workbook.
        let texts = std::mem::take(&mut column.formula_texts);
        if !texts.own.is_unused() && column.check_results().is_ok() {
            column.keep_results(&table.rows);
            column.formulas = None;
        }
    }
    copy
}

/// A table that takes the place of another, with rows of its own.
pub fn successor(table: &Table, columns: Vec<Column>, rows: usize) -> Table {
    Table {
        generation: table.generation + 1,
        attachment: detached(table).attachment,
        ..Table::new(columns, rows)
    }
}

pub fn pivot(
    table: &mut Table,
    by: &By<ColumnName>,
    across: &ColumnName,
    function: Function,
    value: &ColumnName,
    report: &mut Report,
) -> Result<(), StepError> {
    let heading = meaning(table, across)?;
    let groups_by = |columns: &[ColumnName]| Groups::new(table, &By { columns, ..*by });
    let by = by.columns;
    let down = groups_by(some(by)?)?;
    let along = groups_by(std::slice::from_ref(across))?;
    let height = down.first_rows.len();
    let width = along.first_rows.len();
    limits::check_shape(height, width + by.len())?;
    let pairs = groups_by(&[by, std::slice::from_ref(across)].concat())?;
    let figures = summarise(
        table,
        &pairs,
        pairs.first_rows.len(),
        &Summary {
            function,
            column: value.clone(),
            ..Summary::default()
        },
        report,
    )?;
    let mut pair_at = vec![None; height * width];
    for (pair, row) in (0..).zip(&pairs.first_rows) {
        pair_at
            [along.of_row[*row as usize] as usize * height + down.of_row[*row as usize] as usize] =
            Some(pair);
    }
    let (ranks, count) = order::ranks(heading, &table.rows, false);
    let mut pivot = successor(table, down.labels(table, by)?, height);
    let formatter = Formatter::new(heading);
    for row in order::bucket(&along.first_rows, &ranks, count).0 {
        let pairs = &pair_at[along.of_row[row as usize] as usize * height..];
        let column = gather(&figures, &pivot.rows, |group| pairs[group as usize]);
        let name = formatter.show(heading.cells.get(row));
        add_as_free(
            &mut pivot,
            column,
            if name.trim().is_empty() {
                "(blank)"
            } else {
                name.trim()
            },
        );
    }
    for column in pivot.columns.iter_mut().rev().take(width) {
        column.name_source = NameSource::Cells;
    }
    order::by_time(&mut pivot);
    *table = pivot;
    Ok(())
}

pub fn unpivot(
    table: &mut Table,
    names: &[ColumnName],
    names_to: &str,
    values_to: &str,
    keep_blanks: bool,
) -> Result<(), StepError> {
    let turned = indexes(table, some(names)?)?;
    let sources = turned
        .iter()
        .map(|index| meaning(table, &table.columns[*index].name))
        .collect::<Result<Vec<_>, _>>()?;
    let cells = table
        .rows
        .iter()
        .flat_map(|row| sources.iter().map(move |column| (*row, *column)));
    let cells = cells.filter(|(row, column)| keep_blanks || !column.cells.get(*row).is_blank());
    limits::check_shape(
        cells.clone().count(),
        table.columns.len() - turned.len() + 2,
    )?;
    let cells: Vec<(RowId, &Column)> = cells.collect();
    let mut long = successor(table, Vec::new(), cells.len());
    for (_, column) in table
        .columns
        .iter()
        .enumerate()
        .filter(|(index, _)| !turned.contains(index))
    {
        long.insert(
            long.columns.len(),
            gather(results(table, &column.name)?, &long.rows, |row| {
                Some(cells[row as usize].0)
            }),
        );
    }
    let labels = build(&long.rows, |row, out| {
        out.push_str(&cells[row as usize].1.name);
        Tag::WRITTEN
    });
    let model = sources
        .iter()
        .find(|column| column.reading != table::Reading::Text)
        .unwrap_or(&sources[0]);
    let values = build(&long.rows, |row, out| {
        let (row, column) = cells[row as usize];
        carry(column, column.cells.get(row), model, Cell::BLANK, out)
    });
    for (mut column, name) in [
        (
            Column {
                cells: labels,
                ..Column::default()
            },
            names_to,
        ),
        (out::like(model, values), values_to),
    ] {
        column.review_reading(&long.rows);
        let place = long.columns.len();
        out::add(&mut long, place, column, name)?;
    }
    *table = long;
    Ok(())
}
