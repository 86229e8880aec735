//! Tables, files and history.

use crate::browser::moment;
use crate::commands::{go, send};
use crate::controls::{button, command_button, details, named_button, outdated};
use crate::state::{Dialog, app};
use leptos::prelude::*;
use protocol::*;

const ROOTS: [&str; 5] = ["workflows", "outputs", "scripts", "inputs", "work"];

fn entry(name: String, detail: String, current: bool, click: impl Fn() + 'static) -> AnyView {
    view! {
        <button
            type="button"
            class="entry"
            aria-current=current.then_some("true")
            title=name.clone()
            on:click=move |_| click()
        >
            <span>{name.clone()}</span>
            <small>{detail}</small>
        </button>
    }
    .into_any()
}

fn table_actions(table: &TableInfo) -> impl IntoView + use<> {
    let id = table.id;
    let name = table.name.clone();
    let rename = move || app().open_dialog(Dialog::RenameTable(id, name.clone()));
    let delete = move || go(Command::History(HistoryCommand::DeleteTable(id)));
    let sheet_actions = || {
        view! {
            {button("link", "Refresh", || go(Command::Connect(ConnectCommand::Refresh)))}
            {button("link", "Write back", || go(Command::Connect(ConnectCommand::WriteBack)))}
        }
    };
    view! {
        {outdated(&table.outdated)}
        <div class="actions">
            {named_button("link", "Rename", "Rename this table".into(), rename)}
            {named_button("link", "Delete", "Delete this table".into(), delete)}
            {button("link", "Compare", || app().open_dialog(Dialog::Compare))}
            {table.is_sheet.then(sheet_actions)}
        </div>
        {table.link.clone().map(|link| details("Source", view! { <code>{link}</code> }))}
    }
}

fn with_staleness(detail: String, reasons: &[Outdated]) -> String {
    if reasons.is_empty() {
        detail
    } else {
        format!("{detail} · out of date")
    }
}

fn table(table: &TableInfo, is_current: bool) -> AnyView {
    let id = table.id;
    let open = move || {
        let only_returns = is_current && app().screen.read_untracked().page.is_some();
        if only_returns {
            send(Command::Open(Place::Grid))
        } else {
            go(Command::Open(Place::Table(id)))
        }
    };
    let detail = with_staleness(counted(table.rows as usize, "row"), &table.outdated);
    let actions = is_current.then(|| table_actions(table));
    view! { <li>{entry(table.name.clone(), detail, is_current, open)}{actions}</li> }.into_any()
}

fn run_button(path: &str) -> Option<AnyView> {
    let name = path
        .strip_prefix("workflows/")?
        .trim_end_matches(".json")
        .trim_end_matches(".recipe");
    let command = if path.ends_with(RECIPE_ENDING) {
        Command::RunRecipe(path.to_owned())
    } else {
        Command::Open(Place::Script {
            manifest: Some(path.to_owned()),
            run: true,
        })
    };
    Some(named_button(
        "small",
        "Run",
        format!("Run {name}"),
        move || go(command.clone()),
    ))
}

fn file(file: &FileInfo) -> AnyView {
    let path = file.path.clone();
    let name = path.split_once('/').map_or("", |(_, name)| name).to_owned();
    let detail = with_staleness(size_in_words(file.bytes), &file.outdated);
    let open = move || send(Command::Open(Place::File(path.clone())));
    view! { <li class="row">{entry(name, detail, false, open)}{run_button(&file.path)}</li> }
        .into_any()
}

pub fn sidebar() -> impl IntoView {
    let tables = app().part(|screen| {
        // The columns become known later, and must not redraw the list.
        let without_columns = |table: &TableInfo| TableInfo {
            columns: Vec::new(),
            ..table.clone()
        };
        screen
            .workspace
            .tables
            .iter()
            .map(without_columns)
            .collect::<Vec<_>>()
    });
    let current = app().part(|screen| screen.workspace.current);
    let files = app().part(|screen| screen.workspace.files.clone());
    let history = app().part(|screen| screen.workspace.history.clone());
    let has_more = app().part(|screen| screen.workspace.more_history);
    let may_have_steps =
        move || has_more.get() || history.read().iter().any(|entry| entry.has_steps);
    let save_recipe = || {
        command_button(
            "link",
            "Save as recipe",
            Command::History(HistoryCommand::ListReplayable),
        )
    };
    let tables = move || {
        tables
            .read()
            .iter()
            .map(|own| table(own, Some(own.id) == current.get()))
            .collect_view()
    };
    let root = move |root: &'static str| {
        let own = files
            .read()
            .iter()
            .filter(|file| file.path.split('/').next() == Some(root))
            .map(file)
            .collect::<Vec<_>>();
        (!own.is_empty()).then(|| {
            view! {
                <h3>{root}"/"</h3>
                <ul>{own}</ul>
            }
        })
    };
    let change = |change: HistoryEntry| {
        view! {
            <li>
                {entry(
                    change.title,
                    moment(change.at),
                    false,
                    move || go(Command::History(HistoryCommand::Show(change.commit.clone()))),
                )}
            </li>
        }
    };
    view! {
        <nav class="side" aria-label="Workspace">
            <h2>"Tables"</h2>
            <ul>{tables}</ul>
            <h2>
                "Files"
                {button(
                    "link",
                    "New script",
                    || go(
                        Command::Open(Place::Script {
                            manifest: None,
                            run: false,
                        }),
                    ),
                )}
            </h2>
            {move || {
                if files.read().is_empty() {
                    view! { <p class="hint">"Recipes, scripts and reports appear here."</p> }
                        .into_any()
                } else {
                    ROOTS.map(root).into_any()
                }
            }}
            <h2>"History" {move || may_have_steps().then(save_recipe)}</h2>
            <ol class="history">{move || history.get().into_iter().map(change).collect_view()}</ol>
            {move || {
                has_more
                    .get()
                    .then(|| command_button(
                        "link",
                        "Show earlier",
                        Command::History(HistoryCommand::More),
                    ))
            }}
            <div class="foot">
                {command_button("link", "Storage and backup", Command::Open(Place::Storage))}
                {command_button("link", "Ledger", Command::Open(Place::Ledger))}
                {command_button("link", "What was sent", Command::Open(Place::Sent))}
            </div>
        </nav>
    }
}
