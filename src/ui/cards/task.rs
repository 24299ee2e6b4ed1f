//! A task's card. Its checklist follows the learner's draft as they type.

use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusOptions, HtmlElement};

use super::outside::OutsideNote;
use crate::model::bench::Sheet;
use crate::model::line_diff::DiffLine;
use crate::model::task::{CheckState, Exercise};
use crate::platform;
use crate::ui::controls::open_exercise;
use crate::ui::dom::{self, Job};
use crate::ui::widgets::{Button, Words, live, when};
use crate::ui::wire::focus_messages;
use crate::ui::{Local, app, bench, notices};

/// Grading waits for a pause in typing, so that the wire has the processor first.
const PAUSE_MS: u32 = 200;

type Handle = Local<Rc<Exercise>>;

fn element_of(exercise: &Exercise) -> Option<Element> {
    document().get_element_by_id(&format!("task-{}", exercise.task().id))
}

pub fn focus_open_card() {
    if let Some(exercise) = open_exercise() {
        bench().sheet.set(Sheet::Closed);
        dom::focus(element_of(&exercise));
    }
}

/// After a reload, so that Tab goes on from the open task and not from the top of the page.
pub fn resume_tabbing_at_open_card() {
    let is_unfocused = document().active_element().is_none_or(|element| element.tag_name() == "BODY");
    if let Some(card) = open_exercise().and_then(|exercise| element_of(&exercise)).filter(|_| is_unfocused) {
        let options = FocusOptions::new();
        options.set_prevent_scroll(true);
        card.unchecked_into::<HtmlElement>().focus_with_options(&options).ok();
    }
}

/// With no line, it goes to the one that the task is about, or else to where the cursor was.
fn go_to_code(exercise: &Exercise, line: Option<usize>) {
    exercise.start();
    app().editor_focus.set(Some(line.or_else(|| exercise.line_to_change())));
}

/// Moves on to whatever follows the card, which may be text that the next task needs.
fn go_past(exercise: &Exercise) {
    let slot = element_of(exercise).and_then(|card| card.parent_element());
    let Some(next) = slot.and_then(|slot| slot.next_element_sibling()) else { return };
    bench().sheet.set(Sheet::Closed);
    next.unchecked_ref::<HtmlElement>().set_tab_index(-1);
    next.scroll_into_view();
    dom::focus(Some(next));
}

#[component]
pub fn TaskCard(exercise: Handle) -> AnyView {
    let task = exercise.read_value().task().clone();
    let is_open = Memo::new(move |_| exercise.read_value().is_open());
    let is_done = Memo::new(move |_| exercise.read_value().is_done());
    let states = Memo::new(move |_| exercise.read_value().check_states());
    let passes = Memo::new(move |_| states.read().iter().all(|state| *state == CheckState::Passed));
    let is_outside = Memo::new(move |_| exercise.read_value().is_judged_outside.get());
    let is_judged = move || is_open.get() || is_outside.get();
    grade_while(exercise, Memo::new(move |_| is_open.get() && !is_outside.get()));

    let check = |(index, label): (usize, String)| {
        let state = move || <&str>::from(states.read()[index]);
        view! {
            <li data-check="" data-state=state>
                <span class="unseen">{move || format!("{}: ", state())}</span>
                <span inner_html=label></span>
            </li>
        }
    };
    let checks: Vec<_> = task.checks.into_iter().map(|check| check.label).enumerate().map(check).collect();
    let job = task.role.job();
    let standing = move || match (is_done.get(), passes.get()) {
        (true, true) => " · ✓ done",
        (true, false) => " · passed earlier",
        (false, _) => "",
    };
    let behind = || {
        let words = "You have changed your answer to the task before this one, and this draft does not have that change. \
                     Make it here too, or press Reset to start again from that answer.";
        view! { <p class="problem mild">{words}</p> }.into_any()
    };
    let next = move || {
        view! {
            <p class="passed">
                <b class="verdict success">"✓ Every check passes."</b>
                <Button label="Next step" class="primary" on_press=move || go_past(&exercise.get_value()) />
            </p>
        }
        .into_any()
    };
    view! {
        <div
            class="card task"
            id=format!("task-{}", task.id)
            role="group"
            tabindex="-1"
            aria-label=task.title.clone()
            data-task=task.id
            data-state=move || is_done.get().then_some("done")
            data-open=move || is_judged().to_string()
        >
            <p class="kicker">{format!("Your turn · {job}")}<span class="verdict success">{standing}</span></p>
            <h3>{task.title.clone()}</h3>
            <div inner_html=task.brief></div>
            {task.outside.map(|html| view! { <OutsideNote exercise html /> })}
            {when(move || exercise.read_value().is_behind_earlier_answer(), behind)}
            <ul class="checklist">{checks}</ul>
            {when(move || is_judged() && !passes.get(), move || view! { <Failure exercise /> }.into_any())}
            {when(move || is_judged() && passes.get(), next)}
            <Help exercise />
        </div>
    }
    .into_any()
}

