//! The specification's requirements that show on the wire, with the fix and the lesson for each.
//!
//! Each names a row of `trace/rules.rs`, which gives its layer.

use crate::trace::Rule;

#[derive(Clone, Copy)]
pub struct Requirement {
    pub rule: Rule,
    /// What the specification asks.
    pub statement: &'static str,
    pub fix: &'static str,
    pub spec: &'static str,
    pub lesson: &'static str,
    pub is_guess: bool,
}

macro_rules! requirements {
    ($($name:ident: $rule:ident, $lesson:literal, $spec:expr, $statement:literal, $fix:literal;)*) => {
        $(pub const $name: Requirement = Requirement {
            rule: Rule::$rule,
            statement: $statement,
            fix: $fix,
            spec: $spec,
            lesson: $lesson,
            is_guess: false,
        };)*

        pub const ALL: &[Requirement] = &[$($name),*];
    };
}

const STDIO: &str = "2026-07-28/basic/transports/stdio";
const HTTP: &str = "2026-07-28/basic/transports/streamable-http";
const BASE: &str = "2026-07-28/basic";
const TOOLS: &str = "2026-07-28/server/tools";
const MRTR: &str = "2026-07-28/basic/patterns/mrtr";
const LIFECYCLE: &str = "2025-11-25/basic/lifecycle";
const OLD_HTTP: &str = "2025-11-25/basic/transports";

