//! Things that live in the sandbox for as long as Rust holds them.

use futures::channel::oneshot;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::Sandbox;
use super::protocol::{Failure, Operation, Release, Signal};

/// A program, a server instance or an operation. Dropping it ends that thing.
pub struct Handle {
    pub id: u32,
    pub sandbox: Sandbox,
}

impl Handle {
    pub(super) fn on_signal(&self, listener: impl Fn(Signal) + 'static) {
        self.sandbox.0.listeners.borrow_mut().insert(self.id, Rc::new(listener));
    }

    /// Listens for events. One that cannot be read goes to `listener` as a failure.
    pub fn on_event<Event: DeserializeOwned>(&self, listener: impl Fn(Result<Event, Failure>) + 'static) {
        self.on_signal(move |signal| {
            if let Signal::Event(event) = signal {
                listener(decode(event));
            }
        });
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // Released after the borrow, because the listener may own other handles.
        let listener = self.sandbox.0.listeners.borrow_mut().remove(&self.id);
        if listener.is_some() {
            self.sandbox.post(&Release { handle: self.id });
        }
    }
}

/// The runtime passes on some of the learner's values, so a message may hold a wrong type.
pub(super) fn decode<Type: DeserializeOwned>(json: Value) -> Result<Type, Failure> {
    serde_json::from_value(json).map_err(unreadable)
}

fn unreadable(error: serde_json::Error) -> Failure {
    format!("The file gave the SDK a value of the wrong type: {error}.").into()
}

/// An operation under way. Dropping it fires the operation's abort signal.
pub struct RunningOperation<Output> {
    pub handle: Handle,
    last_signal: oneshot::Receiver<Signal>,
    output: PhantomData<Output>,
}

impl<Output: DeserializeOwned> RunningOperation<Output> {
    pub async fn output(self) -> Result<Output, Failure> {
        output_of(self.last_signal().await).and_then(decode)
    }

    pub(super) fn last_signal(self) -> impl Future<Output = Signal> + use<Output> {
        wait_for_end(self.handle, self.last_signal)
    }
}

async fn wait_for_end(handle: Handle, last_signal: oneshot::Receiver<Signal>) -> Signal {
    let signal = last_signal.await;
    // It has ended by itself, so there is nothing to release.
    let _listener = handle.sandbox.0.listeners.borrow_mut().remove(&handle.id);
    signal.unwrap_or_else(|_| Signal::Failed("The sandbox has stopped.".to_owned().into()))
}

pub(super) fn output_of(last_signal: Signal) -> Result<Value, Failure> {
    match last_signal {
        Signal::Done(output) => Ok(output),
        Signal::Failed(failure) => Err(failure),
        Signal::Needs(_) | Signal::Event(_) | Signal::Loading(_) => {
            Err("The sandbox has not loaded a library that this needs. Name what you use in a plain import."
                .to_owned()
                .into())
        }
    }
}

impl Sandbox {
    pub fn new_handle(&self) -> Handle {
        self.0.last_id.update(|id| id + 1);
        Handle { id: self.0.last_id.get(), sandbox: self.clone() }
    }

    /// Starts an operation at once.
    pub fn start<Op: Operation>(&self, operation: &Op) -> RunningOperation<Op::Output> {
        self.begin(operation, Box::new(|_| Ok(())))
    }

    /// Starts an operation that reports events along the way.
    pub fn start_with_events<Op: Operation, Event: DeserializeOwned>(
        &self,
        operation: &Op,
        on_event: impl Fn(Event) + 'static,
    ) -> RunningOperation<Op::Output> {
        self.begin(operation, Box::new(move |event| decode(event).map(&on_event)))
    }

    fn begin<Op: Operation>(&self, operation: &Op, on_event: EventListener) -> RunningOperation<Op::Output> {
        let handle = self.new_handle();
        self.send(Some(handle.id), operation);
        let last_signal = self.listen_until_end(&handle, on_event);
        RunningOperation { handle, last_signal, output: PhantomData }
    }

    fn listen_until_end(&self, handle: &Handle, on_event: EventListener) -> oneshot::Receiver<Signal> {
        let (sender, last_signal) = oneshot::channel();
        if !self.is_running() {
            return last_signal;
        }
        let sender = Cell::new(Some(sender));
        handle.on_signal(move |signal| {
            let last = match signal {
                Signal::Event(event) => on_event(event).err().map(Signal::Failed),
                other => Some(other),
            };
            if let Some(last) = last
                && let Some(sender) = sender.take()
            {
                sender.send(last).ok();
            }
        });
        last_signal
    }
}

type EventListener = Box<dyn Fn(Value) -> Result<(), Failure>>;
