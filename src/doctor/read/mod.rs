//! Turns the text of a log into events. Forms may be mixed, so each line is judged by itself.

mod curl;
mod exports;
mod labels;
mod loggers;
mod python;
mod size;
mod transcript;

use serde_json::Value;

use crate::client::Frame;
use crate::protocol::Headers;
use crate::protocol::json::{self, Loosely};
use crate::transport::http::{Head, Request};
use crate::transport::transcript::Line;
use labels::Label;

/// Each further message on a line means reading the line again, so only so much of it is taken for more.
const MAX_SHARED_LINE_BYTES: usize = 64 * 1024;
const MAX_TRIES_IN_BROKEN_JSON: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Client,
    Server,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }
}

pub enum Event<'a> {
    /// The body is empty if there is none, and `None` if the log does not show it.
    Request {
        line: usize,
        head: Request,
        body: Option<Frame>,
        is_browser: bool,
    },
    Response {
        line: usize,
        head: Head,
    },
    /// A message, or what stands where one should. `source` tells apart the servers of a shared log.
    Body {
        line: usize,
        frame: Frame,
        from: Option<Side>,
        source: String,
        is_response: bool,
    },
    /// Text on standard output: as it stands, or as a host complained of it.
    Stray {
        line: usize,
        text: String,
        is_certain: bool,
    },
    /// Text on standard output that never got its newline.
    Unfinished {
        line: usize,
        text: String,
    },
    /// In a log that numbers its HTTP exchanges, the next event belongs to this one.
    TurnToExchange(ExchangeKey),
    ExchangeEnds,
    /// A message of which the log kept only a part, or a summary.
    Gap {
        source: String,
    },
    /// A `Content-Length` outside HTTP.
    LengthHeader {
        line: usize,
    },
    /// The log shows only some of the messages, and does not say which.
    MaySkipMessages,
    /// A line that is no message, or one of a logger's record.
    Text {
        line: usize,
        text: &'a str,
    },
    /// What follows is about the server of this name.
    Server(&'a str),
    Note(&'static str),
}

/// The numbers of a run, and of an exchange within it.
pub type ExchangeKey = (u32, u32);

type Sink<'a> = &'a mut dyn FnMut(Event);

/// An HTTP message whose lines are still coming.
#[derive(Default)]
enum Http {
    #[default]
    Outside,
    Request {
        line: usize,
        head: Request,
        body: Option<Frame>,
        in_headers: bool,
        awaits_body: bool,
    },
    Headers {
        line: usize,
        head: Head,
    },
    Body,
}

#[derive(Default)]
pub struct Reader {
    text: String,
    position: usize,
    /// The line of the byte at `counted`, less one.
    newlines: usize,
    counted: usize,
    http: Http,
    in_list: bool,
    event_name: String,
    /// Plain lines since the last bare message. They are stray output if another one follows.
    between: Option<Vec<(usize, String)>>,
    saw_plain_line: bool,
    is_host_log: bool,
    /// The offset up to which JSON has been read in vain, and how often.
    broken_json: (usize, usize),
}

impl Reader {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_host_log(&self) -> bool {
        self.is_host_log
    }

    /// Reads about `bytes` more. Returns the fraction read, or `None` at the end.
    pub fn read(&mut self, bytes: usize, sink: Sink) -> Option<f64> {
        let text = std::mem::take(&mut self.text);
        let goal = text.len().min(self.position + bytes);
        while self.position < goal {
            if self.in_list { self.list_item(&text, sink) } else { self.line(&text, sink) }
        }
        let done = (self.position < text.len()).then(|| self.position as f64 / text.len() as f64);
        if done.is_none() {
            self.flush_http(sink);
        }
        self.text = text;
        done
    }

    /// Offsets mostly come in order, so each byte is counted about once.
    fn line_at(&mut self, text: &str, offset: usize) -> usize {
        let between = &text.as_bytes()[self.counted.min(offset)..self.counted.max(offset)];
        let count = memchr::memchr_iter(b'\n', between).count();
        self.newlines = if offset >= self.counted { self.newlines + count } else { self.newlines - count };
        self.counted = offset;
        self.newlines + 1
    }

    fn skip_line(&mut self, text: &str, from: usize) {
        self.position = text.len().min(end_of_line(text, from) + 1);
    }

    /// Nothing is left to read but perhaps a closing fence.
    fn is_at_end(&self, text: &str) -> bool {
        text[self.position..].trim_start().trim_start_matches('`').trim_start().is_empty()
    }

    fn line(&mut self, text: &str, sink: Sink) {
        let start = self.position;
        let number = self.line_at(text, self.position);
        let end = end_of_line(text, start);
        let raw = &text[start..end];
        let line = text[start..end].trim().trim_start_matches('\u{feff}');
        self.position = text.len().min(end + 1);
        if let Some(recorded) = Line::read(line) {
            self.is_host_log = true;
            return transcript::read(recorded, number, sink);
        } else if line.starts_with("```") || line.starts_with("~~~") {
            self.between = None;
            return self.leave_http(sink);
        } else if let Some(command) = curl::command_in(line) {
            return self.command(text, offset_of(command, text), sink);
        } else if self.http_line(line, number, sink) || line.is_empty() {
            // curl's own remarks tell of a connection that failed.
            return if line.starts_with("* ") {
                sink(Event::Text { line: number, text: line })
            };
        } else if let Some(name) = line.strip_prefix("event:") {
            self.event_name = name.trim().into();
            return;
        } else if let Some(data) = line.strip_prefix("data:") {
            return self.event_data(text, data.trim_start(), number, sink);
        } else if line.starts_with([':', '#']) || line.starts_with("id:") || line.starts_with("retry:") {
            return;
        }
        if is_underlining(text[self.position..].lines().next().unwrap_or_default()) {
            // A runtime quotes the source that failed, and the strings in it tell of nothing.
            return;
        }
        let opening = opening_of(line);
        let label = Label::read(&line[..opening.unwrap_or(line.len())]);
        self.is_host_log |= label.is_host;
        loggers::server_named_in(line).into_iter().for_each(|name| sink(Event::Server(name)));
        let as_text = Event::Text { line: number, text: line };
        if label.is_stderr {
            return if !line.contains("jsonrpc") {
                sink(as_text)
            };
        } else if let Some(complaint) = labels::complaint(line, &label)
            && !raw.starts_with([' ', '\t'])
        {
            sink(as_text);
            return sink(Event::Stray { line: number, text: complaint, is_certain: true });
        } else if let Some(json) = python::message_in(line) {
            let body = |json| Event::Body {
                line: number,
                frame: Frame::of(json),
                from: label.from,
                source: String::new(),
                is_response: false,
            };
            return sink(json.map_or(Event::Gap { source: String::new() }, body));
        }
        let is_read = opening.is_some_and(|at| self.json(text, offset_of(&line[at..], text), number, &label, sink));
        if !is_read {
            // What a tool said in a message that was cut short is not the log's own.
            if !line.contains("jsonrpc") || label.from.is_none() && !label.is_bare {
                sink(as_text);
            }
            self.not_json(text, line, number, label, sink);
        }
    }

    /// Returns false if no JSON that matters starts at `start`.
    fn json(&mut self, text: &str, start: usize, line: usize, label: &Label, sink: Sink) -> bool {
        let is_body = label.is_bare && matches!(self.http, Http::Body | Http::Request { awaits_body: true, .. });
        if label.is_bare
            && !is_body
            && let Some(list) = exports::list_at(&text[start..])
        {
            self.position = start + list;
            self.in_list = true;
            return true;
        }
        if self.skips_oversized(text, start, &label.source, sink) {
            return true;
        }
        let Some((json, length)) = self.parse_at(text, start) else { return false };
        let source = &text[start..start + length];
        let end = start + length;
        let is_traffic =
            is_message(&json) || json.items().iter().any(is_message) || (label.from.is_some() && label.is_adjacent);
        if !is_traffic && !is_body {
            if !label.is_bare || !self.entry(text, source, &json, sink) {
                let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
                loggers::read_record(&text[line_start..start], &json, line, sink);
            }
            self.skip_line(text, end);
            return true;
        }
        // Whatever follows on the line is a host's trailer, or the next prompt, or a second message.
        let line_end = end_of_line(text, end);
        let rest = text[end..line_end].trim_start();
        self.position = if label.is_bare
            && rest.len() < MAX_SHARED_LINE_BYTES
            && (rest.starts_with('{') || curl::command_in(rest).is_some())
        {
            end
        } else {
            text.len().min(line_end + 1)
        };
        let frame = Frame::parsed(json, source.into());
        if let Http::Request { line: at, body, awaits_body: awaits @ true, .. } = &mut self.http {
            *at = line;
            *body = Some(frame);
            *awaits = false;
            return true;
        }
        if label.is_bare && !is_body {
            self.note_bare_message(sink);
        }
        let is_response = is_body || (label.is_bare && matches!(self.http, Http::Request { .. }));
        self.flush_http(sink);
        sink(Event::Body { line, frame, from: label.from, source: label.source.clone(), is_response });
        true
    }

    fn skips_oversized(&mut self, text: &str, start: usize, source: &str, sink: Sink) -> bool {
        let is_unread = start >= self.broken_json.0;
        let Some(length) = is_unread.then(|| size::length_if_too_large(&text[start..])).flatten() else { return false };
        self.skip_line(text, start + length);
        sink(Event::Note(size::TOO_MANY_VALUES));
        sink(Event::Gap { source: source.into() });
        true
    }

    /// Each line of pretty-printed JSON that never closes would otherwise be read to that JSON's end.
    fn parse_at(&mut self, text: &str, start: usize) -> Option<(Value, usize)> {
        let (broken_until, tries) = self.broken_json;
        let is_inside = start < broken_until;
        if is_inside && tries >= MAX_TRIES_IN_BROKEN_JSON {
            return json::parse_start(&text[start..end_of_line(text, start)]);
        }
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<serde::de::IgnoredAny>();
        let parsed = json::parse_start(&text[start..]);
        if parsed.is_none() {
            let length = match values.next() {
                Some(Err(error)) => {
                    text[start..].split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum()
                }
                _ => values.byte_offset(),
            };
            self.broken_json = (broken_until.max(start + length), if is_inside { tries + 1 } else { 0 });
        }
        parsed
    }

    fn note_bare_message(&mut self, sink: Sink) {
        if self.between.is_none() && std::mem::take(&mut self.saw_plain_line) && matches!(self.http, Http::Outside) {
            sink(Event::Note(
                "The text above the first message is taken for a heading. If the server printed it, it must go to stderr.",
            ));
        }
        for (line, text) in self.between.replace(vec![]).into_iter().flatten() {
            sink(Event::Stray { line, text, is_certain: false });
        }
    }

    fn not_json(&mut self, text: &str, line: &str, number: usize, label: Label, sink: Sink) {
        let payload = label.payload_of(line);
        let is_cut = self.is_at_end(text) || line.contains("truncated") || line.ends_with(['…', '.']);
        let looks_like_json = payload.starts_with('{');
        let is_response = matches!(self.http, Http::Body);
        let is_broken = looks_like_json && (label.from.is_some() || (label.is_bare && payload.contains("jsonrpc")));
        if (is_broken && is_cut) || (label.is_host && label.is_adjacent && !looks_like_json) {
            sink(Event::Gap { source: label.source });
        } else if let Http::Request { line, body, awaits_body: awaits @ true, .. } = &mut self.http {
            *line = number;
            *body = Some(Frame::new(payload.into()));
            *awaits = false;
        } else if is_broken {
            sink(Event::Body {
                line: number,
                frame: Frame::new(payload.into()),
                from: label.from,
                source: label.source,
                is_response,
            });
        } else if line.get(..15).is_some_and(|name| name.eq_ignore_ascii_case("Content-Length:"))
            && matches!(self.http, Http::Outside)
        {
            sink(Event::LengthHeader { line: number });
        } else if label.from == Some(Side::Server) && label.is_adjacent && !payload.is_empty() {
            sink(Event::Stray { line: number, text: payload.into(), is_certain: true });
        } else if !label.is_host && label.from.is_none() && !line.starts_with(['$', '`', '/']) {
            self.saw_plain_line = true;
            if let Some(lines) = self.between.as_mut().filter(|lines| lines.len() < 20) {
                lines.push((number, line.into()));
            }
        }
    }

    fn event_data(&mut self, text: &str, data: &str, line: usize, sink: Sink) {
        self.flush_http(sink);
        let name = std::mem::take(&mut self.event_name);
        if name == "endpoint" {
            // Its replies come on this stream, whichever POST they answer.
            sink(Event::MaySkipMessages);
            return sink(Event::Note(
                "An `endpoint` event belongs to the deprecated HTTP+SSE transport. A Streamable HTTP client cannot use this server.",
            ));
        } else if data.is_empty() || !matches!(name.as_str(), "" | "message") {
            return;
        }
        let start = offset_of(data, text);
        if self.skips_oversized(text, start, "", sink) {
            return;
        }
        let frame = match json::parse_start(&text[start..]) {
            Some((json, length)) => {
                self.skip_line(text, start + length);
                Frame::parsed(json, text[start..start + length].into())
            }
            None => {
                let mut joined = data.to_owned();
                while let Some(more) = text[self.position..end_of_line(text, self.position)].strip_prefix("data:") {
                    joined += more;
                    self.skip_line(text, self.position);
                }
                Frame::new(joined)
            }
        };
        let is_cut = frame.json.is_null() && self.is_at_end(text);
        let body = Event::Body { line, frame, from: Some(Side::Server), source: String::new(), is_response: true };
        sink(if is_cut { Event::Gap { source: String::new() } } else { body });
    }

    fn flush_http(&mut self, sink: Sink) {
        match std::mem::take(&mut self.http) {
            Http::Outside => return,
            Http::Request { line, head, body, .. } => sink(Event::Request { line, head, body, is_browser: false }),
            Http::Headers { line, head } => sink(Event::Response { line, head }),
            Http::Body => {}
        }
        self.http = Http::Body;
    }

    fn leave_http(&mut self, sink: Sink) {
        if matches!(self.http, Http::Headers { .. }) {
            self.flush_http(sink);
        }
    }
}

fn is_message(json: &Value) -> bool {
    json.has("jsonrpc")
        || (json.has("id") && ["method", "result", "error"].iter().any(|key| json.has(key)))
        || json["method"].text().starts_with("notifications/")
}

/// Where JSON starts on a line: at a brace, or at the bracket before it.
fn opening_of(line: &str) -> Option<usize> {
    let brace = line.find('{').or((line == "[").then_some(1))?;
    Some(line[..brace].trim_end().strip_suffix('[').map_or(brace, str::len))
}

/// Such as `   ^^^`, perhaps after a host's prefix.
fn is_underlining(line: &str) -> bool {
    let marks = line.trim_end().rsplit(' ').next().unwrap_or_default();
    marks.contains('^') && marks.bytes().all(|mark| b"^~".contains(&mark))
}

fn end_of_line(text: &str, from: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |at| from + at)
}

pub(super) fn offset_of(part: &str, whole: &str) -> usize {
    part.as_ptr() as usize - whole.as_ptr() as usize
}

fn push_header(headers: &mut Headers, line: &str) -> bool {
    let Some((name, value)) = line.split_once(':') else { return false };
    let is_header = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_header {
        headers.0.push((name.into(), value.trim().into()));
    }
    is_header
}
