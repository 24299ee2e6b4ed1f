//! One evaluation of one file: the sandbox's equivalent of a Node process.

use serde::Serialize;
use serde_json::Value;
use std::cell::RefCell;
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
    pub compiled: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub libraries: Vec<String>,
}

impl Source {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub async fn compile(&mut self, sandbox: &Sandbox) -> Result<(), Failure> {
        let analysis = sandbox.perform("analyse", &object([("source", self.to_json())]), vec![]).await?;
        self.compiled = Some(analysis["compiled"].plain());
        self.libraries = analysis["libraries"].items().iter().map(Loosely::plain).collect();
        Ok(())
    }

    pub fn to_json(&self) -> Value {
        match &self.compiled {
            Some(compiled) => object([("compiled", compiled.as_str().into())]),
            None => object([("text", self.text.as_str().into())]),
        }
    }
}

/// Something that went wrong in the learner's file, or in running it.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub message: String,
    pub line: Option<u32>,
    /// The code never paused, and was stopped.
    pub is_hang: bool,
}

impl Failure {
    pub fn from_json(failure: &Value) -> Self {
        let line = failure["line"].as_u64().map(|line| line as u32);
        Self { message: failure["message"].plain(), line, is_hang: failure["isHang"] == true }
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, line: None, is_hang: false }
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
    /// The time and `Math.random` are the same in every process.
    pub predictable: bool,
    /// Programs with the same number can reach one another through `BroadcastChannel`.
    pub cluster: u32,
    /// Set for the learner's own file on their own machine, which may then use the network.
    pub environment: Option<Value>,
}

pub struct Program {
    pub handle: Handle,
    ended: Rc<RefCell<Option<Failure>>>,
}

impl Program {
    /// `on_event` gets the events that are not notices.
    pub fn new(sandbox: &Sandbox, notify: Rc<dyn Fn(Notice)>, on_event: impl Fn(Value) + 'static) -> Self {
        let (handle, ended) = (sandbox.handle(), Rc::<RefCell<_>>::default());
        let ending = ended.clone();
        handle.listen(move |event| match event["event"].text() {
            "stdout" if event["console"] == true => notify(Notice::Logged(event["text"].plain())),
            "stdout" => notify(Notice::Stdout(event["text"].plain())),
            "stderr" => notify(Notice::Stderr(event["text"].plain())),
            "problem" if event["fatal"] == true => notify(Notice::Broken(Failure::from_json(&event))),
            "problem" => notify(Notice::Threw(Failure::from_json(&event))),
            "stopped" => {
                ending.replace(Some(Failure::from_json(&event)));
                notify(Notice::Broken(Failure::from_json(&event)));
                on_event(event);
            }
            _ => on_event(event),
        });
        Self { handle, ended }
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
        details["cluster"] = launch.cluster.into();
        details["floodLimit"] = FLOOD_LIMITS[usize::from(launch.environment.is_some())].into();
        details["env"] = launch.environment.clone().into();
        let outcome = self.handle.sandbox.perform(operation, &details, launch.source.libraries.clone()).await;
        self.ending().map_or(outcome, Err)
    }

    /// Why the program has ended, if it has.
    pub fn ending(&self) -> Option<Failure> {
        self.ended.borrow().clone()
    }
}
