//! One table each for error codes, statuses, fields and headers. Replies, hints and the reference all read them.

pub struct ErrorCode {
    pub code: i64,
    pub name: &'static str,
    pub meaning: &'static str,
}

macro_rules! error_codes {
    ($($constant:ident = $code:literal, $name:literal, $meaning:literal;)*) => {
        pub mod code {
            $(pub const $constant: i64 = $code;)*
            /// JSON-RPC keeps these for itself. Any other code is the application's own.
            pub const RESERVED: std::ops::RangeInclusive<i64> = -32768..=-32000;
        }
        pub const ERROR_CODES: &[ErrorCode] = &[$(ErrorCode { code: $code, name: $name, meaning: $meaning }),*];
    };
}

error_codes! {
    PARSE = -32700, "Parse error", "The bytes were not JSON, so the server could not even read the id.";
    INVALID_REQUEST = -32600, "Invalid request", "The JSON was not a JSON-RPC message that this server accepts.";
    METHOD_NOT_FOUND = -32601, "Method not found", "The server has no such method, or not in this era.";
    INVALID_PARAMS = -32602, "Invalid params", "The params are malformed, or name a tool, prompt or resource that does not exist.";
    INTERNAL = -32603, "Internal error", "The server failed while answering. Something thrown outside a tool ends up here.";
    SERVER = -32000, "Server error", "A catch-all that the SDKs use for HTTP refusals. The status says more than the code.";
    SESSION_NOT_FOUND = -32001, "Session not found", "The SDKs' code for an unknown session, and for a request that timed out.";
    RESOURCE_NOT_FOUND = -32002, "Resource not found", "The legacy code for an unknown resource. 2026-07-28 uses -32602.";
    HEADER_MISMATCH = -32020, "Header mismatch", "A required Mcp-* header is missing, or says something other than the body.";
    MISSING_CAPABILITY = -32021, "Missing client capability", "Answering needs something that the request did not declare, such as elicitation.";
    UNSUPPORTED_VERSION = -32022, "Unsupported protocol version", "The server does not speak this version. `data.supported` lists ones that it does.";
    URL_ELICITATION = -32042, "URL elicitation required", "In 2025-11-25 only: the user must visit a URL before this request can work.";
}

pub fn of_error_code(code: i64) -> String {
    match ERROR_CODES.iter().find(|known| known.code == code) {
        Some(known) => format!("{}. {}", known.name, known.meaning),
        None => "A code that neither JSON-RPC nor MCP defines. Its meaning is up to this server.".into(),
    }
}

/// The reason phrase and what it tells an MCP client.
pub fn of_status(status: u16) -> (&'static str, &'static str) {
    match status {
        200 => ("OK", "A reply follows. It may still be an error: read the body."),
        202 => ("Accepted", "A notification or a response was received. There is nothing to send back."),
        204 => ("No Content", "Accepted, with no body."),
        400 => ("Bad Request", "Refused before any handler ran, or the client lacks a capability."),
        401 => ("Unauthorized", "The token is missing or invalid. WWW-Authenticate says where to get one."),
        403 => ("Forbidden", "The Host or Origin is not allowed, or the token lacks a scope."),
        404 => ("Not Found", "No such method, session or path."),
        405 => ("Method Not Allowed", "This endpoint does not take that HTTP method."),
        406 => ("Not Acceptable", "Accept must name both application/json and text/event-stream."),
        409 => ("Conflict", "This session already has its one standalone stream."),
        413 => ("Content Too Large", "The body is over the server's limit."),
        415 => ("Unsupported Media Type", "Content-Type must be application/json."),
        500 => ("Internal Server Error", "The server failed outside a handler, often in its factory."),
        _ => ("", "A status that MCP gives no meaning of its own."),
    }
}

