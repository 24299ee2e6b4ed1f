//! One step, such as `{ call = "greet", args = { name = "Ada" } }`, and the request that it describes.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::skip_serializing_none;

use super::{Pattern, Scope, Varied};
use crate::client::RequestSpec;
use crate::protocol::Era;
use crate::protocol::json::{Loosely, empty, object};
use crate::target::{Ability, Setup, TokenChoice};

/// `docs/authoring.md` explains each key. A `Value` is a part of a message, which may be malformed on purpose.
/// Any text may hold placeholders.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    // A new server and client, before anything else.
    pub restart: Option<bool>,
    pub server: Option<String>,
    pub setup: Option<Setup>,

    // What happens before anything is sent, in this order.
    pub advance: Option<Varied<f64>>,
    pub cancel: Option<String>,
    pub announce: Option<String>,
    pub signal: Option<Signal>,
    pub wait: Option<Varied<u32>>,

    // What is sent.
    pub call: Option<String>,
    pub args: Option<Value>,
    pub method: Option<String>,
    pub notify: Option<String>,
    pub params: Option<Value>,
    pub raw: Option<String>,
    pub verb: Option<String>,
    pub bytes: Option<String>,
    pub yours: Option<bool>,
    pub run: Option<String>,
    pub input: Option<Value>,

    // What a user asks of a host, and whether they allow its calls.
    pub ask: Option<String>,
    pub allow: Option<bool>,

    // How the client behaves.
    pub era: Option<Varied<Era>>,
    pub version: Option<String>,
    pub capabilities: Option<Value>,
    pub progress: Option<bool>,
    pub log: Option<String>,
    pub token: Option<Varied<TokenChoice>>,
    pub replica: Option<Varied<u32>>,
    pub timeout: Option<Varied<u32>>,
    pub answers: Option<Varied<Vec<Value>>>,
    pub open: Option<bool>,

    // How the request departs from a correct one.
    pub id: Option<Value>,
    pub handshake: Option<bool>,
    pub patch: Option<Map<String, Value>>,
    pub remove: Option<Vec<String>>,
    pub path: Option<String>,
    pub headers: Option<Map<String, Value>>,

    /// A person typed it into the bench, so it is sent as it stands, with no placeholders.
    pub literal: Option<bool>,
    pub name: Option<String>,
    pub expect: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum Signal {
    #[serde(rename = "SIGTERM")]
    Terminate,
}

impl Step {
    pub fn request(method: &str) -> Self {
        Self { method: Some(method.into()), ..Self::default() }
    }

    /// Runs what the learner wrote.
    pub fn yours() -> Self {
        Self { yours: Some(true), ..Self::default() }
    }

    /// What it asks a host.
    pub fn question(&self, scope: &Scope) -> Result<Option<String>, String> {
        match &self.ask {
            Some(typed) if self.literal == Some(true) => Ok(Some(typed.clone())),
            written => written.as_deref().map(|text| scope.expand_text(text)).transpose(),
        }
    }

    /// One of the requests that a host makes for this `ask` step. A model wrote it, so it has no placeholders.
    pub fn request_of_host(&self, method: &str, params: Option<Value>) -> Self {
        let Self { era, token, timeout, answers, .. } = self.clone();
        Self { params, era, token, timeout, answers, literal: Some(true), ..Self::request(method) }
    }

    /// Whether it asks for a new server and client.
    pub fn restarts(&self) -> bool {
        self.restart == Some(true) || self.server.is_some() || self.setup.is_some()
    }

    /// Whether it runs what the learner wrote, where that is not the server.
    pub fn is_yours(&self) -> bool {
        self.yours == Some(true)
    }

    pub fn is_open(&self) -> bool {
        self.open == Some(true)
    }

    /// Whether it puts something on the wire.
    pub fn sends(&self) -> bool {
        let ways = [&self.call, &self.method, &self.notify, &self.raw, &self.verb, &self.bytes, &self.ask, &self.run];
        self.is_yours() || ways.into_iter().any(Option::is_some)
    }

