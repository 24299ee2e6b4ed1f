//! A server and a client, joined.

use serde_json::Value;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use super::{Scope, Step, StepResult, Surroundings};
use crate::client::{Answerer, Client, Ending, Ends, Exchange, ExchangeListener, RequestSpec};
use crate::protocol::{Era, Kind};
use crate::sandbox::{Failure, Notice, Source};
use crate::target::{Network, NetworkAccess, Server, Setup, TokenChoice};
use crate::transport::Transport;

/// A legacy server may not answer `server/discover` at all.
const PROBE_PATIENCE_MS: u32 = 3000;

/// Whoever is watching a pair.
#[derive(Clone)]
pub struct Observer {
    pub on_exchange: ExchangeListener,
    pub on_notice: Rc<dyn Fn(&Notice)>,
    /// Gives each step that brings no `answers` someone to ask for input.
    pub new_answerer: Rc<dyn Fn() -> Answerer>,
}

impl Default for Observer {
    fn default() -> Self {
        Self { on_exchange: Rc::new(|_| {}), on_notice: Rc::new(|_| {}), new_answerer: Rc::new(Answerer::silent) }
    }
}

pub struct Pair {
    pub server: Rc<dyn Server>,
    pub client: Rc<Client>,
    pub network: Rc<Network>,
    /// What the server runs.
    pub source: Source,
    /// The client's, unless a step says otherwise.
    pub era: Era,
    /// What the client sends, unless a step says otherwise.
    token: Option<TokenChoice>,
    pub(super) collector: Rc<Collector>,
}

impl Pair {
    pub(super) async fn start(
        surroundings: &Surroundings<'_>,
        source: Source,
        setup: &Setup,
    ) -> Result<Rc<Self>, Failure> {
        let Surroundings { target, sandbox, parties, observer, .. } = surroundings;
        let collector = Rc::new(Collector {
            observer: observer.clone(),
            current: RefCell::default(),
            client: OnceCell::new(),
            early_notices: RefCell::default(),
            breakage: RefCell::default(),
            is_stopping: Cell::default(),
        });
        let (for_notices, for_exchanges) = (collector.clone(), collector.clone());
        let on_notice = Rc::new(move |notice| for_notices.on_notice(notice));
        let on_exchange: ExchangeListener = Rc::new(move |exchange| for_exchanges.on_exchange(exchange));
        let network = Network::new(sandbox, parties.clone(), setup, on_exchange.clone(), on_notice.clone());
        let access = NetworkAccess { name: Ends::SERVER.into(), network: Rc::downgrade(&network) };
        let server = target.start(source.clone(), setup, on_notice, access).await?;
        let info = server.info();
        let client = Client::reaching(server.remote(), server.clone().link(), move |exchange| on_exchange(exchange));
        collector.client.get_or_init(|| (Rc::downgrade(&client), info.transport));
        let era = match setup.era.or(info.era) {
            Some(era) => era,
            None => find_era(&client, &collector).await?,
        };
        Ok(Rc::new(Self { server, client, network, source, era, token: setup.token.clone(), collector }))
    }

    /// The last thing that left the server unable to answer, if there has been one.
    pub fn breakage(&self) -> Option<Failure> {
        self.collector.breakage.borrow().clone()
    }

    pub fn transport(&self) -> Transport {
        self.server.info().transport
    }

    /// What this client would send for a step.
    pub fn request_for(&self, step: &Step, scope: &Scope) -> Result<RequestSpec, String> {
        step.to_request(scope, self.era, self.token.as_ref())
    }
}

/// Asks as a real client would. Some legacy servers end over that, and are started again by the next request.
async fn find_era(client: &Rc<Client>, collector: &Collector) -> Result<Era, Failure> {
    let probe = RequestSpec { timeout_ms: PROBE_PATIENCE_MS, ..RequestSpec::new(Era::Modern, "", Value::Null) };
    let era = client.negotiate(probe).await.era;
    match collector.breakage.take() {
        Some(failure) if client.remote.is_starting.get() => Err(failure),
        _ => Ok(era),
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        self.client.hang_up();
    }
}

/// Files what the server says under the step that is running, and passes it on to the observer.
pub(super) struct Collector {
    pub observer: Observer,
    current: RefCell<Rc<StepResult>>,
    /// The client can be made only once the server has started, and has said which transport it serves.
    client: OnceCell<(Weak<Client>, Transport)>,
    /// What the server printed before that.
    early_notices: RefCell<Vec<Notice>>,
    breakage: RefCell<Option<Failure>>,
    /// The server has been told to end, so its end is no breakage.
    pub is_stopping: Cell<bool>,
}

impl Collector {
    /// The first step also gets what the server printed while it started.
    pub fn begin_step(&self) -> Rc<StepResult> {
        let result = Rc::<StepResult>::default();
        self.current.replace(result.clone());
        for notice in self.early_notices.take() {
            self.on_notice(notice);
        }
        result
    }

    /// For what a command writes on standard output before it starts the server.
    pub fn print_before_start(&self, text: String) {
        if !text.is_empty() {
            self.early_notices.borrow_mut().insert(0, Notice::Stdout(text));
        }
    }

    pub fn on_exchange(&self, exchange: &Rc<Exchange>) {
        if exchange.sent.is_none() {
            self.current.borrow().note_unasked(exchange.clone());
        } else if let Some(question) = self.question_on_get_stream(exchange) {
            self.current.borrow().note_unasked(question);
        } else if !exchange.is_mcp() && exchange.head().is_none() && exchange.ending().is_none() {
            self.current.borrow().note_party_request(exchange);
        }
        (self.observer.on_exchange)(exchange);
    }

    /// That stream belongs to no step, so the step that is running gets the question by itself.
    fn question_on_get_stream(&self, stream: &Exchange) -> Option<Rc<Exchange>> {
        let is_clients_own = self.client.get()?.0.upgrade()?.remote.is_real && stream.is_mcp();
        let is_open_get = is_clients_own && stream.method().is_empty() && stream.ending().is_none();
        let frame =
            stream.received().last().filter(|frame| is_open_get && frame.kind() == Some(Kind::Request))?.clone();
        let question = Exchange::new(None);
        question.receive(frame);
        question.end(Ending::Finished);
        Some(Rc::new(question))
    }

    pub fn on_notice(&self, notice: Notice) {
        let Some((client, transport)) = self.client.get() else { return self.early_notices.borrow_mut().push(notice) };
        let client = client.upgrade();
        let current = self.current.borrow().clone();
        match &notice {
            Notice::Stdout(text) | Notice::Logged(text) if *transport == Transport::Stdio => {
                if let Some(client) = &client {
                    client.read_stdout(text);
                    current.unfinished_line.replace(client.unfinished_stdout());
                }
                // A line from `console.log` is on the wire, and in the console too.
                if matches!(notice, Notice::Stdout(_)) {
                    return;
                }
            }
            Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text) => current.print(text),
            Notice::Broken(failure) if self.is_stopping.take() => {
                current.crash.replace(Some(failure.clone()));
                return (self.observer.on_notice)(&Notice::Stderr(format!("({})", failure.message)));
            }
            Notice::Broken(failure) => {
                self.breakage.replace(Some(failure.clone()));
                current.crash.replace(Some(failure.clone()));
                if let Some(client) = &client {
                    client.forget_session();
                }
            }
            Notice::Threw(failure) => _ = current.thrown.replace(Some(failure.clone())),
            Notice::UsedChance | Notice::UsedClock | Notice::UsedNetwork | Notice::MovedToOfficialSdk(_) => {}
        }
        (self.observer.on_notice)(&notice);
    }
}
