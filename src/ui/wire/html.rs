//! Exchanges as HTML. A message can hold thousands of nodes, so they are written as text, and all of it passes `escape`.

use serde_json::Value;

use super::super::dom::escape;
use super::Row;
use crate::client::{Ending, Exchange, Frame};
use crate::protocol::json::{Loosely, clip, pointer_step};
use crate::protocol::{Headers, envelope, meanings};
use crate::trace::rules;

/// How many values are drawn before the rest is left for "Show more". A string costs one for each few characters.
pub const BUDGET: usize = 600;
const CHARACTERS_PER_VALUE: usize = 8;
/// An object or a list of about this size stays on one line.
const INLINE_CHARACTERS: usize = 32;

pub fn row(row: &Row, is_selected: bool) -> String {
    let chip = |class: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("<span class=\"chip {class}\">{}</span>", escape(text)) }
    };
    let checks = row.exchange.trace.checks();
    let replica =
        checks.first().filter(|check| check.rule == rules::BALANCER).and_then(|check| check.text.split(',').next());
    let chips = chip("", &row.tag)
        + &chip("", replica.unwrap_or_default())
        + &chip("changed", if row.changes.is_empty() { "" } else { "changed" });
    let verdict = row.verdict.as_ref().map(|(tone, text)| outcome(*tone, text)).unwrap_or_default();
    let (number, label) = (row.number, escape(&row.label));
    format!(
        "<button type=\"button\" class=\"row\" tabindex=\"-1\" data-number=\"{number}\" aria-current=\"{is_selected}\">\
         <span class=\"number\">{number}</span> <span class=\"label\">{label}</span> {chips} {verdict}</button>"
    )
}

fn outcome(tone: crate::client::Tone, text: &str) -> String {
    format!("<span class=\"verdict {}\">{} {}</span>", tone.id(), tone.mark(), escape(text))
}

pub fn verdict(exchange: &Exchange) -> String {
    let (tone, text) = exchange.verdict();
    outcome(tone, &text)
}

/// The messages of an exchange, as a list.
pub fn as_json(exchange: &Exchange) -> String {
    let received = exchange.received();
    let frames =
        exchange.sent.iter().map(|sent| &sent.body).chain(received.iter()).filter(|frame| !frame.text.is_empty());
    format!(
        "{:#}",
        frames
            .map(|frame| if frame.json.is_null() { frame.text.as_str().into() } else { frame.json.clone() })
            .collect::<Value>()
    )
}

pub struct Painter {
    pub html: String,
    pub is_cut: bool,
    budget: usize,
    /// The JSON Pointer or header that a check refused.
    fault: Option<String>,
}

/// What a value is compared with, if it is compared at all.
type Baseline<'a> = Option<Option<&'a Value>>;

impl Painter {
    pub fn new(budget: usize) -> Self {
        Self { html: String::new(), is_cut: false, budget, fault: None }
    }

    pub fn changes(&mut self, others: &[(String, Vec<String>)]) {
        for (label, changes) in others {
            let items: String =
                changes.iter().map(|change| format!("<div><mark>{}</mark></div>", escape(change))).collect();
            self.html += &format!("<div class=\"also\">Changed in {}:{items}</div>", escape(label));
        }
    }

