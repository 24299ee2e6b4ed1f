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
mod python;
pub mod routes;

pub use build::STAND_IN;
pub use prover::Prover;

use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use crate::course::launch::LAUNCHER;
use crate::course::{Lesson, Scenario};
use crate::sandbox::Language;
use format::Manifest;
use manifest_reader::Reading;
use prose::Part;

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
    /// The lines of `lesson.md` that are for this language, and the number that each has there.
    pub markdown: String,
    line_numbers: Vec<usize>,
    /// Each task's attempts, by its id.
    pub attempts: BTreeMap<String, Attempts>,
    /// `lesson.toml`. For Python, `python.toml` follows it from `overlay_start` on.
    manifest_text: String,
    overlay_start: usize,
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
    let is_shown_folder = |path: &PathBuf| path.is_dir() && !slug_of(path).starts_with('.');
    let mut folders: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_shown_folder).collect();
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

pub fn languages_of(folder: &Path) -> Vec<Language> {
    let python = folder.join(python::FILE).is_file().then_some(Language::Python);
    [Language::TypeScript].into_iter().chain(python).collect()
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
        Self::load_in(folder, Language::TypeScript)
    }

    pub fn load_in(folder: &Path, language: Language) -> Result<Self, Vec<Problem>> {
        let mut manifest_text = read(&folder.join("lesson.toml")).map_err(|problem| vec![problem])?;
        let Reading { mut manifest, mut mistakes, mut patterns, entries } = manifest_reader::read(&manifest_text);
        manifest_text.push('\n');
        let overlay_start = manifest_text.len();
        if let (Language::Python, Some(manifest)) = (language, &mut manifest) {
            let own_text = read(&folder.join(python::FILE)).map_err(|problem| vec![problem])?;
            // The padding gives each place in the two files an offset of its own.
            let overlay = manifest_reader::read::<python::Overlay>(&(" ".repeat(overlay_start) + &own_text));
            manifest_text += &own_text;
            mistakes.extend(overlay.mistakes);
            patterns.extend(overlay.patterns);
            mistakes.extend(overlay.manifest.map(|overlay| overlay.apply(manifest, folder)).unwrap_or_default());
        }
        let is_whole = mistakes.is_empty();
        let entry_at = |offset| entries.iter().find(|entry| entry.contains(&offset)).cloned();
        let damaged_entries = mistakes.iter().map(|(offset, _)| entry_at(*offset)).collect();
        for (start, pattern) in &patterns {
            for mistake in pattern_lint::mistakes_in(pattern) {
                mistakes.push((offset_of(&manifest_text, &mistake.word, *start), mistake.message));
            }
        }
        mistakes.sort_by_key(|(offset, _)| *offset);
        let problem_of = |(offset, message)| problem_at(folder, &manifest_text, overlay_start, offset, message);
        let mut problems: Vec<Problem> = mistakes.into_iter().map(problem_of).collect();
        let markdown = read(&folder.join("lesson.md")).map_err(|problem| problems.push(problem));
        let (Some(mut manifest), Ok(markdown)) = (manifest, markdown) else { return Err(problems) };
        let (line_numbers, markdown): (_, String) = python::lines_in(&markdown, language).unzip();
        if language == Language::Python {
            keep_what_is_placed(&mut manifest, &markdown);
        }
        let mut authored = Self {
            lesson: Lesson { slug: slug_of(folder), title: manifest.title.clone(), language, ..Lesson::default() },
            manifest: manifest.clone(),
            folder: folder.into(),
            markdown,
            line_numbers,
            attempts: BTreeMap::new(),
            manifest_text,
            overlay_start,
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
        Self::load_sound_in(folder, Language::TypeScript)
    }

    pub fn load_sound_in(folder: &Path, language: Language) -> anyhow::Result<Self> {
        let problems = match Self::load_in(folder, language) {
            Ok(authored) if authored.is_whole => return Ok(authored),
            Ok(authored) => authored.problems,
            Err(problems) => problems,
        };
        anyhow::bail!("{}", problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }

    /// From the site's root.
    pub fn url(&self) -> String {
        self.url_in(self.lesson.language)
    }

    pub fn url_in(&self, language: Language) -> String {
        let ending = if language == Language::Python { "-python" } else { "" };
        format!("{}{}{ending}/", if self.lesson.is_on_map { "lessons/" } else { "" }, self.lesson.slug)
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

    fn line_in_file(&self, line: usize) -> usize {
        self.line_numbers.get(line - 1).copied().unwrap_or(line)
    }

    fn complain_of_text(&mut self, line: usize, message: String) {
        let line = self.line_in_file(line);
        self.problems.push(Problem { file: self.folder.join("lesson.md").display().to_string(), line, message });
    }

    /// Records a fault at an offset in `lesson.toml`.
    pub fn complain(&mut self, offset: usize, message: String) {
        self.problems.push(self.problem_at(offset, message));
    }

    fn problem_at(&self, offset: usize, message: String) -> Problem {
        problem_at(&self.folder, &self.manifest_text, self.overlay_start, offset, message)
    }
}

fn problem_at(folder: &Path, text: &str, overlay_start: usize, offset: usize, message: String) -> Problem {
    let (file, line) = match offset.checked_sub(overlay_start) {
        Some(within) => (python::FILE, line_at(&text[overlay_start..], within)),
        None => ("lesson.toml", line_at(text, offset)),
    };
    Problem { file: folder.join(file).display().to_string(), line, message }
}

/// A button or a table may be for TypeScript alone. Tasks and questions count towards progress, so they may not.
fn keep_what_is_placed(manifest: &mut Manifest, markdown: &str) {
    let parts = prose::parts(markdown);
    let is_placed = |wanted: &str, id: &String| {
        parts.iter().any(|part| matches!(part, Part::Slot { kind, ids, .. } if kind == wanted && ids.contains(id)))
    };
    manifest.buttons.retain(|button| is_placed("try", &button.get_ref().id));
    manifest.tables.retain(|table| is_placed("table", &table.get_ref().id));
}

/// Where a word next stands in a text, from `start` on. That is `start` itself if it does not.
fn offset_of(text: &str, word: &str, start: usize) -> usize {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '-';
    let mut places = text[start..].match_indices(word).map(|(offset, _)| start + offset);
    places
        .find(|at| !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
        .unwrap_or(start)
}
