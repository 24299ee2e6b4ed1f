//! Pairs a log's events into exchanges, and hands each to the rules.

use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::Findings;
use super::conclusion::Evidence;
use super::known::{Origin, Sightings};
use super::oauth::{SignIn, Stage};
use super::read::{Event, ExchangeKey, Side};
use super::rules::{Conversation, DeferredFault, catalogue, http};
use super::wire::KeptWire;
use crate::client::{Ending, Exchange, Frame, Outgoing};
use crate::protocol::Kind;
use crate::protocol::json::{Loosely, clip};
use crate::transport::http::{Head, Request};

/// A log of one side only leaves every request open. Beyond this many they are forgotten, to bound the memory.
const MAX_OPEN_REQUESTS: usize = 500;

const MAX_CONVERSATIONS: usize = 1000;

/// By the server's name or address.
#[derive(Default)]
struct Conversations(BTreeMap<String, Conversation>);

impl Conversations {
    /// Past the limit, all further servers share one, in which nothing is held to its counterpart.
    fn with(&mut self, source: &str) -> &mut Conversation {
        let is_too_many = self.0.len() >= MAX_CONVERSATIONS && !self.0.contains_key(source);
        let conversation = self.0.entry(if is_too_many { "the others" } else { source }.into()).or_default();
        conversation.has_gaps |= is_too_many;
        conversation
    }
}

#[derive(Default)]
pub struct Traffic {
    findings: Findings,
    conversations: Conversations,
    sightings: Sightings,
    sign_in: SignIn,
    wire: KeptWire,
    messages: usize,
    /// The HTTP request that the next response and bodies belong to.
    current: Option<http::Post>,
    current_key: Option<ExchangeKey>,
    /// The other exchanges that are open, in a log that numbers them.
    parked: BTreeMap<ExchangeKey, http::Post>,
    last_stray: Option<(usize, String)>,
    /// The line of a `Content-Length` that a message may follow.
    length_header: Option<usize>,
    /// The line and method of a request that no reply has followed.
    last_request: Option<(usize, String)>,
    /// The line and text of a tool's error that no other result has followed.
    last_tool_error: Option<(usize, String)>,
    has_gaps: bool,
    may_skip_messages: bool,
}

impl Traffic {
    /// `wire_bytes` is how much text to keep at each end of the wire.
    pub fn new(wire_bytes: usize) -> Self {
        Self { wire: KeptWire::new(wire_bytes), ..Self::default() }
    }

    pub fn take(&mut self, event: Event) {
        if let Event::Body { frame, .. } | Event::Request { body: Some(frame), .. } = &event {
            self.wire.count(&frame.text);
        }
        if let Event::Response { .. } | Event::Gap { .. } = &event {
            self.last_request = None;
        }
        let faults_before = self.findings.faults.len();
        match event {
            Event::Request { line, head, body, is_browser } => self.request(line, head, body, is_browser),
            Event::Response { line, head } => self.response(line, head),
            Event::Body { line, frame, from, is_response: true, .. }
                if self.current.is_some() && !self.may_skip_messages =>
            {
                self.response_body(line, frame, from)
            }
            Event::Body { line, frame, from, source, .. } => self.body_outside_http(line, frame, from, source),
            Event::Stray { line, text, is_certain } => self.stray(line, text, is_certain),
            Event::Unfinished { line, text } => {
                let cause = format!("The server wrote `{}` with no newline after it.", clip(&text, 60));
                self.findings.fault(line, &catalogue::NEWLINE, cause);
            }
            Event::TurnToExchange(key) => self.turn_to(key),
            Event::ExchangeEnds => self.close_post(),
            Event::Gap { source } => {
                self.has_gaps = true;
                self.conversations.with(&source).has_gaps = true;
            }
            Event::MaySkipMessages => self.may_skip_messages = true,
            Event::LengthHeader { line } => self.length_header = Some(line),
            Event::Text { line, text } => self.sightings.search(line, text, Origin::Log),
            Event::Server(name) => self.sightings.turn_to(name),
            Event::Note(note) => self.findings.note(note),
        }
        if self.findings.faults.len() > faults_before {
            self.sightings.note_broken_rule();
        }
    }

