//! The drafts that were deleted, reset or replaced, from lessons too.

use leptos::prelude::*;
use serde_json::Value;
use std::cmp::Reverse;

use super::{Panel, change, name_of, records};
use crate::course::changes;
use crate::course::progress::{self, Records};
use crate::protocol::json::{Loosely, clip};
use crate::ui::bridge::call;
use crate::ui::dom::{button, live};

pub fn view(panel: Panel) -> AnyView {
    let keys = Memo::new(move |_| panel.deleted.get());
    let items = live(move || {
        let with_record = |key: String| (call("record", key.as_str().into()), key);
        let mut newest_first: Vec<(Value, String)> = keys.get().into_iter().map(with_record).collect();
        newest_first.sort_by_key(|(record, _)| Reverse(record["order"].as_u64()));
        Some(newest_first.into_iter().map(|(record, key)| item(panel, key, &record)).collect::<Vec<_>>().into_any())
    });
    view! {
        <section class="deleted" aria-label="Deleted drafts" hidden=move || keys.read().is_empty()>
            <h2>"Deleted drafts, newest first"</h2>
            <ul>{items}</ul>
        </section>
    }
    .into_any()
}

fn item(panel: Panel, key: String, record: &Value) -> AnyView {
    let name = progress::draft_name(record["from"].text());
    let size = format!("{} lines", record["text"].text().lines().count());
    let (restored, message) = (key.clone(), format!("Deleted {name} for good."));
    let restore = button("Restore", "", move || restore(panel, &restored));
    let purge = button("Delete for good", "quiet", move || {
        _ = change(&message, Records::from_iter([(key.clone(), Value::Null)]))
    });
    view! { <li><span title=clip(record["text"].text(), 400)>{name}" "<small>{size}</small></span>{restore}{purge}</li> }.into_any()
}

fn restore(panel: Panel, deleted_key: &str) {
    let Some((key, changes)) = changes::restore(&records(), deleted_key) else { return };
    let place = if name_of(&key).is_some() { "" } else { " It is back in its lesson." };
    if change(&format!("Restored {}.{place}", progress::draft_name(&key)), changes)
        && let Some(name) = name_of(&key)
    {
        panel.show(&name);
    }
}
