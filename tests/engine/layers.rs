//! Which layer refuses what, and what stands around the server.

use mcp_workbook::trace::{Journey, Layer, LayerState};
use serde_json::{Value, json};

use crate::support::{GREETER, holds, holds_on_both, run_on_engine};

#[test]
fn checks_run_in_the_order_of_the_sdk_and_group_by_layer() {
    let verdict = run_on_engine(GREETER, &json!({}), &json!([{ "call": "greet", "args": { "name": 42 } }]));
    let trace = verdict.evidence().unwrap().trace.clone();
    let ids = |journey: &Journey| journey.steps.iter().map(|check| check.rule.id()).collect::<Vec<_>>().join(" ");
    let after = "method params lookup arguments reply framing";
    assert_eq!(
        ids(&Journey::in_exact_order(trace.checks().to_vec())),
        format!("http-method size content-type json shape era envelope version headers mcp-name factory {after}")
    );
    let journey = Journey::by_layer(trace.checks().to_vec());
    assert!(ids(&journey).starts_with("http-method size content-type headers mcp-name factory json shape method era"));
    let states = Layer::ALL.map(|layer| journey.state(layer, journey.end()));
    assert_eq!(states[2..], [LayerState::Passed, LayerState::Stopped, LayerState::Skipped]);
    assert_eq!(trace.refusal().unwrap().field.as_deref(), Some("/params/arguments/name"));
}

#[test]
fn the_bearer_gate_tells_tokens_apart() {
    let call = |token: Value, expect: Value| json!({ "call": "greet", "args": { "name": "Ada" }, "token": token, "expect": expect });
    let challenge = json!({ "www-authenticate": { "HAS": "resource_metadata=\"http://localhost:3000/.well-known/oauth-protected-resource/mcp\"" } });
    let steps = json!([
        call(json!(false), json!({ "status": 401, "headers": challenge })),
        call(json!("forged"), json!({ "status": 401, "refusedBy": "bearer" })),
        call(json!("expired"), json!({ "status": 401, "body": { "error_description": "Token has expired" } })),
        call(json!("wrong-audience"), json!({ "status": 401, "refusedBy": "audience" })),
        call(json!({ "scope": "other" }), json!({ "status": 403, "body": { "error": "insufficient_scope" } })),
        call(json!("valid"), json!({ "text": "Hello, Ada!" })),
        { "verb": "GET", "path": "/.well-known/oauth-protected-resource/mcp", "expect": { "body": { "scopes_supported": ["read"] } } },
    ]);
    holds(GREETER, json!({ "bearer": true, "audience": true, "scope": "read" }), steps);
}

#[test]
fn the_guards_are_not_fooled_by_lookalike_names() {
    let from = |header: &str, value: &str, status| json!({ "method": "tools/list", "headers": { header: value }, "expect": { "status": status } });
    let steps = json!([
        from("Origin", "http://localhost.example", 403),
        from("Origin", "http://localhost@other.example", 403),
        from("Origin", "http://other.example/localhost", 403),
        from("Origin", "null", 403),
        from("Host", "other.example:3000", 403),
        from("Origin", "http://[::1]:5173", 200),
        from("Host", "LOCALHOST:1", 200),
    ]);
    holds_on_both(GREETER, json!({ "guards": true }), steps);
}

#[test]
fn an_endless_loop_is_stopped_and_the_server_starts_again() {
    let looping = GREETER.replace("`Hello, ${name}!`", "(() => { while (name === 'loop'); return name; })()");
    let steps = json!([
        { "call": "greet", "args": { "name": "loop" }, "timeout": 20000, "expect": { "error": { "message": { "HAS": "a loop that never ends" } } } },
        { "call": "greet", "args": { "name": "fine" }, "timeout": 20000, "expect": { "text": "fine" } },
    ]);
    holds(&looping, json!({}), steps);
}

#[test]
fn a_handler_that_never_returns_is_cancelled() {
    let stuck = GREETER.replace("`Hello, ${name}!`", "await new Promise(() => {})");
    holds(
        &stuck,
        json!({}),
        json!([{ "call": "greet", "args": { "name": "Ada" }, "timeout": 300, "expect": { "timedOut": true, "replies": 0 } }]),
    );
}

#[test]
fn console_log_is_a_stray_line_on_stdio_only() {
    let noisy = GREETER.replace("`Hello, ${name}!`", "(console.log('hi'), name)");
    let step = |expect: Value| json!([{ "call": "greet", "args": { "name": "Ada" }, "expect": expect }]);
    holds_on_both(&noisy, json!({ "transport": "stdio" }), step(json!({ "stray": ["hi"], "text": "Ada" })));
    holds_on_both(&noisy, json!({}), step(json!({ "stray": [], "console": "hi\n" })));
}

#[test]
fn a_handler_runs_once_for_a_call_and_never_for_one_that_is_refused() {
    let counter = |config: &str| {
        format!(
            "import {{ McpServer }} from '@modelcontextprotocol/server';
             import {{ z }} from 'zod';
             let runs = 0;
             export async function createServer() {{
               await new Promise((resolve) => setTimeout(resolve, 5));
               const server = new McpServer({{ name: 'counter', version: '1' }});
               server.registerTool('count', {config}, async (_, {{ mcpReq }}) => {{
                 const text = String(++runs);
                 await mcpReq.notify({{ method: 'notifications/progress', params: {{ progressToken: 1, progress: runs }} }});
                 return {{ content: [{{ type: 'text', text }}] }};
               }});
               return server;
             }}"
        )
    };
    let call = |runs: u32| {
        let expect = json!({ "text": runs.to_string(), "notifications": [{ "params": { "progress": runs } }] });
        json!({ "call": "count", "args": { "shop": "a" }, "headers": { "Mcp-Param-Shop": "a" }, "expect": expect })
    };
    for (config, refused) in [
        (
            "{ inputSchema: z.object({}) }",
            json!({ "call": "count", "args": 7, "expect": { "error": { "code": -32602 } } }),
        ),
        (
            "{ inputSchema: z.object({ shop: z.string().meta({ 'x-mcp-header': 'Shop' }) }) }",
            json!({ "call": "count", "args": { "shop": "b" }, "headers": { "Mcp-Param-Shop": "a" }, "expect": { "status": 400 } }),
        ),
        (
            "{ inputSchema: z.object({}), scopeChallenge: ({ request }) => request.params.arguments.shop === 'b' ? { scopes: ['b'] } : undefined }",
            json!({ "call": "count", "args": { "shop": "b" }, "expect": { "status": 403 } }),
        ),
    ] {
        holds_on_both(&counter(config), json!({}), json!([call(1), refused, { "wait": 20 }, call(2)]));
    }
}
