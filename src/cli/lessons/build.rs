//! Turns a lesson as its author wrote it into the form that the page gets: files read and derived, prose rendered.

use toml::Spanned;

use super::format::{self, Derived, FileRef, Manifest, Steps};
use super::{Attempts, AuthoredLesson, offset_of, prose, read};
use crate::course::launch::LAUNCHER;
use crate::course::{Button, Choice, Column, Question, QuestionKind, Role, Scenario, Step, Table, TableRow, Task};
use crate::course::{TaskCheck, Variations};
use crate::host::stand_in;
use crate::sandbox::Source;
use crate::target::Setup;

pub const STAND_IN: &str = include_str!("../../host/stand-in.ts");

/// Each `at` is the offset in `lesson.toml` at which a fault is reported.
impl AuthoredLesson {
    pub(super) fn build(&mut self, manifest: Manifest) {
        self.parties(&manifest);
        if let Some(path) = &manifest.launcher {
            self.file_named(LAUNCHER, path, offset_of(&self.manifest_text, path, 0));
        }
        self.lesson.chat = manifest.chat;
        self.lesson.bench =
            manifest.bench.iter().map(|name| self.file(name, offset_of(&self.manifest_text, name, 0))).collect();
        self.lesson.setup = manifest.setup;
        self.lesson.controls = manifest.controls;
        self.lesson.hides = manifest.hides;
        self.lesson.shows_layers = manifest.layers;
        self.lesson.is_on_map = super::is_lesson(&self.folder);
        self.lesson.opening = self.steps(manifest.opening);
        for button in manifest.buttons {
            let button = self.button(button.span().start, button.into_inner());
            self.lesson.buttons.push(button);
        }
        for question in manifest.questions {
            let question = self.question(question.span().start, question.into_inner());
            self.lesson.questions.push(question);
        }
        for task in manifest.tasks {
            let task = self.task(task.span().start, task.into_inner());
            self.lesson.tasks.push(task);
        }
        let lesson = &self.lesson;
        let on_first_file = lesson.tasks.iter().find(|task| lesson.bench.first() == Some(&task.starter));
        self.lesson.inherits = on_first_file.and_then(|task| lesson.continued_key(task));
        for table in manifest.tables {
            let table = self.table(table.span().start, table.into_inner());
            self.lesson.tables.push(table);
        }
    }

    fn parties(&mut self, manifest: &Manifest) {
        for (host, path) in &manifest.parties {
            let at = offset_of(&self.manifest_text, host, 0);
            if !url::Url::parse(&format!("https://{host}")).is_ok_and(|url| url.domain() == Some(host)) {
                self.complain(at, format!("a party's name must be a host name in lower case, and `{host}` is not"));
            }
            self.file_named(host, path, at);
            self.lesson.parties.push(host.clone());
        }
        let has_host = manifest.chat.is_some() || manifest.steps().any(|step| step.get_ref().ask.is_some());
        if has_host && !manifest.parties.contains_key(stand_in::HOST) {
            self.lesson.files.insert(stand_in::HOST.into(), Source::new(STAND_IN));
            self.lesson.parties.push(stand_in::HOST.into());
        }
    }

    fn button(&mut self, at: usize, button: format::Button) -> Button {
        let scenario = self.scenario(at, &button.id, button.server, &button.setup, button.vary, button.steps);
        Button { id: button.id, label: button.label, scenario }
    }

    fn table(&mut self, at: usize, table: format::Table) -> Table {
        let mut columns = vec![];
        for format::Column { title, server, setup } in table.columns {
            let Scenario { server, setup, .. } = self.scenario(at, &title, server, &setup, Variations::new(), vec![]);
            columns.push(Column { title, server, setup });
        }
        let mut rows = vec![];
        for row in table.rows.into_iter().map(Spanned::into_inner) {
            rows.push(TableRow { title: row.title, setup: row.setup, steps: self.steps(row.steps) });
        }
        Table { id: table.id, title: table.title, columns, rows }
    }

    fn question(&mut self, at: usize, question: format::Question) -> Question {
        let choice = |choice: format::Choice| Choice {
            text: prose::inline(&choice.text),
            why: prose::inline(&choice.why),
            holds: choice.holds.map(Spanned::into_inner),
        };
        let choices = match question.kind {
            QuestionKind::Who => ["The SDK", "You"]
                .map(|text| choice(format::Choice { text: text.into(), why: question.why.clone(), holds: None }))
                .into(),
            _ => question.answer.into_iter().chain(question.wrong).map(choice).collect(),
        };
        let scenario = self.scenario(at, &question.id, question.server, &question.setup, question.vary, question.steps);
        Question {
            id: question.id,
            kind: question.kind,
            prompt: prose::block(&question.prompt),
            choices,
            rule: question.rule,
            owner: question.owner,
            scenario,
        }
    }

