//! A lesson's Python version: `python.toml`, laid over `lesson.toml`, and the Python lines of `lesson.md`.

use indexmap::IndexMap;
use serde::Deserialize;
use std::path::Path;
use toml::Spanned;

use super::format::{Button, FileRef, Manifest, Question, Steps, Table};
use crate::course::{Control, Pattern, Role, on_the_wire};
use crate::sandbox::Language;

pub const FILE: &str = "python.toml";

/// `docs/authoring.md` explains each key. It has no place for a task's checks, which both languages share.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    summary: Option<String>,
    aims: Option<Vec<String>>,
    controls: Option<Vec<Control>>,
    launcher: Option<String>,
    /// For a button or a question of which only the server differs, by its id.
    #[serde(default)]
    servers: IndexMap<String, Spanned<FileRef>>,
    #[serde(default, rename = "try")]
    buttons: Vec<Spanned<Button>>,
    #[serde(default, rename = "question")]
    questions: Vec<Spanned<Question>>,
    #[serde(default, rename = "table")]
    tables: Vec<Spanned<Table>>,
    #[serde(default, rename = "task")]
    tasks: IndexMap<String, Spanned<TaskOverlay>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskOverlay {
    title: Option<String>,
    brief: Option<String>,
    starter: Option<String>,
    /// Empty for a task that continues none in Python.
    continues: Option<String>,
    server: Option<FileRef>,
    solution: Option<FileRef>,
    right: Option<Vec<FileRef>>,
    wrong: Option<Vec<FileRef>>,
    hints: Option<Vec<String>>,
}

/// Each of the text's lines in this language, after its number. A line such as `{{python}}` says whose the next are.
pub fn lines_in(markdown: &str, language: Language) -> impl Iterator<Item = (usize, &str)> {
    let mut is_wanted = true;
    (1..).zip(markdown.split_inclusive('\n')).filter(move |(_, line)| {
        is_wanted = match line.trim() {
            "{{typescript}}" => language == Language::TypeScript,
            "{{python}}" => language == Language::Python,
            "{{both}}" => true,
            _ => return is_wanted,
        };
        false
    })
}

impl Overlay {
    /// Returns the mistakes, each after its offset.
    pub fn apply(self, manifest: &mut Manifest, folder: &Path) -> Vec<(usize, String)> {
        let mut mistakes = vec![];
        take_python_twins(manifest, folder);
        manifest.summary = self.summary.unwrap_or(std::mem::take(&mut manifest.summary));
        manifest.aims = self.aims.unwrap_or(std::mem::take(&mut manifest.aims));
        manifest.controls = self.controls.unwrap_or(std::mem::take(&mut manifest.controls));
        manifest.launcher = self.launcher.or(manifest.launcher.take());
        replace(&mut manifest.buttons, self.buttons, |button| &button.id);
        replace(&mut manifest.questions, self.questions, |question| &question.id);
        replace(&mut manifest.tables, self.tables, |table| &table.id);
        for (id, server) in self.servers {
            let buttons = manifest.buttons.iter_mut().map(Spanned::get_mut).map(|it| (&it.id, &mut it.server));
            let questions = manifest.questions.iter_mut().map(Spanned::get_mut).map(|it| (&it.id, &mut it.server));
            let mut named = buttons.chain(questions).filter(|(own, _)| **own == id).peekable();
            if named.peek().is_none() {
                mistakes.push((server.span().start, format!("there is no button or question `{id}`")));
            }
            named.for_each(|(_, slot)| *slot = Some(server.get_ref().clone()));
        }
        let mut overlays = self.tasks;
        for task in &mut manifest.tasks {
            let overlay = overlays.shift_remove(&task.get_ref().id);
            let is_whole = |own: &TaskOverlay| own.solution.is_some() && own.wrong.is_some() && own.hints.is_some();
            if task.get_ref().role == Role::Server && !overlay.as_ref().is_some_and(|own| is_whole(own.get_ref())) {
                let message =
                    format!("{FILE} needs `[task.{}]`, with `solution`, `wrong` and `hints`", task.get_ref().id);
                mistakes.push((task.span().start, message));
            }
            // That text is for a reader who has no starter in their language.
            task.get_mut().outside = None;
            if let Some(overlay) = overlay {
                let (span, mut changed) = (overlay.span(), task.get_ref().clone());
                overlay.into_inner().apply(&mut changed);
                *task = Spanned::new(span, changed);
            }
        }
        mistakes.extend(overlays.iter().map(|(id, it)| (it.span().start, format!("lesson.toml has no task `{id}`"))));
        leave_out_the_trace(manifest);
        mistakes
    }
}