requirements! {
    STDOUT: Framing, "transports", STDIO,
        "A server must write nothing but MCP messages to stdout.",
        "Send logs and banners to stderr: `console.error`, or `print(…, file=sys.stderr)`.";
    ACCEPT: Accept, "transports", HTTP,
        "A client must accept both JSON and an event stream.",
        "Send `Accept: application/json, text/event-stream`.";
    CONTENT_TYPE: ContentType, "transports", HTTP,
        "The body of a POST is one JSON-RPC message, in JSON.",
        "Send `Content-Type: application/json`.";
    MIRRORED: Headers, "transports", HTTP,
        "A modern request mirrors its version, method, name and marked arguments in headers, which must agree with the body.",
        "Build the headers from the body that you send, and check that no proxy drops or rewrites them.";
    VERSION_HEADER: Version, "two-eras", OLD_HTTP,
        "After the handshake, each request must name the agreed version in `MCP-Protocol-Version`.",
        "Send the `protocolVersion` of the `initialize` result in that header.";
    SESSION: Session, "many-replicas", OLD_HTTP,
        "A client must send the session id that it was given, and start a new session after a 404.",
        "Copy `Mcp-Session-Id` from the `initialize` response to each later request. After a 404, send `initialize` again.";
    RESPONSE_TYPE: Framing, "transports", HTTP,
        "A request is answered with `application/json` or `text/event-stream`.",
        "Check that the URL is the MCP endpoint, that no proxy or login page answers for it, and that the type fits the body.";
    ACCEPTED: Framing, "transports", HTTP,
        "A notification that is accepted gets 202 and no body. A request gets its reply.",
        "Answer 202 exactly when the message has no id, or is itself a reply.";
    CORS: Cors, "transports", HTTP,
        "A page can use an endpoint on another origin only if CORS lets MCP's headers through.",
        "Answer OPTIONS with 2xx, allow the origin and each requested header and method, and expose `Mcp-Session-Id`.";
    TOKEN: Bearer, "auth-and-trust", "2026-07-28/basic/authorization",
        "A token goes in the `Authorization` header, never in the URL, and must be valid for this server and scope.",
        "Read `WWW-Authenticate`, get a token for this resource with the scope that it names, and send it as `Bearer`.";
    REFUSED: Path, "transports", HTTP,
        "A server has one endpoint that takes POST, and may refuse a foreign origin or an oversized body.",
        "Check the URL's path, the Origin and Host, the size of the body, and any proxy in between.";
    JSON: Json, "json-rpc", BASE,
        "Each message is one JSON value in UTF-8.",
        "Build messages with a JSON library, and check the shell's quoting.";
    SHAPE: Shape, "json-rpc", BASE,
        "Messages follow JSON-RPC 2.0. A request has a string or integer id, and a notification has none.",
        "Give each message `\"jsonrpc\": \"2.0\"` and only the members of its kind.";
    BATCH: Shape, "json-rpc", BASE,
        "Only revision 2025-03-26 has batches.",
        "Send each message by itself.";
    UNIQUE_ID: UniqueId, "json-rpc", BASE,
        "A request's id must differ from that of any request still open, and in the legacy era from any earlier one.",
        "Take ids from one counter.";
    REPLY_ID: Reply, "json-rpc", BASE,
        "A request gets exactly one reply, with the same id in the same type.",
        "Copy the request's id as it is, and reply once.";
    NO_REPLY: Reply, "json-rpc", BASE,
        "A notification must never get a reply, not even an error.",
        "Return early when a message has no id.";
    ENVELOPE: Envelope, "two-eras", BASE,
        "Each modern request gives its version and the client's capabilities in `_meta`.",
        "Add `io.modelcontextprotocol/protocolVersion` and `io.modelcontextprotocol/clientCapabilities` to `params._meta`.";
    VERSION: Version, "two-eras", "2026-07-28/basic/versioning",
        "Client and server must share a protocol version.",
        "Retry with a version that the server lists, or upgrade the side that speaks only one era.";
    ERA_METHOD: EraMethod, "two-eras", "2026-07-28/changelog",
        "Each era has its own methods. A modern server sends no requests, and a legacy result is never `input_required`.",
        "Keep to the era of the request that is being served.";
    HANDSHAKE: Handshake, "two-eras", LIFECYCLE,
        "A legacy connection opens with `initialize`, its result, and `notifications/initialized`, once.",
        "Finish those three steps before any other request.";
    RESULT_FIELDS: ResultFields, "raw-server", BASE,
        "A modern result has `resultType`. Lists, reads and `server/discover` also have `ttlMs` and `cacheScope`.",
        "Add `resultType: \"complete\"`, and where they are due `ttlMs: 0` and `cacheScope: \"private\"`.";
    CAPABILITY: Capability, "two-eras", LIFECYCLE,
        "A side may use only the capabilities that the other has declared.",
        "Declare the capability, or check for it before relying on it.";
    PARAMS: Params, "json-rpc", "2026-07-28/schema",
        "Each method's `params` has a fixed shape.",
        "Mend the field named above.";
    ARGUMENTS: Arguments, "tool-contracts", TOOLS,
        "A call names a listed tool, with arguments that fit its `inputSchema`.",
        "List the tools again, and send what the schema describes.";
    LISTING: Result, "tool-contracts", TOOLS,
        "Each tool has a name of its own and an `inputSchema` of type object that describes its arguments.",
        "Register the schema so that it reaches `tools/list`. A refined zod 3 object, for one, is listed as empty.";
    RESULT: Result, "raw-server", "2026-07-28/schema",
        "Each method's result has required fields.",
        "Mend the field named above.";
    OUTPUT: Output, "tool-contracts", TOOLS,
        "A tool with an `outputSchema` must return `structuredContent` that fits it.",
        "Return the object as `structuredContent`. JSON in a text block does not count.";
    HONEST_ERROR: Outcome, "tool-contracts", TOOLS,
        "A tool reports a failure with `isError: true`, in words that are fit for a model to read.",
        "Set `isError: true` on failures, and keep stack traces in your own log.";
    PROGRESS: Notify, "long-work", "2026-07-28/basic/patterns/progress",
        "Progress uses the token of a request that is still open, and rises with each notification.",
        "Send progress only when `_meta.progressToken` was given, count upwards, and stop at the reply.";
    UNASKED: Notify, "long-work", "2026-07-28/basic/patterns/subscriptions",
        "A modern server sends changes only on a subscription that asked for them, and logs only for a request that set a level.",
        "Acknowledge `subscriptions/listen` first, keep to its filter, and stamp each notification with its id.";
    INPUT_REQUEST: Result, "asking-the-user", MRTR,
        "Only a call, a prompt or a read may need input. It names an elicitation, sampling or roots request, or has state.",
        "Build the result with `inputRequired`, and return it only from those three.";
    INPUT_CAPABILITY: Capability, "asking-the-user", MRTR,
        "A server asks only for input that the request declared.",
        "Check the client's capabilities first, and do without the input if it is not there.";
    FORM: Ask, "asking-the-user", MRTR,
        "A form is flat, and never asks for secrets.",
        "Keep form fields primitive, and use URL mode for secrets.";
    RETRY: State, "asking-the-user", MRTR,
        "A retry has a new id, answers under the keys that were asked, and echoes `requestState` exactly.",
        "Treat `requestState` as opaque, and copy it into the retry unchanged.";
}

pub const STDOUT_GUESS: Requirement = Requirement { is_guess: true, ..STDOUT };
pub const LISTING_GUESS: Requirement = Requirement { is_guess: true, ..LISTING };
pub const HONEST_ERROR_GUESS: Requirement = Requirement { is_guess: true, ..HONEST_ERROR };
pub const FORM_GUESS: Requirement = Requirement { is_guess: true, ..FORM };
