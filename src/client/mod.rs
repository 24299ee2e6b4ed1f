//! A client for both eras. It behaves well by default, and sends any bytes when told to.

mod conversation;
mod exchange;
mod incoming;
mod link;
mod outgoing;
mod recording;
mod request_spec;
mod summary;

pub use conversation::{Answerer, with_defaults};
pub use exchange::{Ending, Ends, Exchange, ExchangeSet, Frame};
pub use incoming::owner_of;
pub use link::{Link, Remote};
pub use outgoing::Outgoing;
pub use recording::{Underway, record};
pub use request_spec::RequestSpec;
pub use summary::{Tone, text_of};

use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::transport::lines::Lines;

/// Told of each exchange when it starts and whenever it changes.
pub type ExchangeListener = Rc<dyn Fn(&Rc<Exchange>)>;

pub struct Client {
    pub remote: Remote,
    link: Link,
    on_exchange: ExchangeListener,
    last_id: Cell<u64>,
    /// What a legacy handshake agreed, once there has been one.
    session: RefCell<Option<Session>>,
    /// The input schemas that `tools/list` has shown, by tool.
    schemas: RefCell<serde_json::Map<String, Value>>,
    pending_requests: RefCell<Vec<link::PendingRequest>>,
    stdout: RefCell<Lines>,
}

#[derive(Clone)]
struct Session {
    id: Option<String>,
    version: String,
}

impl Client {
    pub fn new(link: Link, on_exchange: impl Fn(&Rc<Exchange>) + 'static) -> Rc<Self> {
        Self::reaching(Remote::default(), link, on_exchange)
    }

    pub fn reaching(remote: Remote, link: Link, on_exchange: impl Fn(&Rc<Exchange>) + 'static) -> Rc<Self> {
        Rc::new(Self {
            remote,
            link,
            on_exchange: Rc::new(on_exchange),
            last_id: Cell::default(),
            session: RefCell::default(),
            schemas: RefCell::default(),
            pending_requests: RefCell::default(),
            stdout: RefCell::default(),
        })
    }

    /// Makes the next legacy request start with a new handshake.
    pub fn forget_session(&self) {
        self.session.take();
    }
}
