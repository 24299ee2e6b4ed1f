//! What a step caused, and what of that an `expect` can name.

use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::client::{Ending, Exchange, Frame, text_of};
use crate::host::{self, Call, Consent, Event, Turn};
use crate::protocol::headers::EVENT_STREAM;
use crate::protocol::json::{Loosely, empty};
use crate::protocol::{Headers, Kind};
use crate::sandbox::Failure;
use crate::trace::Rule;

const MAX_CONSOLE_BYTES: usize = 100_000;
const MAX_UNASKED: usize = 1000;
const MAX_PARTY_REQUESTS: usize = 500;

/// Everything that one step caused. An open stream goes on adding to it.
#[derive(Default)]
pub struct StepResult {
    /// The step's own requests: the first, and each retry with answers.
    pub rounds: RefCell<Vec<Rc<Exchange>>>,
    /// What else the server said meanwhile.
    pub unasked: RefCell<Vec<Rc<Exchange>>>,
    /// The requests to the lesson's parties that began meanwhile.
    pub(super) with_parties: RefCell<Vec<Rc<Exchange>>>,
    /// Present when the step put a question to a host.
    pub turn: RefCell<Option<Rc<Turn>>>,
    pub crash: RefCell<Option<Failure>>,
    /// The last error that a handler threw.
    pub thrown: RefCell<Option<Failure>>,
    /// What the server has written on stdio since its last newline.
    pub unfinished_line: RefCell<String>,
    /// Present when the step ran the learner's client or test.
    pub script: RefCell<Option<ScriptResult>>,
    console: RefCell<String>,
}

#[derive(Default)]
pub struct ScriptResult {
    /// What `main` returned, or null.
    pub returned: Value,
    /// What it threw, or the first test that failed.
    pub failure: Option<Failure>,
    /// No test failed, and one really ran.
    pub has_passed: bool,
    pub has_timed_out: bool,
    /// How many in-memory pairs it has not closed, if it ran to its end.
    pub left_open: Option<u32>,
}

/// The keys of an `expect`. `docs/authoring.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Observed {
    // Of all that came back.
    Messages,
    Notifications,
    Asked,
    Replies,
    Silent,
    Stray,
    Rounds,
    Results,
    Console,
    Crashed,
    // Of the last request.
    Sent,
    SentHeaders,
    Status,
    Headers,
    Stream,
    Body,
    Reply,
    Result,
    Error,
    IsError,
    Text,
    Open,
    TimedOut,
    // Of the parties.
    Upstream,
    // Of a question to a host.
    Calls,
    Answer,
    Problem,
    ListTokens,
    // From the trace.
    StoppedAt,
    RefusedBy,
    Checks,
    HandlerRuns,
    FactoryRuns,
    // Of the learner's client or test.
    Returned,
    Threw,
    Passed,
    LeftOpen,
    Requests,
}

impl Observed {
    pub fn is_from_trace(self) -> bool {
        matches!(self, Self::StoppedAt | Self::RefusedBy | Self::Checks | Self::HandlerRuns | Self::FactoryRuns)
    }
}

impl StepResult {
    pub fn last_request(&self) -> Option<Rc<Exchange>> {
        self.rounds.borrow().last().cloned()
    }

    pub fn script_failure(&self) -> Option<Failure> {
        self.script.borrow().as_ref()?.failure.clone()
    }

    pub(super) fn note_unasked(&self, exchange: Rc<Exchange>) {
        let mut unasked = self.unasked.borrow_mut();
        unasked.truncate(MAX_UNASKED - 1);
        unasked.push(exchange);
    }

    pub(super) fn note_party_request(&self, exchange: &Rc<Exchange>) {
        if self.with_parties.borrow().len() < MAX_PARTY_REQUESTS {
            self.with_parties.borrow_mut().push(exchange.clone());
        }
    }

    /// Takes in what one of a host's requests caused.
    pub(super) fn absorb(&self, part: &Self) {
        self.rounds.borrow_mut().extend_from_slice(&part.rounds.borrow());
        self.unasked.borrow_mut().extend_from_slice(&part.unasked.borrow());
        self.with_parties.borrow_mut().extend(part.upstream());
        self.crash.replace_with(|own| own.take().or(part.crash.take()));
        self.thrown.replace_with(|own| part.thrown.take().or(own.take()));
        self.print(&part.console.borrow());
    }

