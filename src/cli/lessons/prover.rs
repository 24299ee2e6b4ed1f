//! The faults in a lesson that show by running it.

use super::AuthoredLesson;
use crate::course::explanation::{self, Explanation};
use crate::course::{Attempt, Grader, Observer, Role, Scenario, Table, Task, Variations, Verdict};
use crate::protocol::json::{Loosely, clip};
use crate::sandbox::{FailureKind, Source};
use crate::target::SandboxTarget;

pub struct Prover<'a> {
    authored: &'a AuthoredLesson,
    grader: Grader<'a>,
    is_official: bool,
    /// The id of the only item to run, whose steps are then printed.
    shown: Option<&'a str>,
    /// Print what a task's card says of its starter and of each wrong attempt.
    pub prints_failures: bool,
    /// Each after its offset in `lesson.toml`.
    faults: Vec<(usize, String)>,
}

impl<'a> Prover<'a> {
    pub fn new(authored: &'a AuthoredLesson, target: &'a SandboxTarget, seed: u64, shown: Option<&'a str>) -> Self {
        let grader =
            Grader { target, sandbox: &target.sandbox, lesson: &authored.lesson, observer: Observer::default(), seed };
        Self { authored, grader, is_official: target.is_official, shown, prints_failures: false, faults: vec![] }
    }

    pub async fn prove_all(mut self) -> Vec<(usize, String)> {
        self.opening_and_buttons().await;
        self.questions().await;
        self.tables().await;
        for index in 0..self.authored.lesson.tasks.len() {
            self.task(index).await;
        }
        self.faults
    }

    fn fault(&mut self, at: usize, message: String) {
        self.faults.push((at, if self.is_official { format!("on the official SDK, {message}") } else { message }));
    }

    fn is_wanted(&self, id: &str) -> bool {
        self.shown.is_none_or(|shown| shown == id)
    }

    fn print(&self, verdict: &Verdict) {
        if self.shown.is_none() {
            return;
        }
        for (index, result) in verdict.results.iter().enumerate() {
            let mut seen = result.observe();
            // `reply` and `notifications` hold these too.
            for key in ["messages", "results", "result", "error"] {
                seen.remove(key);
            }
            eprintln!("step {}: {}", index + 1, clip(&seen.to_string(), 4000));
        }
    }

    /// The official SDK leaves no trace, so there only the rest of a scenario must hold.
    fn complaint_about(&self, verdict: &Verdict) -> Option<String> {
        let not_judged = if self.is_official { None } else { verdict.why_not_judged() };
        verdict.complaint().or(not_judged.map(str::to_owned))
    }

    async fn demand(&mut self, at: usize, what: String, scenario: &Scenario, should_hold: bool) {
        let verdict = self.grader.run(scenario, None).await;
        self.print(&verdict);
        match self.complaint_about(&verdict) {
            Some(complaint) if should_hold || verdict.miss.is_none() => self.fault(at, format!("{what}: {complaint}")),
            None if !should_hold => self.fault(at, format!("{what}: holds, but should not")),
            _ => {}
        }
    }

    async fn opening_and_buttons(&mut self) {
        let AuthoredLesson { lesson, manifest, .. } = self.authored;
        if self.is_wanted("opening") {
            let opening = Scenario {
                server: lesson.bench.first().cloned().unwrap_or_default(),
                setup: lesson.setup.clone(),
                vary: Variations::new(),
                steps: lesson.opening.clone(),
            };
            let at = manifest.opening.first().map_or(0, |step| step.span().start);
            self.demand(at, "opening".into(), &opening, true).await;
        }
        for (button, written) in lesson.buttons.iter().zip(&manifest.buttons) {
            if self.is_wanted(&button.id) {
                self.demand(written.span().start, format!("try `{}`", button.id), &button.scenario, true).await;
            }
        }
    }

