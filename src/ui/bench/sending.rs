//! Sends steps to the bench's server: from the request panel, and from buttons in the text.

use leptos::prelude::*;
use serde_json::Value;
use std::rc::Rc;

use super::running::{Loading, ObsoleteSteps, SEED, Watcher};
use super::{Bench, Health, Sheet, Workspace, script};
use crate::client::Exchange;
use crate::course::step::restarts;
use crate::course::{Scenario, Scope, Stage};
use crate::platform::{self, Task};
use crate::protocol::json::Loosely;

/// Beyond this many at once, the oldest is given up.
const MAX_SENDING: usize = 50;

impl Bench {
    /// The steps become what is replayed after an edit.
    pub fn send(self, steps: Vec<Value>) {
        self.sheet.set(Sheet::Result);
        if self.stage().is_some() {
            self.console.set(vec![]);
        }
        let mut sending = self.sending.write_value();
        sending.push(Task::start(self.send_when_ready(steps)));
        let excess = sending.len().saturating_sub(MAX_SENDING);
        sending.drain(..excess);
    }

    async fn send_when_ready(self, steps: Vec<Value>) {
        // What was typed a moment ago must be what answers.
        while self.loading.get_value() != Loading::Idle {
            platform::sleep(5).await;
        }
        self.last_steps.set(steps.clone());
        if self.is_playground() {
            self.script.write_value().add(&steps);
        }
        let Some(stage) = self.stage() else {
            return self.notices.tell("No server is running. Mend the error under the editor, or reset the file.");
        };
        if *stage.deployment.source() == self.server_source() {
            self.health.set(Health::Running);
        }
        let Some(last) = self.perform(stage, &steps, &Watcher::live()).await else { return };
        if untrack(|| self.log.current()).is_none_or(|row| !Rc::ptr_eq(&row.exchange, &last)) {
            self.exhibit(&last);
        }
        let place = last.trace.refusal().map(|check| format!(" Stopped at the {} layer.", check.rule.layer.title()));
        self.notices.announce(format!("{}: {}.{}", last.label(), last.verdict().1, place.unwrap_or_default()));
    }

    /// Returns the last request that a step made itself.
    pub(super) async fn perform(
        self,
        mut stage: Rc<Stage>,
        steps: &[Value],
        watcher: &Rc<Watcher>,
    ) -> Option<Rc<Exchange>> {
        let (role, vary) = self.workspace.with_untracked(|workspace| (workspace.role, workspace.vary.clone()));
        let (mut scope, source, mut setup, mut last) =
            (Scope::new(SEED, vary), self.source(), self.setup.get_untracked(), None);
        let mut earlier = vec![];
        for (index, step) in steps.iter().enumerate() {
            let may_skip = match watcher.obsolete_steps.get() {
                ObsoleteSteps::Send => false,
                ObsoleteSteps::SkipAllButLast => index + 1 < steps.len(),
                ObsoleteSteps::Skip => true,
            };
            if may_skip && script::is_obsolete(step, &self.tools.read_untracked(), stage.transport()) {
                continue;
            }
            let performing = async {
                if restarts(step) {
                    setup = Scenario::overlay(&setup, &step["setup"]);
                    let other =
                        step["server"].as_str().and_then(|name| self.lesson.read_untracked().files.get(name).cloned());
                    let next = self.launch(other.unwrap_or_else(|| self.server_source()), &setup, watcher).await?;
                    earlier.push(std::mem::replace(&mut stage, next));
                }
                self.noting_in_history(step, stage.perform(step, &mut scope, Some((role, &source)))).await
            };
            match performing.await {
                Ok(performance) => {
                    last = performance.last().or(last);
                    if let Some(failure) = performance.thrown.take() {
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
    async fn noting_in_history<Outcome>(self, step: &Value, performing: impl Future<Output = Outcome>) -> Outcome {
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
        let mut setup = Scenario::overlay(&scenario.setup, &Value::Null);
        // A new server at the very start is the bench's own.
        let wants_new = steps.first_mut().filter(|first| !first.has("server") && restarts(first)).map(|first| {
            setup = Scenario::overlay(&setup, &first.remove("setup").unwrap_or_default());
            first.remove("restart")
        });
        let workspace = Workspace {
            setup,
            vary: scenario.vary.clone(),
            opening: vec![],
            ..Workspace::of_file(&self.lesson.get_untracked(), &scenario.server)
        };
        let is_same =
            self.workspace.read_untracked().key == workspace.key && *self.setup.read_untracked() == workspace.setup;
        if is_same && wants_new.is_none() && self.stage().is_some() {
            self.workspace.write_untracked().vary = workspace.vary;
            return self.send(steps);
        }
        self.switch_to(workspace);
        self.job.start(async move {
            let watcher = Watcher::live();
            match self.launch(self.source(), &self.setup.get_untracked(), &watcher).await {
                Ok(stage) => {
                    self.adopt(Some(stage));
                    self.health.set(Health::Running);
                }
                Err(failure) => self.fail(failure),
            }
            self.send(steps);
        });
    }

    pub(super) fn cancel(self, exchange: &Rc<Exchange>) {
        if let Some(stage) = self.stage() {
            self.history.write_value().note_cancellation(exchange, self.clock_ms());
            stage.client.cancel(exchange);
        }
        self.questions.set(vec![]);
    }
}
