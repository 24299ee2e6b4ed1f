//! An exchange in a few words.

use serde_json::Value;
use strum::IntoStaticStr;

use super::{Ending, Exchange};
use crate::protocol::json::{Loosely, clip};
use crate::protocol::{Kind, meanings};

const SUMMARY_CHARACTERS: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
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
        self.into()
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Success => "✓",
            Self::ToolError => "!",
            Self::Failure => "✕",
            Self::Asking => "?",
            Self::Open => "…",
            Self::Quiet => "–",
        }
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
        let json = self.request();
        let params = &json["params"];
        let label = match (sent.body.kind(), &sent.http) {
            _ if let (false, Some(last)) = (self.is_mcp(), sent.body.json["messages"].items().last()) => {
                match last["role"].text() {
                    "tool" => "the result".into(),
                    _ => format!("question and {}", counted(sent.body.json["tools"].items().len(), "tool")),
                }
            }
            (_, Some(http)) if sent.body.text.is_empty() || !self.is_mcp() => format!("{} {}", http.method, http.path),
            (Some(kind), _) if kind.is_reply() => format!("answer to {}", json["id"]),
            (Some(_), _) => {
                format!("{} {}", json["method"].plain(), params["name"].as_str().unwrap_or(params["uri"].text()))
            }
            _ if json.is_array() => format!("batch of {}", json.items().len()),
            _ => if json.is_null() { "not JSON" } else { "not a message" }.into(),
        };
        clip(label.trim_end(), SUMMARY_CHARACTERS)
    }

    pub fn status(&self) -> Option<u16> {
        self.head().as_ref().map(|head| head.status)
    }

    /// How it went, for a row of the wire.
    pub fn summary(&self) -> (Tone, String) {
        let (tone, text) = self.summary_of_reply().unwrap_or_else(|| self.summary_without_reply());
        (tone, clip(&text, SUMMARY_CHARACTERS))
    }

    /// Why a reply that has a `result` is not valid JSON-RPC.
    pub fn flaw_in_result(&self) -> Option<String> {
        let reply = self.reply();
        let is_owed = self.request().has("id") && reply.has("result");
        is_owed.then(|| Kind::of(&reply).err()).flatten().map(|flaw| flaw.reason)
    }

    fn summary_of_reply(&self) -> Option<(Tone, String)> {
        if let Some(flaw) = self.flaw_in_result() {
            return Some((Tone::Failure, format!("malformed reply: {}", flaw.replace('`', ""))));
        }
        let reply = self.reply();
        let error = &reply["error"];
        if error.is_object() {
            let status = self.status().filter(|status| *status != 200).map(|status| format!("{status} · "));
            let text = format!("{}{} {}", status.unwrap_or_default(), error["code"], error["message"].text());
            return Some((Tone::Failure, text));
        }
        let result = reply.get("result")?;
        let is_notification = self.request().has("method") && !self.request().has("id");
        Some(if is_notification { (Tone::Failure, "a reply to a notification".into()) } else { of_result(result) })
    }

    fn summary_without_reply(&self) -> (Tone, String) {
        let frames = self.received();
        let messages = counted(frames.len(), "message");
        match (self.ending(), self.status()) {
            (Some(Ending::TimedOut), _) => (Tone::Failure, "no answer in time, so the client gave up".into()),
            (Some(Ending::Cancelled), _) if frames.is_empty() => (Tone::Quiet, "cancelled".into()),
            (Some(Ending::Finished), None) if !self.is_mcp() => (Tone::Failure, "no response".into()),
            (Some(Ending::Cancelled), _) => (Tone::Quiet, format!("{messages}, then the client left")),
            (_, Some(status @ 400..)) => {
                let detail = frames.last().and_then(|frame| frame.json["error_description"].as_str());
                (Tone::Failure, format!("{status} {}", detail.unwrap_or(meanings::of_status(status).0)))
            }
            (None, _) if frames.is_empty() => (Tone::Open, "waiting".into()),
            (None, _) => (Tone::Open, format!("open, {messages}")),
            (Some(Ending::Finished), _) => self.summary_of_silence(),
        }
    }

    fn of_model_reply(&self) -> Option<String> {
        let frames = self.received();
        let message = frames.last()?.json["choices"][0].get("message")?;
        Some(
            message["tool_calls"][0]["function"]["name"].as_str().map_or("text".into(), |name| format!("wants {name}")),
        )
    }

    fn summary_of_silence(&self) -> (Tone, String) {
        let Some(sent) = &self.sent else {
            return match self.received().first() {
                Some(frame) if frame.kind().is_none() => (Tone::Failure, frame.text.clone()),
                _ => (Tone::Quiet, "from the server".into()),
            };
        };
        match (self.status(), sent.body.kind()) {
            (Some(_), _) if let Some(words) = self.of_model_reply() => (Tone::Success, words),
            (Some(202), _) => (Tone::Quiet, "202 Accepted".into()),
            (Some(status), _) if !self.request().has("id") => {
                (Tone::Success, format!("{status} {}", meanings::of_status(status).0))
            }
            (_, None | Some(Kind::Request)) => (Tone::Failure, "no reply".into()),
            (_, Some(_)) => (Tone::Quiet, "no reply is due".into()),
        }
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
    } else if let (true, Some(status)) = (result.has("taskId"), result["status"].as_str()) {
        return (Tone::Success, format!("task {status} {}", text_of(&result["result"])).trim_end().into());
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
