//! A change put so that a person can check it: one sentence, what could be a mistake, and groups
//! with examples.

mod examples;
mod figures;
mod formulas;
mod plan;
mod report;
mod results;
mod sentence;
mod text;

pub use examples::Quoter;
pub use report::change_report;
pub use results::about_failure;

use crate::compare::{Compared, FormulaChange};
use crate::plan::Identities;
use figures::{about_subtotals, moved_total, new_misfits};
use formulas::about_formulas;
use protocol::{Alert, Review};
use std::rc::Rc;
use table::change::Change;
use table::groups::{ChangeKind, Group};
use table::text::{counted, quoted};
use table::{ColumnId, RowId, Rows, TableId};

const MAX_FORMULA_CHANGES: usize = 20;
const MAX_GROUPS: usize = 150;
const MAX_COLUMNS_CHECKED: usize = 200;

/// The rows of one group or alert.
#[derive(Clone)]
pub struct Focus {
    pub words: String,
    pub table: TableId,
    pub rows: Rc<Rows>,
}

/// One table of a review.
#[derive(Clone)]
pub struct Tab {
    pub id: TableId,
    pub name: String,
    pub change: Rc<Change>,
    /// The columns that name a record, if they are known.
    pub key: Vec<ColumnId>,
    /// What totals are taken from, if `change` passes over small differences.
    pub exact: Option<Rc<Change>>,
    /// Each removed duplicate, with the row that was kept.
    pub twins: Rc<[(RowId, RowId)]>,
    /// For a table of a plan.
    pub identities: Option<Rc<Identities>>,
    pub editable: bool,
    /// The stored version that is on show, if it is one.
    pub stored: Option<ledger::Item>,
}

impl Tab {
    pub fn new(id: TableId, name: &str, change: Change) -> Tab {
        Tab {
            id,
            name: name.to_owned(),
            change: Rc::new(change),
            key: Vec::new(),
            exact: None,
            twins: Rc::default(),
            identities: None,
            editable: false,
            stored: None,
        }
    }

    pub fn unchanged(id: TableId, name: &str, table: &table::Table) -> Tab {
        Tab::new(id, name, Change::between(table, table))
    }

    pub fn compared(id: TableId, name: &str, compared: Compared) -> Tab {
        Tab {
            key: compared.keys,
            exact: compared.exact.map(Rc::new),
            ..Tab::new(id, name, compared.change)
        }
    }
}

#[derive(Default)]
pub struct Reviewed {
    pub info: Review,
    pub tabs: Vec<Tab>,
    pub foci: Vec<Focus>,
    /// A document that the change concerns, to be shown in front of the grid.
    pub page: Option<protocol::Page>,
    /// Each with its kind and size, which give the order: the riskiest, then the rarest.
    groups: Vec<(ChangeKind, usize, protocol::Group)>,
    phrases: Vec<String>,
    /// How many formulas get new results.
    new_results: usize,
}

fn is_only_tidied<'a>(mut groups: impl Iterator<Item = &'a Group>, column: ColumnId) -> bool {
    groups.all(|group| group.column != Some(column) || group.kind >= ChangeKind::Retyped)
}

impl Reviewed {
    pub fn new(title: &str) -> Reviewed {
        Reviewed {
            info: Review {
                title: title.to_owned(),
                ..Review::default()
            },
            ..Reviewed::default()
        }
    }

    fn focus(&mut self, words: &str, table: TableId, rows: &[RowId]) -> Option<usize> {
        if rows.is_empty() {
            return None;
        }
        self.foci.push(Focus {
            words: words.chars().take(80).collect(),
            table,
            rows: Rc::new(rows.to_vec().into()),
        });
        Some(self.foci.len() - 1)
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.info.alerts.push(Alert {
            text: text.into(),
            warning: false,
            focus: None,
        });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.info.alerts.push(Alert {
            text: text.into(),
            warning: true,
            focus: None,
        });
    }

    pub fn warn_of_rows(&mut self, text: String, table: TableId, rows: &[RowId]) {
        let focus = self.focus(&text, table, rows);
        self.info.alerts.push(Alert {
            text,
            warning: true,
            focus,
        });
    }

    pub fn say(&mut self, phrase: impl Into<String>) {
        self.phrases.push(phrase.into());
    }

    pub fn add_file(&mut self, path: &str, old: Option<&str>, new: Option<&str>) {
        let verb = match (old, new) {
            _ if old == new => return,
            (None, _) => "adds",
            (_, None) => "deletes",
            _ => "rewrites",
        };
        self.say(format!("{verb} {}", quoted(path)));
        self.info.files.push(text::file_change(path, old, new));
    }

    /// Adds a table's change, with its groups.
    pub fn add_table(&mut self, tab: Tab) {
        let change = tab.change.clone();
        let groups = if change.before.columns.is_empty() {
            Vec::new()
        } else {
            change.groups()
        };
        for group in &groups {
            let column = group.column.and_then(|id| {
                change
                    .after
                    .column_by_id(id)
                    .or(change.before.column_by_id(id))
            });
            self.add_group(
                Some(tab.id),
                &change,
                group,
                column.map_or("", |column| &column.name),
            );
        }
        self.add_outcome(tab, |column| is_only_tidied(groups.iter(), column));
    }

