//! Reads `lessons/` into the course's model, and gathers every fault with its file and line.

mod build;
mod format;
pub mod guessing;
pub mod links;
mod lint;
mod manifest_reader;
mod pattern_lint;
pub mod prose;
mod prover;
pub mod routes;

pub use build::STAND_IN;
pub use prover::Prover;

use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use crate::course::launch::LAUNCHER;
use crate::course::{Lesson, Scenario};
use format::Manifest;
use manifest_reader::Reading;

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
pub struct AuthoredLesson {
    pub lesson: Lesson,
    pub manifest: Manifest,
    pub folder: PathBuf,
    pub markdown: String,
    /// Each task's attempts, by its id.
    pub attempts: BTreeMap<String, Attempts>,
    manifest_text: String,
    /// No key or value had to be left out for it to be read.
    pub is_whole: bool,
    /// The buttons, questions, tasks and tables that have lost a key, by their place in `lesson.toml`.
    /// `None` if something that they all depend on has lost one.
    pub damaged_entries: Option<Vec<Range<usize>>>,
    /// Where each button, question, task and table stands in `lesson.toml`.
    entries: Vec<Range<usize>>,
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

fn is_plain_id(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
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

impl AuthoredLesson {
    /// An error means that too little could be read to go on. Otherwise the faults are in `problems`.
    pub fn load(folder: &Path) -> Result<Self, Vec<Problem>> {
        let path = folder.join("lesson.toml");
        let manifest_text = read(&path).map_err(|problem| vec![problem])?;
        let Reading { manifest, mut mistakes, patterns, entries } = manifest_reader::read(&manifest_text);
        let is_whole = mistakes.is_empty();
        let entry_at = |offset| entries.iter().find(|entry| entry.contains(&offset)).cloned();
        let damaged_entries = mistakes.iter().map(|(offset, _)| entry_at(*offset)).collect();
        for (start, pattern) in &patterns {
            for mistake in pattern_lint::mistakes_in(pattern) {
                mistakes.push((offset_of(&manifest_text, &mistake.word, *start), mistake.message));
            }
        }
        mistakes.sort_by_key(|(offset, _)| *offset);
        let problem_of = |(offset, message)| Problem {
            file: path.display().to_string(),
            line: line_at(&manifest_text, offset),
            message,
        };
        let mut problems: Vec<Problem> = mistakes.into_iter().map(problem_of).collect();
        let markdown = read(&folder.join("lesson.md")).map_err(|problem| problems.push(problem));
        let (Some(manifest), Ok(markdown)) = (manifest, markdown) else { return Err(problems) };
        let mut authored = Self {
            lesson: Lesson { slug: slug_of(folder), title: manifest.title.clone(), ..Lesson::default() },
            manifest: manifest.clone(),
            folder: folder.into(),
            markdown,
            attempts: BTreeMap::new(),
            manifest_text,
            is_whole,
            damaged_entries,
            entries,
            problems,
        };
        authored.build(manifest);
        lint::all(&mut authored);
        Ok(authored)
    }

    /// For a command that only uses a lesson. Anything that could not be read is an error.
    pub fn load_sound(folder: &Path) -> anyhow::Result<Self> {
        let problems = match Self::load(folder) {
            Ok(authored) if authored.is_whole => return Ok(authored),
            Ok(authored) => authored.problems,
            Err(problems) => problems,
        };
        anyhow::bail!("{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }

    /// From the site's root.
    pub fn url(&self) -> String {
        format!("{}{}/", if self.lesson.is_on_map { "lessons/" } else { "" }, self.lesson.slug)
    }

    /// The files of its folder that its text shows.
    pub fn images(&self) -> BTreeSet<String> {
        let is_inside = |path: &String| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let paths = prose::images(&self.markdown).into_iter().map(|image| image.path);
        paths.filter(|path| is_inside(path) && self.folder.join(path).is_file()).collect()
    }

    /// The files that a learner can come to see: all but those that only prove the checks.
    pub fn shown_files(&self) -> BTreeSet<&str> {
        let lesson = &self.lesson;
        let of_tasks = lesson.tasks.iter().flat_map(|task| [&task.starter, &task.solution]);
        let checks = lesson.tasks.iter().flat_map(|task| &task.checks).map(|check| &check.scenario);
        let scenarios: Vec<&Scenario> = checks
            .chain(lesson.buttons.iter().map(|button| &button.scenario))
            .chain(lesson.questions.iter().map(|question| &question.scenario))
            .collect();
        let columns = lesson.tables.iter().flat_map(|table| &table.columns).map(|column| &column.server);
        let rows = lesson.tables.iter().flat_map(|table| &table.rows).flat_map(|row| &row.steps);
        let steps = scenarios.iter().flat_map(|scenario| &scenario.steps).chain(rows).chain(&lesson.opening);
        let named =
            lesson.bench.iter().chain(of_tasks).chain(columns).chain(scenarios.iter().map(|scenario| &scenario.server));
        let launcher = self.manifest.launcher.as_ref().map(|_| LAUNCHER);
        named
            .chain(&lesson.parties)
            .map(String::as_str)
            .chain(launcher)
            .chain(steps.flat_map(|step| step.server.iter().chain(&step.run)).map(String::as_str))
            .collect()
    }

    /// For a word that names nothing. It is reported at its own line, and its entry is not run.
    fn complain_of_word(&mut self, word: &str, after: usize, message: String) {
        let offset = offset_of(&self.manifest_text, word, after);
        let entry = self.entries.iter().find(|entry| entry.contains(&offset)).cloned();
        self.damaged_entries.iter_mut().for_each(|damaged| damaged.extend(entry.clone()));
        self.complain(offset, message);
    }

    fn complain_of_text(&mut self, line: usize, message: String) {
        self.problems.push(Problem { file: self.folder.join("lesson.md").display().to_string(), line, message });
    }

    /// Records a fault at an offset in `lesson.toml`.
    pub fn complain(&mut self, offset: usize, message: String) {
        let file = self.folder.join("lesson.toml").display().to_string();
        self.problems.push(Problem { file, line: line_at(&self.manifest_text, offset), message });
    }
}

/// Where a word next stands in a text, from `start` on. That is `start` itself if it does not.
fn offset_of(text: &str, word: &str, start: usize) -> usize {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '-';
    let mut places = text[start..].match_indices(word).map(|(offset, _)| start + offset);
    places
        .find(|at| !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
        .unwrap_or(start)
}
