//! The checks of plain HTTP: the path, the method, the size, and the two media types.

use super::{Incoming, Refusal};
use crate::protocol::Headers;
use crate::protocol::headers::{EVENT_STREAM, JSON};
use crate::server::sdk_wording as sdk;
use crate::trace::Rule;
use crate::transport::http::ENDPOINT;

const USUAL_MAX_BODY_BYTES: u32 = 4 * 1024 * 1024;

pub fn check_path(incoming: &Incoming) -> Result<(), Refusal> {
    if incoming.request.path_without_query() != ENDPOINT {
        incoming.trace.refuse(Rule::Path, format!("Nothing is mounted at this path: the endpoint is `{ENDPOINT}`"));
        return Err(Refusal::without_body(404));
    }
    Ok(())
}

pub fn check_is_post(incoming: &Incoming) -> Result<(), Refusal> {
    if incoming.request.method != "POST" {
        incoming.trace.refuse(Rule::HttpMethod, "This endpoint keeps no sessions, so it takes only POST");
        return Err(method_not_allowed("POST"));
    }
    incoming.trace.pass(Rule::HttpMethod, "It is a POST");
    Ok(())
}

/// For the legacy transport.
pub fn refuse_other_methods(incoming: &Incoming) -> Refusal {
    incoming.trace.refuse(Rule::HttpMethod, "Only GET, POST and DELETE are served");
    method_not_allowed("GET, POST, DELETE")
}

fn method_not_allowed(allowed: &str) -> Refusal {
    Refusal { headers: Headers::of(&[("Allow", allowed)]), ..Refusal::new(405, sdk::method_not_allowed()) }
}

pub fn check_size(incoming: &Incoming, own_limit: Option<u32>) -> Result<(), Refusal> {
    if incoming.mounted.as_ref().is_some_and(|mounted| mounted.is_parsed) {
        incoming.trace.skip(Rule::Size, "Nobody limits the size of this body");
        return Ok(());
    }
    let limit = own_limit.unwrap_or(USUAL_MAX_BODY_BYTES) as usize;
    let declared = incoming.header("Content-Length").and_then(|length| length.parse().ok());
    let size = incoming.request.body.len().max(declared.unwrap_or_default());
    if size > limit {
        incoming.trace.refuse(Rule::Size, format!("The body has {size} bytes, and the limit is {limit}"));
        return Err(Refusal::new(413, sdk::payload_too_large(limit)));
    }
    incoming.trace.pass(Rule::Size, "The body is within the size limit");
    Ok(())
}

pub fn check_content_type(incoming: &Incoming) -> Result<(), Refusal> {
    if !incoming.request.headers.is_type(JSON) {
        incoming.trace.refuse_field(Rule::ContentType, "Content-Type", "`Content-Type` must be `application/json`");
        return Err(Refusal::new(415, sdk::unsupported_media_type()));
    }
    incoming.trace.pass(Rule::ContentType, "`Content-Type` says JSON");
    Ok(())
}

pub fn check_accepts_json_and_events(incoming: &Incoming) -> Result<(), Refusal> {
    let headers = &incoming.request.headers;
    if !headers.accepts(JSON) || !headers.accepts(EVENT_STREAM) {
        incoming.trace.refuse_field(Rule::Accept, "Accept", "`Accept` must name both JSON and SSE");
        return Err(Refusal::new(406, sdk::must_accept_json_and_events()));
    }
    incoming.trace.pass(Rule::Accept, "`Accept` names both JSON and SSE");
    Ok(())
}

pub fn check_accepts_events(incoming: &Incoming) -> Result<(), Refusal> {
    if !incoming.request.headers.accepts(EVENT_STREAM) {
        incoming.trace.refuse_field(Rule::Accept, "Accept", "`Accept` must name `text/event-stream`");
        return Err(Refusal::new(406, sdk::must_accept_events()));
    }
    Ok(())
}
