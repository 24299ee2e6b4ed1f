//! The official SDKs' exact codes and words, by layer. No rule is decided here. `tests/wire` holds them to recordings.

use serde_json::Value;

use super::request::{Subject, SubjectKind};
use crate::protocol::capabilities::Need;
use crate::protocol::envelope::{self, EnvelopeIssue};
use crate::protocol::headers::{self, Mismatch};
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::shape::{self, Issue};
use crate::protocol::{Era, LEGACY_VERSIONS, MODERN_VERSION, RpcError};
use crate::sandbox::Generation::{self, V1, V2};
use crate::sandbox::protocol::NotFound;
use crate::trace::Rule;

// Where several rules share a code, a message's opening words tell them apart.
const NOT_INITIALIZED: &str = "Bad Request: Server not initialized";
const SESSION_ID_REQUIRED: &str = "Bad Request: Mcp-Session-Id header is required";
const UNSUPPORTED_LEGACY_VERSION: &str = "Bad Request: Unsupported protocol version";
const ENVELOPE_REQUIRED: &str = "Request is missing the required _meta envelope";
const LISTEN_ENVELOPE: &str = "Invalid _meta envelope: ";
const CANNOT_REQUEST_INPUT: &str = "Cannot request input";
const OUT_OF_ROUNDS: &str = "Multi-round-trip request";
const SHIM_FAILED: &str = "Fulfilling input required by";
const INVALID_INPUT: &str = "Input validation error";
const TOO_MANY_ELEMENTS: &str = "Invalid arguments for tool";
const INVALID_OUTPUT: &str = "Output validation error";
const INVALID_TOOL_RESULT: &str = "Invalid tools/call result";
const INVALID_INPUT_REQUIRED: &str = "Handler for ";

/// The rule whose refusal an SDK words in this way, for a server that leaves no trace.
pub fn rule_behind(message: &str) -> Option<Rule> {
    const OPENINGS: [(&str, Rule); 13] = [
        (NOT_INITIALIZED, Rule::Session),
        (SESSION_ID_REQUIRED, Rule::Session),
        (UNSUPPORTED_LEGACY_VERSION, Rule::Version),
        (ENVELOPE_REQUIRED, Rule::Envelope),
        (LISTEN_ENVELOPE, Rule::Envelope),
        (CANNOT_REQUEST_INPUT, Rule::Capability),
        (OUT_OF_ROUNDS, Rule::Shim),
        (SHIM_FAILED, Rule::Shim),
        (INVALID_INPUT, Rule::Arguments),
        (TOO_MANY_ELEMENTS, Rule::Arguments),
        (INVALID_OUTPUT, Rule::Output),
        (INVALID_TOOL_RESULT, Rule::Result),
        (INVALID_INPUT_REQUIRED, Rule::Result),
    ];
    if let Some(rule) = rule_behind_python(message) {
        return Some(rule);
    }
    let after_v1_code = message.strip_prefix(&invalid_params(V1, String::new()).message);
    let words = after_v1_code.unwrap_or(message);
    if after_v1_code.is_some() && words.starts_with("Tool ") {
        return Some(Rule::Lookup);
    }
    OPENINGS.iter().find(|(opening, _)| words.starts_with(opening)).map(|(_, rule)| *rule)
}

fn rule_behind_python(message: &str) -> Option<Rule> {
    let Some(about_tool) = message.strip_prefix("Error executing tool ") else {
        return message.starts_with("Unknown tool: ").then_some(Rule::Lookup);
    };
    let first_line = about_tool.lines().next().unwrap_or_default();
    let is_from_pydantic = first_line.contains(" validation error") && first_line.ends_with("Arguments");
    Some(if is_from_pydantic { Rule::Arguments } else { Rule::Outcome })
}

/// v1 writes the code into the message.
fn error(generation: Generation, code: i64, message: String) -> RpcError {
    match generation {
        V1 => RpcError::new(code, format!("MCP error {code}: {message}")),
        V2 => RpcError::new(code, message),
    }
}

fn invalid_params(generation: Generation, message: String) -> RpcError {
    error(generation, code::INVALID_PARAMS, message)
}

pub fn internal_error() -> RpcError {
    RpcError::internal("Internal error")
}

pub fn internal_server_error() -> RpcError {
    RpcError::internal("Internal server error")
}

// Transport

/// The SDKs' catch-all for an HTTP refusal.
fn http_error(message: impl Into<String>) -> RpcError {
    RpcError::new(code::SERVER, message)
}

