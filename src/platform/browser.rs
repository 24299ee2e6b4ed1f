//! The platform in a page. `ui/browser/boot.ts` supplies the `workbookHost` that this calls.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use leptos::prelude::{ArcTrigger, Notify, Track};
use std::cell::RefCell;
use std::collections::HashMap;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen(js_namespace = workbookHost)]
extern "C" {
    type Frame;
    #[wasm_bindgen(js_name = startSandbox)]
    fn start_sandbox(runtime: &str, on_message: &Closure<dyn Fn(String)>) -> Frame;
    #[wasm_bindgen(js_name = assetUrl)]
    pub fn asset_url(name: &str) -> String;
    #[wasm_bindgen(js_name = fetchText)]
    fn fetch_promise(url: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = random)]
    pub fn random() -> u32;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(method)]
    fn post(this: &Frame, text: &str);
    #[wasm_bindgen(method)]
    fn remove(this: &Frame);
}

pub fn spawn(work: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(work.boxed_local());
}

pub async fn sleep(ms: u32) {
    gloo::timers::future::TimeoutFuture::new(ms.min(i32::MAX as u32)).await;
}

/// Milliseconds since 1970.
pub fn now() -> f64 {
    js_sys::Date::now()
}

pub async fn fetch_text(url: &str) -> Result<String, String> {
    let text = JsFuture::from(fetch_promise(url)).await.ok().and_then(|text| text.as_string());
    let name = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    text.ok_or_else(|| format!("Could not download {name}. Check the connection and try again."))
}

type Download = Shared<LocalBoxFuture<'static, Result<String, String>>>;

/// A download outlives a caller that loses interest, and one that failed is tried again.
pub async fn bundle(name: &str) -> Result<String, String> {
    thread_local!(static DOWNLOADS: RefCell<HashMap<String, Download>> = RefCell::default());
    let url = asset_url(&format!("{name}.js"));
    let start = || async move { fetch_text(&url).await }.boxed_local().shared();
    let source =
        DOWNLOADS.with_borrow_mut(|downloads| downloads.entry(name.into()).or_insert_with(start).clone()).await;
    if source.is_err() {
        DOWNLOADS.with_borrow_mut(|downloads| downloads.remove(name));
    }
    source
}

/// Where learner code runs. Dropping it removes the frame, which ends even an endless loop.
pub struct Worker {
    frame: Frame,
    _listener: Closure<dyn Fn(String)>,
}

impl Worker {
    pub fn start(runtime: &str, on_message: impl Fn(Option<&str>) + 'static) -> Result<Self, String> {
        let listener = Closure::new(move |text: String| on_message(Some(&text)));
        Ok(Self { frame: start_sandbox(runtime, &listener), _listener: listener })
    }

    pub fn post(&self, text: String) {
        self.frame.post(&text);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.frame.remove();
    }
}

/// Has Leptos draw again each view that called `track`, when `notify` is called.
#[derive(Default)]
pub struct Tracker(ArcTrigger);

impl Tracker {
    pub fn track(&self) {
        self.0.track();
    }

    pub fn notify(&self) {
        self.0.notify();
    }
}
