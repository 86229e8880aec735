use super::read::{amounts, meaning, results};
use crate::{ChartKind, ColumnName, Report, StepError};
use reports::{Chart, Series};
use table::reading::number::to_float;
use table::{Formatter, Reading, Table};

/// What a chart draws if it is not told.
pub fn number_columns(table: &Table, x: &str) -> Vec<ColumnName> {
    let others = table
        .columns
        .iter()
        .enumerate()
        .filter(|(index, _)| table.find(x) != Some(*index));
    let numbers = others.filter(|(_, column)| matches!(column.reading, Reading::Number(_)));
    numbers
        .map(|(_, column)| column.name.as_str().into())
        .collect()
}

/// A page that holds a chart of the table.
pub fn draw(
    table: &Table,
    kind: ChartKind,
    x: &str,
    y: &[ColumnName],
    title: &str,
    report: &mut Report,
) -> Result<String, StepError> {
    let mut numbers = |name: &str| {
        let amounts = amounts(table, meaning(table, name)?, report)?;
        Ok::<Vec<_>, StepError>(
            table
                .rows
                .iter()
                .map(|row| amounts[*row as usize].map(to_float))
                .collect(),
        )
    };
    let y = if y.is_empty() {
        number_columns(table, x)
    } else {
        y.to_vec()
    };
    if y.is_empty() && !table.rows.is_empty() {
        return Err(StepError::Needs("a column of numbers to draw"));
    }
    let series = y
        .iter()
        .map(|name| {
            Ok(Series {
                name: name.0.clone(),
                values: numbers(name)?,
            })
        })
        .collect::<Result<_, StepError>>()?;
    let (labels, formatter) = results(table, x).map(|column| (column, Formatter::new(column)))?;
    let (kind, x) = match kind {
        ChartKind::Scatter => (
            reports::ChartKind::Scatter,
            numbers(x)?.into_iter().map(Into::into).collect(),
        ),
        _ => {
            let kind = if kind == ChartKind::Bar {
                reports::ChartKind::Bar
            } else {
                reports::ChartKind::Line
            };
            (
                kind,
                table
                    .rows
                    .iter()
                    .map(|row| {
                        Some(labels.cells.get(*row))
                            .filter(|cell| !cell.is_blank())
                            .map_or("(blank)".into(), |cell| formatter.show(cell).into())
                    })
                    .collect(),
            )
        }
    };
    let svg = if table.rows.is_empty() {
        "There are no rows to draw.".to_owned()
    } else {
        Chart {
            kind,
            title: title.to_owned(),
            x,
            series,
        }
        .svg()?
    };
    Ok(reports::from_html(&svg))
}
