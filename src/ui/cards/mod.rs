//! Brings to life the buttons, questions, tasks and tables that a lesson's HTML already shows.

pub mod question;
mod table;
mod task;

use leptos::prelude::*;
use web_sys::Element;

use super::{App, dom};
use crate::course::{Grader, Lesson, Observer};
use crate::platform;
use crate::target::SandboxTarget;

pub fn attach(app: App, page: &Element) {
    let lesson = app.bench.lesson.get_untracked();
    let definitions = lesson.buttons.clone();
    let buttons = dom::find_all(page, "[data-try]");
    dom::on_click(page, "[data-try]", move |pressed| {
        buttons.iter().for_each(|button| dom::set(button, "aria-current", &(button == pressed).to_string()));
        if let Some(button) = definitions.iter().find(|button| button.id == dom::data(pressed, "try")) {
            app.bench.demonstrate(&button.scenario);
        }
    });
    let card = |kind: &str, id: &str| dom::find(page, &format!("[data-{kind}=\"{id}\"]"));
    for (index, question) in lesson.questions.iter().enumerate() {
        if let Some(card) = card("question", &question.id) {
            question::attach(app, lesson.clone(), index, card, question::Place::Lesson);
        }
    }
    for (index, task) in lesson.tasks.iter().enumerate() {
        if let Some(card) = card("task", &task.id) {
            task::attach(app, lesson.clone(), index, card);
        }
    }
    for (index, table) in lesson.tables.iter().enumerate() {
        if let Some(card) = card("table", &table.id) {
            table::attach(app, lesson.clone(), index, card);
        }
    }
    dom::find_all(page, ".deck").into_iter().for_each(|deck| question::attach_deck(app, &lesson.slug, deck));
    dom::set(page, "data-ready", "");
}

/// Each run has a new seed, so that a hard-coded reply cannot pass.
fn grader<'a>(target: &'a SandboxTarget, lesson: &'a Lesson) -> Grader<'a> {
    let seed = platform::random().into();
    Grader { target, sandbox: &target.sandbox, lesson, observer: Observer::default(), seed }
}
