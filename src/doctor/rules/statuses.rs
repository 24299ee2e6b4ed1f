//! Rules for the status of a POST: what must be refused, and with which number.

use serde_json::Value;

use super::http::{self, Post};
use super::{Conversation, DeferredFault, Requirement, catalogue, era_of};
use crate::doctor::Findings;
use crate::protocol::headers::{JSON, SESSION};
use crate::protocol::json::{Loosely, safe_integer};
use crate::protocol::meanings::code;
use crate::protocol::{Era, Headers, envelope};
use crate::transport::http::Head;

#[derive(PartialEq)]
pub enum Verdict {
    /// The status has been accounted for, and needs no other fault or note.
    Explained,
    Open,
}

pub fn check(findings: &mut Findings, conversation: &mut Conversation, post: &Post, head: &Head) -> Verdict {
    let Some(request) = post.request().filter(|request| request.method == "POST") else { return Verdict::Open };
    if (200..300).contains(&head.status) {
        conversation.served_posts += 1;
        note_foreign_origin(findings, &request.headers);
    }
    // The v1 SDK throws when a stateless transport gets a second request, and its adapter sends a 500 with no body.
    if head.status == 500
        && post.bodies == 0
        && conversation.served_posts == 1
        && request.headers.get(SESSION).is_none()
    {
        let requirement = &catalogue::SERVED_ONCE_GUESS;
        if conversation.deferred_faults.last().is_none_or(|fault| fault.requirement.rule != requirement.rule) {
            let cause = "The first request was served, and what follows gets an empty 500. \
                One stateless transport is probably reused, but each request needs a new one.";
            conversation.deferred_faults.push(DeferredFault { line: post.line, requirement, cause: cause.into() });
        }
        return Verdict::Explained;
    }
    let Some((requirement, cause)) = modern_fault(conversation, post, &request.headers, head) else {
        return Verdict::Open;
    };
    findings.fault(post.response_line, requirement, cause);
    Verdict::Explained
}

fn modern_fault(
    conversation: &Conversation,
    post: &Post,
    given: &Headers,
    head: &Head,
) -> Option<(&'static Requirement, String)> {
    let status = head.status;
    let sent = post.exchange.request();
    let params = &sent["params"];
    let version = envelope::claim(params).filter(|_| era_of(params) == Era::Modern)?.text();
    let reply = post.exchange.reply();
    if status == 202 && post.bodies > 0 && !sent.has("id") {
        return Some((
            &catalogue::ACCEPTED,
            "A notification is accepted with 202, but the response has a body.".into(),
        ));
    } else if status == 404 && conversation.modern.has_answered && post.bodies == 0 && !head.headers.is_type(JSON) {
        let cause =
            "This endpoint has served before, and now gives a bare 404. An unknown method needs error -32601 too.";
        return Some((&catalogue::ERROR_STATUS, cause.into()));
    } else if reply["result"].has("resultType") {
        let mismatch = http::check_mirrors(conversation, given, version, sent).err()?;
        let cause =
            format!("The server serves this request, though its `{}` header is missing or wrong.", mismatch.name);
        return Some((&catalogue::SERVED_BAD_HEADERS, cause));
    }
    let error = &reply["error"];
    let number = safe_integer(&error["code"])?;
    let (requirement, due) = status_due(number, params)?;
    // A stream that opened with a notification had sent its status before the error arose.
    let is_excused = post.bodies > 1 || conversation.may_be_legacy_refusal(sent["method"].text(), error);
    (status != due && sent.has("id") && !is_excused)
        .then(|| (requirement, format!("Error {number} comes with status {status}, but must come with {due}.")))
}

fn status_due(number: i64, params: &Value) -> Option<(&'static Requirement, u16)> {
    let lacks_field = envelope::REQUIRED.iter().any(|key| !params["_meta"].has(key));
    Some(match number {
        code::METHOD_NOT_FOUND => (&catalogue::ERROR_STATUS, 404),
        code::HEADER_MISMATCH | code::UNSUPPORTED_VERSION => (&catalogue::ERROR_STATUS, 400),
        code::MISSING_CAPABILITY => (&catalogue::META_STATUS, 400),
        code::INVALID_PARAMS if lacks_field => (&catalogue::META_STATUS, 400),
        _ => return None,
    })
}

/// It is no fault: the server may trust that origin, and the SDK's bare handler checks none.
fn note_foreign_origin(findings: &mut Findings, given: &Headers) {
    let is_local = |host: &str| {
        ["localhost", "127.0.0.1", "[::1]"]
            .iter()
            .any(|name| host.strip_prefix(name).is_some_and(|port| port.is_empty() || port.starts_with(':')))
    };
    if let Some(origin) = given.get("Origin")
        && origin.split_once("://").is_some_and(|(scheme, host)| scheme.starts_with("http") && !is_local(host))
        && given.get("Host").is_some_and(|host| is_local(&host))
    {
        findings.note(format!(
            "A local server serves a page from `{origin}`. Unless it means to trust that origin, it must answer 403. \
            The SDK's bare handler does not check."
        ));
    }
}
