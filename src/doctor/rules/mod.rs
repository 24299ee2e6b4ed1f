//! Judges the messages between one client and one server, in order. This file holds the JSON-RPC rules.

mod by_side;
mod capabilities;
pub mod catalogue;
mod errors;
mod formats;
pub mod http;
mod inputs;
mod meta_keys;
mod modern_results;
mod notifications;
mod portability;
mod requests;
mod results;
mod sampling;
mod schema;
mod schema_cost;
mod statuses;
mod subscriptions;
mod tool_schemas;

pub use catalogue::Requirement;

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Findings;
use super::read::Side;
use crate::client::{Exchange, Frame};
use crate::protocol::json::{self, Loosely};
use crate::protocol::meanings::code;
use crate::protocol::{Era, Kind, envelope};
use by_side::BySide;

const SERVER_REQUESTS: [&str; 3] = ["roots/list", "sampling/createMessage", "elicitation/create"];
const CLIENT_NOTIFICATIONS: [&str; 2] = ["notifications/initialized", "notifications/roots/list_changed"];
const EITHER_SIDE: [&str; 3] = ["ping", "notifications/cancelled", "notifications/progress"];
/// A log of one side only can hold any number of open requests. Beyond this many, none is singled out.
const MAX_OPEN_REQUESTS: usize = 200;

/// A request that has had no reply yet.
pub struct OpenRequest {
    pub line: usize,
    pub is_cancelled: bool,
    /// Of a subscription: the server has acknowledged it, or has been blamed for not doing so.
    is_acknowledged: bool,
    exchange: Option<Rc<Exchange>>,
    /// The request itself, where no exchange has it as what was sent.
    copy: Option<Value>,
}

impl OpenRequest {
    fn json(&self) -> &Value {
        match (&self.copy, &self.exchange) {
            (Some(copy), _) => copy,
            (None, Some(exchange)) => exchange.request(),
            (None, None) => &Value::Null,
        }
    }

    pub fn method(&self) -> &str {
        self.json()["method"].text()
    }

    fn is_subscription(&self) -> bool {
        self.method() == "subscriptions/listen"
    }

    fn params(&self) -> &Value {
        &self.json()["params"]
    }

    fn era(&self) -> Era {
        era_of(self.params())
    }
}

fn era_of(params: &Value) -> Era {
    envelope::claim(params).map_or(Era::Legacy, |version| Era::of(version.text()))
}

#[derive(Default, PartialEq)]
enum Handshake {
    #[default]
    Unseen,
    Answered,
    Complete,
}

/// A progress token's owner, and the last value sent for it.
struct Progress {
    request: Option<String>,
    last: Option<f64>,
}

/// A refusal that counts as a fault only if nothing succeeds after it.
pub struct DeferredFault {
    pub line: usize,
    pub requirement: &'static Requirement,
    pub cause: String,
}

#[derive(Default)]
pub struct Conversation {
    pub is_http: bool,
    pub has_gaps: bool,
    has_spoken: BySide<bool>,
    /// Each side's open requests, by the JSON of their ids.
    pub pending: BySide<BTreeMap<String, OpenRequest>>,
    pub deferred_faults: Vec<DeferredFault>,
    /// The log is written from the server's point of view.
    is_servers_view: bool,
    /// The log begins with the connection, so what is missing from it was not sent.
    shows_start: bool,
    answered: BTreeSet<String>,
    /// How many further replies are due to ids that were used twice.
    extra_replies_due: BTreeMap<String, usize>,
    last_notification: Option<String>,
    /// The era of the last request that succeeded.
    era: Option<Era>,
    handshake: Handshake,
    version: String,
    session: http::Session,
    client_capabilities: Value,
    server_capabilities: Value,
    /// Each listed tool, and the line of its list.
    tools: BTreeMap<String, (usize, Value)>,
    knows_all_tools: bool,
    progress: BTreeMap<String, Progress>,
    retries: inputs::Retries,
    modern: modern_results::ModernServer,
    /// How many POSTs have been served or accepted.
    served_posts: usize,
}

impl Conversation {
    pub fn is_two_sided(&self) -> bool {
        self.has_spoken.client && self.has_spoken.server
    }

    /// The log shows both sides, and has dropped nothing that either said.
    pub fn is_complete(&self) -> bool {
        self.is_two_sided() && !self.has_gaps
    }

