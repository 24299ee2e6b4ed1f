//! Starts the bench's server, and replaces it after each edit.

use futures::channel::oneshot;
use std::rc::Rc;

use super::feed::{Feed, FeedMode};
use super::stage::Stage;
use super::{Bench, Health};
use crate::course::progress::{self, Draft, Record};
use crate::course::{Pair, Role, TaskRunners};
use crate::platform;
use crate::sandbox::{Failure, Source};
use crate::target::{SandboxTarget, Setup};

/// The bench's varied values stay the same, so that only an edit changes the wire.
pub const SEED: u64 = 7;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Loading {
    #[default]
    Idle,
    Busy,
    /// The file was edited while it was loading. Such edits are taken together afterwards.
    Outdated,
    /// It has loaded, and is about to replace the running server.
    Replaying,
}

impl Bench {
    pub fn stop(&self) {
        self.starting.take();
        self.sending.take();
        self.end_loading();
        self.set_pair(None);
        self.console.set(vec![]);
        self.health.set(Health::Starting);
    }

    /// One server starts at a time.
    pub(super) fn start_in_background(&self, work: impl Future<Output = ()> + 'static) {
        self.starting.replace(Some(self.spawn(work)));
    }

    pub(super) fn set_pair(&self, pair: Option<Rc<Pair>>) {
        self.pair.set(pair);
        self.input_requests.set(vec![]);
    }

    pub(super) fn end_loading(&self) {
        self.loading.set(Loading::Idle);
        for waiter in self.waiting_for_load.borrow_mut().drain(..) {
            waiter.send(()).ok();
        }
    }

    pub(super) async fn wait_until_loaded(&self) {
        while self.loading.get() != Loading::Idle {
            let (waiter, loaded) = oneshot::channel();
            self.waiting_for_load.borrow_mut().push(waiter);
            loaded.await.ok();
        }
    }

    /// The file as the sandbox wants it. An untouched one was compiled with the site.
    pub fn source(&self) -> Source {
        let text = self.text.get();
        let original = &self.workspace.peek().original;
        if text == original.text { original.clone() } else { Source::new(text) }
    }

    pub fn server_source(&self) -> Source {
        let workspace = self.workspace.peek();
        match workspace.role {
            Role::Server => self.source(),
            Role::Client if workspace.task.is_some() => workspace.counterpart.clone(),
            Role::Client => {
                self.edited_as_server(&workspace.server_name).unwrap_or_else(|| workspace.counterpart.clone())
            }
            Role::Test | Role::Party => self.edited_server().unwrap_or_else(|| workspace.counterpart.clone()),
            Role::Request | Role::Config => workspace.counterpart.clone(),
        }
    }

    /// The lesson's first file, if the learner has changed it. On the bench their test runs against that.
    pub fn edited_server(&self) -> Option<Source> {
        self.edited_as_server(self.lesson.peek().bench.first()?)
    }

    /// A playground draft may have been rewritten as a client.
    fn edited_as_server(&self, name: &str) -> Option<Source> {
        self.edited_file(name).filter(|file| Role::of_file(&file.text) == Role::Server)
    }

    fn edited_file(&self, name: &str) -> Option<Source> {
        let lesson = self.lesson.peek();
        let draft =
            self.store.draft(&progress::draft_key(&lesson.slug, name)).or_else(|| self.inherited_draft(name))?;
        (draft.text != lesson.files.get(name)?.text).then(|| Source::new(draft.text))
    }

    /// As the learner has edited it. A playground draft that happens to have its name is not it.
    pub fn party(&self, host: &str) -> Option<Source> {
        let lesson = self.lesson.peek();
        let own = lesson.files.get(host).filter(|_| lesson.parties.iter().any(|party| party == host))?;
        self.edited_file(host).filter(|_| !self.is_playground()).or_else(|| Some(own.clone()))
    }

