//! Holds what was observed to what a lesson expects. Tables match in part; keys in capitals are operators.

use serde_json::Value;

use crate::protocol::json::{Loosely, clip};

pub const OPERATORS: [&str; 14] = [
    "IS", "NOT", "EXISTS", "HAS", "LACKS", "MENTIONS", "OMITS", "MIN", "MAX", "COUNT", "ANY", "ALL", "EVERY", "RISING",
];
const SHOWN_CHARACTERS: usize = 300;

/// The first difference.
#[derive(Clone, Debug, PartialEq)]
pub struct Miss {
    pub path: String,
    pub expected: String,
    pub actual: String,
}

impl std::fmt::Display for Miss {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: expected {}, got {}", self.path, self.expected, self.actual)
    }
}

pub fn compare(expected: &Value, actual: &Value) -> Result<(), Miss> {
    walk(expected, Some(actual), "")
}

fn show(value: Option<&Value>) -> String {
    value.map_or("nothing".into(), |value| clip(&value.to_string(), SHOWN_CHARACTERS))
}

fn demand(holds: bool, path: &str, expected: impl FnOnce() -> String, actual: Option<&Value>) -> Result<(), Miss> {
    if holds {
        Ok(())
    } else {
        Err(Miss { path: path.trim_start_matches('.').into(), expected: expected(), actual: show(actual) })
    }
}

fn walk(expected: &Value, actual: Option<&Value>, path: &str) -> Result<(), Miss> {
    let literally = |holds| demand(holds, path, || show(Some(expected)), actual);
    match (expected, actual) {
        (Value::Object(fields), _) if fields.is_empty() => literally(actual.is_some_and(Value::is_object)),
        (Value::Object(fields), _) => {
            fields.iter().try_for_each(|(key, inner)| match OPERATORS.contains(&key.as_str()) {
                true => operate(key, inner, actual, path),
                false => walk(inner, actual.and_then(|actual| child(actual, key)), &format!("{path}.{key}")),
            })
        }
        (Value::Array(wanted), Some(Value::Array(items))) if wanted.len() == items.len() => wanted
            .iter()
            .zip(items)
            .enumerate()
            .try_for_each(|(index, (wanted, item))| walk(wanted, Some(item), &format!("{path}.{index}"))),
        (Value::Number(wanted), Some(number)) => literally(wanted.as_f64() == number.as_f64()),
        _ => literally(actual == Some(expected)),
    }
}

/// A field, or an item by its index. `-1` is the last.
pub fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) if key == "-1" => items.last(),
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        _ => value.get(key),
    }
}

fn operate(operator: &str, operand: &Value, actual: Option<&Value>, path: &str) -> Result<(), Miss> {
    let (value, fits) = (actual.unwrap_or(&Value::Null), |pattern: &Value, value| walk(pattern, value, "").is_ok());
    let has = || match value {
        Value::String(text) => text.contains(&operand.plain()),
        _ => value.items().iter().any(|item| fits(operand, Some(item))),
    };
    let mentions = || {
        actual.is_some_and(|actual| actual.plain().to_ascii_lowercase().contains(&operand.plain().to_ascii_lowercase()))
    };
    let bound = |is_within: fn(f64, f64) -> bool| {
        value.as_f64().zip(operand.as_f64()).is_some_and(|(number, limit)| is_within(number, limit))
    };
    let (holds, words) = match operator {
        "EXISTS" => {
            return demand(
                actual.is_some() == (*operand == true),
                path,
                || if *operand == true { "a value" } else { "nothing" }.into(),
                actual,
            );
        }
        "ALL" => return operand.items().iter().try_for_each(|pattern| walk(pattern, actual, path)),
        "EVERY" if value.is_array() => {
            return value
                .items()
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| walk(operand, Some(item), &format!("{path}.{index}")));
        }
        "COUNT" => {
            let count = value
                .as_array()
                .map(Vec::len)
                .or(value.as_object().map(|fields| fields.len()))
                .or(value.as_str().map(|text| text.chars().count()));
            return walk(
                operand,
                count.map(Value::from).as_ref(),
                &format!("the size of {}", path.trim_start_matches('.')),
            );
        }
        "IS" => (actual == Some(operand), "exactly"),
        "NOT" => (!fits(operand, actual), "anything but"),
        "HAS" => (has(), "something that contains"),
        "LACKS" => (!has(), "something without"),
        "MENTIONS" => (mentions(), "a mention of"),
        "OMITS" => (!mentions(), "no mention of"),
        "MIN" => (bound(|number, limit| number >= limit), "at least"),
        "MAX" => (bound(|number, limit| number <= limit), "at most"),
        "ANY" => (operand.items().iter().any(|pattern| fits(pattern, actual)), "one of"),
        "RISING" => {
            let numbers: Option<Vec<f64>> =
                value.items().iter().map(|item| operand.text().split('.').try_fold(item, child)?.as_f64()).collect();
            (
                numbers.is_some_and(|numbers| numbers.is_sorted_by(|earlier, later| earlier < later)),
                "a rise each time in",
            )
        }
        _ => (false, "a list in which each item is"),
    };
    demand(holds, path, || format!("{words} {}", show(Some(operand))), actual)
}
