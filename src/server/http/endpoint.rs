//! `createMcpHandler`: a fresh instance for each request, in whichever era the request speaks.

use serde_json::Value;

use super::super::connection::Factory;
use super::super::subscriptions::Subscriptions;
use super::super::{era, jsonrpc};
use super::legacy::{Body, LegacyTransport};
use super::{Incoming, Refusal, guards, modern};
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::{Era, Kind, Message, RpcError, envelope, headers};
use crate::trace::rules;

const MODERN_ONLY: &str = "This endpoint is set to reject the legacy era";

pub struct Endpoint {
    pub factory: Factory,
    /// As given to `createMcpHandler`.
    pub options: Value,
    pub subscriptions: Subscriptions,
}

impl Endpoint {
    pub fn new(factory: Factory, options: Value) -> Self {
        Self { factory, options, subscriptions: Subscriptions::default() }
    }

    pub async fn serve(&self, incoming: &Incoming) -> Result<(), Refusal> {
        let trace = &incoming.trace;
        guards::note_absence(incoming);
        if incoming.request.method != "POST" {
            return Err(incoming.refuse(
                rules::HTTP_METHOD,
                "",
                "This endpoint keeps no sessions, so it takes only POST",
                405,
                "Method not allowed.",
            ));
        }
        trace.pass(rules::HTTP_METHOD, "It is a POST");
        let limit = self.options["maxRequestBodySize"].as_u64().map(|limit| limit as usize);
        incoming.check_size(limit.unwrap_or(self.factory.generation.max_body_bytes()))?;
        incoming.check_content_type()?;

        let Some(json) = jsonrpc::parse(incoming.body(), trace) else {
            return match self.rejects_legacy() {
                true => Err(Refusal::anonymous(400, code::PARSE, "Parse error: the request body is not valid JSON")),
                false => self.serve_legacy(incoming, Body::NotJson).await,
            };
        };
        if let Value::Array(batch) = json {
            return self.serve_legacy(incoming, Body::Messages(self.read_batch(incoming, batch)?)).await;
        }
        let id = jsonrpc::echoable_id(&json);
        let invalid =
            || RpcError::new(code::INVALID_REQUEST, "Bad Request: the request body is not a valid JSON-RPC message");
        let message = jsonrpc::read(json, trace).ok_or_else(|| Refusal::new(400, &id, invalid()))?;
        match classify(incoming, &message)? {
            Some(version) => modern::serve(self, incoming, message, &version).await,
            None if self.rejects_legacy() => reject_legacy(incoming, &message),
            None => {
                era::note(Era::Legacy, &message, trace);
                self.serve_legacy(incoming, Body::Messages(vec![message])).await
            }
        }
    }

    fn rejects_legacy(&self) -> bool {
        self.options["legacy"] == "reject"
    }

    fn read_batch(&self, incoming: &Incoming, batch: Vec<Value>) -> Result<Vec<Message>, Refusal> {
        let fault = batch.iter().find_map(|element| match envelope::claim(&element["params"]) {
            Some(_) => Some("JSON-RPC batches may not contain requests for protocol revision 2026-07-28 or later"),
            None => Kind::of(element).is_err().then_some("JSON-RPC batch contains an invalid message"),
        });
        let fault = fault.or(batch.is_empty().then_some("empty JSON-RPC batch"));
        if let Some(fault) =
            fault.or(self.rejects_legacy().then_some("JSON-RPC batches are not supported by this endpoint"))
        {
            incoming.trace.refuse(rules::SHAPE, "", format!("An array is a batch, and this one is refused: {fault}"));
            return Err(Refusal::anonymous(400, code::INVALID_REQUEST, format!("Bad Request: {fault}")));
        }
        incoming.trace.pass(rules::SHAPE, format!("It is a batch of {} messages", batch.len()));
        incoming.trace.pass(rules::ERA, "Legacy: the modern era has no batches");
        Ok(batch.into_iter().flat_map(Message::read).collect())
    }

    async fn serve_legacy(&self, incoming: &Incoming, body: Body) -> Result<(), Refusal> {
        let connection =
            self.factory.connect(Era::Legacy, incoming.facts(), None, &incoming.trace).await.map_err(|_| {
                let only = if let Body::Messages(messages) = &body {
                    messages.first().filter(|_| messages.len() == 1)
                } else {
                    None
                };
                Refusal::internal(&only.map(|message| jsonrpc::echoable_id(&message.json)).unwrap_or_default())
            })?;
        LegacyTransport::new(connection, object([])).post(incoming, Some(body)).await
    }
}

/// The version of a modern message, or `None` for a legacy one.
fn classify(incoming: &Incoming, message: &Message) -> Result<Option<String>, Refusal> {
    let (trace, id, params) = (&incoming.trace, message.id(), message.params());
    let header = incoming.header(headers::VERSION).filter(|version| Era::of(version) == Era::Modern);
    let claim = envelope::claim(params).filter(|_| !message.is_request() || era::of(message) == Era::Modern);
    let version = match (claim, header) {
        _ if message.kind.is_reply() => return Ok(None),
        (None, None) => return Ok(None),
        (None, Some(header)) if message.is_request() && message.method() == "initialize" => {
            let detail = "an initialize request (legacy handshake) was sent with a modern MCP-Protocol-Version header";
            return Err(incoming.mismatch(
                rules::HEADERS,
                headers::Mismatch::new(headers::VERSION, Some(&header), detail.into()),
                id,
            ));
        }
        (None, Some(header)) if message.is_request() => {
            return Err(Refusal::new(400, id, era::missing_envelope(&header, params, trace)));
        }
        (None, Some(header)) => header,
        (Some(claim), _) => claim.text().into(),
    };
    era::note(Era::Modern, message, trace);
    if message.is_request() {
        era::check_envelope(params, trace).map_err(|error| Refusal::new(400, id, error))?;
    } else if let Some(issue) =
        claim.and_then(|_| envelope::issues(params).into_iter().find(|issue| issue.key == envelope::PROTOCOL_VERSION))
    {
        trace.refuse(rules::ENVELOPE, &issue.pointer, "The protocol version must be a string");
        return Err(Refusal::new(400, id, issue.to_error()));
    }
    headers::check_agreement(&incoming.request.headers, &version, message.method(), message.is_request())
        .map_err(|mismatch| incoming.mismatch(rules::HEADERS, mismatch, id))?;
    Ok(Some(version))
}

fn reject_legacy(incoming: &Incoming, message: &Message) -> Result<(), Refusal> {
    let error = era::refuse_legacy(message, incoming.header(headers::VERSION).as_deref(), MODERN_ONLY, &incoming.trace);
    match message.kind {
        Kind::Request => Err(Refusal::new(400, message.id(), error)),
        Kind::Notification => Err(Refusal::bare(202)),
        _ => Err(Refusal::anonymous(
            400,
            code::INVALID_REQUEST,
            "Bad Request: JSON-RPC responses cannot be posted to this endpoint",
        )),
    }
}
