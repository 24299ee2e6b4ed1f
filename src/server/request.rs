//! A request that has a route, with its protocol fields taken out of `params` as the SDK does. This file holds no check.

use serde_json::Value;

use super::instance::Route;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{MAY_ASK_FOR_INPUT, MODERN_VERSION, Message, RpcError, envelope};
use crate::sandbox::Generation;
use crate::sandbox::protocol::ClientDescription;

pub struct Request {
    pub route: Route,
    pub method: String,
    /// The message, without the three fields below.
    pub json: Value,
    /// What a modern request says about itself, or null.
    pub envelope: Value,
    pub input_responses: Value,
    pub request_state: Option<Value>,
}

/// The kinds of thing that are registered by name.
#[derive(Clone, Copy, PartialEq)]
pub enum SubjectKind {
    Tool,
    Prompt,
    Resource,
    ResourceTemplate,
}

/// The registered thing that a request names.
pub struct Subject {
    pub kind: SubjectKind,
    pub name: String,
    /// Where the request names it.
    pub pointer: &'static str,
}

impl SubjectKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::ResourceTemplate => "resource template",
        }
    }
}

impl Request {
    pub fn unpack(message: Message, route: Route, generation: Generation) -> Self {
        let mut request = Self {
            route,
            method: message.method().to_owned(),
            json: message.json,
            envelope: Value::Null,
            input_responses: Value::Null,
            request_state: None,
        };
        if generation.knows_modern_era()
            && let Some(params) = request.json.get_mut("params")
        {
            request.envelope = envelope::lift(params).unwrap_or_default();
            request.input_responses = params.remove("inputResponses").map_or(Value::Null, without_wrapped_answers);
            let state = params.remove("requestState");
            if MAY_ASK_FOR_INPUT.contains(&request.method.as_str()) {
                request.request_state = state;
            }
        }
        request
    }

    pub fn params(&self) -> &Value {
        &self.json["params"]
    }

    /// The client, as a modern request describes it.
    pub fn modern_client(&self) -> ClientDescription {
        ClientDescription {
            capabilities: self.envelope[envelope::CLIENT_CAPABILITIES].clone(),
            info: self.envelope[envelope::CLIENT_INFO].clone(),
            version: Some(MODERN_VERSION),
        }
    }

    pub fn subject(&self) -> Option<Subject> {
        if self.route != Route::Registered {
            return None;
        }
        let completes_prompt = self.params()["ref"]["type"] == "ref/prompt";
        let (kind, pointer) = match self.method.as_str() {
            "tools/call" => (SubjectKind::Tool, "/params/name"),
            "prompts/get" => (SubjectKind::Prompt, "/params/name"),
            "resources/read" => (SubjectKind::Resource, "/params/uri"),
            "completion/complete" if completes_prompt => (SubjectKind::Prompt, "/params/ref/name"),
            "completion/complete" => (SubjectKind::ResourceTemplate, "/params/ref/uri"),
            _ => return None,
        };
        Some(Subject { kind, pointer, name: self.json.pointer(pointer).map(Loosely::plain).unwrap_or_default() })
    }

    pub fn calls_registered_tool(&self) -> bool {
        self.route == Route::Registered && self.method == "tools/call"
    }

    /// Becomes the request that a modern client would send after `asking`, an `input_required` result.
    pub fn retry_with(&mut self, answers: Value, asking: &Value) {
        self.input_responses = answers;
        self.request_state = asking.get("requestState").filter(|state| state.is_string()).cloned();
    }

    /// A tool's failure is a result, so that a model can read it. Any other is a JSON-RPC error.
    pub fn fail_with(&self, error: RpcError) -> Result<Value, RpcError> {
        if self.method == "tools/call" { Ok(tool_failure(error.message)) } else { Err(error) }
    }
}

pub fn text_block(text: String) -> Value {
    object([("type", "text".into()), ("text", text.into())])
}

fn tool_failure(message: String) -> Value {
    object([("content", vec![text_block(message)].into()), ("isError", true.into())])
}

/// An answer wrapped like a JSON-RPC message is dropped, so that the handler asks again.
fn without_wrapped_answers(responses: Value) -> Value {
    let Value::Object(mut responses) = responses else { return empty() };
    responses.retain(|_, response| response.is_object() && !response.has("method") && !response.has("result"));
    responses.into()
}
