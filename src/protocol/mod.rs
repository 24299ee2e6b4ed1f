//! The vocabulary of MCP: messages, revisions, headers and what each of them means.

pub mod capabilities;
pub mod envelope;
pub mod headers;
pub mod json;
pub mod meanings;
pub mod message;
pub mod param_headers;
pub mod schemas;
pub mod shape;

pub use headers::Headers;
pub use message::{Kind, Message, RpcError};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub const MODERN_VERSION: &str = "2026-07-28";
pub const LEGACY_VERSIONS: [&str; 5] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];

/// The methods that may answer `input_required`.
pub const MAY_ASK_FOR_INPUT: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];
/// The methods whose modern results carry `ttlMs` and `cacheScope`.
pub const CACHEABLE: [&str; 6] =
    ["tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read", "server/discover"];
pub const LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

const MODERN_ONLY: [&str; 3] = ["server/discover", "subscriptions/listen", "notifications/subscriptions/acknowledged"];
const LEGACY_ONLY: [&str; 16] = [
    "initialize",
    "ping",
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
    "tasks/get",
    "tasks/result",
    "tasks/list",
    "tasks/cancel",
    "sampling/createMessage",
    "elicitation/create",
    "roots/list",
    "notifications/initialized",
    "notifications/roots/list_changed",
    "notifications/tasks/status",
    "notifications/elicitation/complete",
];

/// Modern requests describe themselves; legacy ones rely on an `initialize` handshake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Era {
    #[default]
    Modern,
    Legacy,
}

impl Era {
    /// Versions are dates, so they sort as text.
    pub fn of(version: &str) -> Self {
        if version >= MODERN_VERSION { Self::Modern } else { Self::Legacy }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Modern => "modern",
            Self::Legacy => "legacy",
        }
    }

    pub fn newest_version(self) -> &'static str {
        match self {
            Self::Modern => MODERN_VERSION,
            Self::Legacy => LEGACY_VERSIONS[0],
        }
    }

    /// True for a method that only the other era defines.
    pub fn lacks(self, method: &str) -> bool {
        match self {
            Self::Modern => LEGACY_ONLY.contains(&method),
            Self::Legacy => MODERN_ONLY.contains(&method),
        }
    }
}