    /// A method tells who sent it better than a label does.
    pub fn side_of(&mut self, frame: &Frame, label: Option<Side>) -> Side {
        let json = frame.json.get(0).unwrap_or(&frame.json);
        let method = json["method"].text();
        let labelled = if self.is_servers_view { label.map(Side::other) } else { label };
        if method.is_empty() {
            self.sender_of_reply(json, labelled)
        } else if EITHER_SIDE.contains(&method) {
            labelled.unwrap_or(if method.ends_with("progress") { Side::Server } else { Side::Client })
        } else if SERVER_REQUESTS.contains(&method)
            || (method.starts_with("notifications/") && !CLIENT_NOTIFICATIONS.contains(&method))
        {
            Side::Server
        } else {
            self.is_servers_view = label == Some(Side::Server);
            Side::Client
        }
    }

    /// A reply comes from the side that owes it. The label decides only where both do, or neither.
    fn sender_of_reply(&self, json: &Value, labelled: Option<Side>) -> Side {
        let key = json["id"].to_string();
        let client_waits = self.pending.client.contains_key(&key);
        let server_waits = self.pending.server.contains_key(&key);
        if server_waits && (!client_waits || labelled != Some(Side::Server)) {
            Side::Client
        } else if client_waits && !json.is_null() {
            Side::Server
        } else {
            labelled.unwrap_or(Side::Server)
        }
    }

    /// `carrier` is the exchange that the body was sent in or, on HTTP, came back in.
    /// Returns the one that it belongs to.
    pub fn check_body(
        &mut self,
        findings: &mut Findings,
        line: usize,
        frame: &Frame,
        from: Option<Side>,
        carrier: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let side = from.unwrap_or(Side::Server);
        self.has_spoken[side] = true;
        let Some(batch) = frame.json.as_array() else {
            if frame.json.is_null() {
                findings.fault(
                    line,
                    &catalogue::JSON,
                    format!("This message is not JSON: {}.", json::parse(&frame.text).err().unwrap_or_default()),
                );
                return None;
            }
            inputs::check_keys_differ(findings, line, frame);
            return self.check_message(findings, line, &frame.json, side, carrier);
        };
        let is_modern = batch.iter().any(|message| envelope::claim(&message["params"]).is_some());
        if side == Side::Client && (batch.is_empty() || is_modern || self.version.as_str() > "2025-03-26") {
            findings.fault(
                line,
                &catalogue::BATCH,
                "The client sends a batch, which its protocol version does not have.",
            );
        }
        batch.iter().filter_map(|message| self.check_message(findings, line, message, side, carrier)).last()
    }

    fn check_message(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        carrier: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let kind = Kind::intended(json);
        let method = json["method"].text();
        let is_anonymous = kind.is_some_and(Kind::is_reply) && json["id"].is_null();
        let flaw = match Kind::of(json) {
            Err(flaw) if is_anonymous && flaw.pointer == "/id" => None,
            Err(_) if json.has("result") && json.has("error") => Some("A reply has both `result` and `error`".into()),
            Err(flaw) => Some(flaw.reason),
            Ok(Kind::Request) if method.starts_with("notifications/") => {
                Some(format!("`{method}` is a notification, but it has an id"))
            }
            Ok(Kind::Notification) if requests::is_known(method) => {
                Some(format!("`{method}` has no id, so it is a notification and will never be answered"))
            }
            Ok(_) => None,
        };
        if let Some(flaw) = &flaw {
            findings.fault(line, &catalogue::SHAPE, format!("{flaw}."));
        }
        formats::check_trace_context(findings, line, &json["params"]["_meta"]);
        match kind? {
            Kind::Request => self.check_request(findings, line, json, side, carrier, flaw.is_none()),
            Kind::Notification => {
                if side == Side::Client {
                    self.last_notification = Some(method.into());
                }
                self.check_notification(findings, line, json, side, carrier)
            }
            _ => self.pair_reply(findings, line, json, side, carrier),
        }
    }

    fn check_request(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        carrier: Option<&Rc<Exchange>>,
        is_valid: bool,
    ) -> Option<Rc<Exchange>> {
        let key = json["id"].to_string();
        if side == Side::Client && json["method"] == "initialize" {
            // A log goes on through restarts.
            *self = Self {
                is_http: self.is_http,
                is_servers_view: self.is_servers_view,
                deferred_faults: std::mem::take(&mut self.deferred_faults),
                has_spoken: self.has_spoken,
                served_posts: self.served_posts,
                shows_start: true,
                ..Self::default()
            };
        }
        let is_open = self.pending[side].get(&key).is_some_and(|earlier| !earlier.is_cancelled) && self.is_complete();
        if is_open && !self.is_http {
            findings.fault(
                line,
                &catalogue::UNIQUE_ID,
                format!("Id {key} is used again while the first request with that id is still unanswered."),
            );
            *self.extra_replies_due.entry(key.clone()).or_default() += 1;
        } else if side == Side::Client
            && self.answered.remove(&key)
            && self.handshake != Handshake::Unseen
            && !self.is_http
        {
            findings.fault(
                line,
                &catalogue::FRESH_ID,
                format!("Id {key} has already been used in this legacy session."),
            );
        }
        match side {
            Side::Client if is_valid => self.check_client_request(findings, line, json),
            Side::Server if is_valid => self.check_server_request(findings, line, json),
            _ => {}
        }
        if let Some(token) = json["params"]["_meta"].get("progressToken") {
            self.claim_progress_token(findings, line, token, &key, side);
        }
        let is_held = carrier.is_some_and(|carrier| std::ptr::eq(carrier.request(), json));
        let owner = carrier.cloned().or_else(|| self.latest_request().and_then(|request| request.exchange.clone()));
        let request = OpenRequest {
            line,
            is_cancelled: false,
            is_acknowledged: false,
            exchange: owner.clone(),
            copy: if is_held { None } else { Some(json.clone()) },
        };
        self.pending[side].insert(key, request);
        owner
    }

