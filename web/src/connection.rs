//! Starts the engine's worker, posts to it, and replaces it when it has crashed or cannot hear
//! Stop.

use crate::state::app;
use crate::{browser, clipboard, events};
use js_sys::{Array, Promise, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use protocol::{Command, EditCommand};
use std::cell::RefCell;
use std::time::Duration;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, BroadcastChannel, MessageEvent, Response, Url, Worker};

/// How long the engine has to answer Stop before its worker is ended.
const STOP_PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Connection {
    worker: Option<Worker>,
    /// Messages for a worker that has not started yet.
    held: Vec<Array>,
    /// Each worker's name, script and compiled module.
    kits: Vec<Array>,
    tabs: Option<BroadcastChannel>,
    has_started: bool,
    /// To the present worker, counted as `Screen::handled` is.
    commands_sent: u32,
    /// The number of the last of those that copies cells.
    last_copy_sent: u32,
    checkpoint: Option<String>,
    stop_timer: Option<TimeoutHandle>,
}

thread_local!(static CONNECTION: RefCell<Connection> = RefCell::default());

fn post(message: Array) {
    CONNECTION.with_borrow_mut(|connection| match &connection.worker {
        Some(worker) => _ = worker.post_message(&message),
        None => connection.held.push(message),
    });
}

fn is_request_to_copy(id: &str) -> bool {
    let screen = app().screen.read_untracked();
    let request = screen.ask.request.as_ref();
    request.is_some_and(|request| request.is_copied && request.approval.id == id)
}

pub fn post_command(command: &Command, files: &Array, key: &str) {
    if !matches!(command, Command::Query(_) | Command::Stop) {
        CONNECTION.with_borrow_mut(|connection| connection.commands_sent += 1);
        app().waiting.set(true);
    }
    if matches!(
        command,
        Command::Copy(_) | Command::Edit(_, EditCommand::Cut)
    ) {
        CONNECTION
            .with_borrow_mut(|connection| connection.last_copy_sent = connection.commands_sent);
        clipboard::promise();
    }
    if matches!(command, Command::Approve(id) if is_request_to_copy(id)) {
        clipboard::promise();
    }
    let json = serde_json::to_string(command).unwrap_or_default();
    post(Array::of3(&json.into(), files, &key.into()));
}

fn post_plain(command: Command) {
    post_command(&command, &Array::new(), "");
}

pub fn commands_sent() -> u32 {
    CONNECTION.with_borrow(|connection| connection.commands_sent)
}

pub fn last_copy_sent() -> u32 {
    CONNECTION.with_borrow(|connection| connection.last_copy_sent)
}

/// Notes that the engine has opened the workspace.
pub fn note_started() {
    CONNECTION.with_borrow_mut(|connection| connection.has_started = true);
}

pub fn keep_checkpoint(checkpoint: String) {
    CONNECTION.with_borrow_mut(|connection| connection.checkpoint = Some(checkpoint));
}

pub fn tell_other_tabs() {
    if let Some(tabs) = CONNECTION.with_borrow(|connection| connection.tabs.clone()) {
        let _ = tabs.post_message(&JsValue::NULL);
    }
}

/// A loop over millions of cells does not look at its messages, so an engine that stays silent is
/// ended.
pub fn stop() {
    post_plain(Command::Stop);
    // Without storage, the workspace would end with the worker.
    if app().screen.read_untracked().workspace.durable {
        cancel_stop_timer();
        let timer = set_timeout_with_handle(replace_silent_engine, STOP_PATIENCE).ok();
        CONNECTION.with_borrow_mut(|connection| connection.stop_timer = timer);
    }
}

pub fn cancel_stop_timer() {
    if let Some(timer) = CONNECTION.with_borrow_mut(|connection| connection.stop_timer.take()) {
        timer.clear();
    }
}

fn replace_silent_engine() {
    let is_stoppable = app()
        .busy
        .read_untracked()
        .as_ref()
        .is_some_and(|busy| busy.stoppable);
    if !is_stoppable {
        return;
    }
    let checkpoint = CONNECTION.with_borrow(|connection| connection.checkpoint.clone());
    end_engine();
    app().tell("Stopped. Nothing was changed.", false);
    let _ = start_engine(checkpoint);
}

