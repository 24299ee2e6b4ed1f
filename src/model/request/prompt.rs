//! How a server's request for input is put to the learner, and how their form becomes its answer.

use serde_json::{Value, json};

use crate::client::text_of;
use crate::protocol::json::Loosely;

pub struct Prompt {
    pub title: &'static str,
    pub message: String,
    pub schema: Value,
    pub is_elicitation: bool,
    /// Makes the answer from what the form holds.
    pub answer: fn(Value) -> Value,
}

impl Prompt {
    pub fn of(request: &Value) -> Self {
        let params = &request["params"];
        let one_text = |name: &str| json!({ "properties": { name: { "type": "string" } }, "required": [name] });
        match request["method"].text() {
            "sampling/createMessage" => Self {
                title: "The server asks your model. Write its reply",
                message: text_of(params),
                schema: one_text("text"),
                is_elicitation: false,
                answer: |form| {
                    let content = json!({ "type": "text", "text": form["text"].text() });
                    json!({ "role": "assistant", "content": content, "model": "you" })
                },
            },
            "roots/list" => Self {
                title: "The server asks for your roots",
                message: "Give a file:// URI.".into(),
                schema: one_text("uri"),
                is_elicitation: false,
                answer: |root| json!({ "roots": Vec::from_iter(root.has("uri").then_some(root)) }),
            },
            _ if params["mode"] == "url" => Self {
                title: "The server wants you to visit a page",
                message: format!("{}\n{}", params["message"].text(), params["url"].text()),
                schema: Value::Null,
                is_elicitation: true,
                answer: |_| json!({ "action": "accept" }),
            },
            _ => Self {
                title: "The server asks you",
                message: params["message"].plain(),
                schema: params["requestedSchema"].clone(),
                is_elicitation: true,
                answer: |content| json!({ "action": "accept", "content": content }),
            },
        }
    }
}
