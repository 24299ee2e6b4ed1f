//! Runs a learner's client or test, with its traffic on the wire.

use serde_json::Value;
use std::rc::Rc;

use super::observation::ScriptResult;
use super::pair::Collector;
use super::{Attempt, Pair, Role, Scope, Step, StepResult};
use crate::client::{self, Ending, Ends, Exchange, Frame, Link, Outgoing, owner_of};
use crate::platform;
use crate::protocol::Kind;
use crate::sandbox::protocol::{Destination, RunScript, ScriptOutcome, TestState, WarmUp};
use crate::sandbox::protocol::{FeedFetch, Fetch, FetchProgress, InMemoryMessage, ProgramEvent, ProgramOptions};
use crate::sandbox::{Failure, Notice, OpenFetches, Program, Sandbox};
use crate::target::NetworkAccess;
use crate::trace::Recorder;
use crate::transport::http::HOST;

const TIMEOUT_MS: u32 = 4000;
/// One that has sent more is taken to be in a loop.
const MAX_REQUESTS_OF_SLOW_CLIENT: usize = 40;

pub async fn run(
    sandbox: &Sandbox,
    pair: &Pair,
    attempt: Attempt<'_>,
    step: &Step,
    scope: &Scope,
    result: &Rc<StepResult>,
) -> Result<(), Failure> {
    // A test imports the server as './server'.
    let server = || (attempt.role == Role::Test).then(|| pair.source.to_code()).transpose();
    // A fault of the file shows when it is run.
    sandbox.perform(&WarmUp { code: attempt.source.to_code()?, server: server()? }, &[]).await.ok();

    let courier = Courier {
        sandbox: sandbox.clone(),
        link: (attempt.role != Role::Test).then(|| pair.server.clone().link()),
        access: NetworkAccess { name: Ends::CLIENT.into(), network: Rc::downgrade(&pair.network) },
        collector: pair.collector.clone(),
        result: result.clone(),
        fetches: OpenFetches::default(),
    };
    let program = Program::new(sandbox, move |event| courier.on_event(event));
    let script = RunScript {
        program: program.id(),
        code: attempt.source.to_code()?,
        options: ProgramOptions { is_official: true, ..ProgramOptions::default() },
        server: server()?,
        input: scope.expand(step.input.as_ref().unwrap_or(&Value::Null))?,
    };
    let own_timeout_ms = scope.resolve(&step.timeout)?;
    let mut running = std::pin::pin!(program.perform(&script, attempt.source.libraries()));
    let mut sent_before = 0;
    let ended = loop {
        let ended = platform::within(own_timeout_ms.unwrap_or(TIMEOUT_MS), running.as_mut()).await;
        // A client that is getting on, on a slow machine, is given more time.
        let sent = result.traffic().len();
        let is_getting_on = sent > std::mem::replace(&mut sent_before, sent) && sent < MAX_REQUESTS_OF_SLOW_CLIENT;
        if ended.is_some() || own_timeout_ms.is_some() || attempt.role == Role::Test || !is_getting_on {
            break ended;
        }
    };

    for open in open_requests(result) {
        open.end(Ending::Cancelled);
        pair.collector.on_exchange(&open);
    }
    result.script.replace(Some(match ended {
        None => ScriptResult { has_timed_out: true, ..ScriptResult::default() },
        Some(Err(failure)) => ScriptResult { failure: Some(failure), ..ScriptResult::default() },
        Some(Ok(outcome)) => report(outcome, &pair.collector),
    }));
    Ok(())
}

fn open_requests(result: &StepResult) -> Vec<Rc<Exchange>> {
    result.rounds.borrow().iter().filter(|exchange| exchange.ending().is_none()).cloned().collect()
}

