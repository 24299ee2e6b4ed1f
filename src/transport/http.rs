//! HTTP in memory. A response is a stream that drives its own server, so dropping it is hanging up.

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use serde_json::Value;

use super::sse;
use crate::protocol::Headers;
use crate::protocol::headers::{EVENT_STREAM, JSON};
use crate::protocol::json::{Loosely, object};

/// The address at which the in-memory server pretends to listen.
pub const HOST: &str = "localhost:3000";
pub const ENDPOINT: &str = "/mcp";

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub headers: Headers,
    pub body: String,
}

impl Request {
    pub fn from_json(request: &Value) -> Self {
        let text = |key: &str| request[key].text().to_owned();
        Self {
            method: text("method"),
            path: text("path"),
            headers: Headers::from_json(&request["headers"]),
            body: text("body"),
        }
    }

    /// The head as a server's own code sees it: with the `Content-Length` that a real connection would add.
    pub fn head_to_json(&self) -> Value {
        let (Self { method, path, body, .. }, mut headers) = (self, self.headers.clone());
        if method == "POST" && ["Content-Length", "Transfer-Encoding"].iter().all(|name| headers.get(name).is_none()) {
            headers.set("Content-Length", &body.len().to_string());
        }
        object([("method", method.as_str().into()), ("path", path.as_str().into()), ("headers", headers.to_json())])
    }

    pub fn path_without_query(&self) -> &str {
        self.path.split('?').next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    pub status: u16,
    pub headers: Headers,
}

#[derive(Debug)]
pub enum Part {
    Head(Head),
    Chunk(String),
}

pub type Response = LocalBoxStream<'static, Part>;

/// The response ends when `serve` does.
pub fn respond<Work: Future<Output = ()> + 'static>(serve: impl FnOnce(Responder) -> Work) -> Response {
    let (sender, mut parts) = unbounded();
    let mut work = serve(Responder(sender.clone())).map(move |()| sender.close_channel()).boxed_local().fuse();
    let next = stream::poll_fn(move |context| {
        let _ = work.poll_unpin(context);
        parts.poll_next_unpin(context)
    });
    next.boxed_local()
}

/// Writes to a client that may have gone.
#[derive(Clone)]
pub struct Responder(UnboundedSender<Part>);

impl Responder {
    pub fn send(&self, part: Part) {
        self.0.unbounded_send(part).ok();
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_closed()
    }

    /// Ends the response while its server is still waiting.
    pub fn close(&self) {
        self.0.close_channel();
    }

    pub fn empty(&self, status: u16) {
        self.send(Part::Head(Head { status, headers: Headers::default() }));
    }

    pub fn json(&self, status: u16, mut headers: Headers, body: &Value) {
        headers.set("Content-Type", JSON);
        self.send(Part::Head(Head { status, headers }));
        self.send(Part::Chunk(body.to_string()));
    }

    pub fn open_stream(&self, extra: Headers) {
        let mut headers = Headers::of(&[
            ("Content-Type", EVENT_STREAM),
            ("Cache-Control", "no-cache, no-transform"),
            ("X-Accel-Buffering", "no"),
        ]);
        headers.0.extend(extra.0);
        self.send(Part::Head(Head { status: 200, headers }));
    }

    pub fn event(&self, message: &Value) {
        self.send(Part::Chunk(sse::frame(message)));
    }
}
