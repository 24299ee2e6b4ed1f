//! The session table that a legacy-only server needs: one instance and one transport for each client.

use serde_json::Value;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::super::connection::Factory;
use super::legacy::LegacyTransport;
use super::{Incoming, Refusal};
use crate::platform;
use crate::protocol::Era;
use crate::protocol::headers::SESSION;
use crate::protocol::json::object;
use crate::trace::rules;

/// Clients rarely say goodbye, so the oldest session makes way.
const MAX_SESSIONS: usize = 1000;

pub struct Sessions {
    factory: Factory,
    /// The port that the transport's guards allow, if they are on.
    guarded_port: Option<u16>,
    open: RefCell<VecDeque<Rc<LegacyTransport>>>,
}

impl Sessions {
    pub fn new(factory: Factory, guarded_port: Option<u16>) -> Self {
        Self { factory, guarded_port, open: RefCell::default() }
    }

    pub async fn serve(&self, incoming: &Incoming) -> Result<(), Refusal> {
        // One without a session is kept only while its first request is being served.
        self.open
            .borrow_mut()
            .retain(|open| !open.is_closed() && (open.session().is_some() || Rc::strong_count(open) > 1));
        let transport = match incoming.header(SESSION).filter(|id| !id.is_empty()) {
            Some(id) => self.find(incoming, id)?,
            None => self.create(incoming).await?,
        };
        transport.serve(incoming).await
    }

    fn find(&self, incoming: &Incoming, id: String) -> Result<Rc<LegacyTransport>, Refusal> {
        let found = self.open.borrow().iter().find(|open| open.session().as_ref() == Some(&id)).cloned();
        match &found {
            Some(_) => incoming.trace.pass(rules::SESSION_TABLE, "Your session table has a transport for this id"),
            None => incoming.trace.refuse(rules::SESSION_TABLE, SESSION, "This process has no session with that id"),
        }
        found.ok_or(Refusal::bare(404))
    }

    async fn create(&self, incoming: &Incoming) -> Result<Rc<LegacyTransport>, Refusal> {
        let connection = self
            .factory
            .connect(Era::Legacy, Value::Null, None, &incoming.trace)
            .await
            .map_err(|_| Refusal::bare(500))?;
        let port = self.guarded_port.unwrap_or_default();
        let allowed =
            |scheme: &str| ["127.0.0.1", "localhost"].iter().map(|host| format!("{scheme}{host}:{port}")).collect();
        let options = object([
            ("sessionId", platform::uuid().into()),
            ("enableDnsRebindingProtection", self.guarded_port.is_some().into()),
            ("allowedHosts", allowed("")),
            ("allowedOrigins", allowed("http://")),
        ]);
        let transport = Rc::new(LegacyTransport::new(connection, options));
        let mut open = self.open.borrow_mut();
        if open.len() >= MAX_SESSIONS
            && let Some(oldest) = open.pop_front()
        {
            oldest.close();
        }
        open.push_back(transport.clone());
        Ok(transport)
    }
}
