//! Sends steps to the bench's server: from the request panel, and from buttons in the text.

use std::rc::Rc;

use super::feed::{Feed, FeedMode};
use super::running::{Loading, SEED};
use super::{Bench, Event, Health, Sheet, Workspace};
use crate::client::{Ending, Exchange, Outgoing};
use crate::course::{Pair, Role, Scenario, Scope, Step, StepRunner, Variations};
use crate::sandbox::protocol::{Change, ChangeKind};
use crate::target;
use crate::trace::Outcome;

/// Beyond this many at once, the oldest is given up.
const MAX_SENDING: usize = 50;

impl Bench {
    /// The steps become what is replayed after an edit.
    pub fn send(&'static self, steps: Vec<Step>) {
        self.sheet.set(if steps.iter().any(|step| step.ask.is_some()) { Sheet::Chat } else { Sheet::Result });
        if self.pair.get().is_some() && !self.is_inspecting() {
            self.console.set(vec![]);
        }
        self.in_background(self.send_when_ready(steps));
    }

    fn in_background(&self, work: impl Future<Output = ()> + 'static) {
        let mut sending = self.sending.borrow_mut();
        sending.retain(|task| !task.has_ended());
        sending.push(self.spawn(work));
        let excess = sending.len().saturating_sub(MAX_SENDING);
        sending.drain(..excess);
    }

    async fn send_when_ready(&'static self, steps: Vec<Step>) {
        // What was typed a moment ago must be what answers.
        self.wait_until_loaded().await;
        self.last_steps.replace(steps.clone());
        if self.is_playground() {
            self.resend_list.borrow_mut().add(&steps);
        }
        let Some(pair) = self.pair.get() else {
            return self.notices.tell(match self.is_inspecting() {
                true => "No server is running. Mend its error, and restart it.",
                false => "No server is running. Mend the error under the editor, or reset the file.",
            });
        };
        if pair.source == self.server_source() {
            self.health.set(Health::Running);
        }
        let Some(last) = self.perform(pair, &steps, &Feed::new(FeedMode::Live)).await else { return };
        if self.wire.current().is_none_or(|row| !Rc::ptr_eq(&row.exchange, &last)) {
            self.animate(&last);
        }
        self.notices.announce(in_words(&last));
        if self.is_inspecting() && last.ending() == Some(Ending::TimedOut) {
            self.notices.tell("The server said nothing for 60 s, which is as long as the official clients wait. Progress would have renewed that here.");
        }
    }

