//! The Streamable HTTP transport of the legacy era: one instance, its session, and how its replies are framed.

use futures::channel::oneshot;
use futures::future::{join_all, pending};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Incoming, Refusal};
use crate::platform;
use crate::protocol::headers::SESSION;
use crate::protocol::{Headers, Message};
use crate::sandbox::protocol::TransportOptions;
use crate::server::instance::{Delivery, Instance, Outlet};
use crate::server::sdk_wording as sdk;
use crate::trace::Rule;
use crate::transport::http::Responder;

pub struct LegacyTransport {
    pub instance: Rc<Instance>,
    pub options: TransportOptions,
    is_used: Cell<bool>,
    is_closed: Cell<bool>,
    /// The GET stream, for messages that belong to no request.
    standalone_stream: RefCell<Option<Responder>>,
}

impl Drop for LegacyTransport {
    fn drop(&mut self) {
        self.close();
    }
}

impl LegacyTransport {
    pub fn new(instance: Rc<Instance>, options: TransportOptions) -> Self {
        Self {
            instance,
            options,
            is_used: Cell::default(),
            is_closed: Cell::default(),
            standalone_stream: RefCell::default(),
        }
    }

    pub fn close(&self) {
        self.is_closed.set(true);
        self.instance.close();
        if let Some(stream) = self.standalone_stream.take() {
            stream.close();
        }
    }

    pub fn has_open_session(&self) -> bool {
        !self.is_closed.get() && self.session_id().is_some()
    }

    /// There is none until `initialize` has opened the session.
    fn session_id(&self) -> Option<String> {
        self.instance.session.borrow().id.clone()
    }

    fn session_header(&self) -> Headers {
        Headers(self.session_id().map(|id| (SESSION.into(), id)).into_iter().collect())
    }

    fn keeps_sessions(&self) -> bool {
        self.options.session_id.is_some()
    }

    pub fn check_is_usable(&self, incoming: &Incoming) -> Result<(), Refusal> {
        if self.is_closed.get() {
            return Err(refuse_unknown_session(incoming));
        }
        let was_used = self.is_used.replace(true);
        if was_used && !self.keeps_sessions() {
            let text = "A transport without sessions serves one request. Make a new one each time";
            incoming.trace.refuse(Rule::Session, text);
            return Err(Refusal::without_body(500));
        }
        Ok(())
    }

    pub fn open_session(&self, incoming: &Incoming) {
        if let Some(id) = &self.options.session_id {
            incoming.trace.pass(Rule::Session, "`initialize` opens a session, and the response names it");
            self.instance.session.borrow_mut().id = Some(id.clone());
        }
    }

    pub fn check_session(&self, incoming: &Incoming) -> Result<(), Refusal> {
        if !self.keeps_sessions() {
            return Ok(());
        }
        let trace = &incoming.trace;
        let Some(open) = self.session_id() else {
            trace.refuse_field(Rule::Session, SESSION, "There is no session: this server needs `initialize` first");
            return Err(Refusal::new(400, sdk::not_initialized()));
        };
        let Some(named) = incoming.header(SESSION) else {
            trace.refuse_field(Rule::Session, SESSION, "The request does not name its session");
            return Err(Refusal::new(400, sdk::session_id_is_required()));
        };
        if named != open {
            return Err(refuse_unknown_session(incoming));
        }
        trace.pass(Rule::Session, "`Mcp-Session-Id` names an open session");
        Ok(())
    }

    /// Answers a GET. It ends only when the client or the transport closes the stream.
    pub async fn hold_standalone_stream(&self, incoming: &Incoming) -> Result<(), Refusal> {
        if self.standalone_stream.borrow().as_ref().is_some_and(Responder::is_open) {
            incoming.trace.refuse(Rule::Session, "This session already has a GET stream");
            return Err(Refusal::new(409, sdk::only_one_stream()));
        }
        incoming.trace.pass(Rule::HttpMethod, "GET opens a stream for messages that belong to no request");
        incoming.responder.open_stream(self.session_header());
        self.instance.general_outlet.replace(Some(event_outlet(incoming)));
        self.standalone_stream.replace(Some(incoming.responder.clone()));
        pending().await
    }

    /// Answers a DELETE.
    pub fn end_session(&self, incoming: &Incoming) {
        incoming.trace.pass(Rule::HttpMethod, "DELETE ends the session");
        self.close();
        incoming.trace.pass(Rule::Framing, "The answer is HTTP `200`");
        incoming.responder.empty(200);
    }
}

fn refuse_unknown_session(incoming: &Incoming) -> Refusal {
    incoming.trace.refuse_field(Rule::Session, SESSION, "This transport has no such session");
    Refusal::new(404, sdk::session_not_found())
}

fn event_outlet(incoming: &Incoming) -> Outlet {
    let responder = incoming.responder.clone();
    Rc::new(move |message| {
        responder.event(&message);
        responder.is_open()
    })
}

/// The response to one POST, until all of its replies are ready.
pub struct PendingResponse<'a> {
    transport: &'a LegacyTransport,
    incoming: &'a Incoming,
    /// Each gives its reply if that is yet to be sent, and nothing if the request is cancelled.
    replies: Vec<oneshot::Receiver<Option<Value>>>,
}

impl<'a> PendingResponse<'a> {
    pub fn new(transport: &'a LegacyTransport, incoming: &'a Incoming, messages: &[Message]) -> Self {
        if !transport.options.replies_with_json && messages.iter().any(Message::is_request) {
            incoming.responder.open_stream(transport.session_header());
        }
        Self { transport, incoming, replies: vec![] }
    }

    pub fn delivery(&self) -> Delivery {
        let outlet: Outlet =
            if self.transport.options.replies_with_json { Rc::new(|_| false) } else { event_outlet(self.incoming) };
        Delivery { trace: self.incoming.trace.clone(), outlet, http: Some(self.incoming.context()) }
    }

    /// The request runs by itself: in a session, a client that hangs up has not cancelled it.
    pub fn expect_reply(&mut self, answer: impl Future<Output = Option<Value>> + 'static) {
        let (sender, receiver) = oneshot::channel();
        self.replies.push(receiver);
        let replies_with_json = self.transport.options.replies_with_json;
        let trace = self.incoming.trace.clone();
        let responder = self.incoming.responder.clone();
        platform::spawn(async move {
            let Some(reply) = answer.await else { return };
            if replies_with_json {
                trace.pass(Rule::Framing, "The reply goes back as JSON");
                sender.send(Some(reply)).ok();
            } else {
                trace.pass(Rule::Framing, "The reply is an event on an SSE stream");
                responder.event(&reply);
                sender.send(None).ok();
            }
        });
    }

    pub async fn send(self) {
        if self.replies.is_empty() {
            return self.incoming.accept_with_no_reply();
        }
        let replies: Result<Vec<Option<Value>>, _> = join_all(self.replies).await.into_iter().collect();
        let Ok(replies) = replies else {
            // A cancelled request is never answered, and its stream is never ended.
            if !self.transport.is_closed.get() {
                pending::<()>().await;
            }
            return;
        };
        let mut unsent: Vec<Value> = replies.into_iter().flatten().collect();
        let body = match unsent.len() {
            0 => return,
            1 => unsent.remove(0),
            _ => unsent.into(),
        };
        self.incoming.responder.json(200, self.transport.session_header(), &body);
    }
}