    fn open(&mut self, line: usize, sent: Option<Outgoing>) -> Rc<Exchange> {
        let exchange = Rc::new(Exchange::new(sent));
        exchange.end(Ending::Finished);
        self.wire.open(line, exchange.clone(), |line| self.findings.has_fault_at(line));
        exchange
    }

    /// Tells the known failures what a message says of how things went.
    fn overhear(&mut self, line: usize, message: &Value, from: Option<Side>) {
        let (error, reason) = (&message["error"], &message["params"]["reason"]);
        if message.has("id") || message["method"] == "notifications/cancelled" {
            let method =
                message["method"].as_str().filter(|method| message.has("id") && *method != "subscriptions/listen");
            self.last_request = method.map(|method| (line, clip(method, 60)));
        }
        if message.has("result") && from != Some(Side::Client) {
            let result = &message["result"];
            self.last_tool_error =
                (result["isError"] == true).then(|| (line, clip(result["content"][0]["text"].text(), 200)));
            self.sightings.note_success(line);
            self.sign_in.note_success();
        } else if error.is_object() {
            let text = format!("MCP error {}: {}", error["code"], clip(error["message"].text(), 2000));
            self.sightings.search(line, &text.replace('\n', " "), Origin::Traffic);
        } else if message["method"] == "notifications/cancelled" && reason.is_string() {
            self.sightings.search(line, reason.text(), Origin::Traffic);
        } else if message["method"] == "initialize" {
            self.sightings.note_start(line);
        }
    }

    /// Judges a body, and returns the exchange of the request that it belongs to.
    fn judge(
        &mut self,
        source: &str,
        line: usize,
        frame: &Frame,
        from: Option<Side>,
        carrier: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        for message in frame.json.one_or_many() {
            self.overhear(line, message, from);
        }
        let conversation = self.conversations.with(source);
        conversation.has_gaps |= self.may_skip_messages;
        for open in [&mut conversation.pending.client, &mut conversation.pending.server] {
            if open.len() > MAX_OPEN_REQUESTS {
                open.clear();
                conversation.has_gaps = true;
            }
        }
        self.messages +=
            usize::from(frame.kind().is_some() || frame.json.items().iter().any(|item| Kind::intended(item).is_some()));
        conversation.check_body(&mut self.findings, line, frame, from, carrier)
    }

    fn request(&mut self, line: usize, head: Request, body: Option<Frame>, is_browser: bool) {
        self.close_post();
        let source = format!("{}{}", head.headers.get("Host").unwrap_or_default(), head.path_without_query());
        let shows_body = body.is_some();
        let is_mcp = Stage::of(&head, body.as_ref().map_or("", |body| &body.text)).is_none();
        self.has_gaps |= !shows_body;
        let exchange = self.open(line, Some(Outgoing { http: Some(head), body: body.unwrap_or_default() }));
        let post = http::Post {
            line,
            source: source.clone(),
            exchange: exchange.clone(),
            is_browser,
            shows_body,
            response_line: 0,
            bodies: 0,
        };
        if !is_mcp {
            self.current = Some(post);
            return;
        }
        let conversation = self.conversations.with(&source);
        conversation.is_http = true;
        conversation.has_gaps |= !shows_body;
        http::check_request(&mut self.findings, conversation, &post);
        if let Some(sent) = exchange.sent.as_ref().filter(|sent| !sent.body.text.is_empty()) {
            self.judge(&source, line, &sent.body, Some(Side::Client), Some(&exchange));
        }
        self.current = Some(post);
    }

