//! The methods that the SDK answers without any code of the learner's.

use serde_json::Value;

use super::super::connection::Connection;
use super::super::validation::Call;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{LEGACY_VERSIONS, MODERN_VERSION};
use crate::trace::{Trace, rules};

pub fn answer(connection: &Connection, Call { method, params, .. }: &Call, trace: &Trace) -> Value {
    let made = &connection.made;
    let instructions = made["options"]["instructions"].as_str().filter(|text| !text.is_empty()).into();
    let mut capabilities = made["capabilities"].clone();
    let result = match method.as_str() {
        "initialize" => {
            let version = shake_hands(connection, params, trace).into();
            object([
                ("protocolVersion", version),
                ("capabilities", capabilities),
                ("serverInfo", made["info"].clone()),
                ("instructions", instructions),
            ])
        }
        "server/discover" => {
            capabilities.remove("tasks");
            object([
                ("supportedVersions", vec![MODERN_VERSION].into()),
                ("capabilities", capabilities),
                ("instructions", instructions),
            ])
        }
        "logging/setLevel" => {
            connection.log_level.replace(Some(params["level"].plain()));
            empty()
        }
        _ => empty(),
    };
    trace.pass(rules::BUILT_IN, format!("The SDK answers `{method}` itself"));
    result
}

fn shake_hands(connection: &Connection, params: &Value, trace: &Trace) -> &'static str {
    let wanted = params["protocolVersion"].text();
    let agreed = LEGACY_VERSIONS.into_iter().find(|known| *known == wanted).unwrap_or(LEGACY_VERSIONS[0]);
    let mut capabilities = params["capabilities"].clone();
    if capabilities["elicitation"] == empty() {
        capabilities["elicitation"]["form"] = empty();
    }
    connection.peer.replace(object([
        ("capabilities", capabilities),
        ("info", params["clientInfo"].clone()),
        ("version", agreed.into()),
    ]));
    let text = match agreed == wanted {
        true => format!("Both sides speak `{agreed}`"),
        false => format!("The server does not speak `{wanted}` by handshake, so it offers `{agreed}`"),
    };
    trace.pass(rules::HANDSHAKE, text);
    agreed
}
