//! Performs one step: a table such as `{ call = "greet", args = { name = "Ada" } }`.

use futures::FutureExt;
use serde_json::Value;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::{Role, Scope, Stage, observation, script};
use crate::client::{Answerer, Exchange, Order, Outgoing};
use crate::platform;
use crate::protocol::Era;
use crate::protocol::json::{Loosely, empty, object};
use crate::sandbox::{Failure, Notice, Source};

/// A step has at least one of these.
pub const ACTIONS: [&str; 12] =
    ["call", "method", "notify", "raw", "verb", "bytes", "yours", "cancel", "announce", "advance", "wait", "restart"];
pub const MODIFIERS: [&str; 23] = [
    "args",
    "params",
    "era",
    "version",
    "capabilities",
    "progress",
    "log",
    "token",
    "replica",
    "timeout",
    "id",
    "handshake",
    "patch",
    "remove",
    "path",
    "headers",
    "answers",
    "open",
    "input",
    "server",
    "setup",
    "name",
    "expect",
];
const MAX_CONSOLE_BYTES: usize = 100_000;
const MAX_WAIT_MS: u64 = 5000;
/// How long an `open` step waits for a first sign of life, and how long other steps let their effects arrive.
const SETTLE_MS: u32 = 40;

/// What the learner wrote, where that is not the server.
pub type Attempt<'a> = Option<(Role, &'a Source)>;

/// Whether a step asks for a new server and client.
pub fn restarts(step: &Value) -> bool {
    ["server", "setup", "restart"].iter().any(|key| step.has(key))
}

/// Whether a step puts something on the wire.
pub fn sends(step: &Value) -> bool {
    ["call", "method", "notify", "raw", "verb", "bytes", "yours"].iter().any(|key| step.has(key))
}

/// Everything that one step caused.
#[derive(Default)]
pub struct Performance {
    pub rounds: RefCell<Vec<Rc<Exchange>>>,
    pub unasked: RefCell<Vec<Rc<Exchange>>>,
    pub crash: RefCell<Option<Failure>>,
    /// What a learner's client or test threw.
    pub thrown: RefCell<Option<Failure>>,
    /// How it ended.
    pub(super) outcome: RefCell<Value>,
    console: RefCell<String>,
}

impl Performance {
    pub fn observe(&self) -> Value {
        let mut seen = observation::of(&self.rounds.borrow(), &self.unasked.borrow());
        seen["console"] = self.console.borrow().as_str().into();
        seen["crashed"] = self.crash.borrow().is_some().into();
        self.outcome.borrow().fields().for_each(|(key, value)| seen[key] = value.clone());
        seen
    }

    pub fn last(&self) -> Option<Rc<Exchange>> {
        self.rounds.borrow().last().cloned()
    }

    pub(super) fn print(&self, text: &str) {
        if self.console.borrow().len() < MAX_CONSOLE_BYTES {
            self.console.borrow_mut().push_str(text);
        }
    }
}

impl Stage {
    /// An error means that the step could not be sent at all.
    pub async fn perform(
        &self,
        template: &Value,
        scope: &mut Scope,
        attempt: Attempt<'_>,
    ) -> Result<Rc<Performance>, Failure> {
        let (sandbox, performance) = (&self.deployment.sandbox, Rc::<Performance>::default());
        scope.now_ms = sandbox.now();
        let mut step = template.clone();
        step.remove("expect");
        // What a person typed into the bench is sent as it stands.
        let step = if step["literal"] == true { step } else { scope.expand(&step)? };
        self.recorder.begin(&performance);
        if let Some(seconds) = step["advance"].as_f64() {
            sandbox.set_clock_offset_ms(sandbox.clock_offset_ms() + seconds * 1000.0);
            scope.now_ms = sandbox.now();
        }
        if let Some(name) = step["cancel"].as_str() {
            let open = scope
                .named
                .get(name)
                .and_then(|named| named.last())
                .ok_or_else(|| format!("no step is named `{name}`"))?;
            performance.rounds.borrow_mut().extend(self.client.cancel(&open));
            sandbox.settle(SETTLE_MS).await;
        }
        if let Some(topic) = step["announce"].as_str() {
            let replica = step["replica"].as_u64().unwrap_or(1) as usize;
            (self.recorder.audience.on_notice)(&Notice::Stderr(format!(
                "(replica {replica} announces a change to {topic})"
            )));
            self.deployment.announce(&change_of(topic), replica);
            sandbox.settle(SETTLE_MS).await;
        }
        if let Some(ms) = step["wait"].as_u64() {
            sandbox.settle(ms.min(MAX_WAIT_MS) as u32).await;
        }
        let order = self.order_for(&step, scope)?;
        match attempt.filter(|_| step.has("yours")) {
            Some((Role::Request, source)) => {
                self.send_bytes(&scope.expand_text(&source.text)?, &step, &order, &performance).await?
            }
            Some((role, source)) => script::run(self, role, source, &step, &performance).await?,
            None if step.has("bytes") => self.send_bytes(step["bytes"].text(), &step, &order, &performance).await?,
            None if sends(&step) && !step.has("yours") => self.send(&step, &order, &performance).await,
            None => {}
        }
        if let Some(name) = step["name"].as_str() {
            scope.named.insert(name.into(), performance.clone());
        }
        Ok(performance)
    }

