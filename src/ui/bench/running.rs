//! Starts the bench's server, and replaces it after each edit.

use leptos::prelude::*;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Bench, Health};
use crate::client::Exchange;
use crate::course::{Audience, Role, Stage, progress};
use crate::platform;
use crate::protocol::json::{Loosely, clip, object};
use crate::protocol::message;
use crate::sandbox::{Failure, Notice, Source};
use crate::transport::Transport;

/// The bench's varied values stay the same, so that only an edit changes the wire.
pub const SEED: u64 = 7;
const MAX_CONSOLE_LINES: usize = 200;
/// A replay that takes longer than this is shown as it goes.
const HOLD_MS: u32 = 120;

/// Edits that come while the file is loading are taken together afterwards.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Loading {
    #[default]
    Idle,
    Busy,
    Stale,
    /// It has loaded, and is about to replace the running server.
    Held,
}

/// Where a stage's exchanges go.
#[derive(Clone, Copy, PartialEq)]
enum Feed {
    /// Kept back, until the new file has shown that it works.
    Held,
    Replay,
    Live,
}

pub struct Watcher {
    feed: Cell<Feed>,
    held: RefCell<Vec<Rc<Exchange>>>,
    /// The next `tools/list` only fills the form, and stays off the wire.
    hides_listing: Cell<bool>,
    pub obsolete_steps: Cell<ObsoleteSteps>,
}

/// What becomes of the steps that no longer fit the server.
#[derive(Clone, Copy, Default)]
pub enum ObsoleteSteps {
    #[default]
    Send,
    /// The last shows the learner what their edit did to it.
    SkipAllButLast,
    Skip,
}

impl Watcher {
    pub fn live() -> Rc<Self> {
        Self::new(Feed::Live)
    }

    fn new(feed: Feed) -> Rc<Self> {
        Rc::new(Self {
            feed: feed.into(),
            held: RefCell::default(),
            hides_listing: Cell::default(),
            obsolete_steps: Cell::default(),
        })
    }
}

impl Bench {
    pub(super) fn stop(self) {
        self.job.stop();
        self.sending.set_value(vec![]);
        self.loading.set_value(Loading::Idle);
        self.adopt(None);
        self.console.set(vec![]);
        self.health.set(Health::Starting);
    }

    pub(super) fn adopt(self, stage: Option<Rc<Stage>>) {
        let _old = self.stage.try_update(|current| std::mem::replace(current, stage));
        self.questions.set(vec![]);
    }

    /// The file as the sandbox wants it. An untouched one was compiled with the site.
    pub(super) fn source(self) -> Source {
        let (text, workspace) = (self.text.get_untracked(), self.workspace.read_untracked());
        if text == workspace.original.text { workspace.original.clone() } else { Source::new(text) }
    }

    pub(super) fn server_source(self) -> Source {
        let workspace = self.workspace.read_untracked();
        match workspace.role {
            Role::Server => self.source(),
            Role::Test => self.edited_server().unwrap_or_else(|| workspace.counterpart.clone()),
            Role::Request | Role::Client => workspace.counterpart.clone(),
        }
    }

    /// The lesson's first file, if the learner has changed it. On the bench their test runs against that.
    pub(super) fn edited_server(self) -> Option<Source> {
        let lesson = self.lesson.read_untracked();
        let name = lesson.bench.first()?;
        let draft = self.store.peek(&progress::draft_key(&lesson.slug, name));
        draft["text"].as_str().filter(|text| *text != lesson.files[name].text).map(Source::new)
    }

