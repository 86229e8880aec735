//! Finding the columns that tell one record from another.

use super::{ColumnPair, Pairing};
use std::cmp::Reverse;
use steps::Keys;
use table::{Column, Decimal, Reading, RowId, Table, Value};

/// Pairs of columns are tried as a key among this many of the most varied.
const KEY_CANDIDATES: usize = 5;
const TRIAL_ROWS: usize = 5_000;
const MAX_COLUMNS_TRIED: usize = 50;

type Key<'a> = Vec<ColumnPair<'a>>;

struct Overlap {
    /// How many keys both tables have. `None` if either repeats one or leaves one blank.
    shared: Option<usize>,
    variety: usize,
}

fn overlap(pairing: &Pairing, key: &[ColumnPair]) -> Overlap {
    let Keys { codes, count } = pairing.keys(key, false);
    let is_unique = |side: usize| {
        let mut seen = vec![false; count + 1];
        seen[0] = true;
        let mut codes = pairing.open[side]
            .rows
            .iter()
            .map(|row| codes[side][*row as usize]);
        codes.all(|code| !std::mem::replace(&mut seen[code as usize], true))
    };
    let rows = pairing.open[0].rows.len() + pairing.open[1].rows.len();
    Overlap {
        shared: (is_unique(0) && is_unique(1)).then(|| rows - count),
        variety: count,
    }
}

fn find_key<'a>(pairing: &Pairing<'a>) -> Option<Key<'a>> {
    let smaller = pairing.open[0].rows.len().min(pairing.open[1].rows.len());
    let is_enough = |shared: &usize| *shared > 0 && shared * 2 >= smaller;
    // Keys stand on the left, and an amount that happens to be unique does not.
    let is_amount =
        |[old, _]: &&ColumnPair| matches!(&old.reading, Reading::Number(style) if style.places > 0);
    let mut singles = Vec::new();
    for pair in pairing
        .shared
        .iter()
        .take(MAX_COLUMNS_TRIED)
        .filter(|pair| !is_amount(pair))
    {
        let Overlap { shared, variety } = overlap(pairing, &[*pair]);
        if shared.filter(is_enough).is_some() {
            return Some(vec![*pair]);
        }
        singles.push((Reverse(variety), *pair));
    }
    if pairing.shared.len() <= 2 {
        return None;
    }
    singles.sort_by_key(|(variety, _)| *variety);
    singles.truncate(KEY_CANDIDATES);
    let mut scored = Vec::new();
    for (place, (_, second)) in singles.iter().enumerate() {
        for (_, first) in &singles[..place] {
            let key = vec![*first, *second];
            scored.extend(
                overlap(pairing, &key)
                    .shared
                    .filter(is_enough)
                    .map(|shared| (shared, key)),
            );
        }
    }
    scored
        .into_iter()
        .max_by_key(|(shared, _)| *shared)
        .map(|(_, key)| key)
}

/// A row that was entered twice is no reason to doubt the key.
fn without_repeated_rows<'a>(pairing: &Pairing<'a>) -> Option<Pairing<'a>> {
    let Keys { codes, count } = pairing.keys(&pairing.shared, true);
    let mut distinct = pairing.clone();
    for (table, codes) in distinct.open.iter_mut().zip(codes) {
        let mut seen = vec![false; count + 1];
        table.keep_rows(|row| !std::mem::replace(&mut seen[codes[row as usize] as usize], true));
    }
    let size = |pairing: &Pairing| pairing.open[0].rows.len() + pairing.open[1].rows.len();
    (size(&distinct) < size(pairing)).then_some(distinct)
}

pub fn counts_up(column: &Column, table: &Table) -> bool {
    let follows = |rows: &[RowId]| match (column.value(rows[0]), column.value(rows[1])) {
        (Value::Number(one), Value::Number(next)) => next.checked_sub(one) == Some(Decimal::ONE),
        _ => false,
    };
    table.rows.windows(2).all(follows) && matches!(column.reading, Reading::Number(_))
}

fn pair_by_found_key(pairing: Pairing<'_>) -> (Pairing<'_>, Key<'_>) {
    let key = find_key(&pairing)
        .or_else(|| find_key(&without_repeated_rows(&pairing)?))
        .unwrap_or_default();
    let by_key = pair_by(pairing.clone(), &key);
    // A column of whole numbers may be quantities that happen not to repeat. The other columns show which.
    let may_be_figures = |[old, _]: &ColumnPair| {
        matches!(old.reading, Reading::Number(_)) && pairing.shared[0][0].id != old.id
    };
    if key.iter().any(may_be_figures) {
        let by_contents = pair_by(pairing, &[]);
        if by_contents.agreement(&by_key.shared) > by_key.agreement(&by_key.shared) {
            return (by_contents, Vec::new());
        }
    }
    (by_key, key)
}

