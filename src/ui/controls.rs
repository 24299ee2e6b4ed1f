//! What a page with a bench gets after its first reply.

use std::rc::Rc;
use web_sys::Element;

use super::bench::LateViews;
use super::{app, bench, cards, dom, storage, store, tips};
use crate::course::progress::{self, Place};
use crate::course::{Cards, TaskRunners};
use crate::model::Tracked;
use crate::model::chat::Chat;
use crate::model::request::Composer;
use crate::model::task::Exercise;
use crate::protocol::json;

struct Controls {
    composer: &'static Composer,
    chat: &'static Chat,
    /// Of the current lesson.
    exercises: Tracked<Vec<Rc<Exercise>>>,
}

thread_local! {
    static CONTROLS: &'static Controls = Box::leak(Box::new(Controls {
        composer: Composer::new(bench(), Rc::new(storage::of_this_tab())),
        chat: Chat::new(bench()),
        exercises: Tracked::default(),
    }));
}

pub fn composer() -> &'static Composer {
    CONTROLS.with(|controls| controls.composer)
}

pub fn chat() -> &'static Chat {
    CONTROLS.with(|controls| controls.chat)
}

pub fn exercises() -> &'static Tracked<Vec<Rc<Exercise>>> {
    &CONTROLS.with(|controls| *controls).exercises
}

pub fn open_exercise() -> Option<Rc<Exercise>> {
    exercises().read().iter().find(|exercise| exercise.is_open()).cloned()
}

pub fn attach(page: &Element, data: &str) -> Result<(), String> {
    let cards: Cards = json::read(data)?;
    let (contents, map) = (cards.contents.clone(), cards.map.clone());
    let lesson = Rc::new(Rc::unwrap_or_clone(bench().lesson.get()).with_cards(cards));
    bench().lesson.set(lesson.clone());
    bench().provide_task_runners(TaskRunners::ALL);
    exercises()
        .set((0..lesson.tasks.len()).map(|index| Rc::new(Exercise::new(bench(), lesson.clone(), index))).collect());
    if let Some(id) = bench().place(Place::Task) {
        match exercises().get().iter().find(|exercise| exercise.task().id == id) {
            Some(exercise) => exercise.reopen(),
            None => bench().open_usual_file(),
        }
    }
    app().late_views.set(Some(LateViews::new()));
    cards::attach(page, &lesson, contents, map);
    dom::on_click(page, "[data-action=reset-lesson]", move || {
        let is_work = |key: &str| progress::is_of_lesson(key, &lesson.slug) && !key.starts_with(progress::OPEN);
        store().reset("This lesson is back at its start.", &is_work);
    });
    cards::task::resume_tabbing_at_open_card();
    tips::attach(page);
    // For tests, which wait for it.
    page.set_attribute("data-ready", "").ok();
    Ok(())
}
