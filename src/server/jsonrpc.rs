//! The JSON-RPC layer: is it JSON, is it a message, and does anything answer its method?

use serde_json::Value;

use super::instance::{Instance, Route};
use super::sdk_wording::{self as sdk, BatchFault};
use super::transport::{Incoming, Refusal};
use crate::protocol::{Kind, Message, RpcError, envelope, json};
use crate::sandbox::protocol::DeliverNotification;
use crate::trace::{Rule, Trace};

/// The body of a POST.
pub enum Body {
    One(Message),
    /// Only the legacy era has batches.
    Batch(Vec<Message>),
    /// The SDK leaves it to the legacy transport to say so, which checks `Accept` first.
    NotJson,
}

impl Body {
    pub fn only_message(&self) -> Option<&Message> {
        match self {
            Self::One(message) => Some(message),
            Self::Batch(messages) if messages.len() == 1 => messages.first(),
            Self::Batch(_) | Self::NotJson => None,
        }
    }

    pub fn into_messages(self) -> Vec<Message> {
        match self {
            Self::One(message) => vec![message],
            Self::Batch(messages) => messages,
            Self::NotJson => vec![],
        }
    }
}

fn parse(text: &str, trace: &Trace) -> Option<Value> {
    let parsed = json::parse(text);
    match &parsed {
        Ok(_) => trace.pass(Rule::Json, "The bytes are JSON"),
        Err(reason) => trace.refuse(Rule::Json, format!("The bytes are not JSON: {reason}")),
    }
    parsed.ok()
}

fn check_shape(json: Value, trace: &Trace) -> Option<Message> {
    let message = match Message::read(json) {
        Ok(message) => message,
        Err(flaw) => {
            trace.refuse_field(Rule::Shape, &flaw.pointer, flaw.reason);
            return None;
        }
    };
    let text = match message.kind {
        Kind::Request => format!("It is a request, so it is owed one reply with id `{}`", message.id()),
        Kind::Notification => "It has no id, so it is a notification and gets no reply".into(),
        Kind::Result | Kind::Error => format!("It answers the server's own request `{}`", message.id()),
    };
    trace.pass(Rule::Shape, text);
    Some(message)
}

pub fn read_line(text: &str, trace: &Trace) -> Option<Message> {
    check_shape(parse(text, trace)?, trace)
}

pub fn read_for_either_era(incoming: &Incoming, rejects_legacy: bool) -> Result<Body, Refusal> {
    match parse(incoming.body(), &incoming.trace) {
        None if rejects_legacy => Err(Refusal::new(400, sdk::body_is_not_json())),
        None => Ok(Body::NotJson),
        Some(Value::Array(batch)) => check_batch(batch, rejects_legacy, &incoming.trace).map(Body::Batch),
        Some(json) => {
            let id = id_to_echo(&json);
            let message = check_shape(json, &incoming.trace);
            message.map(Body::One).ok_or_else(|| Refusal::with_id(&id, 400, sdk::body_is_not_a_message()))
        }
    }
}

pub fn check_was_json(body: &Body) -> Result<(), Refusal> {
    match body {
        Body::NotJson => Err(Refusal::new(400, sdk::invalid_json())),
        Body::One(_) | Body::Batch(_) => Ok(()),
    }
}

/// A refusal echoes the id even of a request that is not valid.
fn id_to_echo(body: &Value) -> Value {
    let id = &body["id"];
    if body["method"].is_string() && (id.is_string() || id.is_number()) { id.clone() } else { Value::Null }
}

