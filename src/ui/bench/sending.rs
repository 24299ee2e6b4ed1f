//! Sends steps to the bench's server: from the request panel, and from buttons in the text.

use leptos::prelude::*;
use std::rc::Rc;

use super::feed::{Feed, FeedMode};
use super::running::SEED;
use super::{Bench, Health, Sheet, Workspace};
use crate::client::Exchange;
use crate::course::{Attempt, Pair, Scenario, Scope, Step, StepRunner, Surroundings};
use crate::platform::BackgroundTask;
use crate::target;
use crate::trace::Outcome;

/// Beyond this many at once, the oldest is given up.
const MAX_SENDING: usize = 50;

impl Bench {
    /// The steps become what is replayed after an edit.
    pub fn send(self, steps: Vec<Step>) {
        self.sheet.set(Sheet::Result);
        if self.pair().is_some() {
            self.console.set(vec![]);
        }
        let mut sending = self.sending.write_value();
        sending.push(BackgroundTask::start(self.send_when_ready(steps)));
        let excess = sending.len().saturating_sub(MAX_SENDING);
        sending.drain(..excess);
    }

    async fn send_when_ready(self, steps: Vec<Step>) {
        // What was typed a moment ago must be what answers.
        self.wait_until_loaded().await;
        self.last_steps.set(steps.clone());
        if self.is_playground() {
            self.resend_list.write_value().add(&steps);
        }
        let Some(pair) = self.pair() else {
            return self.notices.tell("No server is running. Mend the error under the editor, or reset the file.");
        };
        if pair.source == self.server_source() {
            self.health.set(Health::Running);
        }
        let Some(last) = self.perform(pair, &steps, &Feed::new(FeedMode::Live)).await else { return };
        if untrack(|| self.log.current()).is_none_or(|row| !Rc::ptr_eq(&row.exchange, &last)) {
            self.animate(&last);
        }
        self.notices.announce(in_words(&last));
    }

    /// Returns the last request that a step made itself.
    pub(super) async fn perform(self, pair: Rc<Pair>, steps: &[Step], feed: &Rc<Feed>) -> Option<Rc<Exchange>> {
        let Workspace { role, vary, server_name, .. } = self.workspace.get_untracked();
        let target = self.target();
        let lesson = self.lesson.get_untracked();
        let surroundings = Surroundings {
            target: &target,
            sandbox: &target.sandbox,
            files: &lesson.files,
            first_server: (&server_name, &self.server_source()),
            attempt: Some(Attempt { role, source: &self.source() }),
            observer: self.observer(feed),
            timeout_ms: None,
        };
        let mut transport = pair.transport();
        let mut runner = StepRunner::new(surroundings, self.setup.get_untracked(), Scope::new(SEED, vary), Some(pair));
        let mut last = None;
        for (index, step) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            if feed.obsolete_steps.get().skips(step, is_last, self.tools.read_untracked().as_deref(), transport) {
                continue;
            }
            let performing = async {
                let pair = runner.pair_for(step).await?;
                transport = pair.transport();
                self.noting_in_history(step, runner.perform_with(&pair, step)).await
            };
            match performing.await {
                Ok(result) => {
                    last = result.last_request().or(last);
                    if let Some(failure) = result.script_failure() {
                        self.health.set(Health::Threw(failure));
                    }
                }
                Err(failure) => {
                    self.health.set(Health::Threw(failure));
                    break;
                }
            }
        }
        last
    }

    /// Files what `performing` sends under its own step, whichever steps begin in the meantime.
    async fn noting_in_history<Output>(self, step: &Step, performing: impl Future<Output = Output>) -> Output {
        let id = self.history.write_value().begin(step, self.clock_ms());
        let mut performing = std::pin::pin!(performing);
        std::future::poll_fn(|context| {
            self.history.write_value().running = Some(id);
            let progress = performing.as_mut().poll(context);
            self.history.write_value().running = None;
            progress
        })
        .await
    }

    /// Presses a button in the text.
    pub fn demonstrate(self, scenario: &Scenario) {
        let mut steps = scenario.steps.clone();
        let mut setup = scenario.setup.clone();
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
        let workspace = Workspace {
            setup,
            vary: scenario.vary.clone(),
            opening: vec![],
            ..Workspace::of_file(&self.lesson.get_untracked(), &scenario.server)
        };
        let is_same =
            self.workspace.read_untracked().key == workspace.key && *self.setup.read_untracked() == workspace.setup;
        if is_same && !wants_new_server && self.pair().is_some() {
            self.workspace.write_untracked().vary = workspace.vary;
            return self.send(steps);
        }
        self.switch_to(workspace);
        self.job.start(async move {
            match self.start_pair(&Feed::new(FeedMode::Live)).await {
                Ok(pair) => {
                    self.set_pair(Some(pair));
                    self.health.set(Health::Running);
                }
                Err(failure) => self.fail(failure),
            }
            self.send(steps);
        });
    }

    pub(super) fn cancel(self, exchange: &Rc<Exchange>) {
        if let Some(pair) = self.pair() {
            self.history.write_value().note_cancellation(exchange, self.clock_ms());
            pair.client.cancel(exchange);
        }
        self.input_requests.set(vec![]);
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
