//! Steps that choose and order rows. None of them touches a cell.

use super::meanings::require_order;
use super::read::{meaning, results, some};
use super::{conditions, order};
use crate::formula::{self, Row};
use crate::keys::{By, Likeness};
use crate::{ColumnName, Condition, Keep, Keys, Report, SortKey, StepError, keys};
use jiff::civil::DateTime;
use std::sync::Arc;
use table::text::{grouped, listed, quoted};
use table::{Column, Reading, Rows, Table, Value};

/// Whether each row id meets all the conditions, or any one.
pub fn matching_rows(table: &Table, all: &[Condition], any: bool) -> Result<Vec<bool>, StepError> {
    let mut matches = vec![!any; table.rows.held().len()];
    // A later condition sees only the rows still undecided, so an earlier one can set aside cells
    // that it would refuse.
    let mut open = table.clone();
    for (index, condition) in all.iter().enumerate() {
        let answers = conditions::evaluate(&open, condition)?;
        for row in open.rows.iter() {
            matches[*row as usize] = answers[*row as usize];
        }
        if index + 1 < all.len() {
            open.rows = open.rows.part(|row| answers[row as usize] != any);
        }
    }
    Ok(matches)
}

pub fn filter(
    table: &mut Table,
    (all, any, formula): (&[Condition], bool, &str),
    keep: bool,
    today: Option<DateTime>,
    report: &mut Report,
) -> Result<(), StepError> {
    if all.is_empty() && formula.is_empty() {
        return Err(StepError::Needs("a condition or a formula"));
    }
    let mut matches = matching_rows(table, all, any)?;
    if !formula.is_empty() {
        let expression = formula::parse(formula, table, report)?;
        let mut blanks = Vec::new();
        for (position, id) in (0..).zip(table.rows.iter().copied()) {
            let row = Row::new(table, id, position, today);
            if matches[id as usize] != any {
                matches[id as usize] = row.is_true(&expression)?;
            }
            if row.compared_blank.get() {
                blanks.push(id);
            }
        }
        report.warn_of(blanks, |rows| {
            format!("{rows} where the formula compares with a blank, which counts as false.")
        });
    }
    let before = table.clone();
    table.keep_rows(|row| matches[row as usize] == keep);
    let removed: Rows = before
        .rows
        .iter()
        .copied()
        .filter(|row| matches[*row as usize] != keep)
        .collect();
    let mut named: Vec<&Column> = all
        .iter()
        .filter_map(|condition| results(&before, &condition.column).ok())
        .collect();
    named.dedup_by_key(|column| column.id);
    for column in named.into_iter().take(3) {
        report.note(format!(
            "{} in removed rows: {}. In kept rows: {}.",
            quoted(&column.name),
            values(column, &removed),
            values(column, &table.rows)
        ));
    }
    if removed.is_empty() || table.rows.is_empty() {
        report.warn(format!(
            "This removes {}. Check how the value is spelt.",
            if removed.is_empty() {
                "no rows"
            } else {
                "every row"
            }
        ));
    }
    Ok(())
}

fn values(column: &Column, rows: &Rows) -> String {
    const MAX_LISTED: usize = 5_000;
    let mut seen = foldhash::HashSet::default();
    column.cells.tally(rows, |cell, _| {
        !seen.insert(cell.text) || seen.len() <= MAX_LISTED
    });
    if seen.len() > MAX_LISTED {
        return format!("over {} different values", grouped(MAX_LISTED));
    }
    let each = table::profile::spellings(column, rows).into_iter();
    let list = listed(each.map(|(text, count)| {
        format!(
            "{} ({})",
            if text.is_empty() {
                "blank".into()
            } else {
                quoted(text)
            },
            grouped(count)
        )
    }));
    if list.is_empty() { "none".into() } else { list }
}

pub fn sort(table: &mut Table, keys: &[SortKey]) -> Result<(), StepError> {
    for key in keys {
        require_order(table, meaning(table, &key.column)?)?;
    }
    table.rows = sorted_rows(table, keys)?;
    Ok(())
}

pub fn sorted_rows(table: &Table, keys: &[SortKey]) -> Result<Arc<Rows>, StepError> {
    let mut rows = table.rows.to_vec();
    for key in some(keys)?.iter().rev() {
        let (ranks, count) =
            order::ranks(meaning(table, &key.column)?, &table.rows, key.descending);
        rows = order::bucket(&rows, &ranks, count).0;
    }
    Ok(if rows[..] == table.rows[..] {
        table.rows.clone()
    } else {
        Arc::new(rows.into())
    })
}

pub fn top(table: &mut Table, most: u32, by: &By<ColumnName>) -> Result<(), StepError> {
    let Keys {
        codes: [codes],
        count,
    } = Keys::of(table, by)?;
    let mut taken = vec![0; count + 1];
    table.keep_rows(|row| {
        let taken = &mut taken[codes[row as usize] as usize];
        *taken += 1;
        *taken <= most
    });
    Ok(())
}

pub fn dedupe(
    table: &mut Table,
    names: &[ColumnName],
    keep: Keep,
    exact: Option<bool>,
    flag: &str,
    report: &mut Report,
) -> Result<(), StepError> {
    // Two cells are alike under either reading of an ambiguous column, so there is nothing to ask.
    let columns: Vec<[&Column; 1]> = match names {
        [] => table
            .columns
            .iter()
            .map(|column| results(table, &column.name).map(|column| [column]))
            .collect::<Result<_, _>>()?,
        _ => names
            .iter()
            .map(|name| results(table, name).map(|column| [column]))
            .collect::<Result<_, _>>()?,
    };
    let likeness = match exact {
        Some(true) => Likeness::SameCaseAndSpaces,
        _ => Likeness::of(exact),
    };
    let Keys {
        codes: [codes],
        count,
    } = Keys::asking([table], &columns, likeness)?;
    let mut kept = vec![u32::MAX; count + 1];
    for row in table.rows.iter() {
        let slot = &mut kept[codes[*row as usize] as usize];
        if keep == Keep::Last || *slot == u32::MAX {
            *slot = *row;
        }
    }
    let twin = |row: u32| {
        Some(kept[codes[row as usize] as usize])
            .filter(|kept| *kept != row && codes[row as usize] != keys::BLANK)
    };
    let blanks: Vec<_> = table
        .rows
        .iter()
        .copied()
        .filter(|row| codes[*row as usize] == keys::BLANK)
        .collect();
    if blanks.len() > 1 {
        report.warn_of(blanks, |rows| {
            format!("{rows} with nothing to compare, all kept.")
        });
    }
    if !flag.is_empty() {
        let flags = crate::results::of_values(
            &crate::results::model(table, Reading::Bool),
            &table.rows,
            |row| Value::Bool(twin(row).is_some()),
        );
        return crate::results::add(table, table.columns.len(), flags, flag);
    }
    report.twins = table
        .rows
        .iter()
        .filter_map(|row| Some((*row, twin(*row)?)))
        .collect();
    table.keep_rows(|row| twin(row).is_none());
    Ok(())
}
