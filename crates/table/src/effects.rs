//! What a change does, as data. The review puts it into words.

use crate::Column;
use crate::change::{Change, ColumnChange};
use crate::roles::Roles;
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug)]
pub enum Effect<'a> {
    Created,
    /// So many earlier rows give way to a table that has nothing to do with them.
    Replaced(usize),
    CellsChanged(&'a Column, usize),
    Recalculated(&'a Column, usize),
    RowsRemoved(usize),
    RowsAdded(usize),
    ColumnRemoved(&'a Column),
    ColumnAdded(&'a Column),
    /// So many rows get another role, or are no longer in doubt.
    RolesChanged(usize),
    DifferencesAccepted(usize),
    RowsReordered,
    ColumnsReordered,
    Renamed {
        old: &'a Column,
        new: &'a Column,
    },
    NewFormat(&'a Column),
    ReadingUnsettled(&'a Column),
    ReadingSettled(&'a Column),
    FormulasDropped {
        column: &'a Column,
        may_be_stale: bool,
    },
    ResultsOutdated(&'a Column),
    ResultsConfirmed(&'a Column),
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.effects().is_empty()
    }

    /// Whether all that it does is to formulas' results.
    pub fn is_only_recalculated(&self) -> bool {
        use Effect::{Recalculated, ResultsConfirmed, ResultsOutdated};
        let is_result = |effect: &Effect| {
            matches!(
                effect,
                Recalculated(..) | ResultsConfirmed(_) | ResultsOutdated(_)
            )
        };
        self.effects().iter().all(is_result)
    }

    pub fn effects(&self) -> Vec<Effect<'_>> {
        if let Some(rows) = self.rows_replaced {
            return vec![Effect::Replaced(rows)];
        }
        if self.before.columns.is_empty() {
            return vec![Effect::Created];
        }
        let mut effects = Vec::new();
        for place in &self.columns {
            match self.sides(place) {
                (Some(old), Some(new)) => add_column_effects(old, new, place, &mut effects),
                (None, Some(new)) => effects.push(Effect::ColumnAdded(new)),
                (Some(old), None) => effects.push(Effect::ColumnRemoved(old)),
                (None, None) => {}
            }
        }
        if self.rows_removed > 0 {
            effects.push(Effect::RowsRemoved(self.rows_removed));
        }
        if self.rows_added > 0 {
            effects.push(Effect::RowsAdded(self.rows_added));
        }
        let old = &self.before.roles;
        let new = &self.after.roles;
        let marked = old.rows.iter().chain(&new.rows).map(|own| own.row);
        let role = |roles: &Roles, row| roles.get(row).map(|own| (own.role, own.in_doubt));
        let recast: BTreeSet<_> = marked
            .filter(|row| self.before.rows.holds(*row) && self.after.rows.holds(*row))
            .filter(|row| role(old, *row) != role(new, *row))
            .collect();
        if !recast.is_empty() {
            effects.push(Effect::RolesChanged(recast.len()));
        }
        let accepted = old.disputes.len().saturating_sub(new.disputes.len());
        if accepted > 0 {
            effects.push(Effect::DifferencesAccepted(accepted));
        }
        if self.rows_reordered {
            effects.push(Effect::RowsReordered);
        }
        if self.columns_reordered {
            effects.push(Effect::ColumnsReordered);
        }
        effects
    }
}

fn add_column_effects<'a>(
    old: &'a Column,
    new: &'a Column,
    place: &ColumnChange,
    effects: &mut Vec<Effect<'a>>,
) {
    let drops_formulas = old.formulas.is_some() && new.formulas.is_none();
    let mut changed = place.changed - place.recalculated;
    if drops_formulas && has_same_values(old, new) {
        changed = 0;
    }
    if place.recalculated > 0 {
        effects.push(Effect::Recalculated(new, place.recalculated));
    }
    if old.header != new.header {
        effects.push(Effect::Renamed { old, new });
    }
    let was_open = old.alternative.is_some();
    let is_open = new.alternative.is_some();
    let is_newly_chosen = new.reading_chosen && !old.reading_chosen;
    if changed > 0 {
        effects.push(Effect::CellsChanged(new, changed));
    } else if place.recalculated > 0 {
        // Results that were missing bring their own reading.
    } else if old.formats != new.formats {
        effects.push(Effect::NewFormat(new));
    } else if is_open && !was_open {
        effects.push(Effect::ReadingUnsettled(new));
    } else if (was_open && !is_open)
        || is_newly_chosen
        || old.reading.choice_against(&new.reading) != new.reading.choice_against(&old.reading)
    {
        effects.push(Effect::ReadingSettled(new));
    }
    if drops_formulas {
        let may_be_stale = old.check_results().is_err() && changed == 0;
        effects.push(Effect::FormulasDropped {
            column: new,
            may_be_stale,
        });
    } else if old.check_results().is_ok() && new.check_results().is_err() {
        effects.push(Effect::ResultsOutdated(new));
    } else if old.check_results().is_err() && new.check_results().is_ok() && place.changed == 0 {
        effects.push(Effect::ResultsConfirmed(new));
    }
}

fn has_same_values(old: &Column, new: &Column) -> bool {
    let mut is_same = true;
    old.cells.differences(&new.cells, |row| {
        let was = old.cells.get(row);
        is_same &= was.lacks_result() || !was.differs_in_value(new.cells.get(row));
    });
    is_same
}
