//! Moves bytes to a server, and files what comes back under the right exchange.

use futures::StreamExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use std::cell::{Cell, Ref};
use std::rc::{Rc, Weak};

use super::incoming::{ResponseReader, owner_of};
use super::{Answerer, Client, Ending, Exchange, Frame, Outgoing, RequestSpec, Session};
use crate::platform::{self, BackgroundTask};
use crate::protocol::headers;
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Headers, Kind};
use crate::trace::Trace;
use crate::transport::http::{ENDPOINT, HOST, Part, Request, Response};

const RETRY_MS: u32 = 1000;

/// The client's end of a transport.
pub enum Link {
    /// The last argument asks a balancer for one replica.
    Http(Box<dyn Fn(Request, Trace, Option<usize>) -> Response>),
    /// Writes a line, and ends when nothing more will come of it. Output goes to [`Client::read_stdout`].
    Stdio(Box<dyn Fn(String, Trace) -> LocalBoxFuture<'static, ()>>),
}

/// What a client knows of the far end of its link. The default is the server in memory.
pub struct Remote {
    pub host: String,
    pub path: String,
    /// They go with each request.
    pub headers: Headers,
    /// A real legacy server may ask things at any time, on HTTP by a GET stream. The client then opens one, and answers.
    pub is_real: bool,
    /// No request times out while this holds.
    pub is_starting: Rc<Cell<bool>>,
}

impl Default for Remote {
    fn default() -> Self {
        Self {
            host: HOST.into(),
            path: ENDPOINT.into(),
            headers: Headers::default(),
            is_real: false,
            is_starting: Rc::default(),
        }
    }
}

/// An exchange that has not ended.
pub(super) struct PendingRequest {
    pub exchange: Rc<Exchange>,
    pub spec: RequestSpec,
    pub answerer: Answerer,
    /// The server's own requests that the user is still answering, or whose answers it is still reading.
    pub pending_answers: Rc<Cell<usize>>,
    _carrying: BackgroundTask,
}

impl Client {
    /// Sends the bytes as they are. `spec` says who is calling, for anything that must be sent on their behalf.
    pub fn transmit(self: &Rc<Self>, sent: Outgoing, spec: &RequestSpec, answerer: Answerer) -> Rc<Exchange> {
        let text = sent.body.text.clone();
        let http = sent.http.clone();
        let exchange = Rc::new(Exchange::new(Some(sent)));
        let client = Rc::downgrade(self);
        let carried = exchange.clone();
        let carrying = match (&self.link, http) {
            (Link::Http(fetch), Some(head)) => {
                let response = fetch(Request { body: text, ..head }, exchange.trace.clone(), spec.replica);
                BackgroundTask::start(carry_response(client, carried, response, spec.clone()))
            }
            (Link::Stdio(write), None) => {
                BackgroundTask::start(carry_line(client, carried, write(text, exchange.trace.clone())))
            }
            _ => BackgroundTask::start(async move { finish(&client, &carried) }),
        };
        let request = PendingRequest {
            exchange: exchange.clone(),
            spec: spec.clone(),
            answerer,
            pending_answers: Rc::default(),
            _carrying: carrying,
        };
        self.pending_requests.borrow_mut().push(request);
        (self.on_exchange)(&exchange);
        exchange
    }

    /// Takes what a stdio server wrote.
    pub fn read_stdout(self: &Rc<Self>, output: &str) {
        let lines = self.stdout.borrow_mut().push(output);
        for frame in lines.into_iter().filter(|line| !line.trim().is_empty()).map(Frame::new) {
            let exchange = owner_of(&frame, &self.open_exchanges()).unwrap_or_else(|| {
                let unasked = Rc::new(Exchange::new(None));
                unasked.end(Ending::Finished);
                unasked
            });
            let is_reply = frame.kind().is_some_and(Kind::is_reply) && exchange.sent.is_some();
            self.take(&exchange, frame);
            if is_reply {
                self.end(&exchange, Ending::Finished);
            }
        }
    }

    /// The start of a line that has had no newline yet.
    pub fn unfinished_stdout(&self) -> String {
        crate::protocol::json::clip(self.stdout.borrow().unfinished(), 200)
    }

