//! The lines in which `tap` and the relay write down real traffic. `docs/formats.md` describes them.

use super::http::{Head, Request};
use crate::protocol::json;

/// It follows the time, and names the format's version.
const MARK: &str = "tap/1";

/// A number ties a response to its request, since several may be open at once.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// With the command or the URL.
    Start(String),
    Stdin(String),
    Stdout(String),
    Stderr(String),
    /// Output that had no newline after it when the server ended.
    Unfinished(String),
    /// Why the server has ended, or cannot be reached.
    Exit(String),
    /// Some traffic was too large or too fast to be written down.
    Gap,
    Request(u32, Request),
    Response(u32, Head),
    /// A whole body, or the data of one event.
    Body(u32, String),
    End(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// Tells apart the processes that share a log.
    pub run: u32,
    pub entry: Entry,
}

impl Line {
    /// Without a newline at its end, or inside it.
    pub fn write(&self, time: &str) -> String {
        let rest = match &self.entry {
            Entry::Start(text) => format!("start {text}"),
            Entry::Stdin(text) => format!("--> {text}"),
            Entry::Stdout(text) => format!("<-- {text}"),
            Entry::Stderr(text) => format!("stderr {text}"),
            Entry::Unfinished(text) => format!("unfinished {text}"),
            Entry::Exit(text) => format!("exit {text}"),
            Entry::Gap => "gap".into(),
            Entry::Request(number, request) => format!("request {number} {}", json::text_of(request)),
            Entry::Response(number, head) => format!("response {number} {}", json::text_of(head)),
            Entry::Body(number, text) => format!("body {number} {text}"),
            Entry::End(number) => format!("end {number}"),
        };
        format!("{time} {MARK} {} {}", self.run, rest.replace('\n', " "))
    }

    pub fn is_begun_by(text: &str) -> bool {
        first_word(first_word(text).1).0 == MARK
    }

    /// Whether the line is a response with status 401.
    pub fn is_unauthorized(line: &str) -> bool {
        let entry = Some(line).filter(|line| line.contains("401")).and_then(Self::read).map(|line| line.entry);
        matches!(entry, Some(Entry::Response(_, Head { status: 401, .. })))
    }

    pub fn read(line: &str) -> Option<Self> {
        let (_time, rest) = first_word(line);
        let (run, rest) = first_word(rest.strip_prefix(MARK)?.strip_prefix(' ')?);
        let (kind, text) = first_word(rest);
        let (number, after_number) = first_word(text);
        let entry = match kind {
            "start" => Entry::Start(text.into()),
            "-->" => Entry::Stdin(text.into()),
            "<--" => Entry::Stdout(text.into()),
            "stderr" => Entry::Stderr(text.into()),
            "unfinished" => Entry::Unfinished(text.into()),
            "exit" => Entry::Exit(text.into()),
            "gap" => Entry::Gap,
            "request" => Entry::Request(number.parse().ok()?, json::read(after_number).ok()?),
            "response" => Entry::Response(number.parse().ok()?, json::read(after_number).ok()?),
            "body" => Entry::Body(number.parse().ok()?, after_number.into()),
            "end" => Entry::End(number.parse().ok()?),
            _ => return None,
        };
        Some(Self { run: run.parse().ok()?, entry })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}