    pub(super) async fn launch(
        self,
        source: Source,
        setup: &Value,
        watcher: &Rc<Watcher>,
    ) -> Result<Rc<Stage>, Failure> {
        let watcher = watcher.clone();
        let on_exchange = move |exchange: &Rc<Exchange>| {
            if exchange.method() == "tools/list"
                && exchange.ending().is_some()
                && exchange.reply()["result"].has("tools")
            {
                self.tools.set(exchange.reply()["result"]["tools"].clone());
            }
            if exchange.sent.is_some()
                && exchange.ending().is_none()
                && exchange.head().is_none()
                && exchange.received().is_empty()
            {
                self.history.write_value().note(exchange);
            }
            if watcher.hides_listing.get() && exchange.method() == "tools/list" {
                return watcher.hides_listing.set(exchange.ending().is_none());
            }
            match watcher.feed.get() {
                Feed::Held if watcher.held.borrow().iter().any(|held| Rc::ptr_eq(held, exchange)) => {}
                Feed::Held => watcher.held.borrow_mut().push(exchange.clone()),
                Feed::Replay => self.log.continue_replay(exchange),
                Feed::Live
                    if self.log.refresh(exchange) || (exchange.sent.is_some() && exchange.ending().is_some()) => {}
                Feed::Live => {
                    self.log.record(exchange, "");
                    // Notifications and answers on the way are not what the learner is following.
                    if exchange.sent.is_some() && exchange.request().has("id") == exchange.request().has("method") {
                        self.exhibit(exchange);
                    }
                }
            }
        };
        let audience = Audience {
            on_exchange: Rc::new(on_exchange),
            on_notice: Rc::new(move |notice| self.hear(notice)),
            new_answerer: Rc::new(move || self.answerer()),
            outside: None,
        };
        Stage::start(&self.sandbox.get_value(), source, setup, audience).await
    }

    fn hear(self, notice: &Notice) {
        match notice {
            // A raw server may send its replies this way, and they are on the wire.
            Notice::Logged(text) if message::holds_message(text) => {}
            Notice::Stdout(text) | Notice::Logged(text) | Notice::Stderr(text) => self.console.update(|lines| {
                lines.push(clip(text.trim_end(), 1000));
                lines.drain(..lines.len().saturating_sub(MAX_CONSOLE_LINES));
            }),
            // Its line is not one of the file in the editor.
            Notice::Threw(failure) if self.workspace.read_untracked().role != Role::Server => {
                self.hear(&Notice::Stderr(format!("The server threw: {}", failure.message)));
            }
            Notice::Threw(failure) => self.health.set(Health::Threw(failure.clone())),
            Notice::Broken(failure) => self.fail(failure.clone()),
            Notice::UsedChance | Notice::UsedClock | Notice::UsedNetwork => {}
        }
    }

    pub(super) fn fail(self, failure: Failure) {
        self.notices.announce(failure.to_string());
        self.health.set(Health::Failed(failure));
    }

    /// Starts afresh, with an animation: for a new file or a new setup.
    pub(super) fn restart(self) {
        self.stop();
        self.load(true);
    }

    /// Follows an edit. The last working server stays until the new one has answered.
    pub(super) fn reload(self) {
        match self.loading.get_value() {
            _ if self.workspace.read_untracked().key.is_empty() => {}
            Loading::Idle | Loading::Held => self.load(false),
            _ => self.loading.set_value(Loading::Stale),
        }
    }

    fn load(self, is_first: bool) {
        if self.is_playground() {
            let on_wire = self.steps_on_wire();
            self.script.write_value().remember(on_wire);
        }
        self.loading.set_value(Loading::Busy);
        self.job.start(async move {
            let watcher = Watcher::new(Feed::Held);
            let launched = loop {
                self.console.set(vec![]);
                let launched = self.launch(self.server_source(), &self.setup.get_untracked(), &watcher).await;
                if self.loading.get_value() != Loading::Stale {
                    break launched;
                }
                self.loading.set_value(Loading::Busy);
            };
            self.loading.set_value(if launched.is_ok() { Loading::Held } else { Loading::Idle });
            match launched {
                Ok(stage) => self.replay(stage, &watcher, is_first).await,
                Err(failure) => self.fail(failure),
            }
            if !self.is_warm.get_untracked() {
                self.is_warm.set(true);
            }
        });
    }

