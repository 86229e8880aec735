//! The ask box. What would be sent is on screen beside the button that sends it.

mod paste;
mod request;
mod settings;

use crate::browser::{prefer, preference};
use crate::commands::{send, send_with};
use crate::controls::*;
use crate::state::app;
use leptos::prelude::*;
use protocol::*;
use settings::{credentials, model_for, scope};
use std::time::Duration;

const TYPING_PAUSE: Duration = Duration::from_millis(60);

fn key_for(provider: &str) -> String {
    app()
        .keys
        .with_untracked(|keys| keys.get(provider).cloned().unwrap_or_default())
}

fn present_key() -> String {
    key_for(&app().ask_settings.read_untracked().provider)
}

fn tell(command: AskCommand) {
    send_with(Command::Ask(command), Default::default(), &present_key());
}

pub fn ask() -> impl IntoView {
    let app = app();
    let words = app.ask_words;
    let settings = app.ask_settings;
    let providers = Memo::new(move |_| {
        app.catalogue
            .read()
            .providers
            .iter()
            .filter(|provider| !provider.on_device || crate::device::exists())
            .cloned()
            .collect::<Vec<_>>()
    });
    let choose = move |id: Option<String>| {
        let chosen = providers.with_untracked(|all| {
            all.iter()
                .find(|provider| Some(&provider.id) == id.as_ref())
                .or(all.first())
                .cloned()
        });
        if let Some(provider) = chosen {
            let mut settings = settings.write();
            settings.model = model_for(&provider);
            settings.provider = provider.id;
        }
    };
    if settings.read_untracked().provider.is_empty() {
        choose(preference("provider"));
    }
    let provider = Memo::new(move |_| {
        providers
            .read()
            .iter()
            .find(|provider| provider.id == settings.read().provider)
            .cloned()
    });
    let outgoing = app.part(|screen| screen.ask.request.clone());
    let transcript = app.part(|screen| screen.ask.transcript.clone());
    let awaiting_paste = app.part(|screen| screen.ask.paste.is_some());
    let can_repair = app.part(|screen| screen.ask.can_repair);
    let budget = app.part(|screen| screen.ask.budget.clone());
    // The request describes the table and the plan, so it is made afresh when either changes.
    let subject = app.part(|screen| {
        (
            screen.workspace.current,
            screen.workspace.history.first().cloned(),
            screen.plan().map(|plan| plan.steps.clone()),
        )
    });
    let has_plan = app.part(|screen| screen.plan().is_some());

    Effect::new(move |earlier: Option<(Option<TimeoutHandle>, bool)>| {
        let text = words.get();
        let settings = settings.get();
        subject.with(|_| ());
        let (timer, had_words) = earlier.unwrap_or_default();
        if let Some(timer) = timer {
            timer.clear();
        }
        let has_words = !text.trim().is_empty();
        let compose = move || {
            send(Command::Ask(AskCommand::Compose {
                words: text,
                settings,
            }))
        };
        (
            (has_words || had_words)
                .then(|| {
                    set_timeout_with_handle(
                        compose,
                        if has_words {
                            TYPING_PAUSE
                        } else {
                            Duration::ZERO
                        },
                    )
                    .ok()
                })
                .flatten(),
            has_words,
        )
    });
    // The box empties once its words have gone.
    Effect::new(move || {
        if transcript
            .read()
            .iter()
            .rfind(|turn| turn.0)
            .is_some_and(|turn| turn.1 == words.get_untracked())
        {
            words.set(String::new());
        }
    });
    let current = Memo::new(move |_| {
        outgoing.get().filter(|request| {
            request.provider == settings.read().provider
                && request
                    .words
                    .as_ref()
                    .is_none_or(|own| *own == *words.read())
        })
    });
    let approval = Signal::derive(move || current.get().map(|request| request.approval));
    let asks_for_values = Memo::new(move |_| {
        outgoing
            .read()
            .as_ref()
            .is_some_and(|request| request.can_refuse)
    });
    let pick = move || {
        let options = providers
            .get()
            .into_iter()
            .map(|provider| (provider.id, provider.label))
            .collect();
        select(
            "Who to ask",
            options,
            &settings.read_untracked().provider,
            move |id| {
                prefer("provider", &id);
                choose(Some(id));
            },
        )
    };
    let turn = |(mine, text): (bool, String)| {
        view! {
            <li class:mine=mine>
                <strong>{if mine { "You: " } else { "AI: " }}</strong>
                {text}
            </li>
        }
    };
    let repair =
        move |label, with_error| button("", label, move || tell(AskCommand::Repair { with_error }));
    view! {
        <section class="ask">
            <ol class="transcript">
                {move || transcript.get().into_iter().map(turn).collect_view()}
            </ol>
            {move || {
                can_repair
                    .get()
                    .then(|| {
                        view! {
                            <div class="actions">
                                {repair("Ask the AI to repair it", false)}
                                {repair("…and show it the error", true)}
                            </div>
                        }
                    })
            }}
            {move || awaiting_paste.get().then(paste::paste_box)}
            <div class="compose" hidden=move || awaiting_paste.get()>
                <label class="field">
                    <span class="heading">
                        {move || {
                            if has_plan.get() {
                                "Ask for a different plan"
                            } else {
                                "What should change?"
                            }
                        }}
                    </span>
                    <textarea
                        rows="2"
                        placeholder="Tidy the emails and drop the void orders"
                        prop:value=words
                        on:input=move |event| words.set(event_target_value(&event))
                    ></textarea>
                </label>
                <div
                    class="compose"
                    hidden=move || {
                        has_plan.get() && words.read().is_empty() && outgoing.read().is_none()
                    }
                >
                    {pick}
                    {move || {
                        provider
                            .get()
                            .filter(|provider| provider.has_models)
                            .map(|provider| credentials(provider, settings))
                    }}
                    {details("Privacy settings", scope(settings))}
                </div>
                {move || outgoing.get().map(request::request)}
                <div class="actions send" hidden=move || outgoing.read().is_none()>
                    {approve_button(approval, "and send", present_key)}
                    {move || {
                        asks_for_values
                            .get()
                            .then(|| button(
                                "",
                                "Refuse, and let it go on",
                                move || tell(AskCommand::Refuse),
                            ))
                    }}
                </div>
            </div>
            {move || {
                budget
                    .get()
                    .map(|budget| {
                        view! {
                            <p class="hint">
                                "Used: "{budget}". "
                                {button(
                                    "link",
                                    "End this conversation",
                                    move || tell(AskCommand::End),
                                )}
                            </p>
                        }
                    })
            }}
        </section>
    }
}
