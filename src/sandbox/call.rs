//! Things that live in the sandbox for as long as Rust holds them.

use futures::channel::oneshot;
use serde_json::Value;
use std::cell::Cell;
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
    pub fn call(&self, operation: &str, mut details: Value, on_event: impl Fn(Value) + 'static) -> Call {
        let handle = self.handle();
        let (sender, answer) = oneshot::channel();
        if self.0.running.borrow().is_some() {
            let sender = Cell::new(Some(sender));
            handle.listen(move |message| {
                if message.has("event") && !message.has("error") {
                    on_event(message);
                } else if let Some(sender) = sender.take() {
                    sender.send(message).ok();
                }
            });
        }
        details["id"] = handle.id.into();
        self.post(operation, details);
        Call { handle, answer }
    }
}
