//! A request to Google Sheets or GitHub, and the sign-in that it may need.

use crate::browser::{prefer, preference};
use crate::commands::send;
use crate::controls::{
    approve_button, checkbox, command_button, details, message, text_field, verbatim,
};
use crate::google;
use crate::state::app;
use leptos::prelude::*;
use protocol::*;

fn sign_in(scope: Scope, client_id: RwSignal<String>) -> AnyView {
    let label = if scope == Scope::Write {
        "Sign in to allow writing"
    } else {
        "Sign in with Google"
    };
    view! {
        <button
            type="button"
            class="primary"
            disabled=move || client_id.read().trim().is_empty()
            on:click=move |_| google::sign_in(&client_id.get_untracked(), scope)
        >
            {label}
        </button>
    }
    .into_any()
}

fn own_client_id(client_id: RwSignal<String>) -> impl IntoView {
    let set = move |id: String| {
        prefer("google-client", &id);
        client_id.set(id);
    };
    view! {
        {text_field("Google client ID", client_id.get_untracked(), true, set)}
        <p class="hint">
            "This site has no Google client ID of its own. Make one in Google Cloud for a web \
             application, with the Sheets API on and this redirect address: "
            <code>{google::callback()}</code>
        </p>
    }
}

fn body(connect: Connect) -> impl IntoView {
    let file = |RemoteFile {
                    path,
                    bytes,
                    picked,
                }| {
        let label = format!("{path} ({})", size_in_words(bytes));
        checkbox(label, picked, move |on| {
            send(Command::Connect(ConnectCommand::Pick(path.clone(), on)))
        })
    };
    view! {
        <h2>{connect.title}</h2>
        {connect.error.map(|error| message("error", error))}
        <p>{connect.about}</p>
        {connect.warnings.into_iter().map(|warning| message("warning", warning)).collect_view()}
        {connect.files.into_iter().map(file).collect_view()}
        {(!connect.request.is_empty())
            .then(|| details("The request", verbatim("The request", connect.request)))}
    }
}

pub fn connect() -> AnyView {
    let app = app();
    let connect = app.part(|screen| screen.connect().cloned());
    let approval = app.part(|screen| screen.connect()?.approval.clone());
    let scope = app.part(|screen| screen.connect()?.scope);
    let client_id = RwSignal::new(
        google::deployed_client_id()
            .map(str::to_owned)
            .or(preference("google-client"))
            .unwrap_or_default(),
    );
    let lacking = Memo::new(move |_| {
        scope.get().filter(|wanted| {
            app.google
                .read()
                .as_ref()
                .is_none_or(|held| held.1 < *wanted)
        })
    });
    let token = move || {
        app.google
            .get_untracked()
            .filter(|_| scope.get_untracked().is_some())
            .map(|held| held.0)
            .unwrap_or_default()
    };
    view! {
        <div class="scroll">
            <section>
                {move || connect.get().map(body)}
                {move || {
                    (lacking.get().is_some() && google::deployed_client_id().is_none())
                        .then(|| own_client_id(client_id))
                }}
            </section>
            {super::review::review()}
        </div>
        <div class="decision">
            {move || {
                lacking
                    .get()
                    .map_or_else(
                        || approve_button(approval.into(), "and fetch", token),
                        |scope| sign_in(scope, client_id),
                    )
            }} {command_button("", "Discard", Command::Discard)}
        </div>
    }
    .into_any()
}
