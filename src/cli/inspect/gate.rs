//! Serves the site, and lets only its own page, with this run's secret, through to the relay.

use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::extract::{Query, Request};
use axum::http::header::X_FRAME_OPTIONS;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use std::path::PathBuf;
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::task::JoinHandle;
use tower_http::services::ServeDir;

use crate::cli::loopback;

#[derive(Deserialize)]
struct Credentials {
    #[serde(default)]
    secret: String,
}

/// Returns the server's task, and the sockets of the pages that it lets through.
pub fn serve(
    listener: TcpListener,
    site: PathBuf,
    secret: String,
) -> (JoinHandle<std::io::Result<()>>, UnboundedReceiver<WebSocket>) {
    let (admitted, sockets) = unbounded_channel();
    // Comparing hashes takes a time that tells nothing of the secret.
    let expected = hmac_sha256::Hash::hash(secret.as_bytes());
    let admit = async move |headers: HeaderMap, Query(given): Query<Credentials>, upgrade: WebSocketUpgrade| {
        if !loopback::is_from_own_page(&headers) || hmac_sha256::Hash::hash(given.secret.as_bytes()) != expected {
            return (StatusCode::FORBIDDEN, "Open the address that `inspect` printed.\n").into_response();
        }
        upgrade.on_upgrade(async move |socket| _ = admitted.send(socket))
    };
    let app = axum::Router::new().route("/relay", axum::routing::get(admit)).fallback_service(ServeDir::new(site));
    (tokio::spawn(loopback::serve(listener, app.layer(from_fn(guard)))), sockets)
}

async fn guard(request: Request, next: Next) -> Response {
    if !loopback::is_from_this_machine(request.headers()) {
        return (StatusCode::FORBIDDEN, "`inspect` takes no request whose Host or Origin is foreign.\n")
            .into_response();
    }
    let mut response = next.run(request).await;
    // Another site could otherwise frame the page, and lure a click onto Send.
    response.headers_mut().insert(X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    response
}
