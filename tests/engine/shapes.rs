//! Server files as people write them, each held to the official SDK.

use serde_json::json;

use crate::support::{GREETER, holds_on_both, run_on_engine};

const V2: &str = "import { McpServer, createMcpHandler } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';";
const V1: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';";
const BODY: &str = "const server = new McpServer({ name: 'shape', version: '1' });
server.registerTool('echo', { inputSchema: { word: z.string() } }, async ({ word }) => ({ content: [{ type: 'text', text: word }] }));";

fn serves(file: &str, is_modern: bool) {
    for transport in ["stdio", "http"] {
        let call = json!({ "call": "echo", "args": { "word": "{{word}}" }, "expect": { "text": "{{word}}" } });
        let discover = json!({ "restart": true, "method": "server/discover", "era": "modern", "expect": { "result": { "EXISTS": is_modern } } });
        holds_on_both(file, json!({ "transport": transport }), json!([call, discover]));
    }
}

#[test]
fn factories_serve_both_eras() {
    serves(&format!("{V2}\nimport * as z from 'zod/v4';\nserveStdio(() => {{ {BODY} return server; }});"), true);
    serves(
        &format!(
            "{V2}\nimport {{ z }} from 'zod';\nasync function make() {{ {BODY} return server; }}\nexport default createMcpHandler(make);"
        ),
        true,
    );
}

#[test]
fn a_connected_server_is_legacy_only() {
    let connect = "await server.connect(new StdioServerTransport());";
    serves(&format!("{V2}\nimport {{ z }} from 'zod';\n{BODY}\n{connect}"), false);
    serves(
        &format!("{V1}\nimport {{ z }} from 'zod/v3';\n{BODY}\nasync function main() {{ {connect} }}\nmain();"),
        false,
    );
    serves(&format!("{V1}\nimport * as z from 'zod';\n{BODY}"), false);
}

#[test]
fn typescript_and_the_low_level_api_work() {
    let file = "import { fromJsonSchema, McpServer, ProtocolError } from '@modelcontextprotocol/server';
        import { z } from 'zod';
        enum Size { Small = 's' }
        const say = <T,>(value: T) => ({ content: [{ type: 'text', text: String(value) }] }) satisfies object;
        export function createServer() {
          const server = new McpServer({ name: 'shape', version: '1' });
          const inputSchema = fromJsonSchema({ type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] });
          server.registerTool('size', { inputSchema }, async () => say(Size.Small));
          server.server.setRequestHandler('acme/fail', { params: z.object({ code: z.number() }) }, async ({ code }) => {
            throw new ProtocolError(code, 'On purpose', { why: 1 });
          });
          return server;
        }";
    let steps = json!([
        { "call": "size", "args": { "count": 1 }, "expect": { "text": "s" } },
        { "call": "size", "args": { "count": 1.5 }, "expect": { "isError": true, "text": { "HAS": "must be integer" } } },
        { "method": "acme/fail", "params": { "code": 7 }, "expect": { "error": { "IS": { "code": 7, "message": "On purpose", "data": { "why": 1 } } } } },
        { "method": "acme/fail", "expect": { "error": { "code": -32602, "message": { "HAS": "Invalid params for acme/fail" } } } },
    ]);
    holds_on_both(file, json!({}), steps);
}

#[test]
fn a_handler_can_send_requests_in_the_legacy_era_only() {
    let file = GREETER
        .replace("{ name }", "{ name }, ctx")
        .replace("`Hello, ${name}!`", "(await ctx.mcpReq.send({ method: 'roots/list' })).roots[0].uri");
    let call = |expect| json!([{ "call": "greet", "args": { "name": "" }, "answers": [{ "roots": [{ "uri": "file:///a" }] }], "expect": expect }]);
    holds_on_both(&file, json!({ "transport": "stdio", "era": "legacy" }), call(json!({ "text": "file:///a" })));
    holds_on_both(
        &file,
        json!({}),
        call(json!({ "isError": true, "text": { "HAS": "Method 'roots/list' is not supported by the negotiated" } })),
    );
}

#[test]
fn a_fault_in_the_file_is_named_at_its_line() {
    let faults = [
        (GREETER.replace("import { z } from 'zod';", ""), 14, "Add this line at the top: import { z } from 'zod';"),
        (GREETER.replace("return server;", "return server +;"), 21, "Syntax error"),
        (
            format!("{GREETER}import {{ Client }} from '@modelcontextprotocol/sdk/client/index.js'; Client;"),
            23,
            "mixes SDK generations",
        ),
        (format!("{GREETER}import express from 'express'; express();"), 23, "cannot offer 'express'"),
    ];
    for (file, line, words) in faults {
        let failure =
            run_on_engine(&file, &json!({}), &json!([{ "method": "tools/list", "expect": { "status": 200 } }]))
                .failure
                .unwrap();
        assert!(failure.line == Some(line) && failure.message.contains(words), "{failure}");
    }
}
