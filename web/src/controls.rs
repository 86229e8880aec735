//! Small controls that every part of the page uses.

use crate::commands::{send, send_with};
use crate::state::app;
use leptos::prelude::*;
use protocol::{Approval, Command, Outdated};
use std::rc::Rc;

/// Handlers are boxed, so that each control is compiled once.
fn boxed<T: 'static>(handle: impl Fn(T) + 'static) -> Rc<dyn Fn(T)> {
    Rc::new(handle)
}

pub fn button(
    class: &'static str,
    label: impl Into<String>,
    click: impl Fn() + 'static,
) -> AnyView {
    let label = label.into();
    labelled_button(class, label, None, boxed(move |()| click()))
}

/// A button whose text is a sign, or does not say what it acts on.
pub fn named_button(
    class: &'static str,
    text: &str,
    name: String,
    click: impl Fn() + 'static,
) -> AnyView {
    labelled_button(class, text.to_owned(), Some(name), boxed(move |()| click()))
}

fn labelled_button(
    class: &'static str,
    text: String,
    name: Option<String>,
    click: Rc<dyn Fn(())>,
) -> AnyView {
    view! {
        <button
            type="button"
            class=class
            aria-label=name.clone()
            title=name
            on:click=move |_| click(())
        >
            {text}
        </button>
    }
    .into_any()
}

pub fn command_button(class: &'static str, label: impl Into<String>, command: Command) -> AnyView {
    button(class, label, move || send(command.clone()))
}

pub fn checkbox(
    label: impl Into<String>,
    checked: bool,
    change: impl Fn(bool) + 'static,
) -> AnyView {
    fn build(label: String, checked: bool, change: Rc<dyn Fn(bool)>) -> AnyView {
        view! {
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=checked
                    on:change=move |event| change(event_target_checked(&event))
                />
                <span>{label}</span>
            </label>
        }
        .into_any()
    }
    build(label.into(), checked, boxed(change))
}

pub fn radio(group: String, label: String, checked: bool, choose: impl Fn() + 'static) -> AnyView {
    fn build(group: String, label: String, checked: bool, choose: Rc<dyn Fn(())>) -> AnyView {
        view! {
            <label class="choice">
                <input type="radio" name=group prop:checked=checked on:change=move |_| choose(()) />
                <span>{label}</span>
            </label>
        }
        .into_any()
    }
    build(group, label, checked, boxed(move |()| choose()))
}

/// Each option is a value and its label.
pub fn select(
    label: impl Into<String>,
    options: Vec<(String, String)>,
    chosen: &str,
    change: impl Fn(String) + 'static,
) -> AnyView {
    fn build(
        label: String,
        options: Vec<(String, String)>,
        chosen: &str,
        change: Rc<dyn Fn(String)>,
    ) -> AnyView {
        let options = options
            .into_iter()
            .map(|(value, label)| {
                view! {
                    <option prop:selected=value == chosen value=value.clone()>
                        {label}
                    </option>
                }
            })
            .collect_view();
        view! {
            <label class="field">
                <span>{label.clone()}</span>
                <select aria-label=label on:change=move |event| change(event_target_value(&event))>
                    {options}
                </select>
            </label>
        }
        .into_any()
    }
    build(label.into(), options, chosen, boxed(change))
}

pub fn plain_options(values: impl IntoIterator<Item = String>) -> Vec<(String, String)> {
    values
        .into_iter()
        .map(|value| (value.clone(), value))
        .collect()
}

/// `change` is called at each keystroke if `live`, and otherwise when the user is done.
pub fn text_field(
    label: impl Into<String>,
    value: String,
    live: bool,
    change: impl Fn(String) + 'static,
) -> AnyView {
    fn build(label: String, value: String, live: bool, change: Rc<dyn Fn(String)>) -> AnyView {
        let typed = change.clone();
        let input = move |event| {
            if live {
                typed(event_target_value(&event))
            }
        };
        view! {
            <label class="field">
                <span>{label}</span>
                <input
                    type="text"
                    spellcheck="false"
                    prop:value=value
                    on:input=input
                    on:change=move |event| change(event_target_value(&event))
                />
            </label>
        }
        .into_any()
    }
    build(label.into(), value, live, boxed(change))
}

pub fn toggle<T: PartialEq>(list: &mut Vec<T>, item: T, present: bool) {
    list.retain(|other| *other != item);
    if present {
        list.push(item);
    }
}

pub fn message(class: &'static str, text: String) -> AnyView {
    view! {
        <p class=format!("message {class}") role=(class == "error").then_some("alert")>
            {text}
        </p>
    }
    .into_any()
}

/// It stays disabled while anything is under way, so that what is approved is what is on screen.
pub fn approve_button(
    approval: Signal<Option<Approval>>,
    action: &'static str,
    key: impl Fn() -> String + 'static,
) -> AnyView {
    let approve = move |event: leptos::ev::MouseEvent| {
        // The button is about to go, and someone on the keyboard needs somewhere to be.
        if event.detail() == 0 {
            crate::browser::focus_now(".grid");
        }
        if let Some(approval) = approval.get_untracked() {
            send_with(Command::Approve(approval.id), Default::default(), &key());
        }
    };
    let label = move || {
        format!(
            "Approve {}",
            approval
                .get()
                .map_or(action.to_owned(), |approval| approval.action)
        )
    };
    view! {
        <button
            type="button"
            class="primary"
            disabled=move || approval.read().is_none() || app().waiting.get()
            on:click=approve
        >
            {label}
        </button>
    }
    .into_any()
}

/// Why a table or file is out of date, as a warning.
pub fn outdated(reasons: &[Outdated]) -> Option<AnyView> {
    let sentence = |reason: &Outdated| match reason {
        Outdated::Changed(name) => format!("Made before the latest change to “{name}”."),
        Outdated::Indirectly(name) => format!("Made from “{name}”, which is out of date."),
        Outdated::Deleted => "Made from something that has since been deleted.".to_owned(),
    };
    let sentences: Vec<String> = reasons.iter().map(sentence).collect();
    (!reasons.is_empty()).then(|| message("warning", sentences.join(" ")))
}

pub fn details(summary: impl Into<String>, body: impl IntoView + 'static) -> AnyView {
    view! {
        <details>
            <summary>{summary.into()}</summary>
            {body}
        </details>
    }
    .into_any()
}

/// Text in a box that scrolls, which must then be reachable by keyboard.
pub fn verbatim(label: &'static str, text: String) -> AnyView {
    view! {
        <pre class="verbatim" tabindex="0" role="group" aria-label=label>
            {text}
        </pre>
    }
    .into_any()
}
