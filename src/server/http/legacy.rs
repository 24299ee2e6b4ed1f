//! The Streamable HTTP transport of the legacy era: one instance, with or without a session.

use futures::channel::oneshot;
use futures::future::{join_all, pending};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::super::connection::{Connection, Delivery, Outlet};
use super::super::jsonrpc;
use super::{Incoming, Refusal, guards};
use crate::platform;
use crate::protocol::headers::{EVENT_STREAM, JSON, SESSION, VERSION};
use crate::protocol::json::Loosely;
use crate::protocol::meanings::code;
use crate::protocol::{Era, Headers, LEGACY_VERSIONS, Message, schemas};
use crate::trace::rules;
use crate::transport::http::Responder;

/// A body that has already been read.
pub enum Body {
    NotJson,
    Messages(Vec<Message>),
}

pub struct LegacyTransport {
    connection: Rc<Connection>,
    /// As given to the SDK's transport, with `sessionId` in place of its generator.
    options: Value,
    is_used: Cell<bool>,
    is_closed: Cell<bool>,
    /// The GET stream, for messages that belong to no request.
    standalone: RefCell<Option<Responder>>,
}

impl Drop for LegacyTransport {
    fn drop(&mut self) {
        self.close();
    }
}

impl LegacyTransport {
    pub fn new(connection: Rc<Connection>, options: Value) -> Self {
        Self {
            connection,
            options,
            is_used: Cell::default(),
            is_closed: Cell::default(),
            standalone: RefCell::default(),
        }
    }

    pub fn close(&self) {
        self.is_closed.set(true);
        self.connection.close();
        if let Some(stream) = self.standalone.take() {
            stream.close();
        }
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.get()
    }

    /// The session's id, once `initialize` has opened it.
    pub fn session(&self) -> Option<String> {
        self.connection.session_id.borrow().clone()
    }

    pub async fn serve(&self, incoming: &Incoming) -> Result<(), Refusal> {
        if self.is_closed() {
            return Err(unknown_session(incoming));
        }
        if self.is_used.replace(true) && !self.options.has("sessionId") {
            incoming.trace.refuse(
                rules::SESSION,
                "",
                "A transport without sessions serves one request. Make a new one each time",
            );
            return Err(Refusal::bare(500));
        }
        if self.options["enableDnsRebindingProtection"] == true {
            let list = |key: &str| self.options[key].items().iter().map(Loosely::plain).collect::<Vec<_>>();
            guards::check_lists(incoming, &list("allowedHosts"), &list("allowedOrigins"))?;
        }
        guards::note_absence(incoming);
        match incoming.request.method.as_str() {
            "POST" => self.post(incoming, None).await,
            "GET" => self.get(incoming).await,
            "DELETE" => {
                self.check_session(incoming)?;
                incoming.trace.pass(rules::HTTP_METHOD, "DELETE ends the session");
                self.close();
                Err(Refusal::bare(200))
            }
            _ => {
                let refusal = incoming.refuse(
                    rules::HTTP_METHOD,
                    "",
                    "Only GET, POST and DELETE are served",
                    405,
                    "Method not allowed.",
                );
                Err(Refusal { headers: Headers::of(&[("Allow", "GET, POST, DELETE")]), ..refusal })
            }
        }
    }

    async fn get(&self, incoming: &Incoming) -> Result<(), Refusal> {
        if !incoming.request.headers.accepts(EVENT_STREAM) {
            let message = "Not Acceptable: Client must accept text/event-stream";
            return Err(incoming.refuse(
                rules::ACCEPT,
                "Accept",
                "`Accept` must name `text/event-stream`",
                406,
                message,
            ));
        }
        self.check_session(incoming)?;
        if self.standalone.borrow().as_ref().is_some_and(Responder::is_open) {
            let message = "Conflict: Only one SSE stream is allowed per session";
            return Err(incoming.refuse(rules::SESSION, "", "This session already has a GET stream", 409, message));
        }
        incoming.trace.pass(rules::HTTP_METHOD, "GET opens a stream for messages that belong to no request");
        incoming.responder.open_stream(self.session_header());
        self.connection.unrelated.replace(Some(outlet(incoming)));
        self.standalone.replace(Some(incoming.responder.clone()));
        pending().await
    }

    pub async fn post(&self, incoming: &Incoming, body: Option<Body>) -> Result<(), Refusal> {
        let headers = &incoming.request.headers;
        if !headers.accepts(JSON) || !headers.accepts(EVENT_STREAM) {
            let message = "Not Acceptable: Client must accept both application/json and text/event-stream";
            return Err(incoming.refuse(rules::ACCEPT, "Accept", "`Accept` must name both JSON and SSE", 406, message));
        }
        incoming.trace.pass(rules::ACCEPT, "`Accept` names both JSON and SSE");
        let Body::Messages(messages) = body.map_or_else(|| self.read(incoming), Ok)? else {
            return Err(Refusal::anonymous(400, code::PARSE, "Parse error: Invalid JSON"));
        };
        self.check_batch(incoming, messages.len())?;
        if messages.iter().any(is_valid_initialize) {
            self.open_session(incoming, messages.len())?;
        } else {
            self.check_session(incoming)?;
        }
        for request in messages.iter().filter(|message| message.is_request()) {
            incoming.check_scopes(&self.connection, request).await?;
        }
        self.dispatch(incoming, messages).await;
        Ok(())
    }

