//! Every check that the server can report. Lessons refer to them by id.

use super::{Layer, Owner, Rule};

macro_rules! rules {
    ($($name:ident = $id:literal, $layer:ident, $owner:ident, $returning:literal;)*) => {
        $(pub const $name: &Rule = &Rule { id: $id, layer: Layer::$layer, owner: Owner::$owner, returning: $returning };)*
        pub const ALL: &[&Rule] = &[$($name),*];
    };
}

rules! {
    BALANCER = "balancer", Transport, You, false;
    PATH = "path", Transport, You, false;
    HOST = "host", Transport, You, false;
    ORIGIN = "origin", Transport, You, false;
    BEARER = "bearer", Transport, You, false;
    AUDIENCE = "audience", Transport, You, false;
    SCOPE = "scope", Transport, You, false;
    BUS = "bus", Transport, You, false;
    SESSION_TABLE = "session-table", Transport, You, false;
    LINE = "line", Transport, Sdk, false;
    HTTP_METHOD = "http-method", Transport, Sdk, false;
    SIZE = "size", Transport, Sdk, false;
    CONTENT_TYPE = "content-type", Transport, Sdk, false;
    ACCEPT = "accept", Transport, Sdk, false;
    SESSION = "session", Transport, Sdk, false;
    HEADERS = "headers", Transport, Sdk, false;
    MCP_NAME = "mcp-name", Transport, Sdk, false;
    MCP_PARAM = "mcp-param", Transport, Sdk, false;
    FACTORY = "factory", Transport, Sdk, false;
    JSON = "json", JsonRpc, Sdk, false;
    SHAPE = "shape", JsonRpc, Sdk, false;
    METHOD = "method", JsonRpc, Sdk, false;
    CANCEL = "cancel", JsonRpc, Sdk, false;
    ERA = "era", Era, Sdk, false;
    ENVELOPE = "envelope", Era, Sdk, false;
    VERSION = "version", Era, Sdk, false;
    HANDSHAKE = "handshake", Era, Sdk, false;
    PARAMS = "params", Validation, Sdk, false;
    STATE = "state", Validation, You, false;
    LOOKUP = "lookup", Validation, Sdk, false;
    ARGUMENTS = "arguments", Validation, Sdk, false;
    BUILT_IN = "built-in", Validation, Sdk, false;
    HANDLER = "handler", Handler, You, false;
    OUTCOME = "outcome", Handler, You, false;
    ASK = "ask", Handler, You, false;
    NOTIFY = "notify", Handler, You, false;
    SHIM = "shim", Era, Sdk, true;
    CAPABILITY = "capability", Validation, Sdk, true;
    OUTPUT = "output", Validation, Sdk, true;
    RESULT = "result", Validation, Sdk, true;
    ABORT = "abort", JsonRpc, Sdk, true;
    REPLY = "reply", JsonRpc, Sdk, true;
    DELIVERY = "delivery", Transport, Sdk, true;
    FRAMING = "framing", Transport, Sdk, true;
}
