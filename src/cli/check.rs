//! `mcp-workbook check`: proves each lesson on live traffic.

use futures::{FutureExt, StreamExt};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::lessons::{self, AuthoredLesson, Problem, Prover, guessing, links, routes};
use super::places;
use crate::platform;
use crate::sandbox::{Language, Sandbox};
use crate::target::SandboxTarget;

const PATIENCE_MS: u32 = 8000;
const LESSONS_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of lessons [default: ./lessons if it holds any, or else the program's own]
    folder: Option<PathBuf>,
    /// Check only the lesson with this slug
    #[arg(long, value_name = "SLUG")]
    lesson: Option<String>,
    /// Check only this version of each lesson: typescript or python
    #[arg(long)]
    language: Option<Language>,
    /// Also run each solution, button and question on the official SDK
    #[arg(long)]
    official: bool,
    /// Print what each step of the button, question, task or table with this id shows
    #[arg(long, value_name = "ID")]
    show: Option<String>,
    /// Print what each task's card says of its starter and of each wrong attempt
    #[arg(long)]
    failures: bool,
    /// Repeat the varied values of an earlier run
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct LessonReport {
    tasks: usize,
    questions: usize,
    problems: Vec<Problem>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let root = places::lessons(arguments.folder.as_deref())?;
    let folders = lessons::chosen_folders(&root, arguments.lesson.as_deref())?;
    let seed = arguments.seed.unwrap_or_else(|| platform::random().into());
    let is_wanted = |language: &Language| arguments.language.is_none_or(|wanted| wanted == *language);
    let versions = folders.iter().flat_map(|folder| {
        lessons::languages_of(folder).into_iter().filter(is_wanted).map(move |language| (folder, language))
    });
    // Unordered, so that a long lesson does not keep the next ones from starting.
    let reports: BTreeMap<usize, LessonReport> = futures::stream::iter(versions.enumerate())
        .map(|(at, (folder, language))| check(folder, language, &arguments, seed).map(move |report| (at, report)))
        .buffer_unordered(LESSONS_AT_ONCE)
        .collect()
        .await;
    let tasks: usize = reports.values().map(|report| report.tasks).sum();
    let questions: usize = reports.values().map(|report| report.questions).sum();
    let mut problems: Vec<Problem> = reports.into_values().flat_map(|report| report.problems).collect();
    problems.extend(check_as_a_whole(&root, arguments.lesson.as_deref())?);
    let lessons = folders.iter().filter(|folder| lessons::is_lesson(folder)).count();
    if arguments.json {
        println!(
            "{:#}",
            json!({ "lessons": lessons, "tasks": tasks, "questions": questions, "problems": problems, "seed": seed })
        );
    } else {
        problems.iter().for_each(|problem| println!("{problem}"));
        println!("{lessons} lessons, {tasks} tasks, {questions} questions, {} problems (seed {seed})", problems.len());
    }
    Ok(if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The faults that show only beside the other lessons. With a slug, only that lesson's.
fn check_as_a_whole(root: &Path, slug: Option<&str>) -> anyhow::Result<Vec<Problem>> {
    let loaded: Vec<_> =
        lessons::folders(root)?.iter().filter_map(|folder| AuthoredLesson::load(folder).ok()).collect();
    let course: Vec<&AuthoredLesson> = loaded.iter().collect();
    let chosen = course.iter().filter(|authored| slug.is_none_or(|slug| slug == authored.lesson.slug));
    let mut problems = links::dead_ones(&chosen.copied().collect::<Vec<_>>(), &course);
    let with_python = course.iter().filter(|it| slug.is_none_or(|slug| slug == it.lesson.slug));
    let in_python: Vec<_> =
        with_python.filter_map(|it| AuthoredLesson::load_in(&it.folder, Language::Python).ok()).collect();
    let in_python: Vec<&AuthoredLesson> = in_python.iter().collect();
    problems.extend(links::dead_ones(&in_python, &[&course[..], &in_python[..]].concat()));
    if slug.is_none() {
        problems.extend(routes::load(root, &course).err().into_iter().flatten());
        let questions: Vec<_> = course.iter().flat_map(|it| &it.manifest.questions).map(|it| it.get_ref()).collect();
        let of_course = |message| Problem { file: root.display().to_string(), line: 1, message };
        problems.extend(guessing::faults_of(&questions).into_iter().map(of_course));
    }
    Ok(problems)
}

async fn check(folder: &Path, language: Language, arguments: &Arguments, seed: u64) -> LessonReport {
    let mut authored = match AuthoredLesson::load_in(folder, language) {
        Ok(authored) => authored,
        Err(problems) => return LessonReport { problems, ..LessonReport::default() },
    };
    if let Some(damaged) = authored.damaged_entries.clone() {
        let sandbox = Sandbox::new(PATIENCE_MS);
        let mut targets = vec![SandboxTarget::engine(&sandbox)];
        // Python runs on its official SDK anyway.
        if arguments.official && language == Language::TypeScript {
            targets.push(SandboxTarget::official_sdk(&sandbox));
        }
        for target in &targets {
            let mut prover = Prover::new(&authored, target, seed, arguments.show.as_deref());
            prover.prints_failures = arguments.failures;
            for (at, message) in prover.prove_all().await {
                // With a key left out, an entry fails in ways that are not its own.
                if !damaged.iter().any(|entry| entry.contains(&at)) {
                    authored.complain(at, message);
                }
            }
        }
    }
    if authored.damaged_entries.is_none() {
        eprintln!("{}: nothing was run, because the head of lesson.toml has a mistake", folder.display());
    }
    authored.problems.sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
    if language == Language::Python {
        authored.problems.iter_mut().for_each(|problem| problem.message.insert_str(0, "in Python, "));
    }
    // A task counts once, in however many languages.
    if language == Language::Python && arguments.language.is_none() {
        return LessonReport { problems: authored.problems, ..LessonReport::default() };
    }
    LessonReport {
        tasks: authored.lesson.tasks.len(),
        questions: authored.lesson.questions.len(),
        problems: authored.problems,
    }
}
