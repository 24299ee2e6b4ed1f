//! What a server sends of its own accord: notifications, log messages and, in the legacy era, requests.

use futures::channel::oneshot;
use serde_json::Value;
use std::rc::Rc;

use super::connection::{Connection, InFlight, Outlet};
use crate::platform;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::{Era, LOG_LEVELS, MODERN_VERSION, RpcError, message, schemas, shape};
use crate::trace::rules;

const TIMEOUT_MS: u64 = 60_000;

pub struct Question {
    pub method: String,
    pub params: Value,
    pub timeout_ms: u64,
    pub wants_progress: bool,
}

/// Carries out an `outbound` event, and answers the learner's code that is waiting for it.
pub fn send(connection: &Rc<Connection>, mut event: Value) {
    let flights = connection.in_flight.borrow().clone();
    let owner = flights.iter().find(|flight| event["call"] == flight.call.get() || event["related"] == flight.id);
    let outlet = owner.map(|flight| flight.delivery.outlet.clone()).or_else(|| connection.unrelated.borrow().clone());
    let (method, params) = (event["method"].text().to_owned(), event["params"].take());
    let (sandbox, question) = (connection.factory.sandbox.clone(), event["question"].take());
    let settle = move |outcome: Result<Value, Value>| {
        let outcome = outcome.map_or_else(|error| ("error", error), |value| ("ok", value));
        sandbox.post("answer", object([("question", question), outcome]));
    };
    let refusal = |message: String| object([("message", message.into())]);
    // A message that belongs to no request is still shown beside the one that is running.
    let witness = owner.or(flights.last()).map(Rc::as_ref);

    match event["kind"].text() {
        "log" => {
            match log_obstacle(connection, owner.map(Rc::as_ref), params["level"].text()) {
                Some(why) => witness.into_iter().for_each(|flight| flight.delivery.trace.skip(rules::NOTIFY, why)),
                None => notify("notifications/message", params, outlet, witness),
            }
            settle(Ok(Value::Null));
        }
        "notify" => settle(match notification_obstacle(connection, &method) {
            Some(message) => Err(refusal(message)),
            None => {
                notify(&method, params, outlet, witness);
                Ok(Value::Null)
            }
        }),
        kind => {
            let is_helper = kind == "helper";
            if let Some(message) = request_obstacle(connection, &method, &params, is_helper) {
                return settle(Err(refusal(message)));
            }
            if let Some(flight) = witness {
                flight.delivery.trace.pass(rules::ASK, format!("Your handler sends `{method}` and waits"))
            }
            let params = if is_helper { with_mode(&method, params) } else { params };
            let timeout_ms = event["timeout"].as_u64().unwrap_or(TIMEOUT_MS);
            let answer = ask(connection, Question { method, params, timeout_ms, wants_progress: false }, outlet);
            platform::spawn(async move { settle(answer.await.map_err(RpcError::into_json)) });
        }
    }
}

fn notify(method: &str, params: Value, outlet: Option<Outlet>, witness: Option<&InFlight>) {
    let is_carried = outlet.is_some_and(|outlet| outlet(message::notification(method, params)));
    match witness.map(|flight| &flight.delivery.trace) {
        Some(trace) if is_carried => trace.pass(rules::NOTIFY, format!("Your code sent `{method}`")),
        Some(trace) => trace.skip(rules::NOTIFY, format!("Your code sent `{method}`, but no open stream carries it")),
        None => {}
    }
}

fn log_obstacle(connection: &Connection, owner: Option<&InFlight>, level: &str) -> Option<&'static str> {
    let threshold = match owner.filter(|_| connection.era == Era::Modern) {
        Some(flight) => flight.log_level.borrow().clone(),
        None => Some(connection.log_level.borrow().clone().unwrap_or_default()),
    };
    let rank = |level: &str| LOG_LEVELS.iter().position(|known| *known == level);
    match threshold {
        _ if !connection.declares("logging") => Some("A log message is dropped: the server does not declare `logging`"),
        None => Some("A log message is dropped: the request named no log level"),
        Some(threshold) => {
            (rank(level) < rank(&threshold)).then_some("A log message is dropped: it is below the level asked for")
        }
    }
}

