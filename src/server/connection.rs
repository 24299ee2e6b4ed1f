//! One server instance, as a factory made it, and the requests that it is working on.

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Generation, handler, reply, validation};
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{Era, Kind, Message, RpcError};
use crate::sandbox::{EarlyCall, Failure, Handle, Notice, Sandbox};
use crate::trace::{Trace, rules};

/// Takes a message to the client, and says whether anything was there to carry it.
pub type Outlet = Rc<dyn Fn(Value) -> bool>;

#[derive(Clone)]
pub struct Factory {
    pub sandbox: Sandbox,
    pub program: u32,
    pub index: u64,
    pub generation: Generation,
    pub notify: Rc<dyn Fn(Notice)>,
}

/// How a request arrived, and where the messages that belong to it go.
#[derive(Clone)]
pub struct Delivery {
    pub trace: Trace,
    pub outlet: Outlet,
    /// The HTTP request and its `authInfo`, for the handler's context. Null on stdio.
    pub http: Value,
}

pub struct InFlight {
    pub id: Value,
    pub delivery: Delivery,
    /// The sandbox operation that is running the handler.
    pub call: Cell<u32>,
    /// The level that a modern request set for itself.
    pub log_level: RefCell<Option<String>>,
    abort: AbortHandle,
}

pub struct Connection {
    pub handle: Handle,
    pub factory: Factory,
    pub era: Era,
    /// The instance's `info`, `capabilities` and `options`.
    pub made: Value,
    methods: RefCell<Value>,
    /// The client's `capabilities`, `info` and `version`.
    pub peer: RefCell<Value>,
    pub session_id: RefCell<Option<String>>,
    pub log_level: RefCell<Option<String>>,
    /// Carries the messages that belong to no request.
    pub unrelated: RefCell<Option<Outlet>>,
    /// The request that this instance was made for, if it is running already.
    pub early_call: Cell<Option<EarlyCall>>,
    pub in_flight: RefCell<Vec<Rc<InFlight>>>,
    /// The server's own requests to the client, by id.
    pub asked: RefCell<Vec<Option<oneshot::Sender<Value>>>>,
}

impl Factory {
    /// Runs the learner's factory. `request` lets it report what must be checked before that call.
    pub async fn connect(
        &self,
        era: Era,
        http: Value,
        request: Option<&Message>,
        trace: &Trace,
    ) -> Result<Rc<Connection>, Failure> {
        let handle = self.sandbox.handle();
        handle.listen(|_| {});
        let target = |request: &Message| object([("name", request.params()["name"].clone())]);
        let details = object([
            ("handle", handle.id.into()),
            ("program", self.program.into()),
            ("factory", self.index.into()),
            ("era", era.name().into()),
            ("http", http.clone()),
            (
                "request",
                request
                    .map(|request| object([("method", request.method().into()), ("params", target(request))]))
                    .into(),
            ),
        ]);
        let making = self.sandbox.call("instantiate", details, |_| {});
        let early_call = request.and_then(|request| handler::start_early(self, &handle, request, http));
        let made = making.outcome().await;
        let mut made =
            made.inspect_err(|failure| trace.refuse(rules::FACTORY, "", format!("Your factory failed: {failure}")))?;
        trace.pass(rules::FACTORY, "Your factory ran and made a server");
        let connection = Rc::new(Connection {
            handle,
            factory: self.clone(),
            era,
            methods: made["methods"].take().into(),
            early_call: early_call.filter(|_| made["isPlain"] == true).into(),
            made,
            peer: empty().into(),
            session_id: RefCell::default(),
            log_level: RefCell::default(),
            unrelated: RefCell::default(),
            in_flight: RefCell::default(),
            asked: RefCell::default(),
        });
        let weak = Rc::downgrade(&connection);
        connection.handle.listen(move |event| match (weak.upgrade(), event["event"].text()) {
            (Some(connection), "methods") => *connection.methods.borrow_mut() = event,
            (Some(connection), "outbound") => super::outbound::send(&connection, event),
            _ => {}
        });
        Ok(connection)
    }
}

/// Who answers a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// A handler given to `setRequestHandler`.
    Own,
    /// `McpServer`, from what was registered.
    Registry,
    BuiltIn,
}

impl Connection {
    pub fn generation(&self) -> Generation {
        self.factory.generation
    }

    pub fn declares(&self, capability: &str) -> bool {
        self.made["capabilities"].has(capability)
    }