    pub fn order_for(&self, step: &Value, scope: &Scope) -> Result<Order, String> {
        let text = |key: &str| step[key].as_str().map(str::to_owned);
        let mut params = step["params"].clone();
        let method = match text("call") {
            Some(name) => {
                params = super::Scenario::overlay(
                    &object([("name", name.into()), ("arguments", step.get("args").cloned().unwrap_or_else(empty))]),
                    &params,
                );
                "tools/call".into()
            }
            None => text("method").or(text("notify")).unwrap_or_default(),
        };
        let era = step["era"].as_str().map_or(self.era, |era| if era == "legacy" { Era::Legacy } else { Era::Modern });
        let usual = Order::new(era, &method, params);
        let token =
            Some(step.get("token").unwrap_or(&self.token)).filter(|token| token.is_string() || token.is_object());
        let changes = step["patch"].fields().map(|(pointer, value)| (pointer.clone(), Some(value.clone())));
        Ok(Order {
            is_notification: step.has("notify") || (usual.is_notification && !step.has("id")),
            version: text("version"),
            capabilities: step.get("capabilities").cloned().unwrap_or(usual.capabilities.clone()),
            wants_progress: step["progress"] == true,
            log_level: text("log"),
            token: token.map(|token| scope.token(token)).transpose()?,
            replica: step["replica"].as_u64().map(|number| number as usize),
            timeout_ms: step["timeout"].as_u64().map_or(usual.timeout_ms, |ms| ms as u32),
            id: step.get("id").cloned(),
            skips_handshake: step["handshake"] == false,
            patches: changes.chain(step["remove"].items().iter().map(|pointer| (pointer.plain(), None))).collect(),
            raw: text("raw"),
            verb: text("verb"),
            path: text("path"),
            headers: step["headers"]
                .fields()
                .map(|(name, value)| (name.clone(), (*value != false).then(|| value.plain())))
                .collect(),
            ..usual
        })
    }

    fn answerer_for(&self, step: &Value) -> Answerer {
        let Some(answers) = step["answers"].as_array() else { return (self.recorder.audience.new_answerer)() };
        let answers = RefCell::new(VecDeque::from(answers.clone()));
        Answerer(Rc::new(move |_| std::future::ready(answers.borrow_mut().pop_front()).boxed_local()))
    }

    async fn send(&self, step: &Value, order: &Order, performance: &Performance) {
        let rounds = if step["open"] == true {
            let exchange = self.client.start(order, self.answerer_for(step)).await;
            self.await_first_sign(&exchange, order).await;
            vec![exchange]
        } else {
            self.client.request(order, self.answerer_for(step)).await
        };
        performance.rounds.borrow_mut().extend(rounds);
    }

    async fn send_bytes(
        &self,
        text: &str,
        step: &Value,
        order: &Order,
        performance: &Performance,
    ) -> Result<(), String> {
        for sent in Outgoing::read_all(text, self.transport())? {
            let exchange = self.client.transmit(sent, order, self.answerer_for(step));
            performance.rounds.borrow_mut().push(exchange.clone());
            if step["open"] == true || is_lasting(&exchange) {
                self.await_first_sign(&exchange, order).await;
            } else {
                self.client.settle(&exchange, order.timeout_ms).await;
            }
        }
        Ok(())
    }

    /// A stream shows that it is open. A call may show nothing, so it gets a moment to reach its handler.
    async fn await_first_sign(&self, exchange: &Exchange, order: &Order) {
        let is_due = is_lasting(exchange) || order.wants_progress;
        let has_begun = || {
            exchange.ending().is_some()
                || !exchange.received().is_empty()
                || (exchange.method().is_empty() && exchange.head().is_some())
        };
        let beginning = async {
            while !has_begun() {
                exchange.changed().await;
            }
        };
        platform::within(if is_due { order.timeout_ms.min(1500) } else { 3 * SETTLE_MS }, beginning).await;
    }
}

fn is_lasting(exchange: &Exchange) -> bool {
    exchange.method() == "subscriptions/listen"
        || exchange.sent.as_ref().and_then(|sent| sent.http.as_ref()).is_some_and(|http| http.method == "GET")
}

fn change_of(topic: &str) -> Value {
    match topic {
        "tools" | "prompts" | "resources" => object([("kind", format!("{topic}_list_changed").into())]),
        uri => object([("kind", "resource_updated".into()), ("uri", uri.into())]),
    }
}
