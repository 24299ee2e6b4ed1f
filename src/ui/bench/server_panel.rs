//! Stands in the editor's place for a server outside: its health, the doctor's findings, and its stderr.

use leptos::prelude::*;

use super::editor::{Console, HealthMark, problem};
use crate::target::outside::protocol::Finding;
use crate::ui::layout::Maximise;
use crate::ui::relay::inspector;
use crate::ui::widgets::{Words, live, when};
use crate::ui::{bench, dom};

#[component]
pub fn ServerPanel() -> AnyView {
    let diagnosis = Memo::new(|_| inspector().diagnosis.get());
    let findings = live(move || {
        let diagnosis = diagnosis.get();
        let note = |text: String| {
            view! {
                <p class="remark">
                    <Words text />
                </p>
            }
        };
        let summary = match (diagnosis.faults.len(), diagnosis.messages) {
            (0, 0) => "The doctor has seen no message yet.".into(),
            (0, 1) => "The doctor finds no fault in 1 message.".into(),
            (0, messages) => format!("The doctor finds no fault in {messages} messages."),
            (1, _) => "The doctor finds 1 fault.".into(),
            (faults, _) => format!("The doctor finds {faults} faults. The latest is first."),
        };
        let faults: Vec<_> = diagnosis.faults.into_iter().map(card).collect();
        let notes: Vec<_> = diagnosis.notes.into_iter().map(note).collect();
        Some(
            view! {
                <p class="summary">{summary}</p>
                {faults}
                {notes}
            }
            .into_any(),
        )
    });
    view! {
        <section class="panel editor server" aria-label="Server">
            <header>
                <h2>"Server"</h2>
                {when(|| bench().outside.read().is_some(), || view! { <HealthMark /> }.into_any())}
                <Maximise pane="editor" />
            </header>
            {live(|| problem(bench().health.get()))}
            <div class="findings" tabindex="0" role="group" aria-label="Findings">
                {findings}
            </div>
            <Console class="console" />
        </section>
    }
    .into_any()
}

fn card(Finding { layer, cause, fix, source, lesson, is_guess }: Finding) -> AnyView {
    view! {
        <div class="card" data-fault="">
            <p class="kicker">{format!("{}{}", layer.title(), if is_guess { " · a guess" } else { "" })}</p>
            <h3>
                <Words text=cause />
            </h3>
            <p>
                <b>"Fix. "</b>
                <Words text=fix />
            </p>
            <p>
                <a href=source target="_blank" rel="noreferrer">
                    "Source"
                </a>
                " · "
                <a href=dom::site_url(&format!("lessons/{lesson}/"))>"Lesson"</a>
            </p>
        </div>
    }
    .into_any()
}
