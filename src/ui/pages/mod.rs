//! What each kind of page does when it is entered.

pub mod doctor;
pub mod home;
pub mod inspect;
mod lesson;
pub mod playground;
pub mod review;
pub mod search;

use leptos::prelude::*;
use web_sys::Element;

use super::router::Router;
use super::widgets::{Button, when};
use super::{app, bench, dom, layout, packs, storage, store};

pub fn enter(router: Router, page: Element) {
    provide_context(router);
    bench().enter(Default::default());
    let kind = dom::data(&page, "kind");
    match kind.as_str() {
        "lesson" => lesson::enter(page.clone()),
        "home" => packs::attach(&page, || Box::pin(packs::home())),
        "review" => packs::attach(&page, || Box::pin(packs::review())),
        "search" => packs::attach(&page, || Box::pin(packs::search())),
        _ => packs::attach(&page, || Box::pin(packs::doctor())),
    }
    // A lesson waits for its first reply.
    if kind != "lesson" {
        dom::cache_course();
    }
    for slot in dom::find_all(&page, "[data-items]") {
        let records = records_of(&slot);
        dom::mount_in(slot, move || view! { <Meter records /> }.into_any());
    }
    dom::on_click(&page, "[data-action=theme]", layout::switch_theme);
    dom::mount(&page, "[data-backup]", || when(|| app().needs_backup.get(), || view! { <BackupOffer /> }.into_any()));
}

/// The keys of the questions and tasks that a meter's slot counts.
fn records_of(slot: &Element) -> Vec<String> {
    dom::data(slot, "items").split_whitespace().map(str::to_owned).collect()
}

#[component]
fn Meter(records: Vec<String>) -> AnyView {
    let total = records.len();
    let done = Memo::new(move |_| records.iter().filter(|key| store().is_done(key)).count());
    view! {
        <span
            class="meter"
            style=move || format!("--done:{}%", done.get() * 100 / total.max(1))
            data-state=move || if done.get() == total { "done" } else { "" }
        >
            <span>{move || format!("{} of {total} exercises", done.get())}</span>
            <i></i>
        </span>
    }
    .into_any()
}

#[component]
fn BackupOffer() -> AnyView {
    let explains = "This browser may clear your work. This saves it as a file";
    view! {
        <p class="backup">
            <span>"This browser may clear your work. "</span>
            <Button label="Back up" explains on_press=storage::export_progress />
        </p>
    }
    .into_any()
}
