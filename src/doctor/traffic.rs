//! Pairs a log's events into exchanges, and hands each to the rules.

use serde_json::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::mask::Secrets;
use super::read::{Event, Side};
use super::rules::{Conversation, DeferredFault, OpenRequest, catalogue, http};
use super::{Findings, Report};
use crate::client::{Ending, Exchange, Frame, Outgoing};
use crate::protocol::Kind;
use crate::protocol::json::Loosely;
use crate::transport::http::{Head, Request};

const FULLER_LOG: &str = "To get a fuller log: in VS Code, set the server's output channel to Debug or Trace; \
    in Python, call logging.basicConfig(level=logging.DEBUG); with curl, add -v and keep the command; \
    for any host on stdio, start the server as sh -c 'tee -a wire.log | YOUR_COMMAND | tee -a wire.log'.";

#[derive(Default)]
pub struct Traffic {
    findings: Findings,
    conversations: BTreeMap<String, Conversation>,
    exchanges: Vec<(usize, Rc<Exchange>)>,
    owners: BTreeMap<usize, usize>,
    messages: usize,
    /// The HTTP request that the next response and bodies belong to.
    current: Option<http::Post>,
    last_stray: Option<(usize, String)>,
    has_gaps: bool,
}

impl Traffic {
    pub fn take(&mut self, event: Event) {
        match event {
            Event::Request { line, head, body, is_browser } => self.request(line, head, body, is_browser),
            Event::Response { line, head } => self.response(line, head),
            Event::Body { line, frame, from, is_response: true, .. } if self.current.is_some() => {
                self.response_body(line, frame, from)
            }
            Event::Body { line, frame, from, source, .. } => self.body_outside_http(line, frame, from, source),
            Event::Stray { line, text, is_certain } => self.stray(line, text, is_certain),
            Event::Gap { source } => {
                self.has_gaps = true;
                self.conversations.entry(source).or_default().has_gaps = true;
            }
            Event::Note(note) => self.findings.note(note),
        }
    }

    fn open(&mut self, line: usize, sent: Option<Outgoing>) -> Rc<Exchange> {
        let exchange = Rc::new(Exchange::new(sent));
        exchange.end(Ending::Finished);
        self.exchanges.push((line, exchange.clone()));
        exchange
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
        let conversation = self.conversations.entry(source.into()).or_default();
        self.messages +=
            usize::from(frame.kind().is_some() || frame.json.items().iter().any(|item| Kind::intended(item).is_some()));
        conversation.check_body(&mut self.findings, line, frame, from, carrier)
    }

    fn request(&mut self, line: usize, head: Request, body: Option<Frame>, is_browser: bool) {
        self.close_post();
        let source = format!("{}{}", head.headers.get("Host").unwrap_or_default(), head.path_without_query());
        let shows_body = body.is_some();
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
        let conversation = self.conversations.entry(source.clone()).or_default();
        conversation.is_http = true;
        conversation.has_gaps |= !shows_body;
        http::check_request(&mut self.findings, conversation, &post);
        let is_mcp = !source.contains("/.well-known/") && !source.ends_with("/token") && !source.ends_with("/register");
        if let Some(sent) = exchange.sent.as_ref().filter(|sent| !sent.body.text.is_empty() && is_mcp) {
            self.judge(&source, line, &sent.body, Some(Side::Client), Some(&exchange));
        }
        self.current = Some(post);
    }

    fn response(&mut self, line: usize, head: Head) {
        if self.current.as_ref().is_none_or(|post| post.response_line > 0) {
            self.close_post();
            let exchange = self.open(line, None);
            self.conversations.entry(String::new()).or_default().is_http = true;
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
        }
        exchange.receive(frame);
    }

    fn close_post(&mut self) {
        if let Some(post) = self.current.take() {
            let conversation = self.conversations.entry(post.source.clone()).or_default();
            http::check_response(&mut self.findings, conversation, &post);
        }
    }

