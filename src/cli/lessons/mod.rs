//! Reads `lessons/` into the course's model, and gathers every fault with its file and line.

mod format;
mod lint;
pub mod prose;

use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use toml::Spanned;

use crate::course::{Check, Choice, Column, Lesson, Question, QuestionKind, Role, Row, Scenario, Table, Task, Trial};
use crate::sandbox::Source;
use format::{Derived, FileRef, Manifest};

#[derive(Serialize)]
pub struct Problem {
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}: {}", self.file, self.line, self.message)
    }
}

/// A lesson, with what only its author's tools need.
pub struct Authored {
    pub lesson: Lesson,
    pub manifest: Manifest,
    pub folder: PathBuf,
    pub markdown: String,
    /// Each task's attempts, by its id.
    pub attempts: BTreeMap<String, Attempts>,
    manifest_text: String,
    pub problems: Vec<Problem>,
}

/// The names of the files that prove a task's checks.
pub struct Attempts {
    /// Answers of another shape than the solution, which must pass.
    pub right: Vec<String>,
    pub wrong: Vec<String>,
}

/// The folder that holds pages in the lesson format that are not lessons, such as the glossary.
pub const PAGES: &str = "pages";

pub fn is_lesson(folder: &Path) -> bool {
    !folder.parent().is_some_and(|parent| parent.ends_with(PAGES))
}

/// The folders of a course: its lessons in order, then its other pages.
pub fn folders(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(root).map_err(|error| anyhow::anyhow!("cannot read {}: {error}", root.display()))?;
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    if let Some(at) = folders.iter().position(|folder| folder.ends_with(PAGES)) {
        let pages = self::folders(&folders.remove(at))?;
        folders.extend(pages);
    }
    Ok(folders)
}

/// All the folders of a course, or only the one with this slug.
pub fn chosen_folders(root: &Path, slug: Option<&str>) -> anyhow::Result<Vec<PathBuf>> {
    let mut folders = folders(root)?;
    folders.retain(|folder| slug.is_none_or(|slug| slug == slug_of(folder)));
    anyhow::ensure!(!folders.is_empty(), "found no such lesson in {}", root.display());
    Ok(folders)
}

pub fn holds_lessons(root: &Path) -> bool {
    folders(root).is_ok_and(|folders| folders.iter().any(|folder| folder.join("lesson.toml").exists()))
}

pub fn slug_of(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start_matches('-').into()
}

fn read(path: &Path) -> Result<String, Problem> {
    let text = super::read_text(path).map_err(|error| Problem {
        file: path.display().to_string(),
        line: 1,
        message: format!("{error:#}"),
    })?;
    Ok(text.replace("\r\n", "\n"))
}

pub fn line_at(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset.min(text.len())].iter().filter(|byte| **byte == b'\n').count() + 1
}

impl Authored {
    pub fn load(folder: &Path) -> Result<Self, Problem> {
        let path = folder.join("lesson.toml");
        let manifest_text = read(&path)?;
        let manifest: Manifest = toml::from_str(&manifest_text).map_err(|error| Problem {
            file: path.display().to_string(),
            line: line_at(&manifest_text, error.span().map_or(0, |span| span.start)),
            message: error.message().into(),
        })?;
        let markdown = read(&folder.join("lesson.md"))?;
        let lesson = Lesson { slug: slug_of(folder), title: manifest.title.clone(), ..Lesson::default() };
        let mut authored = Self {
            lesson,
            manifest: manifest.clone(),
            folder: folder.into(),
            markdown,
            attempts: BTreeMap::new(),
            manifest_text,
            problems: vec![],
        };
        authored.build(manifest);
        lint::all(&mut authored);
        Ok(authored)
    }

    /// The files that a learner can come to see: all but those that only prove the checks.
    pub fn shown_files(&self) -> BTreeSet<&str> {
        let lesson = &self.lesson;
        let of_tasks = lesson.tasks.iter().flat_map(|task| [&task.starter, &task.solution]);
        let checks = lesson.tasks.iter().flat_map(|task| &task.checks).map(|check| &check.scenario);
        let scenarios: Vec<&Scenario> = checks
            .chain(lesson.trials.iter().map(|trial| &trial.scenario))
            .chain(lesson.questions.iter().map(|question| &question.scenario))
            .collect();
        let columns = lesson.tables.iter().flat_map(|table| &table.columns).map(|column| &column.server);
        let rows = lesson.tables.iter().flat_map(|table| &table.rows).flat_map(|row| &row.steps);
        let steps = scenarios.iter().flat_map(|scenario| &scenario.steps).chain(rows).chain(&lesson.opening);
        let named =
            lesson.bench.iter().chain(of_tasks).chain(columns).chain(scenarios.iter().map(|scenario| &scenario.server));
        named.map(String::as_str).chain(steps.filter_map(|step| step["server"].as_str())).collect()
    }

    /// Records a fault at an offset in `lesson.toml`.
    pub fn complain(&mut self, offset: usize, message: String) {
        let (file, line) =
            (self.folder.join("lesson.toml").display().to_string(), line_at(&self.manifest_text, offset));
        self.problems.push(Problem { file, line, message });
    }

