//! Shows a run of questions one at a time.

use leptos::prelude::*;
use std::rc::Rc;

use super::question::{QuestionCard, element_id};
use crate::model::quiz::Quiz;
use crate::ui::{Local, dom};

#[component]
pub fn Deck(quizzes: Vec<Local<Rc<Quiz>>>) -> AnyView {
    let count = quizzes.len();
    let quizzes = StoredValue::new(quizzes);
    let quiz_at = move |index: usize| quizzes.read_value()[index].get_value();
    let is_right = move |index: usize| quiz_at(index).stored().map(|answer| answer.done);
    let shown = RwSignal::new(untrack(|| (0..count).find(|index| is_right(*index) != Some(true))).unwrap_or_default());
    let next =
        Memo::new(move |_| (1..count).map(|step| (shown.get() + step) % count).find(|it| is_right(*it) != Some(true)));
    let go_on = move |_| {
        let index = next.get_untracked().unwrap_or((shown.get_untracked() + 1) % count);
        shown.set(index);
        let id = element_id(&quiz_at(index));
        request_animation_frame(move || dom::focus(document().get_element_by_id(&id)));
    };
    let card = move |index: usize| {
        let place = if count > 1 { format!(" · {} of {count}", index + 1) } else { String::new() };
        view! { <QuestionCard quiz=quizzes.read_value()[index] place is_hidden=Signal::derive(move || shown.get() != index) /> }
    };
    let dot = move |index: usize| {
        let state = move || is_right(index).map_or("unanswered", |is_right| if is_right { "right" } else { "wrong" });
        view! {
            <button
                type="button"
                data-dot=""
                data-state=state
                aria-label=move || format!("Question {}, {}", index + 1, state())
                aria-current=move || (shown.get() == index).to_string()
                on:click=move |_| shown.set(index)
            >
                {(index + 1).to_string()}
            </button>
        }
    };
    let is_miss = move || next.get().is_some_and(|index| is_right(index).is_some());
    // "Next" comes first, so that it is one Tab from the question.
    let dots = (count > 1).then(|| {
        view! {
            <div class="dots">
                <button type="button" data-action="next" on:click=go_on>
                    {move || if is_miss() { "Retry a miss" } else { "Next" }}
                </button>
                {(0..count).map(dot).collect::<Vec<_>>()}
            </div>
        }
    });
    view! { <div class="card">{(0..count).map(card).collect::<Vec<_>>()}{dots}</div> }.into_any()
}
