//! What an activity shows: a grid, perhaps a page in front of it, and perhaps a review beside it.

use crate::context::Context;
use crate::engine::Shared;
use crate::review::{Reviewed, Tab};
use crate::view::{Options, Placement, View};
use crate::{Host, Outcome};
use protocol::{Page, Review, ViewCommand};
use std::rc::Rc;

#[derive(Default)]
pub struct Pane {
    pub view: Option<Rc<View>>,
    pub page: Option<Page>,
    pub review: Option<Reviewed>,
}

/// A view that follows the one on screen, with its sort and filter if it shows the same table.
fn next_view<H: Host>(
    shared: &Shared<H>,
    tab: Tab,
    reviewing: bool,
    mut placement: Placement,
) -> Option<Rc<View>> {
    let earlier = shared
        .view
        .borrow()
        .clone()
        .filter(|earlier| earlier.shows_rows_of(&tab));
    let mut options = earlier
        .as_ref()
        .map(|earlier| earlier.options.clone())
        .unwrap_or_default();
    if !reviewing && (options.changes_only || options.focus.is_some()) {
        options.changes_only = false;
        options.focus = None;
        placement = Placement::Rearranged;
    }
    let has_column = |id: &u32| tab.change.columns.iter().any(|column| column.id == *id);
    options.sort = options.sort.filter(|(id, _)| has_column(id));
    options.filter = options.filter.filter(|(id, _)| has_column(id));
    if placement == Placement::Rearranged {
        options.focus = None;
    }
    let view = |options| {
        View::new(
            shared.next_view_version(),
            tab.clone(),
            reviewing,
            options,
            placement,
            earlier.as_deref(),
        )
    };
    // A filter that no longer makes sense must not keep the table off the screen.
    view(options)
        .or_else(|_| view(Options::default()))
        .ok()
        .map(Rc::new)
}

impl Pane {
    pub fn of_table<H: Host>(shared: &Shared<H>, tab: Tab, placement: Placement) -> Pane {
        Pane {
            view: next_view(shared, tab, false, placement),
            ..Pane::default()
        }
    }

    /// The open table, as it is stored.
    pub async fn of_current<H: Host>(
        context: &mut Context<H>,
        editable: bool,
        placement: Placement,
    ) -> Outcome<Pane> {
        let Some(id) = context.current else {
            return Ok(Pane::default());
        };
        let table = context.workspace.table(id).await?;
        let item = context.workspace.table_item(id)?;
        let tab = Tab {
            editable,
            stored: Some(item.clone()),
            ..Tab::unchanged(id, &item.name, &table)
        };
        Ok(Pane::of_table(&context.shared, tab, placement))
    }

    /// The open table, as the background to something else. A damaged one must not stand in the
    /// way.
    pub async fn backdrop<H: Host>(context: &mut Context<H>) -> Pane {
        Pane::of_current(context, false, Placement::Rearranged)
            .await
            .unwrap_or_default()
    }

    /// A review, at the table that was already on screen if the review has the same tables as
    /// `earlier`.
    pub async fn of_review<H: Host>(
        context: &mut Context<H>,
        reviewed: Reviewed,
        earlier: Option<&Pane>,
        placement: Placement,
    ) -> Pane {
        let mut reviewed = reviewed.finish();
        let earlier = earlier.filter(|earlier| {
            earlier
                .review()
                .is_some_and(|review| review.tabs == reviewed.info.tabs)
        });
        let shown = earlier
            .and_then(|earlier| earlier.view.as_ref())
            .map(|view| view.tab.id);
        let tab = reviewed
            .tabs
            .iter()
            .find(|tab| Some(tab.id) == shown)
            .or(reviewed.tabs.first());
        let view = match tab {
            Some(tab) => next_view(&context.shared, tab.clone(), true, placement),
            None => Pane::backdrop(context).await.view,
        };
        Pane {
            view,
            page: reviewed.page.take(),
            review: Some(reviewed),
        }
    }

    pub fn review(&self) -> Option<&Review> {
        self.review.as_ref().map(|reviewed| &reviewed.info)
    }

    pub fn change_view<H: Host>(&mut self, shared: &Shared<H>, command: ViewCommand) -> Outcome {
        let Some(view) = &self.view else {
            return Ok(());
        };
        let tab_of = |id| self.review.as_ref()?.tabs.iter().find(|tab| tab.id == id);
        let mut tab = &view.tab;
        let mut options = view.options.clone();
        let mut placement = Placement::Chosen;
        match command {
            ViewCommand::Sort(sort) => options.sort = sort,
            ViewCommand::Filter(filter) => {
                options.filter = filter.filter(|(_, text)| !text.trim().is_empty())
            }
            ViewCommand::ChangesOnly(only) => {
                options.changes_only = only;
                options.focus = None;
            }
            ViewCommand::Tab(id) => {
                tab = tab_of(id).unwrap_or(tab);
                options = Options::default();
            }
            ViewCommand::Focus(index) => {
                let focus = index
                    .and_then(|index| self.review.as_ref()?.foci.get(index))
                    .cloned();
                tab = focus
                    .as_ref()
                    .and_then(|focus| tab_of(focus.table))
                    .unwrap_or(tab);
                options = Options {
                    focus,
                    ..Options::default()
                };
            }
            ViewCommand::ApplyAgain => placement = Placement::Rearranged,
        }
        let next = View::new(
            shared.next_view_version(),
            tab.clone(),
            view.reviewing,
            options,
            placement,
            Some(view),
        )?;
        self.view = Some(Rc::new(next));
        self.page = None;
        Ok(())
    }
}
