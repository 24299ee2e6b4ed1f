//! Each shape of `docs/server-files.md`, exported and run on both transports.

use mcp_workbook::course::Scenario;
use mcp_workbook::platform;
use mcp_workbook::project::Outcome;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::project::Project;
use crate::target::{free_port, start_http};

const V2: &str = "import http from 'node:http';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { z } from 'zod';";
const V1: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';";
const COMMON_JS: &str = "const { McpServer } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');
const { z } = require('zod');";
const BODY: &str = "const server = new McpServer({ name: 'shape', version: '1' });
server.registerTool('echo', { inputSchema: { word: z.string() } }, async ({ word }) => ({ content: [{ type: 'text', text: word }] }));";
const PAUSE: &str = "await new Promise((resolve) => setTimeout(resolve, 100));";

fn file(imports: &str, rest: &str) -> String {
    format!(
        "{imports}\n{}\n",
        rest.replace("FACTORY", "() => { BODY return server; }").replace("BODY", BODY).replace("PAUSE", PAUSE)
    )
}

/// A server whose one tool answers with this expression.
fn answering(expression: &str) -> String {
    file(V2, "export const createServer = FACTORY;").replace("text: word", &format!("text: String({expression})"))
}

fn echo() -> Value {
    json!({ "call": "echo", "args": { "word": "hi" }, "expect": { "text": "hi" } })
}

fn typed<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

async fn export(text: &str, setup: &Value, steps: &[Value]) -> Result<Project, String> {
    Project::export(text, &typed(setup.clone()), &typed::<Vec<_>>(json!(steps))).await
}

async fn holds(project: &Project, setup: Value, steps: Value) {
    let scenario = Scenario { setup: typed(setup), steps: typed(steps), ..Scenario::default() };
    assert_eq!(project.complaint(&scenario).await, None, "{}", project.read("server.ts"));
}

async fn passes(project: &Project, passed: usize, to_do: usize) {
    let printed = project.test().await.unwrap_or_else(|printed| panic!("{printed}\n{}", project.read("server.ts")));
    let counts = [format!("pass {passed}\n"), format!("todo {to_do}\n")];
    assert!(counts.iter().all(|count| printed.contains(count)), "{printed}");
}

#[test]
fn every_shape_serves_both_transports_and_passes_its_tests() {
    let shapes = [
        file(V2, "function createServer() { BODY return server; }"),
        file(V2, "export default FACTORY;"),
        file(V2, "serveStdio(FACTORY);"),
        file(V2, "const make = FACTORY;\n// serveStdio(other);\nserveStdio(make);"),
        file(
            V2,
            "async function main() { PAUSE serveStdio(FACTORY); }\nif (process.argv[1].endsWith('server.ts')) main();",
        ),
        file(V2, "export default createMcpHandler(FACTORY);"),
        file(V2, "const mcp = toNodeHandler(createMcpHandler(FACTORY));"),
        file(V2, "http.createServer(toNodeHandler(createMcpHandler(FACTORY))).listen(3000);"),
        file(
            V2,
            "const make = FACTORY;\nif (process.env.PORT) http.createServer(toNodeHandler(createMcpHandler(make))).listen(process.env.PORT);\nelse serveStdio(make);",
        ),
        file(V2, "BODY\nawait server.connect(new StdioServerTransport());"),
        file(V2, "BODY"),
        file(V1, "export const buildServer = FACTORY;"),
        file(V1, "async function main() { PAUSE BODY await server.connect(new StdioServerTransport()); }\nmain();"),
        file(V1, "BODY").replace("z.string()", "z.string().meta({ title: 'Word' })"),
        file(COMMON_JS, "function createServer() { BODY return server; }"),
        file(COMMON_JS, "if (require.main === module) serveStdio(FACTORY);"),
    ];
    platform::block_on(async {
        for (index, text) in shapes.iter().enumerate() {
            let setup = json!({ "transport": if index % 2 == 0 { "http" } else { "stdio" } });
            let project = export(text, &setup, &[json!({ "method": "tools/list" }), echo()]).await.unwrap();
            passes(&project, 2, 0).await;
            holds(&project, json!({ "transport": if index % 2 == 0 { "stdio" } else { "http" } }), json!([echo()]))
                .await;
        }
    });
}

#[test]
fn a_files_own_gate_and_options_are_kept() {
    let text = file(
        V2,
        "const handler = createMcpHandler(FACTORY, { legacy: 'reject' });
        export default { fetch: (request) => request.headers.has('x-key') ? handler.fetch(request) : new Response(null, { status: 401 }) };",
    );
    let refused = json!({ "method": "tools/list", "expect": { "status": 401 } });
    let keyed = json!({ "method": "tools/list", "headers": { "x-key": "1" }, "expect": { "status": 200 } });
    let legacy =
        json!({ "method": "initialize", "era": "legacy", "headers": { "x-key": "1" }, "expect": { "status": 400 } });
    platform::block_on(async {
        let steps = [refused, keyed, legacy];
        let project = export(&text, &json!({}), &steps).await.unwrap();
        holds(&project, json!({}), json!(steps)).await;
        passes(&project, 3, 0).await;
        assert!(project.read("README.md").contains("checked only as it checks them"));
    });
}

