//! Which row holds the column names, if any does.

use super::bounds::View;
use std::ops::Range;
use table::RowId;
use table::reading::{Class, class_of};

const SAMPLE_ROWS: usize = 60;
const MAX_HEADINGS: usize = 4;
const YEARS: Range<i32> = 1900..2100;

/// The table's first row, and whether it is a header. `rows` are those that hold anything, and
/// there is one.
pub fn find(view: &View, rows: &[RowId]) -> (RowId, bool) {
    let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
    let fills: Vec<usize> = rows.iter().map(|row| view.fill(*row)).collect();
    let mut sorted = fills.clone();
    sorted.sort_unstable();
    let wide = sorted[((sorted.len() - 1) * 3 / 4).max(1).min(sorted.len() - 1)];
    let is_label = |index: usize| {
        let text = view
            .filled(rows[index])
            .next()
            .map_or("", |(_, cell)| cell.text.trim());
        let last_of = |index| {
            view.filled(rows[index])
                .last()
                .map_or("", |(_, cell)| cell.text.trim())
        };
        (text.ends_with(':') && !last_of(index).ends_with(':') && fills[index] <= 4)
            || text.starts_with("# ")
    };
    let full_from = |start: usize| {
        (start..rows.len()).find(|index| fills[*index] * 3 > wide * 2 && !is_label(*index))
    };
    let mut index = full_from(0).unwrap_or(0);

    // A few lines of particulars, an empty row, and then a wider table.
    let block_end =
        |start: usize| (start + 1..rows.len()).find(|next| rows[*next] > rows[next - 1] + 1);
    while let Some(next) = block_end(index)
        .filter(|end| end - index <= 6)
        .and_then(full_from)
    {
        let widest_so_far = fills[index..next].iter().max().copied().unwrap_or(0);
        let introduces = is_all_text(view, rows[next])
            && !looks_like_data(view, &rows[next..])
            && has_typed_column(view, &rows[next..]);
        if !(is_all_text(view, rows[next])
            && (fills[next] > widest_so_far || (introduces && !is_all_text(view, rows[index]))))
        {
            break;
        }
        index = next;
    }

    // A header with blank names is not full, so look at the rows above.
    while index > 0 && !is_label(index - 1) {
        let above = rows[index - 1];
        let corner = view
            .filled(rows[index])
            .next()
            .map_or(0, |(column, _)| column);
        let empty_corner = view.grid.cell(above, corner).is_blank();
        let adjacent = above + 1 == rows[index];
        let is_typed = has_typed_column(view, &rows[index..]);
        let names = if is_typed {
            looks_like_data(view, &rows[index..]) && (fills[index - 1] > 1 || empty_corner)
        } else {
            adjacent && (fills[index - 1] > 1 || empty_corner) && fills[index - 1] * 2 >= wide
        };
        index -= usize::from(names);
        if !(names && is_typed) {
            break;
        }
    }
    if !looks_like_data(view, &rows[index..]) {
        return (rows[index], true);
    }
    above_headings(view, rows, index).map_or((rows[index], false), |header| (header, true))
}

/// A profit and loss account names just its columns of figures, and has headings under those names.
fn above_headings(view: &View, rows: &[RowId], first_record: usize) -> Option<RowId> {
    let (corner, _) = view.filled(rows[first_record]).next()?;
    let is_heading = |row: &RowId| view.filled(*row).all(|(column, _)| column <= corner);
    let mut above = rows[..first_record].iter().rev().take(MAX_HEADINGS + 1);
    let names = *above.find(|row| !is_heading(row))?;
    let mut figures = view.filled(rows[first_record]).skip(1);
    let is_named = figures.all(|(column, _)| !view.grid.cell(names, column).is_blank());
    (is_named && view.grid.cell(names, corner).is_blank()).then_some(names)
}

pub fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year| YEARS.contains(&year))
}

fn is_all_text(view: &View, row: RowId) -> bool {
    view.filled(row)
        .all(|(_, cell)| class_of(cell) == Class::Text)
}

/// What most cells of a column look like, among some rows.
pub fn usual_class(view: &View, column: u32, rows: &[RowId]) -> Class {
    let classes = rows
        .iter()
        .take(20)
        .map(|row| class_of(view.grid.cell(*row, column)));
    let classes: Vec<Class> = classes.filter(|class| *class != Class::Blank).collect();
    let most =
        |class: &Class| classes.iter().filter(|other| *other == class).count() * 2 > classes.len();
    [Class::Number, Class::Date, Class::Span, Class::Bool]
        .into_iter()
        .find(most)
        .unwrap_or(if classes.is_empty() {
            Class::Blank
        } else {
            Class::Text
        })
}

fn has_typed_column(view: &View, rows: &[RowId]) -> bool {
    view.columns.iter().any(|column| {
        !matches!(
            usual_class(view, *column, &rows[1..]),
            Class::Text | Class::Blank
        )
    })
}

/// Whether the first row is of a piece with those below: numbers over numbers, dates over dates.
fn looks_like_data(view: &View, rows: &[RowId]) -> bool {
    let mut typed = 0;
    let mut numbers = Vec::new();
    for (column, cell) in view.filled(rows[0]) {
        match (class_of(cell), usual_class(view, column, &rows[1..])) {
            (Class::Text, Class::Text)
                if cell.text.contains('@')
                    && cell.text.contains('.')
                    && !cell.text.trim().contains(' ') =>
            {
                typed += 1
            }
            (_, Class::Text | Class::Blank) => {}
            (own, usual) if own == usual => {
                typed += 1;
                numbers.extend(cell.text.trim().parse::<i32>());
            }
            _ => return false,
        }
    }
    // Years or months across the top are names, unless the rows below are just like them.
    let counts_up = numbers.len() == typed
        && numbers.len() > 1
        && numbers
            .windows(2)
            .all(|pair| pair[0].abs_diff(pair[1]) == 1);
    let years = numbers.len() == typed && numbers.iter().all(|number| YEARS.contains(number));
    let has_year = |row: &RowId| view.filled(*row).any(|(_, cell)| is_year(cell.text));
    let labelled = view.filled(rows[0]).count() > typed || view.fill(rows[0]) < view.columns.len();
    let are_names = (years && !rows[1..].iter().all(has_year))
        || (counts_up && labelled && (years || typed > 3));
    typed > 0 && !are_names
}
