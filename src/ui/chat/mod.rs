//! The host pane: a chat, and the choice of the model behind it.

mod as_model;
mod real_model;
mod transcript;

use leptos::html::Input;
use leptos::prelude::*;

use super::controls::chat;
use super::widgets::{Button, Toggle, live, when};
use super::{bench, dom, layout};
use crate::course::ChatPane;
use crate::host::stand_in;
use crate::model::bench::{Sheet, Workspace};
use crate::model::chat::ModelKind;

const MODELS: [(ModelKind, &str); 3] = [
    (ModelKind::StandIn, "Stand-in model"),
    (ModelKind::Learner, "You play the model"),
    (ModelKind::Remote, "A real model"),
];

/// The chat and the request share one place, and each has these tabs. A lesson with no host has only the heading.
#[component]
pub fn PaneTabs(heading: &'static str) -> AnyView {
    if bench().lesson.peek().chat.is_none() {
        return view! { <h2>{heading}</h2> }.into_any();
    }
    let tab = move |(label, pane, explains): (&'static str, ChatPane, &'static str)| {
        let show = move || {
            if label != heading {
                bench().chat_pane.set(Some(pane));
                let pressed = format!("[aria-label={label}] .pane-tabs [aria-pressed=true]");
                request_animation_frame(move || dom::focus(dom::find(&dom::root(), &pressed)));
            }
        };
        view! { <Toggle label explains is_on=move || label == heading on_press=show /> }.into_any()
    };
    let tabs = [
        ("Chat", ChatPane::Open, "Ask a question, and let a model choose the call"),
        ("Request", ChatPane::Offered, "Write the call yourself"),
    ];
    view! {
        <h2 class="unseen">{heading}</h2>
        <div role="group" aria-label="Who calls" class="segments pane-tabs">
            {Vec::from(tabs.map(tab))}
        </div>
    }
    .into_any()
}

#[component]
pub fn ChatPanel() -> AnyView {
    let model = Memo::new(|_| chat().model.get());
    let option = move |(kind, label): (ModelKind, &'static str)| {
        view! { <option prop:selected=move || model.get() == kind>{label}</option> }.into_any()
    };
    let choose = |event| {
        let picked = event_target_value(&event);
        MODELS.iter().filter(|(_, label)| *label == picked).for_each(|(kind, _)| chat().choose_model(*kind));
    };
    let is_wide = || bench().chat_pane.get() == Some(ChatPane::Wide);
    let flip_width = move |_| {
        layout::maximise("");
        bench().chat_pane.set(Some(if is_wide() { ChatPane::Open } else { ChatPane::Wide }));
    };
    view! {
        <section class="panel chat" aria-label="Chat">
            <header>
                <PaneTabs heading="Chat" />
                <select
                    aria-label="Model"
                    data-explains="What chooses the calls. Tasks are always graded with the stand-in"
                    on:change=choose
                >
                    {Vec::from(MODELS.map(option))}
                </select>
                <button
                    type="button"
                    class="quiet maximise"
                    aria-label=move || if is_wide() { "Show the code" } else { "Widen the chat" }
                    data-explains="Puts the chat in the editor's place, or brings the editor back"
                    on:click=flip_width
                >
                    {move || if is_wide() { "Show the code" } else { "⤢" }}
                </button>
            </header>
            <transcript::Transcript>
                {when(move || model.get() == ModelKind::Remote, || view! { <real_model::RealModel /> }.into_any())}
            </transcript::Transcript>
            <Question />
            <p class="remark">{live(move || Some(about(model.get())))}</p>
        </section>
    }
    .into_any()
}

#[component]
fn Question() -> AnyView {
    let field = NodeRef::<Input>::new();
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        if let Some(field) = field.get_untracked().filter(|field| chat().ask(&field.value())) {
            field.set_value("");
        }
    };
    let is_running = Memo::new(|_| chat().running_number().is_some());
    let stop_or_clear = move |_| if is_running.get_untracked() { chat().stop() } else { chat().clear() };
    view! {
        <form class="question-box" on:submit=submit>
            <input
                node_ref=field
                type="text"
                aria-label="Your question"
                placeholder="Ask something…"
                autocomplete="off"
            />
            <button class="primary">"Ask"</button>
            <button type="button" class="quiet" on:click=stop_or_clear>
                {move || if is_running.get() { "Stop" } else { "New chat" }}
            </button>
        </form>
    }
    .into_any()
}

fn about(model: ModelKind) -> AnyView {
    match model {
        ModelKind::StandIn => {
            let read = || {
                let workspace = Workspace::of_file(&bench().lesson.peek(), stand_in::HOST);
                bench().chat_pane.set(Some(ChatPane::Open));
                bench().open(workspace);
                bench().sheet.set(Sheet::Code);
            };
            let link = (!bench().is_playground() && !bench().is_inspecting())
                .then(|| view! { <Button label="Read it" class="link" on_press=read /> });
            view! {
                "The stand-in matches words. It is not a language model. "
                {link}
            }
            .into_any()
        }
        ModelKind::Learner => "Ask as the user, and then reply as the model.".into_any(),
        ModelKind::Remote => "Your questions, the tool list and each result go to that address.".into_any(),
    }
}
