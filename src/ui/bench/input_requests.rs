//! The learner plays the user, and the model, when a server asks for input.

use futures::FutureExt;
use futures::channel::oneshot;
use leptos::prelude::*;
use serde_json::Value;
use std::rc::Rc;

use super::history::EntryId;
use super::{Bench, Sheet, fields};
use crate::client::{Answerer, with_defaults};
use crate::protocol::json::{Loosely, clip, empty, object};
use crate::ui::App;
use crate::ui::dom::{self, button, group, live};

pub struct Pending {
    question: Value,
    asker: Option<EntryId>,
    answer: oneshot::Sender<Value>,
}

impl Bench {
    /// For the step that is running.
    pub(super) fn answerer(self) -> Answerer {
        let asker = self.history.read_value().running;
        Answerer(Rc::new(move |question| {
            let (answer, answered) = oneshot::channel();
            self.input_requests.write().push(Pending { question, asker, answer });
            self.sheet.set(Sheet::Result);
            answered.map(Result::ok).boxed_local()
        }))
    }

    fn answer(self, answer: Value) {
        let mut questions = self.input_requests.write();
        if !questions.is_empty() {
            let pending = questions.remove(0);
            let answer = with_defaults(&pending.question, answer);
            // Kept with the step, so that a comparison or an export can answer the same.
            self.history.write_value().note_answer(pending.asker, &answer);
            pending.answer.send(answer).ok();
        }
    }
}

pub fn view(app: App) -> AnyView {
    let bench = app.bench;
    live(move || {
        let question = bench.input_requests.read().first()?.question.clone();
        let params = &question["params"];
        let values = RwSignal::new(with_defaults(&question, object([("content", empty())]))["content"].take());
        let one_text = |name: &str| {
            object([
                ("properties", object([(name, object([("type", "string".into())]))])),
                ("required", vec![name].into()),
            ])
        };
        let act = move |label, class, action: &'static str, has_content: bool| {
            button(label, class, move || {
                bench.answer(object([
                    ("action", action.into()),
                    ("content", has_content.then(|| values.get_untracked()).into()),
                ]))
            })
        };
        let elicit = |has_content| {
            vec![
                act("Accept", "primary", "accept", has_content),
                act("Decline", "", "decline", false),
                act("Cancel", "", "cancel", false),
            ]
        };
        let reply = move |build: fn(&Value) -> Value| {
            vec![button("Answer", "primary", move || bench.answer(build(&values.read_untracked())))]
        };
        let (title, message, schema, actions) = match question["method"].text() {
            "sampling/createMessage" => (
                "The server asks your model. Write its reply",
                crate::client::text_of(params),
                one_text("text"),
                reply(sampled),
            ),
            "roots/list" => (
                "The server asks for your roots",
                "Give a file:// URI.".into(),
                one_text("uri"),
                reply(|root| object([("roots", root.has("uri").then(|| root.clone()).into_iter().collect())])),
            ),
            _ if params["mode"] == "url" => (
                "The server wants you to visit a page",
                format!("{}\n{}", params["message"].text(), params["url"].text()),
                empty(),
                elicit(false),
            ),
            _ => ("The server asks you", params["message"].plain(), params["requestedSchema"].clone(), elicit(true)),
        };
        request_animation_frame(|| dom::focus(dom::find(&dom::root(), ".input-request :is(input, select, button)")));
        bench.notices.announce(format!("{title}: {}", clip(&message, 200)));
        let form = fields::view(&schema, values);
        let panel = view! {
            <section class="panel input-request" aria-label="Input required">
                <h2>{title}</h2>
                <p>{clip(&message, 1000)}</p>
                {form}
                {group("Answer", "tools", actions)}
            </section>
        };
        Some(panel.into_any())
    })
}

fn sampled(values: &Value) -> Value {
    let content = object([("type", "text".into()), ("text", values["text"].text().into())]);
    object([("role", "assistant".into()), ("content", content), ("model", "you".into())])
}
