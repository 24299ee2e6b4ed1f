//! Runs a learner's client or test, with its traffic on the wire.

use futures::{FutureExt, StreamExt};
use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;

use super::stage::Recorder;
use super::{Performance, Role, Stage, observation};
use crate::client::{Ending, Exchange, Frame, Outgoing};
use crate::platform;
use crate::protocol::Kind;
use crate::protocol::headers::EVENT_STREAM;
use crate::protocol::json::{Loosely, object};
use crate::sandbox::{Failure, Launch, Notice, Program, Source, Streams};
use crate::server::Deployment;
use crate::transport::http::{HOST, Part, Request, Response};
use crate::transport::sse;

const TIMEOUT_MS: u64 = 4000;

pub async fn run(
    stage: &Stage,
    role: Role,
    source: &Source,
    step: &Value,
    performance: &Rc<Performance>,
) -> Result<(), Failure> {
    let sandbox = &stage.deployment.sandbox;
    let tap = Tap {
        deployment: stage.deployment.clone(),
        recorder: stage.recorder.clone(),
        performance: performance.clone(),
        streams: Streams::default(),
    };
    let hearing = stage.recorder.clone();
    let printing = Rc::new(move |notice| match notice {
        Notice::Stdout(text) | Notice::Logged(text) => hearing.hear(Notice::Stderr(text)),
        other => hearing.hear(other),
    });
    // A test runs on the official SDK, and imports the server as './server'.
    let counterpart = (role == Role::Test).then(|| stage.deployment.source().to_json());
    let launch = Launch { source: source.clone(), official: role == Role::Test, ..Launch::default() };
    let libraries: &[&str] = match role {
        Role::Test => &["compiler", "node", "utilities", "sdk1", "zod3"],
        _ => &["compiler", "node", "utilities"],
    };
    // Neither downloading nor loading them must eat into the script's time.
    let libraries: Vec<String> = libraries.iter().map(|name| name.to_string()).collect();
    sandbox.perform("warmUp", &object([("names", libraries.clone().into())]), libraries).await?;
    let program = Program::new(sandbox, printing, move |event| tap.on_event(&event));
    let running = program.evaluate(
        "run",
        &launch,
        object([("counterpart", counterpart.into()), ("input", step["input"].clone())]),
    );
    let running = program.unless_it_exits(running).map(|ended| ended.or(program.ending().map(Err)));
    let ended = platform::within(step["timeout"].as_u64().unwrap_or(TIMEOUT_MS) as u32, running).await.flatten();
    let rounds = performance.rounds.borrow().clone();
    for open in rounds.iter().filter(|exchange| exchange.ending().is_none()) {
        open.end(Ending::Cancelled);
        stage.recorder.watch(open);
    }
    let mut outcome = match &ended {
        None => object([("passed", false.into())]),
        Some(Err(failure)) => {
            performance.thrown.replace(Some(failure.clone()));
            object([("threw", failure.to_string().into()), ("passed", false.into())])
        }
        Some(Ok(ended)) => report(ended, &stage.recorder, performance),
    };
    outcome["timedOut"] = ended.is_none().into();
    outcome["requests"] = rounds.iter().map(|round| observation::of(std::slice::from_ref(round), &[])).collect();
    performance.outcome.replace(outcome);
    Ok(())
}

fn report(ended: &Value, recorder: &Recorder, performance: &Performance) -> Value {
    let tests = ended["tests"].items();
    for test in tests {
        let (mark, detail) = match test["state"].text() {
            "passed" => ("✓", String::new()),
            "failed" => ("✕", format!(": {}", Failure::from_json(&test["failure"]))),
            other => ("–", format!(" ({other})")),
        };
        recorder.hear(Notice::Stderr(format!("{mark} {}{detail}\n", test["name"].text())));
    }
    let failed = tests.iter().find(|test| test["state"] == "failed");
    let failure = failed.map(|test| Failure::from_json(&test["failure"]));
    let threw = failure.as_ref().map(Failure::to_string);
    performance.thrown.replace(failure);
    let passed = failed.is_none() && tests.iter().any(|test| test["state"] == "passed" && test["isSuite"] == false);
    object([
        ("returned", ended["returned"].clone()),
        ("passed", passed.into()),
        ("threw", threw.into()),
        ("leftOpen", ended["leftOpen"].clone()),
    ])
}

struct Tap {
    deployment: Rc<Deployment>,
    recorder: Rc<Recorder>,
    performance: Rc<Performance>,
    streams: Streams,
}

impl Tap {
    fn on_event(&self, event: &Value) {
        match event["event"].text() {
            "fetch" => {
                self.streams.relay(&self.deployment.sandbox, event, self.fetch(Request::from_json(&event["request"])))
            }
            "hangup" => self.streams.hang_up(event),
            "tap" => self.overhear(Frame::new(event["text"].plain()), event["fromClient"] == true),
            _ => {}
        }
    }

    fn open(&self, sent: Outgoing) -> Rc<Exchange> {
        let exchange = Rc::new(Exchange::new(Some(sent)));
        self.performance.rounds.borrow_mut().push(exchange.clone());
        self.recorder.watch(&exchange);
        exchange
    }

    /// Every address leads to the lesson's server.
    fn fetch(&self, mut request: Request) -> Response {
        request.headers.set("Host", HOST);
        let head = Request { body: String::new(), ..request.clone() };
        let exchange = self.open(Outgoing { http: Some(head), body: Frame::new(request.body.clone()) });
        let response = self.deployment.http(request, exchange.trace.clone(), None);
        let (recorder, events) = (self.recorder.clone(), RefCell::new(sse::Reader::default()));
        let recorded = response.map(Some).chain(futures::stream::iter([None])).filter_map(move |part| {
            let is_stream = exchange.head().as_ref().is_some_and(|head| head.headers.is_type(EVENT_STREAM));
            match &part {
                Some(Part::Head(head)) => exchange.set_head(head.clone()),
                Some(Part::Chunk(text)) if is_stream => {
                    events.borrow_mut().push(text).into_iter().for_each(|data| exchange.receive(Frame::new(data)))
                }
                Some(Part::Chunk(text)) => exchange.receive(Frame::new(text.clone())),
                None => exchange.end(Ending::Finished),
            }
            recorder.watch(&exchange);
            std::future::ready(part)
        });
        recorded.boxed_local()
    }

    fn overhear(&self, frame: Frame, is_from_client: bool) {
        let exchange = if is_from_client {
            let is_request = frame.kind() == Some(Kind::Request);
            let exchange = self.open(Outgoing { http: None, body: frame });
            if !is_request {
                exchange.end(Ending::Finished);
            }
            exchange
        } else {
            let is_reply = frame.kind().is_some_and(Kind::is_reply);
            let is_owner = |open: &&Rc<Exchange>| {
                open.ending().is_none() && (!is_reply || open.request()["id"] == frame.json["id"])
            };
            let owner = self.performance.rounds.borrow().iter().rfind(is_owner).cloned();
            let exchange = owner.unwrap_or_else(|| Rc::new(Exchange::new(None)));
            exchange.receive(frame);
            if is_reply || exchange.sent.is_none() {
                exchange.end(Ending::Finished);
            }
            exchange
        };
        self.recorder.watch(&exchange);
    }
}
