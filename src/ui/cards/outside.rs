//! The part of a task's card that is for a server in any language.

use leptos::prelude::*;
use std::rc::Rc;

use crate::model::task::Exercise;
use crate::ui::controls::exercises;
use crate::ui::dom::{self, Job};
use crate::ui::relay::inspector;
use crate::ui::widgets::{Button, Toggle, Words, live, when};
use crate::ui::{Local, app, bench, notices};

#[component]
pub fn OutsideNote(exercise: Local<Rc<Exercise>>, html: String) -> AnyView {
    let command =
        format!("mcp-workbook grade {}/{} -- COMMAND", bench().lesson.peek().slug, exercise.read_value().task().id);
    let is_on = Memo::new(move |_| exercise.read_value().is_judged_outside.get());
    let job = Job::new();
    let judge = move || match inspector().connection().filter(|_| is_on.get()) {
        Some(connection) => job.start(async move {
            let exercise = exercise.get_value();
            inspector().while_calling(exercise.grade_outside(&connection, &app().grader, super::new_seed())).await;
            notices().announce(exercise.status());
        }),
        None => {
            job.stop();
            untrack(|| exercise.read_value().set_judged_outside(false));
        }
    };
    dom::watch(move || {
        inspector().last_change.track();
        judge();
    });
    let flip = move || {
        let was_on = is_on.get_untracked();
        exercises().get().iter().for_each(|other| other.set_judged_outside(false));
        exercise.read_value().set_judged_outside(!was_on);
    };
    let explains = "Runs the checks on the server that inspect was started on, now and whenever its files change. They call its tools";
    let switch = move || {
        view! {
            <div class="tools flags">
                <Toggle label="Judge my own server" explains is_on=move || is_on.get() on_press=flip />
                {when(move || is_on.get(), move || view! { <Button label="Judge again" on_press=judge /> }.into_any())}
                <a href=dom::site_url("inspect/")>"Open its bench"</a>
            </div>
        }
        .into_any()
    };
    let obstacle = live(move || {
        let text = exercise.read_value().outside_obstacle.get()?;
        Some(
            view! {
                <p class="problem">
                    <Words text />
                </p>
            }
            .into_any(),
        )
    });
    view! {
        <details class="note">
            <summary>"This task can be done in any language"</summary>
            <div inner_html=html></div>
            <p>
                "Judge it with " <code>{command}</code> ", or open this lesson under "
                <a href=dom::site_url("inspect/")>
                    <code>"inspect"</code>
                </a> "."
            </p>
        </details>
        {when(|| inspector().connection().is_some(), switch)}
        {obstacle}
    }
    .into_any()
}
