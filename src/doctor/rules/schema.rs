//! The part of JSON Schema that tools commonly use. Other keywords pass, so a mismatch found here is certain.

use serde_json::Value;

use crate::doctor::mask::MASK;
use crate::protocol::json::{Loosely, clip, type_name};

pub fn mismatch(schema: &Value, value: &Value, path: &str) -> Option<String> {
    let actual = type_name(Some(value));
    let is_type = |wanted: &Value| {
        wanted == actual || (wanted == "integer" && value.as_f64().is_some_and(|number| number.fract() == 0.0))
    };
    let size = value.as_f64().or(value.as_str().map(|text| text.chars().count() as f64));
    let (low, high) = if value.is_string() { ("minLength", "maxLength") } else { ("minimum", "maximum") };
    let beyond = |key: &str, is_beyond: fn(f64, f64) -> bool| {
        size.zip(schema[key].as_f64()).is_some_and(|(size, limit)| is_beyond(size, limit))
    };
    if value.text().starts_with(MASK) {
        None
    } else if schema.get("type").is_some_and(|wanted| !is_type(wanted) && !wanted.items().iter().any(is_type)) {
        Some(format!("`{path}` should be of type {}, not {actual}", schema["type"].plain()))
    } else if schema["enum"].as_array().is_some_and(|options| !options.contains(value))
        || schema.get("const").is_some_and(|only| only != value)
    {
        Some(format!("`{path}` may not be {}", clip(&value.to_string(), 60)))
    } else if beyond(low, |size, limit| size < limit) || beyond(high, |size, limit| size > limit) {
        Some(format!("`{path}` is outside its `{low}` and `{high}`"))
    } else if let Some(name) =
        schema["required"].items().iter().find(|name| value.is_object() && !value.has(name.text()))
    {
        Some(format!("`{path}.{}` is required", name.text()))
    } else {
        let field = |(name, field): (&String, &Value)| match schema["properties"].get(name) {
            Some(inner) => mismatch(inner, field, &format!("{path}.{name}")),
            None => (schema["additionalProperties"] == false && !schema.has("patternProperties"))
                .then(|| format!("`{path}.{name}` is not allowed")),
        };
        let has_one_item_schema = schema["items"].is_object() && !schema.has("prefixItems");
        let items = if has_one_item_schema { value.items() } else { &[] };
        let item = |(index, item)| mismatch(&schema["items"], item, &format!("{path}.{index}"));
        value.fields().find_map(field).or_else(|| items.iter().enumerate().find_map(item))
    }
}
