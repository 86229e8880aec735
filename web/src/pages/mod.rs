//! What the middle pane shows in place of the grid.

mod audit;
mod storage;

use crate::browser::{self, text_file};
use crate::clipboard;
use crate::commands::{attach, go};
use crate::controls::{button, command_button, details, message, outdated, verbatim};
use crate::state::{Dialog, app};
use leptos::prelude::*;
use protocol::{Command, Export, HistoryCommand, Page, Place};

pub fn welcome() -> impl IntoView {
    view! {
        <section class="welcome">
            <h1>"Change a spreadsheet. See every change. Then approve it."</h1>
            <p>
                "Your files stay on this device. Nothing is saved, downloaded or sent until you \
                 approve it."
            </p>
            <div class="drop">
                <strong>"Drop CSV or Excel files here"</strong>
                <span>
                    "or paste a range from a spreadsheet. A backup ZIP restores a workspace."
                </span>
                <div class="actions">
                    {button("primary", "Choose files", || browser::click("#attach"))}
                    {button(
                        "",
                        "Try a messy sample",
                        || attach(text_file("orders.csv", include_str!("../sample.csv"))),
                    )}
                </div>
            </div>
            <ol class="how">
                <li>
                    <strong>"Say what should change"</strong>
                    "Pick a step from a column's menu, type in the grid, or ask an AI that never \
                     sees your cells."
                </li>
                <li>
                    <strong>"Check it"</strong>
                    "Old and new side by side, with the risky changes first, for up to five \
                     million rows."
                </li>
                <li>
                    <strong>"Approve and download"</strong>
                    "Get your own file back. Undo anything, or save the steps for next month."
                </li>
            </ol>
        </section>
    }
}

fn frame(title: String, actions: AnyView, body: AnyView) -> AnyView {
    view! {
        <section class="page" tabindex="0" aria-label=title.clone()>
            <div class="bar">
                <h2>{title.clone()}</h2>
                <span class="spring"></span>
                {actions}
                {command_button("", "Close", Command::Open(Place::Grid))}
            </div>
            {body}
        </section>
    }
    .into_any()
}

/// A file from the workspace, or one that is waiting for approval.
fn document(path: String, body: AnyView) -> AnyView {
    let stored = app().screen.with_untracked(|screen| {
        screen
            .workspace
            .files
            .iter()
            .find(|file| file.path == path)
            .filter(|_| screen.review().is_none() && screen.import().is_none())
            .cloned()
    });
    let actions = stored.as_ref().map(|_| {
        let renamed = path.clone();
        let deleted = path.clone();
        let edited = path.clone();
        let is_script = path.starts_with("workflows/") && !path.ends_with(protocol::RECIPE_ENDING);
        view! {
            {is_script
                .then(|| button(
                    "",
                    "Edit script",
                    move || go(
                        Command::Open(Place::Script {
                            manifest: Some(edited.clone()),
                            run: false,
                        }),
                    ),
                ))}
            {path
                .ends_with(".md")
                .then(|| command_button(
                    "",
                    "Download as web page",
                    Command::Export(Export::WebPage(path.clone())),
                ))}
            {command_button("", "Download file", Command::Export(Export::File(path.clone())))}
            {button(
                "",
                "Rename file",
                move || app().open_dialog(Dialog::RenameFile(renamed.clone())),
            )}
            {button(
                "",
                "Delete file",
                move || go(Command::History(HistoryCommand::DeleteFile(deleted.clone()))),
            )}
        }
    });
    let about = stored.map(|file| {
        (
            message("", format!("{}.", file.provenance)),
            outdated(&file.outdated),
        )
    });
    frame(path, actions.into_any(), (about, body).into_any())
}

pub fn page() -> impl IntoView {
    let page = app().part(|screen| {
        (
            screen.page.clone(),
            screen.review().is_some(),
            screen.workspace.files.clone(),
        )
    });
    move || {
        page.get().0.map(|page| match page {
            Page::Text { path, text } => document(path, verbatim("The file's text", text)),
            // With an empty sandbox, the frame has no origin and runs nothing.
            Page::Report { path, html } => document(
                path,
                view! { <iframe sandbox="" title="Report" srcdoc=html></iframe> }.into_any(),
            ),
            Page::Recipe { path, steps, text } => {
                let steps = view! {
                    <ol class="recipe">
                        {steps.into_iter().map(|step| view! { <li>{step}</li> }).collect_view()}
                    </ol>
                };
                document(
                    path,
                    (
                        steps,
                        details("The file's text", verbatim("The file's text", text)),
                    )
                        .into_any(),
                )
            }
            Page::Storage => frame(
                "Storage and backup".into(),
                ().into_any(),
                storage::storage(),
            ),
            Page::Ledger { rows, total, fault } => {
                let actions = (
                    command_button("", "Usage report", Command::Open(Place::Usage)),
                    command_button("", "Download ledger", Command::Export(Export::Ledger)),
                );
                frame(
                    "Ledger".into(),
                    actions.into_any(),
                    audit::ledger(rows, total, fault),
                )
            }
            Page::Sent(sent) => frame("What was sent".into(), ().into_any(), audit::sent(sent)),
            Page::Usage(report) => {
                let copied = report.clone();
                let body = (
                    message(
                        "",
                        "Counts and timings only. Nothing is copied until you press Copy.".into(),
                    ),
                    verbatim("The report", report),
                );
                frame(
                    "Usage report".into(),
                    button("", "Copy", move || clipboard::copy(copied.clone())),
                    body.into_any(),
                )
            }
        })
    }
}
