//! When a backup was made, and where it is to go.

use crate::browser::moment;
use crate::commands::send;
use crate::controls::radio;
use crate::state::app;
use leptos::prelude::*;
use protocol::{Command, RestoreMode};

fn modes(chosen: RestoreMode) -> impl IntoView {
    let mode = |label: &str, mode: RestoreMode| {
        radio("restore".into(), label.into(), mode == chosen, move || {
            send(Command::Restore(mode))
        })
    };
    view! {
        <fieldset class="choices">
            <legend class="unseen">"Where it goes"</legend>
            {mode("Replace what is here", RestoreMode::Replace)}
            {mode("Add beside what is here", RestoreMode::Beside)}
        </fieldset>
    }
}

pub fn choice() -> impl IntoView {
    let restore = app().part(|screen| {
        screen
            .restore()
            .map(|restore| (restore.made_at, restore.mode))
    });
    move || {
        let (made_at, mode) = restore.get()?;
        Some(view! {
            <section>
                <h2>"Backup"</h2>
                {made_at.map(|at| view! { <p>{format!("It was made on {}.", moment(at))}</p> })}
                {mode.map(modes)}
            </section>
        })
    }
}
