//! Performs steps, one after another. The bench, the grader and the export all use this one runner.

use futures::FutureExt;
use futures::future::select;
use indexmap::IndexMap;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::pin::pin;
use std::rc::Rc;

use super::{Observer, Pair, Role, Scope, Step, StepResult, TaskRunners};
use crate::client::{Answerer, Exchange, Outgoing, RequestSpec};
use crate::platform;
use crate::sandbox::protocol::{Change, ChangeKind};
use crate::sandbox::{Failure, Notice, Sandbox, Source};
use crate::target::{Parties, Setup, Target};

const MAX_WAIT_MS: u32 = 5000;
/// How long a cancellation or a change gets to have its effects, among the server's own timers.
const EFFECT_MS: u32 = 40;
/// How long an `open` step that promises no first message gets to reach its handler, among those timers too.
const OPENING_MS: u32 = 120;
/// How long a server gets to end after a signal.
const SHUTDOWN_MS: u32 = 3000;
/// How long an `open` step waits for a first message that is due.
const FIRST_MESSAGE_MS: u32 = 1500;

/// What the learner wrote.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub role: Role,
    pub source: &'a Source,
}

/// What stays the same from step to step.
pub struct Surroundings<'a> {
    pub target: &'a dyn Target,
    /// Runs the learner's client or test, and the parties.
    pub sandbox: &'a Sandbox,
    pub parties: Parties,
    /// The learner's versions of the client files, where those count.
    pub edited_clients: &'a [(String, Source)],
    /// The files that a step's `server` or `run` can name.
    pub files: &'a IndexMap<String, Source>,
    /// The name of the server that the steps start with, and its source. That may be the learner's version of the file.
    pub first_server: (&'a str, &'a Source),
    pub attempt: Option<Attempt<'a>>,
    /// Needed for `run`, and for an attempt that is neither a server nor a request.
    pub task_runners: Option<TaskRunners>,
    pub observer: Observer,
    /// For a step with no `timeout`. Without it, the client's own holds.
    pub timeout_ms: Option<u32>,
}

impl Surroundings<'_> {
    fn client_file(&self, name: &str) -> Result<Source, String> {
        let edited = self.edited_clients.iter().find(|(file, _)| file == name).map(|(_, source)| source);
        edited.or(self.files.get(name)).cloned().ok_or_else(|| format!("The lesson has no file named {name}"))
    }

    /// Where the learner writes a host's configuration, that decides whether the server starts, and with what.
    pub async fn start_pair(&self, source: Source, setup: &Setup) -> Result<Rc<Pair>, Failure> {
        match (self.attempt, self.task_runners) {
            (Some(Attempt { role: Role::Config, source: config }), Some(runners)) => {
                (runners.launch)(self, config, source, setup).await
            }
            _ => Pair::start(self, source, setup).await,
        }
    }
}

pub struct StepRunner<'a> {
    pub scope: Scope,
    surroundings: Surroundings<'a>,
    server_name: String,
    setup: Setup,
    /// The last is in use. Earlier ones are kept, so that their streams stay open.
    pairs: Vec<Rc<Pair>>,
}

impl<'a> StepRunner<'a> {
    /// The first step starts the server, unless `running` is a pair to go on with.
    pub fn new(surroundings: Surroundings<'a>, setup: Setup, scope: Scope, running: Option<Rc<Pair>>) -> Self {
        let server_name = surroundings.first_server.0.into();
        Self { scope, surroundings, server_name, setup, pairs: running.into_iter().collect() }
    }

