//! Web Locks, which web-sys has only behind its unstable flag.

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn request(name: &str, granted: &JsValue) -> Result<Promise, JsValue>;
    #[wasm_bindgen(js_namespace = ["navigator", "locks"])]
    fn query() -> Promise;
}

/// Dropping it releases the lock, even one that has not been granted yet.
pub struct Held(Option<Function>);

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(release) = &self.0 {
            let _ = release.call0(&JsValue::NULL);
        }
    }
}

pub async fn acquire(name: &str) -> Result<Held, JsValue> {
    let mut held = Held(None);
    let mut grant = None;
    let released = Promise::new(&mut |release, _| held.0 = Some(release));
    let granted = Promise::new(&mut |resolve, _| grant = Some(resolve));
    let callback = Closure::once_into_js(move || {
        if let Some(grant) = &grant {
            let _ = grant.call0(&JsValue::NULL);
        }
        released
    });
    // The request itself settles first only if it is refused.
    JsFuture::from(Promise::race(&Array::of2(
        &granted,
        &request(name, &callback)?.into(),
    )))
    .await?;
    Ok(held)
}

pub async fn is_held(name: &str) -> bool {
    let held = JsFuture::from(query())
        .await
        .and_then(|state| Reflect::get(&state, &"held".into()));
    held.is_ok_and(|held| {
        Array::from(&held)
            .iter()
            .any(|lock| Reflect::get(&lock, &"name".into()).is_ok_and(|own| own == name))
    })
}
