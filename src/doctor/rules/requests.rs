//! Rules for requests: the era, the handshake, `params`, arguments and retries.

use serde_json::Value;

use super::{Conversation, Handshake, InputRequired, SERVER_REQUESTS, catalogue, era_of, schema};
use crate::doctor::Findings;
use crate::protocol::capabilities::Need;
use crate::protocol::json::Loosely;
use crate::protocol::{Era, envelope, schemas};

pub fn is_known(method: &str) -> bool {
    schemas::request(method, Era::Legacy).is_some()
        || SERVER_REQUESTS.contains(&method)
        || ["ping", "server/discover"].contains(&method)
}

/// What a retry has in common with the request that it repeats.
pub fn subject(method: &str, params: &Value) -> String {
    format!("{method} {} {}", params["name"].as_str().unwrap_or(params["uri"].text()), params["arguments"])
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
        let feature = method.split('/').next().filter(|feature| ["tools", "prompts", "resources"].contains(feature));
        if let Some(feature) =
            feature.filter(|feature| self.server_capabilities.is_object() && !self.server_capabilities.has(feature))
        {
            findings.fault(
                line,
                &catalogue::CAPABILITY,
                format!("The client sends `{method}`, but the server did not declare `{feature}`."),
            );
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

    fn check_call(&self, findings: &mut Findings, line: usize, params: &Value) {
        let name = params["name"].text();
        match self.tools.get(name) {
            None if self.knows_all_tools && !self.has_gaps => findings.fault(
                line,
                &catalogue::ARGUMENTS,
                format!("The client calls `{name}`, which the server did not list."),
            ),
            Some((_, tool)) => {
                if let Some(mismatch) = schema::mismatch(
                    &tool["inputSchema"],
                    params.get("arguments").unwrap_or(&crate::protocol::json::empty()),
                    "arguments",
                ) {
                    findings.fault(
                        line,
                        &catalogue::ARGUMENTS,
                        format!("The call does not fit the `inputSchema` of `{name}`: {mismatch}."),
                    );
                }
            }
            None => {}
        }
    }

    fn check_retry(&mut self, findings: &mut Findings, line: usize, json: &Value) {
        let params = &json["params"];
        let Some(open) =
            self.awaiting_retry.get_mut(&subject(json["method"].text(), params)).filter(|open| !open.is_empty())
        else {
            return;
        };
        let meant = open
            .iter()
            .rposition(|earlier| earlier.result["requestState"] == params["requestState"])
            .unwrap_or(open.len() - 1);
        let InputRequired { id, result } = &open[meant];
        let unanswered = result["inputRequests"].fields().find(|(key, _)| !params["inputResponses"].has(key));
        let sent = result.get("requestState");
        let echoed = params.get("requestState");
        let cause = if sent.is_some() && echoed.is_none() {
            "The retry leaves out the `requestState` that the server sent.".into()
        } else if sent.is_none() && echoed.is_some() {
            "The retry has a `requestState`, though the server sent none.".into()
        } else if sent != echoed {
            "The retry's `requestState` is not the one that the server sent.".into()
        } else if *id == json["id"] {
            let cause = format!("The retry is a new request, but it has the old id {id}.");
            return findings.fault(line, &catalogue::UNIQUE_ID, cause);
        } else if let Some((key, _)) = unanswered {
            format!("The retry has no answer under `{key}`, which the server asked for.")
        } else {
            return;
        };
        findings.fault(line, &catalogue::RETRY, cause);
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
            check_form(findings, line, &json["params"]);
        }
    }
}

pub fn check_form(findings: &mut Findings, line: usize, params: &Value) {
    for (name, field) in params["requestedSchema"]["properties"].fields() {
        let lower = name.to_lowercase().replace(['_', '-'], "");
        if field["type"] == "object" || field["items"]["type"] == "object" {
            findings.fault(
                line,
                &catalogue::FORM,
                format!("The form's field `{name}` is nested, and a form must be flat."),
            );
        } else if field["type"] == "string"
            && ["password", "apikey", "accesstoken", "secret", "cardnumber"].iter().any(|word| lower.contains(word))
        {
            findings.fault(
                line,
                &catalogue::FORM_GUESS,
                format!("The form asks for `{name}`, which looks like a secret."),
            );
        }
    }
}
