//! Holds what was observed to what a lesson expects. Tables match in part; keys in capitals are operators.

use serde_json::Value;

use crate::protocol::json::{self, Loosely, clip};

pub const OPERATORS: [&str; 15] = [
    "IS", "NOT", "EXISTS", "HAS", "LACKS", "MENTIONS", "OMITS", "MIN", "MAX", "COUNT", "ANY", "ALL", "EVERY", "RISING",
    "JSON",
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
    let literally = |holds| demand(holds, path, || describe(expected), actual);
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
    let holds = match operator {
        "EXISTS" => actual.is_some() == (*operand == true),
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
        "JSON" => match json::parse(value.text()) {
            Ok(parsed) => return walk(operand, Some(&parsed), path),
            Err(_) => false,
        },
        "IS" => actual == Some(operand),
        "NOT" => !fits(operand, actual),
        "HAS" => has(),
        "LACKS" => !has(),
        "MENTIONS" => mentions(),
        "OMITS" => !mentions(),
        "MIN" => bound(|number, limit| number >= limit),
        "MAX" => bound(|number, limit| number <= limit),
        "ANY" => operand.items().iter().any(|pattern| fits(pattern, actual)),
        "RISING" => {
            let numbers: Option<Vec<f64>> =
                value.items().iter().map(|item| operand.text().split('.').try_fold(item, child)?.as_f64()).collect();
            numbers.is_some_and(|numbers| numbers.is_sorted_by(|earlier, later| earlier < later))
        }
        _ => false,
    };
    demand(holds, path, || in_words(operator, operand), actual)
}

fn in_words(key: &str, operand: &Value) -> String {
    let lead = match key {
        "EXISTS" => return if *operand == true { "present" } else { "absent" }.into(),
        "ANY" | "ALL" => {
            return operand.items().iter().map(describe).collect::<Vec<_>>().join(if key == "ANY" {
                " or "
            } else {
                " and "
            });
        }
        "IS" => return format!("exactly {}", show(Some(operand))),
        "NOT" => "anything but",
        "HAS" => "containing",
        "LACKS" => "without",
        "MENTIONS" => "mentioning",
        "OMITS" => "not mentioning",
        "MIN" => "at least",
        "MAX" => "at most",
        "COUNT" => "of size",
        "EVERY" => "a list whose items are all",
        "RISING" => "always rising in",
        "JSON" => "JSON text for",
        field => return format!("{field}: {}", describe(operand)),
    };
    format!("{lead} {}", describe(operand))
}

fn describe(pattern: &Value) -> String {
    let parts: Vec<String> = pattern.fields().map(|(key, operand)| in_words(key, operand)).collect();
    match pattern {
        Value::Array(items) => format!("[{}]", items.iter().map(describe).collect::<Vec<_>>().join(", ")),
        _ if parts.is_empty() => show(Some(pattern)),
        _ if pattern.fields().all(|(key, _)| OPERATORS.contains(&key.as_str())) => parts.join(" and "),
        _ => format!("{{ {} }}", parts.join(", ")),
    }
}
