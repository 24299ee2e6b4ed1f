//! A form built from a JSON Schema: for a tool's arguments, and for what a server asks the user.

use leptos::prelude::*;
use serde_json::Value;

use crate::protocol::json::{self, Loosely, empty};

const MAX_FIELDS: usize = 60;

/// Edits the object in `values`. An empty field is left out of it.
pub fn view(schema: &Value, values: RwSignal<Value>) -> AnyView {
    let field = |(name, field): (&String, &Value)| {
        let is_required = schema["required"].items().iter().any(|required| required == name);
        let title =
            format!("{}{}", field["title"].as_str().unwrap_or(name), if is_required { "" } else { " (optional)" });
        let description = field["description"].text().to_owned();
        view! { <label title=description><span>{title}</span>{control(name, field, values)}</label> }
    };
    view! { <div class="fields">{schema["properties"].fields().take(MAX_FIELDS).map(field).collect::<Vec<_>>()}</div> }
        .into_any()
}

fn control(name: &str, field: &Value, values: RwSignal<Value>) -> AnyView {
    let kind = field["type"].text().to_owned();
    let name = name.to_owned();
    let shown = values.read_untracked().get(&name).cloned();
    let store = move |value: Option<Value>| {
        values.update(|values| {
            if !values.is_object() {
                *values = empty();
            }
            match value {
                Some(value) => values[&name] = value,
                None => {
                    values.remove(&name);
                }
            }
        });
    };
    let titled = field["oneOf"].items().iter().filter_map(|option| option.get("const").cloned());
    let choices: Vec<Value> = if kind == "boolean" {
        vec![true.into(), false.into()]
    } else {
        field["enum"].items().iter().cloned().chain(titled).collect()
    };
    if !choices.is_empty() {
        let option = |choice: &Value| {
            let is_chosen = shown.as_ref() == Some(choice);
            view! { <option value=choice.to_string() selected=is_chosen>{choice.plain()}</option> }
        };
        let options: Vec<_> = choices.iter().map(option).collect();
        let choose = move |event| store(json::parse(&event_target_value(&event)).ok());
        return view! { <select on:change=choose><option value="">"–"</option>{options}</select> }.into_any();
    }
    let hint = if kind == "string" || kind.is_empty() { field["description"].text().to_owned() } else { kind.clone() };
    // What does not fit the type is sent as text, so that the server's refusal can be seen.
    let read = move |text: String| match json::parse(&text) {
        _ if text.is_empty() => None,
        Ok(value) if kind != "string" => Some(value),
        _ => Some(text.into()),
    };
    let text = shown.as_ref().map(Loosely::plain).unwrap_or_default();
    let edit = move |event| store(read(event_target_value(&event)));
    view! { <input type="text" autocomplete="off" placeholder=hint value=text on:input=edit /> }.into_any()
}