/// Prints a line for each test.
fn report(ScriptOutcome { returned, tests, left_open }: ScriptOutcome, collector: &Collector) -> ScriptResult {
    for test in &tests {
        let name = &test.name;
        let line = match (test.state, &test.failure) {
            (TestState::Passed, _) => format!("✓ {name}\n"),
            (TestState::Failed, Some(failure)) => format!("✕ {name}: {failure}\n"),
            (TestState::Failed, None) => format!("✕ {name}\n"),
            (TestState::Skipped, _) => format!("– {name} (skipped)\n"),
            (TestState::Todo, _) => format!("– {name} (todo)\n"),
        };
        collector.on_notice(Notice::Stderr(line));
    }
    let failed = tests.iter().find(|test| test.state == TestState::Failed);
    let has_run_one = tests.iter().any(|test| test.state == TestState::Passed && !test.is_suite);
    ScriptResult {
        returned,
        failure: failed.and_then(|test| test.failure.clone()),
        has_passed: failed.is_none() && has_run_one,
        has_timed_out: false,
        left_open: Some(left_open),
    }
}

/// Carries a script's requests, and puts each on the wire.
struct Courier {
    sandbox: Sandbox,
    /// `None` for a test, whose server is in its own program.
    link: Option<Link>,
    access: NetworkAccess,
    collector: Rc<Collector>,
    result: Rc<StepResult>,
    fetches: OpenFetches,
}

impl Courier {
    fn on_event(&self, event: ProgramEvent) {
        match event {
            // The script's standard output is no wire.
            ProgramEvent::Notice(Notice::Stdout(text) | Notice::Logged(text)) => {
                self.collector.on_notice(Notice::Stderr(text));
            }
            ProgramEvent::Notice(notice) => self.collector.on_notice(notice),
            ProgramEvent::Fetch(fetch) => self.fetch(*fetch),
            ProgramEvent::HangUp(fetch) => self.fetches.hang_up(fetch),
            ProgramEvent::InMemory(message) => self.overhear(message),
            // Only a server on the engine says these.
            ProgramEvent::Mounting(_) | ProgramEvent::Needs(_) => {}
        }
    }

    fn begin_exchange(&self, sent: Outgoing) -> Rc<Exchange> {
        let exchange = Rc::new(Exchange::new(Some(sent)));
        self.result.rounds.borrow_mut().push(exchange.clone());
        self.collector.on_exchange(&exchange);
        exchange
    }

    /// Every address but a party's leads to the lesson's server.
    fn fetch(&self, Fetch { number, destination, mut request, .. }: Fetch) {
        if let Destination::Network(host) = destination
            && let Some(response) = self.access.send(&host, request.clone())
        {
            return self.fetches.respond(&self.sandbox, number, response);
        }
        let Some(Link::Http(send)) = &self.link else {
            let progress = FetchProgress::Failed("fetch failed: nothing listens at this address");
            return self.sandbox.post(&FeedFetch { number, progress });
        };
        request.headers.set("Host", HOST);
        let exchange = self.begin_exchange(Outgoing::of_request(request.clone()));
        let response = send(request, exchange.trace.clone(), None);
        let collector = self.collector.clone();
        let on_change = Rc::new(move |exchange: &Rc<Exchange>| collector.on_exchange(exchange));
        self.fetches.respond(&self.sandbox, number, client::record(&exchange, response, on_change));
    }

    fn overhear(&self, InMemoryMessage { text, is_from_client }: InMemoryMessage) {
        let frame = Frame::new(text);
        let kind = frame.kind();
        let (exchange, is_finished) = if is_from_client {
            let exchange = self.begin_exchange(Outgoing { http: None, body: frame });
            exchange.trace.set_recorder(Recorder::OfficialSdk);
            (exchange, kind != Some(Kind::Request))
        } else {
            let owner = owner_of(&frame, &open_requests(&self.result));
            let is_finished = owner.is_none() || kind.is_some_and(Kind::is_reply);
            let exchange = owner.unwrap_or_else(|| Rc::new(Exchange::new(None)));
            exchange.receive(frame);
            (exchange, is_finished)
        };
        if is_finished {
            exchange.end(Ending::Finished);
        }
        self.collector.on_exchange(&exchange);
    }
}