    pub fn exchange(&mut self, exchange: &Exchange, baseline: Option<&Exchange>) {
        if let Some(sent) = &exchange.sent {
            self.fault = exchange.trace.refusal().and_then(|check| check.field);
            match &sent.http {
                Some(http) => self.head(&format!("→ {} {}", escape(&http.method), escape(&http.path)), &http.headers),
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
            Some(Ending::Cancelled) => "The client stopped waiting.",
            Some(Ending::TimedOut) => "The server said nothing for too long, so the client cancelled the request.",
            _ if exchange.sent.is_none() && frames.iter().any(|frame| frame.kind().is_none()) => {
                "This is not a JSON-RPC message. On stdio, standard output is the wire: log with console.error."
            }
            _ if frames.is_empty() && exchange.head().is_none() => "Nothing came back.",
            _ => return,
        };
        self.html += &format!("<p class=\"remark\">{note}</p>");
    }

    fn head(&mut self, start: &str, headers: &Headers) {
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
        let kind = headers
            .get("Content-Type")
            .filter(|_| start.starts_with('←'))
            .map(|kind| format!("{}, ", escape(&clip(&kind, 40))));
        let (open, kind, count) = (if is_open { " open" } else { "" }, kind.unwrap_or_default(), headers.0.len());
        let noun = if count == 1 { "header" } else { "headers" };
        self.html += &format!(
            "<div class=\"start\">{start}</div><details class=\"headers\"{open}><summary>{kind}{count} {noun}</summary>{lines}</details>"
        );
    }

    fn frame(&mut self, frame: &Frame, baseline: Baseline) {
        if frame.text.is_empty() || self.is_spent() {
            return;
        }
        self.html += "<div class=\"json\">";
        if frame.json.is_null() {
            let text = self.spend_on(&frame.text);
            self.html += &format!("<span class=\"fault\">{}</span>", escape(&text));
        } else {
            self.member(None, &frame.json, "", baseline);
        }
        self.html += "</div>";
    }

    fn is_spent(&mut self) -> bool {
        self.is_cut |= self.budget == 0;
        self.budget == 0
    }

    fn spend_on(&mut self, text: &str) -> String {
        let shown = clip(text, 200 + self.budget * CHARACTERS_PER_VALUE / 2);
        self.is_cut |= shown != text;
        self.budget = self.budget.saturating_sub(shown.len() / CHARACTERS_PER_VALUE / 4);
        shown
    }

    fn member(&mut self, key: Option<&str>, value: &Value, pointer: &str, baseline: Baseline) {
        self.budget = self.budget.saturating_sub(1);
        let is_container = value.is_object() || value.is_array();
        let differs = |old: Option<&Value>| {
            old.is_none_or(|old| {
                if is_container {
                    old.is_object() != value.is_object() || old.is_array() != value.is_array()
                } else {
                    old != value
                }
            })
        };
        let is_changed = baseline.is_some_and(differs) && pointer != "/id" && key != Some("requestState");
        let (open, close) = match self.fault.as_deref() == Some(pointer) {
            true => ("<span class=\"fault\">", "</span>"),
            false if is_changed => ("<mark>", "</mark>"),
            false => ("", ""),
        };
        self.html += open;
        if let Some(key) = key {
            let quoted = Value::from(clip(key, 200)).to_string();
            let is_data = ["/arguments/", "/structuredContent/", "Schema/", "/data/"]
                .iter()
                .any(|within| pointer.contains(within));
            self.html += &format!(
                "<span class=\"key\">{}</span>: ",
                if is_data {
                    escape(&quoted)
                } else {
                    tip(&quoted, "field", key.trim_start_matches("io.modelcontextprotocol/"))
                }
            );
        }
        let baseline = baseline.filter(|_| !is_changed);
        match value {
            Value::Object(fields) if key == Some("_meta") => {
                let holds_news = self.fault.as_ref().is_some_and(|fault| fault.starts_with(pointer))
                    || baseline.is_some_and(|old| old != Some(value));
                let lead = value[envelope::PROTOCOL_VERSION].as_str().or(value[envelope::SERVER_INFO]["name"].as_str());
                let lead = lead.map(|lead| format!("{}, ", escape(&clip(lead, 30)))).unwrap_or_default();
                let (open, noun) =
                    (if holds_news { " open" } else { "" }, if fields.len() == 1 { "key" } else { "keys" });
                self.html += &format!("<details{open}><summary>{lead}{} {noun}</summary>", fields.len());
                self.container(value, pointer, baseline);
                self.html += "</details>";
            }
            Value::Object(_) | Value::Array(_) => self.container(value, pointer, baseline),
            Value::String(text) => {
                let text = Value::from(self.spend_on(text));
                self.html += &format!("<span class=\"string\">{}</span>", escape(&text.to_string()));
            }
            Value::Number(code) if pointer == "/error/code" => {
                self.html += &tip(&code.to_string(), "code", &code.to_string())
            }
            other => self.html += &format!("<span class=\"literal\">{other}</span>"),
        }
        self.html += close;
    }

    fn container(&mut self, value: &Value, pointer: &str, baseline: Baseline) {
        let is_inline = width(value, INLINE_CHARACTERS).is_some();
        let (open, close) = if value.is_array() { ("[", "]") } else { ("{", "}") };
        let items = value.items().iter().enumerate().map(|(index, item)| (None, index, item));
        let count = value.items().len() + value.as_object().map_or(0, serde_json::Map::len);
        self.html += open;
        for (key, index, child) in
            items.chain(value.fields().enumerate().map(|(index, (key, child))| (Some(key.as_str()), index, child)))
        {
            // A message's short members share its first line.
            let is_inline =
                is_inline || (pointer.is_empty() && width(child, INLINE_CHARACTERS).is_some() && !child.is_object());
            self.html += if is_inline { " " } else { "<div>" };
            if self.is_spent() {
                self.html += &format!("… {} more{}", count - index, if is_inline { "" } else { "</div>" });
                break;
            }
            let old = baseline.map(|old| old.and_then(|old| key.map_or(old.get(index), |key| old.get(key))));
            self.member(
                key,
                child,
                &(pointer.to_owned() + &pointer_step(&key.map_or(index.to_string(), str::to_owned))),
                old,
            );
            self.html += if index + 1 < count {
                ","
            } else if is_inline {
                " "
            } else {
                ""
            };
            self.html += if is_inline { "" } else { "</div>" };
        }
        if let Some(missing) = self
            .fault
            .as_ref()
            .and_then(|fault| fault.strip_prefix(pointer)?.strip_prefix('/'))
            .filter(|rest| value.is_object() && !rest.contains(['/', '~']) && !value.has(rest))
        {
            self.html += &format!("<span class=\"fault\">(no {})</span>", escape(missing));
        }
        self.html += close;
    }
}

/// What is left of `room` after writing a value on one line, if it fits.
fn width(value: &Value, room: usize) -> Option<usize> {
    match value {
        Value::Array(items) => items.iter().try_fold(room, |room, item| width(item, room.checked_sub(2)?)),
        Value::Object(fields) => fields.iter().try_fold(room, |room, (key, field)| {
            width(field, room.checked_sub(key.len() + 6).filter(|_| key != "_meta")?)
        }),
        _ => room.checked_sub(value.as_str().map_or(4, str::len)),
    }
}

fn tip(text: &str, kind: &str, name: &str) -> String {
    format!("<span tabindex=\"0\" data-tip=\"{kind} {}\">{}</span>", escape(&clip(name, 60)), escape(text))
}
