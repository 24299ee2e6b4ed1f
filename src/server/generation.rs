//! Where SDK v1 and v2 differ. They share every layer, and ask here.

use serde_json::Value;

use crate::protocol::RpcError;
use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::protocol::shape::Issue;

/// v2 is `@modelcontextprotocol/server` 2.3.1, and v1 is `@modelcontextprotocol/sdk` 1.30.0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Generation {
    V1,
    #[default]
    V2,
}

use Generation::{V1, V2};

impl Generation {
    pub fn id(self) -> &'static str {
        ["v1", "v2"][self as usize]
    }

    /// Only v2 reads `_meta` envelopes, `inputResponses` and `requestState`.
    pub fn knows_modern_era(self) -> bool {
        self == V2
    }

    pub fn max_body_bytes(self) -> usize {
        if self == V1 { usize::MAX } else { 4 * 1024 * 1024 }
    }

    pub fn max_batch(self) -> usize {
        if self == V1 { usize::MAX } else { 100 }
    }

    /// v1 writes the code into the message.
    pub fn error(self, code: i64, message: impl Into<String>) -> RpcError {
        let message = message.into();
        RpcError::new(code, if self == V1 { format!("MCP error {code}: {message}") } else { message })
    }

    pub fn invalid_params(self, message: String) -> RpcError {
        self.error(code::INVALID_PARAMS, message)
    }

    pub fn outgoing_code(self, thrown: i64) -> i64 {
        if self == V2 && thrown == code::RESOURCE_NOT_FOUND { code::INVALID_PARAMS } else { thrown }
    }

    pub fn malformed_params(self, method: &str, dump: String) -> RpcError {
        match (self, method) {
            (V2, "tools/call") => RpcError::invalid_params(format!("Invalid tools/call request: {dump}")),
            _ => RpcError::internal(dump),
        }
    }

    pub fn unknown_tool_is_a_result(self) -> bool {
        self == V1
    }

    /// v1 takes an id of 0 for no id, so that such a request cannot be cancelled.
    pub fn can_cancel(self, id: &Value) -> bool {
        self == V2 || (*id != 0 && *id != "")
    }

    pub fn describe(self, issues: &[Issue]) -> String {
        let one = |issue: &Issue| match self {
            _ if issue.path.is_empty() => issue.message.clone(),
            V1 => format!("{} at {}", issue.message, bracketed_path(issue)),
            V2 => format!("{}: {}", issue.dotted_path(), issue.message),
        };
        issues.iter().map(one).collect::<Vec<_>>().join(if self == V1 { "\n" } else { ", " })
    }

    pub fn invalid_uri(self, uri: &str) -> RpcError {
        match self {
            V1 => RpcError::internal("Invalid URL"),
            V2 => RpcError::invalid_params(format!("Resource URI {uri} is invalid"))
                .with(object([("uri", uri.into()), ("reason", "invalid_uri".into())])),
        }
    }

    pub fn unknown_resource(self, uri: &str, normalised: &str) -> RpcError {
        match self {
            V1 => self.invalid_params(format!("Resource {normalised} not found")),
            V2 => RpcError::invalid_params(format!("Resource not found: {uri}")).with(object([("uri", uri.into())])),
        }
    }

    /// Finishes the lists that `McpServer` builds from its registrations.
    pub fn finish_listing(self, listing: &mut Value) {
        for key in ["tools", "prompts"].into_iter().filter(|_| self == V1) {
            for entry in listing.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten() {
                entry.remove("icons");
                if key == "tools" {
                    entry["execution"] = object([("taskSupport", "forbidden".into())]);
                }
            }
        }
    }
}

fn bracketed_path(issue: &Issue) -> String {
    let step = |(index, step): (usize, &Value)| match step {
        _ if index == 0 => step.plain(),
        Value::Number(_) => format!("[{step}]"),
        _ => format!(".{}", step.text()),
    };
    issue.path.iter().enumerate().map(step).collect()
}
