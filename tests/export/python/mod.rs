//! Python outside the sandbox: each solution on a real interpreter, and an exported project's own tests.

mod target;

use futures::StreamExt;
use mcp_workbook::cli::lessons::{self, AuthoredLesson};
use mcp_workbook::course::{Grader, Lesson, Observer, Role, Task};
use mcp_workbook::platform;
use mcp_workbook::project::{self, ExportInput, share::Shared};
use mcp_workbook::sandbox::{Language, Sandbox};
use mcp_workbook::target::Setup;
use serde_json::json;
use std::path::Path;

use target::{Forker, NativePython, in_checkout};

const PATIENCE_MS: u32 = 60_000;

async fn complaints_about(forker: &Forker, lesson: &Lesson, task: &Task) -> Vec<String> {
    let sandbox = Sandbox::new(PATIENCE_MS);
    let python = NativePython { forker, parties: &lesson.parties, unanswered: Default::default() };
    let grader = Grader { target: &python, sandbox: &sandbox, lesson, observer: Observer::default(), seed: 1 };
    let verdicts = grader.grade_task(task, &lesson.files[&task.solution]).await;
    let complaint = |(verdict, number): (&mcp_workbook::course::Verdict, usize)| {
        let words = verdict.complaint().or(verdict.why_not_judged().map(String::from))?;
        Some(format!("{}/{}, check {number}: {words}", lesson.slug, task.id))
    };
    verdicts.iter().zip(1..).filter_map(complaint).collect()
}

/// `check` holds the same solutions to the same checks in the sandbox, so the two agree.
#[test]
fn every_python_solution_passes_on_native_python() {
    let mut folders = lessons::folders(Path::new("lessons")).unwrap();
    folders.retain(|folder| lessons::languages_of(folder).contains(&Language::Python));
    let course: Vec<_> =
        folders.iter().map(|it| AuthoredLesson::load_sound_in(it, Language::Python).unwrap()).collect();
    let tasks = course.iter().flat_map(|it| it.lesson.tasks.iter().map(|task| (&it.lesson, task)));
    let tasks: Vec<_> = tasks.filter(|(_, task)| task.role == Role::Server).collect();
    assert!(tasks.len() >= 20, "only {} tasks", tasks.len());
    let complaints: Vec<String> = platform::block_on(async {
        let forker = Forker::new().await;
        let proofs = futures::stream::iter(tasks).map(|(lesson, task)| complaints_about(&forker, lesson, task));
        proofs.buffer_unordered(2).concat().await
    });
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn an_exported_project_passes_its_tests_until_the_server_is_broken() {
    platform::ASSETS.get_or_init(|| || Some(in_checkout("target/python-pack")));
    let steps = json!([
        { "method": "tools/list" },
        { "call": "count", "args": { "words": ["a \"b\"", "ü\n"], "twice": true } },
        { "call": "count", "args": { "words": 7 } },
        { "method": "resources/read", "params": { "uri": "note://none" } },
        { "raw": "{" },
    ]);
    let env = Some([("UNIT".into(), "words".into())].into());
    let draft = Shared {
        name: "mine.py".into(),
        text: include_str!("server.py").into(),
        setup: Setup { env, ..Setup::default() },
        steps: serde_json::from_value(steps).unwrap(),
    };
    let input = ExportInput { draft, outcomes: vec![], parties: vec![] };
    let files = platform::block_on(async { project::export(&Sandbox::new(PATIENCE_MS), &input).await }).unwrap();
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| std::fs::write(folder.path().join(path), text).unwrap());
    let pytest = || {
        let output = std::process::Command::new(in_checkout("target/python/bin/pytest")).current_dir(&folder).output();
        String::from_utf8_lossy(&output.unwrap().stdout).into_owned()
    };
    let printed = pytest();
    assert!(printed.contains("4 passed, 1 skipped"), "{printed}");
    std::fs::write(folder.path().join("server.py"), input.draft.text.replace("2 if", "3 if")).unwrap();
    let printed = pytest();
    assert!(printed.contains("1 failed, 3 passed"), "{printed}");
}
