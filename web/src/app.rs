//! The three panes, and what concerns the whole page.

use crate::commands::{attach, go, turn};
use crate::controls::{button, named_button};
use crate::state::{Dialog, app};
use crate::{browser, connection, gestures, grid, pages, panel, sidebar};
use js_sys::Array;
use leptos::ev;
use leptos::prelude::*;
use protocol::{Activity, Command, Export, Screen};

const THEMES: [&str; 3] = ["auto", "light", "dark"];

#[component]
pub fn Root() -> impl IntoView {
    let app = app();
    connection::connect();
    gestures::listen();
    let is_empty = app.part(|screen| {
        screen.workspace.tables.is_empty()
            && screen.workspace.files.is_empty()
            && screen.workspace.history.is_empty()
    });
    let has_task = app.part(|screen| screen.browse().is_none());
    let has_grid = app.part(|screen| screen.grid.is_some());
    let has_page = app.part(|screen| screen.page.is_some());
    let is_importing = app.part(|screen| screen.import().is_some());
    let is_fleeting = app.part(|screen| screen.settled && !screen.workspace.durable);
    let shows_panel =
        Memo::new(move |_| has_task.get() || has_grid.get() || app.dialog.read().is_some());
    view! {
        <div class="shell" aria-busy=move || app.waiting.get().to_string()>
            {top_bar()}
            {move || {
                is_fleeting
                    .get()
                    .then(|| {
                        view! {
                            <aside class="banner" aria-label="Storage">
                                "This browser gives Countersign no storage, so nothing will be \
                                 kept when the tab closes. Download your work first."
                            </aside>
                        }
                    })
            }}
            <div class="panes">
                {move || (!is_empty.get()).then(sidebar::sidebar)}
                <main>
                    {move || {
                        (has_grid.get() || has_page.get() || is_importing.get())
                            .then(|| view! { <h1 class="unseen">"Workspace"</h1> })
                    }} {pages::page()}
                    {move || {
                        has_grid
                            .get()
                            .then(|| {
                                view! {
                                    <div class="sheet" hidden=move || has_page.get()>
                                        {grid::sheet()}
                                    </div>
                                }
                            })
                    }}
                    {move || {
                        (!has_grid.get() && !has_page.get() && !is_importing.get())
                            .then(pages::welcome)
                    }} {status()}
                </main> {move || shows_panel.get().then(panel::panel)}
            </div>
        </div>
    }
}

fn can_download(screen: &Screen) -> bool {
    match &screen.activity {
        Activity::Browsing(_) | Activity::Scripting(_) | Activity::Reviewing(_) => {
            screen.grid.is_some() && screen.approval().is_none()
        }
        Activity::Downloading(download) => screen.grid.is_some() && !download.covers_work,
        _ => false,
    }
}

fn top_bar() -> impl IntoView {
    let app = app();
    let theme = RwSignal::new(
        browser::preference("theme")
            .and_then(|name| THEMES.iter().position(|theme| *theme == name))
            .unwrap_or(0),
    );
    Effect::new(move || {
        if let Some(root) = document().document_element() {
            let _ = root.set_attribute("data-theme", THEMES[theme.get()]);
        }
    });
    let next_theme = move |_| {
        theme.update(|theme| *theme = (*theme + 1) % THEMES.len());
        browser::prefer("theme", THEMES[theme.get_untracked()]);
    };
    let choose = |event: ev::Event| {
        let input: web_sys::HtmlInputElement = event_target(&event);
        attach(
            input
                .files()
                .map(|files| Array::from(&files))
                .unwrap_or_default(),
        );
        input.set_value("");
    };
    let turn_button = move |label: &'static str, command: Command, is_possible: Memo<bool>| {
        view! {
            <button
                type="button"
                disabled=move || !is_possible.get()
                on:click=move |_| turn(command.clone())
            >
                {label}
            </button>
        }
    };
    let can_download = app.part(can_download);
    view! {
        <header class="top">
            <span class="brand">"Countersign"</span>
            <label class="button attach">
                "Attach files"<input id="attach" type="file" multiple on:change=choose />
            </label>
            {button("", "From the web", move || app.open_dialog(Dialog::Address))}
            {turn_button("Undo", Command::Undo, app.part(|screen| screen.can_undo))}
            {turn_button("Redo", Command::Redo, app.part(|screen| screen.can_redo))}
            <span class="spring"></span>
            <button
                type="button"
                disabled=move || !can_download.get()
                on:click=|_| go(Command::Export(Export::Table(panel::usual_export())))
            >
                "Download"
            </button>
            <button type="button" class="quiet" on:click=next_theme>
                {move || format!("Theme: {}", THEMES[theme.get()])}
            </button>
        </header>
    }
}

fn status() -> impl IntoView {
    let app = app();
    let kind = Memo::new(move |_| app.busy.read().as_ref().map(|busy| busy.stoppable));
    let stop = || {
        crate::device::stop();
        connection::stop();
    };
    let busy = move |stoppable: bool| {
        let done = move || {
            app.busy
                .read()
                .as_ref()
                .and_then(|busy| busy.done)
                .map(|done| done.to_string())
        };
        view! {
            <div class="toast busy">
                <span>
                    {move || app.busy.read().as_ref().map(|busy| format!("{}…", busy.label))}
                </span>
                <progress aria-label="Progress" value=done></progress>
                {stoppable.then(|| button("", "Stop", stop))}
            </div>
        }
    };
    let notice = move |notice: protocol::Notice| {
        view! {
            <div
                class="toast"
                class:error=notice.is_error
                class:brief=!notice.is_error
                role=notice.is_error.then_some("alert")
            >
                <span>{notice.text}</span>
                {named_button("quiet", "✕", "Dismiss".into(), move || app.notice.set(None))}
            </div>
        }
    };
    view! {
        <div class="status" role="status">
            {move || kind.get().map(busy)}
            {move || app.notice.get().map(notice)}
        </div>
    }
}
