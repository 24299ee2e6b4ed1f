//! The methods that the SDK answers without any code of the learner's.

use serde_json::Value;

use super::instance::Instance;
use super::request::Request;
use crate::protocol::json::{Loosely, empty, object};
use crate::protocol::{LEGACY_VERSIONS, MODERN_VERSION};
use crate::sandbox::protocol::ClientDescription;
use crate::trace::{Rule, Trace};

pub fn answer(instance: &Instance, request: &Request, trace: &Trace) -> Value {
    let description = &instance.description;
    let instructions = description.instructions.as_deref().filter(|text| !text.is_empty()).into();
    let mut capabilities = description.capabilities.clone();
    let result = match request.method.as_str() {
        "initialize" => object([
            ("protocolVersion", shake_hands(instance, request.params(), trace).into()),
            ("capabilities", capabilities),
            ("serverInfo", description.info.clone()),
            ("instructions", instructions),
        ]),
        "server/discover" => {
            capabilities.remove("tasks");
            object([
                ("supportedVersions", vec![MODERN_VERSION].into()),
                ("capabilities", capabilities),
                ("instructions", instructions),
            ])
        }
        "logging/setLevel" => {
            instance.session.borrow_mut().log_level = Some(request.params()["level"].plain());
            empty()
        }
        _ => empty(),
    };
    trace.pass(Rule::BuiltIn, format!("The SDK answers `{}` itself", request.method));
    result
}

/// Gives the version that the two sides will speak.
fn shake_hands(instance: &Instance, params: &Value, trace: &Trace) -> &'static str {
    let wanted = params["protocolVersion"].text();
    let agreed = LEGACY_VERSIONS.into_iter().find(|known| *known == wanted).unwrap_or(LEGACY_VERSIONS[0]);
    let mut capabilities = params["capabilities"].clone();
    if capabilities["elicitation"] == empty() {
        capabilities["elicitation"]["form"] = empty();
    }
    let info = params["clientInfo"].clone();
    instance.session.borrow_mut().client = ClientDescription { capabilities, info, version: Some(agreed) };
    if agreed == wanted {
        trace.pass(Rule::Handshake, format!("Both sides speak `{agreed}`"));
    } else {
        let text = format!("The server does not speak `{wanted}` by handshake, so it offers `{agreed}`");
        trace.pass(Rule::Handshake, text);
    }
    agreed
}