    /// The requests to parties, apart from a host's to its model.
    pub fn upstream(&self) -> Vec<Rc<Exchange>> {
        self.with_parties.borrow().iter().filter(|exchange| exchange.ends().from != host::NAME).cloned().collect()
    }

    /// Every exchange, in the order in which they began.
    pub fn traffic(&self) -> Vec<Rc<Exchange>> {
        let consultations = self.turn.borrow().as_ref().map(|turn| turn.consultations.borrow().clone());
        let mut all = [self.exchanges(), self.upstream(), consultations.unwrap_or_default()].concat();
        all.sort_by_key(|it| {
            it.sent.as_ref().map(|sent| &sent.body).or(it.received().first()).map(|frame| frame.moment)
        });
        all
    }

    pub(super) fn print(&self, text: &str) {
        if self.console.borrow().len() < MAX_CONSOLE_BYTES {
            self.console.borrow_mut().push_str(text);
        }
    }

    /// Each [`Observed`] key that has a value by now.
    pub fn observe(&self) -> Value {
        let mut seen = empty();
        for key in Observed::VARIANTS {
            if let Some(value) = self.value_of(*key).filter(|value| !value.is_null()) {
                seen[<&str>::from(key)] = value;
            }
        }
        seen
    }

    fn value_of(&self, key: Observed) -> Option<Value> {
        let rounds = self.rounds.borrow();
        let last = rounds.last();
        let script = self.script.borrow();
        let script = script.as_ref();
        let turn = self.turn.borrow().clone();
        let events = || Some(turn.as_ref()?.events().clone().into_iter());
        let result = || last?.reply().get("result").cloned();
        let is_stream = || Some(last?.head().as_ref()?.headers.is_type(EVENT_STREAM));
        let runs_of = |rule| rounds.iter().map(|round| round.trace.count(rule)).sum::<usize>();
        Some(match key {
            Observed::Messages => self.messages(|_| true).into(),
            Observed::Notifications => self.messages(|kind| kind == Kind::Notification).into(),
            Observed::Asked => self.input_requests().into(),
            Observed::Replies => self.messages(Kind::is_reply).len().into(),
            Observed::Silent => self.exchanges().iter().all(|exchange| exchange.received().is_empty()).into(),
            Observed::Stray => self.stray_lines().into(),
            Observed::Rounds => rounds.len().into(),
            Observed::Results => self.results().into(),
            Observed::Console => self.console.borrow().as_str().into(),
            Observed::Crashed => self.crash.borrow().is_some().into(),

            Observed::Sent => last?.request().clone(),
            Observed::SentHeaders => by_name(&last?.sent.as_ref()?.http.as_ref()?.headers),
            Observed::Status => last?.status()?.into(),
            Observed::Headers => by_name(&last?.head().as_ref()?.headers),
            Observed::Stream => is_stream()?.into(),
            Observed::Body if is_stream()? => return None,
            Observed::Body => last?.received().last()?.json.clone(),
            Observed::Reply => last?.reply().clone(),
            Observed::Result => result()?,
            Observed::Error => last?.reply()["error"].clone(),
            Observed::IsError => (result()?["isError"] == true).into(),
            Observed::Text => text_of(&result()?).into(),
            Observed::Open => last?.ending().is_none().into(),
            Observed::TimedOut => match script {
                Some(script) => script.has_timed_out.into(),
                None => (last?.ending() == Some(Ending::TimedOut)).into(),
            },

            Observed::Upstream => self.upstream().iter().map(|exchange| observe_party(exchange)).collect(),
            Observed::Calls => turn.as_ref()?.calls().iter().map(observe_call).collect(),
            Observed::Answer => match events()?.next_back()? {
                Event::Answer { text, .. } => text.into(),
                _ => return None,
            },
            Observed::Problem => match events()?.next_back()? {
                Event::Problem { text, .. } => text.into(),
                _ => return None,
            },
            Observed::ListTokens => match events()?.next()? {
                Event::Listed { tokens, .. } => tokens.into(),
                _ => return None,
            },

            Observed::StoppedAt => last?.trace.refusal().map_or("none", |check| check.rule.layer().id()).into(),
            Observed::RefusedBy => last?.trace.refusal().map_or("none", |check| check.rule.id()).into(),
            Observed::Checks => {
                last?.trace.checks().iter().map(|check| (check.rule.id(), check.outcome.id())).collect()
            }
            Observed::HandlerRuns => last.map(|_| runs_of(Rule::Handler))?.into(),
            Observed::FactoryRuns => last.map(|_| runs_of(Rule::Factory))?.into(),

            Observed::Returned => script?.returned.clone(),
            Observed::Threw => script?.failure.as_ref()?.to_string().into(),
            Observed::Passed => script?.has_passed.into(),
            Observed::LeftOpen => script?.left_open?.into(),
            Observed::Requests => script.map(|_| rounds.iter().map(observe_alone).collect::<Value>())?,
        })
    }

