//! Passes HTTP requests on to one origin.

use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::header::ACCEPT_ENCODING;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use reqwest::redirect::Policy;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use url::Url;

use super::log::Log;
use crate::cli::loopback;
use crate::platform;
use crate::relay::{Address, Traffic, describe_failure, head_of, headers_of, http_client, is_hop_by_hop};
use crate::transport::http::{ENDPOINT, Request};
use crate::transport::transcript::Entry;

const MAX_BODY_BYTES: usize = 64 * 1024 * 1024;

struct Tap {
    address: Address,
    client: reqwest::Client,
    log: Log,
    last_number: AtomicU32,
}

pub async fn pass(address: Address, port: u16, log: Log, log_path: &Path) -> anyhow::Result<ExitCode> {
    let listener = loopback::bind(port).await?;
    // A redirect is the host's to follow.
    let client = http_client(&address.url, Policy::none())?;
    println!("Point the host at http://{}{ENDPOINT}\nThe log is {}", listener.local_addr()?, log_path.display());
    let tap = Arc::new(Tap { address, client, log: log.clone(), last_number: AtomicU32::default() });
    let app = axum::Router::new().fallback(forward).with_state(tap);
    tokio::select! {
        served = loopback::serve(listener, app) => served?,
        _ = platform::interruption() => {}
    }
    log.close("The tap was stopped.".into());
    Ok(ExitCode::SUCCESS)
}

impl Tap {
    /// `/`, `/mcp` and the URL's own path stand for the URL. Any other path is kept, on the same origin.
    fn url_for(&self, asked: &Uri) -> (Url, bool) {
        let mut url = self.address.url.clone();
        let is_endpoint = ["/", ENDPOINT, url.path()].contains(&asked.path());
        if !is_endpoint {
            url.set_path(asked.path());
            url.set_query(None);
        }
        if asked.query().is_some() {
            url.set_query(asked.query());
        }
        let gets_credentials = url.path().trim_end_matches('/') == self.address.url.path().trim_end_matches('/');
        (url, gets_credentials)
    }
}

fn end_to_end(headers: &HeaderMap) -> HeaderMap {
    let kept = headers.iter().filter(|(name, _)| !is_hop_by_hop(name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Writes the end of an exchange when it is dropped, whoever hangs up.
struct OpenExchange(u32, Log);

impl Drop for OpenExchange {
    fn drop(&mut self) {
        self.1.write(Traffic::Entry(Entry::End(self.0)));
    }
}

async fn forward(State(tap): State<Arc<Tap>>, request: axum::extract::Request) -> Response {
    let (head, body) = request.into_parts();
    if !loopback::is_from_this_machine(&head.headers) {
        return (StatusCode::FORBIDDEN, "The tap takes no request whose Host or Origin is foreign.\n").into_response();
    }
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, "The body is over 64 MiB, the most that the tap passes.\n")
            .into_response();
    };
    let (url, gets_credentials) = tap.url_for(&head.uri);
    let mut headers = end_to_end(&head.headers);
    // A compressed response could not be written down.
    headers.remove(ACCEPT_ENCODING);
    for (name, value) in tap.address.headers.0.iter().filter(|_| gets_credentials) {
        if let (Ok(name), Ok(value)) = (name.parse::<HeaderName>(), value.parse::<HeaderValue>()) {
            headers.insert(name, value);
        }
    }
    let open = OpenExchange(tap.last_number.fetch_add(1, Ordering::Relaxed) + 1, tap.log.clone());
    let mut seen = Request {
        method: head.method.to_string(),
        path: url[url::Position::BeforePath..url::Position::AfterQuery].into(),
        headers: headers_of(&headers),
        body: String::from_utf8_lossy(&body).into(),
    };
    seen.headers.set("Host", tap.address.host());
    tap.log.write(Traffic::Entry(Entry::Request(open.0, seen)));

    let response = match tap.client.request(head.method, url).headers(headers).body(body).send().await {
        Ok(response) => response,
        Err(error) => {
            let reason = describe_failure(&tap.address, error);
            tap.log.write(Traffic::Entry(Entry::Exit(reason.clone())));
            return (StatusCode::BAD_GATEWAY, format!("mcp-workbook tap: {reason}\n")).into_response();
        }
    };
    tap.log.write(Traffic::Entry(Entry::Response(open.0, head_of(&response))));
    let (status, headers) = (response.status(), end_to_end(response.headers()));
    let chunks = response.bytes_stream().inspect_ok(move |bytes| {
        let OpenExchange(number, log) = &open;
        log.write(Traffic::Chunk(*number, bytes.to_vec()));
    });
    let mut response = Response::new(Body::from_stream(chunks));
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}
