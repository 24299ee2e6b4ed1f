//! Says in words how two replies differ.

use serde_json::Value;

use crate::protocol::json::{Loosely, clip};

const MAX_CHANGES: usize = 6;

pub fn between(old: &Value, new: &Value) -> Vec<String> {
    let mut changes = vec![];
    for member in ["result", "error"] {
        walk(old.get(member), new.get(member), member, &mut changes);
    }
    changes
}

fn walk(old: Option<&Value>, new: Option<&Value>, path: &str, changes: &mut Vec<String>) {
    match (old, new) {
        _ if old == new || changes.len() >= MAX_CHANGES || path.ends_with(".requestState") => {}
        (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
            let keys = new.fields().chain(old.fields().filter(|(key, _)| !new.has(key))).map(|(key, _)| key);
            keys.for_each(|key| walk(old.get(key), new.get(key), &format!("{path}.{key}"), changes));
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            (0..old.len().max(new.len()))
                .for_each(|index| walk(old.get(index), new.get(index), &format!("{path}.{index}"), changes));
        }
        (_, Some(new)) => {
            changes.push(format!("{}: {}", path.trim_start_matches("result."), clip(&new.to_string(), 90)))
        }
        (_, None) => changes.push(format!("{} is gone", path.trim_start_matches("result."))),
    }
}
