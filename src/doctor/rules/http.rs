//! Rules for HTTP: headers, sessions, statuses and CORS.

use std::rc::Rc;

use super::{Conversation, DeferredFault, catalogue, era_of, statuses};
use crate::client::Exchange;
use crate::doctor::Findings;
use crate::protocol::headers::{self, EVENT_STREAM, JSON, SESSION, VERSION};
use crate::protocol::json::Loosely;
use crate::protocol::{Era, Headers, Kind, envelope, meanings, param_headers};
use crate::transport::http::{Head, Request};

/// One HTTP request and its response.
pub struct Post {
    pub line: usize,
    /// The line of the response's first body, or else of its status. 0 until there is one.
    pub response_line: usize,
    pub source: String,
    pub exchange: Rc<Exchange>,
    pub is_browser: bool,
    /// Whether the log shows the request's body.
    pub shows_body: bool,
    pub bodies: usize,
}

#[derive(Default)]
pub struct Session {
    issued: Option<String>,
    /// An id that the server has answered with 404.
    lost: Option<String>,
}

impl Post {
    pub(super) fn request(&self) -> Option<&Request> {
        self.exchange.sent.as_ref()?.http.as_ref()
    }
}

pub fn check_request(findings: &mut Findings, conversation: &Conversation, post: &Post) {
    let Some(request) = post.request() else { return };
    let given = &request.headers;
    let json = post.exchange.request();
    let line = post.line;
    if request.path.contains("access_token=") {
        findings.fault(line, &catalogue::TOKEN, "The access token is in the URL.");
    }
    if request.method != "POST" || !json.is_object() || Kind::intended(json).is_none() {
        return;
    }
    let lacking: Vec<&str> = [JSON, EVENT_STREAM].into_iter().filter(|kind| !given.accepts(kind)).collect();
    if given.get("Accept").is_some() && !given.accepts("*/*") && !lacking.is_empty() {
        findings.fault(line, &catalogue::ACCEPT, format!("The `Accept` header omits {}.", lacking.join(" and ")));
    } else if given.get("Accept").is_none() && given.get("Host").and(given.get("Content-Length")).is_some() {
        // A log that shows those two shows all the headers.
        findings.fault(line, &catalogue::ACCEPT, "The request has no `Accept` header.");
    }
    if let Some(kind) = given.get("Content-Type")
        && !given.is_type(JSON)
    {
        findings.fault(line, &catalogue::CONTENT_TYPE, format!("The body is sent as `{kind}`, not as JSON."));
    }
    let method = json["method"].text();
    let params = &json["params"];
    if let Some(version) = envelope::claim(params).and_then(|version| version.as_str())
        && Era::of(version) == Era::Modern
    {
        if let Err(mismatch) = check_mirrors(conversation, given, version, json) {
            findings.fault(line, &catalogue::MIRRORED, format!("`{}` is wrong: {}.", mismatch.name, mismatch.detail));
        } else if let Some(cause) = misbuilt_mirror(conversation, given, json) {
            findings.fault(line, &catalogue::MIRRORED, cause);
        }
    } else if given.get(VERSION).is_some_and(|version| Era::of(&version) == Era::Modern) {
        let is_request = json.has("id") && json.has("method");
        if is_request && conversation.version.is_empty() {
            let cause = format!("The header names the modern era, but `{method}` has no protocol version in `_meta`.");
            findings.fault(line, &catalogue::ENVELOPE, cause);
        } else if is_request {
            check_legacy_headers(findings, conversation, given, line);
        }
    } else if method != "initialize" {
        check_legacy_headers(findings, conversation, given, line);
    }
}

pub(super) fn check_mirrors(
    conversation: &Conversation,
    given: &Headers,
    version: &str,
    json: &serde_json::Value,
) -> Result<(), headers::Mismatch> {
    let method = json["method"].text();
    let params = &json["params"];
    headers::check_agreement(given, version, method, json.has("id"))?;
    if !json.has("id") {
        return Ok(());
    }
    headers::check_presence(given, version, method)?;
    headers::name_field(method).map_or(Ok(()), |field| headers::check_name(given, field, params))?;
    if method != "tools/call" {
        return Ok(());
    }
    argument_mirrors(conversation, params).iter().try_for_each(|mirror| mirror.check(&params["arguments"], given))
}

fn argument_mirrors(conversation: &Conversation, params: &serde_json::Value) -> Vec<param_headers::Mirror> {
    let tool = conversation.tools.get(params["name"].text());
    tool.and_then(|(_, tool)| param_headers::mirrors(&tool["inputSchema"]).ok()).unwrap_or_default()
}

