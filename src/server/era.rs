//! The era layer: does the request describe itself, or rely on a handshake?

use serde_json::Value;

use crate::protocol::envelope::{self, PROTOCOL_VERSION};
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Era, MODERN_VERSION, Message, RpcError};
use crate::trace::{Trace, rules};

/// Judges by the body alone.
pub fn of(message: &Message) -> Era {
    let claims =
        envelope::claim(message.params()).is_some() && !envelope::is_handshake(message.method(), message.params());
    if claims { Era::Modern } else { Era::Legacy }
}

pub fn note(era: Era, message: &Message, trace: &Trace) {
    let text = match (era, message.method()) {
        (Era::Modern, _) => "Modern: the message names its own protocol version",
        (Era::Legacy, "initialize") => "Legacy: `initialize` is the old handshake",
        (Era::Legacy, _) => "Legacy: `_meta` names no protocol version",
    };
    trace.pass(rules::ERA, text);
}

pub fn check_envelope(params: &Value, trace: &Trace) -> Result<(), RpcError> {
    if let Some(issue) = envelope::issues(params).first() {
        trace.refuse(rules::ENVELOPE, &issue.pointer, format!("`{}` in `_meta`: {}", issue.key, issue.problem));
        return Err(issue.to_error());
    }
    trace.pass(rules::ENVELOPE, "`_meta` gives the version and the client's capabilities");
    Ok(())
}

pub fn check_version(version: &str, trace: &Trace) -> Result<(), RpcError> {
    if version != MODERN_VERSION {
        let text =
            format!("`{version}` is not a modern version that this server speaks. The error lists those that it does");
        trace.refuse(rules::VERSION, &envelope::version_pointer(), text);
        return Err(RpcError::unsupported_version(Some(version)));
    }
    trace.pass(rules::VERSION, "This server speaks `2026-07-28`");
    Ok(())
}

/// Refuses a request whose version header is modern while its body is not.
pub fn missing_envelope(header: &str, params: &Value, trace: &Trace) -> RpcError {
    let meta = &params["_meta"];
    let absent = envelope::REQUIRED.into_iter().filter(|key| !meta.has(key));
    let missing: Vec<&str> = if meta.is_object() { absent.collect() } else { vec!["_meta"] };
    trace.refuse(
        rules::ENVELOPE,
        "/params",
        format!("The header says `{header}`, but the body lacks `{PROTOCOL_VERSION}`"),
    );
    let text = format!(
        "Invalid params: the MCP-Protocol-Version header names protocol revision {header}, but the request is missing the required per-request envelope key(s): {}",
        missing.join(", ")
    );
    RpcError::invalid_params(text).with(object([("envelope", object([("missing", missing.into())]))]))
}

/// Refuses a legacy request where only the modern era is served.
pub fn refuse_legacy(message: &Message, header: Option<&str>, why: &'static str, trace: &Trace) -> RpcError {
    trace.refuse(rules::ERA, "", why);
    let is_handshake = message.method() == "initialize";
    RpcError::unsupported_version(if is_handshake { message.params()["protocolVersion"].as_str() } else { header })
}

/// A modern stdio process has stopped judging versions, but each request must still bring an envelope.
pub fn require_envelope(lifted: Option<&Value>, trace: &Trace) -> Result<(), RpcError> {
    let Some(lifted) = lifted else {
        trace.refuse(
            rules::ENVELOPE,
            "/params",
            "This process serves the modern era, where every request needs `_meta`",
        );
        let keys = envelope::REQUIRED.join(", ");
        let text =
            format!("Request is missing the required _meta envelope for protocol revision {MODERN_VERSION} ({keys})");
        return Err(RpcError::invalid_params(text));
    };
    let issues = crate::protocol::schemas::ENVELOPE.issues(lifted);
    let Some(first) = issues.first() else { return Ok(()) };
    trace.refuse(rules::ENVELOPE, "/params/_meta", format!("`{}` in `_meta`: {}", first.dotted_path(), first.message));
    let messages: Vec<&str> = issues.iter().map(|issue| issue.message.as_str()).collect();
    Err(RpcError::invalid_params(format!(
        "Invalid _meta envelope for protocol revision {MODERN_VERSION}: {}",
        messages.join("; ")
    )))
}