fn notification_obstacle(connection: &Connection, method: &str) -> Option<String> {
    if connection.generation().knows_modern_era() && connection.era.lacks(method) {
        return Some(not_in_era("Notification", method, connection.era));
    }
    let (capability, ability) = match method {
        "notifications/message" => ("logging", "logging"),
        "notifications/resources/updated" | "notifications/resources/list_changed" => {
            ("resources", "notifying about resources")
        }
        "notifications/tools/list_changed" => ("tools", "notifying of tool list changes"),
        "notifications/prompts/list_changed" => ("prompts", "notifying of prompt list changes"),
        _ => return None,
    };
    (!connection.declares(capability)).then(|| format!("Server does not support {ability} (required for {method})"))
}

fn not_in_era(noun: &str, method: &str, era: Era) -> String {
    format!("{noun} '{method}' is not supported by the negotiated protocol version (wire era {})", era.newest_version())
}

fn request_obstacle(connection: &Connection, method: &str, params: &Value, is_helper: bool) -> Option<String> {
    match (connection.era, is_helper) {
        (Era::Modern, true) => Some(format!(
            "Server-to-client requests are not available on protocol revision {MODERN_VERSION}: '{method}' cannot be sent while serving a request on that revision. Return inputRequired({{ ... }}) from the handler instead — the client fulfils the embedded requests and retries the original request (multi round-trip requests)."
        )),
        (Era::Modern, false) => Era::Modern.lacks(method).then(|| not_in_era("Method", method, Era::Modern)),
        (Era::Legacy, true) => {
            match Need::of(method, params).filter(|need| !need.is_met(&connection.peer.borrow()["capabilities"]))? {
                Need("elicitation", Some(mode)) => Some(format!("Client does not support {mode} elicitation.")),
                Need("sampling", Some(_)) => Some("Client does not support sampling tools capability.".into()),
                _ => None,
            }
        }
        (Era::Legacy, false) => None,
    }
}

/// The SDK's elicitation helpers always name their mode.
pub fn with_mode(method: &str, mut params: Value) -> Value {
    if method == "elicitation/create" && params.is_object() && !params.has("mode") {
        params["mode"] = "form".into();
    }
    params
}

/// Sends a request to the client at once, and waits for its answer.
pub fn ask(
    connection: &Connection,
    question: Question,
    outlet: Option<Outlet>,
) -> impl Future<Output = Result<Value, RpcError>> + use<> {
    let Question { method, mut params, timeout_ms, wants_progress } = question;
    let (sender, answer) = oneshot::channel();
    let (id, generation) = (connection.asked.borrow().len(), connection.generation());
    connection.asked.borrow_mut().push(Some(sender));
    if wants_progress && (params.is_object() || params.is_null()) {
        let own = params["_meta"].as_object().cloned().unwrap_or_default();
        params["_meta"] = own.into();
        params["_meta"]["progressToken"] = id.into();
    }
    let send = move |message| outlet.as_ref().is_some_and(|outlet| outlet(message));
    send(message::request(id.into(), &method, params));
    async move {
        let Some(answer) = platform::within(timeout_ms.try_into().unwrap_or(u32::MAX), answer).await else {
            let error = generation.error(code::SESSION_NOT_FOUND, "Request timed out");
            send(message::notification(
                "notifications/cancelled",
                object([("requestId", id.into()), ("reason", error.message.as_str().into())]),
            ));
            return Err(error);
        };
        let mut answer = answer.map_err(|_| generation.error(code::SERVER, "Connection closed"))?;
        if let Some(error) = answer.get("error").map(RpcError::from_json) {
            return Err(RpcError { data: error.data, ..generation.error(error.code, error.message) });
        }
        let issues = schemas::client_result(&method).map(|shape| shape.issues(&answer["result"])).unwrap_or_default();
        match issues.is_empty() {
            true => Ok(answer["result"].take()),
            false => Err(RpcError::internal(format!("Invalid result for {method}: {}", shape::dump(&issues)))),
        }
    }
}
