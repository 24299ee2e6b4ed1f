//! The buttons, questions, tasks and tables between a lesson's paragraphs.
//!
//! The lesson's HTML has a likeness of each, so that the text does not move when the component takes its place.

mod contents;
mod deck;
mod onward;
mod outside;
pub mod question;
mod table;
pub mod task;

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use super::controls::exercises;
use super::{bench, dom};
use crate::course::routes::CourseMap;
use crate::course::{ContentsEntry, Lesson};
use crate::model::quiz::{Quiz, Setting};
use crate::platform;

pub fn attach(page: &Element, lesson: &Rc<Lesson>, entries: Vec<ContentsEntry>, map: CourseMap) {
    let last_pressed = RwSignal::new(None);
    for slot in dom::find_all(page, "[data-slot]") {
        let ids = dom::data(&slot, "ids");
        let lesson = lesson.clone();
        let kind = dom::data(&slot, "slot");
        dom::mount_in(slot, move || {
            let ids = ids.split_whitespace();
            match kind.as_str() {
                "try" => {
                    let indices = ids.filter_map(|id| lesson.buttons.iter().position(|it| it.id == id));
                    let buttons: Vec<_> = indices.map(|index| view! { <TryButton index last_pressed /> }).collect();
                    view! { <div class="tries">{buttons}</div> }.into_any()
                }
                "question" => {
                    let indices = ids.filter_map(|id| lesson.questions.iter().position(|it| it.id == id));
                    let quiz = |index| {
                        StoredValue::new_local(Rc::new(Quiz::new(bench(), lesson.clone(), index, Setting::Lesson)))
                    };
                    let quizzes = indices.map(quiz).collect();
                    view! { <deck::Deck quizzes /> }.into_any()
                }
                "task" => {
                    let own = ids.filter_map(|id| exercises().get().into_iter().find(|it| it.task().id == id));
                    own.map(|it| view! { <task::TaskCard exercise=StoredValue::new_local(it) /> })
                        .collect::<Vec<_>>()
                        .into_any()
                }
                _ => {
                    let indices = ids.filter_map(|id| lesson.tables.iter().position(|it| it.id == id));
                    indices.map(|index| view! { <table::TableCard index /> }).collect::<Vec<_>>().into_any()
                }
            }
        });
    }
    let slug = lesson.slug.clone();
    dom::mount(page, "[data-onward]", move || view! { <onward::Onward map slug /> }.into_any());
    dom::mount(page, "[data-contents]", move || view! { <contents::Contents entries /> }.into_any());
}

#[component]
fn TryButton(index: usize, last_pressed: RwSignal<Option<usize>>) -> AnyView {
    let button = bench().lesson.peek().buttons[index].clone();
    let press = move |_| {
        last_pressed.set(Some(index));
        bench().demonstrate(&button.scenario);
    };
    let is_current = move || (last_pressed.get() == Some(index)).to_string();
    view! {
        <button type="button" data-try=button.id aria-current=is_current on:click=press>
            {button.label}
        </button>
    }
    .into_any()
}

/// Each run has a new seed, so that a hard-coded reply cannot pass.
fn new_seed() -> u64 {
    platform::random().into()
}
