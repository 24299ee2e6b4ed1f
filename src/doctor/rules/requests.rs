//! Rules for requests: the era, the handshake, `params` and arguments.

use serde_json::Value;

use super::{Conversation, Handshake, SERVER_REQUESTS, catalogue, era_of, inputs, meta_keys, schema};
use crate::doctor::Findings;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{self, Loosely};
use crate::protocol::{Era, envelope, schemas};

pub fn is_known(method: &str) -> bool {
    schemas::request(method, Era::Legacy).is_some()
        || SERVER_REQUESTS.contains(&method)
        || ["ping", "server/discover"].contains(&method)
}

impl Conversation {
    pub(super) fn check_client_request(&mut self, findings: &mut Findings, line: usize, json: &Value) {
        let method = json["method"].text();
        let params = &json["params"];
        let era = era_of(params);
        if let Some((requirement, cause)) = self.era_fault(method, params, era) {
            return findings.fault(line, requirement, cause);
        }
        if let Some(issue) = schemas::request(method, era).and_then(|shape| shape.issues(json).into_iter().next()) {
            return findings.fault(
                line,
                &catalogue::PARAMS,
                format!("`{}` of `{method}` is malformed. {}.", issue.dotted_path(), issue.message),
            );
        }
        self.check_feature_is_declared(findings, line, method, era);
        if era == Era::Modern {
            meta_keys::note_malformed(findings, &params["_meta"], &params["_meta"][envelope::CLIENT_CAPABILITIES]);
        }
        match method {
            "initialize" => self.client_capabilities = params["capabilities"].clone(),
            "tools/call" => self.check_call(findings, line, params),
            _ => {}
        }
        if params.has("inputResponses") || params.has("requestState") {
            self.check_retry(findings, line, json);
        }
    }

    fn era_fault(
        &mut self,
        method: &str,
        params: &Value,
        era: Era,
    ) -> Option<(&'static catalogue::Requirement, String)> {
        let has_envelope = params["_meta"].has(envelope::CLIENT_CAPABILITIES) || envelope::claim(params).is_some();
        if has_envelope && let Some(issue) = envelope::issues(params).first() {
            return Some((&catalogue::ENVELOPE, format!("`{}` in `_meta`: {}.", issue.key, issue.problem)));
        } else if era == Era::Modern {
            return (era.lacks(method) && method != "initialize" && !method.starts_with("tasks/"))
                .then(|| (&catalogue::ERA_METHOD, format!("`{method}` is not a method of the modern era.")));
        } else if matches!(method, "initialize" | "ping") {
            return None;
        }
        let awaits_initialize =
            self.open_requests().any(|request| request.method() == "initialize") && self.is_two_sided();
        match self.handshake {
            Handshake::Unseen if era.lacks(method) || (self.era == Some(Era::Modern) && !self.is_http) => Some((
                &catalogue::ENVELOPE,
                format!("`{method}` has no `_meta` with a protocol version, though this is the modern era."),
            )),
            _ if self.has_gaps => None,
            Handshake::Unseen if awaits_initialize && !self.is_http => {
                Some((&catalogue::HANDSHAKE, format!("`{method}` is sent before `initialize` has been answered.")))
            }
            Handshake::Answered => {
                self.handshake = Handshake::Complete;
                Some((
                    &catalogue::HANDSHAKE,
                    format!("`{method}` is sent without `notifications/initialized` before it."),
                ))
            }
            _ => None,
        }
    }

    /// How a call's arguments fail the schema that its tool was listed with.
    pub(super) fn arguments_mismatch(&self, params: &Value) -> Option<String> {
        let (_, tool) = self.tools.get(params["name"].text())?;
        schema::mismatch(&tool["inputSchema"], params.get("arguments").unwrap_or(&json::empty()), "arguments")
    }

    fn check_call(&self, findings: &mut Findings, line: usize, params: &Value) {
        let name = params["name"].text();
        match self.tools.get(name) {
            None if self.knows_all_tools && !self.has_gaps => findings.fault(
                line,
                &catalogue::ARGUMENTS,
                format!("The client calls `{name}`, which the server did not list."),
            ),
            Some((_, tool)) => {
                if let Some(mismatch) = self.arguments_mismatch(params) {
                    let (requirement, cause) = match stringified(&tool["inputSchema"], &params["arguments"]) {
                        Some((argument, wanted)) => (
                            &catalogue::STRINGIFIED,
                            format!(
                                "The argument `{argument}` came as a string of JSON, \
                                where the schema of `{name}` asks for an {wanted}."
                            ),
                        ),
                        None => (
                            &catalogue::ARGUMENTS,
                            format!("The call does not fit the `inputSchema` of `{name}`: {mismatch}."),
                        ),
                    };
                    findings.fault(line, requirement, cause);
                }
            }
            None => {}
        }
    }

    pub(super) fn check_server_request(&self, findings: &mut Findings, line: usize, json: &Value) {
        let method = json["method"].text();
        if self.latest_request().map_or(self.era, |request| Some(request.era())) == Some(Era::Modern) {
            findings.fault(
                line,
                &catalogue::ERA_METHOD,
                format!(
                    "The server sends its own `{method}` request. In the modern era it must return `input_required`."
                ),
            );
        } else if let Some(need) = Need::of(method, &json["params"])
            .filter(|need| self.client_capabilities.is_object() && !need.is_met(&self.client_capabilities))
        {
            findings.fault(
                line,
                &catalogue::CAPABILITY,
                format!("The server sends `{method}`, but the client did not declare `{}` for it.", need.capability),
            );
        } else {
            inputs::check_input_request(findings, line, json);
        }
    }
}

/// An argument that was turned into JSON twice, and the type that it should have.
fn stringified<'a>(schema: &'a Value, arguments: &'a Value) -> Option<(&'a str, &'a str)> {
    arguments.fields().find_map(|(name, value)| {
        let wanted = schema["properties"][name]["type"].as_str().filter(|kind| matches!(*kind, "object" | "array"))?;
        let inner = json::parse(value.as_str()?).ok()?;
        (json::type_name(Some(&inner)) == wanted).then_some((name.as_str(), wanted))
    })
}
