//! What a client must have declared before a server may ask it for input.

use serde_json::Value;

use super::json::{Loosely, empty, object};

#[derive(Clone, Copy)]
pub struct Need {
    pub capability: &'static str,
    /// The member of that capability, if one is needed too.
    pub member: Option<&'static str>,
}

impl Need {
    /// `None` for a method that is not an input request.
    pub fn of(method: &str, params: &Value) -> Option<Self> {
        let (capability, member) = match method {
            "elicitation/create" if params["mode"] == "url" => ("elicitation", Some("url")),
            "elicitation/create" => ("elicitation", Some("form")),
            "sampling/createMessage" if params.has("tools") || params.has("toolChoice") => ("sampling", Some("tools")),
            "sampling/createMessage" => ("sampling", None),
            "roots/list" => ("roots", None),
            _ => return None,
        };
        Some(Self { capability, member })
    }

    pub fn is_met(self, declared: &Value) -> bool {
        declared.get(self.capability).is_some_and(|capability| match self.member {
            // A bare `elicitation: {}` has always meant forms.
            Some("form") => capability.has("form") || !capability.has("url"),
            Some(member) => capability.has(member),
            None => true,
        })
    }

    pub fn to_json(self) -> Value {
        object([(self.capability, self.member.map_or_else(empty, |member| object([(member, empty())])))])
    }
}
