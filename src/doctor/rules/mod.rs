//! Judges the messages between one client and one server, in order. This file holds the JSON-RPC rules.

pub mod catalogue;
pub mod http;
mod notifications;
mod requests;
mod results;
mod schema;

pub use catalogue::Requirement;

use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Findings;
use super::read::Side;
use crate::client::{Exchange, Frame};
use crate::protocol::json::{self, Loosely};
use crate::protocol::{Era, Kind, envelope};

const SERVER_REQUESTS: [&str; 3] = ["roots/list", "sampling/createMessage", "elicitation/create"];
const CLIENT_NOTIFICATIONS: [&str; 2] = ["notifications/initialized", "notifications/roots/list_changed"];
const EITHER_SIDE: [&str; 3] = ["ping", "notifications/cancelled", "notifications/progress"];

/// A request that has had no reply yet.
pub struct Asked {
    pub line: usize,
    pub is_cancelled: bool,
    exchange: Option<Rc<Exchange>>,
    /// The request itself, where no exchange has it as what was sent.
    own: Value,
}

impl Asked {
    fn json(&self) -> &Value {
        self.exchange.as_ref().filter(|_| self.own.is_null()).map_or(&self.own, |exchange| exchange.request())
    }

    pub fn method(&self) -> &str {
        self.json()["method"].text()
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

#[derive(Default)]
pub struct Conversation {
    pub is_http: bool,
    pub has_gaps: bool,
    /// Whether each side has said anything.
    heard: [bool; 2],
    /// Each side's open requests, by the JSON of their ids.
    pub pending: [BTreeMap<String, Asked>; 2],
    /// Refusals that count as faults only if nothing succeeds after them.
    pub setbacks: Vec<(usize, &'static Requirement, String)>,
    /// The log is written from the server's point of view.
    is_mirrored: bool,
    /// The log begins with the connection, so what is missing from it was not sent.
    is_whole: bool,
    answered: BTreeSet<String>,
    /// How many further replies are due to ids that were used twice.
    doubled: BTreeMap<String, usize>,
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
    /// Each `input_required` result that awaits its retry, by method and name, with the id of its request.
    asking: BTreeMap<String, Vec<(Value, Value)>>,
}

impl Conversation {
    pub fn is_two_sided(&self) -> bool {
        self.heard == [true, true]
    }

    /// The log shows both sides, and has dropped nothing that either said.
    pub fn is_complete(&self) -> bool {
        self.is_two_sided() && !self.has_gaps
    }

    /// A method tells who sent it better than a label does.
    pub fn side_of(&mut self, frame: &Frame, label: Option<Side>) -> Side {
        let json = frame.json.get(0).unwrap_or(&frame.json);
        let flip = |side| if side == Side::Client { Side::Server } else { Side::Client };
        let (method, seen) =
            (json["method"].text(), label.map(|side| if self.is_mirrored { flip(side) } else { side }));
        let waits = |side: Side| self.pending[side as usize].contains_key(&json["id"].to_string());
        match method {
            "" if waits(Side::Server) && (!waits(Side::Client) || seen != Some(Side::Server)) => Side::Client,
            "" if waits(Side::Client) && !json.is_null() => Side::Server,
            "" => seen.unwrap_or(Side::Server),
            _ if EITHER_SIDE.contains(&method) => {
                seen.unwrap_or(if method.ends_with("progress") { Side::Server } else { Side::Client })
            }
            _ if SERVER_REQUESTS.contains(&method) => Side::Server,
            _ if method.starts_with("notifications/") && !CLIENT_NOTIFICATIONS.contains(&method) => Side::Server,
            _ => {
                self.is_mirrored = label == Some(Side::Server);
                Side::Client
            }
        }
    }

    /// `own` is the exchange that the body was sent in or, on HTTP, came back in. Returns the one that it belongs to.
    pub fn hear(
        &mut self,
        findings: &mut Findings,
        line: usize,
        frame: &Frame,
        from: Option<Side>,
        own: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let side = from.unwrap_or(Side::Server);
        self.heard[side as usize] = true;
        let Some(batch) = frame.json.as_array() else {
            if frame.json.is_null() {
                findings.fault(
                    line,
                    &catalogue::JSON,
                    format!("This message is not JSON: {}.", json::parse(&frame.text).err().unwrap_or_default()),
                );
                return None;
            }
            return self.message(findings, line, &frame.json, side, own);
        };
        let is_modern = batch.iter().any(|message| envelope::claim(&message["params"]).is_some());
        if side == Side::Client && (batch.is_empty() || is_modern || self.version.as_str() > "2025-03-26") {
            findings.fault(
                line,
                &catalogue::BATCH,
                "The client sends a batch, which its protocol version does not have.",
            );
        }
        batch.iter().filter_map(|message| self.message(findings, line, message, side, own)).last()
    }

    fn message(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        own: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let (kind, method) = (Kind::intended(json), json["method"].text());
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
        match kind? {
            Kind::Request => self.request(findings, line, json, side, own, flaw.is_none()),
            Kind::Notification => {
                if side == Side::Client {
                    self.last_notification = Some(method.into());
                }
                self.notification(findings, line, json, side)
            }
            _ => self.reply(findings, line, json, side, own),
        }
    }

    fn request(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        own: Option<&Rc<Exchange>>,
        is_valid: bool,
    ) -> Option<Rc<Exchange>> {
        let key = json["id"].to_string();
        if side == Side::Client && json["method"] == "initialize" {
            // A log goes on through restarts.
            let (is_http, is_mirrored, setbacks) = (self.is_http, self.is_mirrored, std::mem::take(&mut self.setbacks));
            *self = Self { is_http, is_mirrored, setbacks, is_whole: true, heard: self.heard, ..Self::default() };
        }
        let is_open =
            self.pending[side as usize].get(&key).is_some_and(|earlier| !earlier.is_cancelled) && self.is_complete();
        if is_open && !self.is_http {
            findings.fault(
                line,
                &catalogue::UNIQUE_ID,
                format!("Id {key} is used again while the first request with that id is still unanswered."),
            );
            *self.doubled.entry(key.clone()).or_default() += 1;
        } else if side == Side::Client
            && self.answered.remove(&key)
            && self.handshake != Handshake::Unseen
            && !self.is_http
        {
            findings.fault(
                line,
                &catalogue::UNIQUE_ID,
                format!("Id {key} has already been used in this legacy session."),
            );
        }
        match side {
            Side::Client if is_valid => self.client_request(findings, line, json),
            Side::Server if is_valid => self.server_request(findings, line, json),
            _ => {}
        }
        if let Some(token) = json["params"]["_meta"].get("progressToken") {
            self.progress.insert(token.to_string(), Progress { request: Some(key.clone()), last: None });
        }
        let is_held = own.is_some_and(|own| std::ptr::eq(own.request(), json));
        let owner = own.cloned().or_else(|| self.latest_request().and_then(|asked| asked.exchange.clone()));
        let asked = Asked {
            line,
            is_cancelled: false,
            exchange: owner.clone(),
            own: if is_held { Value::Null } else { json.clone() },
        };
        self.pending[side as usize].insert(key, asked);
        owner
    }

    /// A log of one side only can hold any number of open requests, and then none is singled out.
    fn open_requests(&self) -> impl Iterator<Item = &Asked> + Clone {
        let open = &self.pending[Side::Client as usize];
        open.values().take(if open.len() > 200 { 0 } else { 200 })
    }

    fn latest_request(&self) -> Option<&Asked> {
        self.open_requests().filter(|asked| asked.method() != "subscriptions/listen").max_by_key(|asked| asked.line)
    }

    fn reply(
        &mut self,
        findings: &mut Findings,
        line: usize,
        json: &Value,
        side: Side,
        own: Option<&Rc<Exchange>>,
    ) -> Option<Rc<Exchange>> {
        let (id, asker) = (&json["id"], if side == Side::Server { Side::Client } else { Side::Server });
        let key = id.to_string();
        let other_type = if id.is_string() { id.text().to_owned() } else { Value::from(key.as_str()).to_string() };
        let mut asked = self.pending[asker as usize].remove(&key);
        if asked.is_none()
            && let Some(meant) = self.pending[asker as usize].remove(&other_type)
        {
            findings.fault(
                line,
                &catalogue::REPLY_ID,
                format!("The reply has id {key}, but the request had {other_type}. A string is not a number."),
            );
            asked = Some(meant);
        }
        let Some(asked) = asked else {
            if side == Side::Server {
                self.orphan(findings, line, json, own);
            }
            return None;
        };
        if side == Side::Server {
            self.answered.insert(key);
            if let Some(progress) =
                asked.params()["_meta"].get("progressToken").and_then(|token| self.progress.get_mut(&token.to_string()))
            {
                progress.request = None;
            }
        }
        self.outcome(findings, line, json, &asked, side);
        asked.exchange
    }

    /// A reply from the server that no open request claims.
    fn orphan(&mut self, findings: &mut Findings, line: usize, json: &Value, own: Option<&Rc<Exchange>>) {
        let (id, key) = (&json["id"], json["id"].to_string());
        let sent = own.map(|own| own.request()).filter(|sent| sent.is_object());
        let is_refusal = own.and_then(|own| own.status()).is_some_and(|status| status >= 400);
        let is_unreadable = [-32700, -32600].iter().any(|code| json["error"]["code"] == *code);
        let notification =
            sent.map_or(self.last_notification.clone(), |sent| (!sent.has("id")).then(|| sent["method"].plain()));
        let is_complete = self.is_complete();
        if id.is_null() && (is_refusal || (is_unreadable && json.has("error"))) {
        } else if let Some(method) = notification.filter(|_| id.is_null() || sent.is_some()) {
            findings.fault(
                line,
                &catalogue::NO_REPLY,
                format!("The server answers `{method}`, which is a notification."),
            );
        } else if let Some(owed) = self.doubled.get_mut(&key).filter(|owed| **owed > 0) {
            *owed -= 1;
        } else if self.answered.contains(&key) && !self.has_gaps && (sent.is_some() || !self.is_http) {
            findings.fault(
                line,
                &catalogue::REPLY_ID,
                format!("Request {key} has already had its reply, or the id was not copied from the open request."),
            );
        } else if (id.is_null() && !self.is_http && (is_complete || json.has("result")))
            || sent.is_some()
            || (is_complete && !self.is_http && (self.is_whole || self.latest_request().is_some()))
        {
            findings.fault(line, &catalogue::REPLY_ID, format!("This reply has id {key}, which no open request has."));
        } else {
            results::check_alone(findings, line, &json["result"]);
        }
    }
}
