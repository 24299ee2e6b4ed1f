//! The course map: where to go on, and the learner's records as a whole.

use leptos::prelude::*;
use web_sys::Element;

use super::records_of;
use crate::course::progress::{self, DELETED, MAX_EXPORT_BYTES, PLACE, PLAYGROUND, Place, THEME};
use crate::ui::dom::{self, Job};
use crate::ui::widgets::Button;
use crate::ui::{files, storage, store};

struct Entry {
    slug: String,
    title: String,
    records: Vec<String>,
}

pub fn attach(page: &Element, _: &str) -> Result<(), String> {
    let entry = |card: Element| Entry {
        slug: dom::data(&card, "slug"),
        title: dom::data(&card, "title"),
        records: dom::find(&card, "[data-items]").map(|slot| records_of(&slot)).unwrap_or_default(),
    };
    let lessons: Vec<Entry> = dom::find_all(page, "[data-slug]").into_iter().map(entry).collect();
    dom::mount(page, "[data-resume]", move || view! { <Resume lessons /> }.into_any());
    dom::mount(page, "[data-records]", || view! { <RecordTools /> }.into_any());
    Ok(())
}

#[component]
fn Resume(lessons: Vec<Entry>) -> AnyView {
    let link = Memo::new(move |_| {
        let place = store().preference(PLACE);
        let at = lessons.iter().position(|lesson| place.as_ref() == Some(&lesson.slug));
        let from_there = lessons[at.unwrap_or_default()..].iter().chain(&lessons);
        let is_unfinished = |lesson: &&Entry| !lesson.records.iter().all(|key| store().is_done(key));
        let Some(next) = from_there.clone().find(is_unfinished).or(from_there.clone().next()) else {
            return Default::default();
        };
        let anchor = store().preference(&Place::Text.key(&next.slug)).filter(|id| at.is_some() && !id.is_empty());
        let url = format!("lessons/{}/{}", next.slug, anchor.map(|id| format!("#{id}")).unwrap_or_default());
        (dom::site_url(&url), format!("{}: {}", if at.is_some() { "Continue" } else { "Start" }, next.title))
    });
    view! {
        <a class="button primary" href=move || link.get().0>
            {move || link.get().1}
        </a>
    }
    .into_any()
}

#[component]
fn RecordTools() -> AnyView {
    let reading = Job::new();
    let import = move |event| {
        if let Some(file) = files::of_event(&event) {
            reading.start(async move { store().import(files::read_text(&file, MAX_EXPORT_BYTES).await) });
        }
    };
    let reset = || {
        let is_kept = |key: &str| key == THEME || key.starts_with(DELETED) || progress::is_of_lesson(key, PLAYGROUND);
        store().reset("Every lesson is back at its start. Playground drafts are kept.", &|key| !is_kept(key));
    };
    view! {
        <Button label="Export progress" on_press=storage::export_progress />
        <label class="button">
            "Import progress" <input class="unseen" type="file" accept=".json,application/json" on:change=import />
        </label>
        <Button label="Reset everything" on_press=reset />
    }
    .into_any()
}
