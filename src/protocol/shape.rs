//! Checks the shape of protocol messages and reports in zod's words, which the SDKs put on the wire.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use super::json::{Loosely, object, pointer_step, safe_integer, type_name};

pub type Fields = &'static [(&'static str, Shape)];

pub enum Shape {
    Any,
    Text,
    Number,
    Integer,
    Boolean,
    /// A number from 0 to 1.
    Fraction,
    Base64,
    OneOf(&'static [&'static str]),
    Optional(&'static Shape),
    List(&'static Shape),
    Record(&'static Shape),
    /// Unknown keys are accepted, and dropped by [`Shape::strip`].
    Object(Fields),
    /// Unknown keys are kept.
    Loose(Fields),
    Either(&'static [Shape]),
    Both(&'static Shape, &'static Shape),
}

/// Why a value does not fit a schema: one of ours, or the learner's in the real zod.
#[derive(Debug, Deserialize, TS)]
pub struct Issue {
    #[ts(type = "(string | number)[]")]
    pub path: Vec<Value>,
    pub message: String,
    /// The members that zod prints before `path`.
    #[serde(skip)]
    details: Value,
}

impl Issue {
    pub fn dotted_path(&self) -> String {
        self.path.iter().map(Loosely::plain).collect::<Vec<_>>().join(".")
    }

    pub fn pointer(&self) -> String {
        self.path.iter().map(|step| pointer_step(&step.plain())).collect()
    }

    fn to_json(&self) -> Value {
        let mut json = self.details.clone();
        json["path"] = self.path.clone().into();
        json["message"] = self.message.as_str().into();
        json
    }

    /// zod lets a union report one member's issues when that member had the right type.
    fn is_refinement(&self) -> bool {
        matches!(self.details["code"].text(), "custom" | "too_big" | "too_small")
    }
}

/// What `String(zodError)` prints.
pub fn dump(issues: &[Issue]) -> String {
    format!("{:#}", listed(issues))
}

fn listed(issues: &[Issue]) -> Value {
    issues.iter().map(Issue::to_json).collect()
}

impl Shape {
    pub fn issues(&self, value: &Value) -> Vec<Issue> {
        self.check(Some(value))
    }

    pub fn names(&self, key: &str) -> bool {
        matches!(self, Self::Object(fields) | Self::Loose(fields) if fields.iter().any(|(name, _)| *name == key))
    }

    /// Drops the keys that a valid value has beyond this shape.
    pub fn strip(&self, value: &mut Value) {
        match (self, value) {
            (Self::Optional(inner), value) => inner.strip(value),
            (Self::List(inner), Value::Array(items)) => items.iter_mut().for_each(|item| inner.strip(item)),
            (Self::Object(fields) | Self::Loose(fields), Value::Object(map)) => {
                map.retain(|key, _| matches!(self, Self::Loose(_)) || self.names(key));
                for (name, shape) in *fields {
                    if let Some(field) = map.get_mut(*name) {
                        shape.strip(field);
                    }
                }
            }
            (Self::Either(members), value) => {
                if let Some(member) = members.iter().find(|member| member.issues(value).is_empty()) {
                    member.strip(value);
                }
            }
            _ => {}
        }
    }

    fn check(&self, value: Option<&Value>) -> Vec<Issue> {
        match (self, value) {
            (Self::Any, _) | (Self::Optional(_), None) => vec![],
            (Self::Text, Some(Value::String(_))) | (Self::Number, Some(Value::Number(_))) => vec![],
            (Self::Boolean, Some(Value::Bool(_))) => vec![],
            (Self::Optional(inner), _) => inner.check(value),
            (Self::Integer, Some(number @ Value::Number(_))) => integer_issue(number).into_iter().collect(),
            (Self::Fraction, Some(Value::Number(number))) => match number.as_f64() {
                Some(number) if number > 1.0 => vec![beyond("number", 1)],
                Some(number) if number < 0.0 => vec![beyond("number", 0)],
                _ => vec![],
            },
            (Self::Base64, Some(Value::String(text))) if is_base64(text) => vec![],
            (Self::Base64, Some(Value::String(_))) => {
                vec![issue(object([("code", "custom".into())]), "Invalid Base64 string".into())]
            }
            (Self::OneOf(options), Some(Value::String(text))) if options.contains(&text.as_str()) => vec![],
            (Self::OneOf(options), _) => vec![wrong_option(options)],
            (Self::List(inner), Some(Value::Array(items))) => {
                items.iter().enumerate().flat_map(|(index, item)| under(index, inner.issues(item))).collect()
            }
            (Self::Record(inner), Some(Value::Object(map))) => {
                map.iter().flat_map(|(key, field)| under(key.as_str(), inner.issues(field))).collect()
            }
            (Self::Object(fields) | Self::Loose(fields), Some(Value::Object(map))) => {
                fields.iter().flat_map(|(name, shape)| under(*name, shape.check(map.get(*name)))).collect()
            }
            (Self::Either(members), _) => either(members, value),
            (Self::Both(left, right), _) => left.check(value).into_iter().chain(right.check(value)).collect(),
            (Self::Text | Self::Base64, _) => vec![wrong_type("string", value)],
            (Self::Number | Self::Integer | Self::Fraction, _) => vec![wrong_type("number", value)],
            (Self::Boolean, _) => vec![wrong_type("boolean", value)],
            (Self::List(_), _) => vec![wrong_type("array", value)],
            (Self::Record(_), _) => vec![wrong_type("record", value)],
            (Self::Object(_) | Self::Loose(_), _) => vec![wrong_type("object", value)],
        }
    }
}

fn issue(details: Value, message: String) -> Issue {
    Issue { path: vec![], message, details }
}

fn under(step: impl Into<Value> + Copy, mut issues: Vec<Issue>) -> Vec<Issue> {
    issues.iter_mut().for_each(|issue| issue.path.insert(0, step.into()));
    issues
}

fn either(members: &[Shape], value: Option<&Value>) -> Vec<Issue> {
    let mut failures = vec![];
    for member in members {
        match member.check(value) {
            issues if issues.is_empty() => return issues,
            issues => failures.push(issues),
        }
    }
    let near: Vec<usize> = (0..failures.len()).filter(|&at| failures[at].iter().all(Issue::is_refinement)).collect();
    if let [only] = near[..] {
        return failures.swap_remove(only);
    }
    let errors = failures.iter().map(|issues| listed(issues)).collect();
    vec![issue(object([("code", "invalid_union".into()), ("errors", errors)]), "Invalid input".into())]
}

fn wrong_type(expected: &str, value: Option<&Value>) -> Issue {
    let format = (expected == "int").then_some("safeint");
    let details = object([("expected", expected.into()), ("format", format.into()), ("code", "invalid_type".into())]);
    issue(details, format!("Invalid input: expected {expected}, received {}", type_name(value)))
}

fn wrong_option(options: &[&str]) -> Issue {
    let lead = if options.len() == 1 { "Invalid input: expected" } else { "Invalid option: expected one of" };
    let details = object([("code", "invalid_value".into()), ("values", options.to_vec().into())]);
    issue(details, format!("{lead} \"{}\"", options.join("\"|\"")))
}

fn integer_issue(number: &Value) -> Option<Issue> {
    if safe_integer(number).is_some() {
        return None;
    }
    let float = number.as_f64()?;
    let limit = if float > 0.0 { (1 << 53) - 1 } else { 1 - (1 << 53) };
    Some(if float.fract() == 0.0 { beyond("int", limit) } else { wrong_type("int", Some(number)) })
}

/// A positive limit is an upper one.
fn beyond(origin: &str, limit: i64) -> Issue {
    let (code, bound, lead, sign) =
        if limit > 0 { ("too_big", "maximum", "Too big", "<=") } else { ("too_small", "minimum", "Too small", ">=") };
    let mut details = match origin {
        "int" => object([
            ("code", code.into()),
            (bound, limit.into()),
            ("note", "Integers must be within the safe integer range.".into()),
            ("origin", origin.into()),
        ]),
        _ => object([("origin", origin.into()), ("code", code.into()), (bound, limit.into())]),
    };
    details["inclusive"] = true.into();
    issue(details, format!("{lead}: expected {origin} to be {sign}{limit}"))
}

/// As lenient as `atob`.
fn is_base64(text: &str) -> bool {
    const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let packed: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    GeneralPurpose::new(&base64::alphabet::STANDARD, LENIENT).decode(packed).is_ok()
}
