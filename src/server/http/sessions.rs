//! The session table that a legacy-only server needs: one instance and one transport for each client.

use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::super::connection::Factory;
use super::legacy::LegacyTransport;
use super::{Incoming, Refusal};
use crate::platform;
use crate::protocol::Era;
use crate::protocol::headers::SESSION;
use crate::protocol::json::object;
use crate::sandbox::Notice;
use crate::trace::rules;

/// Clients rarely say goodbye, so beyond this the session that has been idle longest makes way.
const MAX_SESSIONS: usize = 10_000;

struct Session {
    transport: Rc<LegacyTransport>,
    /// The number of the last request that it served.
    last_used: u64,
}

pub struct Sessions {
    factory: Factory,
    /// The port that the transport's guards allow, if they are on.
    guarded_port: Option<u16>,
    open: RefCell<HashMap<String, Session>>,
    requests: Cell<u64>,
}

impl Sessions {
    pub fn new(factory: Factory, guarded_port: Option<u16>) -> Self {
        Self { factory, guarded_port, open: RefCell::default(), requests: Cell::default() }
    }

    pub async fn serve(&self, incoming: &Incoming) -> Result<(), Refusal> {
        self.requests.update(|count| count + 1);
        let (id, transport) = match incoming.header(SESSION).filter(|id| !id.is_empty()) {
            Some(id) => (id.clone(), self.find(incoming, &id)?),
            None => self.create(incoming).await?,
        };
        let _tidying = Tidying { sessions: self, id };
        transport.serve(incoming).await
    }

    fn find(&self, incoming: &Incoming, id: &str) -> Result<Rc<LegacyTransport>, Refusal> {
        let found = self.open.borrow_mut().get_mut(id).map(|session| {
            session.last_used = self.requests.get();
            session.transport.clone()
        });
        match &found {
            Some(_) => incoming.trace.pass(rules::SESSION_TABLE, "Your session table has a transport for this id"),
            None => incoming.trace.refuse(rules::SESSION_TABLE, SESSION, "This process has no session with that id"),
        }
        found.ok_or(Refusal::bare(404))
    }

    async fn create(&self, incoming: &Incoming) -> Result<(String, Rc<LegacyTransport>), Refusal> {
        if self.open.borrow().len() >= MAX_SESSIONS && self.longest_idle().is_none() {
            self.announce("a new one was refused");
            return Err(Refusal::bare(503));
        }
        let id = platform::uuid();
        let connection = self
            .factory
            .connect(Era::Legacy, Value::Null, None, &incoming.trace)
            .await
            .map_err(|_| Refusal::bare(500))?;
        let port = self.guarded_port.unwrap_or_default();
        let allowed =
            |scheme: &str| ["127.0.0.1", "localhost"].iter().map(|host| format!("{scheme}{host}:{port}")).collect();
        let options = object([
            ("sessionId", id.as_str().into()),
            ("enableDnsRebindingProtection", self.guarded_port.is_some().into()),
            ("allowedHosts", allowed("")),
            ("allowedOrigins", allowed("http://")),
        ]);
        let transport = Rc::new(LegacyTransport::new(connection, options));
        let session = Session { transport: transport.clone(), last_used: self.requests.get() };
        self.open.borrow_mut().insert(id.clone(), session);
        Ok((id, transport))
    }

    /// A session with a request or a stream under way is not idle.
    fn longest_idle(&self) -> Option<String> {
        let open = self.open.borrow();
        let idle = open.iter().filter(|(_, session)| Rc::strong_count(&session.transport) == 1);
        idle.min_by_key(|(_, session)| session.last_used).map(|(id, _)| id.clone())
    }

    fn announce(&self, outcome: &str) {
        (self.factory.notify)(Notice::Stderr(format!("The workbook's limit is {MAX_SESSIONS} sessions: {outcome}.\n")));
    }
}

/// However a request ends, it forgets a session that did not come about or has closed, and makes room for one that has.
struct Tidying<'a> {
    sessions: &'a Sessions,
    id: String,
}

impl Drop for Tidying<'_> {
    fn drop(&mut self) {
        let open = &self.sessions.open;
        let is_alive = |Session { transport, .. }: &Session| !transport.is_closed() && transport.session().is_some();
        if !open.borrow().get(&self.id).is_some_and(is_alive) {
            open.borrow_mut().remove(&self.id);
        } else if open.borrow().len() > MAX_SESSIONS {
            let evicted = self.sessions.longest_idle().and_then(|id| open.borrow_mut().remove(&id));
            if let Some(session) = evicted {
                session.transport.close();
                self.sessions.announce("the one that was idle longest has been ended");
            }
        }
    }
}
