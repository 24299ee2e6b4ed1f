//! Words the ways in which a call into the sandbox can end.

use serde_json::Value;

use super::super::connection::{Connection, Route};
use super::super::reply;
use super::super::validation::{Call, invalid_state};
use super::tool_result;
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::shape::Issue;
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, MODERN_VERSION, RpcError};
use crate::sandbox::{Failure, Notice};
use crate::trace::{Trace, rules};

const MAX_COMPLETIONS: usize = 100;

/// The registered thing that a request names.
pub struct Subject {
    noun: &'static str,
    name: String,
    pointer: &'static str,
}

impl Subject {
    pub fn of(Call { route, method, params, .. }: &Call) -> Self {
        let (noun, pointer) = match method.as_str() {
            _ if *route != Route::Registry => ("", ""),
            "tools/call" => ("Tool", "/params/name"),
            "prompts/get" => ("Prompt", "/params/name"),
            "resources/read" => ("Resource", "/params/uri"),
            "completion/complete" if params["ref"]["type"] == "ref/prompt" => ("Prompt", "/params/ref/name"),
            "completion/complete" => ("Resource template", "/params/ref/uri"),
            _ => ("", ""),
        };
        let name = pointer.strip_prefix("/params").and_then(|within| params.pointer(within));
        Self { noun, pointer, name: name.map(Loosely::plain).unwrap_or_default() }
    }

    pub fn found(&self) -> Option<String> {
        (!self.noun.is_empty()).then(|| format!("The {} `{}` exists", self.noun.to_ascii_lowercase(), self.name))
    }
}

pub fn interpret(
    connection: &Connection,
    call: &Call,
    subject: &Subject,
    mut ending: Value,
    trace: &Trace,
) -> Result<Value, RpcError> {
    let is_tool = subject.noun == "Tool";
    let error = match ending["end"].take().text() {
        "returned" => return Ok(returned(connection, call, ending, trace)),
        "threw" => return threw(connection, call, is_tool, &ending, trace),
        "bad-state" => {
            let reason = ending["failure"]["message"].text();
            trace.refuse(
                rules::STATE,
                "/params/requestState",
                format!("Your `verify` refused `requestState` ({reason})"),
            );
            return Err(invalid_state());
        }
        end @ ("missing" | "disabled" | "bad-uri") => {
            let error = not_found(connection, subject, end, &ending, trace);
            if !connection.generation().unknown_tool_is_a_result() {
                return Err(error);
            }
            error
        }
        end => connection.generation().invalid_params(unfit(connection, call, subject, end, &ending, trace)),
    };
    if is_tool { Ok(tool_result::failure(error.message)) } else { Err(error) }
}

fn not_found(
    connection: &Connection,
    Subject { noun, name, pointer }: &Subject,
    end: &str,
    ending: &Value,
    trace: &Trace,
) -> RpcError {
    let (generation, lower) = (connection.generation(), noun.to_ascii_lowercase());
    let (text, error) = match (end, ending["href"].as_str(), ending["template"].as_str()) {
        ("bad-uri", ..) => (format!("`{name}` is not a URI"), generation.invalid_uri(name)),
        ("missing", href, _) => (
            format!("No {lower} matches `{name}`"),
            href.map_or_else(
                || generation.invalid_params(format!("{noun} {name} not found")),
                |href| generation.unknown_resource(name, href),
            ),
        ),
        (_, href, template) => {
            let what = template.map_or_else(
                || format!("{noun} {}", href.unwrap_or(name)),
                |template| format!("Resource template {template}"),
            );
            (format!("The {lower} `{name}` is disabled"), generation.invalid_params(format!("{what} disabled")))
        }
    };
    trace.refuse(rules::LOOKUP, pointer, text);
    error
}