    fn take(self: &Rc<Self>, exchange: &Rc<Exchange>, frame: Frame) {
        let result = &frame.json["result"];
        if exchange.method() == "tools/list" {
            let named = result["tools"].items().iter().map(|tool| (tool["name"].plain(), tool["inputSchema"].clone()));
            self.schemas.borrow_mut().extend(named);
        } else if exchange.method() == "initialize" && result.is_object() {
            let id = exchange.head().as_ref().and_then(|head| head.headers.get(headers::SESSION));
            self.session.replace(Some(Session { id, version: result["protocolVersion"].plain() }));
        }
        let question = (frame.kind() == Some(Kind::Request)).then(|| frame.json.clone());
        // A question on the GET stream is for whoever made the latest call.
        let is_on_get_stream = question.is_some() && exchange.method().is_empty();
        let call = is_on_get_stream.then(|| owner_of(&frame, &self.open_exchanges())).flatten();
        exchange.receive(frame);
        (self.on_exchange)(exchange);
        if let Some(question) = question {
            self.answer_request(call.as_ref().unwrap_or(exchange), question);
        }
    }

    /// Stops carrying an exchange. On HTTP that hangs up.
    pub(super) fn end(&self, exchange: &Rc<Exchange>, ending: Ending) {
        let ended: Vec<PendingRequest> = self
            .pending_requests
            .borrow_mut()
            .extract_if(.., |request| Rc::ptr_eq(&request.exchange, exchange))
            .collect();
        if !ended.is_empty() {
            exchange.end(ending);
            (self.on_exchange)(exchange);
        }
    }

    pub(super) fn pending_request(&self, exchange: &Rc<Exchange>) -> Option<Ref<'_, PendingRequest>> {
        Ref::filter_map(self.pending_requests.borrow(), |pending_requests| {
            pending_requests.iter().find(|request| Rc::ptr_eq(&request.exchange, exchange))
        })
        .ok()
    }

    pub(super) fn is_answering(&self, exchange: &Rc<Exchange>) -> bool {
        self.pending_request(exchange).is_some_and(|request| request.pending_answers.get() > 0)
    }

    pub fn open_exchanges(&self) -> Vec<Rc<Exchange>> {
        self.pending_requests.borrow().iter().map(|request| request.exchange.clone()).collect()
    }

    /// Drops everything that is open, without a word to the server.
    pub fn hang_up(&self) {
        self.open_exchanges().iter().for_each(|exchange| self.end(exchange, Ending::Cancelled));
    }
}

fn finish(client: &Weak<Client>, exchange: &Rc<Exchange>) {
    if let Some(client) = client.upgrade() {
        client.end(exchange, Ending::Finished);
    }
}

async fn carry_line(client: Weak<Client>, exchange: Rc<Exchange>, written: LocalBoxFuture<'static, ()>) {
    written.await;
    // A server that has asked something is not silent: it is waiting for us.
    while client.upgrade().is_some_and(|client| client.is_answering(&exchange)) {
        exchange.changed().await;
    }
    let is_subscribed = exchange.method() == "subscriptions/listen" && !exchange.received().is_empty();
    if !is_subscribed {
        finish(&client, &exchange);
    }
}

async fn carry_response(weak: Weak<Client>, exchange: Rc<Exchange>, mut response: Response, spec: RequestSpec) {
    let mut reader = ResponseReader::default();
    loop {
        while let Some(part) = response.next().await {
            let Some(client) = weak.upgrade() else { return };
            let is_head = matches!(part, Part::Head(_));
            for frame in reader.read(&exchange, part) {
                client.take(&exchange, frame);
            }
            if is_head && reader.is_stream() {
                (client.on_exchange)(&exchange);
            }
            // A resumed stream may stay open after its reply.
            let is_answered = || exchange.request().has("id") && exchange.reply()["id"] == exchange.request()["id"];
            if reader.events.last_id.is_some() && is_answered() {
                break;
            }
        }
        if let (Some(body), Some(client)) = (reader.finish(), weak.upgrade()) {
            client.take(&exchange, body);
        }

        // In the legacy era a stream that breaks before its reply is picked up again with a GET.
        let is_broken = spec.era == Era::Legacy && exchange.request().has("id") && exchange.reply().is_null();
        let (Some(last_id), true) = (reader.events.last_id.take(), is_broken) else { return finish(&weak, &exchange) };
        platform::sleep(reader.events.retry_ms.unwrap_or(RETRY_MS)).await;
        let Some(client) = weak.upgrade() else { return };
        let resume = RequestSpec {
            verb: Some("GET".into()),
            headers: vec![("Last-Event-ID".into(), Some(last_id))],
            ..spec.for_same_caller("", Value::Null)
        };
        let (Link::Http(fetch), Some(request)) = (&client.link, client.compose(&resume, false).http) else { return };
        response = fetch(request, Trace::default(), spec.replica);
    }
}