    pub fn has_action(&self) -> bool {
        let acts_on_server = self.advance.is_some() || self.announce.is_some() || self.restart == Some(true);
        self.sends() || acts_on_server || self.signal.is_some() || self.cancel.is_some() || self.wait.is_some()
    }

    /// What it needs of a server, beyond answering. Its `expect` may also need a trace.
    pub fn needs(&self) -> impl Iterator<Item = Ability> + use<> {
        let needs = [
            (self.restarts(), Ability::Restart),
            (self.advance.is_some(), Ability::Clock),
            (self.signal.is_some(), Ability::Signal),
            (self.announce.is_some() || self.replica.is_some(), Ability::Replicas),
        ];
        needs.into_iter().filter_map(|(is_needed, ability)| is_needed.then_some(ability))
    }

    /// The name of the tool that it calls.
    pub fn tool(&self) -> Option<&str> {
        match (&self.call, self.method.as_deref(), &self.params) {
            (Some(name), ..) => Some(name),
            (None, Some("tools/call"), Some(params)) => params["name"].as_str(),
            _ => None,
        }
    }

    /// `era` and `token` are the client's own, which the step may override.
    pub fn to_request(&self, scope: &Scope, era: Era, token: Option<&TokenChoice>) -> Result<RequestSpec, String> {
        let text = |template: &Option<String>| template.as_deref().map(|text| scope.expand_text(text)).transpose();
        let json = |template: &Option<Value>| template.as_ref().map(|json| scope.expand(json)).transpose();

        let (method, params) = self.method_and_params(scope)?;
        let usual = RequestSpec::new(scope.resolve(&self.era)?.unwrap_or(era), &method, params);
        let token = match scope.resolve(&self.token)?.as_ref().or(token) {
            Some(TokenChoice::Token(token)) => Some(scope.issue_token(token)?),
            Some(TokenChoice::NoToken) | None => None,
        };
        Ok(RequestSpec {
            is_notification: self.notify.is_some() || (usual.is_notification && self.id.is_none()),
            version: text(&self.version)?,
            capabilities: json(&self.capabilities)?.unwrap_or_else(|| usual.capabilities.clone()),
            wants_progress: self.progress == Some(true),
            log_level: text(&self.log)?,
            token,
            replica: scope.resolve(&self.replica)?.map(|number| number as usize),
            timeout_ms: scope.resolve(&self.timeout)?.unwrap_or(usual.timeout_ms),
            id: json(&self.id)?,
            skips_handshake: self.handshake == Some(false),
            patches: self.patches(scope)?,
            raw: text(&self.raw)?,
            verb: text(&self.verb)?,
            path: text(&self.path)?,
            headers: self.header_changes(scope)?,
            ..usual
        })
    }

    fn method_and_params(&self, scope: &Scope) -> Result<(String, Value), String> {
        let params = scope.expand(self.params.as_ref().unwrap_or(&Value::Null))?;
        let Some(tool) = &self.call else {
            let method = self.method.as_deref().or(self.notify.as_deref()).unwrap_or_default();
            return Ok((scope.expand_text(method)?, params));
        };
        let arguments = scope.expand(self.args.as_ref().unwrap_or(&empty()))?;
        let mut call = object([("name", scope.expand_text(tool)?.into()), ("arguments", arguments)]);
        for (key, value) in params.fields() {
            call[key] = value.clone();
        }
        Ok(("tools/call".into(), call))
    }

    fn patches(&self, scope: &Scope) -> Result<Vec<(String, Option<Value>)>, String> {
        let mut patches = vec![];
        for (pointer, value) in self.patch.iter().flatten() {
            patches.push((scope.expand_text(pointer)?, Some(scope.expand(value)?)));
        }
        for pointer in self.remove.iter().flatten() {
            patches.push((scope.expand_text(pointer)?, None));
        }
        Ok(patches)
    }

    fn header_changes(&self, scope: &Scope) -> Result<Vec<(String, Option<String>)>, String> {
        let mut changes = vec![];
        for (name, value) in self.headers.iter().flatten() {
            let value = scope.expand(value)?;
            changes.push((scope.expand_text(name)?, (value != false).then(|| value.plain())));
        }
        Ok(changes)
    }
}
