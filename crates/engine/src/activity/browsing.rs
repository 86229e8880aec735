//! Looking at a stored table, with nothing waiting for approval.

use crate::context::Context;
use crate::pane::Pane;
use crate::view::{self, Placement};
use crate::{Host, Outcome};
use ledger::Digest;
use protocol::{Browse, Suggestion};

/// Rules are tried on this many columns. Any other shows its own in its menu.
const MAX_SUGGESTED_COLUMNS: usize = 60;

#[derive(Default)]
pub struct Browsing {
    pub pane: Pane,
    suggestions: Vec<Suggestion>,
    findings: Vec<String>,
    /// The next column to look at for suggestions. The whole table comes after the last.
    examined: usize,
}

pub enum Search {
    GoesOn,
    HasFound,
    IsOver,
}

impl Browsing {
    /// Shows the open table as it is now. If it cannot be opened, nothing is shown.
    pub async fn refresh<H: Host>(
        &mut self,
        context: &mut Context<H>,
        placement: Placement,
    ) -> Outcome {
        let item = context
            .current
            .and_then(|id| context.workspace.table_item(id).ok());
        let shown = self
            .pane
            .view
            .as_ref()
            .and_then(|view| view.tab.stored.as_ref());
        if item.is_some() && item == shown {
            return Ok(());
        }
        let version =
            |item: Option<&ledger::Item>| -> Option<Digest> { item.map(|item| item.object) };
        if version(item) != version(shown) {
            self.suggestions.clear();
            self.findings.clear();
            self.examined = 0;
        }
        self.pane.view = None;
        self.pane.view = Pane::of_current(context, true, placement).await?.view;
        Ok(())
    }

    pub fn describe(&self) -> Browse {
        Browse {
            suggestions: self.suggestions.clone(),
            findings: self.findings.clone(),
        }
    }

    /// Looks at one more column.
    pub fn look_for_suggestions(&mut self) -> Search {
        let Some(table) = self.pane.view.as_ref().map(|view| &view.tab.change.after) else {
            return Search::IsOver;
        };
        let columns = &table.columns[..table.columns.len().min(MAX_SUGGESTED_COLUMNS)];
        let found = match columns.get(self.examined) {
            Some(column) => steps::suggest::for_column(table, column),
            None if self.examined == columns.len() => {
                self.findings = workbook::spotted::in_table(table);
                let formulas = steps::suggest::for_formulas(table);
                Vec::from_iter(formulas.into_iter().chain(steps::suggest::for_table(table)))
            }
            None => return Search::IsOver,
        };
        self.examined += 1;
        self.suggestions
            .extend(found.into_iter().map(view::suggestion));
        let has_found = !self.suggestions.is_empty() || !self.findings.is_empty();
        if self.examined > columns.len() && has_found {
            Search::HasFound
        } else {
            Search::GoesOn
        }
    }
}
