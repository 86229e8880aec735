//! Collects what lies outside the table, to show it and to put it back in an export.

use super::bounds::Bounds;
use super::parts::Part;
use crate::ReadError;
use crate::grid::Grid;
use origin::limits::OUTSIDE_CELLS;
use origin::{Line, OutsideCell, Surround, cell_name};
use table::roles::is_total;
use table::text::{listed, quoted};
use table::{Cell, Role, RowId, Table};

/// `reach` is the table's own part of the grid, or more.
pub fn gather(
    grid: &Grid,
    bounds: &Bounds,
    table: &Table,
    [own, reach]: [&Part; 2],
    warnings: &mut Vec<String>,
) -> Result<Surround, ReadError> {
    let span = bounds.span();
    // A text file's empty columns can still hold quotation marks or spaces.
    let all: Vec<u32> = if grid.text.is_some() {
        reach.columns.clone().collect()
    } else {
        grid.used_columns()
            .filter(|column| reach.columns.contains(column))
            .collect()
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
                let mut line = line(grid, row, among);
                line.alone = !own.rows.contains(&row);
                if with_empty || !line.cells.is_empty() {
                    kept += line.cells.len().max(1);
                    OUTSIDE_CELLS.check(kept)?;
                    lines.push(line);
                }
            }
            let cells = lines
                .iter()
                .flat_map(|line| line.cells.iter().map(|cell| (line.row, cell)))
                .filter(|(row, cell)| own.rows.contains(row) && own.columns.contains(&cell.column))
                .filter(|(row, cell)| !cell.cell().is_blank() && !bounds.header_rows.contains(row));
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
        above: lines(&mut (reach.rows.start..span.start), &all, "Above", true)?,
        beside: lines(
            &mut span.clone().take_while(|_| !sides.is_empty()),
            &sides,
            "Beside",
            false,
        )?,
        below: lines(&mut (span.end..reach.rows.end), &all, "Below", true)?,
        header: bounds
            .header
            .map(|row| line(grid, row, &all))
            .unwrap_or_default(),
        rows: span.clone(),
        columns: bounds.columns.clone(),
        width: grid.text.as_ref().map_or(0, |text| text.width),
        headerless: bounds.header.is_none(),
        room: None,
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
    mark_totals(&mut surround, bounds, table);
    for line in surround.below.iter_mut() {
        line.row -= span.end;
    }
    Ok(surround)
}

/// Marks the figures near the table that are its columns' totals. A balance that happens to equal
/// one is not.
fn mark_totals(surround: &mut Surround, bounds: &Bounds, table: &Table) {
    let inference = &bounds.inference;
    let could_hold_totals = |line: &&mut Line| {
        !line.alone && !line.cells.is_empty() && inference.roles.of(line.row) != Role::Balance
    };
    let below = surround.below.iter_mut().filter(could_hold_totals).take(30);
    let above = surround
        .above
        .iter_mut()
        .rev()
        .filter(could_hold_totals)
        .take(10);
    let rows = table.data_rows();
    let mut sums = vec![None; table.columns.len()];
    for line in below.chain(above) {
        for cell in &mut line.cells {
            let Ok(index) = table
                .columns
                .binary_search_by_key(&cell.column, |column| column.id)
            else {
                continue;
            };
            let column = &table.columns[index];
            let is_other = !cell.tag.is_formula()
                && inference.other_figures.contains(&(line.row, cell.column));
            if let Some(written) = column.figure_in(cell.cell()).filter(|_| !is_other) {
                let sum = *sums[index].get_or_insert_with(|| column.total(&rows));
                cell.total_of = sum
                    .filter(|sum| is_total(written, *sum))
                    .map(|_| cell.column);
            }
        }
    }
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
            formula: Some(column.formula_texts.get(row).text.to_owned())
                .filter(|own| !own.is_empty()),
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
        file_row: Some(row),
    }
}
