//! Gives a sheet, as it is now, the ids that its rows and columns had when it was last seen.
//!
//! A sheet has no ids of its own, and any cell may have been corrected, so no column is trusted as
//! a key.

use super::likeness::Likeness;
use crate::compare::{ColumnPair, Pairing, shared_columns};
use origin::{HasOrigin, Origin};
use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;
use steps::Keys;
use table::{Cells, Column, RowId, Table};

const MAX_COLUMNS_TRIED: usize = 50;

pub fn under_ids_of(base: &Table, fresh: &Table) -> Table {
    let pairing = pair_rows(base, fresh, pair_columns(base, fresh));
    let mut table = Table {
        columns: Vec::new(),
        ..base.clone()
    };
    let ids: Vec<RowId> = fresh
        .rows
        .iter()
        .map(|row| {
            pairing
                .partner(*row)
                .unwrap_or_else(|| table.new_rows(1).start)
        })
        .collect();
    let source: HashMap<RowId, RowId> = ids
        .iter()
        .copied()
        .zip(fresh.rows.iter().copied())
        .collect();
    table.rows = Arc::new(ids.into());
    let mut column_ids = HashMap::new();
    for column in &fresh.columns {
        let was = pairing
            .shared
            .iter()
            .find(|[_, own]| own.id == column.id)
            .map(|[was, _]| *was);
        let earlier = was.map_or_else(Cells::default, |was| was.cells.clone());
        let Ok(cells) = earlier.rewrite_rows(&table.rows, |row, _, text| {
            let cell = source
                .get(&row)
                .map_or(table::Cell::BLANK, |row| column.cells.get(*row));
            text.push_str(cell.text);
            Ok::<_, Infallible>(Some(cell.tag))
        });
        column_ids.insert(column.id, was.map_or(table.next_column, |was| was.id));
        match was {
            Some(was) => table.columns.push(Column {
                id: was.id,
                cells,
                ..column.clone()
            }),
            None => table.insert(
                table.columns.len(),
                Column {
                    cells,
                    ..column.clone()
                },
            ),
        }
    }
    for formulas in table
        .columns
        .iter_mut()
        .filter_map(|column| column.formulas.as_mut())
    {
        formulas.columns = formulas
            .columns
            .iter()
            .filter_map(|id| column_ids.get(id).copied())
            .collect();
    }
    let mut surround = fresh.origin().surround.clone();
    for cell in surround
        .above
        .iter_mut()
        .chain(&mut surround.below)
        .flat_map(|line| &mut line.cells)
    {
        cell.total_of = cell.total_of.and_then(|id| column_ids.get(&id).copied());
    }
    surround.tie_notes_to(&table.rows);
    table.set_origin(Origin {
        surround,
        ..base.origin().clone()
    });
    table
}

/// By heading, then by content, and then by standing in the same place.
fn pair_columns<'a>(base: &'a Table, fresh: &'a Table) -> Vec<ColumnPair<'a>> {
    let mut pairs = shared_columns(base, fresh);
    let is_open = |pairs: &[ColumnPair], side: usize, column: &Column| {
        pairs.iter().all(|pair| pair[side].id != column.id)
    };
    for new in &fresh.columns {
        if !is_open(&pairs, 1, new) {
            continue;
        }
        let values = values_of(new, fresh);
        let open = base.columns.iter().filter(|old| is_open(&pairs, 0, old));
        let scored = open.map(|old| (values_of(old, base).intersection(&values).count(), old));
        let best = scored.rev().max_by_key(|(in_common, _)| *in_common);
        if let Some((_, old)) =
            best.filter(|(in_common, _)| *in_common > 0 && in_common * 2 >= values.len())
        {
            pairs.push([old, new]);
        }
    }
    let old_ids: Vec<u32> = base.columns.iter().map(|column| column.id).collect();
    let new_ids: Vec<u32> = fresh.columns.iter().map(|column| column.id).collect();
    let partners: HashMap<u32, u32> = pairs.iter().map(|[old, new]| (new.id, old.id)).collect();
    for (old, new) in in_same_place(&old_ids, &new_ids, |id| partners.get(&id).copied()) {
        pairs.extend(
            base.column_by_id(old)
                .zip(fresh.column_by_id(new))
                .map(<[_; 2]>::from),
        );
    }
    pairs
}

fn values_of<'a>(column: &'a Column, table: &Table) -> HashSet<&'a str> {
    table
        .rows
        .iter()
        .map(|row| column.cells.get(*row).text)
        .filter(|text| !text.is_empty())
        .collect()
}

