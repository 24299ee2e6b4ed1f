//! What a server asks of the user, the model or the client. The learner answers for each.

use leptos::html::Form as FormElement;
use leptos::prelude::*;
use serde_json::{Value, json};
use std::rc::Rc;

use super::fields::Fields;
use crate::client::with_defaults;
use crate::model::request::{Form, Prompt, Subject};
use crate::protocol::json::clip;
use crate::ui::widgets::{Button, live};
use crate::ui::{bench, dom, notices};

/// Shows the oldest request that is waiting. Each gets a form of its own.
#[component]
pub fn InputRequestPanel() -> AnyView {
    let oldest = || bench().input_requests.read().first().map(|request| request.message.clone());
    // Holding the last one keeps its address from being used again.
    let last = StoredValue::new_local(None::<Rc<Value>>);
    let address = Memo::new(move |_| oldest().map(|request| Rc::as_ptr(&request).addr()));
    let keys = move || address.get().iter().map(ToString::to_string).collect();
    crate::ui::widgets::keyed(keys, move |_| {
        last.set_value(oldest());
        oldest().map(|request| view! { <Asking request=Value::clone(&request) /> }).into_any()
    })
}

#[component]
fn Asking(request: Value) -> AnyView {
    let Prompt { title, message, schema, is_elicitation, answer } = Prompt::of(&request);
    let subject = StoredValue::new(Subject { pointer: "/content", schema });
    let form = RwSignal::new(Form::holding(with_defaults(&request, json!({ "content": {} })), None));
    let outcome = Memo::new(move |_| form.read().fill(&subject.read_value()));
    let filled = Memo::new(move |_| outcome.get().unwrap_or_default());
    let on_edit = Callback::new(move |(pointer, edit): (String, _)| {
        let field = filled.read_untracked().fields.get(&pointer).cloned();
        field.into_iter().zip([edit]).for_each(|(field, edit)| form.write().edit(&field, &subject.read_value(), edit));
    });
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        bench().answer(answer(filled.get_untracked().message["content"].take()));
    };
    let refusals = is_elicitation.then(|| {
        view! {
            <Button label="Decline" on_press=|| bench().answer(json!({ "action": "decline" })) />
            <Button label="Cancel" on_press=|| bench().answer(json!({ "action": "cancel" })) />
        }
    });
    let problem = live(move || {
        let reason = outcome.get().err()?;
        Some(view! { <p class="problem">{format!("No form can be shown, because {reason}.")}</p> }.into_any())
    });
    let element = NodeRef::<FormElement>::new();
    element.on_load(|form| request_animation_frame(move || dom::focus(dom::find(&form, "input, select, button"))));
    notices().announce(format!("{title}: {}", clip(&message, 200)));
    view! {
        <section class="panel input-request" aria-label="Input required">
            <form node_ref=element on:submit=submit>
                <h2>{title}</h2>
                <p>{clip(&message, 1000)}</p>
                <Fields filled on_edit />
                {problem}
                <div role="group" aria-label="Answer" class="tools">
                    <button class="primary">{if is_elicitation { "Accept" } else { "Answer" }}</button>
                    {refusals}
                </div>
            </form>
        </section>
    }
    .into_any()
}
