//! One evaluation of one file: the sandbox's equivalent of a Node process.

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{Either, Shared, select};
use serde::Serialize;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use super::{Handle, Sandbox};
use crate::protocol::json::{Loosely, object};
use crate::transport::Transport;

pub const MAX_SOURCE_BYTES: usize = 1024 * 1024;
/// The most messages and console lines in five seconds: for an exercise, and for a server on its author's machine.
const FLOOD_LIMITS: [u32; 2] = [2_000, 1_000_000];

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Source {
    pub text: String,
    /// Lesson files are compiled when the site is built, so that a first visit needs no compiler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiled: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub async fn compile(&mut self, sandbox: &Sandbox) -> Result<(), Failure> {
        let mut analysis = sandbox.perform("analyse", &object([("source", self.to_json())]), vec![]).await?;
        self.compiled = Some(analysis["compiled"].take());
        self.libraries = analysis["libraries"].items().iter().map(Loosely::plain).collect();
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        match &self.compiled {
            Some(compiled) => object([("compiled", compiled.clone())]),
            None => object([("text", self.text.as_str().into())]),
        }
    }
}

/// Something that went wrong in the learner's file, or in running it.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub message: String,
    pub line: Option<u32>,
    pub kind: FailureKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    Error,
    /// The file loads, but starts serving twice, or not at all where it had to.
    BadStart,
    /// The code never paused, and was stopped.
    Hang,
    /// The process ended, as it would on Node, with this code.
    Exit(u8),
}

impl Failure {
    pub fn from_json(failure: &Value) -> Self {
        let line = failure["line"].as_u64().map(|line| line as u32);
        let kind = match (failure["exitCode"].as_i64(), failure["kind"].text()) {
            (Some(code), _) => FailureKind::Exit(code as u8),
            (None, "hang") => FailureKind::Hang,
            (None, "bad-start") => FailureKind::BadStart,
            (None, _) => FailureKind::Error,
        };
        Self { message: failure["message"].plain(), line, kind }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, line: None, kind: FailureKind::Error }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

/// What a running program shows to the world, apart from HTTP.
#[derive(Clone, Debug)]
pub enum Notice {
    Stdout(String),
    /// `console.log`, which also writes to standard output.
    Logged(String),
    Stderr(String),
    /// A handler threw. The server carries on.
    Threw(Failure),
    /// The factory failed or the program ended, so that nothing can be served.
    Broken(Failure),
    /// A predictable program drew a random number.
    UsedChance,
    /// A predictable program has read the time.
    UsedClock,
    /// The program called `fetch`, which the page refuses.
    UsedNetwork,
}

#[derive(Clone, Default)]
pub struct Launch {
    pub source: Source,
    pub transport: Transport,
    /// Run on the official SDK, in place of the engine.
    pub official: bool,
    pub guards: bool,
    /// The file must start serving by itself.
    pub standalone: bool,
    /// Run on a second pretend machine, whose time and `Math.random` are the same in every process.
    pub predictable: bool,
    /// What `process.env` holds in the page, or null.
    pub env: Value,
    /// Programs with the same number can reach one another through `BroadcastChannel`.
    pub cluster: u32,
    /// The file's path, when its author serves it on their own machine. It then gets all of Node.
    pub path: Option<String>,
}

pub struct Program {
    pub handle: Handle,
    ended: Rc<RefCell<Option<Failure>>>,
    exited: Shared<oneshot::Receiver<()>>,
}

impl Program {
    /// `on_event` gets the events that are not notices.
    pub fn new(sandbox: &Sandbox, notify: Rc<dyn Fn(Notice)>, on_event: impl Fn(Value) + 'static) -> Self {
        let (handle, ended) = (sandbox.handle(), Rc::<RefCell<_>>::default());
        let ending = ended.clone();
        let (on_exit, exited) = oneshot::channel();
        let on_exit = Cell::new(Some(on_exit));
        handle.listen(move |event| match event["event"].text() {
            "chance" => notify(Notice::UsedChance),
            "clock" => notify(Notice::UsedClock),
            "logged" => notify(Notice::Logged(event["text"].plain())),
            "stdout" => notify(Notice::Stdout(event["text"].plain())),
            "stderr" => notify(Notice::Stderr(event["text"].plain())),
            "problem" if event["fatal"] == true => notify(Notice::Broken(Failure::from_json(&event))),
            "problem" => notify(Notice::Threw(Failure::from_json(&event))),
            "stopped" => {
                let failure = Failure::from_json(&event);
                if let Some(on_exit) = on_exit.take().filter(|_| failure.kind != FailureKind::Hang) {
                    on_exit.send(()).ok();
                }
                ending.replace(Some(failure.clone()));
                notify(Notice::Broken(failure));
                on_event(event);
            }
            _ => on_event(event),
        });
        Self { handle, ended, exited: exited.shared() }
    }

    /// Evaluates the file, as a server (`load`) or as a script (`run`).
    pub async fn evaluate(&self, operation: &str, launch: &Launch, mut details: Value) -> Result<Value, Failure> {
        if launch.source.text.len() > MAX_SOURCE_BYTES {
            return Err("This file is over 1 MiB, the most that the sandbox runs.".to_owned().into());
        }
        details["handle"] = self.handle.id.into();
        details["source"] = launch.source.to_json();
        details["transport"] = launch.transport.id().into();
        details["official"] = launch.official.into();
        details["guards"] = launch.guards.into();
        details["standalone"] = launch.standalone.into();
        details["predictable"] = launch.predictable.into();
        details["env"] = launch.env.clone();
        details["cluster"] = launch.cluster.into();
        details["floodLimit"] = FLOOD_LIMITS[usize::from(launch.path.is_some())].into();
        details["path"] = launch.path.clone().into();
        let outcome = self.handle.sandbox.perform(operation, &details, launch.source.libraries.clone()).await;
        self.ending().map_or(outcome, Err)
    }

    /// Performs an operation on this program.
    pub fn ask(&self, operation: &str, mut details: Value) -> impl Future<Output = Result<Value, Failure>> + use<> {
        details["program"] = self.handle.id.into();
        self.handle.sandbox.call(operation, details, |_| {}).outcome()
    }

    /// Gives up on `work` if the process exits, since a process that has gone answers nothing.
    /// What it said before that still arrives. After a hang, each call gets an error instead.
    pub async fn unless_it_exits<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let exiting = async {
            if self.exited.clone().await.is_err() {
                std::future::pending::<()>().await;
            }
            self.handle.sandbox.settle(0).await;
        };
        match select(pin!(work), pin!(exiting)).await {
            Either::Left((value, _)) => Some(value),
            Either::Right(_) => None,
        }
    }

    /// Why the program has ended, if it has.
    pub fn ending(&self) -> Option<Failure> {
        self.ended.borrow().clone()
    }
}