/// The message for arguments or output that a schema refused.
fn unfit(connection: &Connection, call: &Call, subject: &Subject, end: &str, ending: &Value, trace: &Trace) -> String {
    let issues: Vec<Issue> = ending["issues"].items().iter().map(Issue::from_json).collect();
    let (name, described) = (&subject.name, connection.generation().describe(&issues));
    let plainly = issues.first().map(|issue| match issue.dotted_path().as_str() {
        "" => issue.message.clone(),
        path => format!("`{path}`: {}", issue.message),
    });
    let (plainly, within) = (plainly.unwrap_or_default(), issues.first().map(Issue::pointer).unwrap_or_default());
    if end.ends_with("-output") {
        trace.pass(rules::OUTCOME, "Your handler returned");
    } else if let Some(found) = subject.found() {
        trace.pass(rules::LOOKUP, found);
    }
    match (end, subject.noun) {
        ("no-output", _) => {
            trace.refuse(
                rules::OUTPUT,
                "",
                "The tool has an `outputSchema`, but the result has no `structuredContent`",
            );
            format!("Output validation error: Tool {name} has an output schema but no structured content was provided")
        }
        ("bad-output", _) => {
            trace.refuse(rules::OUTPUT, "", format!("`structuredContent` does not fit your `outputSchema`. {plainly}"));
            format!("Output validation error: Invalid structured content for tool {name}: {described}")
        }
        ("too-many", _) => {
            trace.refuse(rules::ARGUMENTS, "/params/arguments", "The arguments hold more elements than you allow");
            format!(
                "Invalid arguments for tool {name}: arguments contain more than the maximum of {} elements",
                ending["maxElements"]
            )
        }
        (_, "Tool") => {
            let text = format!("{plainly}. This comes back as a tool result, so that a model can read it and retry");
            trace.refuse(rules::ARGUMENTS, &format!("/params/arguments{within}"), text);
            format!("Input validation error: Invalid arguments for tool {name}: {described}")
        }
        (_, "Prompt") => {
            trace.refuse(rules::ARGUMENTS, &format!("/params/arguments{within}"), plainly);
            format!("Invalid arguments for prompt {name}: {described}")
        }
        _ => {
            trace.refuse(rules::ARGUMENTS, &format!("/params{within}"), plainly);
            format!("Invalid params for {}: {described}", call.method)
        }
    }
}

fn threw(
    connection: &Connection,
    call: &Call,
    is_tool: bool,
    ending: &Value,
    trace: &Trace,
) -> Result<Value, RpcError> {
    let mut error = RpcError::from_json(&ending["failure"]);
    let failure = Failure { message: ending["advice"].plain(), ..Failure::from_json(&ending["failure"]) };
    (connection.factory.notify)(Notice::Threw(failure));
    let wants_url = error.code == code::URL_ELICITATION;
    if is_tool && !wants_url {
        trace.refuse(
            rules::OUTCOME,
            "",
            "Your handler threw. The SDK sends the message, unfiltered, as an `isError` result",
        );
        return Ok(tool_result::failure(error.message));
    }
    trace.refuse(rules::OUTCOME, "", "Your code threw, and the SDK sends that as a JSON-RPC error");
    if wants_url && connection.era == Era::Modern && MAY_ASK_FOR_INPUT.contains(&call.method.as_str()) {
        error = RpcError::internal(format!(
            "URL elicitation cannot be signalled by throwing UrlElicitationRequiredError on protocol revision {MODERN_VERSION}: return inputRequired({{ inputRequests: {{ …: inputRequired.elicitUrl(...) }} }}) from the handler instead. The urlElicitationRequired error (-32042) of earlier revisions is not available on this revision."
        ));
    }
    Err(error)
}

fn returned(connection: &Connection, call: &Call, mut ending: Value, trace: &Trace) -> Value {
    let mut result = ending["result"].take();
    if trace.count(rules::HANDLER) == 0 {
        trace.pass(rules::BUILT_IN, "The SDK builds the answer from what you registered");
    } else if result["isError"] == true {
        trace.refuse(rules::OUTCOME, "", "Your handler reported a failure with `isError`");
    } else if result["resultType"] != "input_required" {
        trace.pass(rules::OUTCOME, "Your handler returned");
    }
    if ending["outputChecked"] == true {
        trace.pass(rules::OUTPUT, "`structuredContent` fits your `outputSchema`");
    }
    match call.method.as_str() {
        _ if call.route == Route::Own => {}
        "tools/call" => tool_result::project(connection, &mut result, ending["outputIsObject"] != false),
        "completion/complete" => result = completion(&result),
        "resources/read" if connection.era == Era::Modern => reply::apply_cache_hint(&mut result, &ending["cacheHint"]),
        _ => connection.generation().finish_listing(&mut result),
    }
    result
}

fn completion(suggestions: &Value) -> Value {
    let all = suggestions.items();
    let values = all.iter().take(MAX_COMPLETIONS).cloned().collect();
    let total = suggestions.is_array().then_some(all.len());
    object([(
        "completion",
        object([("values", values), ("total", total.into()), ("hasMore", (all.len() > MAX_COMPLETIONS).into())]),
    )])
}
