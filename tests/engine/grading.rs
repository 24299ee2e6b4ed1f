//! A verdict depends on the learner's code, and not on the luck of the draw or the speed of the machine.

use mcp_workbook::course::{Audience, Check, Lesson, Role, Runner, Scenario};
use mcp_workbook::platform;
use mcp_workbook::sandbox::{Sandbox, Source};
use serde_json::{Value, json};

use super::support::holds;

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
    let (check, lesson) = (Check { label: String::new(), scenario }, Lesson::default());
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
