//! Signing in to Google, by OAuth's implicit flow in a popup. No script of Google's is loaded.

use crate::browser::{listener, property};
use crate::state::app;
use js_sys::Function;
use leptos::prelude::*;
use protocol::Scope;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent, Url, UrlSearchParams};

const READ: &str = "https://www.googleapis.com/auth/spreadsheets.readonly";
const WRITE: &str = "https://www.googleapis.com/auth/spreadsheets";

thread_local!(static AWAITED: RefCell<Option<BroadcastChannel>> = const { RefCell::new(None) });

pub fn deployed_client_id() -> Option<&'static str> {
    option_env!("COUNTERSIGN_GOOGLE_CLIENT_ID").filter(|id| !id.is_empty())
}

pub fn callback() -> String {
    let base = window().location().href().unwrap_or_default();
    Url::new_with_base("signed-in.html", &base)
        .map(|url| url.href())
        .unwrap_or_default()
}

pub fn sign_in(client_id: &str, scope: Scope) {
    match open_popup(client_id, scope) {
        Ok(true) => {}
        _ => app().tell(
            "The sign-in window could not open. Allow pop-ups for this site, and try again.",
            true,
        ),
    }
}

fn open_popup(client_id: &str, scope: Scope) -> Result<bool, JsValue> {
    let crypto = property(&window(), "crypto");
    let state = property(&crypto, "randomUUID")
        .dyn_into::<Function>()?
        .call0(&crypto)?
        .as_string()
        .ok_or(JsValue::NULL)?;
    let url = Url::new("https://accounts.google.com/o/oauth2/v2/auth")?;
    let wanted = if scope == Scope::Write { WRITE } else { READ };
    let parameters = [
        ("client_id", client_id.trim()),
        ("redirect_uri", &callback()),
        ("response_type", "token"),
        ("scope", wanted),
        ("state", &state),
        // Otherwise Google silently reuses an account that it has just refused.
        ("prompt", "select_account"),
    ];
    for (name, value) in parameters.iter() {
        url.search_params().set(name, value);
    }
    let channel = BroadcastChannel::new(&format!("countersign sign-in {state}"))?;
    channel.set_onmessage(Some(&listener(move |event: MessageEvent| {
        let answer = UrlSearchParams::new_with_str(&event.data().as_string().unwrap_or_default());
        for answer in answer
            .iter()
            .filter(|answer| answer.get("state").as_ref() == Some(&state))
        {
            receive(answer, scope);
        }
    })));
    if let Some(earlier) = AWAITED.replace(Some(channel)) {
        earlier.close();
    }
    Ok(window()
        .open_with_url_and_target_and_features(&url.href(), "_blank", "popup,width=520,height=640")?
        .is_some())
}

fn receive(answer: &UrlSearchParams, scope: Scope) {
    if let Some(channel) = AWAITED.take() {
        channel.close();
    }
    // The user can untick a scope on Google's screen.
    let is_enough = |granted: &str| granted == WRITE || (granted == READ && scope == Scope::Read);
    match answer.get("access_token").filter(|_| {
        answer
            .get("scope")
            .is_none_or(|granted| granted.split(' ').any(is_enough))
    }) {
        Some(token) => app().google.set(Some((token, scope))),
        None => app().tell(
            "Google did not give access to your spreadsheets. Sign in again, and allow it.",
            true,
        ),
    }
}
