//! Files that the learner brings to the page, and those that it gives them.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DragEvent, Event, File, HtmlAnchorElement, HtmlInputElement, Url};

use super::dom;

/// How long the browser has to start a download.
const DOWNLOAD_MS: u32 = 60_000;

pub fn download(name: &str, bytes: &[u8]) {
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
    let Ok(url) = blob.and_then(|blob| Url::create_object_url_with_blob(&blob)) else { return };
    let Ok(link) = document().create_element("a") else { return };
    let link = link.unchecked_into::<HtmlAnchorElement>();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    let release = move || {
        Url::revoke_object_url(&url).ok();
    };
    Timeout::new(DOWNLOAD_MS, release).forget();
}

/// The file that was chosen or dropped.
pub fn of_event(event: &Event) -> Option<File> {
    if let Some(drop) = event.dyn_ref::<DragEvent>() {
        return drop.data_transfer()?.files()?.get(0);
    }
    let input: HtmlInputElement = event.target()?.dyn_into().ok()?;
    let file = input.files()?.get(0);
    // So that choosing the same file again counts as a change.
    input.set_value("");
    file
}

fn check_size(file: &File, max_bytes: usize) -> Result<(), String> {
    if file.size() > max_bytes as f64 {
        return Err(format!("{} is over {} MiB, the most that can be read here.", file.name(), max_bytes >> 20));
    }
    Ok(())
}

fn unreadable(file: &File) -> String {
    format!("Could not read {}.", file.name())
}

pub async fn read_bytes(file: &File, max_bytes: usize) -> Result<Vec<u8>, String> {
    check_size(file, max_bytes)?;
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| unreadable(file))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

/// The browser decodes it: as UTF-8, unless a byte-order mark says otherwise.
pub async fn read_text(file: &File, max_bytes: usize) -> Result<String, String> {
    check_size(file, max_bytes)?;
    gloo::file::futures::read_as_text(&Blob::from(file.clone()).into()).await.map_err(|_| unreadable(file))
}

/// A button that chooses a file, and a page that takes a dropped one.
pub fn picker(label: &'static str, take: impl Fn(File) + Copy + 'static) -> AnyView {
    if let Some(page) = dom::find(&dom::root(), "#page") {
        dom::on(&page, "dragover", |event| event.prevent_default());
        // Captured, because the editor would paste the file into the open draft.
        let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
        StoredValue::new_local(EventListener::new_with_options(&page, "drop", options, move |event| {
            let Some(file) = of_event(event) else { return };
            event.prevent_default();
            event.stop_propagation();
            take(file);
        }));
    }
    let choose = move |event: Event| {
        if let Some(file) = of_event(&event) {
            take(file);
        }
    };
    view! { <label class="button">{label}<input class="unseen" type="file" on:change=choose /></label> }.into_any()
}
