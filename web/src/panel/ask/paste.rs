//! The box for the answer of the user's own chat.

use super::tell;
use crate::controls::*;
use crate::state::app;
use crate::{browser, clipboard};
use leptos::prelude::*;
use protocol::{AskCommand, PlanChoice, quoted};

fn use_answer(text: String) {
    tell(AskCommand::Answer(Ok(text)));
}

fn choice((index, choice): (usize, PlanChoice)) -> impl IntoView {
    let steps = choice
        .steps
        .into_iter()
        .map(|step| view! { <li>{step}</li> });
    let label = format!("Use plan {}", index + 1);
    view! {
        <div class="plan-choice">
            <ol>{steps.collect_view()}</ol>
            {button("", &label, move || use_answer(choice.answer.clone()))}
        </div>
    }
}

pub(super) fn paste_box() -> impl IntoView {
    let answer = RwSignal::new(String::new());
    let request = app().part(|screen| screen.ask.paste.as_ref().map(|paste| paste.request.clone()));
    let request = move || request.get().unwrap_or_default();
    let table = app().part(|screen| screen.ask.paste.as_ref().map(|paste| paste.table.clone()));
    let refusal = app().part(|screen| screen.ask.paste.as_ref()?.refusal.clone());
    let choices = app().part(|screen| screen.ask.paste.as_ref().map(|paste| paste.choices.clone()));
    let field = NodeRef::<leptos::html::Textarea>::new();
    // The next paste is meant for this box, and not for the grid.
    browser::focus("#answer");
    let copy_again = move || {
        clipboard::copy(untrack(request));
        browser::focus_now("#answer");
    };
    let submit = move |_| {
        use_answer(answer.get_untracked());
        // If it is refused, the next paste takes its place.
        if let Some(field) = field.get_untracked() {
            let _ = field.focus();
            field.select();
        }
    };
    view! {
        {move || {
            table
                .get()
                .map(|table| message(
                    "",
                    format!(
                        "The request about {} is on your clipboard. Paste it into your \
                             chat, then paste the whole answer here.",
                        quoted(&table),
                    ),
                ))
        }}
        {details("See the request", move || verbatim("The request", request()))}
        <p>{button("small", "Copy it again", copy_again)}</p>
        <label class="field">
            <span>"The AI's answer"</span>
            <textarea
                id="answer"
                rows="5"
                node_ref=field
                on:input=move |event| answer.set(event_target_value(&event))
            ></textarea>
        </label>
        {move || refusal.get().map(|refusal| message("error", refusal))}
        {move || choices.get().into_iter().flatten().enumerate().map(choice).collect_view()}
        <button
            type="button"
            class="primary"
            disabled=move || answer.read().trim().is_empty()
            on:click=submit
        >
            "Use this answer"
        </button>
    }
}
