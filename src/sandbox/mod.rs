//! Runs the learner's TypeScript: in a Worker in the page, in a Node child for the CLI.
//!
//! Rust picks a number for everything that lives on the other side, and the runtime addresses its messages to those
//! numbers. `runtime/main.ts` lists the operations.

mod call;
mod program;
mod streams;

pub use call::{Call, EarlyCall, Handle};
pub use program::{Failure, FailureKind, Launch, MAX_SOURCE_BYTES, Notice, Program, Source};
pub use streams::Streams;

use futures::lock::Mutex;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use crate::platform::{self, Task, Worker};
use crate::protocol::json::{self, Loosely, object};

/// The watchdog counts its own ticks and not the time, so that a busy or hidden page blames nobody.
const TICKS_OF_PATIENCE: u32 = 8;
const TICKS_TO_START: u32 = 120;
/// The address of the watchdog's ping.
const PING: u32 = 1;
/// A program that never falls silent is not waited for beyond this.
const MAX_TRIPS_TO_SETTLE: usize = 8;

type Listener = Rc<dyn Fn(Value)>;

#[derive(Clone)]
pub struct Sandbox(Rc<Shared>);

struct Shared {
    patience_ms: u32,
    running: RefCell<Option<(Worker, Task)>>,
    /// The libraries in the running worker. Locked while the worker starts or one is fetched.
    installed: Mutex<Vec<String>>,
    listeners: RefCell<HashMap<u32, Listener>>,
    last_id: Cell<u32>,
    /// How many have crossed, in either direction.
    messages: Cell<u64>,
    /// Ticks left for the ping that is out, if one is.
    ticks_left: Cell<Option<u32>>,
    clock_offset_ms: Cell<f64>,
}

impl Sandbox {
    /// Code that blocks its thread for `patience_ms` is stopped. The worker starts at its first use.
    pub fn new(patience_ms: u32) -> Self {
        Self(Rc::new(Shared {
            patience_ms,
            running: RefCell::default(),
            installed: Mutex::default(),
            listeners: RefCell::default(),
            last_id: Cell::new(PING),
            messages: Cell::default(),
            ticks_left: Cell::default(),
            clock_offset_ms: Cell::default(),
        }))
    }

    /// The time that learner code sees, in milliseconds since 1970.
    pub fn now(&self) -> f64 {
        platform::now() + self.clock_offset_ms()
    }

    pub fn clock_offset_ms(&self) -> f64 {
        self.0.clock_offset_ms.get()
    }

    pub fn set_clock_offset_ms(&self, offset: f64) {
        self.0.clock_offset_ms.set(offset);
        self.post("clock", object([("offset", offset.into())]));
    }

    /// Sends an operation that needs no answer.
    pub fn post(&self, operation: &str, mut details: Value) {
        details["op"] = operation.into();
        self.0.messages.update(|count| count + 1);
        if let Some((worker, _)) = &*self.0.running.borrow() {
            worker.post(details.to_string());
        }
    }

    /// Starts the worker if need be, and gives it these libraries.
    pub async fn prepare(&self, libraries: &[String]) -> Result<(), Failure> {
        let mut installed = self.0.installed.lock().await;
        if self.0.running.borrow().is_none() {
            installed.clear();
            self.start(&platform::bundle("runtime").await?)?;
        }
        let missing: Vec<&String> = libraries.iter().filter(|name| !installed.contains(name)).collect();
        let sources = futures::future::join_all(missing.iter().map(|name| platform::bundle(name))).await;
        for (name, source) in missing.into_iter().zip(sources) {
            self.post("install", object([("name", name.as_str().into()), ("source", source?.into())]));
            installed.push(name.clone());
        }
        Ok(())
    }

