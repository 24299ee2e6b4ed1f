//! Rules for what a request gets back.

use serde_json::Value;

use super::{
    Conversation, DeferredFault, Handshake, InputRequired, OpenRequest, Requirement, catalogue, requests, schema,
};
use crate::client::text_of;
use crate::doctor::Findings;
use crate::doctor::read::Side;
use crate::protocol::capabilities::Need;
use crate::protocol::json::{Loosely, clip, safe_integer};
use crate::protocol::meanings::{self, code};
use crate::protocol::{CACHEABLE, Era, LEGACY_VERSIONS, MAY_ASK_FOR_INPUT, envelope, param_headers, schemas};

const FAILURE_WORDS: [&str; 9] =
    ["error", "failed", "failure", "exception", "traceback", "fatal", "unable to", "could not", "couldn't"];
/// How many `input_required` results are kept for one request that is made again and again.
const MAX_AWAITING_RETRY: usize = 8;
const DEMAND_WORDS: [&str; 7] = ["required", "missing", "expected", "must ", "undefined", "invalid", "needs "];

impl Conversation {
    pub(super) fn check_reply(
        &mut self,
        findings: &mut Findings,
        line: usize,
        reply: &Value,
        request: &OpenRequest,
        side: Side,
    ) {
        let result = &reply["result"];
        let method = request.method();
        if side == Side::Client {
            if result.is_object()
                && let Some(shape) = schemas::client_result(method)
                && let Some(issue) = shape.issues(result).first()
            {
                findings.fault(
                    line,
                    &catalogue::RESULT,
                    format!("`{}` in the answer to `{method}` is malformed. {}.", issue.dotted_path(), issue.message),
                );
            }
            return;
        } else if reply.has("error") {
            return self.check_error(findings, line, &reply["error"], request);
        } else if !result.is_object() {
            return;
        }
        self.deferred_faults.clear();
        if method != "server/discover" && method != "ping" {
            self.era = Some(request.era());
        }
        if result["resultType"] == "input_required" {
            return self.check_input_required(findings, line, result, request);
        } else if result.has("task") || result.get("resultType").is_some_and(|kind| kind == "task") {
            return;
        } else if request.era() == Era::Modern {
            check_modern_fields(findings, line, method, result);
        }
        if let Some(issue) =
            schemas::server_result(method, request.era()).and_then(|shape| shape.issues(result).into_iter().next())
        {
            let requirement = match method {
                "tools/list" => &catalogue::LISTING,
                "initialize" => &catalogue::HANDSHAKE,
                _ => &catalogue::RESULT,
            };
            findings.fault(
                line,
                requirement,
                format!(
                    "`{}` in the result of `{method}` is missing or malformed. {}.",
                    issue.dotted_path(),
                    issue.message
                ),
            );
        }
        match method {
            "initialize" => self.check_initialize_result(findings, line, result),
            "server/discover" => self.server_capabilities = result["capabilities"].clone(),
            "tools/list" => self.check_tool_list(findings, line, result, request.params().has("cursor")),
            "tools/call" => self.check_tool_result(findings, line, result, request),
            _ => {}
        }
    }

    fn check_initialize_result(&mut self, findings: &mut Findings, line: usize, result: &Value) {
        self.handshake = Handshake::Answered;
        self.version = result["protocolVersion"].text().into();
        self.server_capabilities = result["capabilities"].clone();
        if !self.version.is_empty() && !LEGACY_VERSIONS.contains(&self.version.as_str()) {
            findings.fault(
                line,
                &catalogue::VERSION,
                format!(
                    "The server answers `initialize` with `{}`, which is not a version that has a handshake.",
                    self.version
                ),
            );
        }
    }

    fn check_tool_list(&mut self, findings: &mut Findings, line: usize, result: &Value, is_later_page: bool) {
        let had_first_page = !is_later_page || !self.tools.is_empty();
        if !is_later_page {
            self.tools.clear();
        }
        for tool in result["tools"].items().iter().filter(|tool| tool["name"].is_string()) {
            let name = tool["name"].text();
            if self.tools.insert(name.into(), (line, tool.clone())).is_some_and(|(earlier, _)| earlier == line) {
                findings.fault(line, &catalogue::LISTING, format!("Two tools are named `{name}`."));
            } else if let Err(fault) = param_headers::check_declarations(&tool["inputSchema"]) {
                findings.fault(
                    line,
                    &catalogue::LISTING,
                    format!("In `{name}`, {fault}, so clients on HTTP must drop the tool."),
                );
            }
        }
        self.knows_all_tools = had_first_page && result["tools"].is_array() && result["nextCursor"].is_null();
    }

