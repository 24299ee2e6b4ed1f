//! Things that live in the sandbox for as long as Rust holds them.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Failure, Sandbox};
use crate::protocol::json::{Loosely, object};

/// A program, a server instance or an operation. Dropping it ends that thing.
pub struct Handle {
    pub id: u32,
    pub sandbox: Sandbox,
}

impl Handle {
    pub fn listen(&self, listener: impl Fn(Value) + 'static) {
        self.sandbox.0.listeners.borrow_mut().insert(self.id, Rc::new(listener));
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // Released after the borrow, because the listener may own other handles.
        let listener = self.sandbox.0.listeners.borrow_mut().remove(&self.id);
        if listener.is_some() {
            self.sandbox.post("drop", object([("handle", self.id.into())]));
        }
    }
}

/// An operation under way. Dropping it fires the operation's abort signal.
pub struct Call {
    pub handle: Handle,
    answer: oneshot::Receiver<Value>,
}

impl Call {
    fn listening(handle: Handle, on_event: impl Fn(Value) + 'static) -> Self {
        let (sender, answer) = oneshot::channel();
        if handle.sandbox.0.running.borrow().is_some() {
            let sender = Cell::new(Some(sender));
            handle.listen(move |message| {
                if message.has("event") && !message.has("error") {
                    on_event(message);
                } else if let Some(sender) = sender.take() {
                    sender.send(message).ok();
                }
            });
        }
        Self { handle, answer }
    }

    pub async fn outcome(self) -> Result<Value, Failure> {
        outcome(self.answer().await)
    }

    pub(super) async fn answer(self) -> Value {
        let Self { handle, answer } = self;
        let answer = answer.await;
        // It has ended by itself, so there is nothing to drop.
        let _listener = handle.sandbox.0.listeners.borrow_mut().remove(&handle.id);
        answer.unwrap_or_else(|_| object([("error", object([("message", "The sandbox has stopped.".into())]))]))
    }
}

/// An operation whose messages are being kept. Dropping it fires the operation's abort signal.
pub struct EarlyCall {
    pub handle: Handle,
    unheard: Rc<RefCell<Vec<Value>>>,
}

impl EarlyCall {
    /// Delivers what was kept, in order, and carries on as an ordinary call.
    pub fn take_up(self, on_event: impl Fn(Value) + 'static) -> Call {
        let call = Call::listening(self.handle, on_event);
        for message in self.unheard.take() {
            call.handle.sandbox.dispatch(message);
        }
        call
    }
}

pub(super) fn outcome(mut answer: Value) -> Result<Value, Failure> {
    answer.remove("ok").ok_or_else(|| match answer.get("needs") {
        Some(names) => format!("The sandbox has not loaded {names}. Name what you use in a plain import.").into(),
        None => Failure::from_json(&answer["error"]),
    })
}

impl Sandbox {
    pub fn handle(&self) -> Handle {
        self.0.last_id.update(|id| id + 1);
        Handle { id: self.0.last_id.get(), sandbox: self.clone() }
    }

    /// Starts an operation at once. `on_event` hears what it reports along the way.
    pub fn call(&self, operation: &str, details: Value, on_event: impl Fn(Value) + 'static) -> Call {
        Call::listening(self.begin(operation, details), on_event)
    }

    /// Starts an operation on `subject` before anyone is ready for what the two of them say.
    pub fn call_early(&self, operation: &str, details: Value, subject: &Handle) -> EarlyCall {
        let early = EarlyCall { handle: self.begin(operation, details), unheard: Rc::default() };
        for handle in [&early.handle, subject] {
            let unheard = early.unheard.clone();
            handle.listen(move |message| unheard.borrow_mut().push(message));
        }
        early
    }

    fn begin(&self, operation: &str, mut details: Value) -> Handle {
        let handle = self.handle();
        details["id"] = handle.id.into();
        self.post(operation, details);
        handle
    }
}
