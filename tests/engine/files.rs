//! In the page a file does what it does on Node, or a message says that this is the workbook's limit.

use mcp_workbook::course::{Grader, Observer};
use mcp_workbook::platform;
use mcp_workbook::protocol::json::{self, Loosely};
use mcp_workbook::sandbox::{Notice, Sandbox};
use mcp_workbook::target::SandboxTarget;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::rc::Rc;

use crate::support::{
    GREETER, grader, holds, holds_on_both, lesson_with, objection, run_on_engine, run_on_official_sdk, scenario,
};

/// The greeter, with this expression for its text and these lines at its end.
fn answering(expression: &str, lines: &str) -> String {
    GREETER.replace("`Hello, ${name}!`", expression) + lines
}

fn greeting(expect: Value) -> Value {
    json!([{ "call": "greet", "args": { "name": "Ada" }, "expect": expect }])
}

#[test]
fn each_reported_file_gives_what_it_gives_on_node() {
    for (name, expected) in json::parse(include_str!("../files/expected.json")).unwrap().fields() {
        let expect = if expected.has("code") { json!({ "error": expected }) } else { expected.clone() };
        let steps = json!([
            { "name": "list", "method": "tools/list" },
            { "call": "{{list.result.tools.0.name}}", "args": { "box": "a@b.example", "to": "a@b.example" }, "expect": expect },
        ]);
        for transport in ["stdio", "http"] {
            holds(
                &std::fs::read_to_string(format!("tests/files/{name}")).unwrap(),
                json!({ "transport": transport }),
                steps.clone(),
            );
        }
    }
}

#[test]
fn namespaces_nest_merge_and_keep_their_lines() {
    let lines = "declare namespace Ambient { namespace Inner { const x: 1; } }
        namespace Types { export type Id = string; }
        function Shop() {}
        export namespace Shop { export namespace Till { export let sales: number = 0; export function ring() { sales++; } } }";
    holds(&answering("(Shop.Till.ring(), `${Shop.Till.sales}`)", lines), json!({}), greeting(json!({ "text": "1" })));
}

#[test]
fn a_result_is_validated_before_it_becomes_json() {
    for value in ["new Date()", "new URL('https://a.example')", "Promise.resolve('a')", "Buffer.from('a')"] {
        holds_on_both(&answering(value, ""), json!({}), greeting(json!({ "error": { "code": -32602 } })));
    }
    let dated = GREETER.replace("content: [", "structuredContent: { at: new Date(0) }, content: [");
    holds_on_both(
        &dated,
        json!({}),
        greeting(json!({ "result": { "structuredContent": { "at": "1970-01-01T00:00:00.000Z" } } })),
    );
}

#[test]
fn a_servers_own_validator_judges_an_answer() {
    let validator = "version: '0.1.0' }, { jsonSchemaValidator: { getValidator: () => () => ({ valid: false, errorMessage: 'Never' }) } }";
    let file = answering(
        "(await server.server.elicitInput({ message: '', requestedSchema: { type: 'object', properties: {} } })).action",
        "",
    );
    let mut steps = greeting(json!({ "text": { "HAS": "Never" } }));
    steps[0]["answers"] = json!([{ "action": "accept", "content": {} }]);
    holds_on_both(
        &file.replace("version: '0.1.0',\n  }", validator),
        json!({ "transport": "stdio", "era": "legacy" }),
        steps,
    );
}

#[test]
fn a_shared_instance_stays_modern() {
    let file = GREETER.replace("export function createServer", "function make")
        + "const one = make(); export const createServer = () => one;";
    let steps = json!([{ "method": "server/discover" }, { "method": "initialize", "era": "legacy", "expect": { "error": { "code": -32601 } } }]);
    holds_on_both(&file, json!({}), steps);
}

#[test]
fn a_call_ends_unanswered_when_the_process_does() {
    let file = answering("await new Promise(() => setTimeout(() => { throw new Error('late'); }))", "");
    for transport in ["stdio", "http"] {
        holds(
            &file,
            json!({ "transport": transport }),
            greeting(json!({ "replies": 0, "crashed": true, "timedOut": false })),
        );
    }
}

