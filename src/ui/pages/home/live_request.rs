//! One real request on the home page, whose first text argument the visitor can change.

use leptos::prelude::*;
use serde_json::Value;
use std::rc::Rc;

use crate::client::Exchange;
use crate::course::{Lesson, Observer, Scope, Step, StepRunner, Surroundings, Variations};
use crate::protocol::json::Loosely;
use crate::sandbox::Failure;
use crate::target::SandboxTarget;
use crate::ui::app;
use crate::ui::dom::{self, Job};

#[component]
pub fn LiveRequest(lesson: Lesson) -> AnyView {
    let step = lesson.opening.last().cloned().unwrap_or_default();
    let first_text = step.args.iter().flat_map(Loosely::fields).find(|(_, value)| value.is_string());
    let argument = first_text.map(|(name, _)| name.clone());
    let typed = RwSignal::new(first_text.map(|(_, value)| value.plain()).unwrap_or_default());
    let field = argument.clone().map(|name| {
        view! {
            <label>
                "Change the " <code>{name}</code> " "
                <input
                    type="text"
                    maxlength="40"
                    value=typed.get_untracked()
                    on:input=move |event| typed.set(event_target_value(&event))
                />
            </label>
        }
    });
    let shown = RwSignal::new(("…".to_owned(), "…".to_owned()));
    let (lesson, job) = (Rc::new(lesson), Job::new());
    dom::watch(move || {
        let (lesson, mut step) = (lesson.clone(), Step { literal: Some(true), ..step.clone() });
        if let (Some(args), Some(name)) = (&mut step.args, &argument) {
            args[name] = typed.get().into();
        }
        job.start(async move {
            shown.set(match send(&lesson, &step).await {
                Ok(Some(exchange)) => (in_brief(exchange.request(), "params"), in_brief(&exchange.reply(), "result")),
                Ok(None) => return,
                Err(failure) => (String::new(), failure.to_string()),
            });
        });
    });
    view! {
        <p class="kicker">"Live: the client calls a tool"</p>
        <pre tabindex="0">{move || shown.get().0}</pre>
        <p class="kicker">"The server, running in this page, replies"</p>
        <pre tabindex="0">{move || shown.get().1}</pre>
        <p class="tools">
            {field} <small>
                <code>"_meta"</code>
                " is not shown."
            </small>
        </p>
    }
    .into_any()
}

async fn send(lesson: &Lesson, step: &Step) -> Result<Option<Rc<Exchange>>, Failure> {
    let target = SandboxTarget::engine(&app().demonstrator);
    let name = &lesson.bench[0];
    let surroundings = Surroundings {
        target: &target,
        sandbox: &target.sandbox,
        parties: lesson.own_parties(),
        files: &lesson.files,
        first_server: (name, &lesson.files[name]),
        attempt: None,
        edited_clients: &[],
        task_runners: None,
        observer: Observer::default(),
        timeout_ms: None,
    };
    let mut runner = StepRunner::new(surroundings, lesson.setup.clone(), Scope::new(0, Variations::new()), None);
    Ok(runner.perform(step).await?.last_request())
}

/// With `member` on lines of its own, and without its `_meta`.
fn in_brief(message: &Value, member: &str) -> String {
    let mut rest = message.clone();
    rest.remove(member);
    let inner = message[member].fields().filter(|(key, _)| *key != "_meta");
    let inner: Vec<String> = inner.map(|(key, value)| format!("    \"{key}\": {value}")).collect();
    let outer: Vec<String> = rest.fields().map(|(key, value)| format!("\"{key}\": {value}")).collect();
    match message.has(member) {
        true => format!("{{ {},\n  \"{member}\": {{\n{} }} }}", outer.join(", "), inner.join(",\n")),
        false => message.to_string(),
    }
}