#[test]
fn the_benchs_gate_is_exported_and_guards_stand_in_front() {
    let setup = json!({ "bearer": true, "audience": true, "scope": "read", "token": "valid" });
    let status = |key: &str, value: Value, status: u16| json!({ "method": "tools/list", key: value, "expect": { "status": status } });
    platform::block_on(async {
        for imports in [V2, V1] {
            let project =
                export(&file(imports, "export const createServer = FACTORY;"), &setup, &[echo()]).await.unwrap();
            passes(&project, 1, 0).await;
            let steps = json!([
                echo(),
                status("token", json!(false), 401),
                status("token", json!("forged"), 401),
                status("token", json!("expired"), 401),
                status("token", json!("wrong-audience"), 401),
                status("token", json!({ "scope": "reader" }), 403),
                status("headers", json!({ "Origin": "http://localhost.example" }), 403),
                status("headers", json!({ "Host": "notlocalhost" }), 403),
            ]);
            holds(&project, setup.clone(), steps).await;
        }
    });
}

#[test]
fn tests_pass_while_the_files_own_port_is_taken() {
    let port = free_port();
    let text = file(V2, &format!("http.createServer(toNodeHandler(createMcpHandler(FACTORY))).listen({port});"));
    platform::block_on(async {
        for transport in ["stdio", "http"] {
            let project = export(&text, &json!({ "transport": transport }), &[echo()]).await.unwrap();
            let _running = start_http(project.path(), port).await;
            passes(&project, 1, 0).await;
        }
    });
}

#[test]
fn tests_expect_only_what_will_be_the_same() {
    platform::block_on(async {
        for expression in [
            "new Date().getDay()",
            "new Date().getDay() === 0",
            "new Date().getDay() === 1",
            "new Date().getHours() < 6",
            "Math.random() < 0.5",
            "crypto.getRandomValues(new Uint8Array(1))[0] > 0",
            "crypto.randomUUID()",
            "process.cwd()",
        ] {
            let project = export(&answering(expression), &json!({}), &[echo()]).await.unwrap();
            assert!(project.read("server.test.ts").contains("differs from run to run"), "{expression}");
        }
        let project = export(&answering("await fetch('https://api.example')"), &json!({}), &[echo()]).await.unwrap();
        passes(&project, 0, 1).await;
        assert!(!project.read("wire.test.ts").contains("fetch failed"));
    });
}

#[test]
fn a_random_draw_loosens_only_the_tests_that_can_show_it() {
    let text =
        answering("word === 'toss' ? (coin = Math.random() < 2) : word === 'look' ? coin : 'fixed'") + "let coin;";
    let steps = ["toss", "look", "other"].map(|word| json!({ "call": "echo", "args": { "word": word } }));
    let tests = platform::block_on(export(&text, &json!({}), &steps)).unwrap().read("server.test.ts");
    assert!(tests.matches("differs from run to run").count() == 2 && tests.contains("fixed"), "{tests}");
}

#[test]
fn no_test_expects_what_the_wire_did_not_show() {
    let counter = answering("++count") + "let count = 0;";
    let shown = |count: &str| {
        let reply = json!({ "result": { "content": [{ "type": "text", "text": count }] } });
        Some(Outcome { status: Some(200), reply })
    };
    let legacy = typed(json!({ "era": "legacy" }));
    platform::block_on(async {
        // Two earlier calls were cleared.
        let project = Project::export_seen(&counter, &legacy, &[typed(echo())], &[shown("3")]).await.unwrap();
        passes(&project, 0, 1).await;
        let with_progress = json!({ "call": "echo", "args": { "word": "hi" }, "progress": true });
        let steps = [echo(), with_progress, echo()].map(typed);
        let project = Project::export_seen(&counter, &legacy, &steps, &["1", "2", "3"].map(shown)).await.unwrap();
        passes(&project, 3, 0).await;
    });
}

#[test]
fn tests_pass_for_a_file_that_exits_or_is_not_strict() {
    let sloppy = file(COMMON_JS, "count = 0; serveStdio(FACTORY);");
    platform::block_on(async {
        passes(&export(&sloppy, &json!({}), &[echo()]).await.unwrap(), 1, 0).await;
        let steps = [echo(), json!({ "method": "tools/list" })];
        passes(&export(&answering("process.exit(1)"), &json!({}), &steps).await.unwrap(), 1, 1).await;
    });
}

#[test]
fn tests_fail_when_the_server_changes() {
    let raw = std::fs::read_to_string("lessons/pages/playground/raw.mjs").unwrap();
    let greeting = json!({ "call": "greet", "args": { "name": "Ada" } });
    platform::block_on(async {
        for (text, step, old) in [(answering("'Hello'"), echo(), "Hello"), (raw, greeting, "Hello")] {
            let project = export(&text, &json!({}), &[step]).await.unwrap();
            passes(&project, 1, 0).await;
            std::fs::write(project.path().join("server.ts"), project.read("server.ts").replace(old, "Goodbye"))
                .unwrap();
            assert!(project.test().await.is_err());
        }
    });
}

#[test]
fn a_shape_that_cannot_be_exported_is_refused_with_the_reason() {
    let refusals = [
        (file(V2, "toNodeHandler(createMcpHandler(FACTORY));"), "nothing serves what `toNodeHandler` returns"),
        (file(V2, "{ BODY }"), "has no name at the top"),
        (file(V2, "require('node:path'); serveStdio(FACTORY);"), "mixes `import` with `require`"),
        (file(V2, "module.exports = { createServer: FACTORY };"), "`module.exports`"),
        (file(V2, "serveStdio("), "must run before"),
    ];
    for (text, reason) in refusals {
        let refusal = platform::block_on(export(&text, &json!({}), &[])).err().unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
}
