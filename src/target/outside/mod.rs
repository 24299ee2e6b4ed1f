//! The target that is a real process or a URL. It is reached through a relay, in the program or over a socket.

pub mod protocol;
mod server;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::{NetworkAccess, NoticeListener, Server, Setup, Target};
use crate::client::Client;
use crate::platform;
use crate::protocol::Era;
use crate::sandbox::{Failure, Notice, Source};
use protocol::{Kind, Order, RunEvent};
use server::OutsideServer;

/// Nothing shows that a real process has no more to say, so this long a silence has to do.
const SILENCE_AFTER_REPLY_MS: u32 = 10;
const SILENCE_WITH_NO_REPLY_MS: u32 = 100;

/// A client's end of the relay.
pub struct Connection {
    pub kind: Kind,
    send: Box<dyn Fn(Order)>,
    servers: RefCell<BTreeMap<u32, Weak<OutsideServer>>>,
    last_number: Cell<u32>,
    /// The last line written was a request, whose reply shows that the server has dealt with it.
    was_request: Cell<bool>,
}

impl Connection {
    pub fn new(kind: Kind, send: impl Fn(Order) + 'static) -> Rc<Self> {
        let send = Box::new(send);
        Rc::new(Self { kind, send, servers: RefCell::default(), last_number: 0.into(), was_request: true.into() })
    }

    pub fn receive(&self, run: u32, event: RunEvent) {
        let server = self.servers.borrow().get(&run).and_then(Weak::upgrade);
        if let Some(server) = server {
            server.receive(event);
        }
    }

    fn next_number(&self) -> u32 {
        self.last_number.update(|number| number + 1);
        self.last_number.get()
    }
}

#[derive(Clone)]
pub struct OutsideTarget {
    pub connection: Rc<Connection>,
    /// `None` has each client find it out.
    pub era: Option<Era>,
    pub is_recorded: bool,
}

impl OutsideTarget {
    fn start_server(&self, on_notice: NoticeListener) -> Rc<OutsideServer> {
        let run = self.connection.next_number();
        let server = Rc::new(OutsideServer::new(self, run, on_notice));
        self.connection.servers.borrow_mut().insert(run, Rc::downgrade(&server));
        (self.connection.send)(Order::Start { run, is_recorded: self.is_recorded });
        server
    }

    /// A new run, outside any lesson.
    pub fn connect(&self) -> Caller {
        let (slot, heard) = (Rc::<RefCell<Weak<Client>>>::default(), Rc::<Heard>::default());
        let (reader, hearing) = (slot.clone(), heard.clone());
        let server = self.start_server(Rc::new(move |notice| match (notice, reader.borrow().upgrade()) {
            (Notice::Stdout(text), Some(client)) => {
                hearing.has_result.update(|has| has || (text.contains("\"result\"") && !text.contains("\"method\"")));
                client.read_stdout(&text);
            }
            (Notice::Broken(failure), _) => _ = hearing.failure.replace(Some(failure.message)),
            _ => {}
        }));
        let client = Client::reaching(server.remote(), server.link(), |_| {});
        slot.replace(Rc::downgrade(&client));
        Caller { client, heard }
    }
}

pub struct Caller {
    pub client: Rc<Client>,
    pub heard: Rc<Heard>,
}

/// What the server has shown, beyond its replies.
#[derive(Default)]
pub struct Heard {
    /// Why the process has ended, or the URL could not be reached.
    pub failure: RefCell<Option<String>>,
    /// Something like a result has come on stdout, though perhaps not in a form that a client can take.
    pub has_result: Cell<bool>,
}

impl Target for OutsideTarget {
    fn start<'a>(
        &'a self,
        _source: Source,
        _setup: &'a Setup,
        on_notice: NoticeListener,
        _access: NetworkAccess,
    ) -> LocalBoxFuture<'a, Result<Rc<dyn Server>, Failure>> {
        async move {
            // A server that has just been dropped is then told to stop first.
            platform::sleep(0).await;
            Ok(self.start_server(on_notice) as Rc<dyn Server>)
        }
        .boxed_local()
    }

    fn settle(&self, ms: u32) -> LocalBoxFuture<'_, ()> {
        let silence = if self.connection.was_request.get() { SILENCE_AFTER_REPLY_MS } else { SILENCE_WITH_NO_REPLY_MS };
        platform::sleep(ms.max(silence)).boxed_local()
    }

    fn is_outside(&self) -> bool {
        true
    }

    fn clock_ahead_ms(&self) -> f64 {
        0.0
    }

    fn set_clock_ahead_ms(&self, _ms: f64) {}
}
