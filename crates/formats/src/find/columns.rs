//! The table's columns: names, readings and formulas, with what the user should know about each.

use super::bounds::{Bounds, View};
use super::stacked::joined_names;
use super::{Finder, date_lookalikes, labels};
use crate::grid::{FormulaRun, Grid, GridColumn};
use origin::address::Area;
use origin::{cell_name, column_letters};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use table::formula::{FormulaTexts, Formulas, NO_RESULT, Unusable};
use table::reading::Choice;
use table::roles::Roles;
use table::text::{counted, listed, match_key, quoted, unused_name};
use table::{Column, Kind, RowId, Rows, Table};

/// Gives a table that has its rows its columns.
pub fn build(
    table: &mut Table,
    grid: &Grid,
    bounds: &Bounds,
    finder: &Finder,
    warnings: &mut Vec<String>,
) {
    table.columns = with_headers(grid, bounds);
    let rows = sure_data_rows(table);
    name_columns(&mut table.columns, bounds, &rows, warnings);
    let options = finder.options;
    let by_header: HashMap<String, u32> = table
        .columns
        .iter()
        .map(|column| (match_key(&column.header), column.id))
        .collect();
    // An option may be meant for another file of the same job, so one that names no column here is
    // passed over.
    let readings_in = |table: &Table| -> HashMap<usize, Choice> {
        let readings = options.readings.iter();
        readings
            .filter_map(|(name, choice)| Some((table.find(name)?, *choice)))
            .collect()
    };
    let mut chosen = readings_in(table);
    let renamed = rename(table, &options.names);
    chosen.extend(readings_in(table));
    let count = table.columns.len();
    for (index, column) in table.columns.iter_mut().enumerate() {
        (finder.progress)(index as f32 / count as f32);
        let mut odd = match chosen.get(&index) {
            Some(choice) => column.read_as(*choice, &rows),
            None => column.detect_reading(&rows),
        };
        if !column.reading_chosen {
            date_lookalikes::settle(column, &rows);
        }
        if let Some(choice) = options.settling(column) {
            odd = column.read_as(choice, &rows);
        }
        let source = &grid.columns[column.id as usize];
        let runs = source.formulas.iter();
        let runs = runs.filter(|run| !is_added_up_here(run, column, &bounds.rows, &table.roles));
        column.formulas = formulas((grid, source), &Vec::from_iter(runs), bounds, &by_header);
        describe(column, odd, &rows, warnings);
    }
    let is_declared = options.header.is_some() || grid.records || grid.declared.is_some();
    labels::mark_sources(&mut table.columns, &rows, is_declared);
    for index in renamed {
        labels::mark_given(&mut table.columns[index]);
    }
    let with_formulas = listed(
        table
            .columns
            .iter()
            .filter(|column| column.formulas.is_some() && column.check_results().is_ok())
            .map(|column| quoted(&column.name)),
    );
    if !with_formulas.is_empty() {
        warnings.push(format!(
            "Formulas in {with_formulas} show the results stored in the file. They are marked ƒ."
        ));
    }
}

fn with_headers(grid: &Grid, bounds: &Bounds) -> Vec<Column> {
    let is_left_out = |id: &u32| grid.hidden.columns.contains(id) && !grid.hidden.included;
    let ids: Vec<u32> = bounds
        .columns
        .clone()
        .filter(|id| !is_left_out(id))
        .collect();
    let is_joined = bounds.header_rows.len() > 1;
    let joined = is_joined
        .then(|| joined_names(&View::new(grid, &bounds.columns), &bounds.header_rows, &ids));
    let column = |(index, id): (usize, &u32)| {
        let source = &grid.columns[*id as usize];
        let written = bounds.header.map_or("", |row| source.cells.get(row).text);
        Column {
            id: *id,
            header: joined
                .as_ref()
                .map_or(written, |names| &names[index])
                .to_owned(),
            subheader: is_joined.then(|| written.to_owned()),
            cells: source.cells.clone(),
            formats: source.formats.clone(),
            formula_texts: FormulaTexts {
                shown: source.formula_texts.clone(),
                ..FormulaTexts::default()
            },
            ..Column::default()
        }
    };
    ids.iter().enumerate().map(column).collect()
}

/// The rows that say how a column is read. One that may be a balance or a total does not.
fn sure_data_rows(table: &Table) -> Arc<Rows> {
    let mut sure = table.clone();
    if !table.roles.rows.is_empty() {
        sure.keep_rows(|row| table.roles.get(row).is_none());
    }
    sure.rows
}

/// Returns the indexes of the columns that got a new name. One that is taken is numbered.
fn rename(table: &mut Table, names: &BTreeMap<String, String>) -> Vec<usize> {
    let wanted = names.iter().filter(|(_, new)| !new.trim().is_empty());
    let wanted: Vec<_> = wanted
        .filter_map(|(old, new)| Some((table.find(old)?, new.trim())))
        .collect();
    for (index, _) in &wanted {
        table.columns[*index].name.clear();
    }
    for (index, new) in &wanted {
        let name = unused_name(new, |name| {
            table.columns.iter().any(|other| other.name == name)
        });
        table.columns[*index].rename(&name);
    }
    wanted.into_iter().map(|(index, _)| index).collect()
}

/// Subtotals are added up again here, so their formulas never go out of date.
fn is_added_up_here(run: &FormulaRun, column: &Column, rows: &Rows, roles: &Roles) -> bool {
    let is_added = |row: RowId| {
        roles
            .get(row)
            .is_some_and(|own| !own.in_doubt && own.sums.contains(&column.id))
    };
    let has_formula = |row: &RowId| rows.holds(*row) && column.cells.get(*row).tag.is_formula();
    !roles.rows.is_empty() && run.rows.clone().filter(has_formula).all(is_added)
}

fn name_columns(columns: &mut [Column], bounds: &Bounds, rows: &Rows, warnings: &mut Vec<String>) {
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
        let filled: Vec<_> = rows
            .iter()
            .filter(|row| !column.cells.get(**row).is_blank())
            .map(|row| row + 1)
            .collect();
        warnings.extend(match filled.len() {
            0 => None,
            count if count * 2 > rows.len() => {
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

/// Whether there is a formula in the area that is not one of the table's own.
fn holds_formula(grid: &Grid, area: &Area, bounds: &Bounds) -> bool {
    let span = bounds.span();
    let mut columns = (0..)
        .zip(&grid.columns)
        .filter(|(id, _)| area.columns.contains(id));
    columns.any(|(id, column)| {
        column.formulas.iter().any(|run| {
            let first = *run.rows.start().max(area.rows.start());
            let last = *run.rows.end().min(area.rows.end());
            let is_own =
                bounds.columns.contains(&id) && span.contains(&first) && span.contains(&last);
            first <= last && !is_own
        })
    })
}

fn formulas(
    (grid, source): (&Grid, &GridColumn),
    runs: &[&FormulaRun],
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
    let mut runs = runs.iter().filter(|run| overlaps(&run.rows)).peekable();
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
            // Around the table stand its totals, which move with every value in it.
            formulas.reads_anything |= holds_formula(grid, area, bounds);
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
            "{name} has formulas with no stored result, shown as {NO_RESULT}. In an .xlsx \
             file they are worked out when a step or a download needs them."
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
