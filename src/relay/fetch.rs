//! Carries a request to a server's URL, and the response back.

use reqwest::header::HeaderMap;
use reqwest::redirect::Policy;
use std::time::Duration;
use url::{Position, Url};

use super::dispatcher::Outlet;
use super::output::{Allowance, Pieces, too_long};
use super::{MAX_MESSAGE_BYTES, Traffic};
use crate::doctor::mask::Secrets;
use crate::protocol::Headers;
use crate::protocol::headers::EVENT_STREAM;
use crate::target::outside::protocol::{Kind, RunEvent};
use crate::transport::http::{Head, Part, Request};
use crate::transport::transcript::Entry;

const MAX_REDIRECTS: usize = 5;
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

    fn shown_path(&self, secrets: &Secrets) -> String {
        secrets.clone().mask(&self.url[Position::BeforePath..Position::AfterQuery])
    }

    fn shown_headers(&self, secrets: &Secrets) -> Headers {
        secrets.clone().mask_headers(&self.headers)
    }

    /// What a client knows of it. It sends those masks, and the relay puts the values in their place.
    pub fn as_shown(&self, secrets: &Secrets) -> Kind {
        Kind::Url { host: self.host().into(), path: self.shown_path(secrets), headers: self.shown_headers(secrets) }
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

pub fn http_client(url: &Url, redirects: Policy) -> reqwest::Result<reqwest::Client> {
    let builder = reqwest::Client::builder().redirect(redirects).referer(false).connect_timeout(CONNECTING);
    let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    if is_local { builder.no_proxy() } else { builder }.build()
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
    outlet.record(Traffic::Entry(Entry::Request(fetch, request.clone())));
    if let Err(reason) = relay(&address, fetch, request, &outlet).await {
        outlet.end(outlet.relay.secrets.mask_known(&reason)).await;
    }
    outlet.record(Traffic::Entry(Entry::End(fetch)));
    outlet.report(RunEvent::FetchEnded(fetch)).await;
}

async fn relay(address: &Address, fetch: u32, request: Request, outlet: &Outlet) -> Result<(), String> {
    let secrets = &outlet.relay.secrets;
    let response = send(address, request, outlet).await?;
    let mut head = head_of(&response);
    head.headers.0.iter_mut().for_each(|(_, value)| *value = secrets.mask_known(value));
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
        let text = secrets.mask_known(&piece);
        outlet.record(Traffic::Chunk(fetch, text.clone().into()));
        outlet.report(RunEvent::Part(fetch, Part::Chunk(text))).await;
    }
    Ok(())
}

async fn send(address: &Address, request: Request, outlet: &Outlet) -> Result<reqwest::Response, String> {
    let secrets = &outlet.relay.secrets;
    let (host, path) = (address.host(), address.shown_path(secrets));
    if request.path != path || request.headers.get("Host").is_some_and(|named| named != host) {
        return Err(format!("The request was not sent. Its path must be `{path}`, and its `Host` must be `{host}`."));
    }
    let client = outlet.relay.http.get_or_init(|| http_client(&address.url, within_origin(&address.url)));
    let client = client.as_ref().map_err(|error| error.to_string())?;
    let method = request.method.parse().map_err(|_| format!("`{}` is not an HTTP method.", request.method))?;
    let mut sending = client.request(method, address.url.clone());
    let masks = address.shown_headers(secrets);
    for header in request
        .headers
        .0
        .iter()
        .filter(|(name, _)| !is_hop_by_hop(name) && !name.eq_ignore_ascii_case("Content-Length"))
    {
        let (name, value) = masks.0.iter().position(|mask| mask == header).map_or(header, |at| &address.headers.0[at]);
        sending = sending.header(name, value);
    }
    sending.body(request.body).send().await.map_err(|error| describe_failure(address, error))
}

pub fn describe_failure(address: &Address, error: reqwest::Error) -> String {
    let cause = anyhow::Error::from(error.without_url()).root_cause().to_string();
    format!("The request to {} failed: {cause}.", address.host())
}
