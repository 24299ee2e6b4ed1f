//! Packs are Wasm binaries of their own, which the page downloads only when it needs them.
//!
//! This file is the page's side of each. [`doctor`] and [`export`] are the other side, and `src/bin` exports them.

pub mod doctor;
pub mod export;

use js_sys::{Function, Promise};
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::Element;

use super::dom::{self, Job};
use super::notices::Notices;
use crate::course::PATIENCE_MS;
use crate::project::replay::DraftRunner;
use crate::protocol::json;
use crate::sandbox::Sandbox;

const NOT_DOWNLOADED: &str = "Could not download this page's tools. Check the connection and try again.";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = workbookHost, js_name = startWasm)]
    fn start_wasm(name: &str) -> Promise;

    type DoctorPack;
    /// Returns the function that takes it down again.
    #[wasm_bindgen(method, js_name = mountDoctor)]
    fn mount_doctor(this: &DoctorPack, slot: &Element, tell: JsValue, announce: JsValue) -> Function;

    type ExportPack;
    #[wasm_bindgen(method, js_name = exportProject)]
    fn export_project(this: &ExportPack, order: &str, shape: JsValue, replay: JsValue) -> Promise;
}

async fn load<Pack: JsCast>(name: &str) -> Result<Pack, String> {
    JsFuture::from(start_wasm(name)).await.map(JsCast::unchecked_into).map_err(|_| NOT_DOWNLOADED.into())
}

/// Takes the doctor down when its page is left.
struct MountedDoctor(Function);

impl Drop for MountedDoctor {
    fn drop(&mut self) {
        self.0.call0(&JsValue::NULL).ok();
    }
}

pub(super) fn show_doctor(notices: Notices, page: &Element) {
    let Some(slot) = dom::find(page, "[data-doctor]") else { return };
    let job = Job::new();
    let mounted = StoredValue::new_local(None);
    let start = move || {
        let slot = slot.clone();
        job.start(async move {
            match load::<DoctorPack>("doctor").await {
                Ok(pack) => {
                    let tell = Closure::<dyn Fn(String)>::new(move |text| notices.tell(text));
                    let announce = Closure::<dyn Fn(String)>::new(move |text| notices.announce(text));
                    let unmount = pack.mount_doctor(&slot, tell.into_js_value(), announce.into_js_value());
                    mounted.set_value(Some(MountedDoctor(unmount)));
                }
                Err(problem) => {
                    notices.tell(problem);
                    if let Some(retry) = dom::find(&slot, "[data-action=retry]") {
                        dom::set_hidden(&retry, false);
                    }
                }
            }
        });
    };
    start();
    dom::on_click(page, "[data-action=retry]", move |_| start());
}

/// Has the browser save the project. The pack has no engine, so the page runs the draft for it.
pub(super) async fn export_project(order: &export::Order) -> Result<(), String> {
    let pack = load::<ExportPack>("export").await?;
    let for_shapes = Sandbox::new(PATIENCE_MS);
    let for_replays = for_shapes.clone();
    let shape = json_function(move |file| {
        let sandbox = for_shapes.clone();
        async move { sandbox.shape(file).await }
    });
    let replay = json_function(move |replay| {
        let sandbox = for_replays.clone();
        async move { sandbox.replay(replay).await }
    });
    let exporting = pack.export_project(&json::text_of(order), shape.as_ref().clone(), replay.as_ref().clone());
    match JsFuture::from(exporting).await {
        Ok(_) => Ok(()),
        Err(problem) => Err(problem.as_string().unwrap_or_else(|| "The export failed.".into())),
    }
}

/// A function that a pack can call. It takes JSON, and promises JSON or else a message.
fn json_function<
    Input: DeserializeOwned,
    Output: Serialize,
    Work: Future<Output = Result<Output, String>> + 'static,
>(
    function: impl Fn(Input) -> Work + 'static,
) -> Closure<dyn Fn(String) -> Promise> {
    Closure::new(move |input: String| {
        let work = json::read(&input).map(&function);
        future_to_promise(async move { Ok(json::text_of(&work?.await?).into()) })
    })
}
