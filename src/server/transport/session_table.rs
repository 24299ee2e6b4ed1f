//! The session table that a legacy-only server needs: one instance and one transport for each client.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::legacy::LegacyTransport;
use super::{Incoming, Refusal};
use crate::platform;
use crate::protocol::Era;
use crate::protocol::headers::SESSION;
use crate::sandbox::Notice;
use crate::sandbox::protocol::{AllowLists, TransportOptions};
use crate::server::Factory;
use crate::trace::Rule;

/// Clients rarely say goodbye, so beyond this the session that has been idle longest makes way.
const MAX_SESSIONS: usize = 10_000;

struct Entry {
    transport: Rc<LegacyTransport>,
    /// The number of the last request that it served.
    last_used: u64,
}

pub struct SessionTable {
    factory: Factory,
    /// The port that the transport's guards allow, if they are on.
    guarded_port: Option<u16>,
    entries: RefCell<HashMap<String, Entry>>,
    requests: Cell<u64>,
}

impl SessionTable {
    pub fn new(factory: Factory, guarded_port: Option<u16>) -> Self {
        Self { factory, guarded_port, entries: RefCell::default(), requests: Cell::default() }
    }

    pub async fn find_or_create(&self, incoming: &Incoming) -> Result<SessionGuard<'_>, Refusal> {
        self.requests.update(|count| count + 1);
        match incoming.header(SESSION).filter(|id| !id.is_empty()) {
            Some(id) => self.find(incoming, id),
            None => self.create(incoming).await,
        }
    }

    fn find(&self, incoming: &Incoming, id: String) -> Result<SessionGuard<'_>, Refusal> {
        let mut entries = self.entries.borrow_mut();
        let Some(entry) = entries.get_mut(&id) else {
            incoming.trace.refuse_field(Rule::SessionTable, SESSION, "This process has no session with that id");
            return Err(Refusal::without_body(404));
        };
        incoming.trace.pass(Rule::SessionTable, "Your session table has a transport for this id");
        entry.last_used = self.requests.get();
        Ok(SessionGuard { transport: entry.transport.clone(), table: self, id })
    }

    async fn create(&self, incoming: &Incoming) -> Result<SessionGuard<'_>, Refusal> {
        if self.entries.borrow().len() >= MAX_SESSIONS && self.longest_idle().is_none() {
            self.report_limit("a new one was refused");
            return Err(Refusal::without_body(503));
        }
        let made = self.factory.new_instance(Era::Legacy, None, None, &incoming.trace).await;
        let instance = made.map_err(|_| Refusal::without_body(500))?;
        let id = platform::uuid();
        let options = TransportOptions {
            session_id: Some(id.clone()),
            allow_lists: self.guarded_port.map(local_addresses),
            ..TransportOptions::default()
        };
        let transport = Rc::new(LegacyTransport::new(instance, options));
        let entry = Entry { transport: transport.clone(), last_used: self.requests.get() };
        self.entries.borrow_mut().insert(id.clone(), entry);
        Ok(SessionGuard { transport, table: self, id })
    }

    /// A session with a request or a stream under way is not idle.
    fn longest_idle(&self) -> Option<String> {
        let entries = self.entries.borrow();
        let idle = entries.iter().filter(|(_, entry)| Rc::strong_count(&entry.transport) == 1);
        idle.min_by_key(|(_, entry)| entry.last_used).map(|(id, _)| id.clone())
    }

    fn make_room(&self) {
        if self.entries.borrow().len() <= MAX_SESSIONS {
            return;
        }
        let evicted = self.longest_idle().and_then(|id| self.entries.borrow_mut().remove(&id));
        if let Some(entry) = evicted {
            entry.transport.close();
            self.report_limit("the one that was idle longest has been ended");
        }
    }

    fn report_limit(&self, outcome: &str) {
        (self.factory.notify)(Notice::Stderr(format!("The workbook's limit is {MAX_SESSIONS} sessions: {outcome}.\n")));
    }
}

fn local_addresses(port: u16) -> AllowLists {
    let hosts = vec![format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    AllowLists { origins: hosts.iter().map(|host| format!("http://{host}")).collect(), hosts }
}

/// However a request ends, this forgets a session that did not come about or has closed, and makes room for one that has.
pub struct SessionGuard<'a> {
    pub transport: Rc<LegacyTransport>,
    table: &'a SessionTable,
    id: String,
}

impl Drop for SessionGuard<'_> {
    fn drop(&mut self) {
        if self.transport.has_open_session() {
            self.table.make_room();
        } else {
            self.table.entries.borrow_mut().remove(&self.id);
        }
    }
}