    fn body_outside_http(&mut self, line: usize, frame: Frame, from: Option<Side>, source: String) {
        let side = self.conversations.entry(source.clone()).or_default().side_of(&frame, from);
        if side == Side::Client {
            let exchange = self.open(line, Some(Outgoing { http: None, body: frame }));
            if let Some(sent) = &exchange.sent {
                self.judge(&source, line, &sent.body, Some(side), Some(&exchange));
            }
        } else {
            let owner = self.judge(&source, line, &frame, Some(side), None);
            let owner = owner.unwrap_or_else(|| self.open(line, None));
            if self.findings.has_fault_at(line) {
                self.owners.extend(
                    self.exchanges.iter().rposition(|(_, other)| Rc::ptr_eq(other, &owner)).map(|index| (line, index)),
                );
            }
            owner.receive(frame);
        }
    }

    fn stray(&mut self, line: usize, text: String, is_certain: bool) {
        // A host often repeats its complaint on the next line.
        let last = self.last_stray.replace((line, text.clone()));
        if last.is_some_and(|(earlier, same)| {
            line - earlier.min(line) <= 2 && (same == text || same.is_empty() || text.is_empty())
        }) {
            return;
        }
        let shown =
            if text.is_empty() { String::new() } else { format!(" (`{}`)", crate::protocol::json::clip(&text, 60)) };
        let (requirement, cause) = if !is_certain {
            let cause =
                format!("Plain text{shown} stands between the messages. If it came on stdout, it breaks the stream.");
            (&catalogue::STDOUT_GUESS, cause)
        } else if text.starts_with('<') {
            (&catalogue::RESPONSE_TYPE, format!("The client got HTML{shown} where a message was due."))
        } else {
            (&catalogue::STDOUT, format!("The server wrote text that is not a message{shown} to stdout."))
        };
        self.findings.fault(line, requirement, cause);
        self.open(line, None)
            .receive(Frame::parsed(Value::Null, if text.is_empty() { "(unreadable output)".into() } else { text }));
    }

    pub fn finish(mut self, is_host_log: bool, secrets: Secrets) -> Result<Report, String> {
        self.close_post();
        if self.exchanges.is_empty() && !is_host_log && !self.has_gaps && self.findings.notes.is_empty() {
            return Err(format!("Nothing here looks like MCP traffic or a host's log. {FULLER_LOG}"));
        }
        for conversation in self.conversations.values_mut() {
            for DeferredFault { line, requirement, cause } in conversation.deferred_faults.drain(..) {
                self.findings.fault(line, requirement, cause);
            }
            let mut unanswered: Vec<&OpenRequest> = conversation
                .pending
                .client
                .values()
                .filter(|request| request.method() != "subscriptions/listen")
                .collect();
            unanswered.sort_by_key(|request| request.line);
            for request in
                unanswered.into_iter().filter(|request| !request.is_cancelled && conversation.is_complete()).take(3)
            {
                self.findings.note(format!(
                    "Line {}: the log ends with no reply to `{}`.",
                    request.line,
                    request.method()
                ));
            }
        }
        let is_one_sided = !self.conversations.values().any(Conversation::is_two_sided);
        let lack = if self.messages == 0 {
            Some("This log holds no whole message, so most faults cannot show in it.")
        } else if self.has_gaps {
            Some("Some messages are cut off, summarised or left out, and were not judged.")
        } else if is_one_sided {
            Some("This log shows only one side, so nothing could be held to its counterpart.")
        } else {
            None
        };
        let Findings { mut faults, mut notes, .. } = self.findings;
        notes.extend(lack.map(|lack| format!("{lack} {FULLER_LOG}")));
        faults.sort_by_key(|fault| fault.line);
        let (starts, exchanges) = self.exchanges.into_iter().unzip();
        Ok(Report { messages: self.messages, faults, notes, exchanges, starts, secrets, owners: self.owners })
    }
}
