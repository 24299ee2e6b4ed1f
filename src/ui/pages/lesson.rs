//! A page with a bench: a lesson, a reference page, the playground, or that of `inspect`.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::course::Lesson;
use crate::course::progress::Place;
use crate::platform;
use crate::protocol::json;
use crate::ui::bench::BenchFrame;
use crate::ui::dom::{self, Job};
use crate::ui::{bench, notices, packs};

pub fn enter(page: Element) {
    let Some(owner) = Owner::current() else { return };
    Job::new().start(async move {
        let text = platform::fetch_text(&dom::site_url(&dom::data(&page, "bench-data"))).await;
        match text.and_then(|text| json::read(&text)) {
            Ok(lesson) => owner.with(|| attach(lesson, page)),
            Err(problem) => notices().tell(problem),
        }
    });
}

fn attach(lesson: Lesson, page: Element) {
    bench().enter(Rc::new(lesson));
    // A task is among the cards, so their pack opens it.
    let has_open_task = bench().place(Place::Task).is_some();
    if bench().is_playground() {
        packs::attach_without_data(&page, || Box::pin(packs::playground()));
    } else if bench().is_inspecting() {
        packs::attach_without_data(&page, || Box::pin(packs::inspect()));
    } else if !has_open_task {
        bench().open_usual_file();
    }
    dom::mount(&page, "[data-bench]", || view! { <BenchFrame /> }.into_any());
    let is_warm = Memo::new(|_| bench().is_warm.get());
    // A server outside may never give a first reply, and its panel is what says why.
    let cannot_wait = has_open_task || bench().is_inspecting();
    let wants_controls = Memo::new(move |_| cannot_wait || is_warm.get());
    dom::watch(move || {
        if wants_controls.get() {
            packs::attach(&page, || Box::pin(packs::controls()));
        }
    });
    dom::watch(move || {
        if is_warm.get() && !bench().is_inspecting() {
            dom::cache_course();
            bench().prepare_for_edits();
        }
    });
}
