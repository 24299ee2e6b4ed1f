//! What each kind of page does when it is entered.

pub mod doctor;
pub mod home;
mod lesson;
pub mod playground;
pub mod review;
pub mod search;

use leptos::prelude::*;
use web_sys::Element;

use super::router::Router;
use super::{App, dom, packs};
use crate::course::progress::{Record, THEME};

pub fn enter(app: App, router: Router, page: Element) {
    provide_context(router);
    app.bench.enter(Default::default());
    match dom::data(&page, "kind").as_str() {
        "lesson" => lesson::enter(app, page.clone()),
        kind => {
            match kind {
                "home" => packs::attach(app, &page, packs::home),
                "review" => packs::attach(app, &page, packs::review),
                "search" => packs::attach(app, &page, packs::search),
                _ => packs::attach(app, &page, packs::doctor),
            }
            dom::cache_course();
        }
    }
    dom::find_all(&page, "[data-items]").into_iter().for_each(|meter| count_progress(app, meter));
    dom::on_click(&page, "[data-action=theme]", move |_| {
        let prefers_dark = dom::matches_media("(prefers-color-scheme: dark)");
        let is_dark = untrack(|| app.store.preference(THEME)).map_or(prefers_dark, |theme| theme == "dark");
        app.store.save(THEME, Record::preference(if is_dark { "light" } else { "dark" }));
    });
    dom::on_click(&page, "[data-action=backup]", move |_| app.store.export());
    if let Some(offer) = dom::find(&page, ".backup") {
        dom::watch(move || dom::set_hidden(&offer, !app.store.needs_backup.get()));
    }
    let theme = Memo::new(move |_| app.store.preference(THEME).unwrap_or_default());
    dom::watch(move || dom::set(&dom::root(), "data-theme", &theme.read()));
}

/// How many of the records that an element names are done, and how many it names.
fn tally(app: App, meter: &Element) -> (usize, usize) {
    let items = dom::data(meter, "items");
    (items.split_whitespace().filter(|key| app.store.is_done(key)).count(), items.split_whitespace().count())
}

fn count_progress(app: App, meter: Element) {
    dom::watch(move || {
        let (done, total) = tally(app, &meter);
        dom::set(&meter, "style", &format!("--done:{}%", done * 100 / total.max(1)));
        dom::set(&meter, "data-state", if done == total { "done" } else { "" });
        if let Some(words) = dom::find(&meter, "span") {
            words.set_text_content(Some(&format!("{done} of {total} done")));
        }
    });
}