    async fn questions(&mut self) {
        let AuthoredLesson { lesson, manifest, .. } = self.authored;
        for (question, written) in lesson.questions.iter().zip(&manifest.questions) {
            if !self.is_wanted(&question.id) {
                continue;
            }
            let at = written.span().start;
            let what = format!("question `{}`", question.id);
            if self.is_official || self.shown.is_some() {
                self.demand(at, what, &question.scenario, true).await;
            } else if let Err(complaint) = self.grader.prove(question).await {
                self.fault(at, format!("{what}: {complaint}"));
            } else if let (Some(rule), Some(owner)) = (question.rule, written.get_ref().owner)
                && rule.owner() != owner
            {
                self.fault(at, format!("{what}: the trace gives `{}` another owner", rule.id()));
            }
        }
    }

    async fn tables(&mut self) {
        let AuthoredLesson { lesson, manifest, .. } = self.authored;
        for (table, written) in lesson.tables.iter().zip(&manifest.tables) {
            if !self.is_wanted(&table.id) {
                continue;
            }
            for (row, written) in table.rows.iter().zip(&written.get_ref().rows) {
                for (column, holds) in table.columns.iter().zip(&written.get_ref().holds) {
                    let what = format!("table `{}`, row `{}`, column `{}`", table.id, row.title, column.title);
                    self.demand(written.span().start, what, &Table::scenario(row, column), *holds).await;
                }
            }
        }
    }

    async fn task(&mut self, index: usize) {
        let AuthoredLesson { lesson, manifest, attempts, .. } = self.authored;
        let task = &lesson.tasks[index];
        let written = &manifest.tasks[index];
        if !self.is_wanted(&task.id) {
            return;
        }
        let solution = Attempt { role: task.role, source: &lesson.files[&task.solution] };
        for (check, written) in task.checks.iter().zip(&written.get_ref().checks) {
            let verdict = self.grader.grade(check, solution).await;
            self.print(&verdict);
            if let Some(complaint) = self.complaint_about(&verdict) {
                self.fault(written.span().start, format!("task `{}`: the solution fails: {complaint}", task.id));
            }
        }
        let at = written.span().start;
        for name in &attempts[&task.id].right {
            let failure = self.first_failure(task, &lesson.files[name]).await;
            if let Some(complaint) = failure.and_then(|(_, verdict)| self.complaint_about(&verdict)) {
                self.fault(at, format!("task `{}`: {name} is right, but fails: {complaint}", task.id));
            }
        }
        if self.is_official {
            return;
        }
        self.demand_failure(at, task, "the starter", &lesson.files[&task.starter]).await;
        self.demand_failure(at, task, "an emptied file", &Source::default()).await;
        for name in &attempts[&task.id].wrong {
            let verdict = self.demand_failure(at, task, name, &lesson.files[name]).await;
            if let Some(Verdict { failure: Some(failure), results, .. }) = verdict
                && results.is_empty()
                && task.role == Role::Server
                && failure.kind != FailureKind::BadStart
            {
                self.fault(at, format!("{name} does not even load, so it proves nothing: {failure}"));
            }
        }
    }

    async fn demand_failure(&mut self, at: usize, task: &Task, name: &str, source: &Source) -> Option<Verdict> {
        let Some((check, verdict)) = self.first_failure(task, source).await else {
            self.fault(at, format!("task `{}`: {name} passes", task.id));
            return None;
        };
        if self.prints_failures {
            let Explanation { story, difference, .. } = explanation::of(task, check, &verdict, &source.text);
            eprintln!("{}/{}, {name}: {story} {}", self.authored.lesson.slug, task.id, difference.unwrap_or_default());
        }
        Some(verdict)
    }

    async fn first_failure(&self, task: &Task, source: &Source) -> Option<(usize, Verdict)> {
        for (index, check) in task.checks.iter().enumerate() {
            let verdict = self.grader.grade(check, Attempt { role: task.role, source }).await;
            if self.complaint_about(&verdict).is_some() {
                return Some((index, verdict));
            }
        }
        None
    }
}
