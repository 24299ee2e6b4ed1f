//! One connection to the server, as a well-behaved client of one era would make it.

use serde_json::{Value, json};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Call, Remark};
use crate::client::{Answerer, Client, Ending, Exchange, RequestSpec};
use crate::doctor::{Requirement, catalogue, oauth};
use crate::platform;
use crate::protocol::json::{Loosely, clip, empty};
use crate::protocol::meanings::code;
use crate::protocol::{Era, headers};
use crate::relay::{Relay, Transcript};
use crate::target::outside::{Caller, Heard, OutsideTarget};

const LISTING_PATIENCE_MS: u32 = 2500;
/// The opening gets long to answer, but not after its reply has come in a form that no client takes.
const ASTRAY_MS: u32 = 300;
const MAX_PAGES: usize = 100;
const MAX_LISTED_BYTES: usize = 8 * 1024 * 1024;
/// Each capability, its list, and what an error there breaks. A server need have no templates.
const LISTS: [(&str, &str, Option<&Requirement>); 4] = [
    ("tools", "tools/list", Some(&catalogue::TOOL_LIST)),
    ("prompts", "prompts/list", Some(&catalogue::PROMPT_LIST)),
    ("resources", "resources/list", Some(&catalogue::RESOURCE_LIST)),
    ("resources", "resources/templates/list", None),
];

pub struct RecordedLine {
    pub text: String,
    /// It is, or follows from, a request that is wrong on purpose.
    pub is_provoked: bool,
}

pub struct Visit {
    pub era: Era,
    pub lines: Vec<RecordedLine>,
    /// Each after the number of the line that it is about.
    pub remarks: Vec<(usize, Remark)>,
    pub has_started: bool,
    pub answered_after_ms: Option<u32>,
    /// The server speaks this era.
    pub is_served: bool,
    /// Present if a request was refused for want of a token, so that not all could be examined.
    pub challenge: Option<Unauthorized>,
}

pub struct Unauthorized {
    /// The 401's `WWW-Authenticate`.
    pub header: Option<String>,
}

pub struct Visitor<'a> {
    pub(super) client: Rc<Client>,
    pub(super) outcome: Visit,
    transcript: &'a Transcript,
    relay: &'a Relay,
    pub(super) heard: Rc<Heard>,
    /// Of the quickest reply so far.
    pub(super) latency_ms: Option<u32>,
}

impl<'a> Visitor<'a> {
    pub fn new(relay: &'a Relay, target: &OutsideTarget, transcript: &'a Transcript, era: Era) -> Self {
        let Caller { client, heard } = target.connect();
        let outcome = Visit {
            era,
            lines: vec![],
            remarks: vec![],
            has_started: false,
            answered_after_ms: None,
            is_served: false,
            challenge: None,
        };
        Self { client, outcome, transcript, relay, heard, latency_ms: None }
    }

    /// It makes the calls, and takes them off the list, if the server speaks its era.
    pub async fn visit(mut self, opening_ms: u32, call_ms: u32, calls: &mut Vec<Call>) -> Result<Visit, String> {
        if let Some(capabilities) = self.open(opening_ms).await {
            self.outcome.is_served = true;
            if let Some(tools) = self.list(&capabilities).await {
                for call in std::mem::take(calls) {
                    self.call(call, &tools, call_ms).await?;
                }
                self.provoke().await;
            }
            self.end_session().await;
        }
        Ok(self.outcome)
    }

    /// With no capabilities, the server has nothing to ask.
    pub(super) fn request(&self, method: &str, params: Value) -> RequestSpec {
        RequestSpec {
            capabilities: empty(),
            skips_handshake: true,
            ..RequestSpec::new(self.outcome.era, method, params)
        }
    }

    /// The patience counts from when the process has started, and is not renewed by chatter.
    pub(super) async fn send(&self, request: &RequestSpec, patience_ms: u32) -> Rc<Exchange> {
        let exchange = self.client.start(request, Answerer::silent()).await;
        while self.client.remote.is_starting.get() && exchange.ending().is_none() {
            platform::sleep(2).await;
        }
        let has_reply = || !exchange.reply().is_null();
        let ending = async || {
            while exchange.ending().is_none() && !has_reply() {
                let has_gone_astray = self.heard.has_result.get() && request.method == "initialize";
                if platform::within(ASTRAY_MS, exchange.changed()).await.is_none() && has_gone_astray {
                    exchange.end(Ending::TimedOut);
                }
            }
        };
        let patience = Duration::from_millis(patience_ms.into());
        let is_signing_in = || self.relay.sign_in.as_ref().is_some_and(|sign_in| sign_in.was_busy_within(patience));
        while platform::within(patience_ms, ending()).await.is_none() {
            if !is_signing_in() {
                exchange.end(Ending::TimedOut);
            }
        }
        exchange
    }

