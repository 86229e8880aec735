//! The right-hand pane: whatever needs the user next.

mod ask;
mod connect;
mod download;
mod figures;
mod import;
mod merge;
mod plan;
mod restore;
mod review;
mod script;

pub use download::usual_export;
pub use import::reread;

use crate::commands::{discard, send};
use crate::controls::{approve_button, button, command_button, details, named_button};
use crate::forms;
use crate::state::{Dialog, app};
use leptos::prelude::*;
use protocol::{Activity, Command, PlanCommand, Screen, Suggestion, TableId};

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Download,
    Import,
    Connect,
    Work,
}

fn layout(screen: &Screen) -> Layout {
    match screen.activity {
        Activity::Downloading(_) => Layout::Download,
        Activity::Importing(_) => Layout::Import,
        Activity::Connecting(_) => Layout::Connect,
        Activity::Browsing(_)
        | Activity::Planning(_)
        | Activity::Scripting(_)
        | Activity::Reviewing(_)
        | Activity::Restoring(_)
        | Activity::Merging(_) => Layout::Work,
    }
}

/// Every table but the open one.
fn other_tables(screen: &Screen) -> Vec<(TableId, String)> {
    let others = screen
        .workspace
        .tables
        .iter()
        .filter(|table| Some(table.id) != screen.workspace.current);
    others.map(|table| (table.id, table.name.clone())).collect()
}

pub fn panel() -> impl IntoView {
    let layout = app().part(layout);
    view! {
        <aside class="panel" aria-label="Next step">
            {forms::dialog}
            <div class="stack" hidden=move || app().shows_dialog()>
                {move || match layout.get() {
                    Layout::Download => download::download(),
                    Layout::Import => (import::import(), decision("import")).into_any(),
                    Layout::Connect => connect::connect(),
                    Layout::Work => work(),
                }}
            </div>
        </aside>
    }
}

fn decision(action: &'static str) -> AnyView {
    let approval = app().part(|screen| screen.approval().cloned());
    let proposal_id = move || {
        let id = approval.get()?.id;
        Some(details(
            "Details",
            view! { <p class="hint">"Proposal "<code>{id}</code></p> },
        ))
    };
    view! {
        <div class="decision">
            {approve_button(approval.into(), action, String::new)} {button("", "Discard", discard)}
            {proposal_id}
        </div>
    }
    .into_any()
}

#[derive(Clone, Copy, PartialEq)]
enum Footer {
    None,
    Preview,
    Decide,
    Discard,
    Close,
}

fn footer(screen: &Screen) -> Footer {
    match &screen.activity {
        Activity::Browsing(_) => Footer::None,
        Activity::Planning(plan)
            if plan.conflict.is_some() || plan.error.is_some() || plan.question.is_some() =>
        {
            Footer::Discard
        }
        Activity::Planning(plan) if !plan.previewed => Footer::Preview,
        _ if screen.approval().is_some() => Footer::Decide,
        Activity::Planning(plan) if !plan.only_answer => Footer::Decide,
        Activity::Scripting(_) => Footer::Discard,
        _ => Footer::Close,
    }
}

fn work() -> AnyView {
    let footer = app().part(footer);
    let can_ask = app().part(|screen| {
        let is_working = matches!(
            screen.activity,
            Activity::Browsing(_) | Activity::Planning(_) | Activity::Scripting(_)
        );
        is_working && screen.workspace.current.is_some()
    });
    let is_idle =
        app().part(|screen| screen.browse().is_some() && screen.workspace.current.is_some());
    let bar = |first: Option<AnyView>, label| {
        view! { <div class="decision">{first}{button("", label, discard)}</div> }.into_any()
    };
    let preview = || command_button("primary", "Preview", Command::Plan(PlanCommand::Preview));
    view! {
        <div class="scroll">
            {merge::clashes()} {restore::choice()} {review::review()} {plan::plan()}
            {script::script()} {review::files()}
            <div hidden=move || !can_ask.get()>{ask::ask()}</div>
            {move || is_idle.get().then(by_hand)}
        </div>
        {move || match footer.get() {
            Footer::None => ().into_any(),
            Footer::Preview => bar(Some(preview()), "Discard"),
            Footer::Decide => decision("changes"),
            Footer::Discard => bar(None, "Discard"),
            Footer::Close => bar(None, "Close"),
        }}
    }
    .into_any()
}

pub fn suggestion(
    Suggestion {
        finding,
        action,
        step,
    }: Suggestion,
    then: impl Fn() + 'static,
) -> AnyView {
    let take = named_button(
        "small",
        &action,
        format!("{action}: {finding}"),
        move || {
            send(Command::Plan(PlanCommand::Add(vec![step.clone()])));
            then();
        },
    );
    view! {
        <li class="row">
            <span>{finding}</span>
            {take}
        </li>
    }
    .into_any()
}

fn by_hand() -> impl IntoView {
    let browse = app().part(|screen| screen.browse().cloned());
    let found = move || {
        let browse = browse.get()?;
        let finding = |text| view! { <li class="row">{text}</li> }.into_any();
        let suggestions = browse
            .suggestions
            .into_iter()
            .map(|found| suggestion(found, || {}));
        let items: Vec<_> = browse
            .findings
            .into_iter()
            .map(finding)
            .chain(suggestions)
            .collect();
        (!items.is_empty()).then(|| {
            view! {
                <section>
                    <h2>"Spotted in this table"</h2>
                    <ul class="list">{items}</ul>
                    <p class="hint">"Found by simple rules, on this device."</p>
                </section>
            }
        })
    };
    view! {
        <section>
            <h2>"Or do it yourself"</h2>
            <p class="hint">
                "Filter, calculate, look up, reconcile and more, with no AI. Each column's menu \
                 has the same steps, and you can type in any cell."
            </p>
            {button("", "Add a step", || app().open_dialog(Dialog::Steps))}
        </section>
        {found}
    }
}
