//! Listening on this machine only, and refusing what a foreign web page can send there.

use anyhow::Context;
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use url::Url;

use crate::relay::is_loopback;

pub async fn bind(port: u16) -> anyhow::Result<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).await.with_context(|| format!("cannot listen on port {port}"))
}

/// The port that was asked for, or else the usual one if that is free, or else any.
pub async fn bind_preferring(asked: Option<u16>, usual: u16) -> anyhow::Result<TcpListener> {
    match (bind(asked.unwrap_or(usual)).await, asked) {
        (Err(_), None) => bind(0).await,
        (bound, _) => bound,
    }
}

/// Each small message goes out at once.
pub async fn serve(listener: TcpListener, app: axum::Router) -> std::io::Result<()> {
    axum::serve(listener.tap_io(|socket| socket.set_nodelay(true).unwrap_or_default()), app).await
}

pub fn open_browser(address: &str) {
    if open::that_detached(address).is_err() {
        eprintln!("No browser could be opened, so open that address yourself.");
    }
}

fn is_local(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| url.username().is_empty() && is_loopback(&url))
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
