//! One task of a lesson: the learner's code for it, and what the checks say of that code.

use std::rc::Rc;
use strum::IntoStaticStr;

use super::bench::{Sheet, Workspace};
use super::line_diff::{self, DiffLine};
use super::{Bench, Tracked};
use crate::course::changes::Changes;
use crate::course::explanation::{self, Explanation};
use crate::course::progress::{self, Draft, Place, Record, TaskState};
use crate::course::{Grader, Lesson, Observer, Task, Verdict, outside};
use crate::protocol::json;
use crate::sandbox::{Sandbox, Source};
use crate::target::SandboxTarget;
use crate::target::outside::Connection;

/// What is known of one check, for the code as it is now.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CheckState {
    Waiting,
    Passed,
    Failed,
    #[strum(serialize = "not judged")]
    NotJudged,
}

struct Grade {
    text: String,
    verdicts: Vec<Verdict>,
}

/// The first check that does not hold.
#[derive(Clone)]
pub struct Shortfall {
    pub check: usize,
    pub explanation: Explanation,
    verdict: Verdict,
}

pub struct Exercise {
    bench: &'static Bench,
    lesson: Rc<Lesson>,
    index: usize,
    checks_fingerprint: String,
    grade: Tracked<Option<Grade>>,
    /// The checks are run on the learner's own server, under `inspect`, in place of their draft.
    pub is_judged_outside: Tracked<bool>,
    /// Why they could not be.
    pub outside_obstacle: Tracked<Option<String>>,
}

impl Exercise {
    pub fn new(bench: &'static Bench, lesson: Rc<Lesson>, index: usize) -> Self {
        let checks_fingerprint = progress::fingerprint(&json::text_of(&lesson.tasks[index].checks));
        Self {
            bench,
            lesson,
            index,
            checks_fingerprint,
            grade: Tracked::default(),
            is_judged_outside: Tracked::default(),
            outside_obstacle: Tracked::default(),
        }
    }

    pub fn task(&self) -> &Task {
        &self.lesson.tasks[self.index]
    }

    fn state_key(&self) -> String {
        progress::task_key(&self.lesson.slug, &self.task().id)
    }

    fn draft_key(&self) -> String {
        self.lesson.task_draft_key(&self.task().id)
    }

    fn file(&self, name: &str) -> Source {
        self.lesson.files.get(name).cloned().unwrap_or_default()
    }

    /// The learner's draft, or else the starter.
    pub fn text(&self) -> String {
        let draft = self.bench.store.draft(&self.draft_key());
        draft.map_or_else(|| self.file(&self.task().starter).text, |draft| draft.text)
    }

    pub fn is_open(&self) -> bool {
        self.bench.open_task.read().as_ref().is_some_and(|open| open.key == self.draft_key())
    }

    pub fn is_in_editor(&self) -> bool {
        self.bench.workspace.read().key == self.draft_key()
    }

    /// It has passed at some time, perhaps with other code.
    pub fn is_done(&self) -> bool {
        self.bench.store.is_done(&self.state_key())
    }

    pub fn has_draft(&self) -> bool {
        self.bench.store.has(&self.draft_key())
    }

    pub fn start(&self) {
        self.set_judged_outside(false);
        if !self.has_draft()
            && let Some(text) = self.earlier_work()
        {
            self.bench.store.save(&self.draft_key(), self.draft_of(&text));
        }
        let was_in_editor = self.is_in_editor();
        self.bench.open_task.set(Some(Rc::new(self.workspace())));
        self.bench.keep_place(Place::Task, &self.task().id);
        self.bench.keep_place(Place::File, "");
        self.bench.note_work();
        if !was_in_editor {
            self.bench.open(self.workspace());
        }
        self.bench.sheet.set(Sheet::Code);
    }

    /// For the task that was open when the lesson was left.
    pub fn reopen(&self) {
        self.bench.open_task.set(Some(Rc::new(self.workspace())));
        match self.bench.place(Place::File) {
            Some(_) => self.bench.open_usual_file(),
            None => self.bench.open(self.workspace()),
        }
    }