    /// For a comparison of two workbooks.
    pub fn add_formula_changes(&mut self, changes: &[FormulaChange]) {
        if changes.is_empty() {
            return;
        }
        self.say(format!("changes {}", counted(changes.len(), "formula")));
        let spelt = |text: &str| {
            if text.is_empty() {
                "blank".to_owned()
            } else {
                text.to_owned()
            }
        };
        for FormulaChange {
            cell,
            before,
            after,
        } in changes.iter().take(MAX_FORMULA_CHANGES)
        {
            self.warn(format!(
                "{cell} goes from {} to {}.",
                spelt(before),
                spelt(after)
            ));
        }
        if let more @ 1.. = changes.len().saturating_sub(MAX_FORMULA_CHANGES) {
            self.warn(format!(
                "Formulas differ in {} too.",
                counted(more, "other cell")
            ));
        }
    }

    /// `add_table`, for a change that the sentence covers already.
    pub fn add_table_unsaid(&mut self, tab: Tab) {
        let phrases = std::mem::take(&mut self.phrases);
        let new_results = self.new_results;
        self.add_table(tab);
        self.phrases = phrases;
        self.new_results = new_results;
    }

    fn add_outcome(&mut self, tab: Tab, is_tidying: impl Fn(ColumnId) -> bool) {
        let change = &tab.change;
        let mut phrases = sentence::phrases(change, &tab.name, is_tidying);
        let is_created = change.before.columns.is_empty() && change.rows_replaced.is_none();
        if let Some(first) = phrases
            .first_mut()
            .filter(|_| !self.phrases.is_empty() && !is_created)
        {
            *first = format!("in {} {first}", quoted(&tab.name));
        }
        self.phrases.extend(phrases);
        self.new_results += change
            .columns
            .iter()
            .map(|place| place.recalculated)
            .sum::<usize>();
        if let Some(text) = about_subtotals(change) {
            self.warn(text);
        }
        self.add_totals(&tab);
        let added = change.added_rows();
        for place in change.columns.iter().take(MAX_COLUMNS_CHECKED) {
            let (Some(old), Some(new)) = change.sides(place) else {
                continue;
            };
            if let Some((text, misfits)) = new_misfits(new, &added) {
                self.warn_of_rows(text, tab.id, &misfits);
            }
            for text in about_formulas(change, old, new) {
                self.warn(text);
            }
        }
        self.tabs.push(tab);
    }

    fn has_figure_for_total(&self, column: &table::Column) -> bool {
        let label = format!("{} total", column.name);
        self.info.figures.iter().any(|figure| figure.label == label)
    }

    fn add_totals(&mut self, tab: &Tab) {
        let change = tab.exact.as_ref().unwrap_or(&tab.change);
        let rows_moved = change.rows_added + change.rows_removed > 0;
        // Numbers that stand first and tell the rows apart are ids.
        let has_ids = change
            .columns
            .first()
            .is_some_and(|place| tab.key.contains(&place.id));
        let places = change.columns.iter().skip(usize::from(has_ids));
        for place in places.take(MAX_COLUMNS_CHECKED) {
            if let (Some(old), Some(new)) = change.sides(place)
                && (rows_moved
                    || change.before.roles != change.after.roles
                    || place.changed > 0
                    || old.reading != new.reading)
                && !self.has_figure_for_total(new)
                && let Some(text) = moved_total(change, old, new)
            {
                self.info.alerts.push(Alert {
                    text,
                    warning: place.changed > place.recalculated,
                    focus: None,
                });
            }
        }
    }

    fn add_group(
        &mut self,
        shown_in: Option<TableId>,
        change: &Change,
        group: &Group,
        column: &str,
    ) -> &mut protocol::Group {
        let column = quoted(column);
        let count = group.rows.len();
        let kind = group.kind.words();
        let (words, whole) = match group.kind {
            ChangeKind::Reordered => (format!("Rows {kind}"), true),
            ChangeKind::RowAdded | ChangeKind::RowRemoved => {
                (format!("{} {kind}", counted(count, "row")), true)
            }
            ChangeKind::ColumnAdded | ChangeKind::ColumnRemoved => (
                format!("Column {column} {kind}, with {}", counted(count, "value")),
                true,
            ),
            _ => (
                format!("{} in {column} {kind}", counted(count, "cell")),
                false,
            ),
        };
        let focus = shown_in.and_then(|table| self.focus(&words, table, &group.rows));
        let examples = examples::examples(change, group);
        let shown = protocol::Group {
            words,
            risky: group.kind.is_risky(),
            whole,
            examples,
            focus,
            id: None,
            ticked: true,
        };
        &mut self.groups.push_mut((group.kind, count, shown)).2
    }

    pub fn finish(mut self) -> Reviewed {
        let mut groups = std::mem::take(&mut self.groups);
        let largest = groups.iter().map(|(_, count, _)| *count).max().unwrap_or(0);
        groups.sort_by_key(|(kind, count, _)| {
            let is_rare = *count > 0 && count * 100 <= largest;
            (
                !(kind.is_risky() || is_rare),
                *kind > ChangeKind::Changed,
                !is_rare,
                *kind,
                *count,
            )
        });
        self.info.more_groups = groups.len().saturating_sub(MAX_GROUPS);
        self.info.groups = groups
            .into_iter()
            .take(MAX_GROUPS)
            .map(|(_, _, group)| group)
            .collect();
        self.info.alerts.sort_by_key(|alert| !alert.warning);
        if self.new_results > 0 {
            self.say(format!(
                "changes {}",
                counted(self.new_results, "formula result")
            ));
        }
        self.info.sentence = sentence::sentence(&self.phrases);
        self.info.tabs = self
            .tabs
            .iter()
            .map(|tab| (tab.id, tab.name.clone()))
            .collect();
        self
    }
}
