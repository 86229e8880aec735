//! Keeping subtotals equal to the rows that they add up.

use super::{RowRole, Term};
use crate::reading::number::{parse_amount, split_side};
use crate::{Cell, Column, ColumnId, Decimal, Reading, RowId, Rows, Table, Value};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

/// Whether a written total is the sum, to the decimals that it shows.
pub fn is_total(written: Decimal, sum: Decimal) -> bool {
    let half_a_digit = Decimal::new(5, written.scale().clamp(2, 6) + 1);
    written
        .checked_sub(sum)
        .is_some_and(|gap| gap.abs() <= half_a_digit)
}

impl Column {
    /// The number in a total under this column, which often has a currency that the others lack.
    pub fn figure_in(&self, cell: Cell) -> Option<Decimal> {
        let Reading::Number(style) = &self.reading else {
            return None;
        };
        match self.reading.value(cell) {
            Value::Number(number) => Some(number),
            _ if split_side(cell.text).is_some() => None,
            _ => Some(parse_amount(cell.text.trim(), style.decimal_comma)?.number),
        }
    }

    /// Writes a new sum in place of an old one, with the old one's currency and marks.
    pub fn spell_total(&self, sum: Decimal, old: Cell, out: &mut String) -> crate::Tag {
        let mut model = self.clone();
        if let Reading::Number(style) = &mut model.reading
            && !old.tag.is_typed()
        {
            style.follow(old.text.trim());
        }
        model.spell(Value::Number(sum), old, out)
    }
}

/// A table's rows by their place, for adding up runs of them.
struct Runs<'a> {
    table: &'a Table,
    positions: Vec<u32>,
    data: Arc<Rows>,
}

impl<'a> Runs<'a> {
    fn of(table: &'a Table) -> Runs<'a> {
        Runs {
            table,
            positions: table.rows.positions(),
            // A subtotal was found to add up without the rows that are in doubt.
            data: table.rows.part(|row| table.roles.get(row).is_none()),
        }
    }

    /// The places of a subtotal and its rows, with any new ones that have been put among them.
    fn places(&self, total: &RowRole) -> Range<usize> {
        let rows = &self.table.rows;
        let own = self.positions[total.row as usize] as usize;
        let members = total.about.clone().filter(|row| rows.holds(*row));
        let mut places = own..own + 1;
        for place in members.map(|row| self.positions[row as usize] as usize) {
            places = places.start.min(place)..places.end.max(place + 1);
        }
        // A row that is put before the first of a group has a later id than the rows around it.
        let is_below_its_rows = total.about.start < total.row;
        while is_below_its_rows && places.start > 0 && rows[places.start - 1] > total.row {
            places.start -= 1;
        }
        if !is_below_its_rows {
            let next = rows[places.end..]
                .iter()
                .find(|row| !self.data.holds(**row));
            while next.is_some_and(|next| rows[places.end] > *next) {
                places.end += 1;
            }
        }
        places
    }

    /// The sum of the data above each place. It is `None` from where that overflows.
    fn sums_so_far(&self, column: &Column) -> Vec<Option<Decimal>> {
        let mut sum = Some(Decimal::ZERO);
        let mut sums = vec![sum];
        for row in self.table.rows.iter().copied() {
            if let Value::Number(number) = column.value(row)
                && self.data.holds(row)
            {
                sum = sum.and_then(|sum| sum.checked_add(number));
            }
            sums.push(sum);
        }
        sums
    }

    /// What each subtotal in this column comes to.
    fn totals(&self, column: &Column) -> HashMap<RowId, Decimal> {
        let sums = self.sums_so_far(column);
        let mut totals = HashMap::<RowId, Decimal>::default();
        let is_added = |own: &&RowRole| !own.in_doubt && own.sums.contains(&column.id);
        // A total follows from those above it, which have earlier ids.
        for own in self.table.row_roles().filter(is_added) {
            let add = |sum: Decimal, term: &Term| {
                let written = || column.figure_in(column.cells.get(term.row));
                let figure = totals.get(&term.row).copied().or_else(written);
                let figure = figure.filter(|_| self.table.rows.holds(term.row));
                match term.is_less {
                    true => sum.checked_sub(figure.unwrap_or_default()),
                    false => sum.checked_add(figure.unwrap_or_default()),
                }
            };
            let of_run = || {
                let places = self.places(own);
                sums[places.end]?.checked_sub(sums[places.start]?)
            };
            let total = match own.terms.is_empty() {
                true => of_run(),
                false => own.terms.iter().try_fold(Decimal::ZERO, add),
            };
            totals.extend(total.map(|total| (own.row, total)));
        }
        totals
    }
}

impl Table {
    /// Rewrites each subtotal whose rows come to another sum than they did in `before`. Returns
    /// whether there was one.
    pub fn add_up_again(&mut self, before: &Table) -> bool {
        let ids: BTreeSet<ColumnId> = self
            .row_roles()
            .flat_map(|own| &own.sums)
            .copied()
            .collect();
        if ids.is_empty() || self.generation != before.generation {
            return false;
        }
        let now = self.clone();
        let runs = [Runs::of(before), Runs::of(&now)];
        let has_same_rows = before.rows[..] == now.rows[..] && before.roles == now.roles;
        let mut is_changed = false;
        for column in self.columns.iter_mut().filter(|own| ids.contains(&own.id)) {
            let can_be_added = matches!(column.reading, Reading::Number(_))
                && column.alternative.is_none()
                && column.check_results().is_ok();
            let Some(old) = before.column_by_id(column.id).filter(|_| can_be_added) else {
                continue;
            };
            let mut is_edited = false;
            old.cells.differences(&column.cells, |_| is_edited = true);
            if has_same_rows && !is_edited {
                continue;
            }
            let old_sums = runs[0].totals(old);
            let mut sums = runs[1].totals(column);
            sums.retain(|row, sum| old_sums.get(row) != Some(sum) || old.reading != column.reading);
            is_changed |= !sums.is_empty();
            column.write_totals(&sums);
        }
        is_changed
    }

