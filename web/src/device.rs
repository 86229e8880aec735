//! Relays an approved request to Chrome's on-device model, which workers cannot reach.

use crate::browser::{call, listener, property};
use crate::commands::send;
use crate::state::{Busy, app};
use js_sys::{JSON, Reflect};
use leptos::prelude::*;
use protocol::{AskCommand, Command};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, EventTarget};

thread_local!(static RUNNING: RefCell<Option<AbortController>> = const { RefCell::new(None) });

fn model() -> JsValue {
    property(&window(), "LanguageModel")
}

pub fn exists() -> bool {
    !model().is_undefined()
}

pub fn stop() {
    if let Some(request) = RUNNING.take() {
        request.abort();
    }
}

fn show(label: &str, done: Option<f32>) {
    app().busy.set(Some(Busy {
        label: label.to_owned(),
        stoppable: true,
        done,
    }));
}

async fn ask(prompt: String, constraint: &str) -> Result<Result<String, &'static str>, JsValue> {
    let languages = r#"[{"type": "text", "languages": ["en"]}]"#;
    let options = JSON::parse(&format!(
        r#"{{"expectedInputs": {languages}, "expectedOutputs": {languages}}}"#
    ))?;
    if call(&model(), "availability", std::slice::from_ref(&options)).await? == "unavailable" {
        return Ok(Err("Chrome's model is not available on this device. It \
                       needs 22 GB free and a recent computer. Choose \
                       another provider."));
    }
    let controller = AbortController::new()?;
    RUNNING.set(Some(controller.clone()));
    let progress = listener(|event: JsValue| {
        show(
            "Downloading Chrome's model",
            property(&event, "loaded").as_f64().map(|done| done as f32),
        )
    });
    Reflect::set(
        &options,
        &"monitor".into(),
        &listener(move |monitor: EventTarget| {
            _ = monitor.add_event_listener_with_callback("downloadprogress", &progress)
        }),
    )?;
    Reflect::set(&options, &"signal".into(), &controller.signal())?;
    let session = call(&model(), "create", &[options]).await?;
    show("Chrome's model is thinking", None);
    // The request already describes the steps, and the schema would use up the context a second
    // time.
    let options = JSON::parse(&format!(
        r#"{{"responseConstraint": {constraint}, "omitResponseConstraintInput": true}}"#
    ))?;
    Reflect::set(&options, &"signal".into(), &controller.signal())?;
    let reply = call(&session, "prompt", &[prompt.into(), options]).await;
    let _ = call(&session, "destroy", &[]).await;
    Ok(Ok(reply?.as_string().unwrap_or_default()))
}

pub async fn answer(prompt: String, constraint: String) {
    let reply = ask(prompt, &constraint).await.unwrap_or_else(|error| {
        Err(match property(&error, "name").as_string().as_deref() {
            Some("AbortError") => "Stopped. Nothing was changed.",
            Some("QuotaExceededError") => {
                "The request is too large for Chrome's model. Include fewer tables, or choose \
                 another provider."
            }
            Some("NetworkError") => {
                "Chrome's model could not be downloaded. Check the connection, and try again."
            }
            Some("SyntaxError") => {
                "Chrome's model could not write a valid plan. Try simpler words, or another \
                 provider."
            }
            _ => "Chrome's model could not be used. Choose another provider.",
        })
    });
    RUNNING.take();
    send(Command::Ask(AskCommand::Answer(
        reply.map_err(str::to_owned),
    )));
}

pub fn is_running() -> bool {
    RUNNING.with_borrow(Option::is_some)
}
