//! A verdict depends on the learner's code, and not on the luck of the draw or the speed of the machine.

use futures::FutureExt;
use mcp_workbook::client::Answerer;
use mcp_workbook::course::{Audience, Check, Lesson, Role, Runner, Scenario};
use mcp_workbook::platform;
use mcp_workbook::sandbox::{Sandbox, Source};
use serde_json::{Value, json};
use std::rc::Rc;

use super::support::{GREETER, holds};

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
    let scenario = Scenario { setup: json!({ "transport": "stdio" }), vary, steps: vec![step], ..Scenario::default() };
    let (check, lesson) = (Check { label: String::new(), scenario, also: vec![] }, Lesson::default());
    platform::block_on(async {
        let (sandbox, source, mut count) = (Sandbox::new(2000), Source::new(raw_server(answer)), 0);
        for seed in 0..100 {
            let runner =
                Runner { sandbox: &sandbox, lesson: &lesson, audience: Audience::default(), seed, official: false };
            count += usize::from(runner.grade(&check, Role::Server, &source).await.holds());
        }
        count
    })
}

#[test]
fn no_draw_lets_a_hard_coded_reply_pass() {
    let echo = |value: &str| json!({ "method": "echo", "params": { "value": value }, "expect": { "result": { "value": { "HAS": value } } } });
    let cities = json!({ "city": ["Oslo", "Lima"] });
    assert_eq!(passes("reply({ value: 'N-204' })", Value::Null, echo("N-{{number}}")), 0);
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
    let lesson = Lesson { files: [(String::new(), Source::new(asking))].into(), ..Lesson::default() };
    let steps = vec![json!({ "method": "ping", "id": 1, "expect": { "result": { "thanks": true } } })];
    let scenario = Scenario { setup: json!({ "transport": "stdio" }), steps, ..Scenario::default() };
    let verdict = platform::block_on(async {
        let audience = Audience { new_answerer: Rc::new(move || slow_user.clone()), ..Audience::default() };
        Runner { sandbox: &Sandbox::new(2000), lesson: &lesson, audience, seed: 1, official: false }
            .run(&scenario, None)
            .await
    });
    assert_eq!(verdict.complaint(), None);
}

#[test]
fn the_time_that_a_library_takes_to_load_is_not_the_learners() {
    const V1_GREETER: &str = include_str!("../../lessons/pages/playground/v1.ts");
    // Longer than both the watchdog's patience and the time that a script gets.
    let slow_library = "for (const end = Date.now() + 4500; Date.now() < end; );";
    let lesson = Lesson { files: [(String::new(), Source::new(V1_GREETER))].into(), ..Lesson::default() };
    let script = Source::new("import '@modelcontextprotocol/sdk/types.js'; export const main = () => 1;");
    let server = Source::new(format!("import '@modelcontextprotocol/server/validators/cf-worker'; {GREETER}"));
    for (library, role, source, step) in [
        ("cfworker", Role::Server, &server, json!({ "method": "tools/list", "expect": { "replies": 1 } })),
        ("sdk1", Role::Test, &script, json!({ "yours": true, "expect": { "returned": 1 } })),
    ] {
        let scenario = Scenario { steps: vec![step], ..Scenario::default() };
        let verdict = platform::block_on(async {
            let sandbox = Sandbox::new(2000);
            sandbox.prepare(&[library.into()]).await.unwrap();
            let slowed = format!("{slow_library}{}", platform::bundle(library).await.unwrap());
            sandbox.post("install", json!({ "name": library, "source": slowed }));
            let audience = Audience::default();
            let runner = Runner { sandbox: &sandbox, lesson: &lesson, audience, seed: 1, official: false };
            runner.run(&scenario, Some((role, source))).await
        });
        assert_eq!(verdict.complaint(), None, "{library}");
    }
}
