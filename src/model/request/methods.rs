//! The requests that the form offers, and the schema of each.

use serde_json::{Value, json};

use super::form::Subject;
use crate::model::bench::{List, Listing};
use crate::protocol::json::{self, Loosely, object};

const ARGUMENTS: &str = "/params/arguments";
/// Each method, with the `params` to start from.
const METHODS: [(&str, &str); 13] = [
    ("server/discover", ""),
    ("tools/list", ""),
    ("resources/list", ""),
    ("resources/templates/list", ""),
    ("resources/read", r#"{"uri":""}"#),
    ("prompts/list", ""),
    ("prompts/get", r#"{"name":""}"#),
    ("completion/complete", r#"{"ref":{"type":"ref/prompt","name":""},"argument":{"name":"","value":""}}"#),
    ("subscriptions/listen", r#"{"notifications":{"toolsListChanged":true}}"#),
    ("initialize", ""),
    ("ping", ""),
    ("logging/setLevel", r#"{"level":"info"}"#),
    ("notifications/cancelled", r#"{"requestId":1}"#),
];

/// Each is a method, perhaps followed by a space and the name of a tool, a prompt or a resource.
pub fn choices(listing: &Listing) -> Vec<String> {
    let lists = [
        ("tools/call", &listing.tools, "name"),
        ("prompts/get", &listing.prompts, "name"),
        ("resources/read", &listing.resources, "uri"),
        ("resources/read", &listing.templates, "uriTemplate"),
    ];
    let mut choices = vec![];
    for (method, list, key) in lists {
        choices.extend(list.iter().flat_map(|list| list.iter()).map(|item| format!("{method} {}", item[key].text())));
    }
    choices.extend(METHODS.map(|(method, _)| method.to_owned()));
    choices
}

pub fn choice_of(message: &Value, listing: &Listing) -> String {
    let method = message["method"].text();
    let params = &message["params"];
    let named = params["name"].as_str().or(params["uri"].as_str()).map(|name| format!("{method} {name}"));
    named.filter(|named| method == "tools/call" || choices(listing).contains(named)).unwrap_or(method.into())
}

pub fn first_message(choice: &str) -> Value {
    let (method, name) = choice.split_once(' ').map_or((choice, None), |(method, name)| (method, Some(name)));
    let params = match (method, name) {
        ("resources/read", Some(uri)) => json!({ "uri": uri }),
        (_, Some(name)) => json!({ "name": name, "arguments": {} }),
        (_, None) => example_params(method),
    };
    object([("method", method.into()), ("params", params)])
}

fn example_params(method: &str) -> Value {
    let example = METHODS.iter().find(|(own, _)| *own == method).and_then(|(_, params)| json::parse(params).ok());
    example.unwrap_or_default()
}

pub fn find<'a>(list: &'a List, name: &Value) -> Option<&'a Value> {
    list.as_ref()?.iter().find(|item| item["name"] == *name)
}

pub fn subject_of(message: &Value, listing: &Listing) -> Subject {
    let method = message["method"].text();
    let name = &message["params"]["name"];
    match (method, find(&listing.prompts, name)) {
        ("tools/call", _) if name.is_string() => {
            let schema = find(&listing.tools, name).map(|tool| tool["inputSchema"].clone());
            Subject { pointer: ARGUMENTS, schema: schema.unwrap_or_default() }
        }
        ("prompts/get", Some(prompt)) => Subject { pointer: ARGUMENTS, schema: schema_of_prompt(prompt) },
        _ => {
            let mut schema = schema_of_example(&example_params(method));
            if method.ends_with("/list") {
                schema["properties"]["cursor"] = json!({ "type": "string" });
            }
            Subject { pointer: "/params", schema }
        }
    }
}

/// A prompt's arguments are all strings.
fn schema_of_prompt(prompt: &Value) -> Value {
    let arguments = prompt["arguments"].items();
    let property = |it: &Value| {
        (it["name"].plain(), object([("type", "string".into()), ("description", it["description"].clone())]))
    };
    let required = arguments.iter().filter(|argument| argument["required"] == true).map(|it| it["name"].clone());
    object([("properties", arguments.iter().map(property).collect()), ("required", required.collect())])
}

fn schema_of_example(example: &Value) -> Value {
    object([
        ("type", json::type_name(Some(example)).into()),
        ("properties", example.fields().map(|(key, value)| (key.clone(), schema_of_example(value))).collect()),
        ("required", example.fields().map(|(key, _)| key.as_str()).collect()),
    ])
}
