//! Where two messages differ.

use serde_json::Value;

use crate::protocol::json::{Loosely, clip};

const MAX_CHANGES: usize = 6;

/// What has changed in a reply, in words.
pub fn between(old: &Value, new: &Value) -> Vec<String> {
    let mut found = vec![];
    for member in ["result", "error"] {
        walk(old.get(member), new.get(member), member, &mut found);
    }
    let in_words = |(path, value): (String, Option<&Value>)| match (path.trim_start_matches("result."), value) {
        (path, Some(value)) => format!("{path}: {}", clip(&value.to_string(), 90)),
        (path, None) => format!("{path} is gone"),
    };
    found.into_iter().take(MAX_CHANGES).map(in_words).collect()
}

/// Such as `result.content.0.text`.
pub fn paths_between(old: &Value, new: &Value) -> Vec<String> {
    let mut found = vec![];
    walk(Some(old), Some(new), "", &mut found);
    found.into_iter().map(|(path, _)| path).collect()
}

/// Collects each path that differs, with its new value. Signed state differs each time, and is passed over.
fn walk<'a>(old: Option<&Value>, new: Option<&'a Value>, path: &str, found: &mut Vec<(String, Option<&'a Value>)>) {
    let within = |key: &str| if path.is_empty() { key.into() } else { format!("{path}.{key}") };
    match (old, new) {
        _ if old == new || path.ends_with(".requestState") => {}
        (Some(old @ Value::Object(_)), Some(new @ Value::Object(_))) => {
            for (key, _) in new.fields().chain(old.fields().filter(|(key, _)| !new.has(key))) {
                walk(old.get(key), new.get(key), &within(key), found);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                walk(old.get(index), new.get(index), &within(&index.to_string()), found);
            }
        }
        _ => found.push((path.into(), new)),
    }
}
