//! What happens to a tool's result between the handler and the wire.

use serde_json::Value;

use super::super::connection::Connection;
use crate::protocol::json::{Loosely, object};
use crate::protocol::{Era, RpcError, schemas, shape};
use crate::trace::{Trace, rules};

pub fn failure(message: String) -> Value {
    object([("content", vec![text_block(message)].into()), ("isError", true.into())])
}

fn text_block(text: String) -> Value {
    object([("type", "text".into()), ("text", text.into())])
}

/// Structured content that is not an object gets a text copy, and a wrapper for legacy clients.
pub fn project(connection: &Connection, result: &mut Value, schema_is_object: bool) {
    let Some(structured) = result.get("structuredContent").filter(|_| connection.generation().knows_modern_era())
    else {
        return;
    };
    let is_object = structured.is_object();
    if !is_object && !result["content"].items().iter().any(|block| block["type"] == "text") {
        result["content"] = [result["content"].items(), &[text_block(structured.to_string())]].concat().into();
    }
    if connection.era == Era::Legacy && !(is_object && schema_is_object) {
        let mut wrapper = crate::protocol::json::empty();
        wrapper["result"] = result["structuredContent"].take();
        result["structuredContent"] = wrapper;
    }
}

/// Refuses a result for what JSON would hide, such as a `URL` object where a string is due.
pub fn check_before_json(connection: &Connection, mut result: Value, trace: &Trace) -> Result<(), RpcError> {
    if !result["structuredContent"].is_object() {
        // `project` has wrapped it by now.
        result.remove("structuredContent");
    }
    check(connection, result, trace).map(drop)
}

pub fn check(connection: &Connection, mut result: Value, trace: &Trace) -> Result<Value, RpcError> {
    let generation = connection.generation();
    let is_other_kind =
        generation.knows_modern_era() && ["task", "inputRequests", "requestState"].iter().any(|key| result.has(key));
    if result.is_object() && !result.has("content") && !is_other_kind {
        result["content"] = Value::Array(vec![]);
    }
    let shape = schemas::tool_result(connection.era);
    let issues = shape.issues(&result);
    if let Some(issue) = issues.first() {
        let text = format!("What your handler returned is not a tool result: `{}` is malformed", issue.dotted_path());
        trace.refuse(rules::RESULT, "", text);
        return Err(generation.invalid_params(format!("Invalid tools/call result: {}", shape::dump(&issues))));
    }
    shape.strip(&mut result);
    Ok(result)
}
