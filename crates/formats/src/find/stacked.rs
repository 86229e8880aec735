//! Headers of several rows, and the names that they give.

use super::bounds::View;
use super::header::{is_year, usual_class};
use super::roles::is_rule;
use table::RowId;
use table::naming::is_usual_label;
use table::reading::{Class, class_of, is_placeholder};
use table::text::match_key;

const MAX_HEADER_ROWS: usize = 4;

/// The rows of the header that `rows[found]` is one of, by their places in `rows`.
pub fn extent(view: &View, rows: &[RowId], found: usize) -> std::ops::Range<usize> {
    let mut extent = found..found + 1;
    let is_adjacent = |upper: usize| rows.get(upper + 1) == Some(&(rows[upper] + 1));
    while extent.len() < MAX_HEADER_ROWS
        && is_adjacent(extent.end - 1)
        && continues_header(view, &rows[extent.start..], extent.len())
    {
        extent.end += 1;
    }
    while extent.len() < MAX_HEADER_ROWS
        && extent.start > 0
        && is_adjacent(extent.start - 1)
        && heads_groups(view, rows[extent.start - 1], &rows[extent.clone()])
    {
        extent.start -= 1;
    }
    extent
}

fn text<'a>(view: &View<'a>, row: RowId, column: u32) -> &'a str {
    view.grid.cell(row, column).text.trim()
}

/// Whether some columns have no name, or the same one, in these rows.
fn lacks_names(view: &View, header: &[RowId], among: &[u32]) -> bool {
    let name = |column: &u32| {
        let parts = header
            .iter()
            .map(|row| match_key(text(view, *row, *column)));
        parts.collect::<String>()
    };
    let mut names: Vec<String> = among.iter().map(name).collect();
    names.sort_unstable();
    names.first().is_some_and(String::is_empty) || names.windows(2).any(|pair| pair[0] == pair[1])
}

/// Whether `rows[next]` holds more of the names, and is not the first record.
fn continues_header(view: &View, rows: &[RowId], next: usize) -> bool {
    let (header, row, below) = (&rows[..next], rows[next], &rows[next + 1..]);
    let filled: Vec<u32> = view.filled_columns(row).collect();
    let is_name = |column: &u32| {
        let cell = view.grid.cell(row, *column);
        (class_of(cell) == Class::Text || is_year(cell.text)) && !is_placeholder(cell.text)
    };
    if !filled.iter().all(is_name) || is_rule(view, row) {
        return false;
    }
    let usual = |column: u32| usual_class(view, column, below);
    let over_figures = filled
        .iter()
        .filter(|column| usual(**column) == Class::Number)
        .count();
    let over_dates = filled
        .iter()
        .filter(|column| usual(**column) == Class::Date)
        .count();
    let has_years = filled
        .iter()
        .any(|column| is_year(text(view, row, *column)));
    let is_needed = lacks_names(view, header, &filled);
    let first = view.columns[0];
    let corner = text(view, row, first);
    let has_no_key = corner.is_empty() || corner == text(view, header[next - 1], first);
    let labels = filled
        .iter()
        .filter(|column| is_usual_label(text(view, row, **column)))
        .count();
    let names_all =
        filled.len() > 2 && over_figures + over_dates > 1 && !lacks_names(view, &[row], &filled);
    match over_figures {
        _ if has_years => is_needed && has_no_key && over_figures > 1,
        // A table of text has only the gaps in its header to go by.
        0 => is_needed && has_no_key && filled.len() > 1 && labels * 2 > filled.len(),
        _ => {
            has_no_key
                || (is_needed && filled.len() > 1)
                || (names_all && (over_dates > 0 || labels > 1))
        }
    }
}

