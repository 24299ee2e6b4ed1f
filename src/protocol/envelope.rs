//! The `_meta` envelope, in which a modern request says what a handshake used to.

use serde_json::Value;

use super::json::{Loosely, pointer_step};
use super::{Era, schemas};

pub const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

pub const REQUIRED: [&str; 2] = [PROTOCOL_VERSION, CLIENT_CAPABILITIES];

pub struct EnvelopeIssue {
    pub key: String,
    pub problem: String,
    pub pointer: String,
}

/// The version that `params` names, whatever its type.
pub fn claim(params: &Value) -> Option<&Value> {
    params["_meta"].get(PROTOCOL_VERSION)
}

pub fn version_pointer() -> String {
    format!("/params/_meta{}", pointer_step(PROTOCOL_VERSION))
}

pub fn issues(params: &Value) -> Vec<EnvelopeIssue> {
    let meta = &params["_meta"];
    let missing = REQUIRED.iter().filter(|key| !meta.has(key)).map(|key| EnvelopeIssue {
        key: key.to_string(),
        problem: "missing".into(),
        pointer: "/params/_meta".into(),
    });
    let malformed = schemas::ENVELOPE.issues(meta).into_iter().map(|issue| EnvelopeIssue {
        key: issue.dotted_path(),
        pointer: format!("/params/_meta{}", issue.pointer()),
        problem: issue.message,
    });
    missing.chain(malformed).collect()
}

/// An `initialize` is the legacy handshake unless it carries a whole modern envelope.
pub fn is_handshake(method: &str, params: &Value) -> bool {
    let modern =
        || claim(params).is_some_and(|version| Era::of(version.text()) == Era::Modern) && issues(params).is_empty();
    method == "initialize" && !modern()
}

/// The era that a message speaks, judged by its body alone.
pub fn era_of(method: &str, params: &Value) -> Era {
    if claim(params).is_some() && !is_handshake(method, params) { Era::Modern } else { Era::Legacy }
}

/// Takes the envelope's keys out of `_meta`, which keeps the rest.
pub fn lift(params: &mut Value) -> Option<Value> {
    let meta = params.get_mut("_meta")?;
    let keys = [PROTOCOL_VERSION, CLIENT_INFO, CLIENT_CAPABILITIES, LOG_LEVEL];
    let lifted: serde_json::Map<_, _> =
        keys.iter().filter_map(|key| Some((key.to_string(), meta.remove(key)?))).collect();
    if lifted.is_empty() {
        return None;
    }
    if meta.fields().next().is_none() {
        params.remove("_meta");
    }
    Some(lifted.into())
}
