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
    /// A page of the specification, or the whole address of another source.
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
const SUBSCRIPTIONS: &str = "2026-07-28/basic/patterns/subscriptions";
const CACHING: &str = "2026-07-28/server/utilities/caching";
const ELICITATION: &str = "2026-07-28/client/elicitation";
const ERROR_CODES: &str = "2026-07-28/basic#error-codes";
const VERSIONING: &str = "2026-07-28/basic/versioning";
const LIFECYCLE: &str = "2025-11-25/basic/lifecycle";
const OLD_HTTP: &str = "2025-11-25/basic/transports";
pub const CLAUDE_TOOLS: &str = "https://platform.claude.com/docs/agents-and-tools/tool-use/define-tools";

requirements! {
    STDOUT: Framing, "transports", STDIO,
        "A server must write nothing but MCP messages to stdout.",
        "Send logs and banners to stderr: `console.error`, or `print(…, file=sys.stderr)`.";
    NEWLINE: Framing, "raw-server", STDIO,
        "On stdio each message is one line, which ends in a newline.",
        "Write a newline after each message, and flush.";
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
    CORS: Cors, "transports", "https://fetch.spec.whatwg.org/#http-cors-protocol",
        "A page can use an endpoint on another origin only if CORS lets MCP's headers through.",
        "Answer OPTIONS with 2xx, allow the origin and each requested header and method, and expose `Mcp-Session-Id`.";
    TOKEN: Bearer, "auth-and-trust", "2026-07-28/basic/authorization",
        "A token goes in the `Authorization` header, never in the URL, and must be valid for this server and scope.",
        "Read `WWW-Authenticate`, get a token for this resource with the scope that it names, and send it as `Bearer`.";
    REFUSED: Path, "transports", HTTP,
        "A server has one endpoint that takes POST, and refuses an origin that it does not trust.",
        "Check the URL's path, the Origin and Host, the size of the body, and any proxy in between.";
    JSON: Json, "json-rpc", "2026-07-28/basic/transports",
        "Each message is one JSON value in UTF-8.",
        "Build messages with a JSON library, and check the shell's quoting.";
    SHAPE: Shape, "json-rpc", BASE,
        "Messages follow JSON-RPC 2.0. A request has a string or integer id, and a notification has none.",
        "Give each message `\"jsonrpc\": \"2.0\"` and only the members of its kind.";
    BATCH: Shape, "json-rpc", "2025-06-18/changelog",
        "Revision 2025-06-18 removed batches.",
        "Send each message by itself.";
    UNIQUE_ID: UniqueId, "json-rpc", BASE,
        "A request's id must differ from that of any request still open.",
        "Take ids from one counter.";
    FRESH_ID: UniqueId, "json-rpc", "2025-11-25/basic#requests",
        "In a legacy session, a request's id must differ from every earlier one.",
        "Take ids from one counter, and never reset it.";
    REPLY_ID: Reply, "json-rpc", BASE,
        "A request gets exactly one reply, with the same id in the same type.",
        "Copy the request's id as it is, and reply once.";
    NO_REPLY: Reply, "json-rpc", BASE,
        "A notification must never get a reply, not even an error.",
        "Return early when a message has no id.";
    ENVELOPE: Envelope, "two-eras", BASE,
        "Each modern request gives its version and the client's capabilities in `_meta`.",
        "Add `io.modelcontextprotocol/protocolVersion` and `io.modelcontextprotocol/clientCapabilities` to `params._meta`.";
    VERSION: Version, "two-eras", VERSIONING,
        "Client and server must share a protocol version.",
        "Retry with a version that the server lists, or upgrade the side that speaks only one era.";
    ERA_METHOD: EraMethod, "two-eras", "2026-07-28/changelog",
        "Each era has its own methods. A modern server sends no requests, and a legacy result is never `input_required`.",
        "Keep to the era of the request that is being served.";
    HANDSHAKE: Handshake, "two-eras", LIFECYCLE,
        "A legacy connection opens with `initialize`, its result, and `notifications/initialized`, once.",
        "Finish those three steps before any other request.";
    RESULT_FIELDS: ResultFields, "raw-server", BASE,
        "A modern result has a `resultType`, of the core protocol or of an extension that both sides declared.",
        "Add `resultType: \"complete\"`. Lists, reads and `server/discover` also need `ttlMs` and `cacheScope`.";
    CACHE_FIELDS: ResultFields, "raw-server", CACHING,
        "Modern lists, reads and `server/discover` have `ttlMs` and `cacheScope`.",
        "Add `ttlMs: 0` and `cacheScope: \"private\"`, unless the result may be kept or shared.";
    PAGE_SCOPE: ResultFields, "raw-server", CACHING,
        "All pages of a list have the same `cacheScope`.",
        "Choose the scope for the whole list: `private` if any page depends on the caller.";
    CAPABILITY: Capability, "two-eras", LIFECYCLE,
        "A side may use only the capabilities that the other has declared.",
        "Declare the capability, or check for it before relying on it.";
    REQUEST_CAPABILITY: Capability, "two-eras", BASE,
        "A modern request declares each capability that serving it needs.",
        "Add it to `io.modelcontextprotocol/clientCapabilities`, or use a client that has it.";
    UNDECLARED_FEATURE: Capability, "raw-server", "2026-07-28/schema#servercapabilities",
        "A server's capabilities name the features that it offers: tools, prompts, resources and completions.",
        "Add the feature to `capabilities`. A host that goes by them never asks for the rest.";
    DISCOVER: Method, "raw-server", "2026-07-28/server/discover",
        "A modern server must implement `server/discover`.",
        "Answer it with `supportedVersions` and `capabilities`. Without it, a client that probes takes the server for legacy.";
    TOOL_LIST: Method, "raw-server", "2026-07-28/server/tools#capabilities",
        "A server that declares `tools` must answer `tools/list`.",
        "Answer with a list, even an empty one, or drop the capability.";
    PROMPT_LIST: Method, "tools-resources-prompts", "2026-07-28/server/prompts#capabilities",
        "A server that declares `prompts` must answer `prompts/list`.",
        "Answer with a list, even an empty one, or drop the capability.";
    RESOURCE_LIST: Method, "tools-resources-prompts", "2026-07-28/server/resources#capabilities",
        "A server that declares `resources` must answer `resources/list`.",
        "Answer with a list, even an empty one, or drop the capability.";
    RETIRED_CODE: Era, "two-eras", ERROR_CODES,
        "A modern server must not send the legacy error codes -32002 and -32042.",
        "Use -32602 for an unknown resource, and `input_required` to send the user to a URL.";
    RESERVED_CODE: Reply, "json-rpc", ERROR_CODES,
        "Only the specification may define error codes from -32020 to -32099.",
        "Use a standard code, or one of your own outside -32768 to -32000.";
    ERROR_DATA: Reply, "json-rpc", "2026-07-28/schema#errors",
        "Error -32021 lists the missing capabilities, and -32022 the supported versions.",
        "Fill in `error.data`, so that the client can try again. For any other failure, use another code.";
    SERVED_BAD_ENVELOPE: Envelope, "raw-server", BASE,
        "A server must refuse a modern request whose `_meta` lacks a required field.",
        "Check `_meta` first, and answer -32602, with status 400 on HTTP.";
    SERVED_BAD_VERSION: Version, "raw-server", VERSIONING,
        "A server must refuse a version that it does not support.",
        "Check the version of each request, and answer -32022 with `data.supported`.";
    SERVED_BAD_HEADERS: Headers, "transports", "2026-07-28/basic/transports/streamable-http#server-validation",
        "A server must refuse a modern request whose mirrored headers are missing or differ from its body.",
        "Compare them before any handler runs, and answer 400 with error -32020.";
    ERROR_STATUS: Framing, "transports", HTTP,
        "On modern HTTP, an unknown method gets status 404, and a wrong header or version gets 400.",
        "Set the status from the error's code, and keep the JSON-RPC error as the body.";
    META_STATUS: Framing, "transports", BASE,
        "On HTTP, a request whose `_meta` lacks a required field or a needed capability gets status 400.",
        "Set the status to 400, and keep the JSON-RPC error as the body.";
    SERVED_ONCE: Factory, "from-v1-to-v2", HTTP,
        "Each message comes in a POST of its own, and each request gets its reply.",
        "Create the server and the transport inside the route's handler, so that each request has its own.";
    PARAMS: Params, "json-rpc", "2026-07-28/schema",
        "Each method's `params` has a fixed shape.",
        "Mend the field named above.";
    ARGUMENTS: Arguments, "tool-contracts", TOOLS,
        "A call names a listed tool, with arguments that fit its `inputSchema`.",
        "List the tools again, and send what the schema describes.";
    STRINGIFIED: Arguments, "tool-contracts", TOOLS,
        "An argument has the type that the tool's `inputSchema` gives it.",
        "Send the value itself, not its JSON text. If the host is not yours, update it, or take plain fields instead.";
    VALID_SCHEMA: Result, "tool-contracts", "2026-07-28/basic#schema-validation",
        "A schema must be valid in its dialect, which is JSON Schema 2020-12 unless `$schema` names another.",
        "Mend the keyword named above, or let a library such as zod write the schema.";
    RESOURCE_URI: Result, "tools-resources-prompts", "2026-07-28/server/resources",
        "A resource is named by a URI, as RFC 3986 defines it.",
        "Start it with a scheme, as in `file:///notes.txt` or `notes://today`.";
    MIME_TYPE: Result, "tools-resources-prompts", "2026-07-28/server/prompts#image-content",
        "An image or a sound has a valid MIME type.",
        "Give the type with its family, as in `image/png` or `audio/wav`.";
    TRACE_CONTEXT: Params, "json-rpc", "2026-07-28/basic#_meta",
        "`traceparent`, `tracestate` and `baggage` in `_meta` have the forms that the W3C gives them.",
        "Let OpenTelemetry's propagator write them, or use a key of your own for another kind of id.";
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
    PROGRESS_TOKEN: UniqueId, "long-work", "2026-07-28/basic/patterns/progress",
        "No two open requests may share a progress token.",
        "Use the request's id as its token.";
    UNASKED: Notify, "long-work", SUBSCRIPTIONS,
        "A modern server sends changes only on a subscription that asked for them, and each message there carries its id.",
        "Keep to the filter, and put the id of `subscriptions/listen` in `_meta` as `io.modelcontextprotocol/subscriptionId`.";
    ACKNOWLEDGEMENT: Notify, "long-work", SUBSCRIPTIONS,
        "A subscription's first message is its acknowledgement, which names the part of the filter that the server will honour.",
        "Send `notifications/subscriptions/acknowledged` first, with the subscription's id and only what was asked for.";
    UNASKED_LOG: Notify, "long-work", "2026-07-28/server/utilities/logging",
        "A modern server sends log messages only for a request that set a level, and only on that request's stream.",
        "Look for `io.modelcontextprotocol/logLevel` in the request's `_meta`. Send other logs to stderr.";
    OWN_STREAM: Delivery, "transports", "2026-07-28/basic/transports/streamable-http#receiving-messages",
        "The notifications on a response stream must relate to the request that opened it.",
        "Keep one stream for each request, and write to the stream of the request that is meant.";
    SERVER_CANCELS: Cancel, "long-work", "2026-07-28/basic/patterns/cancellation",
        "A modern server sends `notifications/cancelled` only to end a subscription.",
        "To give up on any other request, answer it with an error.";
    INPUT_REQUEST: Result, "asking-the-user", MRTR,
        "Only a call, a prompt or a read may need input. It names an elicitation, sampling or roots request, or has state.",
        "Build the result with `inputRequired`, and return it only from those three.";
    INPUT_CAPABILITY: Capability, "asking-the-user", MRTR,
        "A server asks only for input that the request declared.",
        "Check the client's capabilities first, and do without the input if it is not there.";
    FORM: Ask, "asking-the-user", ELICITATION,
        "A form is flat, and never asks for secrets.",
        "Keep form fields primitive, and use URL mode for secrets.";
    QUESTION: Ask, "asking-the-user", ELICITATION,
        "An elicitation has a `message`, and a `requestedSchema` or, in URL mode, a valid `url`.",
        "Add the field named above.";
    SAMPLING: Ask, "asking-the-user", "2026-07-28/client/sampling",
        "A sampling message has a role and content. Each tool use is answered in the next message, which holds only tool results.",
        "Follow each `tool_use` with a user message of `tool_result` blocks, one for each id.";
    TOOL_CHOICE: Result, "asking-the-user", "2026-07-28/client/sampling",
        "With `toolChoice` of `none` a model must use no tool, and with `required` it must use one.",
        "Pass `toolChoice` on to the model's API.";
    ROOT: Result, "asking-the-user", "2026-07-28/client/roots",
        "A root's `uri` must be a `file://` URI.",
        "Turn the path into a URI, as `pathToFileURL` does.";
    STATE_ELSEWHERE: State, "asking-the-user", MRTR,
        "`requestState` belongs to the retry of the request that got it, and to no other.",
        "Keep the state with its request, not with the connection.";
    RETRY_ID: UniqueId, "asking-the-user", MRTR,
        "A retry is a new request, with an id of its own.",
        "Take the next id from the counter.";
    RETRY: State, "asking-the-user", MRTR,
        "A retry answers under the keys that were asked, and echoes `requestState` exactly.",
        "Treat `requestState` as opaque, and copy it into the retry unchanged.";

    // MCP allows these, but a host or a model's API refuses them.
    TOP_LEVEL_UNION: Result, "design-tools",
        "https://code.claude.com/docs/en/mcp#tool-input-schemas-with-a-root-level-combinator",
        "Claude's API accepts `anyOf`, `oneOf` and `allOf` only inside a property.",
        "Make the schema one object. For \"this or that\", make both fields optional and check in the handler.";
    ARRAY_ITEMS: Result, "design-tools", "https://github.com/microsoft/vscode/issues/284536",
        "VS Code refuses a tool with an array that has no `items`.",
        "Say what the array holds, as in `\"items\": { \"type\": \"string\" }`.";
    TOOL_NAME: Result, "design-tools", CLAUDE_TOOLS,
        "Claude's API takes a tool name of up to 128 letters, digits, `_` and `-`.",
        "Rename the tool, and leave room for the prefix that a host adds. Put the readable name in `title`.";
    ARGUMENT_NAME: Result, "design-tools", "https://code.claude.com/docs/en/mcp#tools-with-invalid-input-schemas",
        "Claude's API takes an argument name of 1 to 64 letters, digits, `_`, `.` and `-`.",
        "Rename the argument, and map it to the old name in the handler.";
}

