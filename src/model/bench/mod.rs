//! The bench: a file in an editor, the server that it makes, and the traffic sent to it.

mod feed;
mod files;
mod history;
mod hosting;
mod input_requests;
mod listing;
mod outside;
mod replay;
mod resend_list;
mod running;
mod sending;
mod sharing;
mod stage;
mod workspace;

pub use history::Shown;
pub use hosting::Asking;
pub use input_requests::InputRequest;
pub use listing::{List, Listing};
pub use running::SEED;
pub use workspace::Workspace;

use futures::channel::oneshot;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use strum::IntoStaticStr;

use super::{Notices, Store, Tracked, Wire};
use crate::client::Exchange;
use crate::course::{ChatPane, Lesson, Pair, Step, TaskRunners, progress};
use crate::platform::BackgroundTask;
use crate::sandbox::{Failure, Sandbox};
use crate::target::Setup;
use history::History;
use resend_list::ResendList;

const MAX_ROWS: usize = 500;
const MAX_WIRE_BYTES: usize = 32 * 1024 * 1024;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Health {
    #[default]
    Starting,
    Running,
    /// A handler threw, and the server carries on.
    Threw(Failure),
    Failed(Failure),
}

/// What a phone shows of the bench.
#[derive(Clone, Copy, Default, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Sheet {
    #[default]
    Closed,
    Result,
    Code,
    Request,
    Chat,
}

/// What the request panel follows.
pub enum Event<'a> {
    /// Another file is in the editor.
    Opened,
    /// The same draft has a new key.
    Renamed,
    /// A button in the text has sent its steps.
    Demonstrated(&'a [Step]),
    Listed {
        before: &'a Listing,
    },
    /// A new server has taken the place of the running one, and has answered the replay.
    Replayed,
}

type Listener = Box<dyn Fn(&Event)>;

pub struct Bench {
    pub store: &'static Store,
    pub notices: &'static Notices,
    sandbox: Sandbox,
    listeners: RefCell<Vec<Listener>>,

    // The files.
    pub lesson: Tracked<Rc<Lesson>>,
    pub workspace: Tracked<Rc<Workspace>>,
    /// The task that was started last. It keeps its tab while another file is in the editor.
    pub open_task: Tracked<Option<Rc<Workspace>>>,
    pub text: Tracked<String>,

    // The server.
    /// Present when the server is not the file in the editor.
    pub outside: Tracked<Option<Rc<outside::Outside>>>,
    pub setup: Tracked<Setup>,
    /// The running server, and its client.
    pub pair: Tracked<Option<Rc<Pair>>>,
    pub health: Tracked<Health>,
    pub console: Tracked<Vec<String>>,
    pub listing: Tracked<Listing>,
    /// True once a first reply has come, which is when the rest of the page may be downloaded.
    pub is_warm: Tracked<bool>,
    loading: Cell<running::Loading>,
    waiting_for_load: RefCell<Vec<oneshot::Sender<()>>>,
    /// `None` until the pack that has them has come.
    task_runners: Cell<Option<TaskRunners>>,
    starting: RefCell<Option<BackgroundTask>>,
    /// One for each piece of background work, which it closes as it ends.
    endings: RefCell<Vec<oneshot::Receiver<()>>>,

    // The traffic.
    pub wire: Wire,
    pub input_requests: Tracked<Vec<InputRequest>>,
    pub sheet: Tracked<Sheet>,
    /// False while the wire is only being brought up to date, which is not worth an animation.
    pub is_animated: Cell<bool>,
    history: RefCell<History>,
    /// Requests may overlap, and all of them end when the file changes.
    sending: RefCell<Vec<BackgroundTask>>,

    // The host.
    /// `None` in a lesson that has none.
    pub chat_pane: Tracked<Option<ChatPane>>,
    host: RefCell<Option<hosting::Host>>,

    // The replay after an edit.
    pub replays_on_edit: Tracked<bool>,
    last_steps: RefCell<Vec<Step>>,
    resend_list: RefCell<ResendList>,
}

impl Bench {
    pub fn new(store: &'static Store, notices: &'static Notices, sandbox: Sandbox) -> &'static Self {
        let bench: &Self = Box::leak(Box::new(Self {
            store,
            notices,
            sandbox,
            listeners: RefCell::default(),
            lesson: Tracked::default(),
            workspace: Tracked::default(),
            open_task: Tracked::default(),
            text: Tracked::default(),
            outside: Tracked::default(),
            setup: Tracked::default(),
            pair: Tracked::default(),
            health: Tracked::default(),
            console: Tracked::default(),
            listing: Tracked::default(),
            is_warm: Tracked::default(),
            loading: Cell::default(),
            waiting_for_load: RefCell::default(),
            task_runners: Cell::default(),
            starting: RefCell::default(),
            endings: RefCell::default(),
            wire: Wire::new(MAX_ROWS, MAX_WIRE_BYTES),
            input_requests: Tracked::default(),
            sheet: Tracked::default(),
            is_animated: Cell::new(true),
            history: RefCell::default(),
            sending: RefCell::default(),
            chat_pane: Tracked::default(),
            host: RefCell::default(),
            replays_on_edit: Tracked::new(true),
            last_steps: RefCell::default(),
            resend_list: RefCell::default(),
        }));
        store.on_change(move || bench.follow_store());
        bench
    }

    pub fn on_event(&self, listener: impl Fn(&Event) + 'static) {
        self.listeners.borrow_mut().push(Box::new(listener));
    }

    fn emit(&self, event: &Event) {
        self.listeners.borrow().iter().for_each(|listener| listener(event));
    }

    fn spawn(&self, work: impl Future<Output = ()> + 'static) -> BackgroundTask {
        let (alive, ended) = oneshot::channel::<()>();
        let mut endings = self.endings.borrow_mut();
        endings.retain_mut(|ending| ending.try_recv().is_ok());
        endings.push(ended);
        BackgroundTask::start(async move {
            work.await;
            drop(alive);
        })
    }

    /// Until no server is starting, and no step is being sent.
    pub async fn wait_until_idle(&self) {
        while let Some(ending) = { self.endings.borrow_mut().pop() } {
            ending.await.ok();
        }
    }

    pub fn is_playground(&self) -> bool {
        self.lesson.peek().slug == progress::PLAYGROUND
    }

    pub fn steps_on_wire(&self) -> Vec<Step> {
        self.shown_on_wire().into_iter().map(|shown| shown.step).collect()
    }

    /// The steps whose rows are on the wire now.
    pub fn shown_on_wire(&self) -> Vec<Shown> {
        self.history.borrow().steps(|exchange| self.wire.number_of(exchange).is_some(), self.clock_ms())
    }

    /// How far the server's clock is ahead.
    pub fn clock_ms(&self) -> f64 {
        self.sandbox.clock_ahead_ms()
    }

    /// What has been cleared does not come back with the next edit.
    pub fn clear_wire(&self) {
        self.resend_list.take();
        self.wire.clear();
        let workspace = self.workspace.peek();
        self.last_steps.replace(if workspace.is_shared { vec![] } else { workspace.opening.clone() });
    }

    /// Selects an exchange's row, and plays its way through the layers.
    pub fn animate(&self, exchange: &Rc<Exchange>) {
        self.is_animated.set(true);
        self.wire.select_exchange(exchange);
    }
}
