//! The drafts that were deleted, reset or replaced, from lessons too.

use leptos::prelude::*;
use std::cmp::Reverse;

use super::{Panel, name_of};
use crate::course::changes::{self, Changes};
use crate::course::progress::{self, DELETED};
use crate::protocol::json::clip;
use crate::ui::store;
use crate::ui::widgets::{Button, keyed};

#[component]
pub fn DeletedDrafts(panel: Panel) -> AnyView {
    let keys = Memo::new(|_| {
        let records = store().records.read();
        let mut deleted: Vec<_> = records.iter().filter(|(key, _)| key.starts_with(DELETED)).collect();
        deleted.sort_by_key(|(_, record)| Reverse(record.as_draft().and_then(|draft| draft.order)));
        deleted.into_iter().map(|(key, _)| key.clone()).collect::<Vec<_>>()
    });
    view! {
        <section class="deleted" aria-label="Deleted drafts" hidden=move || keys.read().is_empty()>
            <h2>"Deleted drafts, newest first"</h2>
            <ul>{keyed(move || keys.get(), move |key| item(panel, key))}</ul>
        </section>
    }
    .into_any()
}

fn item(panel: Panel, key: String) -> AnyView {
    let draft = store().draft(&key).unwrap_or_default();
    let name = progress::draft_name(draft.from.as_deref().unwrap_or_default());
    let message = format!("Deleted {name} for good.");
    let removal = Changes::from([(key.clone(), None)]);
    view! {
        <li>
            <span title=clip(
                &draft.text,
                400,
            )>{name}" "<small>{format!("{} lines", draft.text.lines().count())}</small></span>
            <Button label="Restore" on_press=move || restore(panel, &key) />
            <Button
                label="Delete for good"
                class="quiet"
                on_press=move || _ = store().save_with_undo(&message, removal.clone())
            />
        </li>
    }
    .into_any()
}

fn restore(panel: Panel, deleted_key: &str) {
    let Some((key, changes)) = changes::restore(&store().records.peek(), deleted_key) else { return };
    let place = if name_of(&key).is_some() { "" } else { " It is back in its lesson." };
    if store().save_with_undo(&format!("Restored {}.{place}", progress::draft_name(&key)), changes)
        && let Some(name) = name_of(&key)
    {
        panel.show(&name);
    }
}