    fn response(&mut self, line: usize, head: Head) {
        if self.current.as_ref().is_none_or(|post| post.response_line > 0) {
            self.close_post();
            let exchange = self.open(line, None);
            self.conversations.with("").is_http = true;
            self.current = Some(http::Post {
                line,
                source: String::new(),
                exchange,
                is_browser: false,
                shows_body: false,
                response_line: 0,
                bodies: 0,
            });
        }
        let Some(post) = &mut self.current else { return };
        post.response_line = line;
        post.exchange.set_head(head);
    }

    fn response_body(&mut self, line: usize, frame: Frame, from: Option<Side>) {
        let Some(post) = &mut self.current else { return };
        let source = post.source.clone();
        let exchange = post.exchange.clone();
        if post.bodies == 0 {
            post.response_line = line;
        }
        post.bodies += 1;
        // A refusal, or the answer to a GET for metadata, may be in any form.
        let must_be_message = exchange.status().is_none_or(|status| status == 200)
            && exchange.request().has("jsonrpc")
            && frame.text.starts_with('{');
        if frame.json.has("jsonrpc") || frame.json.is_array() || must_be_message {
            self.judge(&source, line, &frame, from.or(Some(Side::Server)), Some(&exchange));
        } else if exchange.status() >= Some(400) && !asks_to_sign_in(&exchange) {
            self.sightings.search(line, &frame.text, Origin::Traffic);
        }
        exchange.receive(frame);
    }

    fn turn_to(&mut self, key: ExchangeKey) {
        if let Some(earlier) = self.current_key.replace(key) {
            self.parked.extend(self.current.take().map(|post| (earlier, post)));
        }
        self.close_post();
        if self.parked.len() > MAX_OPEN_REQUESTS {
            self.parked.pop_first();
        }
        self.current = self.parked.remove(&key);
    }

    fn close_post(&mut self) {
        let Some(post) = self.current.take() else { return };
        let (exchange, line) = (&post.exchange, post.response_line);
        self.wire.join(line, exchange);
        let sent = exchange.sent.as_ref().and_then(|sent| Some((sent.http.as_ref()?, &sent.body.text)));
        if let Some(stage) = sent.and_then(|(request, body)| Stage::of(request, body)) {
            return self.sign_in.check(stage, line, exchange);
        }
        if let (Some((request, _)), Some(head)) = (sent, &*exchange.head()) {
            let challenge = head.headers.get("WWW-Authenticate");
            if head.status == 401 && self.sign_in.check_refusal(line, request, challenge) {
                return;
            } else if asks_to_sign_in(exchange) {
                self.sightings.note_start(line);
                return self
                    .findings
                    .note(format!("Line {line}: the request has no token, and the server asks for one."));
            }
            if let (300..400, Some(address)) = (head.status, head.headers.get("Location")) {
                self.sightings.search(line, &format!("Location: {address}"), Origin::Traffic);
            }
            let as_access_line = format!("\"{} {} HTTP/1.1\" {}", request.method, request.path, head.status);
            // A 404 with an error message in it comes from the endpoint, so the path is right.
            if head.status != 404 || !exchange.received().iter().any(|frame| frame.json.has("jsonrpc")) {
                self.sightings.search(line, &as_access_line, Origin::Traffic);
            }
        }
        let conversation = self.conversations.with(&post.source);
        http::check_response(&mut self.findings, conversation, &post);
    }

    fn body_outside_http(&mut self, line: usize, frame: Frame, from: Option<Side>, source: String) {
        if let Some(header) = self.length_header.take().filter(|header| header + 3 >= line) {
            let cause = "A `Content-Length` header stands before the message, as in LSP's framing. \
                         On stdio, MCP has one message per line, and no headers.";
            self.findings.fault(header, &catalogue::STDOUT, cause);
        }
        let side = self.conversations.with(&source).side_of(&frame, from);
        if side == Side::Client {
            let exchange = self.open(line, Some(Outgoing { http: None, body: frame }));
            if let Some(sent) = &exchange.sent {
                self.judge(&source, line, &sent.body, Some(side), Some(&exchange));
            }
        } else {
            let owner = self.judge(&source, line, &frame, Some(side), None);
            let owner = owner.unwrap_or_else(|| self.open(line, None));
            if self.findings.has_fault_at(line) || frame.json.has("error") {
                self.wire.join(line, &owner);
            }
            owner.receive(frame);
        }
    }