    fn edited_clients(&self) -> Vec<(String, Source)> {
        let lesson = self.lesson.peek();
        lesson.bench.iter().skip(1).filter_map(|name| Some((name.clone(), self.edited_file(name)?))).collect()
    }

    /// They come with a pack, so a client that was opened before then runs now.
    pub fn provide_task_runners(&'static self, runners: TaskRunners) {
        let were_lacking = self.task_runners.replace(Some(runners)).is_none();
        if were_lacking && matches!(self.workspace.peek().role, Role::Client | Role::Test) {
            self.restart();
        }
    }

    /// What steps run in now.
    pub(super) fn stage(&'static self, feed: &Rc<Feed>) -> Stage {
        Stage {
            target: match &*self.outside.peek() {
                Some(outside) => outside.target.clone(),
                None => Rc::new(SandboxTarget::engine(&self.sandbox)),
            },
            sandbox: self.sandbox.clone(),
            parties: Rc::new(move |host| self.party(host)),
            edited_clients: self.edited_clients(),
            task_runners: self.task_runners.get(),
            lesson: self.lesson.get(),
            workspace: self.workspace.get(),
            server: self.server_source(),
            in_editor: self.source(),
            observer: self.observer(feed),
        }
    }

    /// Starts again for as long as the file is edited meanwhile.
    pub(super) async fn start_latest(&'static self, feed: &Rc<Feed>) -> Result<Rc<Pair>, Failure> {
        loop {
            self.console.set(vec![]);
            let stage = self.stage(feed);
            let started = stage.surroundings().start_pair(stage.server.clone(), &self.setup.get()).await;
            if self.loading.get() != Loading::Outdated {
                return started;
            }
            self.loading.set(Loading::Busy);
        }
    }

    pub fn fail(&self, failure: Failure) {
        self.notices.announce(failure.to_string());
        self.health.set(Health::Failed(failure));
    }

    pub fn change_setup(&'static self, change: impl FnOnce(&mut Setup)) {
        self.setup.update(change);
        // In a lesson the switches belong to the lesson. A playground draft keeps its own.
        let key = self.workspace.peek().key.clone();
        if let Some(draft) = self.store.draft(&key).filter(|_| self.is_playground()) {
            self.store.save(&key, Record::Draft(Draft { setup: Some(Box::new(self.setup.get())), ..draft }));
        }
        self.restart();
    }

    /// Starts afresh, with an animation: for a new file or a new setup.
    pub(super) fn restart(&'static self) {
        self.stop();
        self.load(true);
    }

    /// Follows an edit. The last working server stays until the new one has answered.
    pub(super) fn reload(&'static self) {
        if self.workspace.peek().key.is_empty() {
            return;
        }
        match self.loading.get() {
            Loading::Idle | Loading::Replaying => self.load(false),
            Loading::Busy | Loading::Outdated => self.loading.set(Loading::Outdated),
        }
    }

    pub(super) fn load(&'static self, is_first: bool) {
        if self.is_playground() {
            let on_wire = self.steps_on_wire();
            self.resend_list.borrow_mut().remember(on_wire);
        }
        self.loading.set(Loading::Busy);
        self.start_in_background(async move {
            let feed = Feed::new(FeedMode::Holding);
            match self.start_latest(&feed).await {
                Ok(pair) => self.replay(pair, &feed, is_first).await,
                Err(failure) => {
                    self.end_loading();
                    // With a configuration that does not work, a host has no server at all.
                    if self.workspace.peek().role == Role::Config {
                        self.set_pair(None);
                        self.wire.clear();
                    }
                    self.fail(failure);
                }
            }
            if !self.is_warm.get() {
                self.is_warm.set(true);
            }
        });
    }

    /// Fetches the compiler, so that the first keystroke does not wait for it.
    pub fn prepare_for_edits(&self) {
        if self.source().is_python() {
            return;
        }
        let sandbox = self.sandbox.clone();
        platform::spawn(async move {
            // If the download fails, the first edit tries again and says so.
            Source::new("").precompile(&sandbox).await.ok();
        });
    }
}
