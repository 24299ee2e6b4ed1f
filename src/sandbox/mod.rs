//! Runs the learner's TypeScript or Python: in a Worker in the page, in a Node child for the CLI.
//!
//! [`protocol`] lists what the two sides say to each other, and `runtime/` is the TypeScript on the other side.
//! `python/` is what runs inside Pyodide.

mod fetches;
mod handle;
mod language;
mod program;
pub mod protocol;

pub use fetches::OpenFetches;
pub use handle::{Handle, RunningOperation};
pub use language::Language;
pub use program::{MAX_SOURCE_BYTES, Program, Source};
pub use protocol::{Failure, FailureKind, Generation, Library, Notice};

use futures::future::join_all;
use futures::lock::Mutex;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use crate::platform::{self, BackgroundTask, Worker};
use crate::protocol::json;
use protocol::{Addressed, Command, Install, Operation, Pause, Ping, SetClock, Signal};

/// The watchdog counts its own ticks and not the time, so that a busy or hidden page blames nobody.
const TICKS_OF_PATIENCE: u32 = 8;
const TICKS_TO_START: u32 = 120;
/// The watchdog's handle.
const WATCHDOG: u32 = 1;
/// A program that never falls silent is not waited for beyond this.
const MAX_TRIPS_TO_SETTLE: usize = 8;

type Listener = Rc<dyn Fn(Signal)>;

#[derive(Clone)]
pub struct Sandbox(Rc<State>);

struct State {
    patience_ms: u32,
    running: RefCell<Option<Running>>,
    /// The libraries in the running worker. Locked while the worker starts or one is fetched.
    installed: Mutex<Vec<Library>>,
    /// By handle.
    listeners: RefCell<HashMap<u32, Listener>>,
    last_id: Cell<u32>,
    /// How many have crossed, in either direction.
    messages: Cell<u64>,
    /// Ticks left for the ping that is out, if one is.
    ticks_left: Cell<Option<u32>>,
    clock_ahead_ms: Cell<f64>,
}

struct Running {
    worker: Worker,
    _watchdog: BackgroundTask,
}

impl Sandbox {
    /// Code that blocks its thread for `patience_ms` is stopped. The worker starts at its first use.
    pub fn new(patience_ms: u32) -> Self {
        Self(Rc::new(State {
            patience_ms,
            running: RefCell::default(),
            installed: Mutex::default(),
            listeners: RefCell::default(),
            last_id: Cell::new(WATCHDOG),
            messages: Cell::default(),
            ticks_left: Cell::default(),
            clock_ahead_ms: Cell::default(),
        }))
    }

    /// The time that learner code sees, in milliseconds since 1970.
    pub fn now_ms(&self) -> f64 {
        platform::now() + self.clock_ahead_ms()
    }

    pub fn clock_ahead_ms(&self) -> f64 {
        self.0.clock_ahead_ms.get()
    }

    pub fn set_clock_ahead_ms(&self, ahead_ms: f64) {
        self.0.clock_ahead_ms.set(ahead_ms);
        self.post(&SetClock { ahead_ms });
    }

    /// Sends an operation whose output nobody waits for.
    pub fn post(&self, operation: &impl Operation) {
        self.send(None, operation);
    }

    fn send<Op: Operation>(&self, id: Option<u32>, args: &Op) {
        self.send_text(json::text_of(&Command { id, operation: Op::NAME, args }));
    }

    fn send_text(&self, text: String) {
        self.0.messages.update(|count| count + 1);
        if let Some(running) = &*self.0.running.borrow() {
            running.worker.post(text);
        }
    }

    fn is_running(&self) -> bool {
        self.0.running.borrow().is_some()
    }

    /// Starts the worker if need be, and gives it these libraries.
    pub async fn prepare(&self, libraries: &[Library]) -> Result<(), Failure> {
        let mut installed = self.0.installed.lock().await;
        if !self.is_running() {
            installed.clear();
            self.start_worker(&platform::bundle("runtime").await?)?;
        }
        let missing: Vec<Library> = libraries.iter().copied().filter(|library| !installed.contains(library)).collect();
        let sources = join_all(missing.iter().map(|library| platform::bundle(library.into()))).await;
        for (library, source) in missing.into_iter().zip(sources) {
            self.post(&Install { library, source: source? });
            installed.push(library);
        }
        Ok(())
    }

