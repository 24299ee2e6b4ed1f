//! The second Wasm binary: the playground's panel, the log doctor and search. It fills a slot whenever the page asks.

mod doctor;
mod playground;
mod search;

use leptos::prelude::*;

use super::{bridge, dom};

pub fn start() {
    dom::report_panics();
    dom::mount_for_good(|| {
        let slot_owner = Owner::new();
        dom::on(&window(), bridge::ENTERED, move |_| {
            let root = dom::root();
            slot_owner.cleanup();
            slot_owner.with(|| {
                dom::mount(&root, "[data-extras=playground]", playground::view);
                dom::mount(&root, "[data-extras=doctor]", doctor::view);
                if let Some(page) = dom::find(&root, "[data-kind=search]") {
                    search::enter(page);
                }
            });
        });
        ().into_any()
    });
}

/// A button that chooses a file, and a page that takes a dropped one.
fn file_picker(label: &'static str, take: impl Fn(web_sys::File) + Copy + 'static) -> AnyView {
    if let Some(page) = dom::find(&dom::root(), "#page") {
        dom::on(&page, "dragover", |event| event.prevent_default());
        // Captured, because the editor would paste the file into the open draft.
        let options =
            gloo::events::EventListenerOptions { phase: gloo::events::EventListenerPhase::Capture, passive: false };
        StoredValue::new_local(gloo::events::EventListener::new_with_options(&page, "drop", options, move |event| {
            let Some(file) = dom::file_of(event) else { return };
            event.prevent_default();
            event.stop_propagation();
            take(file);
        }));
    }
    view! { <label class="button">{label}<input class="unseen" type="file" on:change=move |event| dom::file_of(&event).into_iter().for_each(take) /></label> }.into_any()
}