fn check_batch(batch: Vec<Value>, rejects_legacy: bool, trace: &Trace) -> Result<Vec<Message>, Refusal> {
    if let Some(fault) = batch_fault(&batch, rejects_legacy) {
        let why = match fault {
            BatchFault::Modern => "the modern era has none",
            BatchFault::InvalidMessage => "one of its items is not a message",
            BatchFault::Empty => "it is empty",
            BatchFault::LegacyRejected => "this endpoint serves the modern era only",
        };
        trace.refuse(Rule::Shape, format!("An array is a batch, and this one is refused: {why}"));
        return Err(Refusal::new(400, sdk::bad_batch(fault)));
    }
    trace.pass(Rule::Shape, format!("It is a batch of {} messages", batch.len()));
    trace.pass(Rule::Era, "Legacy: the modern era has no batches");
    Ok(batch.into_iter().flat_map(Message::read).collect())
}

fn batch_fault(batch: &[Value], rejects_legacy: bool) -> Option<BatchFault> {
    for item in batch {
        if envelope::claim(&item["params"]).is_some() {
            return Some(BatchFault::Modern);
        }
        if Kind::of(item).is_err() {
            return Some(BatchFault::InvalidMessage);
        }
    }
    if batch.is_empty() {
        return Some(BatchFault::Empty);
    }
    rejects_legacy.then_some(BatchFault::LegacyRejected)
}

pub fn read_for_legacy_era(incoming: &Incoming) -> Result<Vec<Message>, Refusal> {
    let items = match parse(incoming.body(), &incoming.trace) {
        None => return Err(Refusal::new(400, sdk::invalid_json())),
        Some(Value::Array(batch)) => batch,
        Some(json) => vec![json],
    };
    check_batch_size(incoming, items.len())?;
    let messages: Option<Vec<Message>> = items.into_iter().map(|json| check_shape(json, &incoming.trace)).collect();
    messages.ok_or_else(|| Refusal::new(400, sdk::invalid_message()))
}

pub fn check_batch_size(incoming: &Incoming, size: usize) -> Result<(), Refusal> {
    const MAX_BATCH: usize = 100;
    if size > MAX_BATCH {
        incoming.trace.refuse(Rule::Shape, format!("A batch may hold {MAX_BATCH} messages"));
        return Err(Refusal::new(400, sdk::batch_too_large(MAX_BATCH)));
    }
    Ok(())
}

pub fn check_method(instance: &Instance, method: &str, trace: &Trace) -> Result<Route, RpcError> {
    let Some(route) = instance.route(method) else {
        trace.refuse_field(Rule::Method, "/method", format!("Nothing on this server answers `{method}`"));
        return Err(sdk::method_not_found());
    };
    trace.pass(Rule::Method, format!("This server answers `{method}`"));
    Ok(route)
}

/// Takes a message that gets no reply: a notification, or an answer to one of the server's own requests.
pub fn take_notification_or_answer(instance: &Instance, message: Message, trace: &Trace) {
    if message.kind.is_reply() {
        if instance.deliver_answer(message.json) {
            trace.pass(Rule::Method, "The request that was waiting for this answer carries on");
        } else {
            trace.skip(Rule::Method, "Nothing is waiting for an answer with this id, so it is dropped");
        }
    } else if message.method() == "notifications/cancelled" {
        cancel(instance, &message.params()["requestId"], trace);
    } else if instance.rules_out(message.method()) {
        trace.skip(Rule::EraMethod, "This era has no such notification, so it is dropped");
    } else {
        trace.pass(Rule::Method, "The notification is passed on, if anything listens for it");
        let client = instance.session.borrow().client.clone();
        instance.sandbox().post(&DeliverNotification {
            instance: instance.handle.id,
            client,
            notification: message.json,
        });
    }
}

fn cancel(instance: &Instance, id: &Value, trace: &Trace) {
    let running = instance.active_requests().into_iter().rfind(|request| request.id == *id);
    match running {
        Some(request) if instance.generation.can_cancel(id) => {
            request.cancel();
            trace.pass(Rule::Cancel, format!("Request `{id}` is cancelled: its abort signal fires"));
        }
        _ => trace.skip(Rule::Cancel, format!("No request with id `{id}` is running here, so nothing happens")),
    }
}