    /// Performs an operation with these libraries, and with any others that it turns out to need.
    pub async fn perform<Op: Operation>(&self, operation: &Op, libraries: &[Library]) -> Result<Op::Output, Failure> {
        self.prepare(libraries).await?;
        loop {
            match self.start(operation).last_signal().await {
                Signal::Needs(libraries) => self.prepare(&libraries).await?,
                last_signal => return handle::output_of(last_signal).and_then(handle::decode),
            }
        }
    }

    /// Lets `ms` pass, and then whatever is on its way arrive. The time passes among the program's own timers,
    /// so that a busy machine cannot change what comes first.
    pub async fn settle(&self, mut ms: u32) {
        for _ in 0..MAX_TRIPS_TO_SETTLE {
            let messages_if_quiet = self.0.messages.get() + 2;
            self.start(&Pause { ms }).last_signal().await;
            if self.0.messages.get() == messages_if_quiet {
                return;
            }
            ms = 0;
        }
    }

    fn start_worker(&self, runtime: &str) -> Result<(), String> {
        let state = Rc::downgrade(&self.0);
        let worker = Worker::start(runtime, move |text| {
            let Some(sandbox) = state.upgrade().map(Self) else { return };
            match text {
                Some(text) => sandbox.receive(text),
                None => sandbox.stop(FailureKind::Exit(1), "The sandbox ended, perhaps because it ran out of memory."),
            }
        })?;
        let tick_ms = self.0.patience_ms / TICKS_OF_PATIENCE;
        let watchdog = BackgroundTask::start(Self::watch(Rc::downgrade(&self.0), tick_ms));
        self.0.running.replace(Some(Running { worker, _watchdog: watchdog }));
        self.ping(TICKS_TO_START);
        self.set_clock_ahead_ms(self.clock_ahead_ms());
        Ok(())
    }

    fn ping(&self, ticks: u32) {
        self.0.ticks_left.set(Some(ticks));
        self.send(Some(WATCHDOG), &Ping {});
    }

    async fn watch(state: Weak<State>, tick_ms: u32) {
        loop {
            platform::sleep(tick_ms).await;
            let Some(sandbox) = state.upgrade().map(Self) else { return };
            match sandbox.0.ticks_left.get() {
                None => sandbox.ping(TICKS_OF_PATIENCE),
                Some(ticks @ 2..) => sandbox.0.ticks_left.set(Some(ticks - 1)),
                Some(_) => {
                    let seconds = sandbox.0.patience_ms / 1000;
                    let message = format!(
                        "Stopped: the code ran for {seconds} seconds without a pause. Look for a loop that never ends."
                    );
                    return sandbox.stop(FailureKind::Hang, &message);
                }
            }
        }
    }

    fn receive(&self, text: &str) {
        self.0.messages.update(|count| count + 1);
        let Addressed { to, signal } = read_message(text);
        if to == WATCHDOG {
            // Loading a library is the workbook's own work, so it gets as long as starting does.
            let is_loading = matches!(signal, Signal::Loading(true));
            return self.0.ticks_left.set(is_loading.then_some(TICKS_TO_START));
        }
        let listener = self.0.listeners.borrow().get(&to).cloned();
        if let Some(listener) = listener {
            listener(signal);
        }
    }

    /// Ends everything in the worker, and tells each handle why.
    fn stop(&self, kind: FailureKind, message: &str) {
        self.0.running.take();
        let failure = Failure { message: message.into(), line: None, kind };
        for listener in self.0.listeners.take().into_values() {
            listener(Signal::Failed(failure.clone()));
        }
    }
}

/// A message that cannot be read becomes a failure of the handle that it was for.
fn read_message(text: &str) -> Addressed {
    // The runtime writes valid JSON, so only its depth can fail to parse.
    let too_deep = |_| Failure::from("Stopped a message that is nested more than 128 levels deep.".to_owned());
    json::parse(text).map_err(too_deep).and_then(handle::decode).unwrap_or_else(|failure| {
        // The address comes first, and can still be read.
        let digits = text.trim_start_matches("{\"to\":").split(',').next().unwrap_or_default();
        Addressed { to: digits.parse().unwrap_or_default(), signal: Signal::Failed(failure) }
    })
}
