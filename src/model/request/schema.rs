//! Reads a JSON Schema as the kinds of value that it allows.

use serde_json::Value;

use crate::protocol::json::{self, Loosely, empty};

/// A schema may refer to itself.
const MAX_NESTING: usize = 8;
const MAX_VARIANTS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Text,
    Number,
    /// Each option's value and label.
    Choice(Vec<(Value, String)>),
    Null,
    /// With named properties.
    Object,
    List,
    /// What only JSON can express, such as a map with any keys.
    Any,
}

/// One alternative of a union, or the whole of a plain schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub kind: Kind,
    pub schema: Value,
}

/// `root` is the schema that `$ref` points into. There is always at least one, and null comes last.
pub fn variants_of(schema: &Value, root: &Value) -> Vec<Variant> {
    let mut found = vec![];
    collect(schema, root, MAX_NESTING, &mut found);
    let (nulls, mut variants): (Vec<_>, Vec<_>) = found.into_iter().partition(|it| it.kind == Kind::Null);
    variants.extend(nulls.into_iter().take(1));
    if variants.is_empty() {
        variants.push(Variant { kind: Kind::Any, schema: empty() });
    }
    variants
}

fn collect(schema: &Value, root: &Value, nesting: usize, found: &mut Vec<Variant>) {
    if nesting == 0 || found.len() >= MAX_VARIANTS {
        return;
    }
    let mut schema = if schema.is_object() { schema.clone() } else { empty() };
    if let Some(reference) = schema.remove("$ref") {
        let target = reference.text().strip_prefix('#').and_then(|pointer| root.pointer(pointer));
        return collect(&merged(target.unwrap_or(&Value::Null), &schema), root, nesting - 1, found);
    }
    if let Some(parts) = schema.remove("allOf") {
        for part in parts.items() {
            let mut resolved = vec![];
            collect(part, root, nesting / 2, &mut resolved);
            schema = merged(if let [only] = &resolved[..] { &only.schema } else { part }, &schema);
        }
        return collect(&schema, root, nesting - 1, found);
    }
    if let Some(branches) = schema.remove("anyOf").or_else(|| schema.remove("oneOf")) {
        let branches = branches.items();
        if !branches.is_empty() && branches.iter().all(|branch| branch.has("const")) {
            let options = branches.iter().map(|branch| option(&branch["const"], &branch["title"])).collect();
            return found.push(Variant { kind: Kind::Choice(options), schema });
        }
        return branches.iter().for_each(|branch| collect(&merged(&schema, branch), root, nesting - 1, found));
    }
    let listed = schema.get("const").map_or(schema["enum"].items(), std::slice::from_ref);
    if !listed.is_empty() {
        let options = listed.iter().enumerate().map(|(at, value)| option(value, &schema["enumNames"][at])).collect();
        return found.push(Variant { kind: Kind::Choice(options), schema });
    }
    let types = schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
    for name in types {
        let mut schema = schema.clone();
        schema["type"] = name;
        found.push(Variant { kind: kind_of(&schema), schema });
    }
}

fn option(value: &Value, title: &Value) -> (Value, String) {
    (value.clone(), title.as_str().map_or_else(|| value.plain(), str::to_owned))
}

fn kind_of(schema: &Value) -> Kind {
    let has_properties = schema["properties"].fields().next().is_some();
    match schema["type"].text() {
        "string" => Kind::Text,
        "number" | "integer" => Kind::Number,
        "boolean" => Kind::Choice([true, false].map(|value| option(&value.into(), &Value::Null)).into()),
        "null" => Kind::Null,
        "array" => Kind::List,
        "object" | "" if has_properties => Kind::Object,
        _ => Kind::Any,
    }
}

/// `top` wins, but both keep their properties.
fn merged(base: &Value, top: &Value) -> Value {
    let mut merged = if base.is_object() { base.clone() } else { empty() };
    for (key, value) in top.fields() {
        match (key.as_str(), &mut merged[key], value) {
            ("properties", Value::Object(own), Value::Object(more)) => own.extend(more.clone()),
            ("required", Value::Array(own), Value::Array(more)) => own.extend(more.clone()),
            (_, own, _) => *own = value.clone(),
        }
    }
    merged
}

