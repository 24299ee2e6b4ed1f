//! `mcp-workbook check`: proves each lesson on live traffic.

use futures::StreamExt;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::lessons::{self, Authored, Problem};
use super::places;
use crate::course::{Audience, Lesson, QuestionKind, Role, Runner, Scenario, Task, Verdict};
use crate::platform;
use crate::sandbox::{FailureKind, Sandbox, Source};

const PATIENCE_MS: u32 = 8000;
const LESSONS_AT_ONCE: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of lessons [default: ./lessons if it holds any, or else the program's own]
    folder: Option<PathBuf>,
    /// Check only the lesson with this slug
    #[arg(long, value_name = "SLUG")]
    lesson: Option<String>,
    /// Also run each solution, button and question on the official SDK
    #[arg(long)]
    official: bool,
    /// Print what each step of the button, question, task or table with this id shows
    #[arg(long, value_name = "ID")]
    show: Option<String>,
    /// Repeat the varied values of an earlier run
    #[arg(long)]
    seed: Option<u64>,
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Report {
    tasks: usize,
    questions: usize,
    problems: Vec<Problem>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let root = places::lessons(arguments.folder.as_deref())?;
    let folders = lessons::chosen_folders(&root, arguments.lesson.as_deref())?;
    let seed = arguments.seed.unwrap_or_else(|| platform::random().into());
    let reports: Vec<Report> = futures::stream::iter(&folders)
        .map(|folder| check(folder, &arguments, seed))
        .buffered(LESSONS_AT_ONCE)
        .collect()
        .await;
    let (tasks, questions): (usize, usize) =
        reports.iter().fold((0, 0), |sums, report| (sums.0 + report.tasks, sums.1 + report.questions));
    let problems: Vec<Problem> = reports.into_iter().flat_map(|report| report.problems).collect();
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

async fn check(folder: &Path, arguments: &Arguments, seed: u64) -> Report {
    let mut authored = match Authored::load(folder) {
        Ok(authored) => authored,
        Err(problem) => return Report { problems: vec![problem], ..Report::default() },
    };
    let (sandbox, mut faults) = (Sandbox::new(PATIENCE_MS), vec![]);
    for official in [false, true].into_iter().filter(|official| arguments.official || !official) {
        let runner =
            Runner { sandbox: &sandbox, lesson: &authored.lesson, audience: Audience::default(), seed, official };
        let mut prover = Prover { runner, authored: &authored, show: arguments.show.as_deref(), faults: &mut faults };
        prover.demonstrations().await;
        for index in 0..authored.lesson.tasks.len() {
            prover.task(index).await;
        }
    }
    faults.into_iter().for_each(|(at, message)| authored.complain(at, message));
    Report {
        tasks: authored.lesson.tasks.len(),
        questions: authored.lesson.questions.len(),
        problems: authored.problems,
    }
}

struct Prover<'a> {
    runner: Runner<'a>,
    authored: &'a Authored,
    show: Option<&'a str>,
    faults: &'a mut Vec<(usize, String)>,
}

impl Prover<'_> {
    fn fault(&mut self, at: usize, message: String) {
        self.faults.push((at, if self.runner.official { format!("on the official SDK, {message}") } else { message }));
    }

    fn is_wanted(&self, id: &str) -> bool {
        self.show.is_none_or(|shown| shown == id)
    }

    fn print(&self, verdict: &Verdict) {
        for (index, performance) in verdict.performances.iter().enumerate().filter(|_| self.show.is_some()) {
            let mut seen = performance.observe();
            if let Some(seen) = seen.as_object_mut() {
                seen.retain(|key, _| !["messages", "results", "result", "error"].contains(&key.as_str()))
            }
            eprintln!("step {}: {}", index + 1, crate::protocol::json::clip(&seen.to_string(), 4000));
        }
    }

    async fn demand(&mut self, at: usize, what: String, scenario: &Scenario, should_hold: bool) {
        let verdict = self.runner.run(scenario, None).await;
        self.print(&verdict);
        match verdict.complaint() {
            Some(complaint) if should_hold || verdict.miss.is_none() => self.fault(at, format!("{what}: {complaint}")),
            None if !should_hold => self.fault(at, format!("{what}: holds, but should not")),
            _ => {}
        }
    }

    async fn demonstrations(&mut self) {
        let (lesson, manifest): (&Lesson, _) = (&self.authored.lesson, &self.authored.manifest);
        if self.is_wanted("opening") {
            let server = lesson.bench.first().cloned().unwrap_or_default();
            self.demand(
                0,
                "opening".into(),
                &Scenario { server, setup: lesson.setup.clone(), vary: Value::Null, steps: lesson.opening.clone() },
                true,
            )
            .await;
        }
        for (trial, source) in lesson.trials.iter().zip(&manifest.trials) {
            if self.is_wanted(&trial.id) {
                self.demand(source.span().start, format!("try `{}`", trial.id), &trial.scenario, true).await;
            }
        }
        for (question, source) in lesson.questions.iter().zip(&manifest.questions) {
            let (at, what) = (source.span().start, format!("question `{}`", question.id));
            if !self.is_wanted(&question.id) {
                continue;
            } else if self.runner.official || self.show.is_some() {
                self.demand(at, what, &question.scenario, true).await;
                continue;
            }
            match self.runner.prove(question).await {
                Err(complaint) => self.fault(at, format!("{what}: {complaint}")),
                Ok(proof)
                    if question.kind == QuestionKind::Who && ["sdk", "you"][proof.choice] != source.get_ref().owner =>
                {
                    self.fault(at, format!("{what}: the trace gives `{}` another owner", question.rule));
                }
                Ok(_) => {}
            }
        }
        for (table, source) in lesson
            .tables
            .iter()
            .zip(&manifest.tables)
            .filter(|(table, _)| self.show.is_none_or(|shown| shown == table.id))
            .collect::<Vec<_>>()
        {
            for (row, source) in table.rows.iter().zip(&source.get_ref().rows) {
                for (column, holds) in table.columns.iter().zip(&source.get_ref().holds) {
                    let what = format!("table `{}`, row `{}`, column `{}`", table.id, row.title, column.title);
                    self.demand(source.span().start, what, &crate::course::Table::scenario(row, column), *holds).await;
                }
            }
        }
    }

    async fn task(&mut self, index: usize) {
        let (lesson, source) = (&self.authored.lesson, &self.authored.manifest.tasks[index]);
        let (task, at) = (&lesson.tasks[index], source.span().start);
        if !self.is_wanted(&task.id) {
            return;
        }
        for (check, source) in task.checks.iter().zip(&source.get_ref().checks) {
            let verdict = self.runner.grade(check, task.role, &lesson.files[&task.solution]).await;
            self.print(&verdict);
            if let Some(complaint) = verdict.complaint() {
                self.fault(source.span().start, format!("task `{}`: the solution fails: {complaint}", task.id));
            }
        }
        let attempts = &self.authored.attempts[&task.id];
        for name in &attempts.right {
            if let Some(complaint) =
                self.first_failure(task, &lesson.files[name]).await.and_then(|verdict| verdict.complaint())
            {
                self.fault(at, format!("task `{}`: {name} is right, but fails: {complaint}", task.id));
            }
        }
        if self.runner.official {
            return;
        }
        let wrong = attempts.wrong.iter().map(|name| (name.as_str(), lesson.files[name].clone(), true));
        for (name, source, must_run) in
            [("the starter", lesson.files[&task.starter].clone(), false), ("an emptied file", Source::default(), false)]
                .into_iter()
                .chain(wrong)
        {
            match self.first_failure(task, &source).await {
                None => self.fault(at, format!("task `{}`: {name} passes", task.id)),
                Some(Verdict { failure: Some(failure), performances, .. })
                    if must_run
                        && performances.is_empty()
                        && task.role == Role::Server
                        && failure.kind != FailureKind::BadStart =>
                {
                    self.fault(at, format!("{name} does not even load, so it proves nothing: {failure}"));
                }
                Some(_) => {}
            }
        }
    }

    async fn first_failure(&self, task: &Task, source: &Source) -> Option<Verdict> {
        for check in &task.checks {
            let verdict = self.runner.grade(check, task.role, source).await;
            if !verdict.holds() {
                return Some(verdict);
            }
        }
        None
    }
}
