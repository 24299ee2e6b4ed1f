//! One server instance, as a factory made it, and the requests that it is working on. This file holds no check.

use futures::channel::oneshot;
use futures::future::{AbortHandle, AbortRegistration, Abortable};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::protocol::Era;
use crate::protocol::json::Loosely;
use crate::sandbox::protocol::{ClientDescription, HttpContext, InstanceDescription, Methods};
use crate::sandbox::{Generation, Handle, Notice, Sandbox};
use crate::trace::{Rule, Trace};

/// Takes a message to the client, and says whether anything was there to carry it.
pub type Outlet = Rc<dyn Fn(Value) -> bool>;

pub struct Instance {
    pub handle: Handle,
    pub generation: Generation,
    pub era: Era,
    pub description: InstanceDescription,
    pub notify: Rc<dyn Fn(Notice)>,
    /// The learner's code may add and remove handlers while it serves.
    pub methods: RefCell<Methods>,
    pub session: RefCell<Session>,
    /// Carries the messages that belong to no request.
    pub general_outlet: RefCell<Option<Outlet>>,
    active_requests: RefCell<Vec<Rc<ActiveRequest>>>,
    /// Whoever waits for the client's answer to a request of the server's own. Its id is its place here.
    awaited_answers: RefCell<Vec<Option<oneshot::Sender<Value>>>>,
}

/// What a legacy client has set up. A modern request brings all of this itself.
#[derive(Default)]
pub struct Session {
    pub client: ClientDescription,
    pub id: Option<String>,
    pub log_level: Option<String>,
}

/// Who answers a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// A handler given to `setRequestHandler`.
    LowLevel,
    /// `McpServer`, from what was registered.
    Registered,
    BuiltIn,
}

/// How a request arrived, and where the messages that belong to it go.
pub struct Delivery {
    pub trace: Trace,
    pub outlet: Outlet,
    /// `None` on stdio.
    pub http: Option<HttpContext>,
}

pub struct ActiveRequest {
    pub id: Value,
    pub delivery: Delivery,
    /// The sandbox operation that is running the handler.
    pub handler: Cell<Option<u32>>,
    /// The level that a modern request set for itself.
    pub log_level: RefCell<Option<String>>,
    abort: AbortHandle,
}

impl ActiveRequest {
    pub fn cancel(&self) {
        self.abort.abort();
    }
}

impl Instance {
    pub fn new(
        handle: Handle,
        generation: Generation,
        era: Era,
        description: InstanceDescription,
        notify: Rc<dyn Fn(Notice)>,
    ) -> Self {
        Self {
            handle,
            generation,
            era,
            methods: RefCell::new(description.methods.clone()),
            description,
            notify,
            session: RefCell::default(),
            general_outlet: RefCell::default(),
            active_requests: RefCell::default(),
            awaited_answers: RefCell::default(),
        }
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.handle.sandbox
    }

    pub fn declares(&self, capability: &str) -> bool {
        self.description.capabilities.has(capability)
    }

    /// Whether the SDK knows that this era has no such method. v1 knows of no eras.
    pub fn rules_out(&self, method: &str) -> bool {
        self.generation.knows_modern_era() && self.era.lacks(method)
    }

    pub fn route(&self, method: &str) -> Option<Route> {
        // Only a factory that returns one instance twice can hand a modern one to a legacy client.
        let is_marked_modern = self.description.has_served_modern_era;
        if self.rules_out(method) || (is_marked_modern && Era::Modern.lacks(method)) {
            return None;
        }
        let methods = self.methods.borrow();
        if methods.low_level.iter().any(|known| known == method) {
            return Some(Route::LowLevel);
        }
        if methods.registered.iter().any(|known| known == method) {
            return Some(Route::Registered);
        }
        let is_built_in = match method {
            "initialize" | "ping" => true,
            "server/discover" => self.era == Era::Modern,
            "logging/setLevel" => self.declares("logging"),
            _ => false,
        };
        is_built_in.then_some(Route::BuiltIn)
    }

    /// The oldest first.
    pub fn active_requests(&self) -> Vec<Rc<ActiveRequest>> {
        self.active_requests.borrow().clone()
    }

    pub fn begin_request(self: &Rc<Self>, id: Value, delivery: Delivery) -> RequestGuard {
        let (abort, cancellation) = AbortHandle::new_pair();
        let request =
            Rc::new(ActiveRequest { id, delivery, handler: Cell::default(), log_level: RefCell::default(), abort });
        self.active_requests.borrow_mut().push(request.clone());
        RequestGuard { instance: self.clone(), request, cancellation: Some(cancellation), is_answered: false }
    }

    /// The id for a request of the server's own, and where the client's answer will arrive.
    pub fn await_answer(&self) -> (usize, oneshot::Receiver<Value>) {
        let (sender, answer) = oneshot::channel();
        let mut awaited = self.awaited_answers.borrow_mut();
        awaited.push(Some(sender));
        (awaited.len() - 1, answer)
    }

    /// Says whether anyone was waiting for it.
    pub fn deliver_answer(&self, answer: Value) -> bool {
        let Ok(id) = answer["id"].plain().parse::<usize>() else { return false };
        let waiting = self.awaited_answers.borrow_mut().get_mut(id).and_then(Option::take);
        waiting.is_some_and(|waiting| waiting.send(answer).is_ok())
    }

    pub fn close(&self) {
        self.active_requests.borrow().iter().for_each(|request| request.cancel());
        self.general_outlet.take();
    }
}

/// Takes a request off the list however it ends, a client that hangs up included.
pub struct RequestGuard {
    pub request: Rc<ActiveRequest>,
    instance: Rc<Instance>,
    cancellation: Option<AbortRegistration>,
    is_answered: bool,
}

impl RequestGuard {
    pub async fn unless_cancelled<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let outcome = Abortable::new(work, self.cancellation.take()?).await.ok();
        self.is_answered = outcome.is_some();
        outcome
    }
}

impl Drop for RequestGuard {
    fn drop(&mut self) {
        self.instance.active_requests.borrow_mut().retain(|other| !Rc::ptr_eq(other, &self.request));
        if !self.is_answered {
            let text = "Cancelled: the abort signal fired, and no reply follows. Stopping the work is your job";
            self.request.delivery.trace.pass(Rule::Abort, text);
        }
    }
}
