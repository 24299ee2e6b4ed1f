//! Walks a tool's schemas, and finds where one is not JSON Schema at all. The common slips get words of their own.

use serde_json::Value;

use super::{catalogue, schema};
use crate::doctor::Findings;
use crate::protocol::json::{Loosely, clip};

const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];

/// A schema within a schema.
pub struct Part<'a> {
    /// The nearest property or definition that holds it. Empty at the top.
    name: &'a str,
    pub schema: &'a Value,
}

impl Part<'_> {
    /// Where it is, as words for a cause.
    pub fn place(&self) -> String {
        if self.name.is_empty() { "at the top".into() } else { format!("in `{}`", clip(self.name, 60)) }
    }
}

/// The schema and all those within it. Data such as `default` and `examples` is left out.
pub fn parts(schema: &Value) -> Vec<Part<'_>> {
    let mut parts = vec![Part { name: "", schema }];
    let mut next = 0;
    while let Some(&Part { name, schema }) = parts.get(next) {
        next += 1;
        for (keyword, inner) in schema.fields() {
            match keyword.as_str() {
                "properties" | "patternProperties" | "$defs" | "definitions" => {
                    parts.extend(inner.fields().map(|(name, schema)| Part { name, schema }));
                }
                "items" | "prefixItems" | "additionalProperties" | "anyOf" | "oneOf" | "allOf" | "not" => {
                    parts.extend(inner.one_or_many().iter().map(|schema| Part { name, schema }));
                }
                _ => {}
            }
        }
    }
    parts
}

pub fn check_validity(findings: &mut Findings, line: usize, tool: &Value) {
    for field in ["inputSchema", "outputSchema"].into_iter().filter(|field| tool[*field].is_object()) {
        let is_2020 = tool[field]["$schema"].as_str().is_none_or(|dialect| dialect.contains("2020-12"));
        if let Some((part, flaw)) =
            parts(&tool[field]).iter().find_map(|part| Some((part, flaw_of(part.schema, is_2020)?)))
        {
            let cause = format!("The `{field}` of `{}` is not valid: {}, {flaw}.", tool["name"].text(), part.place());
            findings.fault(line, &catalogue::VALID_SCHEMA, cause);
        } else if let Some(flaw) = schema::invalidity(&tool[field], field) {
            let cause = format!("A schema of `{}` is not valid: {flaw}.", tool["name"].text());
            findings.fault(line, &catalogue::VALID_SCHEMA, cause);
        }
    }
}

fn flaw_of(schema: &Value, is_2020: bool) -> Option<&'static str> {
    if !schema.is_object() && !schema.is_boolean() {
        return Some("a schema must be an object");
    }
    let is_type = |name: &Value| TYPES.contains(&name.text());
    let is_list_of = |list: &Value, fits: fn(&Value) -> bool| list.is_array() && list.items().iter().all(fits);
    schema.fields().find_map(|(keyword, value)| match keyword.as_str() {
        "type" if !is_type(value) && !is_list_of(value, is_type) => Some("`type` names no JSON type"),
        "required" if !is_list_of(value, Value::is_string) => Some("`required` must be a list of names"),
        "properties" if !value.is_object() => Some("`properties` must be an object"),
        "enum" if !value.is_array() => Some("`enum` must be a list"),
        "items" if is_2020 && value.is_array() => Some("`items` must be one schema, and a tuple needs `prefixItems`"),
        "exclusiveMinimum" | "exclusiveMaximum" if is_2020 && !value.is_number() => {
            Some("an exclusive bound must be a number")
        }
        _ => None,
    })
}
