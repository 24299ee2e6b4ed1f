//! The checks after a handler has returned: of a tool's structured output, and of the shape of its result.

use serde_json::Value;

use super::in_plain_words;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::shape::Issue;
use crate::protocol::{Era, RpcError, schemas};
use crate::sandbox::protocol::{Returned, SchemaKind};
use crate::server::instance::{Instance, Route};
use crate::server::request::{Request, text_block};
use crate::server::{era, reply, sdk_wording as sdk};
use crate::trace::{Rule, Trace};

const MAX_COMPLETIONS: usize = 100;

pub fn refuse_missing_output(instance: &Instance, request: &Request, trace: &Trace) -> Result<Value, RpcError> {
    trace.pass(Rule::Outcome, "Your handler returned");
    trace.refuse(Rule::Output, "The tool has an `outputSchema`, but the result has no `structuredContent`");
    request.fail_with(sdk::missing_output(instance.generation, request.params()["name"].text()))
}

pub fn refuse_output(
    instance: &Instance,
    request: &Request,
    issues: &[Issue],
    trace: &Trace,
) -> Result<Value, RpcError> {
    trace.pass(Rule::Outcome, "Your handler returned");
    let problem = in_plain_words(issues);
    trace.refuse(Rule::Output, format!("`structuredContent` does not fit your `outputSchema`. {problem}"));
    request.fail_with(sdk::invalid_output(instance.generation, request.params()["name"].text(), issues))
}

/// Finishes what a handler returned, as `McpServer` does.
pub fn accept(instance: &Instance, request: &Request, returned: Returned, trace: &Trace) -> Result<Value, RpcError> {
    let Returned { mut result, output_schema, cache_hint, before_json, .. } = returned;
    if output_schema.is_some() {
        trace.pass(Rule::Output, "`structuredContent` fits your `outputSchema`");
    }
    if request.route == Route::Registered {
        match request.method.as_str() {
            "tools/call" => adapt_structured_content(instance, &mut result, output_schema),
            "completion/complete" => result = completion(&result),
            "resources/read" if instance.era == Era::Modern => reply::apply_cache_hint(&mut result, &cache_hint),
            _ => instance.generation.finish_listing(&mut result),
        }
    }
    if !before_json.is_null() && !era::input::is_asking(instance, &result) {
        check_before_json(instance, request, before_json, trace)?;
    }
    Ok(result)
}

/// Structured content gets a text copy if it comes alone, or is not an object. The latter also gets a wrapper for legacy clients.
fn adapt_structured_content(instance: &Instance, result: &mut Value, schema: Option<SchemaKind>) {
    let Some(structured) = result.get("structuredContent") else { return };
    if !instance.generation.knows_modern_era() {
        return;
    }
    let is_object = structured.is_object();
    let has_text = result["content"].items().iter().any(|block| block["type"] == "text");
    let is_alone = ["content", "task", "inputRequests", "requestState"].iter().all(|key| !result.has(key));
    if is_alone || (!is_object && !has_text) {
        result["content"] = [result["content"].items(), &[text_block(structured.to_string())]].concat().into();
    }
    if instance.era == Era::Legacy && (!is_object || schema == Some(SchemaKind::Other)) {
        let mut wrapper = empty();
        wrapper["result"] = result["structuredContent"].take();
        result["structuredContent"] = wrapper;
    }
}

fn completion(suggestions: &Value) -> Value {
    let all = suggestions.items();
    let values = all.iter().take(MAX_COMPLETIONS).cloned().collect();
    let total = suggestions.is_array().then_some(all.len());
    let has_more = all.len() > MAX_COMPLETIONS;
    object([("completion", object([("values", values), ("total", total.into()), ("hasMore", has_more.into())]))])
}

/// Refuses a result for what JSON would hide, such as a `URL` object where a string is due.
fn check_before_json(instance: &Instance, request: &Request, mut marked: Value, trace: &Trace) -> Result<(), RpcError> {
    if !marked["structuredContent"].is_object() {
        // In the real result it has been wrapped by now.
        marked.remove("structuredContent");
    }
    check(instance, request, marked, trace)?;
    Ok(())
}

/// Of all results, the SDK checks only a tool's.
pub fn check(instance: &Instance, request: &Request, mut result: Value, trace: &Trace) -> Result<Value, RpcError> {
    if request.method != "tools/call" {
        return Ok(result);
    }
    let is_other_kind = instance.generation.knows_modern_era()
        && ["task", "inputRequests", "requestState"].iter().any(|key| result.has(key));
    if result.is_object() && !result.has("content") && !is_other_kind {
        result["content"] = Value::Array(vec![]);
    }
    let shape = schemas::tool_result(instance.era);
    let issues = shape.issues(&result);
    if let Some(issue) = issues.first() {
        let text = format!("What your handler returned is not a tool result. {}", flaw_in(&result, issue));
        trace.refuse(Rule::Result, text);
        return Err(sdk::invalid_tool_result(instance.generation, &issues));
    }
    shape.strip(&mut result);
    Ok(result)
}

/// A content block that fits no kind has only "Invalid input" for its issue, so its own `type` says what it lacks.
fn flaw_in(result: &Value, issue: &Issue) -> String {
    let path = issue.dotted_path();
    let block = result.pointer(&issue.pointer()).filter(|_| path.starts_with("content."));
    let need = match block.map(|block| block["type"].text()) {
        None => return in_plain_words(std::slice::from_ref(issue)),
        Some("text") => "a block of type `text` needs a string in `text`",
        Some("image" | "audio") => "such a block needs `data`, in base64, and `mimeType`",
        Some("resource") => "such a block needs a `resource` with `uri`, and `text` or `blob`",
        Some("resource_link") => "such a block needs `uri` and `name`",
        Some(_) => "a block's `type` is text, image, audio, resource or resource_link",
    };
    format!("`{path}` is malformed: {need}")
}