    fn task(&mut self, at: usize, task: format::Task) -> Task {
        if let Some(earlier) = &task.continues
            && !earlier.contains('/')
            && self.lesson.tasks.iter().all(|known| known.id != *earlier)
        {
            self.complain(at, format!("task `{}` continues `{earlier}`, which is no earlier task", task.id));
        }
        let starter = self.file(&task.starter, at);
        let solution = self.resolve(at, &task.solution, &starter, format!("{} solution", task.id));
        let mut resolve_all = |attempts: &[FileRef], kind: &str| {
            let name = |attempt: &FileRef| format!("{} {kind} `{}`", task.id, attempt.label());
            attempts.iter().map(|attempt| self.resolve(at, attempt, &solution, name(attempt))).collect()
        };
        let attempts =
            Attempts { right: resolve_all(&task.right, "answer"), wrong: resolve_all(&task.wrong, "attempt") };
        self.attempts.insert(task.id.clone(), attempts);
        let usual = match (&task.server, task.role) {
            (Some(server), _) => self.resolve(at, server, &self.usual_server(), format!("{} server", task.id)),
            (None, Role::Server) => starter.clone(),
            (None, _) => self.usual_server(),
        };
        let shared = self.lesson.setup.overlaid_with(&task.setup);
        let check = |(index, check): (usize, Spanned<format::Check>)| {
            let at = check.span().start;
            let check = check.into_inner();
            let server = check.server.map_or(usual.clone(), |server| {
                self.resolve(at, &server, &usual, format!("{} server {}", task.id, index + 1))
            });
            let setup = shared.overlaid_with(&check.setup);
            TaskCheck {
                label: prose::inline(&check.label),
                scenario: Scenario { server, setup, vary: task.vary.clone(), steps: self.steps(check.steps) },
                also: check.also,
            }
        };
        let checks = task.checks.into_iter().enumerate().map(check).collect();
        let hints = task.hints.iter().map(|hint| prose::block(hint)).collect();
        Task {
            id: task.id,
            title: task.title,
            brief: prose::block(&task.brief),
            outside: task.outside.as_deref().map(prose::block),
            role: task.role,
            starter,
            solution,
            hints,
            continues: task.continues,
            is_hunt: task.hunt,
            checks,
        }
    }

    fn scenario(
        &mut self,
        at: usize,
        id: &str,
        server: Option<FileRef>,
        setup: &Setup,
        vary: Variations,
        steps: Steps,
    ) -> Scenario {
        let usual = self.usual_server();
        let base = if let Some(FileRef::Derived(Derived { from: Some(from), .. })) = &server { from } else { &usual };
        let name = format!("{base} ({id})");
        let server = server.map_or(usual.clone(), |server| self.resolve(at, &server, &usual, name));
        Scenario { server, setup: self.lesson.setup.overlaid_with(setup), vary, steps: self.steps(steps) }
    }

    fn usual_server(&self) -> String {
        self.lesson.bench.first().cloned().unwrap_or_default()
    }

    fn steps(&mut self, steps: Steps) -> Vec<Step> {
        for step in &steps {
            let Step { server, run, .. } = step.get_ref();
            for name in server.iter().chain(run) {
                self.file(name, step.span().start);
            }
        }
        steps.into_iter().map(Spanned::into_inner).collect()
    }

    fn resolve(&mut self, at: usize, file: &FileRef, base: &str, name: String) -> String {
        match file {
            FileRef::Named(file) => self.file(file, at),
            FileRef::Derived(derived) => self.derive(at, derived, base, name),
        }
    }

    fn file(&mut self, name: &str, at: usize) -> String {
        self.file_named(name, name, at)
    }

    fn file_named(&mut self, name: &str, path: &str, at: usize) -> String {
        if !self.lesson.files.contains_key(name) {
            let text =
                read(&self.folder.join(path)).map_err(|problem| self.complain_of_word(path, at, problem.message));
            self.lesson.files.insert(name.into(), Source::new(text.unwrap_or_default()));
        }
        name.into()
    }

    fn derive(&mut self, at: usize, derived: &Derived, base: &str, name: String) -> String {
        let base = derived.from.as_ref().map_or(base.into(), |from| self.file(from, at));
        let mut text = self.lesson.files.get(&base).map(|source| source.text.clone()).unwrap_or_default();
        for (old, new) in &derived.edits {
            match text.matches(old.as_str()).count() {
                1 => text = text.replacen(old.as_str(), new, 1),
                count => self.complain(
                    at,
                    format!("{name}: the text to replace must occur once in {base}, but occurs {count} times: {old:?}"),
                ),
            }
        }
        self.lesson.files.insert(name.clone(), Source::new(text));
        name
    }
}
