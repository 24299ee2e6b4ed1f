//! The protocol for server instances on the engine: running the factory, and running a handler.
//!
//! A `Value` here is a part of an MCP message.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{AuthInfo, Failure};
use crate::protocol::Era;
use crate::protocol::shape::Issue;
use crate::transport::http::Request;

/// Calls the learner's factory. [`InstanceEvent`]s then go to the instance's handle.
#[derive(Serialize, TS)]
pub struct RunFactory {
    /// The handle that the new instance gets.
    pub instance: u32,
    pub program: u32,
    pub factory: u32,
    pub era: Era,
    pub http: Option<HttpContext>,
    /// The tool that is about to be called, whose mirrored headers must be checked first.
    pub tool: Option<String>,
}

/// The HTTP request behind a call, as a factory or a handler sees it.
#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HttpContext {
    /// The workbook received it. The request has no body.
    Direct { request: Request, auth: Option<Box<AuthInfo>> },
    /// It came through the file's own mounting, which still has the objects of the fetch with this number.
    Mounted(u32),
}

/// What a factory made.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct InstanceDescription {
    #[serde(default)]
    #[ts(type = "unknown")]
    pub info: Value,
    #[ts(type = "unknown")]
    pub capabilities: Value,
    pub instructions: Option<String>,
    /// The `ttlMs` and `cacheScope` for each method's results.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub cache_hints: Value,
    pub shim: ShimOptions,
    pub methods: Methods,
    /// The input schema of the tool in [`RunFactory`], if it marks an argument with `x-mcp-header`.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub mirroring_schema: Value,
    /// Some tool, prompt or resource has a `scopeChallenge`.
    pub challenges_scopes: bool,
    /// The factory has returned this same object for a modern request.
    pub has_served_modern_era: bool,
}

/// The server's `inputRequired` option.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ShimOptions {
    pub is_on: bool,
    pub max_rounds: Option<u32>,
    pub round_timeout_ms: Option<u32>,
}

/// The methods that an instance answers with the learner's code.
#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Methods {
    /// Those that `McpServer` answers from what was registered.
    pub registered: Vec<String>,
    /// Those given to `setRequestHandler`.
    pub low_level: Vec<String>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum InstanceEvent {
    MethodsChanged(Methods),
    Outbound(Box<Outbound>),
}

/// The learner's code sends something to the client, and waits for a [`SettleOutbound`].
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Outbound {
    pub number: u32,
    pub kind: OutboundKind,
    pub method: String,
    #[serde(default)]
    #[ts(type = "unknown")]
    pub params: Value,
    /// The [`RunHandler`] whose context sent it.
    pub handler: Option<u32>,
    /// The id of the request that it belongs to, where the code named one.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub related_request: Value,
    pub timeout_ms: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OutboundKind {
    Log,
    Notification,
    Request,
    /// A request from `elicitInput`, `createMessage` or the like, which check the client's capabilities first.
    HelperRequest,
}

#[derive(Serialize, TS)]
pub struct SettleOutbound {
    pub number: u32,
    pub outcome: OutboundOutcome,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum OutboundOutcome {
    /// The client's result, or null for a notification.
    Result(#[ts(type = "unknown")] Value),
    /// A JSON-RPC error.
    Error(#[ts(type = "{ code: number; message: string; data?: unknown }")] Value),
    /// The SDK would not send it, and throws a plain `Error` with this message.
    NotSent(String),
}

/// Asks the tool, prompt or resource that a request names whether this caller needs further scopes.
#[derive(Serialize, TS)]
pub struct ChallengeScopes {
    pub instance: u32,
    #[ts(type = "{ method: string; params?: Record<string, unknown> }")]
    pub request: Value,
    pub http: HttpContext,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ScopeChallenge {
    pub scopes: Vec<String>,
    pub description: Option<String>,
}

/// What the client has said of itself: in the handshake, or in this request's `_meta`.
#[derive(Clone, Default, Serialize, TS)]
pub struct ClientDescription {
    #[ts(type = "object | null")]
    pub capabilities: Value,
    #[ts(type = "object | null")]
    pub info: Value,
    pub version: Option<&'static str>,
}

/// Verifies the state, looks up what the request names, applies its schema, calls it, and checks its output.
/// [`HandlerEvent`]s say how far it has got.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunHandler {
    pub instance: u32,
    #[ts(type = "string | number")]
    pub request_id: Value,
    pub method: String,
    #[ts(type = "Record<string, unknown> | null")]
    pub params: Value,
    #[ts(type = "object | null")]
    pub envelope: Value,
    #[ts(type = "object | null")]
    pub input_responses: Value,
    pub request_state: Option<String>,
    pub client: ClientDescription,
    pub session_id: Option<String>,
    pub http: Option<HttpContext>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HandlerEvent {
    StateVerified,
    /// There is a `requestState`, and the server has no `verify`.
    StateUnverified,
    /// The learner's handler starts, with arguments that have passed a schema.
    StartedValidated,
    /// It starts, and has no schema.
    StartedUnvalidated,
}

/// How far a request got. The variants are in the order in which they can come about.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum HandlerEnding {
    /// The learner's `verify` threw this message.
    BadState(String),
    NotFound(NotFound),
    /// The arguments hold more elements than this.
    TooManyElements(u32),
    BadArguments(Vec<Issue>),
    Threw(Thrown),
    /// The tool has an `outputSchema`, and the result has no `structuredContent`.
    NoOutput,
    BadOutput(Vec<Issue>),
    Returned(Returned),
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum NotFound {
    /// Nothing has the name.
    Name,
    /// What has the name is disabled.
    DisabledName,
    InvalidUri,
    /// Nothing matches this URI, which is the request's in its normal form.
    Uri(String),
    DisabledUri(String),
    DisabledTemplate(String),
}

#[derive(Deserialize, TS)]
pub struct Thrown {
    /// The `code`, `message` and `data` of what was thrown.
    #[ts(type = "unknown")]
    pub error: Value,
    /// The same, for the author.
    pub failure: Failure,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Returned {
    #[serde(default)]
    #[ts(type = "unknown")]
    pub result: Value,
    /// The learner's code made it, and not the SDK from what was registered.
    pub is_from_handler: bool,
    /// Present when the result has passed an `outputSchema`.
    pub output_schema: Option<SchemaKind>,
    /// A resource's own `ttlMs` and `cacheScope`.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub cache_hint: Value,
    /// A tool's result with marks for what JSON would disguise, such as a `Date`. Null if it has nothing like that.
    #[serde(default)]
    #[ts(type = "unknown")]
    pub before_json: Value,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SchemaKind {
    Object,
    Other,
}

/// Passes a client's notification to whatever the learner set up to hear it.
#[derive(Serialize, TS)]
pub struct DeliverNotification {
    pub instance: u32,
    pub client: ClientDescription,
    #[ts(type = "{ method: string; params?: Record<string, unknown> }")]
    pub notification: Value,
}
