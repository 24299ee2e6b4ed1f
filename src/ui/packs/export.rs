//! The export's pack: it writes the project and zips it, and asks the page to run the draft.

use js_sys::{Function, Promise};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::project::replay::{DraftRunner, File, Replay, Replayed};
use crate::project::share::Shared;
use crate::project::{self, Outcome};
use crate::protocol::json;
use crate::sandbox::protocol::Shape;
use crate::ui::{dom, files};

/// What the page wants exported.
#[derive(Deserialize, Serialize)]
pub struct Order {
    pub draft: Shared,
    /// For each of the draft's steps, what the wire showed.
    pub outcomes: Vec<Option<Outcome>>,
}

/// The page's own [`DraftRunner`], through the functions that it lends.
struct Page {
    shape: Function,
    replay: Function,
}

impl DraftRunner for Page {
    async fn shape(&self, file: File) -> Result<Shape, String> {
        call(&self.shape, &file).await
    }

    async fn replay(&self, replay: Replay) -> Result<Replayed, String> {
        call(&self.replay, &replay).await
    }
}

async fn call<Output: DeserializeOwned>(function: &Function, input: &impl Serialize) -> Result<Output, String> {
    let text_of = |value: JsValue| value.as_string().unwrap_or_default();
    let promise = function.call1(&JsValue::NULL, &json::text_of(input).into()).map_err(text_of)?;
    let output = JsFuture::from(promise.unchecked_into::<Promise>()).await.map_err(text_of)?;
    json::read(&text_of(output))
}

pub async fn download_project(order: &str, shape: Function, replay: Function) -> Result<(), String> {
    dom::report_panics();
    let Order { draft, outcomes } = json::read(order)?;
    let name = project::package_name(&draft.name);
    let project = project::export(&Page { shape, replay }, &draft, &outcomes).await?;
    files::download(&format!("{name}.zip"), &project::zip(&name, &project)?);
    Ok(())
}
