//! The one table of rules. The engine's trace, the inferred layers and the log doctor all take a rule's layer from here.
//!
//! Lessons name a rule by its id, which is its name in kebab case: `mcp-name`.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Layer, Owner};
use crate::protocol::meanings::code::*;
use Sign::{Code, Silence, Status, ToolError};

/// Which way the message that a rule applies to is travelling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Request,
    Reply,
}

/// How a refusal shows on the wire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// An HTTP status.
    Status(u16),
    /// A JSON-RPC error code.
    Code(i64),
    /// A result with `isError`.
    ToolError,
    /// Nothing comes back.
    Silence,
}

struct Row {
    layer: Layer,
    owner: Owner,
    direction: Direction,
    signs: &'static [Sign],
}

macro_rules! rules {
    ($($(#[$doc:meta])* $name:ident: $layer:ident, $owner:ident, $direction:ident, $signs:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, IntoStaticStr, VariantArray)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Rule {
            $($(#[$doc])* $name,)*
        }

        const ROWS: &[Row] = &[$(Row {
            layer: Layer::$layer,
            owner: Owner::$owner,
            direction: Direction::$direction,
            signs: &$signs,
        }),*];
    };
}

rules! {
    /// A balancer picks one of the replicas.
    Balancer: Transport, You, Request, [];
    /// `Host` is a name of this machine.
    Host: Transport, You, Request, [Status(403)];
    /// `Origin` is no foreign web page.
    Origin: Transport, You, Request, [Status(403)];
    /// Something is mounted at the URL's path.
    Path: Transport, You, Request, [Status(404)];
    /// The token is the issuer's, and is current.
    Bearer: Transport, You, Request, [Status(401)];
    /// The token was issued for this server.
    Audience: Transport, You, Request, [Status(401)];
    /// The token has the scopes that are needed.
    Scope: Transport, You, Request, [Status(403)];
    /// A change on one replica reaches the others.
    Bus: Transport, You, Request, [];
    /// This process knows the session.
    SessionTable: Transport, You, Request, [Status(404)];
    /// A browser may reach the endpoint from another origin. Only the doctor judges it.
    Cors: Transport, You, Request, [];
    /// One line is one message, of at most 10 MiB.
    Line: Transport, Sdk, Request, [Silence];
    HttpMethod: Transport, Sdk, Request, [Status(405)];
    Size: Transport, Sdk, Request, [Status(413)];
    ContentType: Transport, Sdk, Request, [Status(415)];
    Accept: Transport, Sdk, Request, [Status(406)];
    /// A legacy request names an open session.
    Session: Transport, Sdk, Request, [Status(400), Status(404), Status(409)];
    /// `MCP-Protocol-Version` and `Mcp-Method` agree with the body.
    Headers: Transport, Sdk, Request, [Code(HEADER_MISMATCH)];
    McpName: Transport, Sdk, Request, [Code(HEADER_MISMATCH)];
    McpParam: Transport, Sdk, Request, [Code(HEADER_MISMATCH)];
    /// The SDK calls the factory. What the factory then does is `factory-outcome`.
    Factory: Transport, Sdk, Request, [];

    Json: JsonRpc, Sdk, Request, [Code(PARSE), Silence];
    /// The JSON is a JSON-RPC message.
    Shape: JsonRpc, Sdk, Request, [Code(INVALID_REQUEST), Code(PARSE), Silence];
    /// No other open request has this id. Only the doctor judges it.
    UniqueId: JsonRpc, You, Request, [];
    /// Something answers the method.
    Method: JsonRpc, Sdk, Request, [Code(METHOD_NOT_FOUND)];
    Cancel: JsonRpc, Sdk, Request, [];

    /// The server serves the era that the message speaks.
    Era: Era, Sdk, Request, [Code(UNSUPPORTED_VERSION)];
    /// A modern request describes itself in `_meta`.
    Envelope: Era, Sdk, Request, [Code(INVALID_PARAMS)];
    Version: Era, Sdk, Request, [Code(UNSUPPORTED_VERSION), Status(400)];
    /// `initialize` comes first, and once.
    Handshake: Era, Sdk, Request, [Code(INVALID_REQUEST), Code(HEADER_MISMATCH)];
    /// The method belongs to the era that is being served.
    EraMethod: Era, Sdk, Request, [Code(METHOD_NOT_FOUND)];

    /// `params` has the shape that its method needs.
    Params: Validation, Sdk, Request, [Code(INVALID_PARAMS), Code(INTERNAL)];
    /// The tool, prompt or resource exists.
    Lookup: Validation, Sdk, Request, [Code(INVALID_PARAMS)];
    /// `requestState` is what this server handed out.
    State: Validation, You, Request, [Code(INVALID_PARAMS)];
    /// The arguments fit the registered schema.
    Arguments: Validation, Sdk, Request, [Code(INVALID_PARAMS), ToolError];
    /// The SDK answers with no handler of yours.
    BuiltIn: Validation, Sdk, Request, [];

    /// The handler starts.
    Handler: Handler, You, Request, [];
    /// The handler returns, and reports no failure.
    Outcome: Handler, You, Request, [ToolError, Code(INTERNAL)];
    /// The factory returns a server.
    FactoryOutcome: Handler, You, Request, [Code(INTERNAL)];
    /// The handler asks the client for input.
    Ask: Handler, You, Request, [];
    /// The handler sends progress, a log message or a change.
    Notify: Handler, You, Request, [];

    /// The legacy shim gets the input that a handler asked for.
    Shim: Era, Sdk, Reply, [];
    /// The other side declared what it is asked to do.
    Capability: Era, Sdk, Reply, [Code(MISSING_CAPABILITY)];
    /// A modern result has `resultType` and its cache fields. Only the doctor judges it.
    ResultFields: Era, Sdk, Reply, [];
    /// `structuredContent` fits the tool's `outputSchema`.
    Output: Validation, Sdk, Reply, [];
    /// The result has the shape that its method needs.
    Result: Validation, Sdk, Reply, [];
    /// A cancelled request gets no reply.
    Abort: JsonRpc, Sdk, Reply, [];
    /// A request gets one reply, with its id, and a notification gets none.
    Reply: JsonRpc, Sdk, Reply, [];
    /// A change reaches those who listen for it.
    Delivery: Transport, Sdk, Reply, [];
    /// The reply is a line, a JSON body or an event, and nothing else is on the wire.
    Framing: Transport, Sdk, Reply, [];
}

impl Rule {
    pub const ALL: &[Self] = Self::VARIANTS;

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn layer(self) -> Layer {
        self.row().layer
    }

    pub fn owner(self) -> Owner {
        self.row().owner
    }

    pub fn applies_to_reply(self) -> bool {
        self.row().direction == Direction::Reply
    }

    /// The rules whose refusal looks like this.
    pub fn shown_by(sign: Sign) -> Vec<Self> {
        Self::ALL.iter().copied().filter(|rule| rule.row().signs.contains(&sign)).collect()
    }
}
