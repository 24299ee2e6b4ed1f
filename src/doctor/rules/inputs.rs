//! Rules for asking the client for input: the question, the answer and the retry.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::BTreeMap;

use super::modern_results::has_scheme;
use super::{Conversation, OpenRequest, catalogue, formats, sampling};
use crate::client::Frame;
use crate::doctor::Findings;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{Loosely, clip};
use crate::protocol::{Era, MAY_ASK_FOR_INPUT, envelope, schemas};

/// How many `input_required` results are kept for one request that is made again and again.
const MAX_AWAITING_RETRY: usize = 8;

/// An `input_required` result, and the id of the request that got it.
struct InputRequired {
    id: Value,
    result: Value,
}

#[derive(Default)]
pub struct Retries {
    /// Each `input_required` result that awaits its retry, by [`subject`].
    awaited: BTreeMap<String, Vec<InputRequired>>,
    /// The latest `requestState`, and the [`target`] that it was given for.
    latest_state: Option<(String, String)>,
}

/// A request's method, and its tool, prompt or resource.
fn target(method: &str, params: &Value) -> String {
    format!("{method} {}", params["name"].as_str().unwrap_or(params["uri"].text()))
}

/// What a retry has in common with the request that it repeats.
fn subject(method: &str, params: &Value) -> String {
    format!("{} {}", target(method, params), params["arguments"])
}

impl Conversation {
    pub(super) fn check_input_required(
        &mut self,
        findings: &mut Findings,
        line: usize,
        result: &Value,
        request: &OpenRequest,
    ) {
        let method = request.method();
        let declared = &request.params()["_meta"][envelope::CLIENT_CAPABILITIES];
        if request.era() == Era::Legacy {
            return findings.fault(
                line,
                &catalogue::ERA_METHOD,
                "The server answers a legacy request with `input_required`, which that client cannot read.",
            );
        } else if !MAY_ASK_FOR_INPUT.contains(&method) {
            findings.fault(
                line,
                &catalogue::INPUT_REQUEST,
                format!("`{method}` may not be answered with `input_required`."),
            );
        } else if result["inputRequests"].fields().next().is_none() && !result["requestState"].is_string() {
            findings.fault(
                line,
                &catalogue::INPUT_REQUEST,
                "`input_required` has neither `inputRequests` nor a `requestState` string.",
            );
        }
        for (key, input) in result["inputRequests"].fields() {
            match Need::of(input["method"].text(), &input["params"]) {
                None => findings.fault(
                    line,
                    &catalogue::INPUT_REQUEST,
                    format!("The input request `{key}` is not an elicitation, a sampling or a roots request."),
                ),
                Some(need) if !need.is_met(declared) => findings.fault(
                    line,
                    &catalogue::INPUT_CAPABILITY,
                    format!(
                        "The server asks for `{key}`, but the request did not declare `{}` for it.",
                        need.capability
                    ),
                ),
                Some(_) => check_input_request(findings, line, input),
            }
        }
        if let Some(state) = result["requestState"].as_str() {
            self.retries.latest_state = Some((state.into(), target(method, request.params())));
        }
        let open = self.retries.awaited.entry(subject(method, request.params())).or_default();
        open.drain(..open.len().saturating_sub(MAX_AWAITING_RETRY));
        open.push(InputRequired { id: request.json()["id"].clone(), result: result.clone() });
    }

    pub(super) fn check_retry(&self, findings: &mut Findings, line: usize, json: &Value) {
        let params = &json["params"];
        let method = json["method"].text();
        let Some(open) = self.retries.awaited.get(&subject(method, params)).filter(|open| !open.is_empty()) else {
            if let Some((state, owner)) = &self.retries.latest_state
                && params["requestState"] == state.as_str()
                && *owner != target(method, params)
                && !self.has_gaps
            {
                let cause = format!("This request carries the `requestState` that was given for `{owner}`.");
                findings.fault(line, &catalogue::STATE_ELSEWHERE, cause);
            }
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
            return findings.fault(line, &catalogue::RETRY_ID, cause);
        } else if let Some((key, _)) = unanswered {
            format!("The retry has no answer under `{key}`, which the server asked for.")
        } else {
            for (key, input) in result["inputRequests"].fields() {
                check_answer(findings, line, input, &params["inputResponses"][key]);
            }
            return;
        };
        findings.fault(line, &catalogue::RETRY, cause);
    }
}

/// A parsed message keeps only the last of two equal keys, so this reads its text again.
pub fn check_keys_differ(findings: &mut Findings, line: usize, frame: &Frame) {
    #[derive(Deserialize)]
    struct Reply {
        #[serde(rename = "result")]
        _result: Asking,
    }
    #[derive(Deserialize)]
    struct Asking {
        #[serde(rename = "inputRequests", with = "serde_with::rust::maps_duplicate_key_is_error")]
        _requests: BTreeMap<String, IgnoredAny>,
    }
    if frame.json["result"]["inputRequests"].is_object()
        && serde_json::from_str::<Reply>(&frame.text).is_err_and(|error| error.is_data())
    {
        findings.fault(line, &catalogue::INPUT_REQUEST, "Two input requests have the same key, so one is lost.");
    }
}

/// An elicitation, sampling or roots request, sent by itself or inside `input_required`.
pub fn check_input_request(findings: &mut Findings, line: usize, request: &Value) {
    let params = &request["params"];
    match request["method"].text() {
        "elicitation/create" => check_question(findings, line, params),
        "sampling/createMessage" => sampling::check_messages(findings, line, params["messages"].items()),
        _ => {}
    }
}

fn check_question(findings: &mut Findings, line: usize, params: &Value) {
    let is_url = params["mode"] == "url";
    let lacking = if !params["message"].is_string() {
        "message"
    } else if is_url && !has_scheme(params["url"].text()) {
        "url"
    } else if !is_url && !params["requestedSchema"].is_object() {
        "requestedSchema"
    } else {
        formats::note_secret_in(findings, line, "the URL of an elicitation", &params["url"]);
        return check_form(findings, line, params);
    };
    findings.fault(line, &catalogue::QUESTION, format!("The elicitation has no valid `{lacking}`."));
}

fn check_form(findings: &mut Findings, line: usize, params: &Value) {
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

/// What the client gives back, as a reply or in a retry.
pub fn check_answer(findings: &mut Findings, line: usize, request: &Value, answer: &Value) {
    let method = request["method"].text();
    let Some(shape) = schemas::client_result(method).filter(|_| answer.is_object()) else { return };
    let mut roots = answer["roots"].items().iter().map(|root| root["uri"].text());
    if let Some(issue) = shape.issues(answer).first() {
        let cause = format!("`{}` in the answer to `{method}` is malformed. {}.", issue.dotted_path(), issue.message);
        findings.fault(line, &catalogue::RESULT, cause);
    } else if let Some(uri) = roots.find(|uri| !uri.starts_with("file://")) {
        findings.fault(line, &catalogue::ROOT, format!("The root `{}` is not a `file://` URI.", clip(uri, 60)));
    } else {
        sampling::check_tool_choice(findings, line, &request["params"], answer);
    }
}
