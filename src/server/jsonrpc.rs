//! The JSON-RPC layer: is it JSON, and is it a message?

use serde_json::Value;

use crate::protocol::{Kind, Message, json};
use crate::trace::{Trace, rules};

pub fn parse(text: &str, trace: &Trace) -> Option<Value> {
    let parsed = json::parse(text);
    match &parsed {
        Ok(_) => trace.pass(rules::JSON, "The bytes are JSON"),
        Err(reason) => trace.refuse(rules::JSON, "", format!("The bytes are not JSON: {reason}")),
    }
    parsed.ok()
}

pub fn read(json: Value, trace: &Trace) -> Option<Message> {
    let message = Message::read(json).map_err(|flaw| trace.refuse(rules::SHAPE, &flaw.pointer, flaw.reason)).ok()?;
    let text = match message.kind {
        Kind::Request => format!("It is a request, so it is owed one reply with id `{}`", message.id()),
        Kind::Notification => "It has no id, so it is a notification and gets no reply".into(),
        Kind::Result | Kind::Error => format!("It answers the server's own request `{}`", message.id()),
    };
    trace.pass(rules::SHAPE, text);
    Some(message)
}

/// The id that an HTTP refusal echoes, even from a message that is not valid.
pub fn echoable_id(body: &Value) -> Value {
    let id = &body["id"];
    if body["method"].is_string() && (id.is_string() || id.is_number()) { id.clone() } else { Value::Null }
}
