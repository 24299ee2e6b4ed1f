//! The editor's panel: its tabs, the code, and beneath that the file's health and its console.

use leptos::html::Textarea;
use leptos::prelude::*;

use super::code_mirror::{Binding, label};
use super::late;
use crate::model::bench::Health;
use crate::protocol::json::clip;
use crate::ui::bench;
use crate::ui::layout::Maximise;
use crate::ui::widgets::{Toggle, keyed, live, when};

const MAX_PROBLEM_CHARACTERS: usize = 600;

#[component]
pub fn Editor() -> AnyView {
    let plain = NodeRef::<Textarea>::new();
    let binding = Binding::new(plain);
    let health = Memo::new(|_| bench().health.get());
    view! {
        <section class="panel editor" aria-label="Editor">
            <header>
                <Tabs />
                <button
                    type="button"
                    class="quiet types"
                    hidden=move || binding.types.read().is_empty()
                    data-explains="Type errors do not stop your code from running, or from passing. Press to go to the next"
                    on:click=move |_| binding.show_type_error()
                >
                    {move || binding.types.get()}
                </button>
                <HealthMark />
                <Maximise pane="editor" />
            </header>
            {late(|views| (views.task_bar)())}
            <div class="code">
                <textarea
                    node_ref=plain
                    aria-label=label
                    hidden=|| bench().workspace.read().key.is_empty()
                    spellcheck="false"
                    autocapitalize="off"
                    prop:value=|| bench().text.get()
                    on:input=|event| bench().edit(event_target_value(&event))
                ></textarea>
            </div>
            {live(move || problem(health.get()))}
            <Console class="console" />
            <footer>{late(|views| (views.file_tools)())}</footer>
        </section>
    }
    .into_any()
}

#[component]
pub fn HealthMark() -> AnyView {
    let state = Memo::new(|_| match *bench().health.read() {
        Health::Starting => ("quiet", "starting"),
        Health::Failed(_) => ("failure", "error"),
        _ => ("success", "running"),
    });
    view! { <span class=move || format!("health verdict {}", state.get().0)>{move || state.get().1}</span> }.into_any()
}

#[component]
fn Tabs() -> AnyView {
    let tab = |key: String| {
        let label = bench().tabs().iter().find(|tab| tab.key == key).map(|tab| tab.name.clone()).unwrap_or_default();
        let chosen = key.clone();
        let is_on = move || bench().workspace.read().key == key;
        view! { <Toggle label is_on on_press=move || bench().choose_tab(&chosen) /> }.into_any()
    };
    let keys = || bench().tabs().iter().map(|tab| tab.key.clone()).collect();
    view! {
        <div role="group" aria-label="Files" class="tabs">
            {keyed(keys, tab)}
        </div>
    }
    .into_any()
}

pub fn problem(health: Health) -> Option<AnyView> {
    let (class, text) = match health {
        Health::Threw(failure) => ("problem mild", format!("Thrown: {failure}")),
        Health::Failed(failure) => {
            let is_covered = bench().pair.read().as_ref().is_some_and(|pair| pair.source != bench().server_source());
            let cover = if is_covered { " — the last working version is still answering." } else { "" };
            ("problem", format!("{}{cover}", clip(&failure.to_string(), MAX_PROBLEM_CHARACTERS)))
        }
        _ => return None,
    };
    Some(view! { <p class=class>{clip(&text, MAX_PROBLEM_CHARACTERS + 100)}</p> }.into_any())
}

#[component]
pub fn Console(class: &'static str) -> AnyView {
    when(
        || !bench().console.read().is_empty(),
        move || {
            let text = || bench().console.read().join("\n");
            view! {
                <pre class=class tabindex="0" role="group" aria-label="Console">
                    <span>{text}</span>
                </pre>
            }
            .into_any()
        },
    )
}
