//! curl's command line and its output, and HTTP messages written out by hand.

use super::{Event, Http, Reader, Sink, end_of_line, push_header};
use crate::client::Frame;
use crate::protocol::Headers;
use crate::protocol::headers::JSON;
use crate::transport::http::{Head, Request};

const MAX_COMMAND_BYTES: usize = 8 * 1024 * 1024;
const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD"];

/// The command on a line, after any shell prompt.
pub fn command_in(line: &str) -> Option<&str> {
    let at = line.get(..line.len().min(120)).unwrap_or_default().find("curl")?;
    let (prompt, command) = line.split_at(at);
    let is_prompt =
        prompt.is_empty() || (prompt.trim_end().ends_with(['$', '%', '>', '#', '❯']) && !prompt.contains('{'));
    (is_prompt && (command.starts_with("curl ") || command.starts_with("curl.exe ")) && command.contains(['-', '/']))
        .then_some(command)
}

/// The length of a command whose lines are joined by a backslash or by an open quote.
fn command_length(text: &str) -> Option<usize> {
    let mut quote = None;
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().take(MAX_COMMAND_BYTES) {
        match (byte, quote) {
            (b'\r', _) => {}
            _ if is_escaped => is_escaped = false,
            (b'\\', None | Some(b'"')) => is_escaped = true,
            (b'\'' | b'"', None) => quote = Some(byte),
            (b'\n', None) => return Some(at),
            // A quote that was never closed must not swallow the rest of the log.
            (b'\n', _) if command_in(&text[at + 1..end_of_line(text, at + 1)]).is_some() => return None,
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    quote.is_none().then_some(text.len().min(MAX_COMMAND_BYTES)).filter(|length| text.is_char_boundary(*length))
}

/// The request that a command sends, and its body as written.
fn request_of(words: Vec<String>) -> (Request, Option<String>) {
    let mut headers = Headers::default();
    let mut method = None;
    let mut url = String::new();
    let mut body = None;
    let mut words = words.into_iter().skip(1);
    let mut content_type = "application/x-www-form-urlencoded";
    while let Some(word) = words.next().filter(|word| !["|", ";", "&&"].contains(&word.as_str())) {
        let is_joined = word.len() > 2 && ["-H", "-X", "-d"].iter().any(|flag| word.starts_with(flag));
        let is_cluster = !is_joined && word.starts_with('-') && !word.starts_with("--") && word.is_ascii();
        let (flag, joined) = if is_joined {
            (word[..2].to_owned(), Some(word[2..].to_owned()))
        } else if is_cluster {
            (format!("-{}", &word[word.len() - 1..]), None)
        } else {
            (word, None)
        };
        let value = || joined.or_else(|| words.next()).unwrap_or_default();
        match flag.as_str() {
            "-H" | "--header" => _ = push_header(&mut headers, &value()),
            "-X" | "--request" => method = Some(value()),
            "-d" | "--data" | "--data-raw" | "--data-binary" => body = Some(value()),
            "--json" => {
                body = Some(value());
                content_type = JSON;
            }
            address if url.is_empty() && !address.starts_with('-') && address.contains(['/', ':']) => url = flag,
            _ => {}
        }
    }
    // The headers that curl adds by itself.
    if headers.get("Accept").is_none() {
        headers.set("Accept", if content_type == JSON { JSON } else { "*/*" });
    }
    if body.is_some() && headers.get("Content-Type").is_none() {
        headers.set("Content-Type", content_type);
    }
    let method = method.unwrap_or(if body.is_some() { "POST" } else { "GET" }.into());
    (request_to(method, &url, headers), body)
}

pub fn request_to(method: String, url: &str, mut headers: Headers) -> Request {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    if headers.get("Host").is_none() && !host.is_empty() {
        headers.0.insert(0, ("Host".into(), host.rsplit('@').next().unwrap_or(host).into()));
    }
    Request { method, path: if path.is_empty() { "/" } else { path }.into(), headers, body: String::new() }
}

impl Reader {
    pub(super) fn command(&mut self, text: &str, start: usize, sink: Sink) {
        self.flush_http(sink);
        let command = command_length(&text[start..]).map(|length| &text[start..start + length]);
        let Some((command, words)) =
            command.and_then(|command| Some((command, shlex::split(&command.replace('\r', "").replace("\\\n", " "))?)))
        else {
            return sink(Event::Gap { source: String::new() });
        };
        self.position = text.len().min(start + command.len() + 1);
        let (head, body) = request_of(words);
        let body_flags = [" -d", "\n-d", "\t-d", "--data", "--json"];
        let flag = if body.is_some() { body_flags.iter().filter_map(|flag| command.find(flag)).min() } else { None };
        let body_start = flag.map(|flag| flag + command[flag..].find(['\'', '"', '{']).unwrap_or(1));
        let line = self.line_at(text, start + body_start.unwrap_or_default());
        // A file's or a variable's contents are not in the log.
        let body = Some(body.unwrap_or_default()).filter(|body| !body.starts_with(['@', '$'])).map(Frame::new);
        self.http = Http::Request { line, head, body, in_headers: false, awaits_body: false };
    }

    /// Takes a start line, a header or one of curl's own remarks. Returns false for any other line.
    pub(super) fn http_line(&mut self, line: &str, number: usize, sink: Sink) -> bool {
        let is_verbose = line.starts_with("> ") || line.starts_with("< ") || line == ">" || line == "<";
        let content = if is_verbose { line[1..].trim_start() } else { line };
        let mut words = content.split(' ');
        let first = words.next().unwrap_or_default();
        let second = words.next().unwrap_or_default();
        if first.starts_with("HTTP/")
            && let Ok(status) = second.parse()
        {
            self.flush_http(sink);
            self.http = if status >= 200 {
                Http::Headers { line: number, head: Head { status, headers: Headers::default() } }
            } else {
                Http::Body
            };
            return true;
        } else if VERBS.contains(&first)
            && (second.starts_with('/') || second.starts_with("http"))
            && words.next().is_none_or(|version| version.starts_with("HTTP/"))
        {
            let head = request_to(first.into(), second, Headers::default());
            // After a command, these lines show the same request as it was really sent.
            let (line, body) = match &mut self.http {
                Http::Request { line, body, .. } if is_verbose => (*line, body.take()),
                _ => {
                    self.flush_http(sink);
                    (number, (first != "POST").then(Frame::default))
                }
            };
            self.http =
                Http::Request { line, head, awaits_body: !is_verbose && body.is_none(), body, in_headers: true };
            return true;
        }
        let is_remark = line.starts_with("* ") || line == "*" || line.starts_with("{ [") || line.starts_with("} [");
        match &mut self.http {
            Http::Outside => false,
            _ if is_remark => true,
            Http::Request { head, in_headers: in_headers @ true, .. } => {
                *in_headers = push_header(&mut head.headers, content);
                *in_headers || content.is_empty()
            }
            Http::Headers { head, .. } => {
                let is_header = !content.starts_with("data:")
                    && !content.starts_with("event:")
                    && push_header(&mut head.headers, content);
                if !is_header {
                    self.flush_http(sink);
                }
                is_header || content.is_empty()
            }
            _ => is_verbose && !content.starts_with(['{', '[']),
        }
    }
}