/// The `error_description`s of `requireBearerAuth`.
pub mod token {
    pub const MISSING: &str = "Missing Authorization header";
    pub const MALFORMED: &str = "Invalid Authorization header format, expected 'Bearer TOKEN'";
    pub const WRONG_AUDIENCE: &str = "Token was not issued for this resource";
    pub const INSUFFICIENT_SCOPE: &str = "Insufficient scope";
    pub const EXPIRED: &str = "Token has expired";
}

pub fn missing_host() -> RpcError {
    http_error("Missing Host header")
}

pub fn foreign_hostname(header: &str, name: &str) -> RpcError {
    http_error(format!("Invalid {header}: {name}"))
}

pub fn invalid_header(header: &str, value: &str) -> RpcError {
    http_error(format!("Invalid {header} header: {value}"))
}

pub fn method_not_allowed() -> RpcError {
    http_error("Method not allowed.")
}

pub fn payload_too_large(limit: usize) -> RpcError {
    http_error(format!("Payload Too Large: Request body must not exceed {limit} bytes"))
}

pub fn unsupported_media_type() -> RpcError {
    http_error("Unsupported Media Type: Content-Type must be application/json")
}

pub fn must_accept_json_and_events() -> RpcError {
    http_error("Not Acceptable: Client must accept both application/json and text/event-stream")
}

pub fn must_accept_events() -> RpcError {
    http_error("Not Acceptable: Client must accept text/event-stream")
}

pub fn not_initialized() -> RpcError {
    http_error(NOT_INITIALIZED)
}

pub fn session_id_is_required() -> RpcError {
    http_error(SESSION_ID_REQUIRED)
}

pub fn session_not_found() -> RpcError {
    RpcError::new(code::SESSION_NOT_FOUND, "Session not found")
}

pub fn only_one_stream() -> RpcError {
    http_error("Conflict: Only one SSE stream is allowed per session")
}

pub fn header_mismatch(Mismatch { reported, detail, .. }: &Mismatch) -> RpcError {
    let mismatch = object([("header", reported.as_str().into()), ("body", detail.as_str().into())]);
    RpcError::new(code::HEADER_MISMATCH, format!("Bad Request: the request headers and body disagree: {detail}"))
        .with(object([("mismatch", mismatch)]))
}

// JSON-RPC

#[derive(Clone, Copy)]
pub enum BatchFault {
    Modern,
    InvalidMessage,
    Empty,
    LegacyRejected,
}

pub fn body_is_not_json() -> RpcError {
    RpcError::new(code::PARSE, "Parse error: the request body is not valid JSON")
}

pub fn invalid_json() -> RpcError {
    RpcError::new(code::PARSE, "Parse error: Invalid JSON")
}

pub fn body_is_not_a_message() -> RpcError {
    RpcError::new(code::INVALID_REQUEST, "Bad Request: the request body is not a valid JSON-RPC message")
}

pub fn invalid_message() -> RpcError {
    RpcError::new(code::PARSE, "Parse error: Invalid JSON-RPC message")
}

pub fn bad_batch(fault: BatchFault) -> RpcError {
    let reason = match fault {
        BatchFault::Modern => "JSON-RPC batches may not contain requests for protocol revision 2026-07-28 or later",
        BatchFault::InvalidMessage => "JSON-RPC batch contains an invalid message",
        BatchFault::Empty => "empty JSON-RPC batch",
        BatchFault::LegacyRejected => "JSON-RPC batches are not supported by this endpoint",
    };
    RpcError::new(code::INVALID_REQUEST, format!("Bad Request: {reason}"))
}

pub fn batch_too_large(limit: usize) -> RpcError {
    RpcError::new(code::INVALID_REQUEST, format!("Invalid Request: Batch must not exceed {limit} messages"))
}

pub fn method_not_found() -> RpcError {
    RpcError::new(code::METHOD_NOT_FOUND, "Method not found")
}

// Era

