//! Moves bytes to a server, and files what comes back under the right exchange.

use futures::StreamExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use std::cell::{Cell, Ref};
use std::rc::{Rc, Weak};

use super::{Answerer, Client, Ending, Exchange, Frame, Order, Outgoing, Session};
use crate::platform::{self, Task};
use crate::protocol::envelope::SUBSCRIPTION_ID;
use crate::protocol::headers::{self, EVENT_STREAM};
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Kind};
use crate::trace::Trace;
use crate::transport::http::{Part, Request, Response};
use crate::transport::sse;

const RETRY_MS: u32 = 1000;
const ANSWER_POLL_MS: u32 = 50;

/// The client's end of a transport.
pub enum Link {
    /// The last argument asks a balancer for one replica.
    Http(Box<dyn Fn(Request, Trace, Option<usize>) -> Response>),
    /// Writes a line, and ends when nothing more will come of it. Output goes to [`Client::hear`].
    Stdio(Box<dyn Fn(String, Trace) -> LocalBoxFuture<'static, ()>>),
}

/// An exchange that has not ended.
pub(super) struct Flight {
    pub exchange: Rc<Exchange>,
    pub order: Order,
    pub answerer: Answerer,
    /// The server's own requests that the user is still answering, or whose answers it is still reading.
    pub pending_answers: Rc<Cell<usize>>,
    _carrying: Task,
}

impl Client {
    /// Sends the bytes as they are. `order` says who is calling, for anything that must be sent on their behalf.
    pub fn transmit(self: &Rc<Self>, sent: Outgoing, order: &Order, answerer: Answerer) -> Rc<Exchange> {
        let (text, http) = (sent.body.text.clone(), sent.http.clone());
        let exchange = Rc::new(Exchange::new(Some(sent)));
        let (client, carried) = (Rc::downgrade(self), exchange.clone());
        let carrying = match (&self.link, http) {
            (Link::Http(fetch), Some(head)) => {
                let response = fetch(Request { body: text, ..head }, exchange.trace.clone(), order.replica);
                Task::start(carry_response(client, carried, response, order.clone()))
            }
            (Link::Stdio(write), None) => Task::start(carry_line(client, carried, write(text, exchange.trace.clone()))),
            _ => Task::start(async move { finish(&client, &carried) }),
        };
        let flight = Flight {
            exchange: exchange.clone(),
            order: order.clone(),
            answerer,
            pending_answers: Rc::default(),
            _carrying: carrying,
        };
        self.flights.borrow_mut().push(flight);
        (self.observer)(&exchange);
        exchange
    }

    /// Takes what a stdio server wrote.
    pub fn hear(self: &Rc<Self>, output: &str) {
        let lines = self.stdout.borrow_mut().push(output);
        for frame in lines.into_iter().filter(|line| !line.trim().is_empty()).map(Frame::new) {
            let exchange = self.owner_of(&frame).unwrap_or_else(|| {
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

    fn owner_of(&self, frame: &Frame) -> Option<Rc<Exchange>> {
        let (flights, kind, json) = (self.flights.borrow(), frame.kind()?, &frame.json);
        let mut open = flights.iter().map(|flight| &flight.exchange);
        let (subscription, token) = (&json["params"]["_meta"][SUBSCRIPTION_ID], &json["params"]["progressToken"]);
        let owner = match kind {
            Kind::Result | Kind::Error => open.find(|exchange| exchange.request()["id"] == json["id"]),
            _ if !subscription.is_null() => open.find(|exchange| exchange.request()["id"] == *subscription),
            _ if !token.is_null() => {
                open.find(|exchange| exchange.request()["params"]["_meta"]["progressToken"] == *token)
            }
            _ => open.rfind(|exchange| {
                exchange.request().has("id") && !matches!(exchange.method(), "" | "subscriptions/listen")
            }),
        };
        owner.cloned()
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
        exchange.receive(frame);
        (self.observer)(exchange);
        if let Some(question) = question {
            self.answer_request(exchange, question);
        }
    }

    /// Stops carrying an exchange. On HTTP that hangs up.
    pub(super) fn end(&self, exchange: &Rc<Exchange>, ending: Ending) {
        let landed: Vec<Flight> =
            self.flights.borrow_mut().extract_if(.., |flight| Rc::ptr_eq(&flight.exchange, exchange)).collect();
        if !landed.is_empty() {
            exchange.end(ending);
            (self.observer)(exchange);
        }
    }

    pub(super) fn flight_of(&self, exchange: &Rc<Exchange>) -> Option<Ref<'_, Flight>> {
        Ref::filter_map(self.flights.borrow(), |flights| {
            flights.iter().find(|flight| Rc::ptr_eq(&flight.exchange, exchange))
        })
        .ok()
    }

    pub(super) fn is_answering(&self, exchange: &Rc<Exchange>) -> bool {
        self.flight_of(exchange).is_some_and(|flight| flight.pending_answers.get() > 0)
    }

    pub fn open_exchanges(&self) -> Vec<Rc<Exchange>> {
        self.flights.borrow().iter().map(|flight| flight.exchange.clone()).collect()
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
        platform::sleep(ANSWER_POLL_MS).await;
    }
    let is_subscribed = exchange.method() == "subscriptions/listen" && !exchange.received().is_empty();
    if !is_subscribed {
        finish(&client, &exchange);
    }
}

async fn carry_response(weak: Weak<Client>, exchange: Rc<Exchange>, mut response: Response, order: Order) {
    let mut events = sse::Reader::default();
    loop {
        let (mut is_stream, mut body) = (false, String::new());
        while let Some(part) = response.next().await {
            let Some(client) = weak.upgrade() else { return };
            match part {
                Part::Head(head) => {
                    is_stream = head.headers.is_type(EVENT_STREAM);
                    exchange.set_head(head);
                    if is_stream {
                        (client.observer)(&exchange);
                    }
                }
                Part::Chunk(text) if is_stream => {
                    events.push(&text).into_iter().for_each(|data| client.take(&exchange, Frame::new(data)))
                }
                Part::Chunk(text) => body.push_str(&text),
            }
            // A resumed stream may stay open after its reply.
            if events.last_id.is_some()
                && exchange.reply()["id"] == exchange.request()["id"]
                && exchange.request().has("id")
            {
                break;
            }
        }
        if !body.is_empty()
            && let Some(client) = weak.upgrade()
        {
            client.take(&exchange, Frame::new(body.clone()));
        }
        // In the legacy era a stream that breaks before its reply is picked up again with a GET.
        let is_broken = order.era == Era::Legacy && exchange.request().has("id") && exchange.reply().is_null();
        let Some(last_id) = events.last_id.take().filter(|_| is_broken) else { return finish(&weak, &exchange) };
        platform::sleep(events.retry_ms.unwrap_or(RETRY_MS)).await;
        let Some(client) = weak.upgrade() else { return };
        let resume = Order {
            verb: Some("GET".into()),
            headers: vec![("Last-Event-ID".into(), Some(last_id))],
            ..order.sibling("", Value::Null)
        };
        let (Link::Http(fetch), Some(request)) = (&client.link, client.compose(&resume, false).http) else { return };
        response = fetch(request, Trace::default(), order.replica);
    }
}
