//! A server and a client, joined in memory.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;
use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use super::Performance;
use crate::client::{Answerer, Client, Exchange, Link, Observer};
use crate::protocol::Era;
use crate::sandbox::{Failure, Notice, Sandbox, Source};
use crate::server::{Deployment, Setup};
use crate::transport::Transport;

/// Whoever is watching.
#[derive(Clone)]
pub struct Audience {
    pub on_exchange: Observer,
    pub on_notice: Rc<dyn Fn(&Notice)>,
    /// Gives each step that brings no `answers` someone to ask for input.
    pub new_answerer: Rc<dyn Fn() -> Answerer>,
    /// Sends the traffic to a server outside the sandbox instead, as the proof of an exported project does.
    pub outside: Option<Outside>,
}

/// Starts a server on a transport and links to it. Its standard output goes to the listener.
pub type Outside = Rc<dyn Fn(Transport, Box<dyn Fn(Notice)>) -> LocalBoxFuture<'static, Link>>;

impl Default for Audience {
    fn default() -> Self {
        Self {
            on_exchange: Rc::new(|_| {}),
            on_notice: Rc::new(|_| {}),
            new_answerer: Rc::new(Answerer::silent),
            outside: None,
        }
    }
}

/// Files what the server says under the step that is running.
pub(super) struct Recorder {
    pub audience: Audience,
    pub current: RefCell<Rc<Performance>>,
    client: OnceCell<Weak<Client>>,
    /// What the server printed before it had finished loading.
    early: RefCell<Vec<Notice>>,
    transport: OnceCell<Transport>,
    broken: RefCell<Option<Failure>>,
}

pub struct Stage {
    pub deployment: Rc<Deployment>,
    pub client: Rc<Client>,
    /// The client's, unless a step says otherwise.
    pub era: Era,
    /// The kind of token that the client sends, unless a step says otherwise.
    pub token: Value,
    pub(super) recorder: Rc<Recorder>,
}

impl Stage {
    /// `setup` holds the fields of [`Setup`], and the client's `era` and `token`.
    pub async fn start(
        sandbox: &Sandbox,
        source: Source,
        setup: &Value,
        audience: Audience,
    ) -> Result<Rc<Self>, Failure> {
        let (era, token, setup) = (setup["era"].as_str(), setup["token"].clone(), Setup::from_json(setup));
        let recorder = Rc::new(Recorder {
            audience,
            current: RefCell::default(),
            client: OnceCell::new(),
            early: RefCell::default(),
            transport: OnceCell::new(),
            broken: RefCell::default(),
        });
        let hearing = recorder.clone();
        let deployment = Deployment::start(sandbox, source, setup, move |notice| hearing.hear(notice)).await?;
        let (server, watching) = (deployment.clone(), recorder.clone());
        let link = match (&recorder.audience.outside, deployment.setup.transport) {
            (Some(outside), transport) => {
                let hearing = recorder.clone();
                outside(transport, Box::new(move |notice| hearing.hear(notice))).await
            }
            (None, Transport::Http) => {
                Link::Http(Box::new(move |request, trace, replica| server.http(request, trace, replica)))
            }
            (None, Transport::Stdio) => Link::Stdio(Box::new(move |line, trace| {
                let server = server.clone();
                async move { server.write(line, trace).await }.boxed_local()
            })),
        };
        let client = Client::new(link, move |exchange| watching.watch(exchange));
        recorder.client.get_or_init(|| Rc::downgrade(&client));
        recorder.transport.get_or_init(|| deployment.setup.transport);
        let natural = if deployment.mounting.is_legacy_only() { Era::Legacy } else { Era::Modern };
        let era = era.map_or(natural, |era| if era == "legacy" { Era::Legacy } else { Era::Modern });
        Ok(Rc::new(Self { deployment, client, era, token, recorder }))
    }

    /// The last thing that left the server unable to answer, if there has been one.
    pub fn breakage(&self) -> Option<Failure> {
        self.recorder.broken.borrow().clone()
    }

    pub fn transport(&self) -> Transport {
        self.deployment.setup.transport
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.client.hang_up();
    }
}

impl Recorder {
    /// Starts a step. The first also gets what the server printed while it loaded.
    pub fn begin(&self, performance: &Rc<Performance>) {
        self.current.replace(performance.clone());
        self.early.take().into_iter().for_each(|notice| self.hear(notice));
    }

    pub fn watch(&self, exchange: &Rc<Exchange>) {
        if exchange.sent.is_none() {
            self.current.borrow().unasked.borrow_mut().push(exchange.clone());
        }
        (self.audience.on_exchange)(exchange);
    }

    pub fn hear(&self, notice: Notice) {
        let Some(transport) = self.transport.get() else { return self.early.borrow_mut().push(notice) };
        let (client, current) = (self.client.get().and_then(Weak::upgrade), self.current.borrow().clone());
        match &notice {
            Notice::Stdout(text) | Notice::Logged(text) if *transport == Transport::Stdio => {
                if let Some(client) = &client {
                    client.hear(text);
                }
                if matches!(notice, Notice::Stdout(_)) {
                    return;
                }
            }
            Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text) => current.print(text),
            Notice::Broken(failure) => {
                self.broken.replace(Some(failure.clone()));
                current.crash.replace(Some(failure.clone()));
                if let Some(client) = &client {
                    client.forget_session();
                }
            }
            Notice::Threw(_) | Notice::UsedChance | Notice::UsedClock | Notice::UsedNetwork => {}
        }
        (self.audience.on_notice)(&notice);
    }
}
