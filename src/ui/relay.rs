//! Joins the page to `mcp-workbook inspect`, if that serves it. `browser/relay.ts` holds the secret and the socket.

use wasm_bindgen::prelude::*;

use super::bench;
use crate::model::inspector::Inspector;
use crate::protocol::json;

#[wasm_bindgen(js_namespace = workbookHost)]
extern "C" {
    /// `hear` gets each message, and then `undefined` when the socket closes. Returns false if there is no secret.
    #[wasm_bindgen(js_name = connectRelay)]
    fn connect_relay(hear: JsValue) -> bool;
    #[wasm_bindgen(js_name = tellRelay)]
    fn tell_relay(text: &str);
}

/// It connects when it is first wanted, and lasts as long as the page.
pub fn inspector() -> &'static Inspector {
    thread_local!(static INSPECTOR: &'static Inspector = connect());
    INSPECTOR.with(|inspector| *inspector)
}

fn connect() -> &'static Inspector {
    let inspector = Inspector::new(bench(), |order| tell_relay(&json::text_of(&order)));
    let hear =
        Closure::<dyn Fn(Option<String>)>::new(move |text: Option<String>| match text.map(|text| json::read(&text)) {
            Some(Ok(report)) => inspector.receive(report),
            Some(Err(_)) | None => inspector.lose_connection(),
        });
    if !connect_relay(hear.into_js_value()) {
        inspector.lose_connection();
    }
    inspector
}
