//! Runs scenarios, and judges questions, tasks and tables by what they show.

use std::rc::Rc;

use super::observation::Observed;
use super::verdict::Unmet;
use super::{
    Attempt, Column, Lesson, Observer, Pattern, Question, QuestionKind, Role, Scenario, Scope, Step, StepResult,
    StepRunner,
};
use super::{Surroundings, Table, TableRow, Task, TaskCheck, TaskRunners, Verdict, graded_host, matcher};
use crate::client::{Ending, Exchange};
use crate::platform;
use crate::sandbox::{FailureKind, Sandbox, Source};
use crate::target::{Ability, ServerInfo, Target};
use crate::trace::{Check, Owner};

/// How long a learner's code may run without a pause.
pub const PATIENCE_MS: u32 = 2000;
/// How long a server under test may say nothing.
const TIMEOUT_MS: u32 = 3000;
const LATE_OUTPUT_MS: u32 = 1500;

pub struct Grader<'a> {
    pub target: &'a dyn Target,
    /// Runs the learner's client or test.
    pub sandbox: &'a Sandbox,
    pub lesson: &'a Lesson,
    pub observer: Observer,
    /// Decides every varied value.
    pub seed: u64,
}

/// A question's answer, as its traffic decided it.
#[derive(Clone)]
pub struct Proof {
    /// The index of the right choice.
    pub choice: usize,
    pub verdict: Verdict,
    /// For "SDK or you?", the check that was made or left out, and where.
    pub duty: Option<(Check, Rc<Exchange>)>,
}

impl Grader<'_> {
    /// A verdict for each of a task's checks. The task is done when all of them hold.
    pub async fn grade_task(&self, task: &Task, source: &Source) -> Vec<Verdict> {
        let mut verdicts = vec![];
        for check in &task.checks {
            let verdict = self.grade(check, Attempt { role: task.role, source }).await;
            let has_hung = verdict.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::Hang);
            // A file that hangs as it loads would take as long again for each check.
            if has_hung && verdict.results.is_empty() {
                verdicts.resize(task.checks.len(), verdict);
                break;
            }
            verdicts.push(verdict);
        }
        verdicts
    }

    /// Judges what the learner wrote, in each of the check's setups.
    pub async fn grade(&self, check: &TaskCheck, attempt: Attempt<'_>) -> Verdict {
        let mut first = self.grade_scenario(&check.scenario, attempt).await;
        if first.has_failed() {
            return first;
        }
        for further in &check.also {
            let scenario = Scenario { setup: check.scenario.setup.overlaid_with(further), ..check.scenario.clone() };
            let verdict = self.grade_scenario(&scenario, attempt).await;
            if verdict.has_failed() {
                return Verdict { further_setup: Some(further.clone()), ..verdict };
            }
            first.lacking = first.lacking.or(verdict.lacking);
        }
        first
    }

    /// A pass that could be luck must hold on a second draw.
    async fn grade_scenario(&self, scenario: &Scenario, attempt: Attempt<'_>) -> Verdict {
        let (verdict, scope) = self.run_in(self.new_scope(scenario), scenario, Some(attempt)).await;
        match scope.second_draw() {
            Some(second) if !verdict.has_failed() => self.run_in(second, scenario, Some(attempt)).await.0,
            _ => verdict,
        }
    }

    /// An attempt that is a server takes the place of the scenario's.
    pub async fn run(&self, scenario: &Scenario, attempt: Option<Attempt<'_>>) -> Verdict {
        self.run_in(self.new_scope(scenario), scenario, attempt).await.0
    }

    fn new_scope(&self, scenario: &Scenario) -> Scope {
        Scope::new(self.seed, scenario.vary.clone())
    }

    async fn run_in(&self, scope: Scope, scenario: &Scenario, attempt: Option<Attempt<'_>>) -> (Verdict, Scope) {
        let source = match (attempt, self.lesson.files.get(&scenario.server)) {
            (Some(Attempt { role: Role::Server, source }), _) | (_, Some(source)) => source,
            (_, None) => {
                let failure = format!("The lesson has no file named {}", scenario.server).into();
                return (Verdict { failure: Some(failure), ..Verdict::default() }, scope);
            }
        };
        let surroundings = Surroundings {
            target: self.target,
            sandbox: self.sandbox,
            parties: self.lesson.own_parties(),
            files: &self.lesson.files,
            first_server: (&scenario.server, source),
            attempt,
            edited_clients: &[],
            task_runners: Some(TaskRunners::ALL),
            observer: self.observer.clone(),
            timeout_ms: Some(TIMEOUT_MS),
        };
        self.target.set_clock_ahead_ms(0.0);
        let mut runner = StepRunner::new(surroundings, scenario.setup.clone(), scope, None);
        let mut verdict = Verdict::default();
        let servers = self.perform_all(&mut runner, &scenario.steps, &mut verdict).await;
        // The runner is still there, so streams are judged while they are open.
        judge(&scenario.steps, &servers, &runner.scope, &mut verdict);
        (verdict, runner.scope)
    }

    /// Returns the server of each step that ran.
    async fn perform_all(&self, runner: &mut StepRunner<'_>, steps: &[Step], verdict: &mut Verdict) -> Vec<ServerInfo> {
        let is_judged = steps.iter().any(|step| step.expect.is_some());
        let mut servers = vec![];
        for (index, step) in steps.iter().enumerate() {
            let performing = async {
                let pair = runner.pair_for(step).await?;
                let server = pair.server.info();
                let lacking = step.needs().chain(runner.setup().needs()).find(|ability| !server.can(*ability));
                if let Some(ability) = lacking {
                    return Ok(Err(ability));
                }
                let result = match step.question(&runner.scope)? {
                    Some(question) => graded_host::ask(runner, &pair, step, question).await,
                    None => runner.perform_with(&pair, step).await?,
                };
                Ok(Ok((result, pair.server.info())))
            };
            match performing.await {
                Ok(Ok((result, server))) => {
                    verdict.results.push(result);
                    servers.push(server);
                }
                Ok(Err(ability)) => {
                    verdict.lacking = Some(ability);
                    break;
                }
                Err(failure) => {
                    verdict.failure = Some(failure);
                    break;
                }
            }
            // A reply ends a step, but what the server says just after it belongs to that step too.
            if is_judged || index + 1 == steps.len() {
                self.target.settle(0).await;
            }
            if let (true, Some(result)) = (self.target.is_outside(), verdict.results.last()) {
                let has_timed_out = result.last_request().is_some_and(|it| it.ending() == Some(Ending::TimedOut));
                // Each further step would take as long, and the check has failed.
                if has_timed_out && is_unmet(step, result, &runner.scope) {
                    break;
                }
                self.wait_for_late_output(step, result, &runner.scope).await;
            }
        }
        servers
    }

    /// A real process may be slow on a busy machine, which must not fail a right answer.
    async fn wait_for_late_output(&self, step: &Step, result: &StepResult, scope: &Scope) {
        let has_reply = result.last_request().is_some_and(|request| !request.reply().is_null());
        let waiting = async {
            while !has_reply && is_unmet(step, result, scope) && result.crash.borrow().is_none() {
                self.target.settle(0).await;
            }
        };
        platform::within(LATE_OUTPUT_MS, waiting).await;
    }

    /// An error means that the traffic does not bear the question out.
    pub async fn prove(&self, question: &Question) -> Result<Proof, String> {
        let verdict = self.run(&question.scenario, None).await;
        if let Some(complaint) = verdict.obstacle() {
            return Err(complaint);
        }
        if let (QuestionKind::Who, Some(rule)) = (question.kind, question.rule) {
            let duty = verdict.traffic().into_iter().rev().find_map(|exchange| {
                let check = exchange.trace.checks().iter().rfind(|check| check.rule == rule).cloned()?;
                Some((check, exchange))
            });
            if duty.is_none() {
                return Err(format!("no request's trace has the check `{}`", rule.id()));
            }
            let choice = Question::OWNERS.iter().position(|owner: &Owner| *owner == rule.owner()).unwrap_or_default();
            return Ok(Proof { choice, verdict, duty });
        }
        let seen = verdict.results.last().map(|result| result.observe()).unwrap_or_default();
        let scope = self.new_scope(&question.scenario);
        for (index, choice) in question.choices.iter().enumerate() {
            let Some(holds) = &choice.holds else { continue };
            match (index, matcher::compare(&holds.expanded(&scope)?, &seen)) {
                (0, Err(miss)) => return Err(format!("the answer does not hold: {miss}")),
                (1.., Ok(())) => return Err(format!("wrong option {index} holds too")),
                _ => {}
            }
        }
        let choice = Question::OWNERS.iter().position(|owner| Some(*owner) == question.owner).unwrap_or_default();
        Ok(Proof { choice, verdict, duty: None })
    }

    /// `draft` is the learner's version of the column's file.
    pub async fn fill_cell(&self, row: &TableRow, column: &Column, draft: Option<&Source>) -> Verdict {
        self.run(&Table::scenario(row, column), draft.map(|source| Attempt { role: Role::Server, source })).await
    }
}

