//! A change sorted into kinds, so that the few cells that matter are not lost among the many that
//! do not.

use crate::change::Change;
use crate::{Cell, Column, ColumnId, RowId, Value, text};

/// The riskiest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ChangeKind {
    Emptied,
    NoLongerFits,
    /// A number changed its sign, or by ten times or more.
    Jumped,
    /// Text lost half its length or more.
    Cut,
    /// A formula gave way to its own result.
    FormulaReplaced,
    ColumnRemoved,
    RowRemoved,
    FormulaWritten,
    Changed,
    RowAdded,
    Filled,
    ColumnAdded,
    Recalculated,
    /// Text that became a real number or date, or the reverse.
    Retyped,
    Reformatted,
    Case,
    Spaces,
    Reordered,
}

impl ChangeKind {
    pub fn of(before: &Column, after: &Column, row: RowId) -> ChangeKind {
        let old = before.cells.get(row);
        let new = after.cells.get(row);
        if before.keeps_formula(after, row) {
            ChangeKind::Recalculated
        } else if new.tag == crate::Tag::FILLED_DOWN
            || (new.tag.is_formula() && !old.differs_in_value(new))
        {
            ChangeKind::FormulaWritten
        } else if old.tag.is_formula() && !old.differs_in_value(new) {
            ChangeKind::FormulaReplaced
        } else {
            ChangeKind::of_values(before, old, after, new)
        }
    }

    fn of_values(before: &Column, old: Cell, after: &Column, new: Cell) -> ChangeKind {
        let visible = |text| str::chars(text).filter(|c| !text::is_space(*c));
        let old_text = text::trim(old.text);
        let new_text = text::trim(new.text);
        let was = before.reading.value(old);
        let is = after.reading.value(new);
        let same_meaning = was == is
            || matches!(
                (was, is),
                (Value::Text(_) | Value::Blank, Value::Text(_) | Value::Blank)
            );
        match (was, is) {
            _ if old.tag.is_typed() != new.tag.is_typed()
                && (old.text == new.text || was == is) =>
            {
                ChangeKind::Retyped
            }
            _ if old_text == new_text && old.tag != crate::Tag::FILLED_DOWN => ChangeKind::Spaces,
            _ if new_text.is_empty() => ChangeKind::Emptied,
            _ if after.reading.is_odd(new) && !before.reading.is_odd(old) => {
                ChangeKind::NoLongerFits
            }
            _ if old_text.is_empty() => ChangeKind::Filled,
            _ if same_meaning && old_text.eq_ignore_ascii_case(new_text) => ChangeKind::Case,
            _ if same_meaning && visible(old_text).eq(visible(new_text)) => ChangeKind::Spaces,
            _ if same_meaning
                && visible(old_text)
                    .flat_map(char::to_uppercase)
                    .eq(visible(new_text).flat_map(char::to_uppercase)) =>
            {
                ChangeKind::Case
            }
            _ if was == is => ChangeKind::Reformatted,
            (Value::Number(was), Value::Number(is)) => {
                let small = was.abs().min(is.abs());
                let large = was.abs().max(is.abs());
                let jumped = was.is_sign_negative() != is.is_sign_negative()
                    || small <= large / crate::Decimal::TEN;
                if jumped && large >= crate::Decimal::ONE {
                    ChangeKind::Jumped
                } else {
                    ChangeKind::Changed
                }
            }
            (Value::Text(_), Value::Text(_))
                if visible(new_text).count() * 2 <= visible(old_text).count() =>
            {
                ChangeKind::Cut
            }
            _ => ChangeKind::Changed,
        }
    }

    pub fn is_risky(self) -> bool {
        self <= ChangeKind::RowRemoved
    }

    /// Words that follow a count of cells or rows.
    pub fn words(self) -> &'static str {
        match self {
            ChangeKind::Emptied => "emptied",
            ChangeKind::NoLongerFits => "no longer fitting the column",
            ChangeKind::Jumped => "changed in sign, or tenfold or more",
            ChangeKind::Cut => "cut to half the length or less",
            ChangeKind::ColumnRemoved | ChangeKind::RowRemoved => "removed",
            ChangeKind::FormulaReplaced => "changed from a formula to its result",
            ChangeKind::FormulaWritten => "given a formula",
            ChangeKind::Changed => "changed in value",
            ChangeKind::Recalculated => "with a new formula result",
            ChangeKind::RowAdded | ChangeKind::ColumnAdded => "added",
            ChangeKind::Filled => "filled in",
            ChangeKind::Retyped => "changed between text and a real number or date",
            ChangeKind::Reformatted => "with the same value in a new format",
            ChangeKind::Case => "changed in letter case",
            ChangeKind::Spaces => "changed in spaces only",
            ChangeKind::Reordered => "put in a new order",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub kind: ChangeKind,
    pub column: Option<ColumnId>,
    /// Empty for a reordering.
    pub rows: Vec<RowId>,
}

impl Change {
    pub fn groups(&self) -> Vec<Group> {
        let before = &self.before;
        let after = &self.after;
        let mut groups = Vec::new();
        for column in self.columns.iter().filter(|_| !before.columns.is_empty()) {
            let mut whole = |kind, source: &Column, rows: &[RowId]| {
                let rows = rows
                    .iter()
                    .copied()
                    .filter(|row| !source.cells.get(*row).text.is_empty())
                    .collect();
                groups.push(Group {
                    kind,
                    column: Some(column.id),
                    rows,
                });
            };
            match (
                column.before.map(|index| &before.columns[index]),
                column.after.map(|index| &after.columns[index]),
            ) {
                (Some(old), None) => whole(ChangeKind::ColumnRemoved, old, &before.rows),
                (None, Some(new)) => whole(ChangeKind::ColumnAdded, new, &after.rows),
                (Some(old), Some(new)) if column.changed > 0 => {
                    let mut by_kind = std::collections::BTreeMap::<_, Vec<_>>::new();
                    old.differences(new, |row| {
                        if before.rows.holds(row) && after.rows.holds(row) {
                            by_kind
                                .entry(ChangeKind::of(old, new, row))
                                .or_default()
                                .push(row);
                        }
                    });
                    groups.extend(by_kind.into_iter().map(|(kind, rows)| Group {
                        kind,
                        column: Some(column.id),
                        rows,
                    }));
                }
                _ => {}
            }
        }
        for (kind, count, own, other) in [
            (ChangeKind::RowRemoved, self.rows_removed, before, after),
            (ChangeKind::RowAdded, self.rows_added, after, before),
        ] {
            let rows = || {
                own.rows
                    .iter()
                    .copied()
                    .filter(|row| !other.rows.holds(*row))
                    .collect()
            };
            if count > 0 {
                groups.push(Group {
                    kind,
                    column: None,
                    rows: rows(),
                });
            }
        }
        if self.rows_reordered {
            groups.push(Group {
                kind: ChangeKind::Reordered,
                column: None,
                rows: Vec::new(),
            });
        }
        groups
    }
}
