//! The tests of a Python project, which go through the official Python client.

use serde_json::Value;

use super::case::{Case, Outcome};
use super::record::{Replayer, record};
use super::{client, obstacle, steps_for, title};
use crate::course::Step;
use crate::project::replay::{Draw, File, Seen};
use crate::project::share::Shared;
use crate::protocol::Era;
use crate::protocol::json::Loosely;
use crate::sandbox::Sandbox;
use crate::target::Setup;

/// Each method, the client's function for it, the parameters that it takes, and the fields of its result to compare.
const METHODS: [(&str, &str, &[&str], &[&str]); 7] = [
    ("tools/list", "list_tools", &[], &["tools"]),
    ("tools/call", "call_tool", &["name", "arguments"], &["content", "structuredContent"]),
    ("prompts/list", "list_prompts", &[], &["prompts"]),
    ("prompts/get", "get_prompt", &["name", "arguments"], &["messages"]),
    ("resources/list", "list_resources", &[], &["resources"]),
    ("resources/templates/list", "list_resource_templates", &[], &["resourceTemplates"]),
    ("resources/read", "read_resource", &["uri"], &["contents"]),
];

pub async fn write(
    sandbox: &Sandbox,
    draft: &Shared,
    outcomes: &[Option<Outcome>],
    has_stdio: bool,
) -> Result<String, String> {
    let setup = Setup { replicas: None, ..draft.setup.clone() };
    let replayer = Replayer { sandbox, file: File::of(draft, false), setup };
    let all = steps_for(&draft.steps, outcomes);
    let seen = replayer.replay(&all, Draw::Here).await?;
    let (mut repeatable, mut skipped) = (vec![], vec![]);
    for (on_wire, seen) in all.into_iter().zip(seen) {
        let quiet = Step { progress: None, log: None, ..on_wire.step.clone() };
        let is_plain = client::can_send(&quiet, &seen) && seen.rounds.len() == 1 && !seen.was_asked();
        let lack = match call_for(&seen) {
            _ if !has_stdio => Some("the file serves only HTTP, and these tests start it on stdio"),
            Some(_) if is_plain => None,
            _ => Some("it is no plain request, and needs a test of your own"),
        };
        match obstacle(&on_wire.step, &seen).or(lack) {
            Some(reason) => skipped.push((seen, vec![skip(reason)])),
            None => repeatable.push(on_wire),
        }
    }
    let cases = record(&replayer, repeatable).await?;
    let tests = cases.iter().map(|case| (case.here.clone(), lines_for(case))).chain(skipped);
    let mode = if draft.setup.era == Some(Era::Legacy) { "legacy" } else { "auto" };
    let head = include_str!("../templates/python/tests.py.in").replace("MODE", mode);
    Ok([head].into_iter().chain((1..).zip(tests).map(test)).collect::<Vec<_>>().join("\n\n"))
}

fn test((number, (seen, lines)): (usize, (Seen, Vec<String>))) -> String {
    let name = title(&seen).text().to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let parameter = if lines.iter().any(|line| line.contains("await client.")) { "client" } else { "" };
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("async def test_{number}_{name}({parameter}):\n{body}")
}

fn skip(reason: &str) -> String {
    format!("pytest.skip({})", Value::from(reason))
}

/// The line that sends the request, and the fields of its result to compare.
fn call_for(seen: &Seen) -> Option<(String, &'static [&'static str])> {
    let request = seen.rounds.first()?.request();
    let (_, function, parameters, fields) = METHODS.iter().find(|(method, ..)| request["method"] == *method)?;
    let arguments: Vec<String> = parameters.iter().map(|name| literal(&request["params"][name])).collect();
    Some((format!("await client.{function}({})", arguments.join(", ")), fields))
}

fn lines_for(case: &Case) -> Vec<String> {
    let Some((call, fields)) = call_for(&case.here) else { return vec![skip("it could not be sent")] };
    let reply = case.here.reply();
    if let Some(reason) = case.doubt() {
        // Later tests may depend on it.
        return vec!["with contextlib.suppress(MCPError):".into(), format!("    {call}"), skip(reason)];
    } else if let Some(code) = reply["error"]["code"].as_i64() {
        let raising = "with pytest.raises(MCPError) as raised:".into();
        return vec![raising, format!("    {call}"), format!("assert raised.value.code == {code}")];
    }
    let mut lines = vec![format!("result = as_json({call})")];
    if reply["result"].has("content") {
        let is_error = reply["result"]["isError"] == true;
        lines.push(format!("assert {}result.get(\"isError\")", if is_error { "" } else { "not " }));
        // pydantic's words for a bad argument name its version.
        if is_error && reply.to_string().contains("errors.pydantic.dev") {
            return lines;
        }
    }
    lines.extend(fields.iter().filter_map(|field| match case.steady(&format!("/result/{field}")) {
        Some(Value::Null) => None,
        Some(tools) if *field == "tools" => {
            // Python 3.13 changed how a docstring is indented, so descriptions are left out.
            let schemas = tools.items().iter().map(|tool| (tool["name"].plain(), tool["inputSchema"].clone()));
            let listed = r#"{tool["name"]: tool["inputSchema"] for tool in result["tools"]}"#;
            Some(format!("assert {listed} == {}", literal(&schemas.collect())))
        }
        Some(value) => Some(format!("assert result[\"{field}\"] == {}", literal(&value))),
        None => {
            (*field == fields[0]).then(|| format!("assert \"{field}\" in result  # It may differ from run to run."))
        }
    }));
    lines
}

/// A JSON value as Python. JSON's escapes in a string mean the same there.
fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let pairs =
                fields.iter().map(|(name, field)| format!("{}: {}", Value::from(name.as_str()), literal(field)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Value::Number(_) | Value::String(_) => value.to_string(),
    }
}
