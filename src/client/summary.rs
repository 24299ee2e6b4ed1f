//! An exchange in a few words.

use serde_json::Value;

use super::{Ending, Exchange};
use crate::protocol::json::{Loosely, clip};
use crate::protocol::{Kind, meanings};

const SUMMARY_CHARACTERS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Success,
    /// A result with `isError`.
    ToolError,
    /// A JSON-RPC error, an HTTP refusal or bytes that are not a message.
    Failure,
    Asking,
    Open,
    Quiet,
}

impl Tone {
    pub fn id(self) -> &'static str {
        ["success", "tool-error", "failure", "asking", "open", "quiet"][self as usize]
    }

    pub fn mark(self) -> &'static str {
        ["✓", "!", "✕", "?", "…", "–"][self as usize]
    }
}

/// The text blocks of a tool result, a resource or a prompt.
pub fn text_of(result: &Value) -> String {
    // The SDK lets a tool's misspelt `contents` through, and no host reads it.
    let blocks: Vec<&Value> = match &result["content"] {
        Value::Array(content) => content.iter().collect(),
        _ => {
            let messages = result["messages"].items().iter().map(|message| &message["content"]);
            result["contents"].items().iter().chain(messages).collect()
        }
    };
    blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}

impl Exchange {
    pub fn label(&self) -> String {
        let Some(sent) = &self.sent else {
            let first = self.received().first().map(|frame| (frame.kind(), frame.json["method"].text().to_owned()));
            return match first {
                Some((Some(kind), _)) if kind.is_reply() => "reply with no request".into(),
                Some((Some(_), method)) => clip(&method, SUMMARY_CHARACTERS),
                _ => "stray output".into(),
            };
        };
        let (json, params) = (self.request(), &self.request()["params"]);
        let label = match (sent.body.kind(), &sent.http) {
            (Some(kind), _) if kind.is_reply() => format!("answer to {}", json["id"]),
            (Some(_), _) => {
                format!("{} {}", json["method"].plain(), params["name"].as_str().unwrap_or(params["uri"].text()))
            }
            (None, Some(http)) if sent.body.text.is_empty() => format!("{} {}", http.method, http.path),
            _ if json.is_array() => format!("batch of {}", json.items().len()),
            _ => if json.is_null() { "not JSON" } else { "not a message" }.into(),
        };
        clip(label.trim_end(), SUMMARY_CHARACTERS)
    }

    pub fn status(&self) -> Option<u16> {
        self.head().as_ref().map(|head| head.status)
    }

    pub fn verdict(&self) -> (Tone, String) {
        let (reply, frames) = (self.reply(), self.received());
        let (tone, text) = match (self.ending(), self.status()) {
            (_, status) if reply["error"].is_object() => {
                let status = status.filter(|status| *status != 200).map(|status| format!("{status} · "));
                (
                    Tone::Failure,
                    format!(
                        "{}{} {}",
                        status.unwrap_or_default(),
                        reply["error"]["code"],
                        reply["error"]["message"].text()
                    ),
                )
            }
            _ if reply.has("result") && self.request().has("method") && !self.request().has("id") => {
                (Tone::Failure, "a reply to a notification".into())
            }
            _ if reply.has("result") => of_result(&reply["result"]),
            (Some(Ending::TimedOut), _) => (Tone::Failure, "no answer in time, so the client gave up".into()),
            (Some(Ending::Cancelled), _) if !frames.is_empty() => {
                (Tone::Quiet, format!("{}, then the client left", counted(frames.len(), "message")))
            }
            (Some(Ending::Cancelled), _) => (Tone::Quiet, "cancelled".into()),
            (_, Some(status @ 400..)) => {
                let detail = frames.last().and_then(|frame| frame.json["error_description"].as_str());
                (Tone::Failure, format!("{status} {}", detail.unwrap_or(meanings::of_status(status).0)))
            }
            (None, _) if frames.is_empty() => (Tone::Open, "waiting".into()),
            (None, _) => (Tone::Open, format!("open, {}", counted(frames.len(), "message"))),
            _ if self.sent.is_none() => match frames.first() {
                Some(frame) if frame.kind().is_none() => (Tone::Failure, frame.text.clone()),
                _ => (Tone::Quiet, "from the server".into()),
            },
            (_, Some(202)) => (Tone::Quiet, "202 Accepted".into()),
            (_, Some(status)) if !self.request().has("id") => {
                (Tone::Success, format!("{status} {}", meanings::of_status(status).0))
            }
            _ if self.sent.as_ref().and_then(|sent| sent.body.kind()).is_some_and(|kind| kind != Kind::Request) => {
                (Tone::Quiet, "no reply is due".into())
            }
            _ => (Tone::Failure, "no reply".into()),
        };
        (tone, clip(&text, SUMMARY_CHARACTERS))
    }
}

fn of_result(result: &Value) -> (Tone, String) {
    let text = text_of(result);
    if result["resultType"] == "input_required" {
        let asked = result["inputRequests"]
            .fields()
            .map(|(_, request)| request["params"]["message"].as_str().unwrap_or(request["method"].text()));
        return (Tone::Asking, format!("input_required {}", asked.collect::<Vec<_>>().join(", ")));
    } else if result["isError"] == true {
        return (Tone::ToolError, format!("isError {text}"));
    }
    let lists = [
        ("tools", "tool"),
        ("prompts", "prompt"),
        ("resources", "resource"),
        ("resourceTemplates", "template"),
        ("content", "block"),
    ];
    let more = if result.has("nextCursor") { " and a cursor" } else { "" };
    let listed = lists.iter().find_map(|(key, noun)| Some(counted(result[key].as_array()?.len(), noun) + more));
    let values = [&result["supportedVersions"], &result["completion"]["values"]]
        .into_iter()
        .find(|list| !list.items().is_empty());
    let values = values.map(|list| list.items().iter().map(Loosely::plain).collect::<Vec<_>>().join(", "));
    let version = result["protocolVersion"].as_str().map(str::to_owned);
    (
        Tone::Success,
        Some(text).filter(|text| !text.is_empty()).or(listed).or(values).or(version).unwrap_or("result".into()),
    )
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