/// A header that the client must not send as it is, though the SDK's server puts up with it.
fn misbuilt_mirror(conversation: &Conversation, given: &Headers, json: &serde_json::Value) -> Option<String> {
    let params = &json["params"];
    if let Some((name, _)) =
        given.0.iter().find(|(name, value)| !value.is_ascii() && name.to_lowercase().starts_with("mcp-"))
    {
        return Some(format!("`{name}` is not ASCII, so it must be sent as `=?base64?…?=`."));
    }
    let mirrors = if json["method"] == "tools/call" { argument_mirrors(conversation, params) } else { vec![] };
    let spare = mirrors
        .iter()
        .find(|mirror| mirror.argument(&params["arguments"]).is_none() && given.get(&mirror.header).is_some())?;
    Some(format!("`{}` is sent, though the call has no argument for it to mirror.", spare.header))
}

fn check_legacy_headers(findings: &mut Findings, conversation: &Conversation, given: &Headers, line: usize) {
    let Session { issued, lost } = &conversation.session;
    let named = given.get(SESSION);
    let agreed = &conversation.version;
    let (requirement, cause) = match (&named, given.get(VERSION)) {
        (Some(_), _) if named == *lost => {
            (&catalogue::SESSION, "The client keeps using a session that the server has answered with 404.".into())
        }
        (None, _) if issued.is_some() => (
            &catalogue::SESSION,
            "The request omits the `Mcp-Session-Id` that the server issued at `initialize`.".into(),
        ),
        (Some(_), _) if issued.is_some() && named != *issued => {
            (&catalogue::SESSION, "`Mcp-Session-Id` is not the id that the server issued.".into())
        }
        (_, None) if agreed.as_str() >= "2025-06-18" => {
            (&catalogue::VERSION_HEADER, "The request omits `MCP-Protocol-Version`.".into())
        }
        (_, Some(version)) if !agreed.is_empty() && version != *agreed => (
            &catalogue::VERSION_HEADER,
            format!("`MCP-Protocol-Version` says {version}, but the handshake agreed on {agreed}."),
        ),
        _ => return,
    };
    findings.fault(line, requirement, cause);
}

pub fn check_response(findings: &mut Findings, conversation: &mut Conversation, post: &Post) {
    let exchange = &post.exchange;
    let line = post.response_line;
    let Some(head) = exchange.head().clone() else { return };
    conversation.has_spoken.server = true;
    if head.status >= 300 || head.status == 0 {
        conversation.pending.client.remove(&exchange.request()["id"].to_string());
    }
    if exchange.method() == "initialize" {
        conversation.session.issued = head.headers.get(SESSION);
    }
    let cors = post
        .request()
        .filter(|request| post.is_browser || request.method == "OPTIONS")
        .and_then(|request| cors_fault(request, &head));
    if let Some(cause) = cors {
        return findings.fault(line, &catalogue::CORS, cause);
    }
    if statuses::check(findings, conversation, post, &head) == statuses::Verdict::Explained {
        return;
    }
    let kind = exchange.sent.as_ref().and_then(|sent| sent.body.kind());
    let content_type = head.headers.get("Content-Type");
    match (head.status, kind) {
        (0, _) => findings.note(format!("Line {line}: the browser got no response, or was not allowed to read it.")),
        (300..400, _) => findings.note(format!(
            "Line {line}: the server redirects, and many clients will not repeat a POST. Use the final URL."
        )),
        (400.., _) if !findings.has_fault_at(post.line) => check_refusal(findings, conversation, post, &head),
        (202 | 204, Some(Kind::Request))
            if !post.request().is_some_and(|request| request.path.to_lowercase().contains("session")) =>
        {
            findings.fault(
                line,
                &catalogue::ACCEPTED,
                format!("A request is answered with {} and no reply.", head.status),
            );
        }
        (200, Some(Kind::Request))
            if content_type.is_some() && !head.headers.is_type(JSON) && !head.headers.is_type(EVENT_STREAM) =>
        {
            findings.fault(
                line,
                &catalogue::RESPONSE_TYPE,
                format!("The reply comes as `{}`.", content_type.unwrap_or_default()),
            );
        }
        (200, Some(Kind::Request)) if head.headers.is_type(JSON) && has_reply_and_more(exchange) => {
            findings.fault(line, &catalogue::RESPONSE_TYPE, "A JSON body holds several messages. That needs a stream.");
        }
        (200 | 204, Some(kind))
            if kind != Kind::Request && !findings.has_fault_at(line) && !findings.has_fault_at(post.line) =>
        {
            findings.fault(
                line,
                &catalogue::ACCEPTED,
                format!("A message that is owed no reply is answered with {}, not 202.", head.status),
            );
        }
        _ => {}
    }
}