fn grade_while(exercise: Handle, is_wanted: Memo<bool>) {
    let text = Memo::new(move |_| is_wanted.get().then(|| exercise.read_value().text()));
    let job = Job::new();
    let announced = StoredValue::new(String::new());
    dom::watch(move || {
        if text.read().is_none() {
            return job.stop();
        }
        job.start(async move {
            platform::sleep(PAUSE_MS).await;
            let exercise = exercise.get_value();
            exercise.grade(&app().grader, super::new_seed()).await;
            let status = exercise.status();
            if status != announced.get_value() {
                announced.set_value(status.clone());
                notices().announce(status);
            }
        });
    });
}

/// Why the first failing check fails. It is dimmed while newer code is being graded.
#[component]
pub fn Failure(exercise: Handle) -> AnyView {
    let is_stale = move || exercise.read_value().check_states().contains(&CheckState::Waiting).to_string();
    let content = live(move || {
        let shortfall = exercise.read_value().shortfall()?;
        let task = exercise.with_value(|it| (it.task().checks[shortfall.check].label.clone(), it.task().is_hunt));
        let (label, is_hunt) = task;
        let explanation = shortfall.explanation.clone();
        let difference = explanation.difference.map(|text| {
            if is_hunt {
                view! {
                    <details>
                        <summary>"What was expected (a spoiler)"</summary>
                        <Words text />
                    </details>
                }
                .into_any()
            } else {
                view! {
                    <p>
                        <Words text />
                    </p>
                }
                .into_any()
            }
        });
        let to_line = explanation.line.map(|line| {
            let go = move || go_to_code(&exercise.get_value(), Some(line as usize));
            view! { <Button label=format!("Go to line {line}") class="link" on_press=go /> }
        });
        let to_wire = shortfall.has_traffic().then(|| {
            let show = move || {
                exercise.get_value().show_on_wire(&shortfall);
                focus_messages();
            };
            view! { <Button label="Show on the wire" class="link" on_press=show /> }
        });
        let failure = view! {
            <div class="evidence">
                <p class="failing">"✕ "<span inner_html=label></span></p>
                <p>
                    <Words text=explanation.story />
                </p>
                {difference}
                <div class="tools">{to_line}{to_wire}</div>
            </div>
        };
        Some(failure.into_any())
    });
    view! {
        <div class="failure-story" data-stale=is_stale>
            {content}
        </div>
    }
    .into_any()
}

#[component]
fn Help(exercise: Handle) -> AnyView {
    let hint_count = exercise.read_value().task().hints.len();
    let hints_shown = RwSignal::new(0);
    let shows_solution = RwSignal::new(false);
    let way_in = move || match exercise.with_value(|it| (it.is_in_editor(), it.is_open() || it.has_draft())) {
        (true, _) => ("", "Go to the code"),
        (false, true) => ("primary", "Resume"),
        (false, false) => ("primary", "Start"),
    };
    let start = move |_| go_to_code(&exercise.get_value(), None);
    let hints = live(move || {
        let hint = |(index, html): (usize, &String)| {
            let kicker = format!("Hint {} of {hint_count}", index + 1);
            view! {
                <div class="hint">
                    <p class="kicker">{kicker}</p>
                    <div inner_html=html.clone()></div>
                </div>
            }
        };
        Some(
            exercise
                .get_value()
                .task()
                .hints
                .iter()
                .take(hints_shown.get())
                .enumerate()
                .map(hint)
                .collect::<Vec<_>>()
                .into_any(),
        )
    });
    view! {
        <div class="tools">
            <button type="button" class=move || way_in().0 on:click=start>
                {move || way_in().1}
            </button>
            <Button
                label="Hint"
                on_press=move || hints_shown.update(|shown| *shown = (*shown + 1) % (hint_count + 1))
            />
            <Button label="Solution" on_press=move || shows_solution.update(|shows| *shows = !*shows) />
            <Button label="Reset" on_press=move || exercise.get_value().reset() />
        </div>
        <div class="feedback">
            {hints}{when(move || shows_solution.get(), move || view! { <Solution exercise /> }.into_any())}
        </div>
    }
    .into_any()
}

#[component]
fn Solution(exercise: Handle) -> AnyView {
    let text = Memo::new(move |_| exercise.read_value().text());
    let lines = live(move || {
        text.track();
        let line = |line: DiffLine| match line {
            DiffLine::Same(text) => view! { <span>{format!("  {text}")}</span> }.into_any(),
            DiffLine::Removed(text) => view! { <del>{format!("- {text}")}</del> }.into_any(),
            DiffLine::Added(text) => view! { <ins>{format!("+ {text}")}</ins> }.into_any(),
            DiffLine::Gap => view! { <span>"  ⋯"</span> }.into_any(),
        };
        let lines: Vec<_> = untrack(|| exercise.get_value().changes_to_solution()).into_iter().map(line).collect();
        Some(if lines.is_empty() { "Your code is the solution.".into_any() } else { lines.into_any() })
    });
    let shown = NodeRef::<leptos::html::Div>::new();
    shown.on_load(|shown| request_animation_frame(move || shown.scroll_into_view_with_bool(false)));
    view! {
        <div class="solution" node_ref=shown>
            <p class="kicker">"From your code to one solution"</p>
            <pre tabindex="0">{lines}</pre>
        </div>
        <Button label="Put it in the editor" on_press=move || exercise.get_value().adopt_solution() />
    }
    .into_any()
}