    /// Takes in what has been recorded since the last call.
    pub(super) fn collect(&mut self, is_provoked: bool) {
        self.outcome.lines.extend(self.transcript.take().into_iter().map(|text| RecordedLine { text, is_provoked }));
    }

    fn recorded_bytes(&self) -> usize {
        self.outcome.lines.iter().map(|line| line.text.len()).sum()
    }

    /// It is placed at the last line that holds `mark`.
    pub(super) fn remark(&mut self, mark: &str, remark: Remark) {
        let lines = &self.outcome.lines;
        let line = lines.iter().rposition(|line| line.text.contains(mark)).map_or(lines.len(), |index| index + 1);
        self.outcome.remarks.push((line, remark));
    }

    /// `None` if no reply comes, which is then a fault.
    async fn ask(&mut self, method: &str, params: Value, patience_ms: u32) -> Option<Value> {
        let began = Instant::now();
        let exchange = self.send(&self.request(method, params), patience_ms).await;
        let took_ms = began.elapsed().as_millis() as u32;
        self.collect(false);
        let reply = exchange.reply().clone();
        if !reply.is_null() || exchange.status().is_some_and(|status| status >= 300) {
            self.outcome.answered_after_ms.get_or_insert(took_ms);
            self.latency_ms = Some(self.latency_ms.unwrap_or(took_ms).min(took_ms));
        }
        let failure = self.heard.failure.borrow().clone();
        let unfinished = self.client.unfinished_stdout();
        let challenge = || exchange.head().as_ref()?.headers.get("WWW-Authenticate");
        let remark = match (exchange.status(), failure) {
            (Some(401), _) if self.relay.sign_in.is_some() => {
                let reason = challenge().map(|header| format!(" It says: {}", clip(&header, 300))).unwrap_or_default();
                Remark::Fault(
                    &oauth::TOKEN,
                    format!("The server refuses the token of the issuer that it names.{reason}"),
                )
            }
            (Some(401), _) if self.client.remote.headers.get("Authorization").is_none() => {
                self.outcome.challenge = Some(Unauthorized { header: challenge() });
                Remark::Note(format!(
                    "`{method}` needs a token. To examine the rest, give --sign-in, or a token with --header."
                ))
            }
            (Some(403), _) if let Some(header) = challenge().filter(|it| it.contains("insufficient_scope")) => {
                Remark::Note(format!("`{method}` needs a scope that the token lacks: {}", clip(&header, 300)))
            }
            _ if reply.has("jsonrpc") || reply.has("result") => return Some(reply),
            _ if !unfinished.trim().is_empty() => Remark::Fault(
                &catalogue::NEWLINE,
                format!("The server wrote `{}` with no newline after it.", clip(&unfinished, 60)),
            ),
            (_, Some(reason)) => Remark::Fault(&catalogue::ANSWER, format!("`{method}` gets no reply. {reason}")),
            (Some(status), _) => {
                let location = exchange.head().as_ref().and_then(|head| head.headers.get("Location"));
                let onward = location.map(|it| format!(" The redirect to `{it}` is not followed.")).unwrap_or_default();
                Remark::Fault(&catalogue::ANSWER, format!("`{method}` gets status {status}, and no reply.{onward}"))
            }
            (None, None) if self.heard.has_result.get() && method == "initialize" => Remark::Fault(
                &catalogue::ANSWER,
                "The server writes a result, but not as a reply to `initialize`.".into(),
            ),
            (None, None) => {
                let seconds = f64::from(patience_ms) / 1000.0;
                Remark::Fault(&catalogue::ANSWER, format!("`{method}` gets no reply within {seconds} s."))
            }
        };
        self.remark(method, remark);
        None
    }