    /// Ties rows that the user calls totals to the runs above them, where the figures agree.
    pub(super) fn find_what_is_added(&mut self, totals: &Rows) {
        let runs = Runs::of(self);
        let is_numeric = |column: &&Column| matches!(column.reading, Reading::Number(_));
        let mut found: HashMap<RowId, (Range<RowId>, Vec<ColumnId>)> = HashMap::default();
        for column in self.columns.iter().filter(is_numeric) {
            let sums = runs.sums_so_far(column);
            for row in totals.iter().copied() {
                let end = runs.positions[row as usize] as usize;
                let written = column.figure_in(column.cells.get(row));
                let Some((written, whole)) = written.filter(|own| !own.is_zero()).zip(sums[end])
                else {
                    continue;
                };
                let adds_up = |start: &usize| {
                    let sum = sums[*start].and_then(|above| whole.checked_sub(above));
                    sum.is_some_and(|sum| is_total(written, sum))
                };
                let Some(start) = (0..end).rev().find(adds_up) else {
                    continue;
                };
                let (about, columns) = found.entry(row).or_insert((row..row, Vec::new()));
                // A column that is blank in the group's first rows finds a shorter run.
                about.start = self.rows[start..end]
                    .iter()
                    .copied()
                    .fold(about.start, RowId::min);
                columns.push(column.id);
            }
        }
        for own in &mut Arc::make_mut(&mut self.roles).rows {
            if let Some((about, sums)) = found.remove(&own.row) {
                own.about = about;
                own.sums = sums;
            }
        }
    }
}

impl Column {
    fn write_totals(&mut self, sums: &HashMap<RowId, Decimal>) {
        let rows: Rows = sums.keys().copied().collect();
        let Ok(cells) = self.cells.rewrite_rows(&rows, |row, old, out| {
            let sum = sums[&row];
            let is_right = self.figure_in(old).unwrap_or_default() == sum;
            // In a workbook the formula stays, and gives the same.
            let write = || {
                self.spell_total(sum, old, out)
                    .with_formula(old.tag.is_formula())
            };
            Ok::<_, Infallible>((!is_right).then(write))
        });
        self.cells = cells;
    }
}