    /// Returns the last request that a step made itself.
    pub(super) async fn perform(
        &'static self,
        pair: Rc<Pair>,
        steps: &[Step],
        feed: &Rc<Feed>,
    ) -> Option<Rc<Exchange>> {
        let stage = self.stage(feed);
        let scope = Scope::new(SEED, stage.workspace.vary.clone());
        let mut runner = StepRunner::new(stage.surroundings(), self.setup.get(), scope, Some(pair));
        let mut last = None;
        for (index, step) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            if feed.obsolete_steps.get().skips(step, is_last, self.listing.peek().tools.as_deref().map(Vec::as_slice)) {
                continue;
            }
            let performing = async {
                let pair = runner.pair_for(step).await?;
                if let Some(question) = step.question(&runner.scope)? {
                    return Ok(self.ask_host(question, step, pair, feed).await);
                }
                let result = self.noting_in_history(step, runner.perform_with(&pair, step)).await?;
                if let Some(mut failure) = result.script_failure() {
                    if let Some(file) = step.run.as_ref().filter(|file| **file != stage.workspace.name) {
                        // Its line is not one of the file in the editor.
                        failure = format!("in {file}, {failure}").into();
                    }
                    // A phone shows the console beside the wire, and not the editor.
                    if step.run.is_some() {
                        self.print(&format!("Thrown: {failure}"));
                    }
                    self.health.set(Health::Threw(failure));
                }
                Ok(result.last_request())
            };
            match performing.await {
                Ok(request) => last = request.or(last),
                Err(failure) => {
                    self.health.set(Health::Threw(failure));
                    break;
                }
            }
        }
        last
    }

    /// Files what `performing` sends under its own step, whichever steps begin in the meantime.
    async fn noting_in_history<Output>(&self, step: &Step, performing: impl Future<Output = Output>) -> Output {
        let id = self.history.borrow_mut().begin(step, self.clock_ms());
        let mut performing = std::pin::pin!(performing);
        std::future::poll_fn(|context| {
            self.history.borrow_mut().running = Some(id);
            let progress = performing.as_mut().poll(context);
            self.history.borrow_mut().running = None;
            progress
        })
        .await
    }

    /// Presses a button in the text.
    pub fn demonstrate(&'static self, scenario: &Scenario) {
        self.note_work();
        let mut steps = scenario.steps.clone();
        let mut setup = scenario.setup.clone();
        self.show_pane_for(&steps, false);
        let mut wants_new_server = false;
        // A new server at the very start is the bench's own.
        if let Some(first) = steps.first_mut()
            && first.server.is_none()
            && first.restarts()
        {
            wants_new_server = true;
            setup = setup.overlaid_with(&first.setup.take().unwrap_or_default());
            first.restart = None;
        }
        let workspace =
            Workspace { setup, vary: scenario.vary.clone(), opening: vec![], ..self.workspace_for(scenario) };
        let is_same = self.workspace.peek().key == workspace.key && *self.setup.peek() == workspace.setup;
        if is_same && !wants_new_server && self.pair.get().is_some() {
            self.workspace.update(|shown| Rc::make_mut(shown).vary = workspace.vary);
            self.emit(&Event::Demonstrated(&steps));
            return self.send(steps);
        }
        self.switch_to(Rc::new(workspace));
        self.emit(&Event::Demonstrated(&steps));
        self.loading.set(Loading::Busy);
        self.start_in_background(async move {
            match self.start_latest(&Feed::new(FeedMode::Live)).await {
                Ok(pair) => {
                    self.set_pair(Some(pair));
                    self.health.set(Health::Running);
                }
                Err(failure) => self.fail(failure),
            }
            self.end_loading();
            self.send(steps);
        });
    }

    /// A task that began as this file stands in for it, unless the learner has the file itself in front of them.
    /// A client's tab stays in front while a button runs that client.
    fn workspace_for(&self, Scenario { server, steps, .. }: &Scenario) -> Workspace {
        let shown = self.workspace.get();
        let runs_shown = steps.iter().any(|step| step.run.as_ref() == Some(&shown.name));
        if runs_shown && shown.server_name == *server {
            return Rc::unwrap_or_clone(shown);
        }
        let file = Workspace::of_file(&self.lesson.peek(), server);
        let is_in_editor = self.workspace.peek().key == file.key;
        match self.open_task.get() {
            Some(task) if !is_in_editor && task.role == Role::Server && task.file_name == *server => {
                Workspace { server_name: server.into(), ..Workspace::clone(&task) }
            }
            _ => file,
        }
    }

    /// Sends for lists that the form needs. They show on the wire, and are not what an edit replays.
    pub fn list(&'static self, methods: &[&str]) {
        if !methods.is_empty() {
            self.send_aside(methods.iter().map(|method| Step::request(method)).collect());
        }
    }

    pub(super) fn send_aside(&'static self, steps: Vec<Step>) {
        self.in_background(async move {
            self.wait_until_loaded().await;
            if let Some(pair) = self.pair.get() {
                self.perform(pair, &steps, &Feed::new(FeedMode::Live)).await;
            }
        });
    }

    /// What the running client would send for a step.
    pub fn bytes_for(&self, step: &Step) -> Option<Outgoing> {
        // The id moves on with each request.
        self.wire.track();
        let pair = self.pair.get()?;
        let mut scope = Scope::new(SEED, Variations::new());
        scope.now_ms = self.sandbox.now_ms();
        scope.is_literal = true;
        Some(pair.client.compose(&pair.request_for(step, &scope).ok()?, false))
    }

    pub fn announce_change(&self) {
        if let Some(pair) = self.pair.get() {
            let step = Step { announce: Some("tools".into()), ..Step::default() };
            self.history.borrow_mut().begin(&step, self.clock_ms());
            pair.server.announce(&Change { kind: ChangeKind::ToolsListChanged, uri: None }, 1);
        }
    }

    pub fn advance_clock(&self, ms: f64) {
        self.sandbox.set_clock_ahead_ms(self.clock_ms() + ms);
        // The clock counts as a switch, so a share link that is on show is out of date now.
        self.setup.notify();
    }

    pub fn cancel(&self, exchange: &Rc<Exchange>) {
        let Some(pair) = self.pair.get() else { return };
        let step = self.history.borrow_mut().note_cancellation(exchange, self.clock_ms());
        pair.client.cancel(exchange);
        self.input_requests.update(|all| all.retain(|request| request.asker != step));
    }
}

/// For a screen reader.
fn in_words(exchange: &Exchange) -> String {
    let (_, summary) = exchange.summary();
    let mut words = format!("{}: {summary}.", exchange.label());
    if let Some(refusal) = target::checks_of(exchange).iter().find(|check| check.outcome == Outcome::Refused) {
        let doubt = if refusal.is_inferred { ", as inferred from the wire" } else { "" };
        words += &format!(" Stopped at the {} layer{doubt}.", refusal.rule.layer().title());
    }
    words
}
