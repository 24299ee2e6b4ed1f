//! Runs a draft for its export: to see how it starts, and to learn which replies a test can expect.

use indexmap::IndexMap;
use serde_json::Value;
use std::cell::RefCell;
use std::rc::Rc;

use super::environment::settings_of;
use super::share::Shared;
use crate::client::{Exchange, ExchangeSet};
use crate::course::{Observer, Scope, Step, StepRunner, Surroundings, Variations};
use crate::protocol::{Era, Kind};
use crate::sandbox::protocol::{DescribeShape, Shape};
use crate::sandbox::{Failure, Notice, Sandbox, Source};
use crate::target::{NetworkAccess, SandboxTarget, Settings, Setup, Target};
use crate::trace::Rule;
use crate::transport::Transport;

/// Far enough to change the second, the hour, the weekday, the month and the year.
const ANOTHER_TIME_MS: f64 = ((403.0 * 24.0 + 7.0) * 3600.0 + 797.0) * 1000.0;
const HOUR_MS: f64 = 3_600_000.0;

#[derive(Clone)]
pub struct File {
    pub text: String,
    pub env: Settings,
}

impl File {
    /// `has_port` runs it with `PORT` set, as `http.ts` does.
    pub fn of(draft: &Shared, has_port: bool) -> Self {
        let mut env = settings_of(draft);
        env.extend(has_port.then(|| ("PORT".into(), "3000".into())));
        Self { text: draft.text.clone(), env }
    }
}

/// Steps to perform in order, on a new server.
pub struct Replay {
    pub file: File,
    pub setup: Setup,
    pub steps: Vec<Step>,
    pub draw: Draw,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Draw {
    Here,
    /// On another pretend machine, at another time, and then this many hours later.
    Elsewhere(u32),
}

pub struct Replayed {
    pub era: Era,
    pub transport: Transport,
    /// One for each step.
    pub steps: Vec<Seen>,
}

/// What one step caused.
#[derive(Clone, Default)]
pub struct Seen {
    /// All that the client sent for it, a handshake included.
    pub sent: Vec<Rc<Exchange>>,
    /// The step's own requests.
    pub rounds: Vec<Rc<Exchange>>,
    /// The server held the last result to an `outputSchema`.
    pub has_checked_output: bool,
    pub used_network: bool,
    pub has_crashed: bool,
    /// The server drew a random number during this step.
    pub used_chance: bool,
    pub used_clock: bool,
}

impl Seen {
    pub fn status(&self) -> Option<u16> {
        self.rounds.last()?.status()
    }

    /// The server sent a request of its own, as it does to ask a legacy client for input.
    pub fn was_asked(&self) -> bool {
        self.rounds.iter().any(|round| round.received().iter().any(|frame| frame.kind() == Some(Kind::Request)))
    }

    /// The last reply, or null.
    pub fn reply(&self) -> Value {
        self.rounds.last().map(|last| last.reply().clone()).unwrap_or_default()
    }
}

pub fn unrunnable(failure: Failure) -> String {
    format!("The file must run before it can be exported: {failure}")
}

/// An error says why the file cannot run.
pub async fn shape(sandbox: &Sandbox, file: File) -> Result<Shape, String> {
    let target = SandboxTarget::engine(sandbox);
    let setup = Setup { env: Some(file.env), ..Setup::default() };
    let deployment = target.deploy(Source::new(&file.text), &setup, Rc::new(|_| {}), NetworkAccess::default()).await;
    let describe = |program| DescribeShape { program, text: file.text };
    deployment.map_err(unrunnable)?.perform(describe).await.map_err(unrunnable)
}

pub async fn replay(sandbox: &Sandbox, Replay { file, setup, steps, draw }: Replay) -> Result<Replayed, String> {
    let target = SandboxTarget::engine(sandbox);
    target.set_clock_ahead_ms(match draw {
        Draw::Here => 0.0,
        Draw::Elsewhere(hours_later) => ANOTHER_TIME_MS + f64::from(hours_later) * HOUR_MS,
    });
    let current = Rc::<RefCell<Seen>>::default();
    let surroundings = Surroundings {
        target: &target,
        sandbox,
        parties: Rc::new(|_| None),
        files: &IndexMap::new(),
        first_server: ("", &Source::new(file.text)),
        attempt: None,
        edited_clients: &[],
        task_runners: None,
        observer: observer_for(&current),
        timeout_ms: None,
    };
    let setup = Setup { predictable: Some(draw != Draw::Here), env: Some(file.env), ..setup };
    let mut runner = StepRunner::new(surroundings, setup, Scope::new(0, Variations::new()), None);
    // An exported test has one server, so each step goes to this one, even if it asks for a new one.
    let pair = runner.pair_for(&Step::default()).await.map_err(unrunnable)?;
    let mut replayed = Replayed { era: pair.era, transport: pair.transport(), steps: vec![] };
    for step in &steps {
        let result = runner.perform_with(&pair, step).await;
        target.settle(0).await;
        let mut seen = current.take();
        seen.rounds = result.map(|result| result.rounds.borrow().clone()).unwrap_or_default();
        seen.has_checked_output = seen.rounds.last().is_some_and(|last| last.trace.count(Rule::Output) > 0);
        replayed.steps.push(seen);
    }
    Ok(replayed)
}

fn observer_for(current: &Rc<RefCell<Seen>>) -> Observer {
    let seen = current.clone();
    let known = ExchangeSet::default();
    let on_exchange = move |exchange: &Rc<Exchange>| {
        if exchange.sent.is_some() && known.add(exchange) {
            seen.borrow_mut().sent.push(exchange.clone());
        }
    };
    let seen = current.clone();
    let on_notice = move |notice: &Notice| match notice {
        Notice::UsedNetwork => seen.borrow_mut().used_network = true,
        Notice::UsedChance => seen.borrow_mut().used_chance = true,
        Notice::UsedClock => seen.borrow_mut().used_clock = true,
        Notice::Broken(_) => seen.borrow_mut().has_crashed = true,
        _ => {}
    };
    Observer { on_exchange: Rc::new(on_exchange), on_notice: Rc::new(on_notice), ..Observer::default() }
}
