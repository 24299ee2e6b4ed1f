//! Exports the last SDK server solution of each lesson, and sends each its task's checks. `EVERY_TASK=1` takes all.

use futures::StreamExt;
use mcp_workbook::cli::lessons::{self, AuthoredLesson};
use mcp_workbook::course::{Role, Scenario, Scope, Step, Task};
use mcp_workbook::platform;
use mcp_workbook::protocol::json::Loosely;
use mcp_workbook::target::Setup;
use serde_json::{Value, json};
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use crate::project::Project;

/// What only the bench can see of a server.
const BENCH_SIGHTS: [&str; 3] = ["console", "crashed", "silent"];

fn needs_the_bench(Scenario { setup, steps, .. }: &Scenario) -> bool {
    let is_controlled = |step: &Step| {
        let is_timed = step.advance.is_some() || step.wait.is_some() || step.timeout.is_some() || step.is_open();
        let uses_replicas = step.announce.is_some() || step.replica.is_some();
        let changes_server = step.server.is_some() || step.setup.is_some();
        let expect = step.expect.clone().map(Value::from).unwrap_or_default();
        is_timed || uses_replicas || changes_server || BENCH_SIGHTS.iter().any(|key| expect.has(key))
    };
    steps.iter().any(is_controlled) || setup.replicas.is_some() || setup.bus.is_some() || setup.predictable.is_some()
}

/// The first check's requests, as the wire would hold them.
fn traffic(scenario: &Scenario) -> Vec<Step> {
    let scope = Scope::new(1, scenario.vary.clone());
    let steps = scenario.steps.iter().filter(|step| step.server.is_none());
    // A step that quotes an earlier reply cannot be expanded here.
    let expanded = steps.filter_map(|step| scope.expand(&json!(step)).ok());
    expanded.map(|step| serde_json::from_value(step).unwrap()).collect()
}

/// The number of checks that it was sent, and what went wrong.
async fn prove(name: String, text: &str, task: &Task) -> (usize, Vec<String>) {
    let export = async |setup: &Setup, steps: &[Step]| {
        Project::export(text, setup, steps).await.unwrap_or_else(|reason| panic!("{name}: {reason}"))
    };
    let first = &task.checks[0].scenario;
    let tested = export(&first.setup, &traffic(first)).await;
    let mut faults: Vec<String> =
        tested.test().await.err().map(|printed| format!("{name}: npm test fails\n{printed}")).into_iter().collect();

    let mut projects_by_setup = HashMap::from([(json!(first.setup).to_string(), tested)]);
    let mut sent = 0;
    for (index, scenario) in task.checks.iter().map(|check| &check.scenario).enumerate() {
        if scenario.server != task.starter || needs_the_bench(scenario) {
            continue;
        }
        let project = match projects_by_setup.entry(json!(scenario.setup).to_string()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(export(&scenario.setup, &[]).await),
        };
        let complaint = project.complaint(scenario).await;
        faults.extend(complaint.map(|complaint| format!("{name}, check {}: {complaint}", index + 1)));
        sent += 1;
    }
    (sent, faults)
}

#[test]
fn exported_solutions_pass_their_own_tests_and_their_tasks_checks() {
    let folders = lessons::folders(Path::new("lessons")).unwrap();
    let course: Vec<AuthoredLesson> =
        folders.iter().map(|folder| AuthoredLesson::load_sound(folder).unwrap()).collect();
    let wanted = std::env::var("TASK").unwrap_or_default();
    // The checks of a lesson with parties read what those were sent. `tests/browser/routes.spec.mjs` exports such a server.
    let without_parties = course.iter().filter(|authored| authored.lesson.parties.is_empty());
    // Exporting depends on a file's shape, which varies little within a lesson.
    let takes_all = !wanted.is_empty() || std::env::var_os("EVERY_TASK").is_some();
    let solutions = without_parties.flat_map(|AuthoredLesson { lesson, .. }| {
        let tasks = lesson.tasks.iter().filter(|task| task.role == Role::Server);
        let mut solutions: Vec<_> = tasks
            .map(|task| (format!("{}/{}", lesson.slug, task.id), lesson.files[&task.solution].text.as_str(), task))
            .filter(|(name, text, _)| text.contains("@modelcontextprotocol/") && name.contains(&wanted))
            .collect();
        if !takes_all {
            solutions.drain(..solutions.len().saturating_sub(1));
        }
        solutions
    });
    let proofs = futures::stream::iter(solutions).map(|(name, text, task)| prove(name, text, task));
    let outcomes: Vec<_> = platform::block_on(proofs.buffer_unordered(3).collect());

    let sent: usize = outcomes.iter().map(|(sent, _)| sent).sum();
    let faults: Vec<&str> = outcomes.iter().flat_map(|(_, faults)| faults).map(String::as_str).collect();
    println!("{} solutions, {sent} checks", outcomes.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(
        !wanted.is_empty() || (outcomes.len() >= 12 && sent >= 20),
        "only {} solutions and {sent} checks",
        outcomes.len()
    );
}
