//! Composes a request: with a form, as JSON, or as raw bytes.

use leptos::prelude::*;
use serde_json::Value;

use super::{Bench, Sheet, fields};
use crate::client::Outgoing;
use crate::course::{Scope, Step, Variations};
use crate::protocol::json::{self, Loosely, empty, object};
use crate::ui::App;
use crate::ui::dom::{self, group, live, tick_box, toggle};

const MAX_FORM_CHARACTERS: usize = 2000;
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
    problem: RwSignal<Option<String>>,
}

pub fn view(app: App) -> AnyView {
    let composer = Composer::new(app.bench);
    dom::watch(move || {
        app.bench.to_resend.track();
        if let Some(text) = app.bench.to_resend.write_untracked().take() {
            composer.load(text);
        }
    });
    composer.view()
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
        let followed_call = move || {
            let is_plain_call = |step: &&Step| step.call.is_some() && step.literal.is_none() && step.raw.is_none();
            bench.last_steps.read().iter().rfind(is_plain_call).cloned()
        };
        // The playground's sample call is for a tool that a draft may not have.
        let is_on_offer = Memo::new(move |_| {
            !bench.is_playground() || followed_call().and_then(|step| composer.listed_tool(step.tool()?)).is_some()
        });
        dom::watch(move || {
            let Some(step) = followed_call() else { return };
            if !is_on_offer.get() {
                return;
            }
            let scope = Scope::new(super::running::SEED, bench.workspace.read_untracked().vary.clone());
            let arguments = scope.expand(step.args.as_ref().unwrap_or(&Value::Null)).unwrap_or_default();
            let fits_form = arguments.to_string().len() < MAX_FORM_CHARACTERS;
            composer.values.set(if fits_form { arguments } else { Value::Null });
            composer.choice.set(format!("{CALL}{}", step.tool().unwrap_or_default()));
            composer.mode.set(Mode::Form);
        });
        composer
    }

    pub fn load(self, text: String) {
        self.text.set(text);
        self.mode.set(Mode::Raw);
        self.bench.sheet.set(Sheet::Request);
        request_animation_frame(|| dom::focus(dom::find(&dom::root(), ".request textarea")));
    }

    fn listed_tool(self, name: &str) -> Option<Value> {
        self.bench.tools.read().iter().flatten().find(|tool| tool["name"] == name).cloned()
    }

    fn form_step(self) -> Step {
        let choice = self.choice.get_untracked();
        let values = self.values.get_untracked();
        let Some(tool) = choice.strip_prefix(CALL) else {
            return Step { params: unless_null(values), ..Step::request(&choice) };
        };
        let params = object([("name", tool.into()), ("arguments", unless_null(values).unwrap_or_else(empty))]);
        Step { params: Some(params), ..Step::request("tools/call") }
    }

    fn step(self) -> Result<Step, String> {
        let text = self.text.get_untracked();
        let mut step = match self.mode.get_untracked() {
            Mode::Form => self.form_step(),
            Mode::Raw => Step { bytes: Some(text), ..Step::default() },
            Mode::Json => {
                let typed = json::parse(text.trim_start_matches('\u{feff}'))
                    .map_err(|reason| format!("This is not JSON: {reason}. To send it anyway, use Raw."))?;
                let method =
                    typed["method"].as_str().ok_or("The JSON needs a \"method\". To send it anyway, use Raw.")?;
                let params = unless_null(typed["params"].clone());
                Step { params, id: unless_null(typed["id"].clone()), ..Step::request(method) }
            }
        };
        step.literal = Some(true);
        if step.method.as_deref() == Some("subscriptions/listen") {
            step.open = Some(true);
        } else if self.wants_updates.get_untracked() {
            step.progress = Some(true);
            step.log = Some("debug".into());
        }
        Ok(step)
    }

    fn show(self, mode: Mode) {
        let step = self.step().ok().filter(|step| step.method.is_some()).unwrap_or_else(|| self.form_step());
        self.text.set(if mode == Mode::Raw {
            self.bytes_of(&step).unwrap_or_default()
        } else {
            format!("{:#}", object([("method", step.method.into()), ("params", step.params.into())]))
        });
        self.mode.set(mode);
    }

    /// What the running client would send for a step.
    fn bytes_of(self, step: &Step) -> Option<String> {
        let pair = self.bench.pair()?;
        let mut scope = Scope::new(0, Variations::new());
        scope.now_ms = self.bench.sandbox.read_value().now_ms();
        scope.is_literal = true;
        Some(pair.client.compose(&pair.request_for(step, &scope).ok()?, false).to_text())
    }

    fn choose(self, choice: String) {
        let template =
            METHODS.iter().find(|(method, _)| *method == choice).and_then(|(_, params)| json::parse(params).ok());
        self.values.set(template.unwrap_or_default());
        self.choice.set(choice);
    }

    fn form(self) -> AnyView {
        let choices = Memo::new(move |_| {
            let tools = self.bench.tools.read();
            let mut all: Vec<String> =
                tools.iter().flatten().map(|tool| format!("{CALL}{}", tool["name"].text())).collect();
            all.extend(METHODS.map(|(method, _)| method.to_owned()));
            if !all.contains(&self.choice.read()) {
                all.push(self.choice.get());
            }
            all
        });
        let option = move |choice: String| {
            let is_chosen = choice == *self.choice.read_untracked();
            view! { <option prop:selected=is_chosen>{choice}</option> }
        };
        let schema =
            Memo::new(move |_| match self.choice.read().strip_prefix(CALL).and_then(|name| self.listed_tool(name)) {
                Some(tool) => tool["inputSchema"].clone(),
                None => schema_of(&self.values.read_untracked()),
            });
        view! {
            <select
                aria-label="Method"
                prop:value=move || self.choice.get()
                on:change=move |event| self.choose(event_target_value(&event))
            >
                {move || choices.get().into_iter().map(option).collect::<Vec<_>>()}
            </select>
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
                let transport = self.bench.pair().map(|pair| pair.transport()).unwrap_or_default();
                if let Some(bytes) = &step.bytes {
                    Outgoing::read_all(bytes, transport)?;
                }
                self.bench.send(vec![step]);
                Ok(())
            });
            self.problem.set(sent.err());
        };
        let mode = Memo::new(move |_| self.mode.get());
        let body = live(move || {
            let label = match mode.get() {
                Mode::Form => return Some(self.form()),
                Mode::Json => "Request as JSON",
                Mode::Raw => "Raw bytes",
            };
            let edit = move |event| self.text.set(event_target_value(&event));
            let text = move || self.text.get();
            let area =
                view! { <textarea aria-label=label spellcheck="false" prop:value=text on:input=edit></textarea> };
            Some(area.into_any())
        });
        let problem = live(move || {
            let problem = self.problem.get()?;
            Some(view! { <p class="problem" role="alert">{problem}</p> }.into_any())
        });
        let tabs = vec![tab("Form", Mode::Form), tab("JSON", Mode::Json), tab("Raw", Mode::Raw)];
        view! {
            <form class="panel request" aria-label="Request" on:submit=submit>
                <header>
                    <h2>"Request"</h2>
                    {group("View", "tabs", tabs)}
                    {tick_box("Progress, logs", self.wants_updates)}
                </header>
                <div class="compose">{body}<button class="primary">"Send"</button></div>
                {problem}
            </form>
        }
        .into_any()
    }
}

fn unless_null(value: Value) -> Option<Value> {
    (!value.is_null()).then_some(value)
}

/// A schema with a field for each key of an example.
fn schema_of(example: &Value) -> Value {
    let properties = example
        .fields()
        .map(|(key, value)| (key.clone(), object([("type", json::type_name(Some(value)).into())])))
        .collect();
    object([("properties", properties), ("required", example.fields().map(|(key, _)| key.as_str()).collect())])
}