    fn build(&mut self, manifest: Manifest) {
        self.lesson.bench = manifest.bench.iter().map(|name| self.file(name, 0)).collect();
        (self.lesson.setup, self.lesson.controls) = (self.setup(0, &Value::Null, &manifest.setup), manifest.controls);
        self.lesson.opening = self.steps(manifest.opening);
        for trial in manifest.trials {
            let (at, trial) = (trial.span().start, trial.into_inner());
            let scenario = self.scenario(at, &trial.id, trial.server, &trial.setup, trial.vary, trial.steps);
            self.lesson.trials.push(Trial { id: trial.id, label: trial.label, scenario });
        }
        for question in manifest.questions {
            let question = self.question(question.span().start, question.into_inner());
            self.lesson.questions.push(question);
        }
        for task in manifest.tasks {
            let task = self.task(task.span().start, task.into_inner());
            self.lesson.tasks.push(task);
        }
        for table in manifest.tables {
            let (at, table) = (table.span().start, table.into_inner());
            let column = |column: format::Column| {
                let Scenario { server, setup, .. } =
                    self.scenario(at, &column.title, column.server, &column.setup, Value::Null, vec![]);
                Column { title: column.title, server, setup }
            };
            let columns = table.columns.into_iter().map(column).collect();
            let rows = table
                .rows
                .into_iter()
                .map(Spanned::into_inner)
                .map(|row| Row {
                    title: row.title,
                    setup: self.setup(at, &Value::Null, &row.setup),
                    steps: self.steps(row.steps),
                })
                .collect();
            self.lesson.tables.push(Table { id: table.id, title: table.title, columns, rows });
        }
    }

    fn question(&mut self, at: usize, question: format::Question) -> Question {
        let choice = |choice: format::Choice| Choice {
            text: prose::inline(&choice.text),
            why: prose::inline(&choice.why),
            holds: choice.holds,
        };
        let choices = match question.kind {
            QuestionKind::Who => ["The SDK", "You"]
                .map(|text| choice(format::Choice { text: text.into(), why: question.why.clone(), holds: Value::Null }))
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
            scenario,
        }
    }

    fn task(&mut self, at: usize, task: format::Task) -> Task {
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
        let shared = self.setup(at, &self.lesson.setup.clone(), &task.setup);
        let check = |(index, check): (usize, Spanned<format::Check>)| {
            let (at, check) = (check.span().start, check.into_inner());
            let server = check.server.map_or(usual.clone(), |server| {
                self.resolve(at, &server, &usual, format!("{} server {}", task.id, index + 1))
            });
            let setup = self.setup(at, &shared, &check.setup);
            Check {
                label: prose::inline(&check.label),
                scenario: Scenario { server, setup, vary: task.vary.clone(), steps: self.steps(check.steps) },
                also: check.also.iter().map(|also| self.setup(at, &Value::Null, also)).collect(),
            }
        };
        let checks = task.checks.into_iter().enumerate().map(check).collect();
        let hints = task.hints.iter().map(|hint| prose::block(hint)).collect();
        Task {
            id: task.id,
            title: task.title,
            brief: prose::block(&task.brief),
            role: task.role,
            starter,
            solution,
            hints,
            checks,
        }
    }

    fn scenario(
        &mut self,
        at: usize,
        id: &str,
        server: Option<FileRef>,
        setup: &Value,
        vary: Value,
        steps: Vec<Spanned<Value>>,
    ) -> Scenario {
        let usual = self.usual_server();
        let base = if let Some(FileRef::Derived(Derived { from: Some(from), .. })) = &server { from } else { &usual };
        let name = format!("{base} ({id})");
        let server = server.map_or(usual.clone(), |server| self.resolve(at, &server, &usual, name));
        Scenario { server, setup: self.setup(at, &self.lesson.setup.clone(), setup), vary, steps: self.steps(steps) }
    }

    fn setup(&mut self, at: usize, base: &Value, own: &Value) -> Value {
        lint::setup(own).into_iter().for_each(|message| self.complain(at, message));
        Scenario::overlay(base, own)
    }

    fn usual_server(&self) -> String {
        self.lesson.bench.first().cloned().unwrap_or_default()
    }

    fn steps(&mut self, steps: Vec<Spanned<Value>>) -> Vec<Value> {
        let step = |step: Spanned<Value>| {
            let (at, step) = (step.span().start, step.into_inner());
            lint::step(&step).into_iter().for_each(|message| self.complain(at, message));
            if let Some(name) = step["server"].as_str() {
                self.file(name, at);
            }
            step
        };
        steps.into_iter().map(step).collect()
    }

    fn resolve(&mut self, at: usize, file: &FileRef, base: &str, name: String) -> String {
        match file {
            FileRef::Named(file) => self.file(file, at),
            FileRef::Derived(derived) => self.derive(at, derived, base, name),
        }
    }

    fn file(&mut self, name: &str, at: usize) -> String {
        if !self.lesson.files.contains_key(name) {
            let text = read(&self.folder.join(name)).map_err(|problem| self.complain(at, problem.message));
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
