//! Turns a handler's outcome into the reply of its era.

use serde_json::Value;

use super::instance::{ActiveRequest, Instance};
use super::sdk_wording as sdk;
use crate::protocol::json::{Loosely, empty, object, safe_integer};
use crate::protocol::{CACHEABLE, Era, MAY_ASK_FOR_INPUT, RpcError, envelope, message};
use crate::trace::{Rule, Trace};

pub fn encode(instance: &Instance, method: &str, active: &ActiveRequest, outcome: Result<Value, RpcError>) -> Value {
    let id = &active.id;
    let trace = &active.delivery.trace;
    let outcome = match outcome {
        Ok(result) => finish_result(instance, method, result, trace),
        Err(error) => Err(RpcError { code: instance.generation.outgoing_code(error.code), ..error }),
    };
    let text = match (&outcome, instance.era) {
        (Ok(_), Era::Modern) => format!("The result goes back with id `{id}`, its `resultType` and the server's name"),
        (Ok(_), Era::Legacy) => format!("The result goes back with id `{id}`"),
        (Err(error), _) => format!("Error `{}` goes back with id `{id}`", error.code),
    };
    trace.pass(Rule::Reply, text);
    message::reply(id, outcome)
}

fn finish_result(instance: &Instance, method: &str, mut result: Value, trace: &Trace) -> Result<Value, RpcError> {
    let is_incomplete = result.get("resultType").is_some_and(|kind| kind != "complete");
    let is_out_of_place = instance.era == Era::Modern && is_incomplete && !MAY_ASK_FOR_INPUT.contains(&method);
    if !result.is_object() || is_out_of_place {
        trace.refuse(Rule::Result, format!("What your handler returned cannot be a result of `{method}`"));
        return Err(sdk::internal_error());
    }
    if method == "tools/list" && instance.generation.knows_modern_era() {
        fit_tools_to_era(&mut result, instance.era);
    }
    if instance.era == Era::Modern {
        add_modern_fields(instance, method, &mut result);
    }
    Ok(result)
}

fn fit_tools_to_era(listing: &mut Value, era: Era) {
    let Some(Value::Array(tools)) = listing.get_mut("tools") else { return };
    for tool in tools {
        if era == Era::Modern {
            tool.remove("execution");
        } else if let Some(schema) = tool.get_mut("outputSchema") {
            wrap_unless_object(schema);
        }
    }
}

fn add_modern_fields(instance: &Instance, method: &str, result: &mut Value) {
    if !result.has("resultType") {
        result["resultType"] = "complete".into();
    }
    if CACHEABLE.contains(&method) {
        apply_cache_hint(result, &instance.description.cache_hints[method]);
        apply_cache_hint(result, &object([("ttlMs", 0.into()), ("cacheScope", "private".into())]));
    }
    if !result.has("_meta") {
        result["_meta"] = empty();
    }
    if let Value::Object(meta) = &mut result["_meta"] {
        meta.entry(envelope::SERVER_INFO).or_insert_with(|| instance.description.info.clone());
    }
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
            for (key, field) in fields {
                match (key.as_str(), field.text().strip_prefix('#')) {
                    ("$ref", Some(rest)) => *field = format!("#/properties/result{rest}").into(),
                    // These hold data, in which `$ref` is only a name.
                    ("const" | "enum" | "default" | "examples", _) => {}
                    _ => move_references(field),
                }
            }
        }
        _ => {}
    }
}
