//! Runs scenarios, and judges questions, tasks and tables by what they show.

use serde_json::Value;
use std::rc::Rc;

use super::matcher::{self, Miss};
use super::observation::TRACE_KEYS;
use super::step::{Attempt, restarts};
use super::{
    Audience, Column, Lesson, Performance, Question, QuestionKind, Role, Row, Scenario, Scope, Stage, Table, Task,
};
use crate::client::Exchange;
use crate::protocol::json::Loosely;
use crate::sandbox::{Failure, FailureKind, Sandbox, Source};
use crate::trace::{Check, Owner};

/// How long a learner's code may run without a pause.
pub const PATIENCE_MS: u32 = 2000;
/// How long a server under test may say nothing.
const TIMEOUT_MS: u32 = 3000;

pub struct Runner<'a> {
    pub sandbox: &'a Sandbox,
    pub lesson: &'a Lesson,
    pub audience: Audience,
    /// Decides every varied value.
    pub seed: u64,
    /// Run on the official SDK, in place of the engine.
    pub official: bool,
}

/// How a scenario went.
#[derive(Clone, Default)]
pub struct Verdict {
    pub performances: Vec<Rc<Performance>>,
    /// What stopped the steps from running.
    pub failure: Option<Failure>,
    /// The first `expect` that did not hold, and the index of its step.
    pub miss: Option<(usize, Miss)>,
    /// The further setup of a check in which this happened, or null.
    pub setup: Value,
}

impl Verdict {
    pub fn holds(&self) -> bool {
        self.failure.is_none() && self.miss.is_none()
    }

    /// The exchange that the verdict rests on.
    pub fn exhibit(&self) -> Option<Rc<Exchange>> {
        let end = self.miss.as_ref().map_or(self.performances.len(), |(index, _)| index + 1);
        self.performances[..end].iter().rev().find_map(|performance| performance.last())
    }

    /// What stopped the steps, or else what the learner's client or test threw.
    pub fn error(&self) -> Option<Failure> {
        let thrown = || self.performances.get(self.miss.as_ref()?.0)?.thrown.borrow().clone();
        self.failure.clone().or_else(thrown)
    }

    /// `era = legacy`, for a check that failed only in one of its further setups.
    pub fn setup_in_words(&self) -> Option<String> {
        let settings: Vec<String> =
            self.setup.fields().map(|(key, value)| format!("{key} = {}", value.plain())).collect();
        (!settings.is_empty()).then(|| settings.join(", "))
    }

    /// The steps' own requests, and what the server said unasked.
    pub fn traffic(&self) -> Vec<Rc<Exchange>> {
        let both =
            |performance: &Rc<Performance>| [&performance.rounds.borrow()[..], &performance.unasked.borrow()].concat();
        self.performances.iter().flat_map(both).collect()
    }

    pub fn complaint(&self) -> Option<String> {
        let miss = self.miss.as_ref().map(|(index, miss)| format!("step {}, {miss}", index + 1));
        let complaint = miss.or(self.failure.as_ref().map(Failure::to_string))?;
        Some(self.setup_in_words().map(|setup| format!("with {setup}, {complaint}")).unwrap_or(complaint))
    }
}

/// A question's answer, as its traffic decided it.
#[derive(Clone)]
pub struct Proof {
    pub choice: usize,
    pub verdict: Verdict,
    /// For "SDK or you?", the check that was made or left out, and where.
    pub duty: Option<(Check, Rc<Exchange>)>,
}

