//! Asks again the questions that were missed.

use leptos::prelude::*;
use std::rc::Rc;
use web_sys::Element;

use crate::course::Lesson;
use crate::course::progress::{self, Record};
use crate::model::quiz::{Quiz, Setting};
use crate::platform;
use crate::protocol::json;
use crate::ui::cards::question::QuestionCard;
use crate::ui::dom::{self, Job};
use crate::ui::{bench, notices, store};

fn missed_keys() -> Vec<String> {
    let records = store().records.read();
    let missed = records.iter().filter(|(_, record)| matches!(record, Record::Answer(answer) if answer.missed));
    missed.map(|(key, _)| key.clone()).collect()
}

pub fn attach(page: &Element, _: &str) -> Result<(), String> {
    let Some(owner) = Owner::current() else { return Ok(()) };
    let missed = missed_keys();
    let mut slots = dom::find_all(page, "[data-missed]");
    slots.retain(|slot| missed.iter().any(|key| progress::is_of_lesson(key, &dom::data(slot, "missed"))));
    let other_version = if dom::prefers_python() { "typescript" } else { "python" };
    slots.retain(|slot| dom::data(slot, "version") != other_version);
    let page = page.clone();
    Job::new().start(async move {
        let mut shown = vec![];
        for slot in slots {
            match fetch_lesson(&slot).await {
                Ok(lesson) => {
                    let keys = lesson.questions.iter().map(|it| progress::answer_key(&lesson.slug, &it.id));
                    let (indices, keys): (Vec<_>, Vec<_>) =
                        keys.enumerate().filter(|(_, key)| missed.contains(key)).unzip();
                    shown.extend(keys);
                    owner.with(|| dom::mount_in(slot, move || missed_in(lesson, indices)));
                }
                Err(problem) => return notices().tell(problem),
            }
        }
        owner.with(|| dom::mount(&page, "[data-count]", move || view! { <Count shown /> }.into_any()));
    });
    Ok(())
}

async fn fetch_lesson(slot: &Element) -> Result<Rc<Lesson>, String> {
    let fetch = async |name: &str| platform::fetch_text(&dom::site_url(&dom::data(slot, name))).await;
    let lesson: Lesson = json::read(&fetch("bench-data").await?)?;
    Ok(Rc::new(lesson.with_cards(json::read(&fetch("data").await?)?)))
}

#[component]
fn Count(shown: Vec<String>) -> AnyView {
    let words = move || match missed_keys().iter().filter(|key| shown.contains(key)).count() {
        0 => "Nothing to review. Questions that you miss in a lesson will wait here.".into(),
        1 => "1 question is waiting.".into(),
        count => format!("{count} questions are waiting."),
    };
    view! {
        <p class="card" role="status">
            {words}
        </p>
    }
    .into_any()
}

fn missed_in(lesson: Rc<Lesson>, indices: Vec<usize>) -> AnyView {
    let card = |index: usize| {
        let name = &lesson.questions[index].scenario.server;
        let code = lesson.files.get(name).map(|file| file.text.clone()).unwrap_or_default();
        let context = view! {
            <details>
                <summary>"The server's code"</summary>
                <pre tabindex="0">{code}</pre>
            </details>
        };
        let quiz = StoredValue::new_local(Rc::new(Quiz::new(bench(), lesson.clone(), index, Setting::Review)));
        view! { <QuestionCard quiz context=context.into_any() /> }
    };
    let cards: Vec<_> = indices.into_iter().map(card).collect();
    view! {
        <h2>
            <a href=dom::site_url(&format!("lessons/{}/", lesson.slug))>{lesson.title.clone()}</a>
        </h2>
        {cards}
    }
    .into_any()
}