    fn check_tool_result(&mut self, findings: &mut Findings, line: usize, result: &Value, request: &OpenRequest) {
        let name = request.params()["name"].text();
        check_tool_text(findings, line, result);
        if result["isError"] == true {
            return self.check_hidden_arguments(findings, request, &text_of(result));
        }
        let Some(wanted) =
            self.tools.get(name).and_then(|(_, tool)| tool.get("outputSchema")).filter(|wanted| wanted.is_object())
        else {
            return;
        };
        match result.get("structuredContent").map(|given| schema::mismatch(wanted, given, "structuredContent")) {
            None => findings.fault(
                line,
                &catalogue::OUTPUT,
                format!("`{name}` has an `outputSchema`, but its successful result has no `structuredContent`."),
            ),
            Some(Some(mismatch)) => findings.fault(
                line,
                &catalogue::OUTPUT,
                format!("The result does not fit the `outputSchema` of `{name}`: {mismatch}."),
            ),
            Some(None) => {}
        }
    }

    /// A tool that lists no arguments, and then complains that it got none.
    fn check_hidden_arguments(&self, findings: &mut Findings, request: &OpenRequest, complaint: &str) {
        let name = request.params()["name"].text();
        let lower = clip(complaint, 500).to_lowercase();
        let Some((line, tool)) = self.tools.get(name) else { return };
        let has_arguments = request.params()["arguments"].fields().next().is_some();
        let is_empty = tool["inputSchema"]["properties"].fields().next().is_none();
        let is_about_input = ["argument", "param", "input", "field", "propert", "is required", "required at"]
            .iter()
            .any(|word| lower.contains(word));
        if is_empty && !has_arguments && is_about_input && DEMAND_WORDS.iter().any(|word| lower.contains(word)) {
            let cause = format!(
                "`{name}` is listed with an empty `inputSchema`, yet a later call is refused for lacking an argument."
            );
            findings.fault(*line, &catalogue::LISTING_GUESS, cause);
        }
    }