#[test]
fn a_factory_is_served_while_an_interval_runs_and_nothing_listens() {
    let lines = "import http from 'node:http'; setInterval(() => {}, 60_000); if (process.env.PORT) http.createServer().listen(1);";
    holds(&answering("name", lines), json!({}), greeting(json!({ "text": "Ada" })));
}

#[test]
fn a_long_reply_may_be_logged() {
    let file = "for await (const line of (await import('node:readline')).createInterface(process.stdin))
        console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result: { text: 'x'.repeat(1_200_000) } }));";
    holds(
        file,
        json!({ "transport": "stdio" }),
        json!([{ "method": "ping", "expect": { "result": { "text": { "COUNT": 1_200_000 } } } }]),
    );
}

#[test]
fn what_the_page_lacks_is_named_as_its_limit() {
    let says = |text: &str| json!({ "text": { "ALL": [{ "HAS": text }, { "HAS": "limit" }] } });
    holds(
        &answering("crypto.createSign('a')", "import crypto from 'node:crypto';"),
        json!({}),
        greeting(says("crypto.createSign")),
    );
    holds(&answering("process.memoryUsage()", ""), json!({}), greeting(says("process.memoryUsage")));
    holds(&answering("z.locales.de()", ""), json!({}), greeting(says("English")));
    holds(&answering("server.experimental", ""), json!({}), greeting(says("experimental")));
    holds(&answering("await fetch('https://a.example')", ""), json!({}), greeting(says("no network")));
    let with_zone = answering("name", "process.env.TZ = 'Asia/Tokyo';");
    holds(&with_zone, json!({}), greeting(json!({ "console": { "ALL": [{ "HAS": "TZ" }, { "HAS": "limit" }] } })));
}

/// The steps must hold, and the file must have been moved to the official SDK for the feature with this name.
#[track_caller]
fn holds_after_moving(file: &str, feature: &str, setup: Value, steps: Value) {
    let moves = Rc::new(RefCell::new(vec![]));
    let seen = moves.clone();
    let on_notice = move |notice: &Notice| {
        if let Notice::MovedToOfficialSdk(feature) = notice {
            seen.borrow_mut().push(feature.clone());
        }
    };
    let observer = Observer { on_notice: Rc::new(on_notice), ..Observer::default() };
    let verdict = platform::block_on(async {
        let target = SandboxTarget::engine(&Sandbox::new(2000));
        Grader { observer, ..grader(&target, &lesson_with(file)) }.run(&scenario(&setup, &steps), None).await
    });
    assert_eq!(objection(&verdict), None, "{file}");
    assert!(matches!(&moves.borrow()[..], [reason] if reason.contains(feature)), "{moves:?}\n{file}");
}

#[test]
fn a_fallback_handler_runs_on_the_official_sdk() {
    let fallback = "server.server.fallbackRequestHandler = async () => ({ caught: true }); return server";
    let steps = json!([{ "method": "acme/other", "expect": { "result": { "caught": true } } }]);
    holds_after_moving(&GREETER.replace("return server", fallback), "`fallbackRequestHandler`", json!({}), steps);
}

#[test]
fn a_tapped_transport_runs_on_the_official_sdk_and_its_tap_is_called() {
    let start = "import { StdioServerTransport } from '@modelcontextprotocol/server/stdio'; let transport = new StdioServerTransport();";
    for (tap, feature) in [
        ("const send = transport.send.bind(transport); transport.send = (message) => (TAP, send(message));", "`send`"),
        (
            "transport = new (class extends StdioServerTransport { send(it) { TAP; return super.send(it); } })();",
            "`send`",
        ),
        ("transport.onmessage = () => TAP;", "`onmessage`"),
        ("process.stdin.on('data', () => TAP);", "process.stdin"),
        (
            "const write = process.stdout.write.bind(process.stdout); process.stdout.write = (text) => (TAP, write(text));",
            "process.stdout.write",
        ),
    ] {
        let tap = tap.replace("TAP", "console.error('tapped')");
        holds_after_moving(
            &answering("name", &format!("{start} {tap} await createServer().connect(transport);")),
            feature,
            json!({ "transport": "stdio", "era": "legacy" }),
            greeting(json!({ "text": "Ada", "console": { "HAS": "tapped" } })),
        );
    }
}