/// What can be wrong with an `input_required` result.
pub enum InputFault {
    WrongMethod,
    ShimIsOff { version: &'static str },
    Empty,
    NoMethod { key: String },
    UnknownMethod { key: String, method: String },
}

pub fn unsupported_version(requested: Option<&str>) -> RpcError {
    let named = requested.unwrap_or("the request did not name a protocol version");
    RpcError::new(code::UNSUPPORTED_VERSION, format!("Unsupported protocol version: {named}"))
        .with(object([("supported", vec![MODERN_VERSION].into()), ("requested", requested.into())]))
}

pub fn unsupported_legacy_version(version: &str) -> RpcError {
    http_error(format!("{UNSUPPORTED_LEGACY_VERSION}: {version} (supported versions: {})", LEGACY_VERSIONS.join(", ")))
}

pub fn handshake_with_modern_header(version: &str) -> RpcError {
    let detail = "an initialize request (legacy handshake) was sent with a modern MCP-Protocol-Version header";
    header_mismatch(&Mismatch::new(headers::VERSION, Some(version), detail.into()))
}

pub fn responses_cannot_be_posted() -> RpcError {
    RpcError::new(code::INVALID_REQUEST, "Bad Request: JSON-RPC responses cannot be posted to this endpoint")
}

pub fn header_without_envelope(version: &str, params: &Value) -> RpcError {
    let meta = &params["_meta"];
    let missing: Vec<&str> = if meta.is_object() {
        envelope::REQUIRED.into_iter().filter(|key| !meta.has(key)).collect()
    } else {
        vec!["_meta"]
    };
    let message = format!(
        "Invalid params: the MCP-Protocol-Version header names protocol revision {version}, \
         but the request is missing the required per-request envelope key(s): {}",
        missing.join(", ")
    );
    RpcError::invalid_params(message).with(object([("envelope", object([("missing", missing.into())]))]))
}

pub fn invalid_envelope(EnvelopeIssue { key, problem, .. }: &EnvelopeIssue) -> RpcError {
    let details = object([("key", key.as_str().into()), ("problem", problem.as_str().into())]);
    RpcError::invalid_params(format!("Invalid _meta envelope for protocol revision {MODERN_VERSION}: {key}: {problem}"))
        .with(object([("envelope", details)]))
}

pub fn envelope_is_required() -> RpcError {
    let keys = envelope::REQUIRED.join(", ");
    RpcError::invalid_params(format!("{ENVELOPE_REQUIRED} for protocol revision {MODERN_VERSION} ({keys})"))
}

pub fn invalid_lifted_envelope(issues: &[Issue]) -> RpcError {
    let problems = issues.iter().map(|issue| issue.message.as_str()).collect::<Vec<_>>().join("; ");
    RpcError::invalid_params(format!("Invalid _meta envelope for protocol revision {MODERN_VERSION}: {problems}"))
}

pub fn listen_without_envelope() -> RpcError {
    let problem = format!("the per-request envelope is required on protocol revision {MODERN_VERSION}");
    RpcError::invalid_params(format!("{LISTEN_ENVELOPE}_meta: {problem}"))
}

pub fn listen_with_invalid_envelope(EnvelopeIssue { key, problem, .. }: &EnvelopeIssue) -> RpcError {
    RpcError::invalid_params(format!("{LISTEN_ENVELOPE}{key}: {problem}"))
}

pub fn already_initialized() -> RpcError {
    RpcError::new(code::INVALID_REQUEST, "Invalid Request: Server already initialized")
}

pub fn initialize_in_a_batch() -> RpcError {
    RpcError::new(code::INVALID_REQUEST, "Invalid Request: Only one initialization request is allowed")
}

pub fn invalid_input_required(method: &str, fault: &InputFault) -> RpcError {
    let returned = match fault {
        InputFault::WrongMethod => format!(
            "an input-required result, but only tools/call, prompts/get and resources/read support input_required \
             (protocol revision {MODERN_VERSION})"
        ),
        InputFault::ShimIsOff { version } => format!(
            "an input-required result, but this request is served on protocol revision {version}, \
             which has no input_required vocabulary"
        ),
        InputFault::Empty => "an input-required result with neither inputRequests nor requestState \
             (every InputRequiredResult must include at least one of the two)"
            .into(),
        InputFault::NoMethod { key } => format!(
            "an invalid input request '{key}': each inputRequests entry must be an embedded elicitation/create, \
             sampling/createMessage, or roots/list request"
        ),
        InputFault::UnknownMethod { key, method } => format!(
            "an input request '{key}' of kind '{method}', \
             which is not an embedded request the {MODERN_VERSION} revision defines"
        ),
    };
    RpcError::internal(format!("{INVALID_INPUT_REQUIRED}{method} returned {returned}"))
}

pub fn missing_capability(key: &str, method: &str, need: Need) -> RpcError {
    let message = format!(
        "{CANNOT_REQUEST_INPUT} '{key}' ({method}): \
         the request's client capabilities do not declare the required capability"
    );
    RpcError::new(code::MISSING_CAPABILITY, message).with(object([("requiredCapabilities", need.to_json())]))
}

pub fn shim_lacks_capability(key: &str, method: &str, had_no_handshake: bool) -> RpcError {
    let mut message = format!(
        "{CANNOT_REQUEST_INPUT} '{key}' ({method}): \
         the client on this 2025-era connection did not declare the required capability"
    );
    if had_no_handshake {
        message += " (no client capabilities are available on this connection — \
            per-request legacy serving cannot receive server-to-client requests)";
    }
    RpcError::internal(message)
}

pub fn shim_ran_out_of_rounds(method: &str, rounds: u32) -> RpcError {
    RpcError::internal(format!(
        "{OUT_OF_ROUNDS} '{method}' still required input after {rounds} rounds (inputRequired.maxRounds)"
    ))
}

pub fn shim_failed(method: &str, cause: &RpcError) -> RpcError {
    RpcError::internal(format!("{SHIM_FAILED} '{method}' failed: {}", cause.message))
}

// Validation

pub fn tasks_are_unsupported() -> RpcError {
    RpcError::internal("Server does not support task creation (required for tools/call)")
}

pub fn malformed_params(generation: Generation, method: &str, issues: &[Issue]) -> RpcError {
    let dumped = dump(generation, issues);
    match (generation, method) {
        (V2, "tools/call") => RpcError::invalid_params(format!("Invalid tools/call request: {dumped}")),
        (V2, _) => RpcError::invalid_params(format!("Invalid params for {method}: {dumped}")),
        (V1, _) => RpcError::internal(dumped),
    }
}

/// v2 cuts a long list of issues short.
fn dump(generation: Generation, issues: &[Issue]) -> String {
    const MAX_CHARACTERS: usize = 8192;
    let whole = shape::dump(issues);
    match whole.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) if generation == V2 => format!("{}... (truncated)", &whole[..end]),
        _ => whole,
    }
}

