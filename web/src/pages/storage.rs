use crate::browser::{self, moment, property};
use crate::commands::go;
use crate::controls::{button, message};
use crate::state::app;
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Command, Export, HistoryCommand, size_in_words};

pub fn storage() -> AnyView {
    let facts = app().part(|screen| (screen.workspace.bytes, screen.workspace.last_backup));
    let quota = RwSignal::new(None);
    let persisted = RwSignal::new(false);
    spawn_local(async move {
        quota.try_set(property(&browser::storage("estimate").await, "quota").as_f64());
        persisted.try_set(browser::storage("persisted").await == true);
    });
    let ask = move || {
        spawn_local(async move {
            let granted = browser::storage("persist").await == true;
            persisted.try_set(granted);
            if !granted {
                app().tell(
                    "The browser declined. It often agrees once the site is installed or \
                     bookmarked. Keep a backup.",
                    true,
                );
            }
        });
    };
    view! {
        <div class="prose">
            <h3>"Space"</h3>
            <p>
                "This workspace takes "{move || size_in_words(facts.get().0)}
                {move || {
                    quota
                        .get()
                        .map(|quota| {
                            format!(
                                " of the {} that the browser allows",
                                size_in_words(quota as u64),
                            )
                        })
                }}"."
            </p>
            {move || match persisted.get() {
                true => {
                    message(
                        "",
                        "The browser has agreed not to erase it when space runs low.".into(),
                    )
                }
                false => {
                    (
                        message(
                            "warning",
                            "The browser may erase it when space runs low. Safari also does \
                             after a week without a visit."
                                .into(),
                        ),
                        button("", "Ask the browser to keep it", ask),
                    )
                        .into_any()
                }
            }}
            <h3>"Backup"</h3>
            <p>
                {move || {
                    facts
                        .get()
                        .1
                        .map_or(
                            "No backup has been made.".to_owned(),
                            |at| format!("The last backup was made on {}.", moment(at)),
                        )
                }}" To restore one, here or on another machine, attach the ZIP."
            </p>
            {button(
                "",
                "Back up as a ZIP",
                || go(Command::Export(Export::Backup { history: true })),
            )}
            <h3>"Erase"</h3>
            <p>
                "Earlier versions keep deleted rows and old values. You will see what goes \
                 before anything does."
            </p>
            <div class="actions">
                {button("", "Forget the history", || go(Command::History(HistoryCommand::Prune)))}
                {button("", "Clear the workspace", || go(Command::History(HistoryCommand::Clear)))}
            </div>
        </div>
    }
    .into_any()
}