    fn check_input_required(&mut self, findings: &mut Findings, line: usize, result: &Value, request: &OpenRequest) {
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
                Some(_) => requests::check_form(findings, line, &input["params"]),
            }
        }
        let open = self.awaiting_retry.entry(requests::subject(method, request.params())).or_default();
        open.drain(..open.len().saturating_sub(MAX_AWAITING_RETRY));
        open.push(InputRequired { id: request.json()["id"].clone(), result: result.clone() });
    }

    /// An error is the right answer to a faulty request. Otherwise its code may show a fault that the log does not.
    fn check_error(&mut self, findings: &mut Findings, line: usize, error: &Value, request: &OpenRequest) {
        if findings.has_fault_at(request.line) {
            return;
        }
        let method = request.method();
        let number = safe_integer(&error["code"]).unwrap_or_default();
        if number == code::HEADER_MISMATCH {
            let cause = "The server says that this request's headers are missing, or differ from its body.";
            return findings.fault(request.line, &catalogue::MIRRORED, cause);
        }
        if let Some((requirement, cause)) = self.disagreement_behind(error, number, request) {
            return self.deferred_faults.push(DeferredFault { line: request.line, requirement, cause });
        }
        if number == code::INVALID_PARAMS && method == "tools/call" {
            self.check_hidden_arguments(findings, request, error["message"].text());
        }
        let meaning = meanings::of_error_code(number);
        findings.note(format!("Line {line}: `{method}` gets error {number}, which breaks no rule. {meaning}"));
    }

    /// What an error shows the two sides to disagree on: the version, the era or a capability.
    fn disagreement_behind(
        &self,
        error: &Value,
        number: i64,
        request: &OpenRequest,
    ) -> Option<(&'static Requirement, String)> {
        let method = request.method();
        let offered = envelope::claim(request.params()).unwrap_or(&request.params()["protocolVersion"]).text();
        let supported = error["data"]["supported"].items().iter().map(Loosely::plain).collect::<Vec<_>>().join(", ");
        let speaks =
            if supported.is_empty() { "does not speak it".into() } else { format!("supports only {supported}") };
        let is_about_version = number == code::UNSUPPORTED_VERSION;
        let is_unknown_method = number == code::METHOD_NOT_FOUND;
        let is_first = self.era.is_none() && self.handshake == Handshake::Unseen;
        let is_too_early = error["message"].text().to_lowercase().contains("initiali");
        let server_seems_legacy = is_too_early || (method == "server/discover" && is_unknown_method);

        if method == "initialize" && (is_about_version || is_unknown_method || !supported.is_empty()) {
            let cause = format!("A legacy client opens with `initialize` at {offered}, but the server {speaks}.");
            Some((&catalogue::VERSION, cause))
        } else if is_about_version {
            Some((&catalogue::VERSION, format!("The client asks for version {offered}, but the server {speaks}.")))
        } else if number == code::MISSING_CAPABILITY {
            let needed = &error["data"]["requiredCapabilities"];
            let cause = format!("The server needs a capability that the request did not declare: {needed}.");
            Some((&catalogue::CAPABILITY, cause))
        } else if is_first && request.era() == Era::Modern && server_seems_legacy {
            let cause =
                format!("A modern client sends `{method}` to a legacy server, and never falls back to `initialize`.");
            Some((&catalogue::VERSION, cause))
        } else if is_first && is_too_early && method != "initialize" {
            let cause = format!("`{method}` is sent with no handshake before it, and no version in `_meta`.");
            Some((&catalogue::HANDSHAKE, cause))
        } else {
            None
        }
    }
}

fn check_modern_fields(findings: &mut Findings, line: usize, method: &str, result: &Value) {
    let is_cached = CACHEABLE.contains(&method);
    let fields = [
        ("resultType", result["resultType"] == "complete"),
        ("ttlMs", !is_cached || result["ttlMs"].as_f64().is_some_and(|ms| ms >= 0.0)),
        ("cacheScope", !is_cached || result["cacheScope"] == "public" || result["cacheScope"] == "private"),
    ];
    let faulty: Vec<String> =
        fields.iter().filter(|(_, is_valid)| !is_valid).map(|(name, _)| format!("`{name}`")).collect();
    if !faulty.is_empty() {
        findings.fault(
            line,
            &catalogue::RESULT_FIELDS,
            format!("The 2026-07-28 result of `{method}` lacks a valid {}.", faulty.join(" and ")),
        );
    }
}

/// What a tool's text gives away, with or without its request.
pub fn check_tool_text(findings: &mut Findings, line: usize, result: &Value) {
    let text = result["content"][0]["text"].text().trim_start();
    let opening = clip(text, 40).to_lowercase();
    let opening = opening.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let first_word = opening.split([' ', ':']).next().unwrap_or_default();
    // "Error: …" and "Failed to …" report a failure. "Error rates fell" does not.
    let follows = |word: &str| {
        opening.strip_prefix(word).is_some_and(|rest| {
            word.contains([' ', '\''])
                || [":", "!", "\":", " to ", " while", " executing", " calling", " (", " -", " 4", " 5"]
                    .iter()
                    .any(|next| rest.starts_with(next))
        })
    };
    let reads_as_failure = FAILURE_WORDS.iter().any(|word| follows(word))
        || (first_word.len() > 5 && first_word.ends_with("error") && opening[first_word.len()..].starts_with(':'));
    if result["isError"] != true && reads_as_failure {
        findings.fault(
            line,
            &catalogue::HONEST_ERROR_GUESS,
            "The tool's text reports a failure, but the result lacks `isError: true`, so it reads as a success.",
        );
    } else if result["isError"] == true
        && (text.contains("\n    at ") || text.contains("Traceback (most recent call last)"))
    {
        findings.fault(
            line,
            &catalogue::HONEST_ERROR_GUESS,
            "The tool's error text holds a stack trace, which goes to the model and the user.",
        );
    }
}
