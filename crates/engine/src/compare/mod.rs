//! Lines up two tables that share no history, so that they can be reviewed like any other change.

mod formulas;
mod key;
mod pairing;

pub use formulas::FormulaChange;
pub(crate) use key::counts_up;
pub(crate) use pairing::{ColumnPair, Pairing};

use crate::EngineError;
use std::convert::Infallible;
use std::sync::Arc;
use steps::StepError;
use table::change::Change;
use table::text::match_key;
use table::{Column, ColumnId, Decimal, Reading, RowId, Table, Value};

pub struct Compared {
    pub change: Change,
    /// The columns that rows were matched by. With none, they were matched by their contents.
    pub keys: Vec<ColumnId>,
    /// The user named a key that some rows share, or lack.
    pub key_repeats: bool,
    /// With a tolerance, the change with every difference in it, for its totals.
    pub exact: Option<Change>,
    pub formulas: Vec<FormulaChange>,
}

impl Compared {
    pub fn key_names(&self) -> Vec<String> {
        let columns = self
            .keys
            .iter()
            .filter_map(|id| self.change.after.column_by_id(*id));
        columns.map(|column| column.name.clone()).collect()
    }
}

/// The columns that both tables have, by name.
pub(crate) fn shared_columns<'a>(old: &'a Table, new: &'a Table) -> Vec<ColumnPair<'a>> {
    let pair = |column: &'a Column| {
        let counterpart = old.column_named(&column.name)?;
        (new.column_named(&counterpart.name)?.id == column.id).then_some([counterpart, column])
    };
    new.columns.iter().filter_map(pair).collect()
}

pub fn compare(
    old: &Table,
    new: &Table,
    keys: &[String],
    tolerance: &str,
) -> Result<Compared, EngineError> {
    let tolerance = steps::tolerance(tolerance)?;
    let old_settled = settled_like(old, new);
    let new_settled = settled_like(new, old);
    let shared = shared_columns(&old_settled, &new_settled);
    let unpaired = Pairing::new(&old_settled, &new_settled, shared.clone(), tolerance);
    let mut key_repeats = false;
    let (pairing, key) = if keys.is_empty() {
        key::pair_by_best_key(unpaired)
    } else {
        let key = chosen_key(&shared, keys)?;
        key_repeats = !key::is_unique(&unpaired, &key);
        (key::pair_by(unpaired, &key), key)
    };
    refuse_doubtful_readings(old, new, &pairing)?;
    let change = |tolerance| {
        Change::between(
            &old_settled,
            &align(&old_settled, &new_settled, &pairing, tolerance),
        )
    };
    Ok(Compared {
        change: change(tolerance),
        keys: key.iter().map(|[old, _]| old.id).collect(),
        key_repeats,
        exact: tolerance.map(|_| change(None)),
        formulas: formulas::changed_formulas(old, new, &pairing),
    })
}

fn chosen_key<'a>(
    shared: &[ColumnPair<'a>],
    names: &[String],
) -> Result<Vec<ColumnPair<'a>>, StepError> {
    let find = |name: &String| {
        let pair = shared
            .iter()
            .find(|[_, new]| match_key(&new.name) == match_key(name));
        let present = || shared.iter().map(|[_, new]| new.name.clone()).collect();
        pair.copied().ok_or_else(|| StepError::MissingColumn {
            name: name.clone(),
            table: None,
            present: present(),
        })
    };
    names.iter().map(find).collect()
}

/// The table, with each column that could be read two ways read as the other table's is, if that
/// one is clear.
fn settled_like(table: &Table, other: &Table) -> Table {
    let mut table = table.clone();
    for column in &mut table.columns {
        let Some(model) = other
            .column_named(&column.name)
            .filter(|model| model.alternative.is_none())
        else {
            continue;
        };
        let Some(alternative) = &column.alternative else {
            continue;
        };
        let candidates = [column.reading.clone(), alternative.clone()];
        if let Some(reading) = candidates
            .into_iter()
            .find(|reading| reading.choice() == model.reading.choice())
        {
            column.reading = reading;
            column.alternative = None;
        }
    }
    table
}