fn is_unmet(step: &Step, result: &StepResult, scope: &Scope) -> bool {
    let expect = step.expect.as_ref().and_then(|expect| expect.expanded(scope).ok());
    expect.is_some_and(|expect| matcher::compare(&on_the_wire(&expect), &result.observe()).is_err())
}

/// What can be judged of a step's `expect` on a server that leaves no trace.
pub fn on_the_wire(expect: &Pattern) -> Pattern {
    expect.without_fields(&|key| key.parse().is_ok_and(Observed::is_from_trace))
}

fn judge(steps: &[Step], servers: &[ServerInfo], scope: &Scope, verdict: &mut Verdict) {
    for (index, (step, server)) in steps.iter().zip(servers).enumerate() {
        let Some(template) = &step.expect else { continue };
        let mut expect = match template.expanded(scope) {
            Ok(expect) => expect,
            Err(problem) => {
                verdict.failure.get_or_insert(problem.into());
                return;
            }
        };
        if !server.can(Ability::Trace) {
            let visible = on_the_wire(&expect);
            if visible != expect {
                verdict.lacking.get_or_insert(Ability::Trace);
            }
            expect = visible;
        }
        let result = verdict.results[index].clone();
        let seen = result.observe();
        if let Err(miss) = matcher::compare(&expect, &seen) {
            let step = scope.expand_step(step).unwrap_or_else(|| step.clone());
            verdict.unmet = Some(Rc::new(Unmet { step, expected: expect, seen }));
            verdict.failure = result.crash.borrow().clone();
            verdict.miss = Some((index, miss));
            return;
        }
    }
}
