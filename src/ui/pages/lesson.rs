//! A page with a bench: a lesson, a reference page or the playground.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::course::Lesson;
use crate::course::progress::{self, PLACE, PLAYGROUND, Record};
use crate::platform;
use crate::protocol::json;
use crate::ui::bench::{self, Workspace};
use crate::ui::dom::{self, Job};
use crate::ui::{App, packs};

pub async fn fetch(page: &Element) -> Result<Rc<Lesson>, String> {
    let text = platform::fetch_text(&dom::site_url(&dom::data(page, "data"))).await?;
    Ok(Rc::new(json::read(&text)?))
}

pub fn enter(app: App, page: Element) {
    let Some(owner) = Owner::current() else { return };
    Job::new().start(async move {
        match fetch(&page).await {
            Ok(lesson) => owner.with(|| attach(app, lesson, &page)),
            Err(problem) => app.notices.tell(problem),
        }
    });
}

fn attach(app: App, lesson: Rc<Lesson>, page: &Element) {
    let bench = app.bench;
    bench.enter(lesson.clone());
    // The playground's own panel chooses its first draft.
    if lesson.slug != PLAYGROUND
        && let Some(first) = lesson.bench.first()
    {
        bench.open(Workspace::of_file(&lesson, first));
    }
    dom::mount(page, "[data-bench]", move || bench::view(app));
    if lesson.slug == PLAYGROUND {
        packs::attach(app, page, packs::playground);
    }
    let slug = lesson.slug.clone();
    let lesson_has_no_server = lesson.bench.is_empty();
    if dom::find(page, "[data-action=reset-lesson]").is_some() {
        app.store.save(PLACE, Record::preference(&slug));
    }
    dom::on_click(page, "[data-action=reset-lesson]", move |_| {
        app.store.reset("This lesson is back at its start.", &|key| progress::is_of_lesson(key, &slug))
    });
    let page = page.clone();
    let has_first_reply = Memo::new(move |_| bench.is_warm.get() || lesson_has_no_server);
    dom::watch(move || {
        if has_first_reply.get() {
            packs::attach(app, &page, packs::controls);
            dom::cache_course();
            bench.prepare_for_edits();
        }
    });
}
