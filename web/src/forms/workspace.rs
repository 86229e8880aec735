//! Forms about the workspace: comparing, saving a recipe, renaming and fetching.

use super::frame;
use crate::browser::moment;
use crate::commands::submit_and_go;
use crate::controls::{checkbox, message, select, text_field, toggle};
use crate::state::app;
use leptos::prelude::*;
use protocol::{
    Command, Comparison, ConnectCommand, HistoryCommand, Replayable, TableId, Workspace,
};

const MAX_TITLE_CHARS: usize = 50;

/// A table as it is now, or as it was after a commit.
struct Version {
    table: TableId,
    commit: Option<String>,
    label: String,
}

fn versions(workspace: &Workspace) -> Vec<Version> {
    let mut versions = Vec::new();
    for table in &workspace.tables {
        versions.push(Version {
            table: table.id,
            commit: None,
            label: format!("{}, as it is now", table.name),
        });
    }
    for entry in &workspace.history {
        let title: String = entry.title.chars().take(MAX_TITLE_CHARS).collect();
        for (table, name) in &entry.tables {
            let label = format!("{name}, {}: {title}", moment(entry.at));
            versions.push(Version {
                table: *table,
                commit: Some(entry.commit.clone()),
                label,
            });
        }
    }
    versions
}

pub fn compare() -> AnyView {
    let workspace = app().screen.read_untracked().workspace.clone();
    let versions = versions(&workspace);
    let is_current = |index: &usize| Some(versions[*index].table) == workspace.current;
    let mut own_versions = (0..versions.len()).filter(is_current);
    let new = own_versions.next().unwrap_or(0);
    // The latest version in the history is the present one.
    let previous = own_versions.nth(1);
    // Last month's file is likely to be the table that was worked on before this one.
    let recent = workspace.history.iter().flat_map(|entry| &entry.tables);
    let place_of = |id: &TableId| workspace.tables.iter().position(|table| table.id == *id);
    let mut others = recent
        .filter_map(|(id, _)| place_of(id))
        .chain(0..workspace.tables.len());
    let other = others.find(|index| !is_current(index));
    let old = previous.or(other).unwrap_or(new);

    let sides = [RwSignal::new(old), RwSignal::new(new)];
    let side = |label, side: RwSignal<usize>| {
        let options = versions
            .iter()
            .enumerate()
            .map(|(index, own)| (index.to_string(), own.label.clone()));
        let pick = move |index: String| side.set(index.parse().unwrap_or(0));
        select(
            label,
            options.collect(),
            &side.get_untracked().to_string(),
            pick,
        )
    };
    let comparison = RwSignal::new(Comparison::default());
    let key = |name: String| {
        checkbox(name.clone(), false, move |on| {
            toggle(&mut comparison.write().keys, name.clone(), on)
        })
    };
    let set_tolerance = move |text| comparison.write().tolerance = text;
    let body = view! {
        {side("From", sides[0])}
        {side("To", sides[1])}
        <fieldset class="many">
            <legend>"Match rows by (worked out, if none is chosen)"</legend>
            {app().columns().into_iter().map(key).collect_view()}
        </fieldset>
        {text_field("Ignore differences in numbers up to", String::new(), true, set_tolerance)}
    };
    let submit = move || {
        let version = |side: RwSignal<usize>| {
            versions
                .get(side.get_untracked())
                .map(|own| (own.table, own.commit.clone()))
        };
        if let [Some(old), Some(new)] = sides.map(version) {
            submit_and_go(Command::Compare(Comparison {
                old,
                new,
                ..comparison.get_untracked()
            }));
        }
    };
    frame(
        "Compare".into(),
        body.into_any(),
        Some(("Show differences", Box::new(submit))),
    )
}

pub fn recipe(changes: Vec<Replayable>) -> AnyView {
    let title = "Save as a recipe".to_owned();
    if changes.is_empty() {
        return frame(
            title,
            message(
                "",
                "There are no steps to save. Each one has been undone.".into(),
            ),
            None,
        );
    }
    let name = RwSignal::new(String::new());
    let ticked = changes
        .iter()
        .filter(|change| change.concerns_current)
        .map(|change| change.commit.clone());
    let commits = RwSignal::new(ticked.collect::<Vec<_>>());
    let change = |Replayable {
                      commit,
                      title,
                      concerns_current,
                  }| {
        checkbox(title, concerns_current, move |on| {
            toggle(&mut commits.write(), commit.clone(), on)
        })
    };
    let body = view! {
        {text_field("Recipe name", String::new(), true, move |text| name.set(text))}
        <fieldset>
            <legend>"Changes to include"</legend>
            {changes.into_iter().map(change).collect_view()}
        </fieldset>
        <p class="hint">
            "A recipe holds the steps, and how the file was read. Next month, open the new file \
             and press Run beside it."
        </p>
    };
    let submit = move || {
        let command = HistoryCommand::SaveRecipe {
            name: name.get_untracked(),
            commits: commits.get_untracked(),
        };
        submit_and_go(Command::History(command));
    };
    frame(
        title,
        body.into_any(),
        Some(("Review recipe", Box::new(submit))),
    )
}

pub fn rename(name: String, command: impl Fn(String) -> HistoryCommand + 'static) -> AnyView {
    let new_name = RwSignal::new(name.clone());
    let body = text_field("New name", name, true, move |text| new_name.set(text));
    let submit = move || submit_and_go(Command::History(command(new_name.get_untracked())));
    frame("Rename".into(), body, Some(("Review", Box::new(submit))))
}

pub fn address() -> AnyView {
    let address = RwSignal::new(String::new());
    let body = view! {
        {text_field("Address", String::new(), true, move |text| address.set(text))}
        <p class="hint">
            "A Google Sheet, or a file or folder in a public GitHub repository. You will see the \
             request before it goes."
        </p>
    };
    let submit = move || {
        submit_and_go(Command::Connect(ConnectCommand::Address(
            address.get_untracked(),
        )))
    };
    frame(
        "From the web".into(),
        body.into_any(),
        Some(("Continue", Box::new(submit))),
    )
}
