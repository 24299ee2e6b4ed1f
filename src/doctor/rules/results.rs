//! Rules for what a request gets back.

use serde_json::Value;

use super::{Conversation, Handshake, OpenRequest, catalogue, formats, inputs, portability, schema, tool_schemas};
use crate::client::text_of;
use crate::doctor::Findings;
use crate::doctor::read::Side;
use crate::protocol::json::{Loosely, clip};
use crate::protocol::{Era, LEGACY_VERSIONS, param_headers, schemas};

const FAILURE_WORDS: [&str; 9] =
    ["error", "failed", "failure", "exception", "traceback", "fatal", "unable to", "could not", "couldn't"];
/// A tool with one of these in its name returns text that it did not write, and which may well open with an error.
const QUOTING_WORDS: [&str; 14] = [
    "tail",
    "cat",
    "grep",
    "log",
    "logs",
    "file",
    "error",
    "errors",
    "exceptions",
    "trace",
    "traces",
    "events",
    "output",
    "console",
];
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
            return inputs::check_answer(findings, line, request.json(), result);
        }
        request.note_if_cancelled(findings);
        if reply.has("error") {
            return self.check_error(findings, line, &reply["error"], request);
        } else if !result.is_object() {
            return;
        }
        self.deferred_faults.clear();
        if method != "server/discover" && method != "ping" {
            self.era = Some(request.era());
        }
        if request.era() == Era::Modern {
            self.check_modern_result(findings, line, result, request);
        }
        if result["resultType"] == "input_required" {
            return self.check_input_required(findings, line, result, request);
        } else if result.has("task") || result["resultType"] == "task" {
            return;
        }
        formats::check_result(findings, line, result);
        self.check_served_feature(findings, line, result, request);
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
            "subscriptions/listen" => self.check_subscription_end(findings, line, result, request),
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
            tool_schemas::check_validity(findings, line, tool);
        }
        portability::check_tools(findings, line, result["tools"].items());
        self.knows_all_tools = had_first_page && result["tools"].is_array() && result["nextCursor"].is_null();
    }

    fn check_tool_result(&mut self, findings: &mut Findings, line: usize, result: &Value, request: &OpenRequest) {
        let name = request.params()["name"].text();
        check_tool_text(findings, line, name, result);
        if result["isError"] == true {
            return self.check_hidden_arguments(findings, request, &text_of(result));
        }
        if findings.has_fault_at(request.line) && self.arguments_mismatch(request.params()).is_some() {
            findings.note(format!("Line {line}: `{name}` accepts those arguments. A server must validate its input."));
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
    pub(super) fn check_hidden_arguments(&self, findings: &mut Findings, request: &OpenRequest, complaint: &str) {
        let name = request.params()["name"].text();
        let lower = clip(complaint, 500).to_lowercase();
        let Some((line, tool)) = self.tools.get(name) else { return };
        let has_arguments = request.params()["arguments"].fields().next().is_some();
        let is_empty = tool["inputSchema"]["properties"].fields().next().is_none();
        let is_about_input = ["argument", "param", "input", "field", "propert", "is required", "required at"]
            .iter()
            .any(|word| lower.contains(word));
        let is_about_result = lower.contains("result") || lower.contains("output");
        if is_empty
            && !has_arguments
            && is_about_input
            && !is_about_result
            && DEMAND_WORDS.iter().any(|word| lower.contains(word))
        {
            let cause = format!(
                "`{name}` is listed with an empty `inputSchema`, yet a later call is refused for lacking an argument."
            );
            findings.fault(*line, &catalogue::LISTING_GUESS, cause);
        }
    }
}

/// What a tool's text gives away, with or without its request. `name` is empty without it.
pub fn check_tool_text(findings: &mut Findings, line: usize, name: &str, result: &Value) {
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
    // "Setup failed: ENOENT" passes an error on. "3 tests failed: …" may be what the tool was asked for.
    let passes_error_on = clip(text, 80).split_once(" failed: ").is_some_and(|(_, rest)| {
        let kind = rest.split([':', ' ']).next().unwrap_or_default();
        kind.ends_with("Error") || (kind.len() > 4 && kind.starts_with('E') && kind == kind.to_uppercase())
    });
    let reads_as_failure = passes_error_on
        || FAILURE_WORDS.iter().any(|word| follows(word))
        || (first_word.len() > 5 && first_word.ends_with("error") && opening[first_word.len()..].starts_with(':'));
    let may_quote = name.split(['_', '-', '.']).any(|word| QUOTING_WORDS.contains(&word));
    if result["isError"] != true && reads_as_failure && may_quote {
        findings.note(format!(
            "A result of `{name}` reads like a failure. If it is one, and not what the tool read, set `isError: true`."
        ));
    } else if result["isError"] != true && reads_as_failure {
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
