//! What `createMcpHandler` keeps, and how it frames a modern reply: as JSON, as a short stream, or as a lasting one.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::Cell;
use std::rc::Rc;

use super::{Incoming, Refusal};
use crate::protocol::meanings::code;
use crate::protocol::{Era, Headers, Message};
use crate::sandbox::protocol::{HandlerOptions, ResponseMode};
use crate::server::instance::{Delivery, Instance, Outlet};
use crate::server::subscriptions::Subscriptions;
use crate::server::{Factory, sdk_wording as sdk};
use crate::trace::Rule;
use crate::transport::http::Responder;

pub struct HttpHandler {
    pub options: HandlerOptions,
    pub subscriptions: Subscriptions,
    factory: Factory,
}

impl HttpHandler {
    pub fn new(factory: Factory, options: HandlerOptions) -> Self {
        Self { factory, options, subscriptions: Subscriptions::default() }
    }

    pub async fn new_instance(
        &self,
        era: Era,
        incoming: &Incoming,
        message: Option<&Message>,
    ) -> Result<Rc<Instance>, Refusal> {
        let made = self.factory.new_instance(era, Some(incoming.context()), message, &incoming.trace).await;
        let id = message.filter(|message| message.is_request()).map_or(&Value::Null, Message::id);
        made.map_err(|_| Refusal::with_id(id, 500, sdk::internal_server_error()))
    }
}

/// A response that turns into an event stream at its first event.
#[derive(Clone)]
struct LazyStream {
    responder: Responder,
    is_open: Rc<Cell<bool>>,
}

impl LazyStream {
    fn new(incoming: &Incoming) -> Self {
        Self { responder: incoming.responder.clone(), is_open: Rc::default() }
    }

    fn open(&self) {
        if !self.is_open.replace(true) {
            self.responder.open_stream(Headers::default());
        }
    }

    fn outlet(&self) -> Outlet {
        let stream = self.clone();
        Rc::new(move |message| {
            stream.open();
            stream.responder.event(&message);
            stream.responder.is_open()
        })
    }
}

/// The response to one request, until its reply is ready.
pub struct PendingResponse<'a> {
    incoming: &'a Incoming,
    stream: LazyStream,
    mode: ResponseMode,
    is_known_method: bool,
}

impl<'a> PendingResponse<'a> {
    pub fn new(handler: &HttpHandler, incoming: &'a Incoming, instance: &Instance, request: &Message) -> Self {
        let mode = handler.options.response_mode;
        let is_known_method = instance.route(request.method()).is_some();
        let stream = LazyStream::new(incoming);
        if mode == ResponseMode::Sse && is_known_method {
            stream.open();
        }
        Self { incoming, stream, mode, is_known_method }
    }

    pub fn delivery(&self) -> Delivery {
        let outlet = if self.mode == ResponseMode::Json { Rc::new(|_| false) } else { self.stream.outlet() };
        Delivery { trace: self.incoming.trace.clone(), outlet, http: Some(self.incoming.context()) }
    }

    pub fn send(self, reply: &Value) {
        let Incoming { trace, responder, .. } = self.incoming;
        if self.stream.is_open.get() {
            trace.pass(Rule::Framing, "The reply is the last event of a short SSE stream");
            return responder.event(reply);
        }
        let status = if !self.is_known_method {
            404
        } else if reply["error"]["code"] == code::MISSING_CAPABILITY {
            400
        } else {
            200
        };
        trace.pass(Rule::Framing, format!("The reply is one JSON object, with HTTP `{status}`"));
        responder.json(status, Headers::default(), reply);
    }
}

/// Answers `subscriptions/listen` with a stream that stays open.
pub async fn listen(
    handler: &HttpHandler,
    incoming: &Incoming,
    instance: Rc<Instance>,
    request: &Message,
) -> Result<(), Refusal> {
    let granted = handler.subscriptions.grant(&instance, request, handler.options.max_subscriptions, &incoming.trace);
    let mut subscription = granted.map_err(|error| Refusal::of(request, 200, error))?;
    subscription.fetch = incoming.mounted.as_ref().map(|mounted| mounted.fetch);
    // The instance was needed only for its capabilities.
    drop(instance);

    let outlet = LazyStream::new(incoming).outlet();
    outlet(subscription.acknowledgement());
    if subscription.is_empty() {
        incoming.trace.pass(Rule::Framing, "Nothing is left to listen for, so the stream ends at once");
        outlet(subscription.closing_reply());
        return Ok(());
    }
    incoming.trace.pass(Rule::Framing, "The response stays open, as an SSE stream");
    let (alive, ended) = oneshot::channel();
    handler.subscriptions.add(subscription, outlet, Some(alive));
    ended.await.ok();
    Ok(())
}