#[test]
fn a_reply_that_the_sdk_would_send_otherwise_is_owned_up_to() {
    let stdio = json!({ "transport": "stdio", "era": "legacy" });
    let closing = answering("(await server.close(), name)", "");
    let with_bigint = GREETER.replace("content: [", "structuredContent: { count: 1n }, content: [");
    for (file, named) in [(closing, "server.close()"), (with_bigint, "cannot become JSON")] {
        holds(&file, stdio.clone(), greeting(json!({ "replies": 1, "console": { "HAS": named } })));
        let mut unanswered = greeting(json!({ "replies": 0 }));
        unanswered[0]["timeout"] = 300.into();
        assert_eq!(run_on_official_sdk(&file, &stdio, &unanswered).complaint(), None, "{named}");
    }
    holds(&answering("'😀'.slice(1)", ""), stdio, greeting(json!({ "console": { "HAS": "surrogate" } })));
}

#[test]
fn a_gate_that_is_mounted_late_is_waited_for_and_never_left_out() {
    let listening = |when: &str| {
        let gate = "http.createServer((_, response) => response.writeHead(401).end()).listen(3000)";
        answering("name", &format!("import http from 'node:http'; {}", when.replace("GATE", gate)))
    };
    holds(&listening("setTimeout(() => GATE, 1500);"), json!({}), greeting(json!({ "status": 401 })));
    let on_first_call = listening("const mount = () => GATE;").replace("text: name", "text: (mount(), name)");
    holds(&on_first_call, json!({}), greeting(json!({ "crashed": true, "replies": 0 })));
}

#[test]
fn a_thrown_object_is_made_a_string() {
    let file = answering("(() => { throw { message: 'no' }; })()", "");
    holds_on_both(&file, json!({}), greeting(json!({ "text": "[object Object]" })));
}

#[test]
fn a_refusal_names_the_line_and_the_way_on() {
    let refusals = [
        ("import axios from 'axios'; axios();", "npx tsx"),
        ("import fs from 'node:fs'; fs();", "mcp-workbook inspect"),
        ("const os = require('os');", "mcp-workbook inspect"),
        ("import { a } from './helper.js'; a();", "paste that code"),
        (
            "import { a } from '@modelcontextprotocol/server/stido'; a();",
            "Did you mean '@modelcontextprotocol/server/stdio'",
        ),
        (
            "import { a } from '@modelcontextprotocol/sdk/server/mcp'; a();",
            "Did you mean '@modelcontextprotocol/sdk/server/mcp.js'",
        ),
        ("import { a } from '@modelcontextprotocol/sdk/server/sse.js'; a();", "that is its limit"),
        ("import { McpSever } from '@modelcontextprotocol/server'; McpSever();", "no export named McpSever"),
        ("@sealed class A {}", "decorators"),
        ("class A { accessor size = 1; }", "`accessor`"),
        ("namespace A.B { export const c = 1; }", "dotted namespace"),
        ("from mcp.server import MCPServer", "looks like Python"),
    ];
    for (line, words) in refusals {
        let failure =
            run_on_engine(&format!("{GREETER}{line}"), &json!({}), &json!([{ "method": "ping" }])).failure.unwrap();
        assert!(
            failure.line == Some(GREETER.lines().count() as u32 + 1) && failure.message.contains(words),
            "{line}: {failure}"
        );
    }
    let stuck =
        run_on_engine(&format!("{GREETER}await new Promise(() => {{}});"), &json!({}), &json!([{ "method": "ping" }]));
    assert!(stuck.failure.unwrap().message.contains("never comes"));
}
