//! Rules for notifications: progress, cancellation, changes and logs.

use serde_json::Value;
use std::rc::Rc;

use super::{Conversation, Handshake, Progress, catalogue};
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
    ) -> Option<Rc<Exchange>> {
        let method = json["method"].text();
        let params = &json["params"];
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
            "notifications/cancelled" => {
                let cancelled = self.pending[side].get_mut(&params["requestId"].to_string())?;
                cancelled.is_cancelled = true;
                findings.note(format!(
                    "Line {line}: `{}` is cancelled before any reply. Reason: {}",
                    cancelled.method(),
                    params["reason"].as_str().unwrap_or("none given")
                ));
            }
            "notifications/progress" => return self.check_progress(findings, line, params),
            "notifications/message" => {
                let mut open =
                    self.open_requests().filter(|request| request.method() != "subscriptions/listen").peekable();
                if open.peek().is_some()
                    && open.all(|request| request.era() == Era::Modern && !request.params()["_meta"].has(LOG_LEVEL))
                {
                    findings.fault(
                        line,
                        &catalogue::UNASKED,
                        "The server sends a log message, though no open request set a log level.",
                    );
                }
                return self.latest_request()?.exchange.clone();
            }
            _ if side == Side::Server => return self.check_change(findings, line, method, params),
            _ => {}
        }
        None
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
        self.pending.client.get(progress.request.as_ref()?)?.exchange.clone()
    }

    fn check_change(
        &mut self,
        findings: &mut Findings,
        line: usize,
        method: &str,
        params: &Value,
    ) -> Option<Rc<Exchange>> {
        let topic = match method.strip_prefix("notifications/")? {
            "tools/list_changed" => {
                self.tools.clear();
                self.knows_all_tools = false;
                "toolsListChanged"
            }
            "prompts/list_changed" => "promptsListChanged",
            "resources/list_changed" => "resourcesListChanged",
            "resources/updated" => "resourceSubscriptions",
            _ => "",
        };
        let stamp = params["_meta"].get(SUBSCRIPTION_ID);
        let subscription = stamp.and_then(|id| self.pending.client.get(&id.to_string()));
        let is_modern = self.era == Some(Era::Modern)
            || self.open_requests().any(|request| request.method() == "subscriptions/listen");
        if !topic.is_empty() {
            if stamp.is_none() && is_modern {
                findings.fault(line, &catalogue::UNASKED, format!("`{method}` carries no subscription id."));
            } else if let Some(filter) = subscription.map(|request| &request.params()["notifications"][topic])
                && *filter != true
                && filter.items().is_empty()
            {
                let cause = format!("`{method}` is sent on a subscription that did not ask for it.");
                findings.fault(line, &catalogue::UNASKED, cause);
            }
        }
        subscription?.exchange.clone()
    }
}