/// Rows that are the same, then those that share a rare value and most others, then those in the
/// same place.
fn pair_rows<'a>(base: &Table, fresh: &Table, columns: Vec<ColumnPair<'a>>) -> Pairing<'a> {
    // A formula's result follows other cells, and says nothing about which row it is in.
    let entered: Vec<ColumnPair> = columns
        .iter()
        .filter(|[_, new]| new.formulas.is_none())
        .copied()
        .collect();
    let mut pairing = Pairing::new(base, fresh, columns, None);
    let likeness = Likeness::new(base, &entered);
    link_unique(&mut pairing, &entered, |_, _| true);
    link_in_place(base, fresh, &mut pairing, |pairing, (old_row, new_row)| {
        pairing.cells_in_common(&entered, old_row, new_row) == entered.len()
    });
    pairing.link_all(&entered, true);
    for at_least in [entered.len().saturating_sub(1), 1] {
        for pair in entered.iter().take(MAX_COLUMNS_TRIED) {
            link_unique(&mut pairing, &[*pair], |pairing, rows| {
                pairing.cells_in_common(&entered, rows.0, rows.1) >= at_least
                    && likeness.is_same_record(pairing, rows, true)
            });
        }
    }
    link_in_place(base, fresh, &mut pairing, |pairing, rows| {
        likeness.is_same_record(pairing, rows, false)
    });
    pairing
}

/// Matches open rows whose key no other open row has, where `accept` agrees.
fn link_unique(
    pairing: &mut Pairing,
    key: &[ColumnPair],
    accept: impl Fn(&Pairing, (RowId, RowId)) -> bool,
) {
    let Keys { codes, count } = pairing.keys(key, true);
    let mut uses = vec![[0u32; 2]; count + 1];
    for side in 0..2 {
        for row in pairing.open[side].rows.iter() {
            uses[codes[side][*row as usize] as usize][side] += 1;
        }
    }
    pairing.link(key, true, |pairing, old_row, new_row| {
        let code = codes[1][new_row as usize] as usize;
        code != 0 && uses[code] == [1, 1] && accept(pairing, (old_row, new_row))
    });
}

fn link_in_place(
    base: &Table,
    fresh: &Table,
    pairing: &mut Pairing,
    accept: impl Fn(&Pairing, (RowId, RowId)) -> bool,
) {
    let mut matches = in_same_place(&base.rows, &fresh.rows, |row| pairing.partner(row));
    matches.retain(|rows| accept(pairing, *rows));
    pairing.join(&matches);
}

/// Pairs the unmatched ids that follow the same matched one, where both sides have as many there.
fn in_same_place(
    old: &[u32],
    new: &[u32],
    partner: impl Fn(u32) -> Option<u32>,
) -> Vec<(u32, u32)> {
    let matched: HashSet<u32> = new.iter().filter_map(|id| partner(*id)).collect();
    let mut old_gaps = gaps(old, |id| matched.contains(&id).then_some(id));
    let mut pairs = Vec::new();
    for (anchor, new_ids) in gaps(new, partner) {
        if let Some(old_ids) = old_gaps
            .remove(&anchor)
            .filter(|old_ids| old_ids.len() == new_ids.len())
        {
            pairs.extend(old_ids.into_iter().zip(new_ids));
        }
    }
    pairs
}

fn gaps(ids: &[u32], anchor_of: impl Fn(u32) -> Option<u32>) -> HashMap<Option<u32>, Vec<u32>> {
    let mut gaps = HashMap::<_, Vec<u32>>::new();
    let mut anchor = None;
    for id in ids {
        match anchor_of(*id) {
            Some(own) => anchor = Some(own),
            None => gaps.entry(anchor).or_default().push(*id),
        }
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(names: &[&str], rows: &[&str]) -> Table {
        Table::from_text(
            names,
            &rows
                .iter()
                .map(|row| row.split(',').collect::<Vec<_>>())
                .collect::<Vec<_>>(),
        )
    }

    #[test]
    fn a_corrected_name_or_heading_keeps_its_id() {
        let base = table(
            &["Customer", "City", "Owed"],
            &["Acme,Leeds,100", "Brich,York,200", "Kestrel,Cork,300"],
        );
        let fresh = table(
            &["Customer", "City", "Due"],
            &[
                "New,Bath,5",
                "Birch,York,200",
                "Kestrel,Cork,300",
                "Acme,Leeds,100",
            ],
        );
        let aligned = under_ids_of(&base, &fresh);
        assert_eq!(aligned.rows[..], [3, 1, 2, 0]);
        assert_eq!(aligned.columns[2].id, 2);
    }

    #[test]
    fn of_two_like_rows_the_one_that_was_edited_is_the_one_in_that_place() {
        let base = table(
            &["Customer", "Amount"],
            &["Acme,100", "Acme,100", "Birch,3"],
        );
        let fresh = table(
            &["Customer", "Amount"],
            &["Acme,150", "Acme,100", "Birch,3"],
        );
        assert_eq!(under_ids_of(&base, &fresh).rows[..], [0, 1, 2]);
    }
}