/// Returns whether it had started.
fn end_engine() -> bool {
    app().busy.set(None);
    app().close_dialog();
    clipboard::give_up_through(u32::MAX);
    CONNECTION.with_borrow_mut(|connection| {
        if let Some(worker) = connection.worker.take() {
            worker.set_onmessage(None);
            worker.terminate();
        }
        connection.commands_sent = 0;
        connection.last_copy_sent = 0;
        std::mem::take(&mut connection.has_started)
    })
}

fn replace_crashed_engine() {
    let had_started = end_engine();
    let text = "Countersign stopped, most likely for lack of memory. Everything that you approved \
                is safe; anything unapproved was dropped.";
    app().tell(text, true);
    // One that cannot even start would only fail again.
    if had_started {
        let _ = start_engine(None);
    }
}

async fn fetch(file: &str) -> Result<Response, JsValue> {
    let folder = Reflect::get(&window(), &"appFolder".into())?
        .as_string()
        .unwrap_or_default();
    let request = window().fetch_with_str(&format!("{folder}{file}"));
    let response: Response = JsFuture::from(request).await?.unchecked_into();
    if response.ok() {
        Ok(response)
    } else {
        Err(JsValue::NULL)
    }
}

/// A worker started from a `blob:` inherits the page's CSP. One started from a URL would be free of
/// it.
async fn load_kit(name: &str) -> Result<Array, JsValue> {
    let bytes = JsFuture::from(fetch(&format!("{name}_bg.wasm")).await?.array_buffer()?).await?;
    let module: Promise = js_sys::WebAssembly::compile(&bytes);
    let text = JsFuture::from(fetch(&format!("{name}.js")).await?.text()?).await?;
    let options = BlobPropertyBag::new();
    options.set_type("text/javascript");
    let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&text), &options)?;
    let script = Url::create_object_url_with_blob(&blob)?;
    Ok(Array::of3(
        &name.into(),
        &script.into(),
        &JsFuture::from(module).await?,
    ))
}

fn start_engine(checkpoint: Option<String>) -> Result<(), JsValue> {
    let kits = CONNECTION.with_borrow(|connection| connection.kits.clone());
    let (engine, helpers) = kits.split_first().ok_or(JsValue::NULL)?;
    let worker = Worker::new(&engine.get(1).as_string().unwrap_or_default())?;
    let receive = |event: MessageEvent| events::receive(&event.data().unchecked_into());
    worker.set_onmessage(Some(&browser::listener(receive)));
    worker.set_onerror(Some(&browser::listener(|_: web_sys::Event| {
        replace_crashed_engine()
    })));
    worker.post_message(&engine.get(2))?;
    let held = CONNECTION.with_borrow_mut(|connection| {
        connection.worker = Some(worker);
        std::mem::take(&mut connection.held)
    });
    post_plain(Command::Start(checkpoint));
    for message in helpers.iter().cloned().chain(held) {
        post(message);
    }
    Ok(())
}

async fn load_workers() -> Result<(), JsValue> {
    for name in ["engine", "files", "script"] {
        let kit = load_kit(name).await?;
        CONNECTION.with_borrow_mut(|connection| connection.kits.push(kit.clone()));
        if name == "engine" {
            start_engine(None)?
        } else {
            post(kit)
        }
    }
    Ok(())
}

/// The formula engine is loaded only when a workbook needs it.
pub fn load_calculator() {
    spawn_local(async {
        let name = "recalc";
        match load_kit(name).await {
            Ok(kit) => {
                CONNECTION.with_borrow_mut(|connection| connection.kits.push(kit.clone()));
                post(kit);
            }
            Err(_) => post(Array::of3(&name.into(), &"".into(), &JsValue::NULL)),
        }
    });
}

pub fn connect() {
    if let Ok(tabs) = BroadcastChannel::new("countersign") {
        tabs.set_onmessage(Some(&browser::listener(|_: MessageEvent| {
            post_plain(Command::Refresh)
        })));
        CONNECTION.with_borrow_mut(|connection| connection.tabs = Some(tabs));
    }
    app().waiting.set(true);
    spawn_local(async {
        let failure =
            "Part of Countersign could not be loaded. Check the connection, and reload the page.";
        match load_workers().await {
            Ok(()) => browser::work_offline(),
            Err(_) => app().tell(failure, true),
        }
    });
}
