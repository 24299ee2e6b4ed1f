//! How the second Wasm binary, which loads on demand, reaches the records and the bench: one function, in JSON.

use leptos::prelude::*;
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::App;
use super::bench::Workspace;
use super::dom::{self, Job};
use crate::client::Exchange;
use crate::course::progress::Records;
use crate::protocol::json::{self, Loosely, object};
use crate::sandbox::Source;

/// Dispatched on the window when a slot wants the extras, and when the records, the switches or the wire change.
pub const ENTERED: &str = "workbook-entered";
pub const CHANGED: &str = "workbook-changed";
const NAME: &str = "workbookBridge";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = workbookHost, js_name = startWasm)]
    fn start_wasm(name: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = workbookBridge)]
    fn call_page(operation: &str, details: &str) -> String;
}

/// The extras' end.
pub fn call(operation: &str, details: Value) -> Value {
    json::parse(&call_page(operation, &details.to_string())).unwrap_or_default()
}

/// The page's end.
pub fn offer(app: App) {
    let answer = move |operation: String, details: String| {
        perform(app, &operation, json::parse(&details).unwrap_or_default()).to_string()
    };
    js_sys::Reflect::set(
        &window(),
        &NAME.into(),
        &Closure::<dyn Fn(String, String) -> String>::new(answer).into_js_value(),
    )
    .ok();
}

fn perform(app: App, operation: &str, details: Value) -> Value {
    let App { store, bench, notices, .. } = app;
    match operation {
        "records" => return store.records.get_untracked().into(),
        "keys" => return store.records.read_untracked().keys().map(String::as_str).collect(),
        "outcomes" => {
            let outcome = |exchange: Rc<Exchange>| {
                object([("status", exchange.status().into()), ("reply", exchange.reply().clone())])
            };
            return bench.shown_on_wire().into_iter().map(|shown| shown.exchange.map(outcome)).collect();
        }
        "record" => return store.peek(details.text()),
        "bench" => {
            let steps = bench.steps_on_wire().into();
            return object([
                ("text", bench.text.get_untracked().into()),
                ("setup", bench.setup.get_untracked()),
                ("steps", steps),
            ]);
        }
        "starter" => {
            return bench.lesson.read_untracked().files.get(details.text()).map(|source| source.text.as_str()).into();
        }
        "put" => store.put(details["key"].text(), details["record"].clone()),
        "change" => return store.change(details["message"].text(), records_in(&details["records"])).into(),
        "commit" => {
            return store.commit(&records_in(&details)).inspect_err(|reason| notices.tell(*reason)).is_ok().into();
        }
        "rename" => bench.rename(details["key"].plain(), details["name"].plain()),
        "open" => bench.open(Workspace {
            key: details["key"].plain(),
            name: details["name"].plain(),
            original: Source::new(details["text"].text()),
            setup: details["setup"].clone(),
            opening: details["steps"].items().to_vec(),
            is_shared: details["isShared"] == true,
            ..Workspace::default()
        }),
        "announce" => notices.announce(details.plain()),
        "tell" => notices.tell(details.plain()),
        _ => unreachable!("the page has no operation named {operation}"),
    }
    Value::Null
}

fn records_in(json: &Value) -> Records {
    json.as_object().cloned().unwrap_or_default()
}

/// Has the extras fill their slot in this page, if it has one.
pub fn load_extras(app: App, page: &Element) {
    let Some(slot) = dom::find(page, "[data-extras]") else { return };
    let signal = |name: &str| web_sys::Event::new(name).and_then(|event| window().dispatch_event(&event)).ok();
    let job = Job::new();
    let (retry, waiting) = (dom::find(&slot, "[data-action=retry]"), slot.clone());
    let load = move || {
        let retry = retry.clone();
        job.start(async move {
            let is_loaded = wasm_bindgen_futures::JsFuture::from(start_wasm("extras")).await.is_ok();
            if let Some(retry) = &retry {
                dom::set_hidden(retry, is_loaded);
            }
            if is_loaded {
                signal(ENTERED);
            } else {
                app.notices.tell("Could not download this page's tools. Check the connection and try again.");
            }
        });
    };
    load();
    dom::on_click(&waiting, "[data-action=retry]", move |_| load());
    dom::watch(move || {
        app.store.records.track();
        app.bench.setup.track();
        app.bench.log.track();
        signal(CHANGED);
    });
}
