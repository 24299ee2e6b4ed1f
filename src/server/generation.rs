//! Where SDK v1 and v2 behave differently in the checks that Rust makes. Differences of codes and words are in `sdk_wording.rs`,
//! and those in registering, listing and applying schemas are in `sandbox/runtime/sdk/`.

use serde_json::Value;

use crate::protocol::json::{Loosely, object};
use crate::protocol::meanings::code;
use crate::sandbox::Generation::{self, V1, V2};

impl Generation {
    pub fn id(self) -> &'static str {
        self.into()
    }

    /// Only v2 reads `_meta` envelopes, `inputResponses` and `requestState`, and adapts results to the client's era.
    /// Only v1 refuses `params.task`.
    pub fn knows_modern_era(self) -> bool {
        self == V2
    }

    /// The code on the wire for an error that was thrown with this one.
    pub(super) fn outgoing_code(self, thrown: i64) -> i64 {
        if self == V2 && thrown == code::RESOURCE_NOT_FOUND { code::INVALID_PARAMS } else { thrown }
    }

    pub(super) fn unknown_tool_is_a_result(self) -> bool {
        self == V1
    }

    /// v1 takes an id of 0 for no id, so that such a request cannot be cancelled.
    pub(super) fn can_cancel(self, id: &Value) -> bool {
        self == V2 || (*id != 0 && *id != "")
    }

    /// Finishes the lists that `McpServer` builds from its registrations.
    pub(super) fn finish_listing(self, listing: &mut Value) {
        if self == V2 {
            return;
        }
        for key in ["tools", "prompts"] {
            let Some(Value::Array(entries)) = listing.get_mut(key) else { continue };
            for entry in entries {
                entry.remove("icons");
                if key == "tools" {
                    entry["execution"] = object([("taskSupport", "forbidden".into())]);
                }
            }
        }
    }
}