    fn stray(&mut self, line: usize, text: String, is_certain: bool) {
        // A host often repeats its complaint on the next line.
        let last = self.last_stray.replace((line, text.clone()));
        let continues_last = is_certain && last.as_ref().is_some_and(|(earlier, _)| earlier + 1 == line);
        if last.is_some_and(|(earlier, same)| {
            line - earlier.min(line) <= 2 && (same == text || same.is_empty() || text.is_empty())
        }) {
            return;
        }
        let shown = if text.is_empty() { String::new() } else { format!(" (`{}`)", clip(&text, 60)) };
        let (requirement, cause) = if !is_certain {
            let cause =
                format!("Plain text{shown} stands between the messages. If it came on stdout, it breaks the stream.");
            (&catalogue::STDOUT_GUESS, cause)
        } else if text.starts_with('<') {
            (&catalogue::RESPONSE_TYPE, format!("The client got HTML{shown} where a message was due."))
        } else {
            (&catalogue::STDOUT, format!("The server wrote text that is not a message{shown} to stdout."))
        };
        if !continues_last {
            self.findings.fault(line, requirement, cause);
        }
        self.open(line, None)
            .receive(Frame::parsed(Value::Null, if text.is_empty() { "(unreadable output)".into() } else { text }));
    }

    pub fn finish(mut self) -> Evidence {
        self.close_post();
        while let Some((_, post)) = self.parked.pop_first() {
            self.current = Some(post);
            self.close_post();
        }
        let mut deferred = self.sign_in.finish();
        let mut unanswered = vec![];
        for conversation in self.conversations.0.values_mut() {
            deferred.append(&mut conversation.deferred_faults);
            // A process that dies at once leaves only the client's side.
            let is_telling = !conversation.has_gaps
                && !self.may_skip_messages
                && (conversation.is_two_sided() || self.messages <= 2);
            let open = conversation.pending.client.values();
            let open = open.filter(|it| is_telling && !it.is_cancelled && it.method() != "subscriptions/listen");
            unanswered.extend(open.map(|request| (request.line, request.method().to_owned())));
        }
        for DeferredFault { line, requirement, cause } in deferred {
            self.findings.fault(line, requirement, cause);
        }
        // Even a log with gaps shows that its very last request has no reply.
        unanswered.extend(self.last_request.filter(|(line, _)| *line > self.sightings.last_success()));
        unanswered.sort();
        unanswered.dedup();
        if let Some((line, text)) = self.last_tool_error {
            self.findings.note(format!(
                "Line {line}: MCP worked, but the tool itself reports an error: `{}`",
                text.replace('`', "'")
            ));
        }
        Evidence {
            sightings: self.sightings.finish(!unanswered.is_empty()),
            is_two_sided: self.conversations.0.values().any(Conversation::is_two_sided),
            findings: self.findings,
            wire: self.wire,
            messages: self.messages,
            has_gaps: self.has_gaps,
            unanswered,
        }
    }
}

/// A challenge to a request with no token is how a sign-in begins, and no failure.
fn asks_to_sign_in(exchange: &Exchange) -> bool {
    let request = exchange.sent.as_ref().and_then(|sent| sent.http.as_ref());
    request.is_some_and(|request| request.headers.get("Authorization").is_none())
        && exchange
            .head()
            .as_ref()
            .is_some_and(|head| head.status == 401 && head.headers.get("WWW-Authenticate").is_some())
}
