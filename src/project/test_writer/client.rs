//! Tests that go through the official client.

use serde_json::{Value, json};

use super::super::code::{Code, literal, template};
use super::super::replay::{Draw, Replayer, Seen};
use super::case::Case;
use super::{test, to_do_line, to_do_test};
use crate::course::{Audience, Scope};
use crate::protocol::Era;
use crate::protocol::json::{Loosely, empty};
use crate::server::Generation;
use crate::trace::rules;
use crate::transport::Transport;

/// Each method that the client has a function for, that function, and the fields of its result to compare.
const METHODS: [(&str, &str, &[&str]); 8] = [
    ("tools/list", "listTools", &["tools"]),
    ("tools/call", "callTool", &["content", "structuredContent", "isError"]),
    ("prompts/list", "listPrompts", &["prompts"]),
    ("prompts/get", "getPrompt", &["messages"]),
    ("resources/list", "listResources", &["resources"]),
    ("resources/templates/list", "listResourceTemplates", &["resourceTemplates"]),
    ("resources/read", "readResource", &["contents"]),
    ("completion/complete", "complete", &["completion"]),
];
/// The keys of a step that bends nothing.
const PLAIN_KEYS: [&str; 9] = ["call", "args", "method", "params", "answers", "literal", "name", "expect", "timeout"];

/// Whether the client would send the same request, and hand back the reply as it came.
pub fn can_send(step: &Value, seen: &Seen) -> bool {
    let Some(last) = seen.rounds.last() else { return false };
    let (params, reply) = (&step["params"], last.reply());
    let is_plain = step.fields().all(|(key, _)| PLAIN_KEYS.contains(&key.as_str()))
        && (params.is_null() || params.is_object())
        && ["_meta", "cursor", "inputResponses", "requestState"].iter().all(|key| !params.has(key));
    // The client would go on by itself: to the next page, or with an answer.
    let is_final =
        reply.is_object() && !reply["result"].has("nextCursor") && reply["result"]["resultType"] != "input_required";
    is_plain
        && is_final
        && last.status().is_none_or(|status| status == 200)
        && METHODS.iter().any(|(method, ..)| *method == last.method())
}

/// The client holds a result to the tool's listed `outputSchema`, which a low-level server does not.
pub fn would_refuse_output(seen: &Seen, all: &[Seen]) -> bool {
    let Some(call) = seen.rounds.last().filter(|last| last.method() == "tools/call") else { return false };
    let has_schema = |tool: &Value| tool["name"] == call.request()["params"]["name"] && tool.has("outputSchema");
    let is_listed_with_schema =
        all.iter().any(|listing| listing.reply()["result"]["tools"].items().iter().any(has_schema));
    is_listed_with_schema && call.trace.count(rules::OUTPUT) == 0 && call.reply()["result"]["isError"] != true
}

/// How the official client reaches the server.
pub struct Official {
    generation: Generation,
    transport: Transport,
    era: Era,
    token: Option<String>,
}

impl Official {
    /// `None` if it would not get in. `generation` is `None` where it is not to be used.
    pub async fn connect(replayer: &Replayer<'_>, generation: Option<Generation>) -> Result<Option<Self>, String> {
        let Some(generation) = generation else { return Ok(None) };
        let stage = replayer.start(Draw::Here, Audience::default()).await?;
        let method = if stage.era == Era::Modern { "server/discover" } else { "initialize" };
        let opening = json!({ "method": method });
        let mut scope = Scope::new(0, Value::Null);
        let exchange = stage.perform(&opening, &mut scope, None).await.ok().and_then(|performance| performance.last());
        let token = stage.order_for(&opening, &scope)?.token;
        let gets_in = exchange.is_some_and(|exchange| exchange.reply().has("result"));
        Ok(gets_in.then_some(Self { generation, transport: stage.transport(), era: stage.era, token }))
    }

    pub fn tests(&self, cases: &[Case]) -> Code {
        let (client, stdio, http) = match self.generation {
            Generation::V1 => (template!("tests/client-v1"), "sdk/client/stdio.js", "sdk/client/streamableHttp.js"),
            Generation::V2 => (template!("tests/client-v2"), "client/stdio", "client"),
        };
        // It goes by the bench's name, since a handler can read that.
        let client = client.replace("CLIENT", env!("CARGO_PKG_NAME")).replace("VERSION", env!("CARGO_PKG_VERSION"));
        let mut code = Code::default();
        code.add(template!("tests/head"))
            .add(&client.replace("MODE", if self.era == Era::Modern { "auto" } else { "legacy" }));
        if self.transport == Transport::Stdio {
            code.add(&format!("import {{ StdioClientTransport }} from '@modelcontextprotocol/{stdio}';"));
            code.add(template!("tests/client-stdio"));
        } else {
            let headers =
                self.token.as_ref().map_or_else(empty, |token| json!({ "Authorization": format!("Bearer {token}") }));
            code.add(&format!("import {{ StreamableHTTPClientTransport }} from '@modelcontextprotocol/{http}';"));
            code.add(&template!("tests/client-http").replace("HEADERS", &headers.to_string()));
        }
        for case in cases {
            code.add(&test_for(case).unwrap_or_else(|| to_do_test(&case.here, "it could not be sent")));
        }
        code
    }
}

fn test_for(case: &Case) -> Option<String> {
    let step = &case.on_wire.step;
    let request = case.here.rounds.first()?.request();
    let (_, function, fields) = METHODS.iter().find(|(method, ..)| request["method"] == *method)?;
    let mut params = request["params"].clone();
    params.remove("_meta");
    let arguments = if params.is_null() || params == empty() { String::new() } else { literal(&params) };
    let call = format!("client.{function}({arguments})");

    let mut lines = vec![];
    if !step["answers"].items().is_empty() {
        lines.push(format!("answers.splice(0, Infinity, ...{});", literal(&step["answers"])));
    }
    let unlike_before =
        (!can_send(step, &case.here)).then_some("it needs a request that the official client cannot send");
    if let Some(reason) = case.doubt().or(unlike_before) {
        return Some(test(&case.here, &[vec![to_do_line(reason)], lines, vec![format!("await {call};")]].concat()));
    }
    if let Some(code) = case.here.reply()["error"]["code"].as_i64() {
        lines.push(format!("await assert.rejects({call}, {{ code: {code} }});"));
        return Some(test(&case.here, &lines));
    }
    lines.push(format!("const result = await {call};"));
    lines.extend(fields.iter().filter_map(|field| match case.steady(&format!("/result/{field}")) {
        Some(Value::Null) => Some(format!("assert.equal(result.{field}, undefined);")),
        Some(value) => Some(format!("assert.deepEqual(result.{field}, {});", literal(&value))),
        None if *field == fields[0] => Some(format!("assert.ok(result.{field}); // It differs from run to run.")),
        None => None,
    }));
    Some(test(&case.here, &lines))
}
