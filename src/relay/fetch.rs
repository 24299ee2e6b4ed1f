//! Carries a request to a server's URL, and the response back.

use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use std::time::Duration;
use url::{Position, Url};

use super::dispatcher::Outlet;
use super::output::{Allowance, Pieces, too_long};
use super::sign_in::Challenge;
use super::{MAX_MESSAGE_BYTES, Relay, Traffic};
use crate::doctor::mask::Secrets;
use crate::protocol::Headers;
use crate::protocol::headers::EVENT_STREAM;
use crate::target::outside::protocol::{Kind, RunEvent};
use crate::transport::http::{Head, Part, Request};
use crate::transport::transcript::Entry;

const MAX_REDIRECTS: usize = 5;
/// A request may meet a 401, then a 403, and then another sign-in's new token.
const MAX_NEW_TOKENS: usize = 3;
const KNOCK: &str = r#"{"jsonrpc":"2.0","id":0,"method":"tools/list"}"#;
/// Stands in a transcript for the token, so that the doctor knows that there was one.
pub const TOKEN_OF_SIGN_IN: &str = "Bearer MASKED-0000";
const CONNECTING: Duration = Duration::from_secs(10);
/// They belong to one connection, so the HTTP library writes its own.
const HOP_BY_HOP: [&str; 7] =
    ["connection", "host", "keep-alive", "proxy-connection", "te", "transfer-encoding", "upgrade"];

#[derive(Clone)]
pub struct Address {
    pub url: Url,
    /// From `--header`.
    pub headers: Headers,
}

impl Address {
    pub fn host(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPort]
    }

    /// What a client knows of it. It sends those masks, and the relay puts the values in their place.
    pub fn as_shown(&self, secrets: &Secrets) -> Kind {
        let path = secrets.clone().mask(&self.url[Position::BeforePath..Position::AfterQuery]);
        Kind::Url { host: self.host().into(), path, headers: secrets.clone().mask_headers(&self.headers) }
    }
}

pub fn is_hop_by_hop(name: &str) -> bool {
    HOP_BY_HOP.iter().any(|known| name.eq_ignore_ascii_case(known))
}

pub fn headers_of(map: &HeaderMap) -> Headers {
    let latin1 = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect();
    Headers(map.iter().map(|(name, value)| (name.to_string(), latin1(value.as_bytes()))).collect())
}

pub fn head_of(response: &reqwest::Response) -> Head {
    Head { status: response.status().as_u16(), headers: headers_of(response.headers()) }
}

