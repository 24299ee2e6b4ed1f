//! The transport layer: did the message arrive in the right way, from someone who may send it?

pub mod bearer;
pub mod guards;
pub mod http;
pub mod issuer;
pub mod legacy;
pub mod mirrored_headers;
pub mod modern;
pub mod session_table;
pub mod stdio;

use serde_json::Value;
use std::cell::Cell;

use crate::protocol::{Era, Headers, Message, RpcError, headers, message};
use crate::sandbox::protocol::{AuthInfo, Caller, HttpContext};
use crate::trace::{Rule, Trace};
use crate::transport::http::{Request, Responder};

/// One HTTP request on its way in.
pub struct Incoming {
    pub request: Request,
    pub trace: Trace,
    pub responder: Responder,
    /// From the workbook's token gate.
    pub auth: Option<AuthInfo>,
    pub guards_met: Cell<GuardsMet>,
    /// Present when the request came through the file's own mounting.
    pub mounted: Option<Mounted>,
}

/// Which guards have judged a request so far.
#[derive(Clone, Copy, Default)]
pub struct GuardsMet {
    pub host: bool,
    pub origin: bool,
    pub bearer: bool,
}

/// What a file's own mounting handed to the SDK with a request.
pub struct Mounted {
    /// The number by which the sandbox finds the file's own `Request` and `authInfo`.
    pub fetch: u32,
    /// The mounting parsed the body itself, so the SDK never measures it.
    pub is_parsed: bool,
    pub caller: Option<Caller>,
}

/// A response that turns a request away.
pub struct Refusal {
    pub status: u16,
    pub headers: Headers,
    pub body: Option<Value>,
}

impl Refusal {
    /// The error goes back with a null id.
    pub fn new(status: u16, error: RpcError) -> Self {
        Self::with_id(&Value::Null, status, error)
    }

    /// The error goes back with the id of this message.
    pub fn of(message: &Message, status: u16, error: RpcError) -> Self {
        Self::with_id(message.id(), status, error)
    }

    pub fn with_id(id: &Value, status: u16, error: RpcError) -> Self {
        Self { status, headers: Headers::default(), body: Some(message::reply(id, Err(error))) }
    }

    pub fn without_body(status: u16) -> Self {
        Self { status, headers: Headers::default(), body: None }
    }
}

impl Incoming {
    pub fn new(request: Request, trace: Trace, responder: Responder) -> Self {
        Self { request, trace, responder, auth: None, guards_met: Cell::default(), mounted: None }
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.request.headers.get(name)
    }

    pub fn modern_version_header(&self) -> Option<String> {
        self.header(headers::VERSION).filter(|version| Era::of(version) == Era::Modern)
    }

    /// The body as the Fetch API decodes it.
    pub fn body(&self) -> &str {
        self.request.body.strip_prefix('\u{feff}').unwrap_or(&self.request.body)
    }

    /// What a factory and a handler get to see of this request.
    pub fn context(&self) -> HttpContext {
        match &self.mounted {
            Some(mounted) => HttpContext::Mounted(mounted.fetch),
            None => {
                HttpContext::Direct { request: self.request.head_as_received(), auth: self.auth.clone().map(Box::new) }
            }
        }
    }

    pub fn send_refusal(&self, Refusal { status, headers, body }: Refusal) {
        self.trace.pass(Rule::Framing, format!("The answer is HTTP `{status}`"));
        match body {
            Some(body) => self.responder.json(status, headers, &body),
            None => self.responder.empty(status),
        }
    }

    pub fn accept_with_no_reply(&self) {
        self.trace.pass(Rule::Framing, "There is nothing to reply, so the answer is HTTP `202` with no body");
        self.responder.empty(202);
    }
}
