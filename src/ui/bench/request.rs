//! Composes a request: with a form, as JSON, or as raw bytes.

use leptos::prelude::*;
use serde_json::Value;

use super::super::dom::{self, group, live, tick_box, toggle};
use super::{Bench, Sheet, fields};
use crate::client::{Exchange, Outgoing};
use crate::course::Scope;
use crate::protocol::json::{self, Loosely, empty, object};

const CALL: &str = "tools/call ";
/// Each method, with the `params` to start from.
const METHODS: [(&str, &str); 13] = [
    ("server/discover", ""),
    ("tools/list", ""),
    ("resources/list", ""),
    ("resources/templates/list", ""),
    ("resources/read", r#"{"uri":""}"#),
    ("prompts/list", ""),
    ("prompts/get", r#"{"name":"","arguments":{}}"#),
    ("completion/complete", r#"{"ref":{"type":"ref/prompt","name":""},"argument":{"name":"","value":""}}"#),
    ("subscriptions/listen", r#"{"notifications":{"toolsListChanged":true}}"#),
    ("initialize", ""),
    ("ping", ""),
    ("logging/setLevel", r#"{"level":"info"}"#),
    ("notifications/cancelled", r#"{"requestId":1}"#),
];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Form,
    Json,
    Raw,
}

#[derive(Clone, Copy)]
pub struct Composer {
    bench: Bench,
    mode: RwSignal<Mode>,
    /// A method, or `tools/call` and a tool's name.
    choice: RwSignal<String>,
    /// A tool's arguments, or another method's `params`.
    values: RwSignal<Value>,
    /// What the JSON and Raw views hold.
    text: RwSignal<String>,
    wants_updates: RwSignal<bool>,
    problem: RwSignal<String>,
}

impl Composer {
    pub fn new(bench: Bench) -> Self {
        let composer = Self {
            bench,
            mode: RwSignal::new(Mode::Form),
            choice: RwSignal::new("tools/list".into()),
            values: RwSignal::default(),
            text: RwSignal::default(),
            wants_updates: RwSignal::default(),
            problem: RwSignal::default(),
        };
        // The form follows the calls that the lesson makes, so that they can be varied.
        dom::watch(move || {
            let steps = bench.last_steps.get();
            let Some(step) = steps.iter().rfind(|step| step.has("call") && !step.has("literal") && !step.has("raw"))
            else {
                return;
            };
            let scope = Scope::new(super::running::SEED, bench.workspace.read_untracked().vary.clone());
            composer
                .values
                .set(scope.expand(&step["args"]).ok().filter(|args| args.to_string().len() < 2000).unwrap_or_default());
            composer.choice.set(format!("{CALL}{}", step["call"].text()));
            composer.mode.set(Mode::Form);
        });
        composer
    }

    pub fn load(self, exchange: &Exchange) {
        self.text.set(exchange.sent.as_ref().map(Outgoing::to_text).unwrap_or_default());
        self.mode.set(Mode::Raw);
        self.bench.sheet.set(Sheet::Request);
        request_animation_frame(|| dom::focus(dom::find(&dom::root(), ".request textarea")));
    }

    fn form_step(self) -> Value {
        let (choice, values) = (self.choice.get_untracked(), self.values.get_untracked());
        match choice.strip_prefix(CALL) {
            Some(tool) => object([
                ("method", CALL.trim().into()),
                (
                    "params",
                    object([("name", tool.into()), ("arguments", if values.is_null() { empty() } else { values })]),
                ),
            ]),
            None => object([("method", choice.into()), ("params", values)]),
        }
    }

    fn step(self) -> Result<Value, String> {
        let text = self.text.get_untracked();
        let mut step = match self.mode.get_untracked() {
            Mode::Form => self.form_step(),
            Mode::Raw => object([("bytes", text.into())]),
            Mode::Json => {
                let typed = json::parse(text.trim_start_matches('\u{feff}'))
                    .map_err(|reason| format!("This is not JSON: {reason}. To send it anyway, use Raw."))?;
                let method =
                    typed["method"].as_str().ok_or("The JSON needs a \"method\". To send it anyway, use Raw.")?;
                object([("method", method.into()), ("params", typed["params"].clone()), ("id", typed["id"].clone())])
            }
        };
        step["literal"] = true.into();
        if step["method"] == "subscriptions/listen" {
            step["open"] = true.into();
        } else if self.wants_updates.get_untracked() {
            (step["progress"], step["log"]) = (true.into(), "debug".into());
        }
        Ok(step)
    }

    fn show(self, mode: Mode) {
        let step = self.step().ok().filter(|step| step.has("method")).unwrap_or_else(|| self.form_step());
        let bytes = || {
            let (stage, mut scope) = (self.bench.stage()?, Scope::new(0, Value::Null));
            scope.now_ms = stage.deployment.sandbox.now();
            Some(stage.client.compose(&stage.order_for(&step, &scope).ok()?, false).to_text())
        };
        let message = object([("method", step["method"].clone()), ("params", step["params"].clone())]);
        self.text.set(if mode == Mode::Raw { bytes().unwrap_or_default() } else { format!("{message:#}") });
        self.mode.set(mode);
    }

    fn choose(self, choice: String) {
        let template =
            METHODS.iter().find(|(method, _)| *method == choice).and_then(|(_, params)| json::parse(params).ok());
        self.values.set(template.unwrap_or_default());
        self.choice.set(choice);
    }

    fn form(self) -> AnyView {
        let choices = Memo::new(move |_| {
            let mut all: Vec<String> =
                self.bench.tools.read().items().iter().map(|tool| format!("{CALL}{}", tool["name"].text())).collect();
            all.extend(METHODS.map(|(method, _)| method.to_owned()));
            all.extend(Some(self.choice.get()).filter(|choice| !all.contains(choice)));
            all
        });
        let options = move || {
            choices.get().into_iter().map(|choice| view! { <option prop:selected=choice == *self.choice.read_untracked()>{choice.clone()}</option> }).collect::<Vec<_>>()
        };
        let schema = Memo::new(move |_| match self.choice.read().strip_prefix(CALL) {
            Some(name) => self
                .bench
                .tools
                .read()
                .items()
                .iter()
                .find(|tool| tool["name"] == name)
                .map(|tool| tool["inputSchema"].clone())
                .unwrap_or_else(|| schema_of(&self.values.read_untracked())),
            None => schema_of(&self.values.read_untracked()),
        });
        view! {
            <select aria-label="Method" prop:value=move || self.choice.get() on:change=move |event| self.choose(event_target_value(&event))>{options}</select>
            {live(move || {
                self.choice.track();
                Some(fields::view(&schema.read(), self.values))
            })}
        }
        .into_any()
    }

    pub fn view(self) -> AnyView {
        let tab = |label, mode| toggle(label, move || self.mode.get() == mode, move || self.show(mode));
        let submit = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            let sent = self.step().and_then(|step| {
                let transport = self.bench.stage().map(|stage| stage.transport()).unwrap_or_default();
                step["bytes"].as_str().map(|bytes| Outgoing::read_all(bytes, transport)).transpose()?;
                self.bench.send(vec![step]);
                Ok(())
            });
            self.problem.set(sent.err().unwrap_or_default());
        };
        let mode = Memo::new(move |_| self.mode.get());
        let body = live(move || {
            let label = match mode.get() {
                Mode::Form => return Some(self.form()),
                Mode::Json => "Request as JSON",
                Mode::Raw => "Raw bytes",
            };
            let edit = move |event| self.text.set(event_target_value(&event));
            Some(view! { <textarea aria-label=label spellcheck="false" prop:value=move || self.text.get() on:input=edit></textarea> }.into_any())
        });
        view! {
            <form class="panel request" aria-label="Request" on:submit=submit>
                <header>
                    <h2>"Request"</h2>
                    {group("View", "tabs", vec![tab("Form", Mode::Form), tab("JSON", Mode::Json), tab("Raw", Mode::Raw)])}
                    {tick_box("Progress, logs", self.wants_updates)}
                </header>
                <div class="compose">{body}<button class="primary">"Send"</button></div>
                {live(move || Some(self.problem.get()).filter(|problem| !problem.is_empty()).map(|problem| view! { <p class="problem" role="alert">{problem}</p> }.into_any()))}
            </form>
        }
        .into_any()
    }
}

/// A schema with a field for each key of an example.
fn schema_of(example: &Value) -> Value {
    let properties = example
        .fields()
        .map(|(key, value)| (key.clone(), object([("type", json::type_name(Some(value)).into())])))
        .collect();
    object([("properties", properties), ("required", example.fields().map(|(key, _)| key.as_str()).collect())])
}
