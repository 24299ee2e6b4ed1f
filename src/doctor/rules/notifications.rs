//! Rules for notifications: progress, cancellation, changes and logs.

use serde_json::Value;
use std::rc::Rc;

use super::super::Findings;
use super::super::read::Side;
use super::{Conversation, Handshake, Progress, catalogue};
use crate::client::Exchange;
use crate::protocol::Era;
use crate::protocol::envelope::{LOG_LEVEL, SUBSCRIPTION_ID};
use crate::protocol::json::Loosely;

impl Conversation {
    /// Returns the exchange that the notification belongs to.
    pub(super) fn notification(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
    ) -> Option<Rc<Exchange>> {
        let (method, params) = (json["method"].text(), &json["params"]);
        match method {
            "notifications/initialized"
                if self.open_requests().any(|asked| asked.method() == "initialize")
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
                let cancelled = self.pending[side as usize].get_mut(&params["requestId"].to_string())?;
                cancelled.is_cancelled = true;
                findings.note(format!(
                    "Line {line}: `{}` is cancelled before any reply. Reason: {}",
                    cancelled.method(),
                    params["reason"].as_str().unwrap_or("none given")
                ));
            }
            "notifications/progress" => return self.progressed(findings, line, params),
            "notifications/message" => {
                let mut open = self.open_requests().filter(|asked| asked.method() != "subscriptions/listen").peekable();
                if open.peek().is_some()
                    && open.all(|asked| asked.era() == Era::Modern && !asked.params()["_meta"].has(LOG_LEVEL))
                {
                    findings.fault(
                        line,
                        &catalogue::UNASKED,
                        "The server sends a log message, though no open request set a log level.",
                    );
                }
                return self.latest_request()?.exchange.clone();
            }
            _ if side == Side::Server => return self.changed(findings, line, method, params),
            _ => {}
        }
        None
    }

    fn progressed(&mut self, findings: &mut Findings, line: usize, params: &Value) -> Option<Rc<Exchange>> {
        let (token, value) = (params["progressToken"].to_string(), params["progress"].as_f64());
        let is_complete = !self.has_gaps && self.latest_request().is_some();
        let is_new = !self.progress.contains_key(&token);
        let progress =
            self.progress.entry(token.clone()).or_insert(Progress { request: Some(String::new()), last: None });
        let cause = match (value, progress.last) {
            _ if !params.has("progressToken") || value.is_none() => {
                Some("A progress notification needs a `progressToken` and a number in `progress`.".into())
            }
            _ if is_new && is_complete => Some(format!("Progress is sent for token {token}, which no request gave.")),
            _ if progress.request.is_none() && !self.has_gaps => {
                Some(format!("Progress for token {token} comes after the reply to its request."))
            }
            (Some(value), Some(last)) if value <= last => {
                Some(format!("Progress goes from {last} to {value} for token {token}, but it must rise each time."))
            }
            _ => None,
        };
        progress.last = value.or(progress.last);
        if let Some(cause) = cause {
            findings.fault(line, &catalogue::PROGRESS, cause);
        }
        self.pending[Side::Client as usize].get(progress.request.as_ref()?)?.exchange.clone()
    }

    fn changed(&mut self, findings: &mut Findings, line: usize, method: &str, params: &Value) -> Option<Rc<Exchange>> {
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
        let subscription = stamp.and_then(|id| self.pending[Side::Client as usize].get(&id.to_string()));
        let is_modern =
            self.era == Some(Era::Modern) || self.open_requests().any(|asked| asked.method() == "subscriptions/listen");
        match subscription.map(|asked| &asked.params()["notifications"][topic]) {
            _ if topic.is_empty() => {}
            None if stamp.is_none() && is_modern => {
                findings.fault(line, &catalogue::UNASKED, format!("`{method}` carries no subscription id."))
            }
            Some(asked) if *asked != true && asked.items().is_empty() => findings.fault(
                line,
                &catalogue::UNASKED,
                format!("`{method}` is sent on a subscription that did not ask for it."),
            ),
            _ => {}
        }
        subscription?.exchange.clone()
    }
}
