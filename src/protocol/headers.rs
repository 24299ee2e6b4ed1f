//! HTTP headers, and the ones in which MCP mirrors a message's body.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

pub const VERSION: &str = "MCP-Protocol-Version";
pub const METHOD: &str = "Mcp-Method";
pub const NAME: &str = "Mcp-Name";
pub const SESSION: &str = "Mcp-Session-Id";
pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[ts(rename = "HeaderList")]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn of(pairs: &[(&str, &str)]) -> Self {
        Self(pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
    }

    /// Repeated headers are joined, as the Fetch API does.
    pub fn get(&self, name: &str) -> Option<String> {
        let matching = self.0.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
        matching
            .map(|(_, value)| value.trim_matches([' ', '\t']).to_owned())
            .reduce(|all, next| format!("{all}, {next}"))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        match self.0.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, old)) => *old = value.into(),
            None => self.0.push((name.into(), value.into())),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    }

    /// Whether `Content-Type` names this type, whatever its case and parameters.
    pub fn is_type(&self, media_type: &str) -> bool {
        let value = self.get("Content-Type").unwrap_or_default();
        let (essence, parameters) = value.split_once(';').unwrap_or((&value, ""));
        let has_bare_comma = parameters.split('"').step_by(2).any(|unquoted| unquoted.contains(','));
        essence.trim().eq_ignore_ascii_case(media_type) && !has_bare_comma
    }

    pub fn accepts(&self, media_type: &str) -> bool {
        self.get("Accept").is_some_and(|accept| accept.contains(media_type))
    }
}

/// A header that does not say what the body says.
pub struct Mismatch {
    /// The header at fault.
    pub name: String,
    /// What the SDK reports as the header: its value, its name or "(missing)".
    pub reported: String,
    pub detail: String,
}

impl Mismatch {
    pub fn new(name: &str, reported: Option<&str>, detail: String) -> Self {
        Self { name: name.into(), reported: reported.unwrap_or("(missing)").into(), detail }
    }
}

/// The field of `params` that `Mcp-Name` mirrors.
pub fn name_field(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

/// Holds the version and method headers, where they are present, to a modern message.
pub fn check_agreement(headers: &Headers, version: &str, method: &str, is_request: bool) -> Result<(), Mismatch> {
    if let Some(given) = headers.get(VERSION).filter(|given| given != version) {
        let subject = if is_request { "body" } else { "notification" };
        let detail =
            format!("the {subject} envelope names protocol version {version} but the {VERSION} header names {given}");
        return Err(Mismatch::new(VERSION, Some(&given), detail));
    }
    let compared = is_request || super::Era::of(version) == super::Era::Modern;
    if compared && let Some(given) = headers.get(METHOD).filter(|given| given != method) {
        let subject = if is_request { "body" } else { "notification body" };
        let detail = format!("the {subject} names method {method} but the {METHOD} header names {given}");
        return Err(Mismatch::new(METHOD, Some(&given), detail));
    }
    Ok(())
}

/// A modern request must carry both.
pub fn check_presence(headers: &Headers, version: &str, method: &str) -> Result<(), Mismatch> {
    let (name, claim) = match (headers.get(VERSION), headers.get(METHOD)) {
        (None, _) => (VERSION, format!("envelope names protocol version {version}")),
        (_, None) => (METHOD, format!("names method {method}")),
        _ => return Ok(()),
    };
    Err(Mismatch::new(name, None, format!("the body {claim} but the required {name} header is absent")))
}

pub fn check_name(headers: &Headers, field: &str, params: &Value) -> Result<(), Mismatch> {
    let (given, wanted) = (headers.get(NAME), params[field].as_str());
    let carried = format!("the body carries params.{field}=\"{}\"", wanted.unwrap_or_default());
    let detail = match (given.as_deref().map(decode), wanted) {
        (None, Some(_)) => format!("{carried} but the required {NAME} header is absent"),
        (Some(None), _) => format!("the {NAME} header carries an invalid Base64 sentinel value"),
        (Some(Some(name)), Some(wanted)) if name != wanted => {
            format!("{carried} but the {NAME} header names \"{name}\"")
        }
        _ => return Ok(()),
    };
    Err(Mismatch::new(NAME, given.as_deref(), detail))
}

fn sentinel_payload(value: &str) -> Option<&str> {
    value.strip_prefix("=?base64?")?.strip_suffix("?=")
}

/// Wraps text that a header cannot carry as it stands.
pub fn encode(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && text.trim() == text;
    if is_plain && sentinel_payload(text).is_none() {
        return text.into();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}

pub fn decode(value: &str) -> Option<String> {
    match sentinel_payload(value) {
        Some(payload) => String::from_utf8(BASE64_STANDARD.decode(payload).ok()?).ok(),
        None => Some(value.into()),
    }
}