pub fn invalid_state() -> RpcError {
    RpcError::invalid_params("Invalid or expired requestState")
        .with(object([("reason", "invalid_request_state".into())]))
}

pub fn not_found(generation: Generation, Subject { kind, name, .. }: &Subject, why: &NotFound) -> RpcError {
    let noun = match kind {
        SubjectKind::Tool => "Tool",
        SubjectKind::Prompt => "Prompt",
        SubjectKind::Resource => "Resource",
        SubjectKind::ResourceTemplate => "Resource template",
    };
    let uri = || ("uri", name.as_str().into());
    match (why, generation) {
        (NotFound::Name, _) => invalid_params(generation, format!("{noun} {name} not found")),
        (NotFound::DisabledName, _) => invalid_params(generation, format!("{noun} {name} disabled")),
        (NotFound::InvalidUri, V1) => RpcError::internal("Invalid URL"),
        (NotFound::InvalidUri, V2) => RpcError::invalid_params(format!("Resource URI {name} is invalid"))
            .with(object([uri(), ("reason", "invalid_uri".into())])),
        (NotFound::Uri(normal), V1) => invalid_params(V1, format!("Resource {normal} not found")),
        (NotFound::Uri(_), V2) => RpcError::invalid_params(format!("Resource not found: {name}")).with(object([uri()])),
        (NotFound::DisabledUri(normal), _) => invalid_params(generation, format!("Resource {normal} disabled")),
        (NotFound::DisabledTemplate(template), _) => {
            invalid_params(generation, format!("Resource template {template} disabled"))
        }
    }
}

pub fn too_many_elements(generation: Generation, tool: &str, limit: u32) -> RpcError {
    let problem = format!("arguments contain more than the maximum of {limit} elements");
    invalid_params(generation, format!("{TOO_MANY_ELEMENTS} {tool}: {problem}"))
}

pub fn invalid_tool_arguments(generation: Generation, tool: &str, issues: &[Issue]) -> RpcError {
    let problems = describe(generation, issues);
    invalid_params(generation, format!("{INVALID_INPUT}: Invalid arguments for tool {tool}: {problems}"))
}

pub fn invalid_prompt_arguments(generation: Generation, prompt: &str, issues: &[Issue]) -> RpcError {
    invalid_params(generation, format!("Invalid arguments for prompt {prompt}: {}", describe(generation, issues)))
}

