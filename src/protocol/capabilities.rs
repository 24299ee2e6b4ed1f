//! What a client must have declared before a server may ask it for input.

use serde_json::Value;

use super::json::{Loosely, empty, object};

/// A capability, and the member of it that is needed, if any.
#[derive(Clone, Copy)]
pub struct Need(pub &'static str, pub Option<&'static str>);

impl Need {
    /// `None` for a method that is not an input request.
    pub fn of(method: &str, params: &Value) -> Option<Self> {
        match method {
            "elicitation/create" => {
                Some(Self("elicitation", Some(if params["mode"] == "url" { "url" } else { "form" })))
            }
            "sampling/createMessage" => {
                Some(Self("sampling", (params.has("tools") || params.has("toolChoice")).then_some("tools")))
            }
            "roots/list" => Some(Self("roots", None)),
            _ => None,
        }
    }

    pub fn is_met(self, declared: &Value) -> bool {
        declared.get(self.0).is_some_and(|capability| match self.1 {
            // A bare `elicitation: {}` has always meant forms.
            Some("form") => capability.has("form") || !capability.has("url"),
            Some(member) => capability.has(member),
            None => true,
        })
    }

    pub fn to_json(self) -> Value {
        object([(self.0, self.1.map_or_else(empty, |member| object([(member, empty())])))])
    }
}