/// Whether a row just above the header holds the names of groups of its columns.
fn heads_groups(view: &View, row: RowId, header: &[RowId]) -> bool {
    let cells: Vec<_> = view.filled(row).collect();
    let places: Vec<u32> = cells.iter().map(|(column, _)| *column).collect();
    let named: Vec<u32> = view.filled_columns(header[header.len() - 1]).collect();
    let is_heading = |(_, cell): &(u32, table::Cell)| {
        let is_name = class_of(*cell) != Class::Number || is_year(cell.text);
        is_name
            && !cell.text.contains(": ")
            && !cell.text.trim_end().ends_with(':')
            && cell.text.len() < 60
    };
    let starts_at_corner = places.first() == view.columns.first();
    let is_title_or_particulars =
        starts_at_corner && view.columns.starts_with(&places) && places.len() <= 2;
    if is_title_or_particulars || is_rule(view, row) || !cells.iter().all(is_heading) {
        return false;
    }
    let is_merged = |column: &u32| view.grid.merge_at(row, *column).is_some();
    let spanned: Vec<u32> = view
        .columns
        .iter()
        .copied()
        .filter(|column| named.contains(column) || places.contains(column))
        .collect();
    let are_over_names = places.iter().all(|column| named.contains(column));
    let is_needed = lacks_names(view, header, &spanned);
    let has_dates = cells.iter().any(|(_, cell)| class_of(*cell) == Class::Date);
    let is_dense = places.len() * 2 > named.len();
    match starts_at_corner {
        true => {
            (is_needed && (places.len() > 2 || is_merged(&places[1])))
                || (is_dense && are_over_names && !has_dates)
        }
        false => {
            (is_needed && (are_over_names || places.len() > 1))
                || (are_over_names && (places.len() > 1 || is_merged(&places[0])))
        }
    }
}

/// Each column's name from all the rows of the header, such as `Actual Amount`.
pub fn joined_names(view: &View, header: &[RowId], columns: &[u32]) -> Vec<String> {
    let mut parts: Vec<Vec<&str>> = vec![Vec::new(); columns.len()];
    for (depth, row) in header.iter().enumerate() {
        let own = match header.get(depth + 1) {
            Some(below) => spread(view, *row, *below, columns),
            None => columns
                .iter()
                .map(|column| text(view, *row, *column))
                .collect(),
        };
        for (parts, part) in parts.iter_mut().zip(own) {
            if !part.is_empty() && parts.last() != Some(&part) {
                parts.push(part);
            }
        }
    }
    parts.iter().map(|parts| parts.join(" ")).collect()
}

/// What an upper row of the header says of each column. A group's name covers the columns to its
/// right, as far as a merge says, or else up to the next group.
fn spread<'a>(view: &View<'a>, row: RowId, below: RowId, columns: &[u32]) -> Vec<&'a str> {
    let mut texts: Vec<&str> = columns
        .iter()
        .map(|column| text(view, row, *column))
        .collect();
    let lower: Vec<&str> = columns
        .iter()
        .map(|column| text(view, below, *column))
        .collect();
    let is_group = |place: &usize| {
        !texts[*place].is_empty() && !lower[*place].is_empty() && texts[*place] != lower[*place]
    };
    let groups: Vec<usize> = (0..columns.len()).filter(is_group).collect();
    let has_merges = groups
        .iter()
        .any(|place| view.grid.merge_at(row, columns[*place]).is_some());
    // Long names that are broken over two rows stand side by side.
    let are_broken_names = groups.windows(2).any(|pair| pair[0] + 1 == pair[1]);
    let repeats_names = lacks_names(
        view,
        &[below],
        &Vec::from_iter(
            columns
                .iter()
                .copied()
                .skip(groups.first().copied().unwrap_or(0)),
        ),
    );
    let mut earlier: Option<Vec<&str>> = None;
    for start in groups.iter().copied() {
        let is_under = |place: &usize| texts[*place].is_empty() && !lower[*place].is_empty();
        let mut end = start + 1 + (start + 1..columns.len()).take_while(is_under).count();
        if has_merges {
            let last = view
                .grid
                .merge_at(row, columns[start])
                .map_or(0, |merge| *merge.columns.end());
            end = end.min(
                columns
                    .partition_point(|column| *column <= last)
                    .max(start + 1),
            );
        } else if are_broken_names && !repeats_names {
            continue;
        } else if let Some(earlier) =
            earlier.filter(|earlier| lower[start..end].starts_with(earlier))
        {
            // The last group is as wide as the one before it, and what follows is on its own.
            end = start + earlier.len();
        }
        let name = texts[start];
        texts[start..end].fill(name);
        earlier = Some(lower[start..end].to_vec());
    }
    texts
}