    /// The learner's edits to its starter, if that is in the editor, or their answer to the task that this continues.
    fn earlier_work(&self) -> Option<String> {
        let task = self.task();
        let is_starter_in_editor = self.bench.workspace.peek().name == task.starter;
        let in_editor = is_starter_in_editor.then(|| progress::draft_key(&self.lesson.slug, &task.starter));
        let mut keys = in_editor.into_iter().chain(self.lesson.continued_key(task));
        Some(keys.find_map(|key| self.bench.store.draft(&key))?.text)
    }

    fn draft_of(&self, text: &str) -> Record {
        let draft = Draft::new(text, &self.file(&self.task().starter).text);
        Record::Draft(Draft { continued: self.continued_fingerprint(), ..draft })
    }

    fn continued_fingerprint(&self) -> Option<String> {
        Some(progress::fingerprint(&self.bench.store.draft(&self.lesson.continued_key(self.task())?)?.text))
    }

    /// The learner has changed their answer to the task that this continues, since they began this one.
    pub fn is_behind_earlier_answer(&self) -> bool {
        let began_from = self.bench.store.draft(&self.draft_key()).and_then(|draft| draft.continued);
        began_from.zip(self.continued_fingerprint()).is_some_and(|(then, now)| then != now)
    }

    fn workspace(&self) -> Workspace {
        let task = self.task();
        let first = task.checks.first().map(|check| check.scenario.clone()).unwrap_or_default();
        Workspace {
            key: self.draft_key(),
            name: format!("Task: {}", task.title),
            file_name: task.starter.clone(),
            original: self.file(&task.starter),
            role: task.role,
            counterpart: self.file(&first.server),
            server_name: first.server,
            setup: first.setup,
            vary: first.vary,
            opening: first.steps,
            is_shared: false,
            task: Some(task.id.clone()),
        }
    }

    /// Counted from 1. It is known only while the code is the starter, and a hunt does not give it away.
    pub fn line_to_change(&self) -> Option<usize> {
        let task = self.task();
        let (starter, solution) = (self.file(&task.starter).text, self.file(&task.solution).text);
        if task.is_hunt || self.text() != starter {
            return None;
        }
        // The solution may also add an import or a helper. The largest change is the point of the task.
        line_diff::largest_change(&starter, &solution)
    }

    /// A task that continues another starts from the learner's answer to that.
    pub fn reset(&self) {
        let start = self.task().continues.as_ref().and_then(|_| self.earlier_work()).map(|text| self.draft_of(&text));
        let mut changes = Changes::from([(self.state_key(), None), (self.draft_key(), start)]);
        changes.retain(|key, record| record.is_some() || self.bench.store.has(key));
        self.bench.store.save_with_undo("The task is back at its start.", changes);
    }

    /// What turns the learner's code into the solution.
    pub fn changes_to_solution(&self) -> Vec<DiffLine> {
        line_diff::between(&self.text(), &self.file(&self.task().solution).text)
    }

    pub fn adopt_solution(&self) {
        let changes = [(self.draft_key(), Some(self.draft_of(&self.file(&self.task().solution).text)))].into();
        if self.bench.store.save_with_undo("The solution has replaced your draft.", changes) {
            self.start();
        }
    }

    pub async fn grade(&self, sandbox: &Sandbox, seed: u64) {
        let text = self.text();
        let target = SandboxTarget::engine(sandbox);
        let grader = Grader { target: &target, sandbox, lesson: &self.lesson, observer: Observer::default(), seed };
        let verdicts = grader.grade_task(self.task(), &Source::new(&text)).await;
        let passes = verdicts.iter().all(Verdict::holds);
        let fingerprint = self.fingerprint_of(&text);
        let stored = self.bench.store.task(&self.state_key());
        // Code can pass on one draw and fail on the next.
        if passes != stored.is_some_and(|stored| stored.passed.as_ref() == Some(&fingerprint)) {
            let state = TaskState { done: true, passed: passes.then_some(fingerprint) };
            self.bench.store.save(&self.state_key(), Record::Task(state));
        }
        self.grade.set(Some(Grade { text, verdicts }));
    }