pub const STDOUT_GUESS: Requirement = Requirement { is_guess: true, ..STDOUT };
pub const LISTING_GUESS: Requirement = Requirement { is_guess: true, ..LISTING };
pub const HONEST_ERROR_GUESS: Requirement = Requirement { is_guess: true, ..HONEST_ERROR };
pub const UNASKED_GUESS: Requirement = Requirement { is_guess: true, ..UNASKED };
pub const FORM_GUESS: Requirement = Requirement { is_guess: true, ..FORM };
pub const SERVED_ONCE_GUESS: Requirement = Requirement { is_guess: true, ..SERVED_ONCE };

// The rest are for a live checkup, where the sender knows that it has waited, or has asked for nonsense.
pub const ANSWER: Requirement = Requirement {
    statement: "A server starts, stays up, and answers each request.",
    fix: "Run the command by hand and read its errors, or check the URL. On stdio, flush after each line.",
    spec: BASE,
    lesson: "into-a-real-host",
    ..STDOUT
};
pub const UNKNOWN_METHOD: Requirement = Requirement {
    statement: "A request for a method that does not exist gets error -32601. A client would otherwise wait, or be misled.",
    fix: "Give the `switch` over methods a default that sends that error.",
    spec: "https://www.jsonrpc.org/specification#error_object",
    ..DISCOVER
};
pub const PARSE_ERROR: Requirement = Requirement {
    statement: "Text that is not JSON gets error -32700, and the requests after it are still answered.",
    fix: "Catch the parser's error, and go on with the next message.",
    spec: UNKNOWN_METHOD.spec,
    ..JSON
};
pub const PING: Requirement = Requirement {
    statement: "In the legacy era, `ping` must get an empty result.",
    fix: "Answer it with `{}`.",
    spec: "2025-11-25/basic/utilities/ping",
    ..DISCOVER
};
pub const PAGES_END: Requirement = Requirement {
    statement: "A client asks for pages until one has no `nextCursor`.",
    fix: "Read `params.cursor`, and leave `nextCursor` out of the last page.",
    spec: "2026-07-28/server/utilities/pagination",
    ..RESULT
};
