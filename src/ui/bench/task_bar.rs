//! Above the code, how the open task stands. On a phone it also has the brief and the failure, as the card is out of view.

use leptos::prelude::*;

use crate::ui::cards::task::{Failure, focus_open_card};
use crate::ui::controls::{exercises, open_exercise};
use crate::ui::widgets::{Button, live};

#[component]
pub fn TaskBar() -> AnyView {
    let shown = Memo::new(|_| exercises().read().iter().position(|it| it.is_open() && it.is_in_editor()));
    live(move || {
        shown.get()?;
        let exercise = untrack(open_exercise)?;
        let brief = exercise.task().brief.clone();
        let exercise = StoredValue::new_local(exercise);
        let status = Memo::new(move |_| exercise.read_value().status());
        let bar = view! {
            <div class="task-bar">
                <p>
                    <b>{move || status.get()}</b>
                    <Button label="Back to the card" class="link" on_press=focus_open_card />
                    <kbd>"Esc"</kbd>
                </p>
                <div class="in-reach">
                    <details>
                        <summary>"The brief"</summary>
                        <div inner_html=brief></div>
                    </details>
                    <Failure exercise />
                </div>
            </div>
        };
        Some(bar.into_any())
    })
}