impl Variant {
    pub fn label(&self) -> String {
        let type_name = self.schema["type"].as_str();
        match &self.kind {
            Kind::Object => match self.constants().next() {
                Some((name, value)) => format!("{name}: {}", value.plain()),
                None => {
                    let names: Vec<&str> = self.schema["properties"].fields().map(|(name, _)| name.as_str()).collect();
                    format!("{{ {} }}", json::clip(&names.join(", "), 24))
                }
            },
            Kind::Choice(_) if type_name != Some("boolean") => "choice".into(),
            Kind::Any => type_name.map_or("any JSON".into(), |name| format!("{name}, as JSON")),
            _ => type_name.unwrap_or_default().into(),
        }
    }

    /// The properties that tell the objects of a union apart.
    fn constants(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.schema["properties"].fields().filter_map(|(name, property)| Some((name, property.get("const")?)))
    }

    /// Whether its control can show the value exactly.
    pub fn can_show(&self, value: &Value) -> bool {
        match &self.kind {
            // A text box drops line breaks.
            Kind::Text => value.as_str().is_some_and(|text| !text.contains(['\n', '\r'])),
            Kind::Number => value.is_number(),
            Kind::Choice(options) => options.iter().any(|(option, _)| option == value),
            Kind::Null => value.is_null(),
            Kind::Object => value.is_object(),
            Kind::List => value.is_array(),
            Kind::Any => true,
        }
    }

    /// Of the variants that can show a value, the one with most of this is taken.
    pub fn likeness(&self, value: &Value) -> usize {
        let same_constants = self.constants().filter(|(name, constant)| value.get(name) == Some(constant)).count();
        1000 * same_constants + value.fields().filter(|(name, _)| self.schema["properties"].has(name)).count()
    }

    pub fn takes_text(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Number | Kind::Any)
    }

    pub fn first_value(&self) -> Value {
        if let Some(default) = self.schema.get("default").filter(|default| self.can_show(default)) {
            return default.clone();
        }
        match &self.kind {
            Kind::Text => "".into(),
            Kind::Number => {
                self.schema.get("minimum").filter(|it| it.as_f64() > Some(0.0)).cloned().unwrap_or(0.into())
            }
            Kind::Choice(options) => options[0].0.clone(),
            Kind::Null => Value::Null,
            Kind::Object | Kind::Any => self.constants().map(|(name, value)| (name.clone(), value.clone())).collect(),
            Kind::List => Value::Array(vec![]),
        }
    }

    pub fn item_schema(&self, index: usize) -> &Value {
        // Before draft 2020-12, a tuple's `items` was a list.
        let of_tuple = self.schema["prefixItems"].get(index).or(self.schema["items"].get(index));
        of_tuple.unwrap_or(&self.schema["items"])
    }

    /// Its default and its limits, in words.
    pub fn notes(&self) -> Vec<String> {
        const NOTES: [(&str, &str, &str); 12] = [
            ("default", "default ", ""),
            ("minimum", "at least ", ""),
            ("exclusiveMinimum", "over ", ""),
            ("maximum", "at most ", ""),
            ("exclusiveMaximum", "under ", ""),
            ("multipleOf", "a multiple of ", ""),
            ("minLength", "length at least ", ""),
            ("maxLength", "length at most ", ""),
            ("minItems", "", " or more items"),
            ("maxItems", "", " or fewer items"),
            ("format", "format ", ""),
            ("pattern", "matches ", ""),
        ];
        // zod gives each integer the limits of JavaScript's numbers, and each format a long pattern.
        let is_noise = |key: &str, value: &Value| {
            value.as_f64().is_some_and(|limit| limit.abs() > 9e15) || (key == "pattern" && self.schema.has("format"))
        };
        let note = |(key, before, after): &(&str, &str, &str)| {
            let value = self.schema.get(key).filter(|value| !is_noise(key, value))?;
            let text = if *key == "default" { value.to_string() } else { value.plain() };
            Some(format!("{before}{}{after}", json::clip(&text, 60)))
        };
        NOTES.iter().filter_map(note).collect()
    }
}