    fn open_requests(&self) -> impl Iterator<Item = &OpenRequest> + Clone {
        let open = &self.pending.client;
        let count = if open.len() > MAX_OPEN_REQUESTS { 0 } else { open.len() };
        open.values().take(count)
    }

    fn latest_request(&self) -> Option<&OpenRequest> {
        self.open_requests().filter(|request| !request.is_subscription()).max_by_key(|request| request.line)
    }

    fn pair_reply(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        carrier: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let id = &json["id"];
        let requester = side.other();
        let key = id.to_string();
        let other_type = if id.is_string() { id.text().to_owned() } else { Value::from(key.as_str()).to_string() };
        let mut request = self.pending[requester].remove(&key);
        if request.is_none()
            && let Some(meant) = self.pending[requester].remove(&other_type)
        {
            findings.fault(
                line,
                &catalogue::REPLY_ID,
                format!("The reply has id {key}, but the request had {other_type}. A string is not a number."),
            );
            request = Some(meant);
        }
        let Some(request) = request else {
            if side == Side::Server {
                self.check_unclaimed_reply(findings, line, json, carrier);
            } else if self.era == Some(Era::Modern) && self.handshake == Handshake::Unseen && self.is_complete() {
                let cause =
                    "The client sends a reply. In the modern era, answers go in the `inputResponses` of a retry.";
                findings.fault(line, &catalogue::ERA_METHOD, cause);
            }
            return None;
        };
        if side == Side::Server {
            self.answered.insert(key);
            if let Some(progress) = request.params()["_meta"]
                .get("progressToken")
                .and_then(|token| self.progress.get_mut(&token.to_string()))
            {
                progress.request = None;
            }
        }
        self.check_reply(findings, line, json, &request, side);
        request.exchange
    }

    /// A reply from the server that no open request claims.
    fn check_unclaimed_reply(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        carrier: Option<&Rc<Exchange>>,
    ) {
        let id = &json["id"];
        let key = json["id"].to_string();
        let sent = carrier.map(|carrier| carrier.request()).filter(|sent| sent.is_object());
        let is_refusal = carrier.and_then(|carrier| carrier.status()).is_some_and(|status| status >= 400);
        let is_unreadable = [code::PARSE, code::INVALID_REQUEST].iter().any(|code| json["error"]["code"] == *code);
        let notification =
            sent.map_or(self.last_notification.clone(), |sent| (!sent.has("id")).then(|| sent["method"].plain()));
        let is_complete = self.is_complete();
        // A server that refuses a message may not have read its id.
        if id.is_null() && (is_refusal || (is_unreadable && json.has("error"))) {
            return;
        }
        if is_refusal && id == "server-error" {
            return findings.note("A refusal has the id `server-error`, as version 1 of the official Python SDK sends it. It should have none.");
        }
        if let Some(method) = notification
            && (id.is_null() || sent.is_some())
        {
            findings.fault(
                line,
                &catalogue::NO_REPLY,
                format!("The server answers `{method}`, which is a notification."),
            );
        } else if let Some(owed) = self.extra_replies_due.get_mut(&key).filter(|owed| **owed > 0) {
            *owed -= 1;
        } else if self.answered.contains(&key) && !self.has_gaps && (sent.is_some() || !self.is_http) {
            findings.fault(
                line,
                &catalogue::REPLY_ID,
                format!("Request {key} has already had its reply, or the id was not copied from the open request."),
            );
        } else if (id.is_null() && !self.is_http && (is_complete || json.has("result")))
            || sent.is_some()
            || (is_complete && !self.is_http && (self.shows_start || self.latest_request().is_some()))
        {
            findings.fault(line, &catalogue::REPLY_ID, format!("This reply has id {key}, which no open request has."));
        } else {
            results::check_tool_text(findings, line, "", &json["result"]);
        }
    }
}
