//! The era layer: does the request describe itself, or rely on a handshake? And does this server speak its version?

pub mod input;

use serde_json::Value;

use super::instance::Instance;
use super::sdk_wording as sdk;
use super::transport::{Incoming, Refusal};
use crate::protocol::envelope::{self, PROTOCOL_VERSION};
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Kind, LEGACY_VERSIONS, MODERN_VERSION, Message, RpcError, headers, schemas};
use crate::sandbox::protocol::ServingPlan;
use crate::trace::{Rule, Trace};

fn era_of(message: &Message) -> Era {
    envelope::era_of(message.method(), message.params())
}

/// Empty if the message names no version, or something that is not a string.
pub fn claimed_version(message: &Message) -> &str {
    message.params()["_meta"][PROTOCOL_VERSION].text()
}

pub fn note(era: Era, message: &Message, trace: &Trace) {
    let text = match (era, message.method()) {
        (Era::Modern, _) => "Modern: the message names its own protocol version",
        (Era::Legacy, "initialize") => "Legacy: `initialize` is the old handshake",
        (Era::Legacy, _) => "Legacy: `_meta` names no protocol version",
    };
    trace.pass(Rule::Era, text);
}

pub fn note_legacy_transport(trace: &Trace) {
    trace.pass(Rule::Era, "Legacy: this transport knows no other era");
}

pub fn check_handshake_is_legacy(incoming: &Incoming, message: &Message) -> Result<(), Refusal> {
    if message.is_request()
        && envelope::is_handshake(message.method(), message.params())
        && let Some(version) = incoming.modern_version_header()
    {
        let text = format!("`initialize` is the legacy handshake, but `{}` says `{version}`", headers::VERSION);
        incoming.trace.refuse_field(Rule::Handshake, headers::VERSION, text);
        return Err(Refusal::of(message, 400, sdk::handshake_with_modern_header(&version)));
    }
    Ok(())
}

/// The version of a modern message, or `None` for a legacy one.
pub fn modern_version_over_http(incoming: &Incoming, message: &Message) -> Result<Option<String>, Refusal> {
    if message.kind.is_reply() {
        return Ok(None);
    }
    let has_modern_body = match message.kind {
        Kind::Request => era_of(message) == Era::Modern,
        _ => envelope::claim(message.params()).is_some(),
    };
    let version = if has_modern_body {
        claimed_version(message).to_owned()
    } else {
        let Some(header) = incoming.modern_version_header() else { return Ok(None) };
        if message.is_request() {
            let text = format!("The header says `{header}`, but the body lacks `{PROTOCOL_VERSION}`");
            incoming.trace.refuse_field(Rule::Envelope, "/params", text);
            return Err(Refusal::of(message, 400, sdk::header_without_envelope(&header, message.params())));
        }
        header
    };
    note(Era::Modern, message, &incoming.trace);
    Ok(Some(version))
}

/// A stdio process keeps the era of its first request. `None` means that the message is dropped.
pub fn choose_on_stdio(
    pinned: Option<Era>,
    plan: &ServingPlan,
    message: &Message,
    trace: &Trace,
) -> Result<Option<Era>, RpcError> {
    if let Some(era) = pinned {
        let is_handshake = message.is_request() && envelope::is_handshake(message.method(), message.params());
        if era == Era::Modern && is_handshake {
            trace.refuse(Rule::Era, "This process is already modern, and keeps its era");
            return Err(legacy_is_unsupported(message, None));
        }
        trace.pass(Rule::Era, format!("This process is {}, and keeps the era of its first request", era.name()));
        return Ok(Some(era));
    }
    if plan.is_legacy_only() {
        trace.pass(Rule::Era, "Legacy: a server that is connected to its transport directly knows no other era");
        return Ok(Some(Era::Legacy));
    }
    if message.kind.is_reply() {
        return Ok(None);
    }
    let era = era_of(message);
    if era == Era::Legacy && plan.rejects_legacy {
        trace.refuse(Rule::Era, "This process serves the modern era only");
        return Err(legacy_is_unsupported(message, None));
    }
    note(era, message, trace);
    Ok(Some(era))
}

pub fn refuse_legacy_over_http(incoming: &Incoming, message: &Message) -> Refusal {
    incoming.trace.refuse(Rule::Era, "This endpoint is set to reject the legacy era");
    let header = incoming.header(headers::VERSION);
    match message.kind {
        Kind::Request => Refusal::of(message, 400, legacy_is_unsupported(message, header.as_deref())),
        // A notification gets no reply, not even when it is turned away.
        Kind::Notification => Refusal::without_body(202),
        Kind::Result | Kind::Error => Refusal::new(400, sdk::responses_cannot_be_posted()),
    }
}

fn legacy_is_unsupported(message: &Message, header: Option<&str>) -> RpcError {
    let is_handshake = message.method() == "initialize";
    sdk::unsupported_version(if is_handshake { message.params()["protocolVersion"].as_str() } else { header })
}

