//! The transport layer on HTTP.

pub mod bearer;
pub mod endpoint;
pub mod guards;
pub mod issuer;
pub mod legacy;
mod modern;
pub mod sessions;

use serde_json::Value;

use super::connection::Connection;
use crate::protocol::headers::{JSON, Mismatch};
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::{Headers, Message, RpcError, message};
use crate::trace::{Rule, Trace, rules};
use crate::transport::http::{Request, Responder};

/// One HTTP request on its way in.
pub struct Incoming {
    pub request: Request,
    pub trace: Trace,
    pub responder: Responder,
    pub auth_info: Value,
    /// Set when the request came through the learner's own mounting, which keeps the original objects.
    pub origin: Option<u64>,
    /// The mounting parsed the body itself, so the SDK never measures it.
    pub is_parsed: bool,
}

/// A response that turns a request away.
pub struct Refusal {
    pub status: u16,
    pub headers: Headers,
    /// Null for no body.
    pub body: Value,
}

impl Refusal {
    pub fn new(status: u16, id: &Value, error: RpcError) -> Self {
        Self { status, headers: Headers::default(), body: message::reply(id, Err(error)) }
    }

    pub fn anonymous(status: u16, code: i64, message: impl Into<String>) -> Self {
        Self::new(status, &Value::Null, RpcError::new(code, message))
    }

    pub fn bare(status: u16) -> Self {
        Self { status, headers: Headers::default(), body: Value::Null }
    }

    pub fn internal(id: &Value) -> Self {
        Self::new(500, id, RpcError::internal("Internal server error"))
    }
}

impl Incoming {
    pub fn header(&self, name: &str) -> Option<String> {
        self.request.headers.get(name)
    }

    /// The body as the Fetch API decodes it.
    pub fn body(&self) -> &str {
        self.request.body.strip_prefix('\u{feff}').unwrap_or(&self.request.body)
    }

    /// What a handler's context shows of this request.
    pub fn facts(&self) -> Value {
        object([
            ("request", self.request.head_to_json()),
            ("authInfo", self.auth_info.clone()),
            ("origin", self.origin.into()),
        ])
    }

    pub fn finish(&self, outcome: Result<(), Refusal>) {
        let Err(Refusal { status, headers, body }) = outcome else { return };
        self.trace.pass(rules::FRAMING, format!("The answer is HTTP `{status}`"));
        if body.is_null() { self.responder.empty(status) } else { self.responder.json(status, headers, &body) }
    }

    pub fn accept_silently(&self) {
        self.trace.pass(rules::FRAMING, "There is nothing to reply, so the answer is HTTP `202` with no body");
        self.responder.empty(202);
    }

    /// Traces a failed check, and answers with the SDK's catch-all code.
    pub fn refuse(
        &self,
        rule: &'static Rule,
        field: &str,
        why: impl Into<String>,
        status: u16,
        message: impl Into<String>,
    ) -> Refusal {
        self.trace.refuse(rule, field, why.into());
        Refusal::anonymous(status, code::SERVER, message)
    }

    fn mismatch(&self, rule: &'static Rule, mismatch: Mismatch, id: &Value) -> Refusal {
        self.trace.refuse(rule, &mismatch.name, format!("`{}` is wrong: {}", mismatch.name, mismatch.detail));
        Refusal::new(400, id, mismatch.to_error())
    }

    fn check_size(&self, limit: usize) -> Result<(), Refusal> {
        let declared = self.header("Content-Length").and_then(|length| length.parse().ok());
        let size = self.request.body.len().max(declared.unwrap_or_default());
        if self.is_parsed || limit == usize::MAX {
            self.trace.skip(rules::SIZE, "Nobody limits the size of this body");
        } else if size > limit {
            let message = format!("Payload Too Large: Request body must not exceed {limit} bytes");
            return Err(self.refuse(
                rules::SIZE,
                "",
                format!("The body has {size} bytes, and the limit is {limit}"),
                413,
                message,
            ));
        } else {
            self.trace.pass(rules::SIZE, "The body is within the size limit");
        }
        Ok(())
    }

    fn check_content_type(&self) -> Result<(), Refusal> {
        if !self.request.headers.is_type(JSON) {
            let message = "Unsupported Media Type: Content-Type must be application/json";
            return Err(self.refuse(
                rules::CONTENT_TYPE,
                "Content-Type",
                "`Content-Type` must be `application/json`",
                415,
                message,
            ));
        }
        self.trace.pass(rules::CONTENT_TYPE, "`Content-Type` says JSON");
        Ok(())
    }

    /// Lets a tool, prompt or resource demand further scopes before it runs.
    async fn check_scopes(&self, connection: &Connection, request: &Message) -> Result<(), Refusal> {
        if connection.made["guardsScopes"] != true {
            return Ok(());
        }
        let details = object([
            ("instance", connection.handle.id.into()),
            ("request", request.json.clone()),
            ("http", self.facts()),
        ]);
        let challenge = connection.factory.sandbox.call("challenge", details, |_| {}).outcome().await;
        let challenge = challenge.map_err(|_| Refusal::internal(request.id()))?;
        if challenge.is_null() {
            return Ok(());
        }
        let scopes = challenge["scopes"].items().iter().map(Loosely::text).collect::<Vec<_>>().join(" ");
        self.trace.refuse(rules::SCOPE, "Authorization", format!("Your `scopeChallenge` demands `{scopes}`"));
        let description = challenge["errorDescription"].as_str().unwrap_or("Insufficient scope");
        Err(bearer::challenge(403, description, &scopes, bearer::metadata_url_of(&self.auth_info).as_deref()))
    }
}