impl TaskOverlay {
    fn apply(self, task: &mut super::format::Task) {
        if let Some(solution) = self.solution {
            (task.solution, task.right) = (solution, vec![]);
        }
        task.title = self.title.unwrap_or(std::mem::take(&mut task.title));
        task.brief = self.brief.unwrap_or(std::mem::take(&mut task.brief));
        task.starter = self.starter.unwrap_or(std::mem::take(&mut task.starter));
        task.continues = self.continues.or(task.continues.take()).filter(|earlier| !earlier.is_empty());
        task.server = self.server.or(task.server.take());
        task.right = self.right.unwrap_or(std::mem::take(&mut task.right));
        task.wrong = self.wrong.unwrap_or(std::mem::take(&mut task.wrong));
        task.hints = self.hints.unwrap_or(std::mem::take(&mut task.hints));
    }
}

fn replace<Item>(items: &mut Vec<Spanned<Item>>, others: Vec<Spanned<Item>>, id_of: fn(&Item) -> &String) {
    for other in others {
        match items.iter_mut().find(|item| id_of(item.get_ref()) == id_of(other.get_ref())) {
            Some(item) => *item = other,
            None => items.push(other),
        }
    }
}

/// Where the folder has `NAME.py`, that stands for `NAME.ts`.
fn take_python_twins(manifest: &mut Manifest, folder: &Path) {
    let rename = |name: &mut String| {
        let twin = name.strip_suffix(".ts").map(|stem| format!("{stem}.py"));
        if let Some(twin) = twin.filter(|twin| folder.join(twin).is_file()) {
            *name = twin;
        }
    };
    let rename_in = |file: &mut FileRef| match file {
        FileRef::Named(name) => rename(name),
        FileRef::Derived(derived) => derived.from.iter_mut().for_each(rename),
    };
    manifest.bench.iter_mut().for_each(rename);
    manifest.buttons.iter_mut().flat_map(|it| &mut it.get_mut().server).for_each(rename_in);
    manifest.questions.iter_mut().flat_map(|it| &mut it.get_mut().server).for_each(rename_in);
    for task in manifest.tasks.iter_mut().map(Spanned::get_mut) {
        rename(&mut task.starter);
        let of_checks = task.checks.iter_mut().flat_map(|check| &mut check.get_mut().server);
        task.server.iter_mut().chain(of_checks).for_each(rename_in);
    }
    for columns in manifest.tables.iter_mut().map(|table| &mut table.get_mut().columns) {
        let is_python = |file: &FileRef| matches!(file, FileRef::Named(name) if name.ends_with(".py"));
        // A table that has Python already is one that compares the languages.
        if !columns.iter().flat_map(|column| &column.server).any(is_python) {
            columns.iter_mut().flat_map(|column| &mut column.server).for_each(rename_in);
        }
    }
    all_steps(manifest).flatten().flat_map(|step| &mut step.get_mut().server).for_each(rename);
}

/// The Python SDK leaves no trace, so only the wire can prove anything of it.
fn leave_out_the_trace(manifest: &mut Manifest) {
    for step in all_steps(manifest).flatten().map(Spanned::get_mut) {
        let is_empty = |expect: &Pattern| matches!(expect, Pattern::Table(conditions) if conditions.is_empty());
        step.expect = step.expect.as_ref().map(on_the_wire).filter(|expect| !is_empty(expect));
    }
    manifest.questions.iter_mut().for_each(|question| question.get_mut().rule = None);
}

fn all_steps(manifest: &mut Manifest) -> impl Iterator<Item = &mut Steps> {
    let buttons = manifest.buttons.iter_mut().map(|it| &mut it.get_mut().steps);
    let questions = manifest.questions.iter_mut().map(|it| &mut it.get_mut().steps);
    let checks = manifest.tasks.iter_mut().flat_map(|it| &mut it.get_mut().checks).map(|it| &mut it.get_mut().steps);
    let rows = manifest.tables.iter_mut().flat_map(|it| &mut it.get_mut().rows).map(|it| &mut it.get_mut().steps);
    [&mut manifest.opening].into_iter().chain(buttons).chain(questions).chain(checks).chain(rows)
}