    /// The step's own requests, and what the server said unasked.
    pub fn exchanges(&self) -> Vec<Rc<Exchange>> {
        [self.rounds.borrow().as_slice(), &self.unasked.borrow()].concat()
    }

    fn messages(&self, is_wanted: fn(Kind) -> bool) -> Vec<Value> {
        let mut messages = vec![];
        for exchange in self.exchanges() {
            let frames = exchange.received();
            let wanted = frames.iter().filter(|frame| frame.kind().is_some_and(is_wanted));
            messages.extend(wanted.map(|frame| frame.json.clone()));
        }
        messages
    }

    fn results(&self) -> Vec<Value> {
        self.rounds.borrow().iter().filter_map(|round| round.reply().get("result").cloned()).collect()
    }

    /// Those inside modern results, and then those that a legacy server sent as requests.
    fn input_requests(&self) -> Vec<Value> {
        let mut asked = vec![];
        for round in self.rounds.borrow().iter() {
            asked.extend(round.reply()["result"]["inputRequests"].fields().map(|(_, request)| request.clone()));
        }
        asked.extend(self.messages(|kind| kind == Kind::Request));
        asked
    }

    pub(super) fn stray_lines(&self) -> Vec<String> {
        let frames: Vec<Frame> =
            self.unasked.borrow().iter().flat_map(|exchange| exchange.received().clone()).collect();
        frames.into_iter().filter(|frame| frame.kind().is_none()).map(|frame| frame.text).collect()
    }
}

fn observe_alone(request: &Rc<Exchange>) -> Value {
    StepResult { rounds: RefCell::new(vec![request.clone()]), ..StepResult::default() }.observe()
}

/// The members of an item of `upstream`, and of one of `calls`.
pub const UPSTREAM_KEYS: [&str; 8] = ["to", "method", "path", "headers", "body", "status", "open", "cancelled"];
pub const CALL_KEYS: [&str; 6] = ["name", "arguments", "needsConsent", "isError", "text", "tokens"];

fn observe_party(exchange: &Exchange) -> Value {
    let sent = exchange.sent.clone().unwrap_or_default();
    let Some(http) = sent.http else { return Value::Null };
    let body = if sent.body.json.is_null() { sent.body.text.into() } else { sent.body.json };
    let values: [Value; UPSTREAM_KEYS.len()] = [
        exchange.ends().to.into(),
        http.method.into(),
        http.path.into(),
        by_name(&http.headers),
        body,
        exchange.status().into(),
        exchange.ending().is_none().into(),
        (exchange.ending() == Some(Ending::Cancelled)).into(),
    ];
    UPSTREAM_KEYS.into_iter().zip(values).collect()
}

fn observe_call(call: &Call) -> Value {
    let text = call.outcome.as_deref().unwrap_or_default();
    let values: [Value; CALL_KEYS.len()] = [
        call.name.as_str().into(),
        call.arguments.clone(),
        (call.consent != Consent::NotAsked).into(),
        call.is_error.into(),
        text.into(),
        host::estimate_tokens(text).into(),
    ];
    CALL_KEYS.into_iter().zip(values).collect()
}

fn by_name(headers: &Headers) -> Value {
    headers.0.iter().map(|(name, _)| (name.to_ascii_lowercase(), headers.get(name))).collect()
}