pub fn pair_by_best_key(unpaired: Pairing<'_>) -> (Pairing<'_>, Key<'_>) {
    let (pairing, key) = pair_by_found_key(unpaired.clone());
    // 1, 2, 3 in both tables may be ids, or may only number the lines. The other columns show
    // which.
    let is_count = |[old, new]: &ColumnPair| {
        counts_up(old, &unpaired.open[0]) && counts_up(new, &unpaired.open[1])
    };
    let mut uncounted = unpaired.clone();
    uncounted.shared.retain(|pair| !is_count(pair));
    if !key.iter().any(is_count) || uncounted.shared.is_empty() {
        return (pairing, key);
    }
    if !may_pair_better_without_key(&pairing, uncounted.clone()) {
        return (pairing, key);
    }
    let (mut other, other_key) = pair_by_found_key(uncounted);
    if other.agreement(&other.shared) <= pairing.agreement(&other.shared) {
        return (pairing, key);
    }
    other.shared = unpaired.shared;
    (other, other_key)
}

/// Judged on the first rows that the key pairs badly or not at all, since a search of all of them
/// is slow.
fn may_pair_better_without_key(keyed: &Pairing, mut trial: Pairing) -> bool {
    let width = trial.shared.len();
    let mut is_sampled = trial
        .open
        .each_ref()
        .map(|table| vec![false; table.rows.held().len()]);
    let mut sampled = 0;
    let mut agreement = 0;
    for new_row in trial.open[1].rows.iter().copied() {
        let Some(old_row) = keyed.partner(new_row) else {
            continue;
        };
        let in_common = keyed.cells_in_common(&trial.shared, old_row, new_row);
        if in_common < width {
            is_sampled[0][old_row as usize] = true;
            is_sampled[1][new_row as usize] = true;
            agreement += in_common;
            sampled += 1;
        }
        if sampled == TRIAL_ROWS {
            break;
        }
    }
    // Where the first rows are not all there are, a moved row's partner may lie beyond them.
    if sampled == TRIAL_ROWS && agreement * 2 < sampled * width {
        return true;
    }
    for (side, is_sampled) in is_sampled.iter_mut().enumerate() {
        for row in keyed.open[side].rows.iter().take(TRIAL_ROWS) {
            is_sampled[*row as usize] = true;
        }
        trial.open[side].keep_rows(|row| is_sampled[row as usize]);
    }
    let (trial, _) = pair_by_found_key(trial);
    trial.agreement(&trial.shared) > agreement
}

pub fn is_unique(pairing: &Pairing, key: &[ColumnPair]) -> bool {
    overlap(pairing, key).shared.is_some()
}

pub fn pair_by<'a>(mut pairing: Pairing<'a>, key: &[ColumnPair]) -> Pairing<'a> {
    let shared = pairing.shared.clone();
    // Where a key repeats, rows that are the same throughout belong together.
    let repeats = !key.is_empty() && !is_unique(&pairing, key);
    if key.is_empty() || repeats {
        pairing.link_all(&shared, true);
    }
    if repeats {
        // So do those that share something more than the key.
        let others = shared
            .iter()
            .filter(|[old, _]| key.iter().all(|[own, _]| own.id != old.id));
        for other in others.take(MAX_COLUMNS_TRIED) {
            pairing.link_all(&[key, &[*other]].concat(), false);
        }
    }
    if !key.is_empty() {
        pairing.link_all(key, false);
        return pairing;
    }
    // Equal figures alone do not make a rope a nut: what names the row must agree too.
    let name = shared.iter().find(|[old, _]| old.reading == Reading::Text);
    let is_alike = |pairing: &Pairing, old_row, new_row| {
        let in_common = pairing.cells_in_common(&shared, old_row, new_row);
        match name {
            Some(name) => {
                pairing.cells_in_common(&[*name], old_row, new_row) == 1
                    && in_common * 2 >= shared.len()
            }
            None => in_common * 2 > shared.len(),
        }
    };
    for pair in shared.iter().take(MAX_COLUMNS_TRIED) {
        let columns: Vec<ColumnPair> = name.into_iter().chain([pair]).copied().collect();
        // The name alone says least, so it comes last.
        if name.is_none_or(|[name, _]| name.id != pair[0].id) {
            pairing.link(&columns, false, is_alike);
        }
    }
    pairing.link(&Vec::from_iter(name.copied()), false, is_alike);
    pairing
}
