//! Brings to life the buttons, questions, tasks and tables that a lesson's HTML already shows.

pub mod question;
mod table;
mod task;

use std::rc::Rc;
use web_sys::Element;

use super::{App, dom};
use crate::course::Lesson;

pub fn attach(app: App, lesson: &Rc<Lesson>, page: &Element) {
    let (trials, buttons) = (lesson.clone(), dom::find_all(page, "[data-try]"));
    dom::on_click(page, "[data-try]", move |pressed| {
        buttons.iter().for_each(|button| dom::set(button, "aria-current", &(button == pressed).to_string()));
        trials
            .trials
            .iter()
            .filter(|trial| trial.id == dom::data(pressed, "try"))
            .for_each(|trial| app.bench.demonstrate(&trial.scenario));
    });
    let card = |kind: &str, id: &str| dom::find(page, &format!("[data-{kind}=\"{id}\"]"));
    for (index, question) in lesson.questions.iter().enumerate() {
        card("question", &question.id)
            .into_iter()
            .for_each(|card| question::attach(app, lesson.clone(), index, card, question::Place::Lesson));
    }
    for (index, task) in lesson.tasks.iter().enumerate() {
        card("task", &task.id).into_iter().for_each(|card| task::attach(app, lesson.clone(), index, card));
    }
    for (index, table) in lesson.tables.iter().enumerate() {
        card("table", &table.id).into_iter().for_each(|card| table::attach(app, lesson.clone(), index, card));
    }
    dom::find_all(page, ".deck").into_iter().for_each(|deck| question::attach_deck(app, &lesson.slug, deck));
}
