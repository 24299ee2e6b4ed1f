//! The bar at the foot of the window. The page makes room for it, so it covers nothing.

use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::widgets::{Button, live};
use super::{dom, notices, storage};
use crate::model::Notices;

#[component]
pub fn NoticeBar() -> AnyView {
    let warning = live(|| {
        let text = notices().warning.get()?;
        let warning = view! {
            <div class="notice warning" role="alert">
                <span>{text}</span>
                <Button label="Export progress" on_press=storage::export_progress />
                <Button label="Dismiss" class="quiet" on_press=|| notices().warning.set(None) />
            </div>
        };
        Some(warning.into_any())
    });
    // Where the focus came from, so that it does not vanish with the message.
    let origin = StoredValue::new_local(None::<web_sys::Element>);
    let hold = move |event: web_sys::FocusEvent| {
        notices().hold();
        let from = event.related_target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        if let Some(from) = from.filter(|from| from.closest(".notices").ok().flatten().is_none()) {
            origin.set_value(Some(from));
        }
    };
    let end_with = move |action: fn(&Notices)| {
        move || {
            action(notices());
            dom::focus(origin.write_value().take());
        }
    };
    let message = live(move || {
        let message = notices().message.get()?;
        let action = message.action.map(|action| {
            view! {
                <Button label=action.label on_press=end_with(Notices::accept) />
                <kbd>"Alt+Z"</kbd>
            }
        });
        let message = view! {
            <div class="notice" on:focusin=hold>
                <span>{message.text}</span>
                {action}
                <Button label="Dismiss" class="quiet" on_press=end_with(Notices::dismiss) />
            </div>
        };
        Some(message.into_any())
    });
    dom::on(&document(), "keydown", |event| {
        let has_action = notices().message.peek().as_ref().is_some_and(|message| message.action.is_some());
        let key = event.dyn_ref::<web_sys::KeyboardEvent>();
        if has_action && key.is_some_and(|key| key.alt_key() && key.code() == "KeyZ") {
            event.prevent_default();
            notices().accept();
        }
    });
    let bar = NodeRef::<leptos::html::Aside>::new();
    bar.on_load(|bar| dom::publish_height(&bar, "--notices"));
    view! {
        <aside class="notices" aria-label="Notices" node_ref=bar>
            <p class="unseen" role="status">
                {|| notices().announcement.get()}
            </p>
            {warning}
            {message}
        </aside>
    }
    .into_any()
}
