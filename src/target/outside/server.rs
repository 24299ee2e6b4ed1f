//! One run of a server outside, as its client sees it.

use futures::channel::{mpsc, oneshot};
use futures::{FutureExt, StreamExt};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::protocol::{Kind, Order, RunEvent};
use super::{Connection, OutsideTarget};
use crate::client::{Link, Remote};
use crate::platform;
use crate::protocol::json::{self, Loosely};
use crate::protocol::{self, Era};
use crate::sandbox::Notice;
use crate::sandbox::protocol::Change;
use crate::target::{Ability, NoticeListener, ServedBy, Server, ServerInfo};
use crate::transport::http::{Part, Request, Response};

/// How long a malformed request stays open for a reply that it may never get.
const MALFORMED_PATIENCE_MS: u32 = 1000;

pub struct OutsideServer {
    connection: Rc<Connection>,
    run: u32,
    era: Option<Era>,
    on_notice: NoticeListener,
    is_starting: Rc<Cell<bool>>,
    /// The next line starts the process again.
    has_ended: Cell<bool>,
    /// They are dropped when either of those two changes.
    waiters: RefCell<Vec<oneshot::Sender<()>>>,
    responses: RefCell<BTreeMap<u32, mpsc::UnboundedSender<Part>>>,
}

impl OutsideServer {
    pub fn new(target: &OutsideTarget, run: u32, on_notice: NoticeListener) -> Self {
        Self {
            connection: target.connection.clone(),
            run,
            era: target.era,
            on_notice,
            is_starting: Rc::new(Cell::new(target.connection.kind == Kind::Command)),
            has_ended: Cell::default(),
            waiters: RefCell::default(),
            responses: RefCell::default(),
        }
    }

    pub fn receive(&self, event: RunEvent) {
        match event {
            RunEvent::Reading => {
                // A line that crossed the news of one process's end has started the next.
                self.has_ended.set(false);
                self.is_starting.set(false);
                self.waiters.take();
            }
            RunEvent::Stdout(text) => (self.on_notice)(Notice::Stdout(text)),
            RunEvent::Stderr(text) => {
                text.split_inclusive('\n').for_each(|line| (self.on_notice)(Notice::Stderr(line.into())));
            }
            RunEvent::Ended(reason) => {
                self.has_ended.set(true);
                self.waiters.take();
                (self.on_notice)(Notice::Broken(reason.into()));
            }
            RunEvent::Part(fetch, part) => {
                self.responses.borrow().get(&fetch).and_then(|response| response.unbounded_send(part).ok());
            }
            RunEvent::FetchEnded(fetch) => _ = self.responses.borrow_mut().remove(&fetch),
        }
    }

    async fn wait_while(&self, holds: impl Fn() -> bool) {
        while holds() && !self.has_ended.get() {
            let (waiter, woken) = oneshot::channel();
            self.waiters.borrow_mut().retain(|earlier| !earlier.is_canceled());
            self.waiters.borrow_mut().push(waiter);
            woken.await.ok();
        }
    }

    /// A request stays open until its reply, its time-out or the end of the process.
    fn write_line(self: Rc<Self>, line: String) -> impl Future<Output = ()> {
        let message = json::parse(&line).unwrap_or_default();
        let is_request = protocol::Kind::of(&message).is_ok_and(|kind| kind == protocol::Kind::Request);
        let may_get_reply = message.has("id") && !message.has("result") && !message.has("error");
        if self.has_ended.replace(false) {
            self.is_starting.set(true);
        }
        self.connection.was_request.set(is_request);
        (self.connection.send)(Order::Write { run: self.run, line });
        async move {
            self.wait_while(|| is_request || self.is_starting.get()).await;
            if may_get_reply {
                platform::within(MALFORMED_PATIENCE_MS, self.wait_while(|| true)).await;
            }
        }
    }

    fn fetch(self: Rc<Self>, request: Request) -> Response {
        let (sender, parts) = mpsc::unbounded();
        let open = OpenFetch { fetch: self.connection.next_number(), server: self };
        open.server.responses.borrow_mut().insert(open.fetch, sender);
        (open.server.connection.send)(Order::Fetch { run: open.server.run, fetch: open.fetch, request });
        parts.inspect(move |_| _ = &open).boxed_local()
    }
}

/// Dropping it hangs up.
struct OpenFetch {
    server: Rc<OutsideServer>,
    fetch: u32,
}

impl Drop for OpenFetch {
    fn drop(&mut self) {
        self.server.responses.borrow_mut().remove(&self.fetch);
        (self.server.connection.send)(Order::HangUp { run: self.server.run, fetch: self.fetch });
    }
}

impl Drop for OutsideServer {
    fn drop(&mut self) {
        self.connection.servers.borrow_mut().remove(&self.run);
        (self.connection.send)(Order::Stop { run: self.run });
    }
}

impl Server for OutsideServer {
    fn link(self: Rc<Self>) -> Link {
        match self.connection.kind {
            Kind::Url { .. } => Link::Http(Box::new(move |request, _, _| self.clone().fetch(request))),
            Kind::Command | Kind::Log => {
                Link::Stdio(Box::new(move |line, _| self.clone().write_line(line).boxed_local()))
            }
        }
    }

    fn remote(&self) -> Remote {
        match self.connection.kind.clone() {
            Kind::Url { host, path, headers } => Remote { host, path, headers, is_real: true, ..Remote::default() },
            Kind::Command | Kind::Log => {
                Remote { is_real: true, is_starting: self.is_starting.clone(), ..Remote::default() }
            }
        }
    }

    fn info(&self) -> ServerInfo {
        let is_process = self.connection.kind == Kind::Command;
        ServerInfo {
            transport: self.connection.kind.transport(),
            era: self.era,
            served_by: ServedBy::Outside,
            has_own_http: !is_process,
            abilities: if is_process { &[Ability::Restart] } else { &[] },
        }
    }

    fn announce(&self, _change: &Change, _replica: usize) {}
}