    /// Returns the server's capabilities.
    async fn open(&mut self, mut patience_ms: u32) -> Option<Value> {
        let is_modern = self.outcome.era == Era::Modern;
        if is_modern && !self.refuses_or_serves_future_version(patience_ms).await {
            patience_ms = self.probe_patience_ms();
        }
        let method = if is_modern { "server/discover" } else { "initialize" };
        let reply = self.ask(method, Value::Null, patience_ms).await;
        // A quick reply comes before the news that the input has been read.
        self.outcome.has_started = reply.is_some() || !self.client.remote.is_starting.get();
        let reply = reply?;
        let result = &reply["result"];
        if reply.has("error") {
            let cause = format!("The server refuses `{method}`: {}.", clip(reply["error"]["message"].text(), 200));
            self.remark(method, Remark::Fault(&catalogue::ANSWER, cause));
            return None;
        } else if is_modern && !result.has("supportedVersions") && !result.has("resultType") {
            // A legacy server may answer whatever it does not know with an empty result.
            return None;
        } else if !is_modern {
            self.send(&self.request("notifications/initialized", Value::Null), LISTING_PATIENCE_MS).await;
            if self.ask("ping", Value::Null, LISTING_PATIENCE_MS).await.is_some_and(|reply| reply.has("error")) {
                self.remark(
                    "\"ping",
                    Remark::Fault(&catalogue::PING, "The server answers `ping` with an error.".into()),
                );
            }
        }
        Some(result["capabilities"].clone())
    }

    /// Returns the names of the tools, or `None` if the server has stopped answering.
    async fn list(&mut self, capabilities: &Value) -> Option<Vec<String>> {
        let mut tools = vec![];
        // A server that declares nothing may have forgotten to.
        let is_bare = LISTS.iter().all(|(feature, ..)| !capabilities.has(feature));
        for (_, method, requirement) in
            LISTS.iter().filter(|(feature, ..)| capabilities.has(feature) || (is_bare && *feature == "tools"))
        {
            let mut cursors: Vec<Value> = vec![];
            while self.heard.failure.borrow().is_none() {
                let params = cursors.last().map_or(Value::Null, |cursor| json!({ "cursor": cursor }));
                let reply = self.ask(method, params, LISTING_PATIENCE_MS).await?;
                let result = &reply["result"];
                // The rules know the modern era's "method not found".
                let is_for_rules = self.outcome.era == Era::Modern && reply["error"]["code"] == code::METHOD_NOT_FOUND;
                if let (Some(requirement), true) = (requirement, reply.has("error") && !is_bare && !is_for_rules) {
                    let cause = format!(
                        "`{method}` fails, though it is declared: {}.",
                        clip(reply["error"]["message"].text(), 200)
                    );
                    self.remark("", Remark::Fault(requirement, cause));
                }
                tools.extend(result["tools"].items().iter().map(|tool| tool["name"].plain()));
                match &result["nextCursor"] {
                    Value::Null => break,
                    cursor if cursors.contains(cursor) => {
                        let cause = format!("`{method}` gives the cursor {cursor} again, so its pages never end.");
                        self.remark("nextCursor", Remark::Fault(&catalogue::PAGES_END, cause));
                        break;
                    }
                    _ if cursors.len() + 1 >= MAX_PAGES || self.recorded_bytes() > MAX_LISTED_BYTES => {
                        let note = format!(
                            "`{method}` still goes on after {} pages. The rest was not read.",
                            cursors.len() + 1
                        );
                        self.remark("", Remark::Note(note));
                        break;
                    }
                    cursor => cursors.push(cursor.clone()),
                }
            }
        }
        self.heard.failure.borrow().is_none().then_some(tools)
    }

    async fn call(&mut self, (name, arguments): Call, tools: &[String], patience_ms: u32) -> Result<(), String> {
        if !tools.contains(&name) {
            return Err(format!("the server lists no tool `{name}`. It has: {}", clip(&tools.join(", "), 500)));
        }
        let reply = self.ask("tools/call", json!({ "name": name, "arguments": arguments }), patience_ms).await;
        if let Some(error) = reply.as_ref().and_then(|reply| reply.get("error")) {
            self.remark(
                "",
                Remark::Note(format!("`{name}` gets error {}: {}", error["code"], error["message"].text())),
            );
        }
        Ok(())
    }

    async fn end_session(&mut self) {
        let goodbye = RequestSpec { verb: Some("DELETE".into()), ..self.request("", Value::Null) };
        if self.client.compose(&goodbye, false).http.is_some_and(|it| it.headers.get(headers::SESSION).is_some()) {
            self.send(&goodbye, self.probe_patience_ms()).await;
            self.collect(true);
        }
    }
}
