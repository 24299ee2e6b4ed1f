//! The network in memory. It joins a server to the parties of its lesson by their host names, and reaches nothing else.

use futures::future::{LocalBoxFuture, Shared};
use futures::{FutureExt, StreamExt};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::{Deployment, NoticeListener, SandboxTarget, Setup};
use crate::client::{self, Ends, Exchange, ExchangeListener, Outgoing, Underway};
use crate::sandbox::{Failure, Notice, Sandbox, Source};
use crate::trace::Trace;
use crate::transport::http::{Request, Response};

/// Gives the file that answers for a host name, if there is one.
pub type Parties = Rc<dyn Fn(&str) -> Option<Source>>;

type Starting = Shared<LocalBoxFuture<'static, Result<Rc<Deployment>, Failure>>>;

pub struct Network {
    sandbox: Sandbox,
    parties: Parties,
    setup: Setup,
    on_exchange: ExchangeListener,
    on_notice: NoticeListener,
    /// A party starts when it is first needed, and keeps its state for as long as the network lasts.
    started: RefCell<Vec<(String, Starting)>>,
}

impl Network {
    /// `setup` is the server's.
    pub fn new(
        sandbox: &Sandbox,
        parties: Parties,
        setup: &Setup,
        on_exchange: ExchangeListener,
        on_notice: NoticeListener,
    ) -> Rc<Self> {
        let setup = Setup { env: setup.party_env.clone(), ..Setup::default() };
        Rc::new(Self { sandbox: sandbox.clone(), parties, setup, on_exchange, on_notice, started: RefCell::default() })
    }

    /// Starts each party whose URL is in a setting that `server` names. A party's first start can take a download,
    /// which must not count against the server's time-out.
    pub async fn start_parties_of(self: &Rc<Self>, server: &Source, setup: &Setup) {
        for (name, value) in setup.variables() {
            let host_of_url = value.split('/').nth(2);
            if let Some(host) = host_of_url
                && server.text.contains(&name)
                && let Some(source) = (self.parties)(host)
            {
                // A failure is reported at each request.
                self.party(host, source).await.ok();
            }
        }
    }

    /// `None` if no party has that name. The exchange fills in as the response is read.
    pub fn send(self: &Rc<Self>, ends: Ends, mut request: Request) -> Option<(Rc<Exchange>, Response)> {
        let host = ends.to.clone();
        let source = (self.parties)(&host)?;
        request.headers.set("Host", &host);
        let exchange = Rc::new(Exchange::between(ends, Outgoing::of_request(request.clone())));
        let network = self.clone();
        let responding = async move {
            match network.party(&host, source).await {
                Ok(party) => party.http(request, Trace::default(), None),
                Err(failure) => {
                    (network.on_notice)(Notice::Stderr(format!("({host} did not start: {failure})\n")));
                    futures::stream::empty().boxed_local()
                }
            }
        };
        let response = client::record(&exchange, responding.flatten_stream().boxed_local(), self.on_exchange.clone());
        Some((exchange, response))
    }

    /// Shows an exchange that goes some other way, as to a real model, beside the rest.
    pub fn show(&self, exchange: &Rc<Exchange>) -> Underway {
        Underway::new(exchange, self.on_exchange.clone())
    }

    fn party(self: &Rc<Self>, host: &str, source: Source) -> Starting {
        let start = || {
            let (target, setup) = (SandboxTarget::engine(&self.sandbox), self.setup.clone());
            let (console, access) =
                (self.console_of(host), NetworkAccess { name: host.into(), network: Rc::downgrade(self) });
            async move { target.deploy(source, &setup, console, access).await }.boxed_local().shared()
        };
        let mut started = self.started.borrow_mut();
        let at = started.iter().position(|(name, _)| name == host).unwrap_or_else(|| {
            started.push((host.into(), start()));
            started.len() - 1
        });
        started[at].1.clone()
    }

    /// What a party prints or throws must not pass for the server's own.
    fn console_of(&self, host: &str) -> NoticeListener {
        let (host, on_notice) = (host.to_owned(), self.on_notice.clone());
        Rc::new(move |notice| {
            let text = match notice {
                Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text) => text,
                Notice::Threw(failure) | Notice::Broken(failure) => format!("{failure}\n"),
                _ => return,
            };
            on_notice(Notice::Stderr(format!("({host}) {text}")));
        })
    }
}

/// A program's place on a network. The default is on none.
#[derive(Clone, Default)]
pub struct NetworkAccess {
    pub name: String,
    pub network: Weak<Network>,
}

impl NetworkAccess {
    /// `None` if no party has that name.
    pub fn send(&self, host: &str, request: Request) -> Option<Response> {
        let ends = Ends { from: self.name.clone(), to: host.into() };
        Some(self.network.upgrade()?.send(ends, request)?.1)
    }
}
