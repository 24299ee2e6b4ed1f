//! Builds a correct message for an era and a transport, then changes it as told.

use serde_json::Value;

use super::{Client, Frame, Link, Outgoing};
use crate::protocol::headers::{self, EVENT_STREAM, JSON};
use crate::protocol::json::{Loosely, empty, object, pointer_key};
use crate::protocol::{Era, Headers, envelope, message, param_headers};
use crate::transport::http::Request;

const TIMEOUT_MS: u32 = 8000;

/// What to send. Only `method` is needed; the fields from `id` on make it something other than correct.
#[derive(Clone)]
pub struct RequestSpec {
    pub method: String,
    pub params: Value,
    pub is_notification: bool,
    pub era: Era,
    pub version: Option<String>,
    pub capabilities: Value,
    pub wants_progress: bool,
    pub log_level: Option<String>,
    pub token: Option<String>,
    pub replica: Option<usize>,
    /// How long the server may say nothing.
    pub timeout_ms: u32,
    pub id: Option<Value>,
    pub skips_handshake: bool,
    /// JSON Pointers into the message, each with a new value or none.
    pub patches: Vec<(String, Option<Value>)>,
    /// Replaces the whole body.
    pub raw: Option<String>,
    pub verb: Option<String>,
    pub path: Option<String>,
    pub headers: Vec<(String, Option<String>)>,
}

impl RequestSpec {
    pub fn new(era: Era, method: &str, params: Value) -> Self {
        let elicitation = object([("form", empty()), ("url", empty())]);
        Self {
            method: method.into(),
            params,
            is_notification: method.starts_with("notifications/"),
            era,
            version: None,
            capabilities: object([("elicitation", elicitation), ("sampling", empty()), ("roots", empty())]),
            wants_progress: false,
            log_level: None,
            token: None,
            replica: None,
            timeout_ms: TIMEOUT_MS,
            id: None,
            skips_handshake: false,
            patches: vec![],
            raw: None,
            verb: None,
            path: None,
            headers: vec![],
        }
    }

    /// Another message from the same caller, with nothing changed.
    pub fn for_same_caller(&self, method: &str, params: Value) -> Self {
        let Self { version, capabilities, token, replica, timeout_ms, .. } = self.clone();
        Self { version, capabilities, token, replica, timeout_ms, ..Self::new(self.era, method, params) }
    }

    pub(super) fn wanted_version(&self) -> &str {
        self.version.as_deref().unwrap_or(self.era.newest_version())
    }

    fn message(&self, id: Value) -> Value {
        let mut params = self.params.clone();
        let mut meta = empty();
        if self.wants_progress {
            meta["progressToken"] = format!("progress-{}", id.plain()).into();
        }
        if self.era == Era::Modern {
            meta[envelope::PROTOCOL_VERSION] = self.wanted_version().into();
            meta[envelope::CLIENT_INFO] = client_info();
            meta[envelope::CLIENT_CAPABILITIES] = self.capabilities.clone();
            if let Some(level) = &self.log_level {
                meta[envelope::LOG_LEVEL] = level.as_str().into();
            }
        } else if self.method == "initialize" && params.is_null() {
            let capabilities = self.capabilities.clone();
            params = object([
                ("protocolVersion", self.wanted_version().into()),
                ("capabilities", capabilities),
                ("clientInfo", client_info()),
            ]);
        }
        if meta != empty() && (params.is_object() || params.is_null()) {
            for (key, value) in params["_meta"].fields() {
                meta[key] = value.clone();
            }
            params["_meta"] = meta;
        }
        message::request(id, &self.method, params)
    }
}

fn client_info() -> Value {
    object([("name", "mcp-workbook".into()), ("version", env!("CARGO_PKG_VERSION").into())])
}

impl Client {
    /// The bytes for a request. It uses up an id only if `takes_id`.
    pub fn compose(&self, spec: &RequestSpec, takes_id: bool) -> Outgoing {
        let next = self.last_id.get() + 1;
        if takes_id && !spec.is_notification {
            self.last_id.set(next);
        }
        let mut json = spec.message(if spec.is_notification { Value::Null } else { next.into() });
        let http = matches!(self.link, Link::Http(_)).then(|| self.head_for(spec, &json));
        if let Some(id) = &spec.id {
            json["id"] = id.clone();
        }
        spec.patches.iter().for_each(|(pointer, value)| patch(&mut json, pointer, value.clone()));
        let body = match &spec.raw {
            Some(raw) => Frame::new(raw.clone()),
            None if spec.method.is_empty() => Frame::new(String::new()),
            None => Frame::of(json),
        };
        Outgoing { http, body }
    }

    fn head_for(&self, spec: &RequestSpec, json: &Value) -> Request {
        let mut all = Headers::of(&[
            ("Host", &self.remote.host),
            ("Content-Type", JSON),
            ("Accept", &format!("{JSON}, {EVENT_STREAM}")),
        ]);
        if spec.era == Era::Modern && !spec.method.is_empty() {
            all.set(headers::VERSION, spec.wanted_version());
            all.set(headers::METHOD, &spec.method);
            let params = &json["params"];
            let name = headers::name_field(&spec.method).and_then(|field| params[field].as_str());
            if let Some(name) = name {
                all.set(headers::NAME, &headers::encode(name));
            }
            let schemas = self.schemas.borrow();
            let schema = if spec.method == "tools/call" { name.and_then(|name| schemas.get(name)) } else { None };
            for mirror in schema.and_then(|schema| param_headers::mirrors(schema).ok()).unwrap_or_default() {
                if let Some(value) = mirror.argument(&params["arguments"]) {
                    all.set(&mirror.header, &headers::encode(&value.plain()));
                }
            }
        } else if spec.era == Era::Legacy
            && spec.method != "initialize"
            && let Some(session) = &*self.session.borrow()
        {
            all.set(headers::VERSION, &session.version);
            if let Some(id) = &session.id {
                all.set(headers::SESSION, id);
            }
        }
        self.remote.headers.0.iter().for_each(|(name, value)| all.set(name, value));
        if let Some(token) = &spec.token {
            all.set("Authorization", &format!("Bearer {token}"));
        }
        let method = spec.verb.clone().unwrap_or("POST".into());
        if method != "POST" {
            all.remove("Content-Type");
        }
        for (name, value) in &spec.headers {
            match value {
                Some(value) => all.set(name, value),
                None => all.remove(name),
            }
        }
        Request {
            method,
            path: spec.path.clone().unwrap_or_else(|| self.remote.path.clone()),
            headers: all,
            body: String::new(),
        }
    }
}

fn patch(json: &mut Value, pointer: &str, value: Option<Value>) {
    let Some((parent, key)) = pointer.rsplit_once('/') else { return };
    let Some(Value::Object(parent)) = json.pointer_mut(parent) else { return };
    let key = pointer_key(key);
    match value {
        Some(value) => parent.insert(key, value),
        None => parent.shift_remove(&key),
    };
}