    /// The pair that the latest step used.
    pub fn pair(&self) -> Option<&Rc<Pair>> {
        self.pairs.last()
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The pair for a step, which is a new one if the step asks for that.
    pub async fn pair_for(&mut self, step: &Step) -> Result<Rc<Pair>, Failure> {
        if let Some(pair) = self.pairs.last()
            && !step.restarts()
        {
            return Ok(pair.clone());
        }
        if let Some(name) = &step.server {
            self.server_name = name.clone();
        }
        if let Some(setup) = &step.setup {
            self.setup = self.setup.overlaid_with(setup);
        }
        let Surroundings { files, first_server: (first_name, first_source), .. } = &self.surroundings;
        let name = &self.server_name;
        let source = if name == first_name { Some(*first_source) } else { files.get(name) };
        let source = source.ok_or_else(|| format!("The lesson has no file named {name}"))?;
        let pair = self.surroundings.start_pair(source.clone(), &self.setup).await?;
        self.pairs.push(pair.clone());
        Ok(pair)
    }

    /// An error means that the step could not be sent at all.
    pub async fn perform(&mut self, step: &Step) -> Result<Rc<StepResult>, Failure> {
        let pair = self.pair_for(step).await?;
        self.perform_with(&pair, step).await
    }

    /// `pair` is what [`Self::pair_for`] gave for this step.
    pub async fn perform_with(&mut self, pair: &Pair, step: &Step) -> Result<Rc<StepResult>, Failure> {
        // A page opens with a list, which should not wait for them.
        if step.sends() && !step.method.as_ref().is_some_and(|method| method.ends_with("/list")) {
            pair.network.start_parties_of(&pair.source, &self.setup).await;
        }
        let result = pair.collector.begin_step();
        let target = self.surroundings.target;
        self.scope.is_literal = step.literal == Some(true);
        if let Some(seconds) = self.scope.resolve(&step.advance)? {
            target.set_clock_ahead_ms(target.clock_ahead_ms() + seconds * 1000.0);
        }
        self.scope.now_ms = platform::now() + target.clock_ahead_ms();
        if let Some(name) = &step.cancel {
            self.cancel(pair, name, &result).await?;
        }
        if let Some(topic) = &step.announce {
            let replica = self.scope.resolve(&step.replica)?.unwrap_or(1);
            self.announce(pair, &self.scope.expand_text(topic)?, replica).await;
        }
        if step.signal.is_some() {
            pair.collector.is_stopping.set(true);
            let patience_ms = self.scope.resolve(&step.timeout)?.unwrap_or(SHUTDOWN_MS);
            select(pair.server.terminate(), target.settle(if step.is_open() { EFFECT_MS } else { patience_ms })).await;
        }
        if let Some(ms) = self.scope.resolve(&step.wait)? {
            target.settle(ms.min(MAX_WAIT_MS)).await;
        }
        if step.sends() {
            self.send(pair, step, &result).await?;
        }
        self.scope.is_literal = false;
        if let Some(name) = &step.name {
            self.scope.named.insert(name.clone(), result.clone());
        }
        Ok(result)
    }

    async fn cancel(&self, pair: &Pair, name: &str, result: &StepResult) -> Result<(), String> {
        let request = self.scope.named.get(name).and_then(|earlier| earlier.last_request());
        let request = request.ok_or_else(|| format!("no step is named `{name}`"))?;
        let notification = pair.client.cancel(&request);
        result.rounds.borrow_mut().extend(notification);
        self.surroundings.target.settle(EFFECT_MS).await;
        Ok(())
    }

    async fn announce(&self, pair: &Pair, topic: &str, replica: u32) {
        let remark = Notice::Stderr(format!("(replica {replica} announces a change to {topic})"));
        (pair.collector.observer.on_notice)(&remark);
        pair.server.announce(&change_to(topic), replica as usize);
        self.surroundings.target.settle(EFFECT_MS).await;
    }

    async fn send(&self, pair: &Pair, step: &Step, result: &Rc<StepResult>) -> Result<(), Failure> {
        let mut request = pair.request_for(step, &self.scope)?;
        if let (Some(name), Some(runners)) = (&step.run, self.surroundings.task_runners) {
            let attempt = Attempt { role: Role::Client, source: &self.surroundings.client_file(name)? };
            return (runners.run_script)(self.surroundings.sandbox, pair, attempt, step, &self.scope, result).await;
        }
        if step.is_yours() {
            return match (self.surroundings.attempt, self.surroundings.task_runners) {
                (Some(Attempt { role: Role::Request, source }), _) => {
                    self.send_bytes(pair, step, &request, &source.text, result).await
                }
                (Some(attempt), Some(runners)) => {
                    (runners.run_script)(self.surroundings.sandbox, pair, attempt, step, &self.scope, result).await
                }
                _ => Ok(()),
            };
        }
        if let (None, Some(timeout_ms)) = (&step.timeout, self.surroundings.timeout_ms) {
            request.timeout_ms = timeout_ms;
        }
        if let Some(bytes) = &step.bytes {
            return self.send_bytes(pair, step, &request, bytes, result).await;
        }
        let answerer = self.answerer_for(pair, step)?;
        let rounds = if step.is_open() {
            let exchange = pair.client.start(&request, answerer).await;
            self.wait_until_begun(&exchange, &request).await;
            vec![exchange]
        } else {
            pair.client.request(&request, answerer).await
        };
        result.rounds.borrow_mut().extend(rounds);
        Ok(())
    }

    /// Sends requests that are written out as text. `request` says only who is calling.
    async fn send_bytes(
        &self,
        pair: &Pair,
        step: &Step,
        request: &RequestSpec,
        text: &str,
        result: &StepResult,
    ) -> Result<(), Failure> {
        for sent in Outgoing::read_all(&self.scope.expand_text(text)?, pair.transport())? {
            let exchange = pair.client.transmit(sent, request, self.answerer_for(pair, step)?);
            result.rounds.borrow_mut().push(exchange.clone());
            if step.is_open() || is_lasting(&exchange) {
                self.wait_until_begun(&exchange, request).await;
            } else {
                pair.client.settle(&exchange, request.timeout_ms).await;
            }
        }
        Ok(())
    }

    fn answerer_for(&self, pair: &Pair, step: &Step) -> Result<Answerer, String> {
        let Some(templates) = self.scope.resolve(&step.answers)? else {
            return Ok((pair.collector.observer.new_answerer)());
        };
        let answers: VecDeque<_> =
            templates.iter().map(|answer| self.scope.expand(answer)).collect::<Result<_, _>>()?;
        let answers = RefCell::new(answers);
        Ok(Answerer(Rc::new(move |_| std::future::ready(answers.borrow_mut().pop_front()).boxed_local())))
    }

    /// A stream shows that it is open. A call may show nothing, so it is left once its server has gone quiet.
    async fn wait_until_begun(&self, exchange: &Exchange, request: &RequestSpec) {
        let has_begun = || {
            let is_open_get = exchange.method().is_empty() && exchange.head().is_some();
            exchange.ending().is_some() || !exchange.received().is_empty() || is_open_get
        };
        let beginning = async {
            while !has_begun() {
                exchange.changed().await;
            }
        };
        if is_lasting(exchange) || request.wants_progress {
            platform::within(request.timeout_ms.min(FIRST_MESSAGE_MS), beginning).await;
        } else {
            select(pin!(beginning), self.surroundings.target.settle(OPENING_MS)).await;
        }
    }
}

fn is_lasting(exchange: &Exchange) -> bool {
    let http = exchange.sent.as_ref().and_then(|sent| sent.http.as_ref());
    exchange.method() == "subscriptions/listen" || http.is_some_and(|http| http.method == "GET")
}

/// `topic` is the name of a list, or a resource's URI.
fn change_to(topic: &str) -> Change {
    let (kind, uri) = match topic {
        "tools" => (ChangeKind::ToolsListChanged, None),
        "prompts" => (ChangeKind::PromptsListChanged, None),
        "resources" => (ChangeKind::ResourcesListChanged, None),
        uri => (ChangeKind::ResourceUpdated, Some(uri.into())),
    };
    Change { kind, uri }
}
