//! Runs steps against a server file, through the real client.

use mcp_workbook::course::{Audience, Lesson, Runner, Scenario, Verdict};
use mcp_workbook::platform;
use mcp_workbook::sandbox::{Sandbox, Source};
use serde_json::Value;

pub const GREETER: &str = include_str!("../../lessons/pages/playground/v2.ts");

pub fn run_on(official: bool, source: &str, setup: &Value, steps: &Value) -> Verdict {
    let lesson = Lesson { files: [(String::new(), Source::new(source))].into(), ..Lesson::default() };
    let scenario = Scenario { setup: setup.clone(), steps: steps.as_array().unwrap().clone(), ..Scenario::default() };
    platform::block_on(async {
        let runner =
            Runner { sandbox: &Sandbox::new(2000), lesson: &lesson, audience: Audience::default(), seed: 1, official };
        runner.run(&scenario, None).await
    })
}

/// Every `expect` must hold on the engine.
#[track_caller]
pub fn holds(source: &str, setup: Value, steps: Value) {
    assert_eq!(run_on(false, source, &setup, &steps).complaint(), None);
}

/// Every `expect` must hold on the engine, and on the official SDK too.
#[track_caller]
pub fn holds_on_both(source: &str, setup: Value, steps: Value) {
    assert_eq!(run_on(true, source, &setup, &steps).complaint(), None, "on the official SDK, with {setup}\n{source}");
    assert_eq!(run_on(false, source, &setup, &steps).complaint(), None, "on the engine, with {setup}\n{source}");
}

/// How many cases a property test tries. `ROUNDS` makes a long fuzzing run of it.
pub fn rounds(usual: u64) -> u64 {
    std::env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(usual)
}