const FIELDS: &[(&str, &str)] = &[
    ("jsonrpc", "Always \"2.0\". It marks the object as a JSON-RPC message."),
    ("id", "Pairs a reply with its request, by value and type. A message without one is a notification."),
    ("method", "What the sender wants done."),
    ("params", "The method's input."),
    ("result", "The request was served. A tool can still report failure inside, with isError."),
    ("error", "A protocol error: the request was not served."),
    ("code", "A number that programs can act on."),
    ("message", "A sentence for people."),
    ("data", "Details that go with an error or a log line, or the Base64 bytes of an image."),
    ("name", "The name that programs use for this tool, prompt or party."),
    ("title", "A name for people to read."),
    ("version", "The version of this client or server program, not of the protocol."),
    ("description", "Prose that the model reads when it chooses what to call."),
    ("arguments", "The values for a tool or prompt. They are checked against its schema."),
    ("_meta", "Protocol metadata. A modern request describes itself here."),
    ("protocolVersion", "The revision of MCP in use."),
    ("clientCapabilities", "What the client can do for this request. The server may ask for nothing else."),
    ("clientInfo", "Who the client says it is. For display and logs, never for trust."),
    ("serverInfo", "Who the server says it is. For display and logs, never for trust."),
    ("logLevel", "The least severe log messages wanted for this request. Without it, none are sent."),
    ("subscriptionId", "The id of the subscriptions/listen request that this message belongs to."),
    ("capabilities", "The features that this side offers."),
    ("supportedVersions", "The revisions that the server speaks."),
    ("supported", "The revisions that the client could retry with."),
    ("requested", "The revision that the client asked for."),
    ("instructions", "Guidance about the whole server, for the model."),
    (
        "resultType",
        "\"complete\", or \"input_required\" when the server needs an answer first. Required in modern results.",
    ),
    ("content", "Blocks for the model to read, or the values that a user entered in a form."),
    ("type", "The kind of content block, or the JSON type that a schema allows."),
    ("text", "Plain text."),
    ("isError", "True when the tool failed. It is a result, so that the model can read it and try again."),
    ("structuredContent", "The result as data for programs. It must satisfy outputSchema."),
    ("tools", "Functions that the model may call."),
    ("inputSchema", "JSON Schema for the tool's arguments. It is all that a client knows of your zod."),
    ("outputSchema", "JSON Schema that structuredContent must satisfy."),
    ("$schema", "The dialect of JSON Schema in use."),
    ("properties", "The fields of an object, each with its schema."),
    ("required", "The fields that must be present."),
    ("additionalProperties", "Whether fields beyond those listed are allowed."),
    ("annotations", "Hints about behaviour or audience. They enforce nothing."),
    ("x-mcp-header", "This argument must also be sent in an Mcp-Param-* header."),
    ("listChanged", "The server can announce changes to this list."),
    ("ttlMs", "How long a client may treat this result as fresh. 0 means that it is stale at once."),
    ("cacheScope", "\"public\" may be shared between users; \"private\" may not."),
    ("cursor", "Where to continue a list. Clients treat it as opaque."),
    ("nextCursor", "There is more: send this back as cursor."),
    ("resources", "Data that the application may attach."),
    ("resourceTemplates", "Patterns for the URIs of resources."),
    ("uri", "The address of a resource."),
    ("uriTemplate", "An RFC 6570 pattern, whose variables the client fills in."),
    ("contents", "The resource's text or Base64 bytes."),
    ("mimeType", "The format of the data."),
    ("prompts", "Message templates that the user picks."),
    ("messages", "Turns of a conversation."),
    ("role", "Who speaks this turn."),
    ("completion", "Suggestions for a half-typed argument, 100 at most."),
    ("completions", "The server can suggest values for an argument."),
    ("inputRequests", "What the server needs before it can finish, by key."),
    ("inputResponses", "The client's answers, under the same keys."),
    ("requestState", "The server's note to itself, echoed by the client. Untrusted unless it is verified."),
    ("requestedSchema", "The form to show: flat fields only."),
    ("mode", "\"form\" asks inside the client; \"url\" sends the user to a page."),
    ("action", "What the user did: accept, decline or cancel."),
    ("progressToken", "Asks for progress reports, and labels them."),
    ("progress", "How far the work is. It must rise with each report."),
    ("total", "How much there is in all, if known."),
    ("requestId", "The id of the request to cancel."),
    ("notifications", "The kinds of change that this stream carries."),
    ("level", "How severe the log message is."),
];

/// In lower case. A name that ends in a hyphen stands for the headers that start with it.
const HEADERS: &[(&str, &str)] = &[
    ("host", "The name that the client dialled. A foreign one at a local server suggests DNS rebinding."),
    ("origin", "The web page that made the request. Browsers set it, and pages cannot forge it."),
    ("content-type", "The format of the body: one JSON value, or a stream of events."),
    ("content-length", "The size of the body in bytes."),
    ("accept", "The reply formats that the client takes. MCP clients must name both."),
    ("authorization", "The bearer token, sent with every request."),
    ("www-authenticate", "Why the token was refused, and where the server's metadata is."),
    ("mcp-protocol-version", "The revision in use. In a modern request it must equal the one in _meta."),
    ("mcp-method", "A copy of the body's method, so that gateways need not parse JSON."),
    ("mcp-name", "A copy of the tool's or prompt's name, or of the resource's URI."),
    ("mcp-session-id", "Ties legacy requests to the one process that saw their initialize."),
    ("cache-control", "Tells proxies not to store or alter the stream."),
    ("x-accel-buffering", "Tells proxies to pass each event on at once."),
    ("connection", "Whether the TCP connection stays open."),
    ("allow", "The HTTP methods that this endpoint takes."),
    ("mcp-param-", "A copy of a tool argument that is marked x-mcp-header."),
    ("access-control-", "CORS: what a web page on another origin may send or read."),
];

/// The members of messages that have a meaning here.
pub fn field_names() -> Vec<&'static str> {
    FIELDS.iter().map(|(name, _)| *name).collect()
}

pub fn of_field(name: &str) -> &'static str {
    let known = FIELDS.iter().find(|(known, _)| *known == name);
    known.map_or("A name that this server or client chose.", |(_, meaning)| meaning)
}

/// `name` is in lower case.
pub fn of_header(name: &str) -> &'static str {
    let is_meant = |known: &str| known == name || (known.ends_with('-') && name.starts_with(known));
    let known = HEADERS.iter().find(|(known, _)| is_meant(known));
    known.map_or("A header that MCP gives no meaning of its own.", |(_, meaning)| meaning)
}
