//! JSON-RPC messages: telling them apart and building them.

use serde_json::Value;

use super::json::{Loosely, object, pointer_step};
use super::meanings::code;
use super::schemas;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Request,
    Notification,
    Result,
    Error,
}

/// Why a JSON value is not a JSON-RPC message.
#[derive(Debug)]
pub struct Flaw {
    pub pointer: String,
    pub reason: String,
}

/// Whether logged text holds a line of JSON-RPC. A raw server may well send its replies with `console.log`.
pub fn holds_message(text: &str) -> bool {
    text.lines()
        .filter_map(|line| super::json::parse(line).ok())
        .any(|json| json.has("jsonrpc") || json[0].has("jsonrpc"))
}

impl Kind {
    /// What the value seems meant to be, valid or not.
    pub fn intended(value: &Value) -> Option<Self> {
        match (value.has("method"), value.has("id")) {
            (true, true) => Some(Self::Request),
            (true, false) => Some(Self::Notification),
            _ if value.has("result") => Some(Self::Result),
            _ => value.has("error").then_some(Self::Error),
        }
    }

    /// Applies the SDKs' strict rules: no other members, and an id that is a string or a safe integer.
    pub fn of(value: &Value) -> Result<Self, Flaw> {
        let flaw = |pointer: &str, reason: &str| Flaw { pointer: pointer.into(), reason: reason.into() };
        let kind = Self::intended(value)
            .ok_or_else(|| flaw("", "A message is an object with a `method`, a `result` or an `error`"))?;
        let shape = schemas::message(kind);
        if let Some(issue) = shape.issues(value).first() {
            let reason = match issue.dotted_path().as_str() {
                "jsonrpc" => "`jsonrpc` must be exactly \"2.0\"".into(),
                "id" => "`id` must be a string or a whole number".into(),
                path => format!("`{path}` is malformed: {}", issue.message),
            };
            return Err(flaw(&issue.pointer(), &reason));
        }
        match value.fields().find(|(key, _)| !shape.names(key)) {
            Some((key, _)) => {
                Err(flaw(&pointer_step(key), &format!("`{key}` is not allowed at the top of this message")))
            }
            None => Ok(kind),
        }
    }

    pub fn is_reply(self) -> bool {
        matches!(self, Self::Result | Self::Error)
    }
}

/// A value that has passed [`Kind::of`].
#[derive(Clone, Debug)]
pub struct Message {
    pub kind: Kind,
    pub json: Value,
}

impl Message {
    pub fn read(json: Value) -> Result<Self, Flaw> {
        Ok(Self { kind: Kind::of(&json)?, json })
    }

    pub fn id(&self) -> &Value {
        &self.json["id"]
    }

    pub fn method(&self) -> &str {
        self.json["method"].text()
    }

    pub fn params(&self) -> &Value {
        &self.json["params"]
    }

    pub fn is_request(&self) -> bool {
        self.kind == Kind::Request
    }
}

pub fn request(id: Value, method: &str, params: Value) -> Value {
    object([("jsonrpc", "2.0".into()), ("id", id), ("method", method.into()), ("params", params)])
}

pub fn notification(method: &str, params: Value) -> Value {
    request(Value::Null, method, params)
}

/// A null id is written out, as the SDKs do when they cannot read one.
pub fn reply(id: &Value, outcome: Result<Value, RpcError>) -> Value {
    let mut message = object([("jsonrpc", "2.0".into())]);
    message["id"] = id.clone();
    match outcome {
        Ok(result) => message["result"] = result,
        Err(error) => message["error"] = error.into_json(),
    }
    message
}

#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    pub data: Option<Value>,
}

impl RpcError {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(code::INTERNAL, message)
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(code::INVALID_PARAMS, message)
    }

    pub fn with(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Reads an `error` member, or something thrown that may carry a code.
    pub fn from_json(error: &Value) -> Self {
        let code = super::json::safe_integer(&error["code"]).unwrap_or(code::INTERNAL);
        Self { code, message: error["message"].text().into(), data: error.get("data").cloned() }
    }

    pub fn into_json(self) -> Value {
        let mut error = object([("code", self.code.into()), ("message", self.message.into())]);
        if let Some(data) = self.data {
            error["data"] = data;
        }
        error
    }
}