    /// Performs an operation, fetching the libraries that it turns out to need.
    pub async fn perform(&self, operation: &str, details: &Value, mut needs: Vec<String>) -> Result<Value, Failure> {
        loop {
            self.prepare(&needs).await?;
            let answer = self.call(operation, details.clone(), |_| {}).answer().await;
            if !answer.has("needs") {
                return call::outcome(answer);
            }
            needs = answer["needs"].items().iter().map(Loosely::plain).collect();
        }
    }

    /// Lets `ms` pass, and then whatever is on its way arrive. The time passes among the program's own timers,
    /// so that a busy machine cannot change what comes first.
    pub async fn settle(&self, mut ms: u32) {
        for _ in 0..MAX_TRIPS_TO_SETTLE {
            let if_quiet = self.0.messages.get() + 2;
            self.call("pause", object([("ms", std::mem::take(&mut ms).into())]), |_| {}).answer().await;
            if self.0.messages.get() == if_quiet {
                return;
            }
        }
    }

    fn start(&self, runtime: &str) -> Result<(), String> {
        let weak = Rc::downgrade(&self.0);
        let worker = Worker::start(runtime, move |text| match (weak.upgrade().map(Self), text) {
            (Some(sandbox), Some(text)) => sandbox.deliver(text),
            (Some(sandbox), None) => {
                let message = "The sandbox ended, perhaps because it ran out of memory.";
                sandbox.stop(object([("message", message.into()), ("exitCode", 1.into())]))
            }
            (None, _) => {}
        })?;
        let watchdog = Task::start(Self::watch(Rc::downgrade(&self.0), self.0.patience_ms / TICKS_OF_PATIENCE));
        self.0.running.replace(Some((worker, watchdog)));
        self.ping(TICKS_TO_START);
        self.set_clock_offset_ms(self.clock_offset_ms());
        Ok(())
    }

    fn ping(&self, ticks: u32) {
        self.0.ticks_left.set(Some(ticks));
        self.post("ping", object([("id", PING.into())]));
    }

    async fn watch(weak: Weak<Shared>, tick_ms: u32) {
        loop {
            platform::sleep(tick_ms).await;
            let Some(sandbox) = weak.upgrade().map(Self) else { return };
            match sandbox.0.ticks_left.get() {
                None => sandbox.ping(TICKS_OF_PATIENCE),
                Some(ticks @ 2..) => sandbox.0.ticks_left.set(Some(ticks - 1)),
                Some(_) => {
                    let seconds = sandbox.0.patience_ms / 1000;
                    let reason = format!(
                        "Stopped: the code ran for {seconds} seconds without a pause. Look for a loop that never ends."
                    );
                    return sandbox.stop(object([("message", reason.into()), ("kind", "hang".into())]));
                }
            }
        }
    }

    fn deliver(&self, text: &str) {
        self.0.messages.update(|count| count + 1);
        self.dispatch(json::parse(text).unwrap_or_else(|_| too_deep(text)));
    }

    fn dispatch(&self, message: Value) {
        let address = message["to"].as_u64().unwrap_or_default() as u32;
        if address == PING {
            // Loading a library is the workbook's own work, so it gets as long as starting does.
            return self.0.ticks_left.set((message["isLoading"] == true).then_some(TICKS_TO_START));
        }
        let listener = self.0.listeners.borrow().get(&address).cloned();
        if let Some(listener) = listener {
            listener(message);
        }
    }

    /// Ends everything in the worker, and tells each handle why.
    fn stop(&self, failure: Value) {
        self.0.running.take();
        let mut stopped = failure.clone();
        stopped["error"] = failure;
        stopped["event"] = "stopped".into();
        for listener in self.0.listeners.take().into_values() {
            listener(stopped.clone());
        }
    }
}

/// The runtime writes valid JSON, so only its depth can fail. The address comes first and can still be read.
fn too_deep(text: &str) -> Value {
    let address = text.trim_start_matches("{\"to\":").split(',').next().and_then(|digits| digits.parse::<u32>().ok());
    let failure = object([("message", "Stopped a message that is nested more than 128 levels deep.".into())]);
    object([("to", address.into()), ("error", failure)])
}
