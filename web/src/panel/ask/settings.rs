//! Who is asked, and what they may see.

use super::{key_for, tell};
use crate::browser::{prefer, preference};
use crate::controls::*;
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

const MODES: [(AskMode, &str); 3] = [
    (
        AskMode::WhenValuesLeave,
        "At the start, and whenever cell values would leave",
    ),
    (AskMode::EveryRequest, "Before every request"),
    (AskMode::OnceForTask, "Once for each task"),
];

pub(super) fn model_for(provider: &ProviderInfo) -> String {
    preference(&format!("model.{}", provider.id))
        .or(provider.models.first().cloned())
        .unwrap_or_default()
}

/// A form with a user name, so that a password manager can keep one key for each provider.
pub(super) fn credentials(provider: ProviderInfo, settings: RwSignal<AskSettings>) -> AnyView {
    let id = provider.id.clone();
    let for_key = provider.id.clone();
    let for_model = provider.id.clone();
    let set_model = move |event| {
        prefer(&format!("model.{for_model}"), &event_target_value(&event));
        settings.update(|settings| settings.model = event_target_value(&event));
    };
    let key = provider.takes_key.then(|| {
        view! {
            <input type="text" name="username" autocomplete="username" value=id.clone() hidden />
            <label class="field">
                <span>"API key"</span>
                <input
                    type="password"
                    name="password"
                    autocomplete="current-password"
                    prop:value=key_for(&id)
                    on:input=move |event| {
                        app()
                            .keys
                            .update(|keys| {
                                _ = keys.insert(for_key.clone(), event_target_value(&event));
                            })
                    }
                />
            </label>
        }
    });
    view! {
        <form class="pairs" on:submit=|event| event.prevent_default()>
            {key}
            <label class="field">
                <span>"Model"</span>
                <input
                    type="text"
                    list="models"
                    spellcheck="false"
                    prop:value=settings.read_untracked().model.clone()
                    on:input=set_model
                />
            </label>
            <datalist id="models">
                {provider
                    .models
                    .into_iter()
                    .map(|model| view! { <option value=model></option> })
                    .collect_view()}
            </datalist>
        </form>
        <p class="hint">
            {provider.takes_key.then_some("The key stays in this tab's memory. ")}
            {button("link", "List models", move || tell(AskCommand::ListModels(id.clone())))}
        </p>
    }
    .into_any()
}

pub(super) fn scope(settings: RwSignal<AskSettings>) -> impl IntoView {
    let tables = app().part(crate::panel::other_tables);
    let files = app().part(|screen| {
        screen
            .workspace
            .files
            .iter()
            .map(|file| file.path.clone())
            .collect::<Vec<_>>()
    });
    let modes = MODES
        .iter()
        .enumerate()
        .map(|(index, mode)| (index.to_string(), mode.1.to_owned()))
        .collect();
    let set_mode = move |index: String| {
        settings.update(|settings| {
            settings.mode = index
                .parse()
                .ok()
                .and_then(|index: usize| MODES.get(index))
                .map_or(settings.mode, |mode| mode.0)
        })
    };
    let table = move |(id, name): (TableId, String)| {
        let is_included = !settings.read_untracked().without_tables.contains(&id);
        let include = move |on: bool| toggle(&mut settings.write().without_tables, id, !on);
        checkbox(
            format!("Describe the table “{name}” too"),
            is_included,
            include,
        )
    };
    let file = move |path: String| {
        checkbox(
            format!("Let it ask to read {path}"),
            settings.read_untracked().with_files.contains(&path),
            move |on| {
                settings.update(|settings| toggle(&mut settings.with_files, path.clone(), on))
            },
        )
    };
    let mode = MODES
        .iter()
        .position(|mode| mode.0 == settings.read_untracked().mode);
    let mode = mode.unwrap_or(0).to_string();
    (select("Ask me", modes, &mode, set_mode), move || {
        tables
            .get()
            .into_iter()
            .map(table)
            .chain(files.get().into_iter().map(file))
            .collect_view()
    })
}
