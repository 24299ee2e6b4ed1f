//! The page's ports and stand-ins for Node's modules, held to the real Node on the programs in `tests/stand-ins/`.

use futures::StreamExt;
use mcp_workbook::course::{Audience, Lesson, Role, Runner, Scenario};
use mcp_workbook::platform;
use mcp_workbook::protocol::Headers;
use mcp_workbook::protocol::json::Loosely;
use mcp_workbook::sandbox::{Sandbox, Source};
use mcp_workbook::server::{Deployment, Setup};
use mcp_workbook::trace::Trace;
use mcp_workbook::transport::http::{Part, Request};
use serde_json::{Value, json};
use std::process::Command;

use crate::support::GREETER;

/// What a program shows when it runs as a learner's client or test.
pub fn in_sandbox(text: &str) -> Value {
    let lesson = Lesson { files: [(String::new(), Source::new(GREETER))].into(), ..Lesson::default() };
    let scenario = Scenario { steps: vec![json!({ "yours": true, "timeout": 60_000 })], ..Scenario::default() };
    platform::block_on(async {
        let runner = Runner {
            sandbox: &Sandbox::new(20_000),
            lesson: &lesson,
            audience: Audience::default(),
            seed: 1,
            official: false,
        };
        runner.run(&scenario, Some((Role::Client, &Source::new(text)))).await.performances[0].observe()
    })
}

/// The lines that a program printed, and then its tests' outcomes without their messages.
fn comparable(output: &str) -> Vec<&str> {
    let (outcomes, printed): (Vec<&str>, Vec<&str>) =
        output.lines().partition(|line| line.starts_with(['✓', '✕', '–']));
    printed.into_iter().chain(outcomes.into_iter().map(|line| line.split(':').next().unwrap())).collect()
}

#[test]
fn each_program_prints_what_it_prints_on_node() {
    for name in ["console", "crypto", "modules", "streams", "timers", "test-mocks", "test-order", "test-outcomes"] {
        let path = format!("tests/stand-ins/{name}.mjs");
        let real =
            Command::new("node").args(["--test-reporter", "./tests/stand-ins/reporter.mjs", &path]).output().unwrap();
        let (real, ours) =
            (String::from_utf8(real.stdout).unwrap(), in_sandbox(&std::fs::read_to_string(&path).unwrap()));
        assert!(real.lines().count() > 2, "{name}");
        let (ours, real, threw) = (comparable(ours["console"].text()), comparable(&real), &ours["threw"]);
        let first_difference =
            ours.iter().zip(&real).position(|(ours, real)| ours != real).unwrap_or(ours.len().min(real.len()));
        assert_eq!(ours[first_difference..], real[first_difference..], "{name}, which threw {threw}");
    }
}

#[test]
fn a_listener_answers_as_it_does_on_nodes_own_http() {
    let answers = async |for_real| {
        let source = Source::new(include_str!("../stand-ins/http-server.mjs"));
        let server = Deployment::start(&Sandbox::new(20_000), source, Setup { for_real, ..Setup::default() }, |_| {})
            .await
            .unwrap();
        let mut answers = String::new();
        for path in ["/echo", "/events", "/piped", "/empty", "/late"] {
            let request = Request {
                method: "POST".into(),
                path: path.into(),
                headers: Headers::of(&[("Host", "localhost")]),
                body: "é".into(),
            };
            for part in server.http(request, Trace::default(), None).collect::<Vec<_>>().await {
                answers += &match part {
                    Part::Head(head) => {
                        format!("\n{} {:?} ", head.status, [head.headers.get("X-Seen"), head.headers.get("X-Had")])
                    }
                    Part::Chunk(text) => text,
                };
            }
        }
        answers
    };
    let (ours, real) =
        platform::block_on(async { (answers(None).await, answers(Some((3000, "/server.ts".into()))).await) });
    assert!(real.contains("POST,2,127.0.0.1") && real.ends_with("ERR_HTTP_HEADERS_SENT"), "{real}");
    assert_eq!(ours, real);
}

#[test]
fn tests_pass_only_if_one_really_ran() {
    let passes =
        |tests: &str| in_sandbox(&format!("import {{ describe, test }} from 'node:test'; {tests}"))["passed"] == true;
    assert!(passes("test.todo('later'); test('a', () => {});"));
    assert!(!passes("test('a', { skip: true }, () => {});") && !passes("describe('empty', () => {});"));
}