    fn read(&self, incoming: &Incoming) -> Result<Body, Refusal> {
        incoming.check_content_type()?;
        let limit = self.options["maxRequestBodySize"].as_u64().map(|limit| limit as usize);
        incoming.check_size(limit.unwrap_or(self.connection.generation().max_body_bytes()))?;
        let Some(json) = jsonrpc::parse(incoming.body(), &incoming.trace) else { return Ok(Body::NotJson) };
        let all = if let Value::Array(batch) = json { batch } else { vec![json] };
        self.check_batch(incoming, all.len())?;
        let messages: Option<Vec<_>> = all.into_iter().map(|json| jsonrpc::read(json, &incoming.trace)).collect();
        let messages =
            messages.ok_or_else(|| Refusal::anonymous(400, code::PARSE, "Parse error: Invalid JSON-RPC message"))?;
        incoming.trace.pass(rules::ERA, "Legacy: this transport knows no other era");
        Ok(Body::Messages(messages))
    }

    fn check_batch(&self, incoming: &Incoming, count: usize) -> Result<(), Refusal> {
        let limit = self.connection.generation().max_batch();
        if count <= limit {
            return Ok(());
        }
        incoming.trace.refuse(rules::SHAPE, "", format!("A batch may hold {limit} messages"));
        Err(Refusal::anonymous(
            400,
            code::INVALID_REQUEST,
            format!("Invalid Request: Batch must not exceed {limit} messages"),
        ))
    }

    fn open_session(&self, incoming: &Incoming, count: usize) -> Result<(), Refusal> {
        let fault = self.session().map(|_| "Server already initialized");
        if let Some(fault) = fault.or((count > 1).then_some("Only one initialization request is allowed")) {
            incoming.trace.refuse(rules::HANDSHAKE, "/method", fault);
            return Err(Refusal::anonymous(400, code::INVALID_REQUEST, format!("Invalid Request: {fault}")));
        }
        if let Some(id) = self.options["sessionId"].as_str() {
            incoming.trace.pass(rules::SESSION, "`initialize` opens a session, and the response names it");
            self.connection.session_id.replace(Some(id.into()));
        }
        Ok(())
    }

    fn check_session(&self, incoming: &Incoming) -> Result<(), Refusal> {
        let refuse = |why: &str, message: &str| {
            incoming.refuse(rules::SESSION, SESSION, why, 400, format!("Bad Request: {message}"))
        };
        match (self.session(), incoming.header(SESSION)) {
            _ if !self.options.has("sessionId") => {}
            (None, _) => {
                return Err(refuse(
                    "There is no session: this server needs `initialize` first",
                    "Server not initialized",
                ));
            }
            (_, None) => {
                return Err(refuse("The request does not name its session", "Mcp-Session-Id header is required"));
            }
            (known, given) if known != given => return Err(unknown_session(incoming)),
            _ => incoming.trace.pass(rules::SESSION, "`Mcp-Session-Id` names an open session"),
        }
        let Some(version) = incoming.header(VERSION).filter(|version| !LEGACY_VERSIONS.contains(&version.as_str()))
        else {
            return Ok(());
        };
        let message = format!(
            "Bad Request: Unsupported protocol version: {version} (supported versions: {})",
            LEGACY_VERSIONS.join(", ")
        );
        Err(incoming.refuse(
            rules::VERSION,
            VERSION,
            format!("The legacy transport does not speak `{version}`"),
            400,
            message,
        ))
    }

    fn session_header(&self) -> Headers {
        Headers(self.session().map(|id| (SESSION.into(), id)).into_iter().collect())
    }

    /// Each request runs by itself: in a session, a client that hangs up has not cancelled it.
    async fn dispatch(&self, incoming: &Incoming, messages: Vec<Message>) {
        let (trace, as_json) = (&incoming.trace, self.options["enableJsonResponse"] == true);
        if !as_json && messages.iter().any(Message::is_request) {
            incoming.responder.open_stream(self.session_header());
        }
        let outlet: Outlet = if as_json { Rc::new(|_| false) } else { outlet(incoming) };
        let mut waiting = vec![];
        for message in messages {
            if !message.is_request() {
                self.connection.hear(message, trace);
                continue;
            }
            let answer = self
                .connection
                .answer(message, Delivery { trace: trace.clone(), outlet: outlet.clone(), http: incoming.facts() });
            let ((sender, receiver), outlet, trace) = (oneshot::channel(), outlet.clone(), trace.clone());
            waiting.push(receiver);
            platform::spawn(async move {
                let Some(reply) = answer.await else { return };
                trace.pass(
                    rules::FRAMING,
                    if as_json { "The reply goes back as JSON" } else { "The reply is an event on an SSE stream" },
                );
                sender.send(if as_json { reply } else { outlet(reply).into() }).ok();
            });
        }
        if waiting.is_empty() {
            return incoming.accept_silently();
        }
        match join_all(waiting).await.into_iter().collect::<Result<Vec<Value>, _>>() {
            Ok(mut replies) if as_json => {
                let body = if replies.len() == 1 { replies.remove(0) } else { replies.into() };
                incoming.responder.json(200, self.session_header(), &body);
            }
            // A cancelled request is never answered, and its stream is never ended.
            Err(_) if !self.is_closed() => pending().await,
            _ => {}
        }
    }
}

fn outlet(incoming: &Incoming) -> Outlet {
    let responder = incoming.responder.clone();
    Rc::new(move |message| {
        responder.event(&message);
        responder.is_open()
    })
}

fn is_valid_initialize(message: &Message) -> bool {
    message.method() == "initialize"
        && schemas::request("initialize", Era::Legacy).is_some_and(|shape| shape.issues(&message.json).is_empty())
}

fn unknown_session(incoming: &Incoming) -> Refusal {
    incoming.trace.refuse(rules::SESSION, SESSION, "This transport has no such session");
    Refusal::anonymous(404, code::SESSION_NOT_FOUND, "Session not found")
}