    async fn replay(self, stage: Rc<Stage>, watcher: &Rc<Watcher>, is_first: bool) {
        self.health.set(Health::Running);
        let scripted = self.script.read_value().steps().to_vec();
        let is_opening = scripted.is_empty();
        let wanted = if is_opening { self.last_steps.get_untracked() } else { scripted };
        let replays = is_first || self.replays_on_edit.get_untracked();
        let steps = if replays { self.prepare_replay(&stage, wanted.clone()) } else { vec![] };
        let shows_link = is_first && is_opening && self.workspace.read_untracked().is_shared;
        watcher.hides_listing.set(shows_link && steps.len() > wanted.len());
        watcher.obsolete_steps.set(if !self.is_playground() || (is_opening && is_first) {
            ObsoleteSteps::Send
        } else if is_opening {
            ObsoleteSteps::Skip
        } else {
            ObsoleteSteps::SkipAllButLast
        });
        if self.is_playground() && replays {
            self.script.write_value().begin_replay(&wanted);
        }
        // Steps that move the clock start from the present each time.
        if steps.iter().any(|step| step.has("advance")) {
            self.sandbox.read_value().set_clock_offset_ms(0.0);
        }
        let mut performing = std::pin::pin!(self.perform(stage.clone(), &steps, watcher));
        let early = platform::within(HOLD_MS, performing.as_mut()).await;
        self.loading.set_value(Loading::Idle);
        if stage.breakage().is_some() && self.stage().is_some() {
            return;
        }
        self.adopt(Some(stage));
        let (held, followed) =
            (watcher.held.take(), untrack(|| self.log.current()).filter(|row| row.is_replay && !is_first));
        if !held.is_empty() || self.is_playground() {
            // The playground's wire can be shared, so it holds only what this code and these switches gave.
            self.log.replace_replay(&held, !self.is_playground());
        }
        watcher.feed.set(Feed::Replay);
        self.is_animated.set_value(is_first);
        let running =
            held.iter().rfind(|exchange| exchange.sent.is_some()).filter(|exchange| exchange.method() != "tools/list");
        if let Some(exchange) = running {
            self.log.select_exchange(exchange);
        }
        let last = match early {
            Some(last) => last,
            None => performing.await,
        };
        watcher.feed.set(Feed::Live);
        self.log.end_replay();
        self.script.write_value().end_replay();
        // Someone who is reading the list of tools goes on reading it.
        let listing = followed
            .filter(|row| row.label == "tools/list")
            .and_then(|_| held.iter().find(|exchange| exchange.method() == "tools/list"));
        if let Some(exchange) = listing.or(last.as_ref()) {
            self.log.select_exchange(exchange);
        }
    }

    fn prepare_replay(self, stage: &Stage, mut steps: Vec<Value>) -> Vec<Value> {
        let (role, is_task) = self.workspace.with_untracked(|workspace| (workspace.role, workspace.task.is_some()));
        // On stdio an extra request would fix the era, and a raw lab may not list tools yet.
        let is_delicate = |step: &Value| {
            stage.transport() == Transport::Stdio
                && ["era", "handshake", "raw", "bytes", "version", "remove", "patch"].iter().any(|key| step.has(key))
        };
        let is_listed = steps.iter().any(|step| step["method"] == "tools/list" || is_delicate(step));
        // In a task it would only be noise, unless the task is about a plain call.
        let deployment = &stage.deployment;
        let is_bare = deployment.is_traced()
            && !deployment.mounting.own_http
            && !deployment.setup.bearer
            && deployment.setup.replicas < 2;
        let offers_tools = !is_task || (is_bare && steps.first().is_some_and(|first| first.has("call")));
        if role == Role::Server && !is_listed && offers_tools {
            steps.insert(0, object([("method", "tools/list".into())]));
        }
        // A replay never opens a form.
        steps.iter_mut().filter(|step| !step.has("answers")).for_each(|step| step["answers"] = Value::Array(vec![]));
        steps
    }

    /// Fetches the compiler, so that the first keystroke does not wait for it.
    pub fn prepare_for_edits(self) {
        let sandbox = self.sandbox.get_value();
        platform::spawn(async move { drop(Source::new("let warm: 1").compile(&sandbox).await) });
    }
}