/// Asks about a column that was read like its counterpart, if more of its cells would agree when
/// read the other way.
fn refuse_doubtful_readings(old: &Table, new: &Table, pairing: &Pairing) -> Result<(), StepError> {
    for pair in &pairing.shared {
        for (side, table) in [old, new].into_iter().enumerate() {
            let Some(column) = table.column_by_id(pair[side].id) else {
                continue;
            };
            let Some(alternative) = column
                .alternative
                .as_ref()
                .filter(|_| pair[side].alternative.is_none())
            else {
                continue;
            };
            let other_way = if *alternative == pair[side].reading {
                &column.reading
            } else {
                alternative
            };
            let reread = Column {
                reading: other_way.clone(),
                ..pair[side].clone()
            };
            let mut reread_pair = *pair;
            reread_pair[side] = &reread;
            if pairing.agreement(&[reread_pair]) > pairing.agreement(&[*pair])
                && let Some(question) = column.question(&table.rows)
            {
                return Err(StepError::Ambiguous(question.into(), None));
            }
        }
    }
    Ok(())
}

fn currency(column: &Column) -> &str {
    match &column.reading {
        Reading::Number(style) if style.unit() != "%" => style.unit(),
        _ => "",
    }
}

fn currencies_differ(old: &Column, new: &Column) -> bool {
    let currencies = [currency(old), currency(new)];
    currencies[0] != currencies[1] && !currencies.contains(&"")
}

/// Cells are compared as written, unless the files spell their values differently or a tolerance is
/// given.
fn is_same(
    [old, new]: ColumnPair,
    old_row: RowId,
    new_row: RowId,
    tolerance: Option<Decimal>,
) -> bool {
    let was = old.cells.get(old_row);
    let is = new.cells.get(new_row);
    let is_typed_alike = was.tag.is_typed() == is.tag.is_typed();
    if was.text == is.text && is_typed_alike && old.reading.choice() == new.reading.choice() {
        return true;
    }
    if old.alternative.is_some() || new.alternative.is_some() {
        return was.text == is.text;
    }
    match (old.reading.value(was), new.reading.value(is), tolerance) {
        (Value::Text(_), _, _) | (_, Value::Text(_), _) => was.text == is.text,
        (Value::Number(_), _, _) if currencies_differ(old, new) => false,
        (Value::Number(was), Value::Number(is), Some(tolerance)) => was
            .checked_sub(is)
            .is_some_and(|gap| gap.abs() <= tolerance),
        (was, is, _) => was == is && !(is_typed_alike && old.reading == new.reading),
    }
}

/// The new table under the old one's ids.
fn align(old: &Table, new: &Table, pairing: &Pairing, tolerance: Option<Decimal>) -> Table {
    let mut aligned = Table {
        columns: Vec::new(),
        ..old.clone()
    };
    let ids: Vec<RowId> = new
        .rows
        .iter()
        .map(|row| {
            pairing
                .partner(*row)
                .unwrap_or_else(|| aligned.new_rows(1).start)
        })
        .collect();
    let mut source = vec![0; aligned.next_row as usize];
    for (id, row) in ids.iter().zip(new.rows.iter()) {
        source[*id as usize] = *row;
    }
    aligned.rows = Arc::new(ids.into());
    for column in &new.columns {
        let was = pairing
            .shared
            .iter()
            .find(|[_, own]| own.id == column.id)
            .map(|[was, _]| *was);
        // One column must not hold two decimal marks or date orders, so new values are written as
        // the old ones are.
        let model = was.filter(|was| {
            was.reading.type_name() == column.reading.type_name() && !currencies_differ(was, column)
        });
        let restyles =
            model.filter(|was| was.reading != column.reading && column.alternative.is_none());
        let mut formats = was.map(|was| was.formats.clone()).unwrap_or_default();
        let earlier = was.map(|was| was.cells.clone()).unwrap_or_default();
        let Ok(cells) = earlier.rewrite_rows(&aligned.rows, |row, cell, text| {
            let new_row = source[row as usize];
            if was.is_some_and(|was| {
                old.rows.holds(row) && is_same([was, column], row, new_row, tolerance)
            }) {
                return Ok::<_, Infallible>(None);
            }
            let is = column.cells.get(new_row);
            if let Some(was) = restyles {
                return Ok(Some(steps::carry(column, is, was, cell, text)));
            }
            text.push_str(is.text);
            Ok(Some(column.carry_tag(is.tag, &mut formats)))
        });
        let filled = Column {
            cells,
            formats,
            ..model.unwrap_or(column).clone()
        };
        match was {
            Some(was) => aligned.columns.push(Column {
                id: was.id,
                name: was.name.clone(),
                header: was.header.clone(),
                ..filled
            }),
            None => aligned.insert(aligned.columns.len(), filled),
        }
    }
    aligned
}
