//! Turns a handler's outcome into the reply of its era.

use serde_json::Value;

use super::connection::{Connection, InFlight};
use crate::protocol::json::{Loosely, empty, object, safe_integer};
use crate::protocol::{CACHEABLE, Era, MAY_ASK_FOR_INPUT, RpcError, envelope, message};
use crate::trace::rules;

pub fn encode(connection: &Connection, method: &str, flight: &InFlight, outcome: Result<Value, RpcError>) -> Value {
    let (id, trace) = (&flight.id, &flight.delivery.trace);
    let outcome =
        outcome.map_err(|error| RpcError { code: connection.generation().outgoing_code(error.code), ..error });
    let outcome = outcome.and_then(|result| {
        dress(connection, method, result).ok_or_else(|| {
            trace.refuse(rules::RESULT, "", format!("What your handler returned cannot be a result of `{method}`"));
            RpcError::internal("Internal error")
        })
    });
    let text = match (&outcome, connection.era) {
        (Ok(_), Era::Modern) => format!("The result goes back with id `{id}`, its `resultType` and the server's name"),
        (Ok(_), Era::Legacy) => format!("The result goes back with id `{id}`"),
        (Err(error), _) => format!("Error `{}` goes back with id `{id}`", error.code),
    };
    trace.pass(rules::REPLY, text);
    message::reply(id, outcome)
}

fn dress(connection: &Connection, method: &str, mut result: Value) -> Option<Value> {
    result.as_object()?;
    let tools =
        result.get_mut("tools").filter(|_| method == "tools/list" && connection.generation().knows_modern_era());
    for tool in tools.and_then(Value::as_array_mut).into_iter().flatten() {
        match connection.era {
            Era::Modern => drop(tool.remove("execution")),
            Era::Legacy => tool.get_mut("outputSchema").into_iter().for_each(wrap_unless_object),
        }
    }
    if connection.era == Era::Legacy {
        return Some(result);
    }
    if !result.has("resultType") {
        result["resultType"] = "complete".into();
    }
    if result["resultType"] != "complete" && !MAY_ASK_FOR_INPUT.contains(&method) {
        return None;
    }
    if CACHEABLE.contains(&method) {
        apply_cache_hint(&mut result, &connection.made["options"]["cacheHints"][method]);
        apply_cache_hint(&mut result, &object([("ttlMs", 0.into()), ("cacheScope", "private".into())]));
    }
    let meta = result.as_object_mut()?.entry("_meta").or_insert_with(empty);
    if let Some(meta) = meta.as_object_mut() {
        meta.entry(envelope::SERVER_INFO).or_insert_with(|| connection.made["info"].clone());
    }
    Some(result)
}

/// Fills in the cache fields that a complete result has not set validly itself.
pub fn apply_cache_hint(result: &mut Value, hint: &Value) {
    let is_valid = |key: &str, value: &Value| match key {
        "ttlMs" => safe_integer(value).is_some_and(|ms| ms >= 0),
        _ => value == "public" || value == "private",
    };
    let is_complete = result.is_object() && result.get("resultType").is_none_or(|kind| kind == "complete");
    for key in ["ttlMs", "cacheScope"] {
        if is_complete && result.get(key).is_none_or(|own| !is_valid(key, own)) && is_valid(key, &hint[key]) {
            result[key] = hint[key].clone();
        }
    }
}

/// The legacy era allows only objects as structured content.
fn wrap_unless_object(schema: &mut Value) {
    if schema.is_object() && schema["type"] != "object" {
        let mut inner = schema.take();
        move_references(&mut inner);
        let dialect = inner.get("$schema").cloned().into();
        let properties = object([("result", inner)]);
        *schema = object([
            ("$schema", dialect),
            ("type", "object".into()),
            ("properties", properties),
            ("required", vec!["result"].into()),
        ]);
    }
}

fn move_references(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(move_references),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| match (key.as_str(), field.text().strip_prefix('#')) {
                ("$ref", Some(rest)) => *field = format!("#/properties/result{rest}").into(),
                ("const" | "enum" | "default" | "examples", _) => {}
                _ => move_references(field),
            })
        }
        _ => {}
    }
}
