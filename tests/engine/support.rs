//! Runs steps against a server file, through the real client.

use mcp_workbook::course::{Grader, Lesson, Observer, Scenario, Verdict};
use mcp_workbook::platform;
use mcp_workbook::sandbox::{Sandbox, Source};
use mcp_workbook::target::SandboxTarget;
use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub const GREETER: &str = include_str!("../../lessons/pages/playground/v2.ts");

/// Reads JSON as a lesson's setup, step or pattern would be read.
#[track_caller]
pub fn typed<T: DeserializeOwned>(json: &Value) -> T {
    T::deserialize(json).unwrap()
}

pub fn scenario(setup: &Value, steps: &Value) -> Scenario {
    Scenario { setup: typed(setup), steps: typed(steps), ..Scenario::default() }
}

/// A lesson whose one file is the server of every [`scenario`].
pub fn lesson_with(server: &str) -> Lesson {
    Lesson { files: [(String::new(), Source::new(server))].into(), ..Lesson::default() }
}

pub fn grader<'a>(target: &'a SandboxTarget, lesson: &'a Lesson) -> Grader<'a> {
    Grader { target, sandbox: &target.sandbox, lesson, observer: Observer::default(), seed: 1 }
}

fn run_on(new_target: fn(&Sandbox) -> SandboxTarget, source: &str, setup: &Value, steps: &Value) -> Verdict {
    platform::block_on(async {
        let target = new_target(&Sandbox::new(2000));
        grader(&target, &lesson_with(source)).run(&scenario(setup, steps), None).await
    })
}

pub fn run_on_engine(source: &str, setup: &Value, steps: &Value) -> Verdict {
    run_on(SandboxTarget::engine, source, setup, steps)
}

pub fn run_on_official_sdk(source: &str, setup: &Value, steps: &Value) -> Verdict {
    run_on(SandboxTarget::official_sdk, source, setup, steps)
}

/// Why a verdict does not hold: it failed, or some of it could not be judged.
pub fn objection(verdict: &Verdict) -> Option<String> {
    verdict.obstacle()
}

/// Every `expect` must hold on the engine.
#[track_caller]
pub fn holds(source: &str, setup: Value, steps: Value) {
    assert_eq!(objection(&run_on_engine(source, &setup, &steps)), None, "on the engine, with {setup}\n{source}");
}

/// Every `expect` must hold on the engine, and on the official SDK too.
#[track_caller]
pub fn holds_on_both(source: &str, setup: Value, steps: Value) {
    let official = run_on_official_sdk(source, &setup, &steps);
    assert_eq!(objection(&official), None, "on the official SDK, with {setup}\n{source}");
    holds(source, setup, steps);
}

/// A property meets the same cases in every run. `ROUNDS` makes a long fuzzing run of it.
pub fn cases(usual: u32) -> Config {
    let cases = std::env::var("ROUNDS").ok().and_then(|rounds| rounds.parse().ok()).unwrap_or(usual);
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
