//! One modern message over HTTP: the mirrored headers, then JSON or a short stream.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::Cell;
use std::rc::Rc;

use super::super::connection::{Connection, Delivery, Outlet};
use super::super::era;
use super::super::subscriptions::LISTEN;
use super::endpoint::Endpoint;
use super::{Incoming, Refusal};
use crate::protocol::json::Loosely;
use crate::protocol::meanings::code;
use crate::protocol::{Era, Headers, Message, headers, param_headers};
use crate::trace::rules;
use crate::transport::http::Responder;

pub async fn serve(endpoint: &Endpoint, incoming: &Incoming, message: Message, version: &str) -> Result<(), Refusal> {
    let (trace, id) = (&incoming.trace, message.id());
    era::check_version(version, trace).map_err(|error| Refusal::new(400, id, error))?;
    if message.is_request() {
        check_standard_headers(incoming, &message, version)?;
    }
    let connection = endpoint
        .factory
        .connect(Era::Modern, incoming.facts(), Some(&message), trace)
        .await
        .map_err(|_| Refusal::internal(id))?;
    if !message.is_request() {
        connection.hear(message, trace);
        incoming.accept_silently();
        return Ok(());
    }
    if message.method() == LISTEN {
        return listen(endpoint, incoming, connection, &message).await;
    }
    for mirror in param_headers::mirrors(&connection.made["inputSchema"]).unwrap_or_default() {
        mirror
            .check(&message.params()["arguments"], &incoming.request.headers)
            .map_err(|mismatch| incoming.mismatch(rules::MCP_PARAM, mismatch, id))?;
        trace.pass(rules::MCP_PARAM, format!("`{}` agrees with the arguments", mirror.header));
    }
    incoming.check_scopes(&connection, &message).await?;
    answer(incoming, &connection, message, endpoint.options["responseMode"].text()).await;
    Ok(())
}

fn check_standard_headers(incoming: &Incoming, request: &Message, version: &str) -> Result<(), Refusal> {
    let given = &incoming.request.headers;
    headers::check_presence(given, version, request.method())
        .map_err(|mismatch| incoming.mismatch(rules::HEADERS, mismatch, request.id()))?;
    incoming.trace.pass(rules::HEADERS, "`MCP-Protocol-Version` and `Mcp-Method` agree with the body");
    if let Some(field) = headers::name_field(request.method()) {
        headers::check_name(given, field, request.params())
            .map_err(|mismatch| incoming.mismatch(rules::MCP_NAME, mismatch, request.id()))?;
        incoming.trace.pass(rules::MCP_NAME, format!("`Mcp-Name` agrees with `params.{field}`"));
    }
    Ok(())
}

/// A response that turns into an event stream at its first event.
#[derive(Clone)]
struct Upgradable {
    responder: Responder,
    is_stream: Rc<Cell<bool>>,
}

impl Upgradable {
    fn new(incoming: &Incoming) -> Self {
        Self { responder: incoming.responder.clone(), is_stream: Rc::default() }
    }

    fn upgrade(&self) {
        if !self.is_stream.replace(true) {
            self.responder.open_stream(Headers::default());
        }
    }

    fn outlet(&self) -> Outlet {
        let response = self.clone();
        Rc::new(move |message| {
            response.upgrade();
            response.responder.event(&message);
            response.responder.is_open()
        })
    }
}

async fn answer(incoming: &Incoming, connection: &Rc<Connection>, request: Message, mode: &str) {
    let (trace, response) = (&incoming.trace, Upgradable::new(incoming));
    let is_known = connection.route(request.method()).is_some();
    if mode == "sse" && is_known {
        response.upgrade();
    }
    let outlet = if mode == "json" { Rc::new(|_| false) } else { response.outlet() };
    let Some(reply) =
        connection.answer(request, Delivery { trace: trace.clone(), outlet, http: incoming.facts() }).await
    else {
        return;
    };
    if response.is_stream.get() {
        trace.pass(rules::FRAMING, "The reply is the last event of a short SSE stream");
        return incoming.responder.event(&reply);
    }
    let status = match &reply["error"]["code"] {
        _ if !is_known => 404,
        code if *code == code::MISSING_CAPABILITY => 400,
        _ => 200,
    };
    trace.pass(rules::FRAMING, format!("The reply is one JSON object, with HTTP `{status}`"));
    incoming.responder.json(status, Headers::default(), &reply);
}

async fn listen(
    endpoint: &Endpoint,
    incoming: &Incoming,
    connection: Rc<Connection>,
    request: &Message,
) -> Result<(), Refusal> {
    let limit = endpoint.options["maxSubscriptions"].as_u64();
    let subscription = endpoint.subscriptions.grant(&connection, request, limit, &incoming.trace);
    let mut subscription = subscription.map_err(|error| Refusal::new(200, request.id(), error))?;
    subscription.stream = incoming.origin;
    drop(connection);
    let outlet = Upgradable::new(incoming).outlet();
    outlet(subscription.acknowledgement());
    if subscription.filter.as_object().is_some_and(serde_json::Map::<String, Value>::is_empty) {
        incoming.trace.pass(rules::FRAMING, "Nothing is left to listen for, so the stream ends at once");
        outlet(subscription.farewell());
        return Ok(());
    }
    incoming.trace.pass(rules::FRAMING, "The response stays open, as an SSE stream");
    let (alive, ended) = oneshot::channel();
    endpoint.subscriptions.add(subscription, outlet, Some(alive));
    ended.await.ok();
    Ok(())
}
