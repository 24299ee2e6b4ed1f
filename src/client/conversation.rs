//! What a well-behaved client does around one request: the handshake, retries, answers and cancellation.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use std::rc::Rc;

use super::{Client, Ending, Exchange, Frame, Link, RequestSpec};
use crate::platform;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::meanings::code;
use crate::protocol::{Era, LEGACY_VERSIONS, MODERN_VERSION, RpcError, message, param_headers};

const MAX_ROUNDS: usize = 10;
const MAX_PAGES: usize = 100;
const STREAM_OPENING_MS: u32 = 200;
const STARTING_POLL_MS: u32 = 100;

/// Answers an input request, `{ method, params }`. `None` leaves it unanswered.
#[derive(Clone)]
pub struct Answerer(pub Rc<dyn Fn(Value) -> LocalBoxFuture<'static, Option<Value>>>);

impl Answerer {
    pub fn silent() -> Self {
        Self(Rc::new(|_| async { None }.boxed_local()))
    }
}

/// Fills an accepted form's gaps with the defaults that its schema gives.
pub fn with_defaults(question: &Value, mut answer: Value) -> Value {
    if let Some(content) = answer.get_mut("content").and_then(Value::as_object_mut) {
        for (name, field) in
            question["params"]["requestedSchema"]["properties"].fields().filter(|(_, field)| field.has("default"))
        {
            content.entry(name).or_insert_with(|| field["default"].clone());
        }
    }
    answer
}

impl Client {
    /// Sends a request, after the handshake if one is due, and returns without waiting for the reply.
    pub async fn start(self: &Rc<Self>, spec: &RequestSpec, answerer: Answerer) -> Rc<Exchange> {
        let is_due = spec.era == Era::Legacy && self.session.borrow().is_none();
        if is_due && !spec.skips_handshake && spec.method != "initialize" {
            let handshake = self.send(&spec.for_same_caller("initialize", Value::Null), Answerer::silent());
            self.settle(&handshake, spec.timeout_ms).await;
            if !handshake.reply().has("result") {
                return handshake;
            }
            self.settle(
                &self.send(&spec.for_same_caller("notifications/initialized", Value::Null), Answerer::silent()),
                spec.timeout_ms,
            )
            .await;
            if self.remote.is_real && self.session.borrow().as_ref().is_some_and(|session| session.id.is_some()) {
                let listening = RequestSpec { verb: Some("GET".into()), ..spec.for_same_caller("", Value::Null) };
                platform::within(STREAM_OPENING_MS, self.send(&listening, Answerer::silent()).changed()).await;
            }
        }
        self.send(spec, answerer)
    }

    fn send(self: &Rc<Self>, spec: &RequestSpec, answerer: Answerer) -> Rc<Exchange> {
        self.transmit(self.compose(spec, true), spec, answerer)
    }

    /// Sends a request and retries it with answers for as long as the server asks for input. Returns every round.
    pub async fn request(self: &Rc<Self>, spec: &RequestSpec, answerer: Answerer) -> Vec<Rc<Exchange>> {
        let mut spec = spec.clone();
        let mut rounds = vec![];
        loop {
            let exchange = self.start(&spec, answerer.clone()).await;
            self.settle(&exchange, spec.timeout_ms).await;
            rounds.push(exchange.clone());
            let is_asking = exchange.reply()["result"]["resultType"] == "input_required";
            if !is_asking || rounds.len() >= MAX_ROUNDS || !spec.params.is_object() {
                return rounds;
            }
            let asking = exchange.reply()["result"].clone();
            let mut responses = Value::Null;
            for (key, question) in asking["inputRequests"].fields() {
                let Some(answer) = answerer.0(question.clone()).await else { return rounds };
                responses[key] = answer;
            }
            for (key, value) in [("inputResponses", responses), ("requestState", asking["requestState"].clone())] {
                spec.params.remove(key);
                if !value.is_null() {
                    spec.params[key] = value;
                }
            }
            spec.id = None;
        }
    }

    /// Waits for an exchange to end, and cancels it if the server says nothing for too long.
    pub async fn settle(self: &Rc<Self>, exchange: &Rc<Exchange>, timeout_ms: u32) {
        while exchange.ending().is_none() {
            let is_starting = self.remote.is_starting.get();
            let patience_ms = if is_starting { STARTING_POLL_MS } else { timeout_ms };
            let is_quiet = platform::within(patience_ms, exchange.changed()).await.is_none();
            if is_quiet && !is_starting && !self.is_answering(exchange) {
                self.give_up(exchange, Ending::TimedOut);
            }
        }
    }

    /// Returns the notification that says so, where hanging up is not enough.
    pub fn cancel(self: &Rc<Self>, exchange: &Rc<Exchange>) -> Option<Rc<Exchange>> {
        self.give_up(exchange, Ending::Cancelled)
    }

    fn give_up(self: &Rc<Self>, exchange: &Rc<Exchange>, ending: Ending) -> Option<Rc<Exchange>> {
        let spec = self.pending_request(exchange)?.spec.clone();
        self.end(exchange, ending);
        let is_hanging_up_enough = matches!(self.link, Link::Http(_)) && spec.era == Era::Modern;
        if is_hanging_up_enough {
            return None;
        }
        let params = object([("requestId", exchange.request().get("id")?.clone())]);
        Some(self.send(&spec.for_same_caller("notifications/cancelled", params), Answerer::silent()))
    }

    /// Answers a request that a legacy server sent in the middle of an exchange.
    pub(super) fn answer_request(self: &Rc<Self>, exchange: &Rc<Exchange>, question: Value) {
        let (spec, answerer, pending) = match self.pending_request(exchange) {
            Some(it) => (it.spec.for_same_caller("", Value::Null), it.answerer.clone(), it.pending_answers.clone()),
            None if self.remote.is_real => {
                (RequestSpec::new(Era::Legacy, "", Value::Null), Answerer::silent(), Rc::default())
            }
            None => return,
        };
        let no_roots = (self.remote.is_real && question["method"] == "roots/list").then(|| json!({ "roots": [] }));
        let exchange = exchange.clone();
        let client = Rc::downgrade(self);
        pending.update(|count| count + 1);
        platform::spawn(async move {
            let answer = if question["method"] == "ping" { Some(empty()) } else { answerer.0(question.clone()).await };
            let json = message::reply(
                &question["id"],
                answer.or(no_roots).ok_or_else(|| RpcError::new(code::INTERNAL, "The user gave no answer")),
            );
            let delivery = client.upgrade().map(|client| {
                let sent = super::Outgoing { body: Frame::of(json), ..client.compose(&spec, false) };
                client.transmit(sent, &spec, Answerer::silent())
            });
            if let Some(delivery) = delivery {
                platform::within(spec.timeout_ms, delivery.changed()).await;
            }
            pending.update(|count| count - 1);
            exchange.wake_waiters();
        });
    }

    /// Finds out which era and version a server speaks, and returns a request that says so.
    pub async fn negotiate(self: &Rc<Self>, mut spec: RequestSpec) -> RequestSpec {
        let probe = spec.for_same_caller("server/discover", Value::Null);
        let mut reply = self.reply_to(&probe).await;
        let supported = reply["error"]["data"]["supported"].clone();
        if reply["error"]["code"] == code::UNSUPPORTED_VERSION && supported.items().contains(&MODERN_VERSION.into()) {
            spec.version = None;
            reply = self.reply_to(&spec.for_same_caller("server/discover", Value::Null)).await;
        }
        if !reply["result"]["supportedVersions"].items().contains(&MODERN_VERSION.into()) {
            spec.era = Era::Legacy;
            spec.version = LEGACY_VERSIONS
                .iter()
                .find(|known| supported.items().contains(&(**known).into()))
                .map(|known| known.to_string());
        }
        spec
    }

    /// The last reply to a request, with no input given.
    pub async fn reply_to(self: &Rc<Self>, spec: &RequestSpec) -> Value {
        self.request(spec, Answerer::silent()).await.last().map(|exchange| exchange.reply().clone()).unwrap_or_default()
    }

    /// Every page of `tools/list`. On modern HTTP it leaves out tools whose `x-mcp-header` is invalid.
    pub async fn list_tools(self: &Rc<Self>, caller: &RequestSpec) -> Vec<Value> {
        let mut tools = vec![];
        let mut params = Value::Null;
        for _ in 0..MAX_PAGES {
            let result = self.reply_to(&caller.for_same_caller("tools/list", params)).await["result"].take();
            tools.extend_from_slice(result["tools"].items());
            let Some(cursor) = result.get("nextCursor") else { break };
            params = object([("cursor", cursor.clone())]);
        }
        let uses_headers = caller.era == Era::Modern && matches!(self.link, Link::Http(_));
        tools.retain(|tool| !uses_headers || param_headers::check_declarations(&tool["inputSchema"]).is_ok());
        tools
    }
}
