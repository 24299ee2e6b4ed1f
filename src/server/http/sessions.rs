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
        let outcome = transport.serve(incoming).await;
        if transport.is_closed() || transport.session().is_none() {
            self.open.borrow_mut().remove(&id);
        }
        outcome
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
        if self.open.borrow().len() >= MAX_SESSIONS {
            self.make_room()?;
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

    /// A session with a request or a stream under way is never ended. If all have one, the newcomer is refused.
    fn make_room(&self) -> Result<(), Refusal> {
        let mut open = self.open.borrow_mut();
        let idle = open.iter().filter(|(_, session)| Rc::strong_count(&session.transport) == 1);
        let longest_idle = idle.min_by_key(|(_, session)| session.last_used).map(|(id, _)| id.clone());
        let evicted = longest_idle.and_then(|id| open.remove(&id));
        let outcome =
            if evicted.is_some() { "the one that was idle longest has been ended" } else { "a new one was refused" };
        (self.factory.notify)(Notice::Stderr(format!("The workbook's limit is {MAX_SESSIONS} sessions: {outcome}.\n")));
        evicted.ok_or(Refusal::bare(503))?.transport.close();
        Ok(())
    }
}
