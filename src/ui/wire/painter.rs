//! Exchanges as HTML. A message can hold thousands of nodes, so they are written as text, and all of it passes `escape`.

use crate::client::{Ending, Exchange};
use crate::protocol::json::clip;
use crate::protocol::{Headers, meanings};

/// How many values are drawn before the rest is left for "Show more". A string costs one for each few characters.
pub const BUDGET: usize = 600;

pub struct Painter {
    pub html: String,
    pub is_cut: bool,
    pub(super) budget: usize,
    /// The JSON Pointer or header that a check refused.
    pub(super) fault: Option<String>,
}

impl Painter {
    pub fn new(budget: usize) -> Self {
        Self { html: String::new(), is_cut: false, budget, fault: None }
    }

    pub fn exchange(&mut self, exchange: &Exchange, baseline: Option<&Exchange>) {
        if let Some(sent) = &exchange.sent {
            self.fault = exchange.trace.refusal().and_then(|check| check.field);
            match &sent.http {
                Some(http) => {
                    let host = exchange.party_ends.as_ref().map_or("", |ends| &ends.to);
                    self.head(&escape(&format!("→ {} {host}{}", http.method, http.path)), &http.headers, false)
                }
                None => self.html += "<div class=\"start\">→ to the server</div>",
            }
            let whole = self.budget;
            self.frame(&sent.body, None);
            (self.fault, self.budget) = (None, whole);
        }
        self.response(exchange, baseline);
    }

    pub fn response(&mut self, exchange: &Exchange, baseline: Option<&Exchange>) {
        let frames = exchange.received();
        match &*exchange.head() {
            Some(head) => {
                let (reason, _) = meanings::of_status(head.status);
                let status = tip(&format!("{} {reason}", head.status), "status", &head.status.to_string());
                let is_changed = baseline.is_some_and(|old| old.status() != Some(head.status));
                self.head(
                    &if is_changed { format!("← <mark>{status}</mark>") } else { format!("← {status}") },
                    &head.headers,
                    true,
                );
            }
            None if !frames.is_empty() => self.html += "<div class=\"start\">← from the server</div>",
            None => {}
        }
        let old = baseline.map(|old| old.received().clone()).unwrap_or_default();
        for (index, frame) in frames.iter().enumerate() {
            // Replies are last, so the two are lined up from the end.
            let counterpart = (old.len() + index).checked_sub(frames.len()).and_then(|at| old.get(at));
            self.frame(frame, baseline.map(|_| counterpart.map(|frame| &frame.json)));
        }
        let note = match exchange.ending() {
            None => "Still open…",
            Some(Ending::Cancelled) if !exchange.is_mcp() => "The sender stopped waiting.",
            Some(Ending::Cancelled) => "The client stopped waiting.",
            Some(Ending::TimedOut) => "The server said nothing for too long, so the client cancelled the request.",
            _ if exchange.sent.is_none() && frames.iter().any(|frame| frame.kind().is_none()) => {
                "This is not a JSON-RPC message. On stdio, standard output is the wire: log to standard error, as console.error does."
            }
            _ if frames.is_empty() && exchange.head().is_none() => "Nothing came back.",
            _ => return,
        };
        self.html += &format!("<p class=\"remark\">{note}</p>");
    }

    fn head(&mut self, start: &str, headers: &Headers, shows_type: bool) {
        let is_at_fault = |name: &str| self.fault.as_ref().is_some_and(|fault| fault.eq_ignore_ascii_case(name));
        let line = |(name, value): &(String, String)| {
            let class = if is_at_fault(name) { "fault" } else { "" };
            format!(
                "<div class=\"{class}\">{}: {}</div>",
                tip(name, "header", &name.to_ascii_lowercase()),
                escape(&clip(value, 600))
            )
        };
        let mut lines: String = headers.0.iter().take(100).map(line).collect();
        let fault = self.fault.as_ref().filter(|fault| !fault.starts_with('/'));
        if let Some(missing) = fault.filter(|name| headers.get(name).is_none()) {
            lines += &format!("<div class=\"fault\">{} is missing</div>", escape(missing));
        }
        let is_open = fault.is_some() || headers.get("WWW-Authenticate").is_some();
        let content_type = if shows_type { headers.get("Content-Type") } else { None };
        let kind = content_type.map(|kind| format!("{}, ", escape(&clip(&kind, 40))));
        let open = if is_open { " open" } else { "" };
        let kind = kind.unwrap_or_default();
        let count = headers.0.len();
        let noun = if count == 1 { "header" } else { "headers" };
        self.html += &format!(
            "<div class=\"start\">{start}</div><details class=\"headers\"{open}><summary>{kind}{count} {noun}</summary>{lines}</details>"
        );
    }
}

pub(super) fn tip(text: &str, kind: &str, name: &str) -> String {
    format!("<span tabindex=\"0\" data-tip=\"{kind} {}\">{}</span>", escape(&clip(name, 60)), escape(text))
}

pub(super) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