pub fn invalid_custom_params(generation: Generation, method: &str, issues: &[Issue]) -> RpcError {
    invalid_params(generation, format!("Invalid params for {method}: {}", describe(generation, issues)))
}

pub fn missing_output(generation: Generation, tool: &str) -> RpcError {
    let problem = format!("Tool {tool} has an output schema but no structured content was provided");
    invalid_params(generation, format!("{INVALID_OUTPUT}: {problem}"))
}

pub fn invalid_output(generation: Generation, tool: &str, issues: &[Issue]) -> RpcError {
    let problems = describe(generation, issues);
    invalid_params(generation, format!("{INVALID_OUTPUT}: Invalid structured content for tool {tool}: {problems}"))
}

pub fn invalid_tool_result(generation: Generation, issues: &[Issue]) -> RpcError {
    invalid_params(generation, format!("{INVALID_TOOL_RESULT}: {}", dump(generation, issues)))
}

pub fn subscription_limit_reached() -> RpcError {
    RpcError::internal("Subscription limit reached")
}

pub fn invalid_subscription_filter() -> RpcError {
    RpcError::invalid_params("Invalid params: 'notifications' is required and must be a valid SubscriptionFilter")
}

fn describe(generation: Generation, issues: &[Issue]) -> String {
    let describe_one = |issue: &Issue| {
        if issue.path.is_empty() {
            return issue.message.clone();
        }
        match generation {
            V1 => format!("{} at {}", issue.message, bracketed_path(issue)),
            V2 => format!("{}: {}", issue.dotted_path(), issue.message),
        }
    };
    let separator = if generation == V1 { "\n" } else { ", " };
    issues.iter().map(describe_one).collect::<Vec<_>>().join(separator)
}

/// `items[0].name`
fn bracketed_path(issue: &Issue) -> String {
    let mut path = issue.path.first().map(Loosely::plain).unwrap_or_default();
    for step in issue.path.iter().skip(1) {
        path += &if step.is_number() { format!("[{step}]") } else { format!(".{}", step.text()) };
    }
    path
}

// Handler. A `String` is the message of a plain `Error` that is thrown into the learner's code.

pub fn url_elicitation_cannot_be_thrown() -> RpcError {
    RpcError::internal(format!(
        "URL elicitation cannot be signalled by throwing UrlElicitationRequiredError on protocol revision \
         {MODERN_VERSION}: return inputRequired({{ inputRequests: {{ …: inputRequired.elicitUrl(...) }} }}) from the \
         handler instead. The urlElicitationRequired error (-32042) of earlier revisions is not available on this \
         revision."
    ))
}

pub fn modern_server_cannot_ask(method: &str) -> String {
    format!(
        "Server-to-client requests are not available on protocol revision {MODERN_VERSION}: '{method}' cannot be sent \
         while serving a request on that revision. Return inputRequired({{ ... }}) from the handler instead — the \
         client fulfils the embedded requests and retries the original request (multi round-trip requests)."
    )
}

pub fn notification_is_of_another_era(method: &str, era: Era) -> String {
    format!("Notification {}", of_another_era(method, era))
}

pub fn method_is_of_another_era(method: &str, era: Era) -> String {
    format!("Method {}", of_another_era(method, era))
}

fn of_another_era(method: &str, era: Era) -> String {
    format!("'{method}' is not supported by the negotiated protocol version (wire era {})", era.newest_version())
}

pub fn server_lacks_capability(capability: &str, method: &str) -> String {
    let ability = match capability {
        "resources" => "notifying about resources",
        "tools" => "notifying of tool list changes",
        "prompts" => "notifying of prompt list changes",
        other => other,
    };
    format!("Server does not support {ability} (required for {method})")
}

pub fn client_lacks_capability(capability: &str, member: &str) -> String {
    match capability {
        "elicitation" => format!("Client does not support {member} elicitation."),
        _ => format!("Client does not support {capability} {member} capability."),
    }
}

pub fn request_timed_out(generation: Generation) -> RpcError {
    error(generation, code::SESSION_NOT_FOUND, "Request timed out".into())
}

pub fn connection_closed(generation: Generation) -> RpcError {
    error(generation, code::SERVER, "Connection closed".into())
}

pub fn error_from_client(generation: Generation, sent: RpcError) -> RpcError {
    RpcError { data: sent.data, ..error(generation, sent.code, sent.message) }
}

pub fn invalid_client_result(method: &str, issues: &[Issue]) -> RpcError {
    RpcError::internal(format!("Invalid result for {method}: {}", dump(V2, issues)))
}
