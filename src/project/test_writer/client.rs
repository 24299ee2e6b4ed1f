//! Tests that go through the official client.

use serde_json::{Value, json};

use super::case::Case;
use super::record::Replayer;
use super::{test, to_do_line, to_do_test};
use crate::course::{Step, Varied};
use crate::project::code::{Code, literal, template};
use crate::project::replay::{Draw, Replayed, Seen};
use crate::protocol::Era;
use crate::protocol::json::{Loosely, empty};
use crate::sandbox::Generation;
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

/// Whether a step says only what to ask for, and nothing of how.
fn is_ordinary(step: &Step) -> bool {
    let Step { call, args, method, params, answers, literal, name, expect, timeout, .. } = step.clone();
    *step == Step { call, args, method, params, answers, literal, name, expect, timeout, ..Step::default() }
}

/// Whether the client would send the same request, and hand back the reply as it came.
pub fn can_send(step: &Step, seen: &Seen) -> bool {
    let Some(last) = seen.rounds.last() else { return false };
    let params = step.params.as_ref().unwrap_or(&Value::Null);
    let reply = last.reply();
    let is_plain = is_ordinary(step)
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
    is_listed_with_schema && !seen.has_checked_output && call.reply()["result"]["isError"] != true
}

/// How the official client reaches the server.
pub struct Official {
    generation: Generation,
    transport: Transport,
    era: Era,
    authorization: Option<String>,
}

impl Official {
    /// `None` if it would not get in.
    pub async fn connect(replayer: &Replayer<'_>, generation: Generation) -> Result<Option<Self>, String> {
        let Replayed { era, transport, .. } = replayer.run(vec![], Draw::Here).await?;
        let opening = Step::request(if era == Era::Modern { "server/discover" } else { "initialize" });
        let seen = replayer.run(vec![opening], Draw::Here).await?.steps.remove(0);
        let Some(exchange) = seen.rounds.last().filter(|exchange| exchange.reply().has("result")) else {
            return Ok(None);
        };
        let authorization = exchange.sent.as_ref().and_then(|sent| sent.http.as_ref()?.headers.get("Authorization"));
        Ok(Some(Self { generation, transport, era, authorization }))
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
            let headers = self.authorization.as_ref().map_or_else(empty, |header| json!({ "Authorization": header }));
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
    if let Some(Varied::Fixed(answers)) = &step.answers
        && !answers.is_empty()
    {
        lines.push(format!("answers.splice(0, Infinity, ...{});", literal(&answers.clone().into())));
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
