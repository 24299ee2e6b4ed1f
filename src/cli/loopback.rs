//! Listening on this machine only, and refusing what a foreign web page can send there.

use anyhow::Context;
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use tokio::net::TcpListener;
use url::Url;

pub async fn bind(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).await.with_context(|| format!("cannot listen on port {port}"))
}

fn is_local(origin: &str) -> bool {
    Url::parse(origin)
        .is_ok_and(|url| url.username().is_empty() && matches!(url.host_str(), Some("127.0.0.1" | "localhost")))
}

/// `None` if `Host` names another machine, as it does after DNS rebinding.
pub fn own_origin(headers: &HeaderMap) -> Option<String> {
    Some(format!("http://{}", headers.get(HOST)?.to_str().ok()?)).filter(|origin| is_local(origin))
}

/// It comes from a program, or from a page on this machine.
pub fn is_from_this_machine(headers: &HeaderMap) -> bool {
    own_origin(headers).is_some() && headers.get(ORIGIN).is_none_or(|origin| origin.to_str().is_ok_and(is_local))
}

pub fn is_from_own_page(headers: &HeaderMap) -> bool {
    own_origin(headers).zip(headers.get(ORIGIN)).is_some_and(|(own, given)| *given == own)
}