pub fn check_envelope(message: &Message, trace: &Trace) -> Result<(), RpcError> {
    if let Some(issue) = envelope::issues(message.params()).first() {
        trace.refuse_field(Rule::Envelope, &issue.pointer, format!("`{}` in `_meta`: {}", issue.key, issue.problem));
        return Err(sdk::invalid_envelope(issue));
    }
    trace.pass(Rule::Envelope, "`_meta` gives the version and the client's capabilities");
    Ok(())
}

/// A request needs the whole envelope. Of a notification, only the version is read.
pub fn check_envelope_over_http(incoming: &Incoming, message: &Message) -> Result<(), Refusal> {
    if message.is_request() {
        return check_envelope(message, &incoming.trace).map_err(|error| Refusal::of(message, 400, error));
    }
    let issues = envelope::issues(message.params());
    if envelope::claim(message.params()).is_some()
        && let Some(issue) = issues.iter().find(|issue| issue.key == PROTOCOL_VERSION)
    {
        incoming.trace.refuse_field(Rule::Envelope, &issue.pointer, "The protocol version must be a string");
        return Err(Refusal::of(message, 400, sdk::invalid_envelope(issue)));
    }
    Ok(())
}

/// On stdio, `subscriptions/listen` never reaches an instance, so it has an envelope check of its own.
pub fn check_envelope_of_later_listen(message: &Message, trace: &Trace) -> Result<(), RpcError> {
    if envelope::claim(message.params()).is_none() {
        note_missing_envelope(trace);
        return Err(sdk::listen_without_envelope());
    }
    if let Some(issue) = envelope::issues(message.params()).first() {
        trace.refuse_field(Rule::Envelope, &issue.pointer, format!("`{}` in `_meta`: {}", issue.key, issue.problem));
        return Err(sdk::listen_with_invalid_envelope(issue));
    }
    Ok(())
}

/// A modern stdio process has stopped judging versions, but each request must still bring an envelope.
pub fn check_lifted_envelope(lifted: &Value, trace: &Trace) -> Result<(), RpcError> {
    if lifted.is_null() {
        note_missing_envelope(trace);
        return Err(sdk::envelope_is_required());
    }
    let issues = schemas::ENVELOPE.issues(lifted);
    if let Some(first) = issues.first() {
        let text = format!("`{}` in `_meta`: {}", first.dotted_path(), first.message);
        trace.refuse_field(Rule::Envelope, "/params/_meta", text);
        return Err(sdk::invalid_lifted_envelope(&issues));
    }
    Ok(())
}

fn note_missing_envelope(trace: &Trace) {
    let text = "This process serves the modern era, where every request needs `_meta`";
    trace.refuse_field(Rule::Envelope, "/params", text);
}

pub fn check_version(version: &str, trace: &Trace) -> Result<(), RpcError> {
    if version != MODERN_VERSION {
        let text =
            format!("`{version}` is not a modern version that this server speaks. The error lists those that it does");
        trace.refuse_field(Rule::Version, &envelope::version_pointer(), text);
        return Err(sdk::unsupported_version(Some(version)));
    }
    trace.pass(Rule::Version, format!("This server speaks `{MODERN_VERSION}`"));
    Ok(())
}

pub fn check_legacy_version_header(incoming: &Incoming) -> Result<(), Refusal> {
    if let Some(version) = incoming.header(headers::VERSION)
        && !LEGACY_VERSIONS.contains(&version.as_str())
    {
        let text = format!("The legacy transport does not speak `{version}`");
        incoming.trace.refuse_field(Rule::Version, headers::VERSION, text);
        return Err(Refusal::new(400, sdk::unsupported_legacy_version(&version)));
    }
    Ok(())
}

pub fn is_valid_initialize(message: &Message) -> bool {
    message.method() == "initialize"
        && schemas::request("initialize", Era::Legacy).is_some_and(|shape| shape.issues(&message.json).is_empty())
}

/// `batch_size` is the number of messages that came with the `initialize`, itself included.
pub fn check_is_first_handshake(incoming: &Incoming, instance: &Instance, batch_size: usize) -> Result<(), Refusal> {
    if instance.session.borrow().id.is_some() {
        incoming.trace.refuse_field(Rule::Handshake, "/method", "This session has had its `initialize` already");
        return Err(Refusal::new(400, sdk::already_initialized()));
    }
    if batch_size > 1 {
        incoming.trace.refuse_field(Rule::Handshake, "/method", "`initialize` must come alone, and not in a batch");
        return Err(Refusal::new(400, sdk::initialize_in_a_batch()));
    }
    Ok(())
}

/// Refuses a method that only the other era has.
pub fn check_method(instance: &Instance, method: &str, trace: &Trace) -> Result<(), RpcError> {
    if instance.era.lacks(method) && instance.route(method).is_none() {
        trace.refuse_field(Rule::EraMethod, "/method", format!("The {} era has no `{method}`", instance.era.name()));
        return Err(sdk::method_not_found());
    }
    Ok(())
}