    pub fn route(&self, method: &str) -> Option<Route> {
        let lists = |kind: &str| self.methods.borrow()[kind].items().iter().any(|known| known == method);
        match method {
            _ if self.generation().knows_modern_era() && self.era.lacks(method) => None,
            // Only a factory that returns one instance twice can hand a modern one to a legacy client.
            _ if self.made["wasModern"] == true && Era::Modern.lacks(method) => None,
            _ if lists("own") => Some(Route::Own),
            _ if lists("registry") => Some(Route::Registry),
            "initialize" | "ping" => Some(Route::BuiltIn),
            "server/discover" if self.era == Era::Modern => Some(Route::BuiltIn),
            "logging/setLevel" if self.declares("logging") => Some(Route::BuiltIn),
            _ => None,
        }
    }

    /// The reply, or `None` if the request is cancelled. It can be cancelled from the moment that this is called.
    pub fn answer(self: &Rc<Self>, request: Message, delivery: Delivery) -> LocalBoxFuture<'static, Option<Value>> {
        let (sender, flight) = oneshot::channel::<Rc<InFlight>>();
        let (id, connection) = (request.id().clone(), self.clone());
        let (work, abort) = abortable(async move {
            let flight = flight.await.ok()?;
            let method = request.method().to_owned();
            let outcome = connection.work_on(request, &flight).await;
            Some(reply::encode(&connection, &method, &flight, outcome))
        });
        let flight = Rc::new(InFlight { id, delivery, call: Cell::default(), log_level: RefCell::default(), abort });
        self.in_flight.borrow_mut().push(flight.clone());
        sender.send(flight.clone()).ok();
        let mut landing = Landing { connection: self.clone(), flight, is_answered: false };
        async move {
            let reply = work.await.ok().flatten();
            landing.finish(reply.is_some());
            reply
        }
        .boxed_local()
    }

    async fn work_on(self: &Rc<Self>, request: Message, flight: &Rc<InFlight>) -> Result<Value, RpcError> {
        let call = validation::admit(self, request, flight)?;
        handler::run(self, call, flight).await
    }

    /// Takes a notification, or an answer to one of the server's own requests.
    pub fn hear(&self, message: Message, trace: &Trace) {
        if message.kind != Kind::Notification {
            let id = message.id().plain().parse::<usize>().ok();
            let waiting = id.and_then(|id| self.asked.borrow_mut().get_mut(id)?.take());
            return match waiting.and_then(|waiting| waiting.send(message.json).ok()) {
                Some(()) => trace.pass(rules::METHOD, "The request that was waiting for this answer carries on"),
                None => trace.skip(rules::METHOD, "Nothing is waiting for an answer with this id, so it is dropped"),
            };
        }
        if message.method() == "notifications/cancelled" {
            return self.cancel(&message.params()["requestId"], trace);
        }
        if self.generation().knows_modern_era() && self.era.lacks(message.method()) {
            return trace.skip(rules::METHOD, "This era has no such notification, so it is dropped");
        }
        trace.pass(rules::METHOD, "The notification is passed on, if anything listens for it");
        let details =
            [("instance", self.handle.id.into()), ("peer", self.peer.borrow().clone()), ("notification", message.json)];
        self.factory.sandbox.post("hear", object(details));
    }

    fn cancel(&self, id: &Value, trace: &Trace) {
        let flights = self.in_flight.borrow();
        match flights.iter().rfind(|flight| flight.id == *id && self.generation().can_cancel(id)) {
            Some(flight) => {
                flight.abort.abort();
                trace.pass(rules::CANCEL, format!("Request `{id}` is cancelled: its abort signal fires"));
            }
            None => trace.skip(rules::CANCEL, format!("No request with id `{id}` is running here, so nothing happens")),
        }
    }

    pub fn close(&self) {
        self.in_flight.borrow().iter().for_each(|flight| flight.abort.abort());
        self.unrelated.take();
    }
}

/// Takes a request off the list however it ends, a client that hangs up included.
struct Landing {
    connection: Rc<Connection>,
    flight: Rc<InFlight>,
    is_answered: bool,
}

impl Landing {
    fn finish(&mut self, is_answered: bool) {
        self.is_answered = is_answered;
    }
}

impl Drop for Landing {
    fn drop(&mut self) {
        self.connection.in_flight.borrow_mut().retain(|other| !Rc::ptr_eq(other, &self.flight));
        if !self.is_answered {
            self.flight.delivery.trace.pass(
                rules::ABORT,
                "Cancelled: the abort signal fired, and no reply follows. Stopping the work is your job",
            );
        }
    }
}
