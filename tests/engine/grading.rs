//! A verdict depends on the learner's code, and not on the luck of the draw or the speed of the machine.

use futures::FutureExt;
use mcp_workbook::client::Answerer;
use mcp_workbook::course::{Attempt, Grader, Lesson, Observer, Role, Scenario, TaskCheck};
use mcp_workbook::platform;
use mcp_workbook::sandbox::protocol::Install;
use mcp_workbook::sandbox::{Library, Sandbox, Source};
use mcp_workbook::target::SandboxTarget;
use serde_json::{Value, json};
use std::rc::Rc;

use crate::support::{GREETER, grader, holds, lesson_with, objection, scenario, typed};

/// A stdio server that runs `answer` for each request, with `params` and `reply(result)` in scope.
fn raw_server(answer: &str) -> String {
    format!(
        "process.stdin.setEncoding('utf8').on('data', (line) => {{
           const {{ id, params }} = JSON.parse(line);
           const reply = (result) => process.stdout.write(JSON.stringify({{ jsonrpc: '2.0', id, result }}) + '\\n');
           const work = (ms) => {{ for (const end = Date.now() + ms; Date.now() < end; ); }};
           {answer}
         }});"
    )
}

/// Of a hundred seeds, how many let this answer through.
fn passes(answer: &str, vary: Value, step: Value) -> usize {
    let scenario = Scenario { vary: typed(&vary), ..scenario(&json!({ "transport": "stdio" }), &json!([step])) };
    let check = TaskCheck { label: String::new(), scenario, also: vec![] };
    let lesson = Lesson::default();
    let source = Source::new(raw_server(answer));
    platform::block_on(async {
        let target = SandboxTarget::engine(&Sandbox::new(2000));
        let mut count = 0;
        for seed in 0..100 {
            let grader = Grader { seed, ..grader(&target, &lesson) };
            count += usize::from(grader.grade(&check, Attempt { role: Role::Server, source: &source }).await.holds());
        }
        count
    })
}

#[test]
fn no_draw_lets_a_hard_coded_reply_pass() {
    let echo = |value: &str| json!({ "method": "echo", "params": { "value": value }, "expect": { "result": { "value": { "HAS": value } } } });
    let cities = json!({ "city": ["Oslo", "Lima"] });
    assert_eq!(passes("reply({ value: 'N-204' })", json!({}), echo("N-{{number}}")), 0);
    assert_eq!(passes("reply({ value: 'Oslo' })", cities.clone(), echo("{{city}}")), 0);
    assert_eq!(passes("reply({ value: params.value })", cities, echo("{{city}} {{number}}")), 100);
}

#[test]
fn a_second_reply_counts_against_its_own_step_however_slowly_it_comes() {
    let twice = json!({ "method": "ping", "expect": { "replies": 2 } });
    holds(&raw_server("reply({}); work(60); reply({});"), json!({ "transport": "stdio" }), json!([twice, twice]));
}

#[test]
fn a_wait_outlasts_a_shorter_timer_even_when_the_sandbox_is_held_up() {
    holds(
        &raw_server("reply({}); setTimeout(() => (work(300), console.error('late')), 30);"),
        json!({ "transport": "stdio" }),
        json!([{ "method": "ping" }, { "wait": 100, "expect": { "console": { "HAS": "late" } } }]),
    );
}

#[test]
fn a_server_that_waits_for_web_crypto_is_not_taken_for_silent() {
    let slow_hash = "crypto.subtle.importKey('raw', new Uint8Array(8), 'PBKDF2', false, ['deriveBits'])
        .then((key) => crypto.subtle.deriveBits({ name: 'PBKDF2', hash: 'SHA-256', salt: new Uint8Array(8), iterations: 1e6 }, key, 256))
        .then(() => reply({}));";
    holds(
        &raw_server(slow_hash),
        json!({ "transport": "stdio" }),
        json!([{ "method": "ping", "expect": { "replies": 1 } }]),
    );
}

#[test]
fn a_server_that_waits_for_the_user_is_not_taken_for_silent() {
    let asking = raw_server(
        "if (id === 'q') console.log(JSON.stringify({ jsonrpc: '2.0', id: 1, result: { thanks: true } }));
         else console.log(JSON.stringify({ jsonrpc: '2.0', id: 'q', method: 'roots/list' }));",
    );
    let slow_user = Answerer(Rc::new(|_| Box::pin(platform::sleep(200).map(|()| Some(json!({ "roots": [] }))))));
    let lesson = lesson_with(&asking);
    let steps = json!([{ "method": "ping", "id": 1, "expect": { "result": { "thanks": true } } }]);
    let verdict = platform::block_on(async {
        let target = SandboxTarget::engine(&Sandbox::new(2000));
        let observer = Observer { new_answerer: Rc::new(move || slow_user.clone()), ..Observer::default() };
        let grader = Grader { observer, ..grader(&target, &lesson) };
        grader.run(&scenario(&json!({ "transport": "stdio" }), &steps), None).await
    });
    assert_eq!(objection(&verdict), None);
}

#[test]
fn the_time_that_a_library_takes_to_load_is_not_the_learners() {
    const V1_GREETER: &str = include_str!("../../lessons/pages/playground/v1.ts");
    // Longer than both the watchdog's patience and the time that a script gets.
    let slow_library = "for (const end = Date.now() + 4500; Date.now() < end; );";
    let lesson = lesson_with(V1_GREETER);
    let script = Source::new("import '@modelcontextprotocol/sdk/types.js'; export const main = () => 1;");
    let server = Source::new(format!("import '@modelcontextprotocol/server/validators/cf-worker'; {GREETER}"));
    for (library, role, source, step) in [
        (Library::Cfworker, Role::Server, &server, json!({ "method": "tools/list", "expect": { "replies": 1 } })),
        (Library::Sdk1, Role::Test, &script, json!({ "yours": true, "expect": { "returned": 1 } })),
    ] {
        let verdict = platform::block_on(async {
            let sandbox = Sandbox::new(2000);
            sandbox.prepare(&[library]).await.unwrap();
            let slowed = format!("{slow_library}{}", platform::bundle(library.into()).await.unwrap());
            sandbox.post(&Install { library, source: slowed });
            let target = SandboxTarget::engine(&sandbox);
            grader(&target, &lesson).run(&scenario(&json!({}), &json!([step])), Some(Attempt { role, source })).await
        });
        assert_eq!(objection(&verdict), None, "{library:?}");
    }
}
