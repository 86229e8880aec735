//! Small things that only the page can do.

use js_sys::{Array, Function, Promise, Reflect};
use leptos::prelude::*;
use std::time::Duration;
use wasm_bindgen::convert::FromWasmAbi;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, HtmlAnchorElement, Url};

pub fn listener<E: FromWasmAbi + 'static>(handle: impl FnMut(E) + 'static) -> Function {
    Closure::<dyn FnMut(E)>::new(handle)
        .into_js_value()
        .unchecked_into()
}

pub fn property(target: &JsValue, name: &str) -> JsValue {
    Reflect::get(target, &name.into()).unwrap_or_default()
}

/// Calls a method that this browser may not have. The call is made at once, and its result awaited.
pub fn call(
    target: &JsValue,
    method: &str,
    arguments: &[JsValue],
) -> impl Future<Output = Result<JsValue, JsValue>> + use<> {
    let method = property(target, method).dyn_into::<Function>();
    let result = method.and_then(|method| method.apply(target, &arguments.iter().collect()));
    async { JsFuture::from(Promise::resolve(&result?)).await }
}

pub async fn storage(method: &str) -> JsValue {
    call(&property(&window().navigator(), "storage"), method, &[])
        .await
        .unwrap_or_default()
}

/// Asks the browser not to erase the workspace when space runs low. Firefox asks the user in turn,
/// so this is done once in a visit.
pub fn ask_to_keep_storage() {
    static ASKED: std::sync::Once = std::sync::Once::new();
    ASKED.call_once(|| {
        leptos::task::spawn_local(async {
            if storage("persisted").await != true {
                storage("persist").await;
            }
        });
    });
}

pub fn work_offline() {
    leptos::task::spawn_local(async {
        _ = call(
            &property(&window().navigator(), "serviceWorker"),
            "register",
            &["offline.js".into()],
        )
        .await
    });
}

pub fn save(name: &str, file: &Blob) {
    let (Ok(url), Ok(link)) = (
        Url::create_object_url_with_blob(
            &file
                .slice_with_f64_and_f64_and_content_type(
                    0.0,
                    file.size(),
                    "application/octet-stream",
                )
                .unwrap_or(file.clone()),
        ),
        document().create_element("a"),
    ) else {
        return;
    };
    let link: HtmlAnchorElement = link.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    set_timeout(
        move || _ = Url::revoke_object_url(&url),
        Duration::from_secs(120),
    );
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

pub fn text_file(name: &str, text: &str) -> Array {
    File::new_with_str_sequence(&Array::of1(&text.into()), name)
        .into_iter()
        .collect()
}

/// How the user likes things shown. Never data, and never a key.
pub fn preference(name: &str) -> Option<String> {
    window()
        .local_storage()
        .ok()??
        .get_item(&format!("countersign.{name}"))
        .ok()?
}

pub fn prefer(name: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        let _ = storage.set_item(&format!("countersign.{name}"), value);
    }
}

pub fn moment(milliseconds: u64) -> String {
    let options =
        js_sys::JSON::parse(r#"{"dateStyle": "medium", "timeStyle": "short"}"#).unwrap_or_default();
    thread_local!(static FORMAT: std::cell::OnceCell<Function> = const { std::cell::OnceCell::new() });
    let format = FORMAT.with(|format| {
        format
            .get_or_init(|| {
                js_sys::Intl::DateTimeFormat::new(&Array::new(), options.unchecked_ref()).format()
            })
            .clone()
    });
    format
        .call1(&JsValue::NULL, &(milliseconds as f64).into())
        .ok()
        .and_then(|text| text.as_string())
        .unwrap_or_default()
}

fn find(selector: &str) -> Option<web_sys::HtmlElement> {
    document()
        .query_selector(selector)
        .ok()
        .flatten()
        .map(JsCast::unchecked_into)
}

/// Focuses something that is about to be drawn.
pub fn focus(selector: &'static str) {
    queue_microtask(move || focus_now(selector));
}

pub fn focus_now(selector: &str) {
    if let Some(element) = find(selector) {
        let _ = element.focus();
    }
}

pub fn click(selector: &str) {
    if let Some(element) = find(selector) {
        element.click();
    }
}
