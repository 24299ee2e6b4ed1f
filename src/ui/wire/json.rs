//! Draws one message, with the field at fault and what has changed marked in it.

use serde_json::Value;

use super::painter::{Painter, escape, tip};
use crate::client::Frame;
use crate::protocol::envelope;
use crate::protocol::json::{Loosely, clip, pointer_step};

const CHARACTERS_PER_VALUE: usize = 8;
/// An object or a list of about this size stays on one line.
const INLINE_CHARACTERS: usize = 32;

/// What a value is compared with, if it is compared at all.
type Baseline<'a> = Option<Option<&'a Value>>;

impl Painter {
    pub(super) fn frame(&mut self, frame: &Frame, baseline: Baseline) {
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
        let baseline = if is_changed { None } else { baseline };
        match value {
            Value::Object(fields) if key == Some("_meta") => {
                let holds_news = self.fault.as_ref().is_some_and(|fault| fault.starts_with(pointer))
                    || baseline.is_some_and(|old| old != Some(value));
                let lead = value[envelope::PROTOCOL_VERSION].as_str().or(value[envelope::SERVER_INFO]["name"].as_str());
                let lead = lead.map(|lead| format!("{}, ", escape(&clip(lead, 30)))).unwrap_or_default();
                let open = if holds_news { " open" } else { "" };
                let noun = if fields.len() == 1 { "key" } else { "keys" };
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
        Value::Object(fields) if fields.contains_key("_meta") => None,
        Value::Object(fields) => {
            fields.iter().try_fold(room, |room, (key, field)| width(field, room.checked_sub(key.len() + 6)?))
        }
        _ => room.checked_sub(value.as_str().map_or(4, str::len)),
    }
}
