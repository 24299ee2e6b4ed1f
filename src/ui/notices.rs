//! The bar at the foot of the window. The page makes room for it, so it covers nothing.

use leptos::prelude::*;

use super::widgets::{Button, live};
use super::{notices, storage};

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
    let message = live(|| {
        let message = notices().message.get()?;
        let action = message.action.map(|it| view! { <Button label=it.label on_press=|| notices().accept() /> });
        let message = view! {
            <div class="notice" on:focusin=|_| notices().hold()>
                <span>{message.text}</span>
                {action}
                <Button label="Dismiss" class="quiet" on_press=|| notices().dismiss() />
            </div>
        };
        Some(message.into_any())
    });
    let bar = NodeRef::<leptos::html::Aside>::new();
    bar.on_load(|bar| super::dom::publish_height(&bar, "--notices"));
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
