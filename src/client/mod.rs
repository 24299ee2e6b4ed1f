//! A client for both eras. It behaves well by default, and sends any bytes when told to.

mod conversation;
mod exchange;
mod link;
mod order;
mod outgoing;
mod summary;

pub use conversation::{Answerer, with_defaults};
pub use exchange::{Ending, Exchange, Frame};
pub use link::Link;
pub use order::Order;
pub use outgoing::Outgoing;
pub use summary::{Tone, text_of};

use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::transport::lines::Lines;

/// Told of each exchange when it starts and whenever it changes.
pub type Observer = Rc<dyn Fn(&Rc<Exchange>)>;

pub struct Client {
    link: Link,
    observer: Observer,
    last_id: Cell<u64>,
    /// What a legacy handshake agreed, once there has been one.
    session: RefCell<Option<Session>>,
    /// The input schemas that `tools/list` has shown, by tool.
    schemas: RefCell<serde_json::Map<String, Value>>,
    flights: RefCell<Vec<link::Flight>>,
    stdout: RefCell<Lines>,
}

#[derive(Clone)]
struct Session {
    id: Option<String>,
    version: String,
}

impl Client {
    pub fn new(link: Link, observer: impl Fn(&Rc<Exchange>) + 'static) -> Rc<Self> {
        Rc::new(Self {
            link,
            observer: Rc::new(observer),
            last_id: Cell::default(),
            session: RefCell::default(),
            schemas: RefCell::default(),
            flights: RefCell::default(),
            stdout: RefCell::default(),
        })
    }

    /// Makes the next legacy request start with a new handshake.
    pub fn forget_session(&self) {
        self.session.take();
    }
}