impl Runner<'_> {
    /// A verdict for each of a task's checks. The task is done when all of them hold.
    pub async fn grade_task(&self, task: &Task, source: &Source) -> Vec<Verdict> {
        let mut verdicts = vec![];
        for check in &task.checks {
            let verdict = self.grade(check, task.role, source).await;
            // A file that hangs as it loads would take as long again for each check.
            if verdict.performances.is_empty()
                && verdict.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Hang)
            {
                verdicts.resize(task.checks.len(), verdict);
                break;
            }
            verdicts.push(verdict);
        }
        verdicts
    }

    /// Judges what the learner wrote, in each of the check's setups.
    pub async fn grade(&self, check: &super::Check, role: Role, source: &Source) -> Verdict {
        let first = self.grade_scenario(&check.scenario, Some((role, source))).await;
        if !first.holds() {
            return first;
        }
        for setup in &check.also {
            let scenario =
                Scenario { setup: Scenario::overlay(&check.scenario.setup, setup), ..check.scenario.clone() };
            let verdict = self.grade_scenario(&scenario, Some((role, source))).await;
            if !verdict.holds() {
                return Verdict { setup: setup.clone(), ..verdict };
            }
        }
        first
    }

    /// A pass that could be luck must hold on a second draw.
    async fn grade_scenario(&self, scenario: &Scenario, attempt: Attempt<'_>) -> Verdict {
        let mut scope = Scope::new(self.seed, scenario.vary.clone());
        let verdict = self.run_in(&mut scope, scenario, attempt).await;
        match scope.second_draw().filter(|_| verdict.holds()) {
            Some(mut second) => self.run_in(&mut second, scenario, attempt).await,
            None => verdict,
        }
    }

    /// `attempt` is what the learner wrote. As a server, it replaces the scenario's.
    pub async fn run(&self, scenario: &Scenario, attempt: Attempt<'_>) -> Verdict {
        self.run_in(&mut Scope::new(self.seed, scenario.vary.clone()), scenario, attempt).await
    }

    async fn run_in(&self, scope: &mut Scope, scenario: &Scenario, attempt: Attempt<'_>) -> Verdict {
        let mut verdict = Verdict::default();
        let is_judged = scenario.steps.iter().any(|step| step.has("expect"));
        self.sandbox.set_clock_offset_ms(0.0);
        // Kept until the end, so that streams are judged while they are still open.
        let mut stages: Vec<Rc<Stage>> = vec![];
        let mut setting = (scenario.server.as_str(), scenario.setup.clone());
        for (index, step) in scenario.steps.iter().enumerate() {
            let performing = async {
                if stages.is_empty() || restarts(step) {
                    setting =
                        (step["server"].as_str().unwrap_or(setting.0), Scenario::overlay(&setting.1, &step["setup"]));
                    let is_theirs = |(role, _): &(Role, _)| *role == Role::Server && setting.0 == scenario.server;
                    stages.push(
                        self.stage(setting.0, &setting.1, attempt.filter(is_theirs).map(|(_, source)| source)).await?,
                    );
                }
                let mut step = step.clone();
                if !step.has("timeout") && !step.has("yours") {
                    step["timeout"] = TIMEOUT_MS.into();
                }
                stages[stages.len() - 1].perform(&step, scope, attempt).await
            };
            match performing.await {
                Ok(performance) => verdict.performances.push(performance),
                Err(failure) => {
                    verdict.failure = Some(failure);
                    break;
                }
            }
            // A reply ends a step, but what the server says just after it belongs to that step too.
            if is_judged || index + 1 == scenario.steps.len() {
                self.sandbox.settle(0).await;
            }
        }
        self.judge(scenario, scope, &mut verdict);
        verdict
    }

    async fn stage(&self, server: &str, setup: &Value, theirs: Option<&Source>) -> Result<Rc<Stage>, Failure> {
        let source =
            theirs.or(self.lesson.files.get(server)).ok_or_else(|| format!("The lesson has no file named {server}"))?;
        let mut setup = setup.clone();
        if self.official {
            setup["official"] = true.into();
        }
        Stage::start(self.sandbox, source.clone(), &setup, self.audience.clone()).await
    }

    fn judge(&self, scenario: &Scenario, scope: &Scope, verdict: &mut Verdict) {
        for (index, (step, performance)) in scenario.steps.iter().zip(&verdict.performances).enumerate() {
            let Some(expect) = step.get("expect") else { continue };
            let mut expect = match scope.expand(expect) {
                Ok(expect) => expect,
                Err(problem) => return verdict.failure = verdict.failure.take().or(Some(problem.into())),
            };
            if self.official {
                forget_trace_keys(&mut expect);
            }
            if let Err(miss) = matcher::compare(&expect, &performance.observe()) {
                verdict.failure = performance.crash.borrow().clone();
                return verdict.miss = Some((index, miss));
            }
        }
    }

    /// An error means that the traffic does not bear the question out.
    pub async fn prove(&self, question: &Question) -> Result<Proof, String> {
        let verdict = self.run(&question.scenario, None).await;
        if let Some(complaint) = verdict.complaint() {
            return Err(complaint);
        }
        if question.kind == QuestionKind::Who {
            let duty = verdict.traffic().into_iter().rev().find_map(|exchange| {
                let check = exchange.trace.checks().iter().rfind(|check| check.rule.id == question.rule).cloned();
                Some((check?, exchange))
            });
            let duty = duty.ok_or_else(|| format!("no request's trace has the check `{}`", question.rule))?;
            return Ok(Proof { choice: usize::from(duty.0.rule.owner == Owner::You), verdict, duty: Some(duty) });
        }
        let seen = verdict.performances.last().map(|performance| performance.observe()).unwrap_or_default();
        let scope = Scope::new(self.seed, question.scenario.vary.clone());
        for (index, choice) in question.choices.iter().enumerate().filter(|(_, choice)| !choice.holds.is_null()) {
            match (index, matcher::compare(&scope.expand(&choice.holds)?, &seen)) {
                (0, Err(miss)) => return Err(format!("the answer does not hold: {miss}")),
                (1.., Ok(())) => return Err(format!("wrong option {index} holds too")),
                _ => {}
            }
        }
        Ok(Proof { choice: 0, verdict, duty: None })
    }

    /// `draft` is the learner's version of the column's file.
    pub async fn fill(&self, row: &Row, column: &Column, draft: Option<&Source>) -> Verdict {
        self.run(&Table::scenario(row, column), draft.map(|draft| (Role::Server, draft))).await
    }
}

fn forget_trace_keys(expect: &mut Value) {
    for key in TRACE_KEYS {
        expect.remove(key);
    }
    if let Some(Value::Array(branches)) = expect.get_mut("ANY") {
        branches.iter_mut().for_each(forget_trace_keys);
    }
}
