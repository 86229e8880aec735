//! The table's columns: names, readings and formulas, with what the user should know about each.

use super::Finder;
use super::bounds::Bounds;
use crate::grid::{Grid, GridColumn};
use origin::{cell_name, column_letters};
use std::collections::{HashMap, HashSet};
use table::formula::{Formulas, NO_RESULT, Unusable};
use table::text::{counted, listed, match_key, quoted};
use table::{Column, Kind, Rows, Table};

pub fn build(
    grid: &Grid,
    bounds: &Bounds,
    finder: &Finder,
    warnings: &mut Vec<String>,
) -> Vec<Column> {
    let left_out = |id: &u32| grid.hidden.columns.contains(id) && !grid.hidden.included;
    let columns = bounds.columns.clone().filter(|id| !left_out(id)).map(|id| {
        let source = &grid.columns[id as usize];
        let header = bounds
            .header
            .map_or("", |row| source.cells.get(row).text)
            .to_owned();
        Column {
            id,
            header,
            cells: source.cells.clone(),
            formats: source.formats.clone(),
            ..Column::default()
        }
    });
    let mut table = Table {
        columns: columns.collect(),
        ..Table::default()
    };
    name_columns(&mut table.columns, bounds, warnings);

    // A reading may be meant for another file of the same job, so one that names no column here is
    // passed over.
    let chosen: HashMap<_, _> = finder
        .options
        .readings
        .iter()
        .filter_map(|(name, choice)| Some((table.find(name)?, *choice)))
        .collect();
    let by_header: HashMap<String, u32> = table
        .columns
        .iter()
        .map(|column| (match_key(&column.header), column.id))
        .collect();
    let count = table.columns.len();
    for (index, column) in table.columns.iter_mut().enumerate() {
        (finder.progress)(index as f32 / count as f32);
        let odd = match chosen.get(&index) {
            Some(choice) => column.read_as(*choice, &bounds.rows),
            None => column.detect_reading(&bounds.rows),
        };
        let odd = finder
            .options
            .settling(column)
            .map_or(odd, |choice| column.read_as(choice, &bounds.rows));
        column.formulas = formulas(&grid.columns[column.id as usize], bounds, &by_header);
        describe(column, odd, &bounds.rows, warnings);
    }
    let is_declared = finder.options.header.is_some() || grid.records || grid.declared.is_some();
    super::labels::mark_sources(&mut table.columns, &bounds.rows, is_declared);
    let with_formulas = listed(
        table
            .columns
            .iter()
            .filter(|column| column.formulas.is_some())
            .map(|column| quoted(&column.name)),
    );
    if !with_formulas.is_empty() {
        warnings.push(format!(
            "Formulas in {with_formulas} show the results stored in the file. They are marked ƒ."
        ));
    }
    table.columns
}

fn name_columns(columns: &mut [Column], bounds: &Bounds, warnings: &mut Vec<String>) {
    let tidy = |header: &str| {
        header
            .split(table::text::is_space)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let written: HashSet<String> = columns.iter().map(|column| tidy(&column.header)).collect();
    let mut uses = HashMap::new();
    let mut repeated = Vec::new();
    let mut unnamed = Vec::new();
    for column in columns {
        let own = tidy(&column.header);
        let stem = if own.is_empty() {
            format!("Column {}", column_letters(column.id))
        } else {
            own.clone()
        };
        let number = uses.entry(stem.clone()).or_insert(0);
        column.name = loop {
            *number += 1;
            let name = if *number == 1 {
                stem.clone()
            } else {
                format!("{stem} ({number})")
            };
            if name == own || !written.contains(&name) {
                break name;
            }
        };
        if own.is_empty() {
            unnamed.push(column);
        } else if column.name != own {
            repeated.push(quoted(&column.name));
        }
    }
    if !repeated.is_empty() {
        warnings.push(format!(
            "Some columns share a name, and are told apart here as {}. Exports keep the original \
             names.",
            listed(repeated)
        ));
    }
    for column in unnamed.iter().filter(|_| bounds.header.is_some()).take(5) {
        let filled: Vec<_> = bounds
            .rows
            .iter()
            .filter(|row| !column.cells.get(**row).is_blank())
            .map(|row| row + 1)
            .collect();
        warnings.extend(match filled.len() {
            0 => None,
            count if count * 2 > bounds.rows.len() => {
                Some(format!("{} has no name in the file.", quoted(&column.name)))
            }
            count => Some(format!(
                "{} has no name, and holds values in only {} of the file ({}). A stray separator \
                 may have shifted cells there.",
                quoted(&column.name),
                counted(count, "row"),
                listed(filled)
            )),
        });
    }
}

fn formulas(
    source: &GridColumn,
    bounds: &Bounds,
    by_header: &HashMap<String, u32>,
) -> Option<Formulas> {
    let first = *bounds.rows.first()?;
    let last = *bounds.rows.last()?;
    let overlaps =
        |rows: &std::ops::RangeInclusive<u32>| *rows.start() <= last && *rows.end() >= first;
    let within = |from: u32, to: u32| {
        from.max(bounds.columns.start)..to.saturating_add(1).min(bounds.columns.end)
    };
    let mut runs = source
        .formulas
        .iter()
        .filter(|run| overlaps(&run.rows))
        .peekable();
    let mut formulas = Formulas {
        example: runs.peek()?.example.clone(),
        ..Formulas::default()
    };
    for reads in runs.map(|run| &run.reads) {
        formulas.reads_anything |= reads.anything;
        formulas.sheets.extend(reads.sheets.iter().cloned());
        formulas.columns.extend(
            reads
                .own_row
                .iter()
                .flat_map(|(from, to)| within(*from, *to)),
        );
        for area in &reads.elsewhere {
            let columns = within(*area.columns.start(), *area.columns.end());
            // Below the table stand its totals, which move with every value above them.
            if *area.rows.end() >= first && !columns.is_empty() {
                formulas.reads_other_rows = true;
                formulas.columns.extend(columns);
            }
        }
        for (header, other_rows) in &reads.headers {
            formulas.reads_other_rows |= other_rows;
            match by_header.get(&match_key(header)) {
                Some(id) => _ = formulas.columns.insert(*id),
                None => formulas.reads_anything = true,
            }
        }
    }
    source.cells.tally(&bounds.rows, |cell, _| {
        formulas.unusable =
            (cell.text == NO_RESULT && cell.tag.kind() == Kind::Error).then_some(Unusable::Missing);
        formulas.unusable.is_none()
    });
    Some(formulas)
}

fn describe(column: &Column, odd: usize, rows: &Rows, warnings: &mut Vec<String>) {
    let name = quoted(&column.name);
    if column.check_results().is_err() {
        return warnings.push(format!(
            "{name} has formulas with no stored result, shown as {NO_RESULT}. Open the file in \
             Excel and save it to calculate them."
        ));
    }
    if let Some(question) = column.question(rows) {
        warnings.push(question.to_string());
    }
    let first = rows
        .iter()
        .filter(|_| odd > 0)
        .find(|row| column.reading.is_odd(column.cells.get(**row)));
    warnings.extend(first.map(|row| {
        let kind = column.reading.type_name();
        let example = quoted(column.cells.get(*row).text);
        format!(
            "{name} is read as {kind}s, apart from {}, such as {example} in {}.",
            counted(odd, "flagged cell"),
            cell_name(*row, column.id)
        )
    }));
}