/// Anything after the reply may be the next part of the log.
fn has_reply_and_more(exchange: &Exchange) -> bool {
    let received = exchange.received();
    matches!(&received[..], [first, .., last] if first.kind() == Some(Kind::Notification) && last.json.has("result"))
}

/// A refusal that no fault in the request explains.
fn check_refusal(findings: &mut Findings, conversation: &mut Conversation, post: &Post, head: &Head) {
    let status = head.status;
    let has_reply = post.exchange.reply().has("error") && !post.exchange.reply()["id"].is_null();
    let (reason, meaning) = meanings::of_status(status);
    let header = |name| post.request().and_then(|request| request.headers.get(name));
    let is_post = post.request().is_some_and(|request| request.method == "POST");
    let is_explained = conversation.deferred_faults.last().is_some_and(|fault| fault.line == post.line);
    if is_explained || (has_reply && matches!(status, 400 | 404 | 500)) {
        return;
    }
    let line = post.response_line;
    let challenge = head.headers.get("WWW-Authenticate");
    let lacks_handshake = conversation.version.is_empty() && post.exchange.method() != "initialize";
    let (requirement, cause) = match status {
        404 if header(SESSION).is_some() => {
            conversation.session = Session { issued: None, lost: header(SESSION) };
            return findings.note(format!(
                "Line {line}: the server no longer knows this session. It expired, or another replica answered."
            ));
        }
        406 => (&catalogue::ACCEPT, "The server answers 406: `Accept` does not name both types in full.".into()),
        415 => (&catalogue::CONTENT_TYPE, "The server answers 415: the body is not sent as JSON.".into()),
        401 | 403 if header("Authorization").is_some() && (status == 401 || challenge.is_some()) => (
            &catalogue::TOKEN,
            format!("The server refuses the token with {status}. {}", challenge.unwrap_or_default()),
        ),
        400 if is_post && post.shows_body && lacks_handshake => match era_of(&post.exchange.request()["params"]) {
            Era::Modern => {
                let cause = "A modern request gets a bare 400, as from a legacy server, \
                    and the client never falls back to `initialize`.";
                (&catalogue::VERSION, cause.into())
            }
            Era::Legacy => {
                let cause = "The request has no version in `_meta` and no handshake before it, and gets 400.";
                (&catalogue::HANDSHAKE, cause.into())
            }
        },
        403 | 404 | 405 | 413 if is_post => {
            (&catalogue::REFUSED, format!("The POST is refused with {status} {reason}. {meaning}"))
        }
        _ => {
            return findings.note(format!("Line {line}: {status} {reason}, which breaks no rule by itself. {meaning}"));
        }
    };
    conversation.deferred_faults.push(DeferredFault { line: post.line, requirement, cause });
}

fn cors_fault(request: &Request, head: &Head) -> Option<String> {
    let origin = request
        .headers
        .get("Origin")
        .filter(|origin| origin.split_once("://").map(|(_, host)| host.to_owned()) != request.headers.get("Host"))?;
    let listed = |headers: &Headers, name| {
        headers
            .get(name)
            .unwrap_or_default()
            .split(',')
            .map(|item| item.trim().to_lowercase())
            .filter(|item| !item.is_empty())
            .collect::<Vec<_>>()
    };
    let allows = |name, item: &str| {
        listed(&head.headers, name)
            .iter()
            .any(|allowed| *allowed == item.to_lowercase() || (allowed == "*" && item != "authorization"))
    };
    let is_preflight = request.method == "OPTIONS" && request.headers.get("Access-Control-Request-Method").is_some();
    if head.status == 0 || (head.status >= 400 && !is_preflight) {
        None
    } else if is_preflight && head.status >= 300 {
        Some(format!("The CORS preflight is answered with {}, so the browser never sends the request.", head.status))
    } else if !allows("Access-Control-Allow-Origin", &origin) {
        Some(format!("The response does not allow the origin {origin}, so the browser hides it from the page."))
    } else if is_preflight {
        let mut barred = listed(&request.headers, "Access-Control-Request-Headers");
        barred.retain(|name| !allows("Access-Control-Allow-Headers", name) && name != "accept");
        barred.extend(request.headers.get("Access-Control-Request-Method").filter(|method| {
            !["GET", "POST"].contains(&method.as_str()) && !allows("Access-Control-Allow-Methods", method)
        }));
        (!barred.is_empty()).then(|| {
            format!(
                "The CORS preflight answer does not allow `{}`, so the browser blocks the request.",
                barred.join("`, `")
            )
        })
    } else {
        let is_hidden = head.headers.get(SESSION).is_some()
            && request.headers.get(SESSION).is_none()
            && !allows("Access-Control-Expose-Headers", SESSION);
        is_hidden.then(|| "The response does not expose `Mcp-Session-Id`, so the page cannot read its session.".into())
    }
}
