//! The drafts that were deleted, reset or replaced, from lessons too.

use leptos::prelude::*;
use std::cmp::Reverse;

use super::{Panel, name_of};
use crate::course::changes::{self, Changes};
use crate::course::progress::{self, DELETED, Draft};
use crate::protocol::json::clip;
use crate::ui::dom::{button, live};

pub fn view(panel: Panel) -> AnyView {
    let store = panel.app.store;
    let keys = Memo::new(move |_| {
        store.records.read().keys().filter(|key| key.starts_with(DELETED)).cloned().collect::<Vec<_>>()
    });
    let items = live(move || {
        let mut drafts: Vec<(Draft, String)> =
            keys.get().into_iter().filter_map(|key| Some((store.draft(&key)?, key))).collect();
        drafts.sort_by_key(|(draft, _)| Reverse(draft.order));
        Some(drafts.into_iter().map(|(draft, key)| item(panel, key, &draft)).collect::<Vec<_>>().into_any())
    });
    view! {
        <section class="deleted" aria-label="Deleted drafts" hidden=move || keys.read().is_empty()>
            <h2>"Deleted drafts, newest first"</h2>
            <ul>{items}</ul>
        </section>
    }
    .into_any()
}

fn item(panel: Panel, key: String, draft: &Draft) -> AnyView {
    let name = progress::draft_name(draft.from.as_deref().unwrap_or_default());
    let size = format!("{} lines", draft.text.lines().count());
    let message = format!("Deleted {name} for good.");
    let removal = Changes::from([(key.clone(), None)]);
    let restore = button("Restore", "", move || restore(panel, &key));
    let purge = button("Delete for good", "quiet", move || {
        panel.app.store.save_with_undo(&message, removal.clone());
    });
    view! {
        <li>
            <span title=clip(&draft.text, 400)>{name}" "<small>{size}</small></span>
            {restore}
            {purge}
        </li>
    }
    .into_any()
}

fn restore(panel: Panel, deleted_key: &str) {
    let store = panel.app.store;
    let Some((key, changes)) = changes::restore(&store.records.read_untracked(), deleted_key) else { return };
    let place = if name_of(&key).is_some() { "" } else { " It is back in its lesson." };
    if store.save_with_undo(&format!("Restored {}.{place}", progress::draft_name(&key)), changes)
        && let Some(name) = name_of(&key)
    {
        panel.show(&name);
    }
}