pub fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// Nobody on the way can read what is sent there.
pub fn is_safe_for_tokens(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub fn http_client(url: &Url, redirects: Policy) -> reqwest::Result<reqwest::Client> {
    let builder = reqwest::Client::builder().redirect(redirects).referer(false).connect_timeout(CONNECTING);
    if is_loopback(url) { builder.no_proxy() } else { builder }.build()
}

/// Only these two repeat a POST. Any other origin gets neither the request nor its credentials.
fn within_origin(url: &Url) -> Policy {
    let origin = url.origin();
    Policy::custom(move |attempt| {
        let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
        let is_safe = keeps_method && attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS;
        if is_safe { attempt.follow() } else { attempt.stop() }
    })
}

pub async fn serve(address: Address, fetch: u32, request: Request, outlet: Outlet) {
    let mut recorded = request.clone();
    if outlet.relay.sign_in.as_ref().is_some_and(|sign_in| sign_in.has_session()) {
        recorded.headers.set("Authorization", TOKEN_OF_SIGN_IN);
    }
    outlet.record(Traffic::Entry(Entry::Request(fetch, recorded)));
    if let Err(reason) = relay(&address, fetch, request, &outlet).await {
        outlet.end(outlet.relay.mask_known(&reason)).await;
    }
    outlet.record(Traffic::Entry(Entry::End(fetch)));
    outlet.report(RunEvent::FetchEnded(fetch)).await;
}

async fn relay(address: &Address, fetch: u32, request: Request, outlet: &Outlet) -> Result<(), String> {
    let tell = async |news: Result<&str, &str>| {
        let words = outlet.relay.mask_known(news.unwrap_or_else(|reason| reason));
        if news.is_err() {
            eprintln!("{words}");
        }
        outlet.report(RunEvent::Stderr(words)).await;
    };
    let response = send(&outlet.relay, address, &request, tell).await?;
    let mut head = head_of(&response);
    head.headers.0.iter_mut().for_each(|(_, value)| *value = outlet.relay.mask_known(value));
    let is_stream = head.headers.is_type(EVENT_STREAM);
    outlet.record(Traffic::Entry(Entry::Response(fetch, head.clone())));
    outlet.report(RunEvent::Part(fetch, Part::Head(head))).await;

    let mut pieces = Pieces::new(response.bytes_stream());
    let (mut allowance, mut message_bytes) = (Allowance::for_messages(), 0);
    while let Some(piece) = pieces.next().await? {
        let ends_event = is_stream && (piece.contains("\n\n") || piece.contains("\n\r\n") || piece.trim().is_empty());
        message_bytes = if ends_event { 0 } else { message_bytes + piece.len() };
        if message_bytes > MAX_MESSAGE_BYTES {
            return Err(too_long());
        } else if is_stream {
            allowance.spend(&piece)?;
        }
        let text = outlet.relay.mask_known(&piece);
        outlet.record(Traffic::Chunk(fetch, text.clone().into()));
        outlet.report(RunEvent::Part(fetch, Part::Chunk(text))).await;
    }
    Ok(())
}

/// A refusal that a sign-in has lifted is seen by no client, and neither is the token.
/// `tell` hears that a sign-in is awaited, and why one has failed. The refusal is then what comes back.
async fn send(
    relay: &Relay,
    address: &Address,
    request: &Request,
    tell: impl AsyncFn(Result<&str, &str>),
) -> Result<reqwest::Response, String> {
    let Some(sign_in) = &relay.sign_in else { return send_with_token(relay, address, request, None).await };
    let mut new_tokens = 0;
    loop {
        let token = sign_in.token().await?.inspect(|token| relay.secrets.borrow_mut().add(token.as_bytes()));
        let response = send_with_token(relay, address, request, token.as_deref()).await?;
        let challenge = Challenge::of(&response);
        if token.is_some() && challenge.as_ref().is_none_or(|it| it.missing_scope.is_some()) {
            sign_in.note_token_taken();
        }
        let Some(challenge) = challenge.filter(|_| new_tokens < MAX_NEW_TOKENS) else { return Ok(response) };
        new_tokens += 1;
        // Another request may have got a new one meanwhile.
        if sign_in.token().await?.is_some_and(|newest| Some(newest) != token) {
            continue;
        }
        let Some(renewal) = sign_in.renew_for(challenge, token.is_some()) else { return Ok(response) };
        tell(Ok("The server wants a new token. If a sign-in has opened in your browser, finish it there.")).await;
        if let Err(reason) = renewal.await {
            tell(Err(&reason)).await;
            return Ok(response);
        }
    }
}

async fn send_with_token(
    relay: &Relay,
    address: &Address,
    request: &Request,
    token: Option<&str>,
) -> Result<reqwest::Response, String> {
    let Kind::Url { host, path, headers: masks } = &relay.kind else { return Err("The server has no URL.".into()) };
    if request.path != *path || request.headers.get("Host").is_some_and(|named| named != *host) {
        return Err(format!("The request was not sent. Its path must be `{path}`, and its `Host` must be `{host}`."));
    }
    let client = relay.http.get_or_init(|| http_client(&address.url, within_origin(&address.url)));
    let client = client.as_ref().map_err(|error| error.to_string())?;
    let method = request.method.parse().map_err(|_| format!("`{}` is not an HTTP method.", request.method))?;
    let mut sending = client.request(method, address.url.clone());
    let is_passed_on = |name: &str| {
        let is_replaced = token.is_some() && name.eq_ignore_ascii_case("Authorization");
        !is_hop_by_hop(name) && !name.eq_ignore_ascii_case("Content-Length") && !is_replaced
    };
    for header in request.headers.0.iter().filter(|(name, _)| is_passed_on(name)) {
        let (name, value) = masks.0.iter().position(|mask| mask == header).map_or(header, |at| &address.headers.0[at]);
        sending = sending.header(name, value);
    }
    if let Some(token) = token {
        sending = sending.bearer_auth(token);
    }
    sending.body(request.body.clone()).send().await.map_err(|error| describe_failure(address, error))
}

/// Sends a request that changes nothing, so that a protected server asks for its token.
pub async fn knock(relay: &Relay, address: &Address) -> Result<(), String> {
    let Kind::Url { path, headers, .. } = relay.kind() else { return Ok(()) };
    let mut request = Request { method: "POST".into(), path, headers, body: KNOCK.into() };
    request.headers.set("Content-Type", "application/json");
    request.headers.set("Accept", "application/json, text/event-stream");
    let failure = std::cell::Cell::new(None);
    let sent = send(relay, address, &request, async |news| failure.set(news.err().map(String::from))).await;
    failure.take().map_or(sent.map(drop), Err).map_err(|reason| relay.mask_known(&reason))
}

pub fn describe_failure(address: &Address, error: reqwest::Error) -> String {
    let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
    format!("The request to {} failed: {cause}.", address.host())
}
