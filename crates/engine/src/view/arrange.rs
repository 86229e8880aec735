//! Putting rows on lines: sorted and filtered afresh, or kept where they are.

use super::listing::Line;
use super::{Options, View, shown_column};
use crate::EngineError;
use crate::review::Tab;
use std::collections::HashMap;
use std::sync::Arc;
use steps::{Condition, Literal, SortKey, Test};
use table::change::{Change, Fate};
use table::text::match_key;
use table::{Cell, Column, ColumnId, Formatter, RowId, Table, Value};

const SIGNS: [(&str, Test); 6] = [
    (">=", Test::AtLeast),
    ("<=", Test::AtMost),
    ("<>", Test::NotEquals),
    (">", Test::Greater),
    ("<", Test::Less),
    ("=", Test::Equals),
];

pub fn arranged(tab: &Tab, options: &Options) -> Result<Vec<Line>, EngineError> {
    let change = &tab.change;
    let mut rows = change.lines();
    if let Some(focus) = &options.focus {
        rows.retain(|row| focus.rows.holds(*row));
    } else if options.changes_only {
        rows.retain(|row| change.fate(*row) != Fate::Same);
    }
    if let Some((id, text)) = &options.filter
        && let Some(table) = column_alone(change, *id, &rows)
    {
        let matches = matching(&table, text.trim())?;
        rows.retain(|row| matches[*row as usize]);
    }
    if let Some((id, descending)) = options.sort
        && let Some(table) = column_alone(change, id, &rows)
    {
        let column = table.columns[0].name.as_str().into();
        rows = steps::sorted_rows(&table, &[SortKey { column, descending }])?.to_vec();
    }
    let is_narrowed = options.changes_only || options.focus.is_some();
    if !is_narrowed || tab.twins.is_empty() {
        return Ok(rows.into_iter().map(Line::of).collect());
    }
    let twins: HashMap<RowId, RowId> = tab
        .twins
        .iter()
        .copied()
        .filter(|(row, _)| !change.after.rows.holds(*row))
        .collect();
    let mut lines = Vec::new();
    for row in rows {
        lines.push(Line::of(row));
        if let Some(kept) = twins.get(&row) {
            lines.push(Line {
                row: *kept,
                is_twin: true,
            });
        }
    }
    Ok(lines)
}

/// The earlier view's lines, less rows that are gone. New rows go at `inserted_at`, or else above
/// the row that follows them in the table.
pub fn kept(earlier: &View, change: &Change, inserted_at: Option<u32>) -> Vec<Line> {
    let has =
        |change: &Change, row: RowId| change.before.rows.holds(row) || change.after.rows.holds(row);
    let mut lines = earlier.listing.lines.clone();
    lines.retain(|line| has(change, line.row));
    let mut above = HashMap::<RowId, Vec<Line>>::new();
    let mut waiting = Vec::new();
    for row in change.after.rows.iter().copied() {
        if !has(&earlier.tab.change, row) {
            waiting.push(Line::of(row));
        } else if inserted_at.is_none() && !waiting.is_empty() {
            above.insert(row, std::mem::take(&mut waiting));
        }
    }
    if !above.is_empty() {
        for line in std::mem::take(&mut lines) {
            lines.extend(above.remove(&line.row).unwrap_or_default());
            lines.push(line);
        }
        // The rows that these stand above are out of view.
        let mut stranded: Vec<Line> = above.into_values().flatten().collect();
        stranded.sort_by_key(|line| line.row);
        lines.extend(stranded);
    }
    let place = inserted_at.map_or(lines.len(), |line| lines.len().min(line as usize));
    lines.splice(place..place, waiting);
    lines
}

/// Looking at a column takes its likelier reading, and its stored results as they are.
fn column_alone(change: &Change, id: ColumnId, rows: &[RowId]) -> Option<Table> {
    let place = change.columns.iter().find(|place| place.id == id)?;
    let column = Column {
        alternative: None,
        formulas: None,
        ..shown_column(change, place)?.clone()
    };
    Some(Table {
        columns: vec![column],
        rows: Arc::new(rows.to_vec().into()),
        ..Table::default()
    })
}

/// Whether each row id passes the filter.
fn matching(table: &Table, filter: &str) -> Result<Vec<bool>, EngineError> {
    let column = &table.columns[0];
    let comparison = SIGNS
        .into_iter()
        .find_map(|(sign, test)| Some((test, filter.strip_prefix(sign)?.trim())));
    let Some((test, text)) = comparison else {
        return Ok(containing(column, &table.rows, filter));
    };
    // It means what it would if it were typed into the column.
    let as_written = || {
        column
            .reading
            .value(Cell::written(text))
            .detached()
            .filter(|value| matches!(value, Value::Number(_)))
    };
    let value = match column.entered_value(text, Cell::BLANK).or_else(as_written) {
        Some(Value::Number(number)) => number
            .to_string()
            .parse()
            .map_or(Literal::Text(text.into()), Literal::Number),
        Some(value) => Literal::Text(value.to_string()),
        None => Literal::Text(text.into()),
    };
    let condition = Condition {
        column: column.name.as_str().into(),
        test,
        value,
        exact: false,
    };
    Ok(steps::matching_rows(table, &[condition], false)?)
}

/// Whether each row id's cell holds the text, as it is shown or as it is stored.
pub fn containing(column: &Column, rows: &table::Rows, wanted: &str) -> Vec<bool> {
    let wanted = match_key(wanted);
    let formatter = Formatter::new(column);
    let mut key = String::new();
    let mut holds = |text: &str| {
        key.clear();
        table::text::push_match_key(text, &mut key);
        key.contains(&wanted)
    };
    column.cells.map(rows, |cell| {
        holds(cell.text) || (cell.tag.format().is_some() && holds(&formatter.show(cell)))
    })
}
