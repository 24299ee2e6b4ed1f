//! The browser's storage.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::StorageEvent;

use super::{app, dom, files, store};
use crate::course::progress;
use crate::model::store::Storage;
use crate::platform;

/// Firefox leaves the answer to the learner, who may take any time.
const PERSIST_PATIENCE_MS: u32 = 1000;

#[wasm_bindgen(js_namespace = workbookHost)]
extern "C" {
    /// Resolves to whether the browser promises not to clear the site's storage by itself.
    #[wasm_bindgen(js_name = persistStorage)]
    fn persist_storage() -> js_sys::Promise;
}

/// `None` where the browser denies it.
impl Storage for Option<web_sys::Storage> {
    fn names(&self) -> Vec<String> {
        let Some(storage) = self else { return vec![] };
        (0..storage.length().unwrap_or_default()).filter_map(|index| storage.key(index).ok()?).collect()
    }

    fn read(&self, name: &str) -> Option<String> {
        self.as_ref()?.get_item(name).ok()?
    }

    fn write(&self, name: &str, text: Option<&str>) -> bool {
        self.as_ref().is_some_and(|storage| match text {
            Some(text) => storage.set_item(name, text).is_ok(),
            None => storage.remove_item(name).is_ok(),
        })
    }
}

pub fn lasting() -> Option<Box<dyn Storage>> {
    Some(Box::new(Some(window().local_storage().ok()??)))
}

pub fn of_this_tab() -> impl Storage {
    window().session_storage().ok().flatten()
}

/// Takes up other tabs' changes, and asks the browser to keep the storage once there is work in it.
pub fn follow() {
    dom::on(&window(), "storage", |event| {
        if let Some(name) = event.unchecked_ref::<StorageEvent>().key() {
            store().load(&name);
        }
    });
    let has_had_work = Memo::new(|had_before: Option<&bool>| had_before == Some(&true) || store().has_work());
    dom::watch(move || {
        if has_had_work.get() {
            platform::spawn(ask_to_persist());
        }
    });
}

/// Safari, for one, clears what a site has stored after a week without a visit.
async fn ask_to_persist() {
    let mut asking = JsFuture::from(persist_storage());
    let answer = match platform::within(PERSIST_PATIENCE_MS, &mut asking).await {
        Some(answer) => answer,
        None => {
            app().needs_backup.set(true);
            asking.await
        }
    };
    app().needs_backup.set(answer != Ok(JsValue::TRUE));
}

pub fn export_progress() {
    files::download("mcp-workbook-progress.json", progress::export(&store().records.peek()).as_bytes());
}
