//! Rules for notifications: progress, cancellation and logs.

use serde_json::Value;
use std::rc::Rc;

use super::{Conversation, Handshake, OpenRequest, Progress, catalogue, era_of, formats};
use crate::client::Exchange;
use crate::doctor::Findings;
use crate::doctor::read::Side;
use crate::protocol::Era;
use crate::protocol::envelope::{LOG_LEVEL, SUBSCRIPTION_ID};
use crate::protocol::json::Loosely;

impl Conversation {
    /// Returns the exchange that the notification belongs to.
    pub(super) fn check_notification(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        carrier: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let method = json["method"].text();
        let params = &json["params"];
        // On modern HTTP, the request whose response stream this came on.
        let opener = carrier
            .map(|carrier| carrier.request())
            .filter(|request| side == Side::Server && era_of(&request["params"]) == Era::Modern);
        match method {
            "notifications/initialized"
                if self.open_requests().any(|request| request.method() == "initialize")
                    && self.is_complete()
                    && !self.is_http =>
            {
                findings.fault(
                    line,
                    &catalogue::HANDSHAKE,
                    "`notifications/initialized` is sent before `initialize` has been answered.",
                );
            }
            "notifications/initialized" if self.handshake == Handshake::Answered => {
                self.handshake = Handshake::Complete
            }
            "notifications/cancelled" => self.check_cancellation(findings, line, params, side),
            "notifications/progress" => {
                let owner = self.check_progress(findings, line, params);
                if opener.is_some_and(|request| request["params"]["_meta"]["progressToken"] != params["progressToken"])
                    && !findings.has_fault_at(line)
                {
                    let cause = "This progress comes on the stream of a request that did not give its token.";
                    findings.fault(line, &catalogue::OWN_STREAM, cause);
                }
                return owner;
            }
            "notifications/message" => {
                self.check_log_message(findings, line, params, opener);
                return self.latest_request()?.exchange.clone();
            }
            _ if side == Side::Server => return self.check_subscribed(findings, line, json, opener),
            _ => {}
        }
        None
    }

    fn check_cancellation(&mut self, findings: &mut Findings, line: usize, params: &Value, side: Side) {
        let key = params["requestId"].to_string();
        let would_show = self.shows_start && self.is_complete() && !self.is_http;
        if let Some(request) = self.pending[side].get_mut(&key) {
            request.is_cancelled = true;
            // That is how a subscription ends.
            if !request.is_subscription() {
                findings.note(format!(
                    "Line {line}: `{}` is cancelled before any reply. Reason: {}",
                    request.method(),
                    params["reason"].as_str().unwrap_or("none given")
                ));
            }
        } else if side == Side::Server
            && let Some(request) = self.pending.client.get(&key)
            && request.era() == Era::Modern
            && !request.is_subscription()
        {
            let cause = format!("The server cancels the client's `{}`, which is no subscription.", request.method());
            findings.fault(line, &catalogue::SERVER_CANCELS, cause);
        } else if side == Side::Client && would_show && !self.answered.contains(&key) {
            findings
                .note(format!("Line {line}: the client cancels id {key}, which it never sent. A server ignores that."));
        }
    }

    fn check_log_message(&self, findings: &mut Findings, line: usize, params: &Value, opener: Option<&Value>) {
        formats::note_secret_in(findings, line, "a log message", &params["data"]);
        let wants_none = |params: &Value| era_of(params) == Era::Modern && !params["_meta"].has(LOG_LEVEL);
        let mut open = self.open_requests().filter(|request| !request.is_subscription()).peekable();
        let is_unasked = match opener {
            Some(request) => wants_none(&request["params"]),
            None => open.peek().is_some() && open.all(|request| wants_none(request.params())),
        };
        if params["_meta"].has(SUBSCRIPTION_ID)
            || opener.is_some_and(|request| request["method"] == "subscriptions/listen")
        {
            findings.fault(line, &catalogue::UNASKED_LOG, "The server sends a log message on a subscription.");
        } else if is_unasked {
            let cause = "The server sends a log message for a request that set no log level.";
            findings.fault(line, &catalogue::UNASKED_LOG, cause);
        } else if self.lacks_capability("logging") {
            // The SDK leaves it to each author to declare it.
            findings.note("The server sends log messages without declaring `logging`, so a host may ignore them.");
        }
    }

    /// `key` is the JSON of the id of the request that gives the token.
    pub(super) fn claim_progress_token(
        &mut self,
        findings: &mut Findings,
        line: usize,
        token: &Value,
        key: &str,
        side: Side,
    ) {
        let earlier = self.progress.insert(token.to_string(), Progress { request: Some(key.into()), last: None });
        let owner = earlier.and_then(|earlier| earlier.request).filter(|owner| owner != key);
        // On HTTP, the two requests may come from two clients.
        if let Some(owner) = owner.filter(|_| self.is_complete() && !self.is_http)
            && self.pending[side]
                .get(&owner)
                .is_some_and(|request| !request.is_cancelled && request.params()["_meta"]["progressToken"] == *token)
        {
            let cause = format!("Progress token {token} already belongs to request {owner}, which is still open.");
            findings.fault(line, &catalogue::PROGRESS_TOKEN, cause);
        }
    }

    fn check_progress(&mut self, findings: &mut Findings, line: usize, params: &Value) -> Option<Rc<Exchange>> {
        let token = params["progressToken"].to_string();
        let value = params["progress"].as_f64();
        let is_complete = !self.has_gaps && self.latest_request().is_some();
        let is_new = !self.progress.contains_key(&token);
        let progress =
            self.progress.entry(token.clone()).or_insert(Progress { request: Some(String::new()), last: None });
        let cause = if !params.has("progressToken") || value.is_none() {
            Some("A progress notification needs a `progressToken` and a number in `progress`.".into())
        } else if is_new && is_complete {
            Some(format!("Progress is sent for token {token}, which no request gave."))
        } else if progress.request.is_none() && !self.has_gaps {
            Some(format!("Progress for token {token} comes after the reply to its request."))
        } else if let (Some(value), Some(last)) = (value, progress.last)
            && value <= last
        {
            Some(format!("Progress goes from {last} to {value} for token {token}, but it must rise each time."))
        } else {
            None
        };
        progress.last = value.or(progress.last);
        if let Some(cause) = cause {
            findings.fault(line, &catalogue::PROGRESS, cause);
        }
        let request = self.pending.client.get(progress.request.as_ref()?)?;
        request.note_if_cancelled(findings);
        request.exchange.clone()
    }
}

impl OpenRequest {
    /// For a message about this request. It is no fault: it may have crossed the cancellation, and the SDK lets some through.
    pub(super) fn note_if_cancelled(&self, findings: &mut Findings) {
        if self.is_cancelled && self.era() == Era::Modern {
            findings.note(format!(
                "Line {}: the server still writes about this `{}` after it is cancelled. It must stop once it knows.",
                self.line,
                self.method()
            ));
        }
    }
}