    pub fn set_judged_outside(&self, is_on: bool) {
        if *self.is_judged_outside.peek() != is_on {
            self.grade.set(None);
            self.outside_obstacle.set(None);
            self.is_judged_outside.set(is_on);
        }
    }

    pub async fn grade_outside(&self, connection: &Rc<Connection>, sandbox: &Sandbox, seed: u64) {
        self.grade.set(None);
        self.outside_obstacle.set(None);
        self.bench.note_work();
        match outside::grade(connection, sandbox, &self.lesson, self.task(), seed).await {
            Ok(verdicts) => {
                if verdicts.iter().all(Verdict::holds) && !self.is_done() {
                    self.bench.store.save(&self.state_key(), Record::Task(TaskState { done: true, passed: None }));
                }
                self.grade.set(Some(Grade { text: String::new(), verdicts }));
            }
            Err(obstacle) => self.outside_obstacle.set(Some(obstacle)),
        }
    }

    /// It changes with the code, and with the checks of a later release.
    fn fingerprint_of(&self, text: &str) -> String {
        progress::fingerprint(&format!("{}{text}", self.checks_fingerprint))
    }

    /// A check has passed or failed only if this very code was graded.
    pub fn check_states(&self) -> Vec<CheckState> {
        let text = self.text();
        let state_of = |verdict: &Verdict| match (verdict.holds(), verdict.has_failed()) {
            (true, _) => CheckState::Passed,
            (false, true) => CheckState::Failed,
            (false, false) => CheckState::NotJudged,
        };
        let is_outside = self.is_judged_outside.get();
        if let Some(grade) = self.grade.read().as_ref().filter(|grade| is_outside || grade.text == text) {
            return grade.verdicts.iter().map(state_of).collect();
        } else if is_outside {
            let state =
                if self.outside_obstacle.read().is_some() { CheckState::NotJudged } else { CheckState::Waiting };
            return vec![state; self.task().checks.len()];
        }
        let passed = self.bench.store.task(&self.state_key()).and_then(|state| state.passed);
        let has_passed = passed.is_some_and(|passed| passed == self.fingerprint_of(&text));
        vec![if has_passed { CheckState::Passed } else { CheckState::Waiting }; self.task().checks.len()]
    }

    pub fn status(&self) -> String {
        let states = self.check_states();
        match states.iter().filter(|state| **state == CheckState::Passed).count() {
            _ if states.contains(&CheckState::Waiting) => "Checking…".into(),
            passed if passed == states.len() => "✓ Task done".into(),
            passed => format!("{passed} of {} checks pass", states.len()),
        }
    }

    /// From the latest grade, which is behind the code while the checks are waiting.
    pub fn shortfall(&self) -> Option<Shortfall> {
        let grade = self.grade.read();
        let Grade { text, verdicts } = grade.as_ref()?;
        let failed = verdicts.iter().position(Verdict::has_failed);
        let check = failed.or_else(|| verdicts.iter().position(|verdict| !verdict.holds()))?;
        let explanation = explanation::of(self.task(), check, &verdicts[check], text);
        Some(Shortfall { check, explanation, verdict: verdicts[check].clone() })
    }

    pub fn show_on_wire(&self, shortfall: &Shortfall) {
        shortfall.verdict.traffic().iter().for_each(|exchange| self.bench.wire.record(exchange, "check"));
        if let Some(exchange) = shortfall.verdict.evidence() {
            self.bench.animate(&exchange);
        }
        self.bench.sheet.set(Sheet::Result);
    }
}

impl Shortfall {
    pub fn has_traffic(&self) -> bool {
        !self.verdict.traffic().is_empty()
    }
}
