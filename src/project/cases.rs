//! Turns the requests that a learner sent into tests.

use serde_json::Value;

use crate::client::Outgoing;
use crate::course::{Audience, Scope, Stage};
use crate::protocol::json::{Loosely, empty, object};
use crate::sandbox::{Failure, Sandbox, Source};
use crate::server::Mounting;
use crate::transport::Transport;

/// Each method that a test can repeat, the official client's name for it, and the fields of its result to compare.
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

/// A request, the answers given on the way, and the reply.
pub struct Case {
    step: Value,
    reply: Value,
}

/// Sends the steps again as the test will: in order, on stdio, from a well-behaved client.
pub async fn record(sandbox: &Sandbox, source: Source, steps: &[Value]) -> Result<(Mounting, Vec<Case>), Failure> {
    let stage = Stage::start(sandbox, source, &object([("transport", "stdio".into())]), Audience::default()).await?;
    let (mut scope, mut cases) = (Scope::new(0, Value::Null), vec![]);
    for step in steps {
        let Some(step) = plain(&stage, step, &scope) else { continue };
        let reply = stage
            .perform(&step, &mut scope, None)
            .await?
            .last()
            .map(|exchange| exchange.reply().clone())
            .unwrap_or_default();
        if reply.is_object() && reply["result"]["resultType"] != "input_required" {
            cases.push(Case { step, reply });
        }
    }
    Ok((stage.deployment.mounting.clone(), cases))
}

/// A step with nothing bent, if it is one that a client's API can send.
fn plain(stage: &Stage, step: &Value, scope: &Scope) -> Option<Value> {
    let (method, mut params) = match step["bytes"].as_str() {
        Some(bytes) => {
            let sent = Outgoing::read_all(bytes, Transport::Http)
                .or_else(|_| Outgoing::read_all(bytes, Transport::Stdio))
                .ok()?;
            sent.first().map(|sent| (sent.body.json["method"].plain(), sent.body.json["params"].clone()))?
        }
        None => stage.order_for(step, scope).ok().map(|order| (order.method, order.params))?,
    };
    params.remove("_meta");
    let is_repeatable =
        METHODS.iter().any(|(known, ..)| *known == method) && !step.has("raw") && !params.has("requestState");
    let answers = step["answers"].items().to_vec().into();
    is_repeatable.then(|| {
        object([("method", method.into()), ("params", params), ("answers", answers), ("literal", true.into())])
    })
}

impl Case {
    pub(super) fn to_test(&self) -> String {
        let (method, params) = (self.step["method"].text(), &self.step["params"]);
        let Some((_, function, fields)) = METHODS.iter().find(|(known, ..)| *known == method) else {
            return String::new();
        };
        let literal = |value: &Value| format!("{value:#}").replace('\n', "\n  ");
        let title =
            Value::from(format!("{method} {}", params["name"].as_str().unwrap_or(params["uri"].text())).trim_end());
        let call = format!(
            "client.{function}({})",
            if params.is_null() || *params == empty() { String::new() } else { literal(params) }
        );
        let answers = Some(&self.step["answers"])
            .filter(|answers| !answers.items().is_empty())
            .map(|answers| format!("  answers.push(...{});\n", literal(answers)));
        let checks: String = match self.reply.get("error") {
            Some(error) => {
                format!("  await assert.rejects({call}, {{ code: {} }});\n", error["code"].as_i64().unwrap_or_default())
            }
            None => {
                let check = |field: &&str| {
                    format!(
                        "  assert.deepEqual(result.{field}, {});\n",
                        self.reply["result"].get(*field).map_or("undefined".into(), literal)
                    )
                };
                format!("  const result = await {call};\n") + &fields.iter().map(check).collect::<String>()
            }
        };
        format!("\ntest({title}, DEADLINE, async () => {{\n{}{checks}}});\n", answers.unwrap_or_default())
    }
}
