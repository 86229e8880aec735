//! Collects what lies outside the table, to show it and to put it back in an export.

use super::bounds::Bounds;
use crate::ReadError;
use crate::grid::Grid;
use crate::outside::{figure_in, is_total};
use origin::limits::OUTSIDE_CELLS;
use origin::{Line, OutsideCell, Surround, cell_name};
use table::text::{listed, quoted};
use table::{Cell, RowId, Table, Value};

pub fn gather(
    grid: &Grid,
    bounds: &Bounds,
    table: &Table,
    warnings: &mut Vec<String>,
) -> Result<Surround, ReadError> {
    let span = bounds.span();
    let columns = &table.columns;
    // A text file's empty columns can still hold quotation marks or spaces.
    let all: Vec<u32> = if grid.text.is_some() {
        (0..grid.columns.len() as u32).collect()
    } else {
        grid.used_columns().collect()
    };
    let sides: Vec<u32> = all
        .iter()
        .copied()
        .filter(|column| !bounds.columns.contains(column))
        .collect();
    let mut kept = 0;
    let mut lines =
        |rows: &mut dyn Iterator<Item = RowId>, among: &[u32], place: &str, with_empty: bool| {
            let mut lines = Vec::new();
            for row in rows.filter(|row| grid.text.is_some() || grid.fill[*row as usize] > 0) {
                let line = line(grid, row, among);
                if with_empty || !line.cells.is_empty() {
                    kept += line.cells.len().max(1);
                    OUTSIDE_CELLS.check(kept)?;
                    lines.push(line);
                }
            }
            let cells = lines
                .iter()
                .flat_map(|line| line.cells.iter().map(|cell| (line.row, cell)))
                .filter(|(_, cell)| !cell.cell().is_blank());
            let shown = listed(cells.map(|(row, cell)| {
                format!("{} {}", cell_name(row, cell.column), quoted(&cell.text))
            }));
            if !shown.is_empty() {
                warnings.push(format!(
                    "{place} the table, kept for export but not counted as data: {shown}."
                ));
            }
            Ok::<_, ReadError>(lines)
        };
    let mut surround = Surround {
        above: lines(&mut (0..span.start), &all, "Above", true)?,
        beside: lines(
            &mut span.clone().take_while(|_| !sides.is_empty()),
            &sides,
            "Beside",
            false,
        )?,
        below: lines(&mut (span.end..grid.fill.len() as u32), &all, "Below", true)?,
        header: bounds
            .header
            .map(|row| line(grid, row, &all))
            .unwrap_or_default(),
        rows: span.clone(),
        columns: bounds.columns.clone(),
        width: grid.text.as_ref().map_or(0, |text| text.width),
        headerless: bounds.header.is_none(),
    };
    // An empty line of a text file is written back with the rows around it.
    surround
        .beside
        .retain(|line| grid.fill[line.row as usize] > 0 || bounds.rows.holds(line.row));
    for line in &mut surround.beside {
        line.alone = Some(line.row) != bounds.header && !bounds.rows.holds(line.row);
        let header_above = bounds.header.is_some_and(|header| header < line.row);
        line.row =
            bounds.rows.partition_point(|row| *row < line.row) as u32 + u32::from(header_above);
    }
    surround.tie_notes_to(&bounds.rows);
    for line in surround.below.iter_mut() {
        line.row -= span.end;
    }
    let near = surround
        .below
        .iter_mut()
        .filter(|line| !line.cells.is_empty())
        .take(30)
        .chain(surround.above.iter_mut().rev().take(10));
    let mut sums = vec![None; columns.len()];
    for cell in near.flat_map(|line| &mut line.cells) {
        let Ok(index) = columns.binary_search_by_key(&cell.column, |column| column.id) else {
            continue;
        };
        if let Some(written) = figure_in(cell.cell(), &columns[index]) {
            let sum = *sums[index].get_or_insert_with(|| columns[index].total(&table.data_rows()));
            cell.total_of = sum
                .filter(|sum| is_total(Value::Number(written), *sum))
                .map(|_| cell.column);
        }
    }
    Ok(surround)
}

fn line(grid: &Grid, row: RowId, columns: &[u32]) -> Line {
    let cells = columns.iter().filter_map(|index| {
        let column = &grid.columns[*index as usize];
        let Cell { text, tag } = Some(column.cells.get(row)).filter(|cell| *cell != Cell::BLANK)?;
        let format = tag
            .format()
            .and_then(|format| column.formats.get(format))
            .cloned();
        Some(OutsideCell {
            column: *index,
            text: text.to_owned(),
            tag,
            format,
            total_of: None,
        })
    });
    let verbatim = grid
        .text
        .as_ref()
        .map_or("", |text| text.verbatim.get(row).text);
    Line {
        row,
        cells: cells.collect(),
        verbatim: verbatim.to_owned(),
        alone: false,
        note_on: None,
    }
}
